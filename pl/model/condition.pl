:- module(pydt_condition,
          [ outcome_holds/2, condition_holds/2, outcome_values/2, values_outcome/2, close_outcome/3,
            list_outcome/3, outcome_filter/2, subtract_values/3, intersect_conditions/3,
            ordinal_outcomes/4, outcome_bound/3, outcome_threshold/2, takes_missing/1,
            known_outcome/2, map_known_outcome/3, conjoin_condition/4, replace_conditions/3,
            shorten_bound/3, next_float/2
          ]).
:- set_module(base(pydt_prelude)).
:- set_prolog_flag(optimise, true).
:- use_module('../data/schema').
:- use_module('../data/value_table', [is_at_most/2]).

/** <module> Conditions on the value of an attribute

A condition is Name-Outcome. A row is a list of Name-Value, without its missing and unseen values.

| at_most(T), above(T)    | a threshold on an ordered attribute                                 |
| equal(V), among(Values) | categories                                                          |
| other(Values)           | the attribute's other categories, so that a tree does not grow with |
|                         | the number of categories that no training row brought to a split    |
| or_missing(Outcome)     | one of the above, or a missing value                                |
| is_missing, not_missing | the branches of a test of whether the value is missing              |

A threshold on an ordinal attribute is stored as the lists of values on each side, so prediction,
proofs and exports treat the attribute as nominal. Users read and write the threshold.
*/

:- meta_predicate
    map_known_outcome(2, +, -),
    map_named_outcome(+, 2, +, -),
    conjoin_condition(3, +, +, -).

%!  takes_missing(+Outcome) is semidet.
%   Outcome holds for a missing or unseen value.
takes_missing(or_missing(_)).
takes_missing(is_missing).

%!  known_outcome(+Outcome, -Known) is det.
%   Known is Outcome without any or_missing/1 around it.
known_outcome(Outcome, Known) :-
    (   Outcome = or_missing(Inner) -> Known = Inner ; Known = Outcome ).

%!  map_known_outcome(:Map, +Outcome0, -Outcome) is semidet.
%   As call(Map, Outcome0, Outcome), inside any or_missing/1.
map_known_outcome(Map, Outcome0, Outcome) :-
    (   Outcome0 = or_missing(Known0)
    ->  call(Map, Known0, Known),
        Outcome = or_missing(Known)
    ;   call(Map, Outcome0, Outcome)
    ).

%!  condition_holds(+Row:list(pair), +Condition:pair) is semidet.
condition_holds(Row, Name-Outcome) :-
    (   memberchk(Name-Value, Row) -> outcome_holds(Outcome, Value) ; takes_missing(Outcome) ).

%!  outcome_holds(+Outcome, +Value) is semidet.
%   Value, which is not missing, meets Outcome.
outcome_holds(equal(Value), Value).
outcome_holds(among(Values), Value) :-
    memberchk(Value, Values).
outcome_holds(other(Values), Value) :-
    \+ memberchk(Value, Values).
outcome_holds(at_most(Threshold), Value) :-
    is_at_most(Value, Threshold).
outcome_holds(above(Threshold), Value) :-
    \+ is_at_most(Value, Threshold).
outcome_holds(or_missing(Outcome), Value) :-
    outcome_holds(Outcome, Value).
outcome_holds(not_missing, _).

%!  outcome_filter(+Outcome, -Filter:callable) is det.
%   call(Filter, Value) is outcome_holds(Outcome, Value), in logarithmic time for a long among/1.
outcome_filter(Outcome, pydt_condition:Filter) :-
    (   Outcome = among(Values), length(Values, Count), max_scanned_values(Max), Count > Max
    ->  sort(Values, Distinct),
        value_codes(Distinct, Codes),
        Filter = has_code(Codes)
    ;   Filter = outcome_holds(Outcome)
    ).

max_scanned_values(32).

%!  outcome_values(+Outcome, -Values:list) is semidet.
%   Outcome is equal/1 or among/1, and lists these Values.
outcome_values(equal(Value), [Value]).
outcome_values(among(Values), Values).

%!  outcome_threshold(+Outcome, -Threshold:number) is semidet.
outcome_threshold(at_most(Threshold), Threshold).
outcome_threshold(above(Threshold), Threshold).
outcome_threshold(or_missing(Outcome), Threshold) :-
    outcome_threshold(Outcome, Threshold).

