:- module(pydt_learner,
          [ learn/3, learn/4, learn_count_tree/3, must_name_classes/2, create_tuned_model/4,
            create_learned_model/5
          ]).
:- set_module(base(pydt_prelude)).
:- use_module('../data/table').
:- use_module('../model/model').
:- use_module('../tree/options').
:- use_module('../tree/tree_learner').
:- use_module(missingness).
:- use_module(policy_learner).
:- autoload('../ensemble/boosting', [learn_boosting/4]).
:- autoload('../ensemble/forest', [learn_forest/4]).
:- autoload('../ensemble/ordered_decision', [add_policy_estimation/4]).
:- autoload('../model/costs', [resolve_class/4]).
:- autoload('../policy/trees/constrained_tree', [constrain_tree/5]).
:- autoload('../regression/linear_tree', [learn_linear_tree/4]).
:- autoload('../regression/regression_tree', [learn_regression_tree/4]).
:- autoload('../rules/rule_learner', [learn_rules/3]).
:- autoload('../selection/tuning', [run_tuning_fits/4]).
:- autoload('../selection/tuning_selection', [select_tuned_tree/3]).

/** <module> From a table to a model, by the learner that the options select */

%!  learn(+Table, +Options:list, -Model) is det.
%!  learn(+Table, +Options:list, +Observer, -Model) is det.
%   Model is learned from the selected rows of Table. options.pl lists the Options, and grower.pl
%   the events that an Observer other than `none` receives, unless `rules` or `auto` is set.
learn(Table, Options, Model) :-
    learn(Table, Options, none, Model).

learn(Table, GivenOptions, Observer, Model) :-
    table_schema(Table, Schema),
    add_task_option(Schema, GivenOptions, Options),
    learning_settings(Options, Settings),
    must_name_classes(Table, Settings),
    must_be_learnable_target(Schema),
    learn_under_policy(run_learner(Observer), Table, Options, Model).

run_learner(Observer, Table, Options, Model) :-
    learning_settings(Options, Settings),
    (   Settings.auto == true
    ->  run_tuning_fits(learn_count_tree, Table, Options, Results),
        create_tuned_model(Table, Options, Results, Model)
    ;   Settings.rules == true
    ->  learn_rules(Table, Options, RuleList),
        create_learned_model(Table, Options, RuleList, [], Model)
    ;   learn_constrained_counts(Table, Settings.put(observer, Observer), Counts, Metadata),
        create_learned_model(Table, Options, Counts, [training(Metadata)], Model)
    ).

% As learn_counts/5. An ensemble meets any constraints as it grows, and a single tree afterwards, so
% the error that pruning cross-validated is no longer that tree's.
learn_constrained_counts(Table, Settings, Counts, Metadata) :-
    learn_counts(Settings.algorithm, Table, Settings, Counts0, Metadata0),
    (   Counts0 = tree(Tree0), table_constraints(Table, _)
    ->  constrain_tree(learn_count_tree, Table, Settings, Tree0, Tree),
        Counts = tree(Tree),
        exclude(subsumes_term(cross_validated(_, _)), Metadata0, Metadata)
    ;   Counts-Metadata = Counts0-Metadata0
    ).

% Counts is as for create_model/5, and Metadata has what the learner measured.
learn_counts(boosting, Table, Settings, Counts, Metadata) =>
    learn_boosting(Table, Settings, Counts, Metadata).
learn_counts(forest, Table, Settings, Counts, Metadata) =>
    learn_forest(Table, Settings, Counts, Metadata).
learn_counts(cart, Table, Settings, Counts, Metadata), get_dict(linear_leaves, Settings, true) =>
    learn_linear_tree(Table, Settings, Counts, Metadata).
learn_counts(cart, Table, Settings, Counts, Metadata), get_dict(task, Settings, regression) =>
    learn_regression_tree(Table, Settings, Counts, Metadata).
learn_counts(_, Table, Settings, Counts, Metadata) =>
    learn_tree(Table, Settings, Tree),
    Counts-Metadata = tree(Tree)-[].

%!  learn_count_tree(+Table, +Settings:dict, -CountTree) is det.
%   CountTree is from the learner that Settings select, which must be one of a single tree. It
%   does not yet meet any constraints of Table.
learn_count_tree(Table, Settings, Tree) :-
    learn_counts(Settings.algorithm, Table, Settings, Counts, _),
    Counts = tree(Tree).

%!  must_name_classes(+Table, +Settings:dict) is det.
%   Throws unless `cost` and `positive` fit the classes of Table, before time is spent on learning.
must_name_classes(Table, Settings) :-
    table_schema(Table, Schema),
    settings_estimation(Schema, Settings, _),
    schema_target(Schema, Target),
    (   Settings.positive = named(Term) -> resolve_class(Target, positive, Term, _) ; true ).

