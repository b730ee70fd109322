:- module(pydt_training_tree, [convert_training_tree/4]).
:- set_module(base(pydt_prelude)).
:- use_module(split_outcomes).
:- use_module(training_node).

/** <module> A grown tree of binary tests on columns, as ensembles and regression trees use it */

:- meta_predicate convert_training_tree(+, 3, +, -).

%!  convert_training_tree(+Table, :DescribeNode, +TrainingNode, -CountTree) is det.
%   CountTree has the tests of TrainingNode, decoded for Table. For each node, call(DescribeNode,
%   Node, Statistics, Prediction) gives its statistics and, if it is a leaf, its prediction.
convert_training_tree(Table, DescribeNode, Node, Tree) :-
    call(DescribeNode, Node, Statistics, Prediction),
    (   training_node_shape(Node, split(Test, Subtrees))
    ->  test_outcomes(Table, Test, Name, Outcomes),
        maplist(convert_branch(Table, DescribeNode, Subtrees), Outcomes, Branches),
        Tree = node(Name, Statistics, Branches)
    ;   Tree = leaf(Prediction, Statistics)
    ).

convert_branch(Table, DescribeNode, Subtrees, Key-Outcome, Outcome-Tree) :-
    memberchk(Key-Subtree, Subtrees),
    convert_training_tree(Table, DescribeNode, Subtree, Tree).
