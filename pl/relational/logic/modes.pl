:- module(pydt_modes,
          [ declared_modes/3, mode_variables/3, must_be_defined/2, unbound_constants_call/3,
            mode_warning/3, no_solution_warning/2, throw_mode_error/3
          ]).
:- set_module(base(pydt_prelude)).
:- use_module(background).
:- use_module(prover).

/** <module> Mode declarations

    mode(Goal, ModeArgs, Recall, Template-Location)

Goal has a variable wherever the declared Template has +Type, -Type or #Type, and ModeArgs has
in(X, Type), out(X, Type) or constant(X, Type) for each. Recall is 1 or `many`.
*/

:- op(500, fy, #).

%!  declared_modes(+Program, +Directive:oneof([modeh,modeb]), -Modes:list) is det.
%   Modes are those that Program declares with Directive or with mode/2.
declared_modes(program(_, _, Declarations), Directive, Modes) :-
    convlist(parse_mode(Directive), Declarations, Modes).

parse_mode(Directive, Declaration-Location, mode(Goal, ModeArgs, Recall, Template-Location)) :-
    Declaration =.. [Name, DeclaredRecall, Template],
    memberchk(Name, [Directive, mode]),
    (   callable(Template), ground(Template), \+ mode_argument(Template, _, _)
    ->  phrase(parse_template(Template, Goal), ModeArgs)
    ;   source_location_text(Location, Text),
        throw_error(data, domain_error(mode, Template),
                    "~w: a mode must be a goal with no variables, such as has_car(+train, -car)",
                    [Text])
    ),
    (   DeclaredRecall == 1 -> Recall = 1 ; Recall = many ).

% Term is Template with a variable for each +Type, -Type and #Type. Emits their mode arguments.
parse_template(Template, Term) -->
    (   { mode_argument(Template, Term, ModeArg) }
    ->  [ModeArg]
    ;   { compound(Template) }
    ->  { compound_name_arguments(Template, Name, Templates) },
        foldl(parse_template, Templates, Terms),
        { compound_name_arguments(Term, Name, Terms) }
    ;   { Term = Template }
    ).

mode_argument(+Type, X, in(X, Type)).
mode_argument(-Type, X, out(X, Type)).
mode_argument(#Type, X, constant(X, Type)).

%!  mode_variables(+ModeArgs:list, +Role:oneof([in,out,constant]), -Variables:list) is det.
%   Variables are those of the mode arguments that have this Role.
mode_variables(ModeArgs, Role, Variables) :-
    convlist(role_variable(Role), ModeArgs, Variables).

role_variable(Role, ModeArg, X) :-
    ModeArg =.. [Role, X, _].

%!  must_be_defined(+Program, +Mode) is det.
%   @error domain_error(mode, Template) if the predicate of Mode is undefined in Program.
must_be_defined(program(Module, _, _), Mode) :-
    Mode = mode(Goal, _, _, _),
    (   predicate_property(Module:Goal, defined)
    ->  true
    ;   functor(Goal, Name, Arity),
        throw_mode_error(Mode, "is for ~q, which is not defined", [Name/Arity])
    ).

%!  unbound_constants_call(+Module, +Mode, -Call) is det.
%   Call solves the goal of Mode with its #constants unbound. If a rule then raises an instantiation
%   error, the predicate Type/1 enumerates each constant first.
unbound_constants_call(Module, mode(Goal, ModeArgs, _, _), Call) :-
    guarded_goal(Module, Goal, Guarded),
    (   \+ is_defined_by_facts(Module, Goal),
        memberchk(constant(_, _), ModeArgs),
        foldl(prepend_type_generator(Module), ModeArgs, Guarded, Fallback)
    ->  Call = catch(Guarded, error(instantiation_error, _), Fallback)
    ;   Call = Guarded
    ).

% If ModeArg is constant(X, Type), Call is Type(X) and then Call0; fails if Type/1 is undefined.
prepend_type_generator(Module, ModeArg, Call0, Call) :-
    (   ModeArg = constant(X, Type)
    ->  atom(Type),
        current_predicate(Module:Type/1),
        Generator =.. [Type, X],
        guarded_goal(Module, Generator, Guarded),
        Call = (Guarded, Call0)
    ;   Call = Call0
    ).

%!  mode_warning(+Reason:text, +Mode, -Warning:string) is det.
%   Warning has the source location and the template of Mode, followed by Reason.
mode_warning(Reason, mode(_, _, _, Template-Location), Warning) :-
    source_location_text(Location, Text),
    format(string(Warning), "~w: the mode ~W ~w",
           [Text, Template, [quoted(true), spacing(next_argument), module(pydt_modes)], Reason]).

%!  no_solution_warning(+Mode, -Warning:string) is det.
no_solution_warning(Mode, Warning) :-
    mode_warning("has no solution for any example", Mode, Warning).

%!  throw_mode_error(+Mode, +Format, +Arguments:list) is det.
%   @error domain_error(mode, Template), with the reason that Format and Arguments give.
throw_mode_error(Mode, Format, Arguments) :-
    format(string(Reason), Format, Arguments),
    mode_warning(Reason, Mode, Message),
    Mode = mode(_, _, _, Template-_),
    throw_error(data, domain_error(mode, Template), "~w", [Message]).
