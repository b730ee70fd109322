:- use_module('../../pl/util/prelude').
:- use_module('../../pl/data/bitset').
:- use_module('../../pl/data/row_lists').
:- use_module('../../pl/data/sliced_functions').
:- use_module(library(apply)).
:- use_module(library(lists)).
:- use_module(library(pairs)).
:- use_module(library(plunit)).
:- use_module(library(random)).

:- begin_tests(sliced).

% Integers has RowCount signed integers of up to BitCount bits.
draw_integers(RowCount, BitCount, Integers) :-
    High is (1 << BitCount) - 1,
    Low is -High - 1,
    findall(Integer, ( between(1, RowCount, _), random_between(Low, High, Integer) ), Integers).

draw_case(RowCount, BitCount) :-
    set_random(seed(1)),
    member(RowCount, [1, 2, 63, 300]),
    member(BitCount, [0, 1, 7, 55, 56, 90]).

select_flagged(Flags, List, Selected) :-
    foldl([Flag, X, S0, S]>>( Flag =:= 1 -> S0 = [X|S] ; S0 = S ), Flags, List, Selected, []).

test(arithmetic_matches_lists, forall(draw_case(RowCount, BitCount))) :-
    draw_integers(RowCount, BitCount, As),
    draw_integers(RowCount, 5, Bs),
    findall(Flag, ( member(_, As), random_between(0, 1, Flag) ), Flags),
    flags_bits(Flags, Rows),
    maplist(list_sliced, [As, Bs], [A, B]),
    add_sliced(A, B, Sum),
    maplist(plus, As, Bs, Sums),
    select_flagged(Flags, Sums, Expected),
    sliced_list(Sum, Rows, Actual),
    assertion(Actual == Expected),
    sum_sliced(Sum, Rows, Total),
    assertion(sum_list(Expected, Total)).

test(groups_match_lists, forall(draw_case(RowCount, BitCount))) :-
    draw_integers(RowCount, BitCount, Integers),
    findall(Integer-Row, ( nth0(Index, Integers, Integer), Row is 1 << Index ), Groups),
    groups_sliced(Groups, Vector),
    assertion(list_sliced(Integers, Vector)).

% Vector has the value of Expression for each A-B-Flag of Elements.
assert_elements(Vector, Elements, Template, Expression) :-
    findall(Value, ( member(Template, Elements), Value is Expression ), Expected),
    length(Elements, RowCount),
    all_bits(RowCount, Rows),
    sliced_list(Vector, Rows, Actual),
    assertion(Actual == Expected).

test(functions_match_lists, forall(draw_case(RowCount, BitCount))) :-
    draw_integers(RowCount, BitCount, As),
    draw_integers(RowCount, 5, Bs),
    findall(Flag, ( member(_, As), random_between(0, 1, Flag) ), Flags),
    pairs_keys_values(Pairs, As, Bs),
    pairs_keys_values(Elements, Pairs, Flags),
    maplist(list_sliced, [As, Bs], [VectorA, VectorB]),
    flags_bits(Flags, Rows),
    all_bits(RowCount, AllRows),
    negate_sliced(VectorA, Rows, Negated),
    subtract_sliced(VectorA, VectorB, AllRows, Difference),
    select_sliced(Rows, VectorA, VectorB, Selected),
    shift_sliced(VectorA, -3, Shifted),
    abs_sliced(VectorB, Magnitudes, _),
    map_sliced(plus(-7), Magnitudes, Rows, Mapped),
    multiply_sliced(VectorA, VectorB, Product),
    forall(member(Vector-Expression,
                  [ Negated-(A - 2*A*F), Difference-(A - B), Selected-(A*F + B*(1 - F)),
                    Shifted-((A + 4) >> 3), Mapped-((abs(B) - 7)*F), Product-(A*B) ]),
           assert_elements(Vector, Elements, A-B-F, Expression)),
    dot_sliced(VectorA, VectorB, Rows, Dot),
    assertion(sum_sliced(Product, Rows, Dot)),
    sort(0, @>=, As, Descending),
    forall(( member(N, [1, 2, 40, RowCount]), nth1(N, Descending, Nth) ),
           assertion(find_nth_largest(VectorA, AllRows, N, Nth))).

test(rows_in_several_blocks, Actual == Integers) :-
    draw_integers(256_100, 1, Integers),
    list_sliced(Integers, Vector),
    all_bits(256_100, Rows),
    sliced_list(Vector, Rows, Actual).

test(weights_sum_over_planes, Weights == [0.5, 2.5, 2]) :-
    list_row_weights([0.5-0b0111, 2-0b1100], 0b1101, Weights).

test(values_mark_missing_cells, Values == [c, missing, a]) :-
    Column = column(1, 0b101, codes(0, [0b001, 0]), nominal(3, many)),
    list_row_values(Column, listed(values(a, b, c)), 0b111, Values).

:- end_tests(sliced).
