:- module(pydt_forest_score, [score_out_of_bag/6]).
:- set_module(base(pydt_prelude)).
:- set_prolog_flag(optimise, true).
:- use_module('../util/random').
:- use_module('../data/compaction').
:- use_module('../data/random_rows').
:- use_module('../data/row_lists').
:- use_module('../data/sliced').
:- use_module('../data/table').
:- use_module('../model/ensemble_batch').
:- use_module('../model/model').
:- use_module('../model/predict').
:- use_module('../model/row_filter').
:- use_module('../model/row_outputs', [link_row_sums/5, list_row_sums/3]).
:- use_module('../selection/error_metrics', [compute_error_metrics/2]).
:- use_module('../tree/options').
:- use_module('../tree/parallel_fits').
:- use_module(ordered_decision).

/** <module> The out-of-bag score of a forest

Each row is predicted by the trees whose bags lack it. Their points, and the number of those trees,
are summed on bit planes. Their mean then passes through the forest's guards and decision rule. A
large table is scored on a random sample of its rows.
*/

:- meta_predicate score_out_of_bag(+, +, +, +, 3, -).

max_scored_rows(50_000).
max_scored_sums(2_000_000).     % rows times classes

%!  score_out_of_bag(+Table, +Settings:dict, +Combiner, +Trees:list, :GetBag, -Score) is semidet.
%   Score is out_of_bag(Metric, Value), with the weighted `accuracy` or `r2`. call(GetBag, Rows,
%   Index, Bag) gives the bag of each of the Trees, from 1. Fails if no row is out of any bag, or
%   those that are have a constant numeric target.
score_out_of_bag(Table, Settings, Combiner, Trees, GetBag, Score) :-
    Combiner = sum(Zeros, Divisor, _),
    select_scored_rows(Table, Settings.seed, Zeros, Scored),
    plan_compaction(Scored, Plan),
    compact_bits(Plan, Scored, Rows),
    table_columns(Table, AllColumns),
    maplist(compact_column(Plan, Rows), AllColumns, Columns),
    table_schema(Table, Schema),
    column_lookup(Schema, Columns, Lookup),
    table_rows(Table, TableRows),
    foldl(find_out_of_bag(call(GetBag, TableRows), Plan, Rows), Trees, Voters, 1, _),
    map_batches(sum_batch(Schema, Combiner, Lookup), Settings.jobs, Voters, [First|Batches]),
    foldl(maplist(add_sliced), Batches, First, Vectors),
    list_row_sums(Vectors, Rows, RowSums),
    table_target(Table, _, Target, Values),
    list_row_values(Target, Values, Scored, Actuals),
    table_weights(Table, Planes),
    list_row_weights(Planes, Scored, Weights),
    pairs_keys_values(Observations, Actuals, Weights),
    length(Trees, TreeCount),
    Scale is TreeCount/Divisor,
    maplist(compute_row_means(Scale), RowSums, Means),
    settings_estimation(Schema, Settings, Configured),
    add_policy_estimation(Table, Settings, Configured, Estimation),
    create_model(Schema, ensemble(sum(Zeros, 1.0, identity), []), Estimation, [], Model),
    link_row_sums(Model, Columns, Rows, Means, Outputs),
    foldl(add_row_score, RowSums, Outputs, Observations, Scores, []),
    Scores \== [],
    compute_score(Model, Scores, Score).

select_scored_rows(Table, Seed, Zeros, Scored) :-
    table_rows(Table, Rows),
    bits_count(Rows, RowCount),
    length(Zeros, ScoreCount),
    max_scored_rows(MaxRows),
    max_scored_sums(MaxSums),
    Fraction is min(MaxRows, MaxSums/ScoreCount)/RowCount,
    derive_seed(Seed, 0, SampleSeed),
    random_rows(SampleSeed, Fraction, Rows, Scored).

find_out_of_bag(GetBag, Plan, Rows, Tree, Tree-OutOfBag, Index, NextIndex) :-
    call(GetBag, Index, Bag),
    compact_bits(Plan, Bag, InBag),
    bits_xor(Rows, InBag, OutOfBag),
    NextIndex is Index + 1.

% Vectors has each row's number of trees, and then the sum of their points for each score.
sum_batch(Schema, Combiner, Lookup, Voters, Vectors) :-
    Combiner = sum(Zeros, _, _),
    findall([0], member(_, [0|Zeros]), Vectors0),
    foldl(add_votes(Schema, Combiner, Lookup), Voters, Vectors0, Vectors).

add_votes(Schema, Combiner, Lookup, Tree-Rows, Vectors0, Vectors) :-
    Combiner = sum(Zeros, _, _),
    findall(Sums,
            ( create_model(Schema, ensemble(Combiner, [Tree]), [], [], Model),
              model_outlines(Model, Roots),
              sum_tree_points(Roots, Zeros, Lookup, Rows, Points),
              maplist(add_sliced, [[Rows, 0]|Points], Vectors0, Sums) ),
            [Vectors]).

% Scale converts the points of one tree to its output.
compute_row_means(Scale, [TreeCount|Sums], Means) :-
    Factor is Scale/max(1, TreeCount),
    zero_vector(Sums, Zeros),
    add_scaled_vector(Sums, Factor, Zeros, Means).

% Emits Output-(Actual-Weight) for a row that some tree predicts.
add_row_score([TreeCount|_], Output, Observation, Scores, Tail) :-
    (   TreeCount =:= 0 -> Scores = Tail ; Scores = [Output-Observation|Tail] ).

compute_score(Model, Scores, out_of_bag(Metric, Value)) :-
    (   model_has(Model, regression)
    ->  Metric = r2,
        compute_error_metrics(Scores, [_, _, Value]),
        Value \== none
    ;   Metric = accuracy,
        aggregate_all(sum(Weight), member(_-(_-Weight), Scores), Total),
        aggregate_all(sum(Weight),
                      ( member(Output-(Actual-Weight), Scores),
                        decide_label(Model, Output, Label), Label == Actual ),
                      Correct),
        Value is Correct/float(Total)
    ).
