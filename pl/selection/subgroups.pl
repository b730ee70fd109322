:- module(pydt_subgroups, [compute_subgroups/5]).
:- set_module(base(pydt_prelude)).
:- use_module('../data/table').
:- use_module('../data/value').
:- use_module(metrics).
:- use_module(predictions).
:- use_module(quantiles).
:- use_module(score_metrics).
:- use_module(score_table).
:- autoload(error_metrics,
            [compute_error_metrics/2, compute_predicted_mean/2, compute_target_moments/4]).

/** <module> The metrics of the rows that share a value of one column */

max_distinct_numbers(50).       % a continuous column with more values is cut into ranges
range_count(10).

%!  compute_subgroups(+Table, +Scoring:dict, +Field, +Folds:list, -Subgroups:list(dict)) is det.
%   Subgroups has a dict for each value of Field (evaluation.pl) among the selected rows of Table,
%   in order, given the predictions of the Folds. Its `value` is [Min, Max] for a range. The rows
%   with a missing value come last, and their `value` is unbound.
compute_subgroups(Table, Scoring, field(Attribute, Column0, ValueTable), Folds, Subgroups) :-
    table_row_count(Table, RowCount),
    all_bits(RowCount, AllRows),
    bin_column(Attribute, Column0, AllRows, Column, Bins),
    score_by_code(Table, Column, Folds, Groups),
    table_schema(Table, Schema),
    schema_task(Schema, Task),
    maplist(create_subgroup(Task, Scoring, describe_code(Attribute, ValueTable, Bins)), Groups,
            Subgroups).

% Bins is `none`, or has [MinRank, MaxRank] for each range, whose index is then the code in Column.
bin_column(Attribute, Column0, AllRows, Column, Bins) :-
    known_rows(Column0, AllRows, Rows),
    (   attribute_range(Attribute, _, _),
        count_ranks(Column0, Rows, RankCount), max_distinct_numbers(Max), RankCount > Max
    ->  range_count(Count),
        split_into_quantiles(Column0, Rows, Count, Ranges),
        Column0 = column(Index, Known, Ranks, Kind),
        findall([Low, High],
                ( member(Range, Ranges),
                  min_code(Ranks, Range, Low), max_code(Ranks, Range, High) ),
                Bins),
        foldl(pair_with_index, Ranges, Indexed, 0, _),
        groups_codes(Indexed, Codes),
        Column = column(Index, Known, Codes, Kind)
    ;   Column = Column0,
        Bins = none
    ).

describe_code(Attribute, ValueTable, Bins, Code, Value, Label) :-
    (   Code == missing
    ->  Label = "(missing)"
    ;   Bins == none
    ->  describe_rank(Attribute, ValueTable, Code, Value, Label)
    ;   nth0(Code, Bins, Ranks),
        maplist(describe_rank(Attribute, ValueTable), Ranks, Value, [Low, High]),
        (   Low == High -> Label = Low ; format(string(Label), "~s to ~s", [Low, High]) )
    ).

describe_rank(Attribute, ValueTable, Rank, Term, Text) :-
    value_at_rank(ValueTable, Rank, Encoded),
    decode_attribute_value(Attribute, Encoded, Term),
    attribute_type(Attribute, Type),
    value_text(Type, Encoded, Text).

create_subgroup(Task, Scoring, Describe, Code-(RowCount-Scores), Subgroup) :-
    call(Describe, Code, Value, Label),
    compute_subgroup_metrics(Task, Scoring, Scores, Weight, Metrics),
    findall(Key-none, ( subgroup_keys(_, Keys), member(Key, Keys) ), Undefined),
    dict_pairs(Defaults, subgroup,
               [value-Value, label-Label, rows-RowCount, weight-Weight|Undefined]),
    put_dict(Metrics, Defaults, Subgroup).

% subgroup_keys(?Group, ?Keys): the metrics of a subgroup. Those that do not apply are `none`.
subgroup_keys(classes, [accuracy, auc, log_loss, brier, cost]).
subgroup_keys(positive, [actual_rate, predicted_rate, selected, recall, false_positive_rate]).
subgroup_keys(numbers, [actual_mean, predicted_mean, rmse, mae, r2]).

compute_subgroup_metrics(regression, _, Scores, Weight, Metrics) :-
    compute_target_moments(Scores, Weight, ActualMean, _),
    compute_predicted_mean(Scores, PredictedMean),
    compute_error_metrics(Scores, Values),
    subgroup_keys(numbers, Keys),
    pairs_keys_values(Metrics, Keys, [ActualMean, PredictedMean|Values]).
compute_subgroup_metrics(classification, Scoring, Scores, Weight, Metrics) :-
    sum_class_weights(Scores, ClassWeights),
    sum_list(ClassWeights, Weight),
    subgroup_keys(classes, Keys),
    compute_reported_metrics(Keys, Scoring, Scores, Values),
    pairs_keys_values(ClassMetrics, Keys, Values),
    compute_positive_rates(Scoring, Scores, ClassWeights-Weight, Rates),
    append(ClassMetrics, Rates, Metrics).

% Rates are about the positive class, and are empty if there is none.
compute_positive_rates(Scoring, Scores, ClassWeights-Weight, Rates) :-
    _{positive: Index} :< Scoring,
    (   Index == none
    ->  Rates = []
    ;   foldl(add_expected_weight(Index), Scores, 0.0, Expected),
        compute_confusion_matrix(Scoring, Scores, Matrix),
        maplist(nth0(Index), Matrix, SelectedWeights),
        nth0(Index, SelectedWeights, TruePositive, FalsePositives),
        nth0(Index, ClassWeights, Positive, Negatives),
        maplist(sum_list, [SelectedWeights, FalsePositives, Negatives],
                [Selected, FalsePositive, Negative]),
        maplist(divide_or_none, [Positive, Expected, Selected, TruePositive, FalsePositive],
                [Weight, Weight, Weight, Positive, Negative], Values),
        subgroup_keys(positive, Keys),
        pairs_keys_values(Rates, Keys, Values)
    ).

add_expected_weight(Index, Output-Weights, Sum0, Sum) :-
    nth0(Index, Output, Unrounded),
    round_output([Unrounded], [Probability]),
    sum_list(Weights, Weight),
    Sum is Sum0 + Probability*Weight.
