:- module(pydt_row_lists, [list_row_codes/3, list_row_values/4, list_row_weights/3]).
:- set_module(base(pydt_prelude)).
:- set_prolog_flag(optimise, true).
:- use_module(bitset).
:- use_module(compaction).
:- use_module(transpose).
:- use_module(value_table).

/** <module> From bit planes to a list with an element for each row, in ascending row order */

max_weight_planes(10).          % that share a table of sums

%!  list_row_codes(+Codes, +Rows, -CodeList:list(integer)) is det.
%   CodeList has the code (bit_planes.pl) of each of the Rows.
list_row_codes(codes(Prefix, Planes), Rows, CodeList) :-
    list_block_codes(Rows, Prefix, Planes, CodeList).

list_block_codes(Rows, Prefix, Planes, CodeList) :-
    (   Rows == []
    ->  CodeList = []
    ;   take_block(Rows, Block, OtherRows),
        maplist(take_block, Planes, Blocks, OtherPlanes),
        plan_compaction(Block, Plan),
        maplist(compact_bits(Plan), Blocks, Compacted),
        Count is popcount(Block),
        transpose_planes(Prefix, Compacted, Count, CodeList, Tail),
        list_block_codes(OtherRows, Prefix, OtherPlanes, Tail)
    ).

take_block(Bits, Block, Others) :-
    (   Bits = [Block|Others] -> true
    ;   Others = [],
        (   Bits == [] -> Block = 0 ; Block = Bits )
    ).

%!  list_row_values(+Column, +ValueTable, +Rows, -Values:list) is det.
%   Values has the value in Column of each of the Rows, or `missing`. Each distinct value is decoded
%   only once.
list_row_values(column(_, Known0, codes(Prefix, Planes), _), ValueTable, Rows, Values) :-
    (   Known0 == all -> Known = Rows ; Known = Known0 ),
    append(Planes, [Known], Flagged),
    list_row_codes(codes(Prefix, Flagged), Rows, CodeList),
    value_count(ValueTable, Count),
    compound_name_arity(Cache, values, Count),
    decode_values(CodeList, ValueTable, Cache, Values).

decode_values([], _, _, []).
decode_values([Code|Codes], ValueTable, Cache, [Value|Values]) :-
    (   Code /\ 1 =:= 0
    ->  Value = missing
    ;   Rank is Code >> 1,
        Index is Rank + 1,
        arg(Index, Cache, Value),
        (   var(Value) -> value_at_rank(ValueTable, Rank, Value) ; true )
    ),
    decode_values(Codes, ValueTable, Cache, Values).

%!  list_row_weights(+Weights, +Rows, -List:list(number)) is det.
%   List has the weight of each of the Rows. Weights is `unit`, or planes of Weight-Rows.
list_row_weights(Weights, Rows, List) :-
    bits_count(Rows, Count),
    length(Initial, Count),
    (   Weights == unit
    ->  maplist(=(1), Initial),
        List = Initial
    ;   maplist(=(0), Initial),
        add_weight_planes(Weights, Rows, Initial, List)
    ).

% Takes a few planes at a time, and looks up the sum of each row's weights in a table.
add_weight_planes(Weights, Rows, List0, List) :-
    (   Weights == []
    ->  List = List0
    ;   max_weight_planes(Max),
        (   length(Batch, Max), append(Batch, Others, Weights) -> true
        ;   Batch-Others = Weights-[]
        ),
        pairs_keys_values(Batch, Values, Planes),
        findall(Sum, foldl(add_optional_weight, Values, 0, Sum), Sums),
        compound_name_arguments(Table, sums, Sums),
        list_row_codes(codes(0, Planes), Rows, CodeList),
        maplist(add_table_entry(Table), CodeList, List0, List1),
        add_weight_planes(Others, Rows, List1, List)
    ).

add_optional_weight(_, Sum, Sum).
add_optional_weight(Weight, Sum0, Sum) :-
    Sum is Sum0 + Weight.

add_table_entry(Table, Code, Sum0, Sum) :-
    Index is Code + 1,
    arg(Index, Table, Weight),
    Sum is Sum0 + Weight.
