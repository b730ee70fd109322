:- module(pydt_lanes,
          [create_layout/3, fold_bits/3, get_lane_mask/3, repeat_field/3, lanes_sliced/5]).
:- set_module(base(pydt_inline)).
:- set_prolog_flag(optimise, true).
:- use_module('../util/inline', []).

/** <module> Packed vectors, for multiplying an integer of each row by a constant

A *packed vector* is one integer with a field of field_bits bits for each of its rows. GMP adds
two, or multiplies one by a constant, in a single pass; bit planes would take a pass for each pair
of bits. A field may be negative in a sum, but not where it is masked or shifted.

The rows are divided among *lanes*, each with a packed vector of its own. With fields of Width bits,
lane L has the rows L, L + Width, and so on. A bit set already has those at the spacing of the
fields, so a shift aligns it with a lane. A batch of few rows would give many short vectors, so its
lanes are *folded*: the upper half is appended to the lower half, repeatedly.

    layout(Folds, Lanes)        each fold(LaneCount, BitCount): the lanes after, and the bits before
    lane(Index, LowBits)        LowBits has 1 in each field
*/

pydt_inline:macro(field_bits, 96).
pydt_inline:macro(max_folded_bits, 65_536).     % a few such vectors fit the fastest cache

%!  create_layout(+RowCount:positive_integer, -Layout, -Lanes:list) is det.
%   Layout divides RowCount rows among the Lanes.
create_layout(RowCount, layout(Folds, Lanes), Lanes) :-
    Width is field_bits,
    BitCount0 is (RowCount + Width - 1) // Width * Width,
    plan_folds(Width, RowCount, BitCount0, BitCount, Folds),
    (   last(Folds, fold(LaneCount, _)) -> true ; LaneCount is min(Width, RowCount) ),
    LowBits is ((1 << BitCount) - 1) // ((1 << Width) - 1),
    MaxIndex is LaneCount - 1,
    numlist(0, MaxIndex, Indices),
    maplist(create_lane(LowBits), Indices, Lanes).

create_lane(LowBits, Index, lane(Index, LowBits)).

plan_folds(LaneCount, RowCount, BitCount0, BitCount, Folds) :-
    Half is LaneCount // 2,
    (   ( 2*Half < LaneCount ; 2*BitCount0 > max_folded_bits )
    ->  BitCount = BitCount0,
        Folds = []
    ;   Half >= RowCount                % the upper half has no rows
    ->  plan_folds(Half, RowCount, BitCount0, BitCount, Folds)
    ;   Folds = [fold(Half, BitCount0)|Tail],
        Doubled is 2*BitCount0,
        plan_folds(Half, RowCount, Doubled, BitCount, Tail)
    ).

%!  fold_bits(+Layout, +Rows:nonneg, -Folded:nonneg) is det.
%   Folded is the bit set Rows in the form that get_lane_mask/3 takes.
fold_bits(layout(Folds, _), Rows, Folded) :-
    foldl(apply_fold, Folds, Rows, Folded).

apply_fold(fold(LaneCount, BitCount), Bits0, Bits) :-
    Bits is Bits0 \/ (Bits0 >> LaneCount << BitCount).

%!  get_lane_mask(+Lane, +Folded:nonneg, -Mask:nonneg) is det.
%   Mask is the packed vector that has every bit set in the rows of Folded, and 0 in other rows.
get_lane_mask(lane(Index, LowBits), Folded, Mask) :-
    Mask is (Folded >> Index /\ LowBits)*((1 << field_bits) - 1).

%!  repeat_field(+Lane, +Integer:integer, -Packed:integer) is det.
%   Packed has Integer in every field.
repeat_field(lane(_, LowBits), Integer, Packed) :-
    Packed is LowBits*Integer.

%!  lanes_sliced(+Layout, +Vectors:list, +Shift:positive_integer, +PlaneCount, -Sliced) is det.
%   Sliced (sliced.pl) has each row's signed field in the packed Vectors, one for each lane, divided
%   by 2^Shift and rounded. PlaneCount bits must hold that in two's complement.
lanes_sliced(layout(Folds, Lanes), Vectors, Shift, PlaneCount, Sliced) :-
    Bias is (1 << (field_bits - 1)) + (1 << (Shift - 1)),   % no field borrows, and each is rounded
    Lanes = [Lane|_],
    repeat_field(Lane, Bias, Biases),
    length(Zeros, PlaneCount),
    maplist(=(0), Zeros),
    foldl(add_lane_bits(Biases, Shift), Lanes, Vectors, Zeros, Folded),
    reverse(Folds, Reversed),
    foldl(undo_fold, Reversed, Folded, Sliced).

add_lane_bits(Biases, Shift, Lane, Vector, Planes0, Planes) :-
    Biased is Vector + Biases,
    add_plane_bits(Planes0, Biased, Shift, Lane, Planes).

add_plane_bits([], _, _, _, []).
add_plane_bits([Plane0|Planes0], Packed, BitIndex, Lane, [Plane|Planes]) :-
    Lane = lane(Index, LowBits),
    Plane is Plane0 \/ ((Packed >> BitIndex /\ LowBits) << Index),
    NextBitIndex is BitIndex + 1,
    add_plane_bits(Planes0, Packed, NextBitIndex, Lane, Planes).

undo_fold(fold(LaneCount, BitCount), Planes0, Planes) :-
    LowerHalf is (1 << BitCount) - 1,
    unfold_planes(Planes0, LowerHalf, BitCount, LaneCount, Planes).

unfold_planes([], _, _, _, []).
unfold_planes([Folded|Planes0], LowerHalf, BitCount, LaneCount, [Plane|Planes]) :-
    Plane is (Folded /\ LowerHalf) \/ (Folded >> BitCount << LaneCount),
    unfold_planes(Planes0, LowerHalf, BitCount, LaneCount, Planes).
