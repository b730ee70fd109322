:- module(pydt_size_pruning,
          [ prune_to_size/4, pareto_front/4, pruned_subtree_tree/4, pruned_subtree_size/2,
            pruned_subtree_cost/2, is_unpruned/1
          ]).
:- set_module(base(pydt_prelude)).
:- set_prolog_flag(optimise, true).
:- use_module('../data/schema', [pair_with_index/4]).
:- use_module('../model/node').
:- use_module('../criterion/criterion').
:- use_module(leaf_labelling).
:- use_module(leaf_merging).
:- use_module(options).
:- use_module(training_node, [evaluate_leaf/5]).

/** <module> The lowest-cost pruning of a count tree for each number of leaves

    pruned_subtree(Size, Cost, Plan)

A pruned subtree replaces some splits with leaves, and merges sibling leaves that have one label.
Size counts its leaves. Cost is the pruner's estimate of its loss or, with no pruner, its training
loss. If the tree is pruned by impurity, Cost is that instead, and no leaves are merged. A Pareto
front lists pruned subtrees by ascending size and descending cost. Each node's front is computed
from its children's.
*/

max_front_length(200).      % a longer front is thinned, or a large tree would take quadratic time
thinned_size_ratio(1.04).
cost_tolerance(1.0e-9).

%!  prune_to_size(+Schema, +Settings:dict, +CountTree0, -CountTree) is det.
%   CountTree is the lowest-cost pruning of CountTree0 with at most Settings.max_leaves leaves.
prune_to_size(Schema, Settings, Tree0, Tree) :-
    count_reached_leaves(Tree0, Size),
    (   Size =< Settings.max_leaves
    ->  Tree = Tree0
    ;   pareto_front(Schema, Tree0, Settings, Front),
        last(Front, Best),
        pruned_subtree_tree(Schema, Settings, Best, Tree)
    ).

%!  pareto_front(+Schema, +CountTree, +Settings:dict, -Front:list) is det.
%   Front has the lowest-cost pruned subtree of each size within max_leaves that improves on all the
%   smaller ones. It ends with the unpruned CountTree if that fits. A forced root is kept.
%   @error domain_error(max_leaves, MaxLeaves) if a forced root needs more leaves.
pareto_front(Schema, Tree, Settings0, Front) :-
    apply_costs(Schema, Settings0, Settings),
    _{root: Root, max_leaves: MaxLeaves} :< Settings,
    create_labeller(Schema, Settings, Labeller),
    create_choices(Settings, Labeller, none-Tree, choices(_, AsLeaf, SplitFront), _),
    (   Root == none -> filter_front([AsLeaf|SplitFront], RootFront) ; RootFront = SplitFront ),
    count_reached_leaves(Tree, Size),
    include(has_size_at_most(Size - 1), RootFront, Smaller),
    Leaf = leaf(_, _),
    findall(Cost, ( sub_node(Leaf, Tree), compute_leaf_cost(Settings, Leaf, Cost) ), Costs),
    sum_list(Costs, TotalCost),
    append(Smaller, [pruned_subtree(Size, TotalCost, unpruned(Tree))], Full),
    (   MaxLeaves == none -> Front = Full ; include(has_size_at_most(MaxLeaves), Full, Front) ),
    (   Front == []
    ->  Full = [pruned_subtree(MinSize, _, _)|_],
        throw_error(option, domain_error(max_leaves, MaxLeaves),
                    "max_leaves must be at least ~d for a tree with this root", [MinSize])
    ;   true
    ).

has_size_at_most(MaxSize, pruned_subtree(Size, _, _)) :-
    Size =< MaxSize.

%!  pruned_subtree_size(+PrunedSubtree, -LeafCount:nonneg) is det.
%!  pruned_subtree_cost(+PrunedSubtree, -Cost:number) is det.
%!  is_unpruned(+PrunedSubtree) is semidet.
pruned_subtree_size(pruned_subtree(Size, _, _), Size).
pruned_subtree_cost(pruned_subtree(_, Cost, _), Cost).
is_unpruned(pruned_subtree(_, _, unpruned(_))).

%!  pruned_subtree_tree(+Schema, +Settings:dict, +PrunedSubtree, -CountTree) is det.
pruned_subtree_tree(Schema, Settings, pruned_subtree(_, _, Plan), Tree) :-
    (   Plan = unpruned(Unpruned)
    ->  Tree = Unpruned
    ;   is_pruned_by_impurity(Settings)
    ->  build_tree(Plan, Tree)
    ;   build_tree(Plan, Unmerged),
        merge_leaves(Schema, Settings, Unmerged, Tree)
    ).

build_tree(leaf(Label, Weights), leaf(Label, Weights)).
build_tree(split_plan(Name, Weights, BranchPlans), node(Name, Weights, Branches)) :-
    phrase(build_branches(BranchPlans), Indexed),
    keysort(Indexed, Sorted),
    pairs_values(Sorted, Branches).

build_branches(none) --> [].
build_branches(Plans1+Plans2) --> build_branches(Plans1), build_branches(Plans2).
build_branches(branch(Index, Outcome, Plan)) --> { build_tree(Plan, Tree) }, [Index-(Outcome-Tree)].

