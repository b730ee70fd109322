:- module(pydt_quantisation, [quantise_sample/4, drop_planes/3, unroll_sliced/3, sum_unrolled/3]).
:- set_module(base(pydt_inline)).
:- set_prolog_flag(optimise, true).
:- use_module(bitset).
:- use_module(sliced_functions).

/** <module> Quantising a node's numerators to a few planes, for the threshold search

The gain of a split depends only on the deviations from the node's mean. So each node subtracts its
own mean, and rounds to a step that is a fraction of its own mean absolute deviation. Nothing
saturates: an outlier adds high planes, in the nodes that contain it.

The arithmetic runs on a *window*, the planes above some shift, which is widened until the
deviations show in it. Its lowest planes only guard against the errors of truncation.
*/

pydt_inline:macro(guard_bits, 8).
pydt_inline:macro(window_slack, 6).         % suits a mean of up to 2^6 mean absolute deviations

%!  quantise_sample(+Sample, +Bits:positive_integer, -Vectors:list, -Shift:nonneg) is det.
%   Each of the Vectors is a numerator of Sample, less some multiple of the denominator, divided by
%   2^Shift, exactly if Shift is 0. Otherwise each row's error is below 1, and the mean absolute
%   value is from 2^(Bits-1) to 2^Bits. Rows outside Sample have any value.
quantise_sample(sample(Rows, _, Targets), Bits, Vectors, Shift) :-
    Targets = targets(_, _, Numerators, Denominator, _, sums(Sums, Total, _)),
    bits_count(Rows, RowCount),
    foldl(add_absolute, Sums, 0, Magnitude),
    length(Sums, OutputCount),
    CellCount is RowCount*OutputCount,
    Start is max(0, msb(Magnitude // CellCount + 1) - Bits - guard_bits - window_slack),
    Node = node(Rows, CellCount, Denominator, Total),
    quantise_window(Start, Bits, Node, Numerators-Sums, Vectors, Shift).

add_absolute(Integer, Sum0, Sum) :-
    Sum is Sum0 + abs(Integer).

quantise_window(Start, Bits, Node, Numerators-Sums, Vectors, Shift) :-
    Node = node(Rows, CellCount, _, _),
    maplist(centre_window(Node, Start), Numerators, Sums, Centred),
    foldl(add_deviation(Rows), Centred, 0, Deviation),
    Excess is msb(Deviation // CellCount \/ 1) + 1 - Bits,
    (   ( Excess >= guard_bits ; Start =:= 0 )
    ->  Dropped is max(0, Excess),
        Shift is Start + Dropped,
        maplist(round_planes(Dropped), Centred, Vectors)
    ;   Lower is max(0, Start - Bits - guard_bits - window_slack),
        quantise_window(Lower, Bits, Node, Numerators-Sums, Vectors, Shift)
    ).

% Centred is (Numerator - Mean*Denominator) >> Start in the node's rows, and 0 in the others.
centre_window(node(Rows, _, Denominator, Total), Start, Numerator, Sum, Centred) :-
    drop_planes(Start, Numerator, Window0),
    mask_sliced(Window0, Rows, Window),
    Mean is (2*Sum + Total) div (2*Total),
    (   Denominator == unit
    ->  Offset is -(Mean >> Start),
        constant_sliced(Offset, Rows, Offsets),
        add_sliced(Window, Offsets, Shifted)
    ;   mask_sliced(Denominator, Rows, Masked),
        Magnitude is abs(Mean),
        (   Mean < 0
        ->  add_multiple(Magnitude, Masked, Start, Window, Shifted)
        ;   negate_sliced(Window, Rows, Negated),
            add_multiple(Magnitude, Masked, Start, Negated, Difference),
            negate_sliced(Difference, Rows, Shifted)
        )
    ),
    trim_sliced(Shifted, Centred).

% Adds (Factor*Vector) >> Start, as a truncated term for each bit of Factor that reaches the window.
add_multiple(Factor, Vector, Start, Sum0, Sum) :-
    (   Factor > 0,
        Shift is Start - msb(Factor),
        length(Vector, Width),
        Shift < Width
    ->  (   Shift >= 0
        ->  drop_planes(Shift, Vector, Term)
        ;   Left is -Shift,
            shift_sliced(Vector, Left, Term)
        ),
        add_sliced(Sum0, Term, Sum1),
        Remainder is Factor xor (1 << msb(Factor)),
        add_multiple(Remainder, Vector, Start, Sum1, Sum)
    ;   Sum = Sum0
    ).

% Adds the sum of the absolute values of Vector.
add_deviation(Rows, Vector, Sum0, Sum) :-
    last(Vector, Negative),
    sum_sliced(Vector, Rows, Total),
    sum_sliced(Vector, Negative, NegativeTotal),
    Sum is Sum0 + Total - 2*NegativeTotal.

%!  drop_planes(+Count:nonneg, +Vector, -Shifted) is det.
%   Shifted is the sliced Vector shifted to the right, which rounds down.
drop_planes(Count, Planes0, Planes) :-
    (   Count > 0, Planes0 = [_|Higher], Higher \== []
    ->  Remaining is Count - 1,
        drop_planes(Remaining, Higher, Planes)
    ;   Planes = Planes0
    ).

% As drop_planes/3, but to the nearest integer. A bias would not be in proportion to row weights.
round_planes(Count, Planes0, Planes) :-
    Shift is -Count,
    shift_sliced(Planes0, Shift, Planes).

%!  unroll_sliced(+Rows, +Vector, -Unrolled) is det.
%   Unrolled is Vector, in the form that sum_unrolled/3 sums fastest over subsets of Rows.
unroll_sliced(Rows, Vector, Unrolled) :-
    (   integer(Rows), length(Vector, Width), max_unrolled_width(Max), Width =< Max
    ->  compound_name_arguments(Unrolled, planes, Vector)
    ;   Unrolled = Vector
    ).

max_unrolled_width(24).

% Expression is the sum over Rows of the Planes, the first of which has the place value Factor.
create_sum_expression([Plane|Planes], Rows, Factor, Partial, Expression) :-
    Count = popcount(Plane /\ Rows),
    (   Planes == []
    ->  Expression = Partial - Factor*Count
    ;   Double is 2*Factor,
        (   Partial == 0 -> Next = Count ; Next = Partial + Factor*Count ),
        create_sum_expression(Planes, Rows, Double, Next, Expression)
    ).

term_expansion(unrolled_sums, Clauses) :-
    max_unrolled_width(Max),
    findall(( sum_unrolled(Unrolled, Rows, Sum) :- Sum is Expression ),
            ( between(1, Max, Width),
              length(Planes, Width),
              compound_name_arguments(Unrolled, planes, Planes),
              create_sum_expression(Planes, Rows, 1, 0, Expression) ),
            Clauses).

%!  sum_unrolled(+Unrolled, +Rows, -Sum:integer) is det.
%   As sum_sliced/3. There is a clause for each width, which is one arithmetic expression.
sum_unrolled([Plane|Planes], Rows, Sum) :-
    sum_sliced([Plane|Planes], Rows, Sum).
unrolled_sums.
