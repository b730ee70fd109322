:- module(pydt_segment_calls, [predict_table_leaves/3, compute_segments/4, compute_drift/4]).
:- set_module(base(pydt_prelude)).
:- use_module('../model/leaf_ids').
:- use_module(table_codec).
:- autoload('../data/bitset', [bits_integer/2]).
:- autoload('../text/document', [print_document/2]).
:- autoload('../text/segment_report', [drift_blocks/2, segment_blocks/2]).
:- autoload('../text/segment_table', [create_drift_table/4, create_segment_table/4]).
:- autoload(record_codec, [encode_records/2]).

/** <module> Calls for leaf ids, segments and drift

Encoded is `training`, or Features-Targets: a table for prediction, and one with only the target and
the weights of the same rows. A Reply is result(Record, Blocks, Text, Html): a record of
record_codec.pl, and its document in each form.
*/

%!  predict_table_leaves(+Model, +Facts:list, -PlaneLists:list(list(integer))) is det.
%   PlaneLists has the bit planes of each row's leaf id, for each component of Model.
predict_table_leaves(Model, Facts, PlaneLists) :-
    decode_columns(Facts, Rows, Columns),
    predict_batch_leaves(Model, Columns, Rows, CodeLists),
    maplist(encode_codes, CodeLists, PlaneLists).

encode_codes(codes(0, Planes), Integers) :-
    maplist(bits_integer, Planes, Integers).

%!  compute_segments(+Model, +Encoded, +Options:list, -Reply) is det.
compute_segments(Model, Encoded, Options, Reply) :-
    decode_source(Encoded, Source),
    create_segment_table(Model, Source, Options, Table),
    segment_blocks(Table, Blocks),
    encode_result(Table, Blocks, Reply).

%!  compute_drift(+Model, +Encoded, +Options:list, -Reply) is det.
compute_drift(Model, Encoded, Options, Reply) :-
    decode_source(Encoded, Source),
    create_drift_table(Model, Source, Options, Drift),
    drift_blocks(Drift, Blocks),
    encode_result(Drift, Blocks, Reply).

decode_source(training, training).
decode_source(Features-Targets, data(Columns, Table)) :-
    decode_columns(Features, _, Columns),
    decode_table(Targets, Table).

encode_result(Result, Blocks, result(Record, Blocks, Text, Html)) :-
    del_dict(layout, Result, _, Public),
    encode_records(Public, Record),
    with_output_to(string(Text), print_document(text, Blocks)),
    with_output_to(string(Html), print_document(html, Blocks)).
