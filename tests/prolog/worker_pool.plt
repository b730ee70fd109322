:- use_module('../../pl/util/prelude').
:- use_module('../../pl/util/parallel_fold').
:- use_module('../../pl/util/worker_pool').

% Tells the forking thread that it runs, and then discards the exception that interrupts it.
discard_signal(Queue) :-
    catch(( thread_send_message(Queue, started), thread_get_message(never_sent) ),
          stop_worker, true).

throw_after_start(Queue) :-
    thread_get_message(Queue, started),
    throw(error(domain_error(fold, 1), _)).

wait_for_idle_worker(Pool) :-
    (   has_idle_worker(Pool) -> true ; sleep(0.001), wait_for_idle_worker(Pool) ).

:- begin_tests(worker_pool).

test(pool_stops_a_worker_that_lost_its_signal, error(domain_error(fold, 1), _)) :-
    message_queue_create(Queue),
    with_worker_pool(2, Pool, fork_join(Pool, throw_after_start(Queue), discard_signal(Queue), _)).

test(parallel_map_keeps_the_order) :-
    numlist(1, 2_000, Items),
    with_worker_pool(4, Pool, ( wait_for_idle_worker(Pool),
                                map_in_parallel(Pool, succ, Items, Results) )),
    numlist(2, 2_001, Results).

:- end_tests(worker_pool).
