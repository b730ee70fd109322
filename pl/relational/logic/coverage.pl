:- module(pydt_coverage, [compute_coverages/5, row_list_bits/3]).
:- set_module(base(pydt_prelude)).
:- set_prolog_flag(optimise, true).
:- use_module('../../data/bitset').
:- use_module(prover).

/** <module> The examples that a refinement covers, and its aggregates over them

    coverage(Conjunction, Penalty, Rows, Columns)
    aggregate_column(Function, ValueTable, Codes)

A refinement is proved once with its constants unbound, and each tuple of constants in the solutions
gives one Conjunction. Rows are the examples that it covers. Penalty is one nat for each literal
after the first, plus the log of the number of tuples. Each of Columns gives every example a number:
Function is max(X), min(X) or count(Variables). An example with no solution has the code 0, so the
ValueTable of min(X) is in descending order.
*/

%!  compute_coverages(+Inputs:pair, +RowCount, +MinRows, +Refinement, -Coverages:list) is det.
%   Inputs is Variables-Bindings, with Row-Values for each binding of Refinement's input Variables.
%   Coverages has one for each tuple of constants that covers at least MinRows of RowCount examples.
compute_coverages(Variables-Bindings, RowCount, MinRows, Refinement, Coverages) :-
    Refinement = refinement(Conjunction, NamedCall, Constants, Aggregates),
    Conjunction = conjunction(Literals, _),
    maplist(arg(1), Aggregates, Terms),
    bind_named_vars(Variables-NamedCall-Terms, Values-Call-Aggregated, _),
    findall(Constants-(Row-Aggregated), ( member(Row-Values, Bindings), Call ), Solutions),
    sort(Solutions, Sorted),
    group_pairs_by_key(Sorted, Groups),
    length(Groups, TupleCount),
    length(Literals, Length),
    Penalty is Length - 1 + log(max(1, TupleCount)),
    convlist(create_coverage(Constants-Conjunction-Aggregates, Penalty, RowCount, MinRows),
             Groups, Coverages).

% Instantiates Template with one tuple of Constants. Fails if they cover fewer than MinRows rows.
create_coverage(Template, Penalty, RowCount, MinRows, Constants-Solutions,
                coverage(Conjunction, Penalty, Rows, Columns)) :-
    ground(Constants),
    group_pairs_by_key(Solutions, ByRow),
    length(ByRow, Count),
    Count >= MinRows,
    copy_term(Template, Constants-Conjunction-Aggregates),
    pairs_keys(ByRow, RowList),
    row_list_bits(RowCount, RowList, Rows),
    encode_aggregates(Aggregates, ByRow, RowCount, Columns, []).

% Emits the columns of the Aggregates. ByRow has Row-Tuples, with a value for each in every tuple.
encode_aggregates([], _, _) --> [].
encode_aggregates([Aggregate|Aggregates], ByRow0, RowCount) -->
    { maplist(pop_distinct_values, ByRow0, ValuesByRow, ByRow) },
    encode_aggregate(Aggregate, ValuesByRow, RowCount),
    encode_aggregates(Aggregates, ByRow, RowCount).

pop_distinct_values(Row-Tuples, Row-DistinctHeads, Row-Tails) :-
    heads_tails(Tuples, Heads, Tails),
    sort(Heads, DistinctHeads).

heads_tails([], [], []).
heads_tails([[Head|Tail]|Lists], [Head|Heads], [Tail|Tails]) :-
    heads_tails(Lists, Heads, Tails).

encode_aggregate(count(Variables), ValuesByRow, RowCount) -->
    { maplist(count_row_values, ValuesByRow, Counts) },
    encode_column(count(Variables), @=<, Counts, RowCount).
encode_aggregate(value(X), ValuesByRow, RowCount) -->
    { minima_maxima(ValuesByRow, Minima, Maxima) },
    encode_column(max(X), @=<, Maxima, RowCount),
    encode_column(min(X), @>=, Minima, RowCount).

count_row_values(Row-Values, Count-Row) :-
    length(Values, Count).