% The range of a numeric target is that of the whole table, so a fold may still be constant. Beyond
% these limits, its squared errors would not fit in floats.
must_be_learnable_target(Schema) :-
    schema_target(Schema, Target),
    attribute_name(Target, Name),
    (   attribute_range(Target, Min, Max),
        attribute_type(Target, Type),
        describe_target_fault(Type, Min, Max, Domain, Format, Arguments)
    ->  string_concat("the target ~q ", Format, Message),
        throw_error(data, domain_error(Domain, Name), Message, [Name|Arguments])
    ;   true
    ).

describe_target_fault(Type, _, _, numeric_target,
                      "has the type ~w, and regression needs numbers; convert it", [Type]) :-
    \+ memberchk(Type, [integer, real]).
describe_target_fault(_, Min, Max, finite_target,
                      "has an infinite value; remove those rows, or replace the value", []) :-
    member(Value, [Min, Max]),
    float(Value),
    abs(Value) =:= inf.
describe_target_fault(_, Min, Max, varying_target,
                      "is ~w in every row, so there is nothing to learn", [Min]) :-
    rational(Min) =:= rational(Max).
describe_target_fault(_, Min, Max, target_magnitude,
                      "has a magnitude above 1e100 or a range below 1e-100; rescale it", []) :-
    (   max(abs(Min), abs(Max)) > 10**100 -> true ; Max - Min < 1.0e-100 ).

%!  create_tuned_model(+Table, +Options:list, +Results:list, -Model) is det.
%   Model has the tree that tuning selects, given the Results of run_tuning_fits/4. Under a policy,
%   it is learned again, so that the chosen options reproduce it.
create_tuned_model(Table, Options, Results, Model) :-
    select_tuned_tree(Results, Tuning, Selected),
    memberchk(chosen(Chosen), Tuning),
    append(Chosen, Options, AllOptions),
    learning_settings(AllOptions, Settings),
    (   (   table_constraints(Table, _)
        ;   Settings.linear_leaves == true      % a pruning path keeps no importances of terms
        )
    ->  learn_constrained_counts(Table, Settings, Counts, Measured)
    ;   Counts-Measured = tree(Selected)-[]
    ),
    append(Tuning, Measured, Metadata),
    create_learned_model(Table, Options, Counts, [training(Metadata)], Model).

%!  create_learned_model(+Table, +Options:list, +Counts, +Extras:list, -Model) is det.
%   Model has the component Counts (see create_model/5), which was learned from Table. Its metadata
%   has the Options, except jobs/1, which changes no model, and task/1, which the schema shows.
%   Extras may have training(Metadata); features(Metadata), for derived features; schema(Schema), if
%   that extends Table's schema; and labels(given), for a tree that a user wrote.
create_learned_model(Table, Options, Counts, Extras, Model) :-
    (   memberchk(schema(Schema), Extras) -> true ; table_schema(Table, Schema) ),
    (   memberchk(training(Training), Extras) -> true ; Training = [] ),
    (   memberchk(features(Features), Extras) -> true ; Features = [] ),
    findall(option(Option),
            ( member(Option, Options), \+ memberchk(Option, [jobs(_), task(_), policy(_)]) ),
            OptionMetadata),
    table_metadata(Table, TableMetadata),
    learning_settings(Options, Settings),
    % Unlike append/2, this does not load library(error).
    foldl(append, [TableMetadata, Training, OptionMetadata], Features, Metadata),
    settings_estimation(Schema, Settings, Configured),
    (   Counts = ensemble(_, _)
    ->  add_policy_estimation(Table, Settings, Configured, Estimation)
    ;   Estimation = Configured
    ),
    (   memberchk(labels(Labels), Extras) -> true ; Labels = derived ),
    create_model(Schema, Counts, [labels(Labels)|Estimation], Metadata, Model0),
    findall(Fact, describe_missing_values(Table, Settings, Model0, Fact), Facts),
    model_metadata(Model0, Metadata0),
    append(Metadata0, Facts, AllMetadata),
    model_with_metadata(Model0, AllMetadata, Model).

% Every split of a `branch` model routes missing values, but only some were learned from any. For
% another, Fact says what missing(branch) could have learned, if the learner takes that option.
describe_missing_values(Table, Settings, Model, Fact) :-
    (   model_missing_strategy(Model, branch)
    ->  findall(Name, incomplete_attribute(Table, Name), Incomplete),
        tested_attributes(Model, Attributes),
        maplist(attribute_name, Attributes, Tested),
        intersection(Tested, Incomplete, Names),
        Fact = incomplete(Names)
    ;   _{algorithm: c45, missing: fractional, rules: false, auto: false} :< Settings,
        model_has(Model, flat),
        find_informative_missing(Table, Fact)
    ).

incomplete_attribute(Table, Name) :-
    table_rows(Table, Rows),
    table_column(Table, _, Attribute, Column, _),
    \+ known_rows(Column, Rows, Rows),
    attribute_name(Attribute, Name).
