:- module(pydt_monotone_tree, [enforce_directions/4]).
:- set_module(base(pydt_prelude)).
:- set_prolog_flag(optimise, true).
:- use_module('../../data/table').
:- use_module('../../model/distribution').
:- use_module('../../model/node').
:- use_module('../../reason/boxes/box').
:- use_module('../../tree/options', [learning_option/3]).
:- use_module(conflict_splits).
:- use_module('../fixed_outputs').
:- use_module(leaf_order).
:- use_module(missing_routes).
:- use_module('../monotone_outputs').
:- use_module(tree_regions, [count_leaves/2]).
:- use_module(tree_simplification).
:- use_module(tree_statistics).

/** <module> Making a pruned tree monotone

Its outputs are fitted over the leaf order, and the splits that this makes redundant are removed,
until none is left. Before that, leaves that conflict are split, if that lowers the training cost by
enough to pay for the new leaves.

The Problem is a dict of what these steps share. Its `box` has no missing value of the `complete`
attributes, which have none in training: missing_routes.pl routes those last. Its `goal` is `labels`
if leaves with one label may merge, and `outputs` if the tree is for its probabilities or numbers.
*/

leaf_penalty(0.5).              % in errors of the smallest cost
max_split_rounds(4).
max_resplit_leaves(200).        % a larger tree gets only one round, which limits the time

%!  enforce_directions(+Table, +Settings:dict, +CountTree, -FixedTree) is det.
%   FixedTree is monotone in the directions of Table's constraints, which must have one.
enforce_directions(Table, Settings, Tree0, Tree) :-
    create_problem(Table, Settings, Problem),
    fit_tree(Problem, Tree0, Fit0),
    (   allows_conflict_splits(Problem) -> max_split_rounds(RoundCount) ; RoundCount = 0 ),
    simplify_fit(Problem, Fit0, Simplified),
    improve_by_splits(RoundCount, Problem, Fit0, Simplified, fit(_, _, Tree1)),
    route_missing_values(Problem, Tree1, Tree).

create_problem(Table, Settings, Problem) :-
    table_schema(Table, Schema),
    table_constraints(Table, Constraints),
    create_estimator(Schema, Settings, Estimator),
    create_output_order(Estimator, Constraints, OutputOrder),
    findall(Name, find_complete_attribute(Table, Name), Complete),
    schema_box(Schema, FullBox),
    foldl(exclude_missing, Complete, FullBox, Box),
    (   get_dict(collapse, Settings, true), get_dict(orders_probability, Constraints, false)
    ->  Goal = labels
    ;   Goal = outputs
    ),
    get_dict(directions, Constraints, Directions),
    Problem = problem{table: Table, settings: Settings, directions: Directions, goal: Goal,
                      estimator: Estimator, output_order: OutputOrder, complete: Complete,
                      box: Box, full_box: FullBox}.

find_complete_attribute(Table, Name) :-
    table_rows(Table, Rows),
    table_column(Table, _, Attribute, Column, _),
    known_rows(Column, Rows, Rows),
    attribute_name(Attribute, Name).

exclude_missing(Name, Box0, Box) :-
    restrict_default(Name-not_missing, Box0, Box).

% In fit(Estimated, Edges, Fitted), the two trees have the outputs of the data and monotone ones.
fit_tree(Problem, Tree, fit(Estimated, Edges, Fitted)) :-
    _{estimator: Estimator, box: Box, directions: Directions, output_order: Order} :< Problem,
    fix_outputs(Estimator, Tree, Estimated),
    list_leaf_edges(Box, Directions, Estimated, Edges),
    list_leaves(Estimated, Leaves0),
    enforce_order(Order, Edges, Leaves0, Leaves),
    replace_leaves(Estimated, Leaves, Fitted).

refit_tree(Problem, Uncounted, Fit) :-
    get_dict(table, Problem, Table),
    recount_tree(Table, Uncounted, Tree),
    fit_tree(Problem, Tree, Fit).

