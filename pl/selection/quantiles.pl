:- module(pydt_quantiles, [count_ranks/3, split_into_quantiles/4, split_at_quantiles/4]).
:- set_module(base(pydt_prelude)).
:- use_module('../data/column').

/** <module> Cutting the rows of an ordered column into ranges of similar size

Except in split_at_quantiles/4, Rows must be all the rows of the column that have a value, so that
every rank occurs.
*/

%!  count_ranks(+Column, +Rows, -Count:nonneg) is det.
%   Count is the number of distinct values of Column in Rows.
count_ranks(column(_, _, Codes, _), Rows, Count) :-
    (   Rows == 0 -> Count = 0 ; max_code(Codes, Rows, MaxRank), Count is MaxRank + 1 ).

%!  split_into_quantiles(+Column, +Rows, +Count:positive_integer, -Ranges:list) is det.
%   Ranges are Count non-empty row sets that partition Rows by ascending value. Equal values are in
%   one range, so Count must not exceed the number of distinct values.
split_into_quantiles(Column, Rows, Count, Ranges) :-
    count_ranks(Column, Rows, RankCount),
    Column = column(_, _, Codes, _),
    take_ranges(Count, Codes, RankCount, Rows, Ranges).

% Each range is as near as possible to an equal share of the remaining Rows, and leaves a rank for
% each later range.
take_ranges(Count, Codes, RankCount, Rows, [Range|Ranges]) :-
    (   Count =:= 1
    ->  Range = Rows,
        Ranges = []
    ;   bits_count(Rows, RowCount),
        Size is RowCount/float(Count),
        min_code(Codes, Rows, Low),
        High is RankCount - Count,
        find_nearest_range(Codes, Rows, Size, Low-High, Range),
        bits_xor(Rows, Range, Remaining),
        RemainingCount is Count - 1,
        take_ranges(RemainingCount, Codes, RankCount, Remaining, Ranges)
    ).

% Range has the Rows up to the rank, from Low to High, that makes their count nearest to Size.
find_nearest_range(Codes, Rows, Size, Low-High, Range) :-
    (   High - Low =< 1
    ->  maplist(measure_range(Codes, Rows, Size), [Low, High], [Below-Shorter, Above-Longer]),
        (   abs(Below) =< abs(Above) -> Range = Shorter ; Range = Longer )
    ;   Middle is (Low + High) // 2,
        measure_range(Codes, Rows, Size, Middle, Excess-_),
        (   Excess < 0 -> Bounds = Middle-High ; Bounds = Low-Middle ),
        find_nearest_range(Codes, Rows, Size, Bounds, Range)
    ).

measure_range(Codes, Rows, Size, Rank, Excess-Range) :-
    rows_with_code_at_most(Codes, Rank, Rows, Range),
    bits_count(Range, Count),
    Excess is Count - Size.

%!  split_at_quantiles(+Column, +Rows, +MaxCount:positive_integer, -Ranges:list) is det.
%   Ranges partition any Rows that have a value at their own quantiles, so the column's other rows
%   have no effect. Equal values are in one range, which can leave fewer than MaxCount.
split_at_quantiles(column(_, _, Codes, _), Rows, MaxCount, Ranges) :-
    bits_count(Rows, RowCount),
    findall(Code,
            ( between(1, MaxCount, Index),
              Position is (Index*RowCount + MaxCount - 1) // MaxCount,
              find_nth_code(Codes, Rows, Position, Code) ),
            Quantiles),
    sort(Quantiles, UpperBounds),
    foldl(take_rows_at_most(Codes), UpperBounds, Ranges, Rows, _).

% Code is at Position, from 1, among the ascending codes of Rows.
find_nth_code(Codes, Rows, Position, Code) :-
    (   split_on_top_bit(Codes, Rows, Low, High)
    ->  bits_count(Low, LowCount),
        (   Position =< LowCount -> Bit-Half = 0-Low ; Bit-Half = 1-High ),
        Codes = codes(Prefix0, [_|Planes]),
        Prefix is 2*Prefix0 + Bit,
        HalfPosition is Position - Bit*LowCount,
        find_nth_code(codes(Prefix, Planes), Half, HalfPosition, Code)
    ;   Codes = codes(Code, [])
    ).

take_rows_at_most(Codes, Code, Range, Rows0, Rows) :-
    rows_with_code_at_most(Codes, Code, Rows0, Range),
    bits_xor(Rows0, Range, Rows).
