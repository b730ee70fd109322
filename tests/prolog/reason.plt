:- use_module('../../pl/pydt').
:- use_module('../../pl/model/model').

% Golf: no if it is sunny and humid, or rainy and windy.
create_golf_model(Model) :-
    Schema = schema([ attribute(outlook, text, values([sunny, cloudy, rainy]), []),
                      attribute(humidity, real, range(65.0, 96.5), []),
                      attribute(windy, boolean, values([false, true]), []),
                      attribute(day, date, range(0, 30), []) ],
                    attribute(play, text, values([no, yes]), [])),
    Tree = node(outlook, [5, 9],
                [ equal(sunny)-node(humidity, [3, 2], [ at_most(75.0)-leaf(yes, [0, 2]),
                                                        above(75.0)-leaf(no, [3, 0]) ]),
                  equal(rainy)-node(windy, [2, 3], [ equal(false)-leaf(yes, [0, 3]),
                                                     equal(true)-leaf(no, [2, 0]) ]),
                  other-leaf(yes, [0, 4]) ]),
    create_model(Schema, tree(Tree), [], [], Model).

% A regression tree: 6 hours if it is humid, and otherwise 2.
create_hours_model(Model) :-
    Schema = schema([attribute(humidity, real, range(65.0, 96.5), [])],
                    attribute(hours, real, range(0.0, 9.0), [])),
    Tree = node(humidity, moments(8, 4.0, 34.0),
                [ or_missing(at_most(75.0))-leaf(2.0, moments(4, 2.0, 1.0)),
                  above(75.0)-leaf(6.0, moments(4, 6.0, 1.0)) ]),
    create_model(Schema, tree(Tree), [], [], Model).

% Module becomes a data set with the golf attributes, and an example for each Label-Instance.
assert_data_set(Module, Target-Values, Examples) :-
    Facts = [ attribute_values(outlook, [foggy, rainy, sunny]),
              attribute_values(windy, [true, false]), attribute_values(humidity, continuous),
              class(Target), class_values(Values) ],
    forall(member(Fact, Facts), assertz(Module:Fact)),
    forall(nth1(Id, Examples, Label-Instance), assertz(Module:example(Id, Label, Instance))).

replace_component(Model0, Counts, Model) :-
    model_schema(Model0, Schema),
    create_model(Schema, Counts, [], [], Model).

% The golf tree with a branch for missing values at each split, and `no` for a missing outlook.
create_branch_model(Model) :-
    create_golf_model(Golf),
    Sunny = node(humidity, [3, 2], [ at_most(75.0)-leaf(yes, [0, 2]),
                                     or_missing(above(75.0))-leaf(no, [3, 0]) ]),
    Rainy = node(windy, [2, 3], [ equal(false)-leaf(yes, [0, 3]),
                                  or_missing(other)-leaf(no, [2, 0]) ]),
    Known = node(outlook, [5, 9], [ equal(sunny)-Sunny, equal(rainy)-Rainy,
                                    or_missing(other)-leaf(yes, [0, 4]) ]),
    Tree = node(outlook, [7, 9], [is_missing-leaf(no, [2, 0]), not_missing-Known]),
    replace_component(Golf, tree(Tree), Model).

% An unbound value is missing, and `foggy` is an unseen category.
golf_instance([outlook-Outlook, humidity-Humidity, windy-Windy]) :-
    member(Outlook, [sunny, cloudy, rainy, foggy, _]),
    member(Humidity, [75, 76, _]),
    member(Windy, [false, true, _]).

meets_condition(Instance, (First ; Second)) =>
    once(( meets_condition(Instance, First) ; meets_condition(Instance, Second) )).
meets_condition(Instance, missing(Name)) =>
    memberchk(Name-Value, Instance),
    once(( var(Value) ; Value == foggy )).
meets_condition(Instance, Comparison) =>
    Comparison =.. [Operator, Name, Constant],
    memberchk(Name-Value, Instance),
    nonvar(Value),
    call(Operator, Value, Constant).

% Model has TreeCount copies of the golf tree, with this Combiner and DecisionRule.
create_golf_variant(TreeCount, Combiner, DecisionRule, Model) :-
    create_golf_model(model(Schema, predictor([Tree], _, _, _), Metadata)),
    findall(Tree, between(1, TreeCount, _), Trees),
    Model = model(Schema, predictor(Trees, Combiner, [], DecisionRule), Metadata).

