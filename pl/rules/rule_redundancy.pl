:- module(pydt_rule_redundancy, [remove_redundant_rules/3, is_redundant_rule/4]).
:- set_module(base(pydt_prelude)).
:- use_module('../model/regions', [covers_box/3]).
:- use_module('../policy/fixed_outputs').
:- use_module('../policy/monotone_outputs').
:- use_module('../reason/boxes/box').

/** <module> Removing the rules that change the prediction of no input

    rule(Conditions, fixed(Output, Numbers), Invariant)

Invariant is what must stay the same for the inputs that the rule decides: their `output`, or only
their `decision`, which is the label and any probability that the policy orders. Context is as in
rule_policy.pl. The tests take polynomial time, so they may keep a rule that only a search would
show to be redundant.
*/

%!  remove_redundant_rules(+Context:dict, +Rules0:list, -Rules:list) is det.
%   Rules keeps the Invariant of each input. In both lists, the last rule has no conditions.
remove_redundant_rules(Context, Rules0, Rules) :-
    reverse(Rules0, Reversed),
    keep_required_rules(Reversed, Context, [], Rules).

keep_required_rules([], _, Rules, Rules).
keep_required_rules([Rule|Earlier], Context, Later0, Rules) :-
    (   (   is_unreachable_rule(Context, Earlier, Rule)
        ;   is_redundant_rule(Context, Earlier, Rule, Later0)
        )
    ->  Later = Later0
    ;   Later0 == []
    ->  Rule = rule(_, Prediction, Invariant),
        Later = [rule([], Prediction, Invariant)]
    ;   Later = [Rule|Later0]
    ),
    keep_required_rules(Earlier, Context, Later, Rules).

is_unreachable_rule(Context, EarlierRules, rule(Conditions, _, _)) :-
    maplist(arg(1), EarlierRules, ConditionLists),
    forall(foldl(restrict_box, Conditions, Context.box, Box),
           covers_box(ConditionLists, restrict_box, Box)).

%!  is_redundant_rule(+Context:dict, +EarlierRules:list, +Rule, +LaterRules:list) is semidet.
%   Each input that reaches Rule and meets its conditions has the same Invariant under the
%   LaterRules. The order of EarlierRules matters only for speed: the nearest should come first.
is_redundant_rule(Context, EarlierRules, Rule, LaterRules) :-
    Rule = rule(Conditions, _, _),
    foldl(restrict_box, Conditions, Context.box, Box),
    agrees_with_later_rules(LaterRules, Context, Rule-Box, EarlierRules).

% A later rule that disagrees with Rule must lose all their common inputs to one Preceding rule.
agrees_with_later_rules([Later|Others], Context, Rule-Box, Preceding) :-
    Later = rule(Conditions, _, _),
    (   foldl(restrict_box, Conditions, Box, Overlap)
    ->  (   keeps_invariant(Context, Rule, Later) -> true
        ;   once(( member(Covering, Preceding), matches_whole_box(Overlap, Covering) ))
        ),
        (   matches_whole_box(Box, Later)
        ->  true
        ;   agrees_with_later_rules(Others, Context, Rule-Box, [Later|Preceding])
        )
    ;   agrees_with_later_rules(Others, Context, Rule-Box, Preceding)
    ).

matches_whole_box(Box, rule(Conditions, _, _)) :-
    maplist(implies_condition(Box), Conditions).

keeps_invariant(Context, rule(_, fixed(Output, _), Invariant), rule(_, fixed(Other, _), _)) :-
    (   Invariant == decision
    ->  maplist(describe_decision(Context), [Output, Other], [Decision, OtherDecision]),
        Decision == OtherDecision
    ;   Output == Other
    ).

describe_decision(Context, Output, Label-Quantities) :-
    _{estimator: Estimator, output_order: OutputOrder} :< Context,
    decide_output(Estimator, Output, Label),
    (   OutputOrder == none -> Quantities = []
    ;   list_ordered_quantities(OutputOrder, Output, Quantities)
    ).
