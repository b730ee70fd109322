:- module(pydt_metrics,
          [ compute_metrics/4, compute_confusion_matrix/3, compute_f1/4, divide_or_none/3,
            table_weight/2
          ]).
:- set_module(base(pydt_prelude)).
:- use_module('../data/table').
:- use_module('../model/costs').
:- use_module('../model/distribution').
:- use_module(score_metrics).
:- use_module(score_table).

/** <module> The confusion matrix, the mean losses, and the baselines to compare them with */

%!  compute_metrics(+Table, +Scoring:dict, +Scores:list(pair), -Metrics:dict) is det.
%   Scores is the score table of the selected rows of Table. Metrics has the `confusion` matrix; the
%   `accuracy` and its 95% `interval` as [Low, High]; lists of `precision`, `recall` and `f1`, with
%   `none` where the denominator is 0; `log_loss`, `brier` and `cost`; and their baselines.
compute_metrics(Table, Scoring, Scores, Metrics) :-
    compute_confusion_matrix(Scoring, Scores, Matrix),
    findall(Cell, ( nth0(Index, Matrix, Row), nth0(Index, Row, Cell) ), Diagonal),
    maplist(sum_list, Matrix, ActualWeights),
    sum_vectors(Matrix, PredictedWeights),
    maplist(divide_or_none, Diagonal, PredictedWeights, Precision),
    maplist(divide_or_none, Diagonal, ActualWeights, Recall),
    maplist(compute_f1, Diagonal, ActualWeights, PredictedWeights, F1),
    maplist(sum_list, [Diagonal, ActualWeights], [Correct, Total]),
    divide_or_none(Correct, Total, Accuracy),
    compute_effective_size(Table, EffectiveSize),
    compute_wilson_interval(Accuracy, EffectiveSize, Interval),
    compute_losses(Scoring, Scores, [LogLoss, Brier, Cost]),
    compute_baselines(Scoring, ActualWeights, Baselines),
    put_dict(_{accuracy: Accuracy, interval: Interval, confusion: Matrix, precision: Precision,
               recall: Recall, f1: F1, log_loss: LogLoss, brier: Brier, cost: Cost},
             Baselines, Metrics).

compute_losses(Scoring, Scores, Losses) :-
    compute_reported_metrics([log_loss, brier, cost], Scoring, Scores, Losses).

% A baseline is the metric of the best constant prediction for rows with these ClassWeights: their
% frequencies, and the class at the index `majority` or `cheapest`.
compute_baselines(Scoring0, ClassWeights,
                  _{baseline: Accuracy, baseline_log_loss: LogLoss, baseline_brier: Brier,
                             baseline_cost: Cost, majority: Majority, cheapest: Cheapest}) :-
    _{classes: Classes, costs: Costs} :< Scoring0,
    create_decision_rule(Classes, Costs, Rule),
    put_dict(_{labels: Classes, rule: Rule}, Scoring0, Scoring),
    normalize_weights(ClassWeights, Frequencies),
    max_list(Frequencies, Accuracy),
    once(nth0(Majority, Frequencies, Accuracy)),
    decide_class_index(Scoring, Frequencies, Cheapest),
    compute_losses(Scoring, [Frequencies-ClassWeights], [LogLoss, Brier, Cost]).

%!  compute_confusion_matrix(+Scoring:dict, +Scores:list(pair), -Matrix:list(list)) is det.
%   Matrix has a row for each actual class, with the weight that is predicted as each class.
compute_confusion_matrix(Scoring, Scores, Matrix) :-
    findall(0, member(_, Scoring.classes), Zeros),
    findall(Index-Zeros, nth0(Index, Zeros, _), Empty),
    maplist(label_entry(Scoring), Scores, Labelled),
    merge_score_tables([Empty, Labelled], ByLabel),
    pairs_values(ByLabel, Columns),
    foldl(take_first_elements, Zeros, Matrix, Columns, _).

label_entry(Scoring, Output-Weights, Index-Weights) :-
    decide_class_index(Scoring, Output, Index).

take_first_elements(_, Heads, Lists, Tails) :-
    maplist(split_list, Lists, Heads, Tails).

split_list([Head|Tail], Head, Tail).

%!  compute_f1(+Correct:number, +Actual:number, +Predicted:number, -F1) is det.
%   F1 is for a class with these weights of true positives, actual rows and predicted rows.
compute_f1(Correct, Actual, Predicted, F1) :-
    Mean is (Actual + Predicted)/2.0,
    divide_or_none(Correct, Mean, F1).

%!  divide_or_none(+Numerator:number, +Denominator:number, -Ratio) is det.
%   Ratio is a float, or `none` unless Denominator is positive.
divide_or_none(Numerator, Denominator, Ratio) :-
    (   Denominator > 0 -> Ratio is Numerator/float(Denominator) ; Ratio = none ).

% The 95% Wilson score interval, which keeps its coverage for a small Size and near 0 and 1.
compute_wilson_interval(Proportion, Size, [Low, High]) :-
    Z = 1.959963984540054,
    Shift is Z*Z/Size,
    Centre is (Proportion + Shift/2)/(1 + Shift),
    Margin is Z*sqrt((Proportion*(1 - Proportion) + Shift/4)/Size)/(1 + Shift),
    Low is max(0.0, min(Proportion, Centre - Margin)),
    High is min(1.0, max(Proportion, Centre + Margin)).

%!  table_weight(+Table, -Weight:number) is det.
%   Weight is the total weight of the selected rows.
table_weight(Table, Weight) :-
    table_rows(Table, Rows),
    table_weights(Table, Weights),
    weighted_sample(Rows, [all-Rows], Weights, Sample),
    sample_weight(Sample, Weight).

% Size is Kish's effective sample size: 1 over the sum of the squared normalised row weights.
compute_effective_size(Table, Size) :-
    table_sample(Table, Sample),
    sample_weight(Sample, Total),
    sample_weight_planes(Sample, PlanesByClass),
    aggregate_all(sum(PlaneWeight/float(Total)*Weight/Total),
                  ( member(Planes, PlanesByClass),
                    member(PlaneWeight-Rows, Planes),
                    foldl(add_overlap_weight(Rows), Planes, 0, Weight) ),
                  SumOfSquares),
    Size is 1/SumOfSquares.

% Adds the weight that a weight plane (sample.pl) gives to Rows.
add_overlap_weight(Rows, PlaneWeight-PlaneRows, Weight0, Weight) :-
    bits_and_count(Rows, PlaneRows, Count),
    Weight is Weight0 + PlaneWeight*Count.
