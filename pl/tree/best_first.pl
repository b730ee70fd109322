:- module(pydt_best_first, [grow_best_first/3]).
:- set_module(base(pydt_inline)).
:- use_module(library(heaps)).
:- use_module('../util/progress').
:- use_module('../data/sample').
:- use_module(grower).
:- use_module(splitter).
:- use_module(training_node).
:- autoload('../criterion/squared_error', [compute_absolute_gain/3]).

/** <module> Best-first order for the grower's binary splits, up to `max_leaves` leaves

A heap holds the leaves that can be split, by descending gain and then by age. Each leaf is
plan(Leaf, Split), where Split is bound to split(Test, Branches) if its turn comes.

The observer receives the grower's events; stopped(Node, max_leaves(Count)) for the branches of the
last split; expanded(Node, Step, Gain) for the split numbered Step; and unexpanded(Node, Gain) for
each leaf that is left in the heap.
*/

%!  grow_best_first(+Nodes:list(pair), +Settings:dict, -Branches:list(pair)) is det.
%   Branches has Key-Subtree for each Key-Node, with Settings.max_leaves leaves in all or fewer.
grow_best_first(Nodes, Settings, Branches) :-
    length(Nodes, LeafCount),
    empty_heap(Heap0),
    foldl(add_leaf(LeafCount, Settings), Nodes, Plans, Heap0-0, Heap-_),
    expand_leaves(Heap, LeafCount, Settings),
    maplist(build_branch, Plans, Branches).

% Adds Node, of a tree that now has LeafCount leaves, to the heap unless it must remain a leaf.
add_leaf(LeafCount, Settings, Key-Node, Key-plan(Leaf, Split), Heap0-Index0, Heap-Index) :-
    Index is Index0 + 1,
    node_sample(Node, Sample),
    create_training_leaf(Sample, Settings, Leaf),
    get_dict(max_leaves, Settings, MaxLeaves),
    (   LeafCount >= MaxLeaves
    ->  notify_observer(Settings, stopped(Node, max_leaves(MaxLeaves))),
        Heap = Heap0
    ;   choose_split(Node, Leaf, Settings, Choice)
    ->  Choice = choice(_, _, Gain, _),
        (   is_numeric_sample(Sample)
        ->  compute_absolute_gain(Sample, Gain, AbsoluteGain),
            Priority is -AbsoluteGain
        ;   Priority is -float(Gain)
        ),
        add_to_heap(Heap0, Priority-LeafCount-Index, Choice-Split, Heap)
    ;   Heap = Heap0
    ).

% Each leaf is an equal part of the progress report, and those never grown count at the end.
expand_leaves(Heap0, LeafCount, Settings) :-
    _{max_leaves: MaxLeaves, root_weight: RootWeight, progress_counter: Counter} :< Settings,
    (   LeafCount < MaxLeaves,
        get_from_heap(Heap0, _, choice(Node, Test, Gain, InnerSettings)-Split, Heap1)
    ->  notify_observer(Settings, expanded(Node, LeafCount, Gain)),
        split_node(Test, Node, Settings, Children),
        Split = split(Test, Plans),
        NewLeafCount is LeafCount + 1,
        foldl(add_leaf(NewLeafCount, InnerSettings), Children, Plans, Heap1-0, Heap-_),
        advance_progress(Counter, RootWeight/MaxLeaves),
        expand_leaves(Heap, NewLeafCount, Settings)
    ;   heap_to_list(Heap0, Remaining),
        forall(member(_-(choice(Node, _, Gain, _)-_), Remaining),
               notify_observer(Settings, unexpanded(Node, Gain))),
        advance_progress(Counter, RootWeight*(MaxLeaves - LeafCount + 1)/MaxLeaves)
    ).

build_branch(Key-plan(Leaf, Split), Key-Subtree) :-
    (   var(Split)
    ->  Subtree = Leaf
    ;   Split = split(Test, Plans),
        maplist(build_branch, Plans, Branches),
        create_training_split(Leaf, Test, Branches, Subtree)
    ).