%!  values_outcome(+Values:list, -Outcome) is det.
%   The inverse of outcome_values/2.
values_outcome(Values, Outcome) :-
    (   Values = [Only] -> Outcome = equal(Only) ; Outcome = among(Values) ).

%!  close_outcome(+Branches:list(pair), +Outcome0, -Outcome) is det.
%   Outcome is Outcome0, of one of the Branches of a count tree, made independent of the others:
%   `other` becomes other(Values).
close_outcome(Branches, Outcome0, Outcome) :-
    map_known_outcome(close_known_outcome(Branches), Outcome0, Outcome).

close_known_outcome(Branches, Outcome0, Outcome) :-
    (   Outcome0 == other
    ->  findall(Value,
                ( member(Sibling-_, Branches),
                  known_outcome(Sibling, Known),
                  outcome_values(Known, Values),
                  member(Value, Values) ),
                Excluded),
        Outcome = other(Excluded)
    ;   Outcome = Outcome0
    ).

%!  list_outcome(+Attribute, +Outcome0, -Outcome) is det.
%   Outcome is Outcome0 with other/1 replaced by the values of Attribute that it stands for.
list_outcome(Attribute, Outcome0, Outcome) :-
    map_known_outcome(list_known_outcome(Attribute), Outcome0, Outcome).

list_known_outcome(Attribute, Outcome0, Outcome) :-
    (   Outcome0 = other(Excluded)
    ->  attribute_values(Attribute, Values),
        subtract_values(Values, Excluded, Remaining),
        values_outcome(Remaining, Outcome)
    ;   Outcome = Outcome0
    ).

%!  subtract_values(+Values:list, +Excluded:list, -Remaining:list) is det.
%   As subtract/3, in time that is logarithmic in the length of Excluded for each of the Values.
subtract_values(Values, Excluded, Remaining) :-
    outcome_filter(among(Excluded), IsExcluded),
    exclude(IsExcluded, Values, Remaining).

%!  intersect_conditions(+Condition:pair, +Conditions0:list(pair), -Conditions:list(pair)) is det.
%   Conditions is the conjunction of Conditions0 and Condition. An attribute has at most one bound
%   of each kind, or one list of values, which may be the empty among([]).
intersect_conditions(Condition, Conditions0, Conditions) :-
    conjoin_condition(intersect_known_conditions, Condition, Conditions0, Conditions).

intersect_known_conditions(Name-Added, Conditions0, Conditions) :-
    (   select(Name-Outcome0, Conditions0, Name-Intersection, Merged),
        intersect_outcomes(Outcome0, Added, Intersection)
    ->  Conditions = Merged
    ;   append(Conditions0, [Name-Added], Conditions)
    ).

intersect_outcomes(at_most(A), at_most(B), at_most(Min)) :-
    (   is_at_most(A, B) -> Min = A ; Min = B ).
intersect_outcomes(above(A), above(B), above(Max)) :-
    (   is_at_most(A, B) -> Max = B ; Max = A ).
intersect_outcomes(Outcome0, Added, Intersection) :-
    outcome_values(Outcome0, Values),
    outcome_filter(Added, Filter),
    include(Filter, Values, Common),
    values_outcome(Common, Intersection).

%!  conjoin_condition(:Intersect, +Condition:pair, +Conditions0:list, -Conditions:list) is det.
%   Conditions is the conjunction of Conditions0 and Condition, where call(Intersect, Condition,
%   Conditions0, Conditions) gives that for outcomes on known values alone. Unless they contradict
%   each other, either all the conditions on an attribute take a missing value or none does.
conjoin_condition(Intersect, Name-Outcome, Conditions0, Conditions) :-
    (   takes_missing(Outcome), \+ ( member(Name-Other, Conditions0), \+ takes_missing(Other) )
    ->  (   memberchk(Name-is_missing, [Name-Outcome|Conditions0])
        ->  replace_conditions(Name-is_missing, Conditions0, Conditions)
        ;   conjoin_known_condition(Intersect, Name-Outcome, Conditions0, Known),
            maplist(map_named_outcome(Name, add_missing), Known, Conditions)
        )
    ;   memberchk(Name-is_missing, [Name-Outcome|Conditions0])
    ->  append(Conditions0, [Name-Outcome], Conditions)
    ;   conjoin_known_condition(Intersect, Name-Outcome, Conditions0, Conditions)
    ).

