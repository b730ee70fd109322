:- module(pydt_bit_planes,
          [ factor_common_prefix/3, rows_by_code/3, rows_with_codes/4, rows_with_code_at_most/4,
            split_on_top_bit/4, max_code/3, min_code/3, count_distinct_codes/3,
            count_distinct_codes/4, rows_with_new_codes/4, row_code/3, list_codes/2,
            sparse_codes/3, groups_codes/2
          ]).
:- set_module(base(pydt_inline)).
:- set_prolog_flag(optimise, true).
:- use_module(bitset).
:- autoload(transpose, [transpose_codes/3]).

/** <module> A bit-sliced index: an integer code for each row, stored as bit planes

In codes(Prefix, Planes), Planes has a bit set for each bit of the code, most significant first: the
rows in which that bit is 1. Prefix is the higher bits, common to all selected rows. A nominal
column's code is the index of the value, and a numeric column's is its rank. Partitioning rows by
successive planes traverses a binary trie of the codes in ascending order, with no sorting.
*/

%!  factor_common_prefix(+Codes0, +Rows, -Codes) is det.
%   Codes is Codes0 with the leading bit planes that are constant on Rows moved into the prefix.
factor_common_prefix(codes(Prefix, Planes), Rows, Codes) :-
    factor_common_prefix(Planes, Prefix, Rows, Codes).

factor_common_prefix([], Prefix, _, codes(Prefix, [])).
factor_common_prefix([Plane|Planes], Prefix, Rows, Codes) :-
    bits_and(Rows, Plane, High),
    (   High == 0
    ->  Prefix1 is 2*Prefix,
        factor_common_prefix(Planes, Prefix1, Rows, Codes)
    ;   High == Rows
    ->  Prefix1 is 2*Prefix + 1,
        factor_common_prefix(Planes, Prefix1, Rows, Codes)
    ;   Codes = codes(Prefix, [Plane|Planes])
    ).

%!  split_on_top_bit(+Codes, +Rows, -Low, -High) is semidet.
%   Low and High are the Rows with 0 and 1 in the first bit plane. Fails if there is no plane.
split_on_top_bit(codes(_, [Plane|_]), Rows, Low, High) :-
    bits_and(Rows, Plane, High),
    bits_xor(Rows, High, Low).

%!  rows_by_code(+Codes, +Rows, -Groups:list(pair)) is det.
%   Groups has Code-Subset for each code that occurs in Rows, in ascending order.
rows_by_code(codes(Prefix, Planes), Rows, Groups) :-
    rows_by_code(Planes, Prefix, Rows, Groups, []).

rows_by_code(Planes0, Prefix, Rows, Groups, Tail) :-
    (   Rows == 0
    ->  Groups = Tail
    ;   Planes0 = [Plane|Planes]
    ->  bits_and(Rows, Plane, High),
        bits_xor(Rows, High, Low),
        LowPrefix is 2*Prefix,
        HighPrefix is LowPrefix + 1,
        rows_by_code(Planes, LowPrefix, Low, Groups, Middle),
        rows_by_code(Planes, HighPrefix, High, Middle, Tail)
    ;   Groups = [Prefix-Rows|Tail]
    ).

%!  rows_with_codes(+Codes, +CodeList:list(nonneg), +Rows, -Matching) is det.
%   Matching is the Rows whose code is in the ascending CodeList, found in one pass over the planes.
rows_with_codes(codes(Prefix, Planes), CodeList0, Rows, Matching) :-
    length(Planes, BitCount),
    Start is Prefix << BitCount,
    Span is 1 << BitCount,
    skip_codes_below(Start, CodeList0, CodeList),
    match_code_range(Planes, Start-Span, Rows, Matching, CodeList, _).

% Matching is the Rows, whose codes are from Start to Start + Span - 1, that have a code in the
% ascending CodeList0. CodeList is the codes beyond that range.
match_code_range(Planes0, Start-Span, Rows, Matching, CodeList0, CodeList) :-
    End is Start + Span,
    (   CodeList0 = [Code|Tail], Code < End, Rows \== 0
    ->  (   Planes0 = [Plane|Planes]
        ->  bits_and(Rows, Plane, High),
            bits_xor(Rows, High, Low),
            Half is Span >> 1,
            Middle is Start + Half,
            match_code_range(Planes, Start-Half, Low, LowMatching, CodeList0, CodeList1),
            match_code_range(Planes, Middle-Half, High, HighMatching, CodeList1, CodeList),
            bits_or(LowMatching, HighMatching, Matching)
        ;   Matching = Rows,
            CodeList = Tail
        )
    ;   Matching = 0,
        skip_codes_below(End, CodeList0, CodeList)
    ).

