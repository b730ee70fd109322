:- module(pydt_evaluation_report,
          [ print_evaluation/3, list_evaluation_paragraphs/3, create_headline_grid/2,
            format_error_summary/2
          ]).
:- set_module(base(pydt_prelude)).
:- use_module('../util/text_format').
:- use_module('../data/schema').
:- use_module('../selection/baseline_comparison').
:- use_module(advice).
:- use_module(document).
:- use_module(evaluation_tables).
:- use_module(legend).

/** <module> The report of an evaluation

It is a list of paragraphs, each a list of blocks (document.pl). In text, a blank line separates
only the paragraphs, so that a title stays with its table and the report fits one screen.
*/

%!  print_evaluation(+Format:oneof([text,html]), +Syntax:atom, +Evaluation:dict) is det.
%   Any advice names options in this Syntax, as in option_text.pl.
print_evaluation(Format, Syntax, Evaluation) :-
    list_evaluation_paragraphs(Syntax, Evaluation, [_-First|Others]),
    print_paragraph(Format, First),
    forall(member(_-Paragraph, Others), ( nl, print_paragraph(Format, Paragraph) )).

%!  list_evaluation_paragraphs(+Syntax:atom, +Evaluation:dict, -Paragraphs:list(pair)) is det.
%   Paragraphs has Key-Blocks for `heading`, `metrics`, each table that applies, and any `advice`.
list_evaluation_paragraphs(Syntax, Evaluation, Paragraphs) :-
    maplist(display_text, Evaluation.labels, Labels),
    put_dict(labels, Evaluation, Labels, Displayed),
    findall(Key-Blocks, report_paragraph(Syntax, Displayed, Key, Blocks), Paragraphs).

print_paragraph(Format, Blocks) :-
    forall(member(Block, Blocks), print_document(Format, [Block])).

report_paragraph(_, Evaluation, heading, [lines([Heading|Remarks])]) :-
    format_heading(Evaluation, Heading),
    findall(Remark, heading_remark(Evaluation, Remark), Remarks).
report_paragraph(_, Evaluation, metrics, [Grid|Blocks]) :-
    create_metric_grid(Evaluation, Grid),
    findall(lines([Remark]), metric_remark(Evaluation.task, Evaluation, Remark), Blocks).
report_paragraph(_, Evaluation, Key, [lines([Title]), Grid]) :-
    evaluation_table(Evaluation, Key, Title, Grid).
report_paragraph(Syntax, Evaluation, advice, [lines(Lines)]) :-
    _{task: classification, target_attribute: Target, confusion: Matrix, accuracy: Accuracy,
      options: Options, constant_class_weights: TrainingWeights} :< Evaluation,
    (   TrainingWeights == none
    ->  maplist(sum_list, Matrix, ClassWeights),
        imbalance_advice(Syntax, Target, ClassWeights, Accuracy, Options, Lines)
    ;   attribute_values(Target, Classes),      % the classes that a saved model never saw are last
        same_length(Classes, ClassWeights),
        append(TrainingWeights, UnseenWeights, ClassWeights),
        maplist(=(0), UnseenWeights),
        constant_model_advice(Syntax, Target, ClassWeights, Options, Lines)
    ).

create_metric_grid(Evaluation, Grid) :-
    list_metric_rows(Evaluation, Rows),
    (   _{without_policy: Scores} :< Evaluation, Scores \== none
    ->  put_dict(Scores, Evaluation, Unconstrained),
        list_metric_rows(Unconstrained, OtherRows),
        maplist(merge_metric_rows, Rows, OtherRows, Merged),
        Header = ["metric", "with policy", "without", "baseline", ""],
        Grid = grid([left, right, right, right, left], [Header|Merged])
    ;   Grid = grid([left, right, right, left], [["metric", "model", "baseline", ""]|Rows])
    ).

list_metric_rows(Evaluation, Rows) :-
    findall(Row, ( metric_row(Evaluation.task, Evaluation, Row) ; summary_row(Evaluation, Row) ),
            Rows).

merge_metric_rows([Name, Value|Cells], [Name, OtherValue|_], [Name, Value, OtherValue|Cells]).

metric_remark(regression, Evaluation, Remark) :-
    (   Evaluation.method == cross_validation
    ->  Remark = "The baseline predicts the mean of each fold's training rows."
    ;   Remark = "The baseline predicts the mean of the model's training rows."
    ).
metric_remark(classification, Evaluation, Remark) :-
    costs_text(Evaluation.target_attribute, Evaluation.costs, Remark).
