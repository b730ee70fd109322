:- module(pydt_bitset,
          [ bits_and/3, bits_or/3, bits_xor/3, bits_subtract/3, bits_count/2, bits_and_count/3,
            all_bits/2, integer_bits/3, bits_integer/2, bits_member/2, flags_bits/2, block_size/1,
            blocks_bits/2, pack_integers/5
          ]).
:- set_module(base(pydt_prelude)).
:- set_prolog_flag(optimise, true).
:- use_module('../util/inline', []).

/** <module> Sets of rows as bit sets

A bit set is an integer in which bit I is set if row I is a member, so GMP runs the loops. Sets can
be combined if they number their rows alike: they share an *index space*. In an index space wider
than block_size/1, a set is a list of integers (blocks), lowest rows first, because SWI-Prolog 9.2
and later map fresh memory for every larger intermediate result.

In any index space the empty set is 0, and equal sets are identical terms.
*/

pydt_inline:inline(pydt_bitset:bits_and(_, _, _)).
pydt_inline:inline(pydt_bitset:bits_xor(_, _, _)).
pydt_inline:inline(pydt_bitset:bits_count(_, _)).
pydt_inline:inline(pydt_bitset:bits_and_count(_, _, _)).

%!  block_size(-MaxRowsPerBlock:positive_integer) is det.
block_size(256_000).

%!  bits_and(+A, +B, -Intersection) is det.
bits_and(A, B, Intersection) :-
    (   integer(A), integer(B)
    ->  Intersection is A /\ B
    ;   intersect_blocks(A, B, Intersection)
    ).

%!  bits_or(+A, +B, -Union) is det.
bits_or(A, B, Union) :-
    (   integer(A), integer(B)
    ->  Union is A \/ B
    ;   combine_blocks(block_or, A, B, Union)
    ).

%!  bits_xor(+A, +B, -SymmetricDifference) is det.
%   If B is a subset of A, this is the fastest way to subtract it.
bits_xor(A, B, SymmetricDifference) :-
    (   integer(A), integer(B)
    ->  SymmetricDifference is A xor B
    ;   combine_blocks(block_xor, A, B, SymmetricDifference)
    ).

%!  bits_subtract(+A, +B, -Difference) is det.
bits_subtract(A, B, Difference) :-
    bits_and(A, B, Intersection),
    bits_xor(A, Intersection, Difference).

%!  bits_count(+Bits, -Count:nonneg) is det.
bits_count(Bits, Count) :-
    (   integer(Bits)
    ->  Count is popcount(Bits)
    ;   foldl(add_popcount, Bits, 0, Count)
    ).

%!  bits_and_count(+A, +B, -Count:nonneg) is det.
%   Count is the size of the intersection of the bit sets A and B.
bits_and_count(A, B, Count) :-
    (   integer(A), integer(B)
    ->  Count is popcount(A /\ B)
    ;   count_block_intersection(A, B, Count)
    ).

intersect_blocks(A, B, Intersection) :-
    (   ( A == 0 ; B == 0 )
    ->  Intersection = 0
    ;   maplist(block_and, A, B, Blocks),
        blocks_bits(Blocks, Intersection)
    ).

% Combines two multi-block sets by an Operation for which the empty set is the identity.
combine_blocks(Operation, A, B, Combined) :-
    (   A == 0
    ->  Combined = B
    ;   B == 0
    ->  Combined = A
    ;   maplist(Operation, A, B, Blocks),
        blocks_bits(Blocks, Combined)
    ).

count_block_intersection(A, B, Count) :-
    (   ( A == 0 ; B == 0 )
    ->  Count = 0
    ;   foldl(add_and_popcount, A, B, 0, Count)
    ).

block_and(A, B, C) :- C is A /\ B.
block_or(A, B, C) :- C is A \/ B.
block_xor(A, B, C) :- C is A xor B.
add_popcount(Block, Count0, Count) :- Count is Count0 + popcount(Block).
add_and_popcount(A, B, Count0, Count) :- Count is Count0 + popcount(A /\ B).

%!  blocks_bits(+Blocks:list(integer), -Bits) is det.
%   Bits is the canonical bit set with these Blocks: an integer if there is one, 0 if all are empty.
blocks_bits(Blocks, Bits) :-
    (   Blocks = [Block] -> Bits = Block
    ;   maplist(==(0), Blocks) -> Bits = 0
    ;   Bits = Blocks
    ).

