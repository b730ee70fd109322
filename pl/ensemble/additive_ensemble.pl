:- module(pydt_additive_ensemble, [fit_additive_ensemble/5]).
:- set_module(base(pydt_inline)).
:- use_module('../util/progress').
:- use_module('../data/sliced_functions').
:- use_module('../data/table').
:- use_module('../model/ensemble_batch', [add_leaf_points/3]).
:- use_module(bin_tree).
:- use_module(binning).
:- use_module(booster).
:- use_module(objective).
:- use_module(tree_structure).

/** <module> Boosted stumps, merged into a scorecard with a few bins for each column

A column's *effects* are the sums of the points of its stumps, as a sliced vector for each score.
Stumps on the raw values have hundreds of thresholds, so they serve only to choose the bins, given
the effects of the other columns. Boosting is then repeated on the bins, and those stumps are merged
without loss.
*/

% A further bin must explain this fraction of the variance of the scores.
pydt_inline:macro(min_variance_fraction, 0.0003).

%!  fit_additive_ensemble(+Table, +Objective:dict, +Settings:dict, +Count, -Ensemble) is det.
%   As fit_ensemble/5 with Count stumps, which Ensemble merges into one tree for each column. The
%   points of each tree have a mean of 0 over the training rows.
fit_additive_ensemble(Table, Objective, Settings, Count, Ensemble) :-
    create_progress_counter(3, Counter),
    with_progress_step(Counter, fit_ensemble(Table, Objective, Settings, Count, Unbinned)),
    with_progress_step(Counter, choose_bins(Table, Objective, Settings, Unbinned, Binnings)),
    create_binned_table(Table, Binnings, BinnedTable),
    with_progress_step(Counter, fit_ensemble(BinnedTable, Objective, Settings, Count, Binned)),
    merge_stumps(Table, BinnedTable, Binnings, Binned, Ensemble).

% Binnings has Attribute-Bins for each attribute that a stump tests, in schema order.
choose_bins(Table, Objective, Settings, ensemble(_, Stumps), Binnings) :-
    create_table_lookup(Table, Lookup),
    table_rows(Table, Rows),
    (   sum_effects(Lookup, Rows, Stumps, Scores)
    ->  foldl(add_squared_deviations(Objective, Rows), Scores, 0, Deviations),
        MinGain is min_variance_fraction*Deviations
    ;   MinGain = 0
    ),
    table_columns(Table, Columns),
    length(Columns, ColumnCount),
    create_progress_counter(max(1, ColumnCount), Counter),
    Context = context(Table, Lookup, Objective, Settings),
    findall(Attribute-Bins,
            ( table_column(Table, Index, Attribute, Column, _),
              sum_attribute_effects(Attribute, Lookup, Rows, Stumps, Effects),
              known_rows(Column, Rows, Known),
              with_progress_step(Counter,
                                 find_bins(Context, Index, Effects, MinGain, Known, Bins)) ),
            Binnings).

add_squared_deviations(Objective, Rows, Vector, Sum0, Sum) :-
    weigh_vector(Objective, Vector, Weighted),
    dot_sliced(Weighted, Vector, Rows, Squares),
    sum_sliced(Weighted, Rows, Total),
    sum_sliced(Objective.weights, Rows, Weight),
    Sum is Sum0 + Squares - Total*Total // Weight.

% Fails if none of the Stumps tests Attribute.
sum_attribute_effects(Attribute, Lookup, Rows, Stumps, Effects) :-
    attribute_name(Attribute, Name),
    include(subsumes_term(node(Name, _, _)), Stumps, Testing),
    sum_effects(Lookup, Rows, Testing, Effects).

% Fails if there are no Stumps.
sum_effects(Lookup, Rows, [First|Others], Effects) :-
    once(sub_term(leaf(Points, _), First)),
    findall([0], member(_, Points), Zeros),
    foldl(add_stump(Lookup, Rows), [First|Others], Zeros, Effects).

add_stump(Lookup, Rows, Stump, Effects0, Effects) :-
    route_leaf_rows(Stump, Lookup, Rows, Leaves),
    maplist(get_leaf_points, Leaves, Groups),
    add_leaf_points(Groups, Effects0, Effects).

get_leaf_points(leaf(Points, _)-Rows, Points-Rows).

merge_stumps(Table, BinnedTable, Binnings, ensemble(sum(Initial, Divisor, Link), Stumps),
             ensemble(sum(Intercepts, Divisor, Link), Trees)) :-
    create_table_lookup(BinnedTable, Lookup),
    table_rows(Table, Rows),
    table_sample(Table, Sample),
    table_schema(Table, Schema),
    findall(Means-Tree,
            ( member(Attribute-Bins, Binnings),
              sum_attribute_effects(Attribute, Lookup, Rows, Stumps, Effects),
              create_bin_tree(Schema-Sample, Attribute, Bins, Effects, Means, Tree) ),
            Pairs),
    pairs_keys_values(Pairs, MeanLists, AllTrees),
    include(subsumes_term(node(_, _, _)), AllTrees, Trees),
    findall(Points, member(leaf(Points, _), Stumps), Constants, MeanLists),
    foldl(maplist(plus), Constants, Initial, Intercepts).
