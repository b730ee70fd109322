:- module(pydt_criterion,
          [ sample_impurity/3, weighted_impurity/3, gain_scale/3, gain_per_nat/3, leaf_loss/4,
            leaf_label/4, score_binary_split/6, score_value_split/6, score_value_grouping/5,
            create_threshold_search/6, find_threshold/6
          ]).
:- set_module(base(pydt_prelude)).
:- use_module('../util/inline', []).

/** <module> The criterion interface: impurity, gain, leaf loss and leaf label

A criterion is a term, such as `entropy`, whose arguments hold any parameters. It is implemented by
adding `=>` rules to these predicates, so an operation that it lacks raises an existence error. Each
call covers a whole column at a node, which keeps dispatch out of the loops over row sets.

Impurity and Gain are multiplied by the sample's weight. Gain is over the rows whose value is known.
SplitInfo, the divisor of the gain ratio, is the node's weight times the entropy in nats of its
branch weights, with the rows whose value is missing as one more branch.

For a numeric sample, Counts are its sums, and ClassWeights are a node's moments or a
targets_vector/4. Its criterion (squared_error.pl) has no SplitInfo or CountBounds to report.
*/

% The tiny term makes 0 log 0 zero without a test, and abs/1 absorbs rounding below zero.
pydt_inline:macro(xlogx(X), X*log(abs(X) + 1.0e-300)).
% Slightly more than Weight, so that subtracting a rounded part of Weight leaves a positive number.
pydt_inline:macro(padded_weight(Weight), Weight*(1 + 1.0e-13) + 1.0e-300).

%!  sample_impurity(+Criterion, +Sample, -Impurity:number) is det.
%!  weighted_impurity(+Criterion, +ClassWeights:list(number), -Impurity:number) is det.
%   Impurity is that of the rows of Sample, or of rows with these ClassWeights.
:- multifile sample_impurity/3, weighted_impurity/3.

%!  gain_scale(+Criterion, +Weight:number, -Scale:number) is det.
%   At a node of this Weight, Gain/Scale is the gain per unit of weight, in the unit of traces and
%   tolerances: bits, for entropy.
:- multifile gain_scale/3.

%!  gain_per_nat(+Criterion, +Sample, -Gain:number) is det.
%   A split of Sample is as likely to reach Gain by chance as to gain one nat of information. This
%   converts a description length to a penalty.
:- multifile gain_per_nat/3.

%!  leaf_loss(+Criterion, +Weight:number, +Counts:list(pair), -Loss:number) is det.
%   Loss is the training loss of a leaf whose Class-Weight pairs, Counts, sum to Weight.
:- multifile leaf_loss/4.

%!  leaf_label(+Criterion, +Classes:list, +Weights:list(number), -Label) is det.
%   Label is the member of Classes that a leaf with these class Weights predicts.
:- multifile leaf_label/4.

%!  score_binary_split(+Criterion, +Sample, +Rows, +MinWeight, -Gain, -SplitInfo) is semidet.
%   Scores the split of Sample into Rows and the rest. Fails if either weighs less than MinWeight.
:- multifile score_binary_split/6.

%!  score_value_split(+Criterion, +Context, +Column0, -Column, -Gain, -SplitInfo) is semidet.
%   Scores the split with a branch for each value of a nominal column. Context is context(Sample,
%   Impurity, MinWeight). Column is Column0, or that column without the values that Sample lacks.
%   Fails unless two branches weigh more than MinWeight.
:- multifile score_value_split/6.

%!  score_value_grouping(+Criterion, +Context, +Column0, -Column, -Grouping) is semidet.
%   As score_value_split/6, for the best split with a branch for each group of values. Grouping is
%   grouping(Gain, SplitInfo, Penalty, CodeLists), or `none` if no grouping in the search has two
%   branches of more than MinWeight. Fails if the column has fewer than two values in the sample.
:- multifile score_value_grouping/5.

%!  create_threshold_search(+Criterion, +Sample, +NodeWeight, +MinWeight, +Tolerance,
%!                          -Search) is det.
%   Search serves find_threshold/6, which dispatches on its functor, for every numeric column whose
%   known rows at a node of NodeWeight are Sample. A threshold is admissible if it leaves MinWeight
%   on each side. Gains within Tolerance are equal.
:- multifile create_threshold_search/6.

%!  find_threshold(+Search, +Codes, +MinGain, +Filter, -Threshold, -CountBounds:pair) is semidet.
%   Threshold is threshold(Gain, SplitInfo, Boundary) for the lowest of the admissible thresholds
%   with the highest gain; the Codes up to Boundary are below it. Unless Filter is `none`, only
%   those for which call(Filter, Boundary) succeeds compete. CountBounds is Min-Max for the number
%   of admissible thresholds. Fails if no gain reaches MinGain, to within a few tolerances. For
%   one numeric output and an effort other than `exact`, Filter may be sign(Sign): a threshold then
%   gains nothing unless the mean above it, less the mean below it, has that Sign.
:- multifile find_threshold/6.