% Proof is each goal about Model that needs a search of votes before it needs a prediction.
vote_search_goal(Model, Proof) :-
    create_golf_model(Golf),
    member(Proof, [ dt_check(Model, always(yes, [outlook = cloudy]), _),
                    dt_check(Model, monotone(humidity, [yes, no]), _),
                    dt_diff(Golf, Model, _) ]).

% A kind of tree that declares any missing-value strategy, and is otherwise an ordinary tree.
:- multifile pydt_kind:component_kind/3.
pydt_kind:component_kind(strategy_tree, strategy_tree_kind, "a tree").
strategy_tree_kind:missing_strategy(strategy_tree(Strategy, _), Strategy).
strategy_tree_kind:component_outline(strategy_tree(_, Root), Root).

create_golf_with_strategy(Strategy, Model) :-
    create_golf_model(model(Schema, predictor([tree(Root)], Combiner, [], Rule), Metadata)),
    Model = model(Schema, predictor([strategy_tree(Strategy, Root)], Combiner, [], Rule), Metadata).

:- begin_tests(reason).

test(why_returns_sufficient_conditions,
     Class-Conditions == yes-[humidity =< 75.0, windy = false]) :-
    create_golf_model(Model),
    dt_why(Model, [humidity-70, windy-false], Class, Conditions).
test(why_fails_if_class_depends_on_missing_value, fail) :-
    create_golf_model(Model),
    dt_why(Model, [outlook-sunny], _, _).
test(why_prints_reason) :-
    create_golf_model(Model),
    with_output_to(string(Text), dt_why(Model, [outlook-cloudy])),
    string_concat("yes, because outlook = cloudy", _, Text).

test(counterfactual_returns_least_change, Changes == [humidity-75.1]) :-
    create_golf_model(Model),
    dt_counterfactual(Model, [outlook-sunny, humidity-70, windy-true], no, Changes).
test(counterfactual_gives_number_in_range, Changes == [humidity-75.1]) :-
    create_hours_model(Model),
    dt_counterfactual(Model, [humidity-70], [hours > 2, hours =< 6], Changes),
    \+ dt_counterfactual(Model, [humidity-70], hours > 6, _).
test(counterfactual_rejects_single_number, error(domain_error(target_range, 6), _)) :-
    create_hours_model(Model),
    dt_counterfactual(Model, [humidity-70], 6, _).
test(counterfactual_fails_if_options_forbid_every_change, fail) :-
    create_golf_model(Model),
    dt_counterfactual(Model, [outlook-sunny, humidity-70, windy-true], no, _,
                      [fixed([outlook]), only_down([humidity])]).
test(counterfactual_rejects_unknown_option,
     error(domain_error(counterfactual_option, frozen([day])), _)) :-
    create_golf_model(Model),
    dt_counterfactual(Model, [], no, _, [frozen([day])]).
test(counterfactual_applies_every_repeated_option, fail) :-
    create_golf_model(Model),
    dt_counterfactual(Model, [outlook-sunny, humidity-70, windy-true], no, _,
                      [fixed([outlook]), fixed([humidity])]).

test(check_returns_verdicts_with_examples, Status-Class-Day == holds-no-date(1970, 1, 21)) :-
    create_golf_model(Model),
    dt_check(Model, [always(yes, [outlook = cloudy]), never(no, [day > date(1970, 1, 20)])],
             [_-Status, _-violated([Instance-Class])]),
    memberchk(day-Day, Instance),
    dt_predict(Model, Instance, Class).
test(check_finds_violation_by_unseen_category, Outlook-Class == unseen-yes) :-
    create_golf_model(Model),
    dt_check(Model, never(yes, [\+ member(outlook, [sunny, cloudy, rainy])]),
             [_-violated([Instance-Class])]),
    memberchk(outlook-Outlook, Instance),
    dt_predict(Model, Instance, Class).
test(check_fails_on_a_violation, fail) :-
    create_golf_model(Model),
    with_output_to(string(_), dt_check(Model, ignores(windy))).
test(check_rejects_unbound_policy, error(domain_error(policy_statement, _), _)) :-
    create_golf_model(Model),
    dt_check(Model, _, _).
