:- module(pydt_sliced,
          [ groups_sliced/2, list_sliced/2, scatter_sliced/3, sliced_list/3, add_sliced/3,
            add_named_vector/3, select_rows_below/4, sum_sliced/3
          ]).
:- set_module(base(pydt_inline)).
:- set_prolog_flag(optimise, true).
:- use_module(bitset).
:- autoload(compaction, [expand_bits/3, plan_compaction/2]).
:- autoload(row_lists, [list_row_codes/3]).
:- autoload(transpose, [transpose_codes/3]).

/** <module> Bit-sliced arithmetic on a signed integer for each row

A *sliced vector* is a non-empty list of bit sets, one for each bit of the integers in two's
complement, least significant first. The last is the sign, which also stands for all higher bits. So
[0] is zero in every row.
*/

%!  groups_sliced(+Groups:list(pair), -Vector) is det.
%   Vector has Integer in Rows for each Integer-Rows of the disjoint Groups, and 0 in other rows.
groups_sliced(Groups, Vector) :-
    keysort(Groups, Sorted),
    extract_planes(Sorted, Vector).

% Each pass unites the groups of odd integers into a plane, and halves the integers. Groups that
% become equal are merged, until only the sign is left.
extract_planes(Groups, [Plane|Planes]) :-
    halve_groups(Groups, 0, Plane, Halved),
    (   ( Halved-Plane == []-0 ; Halved == [(-1)-Plane] )
    ->  Planes = []
    ;   extract_planes(Halved, Planes)
    ).

halve_groups([], Plane, Plane, []).
halve_groups([Integer-Rows|Groups], Plane0, Plane, Halved) :-
    Half is Integer >> 1,
    (   Integer =:= 2*Half -> Plane1 = Plane0
    ;   Plane0 == 0 -> Plane1 = Rows
    ;   bits_xor(Plane0, Rows, Plane1)
    ),
    halve_groups(Groups, Plane1, Plane, Tail),
    (   Half =:= 0
    ->  Halved = Tail
    ;   Tail = [Half-Next|Others]
    ->  bits_xor(Rows, Next, Union),
        Halved = [Half-Union|Others]
    ;   Halved = [Half-Rows|Tail]
    ).

% Width bits hold each of the Integers in two's complement.
count_signed_bits(Integers, Width) :-
    unite_magnitudes(Integers, 0, Union),
    Width is msb(2*Union + 1) + 1.

unite_magnitudes([], Union, Union).
unite_magnitudes([Integer|Integers], Union0, Union) :-
    Union1 is Union0 \/ max(Integer, \Integer),
    unite_magnitudes(Integers, Union1, Union).

%!  list_sliced(+Integers:list(integer), -Vector) is det.
%   Vector has the Integers, in the rows from 0.
list_sliced(Integers, Vector) :-
    count_signed_bits(Integers, Width),
    Bound is 1 << Width,
    wrap_integers(Integers, Bound, Codes),
    transpose_codes(Codes, Bound, Planes),
    reverse(Planes, Vector).

%!  scatter_sliced(+Integers:list(integer), +Rows, -Vector) is det.
%   Vector has the Integers in the Rows, in ascending order, and 0 in other rows. This is the
%   inverse of sliced_list/3.
scatter_sliced(Integers, Rows, Vector) :-
    list_sliced(Integers, Dense),
    (   integer(Rows) -> Blocks = [Rows] ; Blocks = Rows ),
    maplist(plan_compaction, Blocks, Plans),
    maplist(scatter_plane(Blocks, Plans), Dense, Vector).

scatter_plane(Blocks, Plans, Dense, Plane) :-
    bits_integer(Dense, Integer),
    foldl(scatter_block, Blocks, Plans, Expanded, Integer, _),
    blocks_bits(Expanded, Plane).

scatter_block(Block, Plan, Expanded, Integer, Remaining) :-
    Remaining is Integer >> popcount(Block),
    Low is Integer xor (Remaining << popcount(Block)),
    expand_bits(Plan, Low, Expanded).

