:- module(pydt_squared_error,
          [load_squared_error/0, create_node_criterion/6, compute_absolute_gain/3]).
:- set_module(base(pydt_inline)).
:- set_prolog_flag(optimise, true).
:- use_module('../data/numeric_sample').
:- use_module('../data/quantisation').
:- use_module('../data/sample').
:- use_module('../data/sliced_functions').
:- use_module(criterion).
:- use_module(squared_error_threshold).

/** <module> The criterion `squared_error`, for numeric samples

A side of a split whose numerators sum to S, and denominator to D, gains (S - Mean*D)^2/D, summed
over the outputs. That needs the node's mean, so each node has its own criterion for the search:

    node_error(Totals, GainUnit, GainPerNat, Search)

Totals is the node's targets_vector/4, and its impurity is taken as 0. GainUnit is Divisor-Factor,
which converts a gain from the units of Totals. If the sample has squares, that makes the node's
variance 1, so tolerances are relative to it and nothing overflows.
*/

pydt_inline:macro(exact_extra_bits, 3).     % keep the rounding errors below most gaps between gains
pydt_inline:macro(max_headroom, 3).         % planes above Bits, if a numerator is used as it is

%!  load_squared_error is det.
%   Does nothing itself. Autoloading it registers the criterion, so other runs need not load it.
load_squared_error.

pydt_criterion:gain_scale(squared_error, Weight, Scale) =>
    Scale is float(Weight).
pydt_criterion:gain_scale(node_error(_, _, _, _), Weight, Scale) =>
    Scale is float(Weight).

% In units of the leaf's own variance, the squared error is the weight, or 0 for a constant target.
pydt_criterion:leaf_loss(squared_error, Weight, Sums, Loss) =>
    (   scaled_squared_error(Sums, 0) -> Loss = 0 ; Loss = Weight ).

pydt_criterion:leaf_label(squared_error, _, moments(_, Mean, _), Label) =>
    Label = Mean.

pydt_criterion:sample_impurity(squared_error, Sample, Impurity) =>
    sample_moments(Sample, moments(_, _, Impurity)).
pydt_criterion:sample_impurity(node_error(_, _, _, _), _, Impurity) =>
    Impurity = 0.0.

pydt_criterion:weighted_impurity(squared_error, moments(_, _, SquaredError), Impurity) =>
    Impurity = SquaredError.
pydt_criterion:weighted_impurity(node_error([Total|Sums], Divisor-Factor, _, _), [Side|SideSums],
                                 Impurity) =>
    sum_squared_excess(SideSums, Sums, Side, Total, 0, Squares),
    Denominator is Total*Total*Side*Divisor,
    divide_integers(Squares, Denominator, Gain),
    Impurity is -Gain*Factor.

% Adds (Total*(SideSum - Mean*Side))^2 for each output, in integers.
sum_squared_excess([], [], _, _, Squares, Squares).
sum_squared_excess([SideSum|SideSums], [Sum|Sums], Side, Total, Squares0, Squares) :-
    Excess is SideSum*Total - Sum*Side,
    Squares1 is Squares0 + Excess*Excess,
    sum_squared_excess(SideSums, Sums, Side, Total, Squares1, Squares).

% By chance alone, gain/variance is about chi-squared, and so is twice the information gain in nats.
pydt_criterion:gain_per_nat(node_error(_, _, GainPerNat, _), _, Gain) =>
    (   GainPerNat = estimate(Sample, Factor)
    ->  estimate_variance(Sample, Variance),
        Gain is 2*Variance*Factor
    ;   Gain = GainPerNat
    ).

% The mean square of the numerators of a quantised sample, whose mean is near 0.
estimate_variance(sample(Rows, _, targets(_, _, Vectors, _, _, sums(_, Total, _))), Variance) :-
    foldl(add_squares(Rows), Vectors, 0, Squares),
    length(Vectors, OutputCount),
    Variance is Squares/float(Total*OutputCount).

add_squares(Rows, Vector, Sum0, Sum) :-
    dot_sliced(Vector, Vector, Rows, Added),
    Sum is Sum0 + Added.

pydt_criterion:score_binary_split(node_error(Totals, GainUnit, _, _), Sample, Rows, MinWeight, Gain,
                                  SplitInfo) =>
    Sample = sample(_, Weight, Targets),
    targets_vector(Targets, Rows, Inside, Vector),
    min(Inside, Weight - Inside) > MinWeight - weight_tolerance,
    compute_split_gain(Totals, GainUnit, Vector, Gain),
    SplitInfo = 0.

