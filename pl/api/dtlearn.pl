:- module(dtlearn, [dtlearn/4]).
:- set_module(base(pydt_prelude)).
:- use_module('../data/dataset').
:- use_module('../train/learner').
:- use_module('../model/model').

/** <module> The learner of Poole, Mackworth and Goebel

Examples are names, and the caller's val(Example, Attribute, Truth) gives each attribute's value,
`true` or `false`. It may have rules as well as facts. An attribute may be any ground term, so the
table's columns are named by index.
*/

:- meta_predicate dtlearn(:, +, +, -).

%!  dtlearn(:Goal, +Examples:list, +Attributes:list, -Tree) is det.
%   Tree predicts the attribute Goal. It is if(Attribute, WhenTrue, WhenFalse), or a number: the
%   fraction of that leaf's Examples for which Goal is true.
%   @error existence_error(val, Example-Attribute) unless val/3 gives exactly one truth value.
dtlearn(QualifiedGoal, Ids, Attributes, Tree) :-
    strip_module(QualifiedGoal, Caller, Goal),
    must_be(list, Ids),
    must_be(list, Attributes),
    must_be(ground, Goal-Ids-Attributes),
    require_val_module(Caller, Module),
    foldl(name_by_index, Attributes, Columns, 1, _),
    findall(Name-[true, false], member(Name-_, Columns), Declarations),
    solutions_table(Declarations, goal-[true, false], example(Id, Class, Instance),
                    ( member(Id, Ids),
                      get_truth_value(Module, Id, Goal, Class),
                      maplist(get_column_value(Module, Id), Columns, Instance) ),
                    Table),
    learn(Table, [algorithm(dtlearn)], Model),
    model_count_tree(Model, Root),
    dict_pairs(ByName, attributes, Columns),
    build_if_tree(Root, ByName, Tree0),
    Tree = Tree0.

require_val_module(Caller, Module) :-
    (   member(Module, [Caller, user]), predicate_property(Module:val(_, _, _), defined)
    ->  true
    ;   throw_error(data, existence_error(procedure, Caller:val/3),
                    "dtlearn/4 requires val(Example, Attribute, Truth) in module ~q", [Caller])
    ).

name_by_index(Attribute, Name-Attribute, Index, Next) :-
    format(atom(Name), '~d', [Index]),
    Next is Index + 1.

get_column_value(Module, Id, Name-Attribute, Name-Truth) :-
    get_truth_value(Module, Id, Attribute, Truth).

% Truth is the value that val/3 gives Attribute in the example Id. Throws unless it is unique.
get_truth_value(Module, Id, Attribute, Truth) :-
    (   Module:val(Id, Attribute, true) -> IsTrue = true ; IsTrue = false ),
    (   Module:val(Id, Attribute, false) -> IsFalse = true ; IsFalse = false ),
    (   IsTrue \== IsFalse
    ->  Truth = IsTrue
    ;   ( IsTrue == true -> Reason = "both true and false" ; Reason = "neither true nor false" ),
        throw_error(data, existence_error(val, Id-Attribute),
                    "by val/3, ~q is ~s for the example ~q; it must have exactly one truth value",
                    [Attribute, Reason, Id])
    ).

% Converts a count tree to dtlearn/4's form. ByName maps a column's name to its attribute.
build_if_tree(leaf(_, [TrueCount, FalseCount]), _, Fraction) :-
    (   ( TrueCount =:= 0 ; FalseCount =:= 0 )
    ->  Fraction is sign(TrueCount)
    ;   Fraction is TrueCount/float(TrueCount + FalseCount)
    ).
build_if_tree(node(Name, _, [equal(true)-Left, equal(false)-Right]), ByName,
              if(Attribute, Then, Else)) :-
    get_dict(Name, ByName, Attribute),
    build_if_tree(Left, ByName, Then),
    build_if_tree(Right, ByName, Else).