%!  all_bits(+RowCount:nonneg, -Bits) is det.
%   Bits is the bit set of all rows, 0 to RowCount - 1.
all_bits(RowCount, Bits) :-
    Integer is (1 << RowCount) - 1,
    integer_bits(RowCount, Integer, Bits).

%!  integer_bits(+RowCount:nonneg, +Integer:nonneg, -Bits) is det.
%   Bits is Integer as a bit set of RowCount rows, split into blocks if it is too wide for one.
integer_bits(RowCount, Integer, Bits) :-
    block_size(BlockSize),
    BlockCount is max(1, (RowCount + BlockSize - 1) // BlockSize),
    split_into_blocks(BlockCount, BlockSize, Integer, Blocks, []),
    blocks_bits(Blocks, Bits).

split_into_blocks(BlockCount, BlockSize, Integer, Blocks, Tail) :-
    (   BlockCount =:= 1
    ->  Blocks = [Integer|Tail]
    ;   LowCount is BlockCount // 2,
        HighCount is BlockCount - LowCount,
        High is Integer >> (LowCount*BlockSize),
        Low is Integer xor (High << (LowCount*BlockSize)),
        split_into_blocks(LowCount, BlockSize, Low, Blocks, Middle),
        split_into_blocks(HighCount, BlockSize, High, Middle, Tail)
    ).

%!  bits_integer(+Bits, -Integer:nonneg) is det.
%   Integer is the concatenation of the blocks of Bits; the inverse of integer_bits/3.
bits_integer(Bits, Integer) :-
    (   integer(Bits)
    ->  Integer = Bits
    ;   block_size(BlockSize),
        reverse(Bits, Blocks),
        foldl(append_block(BlockSize), Blocks, 0, Integer)
    ).

append_block(BlockSize, Block, Integer0, Integer) :-
    Integer is Integer0 << BlockSize \/ Block.

%!  bits_member(-Row:nonneg, +Bits) is nondet.
%   Enumerates the 0-based row indices in Bits, ascending. Bits must not be compacted.
bits_member(Row, Bits) :-
    bits_integer(Bits, Integer),
    set_bit_index(Integer, 0, Row).

% Enumerates Offset + the index of each set bit. Bisection makes the cost follow the member count.
set_bit_index(Integer, Offset, Row) :-
    Integer > 0,
    MaxIndex is msb(Integer),
    (   MaxIndex =:= lsb(Integer)
    ->  Row is Offset + MaxIndex
    ;   Half is (MaxIndex + 1) // 2,
        (   Low is Integer /\ ((1 << Half) - 1),
            set_bit_index(Low, Offset, Row)
        ;   High is Integer >> Half,
            HighOffset is Offset + Half,
            set_bit_index(High, HighOffset, Row)
        )
    ).

%!  flags_bits(+Flags:list(between(0,1)), -Bits) is det.
%   Bits is the bit set of the indices at which Flags has a 1.
flags_bits(Flags, Bits) :-
    compound_name_arguments(Array, flags, Flags),
    length(Flags, RowCount),
    pack_integers(RowCount, 1, Array, 1, Integer),
    integer_bits(RowCount, Integer, Bits).

%!  pack_integers(+Count, +Start, +Array:compound, +Width, -Packed:nonneg) is det.
%   Packed has Count fields of Width bits, lowest first: the arguments Start, Start + Width, ... of
%   Array. Bisection down to 56 bits, which fit a tagged integer, allocates few big integers.
pack_integers(Count, Start, Array, Width, Packed) :-
    (   ( Count*Width =< 56 ; Count =:= 1 )
    ->  pack_word(Count, Start, Array, Width, 0, Packed)
    ;   LowCount is Count >> 1,
        HighCount is Count - LowCount,
        Middle is Start + LowCount*Width,
        pack_integers(LowCount, Start, Array, Width, Low),
        pack_integers(HighCount, Middle, Array, Width, High),
        Packed is High << (LowCount*Width) \/ Low
    ).

% As pack_integers/5, for fields that fit one machine word.
pack_word(Count, Start, Array, Width, Word0, Word) :-
    (   Count =:= 0
    ->  Word = Word0
    ;   Remaining is Count - 1,
        Index is Start + Remaining*Width,
        arg(Index, Array, Field),
        Word1 is Word0 << Width \/ Field,
        pack_word(Remaining, Start, Array, Width, Word1, Word)
    ).
