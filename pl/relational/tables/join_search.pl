:- module(pydt_join_search, [find_best_query/5]).
:- set_module(base(pydt_prelude)).
:- set_prolog_flag(optimise, true).
:- use_module(library(solution_sequences), [limit/2]).
:- use_module('../../data/sample').
:- use_module('../../data/value_table').
:- use_module('../../model/row_filter').
:- use_module('../../criterion/criterion').
:- use_module('../common/binary_split').
:- use_module(relation).
:- use_module(segments).

/** <module> Beam search for the best query on one related table

    scored(NetGain, Penalty, Conditions, MinCount)

is a test for at least MinCount rows that meet Conditions. NetGain is its gain less its Penalty. The
search adds one condition at a time, with thresholds from a coarse grid, and tunes the best queries.
*/

root_beam_width(48).
tuned_query_count(3).
tuning_grid_intervals(8).
max_combined_conditions(400).

%!  find_best_query(+Relation, +Sample, +Settings:dict, +ScopeConditions:list, -Scored) is semidet.
%   Scored tests the rows of Relation that meet ScopeConditions. Sample has each example at its
%   sentinel bit. Fails if no query has a positive net gain.
find_best_query(Relation, Sample, Settings, ScopeConditions, Best) :-
    _{literals: MaxLength, criterion: Criterion, root_weight: RootWeight} :< Settings,
    penalty_weight(Settings, PenaltyWeight),
    get_start_conditions(Relation, Conditions),
    length(Conditions, ConditionCount),
    ConditionPenalty is PenaltyWeight*log(max(2, ConditionCount)),
    sample_impurity(Criterion, Sample, MaxGain),
    sample_weight(Sample, Weight),
    % The many small nodes get a narrow beam, so a level costs little more than the root.
    root_beam_width(RootWidth),
    Width is max(2, round(RootWidth*sqrt(Weight/RootWeight))),
    filter_rows(Relation, ScopeConditions, all, Rows),
    create_scorer(Settings, Sample, Scorer),
    Search = search{relation: Relation, segments: Relation.segments, scorer: Scorer, rows: Rows,
                    max_length: MaxLength, max_gain: MaxGain, beam_width: Width,
                    penalty_weight: PenaltyWeight, condition_penalty: ConditionPenalty},
    semijoin_gain(Search, Rows, 1, Gain),
    search_beam([[]-Rows], 0, Conditions, Search, [scored(Gain, 0, [], 1)], Winners),
    gain_tolerance(Tolerance),
    include(has_net_gain_above(Tolerance), Winners, Positive),
    tuned_query_count(Count),
    take_best(Count, Positive, Finalists),
    maplist(tune_thresholds(Search), Finalists, Tuned),
    take_best(1, Tuned, [Best]).

has_net_gain_above(Bound, scored(NetGain, _, _, _)) :-
    NetGain > Bound.

% Best has the Count Queries with the highest net gain, in descending order.
take_best(Count, Queries, Best) :-
    sort(1, @>=, Queries, Ranked),
    findall(Query, limit(Count, member(Query, Ranked)), Best).

% Beam has Conditions-Rows for conjunctions of this Length. Winners adds to Winners0 the best count
% and the best extension at each length. A count adds one to the length, as a condition does.
search_beam(Beam, Length, Conditions0, Search, Winners0, Winners) :-
    _{max_length: MaxLength, condition_penalty: ConditionPenalty, max_gain: MaxGain} :< Search,
    BeamPenalty is Length*ConditionPenalty,
    (   \+ has_net_gain_at_least(Winners0, MaxGain - BeamPenalty)
    ->  findall(Query, score_count(Beam, Search, BeamPenalty, Query), CountQueries),
        append_best_query(CountQueries, Winners0, Winners1),
        Penalty is BeamPenalty + ConditionPenalty,
        (   has_net_gain_at_least(Winners1, MaxGain - Penalty)
        ->  Winners = Winners1
        ;   findall(Query, score_extension(Beam, Conditions0, Search, Penalty, Query), Extensions),
            append_best_query(Extensions, Winners1, Winners2),
            NextLength is Length + 1,
            (   NextLength < MaxLength
            ->  select_next_beam(Extensions, Search, NextBeam),
                limit_conditions(Length, Extensions, Conditions0, Conditions),
                search_beam(NextBeam, NextLength, Conditions, Search, Winners2, Winners)
            ;   Winners = Winners2
            )
        )
    ;   Winners = Winners0
    ).

