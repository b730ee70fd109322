:- module(pydt_linear_gram,
          [ create_observations/4, sum_observations/3, add_grams/4, clear_gram/2, gram_weight/2,
            gram_means/2, scatter_row/3, scatter_diagonal/2
          ]).
:- set_module(base(pydt_inline)).
:- set_prolog_flag(optimise, true).
:- use_module('../util/inline', []).

/** <module> Exact weighted sums of products of integer variables

    observation(Multiplier, Values, Packed)
    gram(Layout, Sums)

An observation is one row, whose weight is in proportion to the integer Multiplier. Values has its
variables as arguments, followed by the constant 1. Packed is one big integer with a field for each
argument, times Multiplier, so one multiplication updates a whole row of the Gram matrix. Sums has
those packed rows.

The sums are integers. So they do not depend on the order of the rows, a sibling's are found by
subtraction, and centring them loses no precision. The centred matrix is the *scatter matrix*.
*/

pydt_inline:macro(chunk_size, 256).         % rows whose intermediate sums stay in the cache
pydt_inline:macro(fraction_bits, 20).       % binary digits that are kept of a fractional weight

%!  create_observations(+Variables:list(list(integer)), +Weights, -Observations:list, -Gram) is det.
%   Each of the Variables has a value for each row. Weights is weights(RowWeights, UnitWeight).
%   Gram is the sum of the Observations, and counts UnitWeight (effective_size.pl) as a weight of 1.
create_observations(Variables, weights(Weights, UnitWeight), Observations, Gram) :-
    (   maplist(integer, Weights) -> Scale = 1 ; Scale is 1 << fraction_bits ),
    maplist(scale_weight(Scale), Weights, Multipliers),
    sum_list(Multipliers, Total),
    foldl(raise_magnitude, Variables, 1, Magnitude),
    Width is msb(Total*Magnitude*Magnitude) + 2,
    length([_|Variables], FieldCount),
    Bias is (((1 << (Width*FieldCount)) - 1) // ((1 << Width) - 1)) << (Width - 1),
    pack_rows(Multipliers, Variables, Width, Observations),
    length(Zeros, FieldCount),
    maplist(=(0), Zeros),
    Divisor is Scale*UnitWeight,
    sum_observations(Observations, gram(layout(Width, Bias, Divisor), Zeros), Gram).

scale_weight(Scale, Weight, Multiplier) :-
    Multiplier is max(1, round(Weight*Scale)).

raise_magnitude([], Magnitude, Magnitude).
raise_magnitude([Value|Values], Magnitude0, Magnitude) :-
    Magnitude1 is max(Magnitude0, abs(Value)),
    raise_magnitude(Values, Magnitude1, Magnitude).

pack_rows([], _, _, []).
pack_rows([Multiplier|Multipliers], Variables0, Width,
          [observation(Multiplier, Values, Packed)|Tail]) :-
    take_row(Variables0, Variables, List),
    compound_name_arguments(Values, values, List),
    findall(Weighted, ( pack_fields(List, Width, Fields), Weighted is Multiplier*Fields ),
            [Packed]),
    pack_rows(Multipliers, Variables, Width, Tail).

take_row([], [], [1]).
take_row([[Value|Tail]|Variables], [Tail|Tails], [Value|Values]) :-
    take_row(Variables, Tails, Values).

pack_fields([], _, 0).
pack_fields([Value|Values], Width, Packed) :-
    pack_fields(Values, Width, High),
    Packed is (High << Width) + Value.

%!  sum_observations(+Observations:list, +Gram0, -Gram) is det.
%   Gram is Gram0 plus the Observations.
sum_observations(Observations, gram(Layout, Sums0), Gram) :-
    (   Observations == []
    ->  Gram = gram(Layout, Sums0)
    ;   Size is chunk_size,
        take_chunk(Size, Observations, Chunk, Remaining),
        findall(Sums1, foldl(add_chunk(Chunk), Sums0, Sums1, 1, _), [Sums]),
        sum_observations(Remaining, gram(Layout, Sums), Gram)
    ).

take_chunk(Size, List, Chunk, Remaining) :-
    (   Size > 0, List = [Element|Tail]
    ->  Chunk = [Element|ChunkTail],
        Smaller is Size - 1,
        take_chunk(Smaller, Tail, ChunkTail, Remaining)
    ;   Chunk = [],
        Remaining = List
    ).

add_chunk(Chunk, Sum0, Sum, Index, NextIndex) :-
    add_products(Chunk, Index, Sum0, Sum),
    NextIndex is Index + 1.

add_products([], _, Sum, Sum).
add_products([observation(_, Values, Packed)|Observations], Index, Sum0, Sum) :-
    arg(Index, Values, Value),
    (   Value == 0
    ->  add_products(Observations, Index, Sum0, Sum)
    ;   Sum1 is Sum0 + Value*Packed,
        add_products(Observations, Index, Sum1, Sum)
    ).

%!  add_grams(+Gram1, +Factor:integer, +Gram2, -Gram) is det.
%   Gram is Gram1 + Factor*Gram2.
add_grams(gram(Layout, Sums1), Factor, gram(_, Sums2), gram(Layout, Sums)) :-
    maplist(add_multiple(Factor), Sums1, Sums2, Sums).

add_multiple(Factor, Sum1, Sum2, Sum) :-
    Sum is Sum1 + Factor*Sum2.

%!  clear_gram(+Gram, -Empty) is det.
%   Empty has the variables of Gram, and no rows.
clear_gram(Gram, Empty) :-
    add_grams(Gram, -1, Gram, Empty).

%!  gram_weight(+Gram, -Weight:float) is det.
gram_weight(Gram, Weight) :-
    Gram = gram(layout(_, _, Scale), _),
    unpack_totals(Gram, _, Total),
    Weight is float(Total)/Scale.

%!  gram_means(+Gram, -Means:list(float)) is det.
gram_means(Gram, Means) :-
    unpack_totals(Gram, VariableSums, Total),
    maplist(divide_sum(Total), VariableSums, Means).

divide_sum(Total, Sum, Mean) :-
    Mean is float(Sum)/Total.

%!  scatter_row(+Gram, +Index:positive_integer, -Row:list(float)) is det.
%   Row has the weighted sum of centred products of the variable at Index with each variable.
scatter_row(Gram, Index, Row) :-
    Gram = gram(Layout, Sums),
    unpack_totals(Gram, VariableSums, Total),
    nth1(Index, Sums, Packed),
    unpack_row(Layout, Packed, Products, Sum),
    maplist(centre_product(Layout, Total, Sum), VariableSums, Products, Row).

%!  scatter_diagonal(+Gram, -Diagonal:list(float)) is det.
%   An element is 0.0 only if its variable is constant.
scatter_diagonal(Gram, Diagonal) :-
    Gram = gram(Layout, Sums),
    unpack_totals(Gram, VariableSums, Total),
    foldl(centre_square(Layout, Total), VariableSums, Diagonal, Sums-0, _).

centre_square(Layout, Total, Sum, Centred, [Packed|Sums]-Shift, Sums-NextShift) :-
    Layout = layout(Width, Bias, _),
    Square is ((Packed + Bias) >> Shift /\ ((1 << Width) - 1)) - (1 << (Width - 1)),
    centre_product(Layout, Total, Sum, Sum, Square, Centred),
    NextShift is Shift + Width.

centre_product(layout(_, _, Scale), Total, Sum1, Sum2, Product, Centred) :-
    Centred is float(Total*Product - Sum1*Sum2)/Total/Scale.

% The row of the constant has the sum of each variable, and the Total of the scaled weights.
unpack_totals(gram(Layout, Sums), VariableSums, Total) :-
    last(Sums, Packed),
    unpack_row(Layout, Packed, VariableSums, Total).

% Fields are those of the variables, and Last is that of the constant. Bias makes each positive.
unpack_row(layout(Width, Bias, _), Packed, Fields, Last) :-
    Biased is Packed + Bias,
    Mask is (1 << Width) - 1,
    Half is 1 << (Width - 1),
    unpack_fields(Biased, Width, Mask, Half, Fields, Last).

unpack_fields(Biased, Width, Mask, Half, Fields, Last) :-
    Field is (Biased /\ Mask) - Half,
    High is Biased >> Width,
    (   High == 0
    ->  Fields = [],
        Last = Field
    ;   Fields = [Field|Tail],
        unpack_fields(High, Width, Mask, Half, Tail, Last)
    ).
