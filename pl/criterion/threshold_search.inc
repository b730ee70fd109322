/* Branch-and-bound search for the threshold with the highest gain, for any concave impurity

Each bit plane of the ranks bisects an interval of rows, and so proposes one threshold. The search
descends that trie, and prunes every interval that cannot hold a better threshold than the best yet.

A threshold has x_c of class c's n_c on its left, and X of N in all. Its impurity is a function of
X, N - X and the sum of a *term* for each class. Inside an interval each x_c lies between its values
at the two ends. Impurity is concave, so it is least at a corner of that box. With one or two
classes in the interval, the corners are evaluated. With more, the criterion gives a lower bound.

This is the learner's innermost loop, so each criterion includes this file, and has its arithmetic
compiled in. Its module defines these goals by goal_expansion/2:

  - zero_term(-Term) and add_terms(+Term1, +Term2, -Sum);
  - class_term(+LeftWeight, +RightWeight, -Term), for a class with weight on both sides;
  - edge_terms(+Weight, -AllRight, -AllLeft), for a class that is wholly on one side;
  - split_impurity(+Left, +Right, +Term1, +Term2, +Term3, -Impurity), where the terms cover all the
    classes, and impurity_exceeds/6, which compares that impurity with its last argument;
  - bound_impurity(+Start, +StartImpurity, +End, +Total, +FixedTerms, +Ranges, -LowerBound), for the
    thresholds inside an interval.

The terms of the search are positional:

    interval(RowCount, Start, StartImpurity, End, EndImpurity, FixedTerms, Ranges)
    range(Stratum, Total, X0, Term0, X1, Term1)
    limits(Total, MinLeft, MaxLeft, Margin, HasUnitWeights, Filter)
    state(Cutoff, Contenders, VisitedCount, SkippedCount)

An interval runs from X = Start to End. Each class in it has a range, with n_c and with x_c and
its term at both ends; FixedTerms sums the other classes' terms. The state has the impurity to beat, a
contender(X, Impurity, Boundary) for each threshold that beat it when visited, and the number of
admissible thresholds visited and at most skipped. A million rows can have thousands of near-ties,
so a contender holds no row set.
*/

% As create_threshold_search/6, but Search is for search_threshold/6.
create_search(Criterion, Sample, NodeWeight, MinWeight, Tolerance, Search) :-
    Sample = sample(Rows, Weight, Strata),
    bits_count(Rows, RowCount),
    sample_impurity(Criterion, Sample, Impurity),
    create_class_ranges(Strata, Ranges),
    Total is padded_weight(Weight),
    admissible_range(Weight, MinWeight, MinLeft, MaxLeft),
    Margin is 3*Tolerance,      % near-ties are resolved in order afterwards, so all are kept
    (   has_unit_weights(Sample) -> HasUnitWeights = true ; HasUnitWeights = false ),
    MissingWeight is NodeWeight - Weight,
    KnownInfo is xlogx(NodeWeight) - xlogx(MissingWeight),
    zero_term(Zero),
    Search = search(Rows, interval(RowCount, 0, Impurity, Weight, Impurity, Zero, Ranges),
                    limits(Total, MinLeft, MaxLeft, Margin, HasUnitWeights, none),
                    Tolerance, KnownInfo).

create_class_ranges([], []).
create_class_ranges([Stratum|Strata], [range(Stratum, Total, 0, Term0, Weight, Term1)|Ranges]) :-
    Stratum = stratum(_, Weight, _, _),
    Total is padded_weight(Weight),
    edge_terms(Weight, Term0, Term1),
    create_class_ranges(Strata, Ranges).