% Fails if a side is empty.
compute_split_gain([Total|Sums], Divisor-Factor, [Side|SideSums], Gain) :-
    Denominator is Total*Side*(Total - Side)*Divisor,
    Denominator > 0,
    sum_squared_excess(SideSums, Sums, Side, Total, 0, Squares),
    divide_integers(Squares, Denominator, Quotient),
    Gain is Quotient*Factor.

compute_rows_gain(Totals, GainUnit, Targets, Rows, Gain) :-
    targets_vector(Targets, Rows, _, Vector),
    compute_split_gain(Totals, GainUnit, Vector, Gain).

pydt_criterion:create_threshold_search(node_error(_, _, _, Search0), Sample, _, MinWeight,
                                       Tolerance, Search) =>
    limit_search(Search0, Sample, MinWeight, Tolerance, Search).

%!  create_node_criterion(+Sample, +Effort, +IsPenalised:boolean, -Searched, -Screening,
%!                        -Criterion) is det.
%   Criterion scores the splits of the sample Searched, which is Sample, quantised unless Effort is
%   `exact`. Screening is a faster form of it, which does not refine thresholds. IsPenalised is
%   whether a column's many values count against it. squared_error_threshold.pl defines Effort.
create_node_criterion(Sample, Effort, IsPenalised, Searched,
                      node_error(Totals, GainUnit, GainPerNat, Screening),
                      node_error(Totals, GainUnit, GainPerNat, Search)) :-
    Sample = sample(_, Weight, targets(_, _, _, _, _, Sums)),
    quantise_for_effort(Effort, Sample, Quantised, Shift),
    compute_gain_unit(Weight, Sums, Divisor-Factor),
    Step is 1 << (2*Shift),
    divide_integers(Step, Divisor, StepGain),
    QuantisedFactor is StepGain*Factor,
    (   Effort == exact
    ->  Searched-GainUnit = Sample-(Divisor-Factor),
        arg(3, Sample, Targets),
        Evaluate = pydt_squared_error:compute_rows_gain(Totals, GainUnit, Targets),
        RowError is sign(Shift),
        create_search(Quantised, QuantisedFactor, exact(RowError, Evaluate), Screening, Search)
    ;   Searched-GainUnit = Quantised-(1-QuantisedFactor),
        create_search(Quantised, QuantisedFactor, Effort, Screening, Search)
    ),
    sample_counts(Searched, SearchedSums),
    SearchedSums = sums(NumeratorSums, Total, _),
    Totals = [Total|NumeratorSums],
    (   IsPenalised == false -> GainPerNat = 0
    ;   Sums = sums(_, _, none) -> GainPerNat = estimate(Quantised, QuantisedFactor)
    ;   GainPerNat = 2
    ).

% Gradients that have few planes are already quantised, and near enough to centred.
quantise_for_effort(Effort, Sample, Quantised, Shift) :-
    Sample = sample(Rows, _, targets(_, Weights, Numerators, Denominator, Squares, _)),
    (   Effort = effort(Bits, _, _, _)
    ->  true
    ;   bits_count(Rows, RowCount),
        Bits is msb(RowCount) + exact_extra_bits
    ),
    (   Effort \== exact,
        Squares == none,
        \+ ( member(Vector, Numerators), length(Vector, Width), Width > Bits + max_headroom )
    ->  Quantised-Shift = Sample-0
    ;   quantise_sample(Sample, Bits, Vectors, Shift),
        numeric_sample(Rows, Weights, Vectors, Denominator, Quantised)
    ).

% A gain in the units of Sums, over Divisor and times Factor, is in those of the node's criterion.
compute_gain_unit(Weight, Sums, Divisor-Factor) :-
    (   scaled_squared_error(Sums, Error), Error > 0
    ->  Sums = sums(_, Total, _),
        Divisor = Error,
        Factor is float(Weight)*Total
    ;   Divisor-Factor = 1-1.0
    ).

%!  compute_absolute_gain(+Sample, +NodeGain:number, -Gain:rational) is det.
%   Gain is the NodeGain of a split of Sample, in units that are the same at every node of a tree.
compute_absolute_gain(Sample, NodeGain, Gain) :-
    sample_weight(Sample, Weight),
    sample_counts(Sample, Sums),
    compute_gain_unit(Weight, Sums, Divisor-Factor),
    Gain is rational(NodeGain/Factor)*Divisor.
