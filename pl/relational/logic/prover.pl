:- module(pydt_prover,
          [ is_defined_by_facts/2, is_local_predicate/2, guarded_goal/3, compile_literals/3,
            compile_query/3, bind_named_vars/3, variable_names/2, named_variable/2
          ]).
:- set_module(base(pydt_prelude)).
:- use_module(background).

/** <module> Proving a query against the background knowledge

A model is ground, so a query has '$VAR'(Name) for each variable. A *literal* is call(Goal), for a
goal of the background, or above(X, Threshold) or at_most(X, Threshold). A *query* is one of:

  - some(Literals): their conjunction has a solution;
  - more_than(Count, Variables, Literals): it has more than Count distinct bindings of Variables.
*/

inference_limit(2_000_000).

%!  is_defined_by_facts(+Module, +Goal) is semidet.
is_defined_by_facts(Module, Goal) :-
    predicate_property(Module:Goal, number_of_rules(0)),
    \+ predicate_property(Module:Goal, foreign).

%!  is_local_predicate(+Module, ?Head) is nondet.
%   Module defines the predicate of Head, which is neither imported nor built in.
is_local_predicate(Module, Head) :-
    current_predicate(_, Module:Head),
    predicate_property(Module:Head, implementation_module(Module)).

%!  guarded_goal(+Module, +Goal, -Guarded) is det.
%   Guarded has the solutions of Goal. If Goal throws or exceeds the inference limit, Guarded raises
%   an error with the source location. Facts need no guard.
guarded_goal(Module, Goal, Guarded) :-
    (   is_defined_by_facts(Module, Goal)
    ->  Guarded = Module:Goal
    ;   Guarded = pydt_prover:solve_within_limit(Module, Goal)
    ).

:- public solve_within_limit/2.

solve_within_limit(Module, Goal) :-
    inference_limit(Limit),
    catch(call_with_inference_limit(findall(Goal, Module:Goal, Solutions), Limit, Result),
          Exception, rethrow_with_location(Exception, Module, Goal)),
    (   Result == inference_limit_exceeded
    ->  throw_goal_error(Module, Goal, resource_error(inferences),
                         "did not finish in ~D inferences; does it loop?", [Limit])
    ;   member(Goal, Solutions)
    ).

rethrow_with_location(Exception, Module, Goal) :-
    (   memberchk(Exception, [cancelled, '$aborted', unwind(_), time_limit_exceeded])
    ->  throw(Exception)
    ;   Exception = error(existence_error(procedure, _:Name/Arity), _)
    ->  throw_goal_error(Module, Goal, existence_error(procedure, Name/Arity),
                         "calls ~q, which is not defined", [Name/Arity])
    ;   Exception = error(resource_error(Resource), _)
    ->  throw_goal_error(Module, Goal, resource_error(Resource),
                         "ran out of memory; does it loop?", [])
    ;   Exception = error(Formal, _)
    ->  error_text(Exception, Text),
        throw_goal_error(Module, Goal, Formal, "raised an error: ~w", [Text])
    ;   throw_goal_error(Module, Goal, unhandled(Exception), "threw ~W",
                         [Exception, [quoted(true), max_depth(8)]])
    ).

% Throws Formal with a message that has the source location, Goal, and then Format with Arguments.
throw_goal_error(Module, Goal, Formal, Format, Arguments) :-
    (   once(error_clause(Module, Goal, Formal, Reference)),
        clause_property(Reference, file(File)),
        clause_property(Reference, line_count(Line))
    ->  source_location_text(File:Line, Location)
    ;   Location = "in the background"
    ),
    functor(Goal, Name, Arity),
    copy_term(Goal, Copy),
    numbervars(Copy, 0, _, [singletons(true)]),
    throw_error(data, Formal, "~w: ~q, called as ~W, ~@",
                [ Location, Name/Arity,
                  Copy, [quoted(true), numbervars(true), max_depth(8), spacing(next_argument)],
                  format(Format, Arguments) ]).

% Reference is the clause to report: one that calls the undefined predicate, or Goal's first.
error_clause(Module, _, existence_error(procedure, Name/Arity), Reference) :-
    is_local_predicate(Module, Head),
    \+ is_defined_by_facts(Module, Head),
    clause(Module:Head, Body, Reference),
    sub_term(Call, Body),
    callable(Call),
    functor(Call, Name, Arity).
error_clause(Module, Goal, _, Reference) :-
    catch(nth_clause(Module:Goal, 1, Reference), error(_, _), fail),
    is_local_predicate(Module, Goal).

%!  compile_literals(+Module, +Literals:list, -Goal) is det.
%   Goal proves the conjunction of Literals, whose variables are unbound, in Module.
compile_literals(Module, Literals, Goal) :-
    maplist(compile_literal(Module), Literals, Goals),
    (   Goals == [] -> Goal = true ; once(comma_list(Goal, Goals)) ).

compile_literal(Module, call(Goal), Guarded) =>
    guarded_goal(Module, Goal, Guarded).
compile_literal(_, above(X, Threshold), Goal) =>
    Goal = ( number(X), X > Threshold ).
compile_literal(_, at_most(X, Threshold), Goal) =>
    Goal = ( number(X), X =< Threshold ).

%!  compile_query(+Module, +HeadQuery:pair, -ExampleGoal:pair) is det.
%   HeadQuery is Head-Query, with '$VAR' variables, and ExampleGoal is Example-Goal. Once Example is
%   bound to an instance of Head, Goal succeeds, once, if Query covers it.
compile_query(Module, HeadQuery, Example-Goal) :-
    bind_named_vars(HeadQuery, Example-Query, _),
    (   Query = more_than(Count, Variables, Literals)
    ->  Goal = ( findall(Variables, Conjunction, Tuples), sort(Tuples, Distinct),
                 length(Distinct, DistinctCount), DistinctCount > Count )
    ;   Query = some(Literals),
        Goal = ( Conjunction -> true )
    ),
    compile_literals(Module, Literals, Conjunction).

%!  bind_named_vars(+Ground, -Term, -Bindings:list) is det.
%   Term is Ground with a variable for each '$VAR'(Name), and Bindings has Name=Variable.
bind_named_vars(Ground, Term, Bindings) :-
    variable_names(Ground, Names),
    findall(Name=_, member(Name, Names), Bindings),
    mapsubterms(lookup_variable(Bindings), Ground, Term).

lookup_variable(Bindings, Term, Variable) :-
    nonvar(Term),
    Term = '$VAR'(Name),
    memberchk(Name=Variable, Bindings).

%!  named_variable(?Name, ?Variable) is det.
named_variable(Name, '$VAR'(Name)).

%!  variable_names(+Term, -Names:list) is det.
%   Names has the Name of each '$VAR'(Name) in Term, in order of first appearance.
variable_names(Term, Names) :-
    findall(Name, ( sub_term(Subterm, Term), nonvar(Subterm), Subterm = '$VAR'(Name) ), Repeated),
    list_to_set(Repeated, Names).
