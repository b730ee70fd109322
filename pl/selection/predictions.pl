:- module(pydt_predictions,
          [predict_fold/5, score_model/3, score_predictions/3, score_by_code/4]).
:- set_module(base(pydt_prelude)).
:- set_prolog_flag(optimise, true).
:- use_module('../data/table').
:- use_module('../model/model').
:- use_module('../model/predict').
:- use_module(score_table).
:- autoload('../model/row_outputs', [predict_row_outputs/4]).
:- autoload(row_scores, [list_row_keys/3, list_row_scores/4]).

/** <module> Each row's predicted output, and their score tables

    predictions(Rows, Outputs, Codes)

Codes (bit_planes.pl) gives each of the Rows an index into the list Outputs. This takes a bit set
for each bit of that index, where a bit set for each output would not fit in memory for all folds.
*/

min_rows_per_output(4).         % with fewer, visiting each row is faster than partitioning bit sets

%!  predict_fold(+Model, +Table, +Columns:list, +Rows, -Predictions) is det.
%   Predictions has Model's output for these Rows of Table. Columns is as for
%   predict_batch_outputs/4.
predict_fold(Model, Table, Columns, Rows, predictions(Rows, Outputs, Codes)) :-
    (   model_has(Model, grouped_outputs)
    ->  predict_batch_outputs(Model, Columns, Rows, Groups),
        pairs_keys_values(Groups, Outputs, Subsets),
        foldl(pair_with_index, Subsets, Indexed, 0, _),
        groups_codes(Indexed, Codes)
    ;   predict_row_outputs(Model, Columns, Rows, RowOutputs),
        findall(Row, bits_member(Row, Rows), RowIndices),
        pairs_keys_values(Pairs, RowOutputs, RowIndices),
        keysort(Pairs, Sorted),
        group_pairs_by_key(Sorted, Groups),
        pairs_keys_values(Groups, Outputs, RowLists),
        findall(Row-Code, ( nth0(Code, RowLists, List), member(Row, List) ), RowCodes),
        table_row_count(Table, RowCount),
        sparse_codes(RowCount, RowCodes, Codes)
    ).

%!  score_model(+Model, +Table, -Scores:list(pair)) is det.
%   Scores is the score table of Model on the selected rows of Table, which has Model's schema.
score_model(Model, Table, Scores) :-
    table_columns(Table, Columns),
    table_rows(Table, Rows),
    (   model_has(Model, classes), model_has(Model, grouped_outputs)
    ->  predict_batch_outputs(Model, Columns, Rows, Groups),
        create_score_table(Table, Groups, Scores)
    ;   predict_fold(Model, Table, Columns, Rows, Predictions),
        list_row_scores(Table, Predictions, Rows, Scores)
    ).

%!  score_predictions(+Table, +Folds:list, -Scores:list(pair)) is det.
%   Scores is the score table of the selected rows of Table, given the predictions of the Folds.
score_predictions(Table, Folds, Scores) :-
    tally_cells(Table, [], Folds, Cells),
    pairs_values(Cells, Tallies),
    pairs_values(Tallies, Scores).

%!  score_by_code(+Table, +Column, +Folds:list, -Groups:list(pair)) is det.
%   Groups has Code-(RowCount-Scores) for each code of Column among the selected rows of Table, in
%   ascending order, and lastly the code `missing`.
score_by_code(Table, column(_, Known, Codes, _), Folds, Groups) :-
    create_key_column(Known, Codes, Column),
    tally_cells(Table, [Column], Folds, Cells),
    keysort(Cells, Sorted),
    group_pairs_by_key(Sorted, ByKey),
    maplist(sum_tallies, ByKey, Groups).

sum_tallies([Code]-Tallies, Code-(RowCount-Scores)) :-
    pairs_keys_values(Tallies, RowCounts, Scores),
    sum_list(RowCounts, RowCount).

% A column that is only partitioned by its Codes. Compaction indexes no values of a numeric one.
create_key_column(Known, Codes, column(0, Known, Codes, numeric(none, 0, 0))).

% Cells has Key-(RowCount-Entry), for an Entry of the score table whose rows share a fold and the
% Key, which lists their code in each of the Columns.
tally_cells(Table, Columns, Folds, Cells) :-
    foldl(tally_fold(Table, Columns), Folds, Cells, []).

