:- module(pydt_linear_output,
          [ evaluate_linear/3, evaluate_linear_rows/4, evaluate_term_rows/4, term_condition/2,
            clamp_value/3
          ]).
:- set_module(base(pydt_prelude)).
:- set_prolog_flag(optimise, true).
:- use_module('../data/bitset').
:- use_module('../data/value_table', [is_at_most/2]).
:- use_module(condition).
:- use_module(distribution, [zero_vector/2]).
:- autoload('../data/row_lists', [list_row_codes/3, list_row_values/4]).
:- autoload(row_filter, [condition_rows/4, lookup_column/3]).

/** <module> The output of a linear leaf

    linear(Intercept, Terms, Low-High)

Its value is Intercept plus each term, from left to right, clamped to Low..High. A term is

  - slope(Name, Coefficient, Min-Max, Fill): Coefficient times the value of Name, clamped to
    Min..Max, or times Fill if that is missing;
  - indicator(Condition, Coefficient): Coefficient if Condition holds, and otherwise nothing.
*/

%!  term_condition(+Term, -Condition:pair) is det.
%   Term tests this Condition.
term_condition(slope(Name, _, _, _), Name-not_missing).
term_condition(indicator(Condition, _), Condition).

%!  evaluate_linear(+Linear, +Row:list(pair), -Value:float) is det.
evaluate_linear(linear(Intercept, Terms, Range), Row, Value) :-
    foldl(add_row_term(Row), Terms, Intercept, Sum),
    clamp_value(Range, Sum, Value).

add_row_term(Row, Term, Sum0, Sum) :-
    term_condition(Term, Condition),
    (   Term = slope(Name, _, _, _)
    ->  (   memberchk(Name-Value, Row) -> Input = Value ; Input = missing )
    ;   (   condition_holds(Row, Condition) -> Input = 1 ; Input = 0 )
    ),
    add_term(Term, Input, Sum0, Sum).

% The Input of a slope is a number or `missing`, and that of an indicator is 0 or 1.
add_term(slope(_, Coefficient, Range, Fill), Input, Sum0, Sum) :-
    (   Input == missing -> Value = Fill ; clamp_value(Range, Input, Value) ),
    Sum is Sum0 + Coefficient*Value.
add_term(indicator(_, Coefficient), Input, Sum0, Sum) :-
    (   Input == 1 -> Sum is Sum0 + Coefficient ; Sum = Sum0 ).

%!  clamp_value(+Range:pair(float), +Number:number, -Value:float) is det.
%   Number may be infinite, or an integer that no float can hold.
clamp_value(Min-Max, Number, Value) :-
    (   float(Number), Min < Number, Number < Max -> Value = Number     % the common case
    ;   is_at_most(Number, Min) -> Value = Min
    ;   is_at_most(Max, Number) -> Value = Max
    ;   Value is float(Number)
    ).

%!  evaluate_linear_rows(+Linear, +Lookup, +Rows, -Values:list(float)) is det.
%   As evaluate_linear/3 for each of the Rows, in ascending order. Lookup is from column_lookup/3.
evaluate_linear_rows(linear(Intercept, Terms, Range), Lookup, Rows, Values) :-
    bits_count(Rows, Count),
    length(Intercepts, Count),
    maplist(=(Intercept), Intercepts),
    foldl(add_column_term(Lookup, Rows), Terms, Intercepts, Sums),
    maplist(clamp_value(Range), Sums, Values).

%!  evaluate_term_rows(+Lookup, +Rows, +Term, -Values:list(float)) is det.
%   Values has what Term adds to its equation in each of the Rows, in ascending order.
evaluate_term_rows(Lookup, Rows, Term, Values) :-
    list_inputs(Term, Lookup, Rows, Inputs),
    zero_vector(Inputs, Zeros),
    add_terms(Inputs, Term, Zeros, Values).

add_column_term(Lookup, Rows, Term, Sums0, Sums) :-
    list_inputs(Term, Lookup, Rows, Inputs),
    add_terms(Inputs, Term, Sums0, Sums).

add_terms([], _, [], []).
add_terms([Input|Inputs], Term, [Sum0|Sums0], [Sum|Sums]) :-
    add_term(Term, Input, Sum0, Sum),
    add_terms(Inputs, Term, Sums0, Sums).

list_inputs(slope(Name, _, _, _), Lookup, Rows, Inputs) :-
    lookup_column(Lookup, Name, Column),
    Column = column(_, _, _, numeric(ValueTable, _, _)),
    list_row_values(Column, ValueTable, Rows, Inputs).
list_inputs(indicator(Condition, _), Lookup, Rows, Inputs) :-
    condition_rows(Lookup, Condition, Rows, Matching),
    list_row_codes(codes(0, [Matching]), Rows, Inputs).
