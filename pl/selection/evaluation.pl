:- module(pydt_evaluation,
          [ select_auxiliary_columns/5, select_given_option/3, create_fold_result/4,
            fold_predictions/2, adopt_fold_rule/3, create_evaluation/5
          ]).
:- set_module(base(pydt_prelude)).
:- use_module('../data/table').
:- use_module('../data/value').
:- use_module('../model/model').
:- use_module('../model/training_record').
:- use_module(folds).
:- use_module(metrics).
:- use_module(predictions).
:- use_module(ranking).
:- use_module(score_table).
:- autoload(error_metrics, [compute_error_metrics/2]).
:- autoload(subgroups, [compute_subgroups/5]).

/** <module> From the predictions for each fold to an evaluation

An evaluation is a dict with the keys of compute_metrics/4 and compute_ranking_metrics/4, and these.
A key that does not apply has the value `none`, or [] if it is a list.

| task                        | `classification` or `regression`                                   |
| rmse, mae, r2               | the metrics of a numeric target                                    |
| baseline_rmse, _mae, _r2    | the same, for predicting the training mean of each fold's model    |
| fold_rmse, _mae, _r2        | a list with the same for each fold                                 |
| target, classes, labels     | the name of the target, its values, and those values as text       |
| positive, positive_index    | the positive class, and its index from 0                           |
| target_attribute, options   | the target and the learning options, as advice.pl takes them       |
| costs                       | the costs of errors, as in costs.pl                                |
| replaced_costs              | the costs of a saved model, if it was scored with different ones   |
| rows, training_only_rows    | the number of rows that were scored, and of the others             |
| method                      | `cross_validation`, `test` or `training`                           |
| unit, sizes, size           | `leaves` or `rules`, the size of each fold's model, and their mean |
| tree_counts, trees          | the number of trees in each fold's ensemble, and their mean        |
| constant_class_weights      | if no fold's model has a test, the last one's training weights     |
| weight_type                 | `frequency` or `relative`                                          |
| groups                      | the number of groups that the folds kept together                  |
| time, by                    | the name of each auxiliary column, as a string                     |
| subgroups                   | from compute_subgroups/5, for the column `by`                      |
| duplicates                  | how many held-out rows have the features of a training row         |
| accuracy_without_duplicates | the accuracy on the other rows                                     |
| rmse_without_duplicates     | their RMSE                                                         |
| without_policy              | a dict of the size and the metrics for the same folds without it   |

The *auxiliary columns* are a list that may have time(Field), which orders the folds, and by(Field),
which defines subgroups. Field is field(Attribute, Column, ValueTable), as from table_column/5.
*/

%!  select_auxiliary_columns(+Roles:list(atom), +Table, +Options:list, -Auxiliary:list,
%!                           -Others:list) is det.
%   Auxiliary has Role(Field) for each of the Roles for which Options has Role(Name), where Name is
%   an attribute of Table. Others are the other options.
select_auxiliary_columns(Roles, Table, Options, Auxiliary, Others) :-
    must_be(list, Options),
    foldl(select_auxiliary_column(Table), Roles, Options-Auxiliary, Others-[]).

select_auxiliary_column(Table, Role, Options0-Auxiliary, Options-Tail) :-
    Option =.. [Role, Name],
    (   select_given_option(Option, Options0, Options)
    ->  table_schema(Table, Schema),
        attribute_index(Schema, Name, Index),
        table_column(Table, Index, Attribute, Column, ValueTable),
        Entry =.. [Role, field(Attribute, Column, ValueTable)],
        Auxiliary = [Entry|Tail]
    ;   Options = Options0,
        Auxiliary = Tail
    ).

%!  select_given_option(?Option, +Options, -Others:list) is semidet.
%   As selectchk/3, but does not instantiate Options, which have not been validated yet.
select_given_option(Option, Options, Others) :-
    is_list(Options),
    once(( select(Given, Options, Others), subsumes_term(Option, Given) )),
    Option = Given.

%!  create_fold_result(+Setting:oneof([flat,relational]), +Model, +Predictions, -Result) is det.
%   Result has the Predictions (predictions.pl) of Model, its size, the statistics of its training
%   rows, whether it is a constant, which has no test, and its decision rule.
create_fold_result(Setting, Model, Predictions,
                   fold_result(Setting, size(Unit, Size, TreeCount),
                               training(Statistics, IsConstant, Rule), Predictions)) :-
    model_decision_rule(Model, Rule),
    model_size_unit(Model, _-Unit),
    model_size(Model, Size),
    (   model_has(Model, ensemble)
    ->  model_components(Model, Trees),
        length(Trees, TreeCount)
    ;   TreeCount = none
    ),
    model_training_statistics(Model, Statistics),
    (   model_condition(Model, _, _) -> IsConstant = false ; IsConstant = true ).

%!  fold_predictions(+Result, -Predictions) is det.
fold_predictions(fold_result(_, _, _, Predictions), Predictions).

%!  adopt_fold_rule(+Results:list, +Scoring0:dict, -Scoring:dict) is det.
%   Scoring has the decision rule that the models of these fold Results share.
adopt_fold_rule([fold_result(_, _, training(_, _, Rule), _)|_], Scoring0, Scoring) :-
    put_dict(rule, Scoring0, Rule, Scoring).

