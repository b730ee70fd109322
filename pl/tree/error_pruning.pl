:- module(pydt_error_pruning,
          [ prepare_pruner/2, estimate_loss/4, prune_split/6, is_always_pruned/2,
            is_leaf_preferred/2, prune_tree/4
          ]).
:- set_module(base(pydt_inline)).
:- set_prolog_flag(optimise, true).
:- use_module(splitter).
:- use_module(training_node).
:- use_module(error_estimate).
:- use_module(subtree_raising).

/** <module> C4.5's error-based pruning, as a pruner for grower.pl

A subtree is replaced by a leaf, or else by its largest branch, if that is estimated to make at most
0.1 more errors. The observer receives pruned(Node, Test, estimates(AsLeaf, AsBranch, AsTree),
Choice). AsBranch is `none` if raising is ruled out, and Choice is `leaf`, raise(Key) or `keep`.
*/

pydt_inline:macro(prune_tolerance, 0.100001).
pydt_inline:macro(early_prune_tolerance, 0.099).    % these two leave a margin for rounding
pydt_inline:macro(max_raised_increase, 0.11).
pydt_inline:macro(min_compaction_loss, 1000).

%!  prepare_pruner(+Settings0:dict, -Settings:dict) is det.
%   Adds the `error_bound` for the option `confidence`.
prepare_pruner(Settings0, Settings) :-
    error_bound(Settings0.confidence, Bound),
    put_dict(error_bound, Settings0, Bound, Settings).

%!  estimate_loss(+Settings:dict, +Weight:number, +Loss:number, -Estimate:number) is det.
%   Estimate is the pessimistic loss of a leaf of this Weight and training Loss.
estimate_loss(Settings, Weight, Loss, Estimate) :-
    get_dict(error_bound, Settings, Bound),
    estimated_errors(Bound, Weight, Loss, Estimate).

%!  prune_tree(+Subtree0, +Node, +Settings:dict, -Subtree) is det.
%   Routes the rows of Node through the tests of Subtree0, recounts them, and prunes bottom-up.
prune_tree(Subtree0, Node, Settings, Subtree) :-
    prune_subtree(initial, Subtree0, Node, Settings, Subtree).

% Pass is `raised` for a subtree that was pruned before, which changes only where new rows arrive.
prune_subtree(Pass, Subtree0, Node0, Settings, Subtree) :-
    Node0 = node(Sample, _, _, _),
    create_training_leaf(Sample, Settings, Leaf),
    Leaf = training_node(Statistics, Loss, _, _),
    (   Pass == raised, Subtree0 = training_node(Statistics, _, _, _)
    ->  Subtree = Subtree0
    ;   Subtree0 = training_node(_, _, _, split(Test, Branches0)),
        % Pruning reads one column at a node, so only a large subtree repays compacting them all.
        (   Loss > min_compaction_loss -> restrict_node(Node0, Settings, Node) ; Node = Node0 ),
        split_node(Test, Node, Settings, Children),
        Children \== []
    ->  foldl(prune_child(Pass, Settings), Children, Branches, Branches0, _),
        create_training_split(Leaf, Test, Branches, Split),
        prune_split(Split, Leaf, Node, Children, Settings, Subtree)
    ;   Subtree = Leaf
    ).

prune_child(Pass, Settings, Key-Node, Key-Subtree, Branches0, Branches) :-
    select_branch(Key, Branches0, Subtree0, Branches),
    prune_subtree(Pass, Subtree0, Node, Settings, Subtree).

%!  prune_split(+Split, +Leaf, +Node, +Children:list(pair), +Settings:dict, -Subtree) is det.
%   Subtree is Split, whose branches are pruned; or Leaf; or the largest branch, raised to Node. It
%   keeps the training loss of Split.
prune_split(Split, Leaf, Node, Children, Settings,
            training_node(Statistics, Loss, Estimate, Shape)) :-
    Split = training_node(Statistics, Loss, AsTree, split(Test, Branches)),
    Leaf = training_node(_, _, AsLeaf, _),
    find_largest_branch(Branches, 0, none, Key-Largest),
    (   \+ can_raise_branch(Test, Key-Largest, Node, Settings)
    ->  AsBranch = none
    ;   Largest = training_node(_, _, _, leaf)
    ->  AsBranch = AsLeaf
    ;   memberchk(Key-Child, Children),
        Limit is AsTree + max_raised_increase,
        estimate_raised_loss(Largest, Child, Node, Limit, Settings, Raised)
    ->  AsBranch = Raised
    ;   AsBranch = none
    ),
    (   AsLeaf - AsTree < prune_tolerance,
        ( AsBranch == none ; AsLeaf - AsBranch < prune_tolerance )
    ->  Choice = leaf
    ;   AsBranch \== none, AsBranch - AsTree < prune_tolerance
    ->  Choice = raise(Key)
    ;   Choice = keep
    ),
    notify_observer(Settings, pruned(Node, Test, estimates(AsLeaf, AsBranch, AsTree), Choice)),
    (   Choice == leaf
    ->  Subtree = Leaf
    ;   Choice == keep
    ->  Subtree = Split
    ;   prune_subtree(raised, Largest, Node, Settings, Subtree)
    ),
    Subtree = training_node(_, _, Estimate, Shape).

% Of branches with equal weight the last wins, as in J48.
find_largest_branch([], _, Largest, Largest).
find_largest_branch([Branch|Branches], MaxWeight, Largest0, Largest) :-
    Branch = _-training_node(statistics(_, Weight, _), _, _, _),
    (   MaxWeight - Weight < weight_tolerance
    ->  find_largest_branch(Branches, Weight, Branch, Largest)
    ;   find_largest_branch(Branches, MaxWeight, Largest0, Largest)
    ).

%!  is_leaf_preferred(+Leaf, +Split) is semidet.
%   Pruning would replace Split, whose branches are all leaves, with Leaf.
is_leaf_preferred(training_node(_, _, AsLeaf, _), training_node(_, _, AsTree, _)) :-
    AsLeaf - AsTree < prune_tolerance.

%!  is_always_pruned(+Leaf, +Settings:dict) is semidet.
%   Leaf has at most one error, and pruning would restore it whatever were grown from its rows.
is_always_pruned(training_node(statistics(_, Weight, _), Loss, AsLeaf, _), Settings) :-
    Loss =< 1,
    get_dict(error_bound, Settings, Bound),
    get_dict(min_leaf, Settings, MinLeaf),
    (   Loss == 1, get_dict(unit_weights, Settings, true) -> Errors = one ; Errors = any ),
    min_split_estimate(Bound, MinLeaf, Weight, Errors, MinEstimate),
    AsLeaf - MinEstimate < early_prune_tolerance.
