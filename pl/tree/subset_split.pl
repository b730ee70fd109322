:- module(pydt_subset_split, [score_subset_split/6, subset_test/2]).
:- set_module(base(pydt_inline)).
:- set_prolog_flag(optimise, true).
:- use_module(library(ordsets), [ord_subtract/3]).
:- use_module('../data/sample').
:- use_module('../criterion/criterion').
:- use_module('../criterion/column_scan').
:- use_module(split_selection, [create_candidate/5]).
:- use_module(subset_search).

/** <module> The candidate split of a nominal column's values into two sets

subset_search.pl divides the values. The key of each is its code, `missing` or `rare`.

A column with many values could fit any noise. So its values that have a single row are pooled as
`rare`, and the gain is reduced by the one bit that it takes to assign each further value to a side.
*/

% Eight values have 127 divisions, which is no more than a numeric column's unpenalised thresholds.
pydt_inline:macro(max_free_value_count, 8).
pydt_inline:macro(min_value_weight, 2).
pydt_inline:macro(max_listed_count, 6).     % of the values of both branches, if both are listed

%!  score_subset_split(+Criterion, +Context, +Column0, +Missing, -Candidate, -Column) is semidet.
%   Candidate has the best division of the values of Column0, with the rows of the bit set Missing
%   on one side, or is `none`. Context and Column are as for score_value_split/6, but both sides
%   must have the minimum weight. Fails if the node has fewer than two values.
score_subset_split(Criterion, Context, Column0, Missing, Candidate, Column) :-
    Context = context(Sample, NodeImpurity, MinWeight),
    list_value_weights(Column0, Sample, KnownValues, Column),
    KnownValues = [_, _|_],
    pool_rare_values(Criterion, Sample, KnownValues, Pooled, Penalty),
    (   Missing == 0
    ->  Values = Pooled
    ;   class_weights_in_rows(Sample, Missing, MissingWeight, MissingWeights),
        Values = [value(missing, MissingWeight, MissingWeights)|Pooled]
    ),
    find_best_side(Criterion, Sample, MinWeight, Values, Best),
    (   Best = best(Impurity, Side), \+ isolates_missing(Side, Values)
    ->  Gain is NodeImpurity - Impurity,
        Side = side(_, SideWeight, _),
        sample_weight(Sample, Weight),
        OtherWeight is Weight - SideWeight,
        SplitInfo is xlogx(Weight) - xlogx(SideWeight) - xlogx(OtherWeight),
        Proposal = subset(Column, Values-Weight, Side),
        create_candidate(Gain, SplitInfo, Penalty, Proposal, Candidate)
    ;   Candidate = none
    ).

% A criterion whose gain_per_nat/3 is 0 asks for neither pooling nor a penalty.
pool_rare_values(Criterion, Sample, Values, Pooled, Penalty) :-
    (   length(Values, Count), Count > max_free_value_count,
        gain_per_nat(Criterion, Sample, Unit), Unit \== 0
    ->  (   partition(is_rare_value, Values, [value(_, Weight0, Weights0)|Rare], Frequent)
        ->  foldl(add_value, Rare, side([], Weight0, Weights0), side(_, Weight, Weights)),
            Pooled = [value(rare, Weight, Weights)|Frequent]
        ;   Pooled = Values
        ),
        compute_penalty(Unit, Pooled, Penalty)
    ;   Pooled-Penalty = Values-none
    ).

is_rare_value(value(_, Weight, _)) :-
    Weight < min_value_weight - weight_tolerance.

compute_penalty(Unit, Values, Penalty) :-
    length(Values, Count),
    (   Count > max_free_value_count
    ->  Penalty is (Count - max_free_value_count)*log(2)*Unit
    ;   Penalty = none
    ).

% That division is the candidate is_missing/1.
isolates_missing(side(Keys, _, _), [value(missing, _, _)|Known]) :-
    (   memberchk(missing, Keys) -> Keys = [_] ; same_length(Keys, Known) ).

%!  subset_test(+Proposal, -Test) is det.
%   Test (partition.pl) has the two sides of Proposal. The values that the node lacks go with any
%   rare ones, or else with the larger side. So do missing values, if the node has none.
subset_test(subset(column(Index, _, _, nominal(ValueCount, _)), Values-NodeWeight,
                   side(Keys0, Weight, _)),
            missing_to(Index, groups(Index, CodeLists), MissingKey)) :-
    maplist(arg(1), Values, AllKeys0),
    maplist(sort, [AllKeys0, Keys0], [AllKeys, Keys]),
    ord_subtract(AllKeys, Keys, OtherKeys),
    OtherWeight is NodeWeight - Weight,
    (   (   Weight > OtherWeight + weight_tolerance
        ;   Weight > OtherWeight - weight_tolerance, Keys @< OtherKeys
        )
    ->  Larger-Smaller = Keys-OtherKeys
    ;   Larger-Smaller = OtherKeys-Keys
    ),
    (   memberchk(rare, Smaller) -> Closed-Open = Larger-Smaller ; Closed-Open = Smaller-Larger ),
    (   memberchk(missing, Smaller) -> MissingSide = Smaller ; MissingSide = Larger ),
    maplist(include(integer), [Closed, Open], [ClosedCodes, OpenCodes]),
    list_branch_codes(ValueCount, ClosedCodes, OpenCodes, CodeLists, ClosedKey-OpenKey),
    (   MissingSide == Closed -> MissingKey = ClosedKey ; MissingKey = OpenKey ).

% One branch has exactly the Closed codes, and the other has the Open ones and all the rest.
% CodeLists has the shorter branch, or both if they are short and the node has every value.
list_branch_codes(ValueCount, Closed, Open, CodeLists, Keys) :-
    length(Closed, ClosedCount),
    length(Open, OpenCount),
    (   ClosedCount + OpenCount =:= ValueCount, max(ClosedCount, OpenCount) =< max_listed_count
    ->  (   Closed @< Open
        ->  CodeLists = [Closed, Open], Keys = 0-1
        ;   CodeLists = [Open, Closed], Keys = 1-0
        )
    ;   2*ClosedCount > ValueCount
    ->  MaxCode is ValueCount - 1,
        numlist(0, MaxCode, Codes),
        ord_subtract(Codes, Closed, Complement),
        CodeLists = [Complement], Keys = other-0
    ;   CodeLists = [Closed], Keys = 0-other
    ).
