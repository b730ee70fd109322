:- module(pydt_baseline_comparison, [compare_with_baseline/3]).
:- set_module(base(pydt_prelude)).

/** <module> Whether the main metrics of an evaluation beat their baselines */

normal_quantile(1.96).          % of a 95% interval
loss_tolerance(0.01).           % as a fraction of the baseline's loss

%!  compare_with_baseline(+Evaluation:dict, -Name:string, -Comparison:atom) is nondet.
%   Name is each main metric that is defined. Comparison is `better`, `worse` or `similar`. An AUC
%   or an accuracy is similar within its sampling error, and a loss within loss_tolerance/1.
compare_with_baseline(Evaluation, Name, Comparison) :-
    metric_gain(Evaluation.task, Evaluation, Name, MinGain, MaxGain),
    (   MinGain > 0 -> Comparison = better
    ;   MaxGain < 0 -> Comparison = worse
    ;   Comparison = similar
    ).

% The improvement of the metric Name on its baseline is from Min to Max.
metric_gain(classification, Evaluation, "AUC", Min, Max) :-
    _{auc: AUC, curves: Curves, rows: RowCount} :< Evaluation,
    number(AUC),
    % The standard error of a random ranking's AUC (Mann and Whitney), averaged over the classes.
    aggregate_all(r(sum(Error), count),
                  ( member(Curve, Curves), get_dict(rate, Curve, Rate),
                    Error is 1/sqrt(12*RowCount*max(1.0e-12, Rate*(1 - Rate))) ),
                  r(Sum, Count)),
    normal_quantile(Quantile),
    Margin is Quantile*Sum/max(1, Count),
    Min is AUC - 0.5 - Margin,
    Max is AUC - 0.5 + Margin.
metric_gain(classification, Evaluation, "accuracy", Min, Max) :-
    _{costs: [], interval: [Low, High], baseline: Baseline} :< Evaluation,
    Min is Low - Baseline,
    Max is High - Baseline.
metric_gain(Task, Evaluation, Name, Min, Max) :-
    loss_keys(Task, Evaluation, Name, Key, BaselineKey),
    get_dict(Key, Evaluation, Loss),
    get_dict(BaselineKey, Evaluation, BaselineLoss),
    loss_tolerance(Tolerance),
    Min is (1 - Tolerance)*BaselineLoss - Loss,
    Max is (1 + Tolerance)*BaselineLoss - Loss.

loss_keys(classification, Evaluation, "cost", cost, baseline_cost) :-
    get_dict(costs, Evaluation, [_|_]).
loss_keys(classification, _, "log loss", log_loss, baseline_log_loss).
loss_keys(regression, Evaluation, "R2", rmse, baseline_rmse) :-     % which ranks as R2 does
    \+ get_dict(r2, Evaluation, none).
loss_keys(regression, _, "RMSE", rmse, baseline_rmse).
loss_keys(regression, _, "MAE", mae, baseline_mae).
