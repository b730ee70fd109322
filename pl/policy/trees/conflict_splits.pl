:- module(pydt_conflict_splits, [split_conflicts/5]).
:- set_module(base(pydt_prelude)).
:- use_module('../../model/node').
:- use_module('../guard_regions', [list_conditions/5]).
:- use_module(leaf_order).
:- use_module(tree_regions).

/** <module> Splitting the leaves that violate the leaf order

Two leaves often conflict in only a part of their regions, which has few training rows. Once that
part is a leaf of its own, isotonic regression can change it and keep the rest.
*/

%!  split_conflicts(+Box, +Directions:list, +Violated:list, +FittedTree, -Tree) is det.
%   Each leaf of FittedTree that isotonic regression changed is paired with its heaviest opposite
%   end among the Violated edges. Both are split: the lower by the inputs that precede some input of
%   the higher, and the higher by those that follow some input of the lower. A leaf is split at most
%   once, and leaves without rows are no reason to split. Tree needs a recount_tree/3.
split_conflicts(Box, Directions, Violated, Tree0, Tree) :-
    phrase(emit_leaf_boxes(Tree0, Box), Regions),
    compound_name_arguments(ByIndex, regions, Regions),
    findall(conflict(Index, Bound, Other),
            ( member(edge(Lower, Higher, _), Violated),
              member(Index-Bound-Other, [Lower-upper-Higher, Higher-lower-Lower]),
              arg(Index, ByIndex, leaf(fixed(_, [_|_]), _)-_) ),
            Candidates),
    select_heaviest_conflicts(ByIndex, Candidates, OfChanged),
    maplist(reverse_conflict, OfChanged, Reversed),
    select_heaviest_conflicts(ByIndex, Reversed, OfOpposite),
    append(OfChanged, OfOpposite, Unsorted),
    sort(1, @<, Unsorted, Conflicts),
    foldl(split_leaf(Directions, ByIndex), Regions, Subtrees, 1-Conflicts, _),
    replace_leaves(Tree0, Subtrees, Tree).

% In conflict(Index, Bound, Other), the leaf Other is an `upper` or `lower` Bound on the leaf Index.
reverse_conflict(conflict(Index, upper, Other), Reversed) =>
    Reversed = conflict(Other, lower, Index).
reverse_conflict(conflict(Index, lower, Other), Reversed) =>
    Reversed = conflict(Other, upper, Index).

% Conflicts has, for each Index among the Candidates, the one whose Other leaf is heaviest.
select_heaviest_conflicts(ByIndex, Candidates, Conflicts) :-
    convlist(weigh_conflict(ByIndex), Candidates, Weighted),
    sort(1, @>=, Weighted, Descending),
    pairs_values(Descending, ByWeight),
    sort(1, @<, ByWeight, Conflicts).

% Fails unless both leaves have rows.
weigh_conflict(ByIndex, Conflict, Weight-Conflict) :-
    Conflict = conflict(Index, _, Other),
    arg(Index, ByIndex, Leaf-_),
    arg(Other, ByIndex, OtherLeaf-_),
    maplist(has_weight, [Leaf, OtherLeaf]),
    node_weight(OtherLeaf, Weight).

% Emits Leaf-Box for each leaf, where Box is `none` if no input reaches it.
emit_leaf_boxes(leaf(Prediction, Statistics), Box) -->
    [leaf(Prediction, Statistics)-Box].
emit_leaf_boxes(node(Name, _, Branches), Box) -->
    foldl(emit_branch_boxes(Box, Name, Branches), Branches).

emit_branch_boxes(Box0, Name, Branches, Outcome-Child) -->
    { (   enter_branch(Name, Branches, Outcome, Box0, Entered) -> Box = Entered ; Box = none ) },
    emit_leaf_boxes(Child, Box).

split_leaf(Directions, ByIndex, Leaf-Box, Subtree, Index-Conflicts0, Next-Conflicts) :-
    Next is Index + 1,
    (   Conflicts0 = [conflict(Index, Bound, Other)|Conflicts]
    ->  arg(Other, ByIndex, _-OtherBox),
        list_conditions(OtherBox, [], Directions, Bound, Conditions),
        split_by_conditions(Box, Conditions, Leaf, Leaf, Subtree)
    ;   Subtree-Conflicts = Leaf-Conflicts0
    ).
