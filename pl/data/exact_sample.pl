:- module(pydt_exact_sample, [slice_column/4, exact_sample/5, replace_target/3, slice_weights/4]).
:- set_module(base(pydt_inline)).
:- set_prolog_flag(optimise, true).
:- use_module(bitset).
:- use_module(numeric_sample).
:- use_module(row_lists).
:- use_module(sliced_functions).

/** <module> A numeric sample with the exact values of a target

Every float is an integer times a power of two, so a column has an exact fixed-point form. That
takes about 70 planes for measurements, and more only if the magnitudes differ widely.
*/

pydt_inline:macro(max_weight_bits, 128).    % a weight is rounded to 2^-128 of the largest, or up

%!  slice_column(+Column, +AllRows, -Vector, -Exponent:integer) is det.
%   The values of the numeric Column are exactly the sliced Vector times 2^Exponent. AllRows has
%   every row of the table. A missing or infinite value becomes 0.
slice_column(Column, AllRows, Vector, Exponent) :-
    (   is_list(AllRows) -> Blocks = AllRows ; Blocks = [AllRows] ),
    findall(Slice, ( nth0(Index, Blocks, Rows), slice_block(Column, Index, Rows, Slice) ), Slices),
    pairs_keys(Slices, Exponents),
    min_list(Exponents, Exponent),
    maplist(align_slice(Exponent), Slices, Vectors),
    join_block_vectors(Vectors, Vector).

% A block at a time, since the lists of big numbers take hundreds of bytes for each row.
slice_block(column(Index, Known0, codes(Prefix, Planes0), Kind), BlockIndex, Rows,
            Exponent-Vector) :-
    maplist(get_block(BlockIndex), [Known0|Planes0], [Known|Planes]),
    Kind = numeric(ValueTable, _, _),
    list_row_values(column(Index, Known, codes(Prefix, Planes), Kind), ValueTable, Rows, Values),
    convert_to_rationals(Values, Rationals, 1, Scale),
    scale_rationals(Rationals, Scale, Integers),
    list_sliced(Integers, Vector),
    Exponent is -msb(Scale).

get_block(Index, Bits, Block) :-
    (   is_list(Bits) -> nth0(Index, Bits, Block) ; Block = Bits ).

align_slice(MinExponent, Exponent-Vector, Aligned) :-
    Shift is Exponent - MinExponent,
    shift_sliced(Vector, Shift, Aligned).

% Each plane of the result has a block from each of the Vectors, whose signs are extended.
join_block_vectors(Vectors, [Plane|Planes]) :-
    maplist(take_lowest_plane, Vectors, Blocks, Higher),
    blocks_bits(Blocks, Plane),
    (   Higher == Vectors -> Planes = [] ; join_block_vectors(Higher, Planes) ).

take_lowest_plane([Plane|Planes], Plane, Higher) :-
    (   Planes == [] -> Higher = [Plane] ; Higher = Planes ).

% Scale is the least common denominator, which is the largest.
convert_to_rationals([], [], Scale, Scale).
convert_to_rationals([Value|Values], [Rational|Rationals], Scale0, Scale) :-
    (   integer(Value) -> Rational = Value
    ;   float(Value), abs(Value) < inf -> Rational is rational(Value)
    ;   Rational = 0
    ),
    Scale1 is max(Scale0, denominator(Rational)),
    convert_to_rationals(Values, Rationals, Scale1, Scale).

scale_rationals([], _, []).
scale_rationals([Rational|Rationals], Scale, [Integer|Integers]) :-
    Integer is numerator(Rational)*(Scale // denominator(Rational)),
    scale_rationals(Rationals, Scale, Integers).

%!  exact_sample(+Rows, +Weights, +Vector, +Exponent:integer, -Sample) is det.
%   Sample has Rows, with their Weights (`unit`, or Weight-Rows), for the target Vector times
%   2^Exponent. It has squares, and depends on no other row.
exact_sample(Rows, Weights, Vector0, Exponent0, Sample) :-
    mask_sliced(Vector0, Rows, Masked),
    drop_zero_planes(Masked, Exponent0, Significant, Exponent),
    trim_sliced(Significant, Vector),
    (   Weights == unit
    ->  Denominator-Unit = unit-1
    ;   slice_weights(Weights, Rows, Denominator, Unit)
    ),
    weigh_target(Rows, Denominator-Unit, Vector, Exponent, Sample).

%!  replace_target(+Sample0, +Vector, -Sample) is det.
%   Sample has the rows and the weights of the exact Sample0, and the sliced Vector as its target.
replace_target(sample(Rows, _, Targets), Vector, Sample) :-
    Targets = targets(_, _, _, Denominator, squares(_, _, Unit), _),
    weigh_target(Rows, Denominator-Unit, Vector, 0, Sample).

weigh_target(Rows, Denominator-Unit, Vector, Exponent, sample(Rows, Weight, Targets)) :-
    (   Denominator == unit
    ->  Weighted-Counted = Vector-unit
    ;   multiply_sliced(Vector, Denominator, Weighted),
        Counted = denominator(Unit)
    ),
    multiply_sliced(Weighted, Vector, Squares),
    restrict_targets(targets(_, Counted, [Weighted], Denominator, squares(Squares, Exponent, Unit),
                             _),
                     Rows, Targets, Weight).

drop_zero_planes(Planes0, Exponent0, Planes, Exponent) :-
    (   Planes0 = [0|Higher], Higher \== []
    ->  Exponent1 is Exponent0 + 1,
        drop_zero_planes(Higher, Exponent1, Planes, Exponent)
    ;   Planes-Exponent = Planes0-Exponent0
    ).

%!  slice_weights(+Weights:list(pair), +Rows, -Vector, -Unit:number) is det.
%   The Weights of Rows are the sliced Vector times Unit, a power of two.
slice_weights(Weights, Rows, Vector, Unit) :-
    convlist(restrict_weight(Rows), Weights, Planes),
    pairs_keys(Planes, Rationals),
    foldl(raise_denominator, Rationals, 1, Exact),
    max_list([1|Rationals], Max),
    Scale is min(Exact, 1 << max(0, max_weight_bits - msb(ceiling(Max)))),
    foldl(add_weight_plane(Scale), Planes, [0], Vector),
    (   Scale =:= 1, forall(member(Weight-_, Weights), integer(Weight))
    ->  Unit = 1
    ;   Unit is 1.0/Scale
    ).

raise_denominator(Rational, Scale0, Scale) :-
    Scale is max(Scale0, denominator(Rational)).

restrict_weight(Rows, Weight-PlaneRows0, Rational-PlaneRows) :-
    bits_and(Rows, PlaneRows0, PlaneRows),
    PlaneRows \== 0,
    Rational is rational(Weight).

add_weight_plane(Scale, Weight-Rows, Vector0, Vector) :-
    Integer is ceiling(Weight*Scale),
    constant_sliced(Integer, Rows, Added),
    add_sliced(Vector0, Added, Vector).
