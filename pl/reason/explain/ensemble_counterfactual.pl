:- module(pydt_ensemble_counterfactual, [minimize_ensemble_cost/3]).
:- set_module(base(pydt_prelude)).
:- use_module('../../data/value_table', [is_at_most/2]).
:- use_module('../../model/model').
:- use_module('../boxes/box').
:- use_module(change_cost).
:- use_module(counterfactual_target).
:- use_module('../ensembles/ensemble_search').
:- use_module(local_search).
:- use_module('../boxes/search_limits').

/** <module> The least change that gives a row another prediction from an ensemble

Each phase improves the best solution, so the step limit may end any but the first:

  1. Local search finds a solution or, failing that, a search of all the allowed inputs does.
  2. An exact search minimises the distance, in the attributes which that solution changes.
  3. Iterative deepening searches each set of 1, 2, ... attributes, with all others fixed.

A set is searched on its own because the bound on an ensemble's scores is loose while every
attribute may still change. The terms Problem, State and Level are those of change_cost.pl.
*/

%!  minimize_ensemble_cost(+Problem, +Start, -Finished:boolean) is det.
%   Records the best solution of Problem that is found within the state Start. If Finished is true,
%   no solution is cheaper, or there is none.
minimize_ensemble_cost(Problem, Start, Finished) :-
    Problem = problem(Model, _, _, _),
    model_thresholds(Model, Thresholds),
    list_moves(Problem, Start, Thresholds, Moves),
    search_locally(Problem, Moves, Start),
    (   best_solution(Problem, _, _)
    ->  prove_least_cost(Problem, Thresholds, Start, Finished)
    ;   call_with_step_limit(ensemble(Model), find_improvement(Problem, Start, State), IsFound)
    ->  (   IsFound == true
        ->  search_locally(Problem, Moves, State),
            prove_least_cost(Problem, Thresholds, Start, Finished)
        ;   Finished = false
        )
    ;   Finished = true
    ).

prove_least_cost(Problem, Thresholds, Start, Finished) :-
    pairs_keys(Thresholds, Names),
    call_with_step_limit(improvement, minimize_distance(Problem, Names, Start), _),
    maplist(list_change_outcomes(Problem, Start), Thresholds, Choices),
    call_with_step_limit(improvement, deepen_search(Problem, Choices, Start, 1), Finished).

minimize_distance(Problem, Names, Start) :-
    best_solution(Problem, _, Changes),
    pairs_keys(Changes, ChangedNames),
    subtract(Names, ChangedNames, FixedNames),
    foldl(fix_attribute(Problem), FixedNames, Start, State),
    forall(find_improvement(Problem, State, _), true).

% Each solution is a State within State0 whose least change is the new best solution of Problem.
find_improvement(Problem, State0, State) :-
    create_search(Problem, any, State0, Search),
    search_state(Search, Problem, any, State0, State).

% Only the leaves that a change of at most Level attributes reaches are indexed.
create_search(Problem, Level, State, Search) :-
    Problem = problem(Model, _, Values, _),
    State = state(Box, _, _),
    create_ensemble_search(Model, Box, limit_changes(Values, Level), [], Search).

search_state(Search, Problem, Level, State0, State) :-
    Problem = problem(_, Target, _, _),
    ensemble_target(Target, EnsembleTarget),
    State0 = state(Box, _, _),
    search_ensemble(Search, EnsembleTarget, Box, restrict_state(Problem, Level), State0, State),
    improve_solution(Problem, State).

% Every new value of the attribute Name that can affect a prediction meets one of the Outcomes. So
% a number must cross the nearest of its Thresholds.
list_change_outcomes(problem(_, _, Values, _), state(Box, _, _), Name-Thresholds, Name-Outcomes) :-
    (   \+ get_dict(Name, Values, _)
    ->  Outcomes = [known]
    ;   get_dict(Name, Values, Value),
        (   box_attribute(Box, Name, _, numeric)
        ->  partition(is_at_most(Value), Thresholds, Higher, Lower),
            findall(Outcome,
                    (   Higher = [Limit|_], Outcome = above(Limit)
                    ;   last(Lower, Limit), Outcome = at_most(Limit)
                    ),
                    Outcomes)
        ;   Outcomes = [except([Value])]
        )
    ).

% Choices has Name-Outcomes for each tested attribute, from list_change_outcomes/4.
deepen_search(Problem, Choices, Start, Level) :-
    best_solution(Problem, cost(ChangeCount, _, _), _),
    (   Level > ChangeCount
    ->  true
    ;   create_search(Problem, Level, Start, Search),
        length(Choices, AttributeCount),
        FixedCount is AttributeCount - Level,
        forall(( select_changes(Choices, Problem, Level, FixedCount, Start, State),
                 search_state(Search, Problem, Level, State, _) ),
               true),
        NextLevel is Level + 1,
        deepen_search(Problem, Choices, Start, NextLevel)
    ).

% Enumerates the states that fix FixedCount of the attributes, and change all the others.
select_changes([], _, _, _, State, State).
select_changes([Name-Outcomes|Choices], Problem, Level, FixedCount0, State0, State) :-
    (   member(Outcome, Outcomes),
        restrict_state(Problem, Level, Name-Outcome, State0, State1),
        FixedCount = FixedCount0
    ;   succ(FixedCount, FixedCount0),
        fix_attribute(Problem, Name, State0, State1)
    ),
    select_changes(Choices, Problem, Level, FixedCount, State1, State).

fix_attribute(Problem, Name, State0, State) :-
    Problem = problem(_, _, Values, _),
    (   get_dict(Name, Values, Value) -> Outcome = equal(Value) ; Outcome = missing ),
    restrict_state(Problem, any, Name-Outcome, State0, State).
