:- module(pydt_tree_regions,
          [ split_by_conditions/5, list_branch_boxes/4, enter_branch/5, have_same_keys/4,
            find_reachable_leaf/4, count_leaves/2
          ]).
:- set_module(base(pydt_prelude)).
:- use_module('../../data/schema').
:- use_module('../../model/condition').
:- use_module('../../reason/boxes/box').

/** <module> Restricting and splitting count trees by regions of the inputs

Every split of these trees has an outcome for missing values (pl/model/node.pl). A leaf is any term
but node/3, and is copied as it is. A new split has the statistics `uncounted`, so a finished tree
needs recount_tree/3. A Box (pl/reason/boxes/box.pl) has the inputs that reach the root.
*/

:- meta_predicate have_same_keys(2, +, +, +).

%!  count_leaves(+Tree, -Count:positive_integer) is det.
%   Count includes the leaves without training rows.
count_leaves(Tree, Count) :-
    add_leaf_count(root-Tree, 0, Count).

add_leaf_count(_-Tree, Count0, Count) :-
    (   Tree = node(_, _, Branches)
    ->  foldl(add_leaf_count, Branches, Count0, Count)
    ;   Count is Count0 + 1
    ).

%!  list_branch_boxes(+Box, +Name, +Branches:list(pair), -Reached:list) is det.
%   Reached has reached(Outcome, BranchBox, Child) for each of the Branches of a split on Name that
%   an input of Box can take.
list_branch_boxes(Box, Name, Branches, Reached) :-
    convlist(restrict_to_branch(Box, Name, Branches), Branches, Reached).

restrict_to_branch(Box0, Name, Branches, Outcome-Child, reached(Outcome, Box, Child)) :-
    enter_branch(Name, Branches, Outcome, Box0, Box).

%!  enter_branch(+Name, +Branches:list(pair), +Outcome, +Box0, -Box) is semidet.
%   Box has the inputs of Box0 that take the branch with Outcome, among the Branches of a split on
%   Name. Fails if there are none.
enter_branch(Name, Branches, Outcome, Box0, Box) :-
    close_outcome(Branches, Outcome, Closed),
    restrict_box(Name-Closed, Box0, Box).

%!  find_reachable_leaf(+Tree, +Box0, -Box, -Leaf) is nondet.
%   The inputs of Box, a non-empty subset of Box0, reach this Leaf of Tree.
find_reachable_leaf(Tree, Box0, Box, Leaf) :-
    (   Tree = node(Name, _, Branches)
    ->  member(Outcome-Child, Branches),
        enter_branch(Name, Branches, Outcome, Box0, Box1),
        find_reachable_leaf(Child, Box1, Box, Leaf)
    ;   Leaf-Box = Tree-Box0
    ).

%!  have_same_keys(:GetKey, +Box, +First, +Second) is semidet.
%   The two trees give each input of Box the same Key of call(GetKey, Prediction, Key).
have_same_keys(GetKey, Box, First, Second) :-
    forall(( find_reachable_leaf(First, Box, LeafBox, leaf(Prediction, _)),
             call(GetKey, Prediction, Key),
             find_reachable_leaf(Second, LeafBox, _, leaf(OtherPrediction, _)) ),
           ( call(GetKey, OtherPrediction, OtherKey), OtherKey == Key )).

%!  split_by_conditions(+Box, +Conditions:list(pair), +Inside, +Outside, -Tree) is det.
%   Tree is the tree Inside for the inputs of Box that meet all the Conditions, which it tests in
%   this order, and the tree Outside for the others. It has no branch that Box cannot reach.
split_by_conditions(Box, Conditions, Inside, Outside, Tree) :-
    (   foldl(restrict_box, Conditions, Box, _)
    ->  reverse(Conditions, Reversed),
        foldl(create_test(Box, Outside), Reversed, Inside, Unrestricted)
    ;   Unrestricted = Outside
    ),
    restrict_tree(Box, Unrestricted, Tree).

create_test(Box, Outside, Name-Outcome, Inside, Tree) :-
    (   takes_missing(Outcome) -> Side = true ; Side = false ),
    known_outcome(Outcome, Known),
    box_attribute(Box, Name, Attribute, _),
    partition_values(Attribute, Known, Side, Test),
    instantiate_test(Name, Inside-Outside, Test, Tree).

instantiate_test(_, Inside-_, true, Tree) => Tree = Inside.
instantiate_test(_, _-Outside, false, Tree) => Tree = Outside.
instantiate_test(Name, Subtrees, Test, Tree) =>
    pairs_keys_values(Test, Outcomes, Tests),
    maplist(instantiate_test(Name, Subtrees), Tests, Children),
    pairs_keys_values(Branches, Outcomes, Children),
    Tree = node(Name, uncounted, Branches).

