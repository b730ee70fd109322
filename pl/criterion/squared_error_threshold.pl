:- module(pydt_squared_error_threshold, [create_search/5, limit_search/5]).
:- set_module(base(pydt_inline)).
:- set_prolog_flag(optimise, true).
:- use_module('../data/bit_planes').
:- use_module('../data/numeric_sample').
:- use_module('../data/quantisation').
:- use_module('../data/sample').
:- use_module('../data/sliced_functions').
:- use_module(column_scan).
:- use_module(criterion).

/** <module> The threshold search on a quantised numeric sample, for trees, forests and boosting

Each bit plane of a column's ranks bisects an interval of rows, and so *probes* one threshold. The
search descends that trie a level at a time. Its *effort* decides which intervals it bisects:

  - effort(Bits, ProbeDepth, ColumnCount, BinCount). *Screening* bisects those in the first
    ProbeDepth levels, and any as large as they would be in a balanced trie. *Refinement*, for the
    ColumnCount best columns, also bisects the two that adjoin the best threshold so far, down to
    1/BinCount of the rows. Bits is for quantise_sample/4.
  - `exact` bisects each whose upper bound reaches the best gain so far. Quantised gains have
    bounded errors, and the thresholds that may be the best are then evaluated with exact sums. It
    needs one numerator, and a denominator that is in proportion to the weights.

The terms are positional, since this is the innermost loop:

    interval(Planes, Prefix, Rows, ExcludedRows, LowEnd, HighEnd)
    point(RowCount, Weight, Denominator, Sum, PositiveSum)
    contender(MaxGain, RowCount, Planes, Prefix)

A point has the totals of the rows above a threshold, where Sum is a list if there are several
outputs. Gains stay in quantised units until the end.
*/

pydt_inline:macro(bound_bits, 2).       % of the mean absolute value, in the bound on positive sums

