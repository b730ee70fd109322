:- module(pydt_ensemble_guards,
          [violating_target/2, is_in_target/2, avoid_excluding_guards/5, partition_by_guards/5]).
:- set_module(base(pydt_prelude)).
:- use_module('../../model/condition', [next_float/2]).
:- use_module('../../model/guard').
:- use_module('../../model/model').
:- use_module('../../model/regions', [avoid_rules/3]).

/** <module> Dividing a box of inputs by the guards of an ensemble

A *target* is class(Class), or range(Low, High) with inclusive float bounds, which may be infinite.
Restrict is as in pl/model/regions.pl.
*/

:- meta_predicate
    avoid_excluding_guards(+, +, 3, +, -),
    partition_by_guards(+, 3, +, -, -).

%!  violating_target(+Constraint, -Target) is nondet.
%   An input violates Constraint, forbids/2 or bounds/3, if its prediction is in some Target.
violating_target(forbids(Classes, _), class(Class)) :-
    member(Class, Classes).
violating_target(bounds(_, High, _), range(Above, 1.0Inf)) :-
    next_float(High, Above).
violating_target(bounds(Low, _, _), range(-1.0Inf, Below)) :-
    Negated is -Low,
    next_float(Negated, Next),
    Below is -Next.

%!  is_in_target(+Target, +Label) is semidet.
is_in_target(class(Class), Label) :-
    Label == Class.
is_in_target(range(Low, High), Number) :-
    Low =< Number, Number =< High.

%!  avoid_excluding_guards(+Model, +Target, :Restrict, +Box0, -Box) is nondet.
%   The solutions partition the inputs of Box0 for which no guard of Model excludes Target.
avoid_excluding_guards(Model, Target, Restrict, Box0, Box) :-
    model_guards(Model, Guards),
    include(excludes_target(Target), Guards, Excluding),
    avoid_guards(Excluding, Restrict, Box0, Box).

excludes_target(class(Class), guard(_, forbid(Classes), _)) :-
    memberchk(Class, Classes).
excludes_target(range(Low, High), guard(_, clamp(Min, Max), _)) :-
    once(( Max < Low ; Min > High )).

avoid_guards(Guards, Restrict, Box0, Box) :-
    maplist(create_earlier_rule(Restrict), Guards, Rules),
    avoid_rules(Rules, Box0, Box).

create_earlier_rule(Restrict, guard(Conditions, _, _), earlier(0, none, Conditions, Restrict)).

%!  partition_by_guards(+Guards:list, :Restrict, +Box0, -Effect, -Box) is multi.
%   The solutions partition Box0. On every input of Box, the Guards have this Effect (guard.pl).
partition_by_guards(Guards, Restrict, Box0, Effect, Box) :-
    foldl(split_by_guard(Restrict), Guards, none-Box0, Effect-Box).

split_by_guard(Restrict, Guard, Effect0-Box0, Result) :-
    Guard = guard(Conditions, _, _),
    add_guard_effect(Guard, Effect0, Effect),
    (   Effect \== Effect0, foldl(Restrict, Conditions, Box0, Inside)
    ->  (   avoid_guards([Guard], Restrict, Box0, Outside),
            Result = Effect0-Outside
        ;   Result = Effect-Inside
        )
    ;   Result = Effect0-Box0
    ).
