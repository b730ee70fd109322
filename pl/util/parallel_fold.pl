:- module(pydt_parallel_fold, [fold_in_parallel/6, map_in_parallel/4]).
:- set_module(base(pydt_prelude)).
:- use_module(worker_pool).

/** <module> Folds and maps on a worker pool, by lazy binary splitting

A thread processes its items in order, and forks the second half of the remaining ones whenever a
worker is idle. So items may differ in cost, and nothing is copied while all threads are busy.
*/

:- meta_predicate fold_in_parallel(+, 3, 3, +, +, -), map_in_parallel(+, 2, +, -).

%!  fold_in_parallel(+Pool, :Step, :Merge, +Items:list, +Identity, -Result) is semidet.
%   As foldl(Step, Items, Identity, Result). call(Merge, Left, Right, Merged) combines the results
%   of two consecutive sublists. It must be exact, since the sublists vary between calls.
fold_in_parallel(Pool, Step, Merge, Items, Identity, Result) :-
    fold_items(Items, fold(Pool, Step, Merge, Identity), Identity, Result).

fold_items([], _, State, State).
fold_items([Item|Items], Fold, State0, State) :-
    Fold = fold(Pool, Step, Merge, Identity),
    (   Items \== [], has_idle_worker(Pool)
    ->  length([Item|Items], Count),
        LeftCount is Count // 2,
        length(Left, LeftCount),
        append(Left, Right, [Item|Items]),
        fork_join(Pool, fold_items(Left, Fold, State0, LeftState),
                  fold_items(Right, Fold, Identity, RightState), RightState),
        call(Merge, LeftState, RightState, State)
    ;   call(Step, Item, State0, State1),
        fold_items(Items, Fold, State1, State)
    ).

%!  map_in_parallel(+Pool, :Goal, +Items:list, -Results:list) is semidet.
%   As maplist/3.
map_in_parallel(Pool, Goal, Items, Results) :-
    fold_in_parallel(Pool, prepend_result(Goal), prepend_results, Items, [], Reversed),
    reverse(Reversed, Results).

prepend_result(Goal, Item, Results, [Result|Results]) :-
    call(Goal, Item, Result).

prepend_results(Earlier, Later, Results) :-
    append(Later, Earlier, Results).
