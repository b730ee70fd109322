:- module(pydt_dt_segments, [dt_segments/2, dt_segments/3, dt_drift/3, dt_drift/4]).
:- set_module(base(pydt_prelude)).
:- use_module('../model/model').
:- autoload('../text/segment_table',
            [create_drift_table/4, create_segment_table/4, must_have_options/2]).
:- autoload(model_data, [encode_model_data/3]).

/** <module> Segments and drift, in the REPL. dt_print/1 prints each result */

%!  dt_segments(+Model, -Table:dict) is det.
%!  dt_segments(+Model, -Table:dict, +Options:list) is det.
%   Table.segments has a dict for each leaf, with its conditions, rows, share, rate and lift. They
%   are counted on the training rows, or on data(Dataset). The other Options are positive(Class),
%   and tree(Number) for one tree of an ensemble.
dt_segments(Model, Table) :-
    dt_segments(Model, Table, []).

dt_segments(Model, Table, Options0) :-
    must_be_model(Model),
    must_be(list, Options0),
    must_have_options([data, positive, tree], Options0),
    (   select_option(data(Dataset), Options0, Options)
    ->  encode_model_data(Dataset, Model, Source)
    ;   Source-Options = training-Options0
    ),
    create_segment_table(Model, Source, Options, Result),
    Table = Result.

%!  dt_drift(+Model, +Dataset, -Drift:dict) is det.
%!  dt_drift(+Model, +Dataset, -Drift:dict, +Options:list) is det.
%   Drift has the population stability index of the Dataset over Model's leaves, and its predicted
%   and actual rates. The only option is positive(Class).
dt_drift(Model, Dataset, Drift) :-
    dt_drift(Model, Dataset, Drift, []).

dt_drift(Model, Dataset, Drift, Options) :-
    must_be_model(Model),
    encode_model_data(Dataset, Model, Data),
    create_drift_table(Model, Data, Options, Result),
    Drift = Result.
