:- module(pydt_linear_interactions, [list_interactions/4, list_response/4]).
:- set_module(base(pydt_inline)).
:- set_prolog_flag(optimise, true).
:- use_module(linear_fit).
:- use_module(linear_gram).

/** <module> The working responses that show where a node's equation should change

    interaction(Index, Mean, Factor)

Its response is Factor times the residual, times the variable at Index less Mean, rounded. That is
the gradient of the squared error for the variable's coefficient, so a split that separates high
from low responses is one whose sides need different coefficients.
*/

pydt_inline:macro(strongest_term_count, 2).
pydt_inline:macro(response_steps, 4).       % for each standard deviation of a response

%!  list_interactions(+Fit:dict, +Observations:list, +Residuals:list, -Interactions:list) is det.
%   Interactions are for the intercept, for the strongest terms of Fit, and for the other feature
%   whose extremes have the largest Residuals. That finds a slope that cancels between two groups.
list_interactions(Fit, Observations, Residuals, [interaction(ConstantIndex, 0, Factor)|Others]) :-
    _{gram: Gram, weight: Weight, error: Error, coefficients: Coefficients} :< Fit,
    Factor is response_steps*sqrt(Weight/Error),
    gram_means(Gram, Means),
    scatter_diagonal(Gram, Diagonal),
    length([_|Diagonal], ConstantIndex),
    findall(interaction(Index, Mean, FeatureFactor),
            ( nth1(Index, Diagonal, Scatter), Index > 1, Scatter > 0,
              nth1(Index, Means, Mean),
              FeatureFactor is Factor*sqrt(Weight/Scatter) ),
            All),
    weigh_coefficients(Gram, Coefficients, Weighed),
    findall(Index,
            ( nth1(Rank, Weighed, _-(Index-_)), Rank =< strongest_term_count ),
            Indices),
    partition(has_index_in(Indices), All, Strongest, Remaining),
    Variance is Error/Weight,
    maplist(compute_excess(Variance), Residuals, Excesses),
    map_list_to_pairs(measure_dispersion(Observations, Excesses), Remaining, Keyed),
    (   sort(1, @>=, Keyed, [_-Dispersed|_])
    ->  append(Strongest, [Dispersed], Others)
    ;   Others = Strongest
    ).

has_index_in(Indices, interaction(Index, _, _)) :-
    memberchk(Index, Indices).

% Excess has a mean of 0, and the unit of a residual.
compute_excess(Variance, Residual, Excess) :-
    Excess is (Residual*Residual - Variance)/sqrt(Variance).

% Dispersion is in proportion to the covariance of the squared residual with the feature's absolute
% deviation. It is an integer sum, so that it does not depend on the order of the rows.
measure_dispersion(Observations, Excesses, interaction(Index, Mean, Factor), Dispersion) :-
    sum_dispersion(Observations, Excesses, Index, Mean, Factor, 0, Dispersion).

sum_dispersion([], [], _, _, _, Sum, Sum).
sum_dispersion([observation(Multiplier, Values, _)|Observations], [Excess|Excesses], Index, Mean,
               Factor, Sum0, Sum) :-
    arg(Index, Values, Value),
    Sum1 is Sum0 + Multiplier*round(Factor*Excess*abs(Value - Mean)),
    sum_dispersion(Observations, Excesses, Index, Mean, Factor, Sum1, Sum).

%!  list_response(+Interaction, +Observations:list, +Residuals:list, -Response:list) is det.
list_response(interaction(Index, Mean, Factor), Observations, Residuals, Response) :-
    multiply_residuals(Observations, Residuals, Index, Mean, Factor, Response).

multiply_residuals([], [], _, _, _, []).
multiply_residuals([observation(_, Values, _)|Observations], [Residual|Residuals], Index, Mean,
                   Factor, [Integer|Integers]) :-
    arg(Index, Values, Value),
    Integer is round(Factor*Residual*(Value - Mean)),
    multiply_residuals(Observations, Residuals, Index, Mean, Factor, Integers).
