:- module(pydt_sql_fractional, [compile_fractional_tree/5]).
:- set_module(base(pydt_prelude)).
:- use_module('../../data/schema', [attribute_type/2]).
:- use_module('../program').
:- use_module(sql_case).
:- use_module(sql_class).
:- use_module(sql_layout).
:- use_module(sql_query).
:- use_module(sql_syntax).
:- use_module(sql_tree).
:- use_module(sql_vote).
:- autoload('../../model/leaf_ids', [create_id_outline/2]).

/** <module> A tree that divides a row with a missing value among its branches, in SQL

The tree is one CASE, which is NULL if a value on the row's path is missing. Only such a row needs
the steps of the vote (sql_vote.pl) and of the decision rule.
*/

%!  compile_fractional_tree(+Dialect, +Program, +Requested:list(pair), -Steps, -Results) is det.
%   As compile_query/5 of sql_backend.pl, for a Program whose aggregation is `vote`.
compile_fractional_tree(Dialect, Program, Requested, Steps, Results) :-
    program_root(Program, Root),
    Requested = [Name-label(Target)|Others],
    NeedsVote = "pydt_leaf IS NULL",
    phrase(( compute_vote(Dialect, NeedsVote, Root, Probabilities),
             select_class(Dialect, Program, Name, Probabilities, Class),
             select_default_leaf(Dialect, Root, Requested) ), VoteSteps),
    (   Others == []
    ->  LeafResult = label(Target),
        select_label_type(Target, Type),
        Class = column(_, labels(Literals), Number),
        decode_label(Literals, Number, Label),
        enclose_lines("COALESCE(pydt_leaf, ", Label, ")", Lines),
        Results = [column(Name, Type, Lines)]
    ;   maplist(describe_element(Dialect), Requested, Elements, Columns),
        LeafResult-Type = array(Elements)-array,
        maplist(select_vote_column(Class, Probabilities), Elements, Fallbacks),
        foldl(create_result(Dialect), Columns, Fallbacks, Results, 0, _)
    ),
    format_case(Dialect, fractional, Root, LeafResult, Case),
    Steps = [ step(pydt_tree, [], [column(pydt_leaf, Type, Case)]),
              when(NeedsVote, VoteSteps) ].

select_default_leaf(Dialect, Root, Requested) -->
    (   { memberchk(_-leaf(_), Requested) }
    ->  { create_id_outline(Root, IdRoot),
          format_case(Dialect, branch, IdRoot, id, Lines) },
        [ step(pydt_default_path, ["For the leaf's id, a missing value takes the largest branch."],
               [column(pydt_id, integer, Lines)]) ]
    ;   []
    ).

% Type is that of a step's column for the literals of sql_label/4.
select_label_type(Target, Type) :-
    attribute_type(Target, TargetType),
    (   memberchk(TargetType-Found, [boolean-integer, integer-integer, real-float])
    ->  Type = Found
    ;   Type = text
    ).

% Column has the vote's value for an element of a leaf's array.
select_vote_column(column(_, _, [Number]), _, class(_), Column) =>
    Column = Number.
select_vote_column(_, Probabilities, probability(Index), Column) =>
    nth0(Index, Probabilities, Column).
select_vote_column(_, _, id, Column) =>
    Column = pydt_id.

create_result(Dialect, Name-Type, Fallback, column(Name, Type, [Line]), Index, Next) :-
    format_array_element(Dialect, pydt_leaf, Index, Type, Element),
    format(string(Line), "COALESCE(~w, ~w)", [Element, Fallback]),
    Next is Index + 1.