% A Test is `true`, `false` or a list of Outcome-Test. It is true for the values of Attribute that
% meet the outcome Known, and gives MissingSide for a missing value.
partition_values(_, is_missing, _, Test) =>
    Test = [is_missing-true, not_missing-false].
partition_values(_, not_missing, _, Test) =>
    Test = [is_missing-false, not_missing-true].
partition_values(_, at_most(Threshold), MissingSide, Test) =>
    route_missing(MissingSide, [at_most(Threshold)-true, above(Threshold)-false], Test).
partition_values(_, above(Threshold), MissingSide, Test) =>
    route_missing(MissingSide, [at_most(Threshold)-false, above(Threshold)-true], Test).
partition_values(Attribute, Known, MissingSide, Test) =>
    attribute_values(Attribute, Values),
    outcome_filter(Known, Filter),
    partition(Filter, Values, Included, Excluded),
    (   ( Included == [] -> Side = false ; Excluded == [], Side = true )
    ->  Test = [is_missing-MissingSide, not_missing-Side]
    ;   is_ordinal(Attribute)
    ->  partition_ordinal_values(Attribute, Filter, MissingSide, Values, Test)
    ;   list_smaller_group(Included-true, Excluded-false, Branches),
        route_missing(MissingSide, Branches, Test)
    ).

% Only the smaller group is listed, so a split does not grow with the number of categories.
list_smaller_group(First-FirstSide, Second-SecondSide, Branches) :-
    length(First, FirstCount),
    length(Second, SecondCount),
    (   FirstCount > SecondCount
    ->  list_smaller_group(Second-SecondSide, First-FirstSide, Branches)
    ;   values_outcome(First, Listed),
        (   Second = [Only] -> Remaining = equal(Only) ; Remaining = other ),
        Branches = [Listed-FirstSide, Remaining-SecondSide]
    ).

% An ordinal attribute is split only by thresholds: one wherever Filter changes along the Values.
partition_ordinal_values(Attribute, Filter, MissingSide, [Value|Values], Test) :-
    (   call(Filter, Value) -> Side = true ; Side = false ),
    (   Values = [Next|_]
    ->  partition_ordinal_values(Attribute, Filter, MissingSide, Values, Higher),
        (   ( call(Filter, Next) -> Side == true ; Side == false )
        ->  Test = Higher
        ;   ordinal_outcomes(Attribute, Value, AtMost, Above),
            route_missing(MissingSide, [AtMost-Side, Above-Higher], Test)
        )
    ;   Test = Side
    ).

route_missing(MissingSide, [First-FirstTest, Second-SecondTest], Test) :-
    (   FirstTest == MissingSide
    ->  Test = [or_missing(First)-FirstTest, Second-SecondTest]
    ;   Test = [First-FirstTest, or_missing(Second)-SecondTest]
    ).

% Tree is equivalent to Tree0 on Box, and an input of Box reaches each of its branches.
restrict_tree(Box, Tree0, Tree) :-
    (   Tree0 = node(Name, Statistics, Branches0)
    ->  list_branch_boxes(Box, Name, Branches0, Reached0),
        maplist(restrict_child, Reached0, Reached),
        create_split(Box, Name-Statistics, Branches0, Reached, Tree)
    ;   Tree = Tree0
    ).

restrict_child(reached(Outcome, Box, Child0), reached(Outcome, Box, Child)) :-
    restrict_tree(Box, Child0, Child).

% Tree is a valid split with only the Reached ones of the Original branches, or the only child.
create_split(Box, Name-Statistics, Original, Reached, Tree) :-
    (   Reached = [reached(_, _, Only)]
    ->  Tree = Only
    ;   select(reached(or_missing(_), MissingBox, Missing), Reached, Others),
        \+ box_admits(MissingBox, Name-not_missing)
    ->  create_split(Box, Name-Statistics, Original, Others, Known),
        Tree = node(Name, Statistics, [is_missing-Missing, not_missing-Known])
    ;   same_length(Original, Reached)
    ->  maplist(reached_branch, Reached, Branches),
        Tree = node(Name, Statistics, Branches)
    ;   maplist(reached_branch, Reached, Branches0),
        cover_all_values(Branches0, Branches),
        Tree = node(Name, Statistics, Branches)
    ).

reached_branch(reached(Outcome, _, Child), Outcome-Child).

% The last branch also takes the categories, and any missing value, of the removed branches.
cover_all_values(Branches0, Branches) :-
    once(append(Listed, [_-Child], Branches0)),
    (   member(Outcome-_, Listed), takes_missing(Outcome)
    ->  Last = other
    ;   Last = or_missing(other)
    ),
    append(Listed, [Last-Child], Branches).
