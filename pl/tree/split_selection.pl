:- module(pydt_split_selection,
          [ create_candidate/5, candidate_gain/2, candidate_split_info/2, candidate_proposal/2,
            is_many_valued/1, net_gain/3, select_candidate/5, compute_average_gain/3,
            compute_gain_cutoff/3, is_significant_gain/2, compute_gain_tolerance/3
          ]).
:- set_module(base(pydt_inline)).
:- set_prolog_flag(optimise, true).
:- use_module('../util/inline', []).

/** <module> Selection of a node's split among the candidates

    candidate(Gain, SplitInfo, Penalty, Cardinality, Proposal)

criterion.pl defines Gain and SplitInfo, and each Scale here is the node's gain_scale/3. Penalty is
`none`, or Min-Max bounds on the gain that is deducted for a search among tests. Counting thresholds
is expensive, so the exact penalty is computed only if the selection depends on it. Cardinality is
`many_valued` for a test that C4.5 omits from the average gain, and otherwise `ordinary`. Proposal
is what the splitter needs to build the test. Of equal candidates, the earlier wins.
*/

:- meta_predicate select_candidate(+, +, +, 2, -).

pydt_inline:inline(pydt_split_selection:net_gain(_, _, _)).
pydt_inline:macro(score_tolerance, 1.0e-6).     % closer gain ratios, or scaled gains, are equal
pydt_inline:macro(rounding_tolerance, 1.0e-10).  % as above, for the score exact_gain
pydt_inline:macro(average_gain_slack, 0.001).   % C4.5 accepts a scaled gain this far below average

%!  create_candidate(+Gain, +SplitInfo, +Penalty, +Proposal, -Candidate) is det.
%   Candidate is `ordinary`, and has an exact Penalty: a number, or `none`.
create_candidate(Gain, SplitInfo, Penalty, Proposal,
                 candidate(Gain, SplitInfo, Bounds, ordinary, Proposal)) :-
    (   Penalty == none -> Bounds = none ; Bounds = Penalty-Penalty ).

%!  candidate_gain(+Candidate, -GainBeforePenalty:number) is det.
%!  candidate_split_info(+Candidate, -SplitInfo:number) is det.
%!  candidate_proposal(+Candidate, -Proposal) is det.
%!  is_many_valued(+Candidate) is semidet.
candidate_gain(candidate(Gain, _, _, _, _), Gain).
candidate_split_info(candidate(_, SplitInfo, _, _, _), SplitInfo).
candidate_proposal(candidate(_, _, _, _, Proposal), Proposal).
is_many_valued(candidate(_, _, _, many_valued, _)).

%!  net_gain(+Candidate, -MinGain:number, -MaxGain:number) is det.
%   The gain of Candidate, less its penalty, is between MinGain and MaxGain.
net_gain(candidate(Gain, _, Penalty, _, _), MinGain, MaxGain) :-
    (   Penalty = MinPenalty-MaxPenalty
    ->  MinGain is Gain - MaxPenalty,
        MaxGain is Gain - MinPenalty
    ;   MinGain = Gain,
        MaxGain = Gain
    ).

%!  is_significant_gain(+Gain:number, +Scale:number) is semidet.
%   Gain is positive by at least the tolerance, at a node whose gain_scale/3 is Scale.
is_significant_gain(Gain, Scale) :-
    Gain >= score_tolerance*Scale.

%!  compute_gain_tolerance(+Score, +Scale:number, -Tolerance:number) is det.
%   Under Score, gains within Tolerance are equal at a node whose gain_scale/3 is Scale.
compute_gain_tolerance(Score, Scale, Tolerance) :-
    (   Score == exact_gain
    ->  Tolerance is rounding_tolerance*Scale
    ;   Tolerance is score_tolerance*Scale
    ).

%!  select_candidate(+Score, +Candidates:list, +Scale:number, :MakeExact, -Best) is semidet.
%   Best has the highest Score: `gain_ratio`, `gain` or `exact_gain`. The first two fail unless a
%   candidate has a net gain. The last accepts a net gain of zero, which the root of an XOR has.
%   call(MakeExact, Candidate0, Candidate) replaces bounds on a penalty with its exact value.
select_candidate(gain, Candidates, Scale, _, Best) :-
    compute_gain_tolerance(gain, Scale, Tolerance),
    select_max_gain(Candidates, Tolerance, 0, none, Best),
    Best \== none.
select_candidate(exact_gain, Candidates, Scale, _, Best) :-
    compute_gain_tolerance(exact_gain, Scale, Tolerance),
    BelowZero is -2*Tolerance,
    select_max_gain(Candidates, Tolerance, BelowZero, none, Best),
    Best \== none.
select_candidate(gain_ratio, Candidates, Scale, MakeExact, Best) :-
    Candidates \== [],
    (   \+ has_inexact_penalty(Candidates)
    ->  select_by_gain_ratio(Candidates, Scale, Best)
    ;   select_by_penalty_bounds(Candidates, Scale, Dominant)
    ->  Best = Dominant
    ;   maplist(MakeExact, Candidates, Exact),
        select_by_gain_ratio(Exact, Scale, Best)
    ).

