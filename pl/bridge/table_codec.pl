:- module(pydt_table_codec, [decode_table/2, decode_columns/3, decode_split/3, encode_groups/2]).
:- set_module(base(pydt_prelude)).
:- use_module('../data/column').
:- autoload('../data/table',
            [ create_table/5, table_row_count/2, table_with_groups/3, table_with_inferred/3,
              table_with_metadata/3
            ]).

/** <module> Tables and row sets as pydt/engine/encode.py represents them

A row set is one integer. A table is a list of these facts:

    rows(RowCount)
    schema(Attributes, Target)          not for prediction
    column(Index, Known, Planes, Kind)  as in column.pl; the target is column 0
    weight(Weight, Rows)                none if every row has weight 1
    groups(Planes)                      if cross-validation must keep rows together
    inferred(Names)                     for table_with_inferred/3
    about(Fact)                         for table_with_metadata/3

Kind is nominal(ValueCount) or numeric(ValueTable, FirstOccurrences, UniqueRows).
*/

%!  decode_table(+Facts:list, -Table) is det.
decode_table(Facts, Table) :-
    memberchk(rows(RowCount), Facts),
    memberchk(schema(Attributes, Target), Facts),
    convlist(decode_column(RowCount), Facts, [TargetColumn|Columns]),
    convlist(decode_weight(RowCount), Facts, Pairs),
    (   Pairs == [] -> Weights = unit ; Weights = Pairs ),
    create_table(schema(Attributes, Target), RowCount, Columns, TargetColumn-Weights, Table0),
    findall(Fact, member(about(Fact), Facts), Metadata),
    table_with_metadata(Table0, Metadata, Described),
    memberchk(inferred(Names), Facts),
    table_with_inferred(Described, Names, Table1),
    (   memberchk(groups(Integers), Facts)
    ->  decode_row_sets(Table1, Integers, Planes),
        table_with_groups(Table1, codes(0, Planes), Table)
    ;   Table = Table1
    ).

%!  decode_columns(+Facts:list, -AllRows, -Columns:list) is det.
%   Decodes a table for prediction.
decode_columns(Facts, AllRows, Columns) :-
    memberchk(rows(RowCount), Facts),
    convlist(decode_column(RowCount), Facts, Columns),
    all_bits(RowCount, AllRows).

decode_column(RowCount, column(Index, KnownRows, Integers, Kind), Column) :-
    (   KnownRows == all -> Known = all ; integer_bits(RowCount, KnownRows, Known) ),
    maplist(integer_bits(RowCount), Integers, Planes),
    (   Kind = nominal(ValueCount)
    ->  all_bits(RowCount, Rows),
        nominal_column(Index, Rows, Known-codes(0, Planes), ValueCount, Column)
    ;   Kind = numeric(ValueTable, FirstInteger, UniqueInteger),
        maplist(integer_bits(RowCount), [FirstInteger, UniqueInteger], [FirstRows, UniqueRows]),
        numeric_column(Index, Known-codes(0, Planes), ValueTable, FirstRows-UniqueRows, Column)
    ).

decode_weight(RowCount, weight(Weight, Integer), Weight-Rows) :-
    integer_bits(RowCount, Integer, Rows).

%!  decode_split(+Table, +Integers:list(integer), -Split:pair) is det.
%   Split is Training-HeldOut, the two row sets of a fold.
decode_split(Table, Integers, Training-HeldOut) :-
    decode_row_sets(Table, Integers, [Training, HeldOut]).

decode_row_sets(Table, Integers, RowSets) :-
    table_row_count(Table, RowCount),
    maplist(integer_bits(RowCount), Integers, RowSets).

%!  encode_groups(+Groups:list(pair), -Planes:list(integer)) is det.
%   Planes are the bit planes of each row's code, given Code-Rows for each code.
encode_groups(Groups, Integers) :-
    groups_codes(Groups, codes(_, Planes)),
    maplist(bits_integer, Planes, Integers).
