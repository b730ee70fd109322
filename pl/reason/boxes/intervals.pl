:- module(pydt_intervals,
          [ attribute_interval/2, intersect_interval/3, interval_contains/2, interval_outcomes/3,
            has_only_markers/2, is_finite/1, sort_numbers/2
          ]).
:- set_module(base(pydt_prelude)).
:- set_prolog_flag(optimise, true).
:- use_module(library(sort), [predsort/3]).
:- use_module('../../data/schema').
:- use_module('../../data/value').
:- use_module('../../data/value_table', [is_at_most/2]).
:- reexport('../../model/condition', [next_float/2]).
:- use_module('../../model/condition', [shorten_bound/3]).

/** <module> Half-open intervals of an ordered attribute

interval(Type, Low, High) has the numbers above Low and up to High, as a tree's splits divide them.
Low is `none` if there is no lower bound. Type is `real` or `integer`. An interval is never empty,
so interval(integer, 2.2, 2.8) does not occur.
*/

%!  attribute_interval(+Attribute, -Interval) is det.
%   Interval has every number that prediction accepts for Attribute: for a column of integers, any.
attribute_interval(Attribute, Interval) :-
    attribute_type(Attribute, Type),
    (   type_bounds(Type, First, Last)
    ->  encode_value(Type, First, Min),
        encode_value(Type, Last, Max),
        Low is Min - 1,
        Interval = interval(integer, Low, Max)
    ;   Interval = interval(real, none, 1.0Inf)
    ).

type_bounds(date, date(1, 1, 1), date(9999, 12, 31)).
type_bounds(time, time(0, 0, 0), time(23, 59, 59.999999)).
type_bounds(timestamp, date(1, 1, 1), date_time(9999, 12, 31, 23, 59, 59.999999)).

%!  has_only_markers(+Attribute, +Interval) is semidet.
%   Prediction reads every number of Interval as a missing value of Attribute.
has_only_markers(Attribute, interval(Type, Low, High)) :-
    has_missing_markers(Attribute),
    attribute_markers(Attribute, _, Markers),
    (   Type == integer, is_finite(High) -> Max is floor(High) ; Max = High ),
    once(( member(Marker, Markers), Marker =:= Max )),
    forall(intersect_interval(below(Max), interval(Type, Low, High), Lower),
           has_only_markers(Attribute, Lower)).

%!  intersect_interval(+Outcome, +Interval0, -Interval) is semidet.
%   Interval is the subset of Interval0 that meets Outcome. Fails if that is empty.
intersect_interval(at_most(Limit), interval(Type, Low, High0), interval(Type, Low, High)) :-
    (   is_at_most(High0, Limit) -> High = High0 ; High = Limit, is_nonempty(Type, Low, High) ).
intersect_interval(above(Limit), interval(Type, Low0, High), interval(Type, Low, High)) :-
    (   Low0 \== none, is_at_most(Limit, Low0)
    ->  Low = Low0
    ;   Low = Limit,
        is_nonempty(Type, Low, High)
    ).
intersect_interval(below(Value), interval(Type, Low, High), Interval) :-
    previous_number(Type, Value, Limit),
    intersect_interval(at_most(Limit), interval(Type, Low, High), Interval).
intersect_interval(at_least(Value), interval(Type, Low, High), Interval) :-
    (   previous_number(Type, Value, Limit)
    ->  intersect_interval(above(Limit), interval(Type, Low, High), Interval)
    ;   Interval = interval(Type, Low, High)
    ).
intersect_interval(equal(Value), Interval0, Interval) :-
    intersect_interval(at_least(Value), Interval0, Interval1),
    intersect_interval(at_most(Value), Interval1, Interval).
intersect_interval(integer, interval(_, Low, High), interval(integer, Low, High)) :-
    is_nonempty(integer, Low, High).
