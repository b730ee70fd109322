:- module(pydt_training_node,
          [ create_training_leaf/3, create_training_split/4, sample_statistics/2, evaluate_leaf/5,
            training_node_shape/2, training_node_test/2, select_branch/4, training_node_tree/5,
            key_outcome/3, notify_observer/2
          ]).
:- set_module(base(pydt_inline)).
:- set_prolog_flag(optimise, true).
:- use_module('../data/sample').
:- reexport('../data/sample', [class_weights/3]).
:- use_module('../criterion/criterion').
:- autoload(cost_loss, [evaluate_leaf_cost/5]).

/** <module> A tree while it is being learned

    training_node(Statistics, Loss, Estimate, Shape)
    statistics(RowCount, Weight, Counts)

Statistics describes the rows at the node, with Class-Weight in Counts for each class present, or
the sums of a numeric sample. Loss is the subtree's training loss as it was grown, and Estimate is
the pruner's estimate of its loss as it now stands. Shape is `leaf`, or split(Test, Branches) with
Key-TrainingNode for each branch that rows reach. Only the splitter interprets tests and keys.
*/

:- meta_predicate training_node_tree(+, +, +, 3, -).

pydt_inline:inline(pydt_training_node:notify_observer(_, _)).

%!  create_training_leaf(+Sample, +Settings:dict, -Leaf) is det.
create_training_leaf(Sample, Settings, training_node(Statistics, Loss, Estimate, leaf)) :-
    sample_statistics(Sample, Statistics),
    Statistics = statistics(_, Weight, Counts),
    evaluate_leaf(Settings, Weight, Counts, Loss, Estimate).

%!  sample_statistics(+Sample, ?Statistics) is semidet.
sample_statistics(Sample, statistics(RowCount, Weight, Counts)) :-
    Sample = sample(Rows, Weight, _),
    bits_count(Rows, RowCount),
    sample_counts(Sample, Counts).

%!  evaluate_leaf(+Settings:dict, +Weight:number, +Counts:list(pair), -Loss, -Estimate) is det.
%   Loss is the training loss of a leaf with these Class-Weight pairs: the criterion's, or any
%   `cost_loss`. Estimate is the pruner's estimate of it on unseen rows, or Loss if there is none.
evaluate_leaf(Settings, Weight, Counts, Loss, Estimate) :-
    (   get_dict(cost_loss, Settings, cost_loss(Multipliers, _, _))
    ->  class_weights(Multipliers, Counts, Weights),
        evaluate_leaf_cost(Settings, Weight, Weights, Loss, Estimate)
    ;   get_dict(criterion, Settings, Criterion),
        leaf_loss(Criterion, Weight, Counts, Loss),
        get_dict(pruner, Settings, Pruner),
        (   Pruner == none
        ->  Estimate = Loss
        ;   Pruner:estimate_loss(Settings, Weight, Loss, Estimate)
        )
    ).

%!  create_training_split(+Leaf, +Test, +Branches:list(pair), -Split) is det.
%   Split replaces Leaf with Test, and has the summed loss and estimate of the Branches.
create_training_split(training_node(Statistics, _, _, _), Test, Branches,
                      training_node(Statistics, Loss, Estimate, split(Test, Branches))) :-
    sum_branch_losses(Branches, 0, Loss, 0, Estimate).

sum_branch_losses([], Loss, Loss, Estimate, Estimate).
sum_branch_losses([_-training_node(_, BranchLoss, BranchEstimate, _)|Branches],
                  Loss0, Loss, Estimate0, Estimate) :-
    Loss1 is Loss0 + BranchLoss,
    Estimate1 is Estimate0 + BranchEstimate,
    sum_branch_losses(Branches, Loss1, Loss, Estimate1, Estimate).

%!  training_node_shape(?TrainingNode, ?Shape) is det.
training_node_shape(training_node(_, _, _, Shape), Shape).

%!  training_node_test(+TrainingNode, -Test) is nondet.
%   Test is a test of TrainingNode or of a descendant, in preorder.
training_node_test(training_node(_, _, _, split(RootTest, Branches)), Test) :-
    (   Test = RootTest
    ;   member(_-Subtree, Branches),
        training_node_test(Subtree, Test)
    ).

