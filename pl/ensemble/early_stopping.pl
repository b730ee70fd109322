:- module(pydt_early_stopping, [choose_tree_count/5]).
:- set_module(base(pydt_inline)).
:- set_prolog_flag(optimise, true).
:- use_module('../util/progress').
:- use_module('../util/random').
:- use_module('../data/random_rows').
:- use_module('../data/table').
:- use_module('../selection/folds').
:- use_module('../tree/parallel_fits').
:- use_module(booster).
:- use_module(objective).

/** <module> The number of boosting rounds, by validation

A booster for each validation set runs in lockstep with the others, so that they stop together. The
best round minimises the logarithm of their pooled loss plus a cost for each tree. Without that
cost, a large table would keep adding trees for negligible gains.

The constants are *durations*: a number of rounds times the learning rate.
*/

pydt_inline:macro(cost_per_duration, 0.002).
pydt_inline:macro(no_gain_duration, 2).         % without a new best round, after which it stops
pydt_inline:macro(max_duration, 50).
pydt_inline:macro(unvalidated_duration, 10).
pydt_inline:macro(stumps_per_tree, 4).          % that make about the same progress
pydt_inline:macro(min_no_gain_rounds, 12).
pydt_inline:macro(max_rounds, 10_000).

pydt_inline:macro(min_validated_row_count, 40).
pydt_inline:macro(max_folded_row_count, 1500).
pydt_inline:macro(max_stratified_row_count, 50_000).   % stratifying visits every row

fold_count(3).
holdout_divisor(4).

%!  choose_tree_count(+Table, +Objective:dict, +Settings:dict, -Count:nonneg, -Facts:list) is det.
%   Count trees suit the selected rows of Table. Facts has early_stopping(Metric, Loss, Method),
%   unless the rows are aggregated, or they or their groups are too few to validate, or the loss
%   omits the excess of outliers.
choose_tree_count(Table, Objective, Settings, Count, Facts) :-
    _{seed: Seed, max_depth: MaxDepth, jobs: Jobs} :< Settings,
    get_dict(rate, Objective, LearningRate),
    (   MaxDepth == 1 -> Rate is LearningRate/stumps_per_tree ; Rate = LearningRate ),
    (   get_dict(is_aggregated, Objective, false),
        draw_validation_sets(Table, Seed, Method, Sets, Fraction)
    ->  foldl(start_run(Table, Objective, Settings), Sets, Runs, 1, _),
        find_best_round(Runs, Objective, Jobs, Rate, Best-Loss),
        Count is round(Best/sqrt(max(0.5, 1 - Fraction))),      % more rows support more trees
        call_loss(Objective, compute_metric(Loss, Metric, Value)),
        (   call_loss(Objective, list_outliers([]))
        ->  Facts = [early_stopping(Metric, Value, Method)]
        ;   Facts = []
        )
    ;   Count is ceiling(min(max_rounds, unvalidated_duration/Rate)),
        Facts = []
    ).

% Each of the Sets has about this Fraction of the rows. Only a small table needs several.
draw_validation_sets(Table, Seed, Method, Sets, Fraction) :-
    table_rows(Table, Rows),
    bits_count(Rows, RowCount),
    RowCount >= min_validated_row_count,
    (   RowCount =< max_folded_row_count
    ->  fold_count(MaxFoldCount),
        assign_folds(Table, MaxFoldCount, Seed, Sets),
        length(Sets, FoldCount),
        FoldCount > 1,
        Fraction is 1.0/FoldCount,
        Method = folds(FoldCount)
    ;   holdout_divisor(Divisor),
        (   ( RowCount =< max_stratified_row_count ; table_groups(Table, _) )
        ->  assign_folds(Table, Divisor, Seed, [Holdout, _|_])
        ;   Probability is 1.0/Divisor,
            random_rows(Seed, Probability, Rows, Holdout)
        ),
        bits_count(Holdout, HoldoutCount),
        Fraction is HoldoutCount/float(RowCount),
        Method-Sets = holdout(Fraction)-[Holdout]
    ).

start_run(Table, Objective, Settings, Validation, Booster-Scores, Index, NextIndex) :-
    exclude_rows(Table, Validation, Training),
    Key is -Index,
    derive_seed(Settings.seed, Key, Seed),
    create_booster(Training, Objective, Settings, Seed, Validation, Booster),
    create_initial_scores(Booster, _, Scores),
    NextIndex is Index + 1.

% Best is Count-Loss: the best number of trees, and the validation loss with them.
find_best_round(Runs0, Objective, Jobs, Rate, Best) :-
    MaxCount is ceiling(min(max_rounds, max_duration/Rate)),
    NoGainCount is ceiling(max(min_no_gain_rounds, min(max_rounds, no_gain_duration/Rate))),
    Cost is cost_per_duration*Rate,
    create_progress_counter(MaxCount + 1, Counter),
    advance_runs(Jobs-Counter, 0, InitialLoss, Runs0, Runs),
    call_loss(Objective, get_loss_floor(Fraction)),
    Floor is Fraction*InitialLoss,
    Search = search(Jobs-Counter, MaxCount, NoGainCount, Cost, Floor),
    search_rounds(Search, 1, Runs, 0-InitialLoss, Best).

% The runs have Count trees.
search_rounds(Search, Count, Runs0, BestCount-BestLoss, Best) :-
    Search = search(Jobs-Counter, MaxCount, NoGainCount, Cost, Floor),
    (   Count =< min(MaxCount, BestCount + NoGainCount)
    ->  advance_runs(Jobs-Counter, Count, Loss, Runs0, Runs),
        (   (Loss + Floor)*exp(Cost*(Count - BestCount)) < BestLoss + Floor
        ->  Best1 = Count-Loss
        ;   Best1 = BestCount-BestLoss
        ),
        NextCount is Count + 1,
        search_rounds(Search, NextCount, Runs, Best1, Best)
    ;   Best = BestCount-BestLoss,
        advance_progress(Counter, MaxCount + 1 - Count)
    ).

% Adds a tree to each Booster-Scores that has Count. Loss is the pooled validation loss before it.
advance_runs(Jobs-Counter, Count, Loss, Runs0, Runs) :-
    Round is Count + 1,
    with_progress_step(Counter, map_batches(advance_batch(Round), Jobs, Runs0, Batches)),
    append(Batches, Results),
    maplist(update_run, Results, Runs0, Runs),
    aggregate_all(sum(Weight), member(Weight-_-_, Results), TotalWeight),
    aggregate_all(sum(Sum), member(_-Sum-_, Results), TotalLoss),
    Loss is TotalLoss/TotalWeight.

update_run(_-Scores, Booster-_, Booster-Scores).

advance_batch(Round, Runs, Results) :-
    length(Runs, RunCount),
    create_progress_counter(RunCount, Counter),
    findall(Result,
            ( member(Run, Runs), with_progress_step(Counter, advance_run(Round, Run, Result)) ),
            Results).

advance_run(Round, Booster-Scores0, Sums-Scores) :-
    _{objective: Objective, validation: Validation} :< Booster,
    evaluate_booster(Booster, Scores0, Derivatives, Fit),
    sum_weighted_loss(Objective, Fit, Validation, Sums),
    add_tree(Booster, Round, Derivatives, _, Scores0, Scores).
