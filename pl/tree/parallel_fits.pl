:- module(pydt_parallel_fits, [map_fits/5, map_batches/4]).
:- set_module(base(pydt_prelude)).
:- use_module('../util/progress').
:- use_module('../util/worker_pool').
:- use_module('../data/table').
:- use_module(options).

/** <module> Parallel fits of several models to one table */

:- meta_predicate map_fits(4, +, +, +, -), map_batches(2, +, +, -).

max_copied_row_count(250_000).

%!  map_fits(:Fit, +Table, +Options:list, +Items:list, -Results:list) is det.
%   Each result is from call(Fit, Table, Options, Item, Result). A thread per fit is faster than all
%   threads on one fit, but needs a copy of Table, so the fits to a large one run in sequence.
map_fits(Fit, Table, Options, Items, Results) :-
    learning_settings(Options, Settings),
    table_row_count(Table, RowCount),
    max_copied_row_count(MaxRowCount),
    (   RowCount > MaxRowCount
    ->  parallel_map(1, call(Fit, Table, Options), Items, Results)
    ;   get_thread_count(Settings.jobs, ThreadCount),
        parallel_map(ThreadCount, call(Fit, Table, [jobs(1)|Options]), Items, Results)
    ).

%!  map_batches(:Goal, +Jobs, +Items:list, -Results:list) is det.
%   Divides the one or more Items into a consecutive batch for each thread, so that Goal is copied
%   only once for each. Each of the Results is from call(Goal, Batch, Result).
map_batches(Goal, Jobs, Items, Results) :-
    get_thread_count(Jobs, ThreadCount),
    length(Items, Count),
    BatchCount is min(ThreadCount, Count),
    split_into_batches(BatchCount, Count, Items, Batches),
    parallel_map(BatchCount, Goal, Batches, Results).

split_into_batches(BatchCount, Count, Items, Batches) :-
    (   BatchCount =:= 1
    ->  Batches = [Items]
    ;   Size is Count // BatchCount,
        length(Batch, Size),
        append(Batch, Others, Items),
        Batches = [Batch|Tail],
        OtherBatchCount is BatchCount - 1,
        OtherCount is Count - Size,
        split_into_batches(OtherBatchCount, OtherCount, Others, Tail)
    ).

% As maplist/3 on up to MaxThreads threads. Each of the one or more Items is one progress step.
parallel_map(MaxThreads, Goal, Items, Results) :-
    length(Items, Count),
    ThreadCount is min(MaxThreads, Count),
    create_progress_counter(Count, Counter),
    with_worker_pool(ThreadCount, Pool, map_by_bisection(Items, Pool, Goal, Counter, Results)).

% Maps each half of Items recursively, with the second half as a job for the Pool.
map_by_bisection(Items, Pool, Goal, Counter, Results) :-
    (   Items = [Item]
    ->  findall(Result, with_progress_step(Counter, call(Goal, Item, Result)), [Result]),
        Results = [Result]
    ;   length(Items, Count),
        LeftCount is Count // 2,
        length(Left, LeftCount),
        append(Left, Right, Items),
        MapLeft = map_by_bisection(Left, Pool, Goal, Counter, LeftResults),
        MapRight = map_by_bisection(Right, Pool, Goal, Counter, RightResults),
        fork_join(Pool, MapLeft, MapRight, RightResults),
        append(LeftResults, RightResults, Results)
    ).