test(check_rejects_invalid_blanks_option, error(domain_error(blanks, maybe), _)) :-
    create_golf_model(Model),
    dt_check(Model, ignores(day), _, [blanks(maybe)]).

test(diff_returns_regions, Differences == [differ([outlook = rainy, windy = true], no, yes)]) :-
    create_golf_model(Tree),
    Conditions = [outlook-equal(sunny), humidity-above(75.0)],
    replace_component(Tree, rule_list([ rule(Conditions, no, [3, 0]),
                                        rule([], yes, [2, 9]) ]), Rules),
    dt_diff(Tree, Rules, Differences).
test(diff_of_equal_models_is_empty, Differences == []) :-
    create_golf_model(Model),
    dt_diff(Model, Model, Differences).

test(diff_scores_regions_on_data_set,
     Differences == [differ([outlook = rainy, windy = true], no, yes, correct(3, 1, 1)),
                     differ([outlook = sunny, humidity > 75.0], no, yes, none)]) :-
    create_golf_model(Old),
    replace_component(Old, tree(leaf(yes, [5, 9])), New),
    assert_data_set(golf_days, play-[maybe, yes, no],
                    [ no-[outlook-rainy, windy-true], yes-[outlook-rainy, windy-true],
                      maybe-[outlook-rainy, windy-true], yes-[outlook-foggy, windy-false] ]),
    dt_diff(Old, New, Differences, [data(golf_days)]).
test(diff_prints_changes_and_errors_of_regression_trees) :-
    create_hours_model(New),
    replace_component(New, tree(leaf(2.0, moments(4, 2.0, 1.0))), Old),
    assert_data_set(golf_hours, hours-continuous, [5.0-[humidity-80], 2.0-[]]),
    dt_diff(Old, New, [differ([humidity > 75.0], 2.0, 6.0, rmse(1, 3.0, 1.0))], [data(golf_hours)]),
    with_output_to(string(Text), dt_print_diff(Old, New, [data(golf_hours), top(1)])),
    once(sub_string(Text, _, _, _, "2.000 -> 6.000 (+4.000)  if humidity > 75")).

test(diff_finds_disagreement_on_missing_value,
     All-Complete == [differ([unknown(windy)], yes, no)]-[]) :-
    create_golf_model(Model),
    Branches = [equal(false)-leaf(yes, [0, 3]), equal(true)-leaf(no, [Count, 0])],
    findall(Variant,
            ( member(Count, [2, 4]),
              replace_component(Model, tree(node(windy, [Count, 3], Branches)), Variant) ),
            [Old, New]),
    dt_diff(Old, New, All),
    dt_diff(Old, New, Complete, [blanks(false)]).

test(region_enumerates_leaves_of_class,
     all(Conditions == [[outlook = sunny, humidity > 75.0], [outlook = rainy, windy = true]])) :-
    create_golf_model(Model),
    dt_region(Model, no, Conditions).
test(region_completes_partial_list,
     all(Class-Tail == [yes-[humidity =< 75.0], no-[humidity > 75.0]])) :-
    create_golf_model(Model),
    dt_region(Model, Class, [outlook = sunny, humidity < 80|Tail]).
test(region_enumerates_unbound_category, all(Outlook-Class == [cloudy-yes, rainy-no])) :-
    create_golf_model(Model),
    dt_region(Model, Class, [outlook = Outlook, windy = true]).
test(region_with_proper_list_covers_unseen_categories, fail) :-
    create_golf_model(Model),
    dt_region(Model, no, [outlook \= sunny, outlook \= cloudy, windy = true]).
test(region_with_proper_list_covers_missing_values, all(Class == [])) :-
    create_golf_model(Tree),
    replace_component(Tree, rule_list([ rule([windy-among([false, true])], no, [1, 0]),
                                        rule([], yes, [0, 1]) ]), Rules),
    dt_region(Rules, Class, []).
test(region_of_rule_requires_known_value, all(Class-Conditions == [no-[known(humidity)]])) :-
    create_golf_model(Tree),
    replace_component(Tree, rule_list([ rule([humidity-at_most(1.0Inf)], no, [1, 0]),
                                        rule([], yes, [0, 1]) ]), Rules),
    dt_region(Rules, Class, Conditions).
