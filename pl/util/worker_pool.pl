:- module(pydt_worker_pool,
          [ with_worker_pool/3, has_no_queued_job/1, has_idle_worker/1, fork_join/4,
            get_thread_count/2, allow_big_integers/0
          ]).
:- set_module(base(pydt_prelude)).

/** <module> A thread pool for nested fork-join, with work stealing

A pool is a queue and worker threads. A thread forks by queueing a job, usually only if none is
queued, so an idle worker steals the oldest job, which tends to be large. A thread that waits for a
result runs other jobs meanwhile.

Every message is message(JobId, Content). A job leaves JobId unbound, so that any thread may receive
it. Results use the same queue, so a second queue counts the jobs, with one token for each.
*/

:- meta_predicate with_worker_pool(+, -, 0), fork_join(+, 0, 0, ?).

%!  get_thread_count(+Jobs, -ThreadCount:positive_integer) is det.
%   ThreadCount is Jobs, or the CPU count if Jobs is `none`; but 1 in a build without threads.
get_thread_count(Jobs, ThreadCount) :-
    (   \+ current_prolog_flag(threads, true) -> ThreadCount = 1
    ;   Jobs == none -> current_prolog_flag(cpu_count, ThreadCount)
    ;   ThreadCount = Jobs
    ).

%!  with_worker_pool(+ThreadCount:positive_integer, -Pool, :Goal) is semidet.
%   Calls Goal once, with a Pool of ThreadCount threads that includes the caller.
with_worker_pool(1, single_thread, Goal) :-
    !,
    once(Goal).
with_worker_pool(ThreadCount, Pool, Goal) :-
    Pool = pool(Queue, Tokens),
    WorkerCount is ThreadCount - 1,
    length(Workers, WorkerCount),
    setup_call_cleanup(
        ( maplist(message_queue_create, [Queue, Tokens]),
          maplist(thread_create(run_worker(Pool)), Workers) ),
        once(Goal),
        ( forall(member(_, Workers), thread_send_message(Queue, message(_, stop))),
          maplist(stop_worker, Workers),
          maplist(message_queue_destroy, [Queue, Tokens]) )).

run_worker(Pool) :-
    allow_big_integers,
    set_prolog_stack(global, min_free(400_000)),        % cells; makes GC less frequent
    wait_for_outcome(Pool, no_job, _).

% The signal interrupts a job. SWI-Prolog drops it if it arrives during an autoload, so each worker
% has also been sent the message `stop`.
stop_worker(Thread) :-
    catch(thread_signal(Thread, throw(stop_worker)), error(existence_error(_, _), _), true),
    thread_join(Thread, _).

%!  has_no_queued_job(+Pool) is semidet.
has_no_queued_job(pool(_, Tokens)) :-
    message_queue_property(Tokens, size(0)).

%!  has_idle_worker(+Pool) is semidet.
%   A thread of Pool is waiting for a message, and no job is queued.
has_idle_worker(Pool) :-
    has_no_queued_job(Pool),
    Pool = pool(Queue, _),
    message_queue_property(Queue, waiting(Count)),
    Count > 0.

%!  fork_join(+Pool, :LocalGoal, :ForkedGoal, ?Result) is semidet.
%   Calls LocalGoal on this thread, and ForkedGoal on the first thread of Pool that is free. Of
%   ForkedGoal's bindings, only those in Result are guaranteed to be returned.
fork_join(single_thread, LocalGoal, ForkedGoal, _) :-
    !,
    once(( LocalGoal, ForkedGoal )).
fork_join(Pool, LocalGoal, ForkedGoal, Result) :-
    Pool = pool(Queue, Tokens),
    flag(pydt_job_id, JobId, JobId + 1),
    thread_send_message(Tokens, job),
    thread_send_message(Queue, message(_, job(JobId, ForkedGoal, Result))),
    once(LocalGoal),
    (   reclaim_job(Pool, JobId)
    ->  once(ForkedGoal)
    ;   wait_for_outcome(Pool, JobId, Outcome),
        unwrap_outcome(Outcome, Result)
    ).

% Dequeues the job JobId unless it was stolen. The queued copy is discarded: running it would keep
% one copy alive at each level of a deep recursion.
reclaim_job(pool(Queue, Tokens), JobId) :-
    \+ \+ thread_get_message(Queue, message(_, job(JobId, _, _)), [timeout(0)]),
    thread_get_message(Tokens, job).

% Returns the Result of a job that succeeded, rethrows its exception, or fails as the job did.
unwrap_outcome(true(Result), Result).
unwrap_outcome(exception(Error), _) :-
    throw(Error).

% Runs queued jobs until the Outcome of the job JobId arrives.
wait_for_outcome(Pool, JobId, Outcome) :-
    Pool = pool(Queue, _),
    repeat,
    thread_get_message(Queue, message(JobId, Content)),
    handle_message(Content, Pool, Outcome),
    !.

% Succeeds for a job's outcome. Runs a job and then fails, which frees the job's memory.
handle_message(done(Outcome), _, Outcome).
handle_message(stop, _, _) :-
    throw(stop_worker).
handle_message(job(JobId, Goal, Result), pool(Queue, Tokens), _) :-
    thread_get_message(Tokens, job),
    Error = error(_, _),
    (   catch(( Goal, Outcome = true(Result) ), Error, Outcome = exception(Error))
    ->  true
    ;   Outcome = false
    ),
    thread_send_message(Queue, message(JobId, done(Outcome))),
    fail.

%!  allow_big_integers is det.
%   Removes the limit on integer size with which SWI-Prolog 9.2 starts each new thread.
allow_big_integers :-
    (   current_prolog_flag(max_integer_size, 0)
    ->  set_prolog_flag(max_integer_size, infinite)
    ;   true
    ).
