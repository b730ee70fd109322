:- module(pydt_error_metrics,
          [ compute_error_metric/3, compute_error_metrics/2, compute_target_moments/4,
            compute_predicted_mean/2, compute_root_mean_square/2
          ]).
:- set_module(base(pydt_prelude)).
:- set_prolog_flag(optimise, true).

/** <module> The metrics of a regression score table, defined as in scikit-learn

Each is a weighted mean over Value-Weight pairs. The values are first divided by the largest, so no
square overflows or underflows, whatever the target's unit.
*/

max_error_ratio(10**150).       % of the RMSE to the spread, so that R2 is a finite float

%!  compute_error_metric(+Metric:oneof([rmse,mae]), +Scores:list(pair), -Value) is det.
%   Value is a float, or `none` if Scores is empty.
compute_error_metric(_, [], Value) =>
    Value = none.
compute_error_metric(rmse, Scores, Value) =>
    list_absolute_errors(Scores, Errors),
    compute_root_mean_square(Errors, Value).
compute_error_metric(mae, Scores, Value) =>
    list_absolute_errors(Scores, Errors),
    compute_mean(Errors, Value).

list_absolute_errors([], []).
list_absolute_errors([[Predicted]-(Actual-Weight)|Scores], [Error-Weight|Errors]) :-
    Error is abs(Actual - Predicted),
    list_absolute_errors(Scores, Errors).

%!  compute_error_metrics(+Scores:list(pair), -Values:list) is det.
%   Values is [RMSE, MAE, R2], where R2 is `none` if all the actual values are equal. Scores must
%   not be empty.
compute_error_metrics(Scores, [RMSE, MAE, R2]) :-
    compute_error_metric(rmse, Scores, RMSE),
    compute_error_metric(mae, Scores, MAE),
    compute_target_moments(Scores, _, _, Spread),
    (   Spread > 0
    ->  max_error_ratio(MaxRatio),
        R2 is float(1 - min(rational(RMSE) rdiv rational(Spread), MaxRatio)**2)
    ;   R2 = none
    ).

%!  compute_target_moments(+Scores:list(pair), -Weight:number, -Mean:float, -Spread:float) is det.
%   The actual values have this total Weight, Mean and standard deviation. Spread is exactly 0 if
%   they are all equal, since they are averaged as offsets from the first.
compute_target_moments(Scores, Weight, Mean, Spread) :-
    pairs_values(Scores, Observations),
    Observations = [First-_|_],
    subtract_from_values(Observations, First, Offsets),
    compute_power_mean(1, Offsets, Weight, MeanOffset),
    Mean is First + MeanOffset,
    subtract_from_values(Offsets, MeanOffset, Deviations),
    compute_root_mean_square(Deviations, Spread).

subtract_from_values([], _, []).
subtract_from_values([Value-Weight|Pairs], Subtrahend, [Difference-Weight|Differences]) :-
    Difference is Value - Subtrahend,
    subtract_from_values(Pairs, Subtrahend, Differences).

%!  compute_predicted_mean(+Scores:list(pair), -Mean:float) is det.
compute_predicted_mean(Scores, Mean) :-
    maplist(get_weighted_prediction, Scores, Predictions),
    compute_mean(Predictions, Mean).

get_weighted_prediction([Predicted]-(_-Weight), Predicted-Weight).

compute_mean(Pairs, Mean) :-
    compute_power_mean(1, Pairs, _, Mean).

%!  compute_root_mean_square(+Pairs:list(pair), -Root:float) is det.
%   Root is that of the weighted mean square of the Value-Weight Pairs.
compute_root_mean_square(Pairs, Root) :-
    compute_power_mean(2, Pairs, _, Root).

compute_power_mean(Power, Pairs, Weight, Mean) :-
    SmallestFloat = 5.0e-324,
    find_max_magnitude(Pairs, SmallestFloat, Scale),
    sum_scaled_powers(Pairs, Power, Scale, 0.0, Sum, 0, Weight),
    (   Power =:= 1 -> Mean is Scale*(Sum/Weight) ; Mean is Scale*sqrt(Sum/Weight) ).

find_max_magnitude([], Max, Max).
find_max_magnitude([Value-_|Pairs], Max0, Max) :-
    Max1 is max(Max0, abs(Value)),
    find_max_magnitude(Pairs, Max1, Max).

sum_scaled_powers([], _, _, Sum, Sum, Total, Total).
sum_scaled_powers([Value-Weight|Pairs], Power, Scale, Sum0, Sum, Total0, Total) :-
    Sum1 is Sum0 + Weight*(Value/Scale)**Power,
    Total1 is Total0 + Weight,
    sum_scaled_powers(Pairs, Power, Scale, Sum1, Sum, Total1, Total).
