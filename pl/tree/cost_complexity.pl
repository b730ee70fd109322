:- module(pydt_cost_complexity,
          [prune_by_complexity/4, create_complexity_bound/3, prune_by_penalty/5]).
:- set_module(base(pydt_inline)).
:- set_prolog_flag(optimise, true).
:- use_module('../data/sample', [sample_weight/2]).
:- use_module('../data/schema').
:- use_module('../model/condition', [close_outcome/3]).
:- use_module('../model/node', [has_weight/1, node_weight/2]).
:- use_module('../criterion/criterion').
:- use_module(split_selection, []).
:- use_module(training_node, [notify_observer/2]).

/** <module> Cost-complexity pruning of a count tree

The result minimises the impurity of its leaves plus a penalty for each split. Impurity rewards
better probabilities, so a split can be kept although both its sides have the same label.

The observer receives complexity_pruned(Path, Name, costs(AsLeaf, AsTree, Penalty, LeafCount),
Choice) for each split, bottom-up. Path has Name-Outcome for each ancestor, the nearest first.
AsLeaf and AsTree are impurities, and Penalty is the pruned subtree's. Choice is `leaf` or `keep`.
*/

:- meta_predicate prune_by_penalty(+, +, 2, +, -).

%!  prune_by_complexity(+Schema, +Settings:dict, +CountTree0, -CountTree) is det.
%   As prune_by_penalty/5, where each leaf that has rows costs compute_leaf_penalty/3.
prune_by_complexity(Schema, Settings, Tree0, Tree) :-
    node_weight(Tree0, RootWeight),
    compute_leaf_penalty(Settings, RootWeight, LeafPenalty),
    prune_by_penalty(Schema, Settings, penalise_added_leaves(LeafPenalty), Tree0, Tree).

% Penalty is `ccp_alpha` as a weighted impurity. As in scikit-learn, ccp_alpha is per unit of the
% root's weight, and in bits for entropy.
compute_leaf_penalty(Settings, RootWeight, Penalty) :-
    _{criterion: Criterion, ccp_alpha: Alpha} :< Settings,
    gain_scale(Criterion, RootWeight, Scale),
    Penalty is Alpha*Scale.

%!  create_complexity_bound(+Settings:dict, +RootSample, -IsUnprofitable:callable) is det.
%   If call(IsUnprofitable, Sample) succeeds, prune_by_complexity/4 keeps no split of Sample.
create_complexity_bound(Settings, RootSample,
                        pydt_cost_complexity:has_impurity_below(Criterion, Penalty)) :-
    get_dict(criterion, Settings, Criterion),
    sample_weight(RootSample, RootWeight),
    compute_leaf_penalty(Settings, RootWeight, Penalty).

has_impurity_below(Criterion, Limit, Sample) :-
    sample_impurity(Criterion, Sample, Impurity),
    Impurity < Limit.

penalise_added_leaves(LeafPenalty, node(_, _, Branches), Penalty) :-
    pairs_values(Branches, Subtrees),
    include(has_weight, Subtrees, Reached),
    length(Reached, Count),
    Penalty is LeafPenalty*(Count - 1).

%!  prune_by_penalty(+Schema, +Settings:dict, :Penalise, +CountTree0, -CountTree) is det.
%   CountTree is the smallest pruning of CountTree0 with the least cost, where a split costs
%   call(Penalise, Split, Penalty). A forced root is kept.
prune_by_penalty(Schema, Settings, Penalise, Tree0, Tree) :-
    (   schema_task(Schema, regression) -> Classes = none ; schema_classes(Schema, Classes) ),
    Context = context(Settings.criterion, Penalise, Classes, Settings),
    prune_subtree(Tree0, [], Context, Tree, _).

% The last argument is totals(Impurity, Penalty, LeafCount) for the pruned subtree.
prune_subtree(leaf(Label, Weights), _, context(Criterion, _, _, _), leaf(Label, Weights),
              totals(Impurity, 0, LeafCount)) :-
    weighted_impurity(Criterion, Weights, Impurity),
    (   has_weight(leaf(Label, Weights)) -> LeafCount = 1 ; LeafCount = 0 ).
prune_subtree(node(Name, Weights, Branches0), Path, Context, Tree, Totals) :-
    Context = context(Criterion, Penalise, Classes, Settings),
    call(Penalise, node(Name, Weights, Branches0), SplitPenalty),
    foldl(prune_branch(Name-Branches0, Path, Context), Branches0, Branches,
          totals(0, SplitPenalty, 0), totals(AsTree, Penalty, LeafCount)),
    weighted_impurity(Criterion, Weights, AsLeaf),
    (   Path == [], \+ get_dict(root, Settings, none)
    ->  Choice = keep
    ;   (   AsLeaf*(1 - rounding_tolerance) > AsTree + Penalty -> Choice = keep ; Choice = leaf ),
        Costs = costs(AsLeaf, AsTree, Penalty, LeafCount),
        notify_observer(Settings, complexity_pruned(Path, Name, Costs, Choice))
    ),
    (   Choice == keep
    ->  Tree = node(Name, Weights, Branches),
        Totals = totals(AsTree, Penalty, LeafCount)
    ;   leaf_label(Criterion, Classes, Weights, Label),
        Tree = leaf(Label, Weights),
        Totals = totals(AsLeaf, 0, 1)
    ).

prune_branch(Name-Siblings, Path, Context, Outcome-Tree0, Outcome-Tree,
             totals(Impurity0, Penalty0, Count0), totals(Impurity, Penalty, Count)) :-
    close_outcome(Siblings, Outcome, Closed),
    prune_subtree(Tree0, [Name-Closed|Path], Context, Tree, Totals),
    Totals = totals(AddedImpurity, AddedPenalty, AddedCount),
    Impurity is Impurity0 + AddedImpurity,
    Penalty is Penalty0 + AddedPenalty,
    Count is Count0 + AddedCount.
