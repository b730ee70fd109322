:- module(pydt_gini, [load_gini/0]).
:- set_module(base(pydt_inline)).
:- set_prolog_flag(optimise, true).
:- use_module('../data/sample').
:- use_module('../model/distribution', [majority_class/3]).
:- use_module(criterion).
:- use_module(gini_threshold, []).

/** <module> The criterion `gini`: Gini impurity, with majority leaves and 0-1 loss

It has the operations that binary splits need.
*/

%!  load_gini is det.
%   Does nothing itself. Autoloading it registers the criterion, so other runs need not load it.
load_gini.

pydt_criterion:gain_scale(gini, Weight, Scale) =>
    Scale is float(Weight).

% By chance alone, (classes - 1) * gain / (impurity per row) is about chi-squared with classes - 1
% degrees of freedom, and so is twice the information gain in nats.
pydt_criterion:gain_per_nat(gini, Sample, Gain) =>
    Sample = sample(_, Weight, Strata),
    sample_impurity(gini, Sample, Impurity),
    length(Strata, ClassCount),
    Gain is 2*Impurity/Weight/max(1, ClassCount - 1).

pydt_criterion:leaf_loss(gini, Weight, Counts, Loss) =>
    minority_weight(Weight, Counts, Loss).

pydt_criterion:leaf_label(gini, Classes, Weights, Label) =>
    majority_class(Classes, Weights, Label).

pydt_criterion:sample_impurity(gini, Sample, Impurity) =>
    sample_counts(Sample, Counts),
    pairs_values(Counts, Weights),
    weighted_impurity(gini, Weights, Impurity).

pydt_criterion:weighted_impurity(gini, Weights, Impurity) =>
    sum_squares(Weights, 0, Total, 0, Squares),
    (   Total > 0 -> Impurity is Total - Squares/float(Total) ; Impurity = 0.0 ).

sum_squares([], Total, Total, Squares, Squares).
sum_squares([Weight|Weights], Total0, Total, Squares0, Squares) :-
    Total1 is Total0 + Weight,
    Squares1 is Squares0 + Weight*Weight,
    sum_squares(Weights, Total1, Total, Squares1, Squares).

pydt_criterion:score_binary_split(gini, Sample, Rows, MinWeight, Gain, SplitInfo) =>
    Sample = sample(_, Weight, Strata),
    maplist(split_class_weight(Rows), Strata, InsideWeights, OutsideWeights),
    sum_list(InsideWeights, Inside),
    Outside is Weight - Inside,
    min(Inside, Outside) > MinWeight - weight_tolerance,
    sample_impurity(gini, Sample, Impurity),
    weighted_impurity(gini, InsideWeights, InsideImpurity),
    weighted_impurity(gini, OutsideWeights, OutsideImpurity),
    Gain is Impurity - InsideImpurity - OutsideImpurity,
    SplitInfo is xlogx(Weight) - xlogx(Inside) - xlogx(Outside).

split_class_weight(Rows, Stratum, Inside, Outside) :-
    class_weight_in_rows(Stratum, Rows, Inside),
    Stratum = stratum(_, Weight, _, _),
    Outside is Weight - Inside.