skip_codes_below(Limit, List0, List) :-
    (   List0 = [Code|Tail], Code < Limit -> skip_codes_below(Limit, Tail, List) ; List = List0 ).

%!  rows_with_code_at_most(+Codes, +Code:integer, +Rows, -AtMost) is det.
%   AtMost is the subset of Rows whose code is =< Code.
rows_with_code_at_most(codes(Prefix, Planes), Code, Rows, AtMost) :-
    length(Planes, BitCount),
    CodePrefix is Code >> BitCount,
    (   CodePrefix =:= Prefix
    ->  find_greater_rows(Planes, BitCount, Code, Greater),
        bits_subtract(Rows, Greater, AtMost)
    ;   CodePrefix > Prefix
    ->  AtMost = Rows
    ;   AtMost = 0
    ).

% Greater has the rows whose low BitCount bits, in the Planes, exceed those of Code. Comparing from
% the lowest bit takes one operation for each plane.
find_greater_rows([], _, _, 0).
find_greater_rows([Plane|Planes], BitCount, Code, Greater) :-
    BitIndex is BitCount - 1,
    find_greater_rows(Planes, BitIndex, Code, LowGreater),
    (   Code >> BitIndex /\ 1 =:= 1
    ->  bits_and(Plane, LowGreater, Greater)
    ;   bits_or(Plane, LowGreater, Greater)
    ).

%!  max_code(+Codes, +Rows, -Code:nonneg) is det.
%   Code is the maximum over Rows, which must not be empty.
max_code(codes(Prefix, Planes), Rows, Code) :-
    find_extreme_code(Planes, max, Rows, Prefix, Code).

%!  min_code(+Codes, +Rows, -Code:nonneg) is det.
%   Code is the minimum over Rows, which must not be empty.
min_code(codes(Prefix, Planes), Rows, Code) :-
    find_extreme_code(Planes, min, Rows, Prefix, Code).

find_extreme_code([], _, _, Code, Code).
find_extreme_code([Plane|Planes], MinOrMax, Rows0, Prefix0, Code) :-
    bits_and(Rows0, Plane, High),
    (   High == 0 -> Bit = 0, Rows = Rows0
    ;   ( MinOrMax == max ; High == Rows0 ) -> Bit = 1, Rows = High
    ;   Bit = 0, bits_xor(Rows0, High, Rows)
    ),
    Prefix is 2*Prefix0 + Bit,
    find_extreme_code(Planes, MinOrMax, Rows, Prefix, Code).

%!  count_distinct_codes(+Codes, +Rows, -Count:nonneg) is det.
%!  count_distinct_codes(+Codes, +Rows, +MaxCount:number, -Count:nonneg) is det.
%   Count is the number of distinct codes of Rows, or MaxCount if that is less.
count_distinct_codes(Codes, Rows, Count) :-
    count_distinct_codes(Codes, Rows, 1.0Inf, Count).

count_distinct_codes(codes(_, Planes), Rows, MaxCount, Count) :-
    (   Rows == 0
    ->  Count = 0
    ;   count_trie_branches(Planes, Rows, MaxCount, 1, Count)
    ).

% Adds the number of branching nodes in the binary trie of the codes of Rows: its leaves less one.
count_trie_branches([], _, _, Count, Count).
count_trie_branches([Plane|Planes], Rows, MaxCount, Count0, Count) :-
    bits_and(Rows, Plane, High),
    (   High \== 0, High \== Rows
    ->  bits_xor(Rows, High, Low),
        Count1 is Count0 + 1,
        count_subtrie_branches(Planes, Low, MaxCount, Count1, Count2),
        count_subtrie_branches(Planes, High, MaxCount, Count2, Count)
    ;   count_trie_branches(Planes, Rows, MaxCount, Count0, Count)
    ).

% As count_trie_branches/5, but skips a single row, whose trie cannot branch.
count_subtrie_branches(Planes, Rows, MaxCount, Count0, Count) :-
    (   Planes \== [], Count0 < MaxCount, bits_count(Rows, RowCount), RowCount > 1
    ->  count_trie_branches(Planes, Rows, MaxCount, Count0, Count)
    ;   Count = Count0
    ).

