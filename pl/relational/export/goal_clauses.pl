:- module(pydt_goal_clauses, [write_goal_clauses/2]).
:- set_module(base(pydt_prelude)).
:- use_module('../../model/condition', [known_outcome/2]).
:- use_module('../../export/iso_syntax').
:- use_module('../../export/program').
:- use_module('../../export/prolog/prolog_facts', [write_fact/2]).
:- use_module('../../export/template').
:- use_module('../logic/prover', [bind_named_vars/3]).

/** <module> Rendering a program whose splits are Prolog goals as ordered clauses

There is a clause for each leaf, yes branches first. A clause need not negate the queries of its no
branches: an earlier clause has already taken any example that satisfies one of them. A
second predicate has the same clauses, for the leaf ids.
*/

%!  write_goal_clauses(+Program, +Options:dict) is det.
%   The option `name` names the generated predicate.
write_goal_clauses(Program, Options) :-
    Name = Options.name,
    must_be_predicate_name(Name, 2),
    program_feature_source(Program, goals(Example)),
    program_derived_features(Program, Features),
    program_description(Program, Description),
    write_encoding(Example-Features),
    write_comment("% ", Description),
    write_section(relational, goals/header, [name-Name]),
    program_root(Program, Root),
    program_target(Program, attribute(_, _, values(Classes), _)),
    forall(( member(Result, [label, id]), leaf_queries(Root, Features, [], Queries, Leaf) ),
           write_leaf_clause(Name, Example, Result, Queries, Leaf)),
    write_section(relational, goals/queries, [name-Name]),
    forall(program_node(Program, leaf(_, Number-_, Output, _)),
           ( pairs_keys_values(Pairs, Classes, Output),
             write_fact(Name, distribution(Number, Pairs)) )),
    (   memberchk(_-more_than(_, _, _), Features)
    ->  write_section(relational, count_solutions, [name-Name])
    ;   true
    ).

% Enumerates each Leaf of a node, with the Queries of the yes branches on the path to it.
leaf_queries(Leaf, _, Queries, Queries, Leaf) :-
    Leaf = leaf(_, _, _, _).
leaf_queries(first_match([[]-Leaf]), _, Queries, Queries, Leaf).
leaf_queries(split(Attribute, _, Branches), Features, Queries0, Queries, Leaf) :-
    memberchk(Attribute-Query, Features),
    (   find_child(Branches, yes, Child),
        exclude(is_implied_by(Query), Queries0, Others),
        append(Others, [Query], Queries1)
    ;   find_child(Branches, no, Child),
        Queries1 = Queries0
    ),
    leaf_queries(Child, Features, Queries1, Queries, Leaf).

% A query always has a value, so it does not matter which branch would take a missing one.
find_child(Branches, Value, Child) :-
    once(( member(branch(Outcome, _, Child), Branches), known_outcome(Outcome, equal(Value)) )).

% The first query has every literal of the second.
is_implied_by(some(Literals), some(Subset)) :-
    subset(Subset, Literals).

write_leaf_clause(Name, Example, Result, Queries, Leaf) :-
    % A count goes first, while the variables that it shares with other queries are still unbound.
    partition(subsumes_term(more_than(_, _, _)), Queries, Counts, Others),
    maplist(count_query_goal(Name), Counts, CountGoals),
    (   Others = [some(Literals)]
    ->  foldl(add_literal_goals, Literals, OtherGoals, [])
    ;   maplist(existence_query_goal, Others, OtherGoals)
    ),
    leaf_result(Result, Name, Leaf, Functor, VariableName=Term),
    append([CountGoals, OtherGoals, [!, Variable = Term]], Goals),
    once(comma_list(Body, Goals)),
    Head =.. [Functor, Example, Variable],
    Leaf = leaf(_, _, _, Comment),
    format("~n% ~s~n", [Comment]),
    bind_named_vars((Head :- Body), Clause, Bindings),
    write_iso_clause(Clause, [VariableName=Variable|Bindings]).

% The predicate Functor gives a result as VariableName=Term, for the examples that reach the leaf.
leaf_result(label, Name, leaf(Label, _, _, _), Name, class=Label).
leaf_result(id, Name, leaf(_, Number-_, _, _), Functor, number=Number) :-
    atom_concat(Name, '_leaf', Functor).

count_query_goal(Prefix, more_than(Count, Variables, Literals), Goal) :-
    MinCount is Count + 1,
    literals_conjunction(Literals, Conjunction),
    (   Variables = [Counted] -> true ; Counted = Variables ),
    prefix_functor(Prefix, at_least(MinCount, Counted, Conjunction), Goal).

existence_query_goal(some(Literals), once(Conjunction)) :-
    literals_conjunction(Literals, Conjunction).

literals_conjunction(Literals, Conjunction) :-
    foldl(add_literal_goals, Literals, Goals, []),
    (   Goals == [] -> Conjunction = true ; once(comma_list(Conjunction, Goals)) ).

add_literal_goals(call(Goal)) --> [Goal].
add_literal_goals(above(X, Threshold)) --> [number(X), X > Threshold].
add_literal_goals(at_most(X, Threshold)) --> [number(X), X =< Threshold].
