:- module(pydt_cross_validation,
          [ evaluate_dataset/4, cross_validate_table/4, evaluate_folds/5, evaluate_fold/5,
            summarize_folds/5, split_fold_results/3
          ]).
:- set_module(base(pydt_prelude)).
:- use_module('../data/dataset').
:- use_module('../data/table').
:- use_module('../model/costs').
:- use_module('../model/instance').
:- use_module('../model/model').
:- use_module('../tree/options').
:- use_module('../tree/parallel_fits').
:- use_module(duplicates).
:- use_module(evaluation).
:- use_module(folds).
:- use_module(predictions).
:- use_module(score_metrics).
:- autoload(holdout, [evaluate_rows/5, list_instances/3]).
:- autoload('../policy/policy_table', [constrain_table/3, exclude_declared_attributes/4]).

/** <module> Cross-validation of any learner

A Learner is flat(Learn) or relational(Learn, Derive). call(Learn, Table, Options, Model) learns
from the selected rows of Table. call(Derive, Model, Rows, Columns) computes, for the held-out Rows,
the columns of the derived features that follow the table's own columns in the schema of Model.
*/

:- meta_predicate
    evaluate_dataset(3, +, +, -),
    cross_validate_table(:, +, +, -),
    evaluate_folds(:, +, +, +, -),
    evaluate_fold(:, +, +, +, -).

%!  evaluate_dataset(:Learn, +Dataset, +Options:list, -Evaluation:dict) is det.
%   Cross-validates Learn on Dataset or, if Options has model(Model), scores Model on it.
evaluate_dataset(Module:Learn, Dataset, Options, Evaluation) :-
    (   select_given_option(model(Model), Options, Others)
    ->  must_be_model(Model),
        must_support(Model, flat, "evaluation without the option background"),
        model_task(Model, Task),
        dataset_table(Dataset, [task(Task)], Table),
        model_schema(Model, Schema),
        list_instances(Model, Table, Instances),
        maplist(instance_row(Schema), Instances, Rows),
        evaluate_rows(Model, Table, Rows, Others, Evaluation)
    ;   dataset_table(Dataset, Options, Table),
        cross_validate_table(Module:flat(Learn), Table, Options, Evaluation)
    ).

%!  cross_validate_table(:Learner, +Table, +Options:list, -Evaluation:dict) is det.
%   Evaluation scores the out-of-fold predictions of Learner for the selected rows of Table. Options
%   are those of create_folds/5 and of Learner, and three that name an attribute: by(Name), for
%   subgroups; and group(Name) and time(Name), which determine the folds and are not features.
cross_validate_table(Learner, Table0, Options0, Evaluation) :-
    select_auxiliary_columns([time, by], Table0, Options0, Auxiliary, Options1),
    (   select_given_option(group(Name), Options1, Options2)
    ->  table_grouped_by(Table0, Name, Grouped),
        record_column_role(Name, group, Grouped, Table1)
    ;   Table1-Options2 = Table0-Options1
    ),
    create_folds(Table1, Auxiliary, Options2, Splits, Options),
    (   memberchk(time(field(Attribute, _, _)), Auxiliary)
    ->  attribute_name(Attribute, TimeName),
        table_without_column(Table1, TimeName, Table2),
        record_column_role(TimeName, time, Table2, Table)
    ;   Table = Table1
    ),
    evaluate_folds(Learner, Table, Options, Splits, Results),
    summarize_folds(Table, Auxiliary, Options, Results, Evaluation).

% A policy may name the column, which is no longer a feature.
record_column_role(Name, Role, Table0, Table) :-
    table_metadata(Table0, Metadata),
    table_with_metadata(Table0, [ignored([Name]), column_role(Name, Role)|Metadata], Table).

%!  evaluate_folds(:Learner, +Table, +Options:list, +Splits:list(pair), -Results:list) is det.
%   Results has that of evaluate_fold/5 for each of the Splits, which may run in parallel. An
%   invalid policy is rejected first.
evaluate_folds(Learner, Table, Options0, Splits, Results) :-
    table_schema(Table, Schema),
    add_task_option(Schema, Options0, Options),
    (   select_policy_option(Policy, Options, _) -> constrain_table(Table, Policy, _) ; true ),
    map_fits(evaluate_fold(Learner), Table, Options, Splits, Results).

%!  evaluate_fold(:Learner, +Table, +Options:list, +Split:pair, -Result) is det.
%   Split is TrainingRows-HeldOutRows. Result (evaluation.pl) has the predictions for the held-out
%   rows of a model that Learner learns from the training rows. Under a policy, it is a pair of
%   those, for the models with and without the policy.
evaluate_fold(Learner, Table, Options, Split, Result) :-
    learn_and_predict(Learner, Table, Options, Split, First),
    (   select_policy_option(_, Options, OtherOptions)
    ->  learn_and_predict(Learner, Table, OtherOptions, Split, Unconstrained),
        Result = First-Unconstrained
    ;   Result = First
    ).

