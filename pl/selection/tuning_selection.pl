:- module(pydt_tuning_selection,
          [select_tuned_tree/3, selection_tolerance/2, compute_rounding_error/2]).
:- set_module(base(pydt_prelude)).
:- set_prolog_flag(optimise, true).
:- use_module(error_metrics, [compute_root_mean_square/2]).
:- use_module(score_metrics).
:- use_module(tuning_record).

/** <module> Selection of a tree from the results of tuning's fits

    scored(LeafCount, Loss, StandardError, Options, CountTree)

Loss is the metric's mean over the folds, negated if higher is better, and StandardError is that
mean's. A fold on which the metric is undefined is left out. Where several alphas give one tree on
the whole table, a fold's score is its mean over them, which has less variance than any one.
*/

%!  selection_tolerance(+Metric:atom, -Tolerance:float) is det.
%   A smaller tree is preferred if its score is within Tolerance standard errors of the best.
%   CART's one-standard-error rule loses over half a point of accuracy, and more on other metrics.
selection_tolerance(accuracy, Tolerance) => Tolerance = 0.35.
selection_tolerance(_Metric, Tolerance) => Tolerance = 0.1.

%!  select_tuned_tree(+Results:list, -Metadata:list, -CountTree) is det.
%   Given the Results of all fits (tuning.pl), CountTree is the smallest whose score is within
%   tolerance of the best. Metadata (tuning_record.pl) has the options that reproduce it.
%   @error that of the first configuration, if all were rejected.
select_tuned_tree(Results, Metadata, Tree) :-
    (   memberchk(_-path(Metric, _), Results)
    ->  true
    ;   memberchk(_-rejected(Error), Results),
        throw(Error)
    ),
    convlist(score_configuration(Results), Results, Lists),
    append(Lists, Scored),
    sort(2, @=<, Scored, ByLoss),
    sort(1, @=<, ByLoss, BySize),
    ByLoss = [scored(_, MinLoss, StandardError, _, _)|_],
    selection_tolerance(Metric, Tolerance),
    maplist(create_candidate, BySize, Candidates),
    compute_rounding_error(Candidates, RoundingError),
    Cutoff is MinLoss + Tolerance*StandardError + RoundingError,
    once(( member(scored(_, Loss, _, Chosen, Tree), BySize), Loss =< Cutoff )),
    create_tuning_metadata(Metric, Chosen, Candidates, Metadata).

%!  compute_rounding_error(+Candidates:list, -Error:float) is det.
%   Two scores of the Candidates (tuning_record.pl) are equal if they differ by at most Error. It
%   is relative, since the unit of a numeric target is arbitrary.
compute_rounding_error(Candidates, Error) :-
    maplist(arg(2), Candidates, Scores),
    max_list(Scores, MaxScore),
    Error is 1.0e-12*MaxScore.

create_candidate(scored(LeafCount, Loss, _, Options, _), candidate(LeafCount, Score, Options)) :-
    Score is abs(Loss).

% Scored has a term for each size on the Path. Fails for any other kind of result.
score_configuration(Results, Configuration-path(Metric, Path), Scored) :-
    findall(Weight-Scores, member(Configuration-scores(Weight, Scores), Results), Folds),
    map_list_to_pairs(arg(1), Path, Keyed),
    group_pairs_by_key(Keyed, BySize),
    foldl(score_steps(Metric, Configuration), BySize, Scored, Folds, _).

% Steps are adjacent, and have one tree. Their scores are the first ones of each of Folds0.
score_steps(Metric, Configuration, LeafCount-Steps,
            scored(LeafCount, Loss, StandardError, Options, Tree), Folds0, Folds) :-
    maplist(take_mean_score(Steps), Folds0, Pairs, Folds),
    exclude(subsumes_term(_-none), Pairs, Defined),
    (   Defined \== []
    ->  compute_mean(Defined, Mean, StandardError)
    ;   Mean-StandardError = 0.0-0.0                % one row cannot be cross-validated
    ),
    (   metric_direction(Metric, maximize) -> Loss is -Mean ; Loss = Mean ),
    Steps = [step(_, SizeOptions, Tree)|_],
    append(Configuration, SizeOptions, Options).

take_mean_score(Steps, Weight-Scores0, Weight-Mean, Weight-Scores) :-
    same_length(Steps, Taken),
    append(Taken, Scores, Scores0),
    (   Taken = [none|_]
    ->  Mean = none
    ;   sum_list(Taken, Sum),
        length(Taken, Count),
        Mean is Sum/Count
    ).

% Mean is that of the Weight-Score Pairs, and StandardError is estimated from their spread.
compute_mean(Pairs, Mean, StandardError) :-
    aggregate_all(sums(count, sum(Weight), sum(Weight*Score)), member(Weight-Score, Pairs),
                  sums(Count, Total, Sum)),
    Mean is Sum/Total,
    findall(Deviation-Weight, ( member(Weight-Score, Pairs), Deviation is Score - Mean ),
            Deviations),
    compute_root_mean_square(Deviations, Spread),
    StandardError is Spread/sqrt(max(1, Count - 1)).