% As conjoin_condition/4, for rows that have a value of Name. Any other test implies not_missing.
conjoin_known_condition(Intersect, Name-Outcome, Conditions0, Conditions) :-
    known_outcome(Outcome, Known),
    (   memberchk(Name-or_missing(_), Conditions0)
    ->  maplist(map_named_outcome(Name, known_outcome), Conditions0, Conditions1)
    ;   Conditions1 = Conditions0
    ),
    (   memberchk(Name-not_missing, Conditions1)
    ->  replace_conditions(Name-Known, Conditions1, Conditions)
    ;   Known == not_missing, memberchk(Name-_, Conditions1)
    ->  Conditions = Conditions1
    ;   call(Intersect, Name-Known, Conditions1, Conditions)
    ).

map_named_outcome(Name, Map, Tested-Outcome0, Tested-Outcome) :-
    (   Tested == Name -> call(Map, Outcome0, Outcome) ; Outcome = Outcome0 ).

add_missing(Outcome, or_missing(Outcome)).

%!  replace_conditions(+Condition:pair, +Conditions0:list(pair), -Conditions:list(pair)) is det.
%   Condition takes the index of the first condition on its attribute, and the others are dropped.
replace_conditions(Name-Outcome, Conditions0, Conditions) :-
    (   Conditions0 = [First|Others]
    ->  (   First = Name-_
        ->  exclude(subsumes_term(Name-_), Others, Tail),
            Conditions = [Name-Outcome|Tail]
        ;   Conditions = [First|Tail],
            replace_conditions(Name-Outcome, Others, Tail)
        )
    ;   Conditions = [Name-Outcome]
    ).

%!  ordinal_outcomes(+Attribute, +Threshold, -AtMost, -Above) is semidet.
%   The outcomes for an ordinal Attribute's values up to Threshold, and for those above it. Fails
%   unless both have values.
ordinal_outcomes(Attribute, Threshold, AtMost, Above) :-
    attribute_values(Attribute, Values),
    once(append(Below, [Threshold, Next|Highest], Values)),
    append(Below, [Threshold], Lowest),
    values_outcome(Lowest, AtMost),
    values_outcome([Next|Highest], Above).

%!  outcome_bound(+Attribute, +Outcome, ?Bound) is semidet.
%   Bound is the Outcome as at_most(Threshold) or above(Threshold). Fails unless the Outcome is one
%   of those, or lists the lowest or the highest values of an ordinal Attribute.
outcome_bound(Attribute, Outcome, Bound) :-
    (   outcome_values(Outcome, Listed)
    ->  is_ordinal(Attribute),
        attribute_values(Attribute, Values),
        (   append(Listed, [_|_], Values)
        ->  last(Listed, Threshold),
            Bound = at_most(Threshold)
        ;   once(append(Lowest, Listed, Values)),
            last(Lowest, Threshold),
            Bound = above(Threshold)
        )
    ;   memberchk(Outcome, [at_most(_), above(_)]),
        Bound = Outcome
    ).

min_saved_characters(5).

%!  shorten_bound(+Attribute, +Outcome0, -Outcome) is det.
%   `< 5` is stored as at_most(4.999999999999999). Outcome is the equivalent below/1 or at_least/1
%   of a threshold, if its number is much shorter, and is otherwise Outcome0.
shorten_bound(Attribute, Outcome0, Outcome) :-
    (   memberchk(Outcome0-Shortened, [at_most(Limit)-below(Value), above(Limit)-at_least(Value)]),
        float(Limit),
        abs(Limit) < 2**53,             % from there on, floats skip some integers
        next_float(Limit, Next),
        atom_length(Limit, Length), atom_length(Next, NextLength), min_saved_characters(MinSaved),
        ( Length - NextLength >= MinSaved ; Next =:= 0 )
    ->  (   attribute_type(Attribute, integer), Next =:= truncate(Next)
        ->  Value is truncate(Next)
        ;   Value is Next + 0.0         % never -0.0
        ),
        Outcome = Shortened
    ;   Outcome = Outcome0
    ).

%!  next_float(+Number, -Next:float) is semidet.
%   Next is the least float above Number. Fails unless that is finite.
next_float(Number, Next) :-
    current_prolog_flag(float_max, Max),
    Number >= -Max, Number < Max,
    Next is nexttoward(Number, Max).