% Minima and Maxima have Number-Row for each Row-SortedValues that includes a number.
minima_maxima([], [], []).
minima_maxima([Row-Values|ByRow], Minima, Maxima) :-
    include_non_nan_numbers(Values, Numbers),
    (   Numbers = [Min|_]
    ->  last(Numbers, Max),
        Minima = [Min-Row|MinimaTail],
        Maxima = [Max-Row|MaximaTail],
        minima_maxima(ByRow, MinimaTail, MaximaTail)
    ;   minima_maxima(ByRow, Minima, Maxima)
    ).

include_non_nan_numbers([], []).
include_non_nan_numbers([Value|Values], Numbers) :-      % NaN is not =:= itself
    (   number(Value), Value =:= Value -> Numbers = [Value|Tail] ; Numbers = Tail ),
    include_non_nan_numbers(Values, Tail).

% Emits a column that codes each Value-Row of Pairs by its rank in Order, unless all are equal.
encode_column(Function, Order, Pairs, RowCount) -->
    { sort(1, Order, Pairs, Sorted),
      rank_values(Sorted, none, 0, Values, RowRanks) },
    (   { Values = [_, _|_] }
    ->  { ByRank =.. [values, none|Values],
          length(Values, MaxRank),
          sort(RowRanks, ByRow),
          TopBit is msb(MaxRank),
          findall(Plane,
                  ( between(0, TopBit, Offset),
                    Bit is TopBit - Offset,
                    rows_with_rank_bit(ByRow, Bit, Rows),
                    row_list_bits(RowCount, Rows, Plane) ),
                  Planes) },
        [aggregate_column(Function, listed(ByRank), codes(0, Planes))]
    ;   []
    ).

% Values are the distinct keys of the sorted pairs, and each Row gets the rank of its key, from 1.
rank_values([], _, _, [], []).
rank_values([Value-Row|Pairs], Previous, Rank0, Values, [Row-Rank|RowRanks]) :-
    (   Previous \== none, Value =:= Previous
    ->  Rank = Rank0,
        Values = Tail
    ;   Rank is Rank0 + 1,
        Values = [Value|Tail]
    ),
    rank_values(Pairs, Value, Rank, Tail, RowRanks).

rows_with_rank_bit([], _, []).
rows_with_rank_bit([Row-Rank|RowRanks], Bit, Rows) :-
    (   Rank >> Bit /\ 1 =:= 1 -> Rows = [Row|Tail] ; Rows = Tail ),
    rows_with_rank_bit(RowRanks, Bit, Tail).

% So many bits fit in a tagged integer.
word_size(56).

%!  row_list_bits(+RowCount:nonneg, +Rows:list(nonneg), -Bits) is det.
%   Bits is the bit set of the ascending row indices Rows, in a table of RowCount rows.
row_list_bits(RowCount, Rows, Bits) :-
    word_size(WordSize),
    Width is WordSize << msb(RowCount // WordSize * 2 + 1),
    pack_range(Width, WordSize, 0, Rows, [], Integer),
    integer_bits(RowCount, Integer, Bits).

% Integer has bit Row-Start for each of Rows below Start+Width, and Remaining has the others.
% Halving the range keeps most of the work in machine words.
pack_range(Width, WordSize, Start, Rows, Remaining, Integer) :-
    (   Rows = [Row|_], Row < Start + Width
    ->  (   Width =:= WordSize
        ->  pack_word(Rows, Start, Width, 0, Integer, Remaining)
        ;   Half is Width >> 1,
            Middle is Start + Half,
            pack_range(Half, WordSize, Start, Rows, Upper, Low),
            pack_range(Half, WordSize, Middle, Upper, Remaining, High),
            Integer is High << Half \/ Low
        )
    ;   Remaining = Rows,
        Integer = 0
    ).

pack_word(Rows, Start, Width, Word0, Word, Remaining) :-
    (   Rows = [Row|Tail], Row - Start < Width
    ->  Word1 is Word0 \/ 1 << (Row - Start),
        pack_word(Tail, Start, Width, Word1, Word, Remaining)
    ;   Word = Word0,
        Remaining = Rows
    ).
