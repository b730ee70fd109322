:- module(pydt_output_variance, [split_variances/2]).
:- set_module(base(pydt_prelude)).
:- set_prolog_flag(optimise, true).
:- use_module(distribution).
:- use_module(node).

/** <module> How much each split of a tree changes its output

This measures importance where outputs are numbers or points. In a regression tree it equals the
decrease in squared error, and in a forest of classes it is proportional to that in Gini impurity.
*/

%!  split_variances(+Root, -Pairs:list(pair)) is det.
%   Pairs has Name-Variance for each split: the weighted sum of squared distances from the mean
%   output of each branch to that of the split. A linear leaf counts as its mean.
split_variances(Root, Pairs) :-
    phrase(node_variances(Root, _), Pairs).

node_variances(leaf(Label, Statistics, _, _), Weight-Mean) -->
    { node_weight(leaf(Label, Statistics), Weight),
      (   number(Label) -> Mean = [Label] ; Mean = Label ) }.
node_variances(split(Name, _, Branches), Weight-Mean) -->
    [Name-Variance],
    foldl(branch_variances, Branches, [First|Others]),
    { foldl(pool_means, Others, First-0, (Weight-Mean)-Variance) }.

branch_variances(branch(_, _, Child), WeightedMean) -->
    node_variances(Child, WeightedMean).

pool_means(AddedWeight-AddedMean, (Weight0-Mean0)-Variance0, (Weight-Mean)-Variance) :-
    Weight is Weight0 + AddedWeight,
    (   Weight > 0 -> Fraction is AddedWeight/float(Weight) ; Fraction = 0 ),
    add_scaled_vector(Mean0, -1, AddedMean, Difference),
    add_scaled_vector(Difference, Fraction, Mean0, Mean),
    dot_product(Difference, Difference, Distance),
    Variance is Variance0 + Weight0*Fraction*Distance.
