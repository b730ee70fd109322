:- module(pydt_ranking, [compute_ranking_metrics/4, grid_threshold/1]).
:- set_module(base(pydt_prelude)).
:- set_prolog_flag(optimise, true).
:- use_module('../model/costs').
:- use_module(metrics).
:- use_module(score_metrics).

/** <module> How well the probability of a class ranks the rows: curves, deciles and thresholds

A row's *score* is its probability of the class. Rows with equal scores have no order, so they are
always selected together: no decile and no threshold separates them.

A *point* is point(Score, Positive, Negative, Expected), for the rows that score at least Score: the
weight of those in the class and of the others, and the sum of their weighted scores.
*/

bin_count(10).

%!  grid_threshold(-Threshold:float) is multi.
%   Enumerates the thresholds that are tabulated, the most conventional first.
grid_threshold(Threshold) :-
    member(Threshold, [ 0.5, 0.2, 0.1, 0.3, 0.7, 0.05, 0.02, 0.01, 0.005, 0.002, 0.001, 0.4, 0.9,
                        0.6, 0.8, 0.15, 0.25, 0.35, 0.45, 0.55, 0.65, 0.75, 0.85, 0.95, 0.98, 0.99
                      ]).

%!  compute_ranking_metrics(+Scoring:dict, +Labels:list, +Scores:list(pair), -Metrics:dict) is det.
%   Metrics has the `auc`, each class's `class_auc`, and the `deciles` and `thresholds` of the
%   positive class. `curves` has a dict for that class or, if there is none, for every class, with
%   its text from Labels. A class that has no rows or all rows has no curves, deciles or thresholds.
compute_ranking_metrics(Scoring, Labels, Scores, Metrics) :-
    findall(AUC-Curves,
            ( rank_by_class(Scores, Index, Ranking),
              compute_auc(Ranking, AUC),
              (   AUC \== none, memberchk(Scoring.positive, [none, Index])
              ->  nth0(Index, Labels, Label),
                  create_curves(Label, AUC, Ranking, Curves)
              ;   Curves = none
              ) ),
            Pairs),
    pairs_keys_values(Pairs, ClassAUCs, OptionalCurves),
    exclude(==(none), OptionalCurves, AllCurves),
    maplist(get_dict(auc), AllCurves, AUCs),
    compute_mean_auc(AUCs, MeanAUC),
    (   Scoring.positive \== none, AllCurves = [Only]
    ->  get_dict(deciles, Only, Deciles),
        tabulate_thresholds(Scoring, Scores, Thresholds)
    ;   Deciles-Thresholds = []-[]
    ),
    Metrics = _{auc: MeanAUC, class_auc: ClassAUCs, curves: AllCurves, deciles: Deciles,
                thresholds: Thresholds}.

% Points has a point for each score of Ranking. The last is Total, which has all the rows.
accumulate_points(Ranking, Points, Total) :-
    create_origin(Origin),
    foldl(add_point, Ranking, Points, Origin, Total).

create_origin(point(Infinity, 0, 0, 0.0)) :-
    Infinity is inf.

add_point(Score-[Positive, Negative], Point, point(_, Positive0, Negative0, Expected0), Point) :-
    Positive1 is Positive0 + Positive,
    Negative1 is Negative0 + Negative,
    Expected1 is Expected0 + Score*(Positive + Negative),
    Point = point(Score, Positive1, Negative1, Expected1).

% The Fraction of all rows that Point selects, and of the positive and the negative rows.
compute_rates(point(_, AllPositive, AllNegative, _), point(_, Positive, Negative, _), Fraction,
              TrueRate, FalseRate) :-
    Fraction is (Positive + Negative)/float(AllPositive + AllNegative),
    TrueRate is Positive/float(AllPositive),
    FalseRate is Negative/float(AllNegative).

compute_base_rate(point(_, Positive, Negative, _), Rate) :-
    Rate is Positive/float(Positive + Negative).

create_curves(Label, AUC, Ranking,
              classcurves{label: Label, auc: AUC, rate: Rate, thresholds: Thresholds,
                          selected: Fractions, true_positive_rate: TrueRates,
                          false_positive_rate: FalseRates, deciles: Deciles}) :-
    accumulate_points(Ranking, Points, Total),
    compute_base_rate(Total, Rate),
    create_origin(Origin),
    drop_flat_points(Points, Origin, Corners),
    maplist(arg(1), [Origin|Corners], Thresholds),
    maplist(compute_rates(Total), [Origin|Corners], Fractions, TrueRates, FalseRates),
    tabulate_deciles(Ranking, Total, Deciles).

