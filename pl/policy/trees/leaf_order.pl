:- module(pydt_leaf_order, [list_leaf_edges/4, list_leaves/2, replace_leaves/3]).
:- set_module(base(pydt_prelude)).
:- set_prolog_flag(optimise, true).
:- use_module('../../data/value_table', [is_at_most/2]).
:- use_module('../../model/condition').
:- use_module('../../reason/boxes/box').
:- use_module('../../reason/boxes/value_sets', [compile_outcomes/4]).

/** <module> The partial order that monotone attributes put on the leaves of a tree

Leaves are indexed from 1, in preorder. In edge(Lower, Higher, Number), an input moves from the leaf
Lower directly to the leaf Higher when only one attribute changes, along the direction
(directions.pl) of the statement Number. Other attributes may be missing. A tree is monotone if and
only if its output falls along no edge.

Such a move crosses the threshold of one split. So the edges are found by walking the two subtrees
of each monotone split together, and only where their inputs overlap.
*/

%!  list_leaves(+CountTree, -Leaves:list) is det.
list_leaves(Tree, Leaves) :-
    substitute_leaves(Tree, Tree, Leaves-Leaves, []-[]).

%!  replace_leaves(+CountTree0, +Subtrees:list, -CountTree) is det.
%   CountTree has the Subtrees in place of the list_leaves/2 of CountTree0.
replace_leaves(Tree0, Subtrees, Tree) :-
    substitute_leaves(Tree0, Tree, _-Subtrees, []-[]).

substitute_leaves(leaf(Prediction, Statistics), New, [leaf(Prediction, Statistics)|Olds]-[New|News],
                  Olds-News).
substitute_leaves(node(Name, Statistics, Branches0), node(Name, Statistics, Branches)) -->
    foldl(substitute_branch_leaves, Branches0, Branches).

substitute_branch_leaves(Outcome-Tree0, Outcome-Tree) -->
    substitute_leaves(Tree0, Tree).

%!  list_leaf_edges(+Box, +Directions:list, +CountTree, -Edges:ordset) is det.
%   Box is the schema_box/2 of the table. Edges have no cycle, provided that the values that reach
%   each branch of a split on a monotone nominal attribute are consecutive in its order.
list_leaf_edges(Box, Directions, Tree, Edges) :-
    index_tree(Tree, Box, Indexed, 1, _),
    findall(Edge, find_edge(Indexed, Directions, Box, Edge), Unsorted),
    sort(Unsorted, Edges).

% Indexed has the index of each leaf, and test(Name, Branches) with compiled outcomes for a split.
index_tree(leaf(_, _), _, Index, Index, Next) :-
    Next is Index + 1.
index_tree(node(Name, _, CountBranches), Box, test(Name, Branches), Index, Next) :-
    pairs_keys_values(CountBranches, Open, Subtrees),
    maplist(close_outcome(CountBranches), Open, Closed),
    box_attribute(Box, Name, _, Encoding),
    compile_outcomes(Encoding, Closed, Outcomes, _),
    foldl(index_subtree(Box), Subtrees, Children, Index, Next),
    pairs_keys_values(Branches, Outcomes, Children).

index_subtree(Box, Tree, Indexed, Index, Next) :-
    index_tree(Tree, Box, Indexed, Index, Next).

find_edge(test(Name, Branches), Directions, Box, Edge) :-
    (   memberchk(direction(Name, Order, Number), Directions),
        find_boundary(Order, Name, Branches, Box, Before-After),
        select_child(Before, Branches, LowerTree),
        select_child(After, Branches, HigherTree),
        LowerTree \== HigherTree,
        reach_leaf(LowerTree, Name-Before, Box, LowerBox, Lower),
        reach_leaf(HigherTree, Name-After, LowerBox, _, Higher),
        Edge = edge(Lower, Higher, Number)
    ;   member(Outcome-Child, Branches),
        Child = test(_, _),
        restrict_box(Name-Outcome, Box, ChildBox),
        find_edge(Child, Directions, ChildBox, Edge)
    ).

% Before and After are two values of Box that are consecutive in Order. Each is at(Threshold),
% just_above(Threshold) or category(Mask).
find_boundary(ascending, Name, [Outcome-_|_], Box, at(Threshold)-just_above(Threshold)) :-
    outcome_threshold(Outcome, Threshold),
    box_admits(Box, Name-at_most(Threshold)),
    box_admits(Box, Name-above(Threshold)).
find_boundary(descending, Name, Branches, Box, Before-After) :-
    find_boundary(ascending, Name, Branches, Box, After-Before).
find_boundary([First|Others], Name, _, Box, category(Before)-category(After)) :-
    box_attribute(Box, Name, _, Encoding),
    findall(Mask,
            ( member(Value, [First|Others]),
              compile_outcomes(Encoding, [equal(Value)], [mask(Mask)], _),
              box_admits(Box, Name-mask(Mask)) ),
            Masks),
    nextto(Before, After, Masks).

select_child(Value, Branches, Child) :-
    once(( member(Outcome-Child, Branches), takes_value(Value, Outcome) )).

takes_value(category(Bit), mask(Mask)) :-
    Bit /\ Mask =\= 0.
takes_value(at(Threshold), Outcome) :-
    outcome_holds(Outcome, Threshold).
takes_value(just_above(Threshold), Outcome) :-
    known_outcome(Outcome, Known),
    (   Known = at_most(Limit) -> \+ is_at_most(Limit, Threshold) ; Known \== is_missing ).

% The inputs of Box, a subset of Box0, reach the leaf Index if the attribute Moved has this Value.
reach_leaf(Tree, Moved-Value, Box0, Box, Index) :-
    (   Tree = test(Name, Branches)
    ->  (   Name == Moved
        ->  select_child(Value, Branches, Child),
            Box1 = Box0
        ;   member(Outcome-Child, Branches),
            restrict_box(Name-Outcome, Box0, Box1)
        ),
        reach_leaf(Child, Moved-Value, Box1, Box, Index)
    ;   Index = Tree,
        Box = Box0
    ).
