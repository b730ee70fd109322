:- module(pydt_error_estimate, [error_bound/2, estimated_errors/4, min_split_estimate/5]).
:- set_module(base(pydt_inline)).
:- set_prolog_flag(optimise, true).
:- use_module('../data/sample', []).

/** <module> C4.5's pessimistic estimate of a leaf's errors

The estimate is the upper end of a one-sided confidence interval for the error rate: exact when the
leaf makes no error, and otherwise Wilson's interval with a continuity correction.
*/

pydt_inline:inline(pydt_error_estimate:estimated_errors(_, _, _, _)).

%!  error_bound(+Confidence:number, -Bound) is det.
%   Bound has the parameters of estimated_errors/4. A lower Confidence gives higher estimates.
error_bound(Confidence0, bound(Confidence, Z)) :-
    Confidence is float(Confidence0),
    MaxZ = 40.0,                        % the probability beyond this underflows
    (   Confidence >= 0.5 -> Z = 0.0 ; find_normal_quantile(Confidence, 0.0, MaxZ, Z) ).

% Bisects Low to High for the Z that a standard normal variable exceeds with this Probability.
find_normal_quantile(Probability, Low, High, Z) :-
    Middle is (Low + High)/2,
    (   ( Middle =:= Low ; Middle =:= High )
    ->  Z = Middle
    ;   erfc(Middle/sqrt(2))/2 > Probability
    ->  find_normal_quantile(Probability, Middle, High, Z)
    ;   find_normal_quantile(Probability, Low, Middle, Z)
    ).

%!  estimated_errors(+Bound, +Weight:number, +Errors:number, -Estimate:number) is det.
%   Estimate is the pessimistic error weight of a leaf of this Weight with these training Errors.
estimated_errors(Bound, Weight, Errors, Estimate) :-
    (   Weight < weight_tolerance
    ->  Estimate = 0
    ;   compute_error_margin(Bound, Weight, Errors, Margin),
        Estimate is Errors + Margin
    ).

% Margin is the upper confidence limit for the errors among N rows, less the observed Errors.
compute_error_margin(bound(Confidence, Z), N, Errors, Margin) :-
    (   Errors < 1
    ->  MarginAtZero is N*(1 - Confidence**(1.0/N)),
        (   Errors =:= 0
        ->  Margin = MarginAtZero
        ;   compute_error_margin(bound(Confidence, Z), N, 1, MarginAtOne),
            Margin is MarginAtZero + Errors*(MarginAtOne - MarginAtZero)
        )
    ;   Errors + 0.5 >= N
    ->  Margin is max(N - Errors, 0)
    ;   Rate is (Errors + 0.5)/N,
        Spread is Z*Z/N,
        Upper is (Rate + Spread/2 + Z*sqrt((Rate - Rate*Rate + Spread/4)/N))/(1 + Spread),
        Margin is N*Upper - Errors
    ).

%!  min_split_estimate(+Bound, +MinLeaf:number, +Weight:number, +Errors, -Min:number) is det.
%   Min is a lower bound on the estimate of any subtree whose splits have two branches of MinLeaf.
%   Errors is `one` if one row is misclassified and no row can become fractional, otherwise `any`.
min_split_estimate(Bound, MinLeaf, Weight, Errors, Min) :-
    estimated_errors(Bound, MinLeaf, 0, SmallestLeaf),
    (   Errors == one, MinLeaf > 1
    ->  estimated_errors(Bound, 2, 1, MixedLeaf),
        estimated_errors(Bound, 1, 0, SingleRowLeaf),
        Min is SmallestLeaf + min(MixedLeaf, SingleRowLeaf + SmallestLeaf)
    ;   MaxLeaf is Weight - MinLeaf,    % the estimate is concave, so the most uneven split is best
        estimated_errors(Bound, MaxLeaf, 0, LargestLeaf),
        Min is SmallestLeaf + LargestLeaf
    ).
