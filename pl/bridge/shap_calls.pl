:- module(pydt_shap_calls, [compute_table_shap/3, get_shap_batch_size/2, get_shap_scale/2]).
:- set_module(base(pydt_prelude)).
:- use_module('../model/model').
:- reexport('../reason/shap/shap', [get_shap_batch_size/2, get_shap_scale/2]).
:- use_module('../reason/shap/shap', [compute_batch_shap/4]).
:- use_module(table_codec).
:- autoload('../model/guard_rows', [select_overridden_rows/4]).

/** <module> SHAP values for a table */

%!  compute_table_shap(+Model, +Facts:list, -Reply:pair) is det.
%   Reply is Shap-Overridden, as from compute_batch_shap/4 and select_overridden_rows/4.
compute_table_shap(Model, Facts, Shap-Overridden) :-
    decode_columns(Facts, Rows, Columns),
    compute_batch_shap(Model, Columns, Rows, Shap),
    (   model_has(Model, guards)
    ->  select_overridden_rows(Model, Columns, Rows, Overridden)
    ;   Overridden = 0
    ).