intersect_interval(known, Interval, Interval).
intersect_interval(seen, Interval, Interval).
intersect_interval(not_missing, Interval, Interval).
intersect_interval(or_missing(Outcome), Interval0, Interval) :-
    intersect_interval(Outcome, Interval0, Interval).
intersect_interval(either(Outcome, missing), Interval0, Interval) :-
    intersect_interval(Outcome, Interval0, Interval).
intersect_interval(not(Outcome), Interval0, Interval) :-
    opposite_outcome(Outcome, Opposite),
    intersect_interval(Opposite, Interval0, Interval).

opposite_outcome(at_most(Limit), above(Limit)).
opposite_outcome(above(Limit), at_most(Limit)).
opposite_outcome(is_missing, known).
opposite_outcome(or_missing(Outcome), Opposite) :-
    opposite_outcome(Outcome, Opposite).

% No threshold of this Type lies between Previous and Number. Fails for minus infinity.
previous_number(Type, Number, Previous) :-
    (   \+ is_finite(Number)
    ->  Number > 0,
        current_prolog_flag(float_max, Previous)
    ;   ( Type == integer ; abs(Number) >= 2**53 )  % from there on, floats skip some integers
    ->  Previous is ceiling(Number) - 1
    ;   Previous is nexttoward(Number, -1.0e300)
    ).

% Some number of this Type is above Low and at most High.
is_nonempty(Type, Low, High) :-
    (   integer(Low), integer(High)
    ->  Low < High
    ;   Type == real
    ->  ( Low == none -> true ; \+ is_at_most(High, Low) )
    ;   Low \== none, is_finite(Low)
    ->  \+ current_prolog_flag(float_max, Low),     % which stands for `>= inf`
        Min is floor(Low) + 1,
        is_at_most(Min, High)
    ;   Low \== 1.0Inf,
        High \== -1.0Inf
    ).

%!  is_finite(+Number) is semidet.
is_finite(Number) :-
    Number \== 1.0Inf,
    Number \== -1.0Inf.

%!  sort_numbers(+Numbers:list(number), -Ascending:list(number)) is det.
%   As sort/2, which would round a large integer to compare it with a float.
sort_numbers(Numbers, Ascending) :-
    sort(Numbers, Distinct),
    (   forall(nextto(Lower, Higher, Distinct), is_at_most(Lower, Higher))
    ->  Ascending = Distinct
    ;   predsort(compare_exactly, Distinct, Ascending)
    ).

compare_exactly(Order, First, Second) :-
    (   is_at_most(First, Second) -> Order = (<) ; Order = (>) ).

%!  interval_contains(+Interval, +Value:number) is semidet.
%   Value lies between the bounds of Interval. The type of Interval is not checked.
interval_contains(interval(_, Low, High), Value) :-
    is_at_most(Value, High),
    (   Low == none -> true ; \+ is_at_most(Value, Low) ).

%!  interval_outcomes(+Interval, +Attribute, -Outcomes:list) is det.
%   Outcomes are the bounds of Interval, or [known] if it has every value of Attribute.
interval_outcomes(interval(Type, Low, High), Attribute, Outcomes) :-
    attribute_interval(Attribute, interval(_, MinLow, MaxHigh)),
    (   previous_number(Type, High, Previous), Previous == Low
    ->  Outcomes = [equal(High)]
    ;   Low-High == MinLow-MaxHigh
    ->  Outcomes = [known]
    ;   add_bound_outcome(Low, MinLow, Attribute, above, Outcomes, Upper),
        add_bound_outcome(High, MaxHigh, Attribute, at_most, Upper, [])
    ).

add_bound_outcome(Limit, DefaultLimit, Attribute, Relation, Outcomes, Tail) :-
    (   Limit == DefaultLimit
    ->  Outcomes = Tail
    ;   Stored =.. [Relation, Limit],
        shorten_bound(Attribute, Stored, Outcome),
        Outcomes = [Outcome|Tail]
    ).