%!  create_search(+Quantised, +Factor:float, +Effort, -Screening, -Search) is det.
%   Screening and Search are for limit_search/5. Factor converts a gain on the sample Quantised. An
%   exact Effort is exact(RowError, Evaluate): no row's rounding error exceeds RowError, and
%   call(Evaluate, Rows, Gain) scores a split exactly.
create_search(Quantised, Factor, Effort, search(Node, Screening), search(Node, Policy)) :-
    Quantised = sample(Rows, Weight, Targets),
    Targets = targets(_, Weights, Vectors, Denominator, _, sums(Sums, Total, _)),
    bits_count(Rows, RowCount),
    (   Effort = effort(_, Depth, _, BinCount)
    ->  MaxCount is RowCount >> (Depth - 1),
        (   BinCount == inf -> MinCount = 1 ; MinCount is RowCount // BinCount ),
        Screening = probe(Depth, MaxCount, RowCount),
        Policy = probe(Depth, MaxCount, MinCount),
        Positive-PositiveSum = none-0
    ;   Effort = exact(RowError, Evaluate),
        Vectors = [Vector],
        bound_positive_values(Vector, Rows, RowCount, Positive, PositiveSum, Step),
        Policy = exact(Step, RowError, Evaluate),
        Screening = Policy
    ),
    maplist(unroll_sliced(Rows), Vectors, Unrolled),
    (   Unrolled = [Numerator]
    ->  Sums = [Sum],
        compute_mean(Total, Sum, Mean),
        Zero = 0
    ;   Numerator-Sum = outputs(Unrolled)-Sums,
        maplist(compute_mean(Total), Sums, Mean),
        same_length(Sums, Zero),
        maplist(=(0), Zero)
    ),
    (   Denominator-Weights == unit-unit
    ->  Weighting = unit
    ;   Denominator == unit
    ->  Weighting = weighted(unit, Weights, Targets)
    ;   unroll_sliced(Rows, Denominator, Planes),
        Weighting = weighted(Planes, Weights, Targets)
    ),
    Node = node(Rows, point(RowCount, Weight, Total, Sum, PositiveSum), point(0, 0, 0, Zero, 0),
                vectors(Weighting, Numerator, Positive), Mean, Factor).

compute_mean(Total, Sum, Mean) :-
    Mean is Sum/float(Total).

% Step times Positive, which has few planes, is at least the positive part of Vector in each row.
bound_positive_values(Vector, Rows, RowCount, Positive, Sum, Step) :-
    last(Vector, Negative),
    bits_subtract(Rows, Negative, Others),
    sum_sliced(Vector, Others, Exact),
    Shift is max(0, msb(2*Exact // RowCount \/ 1) + 1 - bound_bits),
    drop_planes(Shift, Vector, Kept),
    mask_sliced(Kept, Others, Floor),
    (   Shift =:= 0 -> Ceiling = Floor ; add_sliced(Floor, [Others, 0], Ceiling) ),
    trim_sliced(Ceiling, Trimmed),
    unroll_sliced(Rows, Trimmed, Positive),
    sum_unrolled(Positive, Rows, Sum),
    Step is 1 << Shift.

%!  limit_search(+Search0, +Sample, +MinWeight:number, +Tolerance:number, -Search) is det.
%   Implements create_threshold_search/6. Sample is the node's, or is empty.
limit_search(search(Node, Policy), sample(Rows, _, _), MinWeight, Tolerance,
             numeric_search(Rows, All, None, Limits, Factor, Tolerance)) :-
    Node = node(_, All, None, Vectors, Mean, Factor),
    All = point(RowCount, Weight, Total, _, _),
    admissible_range(Weight, MinWeight, MinAbove, MaxAbove),
    MinDenominator is MinAbove*Total/Weight,
    Limits = limits(MinAbove, MaxAbove, Total, Mean, Vectors, Policy, RowCount-MinDenominator).

pydt_criterion:find_threshold(numeric_search(Rows, All, None, Limits, Factor, Tolerance), Codes,
                              MinGain, Filter, Threshold, CountBounds) =>
    Codes = codes(Prefix, Planes),
    Root = interval(Planes, Prefix, Rows, 0, All, None),
    (   arg(6, Limits, exact(_, _, Evaluate))
    ->  Margin is 3*Tolerance/Factor,
        Cutoff0 is MinGain/Factor - Margin,
        search_levels([Root], 0, Limits, Filter-Margin, Cutoff0, Cutoff, [], Contenders),
        evaluate_contenders(Contenders, Cutoff, Codes-Rows, Evaluate, Finalists),
        keysort(Finalists, [Lowest|Higher]),
        foldl(select_first_best(Tolerance), Higher, Lowest, Boundary-Gain)
    ;   % MinGain is ignored: it depends on how the columns are shared among threads.
        search_levels([Root], 0, Limits, Filter-0, -1.0, _, [], [Best|_]),
        Best = contender(QuantisedGain, _, BestPlanes, BestPrefix),
        compute_boundary(BestPlanes, BestPrefix, Boundary),
        Gain is QuantisedGain*Factor
    ),
    Threshold = threshold(Gain, 0, Boundary),
    CountBounds = 1-1.

% Boundary is the last code of the low half of the interval with Prefix. Planes are the lower ones.
compute_boundary(Planes, Prefix, Boundary) :-
    length(Planes, BitCount),
    Boundary is ((2*Prefix + 1) << BitCount) - 1.

% Finalists has Boundary-ExactGain for the contenders that may reach Cutoff.
evaluate_contenders([], _, _, _, []).
evaluate_contenders([contender(MaxGain, _, Planes, Prefix)|Contenders], Cutoff, Codes-Rows,
                    Evaluate, Finalists) :-
    (   MaxGain >= Cutoff
    ->  compute_boundary(Planes, Prefix, Boundary),
        rows_with_code_at_most(Codes, Boundary, Rows, AtMost),
        call(Evaluate, AtMost, Gain),
        Finalists = [Boundary-Gain|Tail]
    ;   Finalists = Tail
    ),
    evaluate_contenders(Contenders, Cutoff, Codes-Rows, Evaluate, Tail).

select_first_best(Tolerance, Boundary-Gain, Boundary0-Gain0, Best) :-
    (   Gain > Gain0 + Tolerance -> Best = Boundary-Gain ; Best = Boundary0-Gain0 ).

% Cutoff is a gain that the best threshold is certain to reach. The latest contender is first.
search_levels(Intervals, Level, Limits, Filter, Cutoff0, Cutoff, Contenders0, Contenders) :-
    (   Intervals == []
    ->  Cutoff = Cutoff0,
        Contenders = Contenders0
    ;   search_level(Intervals, Level, Limits, Filter, Cutoff0, Cutoff1, Contenders0, Contenders1,
                     Halves),
        NextLevel is Level + 1,
        search_levels(Halves, NextLevel, Limits, Filter, Cutoff1, Cutoff, Contenders1, Contenders)
    ).

search_level([], _, _, _, Cutoff, Cutoff, Contenders, Contenders, []).
search_level([Interval|Intervals], Level, Limits, Filter, Cutoff0, Cutoff, Contenders0, Contenders,
             Halves) :-
    Interval = interval(Planes0, Prefix0, Rows0, Excluded, LowEnd, HighEnd),
    Limits = limits(MinAbove, MaxAbove, Total, Mean, Vectors, Policy, _),
    LowEnd = point(LowCount, LowWeight, _, _, _),
    HighEnd = point(HighCount, HighWeight, _, _, _),
    RowCount is LowCount - HighCount,
    (   RowCount > 1, LowWeight > MinAbove, HighWeight < MaxAbove,
        (   Policy = probe(Depth, MaxCount, MinCount)
        ->  (   Level < Depth -> true
            ;   RowCount > MaxCount -> true
            ;   Contenders0 = [contender(_, BestCount, _, _)|_]
            ->  RowCount > MinCount,
                ( BestCount == LowCount -> true ; BestCount == HighCount )
            ;   true
            )
        ;   may_reach_cutoff(LowEnd, HighEnd, Limits, Cutoff0)
        ),
        (   Excluded == 0 -> Rows = Rows0 ; bits_xor(Rows0, Excluded, Rows) ),
        bisect_rows(Planes0, Prefix0, Rows, RowCount, Planes, Prefix, High, Added)
    ->  add_rows(Vectors, High, Added, HighEnd, Point),
        Point = point(Count, Weight, Above, Sum, _),
        (   Weight > MinAbove, Weight < MaxAbove,
            (   integer(Sum)
            ->  Excess is Sum - Mean*Above,
                (   Filter = sign(Sign)-_, Sign*Excess < 0 -> Squares = 0.0
                ;   Squares is Excess*Excess
                )
            ;   sum_squared_excess(Sum, Mean, Above, 0.0, Squares)
            ),
            Scale is Total/(float(Above)*(Total - Above)),
            (   Policy = probe(_, _, _)
            ->  MaxGain is Squares*Scale,
                MaxGain > Cutoff0,
                Cutoff1 = MaxGain
            ;   bound_gain(Squares, Scale, Point, Limits, MinGain, MaxGain),
                MaxGain >= Cutoff0,
                Filter = _-Margin,
                Cutoff1 is max(Cutoff0, MinGain - Margin)
            ),
            is_allowed_threshold(Filter, Planes, Prefix)
        ->  Contenders1 = [contender(MaxGain, Count, Planes, Prefix)|Contenders0]
        ;   Cutoff1 = Cutoff0,
            Contenders1 = Contenders0
        ),
        (   Planes == []
        ->  Halves = Tail
        ;   Policy = probe(Depth, MaxCount, MinCount), Level + 1 >= Depth, Contenders1 \== [],
            max(Added, RowCount - Added) =< min(MinCount, MaxCount)
        ->  Halves = Tail                           % the next level would reject both
        ;   LowPrefix is 2*Prefix,
            HighPrefix is LowPrefix + 1,
            Halves = [ interval(Planes, LowPrefix, Rows, High, LowEnd, Point),
                       interval(Planes, HighPrefix, High, 0, Point, HighEnd)
                     | Tail ]
        ),
        search_level(Intervals, Level, Limits, Filter, Cutoff1, Cutoff, Contenders1, Contenders,
                     Tail)
    ;   search_level(Intervals, Level, Limits, Filter, Cutoff0, Cutoff, Contenders0, Contenders,
                     Halves)
    ).

is_allowed_threshold(Filter-_, Planes, Prefix) :-
    (   ( Filter == none ; Filter = sign(_) ) -> true
    ;   compute_boundary(Planes, Prefix, Code), call(Filter, Code)
    ).

% High has the Count Rows that are in the first plane on which they differ. Fails if there is none.
bisect_rows([Plane|Planes0], Prefix0, Rows, RowCount, Planes, Prefix, High, Count) :-
    bits_and(Rows, Plane, High0),
    bits_count(High0, Count0),
    (   Count0 \== 0, Count0 \== RowCount
    ->  Planes = Planes0, Prefix = Prefix0, High = High0, Count = Count0
    ;   Prefix1 is 2*Prefix0 + sign(Count0),
        bisect_rows(Planes0, Prefix1, Rows, RowCount, Planes, Prefix, High, Count)
    ).

% Adds the totals of the RowCount Rows to a point.
add_rows(vectors(Weighting, Numerator, Positive), Rows, RowCount,
         point(Count0, Weight0, Above0, Sum0, PositiveSum0),
         point(Count, Weight, Above, Sum, PositiveSum)) :-
    Count is Count0 + RowCount,
    (   Weighting = weighted(Denominator, Weights, Targets)
    ->  (   Denominator == unit -> Added = RowCount ; sum_unrolled(Denominator, Rows, Added) ),
        Above is Above0 + Added,
        (   Weights = denominator(Unit)
        ->  Weight is Above*Unit
        ;   targets_weight(Targets, Rows, AddedWeight),
            Weight is Weight0 + AddedWeight
        )
    ;   Weight = Count,
        Above = Count
    ),
    (   Numerator = outputs(Vectors)
    ->  add_output_sums(Vectors, Rows, Sum0, Sum)
    ;   sum_unrolled(Numerator, Rows, AddedSum),
        Sum is Sum0 + AddedSum
    ),
    (   Positive == none
    ->  PositiveSum = 0
    ;   sum_unrolled(Positive, Rows, AddedPositive),
        PositiveSum is PositiveSum0 + AddedPositive
    ).

add_output_sums([], _, [], []).
add_output_sums([Vector|Vectors], Rows, [Sum0|Sums0], [Sum|Sums]) :-
    sum_unrolled(Vector, Rows, Added),
    Sum is Sum0 + Added,
    add_output_sums(Vectors, Rows, Sums0, Sums).

sum_squared_excess([], [], _, Squares, Squares).
sum_squared_excess([Sum|Sums], [Mean|Means], Above, Squares0, Squares) :-
    Excess is Sum - Mean*Above,
    Squares1 is Squares0 + Excess*Excess,
    sum_squared_excess(Sums, Means, Above, Squares1, Squares).

% The exact gain at a point is from MinGain to MaxGain. An error of 1 in a row changes the excess of
% its own side by the other side's fraction of the denominator.
bound_gain(Squares, Scale, point(Count, _, Above, _, _),
           limits(_, _, Total, _, _, exact(_, RowError, _), RowCount-_), MinGain, MaxGain) :-
    Excess is sqrt(Squares),
    Error is RowError*(Count*(Total - Above) + (RowCount - Count)*Above)/float(Total),
    MaxGain is (Excess + Error)*(Excess + Error)*Scale,
    MinExcess is max(0.0, Excess - Error),
    MinGain is MinExcess*MinExcess*Scale.

% Inside an interval, the sum can rise by at most the positive values and fall by the negative ones.
% The gain for a given excess is highest at one of the admissible extremes of the denominator.
may_reach_cutoff(point(LowCount, _, Low, LowSum, LowPositive),
                 point(HighCount, _, High, HighSum, HighPositive),
                 limits(_, _, Total, Mean, _, exact(Step, RowError, _), RowCount-MinDenominator),
                 Cutoff) :-
    Rise is Step*(LowPositive - HighPositive),
    Excess is max(HighSum + Rise - min(Mean*Low, Mean*High),
                  max(Mean*Low, Mean*High) - LowSum + Rise)
              + RowError*(LowCount*(Total - High) + (RowCount - HighCount)*Low)/float(Total),
    Side is max(MinDenominator, min(High, Total - Low)),
    Excess*Excess*Total >= Cutoff*Side*(Total - Side).
