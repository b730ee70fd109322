:- module(pydt_linear_error, [measure_linear_error/5]).
:- set_module(base(pydt_prelude)).
:- set_prolog_flag(optimise, true).
:- use_module('../data/row_lists').
:- use_module('../data/table').
:- use_module(linear_output).

/** <module> The training error of a linear leaf */

%!  measure_linear_error(+Table, +Lookup, +Rows, +Linear, -Error:float) is det.
%   Error is the weighted squared error of the equation Linear on the Rows of Table. A rational sum
%   does not depend on their order. Lookup is from column_lookup/3.
measure_linear_error(Table, Lookup, Rows, Linear, Error) :-
    evaluate_linear_rows(Linear, Lookup, Rows, Predictions),
    table_target(Table, _, Column, ValueTable),
    list_row_values(Column, ValueTable, Rows, Targets),
    table_weights(Table, WeightPlanes),
    list_row_weights(WeightPlanes, Rows, Weights),
    foldl(add_squared_error, Targets, Predictions, Weights, 0, Sum),
    Error is float(Sum).

add_squared_error(Target, Prediction, Weight, Sum0, Sum) :-
    Sum is Sum0 + rational(Weight)*rational(Target - Prediction)^2.
