:- module(pydt_train_calls,
          [ learn_model/3, list_tuning_fits/3, run_tuning_fit/4, learn_tuned_model/4, build_model/4,
            prune_to_table/4, format_dataset/3, validate_policy/3
          ]).
:- set_module(base(pydt_prelude)).
:- use_module('../data/table', [table_schema/2]).
:- use_module('../tree/options', [add_task_option/3, select_policy_option/3]).
:- use_module('../train/learner').
:- use_module('../train/policy_learner').
:- use_module(table_codec).
:- autoload('../selection/tuning', [evaluate_tuning_fit/5, plan_tuning_fits/3]).
:- autoload('../text/dataset_text', [write_dataset/2]).
:- autoload('../train/user_tree', [prune_model/4, user_tree_model/4]).

/** <module> Calls on a training table */

%!  learn_model(+Facts:list, +Options:list, -Packed) is det.
learn_model(Facts, Options, packed(Model)) :-
    decode_table(Facts, Table),
    learn(Table, Options, Model).

%!  validate_policy(+Facts:list, +Options:list, -IsValid:boolean) is det.
%   Throws any error in the policy of Options, before fits are sent to other processes.
validate_policy(Facts, Options, true) :-
    decode_table(Facts, Table),
    prepare_policy_table(Table, Options, _).

%!  list_tuning_fits(+Facts:list, +Options:list, -Fits:list) is det.
%   This and the next two are the steps of auto(true), for fits that run in other processes. Each
%   fit and each result is paired with its variant of the problem: see create_variant/5.
list_tuning_fits(Facts, Given, Fits) :-
    decode_problem(Facts, Given, Table0, Options0),
    findall(Variant-Fit,
            ( create_variant(Variant, Table0, Options0, Table, Options),
              plan_tuning_fits(Table, Options, VariantFits),
              member(Fit, VariantFits) ),
            Fits).

% The variants are the problems that learn_under_policy/4 learns.
create_variant(constrained, Table0, Options, Table, Options) :-
    select_policy_option(_, Options, _),
    prepare_policy_table(Table0, Options, Table).
create_variant(unconstrained, Table, Options0, Table, Options) :-
    (   select_policy_option(_, Options0, Others) -> Options = Others ; Options = Options0 ).

%!  run_tuning_fit(+Facts:list, +Options:list, +Fit, -Packed) is det.
run_tuning_fit(Facts, Given, Variant-Fit, packed(Variant-Result)) :-
    decode_problem(Facts, Given, Table0, Options0),
    create_variant(Variant, Table0, Options0, Table, Options),
    evaluate_tuning_fit(learn_count_tree, Table, Options, Fit, Result).

%!  learn_tuned_model(+Facts:list, +Options:list, +Results:list, -Packed) is det.
learn_tuned_model(Facts, Given, Results, packed(Model)) :-
    decode_problem(Facts, Given, Table, Options),
    learn_under_policy(create_variant_model(Results), Table, Options, Model).

create_variant_model(AllResults, Table, Options, Model) :-
    (   select_policy_option(_, Options, _) -> Variant = constrained ; Variant = unconstrained ),
    findall(Result, member(Variant-Result, AllResults), Results),
    create_tuned_model(Table, Options, Results, Model).

decode_problem(Facts, GivenOptions, Table, Options) :-
    decode_table(Facts, Table),
    table_schema(Table, Schema),
    add_task_option(Schema, GivenOptions, Options).

%!  build_model(+Facts:list, +PublicTree, +Options:list, -Packed) is det.
build_model(Facts, Tree, Options, packed(Model)) :-
    decode_table(Facts, Table),
    user_tree_model(Table, Tree, Options, Model).

%!  prune_to_table(+Facts:list, +Model0, +Options:list, -Packed) is det.
prune_to_table(Facts, Model0, Options, packed(Model)) :-
    decode_table(Facts, Table),
    prune_model(Table, Model0, Options, Model).

%!  format_dataset(+Facts:list, +Module:atom, -Source:string) is det.
format_dataset(Facts, Module, Source) :-
    decode_table(Facts, Table),
    with_output_to(string(Source), write_dataset(Table, Module)).
