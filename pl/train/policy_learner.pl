:- module(pydt_policy_learner,
          [learn_under_policy/4, prepare_policy_table/3, finish_policy_model/4]).
:- set_module(base(pydt_prelude)).
:- use_module('../data/table').
:- use_module('../model/model').
:- use_module('../tree/options', [select_policy_option/3]).
:- autoload('../policy/trees/constrained_tree', [must_be_enforceable/2]).
:- autoload('../policy/policy_table', [constrain_table/3]).
:- autoload('../reason/check/policy_check', [check_policy/4]).
:- autoload('../reason/check/policy_parser', [statement_text/2]).
:- autoload(compliance, [create_strata/3, measure_compliance/5]).

/** <module> Learning under a policy, and proving the result

Every learner runs between prepare_policy_table/3 and finish_policy_model/4. Without the option
policy/1, neither changes anything.
*/

:- meta_predicate learn_under_policy(3, +, +, -).

%!  learn_under_policy(:Learn, +Table, +Options:list, -Model) is det.
%   Model, from call(Learn, ConstrainedTable, Options, Model0), is proved to obey any policy in
%   Options. Learn is then called again without the policy, for the compliance report, except in a
%   fold of Table, which is scored on its held-out rows instead.
learn_under_policy(Learn, Table, Options, Model) :-
    prepare_policy_table(Table, Options, Constrained),
    call(Learn, Constrained, Options, Model0),
    finish_policy_model(Table, Constrained, Model0, Model1),
    (   select_policy_option(_, Options, OtherOptions), has_all_rows_selected(Table)
    ->  call(Learn, Table, OtherOptions, Unconstrained),
        table_constraints(Constrained, Constraints),
        find_reference_tree(Learn, Constrained, Options, Model0, Reference),
        create_strata(Constrained, Reference, Strata),
        measure_compliance(Table, Constraints, Strata, Model1-Unconstrained, Facts),
        append_metadata(Facts, Model1, Model)
    ;   Model = Model1
    ).

% The leaves of Reference are the strata of the report. A rule list is too coarse for that, and an
% ensemble may have memorised the rows, so a default tree takes their place.
find_reference_tree(Learn, Constrained, Options, Model, Reference) :-
    (   model_has(Model, tree), model_has(Model, grouped_outputs)
    ->  Reference = Model
    ;   table_constraints(Constrained, Constraints),
        put_dict(guards, Constraints, [], Unguarded),
        table_with_constraints(Constrained, Unguarded, Table),
        include(is_reference_option, Options, TreeOptions),
        call(Learn, Table, TreeOptions, Reference)
    ).

is_reference_option(Option) :-
    memberchk(Option, [policy(_), task(_), jobs(_)]).

%!  prepare_policy_table(+Table, +Options:list, -Constrained) is det.
%   Constrained is the table to learn from.
%   @error as compile_policy/3, for the policy in Options.
prepare_policy_table(Table, Options, Constrained) :-
    (   select_policy_option(Policy, Options, _)
    ->  constrain_table(Table, Policy, Constrained),
        must_be_enforceable(Constrained, Options)
    ;   Constrained = Table
    ).

%!  finish_policy_model(+Table, +Constrained, +Model0, -Model) is det.
%   Model is Model0, which was learned from Constrained, with the schema of Table and the policy.
%   @error domain_error(proved_policy, Term) unless each statement is proved for it.
finish_policy_model(Table, Constrained, Model0, Model) :-
    (   table_constraints(Constrained, Constraints)
    ->  table_schema(Table, Schema),
        model_with_schema(Model0, Schema, Model1),
        get_dict(statements, Constraints, Statements),
        must_be_proved(Model1, Statements),
        maplist(arg(2), Statements, Terms),
        append_metadata([policy(Terms)], Model1, Model)
    ;   Model = Model0
    ).

append_metadata(Facts, Model0, Model) :-
    model_metadata(Model0, Metadata0),
    append(Metadata0, Facts, Metadata),
    model_with_metadata(Model0, Metadata, Model).

must_be_proved(Model, Statements) :-
    check_policy(Model, Statements, [], Verdicts),
    (   member(verdict(Term, Finding, _), Verdicts), Finding \== holds
    ->  statement_text(Term, Text),
        functor(Finding, Status, _),
        throw_error(model, domain_error(proved_policy, Term),
                    "the learned model was discarded, since ~s is ~w for it", [Text, Status])
    ;   true
    ).
