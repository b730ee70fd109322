:- module(pydt_stability, [compare_leaf_weights/3, summarize_stability/3]).
:- set_module(base(pydt_prelude)).
:- set_prolog_flag(optimise, true).

/** <module> The population stability index (PSI) of the leaves of a tree

    PSI = sum of (Share - TrainingShare) * log(Share / TrainingShare), over bins

A bin is a leaf, or neighbouring leaves that are each too small to estimate a share from. Without
drift, PSI is about chi-squared times (1/TrainingCount + 1/RowCount), which gives its noise level.
*/

min_bin_rows(10).               % expected in the smaller of the two tables
max_leaf_bins(20).              % the conventional limits of PSI assume no more bins than this
empty_bin_rows(0.5).            % in place of none, whose logarithm is infinite
false_alarm_rate(0.05).

% psi_status(?MinPsi, ?Status): the conventional limits, in descending order.
psi_status(0.25, major).
psi_status(0.1, moderate).

%!  compare_leaf_weights(+Pairs:list(pair), +Counts, -Stability:dict) is det.
%   Pairs has TrainingWeight-Weight for each leaf. Counts is counts(TrainingCount, RowCount,
%   TreeCount). Stability has the keys psi, noise, status and bins, each with the keys leaves,
%   training_share, share and psi. Its status allows for the TreeCount comparisons that are made.
compare_leaf_weights(Pairs, counts(TrainingCount0, RowCount, TreeCount), Stability) :-
    TrainingCount is max(1, TrainingCount0),
    pairs_keys_values(Pairs, TrainingWeights, Weights),
    maplist(compute_shares, [TrainingWeights, Weights], [TrainingShares, Shares]),
    foldl(create_leaf_bin, TrainingShares, Shares, Leaves, 1, _),
    min_bin_rows(MinRows),
    max_leaf_bins(MaxCount),
    (   length(Pairs, LeafCount), LeafCount > MaxCount -> Floor is 1.0/MaxCount ; Floor = 0.0 ),
    MinShare is max(Floor, MinRows/float(min(TrainingCount, RowCount))),
    phrase(pool_small_bins(Leaves, MinShare, bin([], 0.0, 0.0)), Pooled),
    maplist(score_bin(TrainingCount-RowCount), Pooled, Bins),
    aggregate_all(sum(Term), ( member(Bin, Bins), get_dict(psi, Bin, Term) ), Sum),
    Psi is float(Sum),
    length(Bins, BinCount),
    bound_chi_squared(BinCount - 1, TreeCount, Quantile),
    Noise is Quantile*(1.0/TrainingCount + 1.0/RowCount),
    (   BinCount =< 1, ( Pairs = [_, _|_] ; TreeCount =:= 1 ) -> Status = inconclusive
    ;   psi_status(MinPsi, Level), Psi >= MinPsi
    ->  (   Psi > Noise -> Status = Level ; Status = inconclusive )
    ;   Status = stable
    ),
    Stability = stability{psi: Psi, noise: Noise, status: Status, bins: Bins}.

compute_shares(Weights, Shares) :-
    sum_list(Weights, Total),
    findall(Share, ( member(Weight, Weights), Share is Weight/max(1.0e-300, Total) ), Shares).

create_leaf_bin(TrainingShare, Share, bin([Id], TrainingShare, Share), Id, NextId) :-
    NextId is Id + 1.

% Small bins join Pool, whose ids are reversed, until that has MinShare of the training rows.
pool_small_bins([], _, Pool) -->
    (   { Pool = bin(_, TrainingShare, Share), TrainingShare + Share > 0 } -> [Pool] ; [] ).
pool_small_bins([Bin|Bins], MinShare, Pool0) -->
    { Bin = bin([Id], TrainingShare, Share),
      Pool0 = bin(Ids, PoolTrainingShare0, PoolShare0),
      PoolTrainingShare is PoolTrainingShare0 + TrainingShare,
      PoolShare is PoolShare0 + Share,
      Pool = bin([Id|Ids], PoolTrainingShare, PoolShare) },
    (   { TrainingShare >= MinShare }
    ->  [Bin], pool_small_bins(Bins, MinShare, Pool0)
    ;   { PoolTrainingShare >= MinShare }
    ->  [Pool], pool_small_bins(Bins, MinShare, bin([], 0.0, 0.0))
    ;   { TrainingShare + Share =:= 0 }
    ->  pool_small_bins(Bins, MinShare, Pool0)
    ;   pool_small_bins(Bins, MinShare, Pool)
    ).

score_bin(TrainingCount-RowCount, bin(Reversed, TrainingShare, Share), Bin) :-
    reverse(Reversed, Ids),
    empty_bin_rows(EmptyRows),
    (   TrainingShare > 0 -> Expected = TrainingShare ; Expected is EmptyRows/TrainingCount ),
    (   Share > 0 -> Actual = Share ; Actual is min(Expected, EmptyRows/RowCount) ),
    Psi is (Actual - Expected)*log(Actual/Expected),
    Bin = bin{leaves: Ids, training_share: TrainingShare, share: Share, psi: Psi}.

% The largest of TestCount chi-squared variables rarely exceeds Quantile. This is Wilson and
% Hilferty's approximation, at a normal deviate from the Chernoff bound.
bound_chi_squared(DegreesOfFreedom, TestCount, Quantile) :-
    (   DegreesOfFreedom < 1
    ->  Quantile = 0.0
    ;   false_alarm_rate(Rate),
        Deviate is sqrt(2*log(TestCount/Rate)),
        Variance is 2.0/(9*DegreesOfFreedom),
        Quantile is DegreesOfFreedom*(1 - Variance + Deviate*sqrt(Variance))**3
    ).

%!  summarize_stability(+Stabilities:list(dict), -Psi:float, -Status:atom) is det.
%   Psi and Status are those of the tree with the worst status, and of those the largest PSI.
summarize_stability(Stabilities, Psi, Status) :-
    findall(Rank-(TreePsi-TreeStatus),
            ( member(Stability, Stabilities),
              _{psi: TreePsi, status: TreeStatus} :< Stability,
              nth0(Rank, [stable, inconclusive, moderate, major], TreeStatus) ),
            Ranked),
    max_member(_-(Psi-Status), [0-(0.0-stable)|Ranked]).
