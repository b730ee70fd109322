:- module(pydt_saved_constraints, [load_saved_constraints/2]).
:- set_module(base(pydt_prelude)).
:- use_module('../model/model').
:- autoload('../reason/check/policy_parser', [parse_policy/4]).
:- autoload(compliance_record, [load_model_statements/2]).
:- autoload(directions, [find_ranking/3, list_directions/3]).
:- autoload(guard_regions, [create_guards/3]).

/** <module> The constraints that a learned model obeys */

%!  load_saved_constraints(+Model, -Constraints:dict) is det.
%   Constraints has the keys ranking, directions and guards of constraints.pl. Its guards are those
%   that have conditions, all on attributes that Model tests. An ensemble stores its guards, but a
%   tree or a rule list has only the statements.
load_saved_constraints(Model, Constraints) :-
    (   model_policy(Model, _)
    ->  model_schema(Model, Schema),
        load_model_statements(Model, Statements),
        parse_policy(Schema, Statements, _, Goals),
        findall(Number-Goal, nth1(Number, Goals, Goal), Numbered),
        find_ranking(Schema, Goals, Ranking),
        list_directions(Ranking, Numbered, Directions)
    ;   Numbered = [], Ranking = none, Directions = []
    ),
    (   model_has(Model, single_component), Numbered \== []
    ->  create_guards(Ranking, Numbered, AllGuards)
    ;   model_guards(Model, AllGuards)
    ),
    include(has_tested_conditions(Model), AllGuards, Guards),
    Constraints = constraints{ranking: Ranking, directions: Directions, guards: Guards}.

has_tested_conditions(Model, guard(Conditions, _, _)) :-
    Conditions \== [],
    forall(member(Name-_, Conditions), model_condition(Model, Name, _)).