% Lists the prunings of a branch: either AsLeaf, whose plan is Leaf, or a member of SplitFront.
create_choices(Settings, Labeller, Outcome-Tree, choices(Outcome, AsLeaf, SplitFront), Leaf) :-
    node_weights(Tree, Weights),
    node_weight(Tree, Weight),
    (   Weight > 0 -> label_leaf(Labeller, Weights, Leaf) ; Leaf = Tree ),
    (   Tree = node(Name, _, Branches)
    ->  extend_labeller(Labeller, Weights, ChildLabeller),
        maplist(create_choices(Settings, ChildLabeller), Branches, Choices, Leaves),
        group_branches(Settings, Leaves, Choices, Groups),
        maplist(compute_group_front, Groups, [First|Others]),
        foldl(combine_fronts, Others, First, Combined),
        exclude(has_size_at_most(1), Combined, Splits),
        maplist(wrap_plan(split_plan(Name, Weights)), Splits, SplitFront)
    ;   SplitFront = []
    ),
    compute_leaf_cost(Settings, Leaf, Cost),
    AsLeaf = pruned_subtree(1, Cost, Leaf).

% The branches of a group would merge if they were all Leaves. Under impurity, each is alone.
group_branches(Settings, Leaves, Choices, Groups) :-
    group_branches_by_label(Leaves, Choices, ByLabel),
    (   is_pruned_by_impurity(Settings)
    ->  foldl(split_group, ByLabel, Groups, [])
    ;   Groups = ByLabel
    ).

split_group(Key-Members, Groups, Tail) :-
    foldl(add_singleton_group(Key), Members, Groups, Tail).

add_singleton_group(Key, Member, [Key-[Member]|Tail], Tail).

compute_leaf_cost(Settings, leaf(_, Weights), Cost) :-
    (   is_pruned_by_impurity(Settings)
    ->  get_dict(criterion, Settings, Criterion),
        weighted_impurity(Criterion, Weights, Cost)
    ;   sum_list(Weights, Weight),
        foldl(pair_with_index, Weights, Counts, 0, _),
        evaluate_leaf(Settings, Weight, Counts, _, Cost)
    ).

% Nests the plan of a pruned subtree in a split, or in one branch of a split.
wrap_plan(split_plan(Name, Weights), pruned_subtree(Size, Cost, Plan),
          pruned_subtree(Size, Cost, split_plan(Name, Weights, Plan))).
wrap_plan(branch(Index, Outcome), pruned_subtree(Size, Cost, Plan),
          pruned_subtree(Size, Cost, branch(Index, Outcome, Plan))).

% Branches that would be leaves with one label count as one leaf, and empty ones as none. So either
% that leaf is counted and any of the Members may end in it, or all of them keep their splits.
compute_group_front(Key-Members, Front) :-
    (   Key == unmerged -> LeafCount = 0 ; LeafCount = 1 ),
    foldl(add_branch_choices, Members,
          [pruned_subtree(0, 0, none)]-[pruned_subtree(LeafCount, 0, none)], WithoutLeaf-WithLeaf),
    append(WithoutLeaf, WithLeaf, Alternatives),
    filter_front(Alternatives, Front).

add_branch_choices(Index-choices(Outcome, pruned_subtree(_, Cost, Leaf), SplitFront),
                   WithoutLeaf0-WithLeaf0, WithoutLeaf-WithLeaf) :-
    maplist(wrap_plan(branch(Index, Outcome)), SplitFront, Splits),
    combine_fronts(Splits, WithoutLeaf0, WithoutLeaf),
    SharedLeaf = pruned_subtree(0, Cost, branch(Index, Outcome, Leaf)),
    combine_fronts([SharedLeaf|Splits], WithLeaf0, WithLeaf).

% Front is the Pareto front of all pairs of a member of Front1 and one of Front2, as siblings.
combine_fronts(Front1, Front2, Front) :-
    foldl(combine_with_each(Front1), Front2, Combinations, []),
    filter_front(Combinations, Front).

combine_with_each([], _, Tail, Tail).
combine_with_each([pruned_subtree(Size1, Cost1, Plans1)|Front], Other,
                  [pruned_subtree(Size, Cost, Plans1+Plans2)|Combinations], Tail) :-
    Other = pruned_subtree(Size2, Cost2, Plans2),
    Size is Size1 + Size2,
    Cost is Cost1 + Cost2,
    combine_with_each(Front, Other, Combinations, Tail).

% Front has those of the Subtrees that cost less than any other of the same or a smaller size.
filter_front(Subtrees, Front) :-
    (   sort(1, @=<, Subtrees, [First|Others])
    ->  cost_tolerance(Tolerance),
        drop_dominated(Others, Tolerance, First, Full),
        length(Full, Length),
        (   max_front_length(MaxLength), Length > MaxLength
        ->  thin_front(Full, 0, Front)
        ;   Front = Full
        )
    ;   Front = []
    ).

drop_dominated([], _, Best, [Best]).
drop_dominated([Next|Subtrees], Tolerance, Best, Front) :-
    Best = pruned_subtree(BestSize, BestCost, _),
    Next = pruned_subtree(Size, Cost, _),
    (   Cost > BestCost - Tolerance
    ->  drop_dominated(Subtrees, Tolerance, Best, Front)
    ;   (   Size =:= BestSize -> Front = Tail ; Front = [Best|Tail] ),
        drop_dominated(Subtrees, Tolerance, Next, Tail)
    ).

% Keeps the last member, and others whose sizes are at least thinned_size_ratio/1 apart.
thin_front([Subtree|Subtrees], MinSize, Front) :-
    Subtree = pruned_subtree(Size, _, _),
    (   Subtrees == []
    ->  Front = [Subtree]
    ;   Size < MinSize
    ->  thin_front(Subtrees, MinSize, Front)
    ;   Front = [Subtree|Tail],
        thinned_size_ratio(Ratio),
        NextMinSize is Ratio*Size,
        thin_front(Subtrees, NextMinSize, Tail)
    ).
