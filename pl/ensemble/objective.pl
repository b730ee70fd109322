:- module(pydt_objective,
          [ create_objective/4, compute_initial_points/3, evaluate_objective/5,
            compute_leaf_points/5, sum_weighted_loss/4, weigh_vector/3, create_weighted_sample/4,
            compute_mean_square/4, call_loss/2
          ]).
:- set_module(base(pydt_inline)).
:- set_prolog_flag(optimise, true).
:- use_module('../data/exact_sample').
:- use_module('../data/numeric_sample').
:- use_module('../data/sliced_functions').
:- use_module('../data/table').
:- use_module(log_loss, []).
:- use_module(squared_loss, []).

/** <module> What boosting minimises: a loss, with row weights and a penalty on leaf values

*Scores* is a list of sliced vectors (sliced.pl) of integer *points*, with one for each output of
the loss. A loss is a module that defines the following, where Weights is a sliced vector:

  - prepare_target(+Table, +StepBits, +MaxOutlierCount, -Target, -Penalty). Target is opaque.
    A typical Newton step is 2^StepBits points. Penalty is added to the Hessians of a leaf, as
    that of one further observation.
  - list_outliers(+Target, -Outliers): Points-Row for each row whose target exceeds that of the loss
    by those Points (outlier_trees.pl). Row is a bit set.
  - fit_constants(+Target, +Weights, +Rows, -Points): the best constant scores for Rows.
  - evaluate_scores(+Target, +Scores, +Rows, -Derivatives, -Fit). Derivatives has Gradient-Hessian
    for each score, as sliced vectors. Gradient is the negative gradient. Fit is for sum_loss/5.
  - sum_loss(+Target, +Fit, +Weights, +Rows, -Sum): the weighted loss of some of those rows.
  - convert_step(+Target, +Step, +Rate, -Points): a Newton step times the learning Rate.
  - compute_metric(+Target, +MeanLoss, -Metric, -Value): a mean loss, as it is reported.
  - get_loss_floor(+Target, -Fraction): gains below this Fraction of the first loss matter less.
  - create_combiner(+Target, +InitialPoints, -Combiner): the model's sum/3 (combiner.pl).
  - expand_points(+Target, +Points, -ModelPoints): a leaf's points, with one for each intercept.
*/

pydt_inline:macro(leaf_bits, 9).            % of a typical leaf value, after the learning rate
pydt_inline:macro(max_step_bits, 30).
pydt_inline:macro(weight_bits, 10).         % of the mean weight, if weights have to be rounded
pydt_inline:macro(max_cell_fraction, 0.75).
pydt_inline:macro(max_aggregated_row_count, 20_000).    % beyond it, no leaf is a single cell

%!  create_objective(+Table, +LearningRate:number, +MaxOutlierCount:nonneg, -Objective) is det.
%   Objective is for the selected rows of Table, and for any subset of them.
create_objective(Table, Rate, MaxOutlierCount, Objective) :-
    table_schema(Table, Schema),
    (   schema_task(Schema, regression) -> Loss = pydt_squared_loss ; Loss = pydt_log_loss ),
    StepBits is min(max_step_bits, leaf_bits + ceiling(-log(Rate)/log(2))),
    Loss:prepare_target(Table, StepBits, MaxOutlierCount, Target, UnweightedPenalty),
    round_weights(Table, Weights, WeightUnit),
    (   is_aggregated(Table)
    ->  IsAggregated-ObservationWeight = true-1
    ;   IsAggregated = false,
        table_rows(Table, Rows),
        sum_sliced(Weights, Rows, Total),
        bits_count(Rows, RowCount),
        ObservationWeight is WeightUnit*Total/RowCount
    ),
    Penalty is UnweightedPenalty*ObservationWeight/WeightUnit,
    Objective = objective{loss: Loss, target: Target, rate: Rate, weights: Weights,
                          weight_unit: WeightUnit, penalty: Penalty, is_aggregated: IsAggregated,
                          observation_weight: ObservationWeight}.

% Table is a contingency table: rows often share their features, but never also their class. A unit
% of weight is then an observation, and otherwise a row is. Without one such row, the others with
% its features would show the opposite of it, so rows can be neither sampled nor held out.
is_aggregated(Table) :-
    table_weights(Table, [_|_]),
    table_schema(Table, Schema),
    schema_task(Schema, classification),
    table_rows(Table, Rows),
    bits_count(Rows, RowCount),
    RowCount =< max_aggregated_row_count,
    table_columns(Table, Columns),
    foldl(add_column_planes, Columns, [], Planes),
    count_distinct_codes(codes(0, Planes), Rows, CellCount),
    CellCount =< max_cell_fraction*RowCount,
    table_target(Table, _, Target, _),
    add_column_planes(Target, Planes, AllPlanes),
    count_distinct_codes(codes(0, AllPlanes), Rows, DistinctCount),
    DistinctCount =:= RowCount.

add_column_planes(column(_, Known, codes(_, Planes), _), Others, AllPlanes) :-
    (   Known == all -> Tail = Others ; Tail = [Known|Others] ),
    append(Planes, Tail, AllPlanes).

