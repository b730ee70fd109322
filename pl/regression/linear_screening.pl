:- module(pydt_linear_screening, [screen_features/5]).
:- set_module(base(pydt_inline)).
:- set_prolog_flag(optimise, true).
:- use_module('../data/exact_sample').
:- use_module('../data/numeric_sample').
:- use_module('../data/sample').
:- use_module('../data/sliced').
:- use_module(linear_features).
:- use_module(linear_fit).
:- use_module(linear_gram).

/** <module> Iterative screening of a wide table's features

A Gram matrix takes time in proportion to the square of the number of features, so that number is
bounded. Each round adds the features that best separate the residuals of the last, which takes only
bit set operations, and keeps those that a fit selects. Copies of one strong feature therefore do
not crowd out the others.
*/

pydt_inline:macro(max_feature_count, 48).
pydt_inline:macro(round_count, 3).

%!  screen_features(+Sample, +Weights, +Target, +Features0:list, -Features:list) is det.
%   Features are those of Features0 that seem the most useful for the slope Target, in their order.
screen_features(Sample, Weights, Target, Features0, Features) :-
    length(Features0, Count),
    (   Count =< max_feature_count
    ->  Features = Features0
    ;   numlist(1, Count, Indices),
        pairs_keys_values(Indexed, Indices, Features0),
        maplist(list_feature_subsets(Sample), Features0, SubsetLists),
        pairs_keys_values(Candidates, Indexed, SubsetLists),
        sample_rows(Sample, Rows),
        list_feature_values(Rows, Target, Targets),
        RoundCount is round_count,
        run_rounds(RoundCount, screening(Sample, Weights, Target-Targets, Candidates), [], Targets,
                   Screened),
        pairs_values(Screened, Features)
    ).

% Kept and Screened have Index-Feature.
run_rounds(RoundCount, Screening, Kept0, Residuals, Screened) :-
    Screening = screening(Sample, weights(_, UnitWeight), _, Candidates),
    sample_rows(Sample, Rows),
    scatter_sliced(Residuals, Rows, Vector),
    replace_target(Sample, Vector, ResidualSample),
    sample_moments(ResidualSample, Moments),
    convlist(score_candidate(ResidualSample-Moments, UnitWeight, Kept0), Candidates, Scored),
    sort(1, @>=, Scored, Descending),
    pairs_values(Descending, Ranked),
    append(Kept0, Ranked, All),
    Count is max_feature_count,
    length(Best, Count),
    once(append(Best, _, All)),
    keysort(Best, Sorted),
    (   RoundCount =:= 1
    ->  Screened = Sorted
    ;   fit_features(Screening, Sorted, Kept, NextResiduals),
        Remaining is RoundCount - 1,
        run_rounds(Remaining, Screening, Kept, NextResiduals, Screened)
    ).

% Score is the greatest decrease in squared error from one of the Subsets, in units of the variance,
% less the penalty. Fails for a feature that is already Kept.
score_candidate(Residuals, UnitWeight, Kept, (Index-Feature)-Subsets, Score-(Index-Feature)) :-
    \+ memberchk(Index-_, Kept),
    foldl(raise_gain(Residuals), Subsets, 0, Gain),
    feature_penalty(Feature, Penalty),
    Score is Gain/UnitWeight - Penalty.

raise_gain(Sample-moments(Total, Mean, Error), Subset, Gain0, Gain) :-
    (   Error > 0,
        subsample(Sample, Subset, Subsample),
        sample_moments(Subsample, moments(Weight, SubsetMean, _)),
        Weight < Total
    ->  Gain is max(Gain0, (SubsetMean - Mean)**2/Error*Total*Total*Weight/(Total - Weight))
    ;   Gain = Gain0
    ).

fit_features(screening(Sample, Weights, Target-Targets, _), Indexed, Kept, Residuals) :-
    sample_rows(Sample, Rows),
    pairs_values(Indexed, Features),
    maplist(list_feature_values(Rows), Features, Variables),
    create_observations([Targets|Variables], Weights, Observations, Gram),
    maplist(feature_penalty, [Target|Features], Penalties),
    fit_root(Gram, Penalties, Fit),
    get_dict(coefficients, Fit, Coefficients),
    maplist(get_feature([Target|Indexed]), Coefficients, Kept),
    list_rounded_residuals(Fit, Observations, Residuals).

get_feature(Features, Index-_, Feature) :-
    nth1(Index, Features, Feature).
