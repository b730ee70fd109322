:- module(pydt_sliced_functions,
          [ negate_sliced/3, subtract_sliced/4, abs_sliced/3, select_sliced/4, shift_sliced/3,
            trim_sliced/2, nonzero_rows/2, sliced_groups/3, map_sliced/4, find_nth_largest/4,
            dot_sliced/4, constant_sliced/3, mask_sliced/3, multiply_sliced/3
          ]).
:- set_module(base(pydt_inline)).
:- set_prolog_flag(optimise, true).
:- use_module(bit_planes).
:- use_module(bitset).
:- reexport(sliced).

/** <module> Functions of sliced vectors (sliced.pl), none of which visits rows */

:- meta_predicate map_sliced(2, +, +, -).

%!  negate_sliced(+Vector, +Rows, -Negated) is det.
%   Negated is -Vector in Rows, and Vector in the other rows.
negate_sliced(Vector, Rows, Negated) :-
    (   Rows == 0 -> Negated = Vector ; negate_planes(Vector, Rows, 0, Negated) ).

% Negation inverts the bits above the lowest set bit. Passed has the Rows that are above it.
negate_planes([Plane0|Planes0], Rows, Passed0, [Plane|Planes]) :-
    bits_xor(Plane0, Passed0, Plane),
    bits_and(Plane0, Rows, Set),
    bits_or(Passed0, Set, Passed),
    (   Planes0 == []
    ->  bits_xor(Plane0, Passed, Sign),
        (   Sign == Plane -> Planes = [] ; Planes = [Sign] )
    ;   negate_planes(Planes0, Rows, Passed, Planes)
    ).

%!  subtract_sliced(+Vector1, +Vector2, +Rows, -Difference) is det.
%   Difference is Vector1 - Vector2. Vector2 must be 0 outside Rows.
subtract_sliced(Vector1, Vector2, Rows, Difference) :-
    negate_sliced(Vector2, Rows, Negated),
    add_sliced(Vector1, Negated, Sum),
    trim_sliced(Sum, Difference).

%!  abs_sliced(+Vector, -Magnitudes, -NegativeRows) is det.
abs_sliced(Vector, Magnitudes, NegativeRows) :-
    last(Vector, NegativeRows),
    negate_sliced(Vector, NegativeRows, Magnitudes).

%!  select_sliced(+Rows, +Vector1, +Vector2, -Selected) is det.
%   Selected is Vector1 in Rows, and Vector2 in the other rows.
select_sliced(Rows, [A|As], [B|Bs], Selected) :-
    (   Rows == 0 -> Selected = [B|Bs] ; select_planes(As, Bs, A, B, Rows, Selected) ).

select_planes(As0, Bs0, A, B, Rows, [Plane|Planes]) :-
    (   A == B
    ->  Plane = A
    ;   integer(Rows)
    ->  Plane is B xor ((A xor B) /\ Rows)
    ;   bits_xor(A, B, Differing),
        bits_and(Differing, Rows, Changed),
        bits_xor(B, Changed, Plane)
    ),
    (   As0 == [], Bs0 == []
    ->  Planes = []
    ;   (   As0 = [NextA|As] -> true ; NextA = A, As = [] ),
        (   Bs0 = [NextB|Bs] -> true ; NextB = B, Bs = [] ),
        select_planes(As, Bs, NextA, NextB, Rows, Planes)
    ).

%!  shift_sliced(+Vector, +Shift:integer, -Shifted) is det.
%   Shifted is Vector * 2^Shift, rounded to the nearest integer, with halves rounded up.
shift_sliced(Vector, Shift, Shifted) :-
    (   Shift >= 0
    ->  length(Zeros, Shift),
        maplist(=(0), Zeros),
        append(Zeros, Vector, Shifted)
    ;   Vector = [Half|High], High \== []
    ->  (   Shift =:= -1
        ->  add_sliced(High, [Half, 0], Shifted)
        ;   Remaining is Shift + 1,
            shift_sliced(High, Remaining, Shifted)
        )
    ;   Shifted = [0]
    ).

%!  trim_sliced(+Vector, -Trimmed) is det.
%   Trimmed equals Vector, and has no plane that only repeats the sign.
trim_sliced([Plane|Planes0], [Plane|Planes]) :-
    (   Planes0 == []
    ->  Planes = []
    ;   trim_sliced(Planes0, Trimmed),
        (   Trimmed == [Plane] -> Planes = [] ; Planes = Trimmed )
    ).

