:- module(pydt_compaction, [plan_compaction/2, compact_bits/3, expand_bits/3]).
:- set_module(base(pydt_prelude)).
:- set_prolog_flag(optimise, true).
:- use_module(bitset).

/** <module> Compacting sparse bit sets: parallel bit extract and deposit

A bit set operation costs in proportion to the width of the index space, however few rows are
selected. Compaction renumbers the selected rows consecutively. Each shifts down by the number of
unselected rows below it, in one step per bit of that number ("compress" in Warren's Hacker's
Delight). The shifts depend only on the selection, so they are planned once for all sets.
*/

%!  plan_compaction(+Rows, -Plan) is det.
%   Plan has the shifts with which compact_bits/3 renumbers the members of Rows from 0.
plan_compaction(Rows, Plan) :-
    (   integer(Rows)
    ->  plan_block(Rows, Plan)
    ;   maplist(plan_block, Rows, Plans),
        Plan = blocks(Plans)
    ).

plan_block(Rows, plan(Rows, Count, Shifts)) :-
    Count is popcount(Rows),
    Width is msb(Rows \/ 1) + 1,
    Mask is (1 << Width) - 1,
    Zeros is ((Rows xor Mask) << 1) /\ Mask,
    plan_shifts(Zeros, Rows, 1, Width-Mask, Shifts).

% The Rows with an odd number of Zeros at or below them shift down by Distance. The next step has
% every second zero and twice the Distance.
plan_shifts(Zeros, Rows, Distance, WidthMask, Shifts) :-
    (   Zeros == 0
    ->  Shifts = []
    ;   compute_prefix_xor(Zeros, 1, WidthMask, Parity),
        Moving is Parity /\ Rows,
        Fixed is Rows xor Moving,
        Rows1 is Fixed \/ (Moving >> Distance),
        Zeros1 is Zeros xor (Zeros /\ Parity),
        Distance1 is 2*Distance,
        (   Moving == 0 -> Shifts = Tail ; Shifts = [shift(Fixed, Moving, Distance)|Tail] ),
        plan_shifts(Zeros1, Rows1, Distance1, WidthMask, Tail)
    ).

% Bit I of Parity is the XOR of the bits 0 to I of Bits. Span starts at 1 and doubles up to Width.
compute_prefix_xor(Bits, Span, Width-Mask, Parity) :-
    (   Span >= Width
    ->  Parity = Bits
    ;   Bits1 is (Bits xor (Bits << Span)) /\ Mask,
        Span1 is 2*Span,
        compute_prefix_xor(Bits1, Span1, Width-Mask, Parity)
    ).

%!  compact_bits(+Plan, +Bits0, -Bits) is det.
%   Parallel bit extract: Bits has bit I set if the I-th row that Plan selects is in Bits0.
compact_bits(plan(Rows, Count, Shifts), Bits0, Bits) :-
    Selected is Bits0 /\ Rows,
    (   Selected == 0
    ->  Bits = 0
    ;   Selected == Rows
    ->  Bits is (1 << Count) - 1
    ;   apply_shifts(Shifts, Selected, Bits)
    ).
compact_bits(blocks(Plans), Bits0, Bits) :-
    (   Bits0 == 0
    ->  Bits = 0
    ;   compact_blocks(Plans, Bits0, 0, 0, Blocks),
        blocks_bits(Blocks, Bits)
    ).

apply_shifts([], Bits, Bits).
apply_shifts([shift(Fixed, Moving, Distance)|Shifts], Bits0, Bits) :-
    Bits1 is (Bits0 /\ Fixed) \/ ((Bits0 /\ Moving) >> Distance),
    apply_shifts(Shifts, Bits1, Bits).

%!  expand_bits(+Plan, +Compacted:integer, -Expanded:integer) is det.
%   Parallel bit deposit: the inverse of compact_bits/3, for a Plan made from a single block.
expand_bits(plan(_, _, Shifts), Compacted, Expanded) :-
    reverse(Shifts, Reversed),
    foldl(undo_shift, Reversed, Compacted, Expanded).

undo_shift(shift(Fixed, Moving, Distance), Bits0, Bits) :-
    Bits is (Bits0 /\ Fixed) \/ ((Bits0 << Distance) /\ Moving).

% Compacts each block and concatenates the results. Current, of UsedBits bits, is the output block
% being filled; a result that would overflow it starts the next one.
compact_blocks([], [], _, Current, [Current]).
compact_blocks([Plan|Plans], [Block|Blocks], UsedBits, Current, Output) :-
    Plan = plan(_, Count, _),
    compact_bits(Plan, Block, Compacted),
    block_size(BlockSize),
    (   UsedBits + Count =< BlockSize
    ->  Current1 is Current \/ Compacted << UsedBits,
        UsedBits1 is UsedBits + Count,
        compact_blocks(Plans, Blocks, UsedBits1, Current1, Output)
    ;   Output = [Current|Tail],
        compact_blocks(Plans, Blocks, Count, Compacted, Tail)
    ).
