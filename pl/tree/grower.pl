:- module(pydt_grower, [grow_tree/3, grow_split/5, choose_split/4, is_best_first/1]).
:- set_module(base(pydt_inline)).
:- set_prolog_flag(optimise, true).
:- use_module('../util/progress').
:- use_module('../util/worker_pool').
:- use_module('../criterion/criterion').
:- use_module(splitter).
:- use_module(split_selection).
:- use_module(training_node).
:- autoload(information_criterion, [count_weak_splits/5]).

/** <module> Top-down growth of a tree, for every learner

Learners differ only in their settings (options.pl), which name a criterion (criterion.pl), a
splitter and a constraint (splitter.pl), and a pruner. A subtree is pruned as soon as it is grown,
while its compacted rows are still available. A pruner is `none`, or a module that defines

  - prepare_pruner(+Settings0, -Settings), which adds any settings of its own;
  - estimate_loss(+Settings, +Weight, +Loss, -Estimate), for a leaf with that training Loss;
  - prune_split(+Split, +Leaf, +Node, +Children, +Settings, -Subtree), given pruned branches;
  - is_always_pruned(+Leaf, +Settings): no subtree grown in place of Leaf would be kept;
  - is_leaf_preferred(+Leaf, +Split): Leaf would replace Split, whose branches are all leaves.

The last two serve the setting `early_pruning`, which skips subtrees that are certain to be pruned.
Cost-complexity pruning follows growth instead. For it, call(Settings.is_unprofitable, Sample) finds
such subtrees, and `weak_split_count` (information_criterion.pl) those very likely to be pruned.

A sample may be numeric (numeric_sample.pl), for the criterion `squared_error`.

The observer receives stopped(Node, Reason), weighed(Node, Candidates, Best), where Best may be
`none`, collapsed(Node, LeafLoss, SplitLoss), and the events of the splitter and the pruner.
*/

pydt_inline:macro(collapse_tolerance, 0.001).       % a split must reduce the loss by more than this
pydt_inline:macro(max_weak_splits, 3).              % enough for the parity of three attributes
pydt_inline:macro(min_fork_weight, 100).            % below this, messaging costs more than it saves
pydt_inline:macro(min_job_weight, 40).              % as above, for each half of a fork
pydt_inline:macro(backtrack_ratio, 8.0).            % between the weights of nested findall/3 calls

%!  grow_tree(+Node, +Settings:dict, -Subtree) is det.
%   Subtree is the training node that is grown and pruned from the rows of Node.
grow_tree(Node0, Settings, Subtree) :-
    Node0 = node(Sample, _, _, _),
    create_training_leaf(Sample, Settings, Leaf),
    (   choose_split(Node0, Leaf, Settings, choice(Node, Test, _, InnerSettings))
    ->  grow_split(Test, Node, InnerSettings, Children, Branches),
        create_training_split(Leaf, Test, Branches, Split),
        simplify_split(Split, Leaf, Node, Children, Settings, Subtree)
    ;   finish_leaf(Leaf, Settings, Subtree)
    ).

%!  choose_split(+Node0, +Leaf, +Settings0:dict, -Choice) is semidet.
%   Choice is choice(Node, Test, Gain, Settings): the best Test for Node0 and its net Gain, with the
%   splitter's state and the Settings for its branches. Fails if Node0 must remain this Leaf.
choose_split(Node0, Leaf, Settings0, choice(Node, Test, NetGain, Settings)) :-
    relax_min_leaf(Node0, Settings0, NodeSettings),
    (   find_stop_reason(Leaf, Node0, NodeSettings, Reason)
    ->  notify_observer(Settings0, stopped(Node0, Reason)),
        fail
    ;   find_best_test(Node0, NodeSettings, Node, Test, Best),
        net_gain(Best, NetGain, _),
        \+ is_below_min_gain(Node, NetGain, Settings0),
        (   get_dict(weak_split_count, Settings0, _)
        ->  node_sample(Node, Sample),
            candidate_gain(Best, Gain),
            count_weak_splits(Sample, Test, Gain, Settings0, Settings)
        ;   Settings = Settings0
        )
    ).

