:- module(pydt_guard_regions,
          [create_guards/3, list_region_conditions/2, find_widening/4, list_conditions/5]).
:- set_module(base(pydt_prelude)).
:- use_module('../data/schema').
:- use_module('../model/condition').
:- use_module('../reason/boxes/box').
:- use_module('../reason/boxes/intervals', [attribute_interval/2, is_finite/1]).
:- use_module(directions).

/** <module> The statements never/2, always/2 and within/3, as guards

    guard(Conditions, Effect, Number)

Conditions are a model's (condition.pl). Effect is forbid(Classes), or clamp(Low, High), where a
float may be infinite. The region is the smallest that a model of the whole policy can have:

  - it has no condition on an ignored attribute;
  - it has both missing values and unseen categories, or neither, since a model cannot tell them
    apart;
  - a lower bound on the output extends to every higher value of each monotone attribute, and an
    upper bound to every lower value. A statement with both bounds may therefore give two guards.

With a ranking (directions.pl), Classes are its lowest groups, its highest groups, or both.
*/

%!  create_guards(+Ranking, +NumberedGoals:list(pair), -Guards:list) is det.
%   @error domain_error(supported_policy, Terms) if a statement forbids a class that is not a bound.
create_guards(Ranking, Goals, Guards) :-
    list_ignored(Goals, Ignored),
    list_directions(Ranking, Goals, Directions),
    foldl(add_guards(Goals, Ranking, Ignored-Directions), Goals, Guards, []).

add_guards(Goals, Ranking, Ignored-Directions, Number-goal(Term, Constraint, Box)) -->
    (   { constraint_effect(Constraint, Effect) }
    ->  { maplist(list_conditions(Box, Ignored, Directions), [lower, upper], [Upward, Downward]) },
        (   { Directions == [] }
        ->  add_guard(Upward, Effect, Number)
        ;   { split_effect(Effect, Ranking, Lower, Upper) }
        ->  (   { Upward == Downward }
            ->  add_guard(Upward, Effect, Number)
            ;   add_guard(Upward, Lower, Number),
                add_guard(Downward, Upper, Number)
            )
        ;   { throw_inner_class_error(Goals, Directions, Term) }
        )
    ;   []
    ).

constraint_effect(forbids(Classes, _), forbid(Classes)).
constraint_effect(bounds(Low, High, _), clamp(Low, High)).

add_guard(Conditions, Effect, Number) -->
    (   { memberchk(Effect, [forbid([]), clamp(-1.0Inf, 1.0Inf)]) }
    ->  []
    ;   [guard(Conditions, Effect, Number)]
    ).

% Lower and Upper are the two bounds that make up the effect. Fails if it is more than two bounds.
split_effect(clamp(Low, High), _, clamp(Low, 1.0Inf), clamp(-1.0Inf, High)).
split_effect(forbid(Classes), Ranking, forbid(Lowest), forbid(Highest)) :-
    take_forbidden_groups(Ranking, Classes, Lowest, Others),
    reverse(Others, Reversed),
    take_forbidden_groups(Reversed, Classes, Highest, _),
    append(Lowest, Highest, Forbidden),
    subset(Classes, Forbidden).

take_forbidden_groups(Groups, Classes, Taken, Others) :-
    (   Groups = [Group|Tail], subset(Group, Classes)
    ->  append(Group, TakenTail, Taken),
        take_forbidden_groups(Tail, Classes, TakenTail, Others)
    ;   Taken-Others = []-Groups
    ).

throw_inner_class_error(Goals, [direction(_, _, Number)|_], Term) :-
    memberchk(Number-goal(Monotone, Constraint, _), Goals),
    (   Constraint = monotone(_, _, _)
    ->  Reason = "the classes that a statement allows must be consecutive in that order"
    ;   Reason = "the probability of one class does not order the others, and the statement \c
                  forbids only some of them; add a monotone statement that orders all the classes"
    ),
    throw_unsupported([Term, Monotone], "~s", [Reason]).

%!  list_region_conditions(+Box, -Conditions:list(pair)) is det.
%   Conditions describe the region Box of a statement, before any other statement extends it.
list_region_conditions(Box, Conditions) :-
    list_conditions(Box, [], [], lower, Conditions).

