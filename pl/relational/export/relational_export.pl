:- module(pydt_relational_export, [add_derived_features/5]).
:- set_module(base(pydt_prelude)).
:- use_module('../../export/program', [set_program_fields/3]).
:- autoload('../../export/json_backend', [write_json/2]).
:- autoload('../feature_validation', [feature_goal/2, validated_features/3]).
:- autoload(feature_prolog, [write_prolog_with_features/2]).
:- autoload(feature_sql, [write_sql_with_features/2]).
:- autoload(goal_clauses, [write_goal_clauses/2]).

/** <module> The extension of the exporter for relational models */

% source_writer(?Source, ?Format, ?Writer): Writer computes the derived features of Source too.
source_writer(goals(_), prolog, write_goal_clauses).
source_writer(background, prolog, write_prolog_with_features).
source_writer(tables(_), prolog, write_prolog_with_features).
source_writer(tables(_), sql, write_sql_with_features).

%!  add_derived_features(+Model, +Format:atom, +Program0, -Program, -Writer:callable) is det.
%   The closure for export_model/4: Program is Program0 with the derived features of the relational
%   Model, and Writer renders it in Format. JSON describes derived features as ordinary inputs.
add_derived_features(_, json, Program0, Program, Writer) =>
    Program = Program0,
    Writer = pydt_relational_export:write_json.
add_derived_features(Model, Format, Program0, Program, Writer) =>
    validated_features(Model, Source, Features),
    (   source_writer(Source, Format, Name)
    ->  Writer = pydt_relational_export:Name
    ;   (   Source = tables(_)
        ->  Cause = "queries related tables; export it to sql or prolog"
        ;   Cause = "calls Prolog goals; export it to prolog"
        ),
        throw_error(model, domain_error(export_format, Format),
                    "a relational model has no ~w export: this one ~s", [Format, Cause])
    ),
    forall(feature_goal(Features, Goal), must_be_safe_goal(Goal)),
    set_program_fields([feature_source(Source), derived_features(Features)], Program0, Program).

% No background is loaded to check Goal against, so a built-in or library predicate must be pure.
must_be_safe_goal(Goal) :-
    functor(Goal, Name, Arity),
    (   memberchk(Goal, [not(Inner), \+ Inner]), callable(Inner)
    ->  must_be_safe_goal(Inner)
    ;   (   is_pure_built_in(Name)
        ;   Name \== (:),
            \+ current_predicate(system:Name/Arity),
            forall(predicate_property(Goal, autoload(Library)), is_pure_library(Library))
        )
    ->  true
    ;   throw_error(model, permission_error(export, goal, Name/Arity),
                    "the model calls ~q, which is built into Prolog, and an export may call only \c
                     the background; wrap it in a background predicate and learn again",
                    [Name/Arity])
    ).

is_pure_built_in(Name) :-
    memberchk(Name, [ =, \=, ==, \==, <, >, =<, >=, =:=, =\=, @<, @>, @=<, @>=, is, succ, plus,
                      between, length, memberchk, atom, number, integer, float, atom_length ]).

is_pure_library(Path) :-
    file_base_name(Path, Name),
    memberchk(Name, [lists, ordsets, pairs, dif, ugraphs, assoc]).
