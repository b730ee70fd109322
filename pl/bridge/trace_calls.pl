:- module(pydt_trace_calls, [trace_learning/3, get_trace_part/3]).
:- set_module(base(pydt_prelude)).
:- use_module('../text/trace_report').
:- use_module('../train/trace_recorder').
:- use_module(table_codec).

/** <module> Trace calls */

%!  trace_learning(+Facts:list, +Options:list, -Reply:pair) is det.
trace_learning(Facts, Options, packed(Trace)-packed(Model)) :-
    decode_table(Facts, Table),
    record_trace(Table, Options, Trace),
    get_dict(model, Trace, Model).

%!  get_trace_part(+Trace:dict, +Key:atom, -Part) is det.
%   Part is the value of Key, with each dict in it as Tag(Pairs).
get_trace_part(Trace, Key, Part) :-
    get_dict(Key, Trace, Value),
    encode_dicts(Value, Part).

encode_dicts(Value, Encoded) :-
    (   is_list(Value)
    ->  maplist(encode_dicts, Value, Encoded)
    ;   is_dict(Value)
    ->  dict_pairs(Value, Tag, Pairs0),
        maplist(encode_entry, Pairs0, Pairs),
        Encoded =.. [Tag, Pairs]
    ;   Encoded = Value
    ).

encode_entry(Key-Value, Key-Encoded) :-
    encode_dicts(Value, Encoded).