select_max_gain([], _, _, Best, Best).
select_max_gain([Candidate|Candidates], Tolerance, BestGain, Best0, Best) :-
    net_gain(Candidate, Gain, _),
    (   Gain > BestGain + Tolerance
    ->  select_max_gain(Candidates, Tolerance, Gain, Candidate, Best)
    ;   select_max_gain(Candidates, Tolerance, BestGain, Best0, Best)
    ).

has_inexact_penalty([candidate(_, _, Penalty, _, _)|Candidates]) :-
    (   Penalty = Min-Max, Min < Max -> true ; has_inexact_penalty(Candidates) ).

% C4.5's rule: the highest gain ratio among the Candidates of at least average gain.
select_by_gain_ratio(Candidates, Scale, Best) :-
    compute_average_gain(Candidates, Scale, Average),
    compute_gain_cutoff(Average, Scale, Cutoff),
    select_max_ratio(Candidates, Scale, Cutoff, 0-none, _-Best),
    Best \== none.

% Best wins C4.5's rule even with its own penalty at its maximum and every other at its minimum.
select_by_penalty_bounds(Candidates, Scale, Best) :-
    bound_average_gain(Candidates, ordinary, Scale, MinAverage, MaxAverage),
    compute_gain_cutoff(MinAverage, Scale, MinCutoff),
    compute_gain_cutoff(MaxAverage, Scale, MaxCutoff),
    select_max_ratio(Candidates, Scale, MaxCutoff, 0-none, BestRatio-Best),
    Best \== none,
    \+ ( member(Other, Candidates),
         Other = candidate(_, SplitInfo, _, _, _),
         net_gain(Other, _, Gain),
         Gain >= MinCutoff,
         Gain > (BestRatio - score_tolerance)*SplitInfo,
         Other \== Best ).

% Folds Ratio-Candidate for the highest gain ratio among the candidates whose gain reaches Cutoff.
select_max_ratio([], _, _, Best, Best).
select_max_ratio([Candidate|Candidates], Scale, Cutoff, BestRatio-Best0, Best) :-
    Candidate = candidate(_, SplitInfo, _, _, _),
    net_gain(Candidate, Gain, _),
    (   Gain >= Cutoff,
        Gain > (BestRatio + score_tolerance)*SplitInfo,
        SplitInfo > 0,
        is_significant_gain(Gain, Scale)
    ->  Ratio is Gain/SplitInfo,
        select_max_ratio(Candidates, Scale, Cutoff, Ratio-Candidate, Best)
    ;   select_max_ratio(Candidates, Scale, Cutoff, BestRatio-Best0, Best)
    ).

%!  compute_gain_cutoff(+Average:number, +Scale:number, -Cutoff:number) is det.
%   A gain below Cutoff is too far below the Average gain to be selected.
compute_gain_cutoff(Average, Scale, Cutoff) :-
    Cutoff is Average - average_gain_slack*Scale.

%!  compute_average_gain(+Candidates:list, +Scale:number, -Average:number) is semidet.
%   Average is the mean net gain of the ordinary Candidates or, if none, of the many-valued ones.
%   Penalties must be exact. One that leaves no gain excludes its candidate; fails if none is left.
compute_average_gain(Candidates, Scale, Average) :-
    (   bound_average_gain(Candidates, ordinary, Scale, Ordinary, _)
    ->  Average = Ordinary
    ;   bound_average_gain(Candidates, many_valued, Scale, Average, _)
    ).

% The mean net gain of the Candidates of one Cardinality is between MinAverage and MaxAverage.
bound_average_gain(Candidates, Cardinality, Scale, MinAverage, MaxAverage) :-
    Tolerance is score_tolerance*Scale,
    sum_net_gains(Candidates, Cardinality, Tolerance, sums(0, 0, 0, 0), Sums),
    Sums = sums(MinSum, MaxSum, CertainCount, UncertainCount),
    CertainCount > 0,
    MinAverage is MinSum/float(CertainCount + UncertainCount),
    MaxAverage is MaxSum/float(CertainCount).

% A candidate is uncertain if its bounds do not show whether its penalty leaves any gain.
sum_net_gains([], _, _, Sums, Sums).
sum_net_gains([Candidate|Candidates], Cardinality, Tolerance, Sums0, Sums) :-
    Sums0 = sums(MinSum0, MaxSum0, Certain0, Uncertain0),
    Candidate = candidate(_, _, Penalty, CandidateCardinality, _),
    net_gain(Candidate, MinGain, MaxGain),
    (   CandidateCardinality \== Cardinality
    ->  Sums1 = Sums0
    ;   ( Penalty == none ; MinGain >= Tolerance )
    ->  MinSum is MinSum0 + MinGain,
        MaxSum is MaxSum0 + MaxGain,
        Certain is Certain0 + 1,
        Sums1 = sums(MinSum, MaxSum, Certain, Uncertain0)
    ;   MaxGain >= Tolerance
    ->  MaxSum is MaxSum0 + MaxGain,
        Uncertain is Uncertain0 + 1,
        Sums1 = sums(MinSum0, MaxSum, Certain0, Uncertain)
    ;   Sums1 = Sums0
    ),
    sum_net_gains(Candidates, Cardinality, Tolerance, Sums1, Sums).
