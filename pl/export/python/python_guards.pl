:- module(pydt_python_guards, [write_guard_function/1]).
:- set_module(base(pydt_prelude)).
:- use_module('../program').
:- use_module('../template').
:- use_module(python_syntax).
:- use_module(python_trees, [write_conjunction/2]).

/** <module> Rendering a program's guards as a Python generator of their effects */

%!  write_guard_function(+Program) is det.
%   Writes nothing if Program has no guards.
write_guard_function(Program), program_guards(Program, []) =>
    true.
write_guard_function(Program) =>
    program_guards(Program, Guards),
    program_task(Program, Task),
    program_target(Program, Target),
    write_section(python, Task/guards, []),
    maplist(write_guard(Target), Guards),
    format("~n~n").

write_guard(Target, guard(Conditions, Effect, Comment)) :-
    write_comment("    # ", [Comment]),
    write_conjunction(Conditions, Depth),
    format_effect(Effect, Target, Literal),
    Indent is 4*Depth,
    write_line(Indent, ["yield ", Literal]).

format_effect(forbid(Classes), Target, Literal) :-
    set_literal(Target, Classes, Literal).
format_effect(clamp(Low, High), attribute(Name, _, Domain, _), Literal) :-
    maplist(value_literal(attribute(Name, real, Domain, [])), [Low, High], Bounds),
    enclose_items("", Bounds, "", Literal).
