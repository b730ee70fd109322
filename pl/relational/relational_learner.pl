:- module(pydt_relational_learner,
          [ with_problem/5, problem_table/2, learn_problem/3, cross_validate_problem/3,
            evaluate_problem_folds/4
          ]).
:- set_module(base(pydt_prelude)).
:- use_module('../data/table').
:- use_module('../model/model').
:- use_module('../tree/options').
:- use_module('../tree/split_outcomes').
:- use_module('../tree/splitter', [splitter_property/2]).
:- use_module('../tree/training_node', [training_node_test/2, training_node_tree/5]).
:- use_module('../tree/tree_learner').
:- use_module('../selection/cross_validation').
:- use_module('../train/learner').
:- use_module(common/derived_feature).
:- use_module(logic/aleph).
:- use_module(logic/background).
:- use_module(logic/derived_columns).
:- use_module(tables/join_splitter).

/** <module> From a relational learning problem to a model

    problem(Table, Features)

Table has the labels, and any ordinary columns. Features is derived(Metadata) if Table already has a
column for each derived feature. It is search(Splitter, Context) if each node searches for them, and
then Splitter (see splitter.pl) also defines:

  - initial_state(+Context, +Columns, -State), its state at the root;
  - describe_test(+Context, +Tests, +Test, -Labels, -Query), the branch labels and the query of one
    of a tree's Tests. It fails for a test on a column;
  - feature_source(+Context, +Queries, -Source), which derived_feature.pl describes;
  - query_coverage(+Context, +Query, +Rows, -Covered), those of Rows that Query covers.
*/

:- meta_predicate with_problem(+, 1, -, -, 0).

%!  with_problem(+Input, :LoadTable, -Problem, -Warnings:list(string), :Goal) is semidet.
%   Calls Goal once, while Problem is usable. Input is aleph(File); or, for the table that
%   call(LoadTable, Table) gives, background(File) or related(Links, EncodedRelations).
with_problem(aleph(File), _, Problem, Warnings, Goal) :-
    with_background(File, Program, ( aleph_problem(Program, Problem, Warnings), Goal )).
with_problem(background(File), LoadTable, Problem, Warnings, Goal) :-
    call(LoadTable, Table),
    with_background(File, Program, derived_problem(Program, Table, Problem, Warnings)),
    once(Goal).
with_problem(related(Links, Relations), LoadTable, problem(Table, Search), [], Goal) :-
    call(LoadTable, Table),
    table_row_count(Table, RowCount),
    create_join_search(RowCount, Links, Relations, Search),
    once(Goal).

%!  problem_table(+Problem, -Table) is det.
problem_table(problem(Table, _), Table).

%!  learn_problem(+Problem, +Options:list, -Model) is det.
%   Model is learned from the selected rows of Problem's table, with the Options of learn/3.
learn_problem(problem(Table, Features), Options, Model) :-
    must_have_no_policy(Options),
    learn_with_features(Features, Table, Options, Model).

