:- module(pydt_segments,
          [create_segments/2, count_segment_rows/3, semijoin_rows/4, select_segments/4]).
:- set_module(base(pydt_prelude)).
:- set_prolog_flag(optimise, true).
:- use_module('../../data/bit_planes', [rows_with_code_at_most/4, factor_common_prefix/3]).
:- use_module('../../data/compaction').

/** <module> Bit-parallel semijoins and counts, for all examples at once

    segments(Sentinels, AllRows)

The rows of a related table are the bits of one integer. An example's *segment* is its rows and one
bit above them, its *sentinel*, which holds any result for that example. Adding AllRows to a set of
rows carries a one into the sentinel of each segment that has any, so EXISTS is one addition.
*/

%!  create_segments(+Sentinels:positive_integer, -Segments) is det.
create_segments(Sentinels, segments(Sentinels, AllRows)) :-
    AllRows is ((2 << msb(Sentinels)) - 1) xor Sentinels.

%!  semijoin_rows(+Segments, +Rows:nonneg, +MinCount:positive_integer, -Covered:nonneg) is det.
%   Covered has the sentinel bit of each example that has at least MinCount of Rows.
semijoin_rows(Segments, Rows, MinCount, Covered) :-
    Segments = segments(Sentinels, AllRows),
    (   MinCount =:= 1
    ->  Covered is (Rows + AllRows) /\ Sentinels
    ;   count_segment_rows(Segments, Rows, Codes),
        MaxCode is MinCount - 1,
        rows_with_code_at_most(Codes, MaxCode, Sentinels, Uncovered),
        Covered is Sentinels xor Uncovered
    ).

%!  count_segment_rows(+Segments, +Rows:nonneg, -Codes) is det.
%   Codes (see bit_planes.pl) has, at each example's sentinel bit, the number of its rows in Rows.
count_segment_rows(segments(Sentinels, AllRows), Rows, Codes) :-
    SameSegment is AllRows << 1,
    compute_prefix_sums(SameSegment, 1, [Rows], LowFirst),
    reverse(LowFirst, Planes),
    factor_common_prefix(codes(0, Planes), Sentinels, Codes).

% A segmented scan. At each index, Planes0 has the sum of the Span bits that end there. SameSegment
% has the indices that share a segment with the index Span below.
compute_prefix_sums(SameSegment, Span, Planes0, Planes) :-
    (   SameSegment =:= 0
    ->  Planes = Planes0
    ;   add_shifted_planes(Planes0, SameSegment, Span, 0, Planes1),
        NextSameSegment is SameSegment /\ (SameSegment << Span),
        NextSpan is 2*Span,
        compute_prefix_sums(NextSameSegment, NextSpan, Planes1, Planes)
    ).

% Ripple-carry addition, lowest plane first, of the number Span below to that at each index in Mask.
add_shifted_planes([], _, _, Carry, Planes) :-
    (   Carry =:= 0 -> Planes = [] ; Planes = [Carry] ).
add_shifted_planes([Plane|Planes0], Mask, Span, Carry0, [Sum|Planes]) :-
    Shifted is (Plane << Span) /\ Mask,
    HalfSum is Plane xor Shifted,
    Sum is HalfSum xor Carry0,
    Carry is (Plane /\ Shifted) \/ (HalfSum /\ Carry0),
    add_shifted_planes(Planes0, Mask, Span, Carry, Planes).

%!  select_segments(+SentinelPlan, +Selected:nonneg, -Sentinels:nonneg, -Bits:nonneg) is det.
%   Bits has the rows and the Sentinels of the segments whose indices are in Selected. SentinelPlan
%   is from plan_compaction/2, for all the sentinels.
select_segments(SentinelPlan, Selected, Sentinels, Bits) :-
    expand_bits(SentinelPlan, Selected, Sentinels),
    Preceding is Selected >> 1,
    expand_bits(SentinelPlan, Preceding, PrecedingSentinels),
    Starts is PrecedingSentinels << 1 \/ (Selected /\ 1),
    Bits is (Sentinels << 1) - Starts.
