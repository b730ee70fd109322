:- module(pydt_entropy_grouping, [find_value_grouping/4]).
:- set_module(base(pydt_inline)).
:- set_prolog_flag(optimise, true).
:- use_module('../data/sample').
:- use_module('../model/distribution', [add_scaled_vector/4]).
:- use_module(criterion).
:- use_module(column_scan).

/** <module> Agglomerative grouping of a nominal column's values by information loss

Each value starts as a group, and the two groups whose union loses least information are merged,
repeatedly. The partition with the best gain ratio on the way wins. Its gain is first reduced by the
description length of the partition; otherwise a column of many values could fit any noise.

    group(Weight, Impurity, ClassWeights, Codes, Merged)
    partition(Groups, AdmissibleCount, Gain, SplitInfo)

ClassWeights has an entry for each class of the node. Merged is bound once the group is part of
another. AdmissibleCount groups are above the minimum branch weight; a split needs two of them.
*/

max_group_count(24).        % merging tries every pair, so more groups than this are first binned
initial_bin_count(16).
max_listed_count(6).        % a longer group with most of the values becomes the `other` branch
pydt_inline:macro(ratio_tolerance, 1.0e-9).
pydt_inline:macro(exceeds(X, Limit), max(0, sign(X - Limit))).      % 1 if X > Limit, else 0

%!  find_value_grouping(+Context, +Column0, -Column, -Grouping) is semidet.
%   Implements score_value_grouping/5 for entropy.
find_value_grouping(Context, Column0, Column, Grouping) :-
    Context = context(Sample, _, MinWeight),
    list_value_weights(Column0, Sample, Values, Column),
    length(Values, ValueCount),
    ValueCount >= 2,
    maplist(create_value_group, Values, Singletons),
    initial_bin_count(BinCount),
    bin_groups(Singletons, BinCount, Groups),
    score_partition(Groups, Context, Initial),
    find_best_partition(Initial, [], ValueCount-MinWeight, none, Best),
    (   Best = best(_, Penalty, partition(BestGroups, _, Gain, SplitInfo))
    ->  maplist(sorted_group_codes, BestGroups, Unsorted),
        msort(Unsorted, AllCodeLists),
        omit_default_group(AllCodeLists, ValueCount, CodeLists),
        Grouping = grouping(Gain, SplitInfo, Penalty, CodeLists)
    ;   Grouping = none
    ).

sorted_group_codes(group(_, _, _, Codes, _), Sorted) :-
    msort(Codes, Sorted).

% Drops a long code list that has most of the values, since it reads better as "anything else".
omit_default_group(CodeLists0, ValueCount, CodeLists) :-
    max_listed_count(MaxListed),
    (   ValueCount > MaxListed,
        select(Codes, CodeLists0, Others),
        length(Codes, Count),
        Count > max(MaxListed, ValueCount/2)
    ->  CodeLists = Others
    ;   CodeLists = CodeLists0
    ).

create_value_group(value(Code, Weight, Weights), group(Weight, Impurity, Weights, [Code], _)) :-
    sum_class_terms(Weights, 0, Terms),
    Impurity is xlogx(Weight) - Terms.

sum_class_terms([], Terms, Terms).
sum_class_terms([Weight|Weights], Terms0, Terms) :-
    (   Weight == 0 -> Terms1 = Terms0 ; Terms1 is Terms0 + xlogx(Weight) ),
    sum_class_terms(Weights, Terms1, Terms).

merge_groups([First|Groups], Group) :-
    foldl(merge_two_groups, Groups, First, Group).

merge_two_groups(group(Weight1, _, Weights1, Codes1, _), group(Weight2, _, Weights2, Codes2, _),
                 group(Weight, Impurity, Weights, Codes, _)) :-
    Weight is Weight1 + Weight2,
    sum_merged_terms(Weights1, Weights2, 0, Terms),
    Impurity is xlogx(Weight) - Terms,
    add_scaled_vector(Weights1, 1, Weights2, Weights),
    append(Codes1, Codes2, Codes).

% Sums x log x over the elementwise sum of two lists of class weights.
sum_merged_terms([], [], Terms, Terms).
sum_merged_terms([Weight1|Weights1], [Weight2|Weights2], Terms0, Terms) :-
    Weight is Weight1 + Weight2,
    (   Weight == 0 -> Terms1 = Terms0 ; Terms1 is Terms0 + xlogx(Weight) ),
    sum_merged_terms(Weights1, Weights2, Terms1, Terms).

% Reduces Groups0 to max_group_count/1 by merging the groups of each group_bin/3, with ever fewer
% bins. If there are too many classes for that, it merges the groups of least weight.
bin_groups(Groups0, BinCount, Groups) :-
    max_group_count(MaxCount),
    length(Groups0, Count),
    (   Count =< MaxCount
    ->  Groups = Groups0
    ;   BinCount > 0
    ->  map_list_to_pairs(group_bin(BinCount), Groups0, Keyed),
        keysort(Keyed, Sorted),
        group_pairs_by_key(Sorted, ByBin),
        pairs_values(ByBin, Bins),
        maplist(merge_groups, Bins, Groups1),
        NextBinCount is BinCount // 2,
        bin_groups(Groups1, NextBinCount, Groups)
    ;   sort(1, @>=, Groups0, Descending),
        KeptCount is MaxCount - 1,
        length(Largest, KeptCount),
        append(Largest, Smallest, Descending),
        merge_groups(Smallest, Remainder),
        Groups = [Remainder|Largest]
    ).