test(region_accepts_ordinal_comparison, all(Tail == [[outlook = rainy, windy = true]])) :-
    create_golf_model(Nominal),
    model_schema(Nominal, schema([attribute(Name, Type, Values, [])|Others], Target)),
    Ordinal = attribute(Name, Type, Values, [notation(order, declared)]),
    model_with_schema(Nominal, schema([Ordinal|Others], Target), Model),
    dt_region(Model, no, [outlook > sunny|Tail]).
test(region_rejects_unknown_class, error(existence_error(value, maybe), _)) :-
    create_golf_model(Model),
    dt_region(Model, maybe, _).

test(why_gives_missing_value_as_reason,
     all(Class-Conditions == [no-[outlook = sunny, unknown(humidity)], no-[missing(outlook)]])) :-
    create_branch_model(Model),
    member(Instance, [[outlook-sunny], [outlook-foggy, humidity-70]]),
    dt_why(Model, Instance, Class, Conditions).
test(region_of_branch_model_includes_missing_values,
     all(Conditions == [ [missing(outlook)],
                         [outlook = sunny, (humidity > 75.0 ; missing(humidity))],
                         [outlook = rainy, (windy = true ; missing(windy))] ])) :-
    create_branch_model(Model),
    dt_region(Model, no, Conditions).
test(regions_of_branch_model_partition_all_inputs,
     [forall(golf_instance(Instance)), Classes == [Predicted]]) :-
    create_branch_model(Model),
    dt_predict(Model, Instance, Predicted),
    findall(Class,
            ( dt_region(Model, Class, Conditions), maplist(meets_condition(Instance), Conditions) ),
            Classes).
test(region_accepts_its_own_conditions,
     [ forall(( create_branch_model(Model), dt_region(Model, Expected, Conditions) )),
       Class == Expected ]) :-
    dt_region(Model, Class, Conditions).
test(diff_of_branch_models_returns_region_of_missing_values,
     All-Complete == [differ([missing(outlook)], no, yes)]-[]) :-
    create_branch_model(Old),
    model_count_tree(Old, node(Name, Weights, [is_missing-_, Known])),
    replace_component(Old, tree(node(Name, Weights, [is_missing-leaf(yes, [0, 1]), Known])), New),
    dt_diff(Old, New, All),
    dt_diff(Old, New, Complete, [blanks(false)]).
test(check_rejects_other_disjunction,
     [ forall(member(Condition, [(day > date(1970, 1, 2) ; windy = true),
                                 (windy = true ; missing(outlook))])),
       error(domain_error(condition, Condition), _) ]) :-
    create_branch_model(Model),
    dt_check(Model, never(yes, [Condition]), _).

test(vote_search_rejects_other_decision_rule,
     [forall(vote_search_goal(Model, Proof)), error(domain_error(decision_rule, other), _)]) :-
    create_golf_variant(1, identity, other, Model),
    call(Proof).
test(proof_rejects_other_missing_strategy,
     [ forall(( create_golf_model(Golf),
                member(Proof, [ dt_why(Model, [], _, _), dt_counterfactual(Model, [], no, _),
                                dt_check(Model, never(yes, []), _), dt_diff(Golf, Model, _),
                                dt_region(Model, yes, _) ]) )),
       error(existence_error(model_operation, missing_strategy/2), _) ]) :-
    create_golf_with_strategy(surrogate, Model),
    call(Proof).
test(export_rejects_splits_without_fractions,
     [ forall(member(Format, [prolog, python, sql, json])),
       error(domain_error(exportable_model, split-no_match), _) ]) :-
    create_golf_with_strategy(no_match, Model),
    dt_export(Model, Format).
test(proof_rejects_ensemble,
     [forall(vote_search_goal(Model, Proof)), error(domain_error(single_component, _), _)]) :-
    create_golf_variant(2, mean, most_probable, Model),
    call(Proof).

test(intersection_keeps_order_of_long_value_lists, Conditions == [x-among([100, 99, 98])]) :-
    numlist(1, 100, Ascending),
    reverse(Ascending, Descending),
    numlist(98, 200, Others),
    intersect_conditions(x-among(Others), [x-among(Descending)], Conditions).

:- end_tests(reason).