must_have_no_policy(Options) :-
    (   select_policy_option(_, Options, _)
    ->  throw_error(option, domain_error(relational_option, policy),
                    "policy cannot be used with related tables, a background or Aleph's files, \c
                     since proofs do not cover derived features; put the features in one table", [])
    ;   true
    ).

learn_with_features(derived(FeatureMetadata), Table, Options, Model) :-
    learn(Table, Options, Model0),
    model_metadata(Model0, Metadata0),
    append(Metadata0, FeatureMetadata, Metadata),
    model_with_metadata(Model0, Metadata, Model).
learn_with_features(search(Splitter, Context), Table, Options, Model) :-
    table_schema(Table, TableSchema),
    must_have_classes(TableSchema, "learning from related tables"),
    learning_settings(Options, Settings0),
    maplist(must_be_search_option, Options),
    apply_costs(TableSchema, Settings0, Settings),
    table_root(Table, Sample, Columns),
    Splitter:initial_state(Context, Columns, State),
    grow_with_splitter(Splitter, Sample, State, Settings, Root),
    define_features(search(Splitter, Context), Root, TableSchema, Schema, NamedTests, Metadata),
    schema_classes(Schema, Classes),
    training_node_tree(Root, Settings.criterion, Classes, describe_split(Table, NamedTests), Grown),
    simplify_tree(Schema, Settings, Grown, Tree),
    create_learned_model(Table, Options, tree(Tree), [schema(Schema), features(Metadata)], Model).

% A search supports the options below, the algorithms c45 and id3, and `false` for any flag.
must_be_search_option(Option) :-
    Option =.. [Name, Value],
    (   (   memberchk(Name, [confidence, min_leaf, min_split, max_depth, max_leaves, prune,
                             raising, literals, jobs, cost, smoothing, positive])
        ;   memberchk(Value, [false, c45, id3]), Name \== root
        )
    ->  true
    ;   throw_error(option, domain_error(relational_option, Option),
                    "~w=~w cannot be used with related tables or Aleph's files; remove it",
                    [Name, Value])
    ).

% Schema and Metadata define a derived feature for each distinct test below Root that is not on a
% column. NamedTests has Test-Name for each.
define_features(search(Splitter, Context), Root, schema(Columns, Target),
                schema(Attributes, Target), NamedTests, [relational(Source)|Definitions]) :-
    findall(Test, training_node_test(Root, Test), AllTests),
    list_to_set(AllTests, Tests),
    findall(Test-Labels-Query,
            ( member(Test, Tests), Splitter:describe_test(Context, Tests, Test, Labels, Query) ),
            Descriptions),
    foldl(name_feature, Descriptions, NamedTests, Definitions,
          [Target|Columns], [Target|Attributes]),
    findall(Query, member(_-_-Query, Descriptions), Queries),
    Splitter:feature_source(Context, Queries, Source).

% Appends to Attributes0 a boolean attribute for Test, with a Name that none of them has.
name_feature(Test-(Yes-No)-Query, Test-Name, question(Name, Query), Attributes0, Attributes) :-
    unique_attribute_name(Yes, Attributes0, Name),
    boolean_attribute(Name, Yes-No, Attribute),
    append(Attributes0, [Attribute], Attributes).

% As test_outcomes/4, for a Test that may be a derived feature.
describe_split(Table, NamedTests, Test, Name, Outcomes) :-
    (   memberchk(Test-Name, NamedTests)
    ->  Outcomes = [yes-equal(yes), no-equal(no)]
    ;   test_outcomes(Table, Test, Name, Outcomes)
    ).

%!  cross_validate_problem(+Problem, +Options:list, -Evaluation:dict) is det.
%!  evaluate_problem_folds(+Problem, +Options:list, +Folds:list, -Results:list) is det.
%   As cross_validate_table/4 and evaluate_folds/5, for learn_problem/3.
cross_validate_problem(problem(Table, Features), Options0, Evaluation) :-
    create_fold_learner(Features, Options0, Learner, Options),
    cross_validate_table(Learner, Table, Options, Evaluation).

evaluate_problem_folds(problem(Table, Features), Options0, Folds, Results) :-
    create_fold_learner(Features, Options0, Learner, Options),
    evaluate_folds(Learner, Table, Options, Folds, Results).

% Learner is for cross_validation.pl. Options add jobs(1) if the folds cannot run in threads.
create_fold_learner(Features, Options0, Learner, Options) :-
    must_have_no_policy(Options0),
    Learner = relational(learn_with_features(Features), compute_feature_columns(Features)),
    (   Features = search(Splitter, _), splitter_property(Splitter, thread_unsafe)
    ->  Options = [jobs(1)|Options0]
    ;   Options = Options0
    ).

% Columns has, for Rows, each derived feature that Model tests and the problem's table lacks.
compute_feature_columns(derived(_), _, _, []).
compute_feature_columns(search(Splitter, Context), Model, Rows, Columns) :-
    model_derived_features(Model, Features),
    model_schema(Model, Schema),
    findall(Column,
            ( member(attribute(Name, _, _, _)-Query, Features),
              Splitter:query_coverage(Context, Query, Rows, Covered),
              attribute_index(Schema, Name, Index),
              boolean_column(Index, Rows, Rows-Covered, Column) ),
            Columns).
