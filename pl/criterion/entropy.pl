:- module(pydt_entropy, []).
:- set_module(base(pydt_inline)).
:- set_prolog_flag(optimise, true).
:- use_module('../data/sample').
:- use_module('../model/distribution', [majority_class/3]).
:- use_module(criterion).
:- use_module(entropy_threshold, []).
:- autoload(column_scan, [fold_value_groups/5]).
:- autoload(entropy_grouping, [find_value_grouping/4]).

/** <module> The criterion `entropy`: information gain, with majority leaves and 0-1 loss

Impurity is in nats. With f(x) = x log x, the scores of a split follow from two sums: BranchTerms,
of f over the branch weights, and ClassTerms, of f over each class's weight in each branch.
*/

pydt_criterion:gain_scale(entropy, Weight, Scale) =>
    Scale is Weight*log(2).

pydt_criterion:gain_per_nat(entropy, _, Gain) =>
    Gain = 1.

pydt_criterion:leaf_loss(entropy, Weight, Counts, Loss) =>
    minority_weight(Weight, Counts, Loss).

pydt_criterion:leaf_label(entropy, Classes, Weights, Label) =>
    majority_class(Classes, Weights, Label).

pydt_criterion:weighted_impurity(entropy, Weights, Impurity) =>
    sum_list(Weights, Total),
    sum_class_information(Weights, Total, 0, Impurity).

sum_class_information([], _, Sum, Sum).
sum_class_information([Weight|Weights], Total, Sum0, Sum) :-
    (   Weight > 0 -> Sum1 is Sum0 + Weight*log(Total/Weight) ; Sum1 = Sum0 ),
    sum_class_information(Weights, Total, Sum1, Sum).

pydt_criterion:sample_impurity(entropy, sample(_, Weight, Strata), Impurity) =>
    Term is xlogx(Weight),
    subtract_class_terms(Strata, Term, Impurity).

subtract_class_terms([], Impurity, Impurity).
subtract_class_terms([stratum(_, Weight, _, _)|Strata], Impurity0, Impurity) :-
    Impurity1 is Impurity0 - xlogx(Weight),
    subtract_class_terms(Strata, Impurity1, Impurity).

pydt_criterion:score_binary_split(entropy, sample(_, Weight, Strata), Rows, MinWeight, Gain,
                                  SplitInfo) =>
    sum_binary_terms(Strata, Rows, 0, Inside, 0, Terms),
    Outside is Weight - Inside,
    min(Inside, Outside) > MinWeight - weight_tolerance,
    SplitInfo is xlogx(Weight) - xlogx(Inside) - xlogx(Outside),
    Gain is SplitInfo + Terms.

% Sums the weight in Rows, and the change in each class's x log x when Rows are split off.
sum_binary_terms([], _, Weight, Weight, Terms, Terms).
sum_binary_terms([Stratum|Strata], Rows, Weight0, Weight, Terms0, Terms) :-
    class_weight_in_rows(Stratum, Rows, Inside),
    Stratum = stratum(_, Total, _, _),
    Outside is Total - Inside,
    Weight1 is Weight0 + Inside,
    Terms1 is Terms0 + xlogx(Inside) + xlogx(Outside) - xlogx(Total),
    sum_binary_terms(Strata, Rows, Weight1, Weight, Terms1, Terms).

pydt_criterion:score_value_grouping(entropy, Context, Column0, Column, Grouping) =>
    find_value_grouping(Context, Column0, Column, Grouping).

pydt_criterion:score_value_split(entropy, context(Sample, Impurity, MinWeight), Column0, Column,
                                 Gain, SplitInfo) =>
    Column0 = column(Index, KnownRows, Codes, nominal(ValueCount, Groups0)),
    Sample = sample(_, Weight, Strata),
    (   Groups0 == many
    ->  fold_value_groups(add_batch_terms(MinWeight), Column0, Sample, sums(0, 0, 0), Sums),
        Groups = many
    ;   sum_branch_terms(Groups0, Strata, MinWeight, Groups, 0, 0, 0, Sums)
    ),
    Sums = sums(AdmissibleCount, BranchTerms, ClassTerms),
    AdmissibleCount >= 2,
    (   KnownRows == all
    ->  Gain is Impurity - BranchTerms + ClassTerms,
        SplitInfo is Weight*log(Weight) - BranchTerms
    ;   sum_class_terms(Strata, KnownRows, 0, KnownWeight, 0, KnownTerms),
        Gain is xlogx(KnownWeight) - KnownTerms - BranchTerms + ClassTerms,
        MissingWeight is Weight - KnownWeight,
        SplitInfo is xlogx(Weight) - BranchTerms - xlogx(MissingWeight)
    ),
    Column = column(Index, KnownRows, Codes, nominal(ValueCount, Groups)).

add_batch_terms(MinWeight, sample(_, _, Strata), Groups, sums(Count, Branch, Class), Sums) :-
    sum_branch_terms(Groups, Strata, MinWeight, _, Count, Branch, Class, Sums).

% Over the Code-Rows of Groups0, counts those above MinWeight and sums x log x of their weights and
% of their class weights. Groups omits the empty ones. Unboxed accumulators keep this loop fast.
sum_branch_terms([], _, _, [], Count, Branch, Class, sums(Count, Branch, Class)).
sum_branch_terms([Group|Groups0], Strata, MinWeight, Groups, Count0, Branch0, Class0, Sums) :-
    Group = _-Rows,
    sum_class_terms(Strata, Rows, 0, Weight, Class0, Class),
    (   Weight == 0
    ->  sum_branch_terms(Groups0, Strata, MinWeight, Groups, Count0, Branch0, Class0, Sums)
    ;   Groups = [Group|Tail],
        Branch is Branch0 + xlogx(Weight),
        (   Weight > MinWeight -> Count is Count0 + 1 ; Count = Count0 ),
        sum_branch_terms(Groups0, Strata, MinWeight, Tail, Count, Branch, Class, Sums)
    ).

% Sums each class's weight in Rows, and x log x of those weights.
sum_class_terms([], _, Weight, Weight, Terms, Terms).
sum_class_terms([Stratum|Strata], Rows, Weight0, Weight, Terms0, Terms) :-
    class_weight_in_rows(Stratum, Rows, ClassWeight),
    (   ClassWeight > 0
    ->  Weight1 is Weight0 + ClassWeight,
        Terms1 is Terms0 + ClassWeight*log(ClassWeight),
        sum_class_terms(Strata, Rows, Weight1, Weight, Terms1, Terms)
    ;   sum_class_terms(Strata, Rows, Weight0, Weight, Terms0, Terms)
    ).