%!  create_evaluation(+Table, +Scoring:dict, +Auxiliary:list, +Results:list, -Evaluation) is det.
%   Evaluation scores the fold Results, which predict each selected row of Table once. The caller
%   adds the keys `method` and `options`.
create_evaluation(Table, Scoring, Auxiliary, Results, Evaluation) :-
    table_schema(Table, Schema),
    schema_task(Schema, Task),
    schema_target(Schema, Target),
    attribute_name(Target, Name),
    compute_task_metrics(Task, Table, Scoring, Results, Metrics),
    describe_rows(Table, Rows),
    describe_models(Results, Models),
    (   memberchk(by(Field), Auxiliary)
    ->  maplist(fold_predictions, Results, Folds),
        compute_subgroups(Table, Scoring, Field, Folds, Subgroups)
    ;   Subgroups = []
    ),
    maplist(get_auxiliary_name(Auxiliary), [time, by], [Time, By]),
    Others = _{task: Task, target: Name, target_attribute: Target, time: Time, by: By,
               subgroups: Subgroups},
    findall(Key-Default, ( optional_keys(Default, Keys), member(Key, Keys) ), Pairs),
    dict_pairs(Defaults, evaluation, Pairs),
    foldl(put_dict, [Metrics, Rows, Models, Others], Defaults, Evaluation).

% optional_keys(?Default, ?Keys): each of the Keys has the value Default unless it applies.
optional_keys(none,
              [ accuracy, interval, auc, log_loss, brier, cost, confusion, baseline,
                baseline_log_loss, baseline_brier, baseline_cost, majority, cheapest, positive,
                positive_index, constant_class_weights, replaced_costs, rmse, mae, r2,
                baseline_rmse, baseline_mae, baseline_r2, duplicates,
                accuracy_without_duplicates, rmse_without_duplicates, without_policy
              ]).
optional_keys([],
              [ classes, labels, costs, precision, recall, f1, class_auc, curves, deciles,
                thresholds, fold_rmse, fold_mae, fold_r2
              ]).

compute_task_metrics(classification, Table, Scoring, Results, Metrics) :-
    maplist(fold_predictions, Results, Folds),
    score_predictions(Table, Folds, Scores),
    describe_classes(Table, Scoring, Results, Classes),
    compute_metrics(Table, Scoring, Scores, Losses),
    round_score_table(Scores, Rounded),
    compute_ranking_metrics(Scoring, Classes.labels, Rounded, Ranking),
    foldl(put_dict, [Classes, Ranking], Losses, Metrics).
compute_task_metrics(regression, Table, _, Results,
                     _{rmse: RMSE, mae: MAE, r2: R2, baseline_rmse: BaselineRMSE,
                       baseline_mae: BaselineMAE, baseline_r2: BaselineR2, fold_rmse: FoldRMSEs,
                       fold_mae: FoldMAEs, fold_r2: FoldR2s}) :-
    maplist(score_fold(Table), Results, ScoreTables),
    maplist(compute_fold_errors, ScoreTables, FoldRMSEs, FoldMAEs, FoldR2s),
    append(ScoreTables, Scores),
    compute_error_metrics(Scores, [RMSE, MAE, R2]),
    foldl(predict_training_mean, Results, ScoreTables, BaselineScores, []),
    compute_error_metrics(BaselineScores, [BaselineRMSE, BaselineMAE, BaselineR2]).

score_fold(Table, Result, Scores) :-
    fold_predictions(Result, Predictions),
    score_predictions(Table, [Predictions], Scores).

compute_fold_errors(Scores, RMSE, MAE, R2) :-
    compute_error_metrics(Scores, [RMSE, MAE, R2]).

% Emits the fold's Scores with its model's training mean as each output.
predict_training_mean(fold_result(_, _, training(moments(_, Mean, _), _, _), _), Scores) -->
    foldl(replace_output([Mean]), Scores).

replace_output(Output, _-Observation) -->
    [Output-Observation].

describe_classes(Table, Scoring, Results,
                 _{classes: Classes, labels: Labels, positive: Positive, positive_index: Index,
                   costs: Costs, constant_class_weights: Weights}) :-
    table_target(Table, Target, _, _),
    Target = attribute(_, Type, values(Values), _),
    maplist(decode_attribute_value(Target), Values, Classes),
    maplist(value_text(Type), Values, Labels),
    _{positive: Index, costs: Costs} :< Scoring,
    (   Index == none -> Positive = none ; nth0(Index, Classes, Positive) ),
    (   memberchk(fold_result(_, _, training(_, false, _), _), Results)
    ->  Weights = none
    ;   last(Results, fold_result(_, _, training(Weights, _, _), _))
    ).

describe_rows(Table, _{rows: RowCount, training_only_rows: 0, weight_type: WeightType,
                       groups: GroupCount}) :-
    table_rows(Table, Rows),
    bits_count(Rows, RowCount),
    table_metadata(Table, Metadata),
    (   memberchk(weights(WeightType, _), Metadata) -> true ; WeightType = none ),
    (   table_group_count(Table, GroupCount) -> true ; GroupCount = none ).

describe_models(Results,
                _{unit: Unit, sizes: Sizes, size: MeanSize, tree_counts: TreeCounts,
                  trees: MeanTreeCount}) :-
    Results = [fold_result(_, size(Unit, _, _), _, _)|_],
    findall(Size, member(fold_result(_, size(_, Size, _), _, _), Results), Sizes),
    findall(Count, ( member(fold_result(_, size(_, _, Count), _, _), Results), Count \== none ),
            TreeCounts),
    maplist(compute_mean_count, [Sizes, TreeCounts], [MeanSize, MeanTreeCount]).

compute_mean_count(Counts, Mean) :-
    sum_list(Counts, Total),
    length(Counts, Length),
    divide_or_none(Total, Length, Mean).

get_auxiliary_name(Auxiliary, Role, Text) :-
    Entry =.. [Role, field(Attribute, _, _)],
    (   memberchk(Entry, Auxiliary)
    ->  attribute_name(Attribute, Name),
        atom_string(Name, Text)
    ;   Text = none
    ).