% The row weights are about Vector times Unit. No weight is rounded to 0.
round_weights(Table, Vector, Unit) :-
    table_rows(Table, Rows),
    table_weights(Table, Weights),
    (   Weights == unit
    ->  Vector-Unit = [Rows, 0]-1
    ;   slice_weights(Weights, Rows, Exact, ExactUnit),
        sum_sliced(Exact, Rows, Total),
        bits_count(Rows, RowCount),
        Shift is min(0, weight_bits - msb(Total // RowCount) - 1),
        shift_sliced(Exact, Shift, Rounded),
        nonzero_rows(Rounded, Positive),
        select_sliced(Positive, Rounded, [Rows, 0], Vector),
        Unit is ExactUnit*2**(-Shift)
    ).

%!  call_loss(+Objective:dict, +Goal:compound) is det.
%   Calls Goal in the module of the loss, with its Target as a further, first argument.
call_loss(Objective, Goal) :-
    _{loss: Loss, target: Target} :< Objective,
    compound_name_arguments(Goal, Name, Arguments),
    apply(Loss:Name, [Target|Arguments]).

%!  compute_initial_points(+Objective:dict, +Rows, -Points:list(integer)) is det.
compute_initial_points(Objective, Rows, Points) :-
    get_dict(weights, Objective, Weights),
    call_loss(Objective, fit_constants(Weights, Rows, Points)).

%!  evaluate_objective(+Objective:dict, +Scores:list, +Rows, -Derivatives:list(pair), -Fit) is det.
%   As the loss's evaluate_scores/5, with the Derivatives multiplied by the row weights.
evaluate_objective(Objective, Scores, Rows, Derivatives, Fit) :-
    call_loss(Objective, evaluate_scores(Scores, Rows, Unweighted, Fit)),
    maplist(weigh_derivatives(Objective), Unweighted, Derivatives).

weigh_derivatives(Objective, Gradient0-Hessian0, Gradient-Hessian) :-
    weigh_vector(Objective, Gradient0, Gradient),
    weigh_vector(Objective, Hessian0, Hessian).

%!  weigh_vector(+Objective:dict, +Vector, -Weighted) is det.
weigh_vector(Objective, Vector, Weighted) :-
    get_dict(weights, Objective, Weights),
    (   Weights = [_, 0] -> Weighted = Vector ; multiply_sliced(Vector, Weights, Weighted) ).

%!  create_weighted_sample(+Objective:dict, +Numerators:list, +Rows, -Sample) is det.
%   Sample is the grower's, for vectors that have been multiplied by the row weights.
create_weighted_sample(Objective, Numerators, Rows, Sample) :-
    _{weights: Weights, weight_unit: Unit} :< Objective,
    (   Weights-Unit = [_, 0]-1
    ->  numeric_sample(Rows, unit, Numerators, unit, Sample)
    ;   numeric_sample(Rows, denominator(Unit), Numerators, Weights, Sample)
    ).

%!  compute_mean_square(+Objective:dict, +Numerator, +Rows, -Gain:float) is det.
%   Gain is the mean square of Numerator, in the units of a split's gain per observation. It is
%   what a random split of Rows gains on noise, and is exact if their weights are equal.
compute_mean_square(Objective, Numerator, Rows, Gain) :-
    _{weights: Weights, weight_unit: Unit, observation_weight: ObservationWeight} :< Objective,
    dot_sliced(Numerator, Numerator, Rows, Squares),
    dot_sliced(Weights, Weights, Rows, SquaredWeights),
    Gain is Squares/float(SquaredWeights)*ObservationWeight/Unit.

%!  compute_leaf_points(+Objective:dict, +Derivatives:list(pair), +Rows, -Points:list,
%!                      -Hessians:list) is det.
%   Points has the Newton step of each score over Rows, times the learning rate. Hessians has the
%   divisor of each step, which includes the penalty.
compute_leaf_points(Objective, Derivatives, Rows, Points, Hessians) :-
    _{loss: Loss, target: Target, rate: Rate, penalty: Penalty} :< Objective,
    maplist(compute_points(Loss, Target, Rate, Penalty, Rows), Derivatives, Points, Hessians).

compute_points(Loss, Target, Rate, Penalty, Rows, Gradient-Hessian, Points, Divisor) :-
    sum_sliced(Gradient, Rows, GradientSum),
    sum_sliced(Hessian, Rows, HessianSum),
    Divisor is HessianSum + Penalty,
    Step is GradientSum/Divisor,
    Loss:convert_step(Target, Step, Rate, Points).

%!  sum_weighted_loss(+Objective:dict, +Fit, +Rows, -Sums:pair) is det.
%   Sums is Weight-Loss over Rows, which are among those of Fit. Their ratio is the mean loss.
sum_weighted_loss(Objective, Fit, Rows, Weight-Loss) :-
    get_dict(weights, Objective, Weights),
    call_loss(Objective, sum_loss(Fit, Weights, Rows, Loss)),
    sum_sliced(Weights, Rows, Weight).