% A group's bin is its majority Class, and that class's fraction of it in units of 1/BinCount.
group_bin(BinCount, group(Weight, _, Weights, _, _), Class-Bin) :-
    max_list(Weights, MaxWeight),
    once(( nth0(Class, Weights, ClassWeight), ClassWeight =:= MaxWeight )),
    Bin is ceiling(BinCount*MaxWeight/float(Weight) - ratio_tolerance).

score_partition(Groups, context(sample(_, Weight, _), NodeImpurity, MinWeight),
                 partition(Groups, AdmissibleCount, Gain, SplitInfo)) :-
    foldl(add_group_sums(MinWeight), Groups, sums(0, 0, 0, 0), Sums),
    Sums = sums(AdmissibleCount, KnownWeight, BranchImpurity, BranchTerms),
    (   KnownWeight =:= Weight
    ->  Impurity = NodeImpurity
    ;   merge_groups(Groups, group(_, Impurity, _, _, _))
    ),
    Gain is Impurity - BranchImpurity,
    MissingWeight is max(0, Weight - KnownWeight),
    SplitInfo is xlogx(Weight) - xlogx(MissingWeight) - BranchTerms.

add_group_sums(MinWeight, group(Weight, Impurity, _, _, _), sums(Admissible0, Total0, Sum0, Terms0),
               sums(Admissible, Total, Sum, Terms)) :-
    Admissible is Admissible0 + exceeds(Weight, MinWeight),
    Total is Total0 + Weight,
    Sum is Sum0 + Impurity,
    Terms is Terms0 + xlogx(Weight).

% Best is best(Ratio, Penalty, Partition) over Best0, Partition and its coarsenings, or `none`.
% Given one value of each of K groups, each other value takes log K nats to assign. That penalty is
% concave in K and merging never gains, so the search ends once no coarser partition could cover it.
find_best_partition(Partition, Queue0, ValueCount-MinWeight, Best0, Best) :-
    Partition = partition(Groups, AdmissibleCount, Gain, SplitInfo),
    length(Groups, Count),
    Penalty is (ValueCount - Count)*log(Count),
    (   AdmissibleCount >= 2,
        SplitInfo > 0,
        Ratio is (Gain - Penalty)/SplitInfo,
        \+ ( Best0 = best(BestRatio, _, _), Ratio < BestRatio - ratio_tolerance )
    ->  Best1 = best(Ratio, Penalty, Partition)
    ;   Best1 = Best0
    ),
    (   ( Count =:= 2 ; Best1 \== none, Gain < min(Penalty, (ValueCount - 2)*log(2)) )
    ->  Best = Best1
    ;   update_queue(Queue0, Groups, Queue1),
        merge_closest_pair(Queue1, MinWeight, Partition, Coarser, Queue)
    ->  find_best_partition(Coarser, Queue, ValueCount-MinWeight, Best1, Best)
    ;   Best = none             % binning left a single group
    ).

% Queue has Loss-(Group1-Group2) for each pair of groups, by ascending information Loss. Queue0 is
% empty at first, and later lacks only the pairs of the newest group.
update_queue(Queue0, [Newest|Groups], Queue) :-
    (   Queue0 == []
    ->  score_all_pairs([Newest|Groups], [], Pairs)
    ;   score_pairs(Groups, Newest, Pairs, Queue0)
    ),
    keysort(Pairs, Queue).

score_all_pairs([], Pairs, Pairs).
score_all_pairs([Group|Groups], Pairs0, Pairs) :-
    score_pairs(Groups, Group, Pairs1, Pairs0),
    score_all_pairs(Groups, Pairs1, Pairs).

% Lists the information loss of merging Group with each of the Others.
score_pairs([], _, Tail, Tail).
score_pairs([Other|Others], Group, [Loss-(Group-Other)|Pairs], Tail) :-
    Group = group(Weight1, Impurity1, Weights1, _, _),
    Other = group(Weight2, Impurity2, Weights2, _, _),
    sum_merged_terms(Weights1, Weights2, 0, Terms),
    Weight is Weight1 + Weight2,
    Loss is xlogx(Weight) - Terms - Impurity1 - Impurity2,
    score_pairs(Others, Group, Pairs, Tail).

% Merges the first pair in the queue of which neither group has been merged already.
merge_closest_pair([Loss-(Group1-Group2)|Queue0], MinWeight, Partition0, Partition, Queue) :-
    Group1 = group(Weight1, _, _, _, Merged1),
    Group2 = group(Weight2, _, _, _, Merged2),
    (   var(Merged1), var(Merged2)
    ->  Merged1-Merged2 = true-true,
        Partition0 = partition(Groups, Admissible0, Gain0, SplitInfo0),
        merge_two_groups(Group1, Group2, Union),
        Weight is Weight1 + Weight2,
        Admissible is Admissible0 + exceeds(Weight, MinWeight)
                      - exceeds(Weight1, MinWeight) - exceeds(Weight2, MinWeight),
        Gain is Gain0 - Loss,
        SplitInfo is SplitInfo0 + xlogx(Weight1) + xlogx(Weight2) - xlogx(Weight),
        exclude_merged(Groups, Others),
        Partition = partition([Union|Others], Admissible, Gain, SplitInfo),
        Queue = Queue0
    ;   merge_closest_pair(Queue0, MinWeight, Partition0, Partition, Queue)
    ).

exclude_merged([], []).
exclude_merged([Group|Groups], Unmerged) :-
    Group = group(_, _, _, _, Merged),
    (   var(Merged) -> Unmerged = [Group|Tail] ; Unmerged = Tail ),
    exclude_merged(Groups, Tail).