tally_fold(Table, Columns, Predictions, Cells, Tail) :-
    Predictions = predictions(FoldRows, _, _),
    table_rows(Table, SelectedRows),
    bits_and(SelectedRows, FoldRows, Rows),
    (   Rows == 0
    ->  Cells = Tail
    ;   has_shared_entries(Table, Predictions)
    ->  tally_row_sets(Table, Columns, Predictions, Rows, Cells, Tail)
    ;   list_row_scores(Table, Predictions, Rows, Scores),
        list_row_keys(Columns, Rows, Keys),
        foldl(create_row_cell, Keys, Scores, Cells, Tail)
    ).

has_shared_entries(Table, predictions(Rows, Outputs, _)) :-
    table_schema(Table, Schema),
    schema_task(Schema, classification),
    bits_count(Rows, RowCount),
    length(Outputs, OutputCount),
    min_rows_per_output(MinRowCount),
    RowCount >= MinRowCount*OutputCount.

create_row_cell(Key, Entry) -->
    [Key-(1-Entry)].

% The cells of Rows, one for each key and output.
tally_row_sets(Table, Columns, predictions(_, Outputs, Codes), Rows, Cells, Tail) :-
    table_schema(Table, Schema),
    schema_classes(Schema, Classes),
    table_sample(Table, Sample),
    create_key_column(all, Codes, OutputColumn),
    findall(cell(Index, Key, RowCount, Weights),
            ( partition_rows([OutputColumn|Columns], Sample, Rows, [Index|Key], Cell),
              sample_rows(Cell, CellRows),
              bits_count(CellRows, RowCount),
              sample_class_weights(Classes, Cell, Weights) ),
            Indexed),
    compound_name_arguments(ByIndex, outputs, Outputs),
    foldl(attach_output(ByIndex), Indexed, Cells, Tail).

% Outside findall/3, so that the cells share each output instead of copying it.
attach_output(ByIndex, cell(Index, Key, RowCount, Weights)) -->
    { Argument is Index + 1, arg(Argument, ByIndex, Output) },
    [Key-(RowCount-(Output-Weights))].

% Enumerates each Cell, a subsample of the Rows of Sample with one code in each of the Columns. The
% rows are compacted as they become few, so the time for a cell does not grow with the table.
partition_rows(Columns0, Sample0, Rows, Key, Cell) :-
    Rows \== 0,
    (   sample_rows(Sample0, Rows)
    ->  partition_sample(Columns0, Sample0, Key, Cell)
    ;   subsample(Sample0, Rows, Subsample),
        estimate_use_count(Columns0, Rows, UseCount),
        compact_if_sparse(UseCount, Subsample, Columns0, Sample, Columns),
        partition_sample(Columns, Sample, Key, Cell)
    ).

% An upper bound on the number of cells, divided by about the number that a compaction costs.
estimate_use_count(Columns, Rows, UseCount) :-
    foldl(add_plane_count, Columns, 0, PlaneCount),
    bits_count(Rows, RowCount),
    UseCount is min(RowCount, 1 << PlaneCount) // 4.

add_plane_count(column(_, _, codes(_, Planes), _), Count0, Count) :-
    length(Planes, PlaneCount),
    Count is Count0 + PlaneCount.

partition_sample([], Cell, [], Cell).
partition_sample([Column|Columns], Sample, [Code|Key], Cell) :-
    Column = column(_, Known, Codes, _),
    sample_rows(Sample, Rows),
    (   Known \== all
    ->  known_rows(Column, Rows, KnownRows),
        (   create_key_column(all, Codes, Complete),
            partition_rows([Complete|Columns], Sample, KnownRows, [Code|Key], Cell)
        ;   Code = missing,
            bits_xor(Rows, KnownRows, MissingRows),
            partition_rows(Columns, Sample, MissingRows, Key, Cell)
        )
    ;   split_on_top_bit(Codes, Rows, Low, High)
    ->  Codes = codes(Prefix0, [_|Planes]),
        (   Bit-Half = 0-Low ; Bit-Half = 1-High ),
        Prefix is 2*Prefix0 + Bit,
        create_key_column(all, codes(Prefix, Planes), Narrowed),
        partition_rows([Narrowed|Columns], Sample, Half, [Code|Key], Cell)
    ;   Codes = codes(Code, []),
        partition_sample(Columns, Sample, Key, Cell)
    ).