% Any setting `is_min_leaf_exempt` selects the samples from which a single row may be split off.
relax_min_leaf(node(Sample, _, _, _), Settings0, Settings) :-
    (   get_dict(is_min_leaf_exempt, Settings0, IsExempt), call(IsExempt, Sample)
    ->  AnyWeight is 10*weight_tolerance,
        put_dict(min_leaf, Settings0, AnyWeight, Settings)
    ;   Settings = Settings0
    ).

% The root is exempt from any setting `min_gain`, since an interaction gains only below it.
is_below_min_gain(node(_, _, Depth, _), Gain, Settings) :-
    get_dict(min_gain, Settings, MinGain),
    Depth > 0,
    Gain < MinGain.

%!  is_best_first(+Settings:dict) is semidet.
%   The nodes must be split in the order of best_first.pl, not in that of grow_tree/3.
is_best_first(Settings) :-
    get_dict(binary, Settings, true),
    \+ get_dict(max_leaves, Settings, none).

% Counts the rows of a final Leaf towards the progress report.
finish_leaf(Leaf, Settings, Leaf) :-
    Leaf = training_node(statistics(_, Weight, _), _, _, _),
    get_dict(progress_counter, Settings, Counter),
    advance_progress(Counter, Weight).

find_stop_reason(Leaf, node(Sample, _, Depth, _), Settings, Reason) :-
    Leaf = training_node(statistics(_, Weight, _), Loss, _, _),
    (   Loss < weight_tolerance
    ->  Reason = pure
    ;   get_dict(min_leaf, Settings, MinLeaf), 2*MinLeaf - Weight > weight_tolerance
    ->  Reason = min_leaf(MinLeaf)
    ;   get_dict(min_split, Settings, MinSplit), MinSplit \== none,
        MinSplit - Weight > weight_tolerance
    ->  Reason = min_split(MinSplit)
    ;   get_dict(max_depth, Settings, Depth)
    ->  Reason = max_depth(Depth)
    ;   get_dict(early_pruning, Settings, true),
        get_dict(pruner, Settings, Pruner),
        Pruner:is_always_pruned(Leaf, Settings)
    ->  Reason = early_pruning
    ;   get_dict(weak_split_count, Settings, Count), Count >= max_weak_splits
    ->  Reason = weak_splits(Count)
    ;   get_dict(is_unprofitable, Settings, IsUnprofitable), call(IsUnprofitable, Sample)
    ->  Reason = early_pruning
    ).

% Test, of the candidate Best, is the best that the constraint allows. Node has the splitter's state
% for its branches.
find_best_test(Node0, Settings, Node, Test, Best) :-
    restrict_node(Node0, Settings, Node1),
    Node1 = node(Sample, State1, Depth, Path),
    Node = node(Sample, State, Depth, Path),
    get_dict(splitter, Settings, Splitter),
    (   get_dict(constraint, Settings, none)
    ->  Splitter:find_candidates(Sample, Settings, State1, Candidates, State)
    ;   Filter = pydt_splitter:is_allowed_split(Settings, Node1),
        Splitter:find_candidates(Sample, Settings.put(split_filter, Filter), State1, Found, State),
        include(is_allowed_candidate(Splitter:candidate_test(State), Filter), Found, Candidates)
    ),
    get_dict(criterion, Settings, Criterion),
    get_dict(score, Settings, Score),
    Sample = sample(_, Weight, _),
    gain_scale(Criterion, Weight, Scale),
    (   select_candidate(Score, Candidates, Scale, Splitter:compute_exact_penalty(State), Best)
    ->  notify_observer(Settings, weighed(Node, Candidates, Best)),
        Splitter:candidate_test(State, Best, Test)
    ;   notify_observer(Settings, weighed(Node, Candidates, none)),
        fail
    ).

is_allowed_candidate(GetTest, Filter, Candidate) :-
    call(GetTest, Candidate, Test),
    call(Filter, Test).

