:- module(pydt_outlier_trees, [fit_outlier_trees/4]).
:- set_module(base(pydt_prelude)).
:- use_module('../util/progress').
:- use_module('../data/numeric_sample').
:- use_module('../data/table').
:- use_module('../tree/tree_learner').
:- use_module(booster).
:- use_module(monotone_steps).
:- use_module(monotone_trees).
:- use_module(objective).
:- use_module(tree_structure).

/** <module> A tree for each isolated outlier of a numeric target

Boosting fits the target without the excess of these few rows (squared_loss.pl). A tree that
isolates one row adds its excess back, with no shrinkage. The model then still estimates the mean,
and the other leaves of the tree are 0. Under a policy, the leaves that must not be lower share it.
*/

search_effort(effort(6, 2, 2, inf)).
min_gain(1.0e-12).              % a node without the outlier gains nothing

%!  fit_outlier_trees(+Table, +Objective:dict, +Settings:dict, -Trees:list) is det.
fit_outlier_trees(Table, Objective, Settings0, Trees) :-
    (   get_dict(is_min_leaf_given, Settings0, true)
    ->  get_dict(min_leaf, Settings0, MinLeaf)
    ;   get_dict(weight_unit, Objective, MinLeaf)
    ),
    search_effort(Effort),
    min_gain(MinGain),
    add_column_signs(Table, Settings0, Settings1),
    Settings = Settings1.put(_{search_effort: Effort, min_leaf: MinLeaf, min_gain: MinGain,
                               penalise_values: false, compaction: false, jobs: 1}),
    call_loss(Objective, list_outliers(Outliers)),
    length(Outliers, Count),
    create_progress_counter(Count, Counter),
    findall(Tree,
            ( member(Outlier, Outliers),
              with_progress_step(Counter, fit_outlier(Table, Objective, Settings, Outlier, Tree)) ),
            Trees).

fit_outlier(Table, Objective, Settings, Excess-Row, Tree) :-
    table_rows(Table, Rows),
    table_root_columns(Table, Columns),
    (   Excess < 0, get_dict(column_signs, Settings, _) -> SignPlane = Row ; SignPlane = 0 ),
    weigh_vector(Objective, [Row, SignPlane], Numerator),
    create_weighted_sample(Objective, [Numerator], Rows, Sample),
    grow_sample(Sample, Columns, Settings, Root),
    convert_to_template(Table, Root, Template),
    create_table_lookup(Table, Lookup),
    route_leaf_rows(Template, Lookup, Rows, Leaves),
    table_weights(Table, Weights),
    maplist(distribute_excess(Weights, Excess-Row), Leaves, Means, LeafWeights),
    find_monotonicity(Table, Monotonicity),
    constrain_steps(Monotonicity, Template, LeafWeights, Means, Points),
    maplist(assign_points, Leaves, Points),
    complete_template(Monotonicity, Template, Tree).

assign_points(leaf(Points, _)-_, Points).

% The points of a leaf are the weighted mean of the excess over its Rows.
distribute_excess(Weights, Excess-Row, leaf(_, weight(Weight))-Rows, [Points], [Weight]) :-
    bits_and(Row, Rows, Included),
    maplist(sum_row_weights(Weights), [Included, Rows], [OutlierWeight, Weight]),
    Points is round(Excess*(OutlierWeight/Weight)).
