:- module(pydt_numeric_split,
          [ create_numeric_context/4, score_numeric_column/6, compute_threshold_penalty/2,
            threshold_test/2
          ]).
:- set_module(base(pydt_inline)).
:- set_prolog_flag(optimise, true).
:- use_module('../data/column').
:- use_module('../data/value_table').
:- use_module('../criterion/criterion').
:- use_module('../criterion/column_scan').
:- use_module(split_selection, [compute_gain_tolerance/3]).

/** <module> The candidate split on a numeric column, and its penalty

Its proposal is boundary(Column, Scope, Side, Boundary). Scope is scope(Sample, MinWeight,
Rounding), where Sample has the rows that were searched. Side is where missing values go:

  - `fractional`: down both branches. Sample has only the rows with a value.
  - `largest`: down the larger branch, since the node has none.
  - at_most or above: down that branch. They are searched as one more value, the lowest or the
    highest, by means of a further leading bit plane, to which Boundary then refers.

With `mdl_correction`, the penalty is the log of the number of admissible thresholds, as in C4.5. A
wide gap between two values needs less precision: with `wide_gaps` it may be identified instead as
one of the few steps of its size across the node's range.

The setting `column_signs` has Index-Sign for each column along which a numeric target must rise (1)
or fall (-1). A threshold against its Sign gains nothing, which costs less than a `constraint`.
*/

% C4.5's minimum weight for each branch of a threshold, in addition to min_leaf.
pydt_inline:macro(min_side_weight(Weight, ClassCount), min(25, 0.1*Weight/ClassCount)).
pydt_inline:macro(max_magnitude, 1.0e150).          % quotients within this cannot overflow
pydt_inline:inline(pydt_numeric_split:is_searched_side(_)).

is_searched_side(Side) :-
    (   Side == at_most -> true ; Side == above ).

%!  create_numeric_context(+Known, +Sample, +Settings:dict, -Context) is det.
%   Context serves every numeric column whose rows to search, at the node of Sample, are Known.
create_numeric_context(Known, sample(_, Weight, _), Settings,
                       numeric(Scope, Search, Correction, SplitFilter)) :-
    Scope = scope(Known, MinWeight, Rounding),
    get_dict(rounding, Settings, Rounding),
    get_dict(min_leaf, Settings, MinLeaf),
    (   get_dict(mdl_correction, Settings, true)
    ->  Known = sample(_, KnownWeight, _),
        get_dict(class_count, Settings, ClassCount),
        MinWeight is max(MinLeaf, min_side_weight(KnownWeight, ClassCount)),
        % Each end of a column excludes fewer than MinWeight thresholds between full-weight rows.
        full_weight_rows(Known, FullRows),
        MaxExcluded is 2*ceiling(MinWeight - weight_tolerance) - 1,
        get_dict(observer, Settings, Observer),
        get_dict(wide_gaps, Settings, WideGaps),
        Correction = mdl(FullRows, MaxExcluded, Observer, WideGaps)
    ;   MinWeight = MinLeaf,
        Correction = none
    ),
    (   get_dict(split_filter, Settings, SplitFilter) -> true
    ;   get_dict(column_signs, Settings, Signs) -> SplitFilter = signs(Signs)
    ;   SplitFilter = none
    ),
    get_dict(criterion, Settings, Criterion),
    gain_scale(Criterion, Weight, Scale),
    get_dict(score, Settings, Score),
    compute_gain_tolerance(Score, Scale, Tolerance),
    create_threshold_search(Criterion, Known, Weight, MinWeight, Tolerance, Search).