% One of Queries has a net gain of at least Bound, an arithmetic expression.
has_net_gain_at_least(Queries, Bound) :-
    once(( member(scored(NetGain, _, _, _), Queries), NetGain >= Bound )).

append_best_query(Queries, Winners0, Winners) :-
    take_best(1, Queries, Best),
    append(Winners0, Best, Winners).

% Enumerates the conjunctions of Beam, each with the best threshold on the count of its rows.
score_count(Beam, Search, BeamPenalty, scored(NetGain, Penalty, Conditions, MinCount)) :-
    _{segments: Segments, scorer: Scorer, penalty_weight: PenaltyWeight} :< Search,
    member(Conditions-Rows, Beam),
    count_segment_rows(Segments, Rows, Codes),
    find_aggregate_threshold(Scorer, Codes, LowCount, Gain, ThresholdPenalty),
    MinCount is LowCount + 1,
    Penalty is BeamPenalty + PenaltyWeight*ThresholdPenalty,
    NetGain is Gain - Penalty.

% Enumerates the conjunctions of Beam, extended by each of Conditions that removes some of the rows.
score_extension(Beam, Conditions, Search, Penalty, scored(NetGain, Penalty, Extended, 1)) :-
    _{segments: Segments, scorer: Scorer} :< Search,
    member(Conjunction-Rows0, Beam),
    member(Condition-ConditionRows, Conditions),
    Rows is Rows0 /\ ConditionRows,
    Rows \== 0, Rows \== Rows0,
    semijoin_rows(Segments, Rows, 1, Covered),
    (   score_coverage(Scorer, Covered, Gain, _) -> NetGain is Gain-Penalty ; NetGain is -Penalty ),
    append(Conjunction, [Condition], Extended).

% Of the Queries that differ only in their thresholds, the best and the middle one compete for Beam.
select_next_beam(Queries, Search, Beam) :-
    map_list_to_pairs(conditions_without_thresholds, Queries, Keyed),
    keysort(Keyed, Sorted),
    group_pairs_by_key(Sorted, Groups),
    foldl(add_best_and_middle, Groups, Representatives, []),
    _{beam_width: Width, relation: Relation, rows: ScopeRows} :< Search,
    take_best(Width, Representatives, Selected),
    maplist(create_beam_entry(Relation, ScopeRows), Selected, Beam).

conditions_without_thresholds(scored(_, _, Conditions, _), Key) :-
    maplist(strip_threshold, Conditions, Stripped),
    msort(Stripped, Key).

strip_threshold(Name-Outcome, Name-Stripped) :-
    (   Outcome = equal(_) -> Stripped = Outcome ; functor(Outcome, Stripped, _) ).

add_best_and_middle(_-Queries, Selected, Tail) :-
    sort(1, @>=, Queries, [Best|_]),
    length(Queries, Count),
    Index is Count // 2,
    nth0(Index, Queries, Middle),
    (   Middle == Best -> Selected = [Best|Tail] ; Selected = [Best, Middle|Tail] ).

create_beam_entry(Relation, ScopeRows, scored(_, _, Conditions, _), Conditions-Rows) :-
    filter_rows(Relation, Conditions, ScopeRows, Rows).

% If there are very many Conditions0, only those that score best alone, in Queries, are combined.
limit_conditions(Length, Queries, Conditions0, Conditions) :-
    max_combined_conditions(MaxCount),
    (   Length =:= 0, nth0(MaxCount, Queries, _)
    ->  take_best(MaxCount, Queries, Best),
        include(is_condition_of(Best), Conditions0, Conditions)
    ;   Conditions = Conditions0
    ).

