:- module(pydt_recorded_options, [valid_model_options/2]).
:- set_module(base(pydt_prelude)).
:- use_module('../data/schema').
:- use_module('../model/model').
:- use_module('../model/training_record').
:- autoload('../util/option_parser', [must_be_option_value/3]).
:- autoload('../model/costs', [resolve_class/4, resolve_costs/3]).
:- autoload(options, [learning_option/3]).

/** <module> The learning options that a model records, which loading does not validate */

%!  valid_model_options(+Model, -Options:list) is det.
%   As model_options/2, without any option that the learner would reject for Model's target.
valid_model_options(Model, Options) :-
    model_options(Model, Recorded),
    model_schema(Model, Schema),
    schema_target(Schema, Target),
    include(is_valid_option(Target), Recorded, Options).

is_valid_option(Target, Option) :-
    compound(Option),
    compound_name_arguments(Option, Name, [Value]),
    learning_option(Name, Type, _),
    catch(( must_be_option_value(Name, Type, Value), must_match_classes(Option, Target) ),
          error(_, pydt(option, _)),
          fail).

must_match_classes(positive(Term), Target) => resolve_class(Target, positive, Term, _).
must_match_classes(cost(Entries), Target) => resolve_costs(Target, Entries, _).
must_match_classes(_, _) => true.
