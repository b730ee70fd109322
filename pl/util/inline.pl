:- module(pydt_inline, []).
:- set_module(base(pydt_prelude)).

/** <module> Compile-time inlining for hot loops

A module declares a one-clause predicate inlinable with inline(Module:Head), and a named constant or
function for arithmetic with macro(Term, Expression). A module that uses either has this module as
its base, and so inherits both the goal expansion and the prelude. One of its imports must load this
file, as any module with a declaration does.
*/

:- multifile inline/1, macro/2.

% A pattern in the head is matched at run time. Binding the caller's variable to it instead would
% rebuild the term wherever that variable occurs.
bind_parameter(Parameter, Argument, Body0, Body) :-
    (   var(Parameter) -> Parameter-Body = Argument-Body0 ; Body = (Argument = Parameter, Body0) ).

% Explicit recursion over the arguments, since this visits every arithmetic term that is loaded.
expand_macros([], []).
expand_macros([Term|Terms], [Expanded|Tail]) :-
    (   \+ callable(Term)
    ->  Expanded = Term
    ;   macro(Term, Expression)
    ->  Expanded = Expression
    ;   Term =.. [Name|Arguments0],
        expand_macros(Arguments0, Arguments),
        Expanded =.. [Name|Arguments]
    ),
    expand_macros(Terms, Tail).

is_arithmetic_goal(_ is _).
is_arithmetic_goal(_ < _).
is_arithmetic_goal(_ > _).
is_arithmetic_goal(_ =< _).
is_arithmetic_goal(_ >= _).

% Body is an arithmetic Goal with its macros expanded, or the body of an inlinable Goal.
goal_expansion(Goal, Body) :-
    (   is_arithmetic_goal(Goal)
    ->  expand_macros([Goal], [Body]),
        Body \== Goal
    ;   inline(Module:Goal),
        Goal =.. [Name|Arguments],
        same_length(Arguments, Parameters),
        Head =.. [Name|Parameters],
        clause(Module:Head, Inlined),
        foldl(bind_parameter, Parameters, Arguments, Module:Inlined, Body)
    ).
