:- module(pydt_estimation,
          [ create_root/3, create_rule_leaf/4, create_root_prior/2, extend_prior/4,
            estimate_output/4
          ]).
:- set_module(base(pydt_prelude)).
:- set_prolog_flag(optimise, true).
:- use_module(condition).
:- use_module(distribution).
:- use_module(node).

/** <module> Estimating the outputs and the branch fractions of a count tree

The estimator `given` keeps each leaf's prediction: a number, an equation or points. For classes,
it is

    estimator(Classes, Smoothing, DecisionRule, Labels)

If Labels is `derived`, each leaf gets the label that DecisionRule gives its output. If it is
`given`, a leaf with another label was edited by a user, and gives that label probability 1.

Outputs are smoothed by hierarchical shrinkage. With f a node's class frequencies and n its
weight,

    p(root) = f(root)       p(child) = p(parent) + (f(child) - f(parent))/(1 + Smoothing/n(parent))

That is a weighted mean of the frequencies on the path, and is computed as one, so that rounding
cannot make it negative. A node's Prior is prior(Sums, Scale, ParentFrequencies): its probabilities
are Sums + Scale*f. A leaf without rows takes its parent's frequencies, if the parent has rows.
*/

% By how much a leaf's majority class is kept ahead, where smoothing would favour another.
majority_margin(1.0e-4).

% A rule's m, relative to Smoothing. Its log loss is flat for m from 3 to 5, and rises beyond.
rule_smoothing_ratio(0.5).

%!  create_root(+CountTree, +Estimator, -Root) is det.
%   Root is CountTree with each branch's fraction and each leaf's output (node.pl).
create_root(CountTree, Estimator, Root) :-
    create_root_prior(Estimator, Prior),
    create_node(CountTree, Prior, Estimator, Root).

%!  create_root_prior(+Estimator, -Prior) is det.
create_root_prior(given, none).
create_root_prior(estimator(Classes, _, _, _), prior(Zeros, 1.0, none)) :-
    zero_vector(Classes, Zeros).

%!  create_rule_leaf(+CountLeaf, +Totals:list(number), +Estimator, -Leaf) is det.
%   As create_root/3 for a rule's consequent, which has no ancestors. Its output is the m-estimate
%   toward the class weights of all rows, Totals.
create_rule_leaf(CountLeaf, Totals, Estimator, Leaf) :-
    Estimator = estimator(Classes, Smoothing, _, _),
    zero_vector(Classes, Zeros),
    node_weight(CountLeaf, Weight),
    (   Weight > 0
    ->  rule_smoothing_ratio(Ratio),
        Scale is Weight/(Weight + Ratio*Smoothing),
        PriorScale is 1 - Scale,
        normalize_weights(Totals, Frequencies),
        add_scaled_vector(Frequencies, PriorScale, Zeros, Sums)
    ;   Sums-Scale = Zeros-1.0
    ),
    create_node(CountLeaf, prior(Sums, Scale, none), Estimator, Leaf).

%!  extend_prior(+Weights:list(number), +Estimator, +Prior0, -Prior) is det.
%   Prior is that of the children of a node that has these class Weights and Prior0.
extend_prior(Weights, estimator(_, Smoothing, _, _), prior(Sums0, Scale0, _), Prior) :-
    (   normalize_weights(Weights, Frequencies)
    ->  sum_weights(Weights, 0.0, Weight),
        Scale is min(Scale0, Weight/(Weight + Smoothing)),
        ParentScale is Scale0 - Scale,
        add_scaled_vector(Frequencies, ParentScale, Sums0, Sums),
        Prior = prior(Sums, Scale, Frequencies)
    ;   Prior = prior(Sums0, Scale0, none)
    ).

create_node(leaf(Given, Statistics), Prior, Estimator, leaf(Label, Statistics, Output, Origin)) :-
    (   Given = fixed(Output, Numbers)
    ->  Origin = fixed(Numbers),
        label_fixed_output(Estimator, Output, Statistics, Label)
    ;   Origin = estimated,
        estimate_leaf(Estimator, Given, Statistics, Prior, Label, Output)
    ).
