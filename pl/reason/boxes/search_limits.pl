:- module(pydt_search_limits,
          [call_with_step_limit/2, call_with_step_limit/3, select_search/2, solve_any/4]).
:- set_module(base(pydt_prelude)).
:- use_module(library(terms), [term_size/2]).
:- use_module('../../model/model').

/** <module> Step limits for the searches that can take exponential time

A step is a Prolog inference. Unlike a timeout, a step limit gives the same result under any load.
*/

:- meta_predicate
    call_with_step_limit(+, 0),
    call_with_step_limit(+, 0, -),
    solve_any(+, +, 2, -).

default_limit_millions('200').
% A search of votes gets fewer steps, since the inputs without missing values are decided anyway.
vote_limit_divisor(10).
% An ensemble gets these further steps, so that indexing a large one leaves the limit for searching.
indexing_steps_per_leaf(300).
% The first budget of solve_any/4 allows a few passes over its input.
task_budget(base(200_000), per_input_cell(20), growth_factor(8)).

%!  call_with_step_limit(+Search, :Goal, -Finished:boolean) is semidet.
%!  call_with_step_limit(+Search, :Goal) is semidet.
%   Calls Goal once, within the limit for Search, which is one of:
%
%     - `votes`, or `improvement` for the proof that a solution is the best;
%     - expansion(Models), which has none unless one of the Models has overlapping conditions;
%     - ensemble(Model) or linear_leaves(Model);
%     - missing_values(Model), as `votes` unless Model has branches for them.
%
%   @error resource_error(Cause), in place of Finished = false.
call_with_step_limit(Search, Goal, Finished) :-
    (   search_step_limit(Search, StepCount)
    ->  call_within_steps(StepCount, Goal, Finished)
    ;   once(Goal),
        Finished = true
    ).

call_with_step_limit(Search, Goal) :-
    call_with_step_limit(Search, Goal, Finished),
    (   Finished == true -> true ; throw_step_limit_error(Search) ).

%!  select_search(+Model, -Search) is det.
%   Search is that of the inputs of Model that cause no vote.
select_search(Model, Search) :-
    (   model_has(Model, ensemble) -> Search = ensemble(Model)
    ;   model_has(Model, linear_leaves) -> Search = linear_leaves(Model)
    ;   Search = expansion([Model])
    ).

search_step_limit(votes, StepCount) :-
    read_step_limit(Limit),
    vote_limit_divisor(Divisor),
    StepCount is Limit // Divisor.
search_step_limit(missing_values(Model), StepCount) :-
    (   model_missing_strategy(Model, branch) -> select_search(Model, Search) ; Search = votes ),
    search_step_limit(Search, StepCount).
search_step_limit(ensemble(Model), StepCount) :-
    read_step_limit(Limit),
    model_size(Model, LeafCount),
    indexing_steps_per_leaf(StepsPerLeaf),
    StepCount is Limit + StepsPerLeaf*LeafCount.
search_step_limit(improvement, StepCount) :-
    search_step_limit(votes, StepCount).
search_step_limit(linear_leaves(_), StepCount) :-
    search_step_limit(votes, StepCount).
search_step_limit(expansion(Models), StepCount) :-
    member(Model, Models),
    \+ model_has(Model, disjoint_conditions),
    read_step_limit(StepCount).

throw_step_limit_error(votes) :-
    throw_error(model, resource_error(votes),
                "missing values allow too many votes to search; raise PYDT_STEP_LIMIT (in \c
                 millions)", []).
throw_step_limit_error(missing_values(_)) :-
    throw_step_limit_error(votes).
throw_step_limit_error(ensemble(_)) :-
    throw_error(model, resource_error(ensemble),
                "the ensemble allows too many cases to search; learn fewer or smaller trees, or \c
                 raise PYDT_STEP_LIMIT (in millions)", []).
throw_step_limit_error(expansion(_)) :-
    read_step_limit(StepCount),
    throw_error(model, resource_error(expansion),
                "the rule list is too large to reason about: expanding it to a tree takes over ~D \c
                 steps. Learn a tree or fewer rules, or raise PYDT_STEP_LIMIT (in millions)",
                [StepCount]).

read_step_limit(StepCount) :-
    (   getenv('PYDT_STEP_LIMIT', Text) -> true ; default_limit_millions(Text) ),
    (   atom_number(Text, Millions), integer(Millions), between(1, 1_000_000_000, Millions)
    ->  StepCount is Millions*1_000_000
    ;   throw_error(data, domain_error(step_limit, Text),
                    "PYDT_STEP_LIMIT must be a positive integer, in millions of steps, not ~q",
                    [Text])
    ).

%!  solve_any(+Tasks:list, +Input, :Solve, -Solution) is semidet.
%   call(Solve, Task, Solution) succeeds for one of the Tasks. They run round-robin with a growing
%   step budget, so that a hard task does not hide an easy solution of a later one. The first
%   budget depends on the size of the term Input.
solve_any(Tasks, Input, Solve, Solution) :-
    term_size(Input, CellCount),
    task_budget(base(Base), per_input_cell(PerCell), _),
    Budget is Base + PerCell*CellCount,
    solve_round_robin(Tasks, [], Budget, Solve, Solution).

solve_round_robin([], [Unfinished|Others], Budget0, Solve, Solution) :-
    task_budget(_, _, growth_factor(Factor)),
    Budget is Factor*Budget0,
    solve_round_robin([Unfinished|Others], [], Budget, Solve, Solution).
solve_round_robin([Task|Tasks], Unfinished, Budget, Solve, Solution) :-
    (   Tasks-Unfinished == []-[]
    ->  once(call(Solve, Task, Solution))
    ;   call_within_steps(Budget, call(Solve, Task, TaskSolution), Finished)
    ->  (   Finished == true
        ->  Solution = TaskSolution
        ;   solve_round_robin(Tasks, [Task|Unfinished], Budget, Solve, Solution)
        )
    ;   solve_round_robin(Tasks, Unfinished, Budget, Solve, Solution)
    ).

call_within_steps(StepCount, Goal, Finished) :-
    call_with_inference_limit(once(Goal), StepCount, Result),
    (   Result == inference_limit_exceeded -> Finished = false ; Finished = true ).