% Collapses Split to Leaf if it does not reduce the training loss, and otherwise calls the pruner.
% A subtree that early pruning skipped might have reduced the loss, and so prevented the collapse.
% That matters only in the rare case that the pruner would keep the split, which is then regrown.
simplify_split(Split, Leaf, Node, Children, Settings, Subtree) :-
    Split = training_node(_, SplitLoss, _, _),
    Leaf = training_node(_, LeafLoss, _, _),
    get_dict(pruner, Settings, Pruner),
    (   LeafLoss - collapse_tolerance =< SplitLoss, get_dict(collapse, Settings, true)
    ->  notify_observer(Settings, collapsed(Node, LeafLoss, SplitLoss)),
        (   get_dict(early_pruning, Settings, true), \+ Pruner:is_leaf_preferred(Leaf, Split)
        ->  grow_tree(Node, Settings.put(_{early_pruning: false, progress_counter: none}), Subtree)
        ;   Subtree = Leaf
        )
    ;   Pruner == none
    ->  Subtree = Split
    ;   Pruner:prune_split(Split, Leaf, Node, Children, Settings, Subtree)
    ).

%!  grow_split(+Test, +Node, +Settings:dict, -Children:list(pair), -Branches:list(pair)) is det.
%   Branches has Key-Subtree, as grown by grow_tree/3, for the Children that Test gives Node.
grow_split(Test, Node, Settings, Children, Branches) :-
    split_node(Test, Node, Settings, Children),
    Node = node(sample(_, Weight, _), _, _, _),
    grow_children(Children, Weight, Settings, Branches).

% Grows Children, of total Weight, and forks half of them whenever the pool has no job queued.
grow_children([], _, _, []).
grow_children([Key-Node|Children], Weight, Settings, Branches) :-
    (   Weight > min_fork_weight,
        Children \== [],
        get_dict(worker_pool, Settings, Pool),
        has_no_queued_job(Pool),            % first, since bisecting takes time for each child
        bisect_children([Key-Node|Children], Weight, Local-LocalWeight, Forked-ForkedWeight)
    ->  fork_join(Pool,
                  grow_children(Local, LocalWeight, Settings, LocalBranches),
                  grow_children(Forked, ForkedWeight, Settings, ForkedBranches),
                  ForkedBranches),
        append(LocalBranches, ForkedBranches, Branches)
    ;   Node = node(sample(_, ChildWeight, _), _, _, _),
        grow_child(Node, ChildWeight, Settings, Subtree),
        Branches = [Key-Subtree|Tail],
        RemainingWeight is Weight - ChildWeight,
        grow_children(Children, RemainingWeight, Settings, Tail)
    ).

% Grows a small subtree inside findall/3: backtracking frees its bit sets at once, where the garbage
% collector would have to search. The progress counter, which takes a lock, is advanced once for it.
grow_child(Node, Weight, Settings, Subtree) :-
    (   Weight > backtrack_ratio,
        get_dict(backtrack_weight_limit, Settings, Limit), Weight < Limit
    ->  get_dict(progress_counter, Settings, Counter),
        InnerLimit is Weight/backtrack_ratio,
        put_dict(_{backtrack_weight_limit: InnerLimit, progress_counter: none}, Settings, Inner),
        findall(Grown, grow_tree(Node, Inner, Grown), [Subtree]),
        advance_progress(Counter, Weight)
    ;   grow_tree(Node, Settings, Subtree)
    ).

% Splits the children into two runs of about equal weight. Fails if either is too small for a job.
bisect_children([First|Children], Weight, [First|Front]-FrontWeight, Back-BackWeight) :-
    First = _-node(sample(_, FirstWeight, _), _, _, _),
    take_half_weight(Children, Weight, FirstWeight, FrontWeight, Front, Back),
    BackWeight is Weight - FrontWeight,
    min(FrontWeight, BackWeight) > min_job_weight.

% Front is the prefix of Children that brings the running weight closest to half of Total.
take_half_weight(Children, Total, Weight0, Weight, Front, Back) :-
    (   Children = [Child|Tail],
        Child = _-node(sample(_, ChildWeight, _), _, _, _),
        2*Weight0 + ChildWeight < Total
    ->  Weight1 is Weight0 + ChildWeight,
        Front = [Child|FrontTail],
        take_half_weight(Tail, Total, Weight1, Weight, FrontTail, Back)
    ;   Weight = Weight0,
        Front = [],
        Back = Children
    ).