%!  nonzero_rows(+Vector, -Rows) is det.
nonzero_rows(Vector, Rows) :-
    foldl(bits_or, Vector, 0, Rows).

%!  sliced_groups(+Vector, +Rows, -Groups:list(pair)) is det.
%   Groups has Integer-Subset for each element of the non-negative Vector in Rows, ascending.
sliced_groups(Vector, Rows, Groups) :-
    reverse(Vector, [_|Planes]),
    rows_by_code(codes(0, Planes), Rows, Groups).

%!  map_sliced(:Function, +Vector, +Rows, -Mapped) is det.
%   Mapped has Y for each element X of the non-negative Vector in Rows, where call(Function, X, Y),
%   and 0 in the other rows. The time is proportional to the number of distinct elements.
map_sliced(Function, Vector, Rows, Mapped) :-
    sliced_groups(Vector, Rows, Groups0),
    map_keys(Groups0, Function, Groups),
    groups_sliced(Groups, Mapped).

map_keys([], _, []).
map_keys([X-Rows|Groups0], Function, [Y-Rows|Groups]) :-
    call(Function, X, Y),
    map_keys(Groups0, Function, Groups).

%!  find_nth_largest(+Vector, +Rows, +N:positive_integer, -Integer) is det.
%   Integer is the Nth largest element of Vector in Rows, of which there must be N or more.
find_nth_largest(Vector, Rows, N, Integer) :-
    reverse(Vector, [Sign|Planes]),
    bits_subtract(Rows, Sign, NonNegative),
    narrow_to_nth(NonNegative, nth(N, Rows, 0), nth(SignedN, SignedRows, IsNonNegative)),
    Prefix is IsNonNegative - 1,
    foldl(narrow_to_nth, Planes, nth(SignedN, SignedRows, Prefix), nth(_, _, Integer)).

% Appends one bit to the Prefix that the Nth largest element shares with the Rows.
narrow_to_nth(Plane, nth(N0, Rows0, Prefix0), nth(N, Rows, Prefix)) :-
    bits_and(Rows0, Plane, High),
    bits_count(High, Count),
    (   Count >= N0
    ->  N-Rows-Bit = N0-High-1
    ;   N is N0 - Count,
        bits_xor(Rows0, High, Rows),
        Bit = 0
    ),
    Prefix is 2*Prefix0 + Bit.

%!  dot_sliced(+Vector1, +Vector2, +Rows, -Sum:integer) is det.
%   Sum is the total over Rows of the products of the two vectors' elements.
dot_sliced([Plane|Planes], Vector, Rows, Sum) :-
    bits_and(Plane, Rows, Subset),
    sum_sliced(Vector, Subset, Low),
    (   Planes == []
    ->  Sum is -Low
    ;   dot_sliced(Planes, Vector, Rows, High),
        Sum is 2*High + Low
    ).

%!  constant_sliced(+Integer, +Rows, -Vector) is det.
%   Vector has Integer in Rows, and 0 in the other rows.
constant_sliced(Integer, Rows, [Plane|Planes]) :-
    (   Integer /\ 1 =:= 1 -> Plane = Rows ; Plane = 0 ),
    High is Integer >> 1,
    (   High =:= Integer -> Planes = [] ; constant_sliced(High, Rows, Planes) ).

%!  mask_sliced(+Vector, +Rows, -Masked) is det.
%   Masked is Vector in Rows, and 0 in the other rows.
mask_sliced([], _, []).
mask_sliced([Plane0|Planes0], Rows, [Plane|Planes]) :-
    bits_and(Plane0, Rows, Plane),
    mask_sliced(Planes0, Rows, Planes).

%!  multiply_sliced(+Vector1, +Vector2, -Product) is det.
%   Long multiplication, with one addition for each plane of Vector2 that is not empty.
multiply_sliced(Vector1, Vector2, Product) :-
    add_partial_products(Vector2, Vector1, [0], Planes),
    trim_sliced(Planes, Product).

add_partial_products([Plane|Planes], Vector, Carried, Product) :-
    (   Plane == 0
    ->  Sum = Carried
    ;   mask_sliced(Vector, Plane, Partial),
        (   Planes == []
        ->  subtract_sliced(Carried, Partial, Plane, Sum)
        ;   add_sliced(Carried, Partial, Sum)
        )
    ),
    (   Planes == []
    ->  Product = Sum
    ;   Sum = [Lowest|Higher],
        Product = [Lowest|Tail],
        (   Higher == [] -> Shifted = Sum ; Shifted = Higher ),
        add_partial_products(Planes, Vector, Shifted, Tail)
    ).
