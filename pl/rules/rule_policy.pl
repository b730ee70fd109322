:- module(pydt_rule_policy, [constrain_rules/5]).
:- set_module(base(pydt_prelude)).
:- use_module('../data/table').
:- use_module('../model/kind').
:- use_module('../policy/guarded_outputs').
:- use_module('../policy/monotone_outputs').
:- use_module('../reason/boxes/box').
:- use_module(rule_coverage).
:- use_module(rule_guards).
:- use_module(rule_order).
:- use_module(rule_redundancy).

/** <module> The step that makes a pruned rule list obey a policy

The outputs are estimated and made monotone, and then the guards are added, which keeps them so.
A *context* is that of create_guard_context/3, with the schema_box/2 as `box`, the `directions`,
and their `output_order` (pl/policy/monotone_outputs.pl), which is `none` if there are none.
*/

%!  constrain_rules(+Table, +Coverage, +Settings:dict, +ConditionLists:list, -CountRules:list)
%!      is det.
%   CountRules, each with a fixed/2 prediction, obey the table_constraints/2. ConditionLists has the
%   conditions of each learned rule, and [] for the default.
constrain_rules(Table, Coverage, Settings, ConditionLists, CountRules) :-
    table_constraints(Table, Constraints),
    create_context(Table, Settings, Constraints, Context),
    fit_rule_outputs(Context, Coverage, ConditionLists, Fitted),
    get_dict(guards, Constraints, Guards),
    (   Guards == [] -> Rules = Fitted ; guard_rules(Context, Guards, Fitted, Rules) ),
    maplist(arg(1), Rules, FinalLists),
    count_rules(Coverage, FinalLists, Recounted),
    maplist(create_count_rule, Rules, Recounted, CountRules).

create_context(Table, Settings, Constraints, Context) :-
    create_guard_context(Table, Settings, GuardContext),
    table_schema(Table, Schema),
    schema_box(Schema, Box),
    get_dict(directions, Constraints, Directions),
    (   Directions == [] -> Order = none
    ;   create_output_order(GuardContext.estimator, Constraints, Order)
    ),
    put_dict(_{box: Box, directions: Directions, output_order: Order}, GuardContext, Context).

create_count_rule(rule(Conditions, Prediction, _), rule(_, _, Weights),
                  rule(Conditions, Prediction, Weights)).

% Rules, as in rule_redundancy.pl, are monotone. Pooling may leave a rule redundant, and the rules
% that then decide its rows are estimated again.
fit_rule_outputs(Context, Coverage, ConditionLists, Rules) :-
    get_dict(estimator, Context, Estimator),
    count_rules(Coverage, ConditionLists, CountRules),
    call_kind(estimate_outputs(rule_list(CountRules), Estimator, rule_list(Estimated))),
    maplist(fix_rule_leaf, Estimated, Leaves0),
    (   get_dict(directions, Context, [])
    ->  maplist(create_rule, ConditionLists, Leaves0, Rules)
    ;   order_rule_outputs(Context, ConditionLists, Leaves0, Leaves),
        maplist(create_rule, ConditionLists, Leaves, Ordered),
        remove_redundant_rules(Context, Ordered, Required),
        (   same_length(Ordered, Required)
        ->  Rules = Ordered
        ;   maplist(arg(1), Required, Remaining),
            fit_rule_outputs(Context, Coverage, Remaining, Rules)
        )
    ).

fix_rule_leaf(_-leaf(_, Weights, Output, _), leaf(fixed(Output, []), Weights)).

create_rule(Conditions, leaf(Prediction, _), rule(Conditions, Prediction, decision)).
