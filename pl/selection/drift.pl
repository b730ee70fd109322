:- module(pydt_drift, [measure_drift/4]).
:- set_module(base(pydt_prelude)).
:- set_prolog_flag(optimise, true).
:- use_module('../data/numeric_sample', [sum_row_weights/3]).
:- use_module('../data/row_lists', [list_row_weights/3]).
:- use_module('../data/table').
:- use_module('../model/leaf_ids').
:- use_module('../model/leaf_rows').
:- use_module('../model/model').
:- use_module('../model/predict').
:- use_module('../model/row_filter').
:- use_module('../model/training_record').
:- use_module(stability).
:- use_module(target_rates).
:- autoload('../model/row_outputs', [predict_row_outputs/4]).

/** <module> Drift: how a table differs from a model's training rows

docs/segments.md defines the figures, and docs/api.md lists the keys of the result. Rows are
*weight planes* here, a list of Weight-Rows, so that a missing value is divided among the branches
as it was in the training counts. The training rows then have no drift.
*/

margin_standard_errors(3).
min_margin_rows(30).            % with fewer, a standard error is itself too uncertain
bootstrap_variance_ratio(2).    % of the shares in a bootstrap sample, to those in the training rows

%!  measure_drift(+Model, +Data, +Measure, -Drift:dict) is det.
%   Data is data(Columns, Table), as in leaf_segments.pl. Under the Measure `none`
%   (target_rates.pl), Drift has the rates of every class.
measure_drift(Model, data(Columns, Table), Measure, Drift) :-
    table_rows(Table, Rows),
    table_weights(Table, Weights),
    (   Weights == unit -> Planes = [1-Rows] ; Planes = Weights ),
    model_schema(Model, Schema),
    column_lookup(Schema, Columns, Lookup),
    bits_count(Rows, RowCount),
    count_training_rows(Model, TrainingCount),
    model_outlines(Model, Outlines),
    length(Outlines, TreeCount),
    findall(Tree,
            ( nth1(Number, Outlines, Outline),
              pair_leaf_weights(Outline, Lookup, Rows-Planes, Pairs),
              compare_leaf_weights(Pairs, counts(TrainingCount, RowCount, TreeCount), Stability),
              put_dict(tree, Stability, Number, Tree) ),
            Trees),
    summarize_stability(Trees, Psi, Status),
    list_rates(Model, data(Columns, Table), Planes, Measure, Rates),
    Drift = drift{rows: RowCount, psi: Psi, status: Status, trees: Trees, rates: Rates}.

count_training_rows(Model, EffectiveCount) :-
    model_metadata(Model, Metadata),
    (   memberchk(weights(_, Recorded), Metadata), integer(Recorded)
    ->  RowCount = Recorded
    ;   model_training_statistics(Model, Statistics),
        statistics_weight(Statistics, RowCount)
    ),
    (   model_has(Model, averaging) -> bootstrap_variance_ratio(Ratio) ; Ratio = 1 ),
    EffectiveCount is RowCount/Ratio.

% Pairs has TrainingWeight-Weight for each leaf of Outline, in order.
pair_leaf_weights(Outline, Lookup, Rows-Planes, Pairs) :-
    number_leaves(Outline, Numbered),
    (   Numbered = first_match(_)
    ->  fold_leaf_rows(weigh_leaf(Planes), Numbered, Lookup, Rows, Reached, [])
    ;   phrase(divide_planes(Numbered, Lookup, Planes), Reached)
    ),
    dict_pairs(WeightOf, weights, Reached),
    findall(TrainingWeight-Weight,
            ( sub_node(leaf(Id, Statistics, _, _), Numbered),
              statistics_weight(Statistics, TrainingWeight),
              (   get_dict(Id, WeightOf, Weight) -> true ; Weight = 0 ) ),
            Pairs).

weigh_leaf(Planes, leaf(Id, _, _, _), Rows) -->
    { sum_row_weights(Planes, Rows, Weight) },
    [Id-Weight].

% Emits Id-Weight for each leaf below Node that some of the Planes reach.
divide_planes(Node, Lookup, Planes) -->
    (   { Planes == [] }
    ->  []
    ;   { Node = split(Name, _, Branches) }
    ->  foldl(divide_branch(Name, Lookup, Planes), Branches)
    ;   { pairs_values(Planes, RowSets), foldl(bits_or, RowSets, 0, Rows) },
        weigh_leaf(Planes, Node, Rows)
    ).

divide_branch(Name, Lookup, Planes0, branch(Outcome, Fraction, Child)) -->
    { (   Fraction > 0, \+ takes_missing(Outcome)
      ->  Parts = [Outcome-1, is_missing-Fraction]
      ;   Parts = [Outcome-1]
      ),
      findall(Weight-Rows,
              ( member(Part-Factor, Parts),
                member(Weight0-Rows0, Planes0),
                condition_rows(Lookup, Name-Part, Rows0, Rows), Rows \== 0,
                Weight is Weight0*Factor ),
              Planes) },
    divide_planes(Child, Lookup, Planes).

% The mean prediction is of the same rows as the actual rate, if any has a target.
list_rates(Model, data(Columns, Table), Planes, Measure, Rates) :-
    table_rows(Table, AllRows),
    create_labelled_sample(Model, Table, Labelled),
    describe_rows(Labelled, AllRows, Actual),
    (   Labelled = labelled(_, Rows, _), Rows \== 0 -> true ; Rows = AllRows ),
    compute_mean_output(Model, Columns, Rows, Planes, Output),
    model_training_statistics(Model, Training),
    bits_count(Rows, RowCount),
    findall(rate{measure: Each, training: TrainingRate, predicted: Predicted, actual: ActualRate,
                 margin: Margin},
            ( member_measure(Measure, Output, Each, Predicted),
              compute_rate(Each, Training, TrainingRate),
              compute_rate(Each, Actual, ActualRate),
              compute_margin(Actual, Predicted-ActualRate, RowCount, Margin) ),
            Rates).

% By chance alone, the actual rate is rarely further than Margin from a correct prediction.
compute_margin(Actual, Predicted-ActualRate, RowCount, Margin) :-
    min_margin_rows(MinCount),
    (   ( ActualRate == none ; RowCount < MinCount )
    ->  Margin = none
    ;   (   statistics_spread(Actual, Spread) -> true
        ;   Spread is sqrt(max(Predicted*(1 - Predicted), ActualRate*(1 - ActualRate)))
        ),
        margin_standard_errors(Count),
        Margin is Count*Spread/sqrt(RowCount)
    ).

member_measure(mean, [Mean], mean, Mean).
member_measure(class(Index), Output, class(Index), Probability) :-
    nth0(Index, Output, Probability).
member_measure(none, Output, class(Index), Probability) :-
    nth0(Index, Output, Probability).

compute_mean_output(Model, Columns, Rows, Planes, Mean) :-
    sum_row_weights(Planes, Rows, Total),
    (   model_has(Model, grouped_outputs)
    ->  predict_batch_outputs(Model, Columns, Rows, Groups),
        pairs_keys_values(Groups, Outputs, Subsets),
        maplist(sum_row_weights(Planes), Subsets, Weights)
    ;   predict_row_outputs(Model, Columns, Rows, Outputs),
        list_row_weights(Planes, Rows, Weights)
    ),
    Outputs = [First|_],
    zero_vector(First, Zeros),
    foldl(add_share(Total), Outputs, Weights, Zeros, Mean).

add_share(Total, Output, Weight, Sums0, Sums) :-
    Share is Weight/float(Total),
    add_scaled_vector(Output, Share, Sums0, Sums).