% Corners omits the points inside a horizontal segment of the ROC curve.
drop_flat_points([], _, []).
drop_flat_points([Point|Points], point(_, Positive, _, _), Corners) :-
    (   Points = [point(_, Next, _, _)|_], Next =:= Positive
    ->  Corners = Tail
    ;   Corners = [Point|Tail]
    ),
    drop_flat_points(Points, Point, Tail).

% The rows of each score go to the decile that has their middle, which can leave a decile empty.
tabulate_deciles(Ranking, Total, Deciles) :-
    foldl(assign_bin(Total), Ranking, Keyed, 0, _),
    group_pairs_by_key(Keyed, Bins),
    create_origin(Origin),
    foldl(create_decile(Total), Bins, Deciles, Origin, _).

assign_bin(point(_, AllPositive, AllNegative, _), Entry, Bin-Entry, Start, End) :-
    Entry = _-[Positive, Negative],
    End is Start + Positive + Negative,
    bin_count(Count),
    Bin is min(Count - 1, floor(Count*(Start + End)/(2.0*(AllPositive + AllNegative)))).

% The bin is summed on its own, since a difference of cumulative sums would lose small weights.
create_decile(Total, _-Ranking, Decile, Above, Cumulative) :-
    accumulate_points(Ranking, [point(MaxScore, _, _, _)|_], Own),
    foldl(add_point, Ranking, _, Above, Cumulative),
    Own = point(MinScore, Positive, Negative, Expected),
    Weight is Positive + Negative,
    PredictedRate is Expected/Weight,
    compute_rates(Total, Own, Share, _, _),
    compute_rates(Total, Cumulative, CumulativeShare, Recall, _),
    maplist(compute_base_rate, [Total, Own, Cumulative], [BaseRate, ActualRate, CumulativeRate]),
    Lift is ActualRate/BaseRate,
    CumulativeLift is CumulativeRate/BaseRate,
    Decile = decile{rows: Weight, share: Share, min_score: MinScore, max_score: MaxScore,
                    predicted_rate: PredictedRate, actual_rate: ActualRate, lift: Lift,
                    cumulative_share: CumulativeShare, cumulative_lift: CumulativeLift,
                    recall: Recall}.

% Cutoffs has a dict for each threshold of the grid that selects some rows but not all, ascending.
% Of those that select the same rows, the most conventional is kept.
tabulate_thresholds(Scoring, Scores, Cutoffs) :-
    rank_by_class(Scores, Scoring.positive, Ranking),
    accumulate_points(Ranking, Points, Total),
    reverse(Points, Ascending),
    findall(Point-Threshold,
            ( grid_threshold(Threshold),
              once(( member(Point, Ascending), arg(1, Point, Score), Score >= Threshold )),
              Point \== Total ),
            Candidates),
    sort(1, @<, Candidates, Distinct),
    maplist(create_cutoff(Scoring, Total), Distinct, Cutoffs).

create_cutoff(Scoring, Total, Point-Threshold,
              cutoff{threshold: Threshold, selected: Fraction, precision: Precision, recall: Recall,
                     f1: F1, false_positive_rate: FalseRate, accuracy: Accuracy, cost: Cost}) :-
    Total = point(_, AllPositive, AllNegative, _),
    Point = point(_, Positive, Negative, _),
    compute_rates(Total, Point, Fraction, Recall, FalseRate),
    compute_base_rate(Point, Precision),
    compute_f1(Positive, AllPositive, Positive + Negative, F1),
    Missed is AllPositive - Positive,
    Weight is float(AllPositive + AllNegative),
    Accuracy is 1 - (Missed + Negative)/Weight,
    _{classes: Classes, positive: Index, costs: Costs} :< Scoring,
    (   nth0(Index, Classes, Class, [Other])
    ->  misclassification_cost(Costs, Class, Other, MissCost),
        misclassification_cost(Costs, Other, Class, FalseAlarmCost),
        Cost is (Missed*MissCost + Negative*FalseAlarmCost)/Weight
    ;   Cost = none                     % a threshold does not choose among several other classes
    ).
