:- module(pydt_trace_paths,
          [ format_node_path/3, format_path/3, format_branch/4, decode_branch/3,
            simplify_outcome/3
          ]).
:- set_module(base(pydt_prelude)).
:- use_module('../data/table').
:- use_module('../model/condition').
:- use_module('../model/condition_text').
:- use_module('../tree/split_outcomes').
:- use_module('../tree/splitter', [node_path/2]).
:- use_module('../tree/training_node', [key_outcome/3]).

/** <module> The conditions that identify a node of a trace */

%!  format_node_path(+Table, +Node, -Texts:list(string)) is det.
%   Texts has the conditions from the root down to the grower's Node.
format_node_path(Table, Node, Texts) :-
    node_path(Node, Branches),
    maplist(decode_condition(Table), Branches, Conditions),
    format_path(Table, Conditions, Texts).

%!  format_branch(+Table, +Test, +Key, -Text:string) is det.
%   Text is the condition of the branch Key of Test.
format_branch(Table, Test, Key, Text) :-
    decode_condition(Table, Test-Key, Condition),
    format_path(Table, [Condition], [Text]).

decode_condition(Table, Test-Key, Name-Outcome) :-
    test_outcomes(Table, Test, Name, Outcomes),
    decode_branch(Outcomes, Key, Outcome).

%!  decode_branch(+Outcomes, +Key, -Outcome) is det.
%   As key_outcome/3, with an `other` among listed groups closed (condition.pl).
decode_branch(Outcomes, Key, Outcome) :-
    key_outcome(Outcomes, Key, Open),
    (   is_list(Outcomes)
    ->  transpose_pairs(Outcomes, Siblings),
        close_outcome(Siblings, Open, Outcome)
    ;   Outcome = Open
    ).

%!  format_path(+Table, +Conditions:list(pair), -Texts:list(string)) is det.
%   Conditions has Name-Outcome for each ancestor, the nearest first. Texts starts at the root.
format_path(Table, Conditions, Texts) :-
    reverse(Conditions, Downwards),
    foldl(format_condition(Table), Downwards, Texts, [], _).

% Known0 has the attributes whose missing values an earlier condition has excluded.
format_condition(Table, Name-Outcome0, Text, Known0, Known) :-
    table_schema(Table, Schema),
    attribute_index(Schema, Name, Index),
    table_column(Table, Index, Attribute, Column, _),
    table_rows(Table, Rows),
    (   ( memberchk(Name, Known0) ; known_rows(Column, Rows, Rows) )
    ->  HasMissing = false
    ;   HasMissing = true
    ),
    simplify_outcome(HasMissing, Outcome0, Outcome),
    condition_text(Attribute, Outcome, Text),
    (   takes_missing(Outcome) -> Known = Known0 ; Known = [Name|Known0] ).

%!  simplify_outcome(+HasMissing:boolean, +Outcome0, -Outcome) is det.
%   Outcome is Outcome0 for display: other/1 is except/1, and or_missing/1 needs HasMissing.
simplify_outcome(HasMissing, Outcome0, Outcome) :-
    (   HasMissing == true -> Outcome1 = Outcome0 ; known_outcome(Outcome0, Outcome1) ),
    (   map_known_outcome(name_complement, Outcome1, Named)
    ->  Outcome = Named
    ;   Outcome = Outcome1
    ).

name_complement(other(Values), except(Values)).
