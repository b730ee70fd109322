:- module(pydt_squared_loss,
          [ prepare_target/5, fit_constants/4, evaluate_scores/5, sum_loss/5, convert_step/4,
            compute_metric/4, get_loss_floor/2, create_combiner/3, expand_points/3,
            list_outliers/2
          ]).
:- set_module(base(pydt_inline)).
:- set_prolog_flag(optimise, true).
:- use_module('../data/sliced_functions').
:- use_module('../data/table').

/** <module> The squared error of a numeric target, on bit planes

objective.pl specifies the exports. The target is held as its deviation from the median, in points
that are a small fraction of the median deviation. So neither an offset, nor the unit, nor a heavy
tail costs precision.

    deviations(Vector, MedianPoints, Exponent, Outliers)        a point is 2^Exponent

A few rows that are far beyond all others would dominate every leaf that they reach, and the
validation loss. Vector has them at the end of the others' range, and Outliers has their excess.
That is clamped to max_outlier_bits, since a coarser point would flatten the other rows.
*/

pydt_inline:macro(extra_bits, 3).           % residuals end up smaller than the median deviation
pydt_inline:macro(max_median_bits, 52).     % these three keep every sum of points exact as a float
pydt_inline:macro(max_deviation_bits, 42).
pydt_inline:macro(max_outlier_bits, 49).
pydt_inline:macro(min_typical_bits, 9).     % of the median deviation, whatever the outliers
pydt_inline:macro(min_exponent, -990).      % the divisor is a finite float
pydt_inline:macro(loss_bits, 14).           % of the largest residual, in the validation loss
pydt_inline:macro(rows_per_outlier, 20).
pydt_inline:macro(outlier_ratio, 8).

%!  prepare_target(+Table, +StepBits, +MaxOutlierCount, -Target, -Penalty:float) is det.
%   With no Penalty, every round keeps the mean of the predictions at that of the target.
prepare_target(Table, StepBits, MaxOutlierCount,
               deviations(Vector, MedianPoints, Exponent, Outliers), 0.0) :-
    table_rows(Table, Rows),
    sliced_target(Table, AllValues, ExactExponent),
    mask_sliced(AllValues, Rows, Values),
    find_median(Values, Rows, Median),
    constant_sliced(Median, Rows, Medians),
    subtract_sliced(Values, Medians, Rows, Deviations),
    abs_sliced(Deviations, Magnitudes0, Negative),
    limit_outliers(Magnitudes0, Rows, MaxOutlierCount, OutlierRows, Magnitudes),
    nonzero_rows(Magnitudes, Deviating),
    (   Deviating == 0
    ->  Typical-Max = 1-1
    ;   find_median(Magnitudes, Deviating, Typical),
        find_nth_largest(Magnitudes, Deviating, 1, Max)
    ),
    find_nth_largest(Magnitudes0, Rows, 1, MaxOutlier),
    OutlierBits is min(msb(MaxOutlier \/ 1) + 1 - max_outlier_bits,
                       msb(Typical) - min_typical_bits),
    DroppedBits is max(max(msb(Typical) - StepBits - extra_bits,
                           msb(Max) + 1 - max_deviation_bits),
                       max(OutlierBits, msb(abs(Median) \/ 1) + 1 - max_median_bits)),
    Exponent is max(min_exponent, ExactExponent + DroppedBits),
    Shift is ExactExponent - Exponent,
    negate_sliced(Magnitudes, Negative, Limited),
    shift_sliced(Limited, Shift, Shifted),
    trim_sliced(Shifted, Vector),
    shift_integer(Median, Shift, MedianPoints),
    table_row_count(Table, RowCount),
    findall(Excess-Row,
            ( bits_member(Index, OutlierRows),
              Bit is 1 << Index,
              integer_bits(RowCount, Bit, Row),
              sum_sliced(Deviations, Row, Deviation),
              sum_sliced(Limited, Row, Kept),
              shift_integer(Deviation - Kept, Shift, WholeExcess),
              Excess is sign(WholeExcess)*min(abs(WholeExcess), 1 << max_outlier_bits) ),
            Outliers).

shift_integer(Integer, Shift, Rounded) :-
    Rounded is round(Integer*(1 << max(0, Shift)) rdiv (1 << max(0, -Shift))).

%!  list_outliers(+Target, -Outliers:list(pair)) is det.
list_outliers(deviations(_, _, _, Outliers), Outliers).

find_median(Vector, Rows, Median) :-
    bits_count(Rows, RowCount),
    Rank is RowCount // 2 + 1,
    find_nth_largest(Vector, Rows, Rank, Median).

limit_outliers(Magnitudes0, Rows, MaxCount, Outliers, Magnitudes) :-
    bits_count(Rows, RowCount),
    Rank is min(MaxCount, RowCount // rows_per_outlier) + 1,
    find_nth_largest(Magnitudes0, Rows, Rank, Bound),
    (   Bound > 0
    ->  Fence is outlier_ratio*Bound,
        constant_sliced(Fence, Rows, Fences),
        subtract_sliced(Fences, Magnitudes0, Rows, Margins),
        last(Margins, Outliers),
        constant_sliced(Bound, Outliers, Bounds),
        select_sliced(Outliers, Bounds, Magnitudes0, Magnitudes)
    ;   Outliers-Magnitudes = 0-Magnitudes0
    ).

%!  fit_constants(+Target, +Weights, +Rows, -Points:list(integer)) is det.
fit_constants(deviations(Vector, _, _, _), Weights, Rows, [Mean]) :-
    dot_sliced(Weights, Vector, Rows, Sum),
    sum_sliced(Weights, Rows, Weight),
    Mean is round(Sum rdiv Weight).

%!  evaluate_scores(+Target, +Scores:list, +Rows, -Derivatives:list(pair), -Residuals) is det.
evaluate_scores(deviations(Vector, _, _, _), [Score], Rows, [Residuals-[Rows, 0]], Residuals) :-
    subtract_sliced(Vector, Score, Rows, Residuals).

%!  sum_loss(+Target, +Residuals, +Weights, +Rows, -Sum:float) is det.
%   Sum is in squared points.
sum_loss(_, Residuals, Weights, Rows, Sum) :-
    length(Residuals, Width),
    Shift is min(0, loss_bits - Width),
    shift_sliced(Residuals, Shift, Rounded),
    multiply_sliced(Rounded, Weights, Weighted),
    dot_sliced(Rounded, Weighted, Rows, Squares),
    Sum is Squares*4.0**(-Shift).

%!  convert_step(+Target, +Step:float, +Rate:float, -Points:integer) is det.
convert_step(_, Step, Rate, Points) :-
    Points is round(Rate*Step).

%!  compute_metric(+Target, +MeanLoss:float, -Metric:atom, -Value:float) is det.
compute_metric(deviations(_, _, Exponent, _), MeanLoss, rmse, Value) :-
    Value is sqrt(MeanLoss)*2.0**Exponent.

%!  get_loss_floor(+Target, -Fraction:float) is det.
%   Small targets still have to be learned after large ones have been fitted.
get_loss_floor(_, 1.0e-20).

%!  create_combiner(+Target, +Points:list(integer), -Combiner) is det.
create_combiner(deviations(_, MedianPoints, Exponent, _), [Points],
                sum([Intercept], Divisor, identity)) :-
    Intercept is MedianPoints + Points,
    Divisor is float(2.0**(-Exponent)).

%!  expand_points(+Target, +Points0:list(integer), -Points:list(integer)) is det.
expand_points(_, Points, Points).
