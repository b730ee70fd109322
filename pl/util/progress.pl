:- module(pydt_progress,
          [ track_progress/1, get_progress/2, create_progress_counter/2, advance_progress/2,
            with_progress_step/2
          ]).
:- set_module(base(pydt_prelude)).

/** <module> Progress reporting for long jobs

The job's thread creates a counter, which any thread may advance, and another thread polls the
completed fraction. If progress is not tracked, the counter is `none` and costs nothing. A thread's
*scope* is Key-Fraction: the global flag to advance, and the part of the job that a counter covers.
*/

:- meta_predicate with_progress_step(+, 0).

%!  track_progress(+Key:atom) is det.
%   Resets the progress under Key, and counts all further work of this thread there.
track_progress(Key) :-
    set_flag(Key, 0),
    nb_setval(pydt_progress, Key-1).

%!  get_progress(+Key:atom, -Fraction:number) is det.
%   Fraction, from 0 to 1, is the completed part of the job that is tracked under Key.
get_progress(Key, Fraction) :-
    get_flag(Key, Completed),
    Fraction is min(1, Completed).

%!  with_progress_step(+Counter, :Goal) is semidet.
%   Calls Goal once, on any thread. A counter that Goal creates covers one unit of Counter.
with_progress_step(none, Goal) :-
    once(Goal).
with_progress_step(counter(Key, UnitFraction), Goal) :-
    (   nb_current(pydt_progress, OuterScope) -> true ; OuterScope = none ),
    b_setval(pydt_progress, Key-UnitFraction),
    once(Goal),
    b_setval(pydt_progress, OuterScope).

%!  create_progress_counter(+Total:number, -Counter) is det.
%   Counter completes the current scope when it has been advanced by Total units.
create_progress_counter(Total, Counter) :-
    (   nb_current(pydt_progress, Key-Fraction)
    ->  UnitFraction is Fraction/float(Total),
        Counter = counter(Key, UnitFraction)
    ;   Counter = none
    ).

%!  advance_progress(+Counter, +Units:number) is det.
advance_progress(none, _).
advance_progress(counter(Key, UnitFraction), Units) :-
    flag(Key, Completed, Completed + UnitFraction*Units).
