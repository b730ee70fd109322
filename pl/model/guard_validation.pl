:- module(pydt_guard_validation,
          [find_guard_error/5, find_guard_conflict/5, find_cheapest_forbidden/5]).
:- set_module(base(pydt_prelude)).
:- use_module('../data/schema').
:- use_module(condition).
:- use_module(distribution).
:- autoload(library(simplex), [gen_state/1, constraint/3, minimize/3, variable_value/3]).

/** <module> Checking that guards (guard.pl) can always have their effect */

:- meta_predicate find_guard_conflict(+, +, 3, +, -).

%!  find_guard_error(+Schema, +DecisionRule, +Guards:list, -Problem:atom, -Guard) is semidet.
%   Guard, one of the well-formed Guards, has this Problem.
find_guard_error(Schema, DecisionRule, Guards, Problem, Guard) :-
    once(guard_error(Schema, DecisionRule, Guards, Problem, Guard)).

guard_error(_, median(Order, _, _), Guards, 'forbids a class between two allowed ones', Guard) :-
    member(Guard, Guards),
    Guard = guard(_, forbid(Forbidden), _),
    subtract(Order, Forbidden, Allowed),
    \+ append([_, Allowed, _], Order).
guard_error(Schema, DecisionRule, Guards, 'forbids a class that the costs can select', Guard) :-
    DecisionRule \== value,
    schema_classes(Schema, Classes),
    find_cheapest_forbidden(Classes, DecisionRule, Guards, Guard, _).
guard_error(Schema, _, Guards, 'allows no prediction, alone or with other guards', Guard) :-
    find_guard_conflict(Schema, Guards, add_condition(Schema), [], Conditions),
    member(Guard, Guards),
    Guard = guard(Own, _, _),
    subset(Own, Conditions).

%!  find_guard_conflict(+Schema, +Guards:list, :Restrict, +Box0, -Box) is semidet.
%   The Guards leave no class, or no number, to the inputs of Box, a subset of Box0. Restrict is as
%   in regions.pl.
find_guard_conflict(Schema, Guards, Restrict, Box0, Box) :-
    (   schema_task(Schema, regression)
    ->  once(( member(guard(First, clamp(Low, _), _), Guards),
               member(guard(Second, clamp(_, High), _), Guards),
               High < Low,
               append(First, Second, Both),
               foldl(Restrict, Both, Box0, Box) ))
    ;   schema_classes(Schema, Classes),
        once(forbid_classes(Classes, Guards, Restrict, Box0, Box))
    ).

% In Box, one of the Guards forbids each of the classes. The class with the fewest such guards is
% tried first, so one that is never forbidden ends the search at once.
forbid_classes([], _, _, Box, Box).
forbid_classes([First|Others], Guards0, Restrict, Box0, Box) :-
    include(overlaps_box(Restrict, Box0), Guards0, Guards),
    findall(Count-Class,
            ( member(Class, [First|Others]),
              aggregate_all(count, ( member(Guard, Guards), forbids_class(Guard, Class) ), Count) ),
            Counts),
    min_member(_-Rarest, Counts),
    member(Chosen, Guards),
    forbids_class(Chosen, Rarest),
    Chosen = guard(Conditions, forbid(Forbidden), _),
    foldl(Restrict, Conditions, Box0, Box1),
    subtract([First|Others], Forbidden, Remaining),
    forbid_classes(Remaining, Guards, Restrict, Box1, Box).

overlaps_box(Restrict, Box, guard(Conditions, _, _)) :-
    foldl(Restrict, Conditions, Box, _).

forbids_class(guard(_, forbid(Classes), _), Class) :-
    memberchk(Class, Classes).

% Restricts a list of conditions, so that loading a model needs none of pl/reason.
add_condition(Schema, Name-Outcome, Conditions0, Conditions) :-
    Conditions = [Name-Outcome|Conditions0],
    findall(Tested, member(Name-Tested, Conditions), Outcomes),
    once(has_common_value(Schema, Name, Outcomes)).

has_common_value(_, _, Outcomes) :-
    maplist(takes_missing, Outcomes).
has_common_value(Schema, Name, Outcomes) :-
    schema_attribute(Schema, Name, Attribute),
    (   attribute_values(Attribute, Values)
    ->  true
    ;   convlist(outcome_threshold, Outcomes, Thresholds),
        Values = [1.0Inf|Thresholds]
    ),
    member(Value, Values),
    forall(member(Outcome, Outcomes), outcome_holds(Outcome, Value)).

%!  find_cheapest_forbidden(+Classes:list, +DecisionRule, +Guards:list, -Guard, -Class) is semidet.
%   Guard forbids Class, yet DecisionRule may select it with probability 0. That takes a cost for a
%   pair of classes: a compromise can be cheaper than either of two probable classes.
find_cheapest_forbidden(Classes, DecisionRule, Guards, Guard, Class) :-
    decision_costs(DecisionRule, Costs),
    memberchk((_:_)-_, Costs),
    decision_coefficients(DecisionRule, Coefficients),
    tie_tolerance(Tolerance),
    Guard = guard(_, forbid(Forbidden), _),
    once(( member(Guard, Guards),
           findall(Index, ( nth0(Index, Classes, Other), \+ memberchk(Other, Forbidden) ), Allowed),
           member(Class, Forbidden),
           class_weight(Classes, Coefficients, Class, Terms),
           minimize_score_gap(Coefficients, Terms, Allowed, Gap),
           Gap =< 2*Tolerance )).

% Gap is the least by which the score Terms is below the highest score, over all the distributions
% on the class indices Allowed. It is the optimum of a linear program.
minimize_score_gap(Coefficients, Terms, Allowed, Gap) :-
    Allowed \== [],
    findall(probability(Index), member(Index, Allowed), Probabilities),
    gen_state(Empty),
    constraint(Probabilities = 1, Empty, Program0),
    foldl(bound_score_gap(Terms, Allowed), Coefficients, Program0, Program),
    minimize([gap], Program, Solution),
    variable_value(Solution, gap, Gap).

bound_score_gap(Terms, Allowed, OtherTerms, Program0, Program) :-
    findall(Difference*probability(Index),
            ( member(Index, Allowed),
              maplist(get_factor(Index), [OtherTerms, Terms], [OtherFactor, Factor]),
              Difference is rational(OtherFactor) - rational(Factor) ),
            Differences),
    constraint([-1*gap|Differences] =< 0, Program0, Program).

get_factor(Index, Terms, Factor) :-
    (   memberchk(Index-Found, Terms) -> Factor = Found ; Factor = 0 ).