metric_remark(classification, Evaluation, Remark) :-
    _{replaced_costs: Costs} :< Evaluation,
    Costs \== none,
    (   Costs == [] -> Training = "without costs" ; Training = "with other costs" ),
    format(string(Remark), "The model was learned ~s. Its labels are unchanged; only the scoring \c
                            differs.", [Training]).

format_heading(Evaluation, Heading) :-
    _{method: Method, target: Name, rows: RowCount, sizes: Sizes, groups: GroupCount,
      weight_type: WeightType} :< Evaluation,
    display_text(Name, Target),
    count_text(RowCount, row-rows, CountText),
    format_unless_none(" in ~d groups", GroupCount, GroupsText),
    format_unless_none(" (counts are weighted, by ~w weights)", WeightType, WeightsText),
    atomics_to_string([CountText, GroupsText, WeightsText], Rows),
    length(Sizes, FoldCount),
    (   Method == cross_validation
    ->  (   WeightType == none -> Ending = ", each held out once" ; Ending = "" ),
        format(string(Heading), "~s: ~d-fold cross-validation of ~s~s",
               [Target, FoldCount, Rows, Ending])
    ;   Method == test
    ->  format(string(Heading), "~s: test score on ~s (unbiased if none is a training row)",
               [Target, Rows])
    ;   format(string(Heading),
               "~s: a TRAINING score, which is optimistic: these ~s seem to be the training set",
               [Target, Rows])
    ).

format_unless_none(Format, Value, Text) :-
    (   Value == none -> Text = "" ; format(string(Text), Format, [Value]) ).

heading_remark(Evaluation, Remark) :-
    _{time: Name, training_only_rows: Count} :< Evaluation,
    Name \== none,
    display_text(Name, Time),
    count_text(Count, 'more row was'-'more rows were', Rows),
    format(string(Remark), "Each fold was learned from the rows with an earlier ~s; ~s only \c
                            trained on.", [Time, Rows]).
heading_remark(Evaluation, Remark) :-
    \+ get_dict(without_policy, Evaluation, none),
    Remark = "Each fold has a model that is proved to obey the policy, and one learned without it.".

% Enumerates the rows [Name, Value, Baseline, Remark].
metric_row(classification, Evaluation, ["accuracy", Accuracy, Baseline, Remark]) :-
    maplist(percent_text, [Evaluation.accuracy, Evaluation.baseline|Evaluation.interval],
            [Accuracy, Baseline, Low, High]),
    (   Evaluation.method == training
    ->  Scope = "on training rows"
    ;   format(string(Scope), "95% interval ~s to ~s", [Low, High])
    ),
    nth0(Evaluation.majority, Evaluation.labels, Label),
    format(string(Remark), "~s; the baseline always predicts ~s", [Scope, Label]).
metric_row(classification, Evaluation, ["AUC", AUC, Baseline, Remark]) :-
    _{auc: Value, positive_index: Index, labels: Labels} :< Evaluation,
    decimal_text(Value, AUC),
    (   Value == none
    ->  Baseline-Remark = "-"-"undefined without rows of both the class and another"
    ;   Index == none
    ->  Baseline-Remark = "0.500"-"the mean of each class against the rest"
    ;   nth0(Index, Labels, Label),
        Baseline = "0.500",
        string_concat("the positive class is ", Label, Remark)
    ).
metric_row(classification, Evaluation, [Name, Value, Baseline, Remark]) :-
    describe_brier_score(Evaluation, BrierRemark),
    member(loss(Name, Keys, Remark),
           [ loss("log loss", [log_loss, baseline_log_loss],
                  "the baseline predicts the class frequencies"),
             loss("Brier score", [brier, baseline_brier], BrierRemark)
           ]),
    maplist(format_key(Evaluation), Keys, [Value, Baseline]).
metric_row(classification, Evaluation, ["cost", Cost, Baseline, Remark]) :-
    maplist(format_key(Evaluation), [cost, baseline_cost], [Cost, Baseline]),
    nth0(Evaluation.cheapest, Evaluation.labels, Label),
    (   Evaluation.costs == []
    ->  Remark = "per row; every error costs 1"
    ;   string_concat("per row; the baseline always predicts ", Label, Remark)
    ).
metric_row(regression, Evaluation, [Name, Value, Baseline, Remark]) :-
    error_metric(Evaluation, Name, Keys, Format, Meaning),
    maplist(get_key_value(Evaluation), Keys, [Score, BaselineScore, FoldScores]),
    maplist(Format, [Score, BaselineScore], [Value, Baseline]),
    (   Score == none
    ->  Remark = "undefined, since all the actual values are equal"
    ;   FoldScores = [_, _|_], \+ memberchk(none, FoldScores)
    ->  min_list(FoldScores, Min),
        max_list(FoldScores, Max),
        maplist(Format, [Min, Max], [Low, High]),
        format(string(Remark), "~s; ~s to ~s by fold", [Meaning, Low, High])
    ;   Remark = Meaning
    ).

% error_metric(+Evaluation, -Name, -Keys, -Format, -Meaning), where Keys are for the model, the
% baseline and the folds.
error_metric(Evaluation, "RMSE", [rmse, baseline_rmse, fold_rmse], amount_text(Evaluation),
             "root mean squared error").
error_metric(Evaluation, "MAE", [mae, baseline_mae, fold_mae], amount_text(Evaluation),
             "mean absolute error").
error_metric(_, "R2", [r2, baseline_r2, fold_r2], r2_text, "share of the variance explained").

%!  format_error_summary(+Evaluation:dict, -Text:string) is det.
%   Text is such as "RMSE 4.312, MAE 2.950, R2 0.781", for a numeric target.
format_error_summary(Evaluation, Text) :-
    findall(Part,
            ( metric_row(regression, Evaluation, [Name, Value|_]),
              atomic_list_concat([Name, Value], ' ', Part) ),
            Parts),
    atomic_list_concat(Parts, ', ', Joined),
    atom_string(Joined, Text).

%!  create_headline_grid(+Evaluation:dict, -Grid) is det.
%   Grid has the main metrics that are defined. Its last column is from compare_with_baseline/3.
create_headline_grid(Evaluation, grid([left, right, right, left], [Header|Rows])) :-
    Header = ["metric", "model", "baseline", "comparison"],
    findall([Name, Value, Baseline, Comparison],
            ( compare_with_baseline(Evaluation, Name, Comparison),
              once(metric_row(Evaluation.task, Evaluation, [Name, Value, Baseline, _])) ),
            Rows).

get_key_value(Evaluation, Key, Value) :-
    get_dict(Key, Evaluation, Value).

% Enumerates the rows that follow the metrics of either task.
summary_row(Evaluation, [Name, MeanText, "", Remark]) :-
    _{trees: TreeCount, tree_counts: TreeCounts, unit: Unit, size: Size, sizes: Sizes}
        :< Evaluation,
    member(size(Noun, Mean, Counts), [size(trees, TreeCount, TreeCounts), size(Unit, Size, Sizes)]),
    Counts \== [],
    atom_string(Noun, Name),
    weight_text(Mean, MeanText),
    min_list(Counts, Min),
    max_list(Counts, Max),
    (   Counts = [_] -> Remark = ""
    ;   Min =:= Max -> Remark = "in every fold"
    ;   format(string(Remark), "on average, from ~d to ~d", [Min, Max])
    ).
summary_row(Evaluation, ["duplicates", CountText, "", Remark]) :-
    _{duplicates: Count, rows: RowCount} :< Evaluation,
    integer(Count), Count > 0,
    number_string(Count, CountText),
    (   Count =:= RowCount
    ->  Remark = "every held-out row has the features of a training row"
    ;   format_score_without_duplicates(Evaluation.task, Evaluation, Metric, Score),
        OtherCount is RowCount - Count,
        format(string(Remark), "have a training row's features; ~s on the other ~d: ~s",
               [Metric, OtherCount, Score])
    ).

format_score_without_duplicates(classification, Evaluation, "accuracy", Text) :-
    percent_text(Evaluation.accuracy_without_duplicates, Text).
format_score_without_duplicates(regression, Evaluation, "RMSE", Text) :-
    amount_text(Evaluation, Evaluation.rmse_without_duplicates, Text).

% The two definitions of scikit-learn. For two classes, the sum would be twice the score.
describe_brier_score(Evaluation, Remark) :-
    length(Evaluation.labels, ClassCount),
    (   ClassCount =:= 2
    ->  Remark = "for two classes: from 0 to 1"
    ;   count_text(ClassCount, class-classes, Classes),
        format(string(Remark), "summed over ~s: from 0 to 2, twice the two-class scale", [Classes])
    ).

format_key(Evaluation, Key, Text) :-
    decimal_text(Evaluation.Key, Text).
