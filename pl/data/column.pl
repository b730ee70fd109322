:- module(pydt_column,
          [ nominal_column/5, numeric_column/5, find_column/3, known_rows/3, known_sample/3,
            restrict_column/3, compact_if_sparse/5, compact_column/4, column_code/3,
            add_code_rows/4
          ]).
:- set_module(base(pydt_inline)).
:- set_prolog_flag(optimise, true).
:- reexport(bit_planes).
:- reexport(sample).
:- autoload(compaction, [compact_bits/3, plan_compaction/2]).

/** <module> An encoded column

    column(Index, Known, Codes, Kind)

Index is the attribute's index in the schema, from 1. Known is `all`, or the bit set of the rows
whose value is not missing. Codes is a bit-sliced index (bit_planes.pl). Kind is one of:

  - nominal(ValueCount, Groups). Groups is a list of Code-Rows; or `many` if that list would be too
    large, and the rows are partitioned by Codes at each use.
  - numeric(ValueTable, FirstOccurrences, UniqueRows): the distinct values (value_table.pl), the
    first row with each value, and the rows whose value no other row has. The two bit sets bound a
    node's distinct value count without enumerating values; they are empty if values are few.
*/

%!  nominal_column(+Index, +Rows, +Cells:pair, +ValueCount:nonneg, -Column) is det.
%   Creates the Column of a table with these Rows. Cells is KnownRows-BitPlanes.
nominal_column(Index, Rows, Known-Codes, ValueCount, Column) :-
    restrict_column(Rows, column(Index, Known, Codes, nominal(ValueCount, many)), Column).

%!  numeric_column(+Index, +Cells:pair, +ValueTable, +Occurrences:pair, -Column) is det.
%   Creates a Column. Cells is KnownRows-BitPlanes, and Occurrences is FirstOccurrences-UniqueRows.
numeric_column(Index, Known-Codes, ValueTable, Occurrences,
               column(Index, Known, Codes, numeric(ValueTable, FirstOccurrences, UniqueRows))) :-
    (   Codes = codes(_, Planes), length(Planes, BitCount), BitCount =< 7   % at most 128 values
    ->  FirstOccurrences-UniqueRows = 0-0
    ;   FirstOccurrences-UniqueRows = Occurrences
    ).

%!  find_column(+Index, +Columns:list, -Column) is semidet.
find_column(Index, Columns, Column) :-
    Column = column(Index, _, _, _),
    memberchk(Column, Columns).

%!  known_rows(+Column, +Rows, -KnownRows) is det.
%   KnownRows is the subset of Rows whose value in Column is not missing.
known_rows(column(_, Known, _, _), Rows, KnownRows) :-
    (   Known == all -> KnownRows = Rows ; bits_and(Rows, Known, KnownRows) ).

%!  known_sample(+Column, +Sample, -KnownSample) is det.
%   KnownSample is Sample without the rows whose value in Column is missing.
known_sample(Column, Sample, KnownSample) :-
    sample_rows(Sample, Rows),
    known_rows(Column, Rows, KnownRows),
    (   KnownRows == Rows -> KnownSample = Sample ; subsample(Sample, KnownRows, KnownSample) ).

%!  column_code(+Column, +Row:nonneg, -Code:nonneg) is semidet.
%   Code is the code at the index Row of an uncompacted Column. Fails if the value is missing.
column_code(column(_, Known, Codes, _), Row, Code) :-
    (   Known == all -> true ; row_code(codes(0, [Known]), Row, 1) ),
    row_code(Codes, Row, Code).

%!  add_code_rows(+Groups:list(pair), +Code:nonneg, +Rows0, -Rows) is det.
%   Rows is Rows0 plus any rows that the Groups of a nominal column have for Code.
add_code_rows(Groups, Code, Rows0, Rows) :-
    (   memberchk(Code-GroupRows, Groups) -> bits_or(Rows0, GroupRows, Rows) ; Rows = Rows0 ).

%!  restrict_column(+Rows, +Column0, -Column) is det.
%   Column is Column0 specialised to subsets of Rows: it has no constant leading bit plane and, if
%   it is nominal with few values, has a bit set for each value.
restrict_column(Rows, Column0, column(Index, Known, Codes, Kind)) :-
    Column0 = column(Index, Known0, Codes0, Kind0),
    known_rows(Column0, Rows, KnownRows),
    (   KnownRows == Rows -> Known = all ; Known = Known0 ),
    factor_common_prefix(Codes0, KnownRows, Codes),
    (   Kind0 = nominal(ValueCount, many), has_few_values(Codes, KnownRows)
    ->  rows_by_code(Codes, KnownRows, Groups),
        Kind = nominal(ValueCount, Groups)
    ;   Kind = Kind0
    ).

% A bit set per value is affordable: there are at most 64 codes (6 bits) or at most 256 rows.
has_few_values(codes(_, Planes), Rows) :-
    (   length(Planes, BitCount), BitCount =< 6
    ->  true
    ;   bits_count(Rows, RowCount), RowCount =< 256
    ).

%!  compact_if_sparse(+UseCount:number, +Sample0, +Columns0:list, -Sample, -Columns:list) is det.
%   Renumbers the rows of Sample0 consecutively, in it and in Columns0, if that saves time over
%   about UseCount bit set operations. Otherwise the outputs are the inputs.
compact_if_sparse(UseCount, Sample0, Columns0, Sample, Columns) :-
    sample_rows(Sample0, Rows0),
    (   is_sparse_enough(Rows0, UseCount)
    ->  plan_compaction(Rows0, Plan),
        map_sample_rows(compact_bits(Plan), Sample0, Sample),
        sample_rows(Sample, Rows),
        maplist(compact_column(Plan, Rows), Columns0, Columns)
    ;   Sample = Sample0,
        Columns = Columns0
    ).

% The bit set Rows is so sparse that compaction saves more than it costs in UseCount operations.
is_sparse_enough(Rows, UseCount) :-
    UseCount > 20,                              % minimum operation count
    (   integer(Rows)
    ->  Width is msb(Rows),
        Width > 1000,                           % minimum width in bits
        Width*UseCount > 150_000,               % minimum total of bits processed
        6*popcount(Rows) < Width                % density below 1/6
    ;   foldl(add_block_width, Rows, 0, Width),
        bits_count(Rows, Count),
        4*Count < Width                         % density below 1/4
    ).

add_block_width(Block, Width0, Width) :-
    Width is Width0 + msb(Block \/ 1).

%!  compact_column(+Plan, +Rows, +Column0, -Column) is det.
%   Column has the rows of Column0 that Plan (compaction.pl) selects, renumbered as Rows.
compact_column(Plan, Rows, column(Index, Known0, codes(Prefix, Planes0), Kind0), Column) :-
    (   Known0 == all -> Known = all ; compact_bits(Plan, Known0, Known) ),
    maplist(compact_bits(Plan), Planes0, Planes),
    compact_column_kind(Kind0, Plan, Kind),
    restrict_column(Rows, column(Index, Known, codes(Prefix, Planes), Kind), Column).

% Partitioning by the compacted planes again is cheaper than compacting a bit set per value.
compact_column_kind(nominal(ValueCount, _), _, nominal(ValueCount, many)).
compact_column_kind(numeric(ValueTable, FirstOccurrences0, UniqueRows0), Plan,
                    numeric(ValueTable, FirstOccurrences, UniqueRows)) :-
    compact_bits(Plan, FirstOccurrences0, FirstOccurrences),
    compact_bits(Plan, UniqueRows0, UniqueRows).
