:- module(pydt_guard,
          [ select_row_guards/3, select_overriding_guards/4, list_guard_conditions/3,
            merge_guard_effects/3, add_guard_effect/3, create_adjustment/3, find_nearest_allowed/4,
            finite_bound/3
          ]).
:- set_module(base(pydt_prelude)).
:- use_module(library(ordsets), [ord_union/3]).
:- use_module(condition).
:- use_module(fields).

/** <module> Guards, which override an ensemble's output where a policy requires it

    guard(Conditions, Effect, Number)

The guard applies to a row that meets all the Conditions, and Number is the index of its statement
in the policy. Effect is forbid(Classes), which gives those classes probability 0, or clamp(Low,
High), where a bound may be infinite. The guards that apply to one row leave a class or a number,
and the decision rule never selects a class that they forbid: guard_validation.pl checks both.
*/

%!  select_row_guards(+Model, +Row:list(pair), -Guards:list) is det.
%   Guards are those of Model that apply to Row.
select_row_guards(Model, Row, Guards) :-
    model_guards(Model, AllGuards),
    include(applies_to_row(Row), AllGuards, Guards).

applies_to_row(Row, guard(Conditions, _, _)) :-
    maplist(condition_holds(Row), Conditions).

%!  select_overriding_guards(+Model, +Row:list(pair), +Output:list(float), -Guards:list) is det.
%   As select_row_guards/3, without any clamp that the unguarded Output already meets.
select_overriding_guards(Model, Row, Output, Guards) :-
    select_row_guards(Model, Row, Applying),
    exclude(is_within_bounds(Output), Applying, Guards).

is_within_bounds([Value], guard(_, clamp(Low, High), _)) :-
    Low =< Value, Value =< High.

%!  list_guard_conditions(+Model, +Row:list(pair), -Conditions:list(pair)) is det.
%   Row meets the Conditions, and the same guards of Model apply to every row that does.
list_guard_conditions(Model, Row, Conditions) :-
    model_guards(Model, Guards),
    findall(Condition, ( member(Guard, Guards), deciding_condition(Row, Guard, Condition) ),
            Conditions).

deciding_condition(Row, guard(Conditions, _, _), Condition) :-
    (   exclude(condition_holds(Row), Conditions, [Name-Failed|_])
    ->  (   \+ memberchk(Name-_, Row) -> Condition = Name-is_missing
        ;   Failed == is_missing -> Condition = Name-not_missing
        ;   known_outcome(Failed, at_most(Threshold)) -> Condition = Name-above(Threshold)
        ;   known_outcome(Failed, above(Threshold)) -> Condition = Name-at_most(Threshold)
        ;   memberchk(Name-Value, Row), Condition = Name-equal(Value)
        )
    ;   member(Condition, Conditions)
    ).

%!  merge_guard_effects(+Guards:list, +Effect0, -Effect) is det.
%   Effect is the combination of Effect0, which may be `none`, and the effects of all the Guards.
merge_guard_effects(Guards, Effect0, Effect) :-
    foldl(add_guard_effect, Guards, Effect0, Effect).

%!  add_guard_effect(+Guard, +Effect0, -Effect) is det.
%   As merge_guard_effects/3 for one Guard.
add_guard_effect(guard(_, forbid(Classes), _), Effect0, Effect) =>
    (   Effect0 = forbid(Forbidden0) -> true ; Forbidden0 = [] ),
    sort(Classes, Sorted),
    ord_union(Forbidden0, Sorted, Forbidden),
    Effect = forbid(Forbidden).
add_guard_effect(guard(_, clamp(Low1, High1), _), clamp(Low0, High0), Effect) =>
    (   Low1 > Low0 -> Low = Low1 ; Low = Low0 ),
    (   High1 < High0 -> High = High1 ; High = High0 ),
    Effect = clamp(Low, High).
add_guard_effect(guard(_, Clamp, _), none, Effect) =>
    Effect = Clamp.

%!  finite_bound(+Effect, ?Side:oneof([min,max]), -Bound:float) is nondet.
%   Effect is a clamp with this Bound, for languages that have no literal for an infinity.
finite_bound(clamp(Low, High), Side, Bound) :-
    member(Side-Bound, [min-Low, max-High]),
    abs(Bound) < inf.

%!  create_adjustment(+Model, +Effect, -Adjustment) is det.
%   Adjustment is Effect in the form that link_sums/4 applies. Renormalising would move the median
%   against a monotone statement, so under that rule a forbidden class gives its probability to the
%   nearest allowed class.
create_adjustment(Model, Effect, Adjustment) :-
    (   Effect = forbid(Forbidden)
    ->  model_classes(Model, Classes),
        (   model_median_order(Model, Order)
        ->  subtract(Order, Forbidden, Allowed),
            maplist(list_source_indices(Classes, Order, Allowed), Classes, Sources),
            Adjustment = transfer(Sources)
        ;   maplist(classify_class(Forbidden), Classes, Mask),
            Adjustment = mask(Mask)
        )
    ;   Adjustment = Effect
    ).

classify_class(Forbidden, Class, Status) :-
    (   memberchk(Class, Forbidden) -> Status = forbidden ; Status = allowed ).

% Indices are those of the Classes whose probability goes to Class. Allowed is a sublist of Order.
list_source_indices(Classes, Order, Allowed, Class, Indices) :-
    findall(Index,
            ( nth1(Index, Classes, Source), find_nearest_allowed(Order, Allowed, Source, Class) ),
            Indices).

%!  find_nearest_allowed(+Order:list, +Allowed:list, +Class, ?Nearest) is semidet.
%   Nearest is Class, clamped to the Allowed classes, which are consecutive in Order.
find_nearest_allowed(Order, Allowed, Class, Nearest) :-
    once(append(_, [Class|Higher], Order)),
    (   member(Found, [Class|Higher]), memberchk(Found, Allowed)
    ->  Nearest = Found
    ;   last(Allowed, Nearest)
    ).