wrap_integers([], _, []).
wrap_integers([Integer|Integers], Bound, [Code|Codes]) :-
    Code is Integer mod Bound,
    wrap_integers(Integers, Bound, Codes).

%!  sliced_list(+Vector, +Rows, -Integers:list(integer)) is det.
%   Integers has the element of Vector for each of the Rows, in ascending row order.
sliced_list(Vector, Rows, Integers) :-
    reverse(Vector, Planes),
    list_row_codes(codes(0, Planes), Rows, Codes),
    length(Planes, Width),
    SignBit is 1 << (Width - 1),
    extend_signs(Codes, SignBit, Integers).

extend_signs([], _, []).
extend_signs([Code|Codes], SignBit, [Integer|Integers]) :-
    Integer is (Code xor SignBit) - SignBit,
    extend_signs(Codes, SignBit, Integers).

%!  add_sliced(+Vector1, +Vector2, -Sum) is det.
%   Sum has as many planes as it needs.
add_sliced([A|As], [B|Bs], Sum) :-
    add_planes(As, Bs, A, B, 0, Sum).

% A ripple-carry adder. A and B are the current planes, and the last of a vector is repeated.
add_planes(As0, Bs0, A, B, Carry0, [Plane|Planes]) :-
    (   integer(A), integer(B), integer(Carry0)         % copies no intermediate set to the stack
    ->  Plane is A xor B xor Carry0,
        Carry is (A /\ B) \/ (Carry0 /\ (A \/ B))
    ;   add_block_planes(A, B, Carry0, Plane, Carry)
    ),
    (   As0 == [], Bs0 == []
    ->  bits_xor(A, B, Half),
        bits_xor(Half, Carry, Sign),
        (   Sign == Plane -> Planes = [] ; Planes = [Sign] )
    ;   (   As0 = [NextA|As] -> true ; NextA = A, As = [] ),
        (   Bs0 = [NextB|Bs] -> true ; NextB = B, Bs = [] ),
        add_planes(As, Bs, NextA, NextB, Carry, Planes)
    ).

add_block_planes(A, B, Carry0, Plane, Carry) :-
    bits_xor(A, B, Half),
    bits_xor(Half, Carry0, Plane),
    bits_and(A, B, Generated),
    bits_and(Half, Carry0, Propagated),
    bits_xor(Generated, Propagated, Carry).

%!  add_named_vector(+Addend:pair, +Vectors0:assoc, -Vectors:assoc) is det.
%   Addend is Name-Vector. Adds Vector to the one that Vectors0 has for Name, which defaults to 0.
add_named_vector(Name-Addend, Vectors0, Vectors) :-
    (   get_assoc(Name, Vectors0, Vector) -> add_sliced(Vector, Addend, Sum) ; Sum = Addend ),
    put_assoc(Name, Vectors0, Sum, Vectors).

%!  select_rows_below(+Vector, +Cutoff:integer, +Rows, -Below) is det.
%   Below holds the Rows whose element of Vector is less than Cutoff.
select_rows_below(Vector, Cutoff, Rows, Below) :-
    Addend is -Cutoff,
    groups_sliced([Addend-Rows], Addends),
    add_sliced(Vector, Addends, Margins),
    last(Margins, Negative),
    bits_and(Rows, Negative, Below).

%!  sum_sliced(+Vector, +Rows, -Sum:integer) is det.
%   Sum is the total of Vector over Rows.
sum_sliced([A, B, C, D, E, F|Planes], Rows, Sum) :-      % fewer steps on a big accumulator
    Planes \== [],
    integer(Rows), Rows \== 0,
    !,
    sum_sliced(Planes, Rows, High),
    Sum is 64*High + ( popcount(A /\ Rows) + 2*popcount(B /\ Rows) + 4*popcount(C /\ Rows)
                     + 8*popcount(D /\ Rows) + 16*popcount(E /\ Rows) + 32*popcount(F /\ Rows) ).
sum_sliced([Plane|Planes], Rows, Sum) :-
    bits_and_count(Plane, Rows, Count),
    (   Planes == []
    ->  Sum is -Count
    ;   sum_sliced(Planes, Rows, High),
        Sum is 2*High + Count
    ).
