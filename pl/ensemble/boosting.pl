:- module(pydt_boosting, [learn_boosting/4]).
:- set_module(base(pydt_inline)).
:- use_module('../util/progress').
:- use_module('../data/table').
:- use_module(booster).
:- use_module(objective).
:- use_module(ordered_decision).
:- autoload(additive_ensemble, [fit_additive_ensemble/5]).
:- autoload(early_stopping, [choose_tree_count/5]).
:- autoload(outlier_trees, [fit_outlier_trees/4]).

/** <module> Gradient boosting: choose the number of trees, and then fit them to all the rows */

% The default learning rate rises with the fourth root of the row count. Large tables need less
% shrinkage, and the number of rounds then does not grow with them.
pydt_inline:macro(min_default_rate, 0.1).
pydt_inline:macro(max_default_rate, 0.4).
pydt_inline:macro(min_rate_row_count, 5000).
pydt_inline:macro(min_stump_rate, 0.3).

pydt_inline:macro(max_outlier_count, 5).

%!  learn_boosting(+Table, +Settings:dict, -Counts, -Metadata:list) is det.
%   Counts, as create_model/5 takes it, is learned from the selected rows of Table.
learn_boosting(Table0, Settings, Counts, [training(Statistics), learning_rate(Rate)|Facts]) :-
    must_support_costs(Table0, Settings),
    cache_sliced_target(Table0, Table),
    choose_learning_rate(Table, Settings, Rate),
    limit_outlier_count(Settings, MaxOutlierCount),
    create_objective(Table, Rate, MaxOutlierCount, Objective),
    call_loss(Objective, list_outliers(Outliers)),
    length(Outliers, OutlierCount),
    get_dict(trees, Settings, TreeCount),
    (   TreeCount == none -> PhaseCount = 2 ; PhaseCount = 1 ),
    create_progress_counter(PhaseCount + sign(OutlierCount), Counter),
    (   TreeCount == none
    ->  with_progress_step(Counter, choose_tree_count(Table, Objective, Settings, Count, Facts))
    ;   Count is TreeCount - OutlierCount,
        Facts = []
    ),
    (   get_dict(max_depth, Settings, 1) -> Fit = fit_additive_ensemble ; Fit = fit_ensemble ),
    with_progress_step(Counter,
                       call(Fit, Table, Objective, Settings, Count, ensemble(Combiner, Boosted))),
    (   Outliers == []
    ->  OutlierTrees = []
    ;   with_progress_step(Counter, fit_outlier_trees(Table, Objective, Settings, OutlierTrees))
    ),
    append(Boosted, OutlierTrees, Trees),
    Counts = ensemble(Combiner, Trees),
    table_statistics(Table, Statistics).

% An outlier takes a tree of its own, and a stump could not isolate it.
limit_outlier_count(Settings, Count) :-
    _{max_depth: MaxDepth, trees: TreeCount} :< Settings,
    (   MaxDepth < 2 -> Count = 0
    ;   TreeCount == none -> Count is max_outlier_count
    ;   Count is min(max_outlier_count, TreeCount // 2)
    ).

choose_learning_rate(Table, Settings, Rate) :-
    (   get_dict(learning_rate, Settings, none)
    ->  table_rows(Table, Rows),
        bits_count(Rows, RowCount),
        (   get_dict(max_depth, Settings, 1) -> Min is min_stump_rate ; Min is min_default_rate ),
        Scaled is min_default_rate*(RowCount/min_rate_row_count)**0.25,
        Rate is round(100*max(Min, min(max_default_rate, Scaled)))/100.0
    ;   get_dict(learning_rate, Settings, Given),
        Rate is float(Given)
    ).
