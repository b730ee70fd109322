:- module(pydt_duplicates, [find_duplicate_rows/4]).
:- set_module(base(pydt_prelude)).
:- set_prolog_flag(optimise, true).
:- use_module('../data/table').

/** <module> Held-out rows that duplicate a training row, found by partition refinement */

max_batch_rows(10_000).         % a row takes about a kilobyte of stack while its batch is refined

%!  find_duplicate_rows(+Table, +Training:oneof([other,earlier]), +Folds:list, -Duplicates) is det.
%   Duplicates is the set of rows that agree in every column, missing values included, with a row of
%   any other of the Folds, or of an earlier one. Classes are not compared.
find_duplicate_rows(Table, Training, Folds, Duplicates) :-
    table_columns(Table, Columns),
    foldl(bits_or, Folds, 0, Rows),
    foldl(remove_unique_rows, Columns, Rows, Candidates),
    findall(Index-1,
            ( partition_into_batches(Columns, Candidates, Batch),
              find_multi_fold_blocks(Columns, Folds, Batch, Blocks),
              member(Block, Blocks),
              duplicate_row(Training, Block, Index) ),
            Flags),
    table_row_count(Table, RowCount),
    sparse_codes(RowCount, Flags, codes(_, Planes)),
    foldl(bits_or, Planes, 0, Duplicates).

% Enumerates the rows of Block, which is ordered by fold, that have a training row in it.
duplicate_row(other, Block, Index) :-
    member(Index-_, Block).
duplicate_row(earlier, [_-FirstFold|Rows], Index) :-
    member(Index-Fold, Rows),
    Fold > FirstFold.

% A row with a unique numeric value has no duplicate, which excludes most measurement rows.
remove_unique_rows(column(_, _, _, Kind), Rows0, Rows) :-
    (   Kind = numeric(_, _, UniqueRows) -> bits_subtract(Rows0, UniqueRows, Rows) ; Rows = Rows0 ).

% Enumerates disjoint subsets of Rows, split by the bit planes of the Columns so that equal rows are
% in one Batch. Backtracking frees the memory that each Batch needs.
partition_into_batches(Columns, Rows, Batch) :-
    bits_count(Rows, RowCount),
    max_batch_rows(MaxRowCount),
    (   RowCount > MaxRowCount,
        Columns = [column(Index, Known, codes(Prefix, Planes), Kind)|Others]
    ->  (   Planes = [Plane|LowerPlanes]
        ->  Column = column(Index, Known, codes(Prefix, LowerPlanes), Kind),
            known_rows(Column, Rows, KnownRows),
            bits_and(KnownRows, Plane, High),
            (   Half = High ; bits_xor(Rows, High, Half) ),
            partition_into_batches([Column|Others], Half, Batch)
        ;   partition_into_batches(Others, Rows, Batch)
        )
    ;   RowCount > 1,
        Batch = Rows
    ).

% Each of the Blocks has RowIndex-FoldIndex for equal rows of Batch. They are split by each column
% in turn, and a block is dropped as soon as all its rows are in one fold.
find_multi_fold_blocks(Columns, Folds, Batch, Blocks) :-
    findall(Index-FoldIndex,
            ( nth0(FoldIndex, Folds, Fold),
              bits_and(Batch, Fold, FoldRows),
              bits_member(Index, FoldRows) ),
            Rows),
    phrase(keep_multi_fold_block(all-Rows), Blocks0),
    foldl(split_blocks, Columns, Blocks0, Blocks).

split_blocks(Column, Blocks0, Blocks) :-
    foldl(split_block(Column), Blocks0, Blocks, []).

% The sub-blocks of Rows that have one value in Column and span several folds.
split_block(Column, Rows) -->
    { key_rows_by_code(Rows, Column, Keyed),
      keysort(Keyed, Sorted),
      group_pairs_by_key(Sorted, Blocks) },
    foldl(keep_multi_fold_block, Blocks).

key_rows_by_code([], _, []).
key_rows_by_code([Index-Fold|Rows], Column, [Key-(Index-Fold)|Keyed]) :-
    (   column_code(Column, Index, Code) -> Key = Code ; Key = missing ),
    key_rows_by_code(Rows, Column, Keyed).

keep_multi_fold_block(_-Rows) -->
    (   { Rows = [_-Fold|Others], member(_-OtherFold, Others), OtherFold \== Fold }
    ->  [Rows]
    ;   []
    ).