create_node(node(Name, Statistics, CountBranches), Prior0, Estimator,
            split(Name, Statistics, Branches)) :-
    (   Estimator == given -> Prior = Prior0 ; extend_prior(Statistics, Estimator, Prior0, Prior) ),
    estimate_fractions(CountBranches, Fractions),
    maplist(create_branch(CountBranches, Prior, Estimator), CountBranches, Fractions, Branches).

label_fixed_output(given, Output, Statistics, Label) :-
    (   Output = [Value] -> Label = Value ; statistics_mean(Statistics, Label) ).
label_fixed_output(estimator(Classes, _, DecisionRule, _), Output, _, Label) :-
    apply_decision_rule(DecisionRule, Classes, Output, Label).

estimate_leaf(given, Given, Statistics, _, Label, Output) :-
    (   Given = linear(_, _, _) -> Output = Given, statistics_mean(Statistics, Label)
    ;   number(Given) -> Label-Output = Given-[Given]
    ;   Label-Output = Given-Given
    ).
estimate_leaf(estimator(Classes, _, DecisionRule, Labels), Given, Weights, Prior, Label, Output) :-
    (   estimate_output(Classes, Weights, Prior, Estimated),
        apply_decision_rule(DecisionRule, Classes, Estimated, Decided),
        ( Decided == Given -> true ; Labels == derived )
    ->  Label-Output = Decided-Estimated
    ;   maplist(one_hot_probability(Given), Classes, Output),
        apply_decision_rule(DecisionRule, Classes, Output, Label)
    ).

create_branch(Siblings, Prior, Estimator, Outcome0-CountTree, Fraction,
              branch(Outcome, Fraction, Child)) :-
    close_outcome(Siblings, Outcome0, Outcome),
    create_node(CountTree, Prior, Estimator, Child).

%!  estimate_output(+Classes:list, +Weights:list(number), +Prior, -Output:list(float)) is semidet.
%   Output is that of a leaf with these class Weights. Fails if neither it nor its parent has rows.
estimate_output(Classes, Weights, prior(Sums, Scale, Inherited), Output) :-
    (   normalize_weights(Weights, Own) -> Frequencies = Own ; Frequencies = Inherited ),
    Frequencies \== none,
    majority_class(Classes, Frequencies, Majority),
    add_scaled_vector(Frequencies, Scale, Sums, Smoothed),
    keep_majority_class(Classes, Majority, Smoothed, Output).

% If Majority is not the most probable class, it and the classes above it are given their mean, and
% then it is given a margin. So smoothing never changes the label of a row that reaches one leaf.
keep_majority_class(Classes, Majority, Smoothed, Output) :-
    (   majority_class(Classes, Smoothed, Majority)
    ->  Output = Smoothed
    ;   class_weight(Classes, Smoothed, Majority, Own),
        include(=<(Own), Smoothed, Pooled),
        sum_list(Pooled, Sum),
        length(Pooled, Count),
        Mean is Sum/Count,
        maplist(project_probability(Majority-Own, Mean), Classes, Smoothed, Output)
    ).

project_probability(Majority-Own, Mean, Class, Smoothed, Probability) :-
    majority_margin(Margin),
    (   Smoothed >= Own -> Pooled = Mean ; Pooled = Smoothed ),
    one_hot_probability(Majority, Class, Indicator),
    Probability is (1 - Margin)*Pooled + Margin*Indicator.

one_hot_probability(Label, Class, Probability) :-
    (   Class == Label -> Probability = 1.0 ; Probability = 0.0 ).

% A split that no training row reached, as in a user's tree, gives its branches equal fractions.
estimate_fractions(CountBranches, Fractions) :-
    pairs_keys_values(CountBranches, Outcomes, Children),
    (   member(Outcome, Outcomes), takes_missing(Outcome)
    ->  maplist(one_hot_probability(Outcome), Outcomes, Fractions)
    ;   maplist(node_weight, Children, Weights),
        compute_fractions(Weights, Fractions)
    ).
