:- module(pydt_predict_calls,
          [ predict_table_labels/3, predict_table_outputs/3, route_table/3, predict_row_label/3,
            predict_row_output/3
          ]).
:- set_module(base(pydt_prelude)).
:- use_module('../data/schema', [pair_with_index/4]).
:- use_module('../model/cache').
:- use_module('../model/model').
:- use_module('../model/predict').
:- use_module(table_codec).
:- autoload('../data/bitset', [bits_integer/2]).
:- autoload('../model/guard_rows', [guard_batch_sums/5]).
:- autoload('../model/row_outputs',
            [predict_batch_sums/4, predict_class_codes/4, predict_row_outputs/4]).
:- autoload('../model/split_rows', [group_rows_by_split/5]).

/** <module> Prediction calls. A result for a table is the bit planes of a code for each row */

% Each garbage collection traverses the model, so an ensemble needs them to be rare.
ensemble_free_cells(8_000_000).

%!  predict_table_labels(+Model, +Facts:list, -Planes:list(integer)) is det.
predict_table_labels(Model, Facts, Planes) :-
    prepare_batch(Model, Facts, Rows, Columns),
    (   model_has(Model, grouped_outputs)
    ->  predict_batch_labels(Model, Columns, Rows, Groups),
        encode_groups(Groups, Planes)
    ;   predict_class_codes(Model, Columns, Rows, codes(_, Bits)),
        maplist(bits_integer, Bits, Planes)
    ).

prepare_batch(Model, Facts, Rows, Columns) :-
    (   model_has(Model, ensemble)
    ->  ensemble_free_cells(CellCount),
        set_prolog_stack(global, min_free(CellCount))
    ;   true
    ),
    decode_columns(Facts, Rows, Columns).

%!  predict_table_outputs(+Model, +Facts:list, -Reply) is det.
%   Reply is the first of these encodings that applies. Text is a JSON array of outputs, which
%   crosses the bridge faster than a list does.
%
%     - indexed(Text, Planes): a row's code is the index of its output.
%     - fixed_point(Vectors, Divisor, Constants, Subsets): the result of guard_batch_sums/5. Vectors
%       has the planes, sign first, of its totals and then of each numerator. Each of the outputs
%       Constants has its rows in Subsets.
%     - listed(Text): an output for each row.
predict_table_outputs(Model, Facts, Reply) :-
    prepare_batch(Model, Facts, Rows, Columns),
    (   model_has(Model, grouped_outputs)
    ->  predict_batch_outputs(Model, Columns, Rows, OutputGroups),
        pairs_keys_values(OutputGroups, Outputs, Subsets),
        foldl(pair_with_index, Subsets, Groups, 0, _),
        encode_groups(Groups, Planes),
        format(string(Text), "~w", [Outputs]),
        Reply = indexed(Text, Planes)
    ;   model_combiner(Model, sum(_, Divisor, identity))
    ->  predict_batch_sums(Model, Columns, Rows, Sums),
        (   model_has(Model, guards)
        ->  guard_batch_sums(Model, Columns, Rows, Sums, guarded(Numerators, Totals, Groups))
        ;   Numerators = Sums, Totals = [0], Groups = []
        ),
        maplist(reverse, [Totals|Numerators], Descending),
        maplist(maplist(bits_integer), Descending, Vectors),
        pairs_keys_values(Groups, Constants, RowSets),
        maplist(bits_integer, RowSets, Subsets),
        Reply = fixed_point(Vectors, Divisor, Constants, Subsets)
    ;   predict_row_outputs(Model, Columns, Rows, Outputs),
        format(string(Text), "~w", [Outputs]),
        Reply = listed(Text)
    ).

%!  route_table(+Model, +Facts:list, -Reply:pair) is det.
%   Reply is Splits-Planes, as from group_rows_by_split/5.
route_table(Model, Facts, Splits-Planes) :-
    decode_columns(Facts, Rows, Columns),
    group_rows_by_split(Model, Columns, Rows, Splits, Groups),
    encode_groups(Groups, Planes).

%!  predict_row_label(+Key:integer, +Row:list(pair), -Label) is det.
predict_row_label(Key, Row, Label) :-
    cached_model(Key, Model),
    predict_label(Model, Row, Label).

%!  predict_row_output(+Key:integer, +Row:list(pair), -Output:list(float)) is det.
predict_row_output(Key, Row, Output) :-
    cached_model(Key, Model),
    predict_output(Model, Row, Output).