%!  select_branch(+Key, +Branches0:list(pair), -Subtree, -Branches:list(pair)) is det.
%   Subtree is the one with Key in Branches0, or an empty leaf. Branches has those for later keys.
select_branch(Key, Branches0, Subtree, Branches) :-
    (   Branches0 = [Key-First|Tail]
    ->  Subtree = First,
        Branches = Tail
    ;   Branches = Branches0,
        (   memberchk(Key-Found, Branches0)
        ->  Subtree = Found
        ;   Subtree = training_node(statistics(0, 0, []), 0, 0, leaf)
        )
    ).

%!  notify_observer(+Settings:dict, +Event) is det.
%   Calls Settings.observer, unless it is `none`, with an Event that grower.pl lists.
notify_observer(Settings, Event) :-
    get_dict(observer, Settings, Observer),
    (   Observer == none -> true ; call(Observer, Event) ).

%!  training_node_tree(+TrainingNode, +Criterion, +Classes:list, :Describe, -Tree) is det.
%   Tree is the count tree of TrainingNode, with the leaf labels of Criterion. call(Describe, Test,
%   Name, Outcomes) gives a test's attribute and outcomes, as test_outcomes/4 does.
training_node_tree(TrainingNode, Criterion, Classes, Describe, Tree) :-
    convert_subtree(TrainingNode, context(Criterion, Classes, Describe), Tree).

convert_subtree(training_node(statistics(_, _, Counts), _, _, Shape), Context, Tree) :-
    Context = context(Criterion, Classes, Describe),
    class_weights(Classes, Counts, Weights),
    (   Shape = split(Test, Subtrees)
    ->  call(Describe, Test, Name, Outcomes),
        list_outcomes(Outcomes, Subtrees, KeyedOutcomes),
        foldl(convert_branch(Context, Weights), KeyedOutcomes, Branches, Subtrees, _),
        Tree = node(Name, Weights, Branches)
    ;   leaf_label(Criterion, Classes, Weights, Label),
        Tree = leaf(Label, Weights)
    ).

% A branch that no row reaches becomes a leaf with its parent's label.
convert_branch(Context, ParentWeights, Key-Outcome, Outcome-Tree, Subtrees0, Subtrees) :-
    (   Subtrees0 = [Key-Subtree|Subtrees]
    ->  convert_subtree(Subtree, Context, Tree)
    ;   Subtrees = Subtrees0,
        Context = context(Criterion, Classes, _),
        leaf_label(Criterion, Classes, ParentWeights, Label),
        class_weights(Classes, [], Zeros),
        Tree = leaf(Label, Zeros)
    ).

% Lists Key-Outcome for each branch. In a split by value, the values that no row has share `other`.
list_outcomes(Outcomes, Subtrees, KeyedOutcomes) :-
    (   Outcomes = values(ByCode, MissingKey)
    ->  pairs_keys(Subtrees, Reached),
        (   functor(ByCode, _, Count), length(Reached, Count), MissingKey \== other
        ->  Unsorted = Reached
        ;   Unsorted = [other|Reached]
        ),
        (   MissingKey == none -> sort(Unsorted, Keys) ; sort([MissingKey|Unsorted], Keys) ),
        maplist(key_outcome(Outcomes), Keys, Listed),
        pairs_keys_values(KeyedOutcomes, Keys, Listed)
    ;   KeyedOutcomes = Outcomes
    ).

%!  key_outcome(+Outcomes, +Key, -Outcome) is det.
%   Outcome is that of the branch Key, among the Outcomes that test_outcomes/4 gives.
key_outcome(Outcomes, Key, Outcome) :-
    (   Outcomes = values(ByCode, MissingKey)
    ->  (   Key == other
        ->  Known = other
        ;   Index is Key + 1,
            arg(Index, ByCode, Value),
            Known = equal(Value)
        ),
        (   Key == MissingKey -> Outcome = or_missing(Known) ; Outcome = Known )
    ;   memberchk(Key-Outcome, Outcomes)
    ).