% As find_threshold/6.
search_threshold(search(Rows, Interval, Limits0, Tolerance, KnownInfo), codes(Prefix, Planes),
                 MinGain, Filter, Threshold, CountBounds) :-
    Interval = interval(_, _, NodeImpurity, Weight, _, _, _),
    Limits0 = limits(Total, MinLeft, MaxLeft, Margin, HasUnitWeights, _),
    Limits = limits(Total, MinLeft, MaxLeft, Margin, HasUnitWeights, Filter),
    Cutoff0 is NodeImpurity - MinGain + Margin,
    search_interval(Planes, Prefix, Rows, Interval, Limits, state(Cutoff0, [], 0, 0), State),
    State = state(Cutoff, Contenders, Visited, Skipped),
    filter_contenders(Contenders, Cutoff, Finalists),
    (   Finalists = [Best]
    ->  true
    ;   msort(Finalists, [Lowest|Higher]),
        select_first_best(Higher, Tolerance, Lowest, Best)
    ),
    Best = contender(Left, Impurity, Boundary),
    Gain is NodeImpurity - Impurity,
    Right is Weight - Left,
    SplitInfo is KnownInfo - xlogx(Left) - xlogx(Right),
    Threshold = threshold(Gain, SplitInfo, Boundary),
    (   Skipped == 0
    ->  CountBounds = Visited-Visited
    ;   length(Planes, BitCount),
        MaxCount is min(Visited + Skipped, (1 << BitCount) - 1),
        CountBounds = Visited-MaxCount
    ).

% search_interval(+Planes, +Prefix, +Rows, +Interval, +Limits, +State0, -State)
% Visits the thresholds between Rows, whose codes begin with Prefix. A threshold's Boundary is the
% last code that its low half could have.
search_interval([], _, _, _, _, State, State).
search_interval([Plane|Planes], Prefix, Rows, Interval, Limits, State0, State) :-
    Interval = interval(RowCount, Start, StartImpurity, End, EndImpurity, Fixed, Ranges),
    bits_and(Rows, Plane, High),
    bits_count(High, HighCount),
    (   HighCount \== 0, HighCount \== RowCount
    ->  Limits = limits(Total, MinLeft, MaxLeft, Margin, HasUnitWeights, Filter),
        (   HasUnitWeights == true -> Left is End - HighCount ; true ),
        zero_term(Zero),
        bisect_ranges(Ranges, High, LowRanges, HighRanges, End, Left, Zero, LowTerms,
                      Zero, HighTerms, Fixed, OtherTerms),
        Right is Total - Left,
        split_impurity(Left, Right, LowTerms, HighTerms, OtherTerms, Impurity),
        (   Left > MinLeft, Left < MaxLeft
        ->  State0 = state(Cutoff0, Contenders, Visited0, Skipped),
            Visited is Visited0 + 1,
            (   Impurity < Cutoff0,
                length(Planes, BitCount),
                Boundary is ((2*Prefix + 1) << BitCount) - 1,
                (   Filter == none -> true ; call(Filter, Boundary) )
            ->  Cutoff is min(Cutoff0, Impurity + Margin),
                Contender = contender(Left, Impurity, Boundary),
                State1 = state(Cutoff, [Contender|Contenders], Visited, Skipped)
            ;   State1 = state(Cutoff0, Contenders, Visited, Skipped)
            )
        ;   State1 = State0
        ),
        (   Planes \== [], LowCount is RowCount - HighCount, LowCount > 1, Left > MinLeft
        ->  add_terms(Fixed, HighTerms, LowFixed),
            LowHalf = interval(LowCount, Start, StartImpurity, Left, Impurity, LowFixed, LowRanges),
            (   prune_interval(LowHalf, Limits, State1, State2)
            ->  true
            ;   bits_xor(Rows, High, Low),
                LowPrefix is 2*Prefix,
                search_interval(Planes, LowPrefix, Low, LowHalf, Limits, State1, State2)
            )
        ;   State2 = State1
        ),
        (   Planes \== [], HighCount > 1, Left < MaxLeft
        ->  add_terms(Fixed, LowTerms, HighFixed),
            HighHalf = interval(HighCount, Left, Impurity, End, EndImpurity, HighFixed, HighRanges),
            (   prune_interval(HighHalf, Limits, State2, State)
            ->  true
            ;   HighPrefix is 2*Prefix + 1,
                search_interval(Planes, HighPrefix, High, HighHalf, Limits, State2, State)
            )
        ;   State = State2
        )
    ;   NextPrefix is 2*Prefix + sign(HighCount),
        search_interval(Planes, NextPrefix, Rows, Interval, Limits, State0, State)
    ).

