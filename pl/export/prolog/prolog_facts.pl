:- module(pydt_prolog_facts, [write_facts/3, write_fact/2]).
:- set_module(base(pydt_prelude)).
:- set_prolog_flag(optimise, true).
:- use_module('../../data/categories').
:- use_module('../../data/schema').
:- use_module('../../data/value').
:- use_module('../iso_syntax').
:- use_module('../program').
:- use_module('../template').
:- use_module(prolog_goals).

/** <module> The facts of an exported Prolog file: its attributes, its leaves and any fractions */

% GNU Prolog compiles a list of floats in memory that is quadratic in its length.
max_probabilities_per_fact(8).

%!  write_facts(+Program, +Readers:list(pair), +Context) is det.
%   Readers has Name-Reader for each input. Context is as in prolog_goals.pl.
write_facts(Program, Readers, Context) :-
    context_prefix(Context, Prefix),
    list_output_facts(Program, Title, OutputFacts),
    format("~n~n% ~s~n", [Title]),
    forall(member(Fact, [ attribute(_, _), untested(_), value(_, _), spelling(_, _, _), marker(_, _)
                        | OutputFacts ]),
           ( nl, write_fact_predicate(Fact, Program, Readers, Prefix) )),
    write_value_sets(Context),
    (   program_aggregation(Program, vote)
    ->  write_section(prolog, branch_table, [name-Prefix]),
        forall(branch_fact(Program, Context, Fact), write_fact(Prefix, Fact))
    ;   true
    ).

list_output_facts(Program, Title, Facts) :-
    (   program_task(Program, regression)
    ->  Title-Facts = "The attributes"-[]
    ;   program_aggregation(Program, sum)
    ->  Title-Facts = "The attributes and the classes"-[classes(_)]
    ;   Title = "The attributes, the classes, and each rule's probabilities of those classes",
        Facts = [classes(_), distribution(_, _)]
    ).

write_value_sets(Context) :-
    context_prefix(Context, Prefix),
    context_value_sets(Context, ByNumber),
    (   ByNumber == [] -> true ; write_section(prolog, value_sets, [name-Prefix]) ),
    forall(member(Set-(Type-Values), ByNumber),
           ( maplist(decode_value(Type), Values, Terms),
             write_fact(Prefix, set(Set, Terms)) )).

% Writes each instance of Fact or, if there is none, a declaration that makes calls to it fail.
write_fact_predicate(Fact, Program, Readers, Prefix) :-
    (   \+ program_fact(Fact, Program, Readers)
    ->  functor(Fact, Suffix, Arity),
        format(":- dynamic(~w_~w/~d).~n", [Prefix, Suffix, Arity])
    ;   forall(program_fact(Fact, Program, Readers), write_fact(Prefix, Fact))
    ).

%!  write_fact(+Prefix:atom, +Fact:callable) is det.
%   Writes Fact with Prefix before its name.
write_fact(Prefix, Fact0) :-
    prefix_functor(Prefix, Fact0, Fact),
    iso_text(Fact, Text),
    format("~w.~n", [Text]).

% Enumerates the generated facts, without their prefix, that describe inputs, classes and leaves.
program_fact(attribute(Name, Reader), _, Readers) :-
    member(Name-Reader, Readers).
program_fact(untested(Name), Program, _) :-
    program_target(Program, attribute(TargetName, _, _, _)),
    program_unused_columns(Program, Unused),
    member(Name, [TargetName|Unused]).
program_fact(value(Name, Value), Program, _) :-
    program_input(Program, Name, attribute(_, Type, values(Values), _)),
    member(Encoded, Values),
    decode_value(Type, Encoded, Value).
program_fact(spelling(Name, Key, Value), Program, _) :-
    program_input(Program, Name, Attribute),
    attribute_values(Attribute, _),
    category_keys(Attribute, Keys),
    member(Key-Encoded, Keys),
    decode_attribute_value(Attribute, Encoded, Value),
    Key \== Value.
program_fact(marker(Name, Marker), Program, _) :-
    program_input(Program, Name, Attribute),
    has_missing_markers(Attribute),
    attribute_markers(Attribute, Texts, Numbers),
    (   member(Marker, Texts)
    ;   member(Number, Numbers),
        abs(Number) < inf,
        decode_attribute_value(Attribute, Number, Term),
        equivalent_term(Term, Marker)
    ).
program_fact(classes(Classes), Program, _) :-
    program_target(Program, attribute(_, Type, values(Encoded), _)),
    maplist(decode_value(Type), Encoded, Classes).
program_fact(distribution(Number, Chunk), Program, _) :-
    max_probabilities_per_fact(Size),
    program_node(Program, leaf(_, Number-_, Output, _)),
    list_chunk(Output, Size, Chunk).

program_input(Program, Name, Attribute) :-
    program_inputs(Program, Inputs),
    member(Attribute, Inputs),
    attribute_name(Attribute, Name).

% Enumerates the terms that denote the same value as Term, since a marker is found by unification.
equivalent_term(Term, Term).
equivalent_term(Integer, Float) :-
    integer(Integer),
    abs(Integer) =< 2**53,
    Float is float(Integer).
equivalent_term(date_time(Y, M, D, 0, 0, 0), date(Y, M, D)).

% Enumerates a generated fact, without its prefix, for each branch of each split of Program.
branch_fact(Program, Context, branch(Number, Name, Value, Goal, Fraction, Link)) :-
    program_node(Program, split(Attribute, Number-_, Branches)),
    attribute_name(Attribute, Name),
    member(branch(Outcome, Fraction, Child), Branches),
    Value = '$VAR'('X'),
    condition_goal(Context, Attribute-Outcome, Value, Goal0),
    (   Goal0 = (_ = Term) -> Goal = (Value == Term) ; Goal = Goal0 ),
    node_number(Child, ChildNumber),
    (   Child = split(_, _, _) -> Link = split(ChildNumber) ; Link = rule(ChildNumber) ).