%!  score_numeric_column(+Column0, +Context, +Side, +MinGain, -Candidate, -Column) is semidet.
%   Candidate has the best threshold on Column0 with missing values on this Side. It may be `none`
%   if that gains less than MinGain, or than the test is_missing/1. Column omits the leading bits
%   that the node's values share. Fails if the node, and so every descendant, has only one value.
score_numeric_column(Column0, Context, Side, MinGain, Candidate, Column) :-
    Column0 = column(Index, KnownRows, Codes0, Kind),
    Context = numeric(Scope, Search, Correction, SplitFilter),
    Scope = scope(sample(Rows, _, _), _, _),
    (   is_searched_side(Side) -> bits_and(Rows, KnownRows, Known) ; Known = Rows ),
    factor_common_prefix(Codes0, Known, Codes),
    Codes = codes(_, [_|_]),
    Column = column(Index, KnownRows, Codes, Kind),
    (   SplitFilter == none
    ->  Filter = none
    ;   SplitFilter = signs(Signs)
    ->  (   memberchk(Index-Sign, Signs) -> Filter = sign(Sign) ; Filter = none )
    ;   Filter = pydt_numeric_split:is_allowed_boundary(SplitFilter, Column, Scope, Side)
    ),
    (   is_searched_side(Side) -> extend_codes(Side, Column, Rows, Searched) ; Searched = Codes ),
    (   find_penalised_threshold(Correction, Kind, Searched, Search, MinGain, Filter,
                                 threshold(Gain, SplitInfo, Boundary), Penalty),
        \+ ( is_searched_side(Side), is_missing_boundary(Codes, Boundary) )
    ->  Proposal = boundary(Column, Scope, Side, Boundary),
        Candidate0 = candidate(Gain, SplitInfo, Penalty, ordinary, Proposal),
        (   Correction = mdl(_, _, _, true), apply_gap_penalty(Candidate0, Candidate1)
        ->  Candidate = Candidate1
        ;   Candidate = Candidate0
        )
    ;   Candidate = none
    ).

% Codes order the Rows by value, with any missing values at the end for Side. Their own codes are 0.
extend_codes(fractional, column(_, _, Codes, _), _, Codes).
extend_codes(largest, column(_, _, Codes, _), _, Codes).
extend_codes(at_most, column(_, Known, codes(_, Planes), _), _, codes(0, [Known|Planes])).
extend_codes(above, column(_, Known, codes(_, Planes), _), Rows, codes(0, [Missing|Planes])) :-
    bits_subtract(Rows, Known, Missing).

% Boundary separates the missing values from all the others.
is_missing_boundary(codes(_, Planes), Boundary) :-
    length(Planes, BitCount),
    Boundary =:= (1 << BitCount) - 1.

is_allowed_boundary(SplitFilter, Column, Scope, Side, Boundary) :-
    Column = column(_, _, Codes, _),
    \+ ( is_searched_side(Side), is_missing_boundary(Codes, Boundary) ),
    threshold_test(boundary(Column, Scope, Side, Boundary), Test),
    call(SplitFilter, Test).

% Finds the best threshold, with bounds on its penalty. Only an observer needs one whose gain is
% certain to be below its penalty.
find_penalised_threshold(none, _, Codes, Search, MinGain, Filter, Threshold, none) :-
    find_threshold(Search, Codes, MinGain, Filter, Threshold, _).
find_penalised_threshold(mdl(FullRows, MaxExcluded, Observer, _), numeric(_, FirstOccurrences, _),
                         Codes, Search, MinGain0, Filter, Threshold, MinPenalty-MaxPenalty) :-
    bits_and_count(FullRows, FirstOccurrences, MinValueCount),
    MinCount is max(1, MinValueCount - MaxExcluded),
    (   Observer == none -> MinGain is max(MinGain0, log(MinCount)) ; MinGain = MinGain0 ),
    find_threshold(Search, Codes, MinGain, Filter, Threshold, VisitedCount-MaxCount),
    MinPenalty is log(max(MinCount, VisitedCount)),
    Threshold = threshold(Gain, _, _),
    (   Gain > MinPenalty -> true ; Observer \== none ),
    MaxPenalty is log(MaxCount).

