:- module(pydt_value_sets,
          [ attribute_full_set/3, intersect_set/4, compile_outcomes/4, merge_sets/3, set_outcomes/4
          ]).
:- set_module(base(pydt_prelude)).
:- set_prolog_flag(optimise, true).
:- use_module('../../data/schema').
:- use_module(category_masks).
:- use_module(intervals).

/** <module> Non-empty sets of the values of one attribute

For a nominal attribute a set is mask(Mask), and its *encoding* is a table of category_masks.pl. For
an ordered one it is an Interval, `missing` or or_missing(Interval), and its encoding is `numeric`.

Sets are intersected with the outcomes of pl/model/condition.pl, in which is_missing and
or_missing/1 include the unseen categories, and with these:

| below(V), at_least(V) | strict and inclusive comparisons; all four also apply to ordinal values |
| except(Values)        | any other category; unlike other(Values), an unseen one too             |
| missing, known        | no value; any value, even an unseen category                            |
| seen                  | any value but an unseen category                                        |
| integer               | any integer                                                             |
| not(Outcome)          | the complement, which may have a missing value                          |
| either(First, Second) | the union; for an ordered attribute, Second is `missing`                |
| mask(Mask)            | a compiled outcome of a nominal attribute                               |
*/

%!  attribute_full_set(+Attribute, -Encoding, -Set) is det.
%   Set has every value that prediction accepts for Attribute, missing and unseen ones included.
attribute_full_set(Attribute, Encoding, Set) :-
    (   attribute_values(Attribute, Values)
    ->  create_category_table(Values, Encoding),
        full_mask(Encoding, Mask),
        Set = mask(Mask)
    ;   Encoding = numeric,
        attribute_interval(Attribute, Interval),
        Set = or_missing(Interval)
    ).

%!  intersect_set(+Set0, +Encoding, +Outcome, -Set) is semidet.
%   Set is the subset of Set0 that meets Outcome. Fails if that is empty.
intersect_set(mask(Mask0), Table, Outcome, mask(Mask)) :-
    outcome_mask(Outcome, Table, Allowed),
    Mask is Mask0 /\ Allowed,
    Mask \== 0.
intersect_set(interval(Type, Low, High), _, Outcome, Interval) :-
    intersect_interval(Outcome, interval(Type, Low, High), Interval).
intersect_set(missing, _, Outcome, missing) :-
    admits_missing(Outcome).
intersect_set(or_missing(Interval0), _, Outcome, Set) :-
    (   \+ admits_missing(Outcome)
    ->  intersect_interval(Outcome, Interval0, Set)
    ;   intersect_interval(Outcome, Interval0, Interval)
    ->  Set = or_missing(Interval)
    ;   Set = missing
    ).

admits_missing(missing).
admits_missing(is_missing).
admits_missing(or_missing(_)).
admits_missing(either(_, missing)).
admits_missing(not(Outcome)) :- \+ admits_missing(Outcome).

%!  compile_outcomes(+Encoding, +Outcomes:list, -Compiled:list, -Remainder) is det.
%   Compiled are the Outcomes of one split, in the form that is fastest to intersect. Remainder is
%   the outcome of the values that meet none of them.
compile_outcomes(numeric, Outcomes, Outcomes, missing).
compile_outcomes(categories(Codes, Values), Outcomes, Compiled, mask(Remainder)) :-
    foldl(compile_nominal_outcome(categories(Codes, Values)), Outcomes, Compiled, -1, Remainder).

compile_nominal_outcome(Table, Outcome, mask(Mask), Remainder0, Remainder) :-
    outcome_mask(Outcome, Table, Mask),
    Remainder is Remainder0 /\ \ Mask.

%!  merge_sets(+First, +Second, -Union) is semidet.
%   First and Second are disjoint. Fails if they have intervals that are not adjacent.
merge_sets(mask(First), mask(Second), Union) =>
    Mask is First \/ Second,
    Union = mask(Mask).
merge_sets(interval(Type, Low1, High1), interval(_, Low2, High2), Union) =>
    (   High1 == Low2 -> Low-High = Low1-High2 ; High2 == Low1, Low-High = Low2-High1 ),
    Union = interval(Type, Low, High).
merge_sets(missing, Interval, Union) =>
    Union = or_missing(Interval).
merge_sets(or_missing(First), Second, Union) =>
    merge_sets(First, Second, Interval),
    Union = or_missing(Interval).
merge_sets(Interval, SetWithMissing, Union) =>
    merge_sets(SetWithMissing, Interval, Union).

%!  set_outcomes(+Set, +Encoding, +Attribute, -Outcomes:list) is semidet.
%   A value is in Set if and only if it meets all the Outcomes and, for an interval of integers, is
%   an integer. There are none if Set has every value. Fails if mask_outcome/3 does.
set_outcomes(missing, _, _, [missing]).
set_outcomes(mask(Mask), Table, _, Outcomes) :-
    (   full_mask(Table, Mask)
    ->  Outcomes = []
    ;   mask_outcome(Mask, Table, Outcome),
        Outcomes = [Outcome]
    ).
set_outcomes(or_missing(Interval), _, Attribute, Outcomes) :-
    interval_outcomes(Interval, Attribute, Bounds),
    findall(or_missing(Bound), ( member(Bound, Bounds), Bound \== known ), Outcomes).
set_outcomes(interval(Type, Low, High), _, Attribute, Outcomes) :-
    interval_outcomes(interval(Type, Low, High), Attribute, Outcomes).
