:- module(pydt_booster,
          [ create_booster/6, create_initial_scores/3, evaluate_booster/4, add_tree/6,
            fit_ensemble/5, create_table_lookup/2, complete_template/3
          ]).
:- set_module(base(pydt_prelude)).
:- set_prolog_flag(optimise, true).
:- use_module('../util/progress').
:- use_module('../util/random').
:- use_module('../data/numeric_sample').
:- use_module('../data/sliced_functions').
:- use_module('../data/table').
:- use_module('../model/ensemble_batch', [add_leaf_points/3]).
:- use_module('../model/row_filter').
:- use_module(monotone_steps).
:- use_module(monotone_trees).
:- use_module(objective).
:- use_module(tree_structure).

/** <module> The rounds of gradient boosting

A *booster* fits the selected rows of a table, and also keeps the scores of any validation rows.
Each round grows the structure of a tree. Its leaves then get a Newton step for every score, from
all the training rows and the gradients at full precision. Under a policy the steps are made
monotone before the scores include them, so later rounds and early stopping fit the final model.
*/

%!  create_booster(+Table, +Objective:dict, +Settings:dict, +Seed, +Validation, -Booster) is det.
%   Validation is a set of rows that Table does not select, which may be empty.
create_booster(Table, Objective, Settings, Seed, Validation, Booster) :-
    table_rows(Table, Training),
    bits_or(Training, Validation, Rows),
    table_weights(Table, Weights),
    create_table_lookup(Table, Lookup),
    find_monotonicity(Table, Monotonicity),
    create_structure_search(Table, Objective, Monotonicity, Settings, Search),
    Booster = booster{objective: Objective, search: Search, seed: Seed, lookup: Lookup,
                      training: Training, validation: Validation, rows: Rows, weights: Weights,
                      monotonicity: Monotonicity}.

%!  create_table_lookup(+Table, -Lookup) is det.
%   Lookup, for route_leaf_rows/4, serves every row of Table.
create_table_lookup(Table, Lookup) :-
    table_schema(Table, Schema),
    table_columns(Table, Columns),
    column_lookup(Schema, Columns, Lookup).

%!  create_initial_scores(+Booster:dict, -Points:list(integer), -Scores:list) is det.
%   Scores has the best constant Points in every row.
create_initial_scores(Booster, Points, Scores) :-
    _{objective: Objective, training: Training, rows: Rows} :< Booster,
    compute_initial_points(Objective, Training, Points),
    findall(Score, ( member(Constant, Points), constant_sliced(Constant, Rows, Score) ), Scores).

%!  fit_ensemble(+Table, +Objective:dict, +Settings:dict, +Count:nonneg, -Ensemble) is det.
%   Ensemble, as create_model/5 takes it, has Count trees that are fitted to all the selected rows.
fit_ensemble(Table, Objective, Settings, Count, ensemble(Combiner, Trees)) :-
    get_dict(seed, Settings, Seed),
    create_booster(Table, Objective, Settings, Seed, 0, Booster),
    create_initial_scores(Booster, InitialPoints, Scores),
    call_loss(Objective, create_combiner(InitialPoints, Combiner)),
    Total is max(1, Count),
    create_progress_counter(Total, Counter),
    length(Trees, Count),
    foldl(fit_tree(Booster, Counter), Trees, 1-Scores, _).

% Backtracking frees the bit sets of a round at once.
fit_tree(Booster, Counter, Tree, Round-Scores0, NextRound-Scores) :-
    findall(Tree-Scores,
            ( evaluate_booster(Booster, Scores0, Derivatives, _),
              with_progress_step(Counter,
                                 add_tree(Booster, Round, Derivatives, Tree, Scores0, Scores)) ),
            [Tree-Scores]),
    NextRound is Round + 1.

%!  evaluate_booster(+Booster:dict, +Scores:list, -Derivatives:list(pair), -Fit) is det.
%   As evaluate_objective/5, on the training and validation rows.
evaluate_booster(Booster, Scores, Derivatives, Fit) :-
    _{objective: Objective, rows: Rows} :< Booster,
    evaluate_objective(Objective, Scores, Rows, Derivatives, Fit).

%!  add_tree(+Booster:dict, +Round:positive_integer, +Derivatives, -Tree, +Scores0, -Scores) is det.
%   Tree is the count tree for the Derivatives at Scores0, and Scores include its points.
add_tree(Booster, Round, Derivatives, Tree, Scores0, Scores) :-
    _{objective: Objective, search: Search, seed: Seed, lookup: Lookup, rows: Rows,
      monotonicity: Monotonicity} :< Booster,
    derive_seed(Seed, Round, RoundSeed),
    grow_structure(Search, Objective, RoundSeed, Derivatives, Template),
    route_leaf_rows(Template, Lookup, Rows, Leaves),
    maplist(fit_leaf(Booster, Derivatives), Leaves, Steps, Hessians),
    constrain_steps(Monotonicity, Template, Hessians, Steps, Points),
    maplist(assign_leaf_points(Objective), Leaves, Points, Groups),
    complete_template(Monotonicity, Template, Tree),
    add_leaf_points(Groups, Scores0, Scores).

fit_leaf(Booster, Derivatives, leaf(_, weight(Weight))-Rows, Steps, Hessians) :-
    _{objective: Objective, training: Training, weights: Weights} :< Booster,
    bits_and(Rows, Training, TrainingRows),
    compute_leaf_points(Objective, Derivatives, TrainingRows, Steps, Hessians),
    sum_row_weights(Weights, TrainingRows, Weight).

assign_leaf_points(Objective, leaf(ModelPoints, _)-Rows, Points, Points-Rows) :-
    call_loss(Objective, expand_points(Points, ModelPoints)).

%!  complete_template(+Monotonicity, +Template, -CountTree) is det.
%   CountTree is Template, whose leaves are bound, without the splits that isotonic regression left
%   with no effect.
complete_template(Monotonicity, Template, Tree) :-
    sum_node_weights(Template, _),
    (   Monotonicity == none -> Tree = Template ; merge_equal_leaves(Template, Tree) ).

% Binds the statistics of each split from those of its leaves, whose total is Weight.
sum_node_weights(leaf(_, weight(Weight)), Weight).
sum_node_weights(node(_, weight(Weight), [_-First, _-Second]), Weight) :-
    sum_node_weights(First, FirstWeight),
    sum_node_weights(Second, SecondWeight),
    Weight is FirstWeight + SecondWeight.