%!  find_widening(+Guards:list, +Number:integer, +Goal, -Widening) is det.
%   Widening is `none`, or widened(Names, Extent) if a guard of the statement Number extends its
%   region along the attributes Names. Extent is `all_inputs` or `complete_inputs` if that guard
%   then covers every input, or every one without missing values, and otherwise `region`.
find_widening(Guards, Number, goal(_, _, Box), Widening) :-
    list_region_conditions(Box, Stated),
    findall(Conditions, member(guard(Conditions, _, Number), Guards), Regions),
    findall(Name,
            ( member(Name-Outcome, Stated), member(Region, Regions),
              \+ memberchk(Name-Outcome, Region) ),
            Changed),
    list_to_set(Changed, Names),
    (   Names == [] -> Widening = none
    ;   memberchk([], Regions) -> Widening = widened(Names, all_inputs)
    ;   member(Region, Regions), maplist(subsumes_term(_-not_missing), Region)
    ->  Widening = widened(Names, complete_inputs)
    ;   Widening = widened(Names, region)
    ).

%!  list_conditions(+Box, +Ignored:list, +Directions:list, +Bound, -Conditions:list(pair)) is det.
%   Conditions describe Box, extended for a Bound on the output that is `lower` or `upper`.
list_conditions(Box, Ignored, Directions, Bound, Conditions) :-
    restricted_names(Box, Restricted),
    subtract(Restricted, Ignored, Names),
    foldl(add_conditions(Box, Directions, Bound), Names, Conditions, []).

add_conditions(Box, Directions, Bound, Name, Conditions, Tail) :-
    (   memberchk(direction(Name, Order, _), Directions) -> true ; Order = none ),
    box_attribute(Box, Name, Attribute, _),
    (   list_known_outcomes(Box, Attribute, Bound-Order, Known)
    ->  (   box_admits(Box, Name-is_missing)
        ->  findall(or_missing(Outcome), member(Outcome, Known), Outcomes)
        ;   Known == []
        ->  Outcomes = [not_missing]
        ;   Outcomes = Known
        )
    ;   Outcomes = [is_missing]
    ),
    findall(Name-Outcome, member(Outcome, Outcomes), Conditions, Tail).

% Outcomes is [] for all the seen values of Attribute. Fails if Box has none.
list_known_outcomes(Box, Attribute, Extension, Outcomes) :-
    attribute_name(Attribute, Name),
    restrict_box(Name-seen, Box, SeenBox),
    (   attribute_values(Attribute, AllValues)
    ->  include(admits_value(SeenBox, Name), AllValues, Admitted),
        extend_values(Extension, Admitted, Extended),
        outcome_filter(among(Extended), IsExtended),
        include(IsExtended, AllValues, Values),
        (   Values == AllValues -> Outcomes = [] ; values_outcome(Values, Only), Outcomes = [Only] )
    ;   box_set(SeenBox, Name, Interval),
        attribute_interval(Attribute, Whole),
        findall(Outcome,
                ( interval_bound(Interval, Whole, Outcome), \+ is_extended(Outcome, Extension) ),
                Outcomes)
    ).

admits_value(Box, Name, Value) :-
    box_admits(Box, Name-equal(Value)).

extend_values(_-none, Values, Extended) =>
    Extended = Values.
extend_values(upper-Order, Values, Extended) =>
    reverse(Order, Reversed),
    extend_values(lower-Reversed, Values, Extended).
extend_values(lower-Order, Values, Extended) =>
    once(( append(_, Extended, Order), Extended = [First|_], memberchk(First, Values) )).

interval_bound(interval(Type, Low, _), interval(_, Min, _), above(Threshold)) :-
    Low \== Min,
    round_threshold(Type, Low, Threshold).
interval_bound(interval(Type, _, High), interval(_, _, Max), at_most(Threshold)) :-
    High \== Max,
    round_threshold(Type, High, Threshold).

% Under integer/1, two regions then overlap only if they share an integer.
round_threshold(Type, Limit, Threshold) :-
    (   Type == integer, is_finite(Limit) -> Threshold is floor(Limit) ; Threshold = Limit ).

is_extended(at_most(_), lower-ascending).
is_extended(at_most(_), upper-descending).
is_extended(above(_), lower-descending).
is_extended(above(_), upper-ascending).