%!  rows_with_new_codes(+Codes, +OldRows, +Rows, -NewRows) is det.
%   NewRows are the Rows whose code none of the OldRows has.
rows_with_new_codes(codes(_, Planes), OldRows, Rows, NewRows) :-
    (   ( OldRows == 0 ; Rows == 0 )
    ->  NewRows = Rows
    ;   Planes = [Plane|Lower]
    ->  bits_and(OldRows, Plane, OldHigh),
        bits_and(Rows, Plane, High),
        bits_xor(OldRows, OldHigh, OldLow),
        bits_xor(Rows, High, Low),
        rows_with_new_codes(codes(_, Lower), OldLow, Low, NewLow),
        rows_with_new_codes(codes(_, Lower), OldHigh, High, NewHigh),
        bits_or(NewLow, NewHigh, NewRows)
    ;   NewRows = 0
    ).

%!  row_code(+Codes, +Row:nonneg, -Code:nonneg) is det.
%   Code is the code at the index Row. Codes must not be compacted.
row_code(codes(Prefix, Planes), Row, Code) :-
    foldl(append_row_bit(Row), Planes, Prefix, Code).

append_row_bit(Row, Plane, Prefix, Code) :-
    get_row_bit(Plane, Row, Bit),
    Code is 2*Prefix + Bit.

get_row_bit(Bits, Row, Bit) :-
    (   Bits = [Block|Blocks]
    ->  block_size(BlockSize),
        (   Row < BlockSize
        ->  Bit is getbit(Block, Row)
        ;   RelativeRow is Row - BlockSize,
            get_row_bit(Blocks, RelativeRow, Bit)
        )
    ;   Bit is getbit(Bits, Row)
    ).

%!  list_codes(+CodeList:list(nonneg), -Codes) is det.
%   Codes is the bit planes of CodeList, which has the code of each row.
list_codes(CodeList, codes(0, Planes)) :-
    max_list([0|CodeList], MaxCode),
    Bound is MaxCode + 1,
    transpose_codes(CodeList, Bound, Planes).

%!  sparse_codes(+RowCount:nonneg, +Pairs:list(pair), -Codes) is det.
%   Codes is the bit planes of RowCount rows: Code for each Row-Code in Pairs, and 0 for other rows.
sparse_codes(RowCount, Pairs, Codes) :-
    length(CodeList, RowCount),
    compound_name_arguments(ByRow, codes, CodeList),
    maplist(bind_row_code(ByRow), Pairs),
    term_variables(CodeList, Unassigned),
    maplist(=(0), Unassigned),
    list_codes(CodeList, Codes).

bind_row_code(ByRow, Row-Code) :-
    Index is Row + 1,
    arg(Index, ByRow, Code).

%!  groups_codes(+Groups:list(pair), -Codes) is det.
%   Codes is the bit planes for Groups, which has Code-Rows for distinct codes: the inverse of
%   rows_by_code/3.
groups_codes(Groups, codes(0, Planes)) :-
    keysort(Groups, Sorted),
    pairs_keys(Sorted, CodeList),
    max_list([1|CodeList], MaxCode),
    BitCount is msb(MaxCode) + 1,
    length(Planes0, BitCount),
    maplist(=(0), Planes0),
    join_code_range(Planes0, BitCount, 0, _, Planes, Sorted, []).

% Consumes the sorted groups whose code has these High bits above its low BitCount bits. Rows is
% their union. Each half's union is computed once, so there are about two unions for each group.
join_code_range(Planes0, BitCount, High, Rows, Planes, Groups0, Groups) :-
    (   Groups0 = [Code-GroupRows|Tail], Code >> BitCount =:= High
    ->  (   Planes0 = [Plane0|Lower0]
        ->  LowerCount is BitCount - 1,
            Even is 2*High,
            Odd is Even + 1,
            join_code_range(Lower0, LowerCount, Even, EvenRows, Lower1, Groups0, Groups1),
            join_code_range(Lower1, LowerCount, Odd, OddRows, Lower, Groups1, Groups),
            bits_or(EvenRows, OddRows, Rows),
            bits_or(Plane0, OddRows, Plane),
            Planes = [Plane|Lower]
        ;   Rows = GroupRows,
            Planes = [],
            Groups = Tail
        )
    ;   Rows = 0,
        Planes = Planes0,
        Groups = Groups0
    ).