% Splits each class range at the threshold just below Rows, which has the weight Left on its left;
% if Left is already bound, the last class need not be counted. The terms at that threshold are
% summed apart for the classes that are wholly low, wholly high, and mixed.
bisect_ranges([], _, [], [], Left, Left, Low, Low, High, High, Mixed, Mixed).
bisect_ranges([Range|Ranges], Rows, Lows0, Highs0, Left0, Left, Low0, Low, High0, High,
              Mixed0, Mixed) :-
    Range = range(Stratum, Total, X0, Term0, X1, Term1),
    (   Ranges == [], nonvar(Left)
    ->  Above is Left0 - Left
    ;   class_weight_in_rows(Stratum, Rows, Above)
    ),
    (   Above == 0
    ->  Lows0 = [Range|Lows],
        add_terms(Low0, Term1, Low1),
        bisect_ranges(Ranges, Rows, Lows, Highs0, Left0, Left, Low1, Low, High0, High,
                      Mixed0, Mixed)
    ;   X is X1 - Above,
        Left1 is Left0 - Above,
        (   X =< X0
        ->  Highs0 = [Range|Highs],
            add_terms(High0, Term0, High1),
            bisect_ranges(Ranges, Rows, Lows0, Highs, Left1, Left, Low0, Low, High1, High,
                          Mixed0, Mixed)
        ;   RightWeight is Total - X,
            class_term(X, RightWeight, Term),
            Lows0 = [range(Stratum, Total, X0, Term0, X, Term)|Lows],
            Highs0 = [range(Stratum, Total, X, Term, X1, Term1)|Highs],
            add_terms(Mixed0, Term, Mixed1),
            bisect_ranges(Ranges, Rows, Lows, Highs, Left1, Left, Low0, Low, High0, High,
                          Mixed1, Mixed)
        )
    ).

% Succeeds, and counts the interval's thresholds as skipped, if none of them can beat the cutoff. A
% start that is itself a contender need not be above the cutoff, since it would win any tie.
prune_interval(interval(RowCount, Start, StartImpurity, End, EndImpurity, Fixed, Ranges),
               limits(Total, MinLeft, _, _, _, Filter),
               state(Cutoff, Contenders, Visited, Skipped0),
               state(Cutoff, Contenders, Visited, Skipped)) :-
    EndImpurity > Cutoff,
    (   Start > MinLeft, Filter == none -> true ; StartImpurity > Cutoff ),
    (   Ranges = [_]
    ->  true
    ;   Ranges = [range(_, _, A0, TermA0, A1, TermA1), range(_, _, B0, TermB0, B1, TermB1)]
    ->  LeftA is Start + A1 - A0,
        RightA is Total - LeftA,
        impurity_exceeds(LeftA, RightA, Fixed, TermA1, TermB0, Cutoff),
        LeftB is Start + B1 - B0,
        RightB is Total - LeftB,
        impurity_exceeds(LeftB, RightB, Fixed, TermA0, TermB1, Cutoff)
    ;   bound_impurity(Start, StartImpurity, End, Total, Fixed, Ranges, LowerBound),
        LowerBound > Cutoff
    ),
    Skipped is Skipped0 + RowCount - 1.

% Keeps the thresholds whose impurity is at most Cutoff.
filter_contenders([], _, []).
filter_contenders([Contender|Contenders], Cutoff, Finalists) :-
    Contender = contender(_, Impurity, _),
    (   Impurity =< Cutoff -> Finalists = [Contender|Tail] ; Finalists = Tail ),
    filter_contenders(Contenders, Cutoff, Tail).

% A later threshold replaces the best one only if its impurity is lower by more than Tolerance.
select_first_best([], _, Best, Best).
select_first_best([Contender|Contenders], Tolerance, Best0, Best) :-
    Contender = contender(_, Impurity, _),
    Best0 = contender(_, BestImpurity, _),
    (   Impurity < BestImpurity - Tolerance -> Best1 = Contender ; Best1 = Best0 ),
    select_first_best(Contenders, Tolerance, Best1, Best).
