:- module(pydt_node,
          [ node_weights/2, node_weight/2, leaf_label/2, leaf_correct_weight/3, sub_node/2,
            has_weight/1, node_condition/3, node_counts/2, count_reached_leaves/2,
            leaf_statements/2
          ]).
:- set_module(base(pydt_prelude)).
:- set_prolog_flag(optimise, true).
:- use_module(condition).
:- use_module(distribution).
:- reexport(statistics).
:- autoload(linear_output, [term_condition/2]).

/** <module> The nodes of a model, and the count trees that they are estimated from

    leaf(Label, Statistics, Output, Origin)
    split(Name, Statistics, Branches)   each branch(Outcome, Fraction, Child)
    first_match(Rules)                  each Conditions-Leaf; the last has no conditions

Statistics (statistics.pl) describes the training rows. A leaf is one of these:

| Model      | Label                  | Output                                            |
|------------|------------------------|---------------------------------------------------|
| classifier | a class                | the probability of each class, in schema order    |
| regression | the mean               | [Label], or an equation (linear_output.pl)        |
| ensemble   | the same as its Output | a list of integers, the points (combiner.pl)      |

Origin is `estimated` if the Output follows from the count tree's label and statistics. In a model
that was learned under a policy it is fixed(Numbers): the Output is stored, and the statements with
these Numbers (pl/policy/constraints.pl) decided it, or none did and Numbers is [].

A row takes the branch whose Outcome (condition.pl) its value meets. If the value is missing, it
takes each branch with that branch's Fraction, which is 1 for an Outcome that takes missing values
and 0 for its siblings. A rule's condition holds for a missing value only if its Outcome takes one.

Learners build, and files store, a *count tree*, which has nothing that estimation.pl adds:

    leaf(Prediction, Statistics)        fixed(Output, Numbers), an equation, or else the Label
    node(Name, Statistics, Branches)    each Outcome-Child, where a last Outcome may have `other`
*/

%!  node_weights(+Node, -Statistics) is det.
%   Node is a leaf or a split, of either kind of tree. A classifier's Statistics are class weights.
node_weights(Node, Weights) :-
    arg(2, Node, Weights).

%!  node_weight(+Node, -Weight:number) is det.
%   Weight is the total training weight at Node.
node_weight(Node, Weight) :-
    node_weights(Node, Weights),
    statistics_weight(Weights, Weight).

%!  has_weight(+Node) is semidet.
%   Training rows reach Node.
has_weight(Node) :-
    node_weight(Node, Weight),
    Weight > 0.

%!  leaf_label(+Leaf, -Label) is det.
leaf_label(leaf(Label, _, _, _), Label).

%!  leaf_statements(+Leaf, -Numbers:list(positive_integer)) is det.
%   The statements of a policy with these Numbers decided Leaf.
leaf_statements(leaf(_, _, _, Origin), Numbers) :-
    (   Origin = fixed(Listed) -> Numbers = Listed ; Numbers = [] ).

%!  leaf_correct_weight(+Classes:list, +Leaf, -Weight:number) is det.
%   Weight is that of Leaf's training rows whose class is its label.
leaf_correct_weight(Classes, leaf(Label, Weights, _, _), Weight) :-
    class_weight(Classes, Weights, Label, Weight).

%!  sub_node(?Node, +Root) is nondet.
%   Node is Root or one of its descendants, in preorder. Root may be a count tree.
sub_node(Node, Root) :-
    stack_node([Root], Node).

% An explicit stack makes each solution cost the same at any depth.
stack_node([Top|Stack0], Node) :-
    (   Node = Top
    ;   push_children(Top, Stack, Stack0),
        stack_node(Stack, Node)
    ).

push_children(split(_, _, Branches), Stack, Tail) => foldl(push_child(3), Branches, Stack, Tail).
push_children(node(_, _, Branches), Stack, Tail) => foldl(push_child(2), Branches, Stack, Tail).
push_children(first_match(Rules), Stack, Tail) => foldl(push_child(2), Rules, Stack, Tail).
push_children(_Leaf, Stack, Tail) => Stack = Tail.

push_child(ChildArgIndex, Branch, [Child|Tail], Tail) :-
    arg(ChildArgIndex, Branch, Child).

%!  count_reached_leaves(+Root, -Count:nonneg) is det.
%   Count leaves of Root, which may be a count tree, have training rows. A policy adds leaves that
%   have none, so under one every leaf counts but an unmarked, empty one for `other` categories.
count_reached_leaves(Root, Count) :-
    add_reached_leaves(root-Root, 0, Count).

add_reached_leaves(branch(Outcome, _, Node), Count0, Count) :-
    add_reached_leaves(Outcome-Node, Count0, Count).
add_reached_leaves(Outcome-Node, Count0, Count) :-
    (   \+ functor(Node, leaf, _)
    ->  arg(3, Node, Branches),
        foldl(add_reached_leaves, Branches, Count0, Count)
    ;   ( has_weight(Node) ; is_counted_without_rows(Outcome, Node) )
    ->  Count is Count0 + 1
    ;   Count = Count0
    ).

is_counted_without_rows(Outcome, Leaf) :-
    ( Leaf = leaf(fixed(_, Numbers), _) ; Leaf = leaf(_, _, _, fixed(Numbers)) ),
    \+ ( Numbers == [], known_outcome(Outcome, Known), functor(Known, other, _) ).

%!  node_condition(+Node, ?Name, ?Outcome) is nondet.
%   Node itself tests the condition Name-Outcome.
node_condition(split(Name, _, Branches), Name, Outcome) :-
    member(branch(Outcome, _, _), Branches).
node_condition(leaf(_, _, linear(_, Terms, _), _), Name, Outcome) :-
    member(Term, Terms),
    term_condition(Term, Name-Outcome).
node_condition(first_match(Rules), Name, Outcome) :-
    member(Conditions-_, Rules),
    member(Name-Outcome, Conditions).

%!  node_counts(+Root, -CountTree) is det.
%   The inverse of create_root/3.
node_counts(leaf(Label, Statistics, Output, Origin), leaf(Prediction, Statistics)) :-
    (   Origin = fixed(Numbers) -> Prediction = fixed(Output, Numbers)
    ;   Output = linear(_, _, _) -> Prediction = Output
    ;   Prediction = Label
    ).
node_counts(split(Name, Weights, Branches), node(Name, Weights, CountBranches)) :-
    maplist(branch_counts, Branches, CountBranches).

branch_counts(branch(Closed, _, Child), Outcome-CountTree) :-
    map_known_outcome(reopen_outcome, Closed, Outcome),
    node_counts(Child, CountTree).

reopen_outcome(Closed, Outcome) :-
    (   Closed = other(_) -> Outcome = other ; Outcome = Closed ).
