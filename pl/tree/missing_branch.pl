:- module(pydt_missing_branch,
          [score_missing_branch/5, route_missing_to_largest/4, update_largest_branches/3]).
:- set_module(base(pydt_inline)).
:- set_prolog_flag(optimise, true).
:- use_module('../data/column').
:- use_module('../model/distribution', [add_scaled_vector/4]).
:- use_module('../criterion/criterion').
:- use_module('../criterion/column_scan').
:- use_module(partition).
:- use_module(split_selection, []).

/** <module> The branch that takes missing values, in a multiway split and after subtree raising */

%!  score_missing_branch(+KnownCandidate, +Criterion, +Context, +Column, -Candidate) is det.
%   KnownCandidate splits the known values of Column, and Candidate adds the rows with a missing
%   value to the branch where they cost least. It is `none` if KnownCandidate is, or if two branches
%   cannot have the minimum weight. Context is as for score_value_split/6.
score_missing_branch(none, _, _, _, none).
score_missing_branch(candidate(_, _, Penalty, Cardinality, Test), Criterion,
                     context(Sample, NodeImpurity, MinWeight), Column, Candidate) :-
    weigh_branches(Test, Column, Sample, Branches),
    separate_missing_rows(Column, Sample, _, MissingRows),
    class_weights_in_rows(Sample, MissingRows, MissingWeight, MissingWeights),
    maplist(score_branch(Criterion, MissingWeight-MissingWeights), Branches, Scored),
    foldl(add_branch_sums(MinWeight), Scored, sums(0, 0, 0), sums(LargeCount, Impurity, Terms)),
    include(is_admissible(MinWeight, LargeCount), Scored, Admissible),
    (   Admissible = [First|Others]
    ->  foldl(select_better_branch, Others, First, scored(Key, Weight, _, NewWeight, Increase)),
        Gain is NodeImpurity - Impurity - Increase,
        sample_weight(Sample, NodeWeight),
        SplitInfo is xlogx(NodeWeight) - Terms + xlogx(Weight) - xlogx(NewWeight),
        arg(1, Test, Index),
        Candidate = candidate(Gain, SplitInfo, Penalty, Cardinality, missing_to(Index, Test, Key))
    ;   Candidate = none
    ).

% Branches has value(Key, Weight, ClassWeights) for each branch of Test that a known value reaches.
weigh_branches(values(_), Column, Sample, Branches) :-
    list_value_weights(Column, Sample, Branches, _).
weigh_branches(groups(Index, CodeLists), Column, Sample, Branches) :-
    known_sample(Column, Sample, Known),
    partition_sample(groups(Index, CodeLists), Known, [Column], Parts),
    maplist(weigh_part(Sample), Parts, Branches).

weigh_part(Sample, branch(Key, sample(Rows, _, _), _), value(Key, Weight, ClassWeights)) :-
    class_weights_in_rows(Sample, Rows, Weight, ClassWeights).

% With the missing rows, the branch would have NewWeight, and an impurity higher by Increase.
score_branch(Criterion, MissingWeight-MissingWeights, value(Key, Weight, Weights),
             scored(Key, Weight, Impurity, NewWeight, Increase)) :-
    weighted_impurity(Criterion, Weights, Impurity),
    add_scaled_vector(MissingWeights, 1, Weights, NewWeights),
    weighted_impurity(Criterion, NewWeights, NewImpurity),
    NewWeight is Weight + MissingWeight,
    Increase is NewImpurity - Impurity.

add_branch_sums(MinWeight, scored(_, Weight, Impurity, _, _), sums(Count0, Sum0, Terms0),
                sums(Count, Sum, Terms)) :-
    (   Weight > MinWeight -> Count is Count0 + 1 ; Count = Count0 ),
    Sum is Sum0 + Impurity,
    Terms is Terms0 + xlogx(Weight).

% Two branches weigh more than MinWeight if this one takes the missing rows. LargeCount do without.
is_admissible(MinWeight, LargeCount, scored(_, Weight, _, NewWeight, _)) :-
    (   LargeCount >= 2 -> true ; LargeCount =:= 1, Weight =< MinWeight, NewWeight > MinWeight ).

% Of branches that gain equally, the larger wins, and then the earlier.
select_better_branch(Branch, Best0, Best) :-
    Branch = scored(_, Weight, _, NewWeight, Increase),
    Best0 = scored(_, BestWeight, _, _, BestIncrease),
    Tolerance is rounding_tolerance*NewWeight,
    (   (   Increase < BestIncrease - Tolerance
        ;   Increase < BestIncrease + Tolerance, Weight > BestWeight + weight_tolerance
        )
    ->  Best = Branch
    ;   Best = Best0
    ).

%!  route_missing_to_largest(+Multiway, +Sample, +Columns:list, -Test) is det.
%   Test sends missing values, of which Sample has none, down the first of the largest branches of
%   the test Multiway.
route_missing_to_largest(Multiway, Sample, Columns, missing_to(Index, Multiway, Key)) :-
    arg(1, Multiway, Index),
    find_column(Index, Columns, Column),
    weigh_branches(Multiway, Column, Sample, Branches),
    sort(2, @>=, Branches, [value(Key, _, _)|_]).

%!  update_largest_branches(+Columns:list, +TrainingNode0, -TrainingNode) is det.
%   Each test on one of the root's Columns that has no missing value sends missing values down the
%   first of its largest branches. Raising a subtree may have changed which those are.
update_largest_branches(Columns, training_node(Statistics, Loss, Estimate, Shape0),
                        training_node(Statistics, Loss, Estimate, Shape)) :-
    (   Shape0 = split(Test0, Branches0)
    ->  pairs_keys_values(Branches0, Keys, Subtrees0),
        maplist(update_largest_branches(Columns), Subtrees0, Subtrees),
        pairs_keys_values(Branches, Keys, Subtrees),
        (   Test0 = missing_to(Index, Known, _), find_column(Index, Columns, column(_, all, _, _))
        ->  map_list_to_pairs(get_branch_weight, Branches, Keyed),
            sort(1, @>=, Keyed, [_-(Key-_)|_]),
            Test = missing_to(Index, Known, Key)
        ;   Test = Test0
        ),
        Shape = split(Test, Branches)
    ;   Shape = Shape0
    ).

get_branch_weight(_-training_node(statistics(_, Weight, _), _, _, _), Weight).
