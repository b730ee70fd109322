:- module(pydt_shap_terms, [create_shap_term/3]).
:- set_module(base(pydt_prelude)).
:- use_module('../data/schema').
:- use_module('../data/value').
:- use_module('../model/guard').
:- use_module('../model/model').
:- use_module('../model/predict').
:- use_module('../reason/shap/shap').

/** <module> One row's SHAP values, at the REPL */

%!  create_shap_term(+Model, +Row:list(pair), -Shap) is det.
%   Shap is the result of dt_shap_values/3.
create_shap_term(Model, Row, Shap) :-
    compute_row_shap(Model, Row, BaseValues, Pairs),
    foldl(create_score_term(Pairs), BaseValues, Terms, 1, _),
    get_shap_scale(Model, Scale),
    (   memberchk(Scale, [value, log_odds])
    ->  Terms = [Unguarded]
    ;   model_schema(Model, Schema),
        schema_target(Schema, Target),
        model_classes(Model, Encoded),
        maplist(decode_attribute_value(Target), Encoded, Classes),
        pairs_keys_values(Unguarded, Classes, Terms)
    ),
    predict_unguarded_output(Model, Row, Output),
    select_overriding_guards(Model, Row, Output, Guards),
    (   setof(Number, Conditions^Effect^member(guard(Conditions, Effect, Number), Guards), Numbers)
    ->  Shap = guarded(Numbers, Unguarded)
    ;   Shap = Unguarded
    ).

create_score_term(Pairs, Base, shap(Base, ScorePairs), Index, NextIndex) :-
    findall(Name-Value, ( member(Name-Values, Pairs), nth1(Index, Values, Value) ), ScorePairs),
    NextIndex is Index + 1.
