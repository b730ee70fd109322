:- module(pydt_transpose, [transpose_codes/3, transpose_planes/5]).
:- set_module(base(pydt_prelude)).
:- set_prolog_flag(optimise, true).
:- use_module(bitset).

/** <module> Bit-matrix transposition: from a code per row to a bit set per bit

Each code is visited once, not once per bit. Codes of Width bits are packed into Width integers, of
which the one at Offset has the rows Offset, Offset + Width, ... Bit B of those rows is then already
spaced as in plane B, so a shift and a mask move it there.
*/

%!  transpose_codes(+Codes:list(nonneg), +Bound:nonneg, -Planes:list) is det.
%   Planes has, for each bit from the most significant, the bit set of the indices of the Codes
%   that have that bit set. Every code is less than Bound.
transpose_codes(Codes, Bound, Planes) :-
    Width is msb(max(1, Bound - 1)) + 1,
    compound_name_arguments(Array, codes, Codes),
    length(Codes, RowCount),
    MaxOffset is Width - 1,
    numlist(0, MaxOffset, Offsets),
    maplist(pack_strided_codes(Array, RowCount, Width), Offsets, Packed),
    compute_low_bit_mask(RowCount, Width, LowBitMask),
    reverse(Offsets, BitIndices),
    maplist(extract_plane(Packed, LowBitMask, RowCount), BitIndices, Planes).

% LowBitMask has every Width-th bit from 0, up to at least RowCount.
compute_low_bit_mask(RowCount, Width, LowBitMask) :-
    LowBitMask is ((1 << ((RowCount // Width + 1)*Width)) - 1) // ((1 << Width) - 1).

% Packed has the code at the 0-based Offset of Array and every Width-th code after it.
pack_strided_codes(Array, RowCount, Width, Offset, Offset-Packed) :-
    Count is (RowCount - Offset + Width - 1) // Width,
    Start is Offset + 1,
    pack_integers(Count, Start, Array, Width, Packed).

extract_plane(Packed, LowBitMask, RowCount, BitIndex, Plane) :-
    foldl(add_plane_bits(BitIndex, LowBitMask), Packed, 0, Integer),
    integer_bits(RowCount, Integer, Plane).

% Moves bit BitIndex of each code in Packed to its row's index in the plane.
add_plane_bits(BitIndex, LowBitMask, Offset-Packed, Plane0, Plane) :-
    Plane is Plane0 \/ (((Packed >> BitIndex) /\ LowBitMask) << Offset).

%!  transpose_planes(+Prefix:integer, +Planes:list(nonneg), +RowCount, -Codes:list, ?Tail) is det.
%   The inverse of transpose_codes/3 on one block of RowCount rows, as a difference list. Prefix has
%   the bits of each code above those in the Planes.
transpose_planes(Prefix, Planes0, RowCount, Codes, Tail) :-
    length(Planes0, BitCount),
    Base is Prefix*(1 << BitCount),
    (   Planes0 == [] -> Planes-Width = [0]-1 ; Planes-Width = Planes0-BitCount ),
    compound_name_arity(Array, codes, RowCount),
    compute_low_bit_mask(RowCount, Width, LowBitMask),
    MaxOffset is Width - 1,
    numlist(0, MaxOffset, Offsets),
    maplist(unpack_strided_codes(fields(Array, Width, Base), RowCount, Planes, LowBitMask),
            Offsets),
    compound_name_arguments(Array, _, List),
    append(List, Tail, Codes).

% Binds the argument of the array at the 0-based Offset, and every Width-th one after it.
unpack_strided_codes(Fields, RowCount, Planes, LowBitMask, Offset) :-
    foldl(append_plane_bits(Offset, LowBitMask), Planes, 0, Packed),
    Fields = fields(_, Width, _),
    Count is (RowCount - Offset + Width - 1) // Width,
    Start is Offset + 1,
    unpack_integers(Count, Start, Fields, Packed).

append_plane_bits(Offset, LowBitMask, Plane, Packed0, Packed) :-
    Packed is Packed0 << 1 \/ ((Plane >> Offset) /\ LowBitMask).

% The inverse of pack_integers/5, which also adds Base to each field.
unpack_integers(Count, Start, Fields, Packed) :-
    Fields = fields(Array, Width, Base),
    (   Count =:= 0
    ->  true
    ;   ( Count*Width =< 56 ; Count =:= 1 )
    ->  Code is Base + (Packed /\ ((1 << Width) - 1)),
        arg(Start, Array, Code),
        Remaining is Count - 1,
        Next is Start + Width,
        High is Packed >> Width,
        unpack_integers(Remaining, Next, Fields, High)
    ;   LowCount is Count >> 1,
        HighCount is Count - LowCount,
        Shift is LowCount*Width,
        Middle is Start + Shift,
        High is Packed >> Shift,
        Low is Packed xor (High << Shift),
        unpack_integers(LowCount, Start, Fields, Low),
        unpack_integers(HighCount, Middle, Fields, High)
    ).