%!  split_fold_results(+AllResults:list, -Results:list, -Unconstrained:list) is det.
%   Separates the pairs of evaluate_fold/5. Unconstrained is [] if there was no policy.
split_fold_results(AllResults, Results, Unconstrained) :-
    (   AllResults = [_-_|_]
    ->  pairs_keys_values(AllResults, Results, Unconstrained)
    ;   Results-Unconstrained = AllResults-[]
    ).

learn_and_predict(Module:Learner, Table, Options, TrainingRows-Rows, Result) :-
    Learner =.. [Setting, Learn|_],
    table_subset(Table, TrainingRows, Training),
    call(Module:Learn, Training, Options, Model),
    (   Learner = relational(_, Derive)
    ->  call(Module:Derive, Model, Rows, DerivedColumns)
    ;   DerivedColumns = []
    ),
    tested_attributes(Model, Tested),
    (   model_policy(Model, Policy)
    ->  exclude_declared_attributes(Table, Policy, Tested, Inferred)
    ;   Inferred = Tested
    ),
    held_out_columns(Training, Inferred, Rows, TableColumns),
    append(TableColumns, DerivedColumns, Columns),
    predict_fold(Model, Table, Columns, Rows, Predictions),
    create_fold_result(Setting, Model, Predictions, Result).

%!  summarize_folds(+Table, +Auxiliary:list, +Options:list, +Results:list, -Evaluation) is det.
%   Evaluation scores the fold Results of learning with Options. The selected rows of Table that no
%   fold predicts were only trained on. Duplicates are not counted in relational learning, where a
%   row has features besides the columns of Table.
summarize_folds(Table, Auxiliary, Options, AllResults, Evaluation) :-
    split_fold_results(AllResults, Results, Unconstrained),
    create_fold_scoring(Table, Options, Results, Scoring),
    maplist(fold_predictions, Results, Folds),
    maplist(arg(1), Folds, RowSets),
    table_rows(Table, Rows),
    foldl(bits_xor, RowSets, Rows, TrainingOnly),
    bits_count(TrainingOnly, TrainingOnlyCount),
    exclude_rows(Table, TrainingOnly, HeldOut),
    create_evaluation(HeldOut, Scoring, Auxiliary, Results, Scored),
    (   Results = [fold_result(flat, _, _, _)|_]
    ->  (   memberchk(time(_), Auxiliary) -> Training = earlier ; Training = other ),
        find_duplicate_rows(Table, Training, [TrainingOnly|RowSets], Duplicates),
        compute_duplicate_metrics(HeldOut, Scoring, Folds, Scored, Duplicates, Metrics),
        Learning = Options
    ;   Metrics = _{},
        Learning = [relational|Options]
    ),
    score_unconstrained_folds(Table, HeldOut, Options, Unconstrained, OtherScores),
    Origin = _{method: cross_validation, options: Learning, training_only_rows: TrainingOnlyCount,
               without_policy: OtherScores},
    foldl(put_dict, [Metrics, Origin], Scored, Evaluation).

create_fold_scoring(Table, Options, Results, Scoring) :-
    table_schema(Table, Schema),
    schema_target(Schema, Target),
    (   memberchk(cost(Entries), Options) -> resolve_costs(Target, Entries, Costs) ; Costs = [] ),
    (   memberchk(positive(Term), Options) -> Positive = [Term] ; Positive = [] ),
    create_scoring(Table, Costs, Positive, OptionScoring),
    adopt_fold_rule(Results, OptionScoring, Scoring).

score_unconstrained_folds(_, _, _, [], Scores) =>
    Scores = none.
score_unconstrained_folds(Table, HeldOut, Options, Results, Scores) =>
    create_fold_scoring(Table, Options, Results, Scoring),
    create_evaluation(HeldOut, Scoring, [], Results, Evaluation),
    findall(Key-Value,
            ( member(Key, [size, trees, accuracy, auc, log_loss, brier, cost, rmse, mae, r2]),
              get_dict(Key, Evaluation, Value) ),
            Pairs),
    dict_pairs(Scores, scores, Pairs).

compute_duplicate_metrics(Table, Scoring, Folds, Evaluation, Duplicates, Metrics) :-
    duplicate_metric(Evaluation.task, Metric, Key),
    bits_count(Duplicates, Count),
    (   Count =:= 0
    ->  get_dict(Metric, Evaluation, Value)
    ;   exclude_rows(Table, Duplicates, Remainder),
        score_predictions(Remainder, Folds, Scores),
        compute_metric(Metric, Scoring, Scores, Value)
    ),
    dict_pairs(Metrics, _, [duplicates-Count, Key-Value]).

duplicate_metric(classification, accuracy, accuracy_without_duplicates).
duplicate_metric(regression, rmse, rmse_without_duplicates).