is_condition_of(Queries, Condition-_) :-
    memberchk(scored(_, _, [Condition], _), Queries).

% Coordinate ascent: moves each threshold in turn to where the gain is highest, twice if several.
tune_thresholds(Search, Scored0, Scored) :-
    Scored0 = scored(_, _, Conditions, _),
    findall(Index, ( nth0(Index, Conditions, _-Outcome), Outcome \= equal(_) ), Indices),
    foldl(tune_threshold(Search), Indices, Scored0, Scored1),
    (   Indices = [_, _|_]
    ->  foldl(tune_threshold(Search), Indices, Scored1, Scored)
    ;   Scored = Scored1
    ).

tune_threshold(Search, Index, scored(_, Penalty, Conditions0, MinCount),
               scored(NetGain, Penalty, Conditions, MinCount)) :-
    _{relation: Relation, rows: ScopeRows} :< Search,
    nth0(Index, Conditions0, Name-Outcome0, Others),
    Outcome0 =.. [Side, Threshold0],
    lookup_column(Relation.lookup, Name, column(_, Known, Codes, numeric(ValueTable, _, _))),
    filter_rows(Relation, Others, ScopeRows, Matching),
    Rows is Matching /\ Known,
    value_count(ValueTable, ValueCount),
    floor_rank(ValueTable, Threshold0, StartRank),
    LastRank is ValueCount - 2,
    search_rank_grid(threshold_gain(Search, MinCount, Side, Codes-Rows), 0-LastRank, StartRank,
                     Gain-Rank),
    value_at_rank(ValueTable, Rank, Threshold),
    Outcome =.. [Side, Threshold],
    nth0(Index, Conditions, Name-Outcome, Others),
    NetGain is Gain - Penalty.

% Best is Gain-Rank, by call(Score, Rank, Gain) on Start and a grid from Low to High, and then on
% finer grids around the best rank. Of tied ranks the middle one is taken, for the widest margin.
search_rank_grid(Score, Low-High, Start, Best) :-
    tuning_grid_intervals(Count),
    findall(Rank, ( between(0, Count, Step), Rank is Low + Step*(High - Low) // Count ), Grid),
    sort([Start|Grid], Ranks),
    findall(Gain-Rank, ( member(Rank, Ranks), call(Score, Rank, Gain) ), Pairs),
    max_member(MaxGain-_, Pairs),
    findall(Rank, member(MaxGain-Rank, Pairs), Tied),
    length(Tied, TiedCount),
    Middle is (TiedCount - 1) // 2,
    nth0(Middle, Tied, BestRank),
    (   High - Low =< Count
    ->  Best = MaxGain-BestRank
    ;   Spacing is (High - Low + Count - 1) // Count,
        From is max(Low, BestRank - Spacing),
        To is min(High, BestRank + Spacing),
        search_rank_grid(Score, From-To, BestRank, Best)
    ).

% Gain is that of the semijoin with those of Rows0 whose code is on this Side of Rank.
threshold_gain(Search, MinCount, Side, Codes-Rows0, Rank, Gain) :-
    (   Side == at_most -> Filter = up_to(Codes, Rank) ; Filter = not(up_to(Codes, Rank)) ),
    apply_filter(Filter, Rows0, Rows),
    semijoin_gain(Search, Rows, MinCount, Gain).

% Gain is that of testing for at least MinCount of Rows, or 0.0 if a branch would be too small.
semijoin_gain(Search, Rows, MinCount, Gain) :-
    _{segments: Segments, scorer: Scorer} :< Search,
    semijoin_rows(Segments, Rows, MinCount, Covered),
    (   score_coverage(Scorer, Covered, Gain0, _) -> Gain = Gain0 ; Gain = 0.0 ).
