:- module(pydt_prolog_guards, [write_guard_clauses/2]).
:- set_module(base(pydt_prelude)).
:- use_module('../../data/value').
:- use_module('../../model/guard', [finite_bound/3]).
:- use_module('../iso_syntax').
:- use_module('../program').
:- use_module('../template').
:- use_module(prolog_goals).

/** <module> Rendering a program's guards as a clause for each, in ISO Prolog */

%!  write_guard_clauses(+Program, +Context) is det.
%   Context is as in prolog_goals.pl. Writes nothing if Program has no guards.
write_guard_clauses(Program, Context) :-
    program_guards(Program, Guards),
    program_task(Program, Task),
    program_target(Program, Target),
    (   Guards == [] -> true ; write_section(prolog, Task/guards, []) ),
    maplist(write_guard(Target, Context), Guards).

write_guard(Target, Context, guard(Conditions, Effect, Comment)) :-
    context_prefix(Context, Prefix),
    effect_term(Effect, Target, Term),
    foldl(add_path_condition(Context), Conditions, [], Path),
    path_lines(Path, Goals),
    (   Goals == [] -> Row = '_' ; Row = 'Row' ),
    prefix_functor(Prefix, guard('$VAR'(Row), Term), Head),
    iso_text(Head, HeadText),
    atomic_list_concat(Goals, ',\n    ', Body),
    format("~n% ~s~n~w", [Comment, HeadText]),
    (   Goals == [] -> format(".~n") ; format(" :-~n    ~w.~n", [Body]) ).

effect_term(forbid(Encoded), Target, forbid(Classes)) :-
    maplist(decode_attribute_value(Target), Encoded, Classes).
effect_term(clamp(Low, High), _, clamp(Bounds)) :-
    findall(Bound, ( finite_bound(clamp(Low, High), Side, Value), Bound =.. [Side, Value] ),
            Bounds).