%!  compute_threshold_penalty(+Candidate0, -Candidate) is det.
%   Candidate is Candidate0 with an exact penalty. Only a threshold can have had bounds instead.
compute_threshold_penalty(Candidate0, Candidate) :-
    (   Candidate0 = candidate(Gain, SplitInfo, Min-Max, Cardinality, Proposal), Min < Max
    ->  Proposal = boundary(Column, scope(Sample, MinWeight, _), Side, _),
        Column = column(_, _, _, numeric(_, _, UniqueRows)),
        sample_rows(Sample, Rows),
        extend_codes(Side, Column, Rows, Codes),
        count_thresholds(Codes, UniqueRows, Sample, MinWeight, Count),
        Penalty is log(Count),
        Candidate = candidate(Gain, SplitInfo, Penalty-Penalty, Cardinality, Proposal)
    ;   Candidate = Candidate0
    ).

% Succeeds if the gap's penalty is below C4.5's, and the gain is above both. C4.5's is computed
% exactly only if its bounds leave one of those comparisons undecided.
apply_gap_penalty(Candidate0, candidate(Gain, SplitInfo, Penalty-Penalty, Cardinality, Proposal)) :-
    Candidate0 = candidate(Gain, SplitInfo, Min-Max, Cardinality, Proposal),
    compute_gap_penalty(Proposal, Penalty),
    Penalty < Max,
    (   Gain > Max, Penalty < Min
    ->  true
    ;   compute_threshold_penalty(Candidate0, candidate(_, _, Exact-_, _, _)),
        Gain > Exact, Penalty < Exact
    ).

% Fails where the node's range is infinite, or the gap is too small for floats.
compute_gap_penalty(Proposal, Penalty) :-
    Proposal = boundary(column(_, _, Codes, numeric(ValueTable, _, _)), _, _, _),
    find_adjacent_ranks(Proposal, Rows, Low, High),
    min_code(Codes, Rows, First),
    max_code(Codes, Rows, Last),
    maplist(value_at_rank(ValueTable), [First, Low, High, Last], [Min, Below, Above, Max]),
    -max_magnitude < Min, Max < max_magnitude,
    Above - Below > 1/max_magnitude,
    Penalty is log(max(1, (Max - Min)/2.0/(Above - Below))).

%!  threshold_test(+Proposal, -Test) is semidet.
%   Test has the rank midway across the boundary. Fails for the Proposal of a nominal column.
threshold_test(Proposal, Test) :-
    Proposal = boundary(Column, scope(Sample, _, Rounding), Side, _),
    Column = column(Index, _, Codes, numeric(ValueTable, _, _)),
    find_adjacent_ranks(Proposal, Rows, Low, High),
    midpoint_rank(ValueTable, Low, High, Rank),
    (   Rounding == shortest -> Origin = gap(Low, High) ; Origin = learned ),
    Threshold = threshold(Index, Rank, Origin),
    (   Side == fractional
    ->  Test = Threshold
    ;   Side == largest
    ->  rows_with_code_at_most(Codes, Rank, Rows, AtMost),
        weight_in_rows(Sample, AtMost, AtMostWeight),
        sample_weight(Sample, Weight),
        (   2*AtMostWeight > Weight - weight_tolerance -> Key = at_most ; Key = above ),
        Test = missing_to(Index, Threshold, Key)
    ;   Test = missing_to(Index, Threshold, Side)
    ).

% Rows are those searched that have a value. Of their ranks, Low and High adjoin the boundary.
find_adjacent_ranks(boundary(Column, scope(Sample, _, _), Side, Boundary0), Rows, Low, High) :-
    sample_rows(Sample, SearchedRows),
    known_rows(Column, SearchedRows, Rows),
    Column = column(_, _, Codes, _),
    (   is_searched_side(Side)
    ->  Codes = codes(Prefix, Planes),
        length(Planes, BitCount),
        Boundary is Prefix << BitCount + Boundary0 mod (1 << BitCount)
    ;   Boundary = Boundary0
    ),
    boundary_codes(Codes, Rows, Boundary, Low, High).
