:- module(pydt_row_scores, [list_row_scores/4, list_row_keys/3]).
:- set_module(base(pydt_prelude)).
:- set_prolog_flag(optimise, true).
:- use_module('../data/row_lists').
:- use_module('../data/table').

/** <module> Score tables with an entry for each row

A numeric target needs these. For classes they are faster than bit sets if few rows share an output.
*/

%!  list_row_scores(+Table, +Predictions, +Rows, -Scores:list(pair)) is det.
%   Scores has an entry (score_table.pl) for each of the Rows, in order. Predictions (see
%   predictions.pl) must cover them.
list_row_scores(Table, predictions(_, Outputs, Codes), Rows, Scores) :-
    list_row_codes(Codes, Rows, Indices),
    compound_name_arguments(ByIndex, outputs, Outputs),
    table_weights(Table, WeightPlanes),
    list_row_weights(WeightPlanes, Rows, Weights),
    table_schema(Table, Schema),
    schema_task(Schema, Task),
    list_observations(Task, Table, Rows, Weights, Observations),
    maplist(create_entry(ByIndex), Indices, Observations, Scores).

create_entry(ByIndex, Index, Observation, Output-Observation) :-
    Argument is Index + 1,
    arg(Argument, ByIndex, Output).

list_observations(regression, Table, Rows, Weights, Observations) :-
    table_target(Table, _, Column, ValueTable),
    list_row_values(Column, ValueTable, Rows, Values),
    maplist(create_numeric_observation, Values, Weights, Observations).
list_observations(classification, Table, Rows, Weights, Observations) :-
    table_target(Table, Target, column(_, _, Codes, _), _),
    attribute_values(Target, Classes),
    list_row_codes(Codes, Rows, Indices),
    maplist(create_class_weights(Classes), Indices, Weights, Observations).

create_numeric_observation(Value, Weight, Actual-Weight) :-
    Actual is float(Value).

% ClassWeights has Weight at Index, and 0 for the other classes.
create_class_weights([], _, _, []).
create_class_weights([_|Classes], Index, Weight, [ClassWeight|ClassWeights]) :-
    (   Index =:= 0 -> ClassWeight = Weight ; ClassWeight = 0 ),
    Next is Index - 1,
    create_class_weights(Classes, Next, Weight, ClassWeights).

%!  list_row_keys(+Columns:list, +Rows, -Keys:list(list)) is det.
%   Keys has a list for each of the Rows, with its code in each of the Columns, or `missing`.
list_row_keys([], Rows, Keys) :-
    bits_count(Rows, RowCount),
    length(Keys, RowCount),
    maplist(=([]), Keys).
list_row_keys([Column|Columns], Rows, Keys) :-
    list_row_keys(Columns, Rows, Tails),
    Column = column(_, _, Codes, _),
    list_row_codes(Codes, Rows, CodeList),
    known_rows(Column, Rows, KnownRows),
    list_row_codes(codes(0, [KnownRows]), Rows, KnownFlags),
    maplist(prepend_code, KnownFlags, CodeList, Tails, Keys).

prepend_code(0, _, Key, [missing|Key]).
prepend_code(1, Code, Key, [Code|Key]).
