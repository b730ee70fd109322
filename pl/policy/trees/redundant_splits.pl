:- module(pydt_redundant_splits, [simplify_split/3]).
:- set_module(base(pydt_prelude)).
:- use_module('../../data/schema').
:- use_module('../../model/condition').
:- use_module('../../model/node', [sub_node/2]).
:- use_module('../../reason/boxes/box').
:- use_module(tree_regions).

/** <module> Removing the splits and branches that guards have made redundant

No output changes. Each leaf has a fixed/2 prediction, and the result needs recount_tree/3.
*/

%!  simplify_split(+Box, +Split, -Tree) is det.
%   Tree is equivalent to the node/3 Split on Box. Identical siblings share a branch,
%   and a subtree replaces a binary split if it would give the other side's predictions anyway.
simplify_split(Box, node(Name, Statistics, Branches0), Tree) :-
    box_attribute(Box, Name, Attribute, _),
    merge_equal_siblings(Attribute, Branches0, Branches),
    (   Branches = [_-Only]
    ->  Tree = Only
    ;   Branches = [_, _],
        list_branch_boxes(Box, Name, Branches, Reached),
        permutation(Reached, [reached(_, _, Kept), reached(_, OtherBox, Other)]),
        have_same_keys(=, OtherBox, Other, Kept)
    ->  Tree = Kept
    ;   Tree = node(Name, Statistics, Branches)
    ).

% A merged branch has the index of its last member, so that `other` stays last.
merge_equal_siblings(Attribute, Branches0, Branches) :-
    foldl(key_by_subtree, Branches0, Keyed, 1, _),
    keysort(Keyed, Sorted),
    group_pairs_by_key(Sorted, Groups),
    pairs_values(Groups, MemberLists),
    foldl(merge_group(Attribute), MemberLists, Indexed, []),
    keysort(Indexed, Ordered),
    pairs_values(Ordered, Branches).

key_by_subtree(Outcome-Child, Key-(Index-(Outcome-Child)), Index, NextIndex) :-
    NextIndex is Index + 1,
    (   Child = leaf(fixed(Output, _), _) -> Key = Output ; Key = Child ).

merge_group(Attribute, Members, Indexed, Tail) :-
    pairs_values(Members, Branches),
    pairs_keys_values(Branches, Outcomes, Subtrees),
    (   Members = [_, _|_], merge_subtrees(Subtrees, Merged)
    ->  last(Members, Index-_),
        unite_outcomes(Attribute, Outcomes, Outcome),
        Indexed = [Index-(Outcome-Merged)|Tail]
    ;   append(Members, Tail, Indexed)
    ).

% Fails unless the policy decided one of the leaves, so that the data's own branches stay apart.
merge_subtrees([First|Others], Merged) :-
    findall(Number,
            ( member(Subtree, [First|Others]),
              sub_node(leaf(fixed(_, Listed), _), Subtree),
              member(Number, Listed) ),
            AllNumbers),
    sort(AllNumbers, Numbers),
    Numbers \== [],
    (   First = leaf(fixed(Output, _), _) -> Merged = leaf(fixed(Output, Numbers), uncounted)
    ;   Merged = First
    ).

% Both outcomes of a threshold or of a test for a missing value unite to `other`.
unite_outcomes(Attribute, Outcomes, Outcome) :-
    maplist(known_outcome, Outcomes, KnownOutcomes),
    (   maplist(outcome_values, KnownOutcomes, Lists)
    ->  append(Lists, Unordered),
        outcome_filter(among(Unordered), IsListed),
        attribute_values(Attribute, AllValues),
        include(IsListed, AllValues, Values),
        Known = among(Values)
    ;   Known = other
    ),
    (   include(takes_missing, Outcomes, []) -> Outcome = Known ; Outcome = or_missing(Known) ).
