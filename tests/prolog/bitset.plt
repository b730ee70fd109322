% Bit sets, bit planes and compaction, compared with ordered lists, in one block and in several.

:- use_module(library(plunit)).
:- use_module('../../pl/util/prelude').
:- use_module('../../pl/data/bitset').
:- use_module('../../pl/data/bit_planes').
:- use_module('../../pl/data/value_table').
:- use_module('../../pl/data/compaction').

% Enumerates row counts around the word and block boundaries, and seeds the generator with each.
seeded_row_count(RowCount) :-
    member(RowCount, [1, 63, 64, 65, 3000, 256_000, 256_001, 600_000]),
    set_random(seed(RowCount)).

make_random_rows(RowCount, Rows) :-
    MaxRow is RowCount - 1,
    findall(Row, ( between(1, 200, _), random_between(0, MaxRow, Row) ), Unsorted),
    sort(Unsorted, Rows).

rows_bits(RowCount, Rows, Bits) :-
    foldl([Row, Sum0, Sum]>>(Sum is Sum0 \/ 1 << Row), Rows, 0, Integer),
    integer_bits(RowCount, Integer, Bits).

bits_rows(Bits, Rows) :-
    findall(Row, bits_member(Row, Bits), Rows).

:- begin_tests(bitset).

test(set_operations_match_ordsets, [forall(seeded_row_count(RowCount)), Actual == Expected]) :-
    maplist(make_random_rows(RowCount), [A, B]),
    maplist(rows_bits(RowCount), [A, B], [X, Y]),
    ord_intersection(A, B, Intersection), ord_union(A, B, Union), ord_subtract(A, B, Difference),
    length(Intersection, IntersectionSize),
    maplist(rows_bits(RowCount), [Intersection, Union, Difference], Sets),
    Expected = [IntersectionSize, A|Sets],
    bits_and(X, Y, And), bits_or(X, Y, Or), bits_subtract(X, Y, Minus), bits_and_count(X, Y, Count),
    bits_rows(X, Rows),
    Actual = [Count, Rows, And, Or, Minus].

test(empty_set_is_zero, [forall(seeded_row_count(RowCount)), Empty == 0]) :-
    all_bits(RowCount, All),
    bits_xor(All, All, Empty).

test(flags_become_members, [forall(between(0, 130, RowCount)), Actual == Expected]) :-
    set_random(seed(RowCount)),
    length(Flags, RowCount),
    maplist(random_between(0, 1), Flags),
    findall(Row, nth0(Row, Flags, 1), Expected),
    flags_bits(Flags, Bits),
    bits_rows(Bits, Actual).

test(compaction_keeps_row_order, [forall(seeded_row_count(RowCount)), Actual == Expected]) :-
    make_random_rows(RowCount, Selected),
    include([_]>>maybe, Selected, Subset),
    make_random_rows(RowCount, OtherRows),
    ord_union(Subset, OtherRows, Members),
    findall(Index, ( nth0(Index, Selected, Row), ord_memberchk(Row, Members) ), Expected),
    maplist(rows_bits(RowCount), [Selected, Members], [Rows, Bits]),
    plan_compaction(Rows, Plan),
    compact_bits(Plan, Bits, Compacted),
    bits_rows(Compacted, Actual).

test(rows_up_to_matches_comparison, [forall(between(-1, 41, Limit)), Actual == Expected]) :-
    set_random(seed(1)),
    length(CodeList, 300),
    maplist(random_between(3, 39), CodeList),
    findall(Row, ( nth0(Row, CodeList, Code), Code =< Limit ), Expected),
    list_codes(CodeList, Codes),
    all_bits(300, All),
    rows_with_code_at_most(Codes, Limit, All, AtMost),
    bits_rows(AtMost, Actual).

test(rows_group_by_code, Groups-Statistics == [0-0b100, 5-0b1001, 9-0b10]-[0, 9, 3]) :-
    list_codes([5, 9, 0, 5], Codes),
    rows_by_code(Codes, 0b1111, Groups),
    maplist([Goal, Result]>>call(Goal, Codes, 0b1111, Result),
            [min_code, max_code, count_distinct_codes], Statistics).

test(is_at_most_compares_large_integer_and_float_exactly) :-
    Odd is 2**53 + 1,
    Float is float(2**53),
    \+ is_at_most(Odd, Float),
    is_at_most(Float, Odd).

test(midpoint_does_not_overflow, Rank == 1) :-
    midpoint_rank(listed(values(1.0e308, 1.2e308, 1.6e308, 1.7e308)), 0, 3, Rank).

:- end_tests(bitset).
