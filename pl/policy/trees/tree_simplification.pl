:- module(pydt_tree_simplification, [simplify_fitted_tree/5]).
:- set_module(base(pydt_prelude)).
:- use_module('../../model/node').
:- use_module(tree_regions).

/** <module> Removing the splits that isotonic regression has left with nothing to decide

A split is redundant if the subtree of one branch would give the inputs of the other branches the
same key, such as a label. That subtree then replaces it. This merges sibling leaves, and also
consecutive ranges of one attribute.
*/

:- meta_predicate simplify_fitted_tree(2, +, +, +, -).

%!  simplify_fitted_tree(:GetKey, +Box, +Root:oneof([movable,forced]), +FixedTree, -Tree) is det.
%   call(GetKey, Prediction, Key) gives the key of a leaf. Tree gives each input of Box the same key
%   as FixedTree, unless it reached a leaf that neither rows nor a statement decided. Tree needs a
%   recount_tree/3.
simplify_fitted_tree(GetKey, Box, Root, Tree0, Tree) :-
    (   Tree0 = node(Name, Statistics, Branches0)
    ->  maplist(simplify_branch(GetKey, Box, Name, Branches0), Branches0, Branches, Regions),
        include(is_decided, Regions, Decided),
        (   Root == movable, find_replacement(GetKey, Decided, Regions, Replacement)
        ->  Tree = Replacement
        ;   Tree = node(Name, Statistics, Branches)
        )
    ;   Tree = Tree0
    ).

% Box is `none` if no input takes the branch.
simplify_branch(GetKey, Box0, Name, Branches, Outcome-Child0, Outcome-Child, Child-Box) :-
    (   enter_branch(Name, Branches, Outcome, Box0, Box)
    ->  simplify_fitted_tree(GetKey, Box, movable, Child0, Child)
    ;   Child-Box = Child0-none
    ).

find_replacement(_, [], [Replacement-_|_], Replacement).
find_replacement(GetKey, Decided, _, Replacement) :-
    select(Replacement-_, Decided, Others),
    forall(member(Other-Box, Others), have_same_keys(GetKey, Box, Other, Replacement)).

is_decided(Tree-Box) :-
    Box \== none,
    (   Tree = leaf(fixed(_, []), _) -> has_weight(Tree) ; true ).