simplify_fit(Problem, Fit0, Fit) :-
    _{goal: Goal, estimator: Estimator, box: Box, settings: Settings} :< Problem,
    (   get_dict(root, Settings, none) -> Root = movable ; Root = forced ),
    Fit0 = fit(_, _, Fitted),
    simplify_fitted_tree(get_leaf_key(Goal, Estimator), Box, Root, Fitted, Smaller),
    (   Smaller == Fitted
    ->  Fit = Fit0
    ;   refit_tree(Problem, Smaller, Fit1),
        simplify_fit(Problem, Fit1, Fit)
    ).

get_leaf_key(labels, Estimator, fixed(Output, _), Label) :-
    decide_output(Estimator, Output, Label).
get_leaf_key(outputs, _, fixed(Output, _), Output).

% A conflict split may be deep and have few rows, so an option that limits either rules it out.
allows_conflict_splits(Problem) :-
    _{goal: labels, settings: Settings} :< Problem,
    _{max_depth: none, min_split: none, min_leaf: MinLeaf} :< Settings,
    learning_option(min_leaf, _, DefaultMinLeaf),
    MinLeaf =< DefaultMinLeaf.

% Best is the cheapest of Best0 and the simplified results of up to RoundCount rounds of splits of
% Fit0. A round continues from the unsimplified tree, since one split may pay only after another.
improve_by_splits(RoundCount, Problem, Fit0, Best0, Best) :-
    (   RoundCount > 0,
        split_fit(Problem, Fit0, Fit)
    ->  simplify_fit(Problem, Fit, Simplified),
        (   is_better_fit(Problem, Simplified, Best0) -> Best1 = Simplified ; Best1 = Best0 ),
        Fit = fit(_, _, Tree),
        count_leaves(Tree, LeafCount),
        max_resplit_leaves(MaxLeafCount),
        (   LeafCount > MaxLeafCount -> RemainingCount = 0 ; RemainingCount is RoundCount - 1 ),
        improve_by_splits(RemainingCount, Problem, Fit, Best1, Best)
    ;   Best = Best0
    ).

% Fails if no conflict splits a leaf.
split_fit(Problem, fit(Estimated, Edges, Fitted), Fit) :-
    _{box: Box, directions: Directions, output_order: Order} :< Problem,
    list_leaves(Estimated, Leaves),
    list_violated_edges(Order, Edges, Leaves, Violated),
    split_conflicts(Box, Directions, Violated, Fitted, Split),
    Split \== Fitted,
    refit_tree(Problem, Split, Fit).

% The first fit is within any `max_leaves`, and has a lower penalised cost than the second.
is_better_fit(Problem, fit(_, _, Tree), fit(_, _, OtherTree)) :-
    _{estimator: Estimator, settings: Settings} :< Problem,
    get_dict(max_leaves, Settings, MaxLeaves),
    (   MaxLeaves == none -> true ; count_reached_leaves(Tree, Size), Size =< MaxLeaves ),
    maplist(compute_penalised_cost(Estimator), [Tree, OtherTree], [Cost, OtherCost]),
    Cost < OtherCost.

% Cost is the training cost plus a penalty for each leaf, less a constant of the table.
compute_penalised_cost(Estimator, Tree, Cost) :-
    list_leaves(Tree, Leaves),
    foldl(add_leaf_cost(Estimator), Leaves, 0, Cost).

% The scores of a leaf's weights are the savings of each label, in units of the smallest cost.
add_leaf_cost(Estimator, leaf(fixed(Output, _), Weights), Cost0, Cost) :-
    Estimator = estimator(Classes, _, Rule, _),
    decide_output(Estimator, Output, Label),
    decision_scores(Rule, Weights, Savings),
    class_weight(Classes, Savings, Label, Saving),
    leaf_penalty(Penalty),
    Cost is Cost0 + Penalty - Saving.

% Missing values keep to the largest branches, unless that breaks a statement.
route_missing_values(Problem, Tree0, Tree) :-
    _{complete: Names, box: Box, full_box: FullBox, directions: Directions,
      output_order: Order} :< Problem,
    route_missing_to_largest(Names, Tree0, Tree1),
    list_leaf_edges(FullBox, Directions, Tree1, Edges),
    list_leaves(Tree1, Leaves),
    (   list_violated_edges(Order, Edges, Leaves, [])
    ->  Tree = Tree1
    ;   route_missing_as_value(Names, Box, Tree0, Tree)
    ).
