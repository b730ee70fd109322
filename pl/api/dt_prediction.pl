:- module(pydt_dt_prediction,
          [ dt_predict/3,               % +Model, +Instance, -Class
            dt_predict/4,               % +Model, +Example, -Class, +Options
            dt_probabilities/3,         % +Model, +Instance, -Pairs
            dt_probabilities/4,         % +Model, +Example, -Pairs, +Options
            dt_apply/3,                 % +Model, +Instance, -Leaf
            dt_apply/4,                 % +Model, +Example, -Leaf, +Options
            dt_shap_values/3,           % +Model, +Instance, -Shap
            dt_shap_values/4,           % +Model, +Example, -Shap, +Options
            dt_reasons/4,               % +Model, +Instance, +Count, -Reasons
            dt_reasons/5,               % +Model, +Example, +Count, -Reasons, +Options
            dt_path/3,                  % +Model, +Example, +Options
            dt_path/4                   % +Model, +Example, -Steps, +Options
          ]).
:- set_module(base(pydt_prelude)).
:- use_module('../data/schema').
:- use_module('../data/value').
:- use_module('../model/instance').
:- use_module('../model/model').
:- use_module('../model/predict').
:- autoload('../model/leaf_ids', [predict_leaf_ids/3]).
:- autoload('../relational/decision_path', [print_decision_path/2]).
:- autoload('../text/reason_text', [format_row_reasons/5]).
:- autoload(relational_api, [derive_relational_row/4, find_relational_path/4]).
:- autoload(shap_terms, [create_shap_term/3]).

/** <module> What a model gives for one instance, in the REPL */

%!  dt_predict(+Model, +Instance:list(pair), -Class) is det.
%!  dt_predict(+Model, +Example, -Class, +Options:list) is det.
%   For a regression Model, Class is a float. A relational Model whose tests are goals needs the
%   option background(File). With the option unseen(error), a tested category that training never
%   saw is an error instead of missing.
%   @error existence_error(attribute, Name) for a name that the Model does not know.
dt_predict(Model, Instance, Class) :-
    dt_predict(Model, Instance, Class, []).

dt_predict(Model, Instance, Class, Options) :-
    encode_instance(Model, Instance, Options, Row, Target),
    predict_label(Model, Row, Encoded),
    decode_attribute_value(Target, Encoded, Class).

%!  dt_probabilities(+Model, +Instance:list(pair), -Pairs:list(pair)) is det.
%!  dt_probabilities(+Model, +Example, -Pairs:list(pair), +Options:list) is det.
%   Pairs has Class-Probability for each class, in declared order.
dt_probabilities(Model, Instance, Pairs) :-
    dt_probabilities(Model, Instance, Pairs, []).

dt_probabilities(Model, Instance, Pairs, Options) :-
    encode_instance(Model, Instance, Options, Row, Target),
    must_support(Model, classes, dt_probabilities),
    predict_output(Model, Row, Distribution),
    attribute_values(Target, Encoded),
    maplist(decode_attribute_value(Target), Encoded, Classes),
    pairs_keys_values(Pairs, Classes, Distribution).

%!  dt_apply(+Model, +Instance:list(pair), -Leaf) is det.
%!  dt_apply(+Model, +Example, -Leaf, +Options:list) is det.
%   Leaf is the id of the leaf or rule of Instance, or for an ensemble a list with one for each
%   tree. Options are those of dt_predict/4.
dt_apply(Model, Instance, Leaf) :-
    dt_apply(Model, Instance, Leaf, []).

dt_apply(Model, Instance, Leaf, Options) :-
    encode_instance(Model, Instance, Options, Row, _),
    predict_leaf_ids(Model, Row, Ids),
    (   model_has(Model, ensemble) -> Leaf = Ids ; Ids = [Leaf] ).

%!  dt_shap_values(+Model, +Instance:list(pair), -Shap) is det.
%!  dt_shap_values(+Model, +Example, -Shap, +Options:list) is det.
%   Shap is shap(Base, Pairs) for a Model with one score: a number, or the log odds of the second
%   class. Pairs has Name-Value for each tested attribute, and the score is Base plus the Values. If
%   each class has a score, Shap is a list of Class-shap(Base, Pairs). If a policy's guard overrides
%   the scores, either form is wrapped in guarded(StatementNumbers, Shap). Options are those of
%   dt_predict/4.
dt_shap_values(Model, Instance, Shap) :-
    dt_shap_values(Model, Instance, Shap, []).

dt_shap_values(Model, Instance, Shap, Options) :-
    encode_instance(Model, Instance, Options, Row, _),
    create_shap_term(Model, Row, Term),
    Shap = Term.

%!  dt_reasons(+Model, +Instance:list(pair), +Count, -Reasons:list(string)) is det.
%!  dt_reasons(+Model, +Example, +Count, -Reasons:list(string), +Options:list) is det.
%   Reasons has at most Count texts, such as "debt = 3", for the features that push most toward the
%   prediction, strongest first. If statements of a policy decided it, Reasons has their conditions.
%   Options are those of dt_predict/4.
dt_reasons(Model, Instance, Count, Reasons) :-
    dt_reasons(Model, Instance, Count, Reasons, []).

dt_reasons(Model, Instance, Count, Reasons, Options) :-
    must_be(positive_integer, Count),
    encode_instance(Model, Instance, Options, Row, _),
    tested_attributes(Model, Tested),
    findall(Name, find_unseen_value(Tested, Instance, Name-_), UnseenNames),
    format_row_reasons(Model, Row, UnseenNames, Count, Texts),
    Reasons = Texts.

% Row encodes Instance and any derived features. Throws for an unseen value under unseen(error).
encode_instance(Model, Instance, Options0, Row, Target) :-
    must_be_model(Model),
    model_schema(Model, Schema),
    schema_target(Schema, Target),
    must_be(list, Options0),
    select_option(unseen(Unseen), Options0, Options, missing),
    (   Options == [], \+ model_feature_source(Model, _)
    ->  instance_row(Schema, Instance, Row)
    ;   derive_relational_row(Model, Instance, Options, Row)
    ),
    (   Unseen == missing
    ->  true
    ;   Unseen == error
    ->  tested_attributes(Model, Tested),
        must_be_seen(Tested, Instance)
    ;   throw_error(option, domain_error(unseen, Unseen), "unseen must be missing or error, not ~q",
                    [Unseen])
    ).

%!  dt_path(+Model, +Example, +Options:list) is det.
%!  dt_path(+Model, +Example, -Steps:list, +Options:list) is det.
%   Prints, or gives, the Example's decision path in a relational Model. A step is step(Text,
%   Proofs), and a proof has Name-Text for the bindings that satisfied the test.
dt_path(Model, Example, Options) :-
    find_relational_path(Model, Example, Options, Path),
    print_decision_path(Model, Path).

dt_path(Model, Example, Steps, Options) :-
    find_relational_path(Model, Example, Options, path(_, Result, _, _)),
    Steps = Result.
