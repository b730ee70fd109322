:- use_module('../../pl/pydt').
:- use_module('../../pl/model/model').
:- use_module('../../pl/model/path').
:- use_module('../../pl/model/predict').

schema(schema([ attribute(size, integer, range(0, 9), []),
                attribute(color, text, values([red, green, blue, 'a, b']), []) ],
              attribute(class, text, values([no, yes]), []))).

example_model(Counts, Model) :-
    schema(Schema),
    example_counts(Counts, Component),
    create_model(Schema, Component, [], [], Model).

example_counts(tree, tree(node(color, [6, 4],
                               [ among([red, 'a, b'])-leaf(no, [5, 1]),
                                 equal(green)-leaf(yes, [1, 3]),
                                 other-leaf(no, [0, 0]) ]))).
example_counts(rules, rule_list([ rule([size-above(4), color-equal(red)], yes, [1, 3]),
                                  rule([], no, [5, 1]) ])).

example_condition(Name, KnownOutcomes, Name-Outcome) :-
    (   member(Outcome, [is_missing, not_missing])
    ;   member(Known, KnownOutcomes),
        member(Outcome, [Known, or_missing(Known)])
    ).

% A model with another predictor than any learner makes.
with_predictor(Predictor, model(Schema, Predictor, [])) :-
    schema(Schema).

% A kind that defines only one operation.
:- multifile pydt_kind:component_kind/3.
pydt_kind:component_kind(constant, constant_kind, "a constant").
constant_kind:route_component(constant(Leaf), _, _, State, [reached(1.0, State, Leaf)]).
constant_kind:missing_strategy(constant(_), learned_branch).

% Every public operation on a model.
operation(Model, Goal) :-
    example_model(tree, Other),
    member(Goal, [ dt_size(Model, _), dt_predict(Model, [], _), dt_print(Model), dt_tree(Model, _),
                   dt_rules(Model, _), dt_export(Model, sql), dt_export(Model, json),
                   dt_save(Model, '/dev/null'), dt_why(Model, [], _, _), dt_diff(Model, Other, _),
                   dt_check(Model, never(yes, []), _), dt_counterfactual(Model, [], yes, _),
                   dt_region(Model, yes, _) ]).

push_step(Step, Steps, [Step|Steps]).

:- begin_tests(model).

test(leaf_stores_output_apart_from_weights,
     all(Leaf == [ leaf(no, [5, 1], [0.8333333333333334, 0.16666666666666666], estimated),
                   leaf(yes, [1, 3], [0.25, 0.75], estimated),
                   leaf(no, [0, 0], [0.6, 0.4], estimated) ])) :-
    example_model(tree, Model),
    model_leaf(Model, Leaf).

test(prediction_uses_stored_output_not_weights, Pairs == [no-0.1, yes-0.9]) :-
    Leaf = leaf(yes, [9, 1], [0.1, 0.9], _),
    with_predictor(predictor([tree(Leaf)], identity, [], most_probable), Model),
    dt_probabilities(Model, [], Pairs).

test(count_tree_round_trips, CountTree == Expected) :-
    example_counts(tree, tree(Expected)),
    example_model(tree, Model),
    model_count_tree(Model, CountTree).

test(missing_value_takes_each_branch_with_rows,
     all(Route == [0.6-[missing(color-among([red, 'a, b']))], 0.4-[missing(color-equal(green))]])) :-
    example_model(tree, Model),
    route_row(Model, [], push_step, [], Reached),
    member(reached(Fraction, Steps, _), Reached),
    Route = Fraction-Steps.

test(missing_value_rejects_rule,
     Steps == [matched(default, []), rejected([size-above(4), color-equal(red)])]) :-
    example_model(rules, Model),
    route_row(Model, [color-red], push_step, [], [reached(1.0, Steps, _)]).

test(value_set_prints_in_braces_and_quotes_commas) :-
    example_model(tree, Model),
    with_output_to(string(Text), dt_print(Model)),
    once(sub_string(Text, _, _, _, "color in {red, \"a, b\"}")).

test(unknown_kind_raises_in_every_operation,
     [ forall(( with_predictor(predictor([forest([])], identity, [], most_probable), Model),
                operation(Model, Goal) )),
       error(domain_error(model_kind, forest), _) ]) :-
    call(Goal).

test(new_kind_supports_the_operation_that_it_defines, Label == yes) :-
    Leaf = leaf(yes, [0, 1], [0.0, 1.0], _),
    with_predictor(predictor([constant(Leaf)], identity, [], most_probable), Model),
    dt_predict(Model, [], Label).

test(new_kind_raises_for_an_undefined_operation,
     error(existence_error(model_operation, component_size/2), _)) :-
    with_predictor(predictor([constant(_)], identity, [], most_probable), Model),
    dt_size(Model, _).

test(each_kind_has_a_missing_strategy, all(Strategy == [fractional, no_match])) :-
    member(Counts, [tree, rules]),
    example_model(Counts, Model),
    model_missing_strategy(Model, Strategy).

test(unknown_missing_strategy_raises,
     error(existence_error(model_operation, missing_strategy/2), _)) :-
    with_predictor(predictor([constant(_)], identity, [], most_probable), Model),
    model_missing_strategy(Model, fractional).

test(only_a_tree_has_disjoint_conditions, all(Counts == [tree])) :-
    member(Counts, [tree, rules]),
    example_model(Counts, Model),
    model_has(Model, disjoint_conditions).

test(rule_list_is_rejected_as_a_tree, error(domain_error(tree_model, rules), _)) :-
    example_model(rules, Model),
    dt_tree(Model, _).

test(tree_is_rejected_as_a_rule_list, error(domain_error(rule_model, tree), _)) :-
    example_model(tree, Model),
    dt_rules(Model, _).

test(relational_model_is_rejected_by_a_proof, error(domain_error(flat_model, relational), _)) :-
    example_model(tree, Flat),
    model_with_metadata(Flat, [relational(tables)], Model),
    dt_check(Model, never(yes, []), _).

test(numeric_target_has_no_classes, error(domain_error(nominal_target, y), _)) :-
    Schema = schema([], attribute(y, real, range(0, 1), [])),
    create_model(Schema, tree(leaf(0.5, moments(2, 0.5, 0.5))), [], [], Model),
    model_classes(Model, _).

test(leaf_label_is_compared_with_the_decision_rule,
     error(domain_error(decision_rule, least_cost), _)) :-
    apply_decision_rule(least_cost, [no, yes], [0.5, 0.5], _).

test(ensemble_is_never_taken_for_one_component,
     [ forall(( example_model(tree, Single),
                model_components(Single, [Tree]),
                with_predictor(predictor([Tree, Tree], mean, [], most_probable), Model),
                operation(Model, Goal),
                Goal \= dt_size(_, _) )),
       error(domain_error(_, _), pydt(model, _)) ]) :-
    call(Goal).

% The excluded operations read only the labels that the leaves store.
test(unknown_decision_rule_raises,
     [ forall(( member(Counts, [tree, rules]),
                example_model(Counts, Known),
                model_components(Known, Components),
                with_predictor(predictor(Components, identity, [], least_cost), Model),
                operation(Model, Goal),
                \+ memberchk(Goal, [ dt_size(_, _), dt_print(_), dt_tree(_, _), dt_rules(_, _),
                                     dt_region(_, _, _) ]) )),
       error(domain_error(_, least_cost), _) ]) :-
    call(Goal).

test(path_keeps_tightest_conditions,
     Conditions == [size-at_most(3), color-equal(blue), size-above(1)]) :-
    empty_path(Path0),
    foldl(extend_path,
          [ size-at_most(7), color-other([red]), size-above(1), size-at_most(3),
            color-among([red, blue]) ],
          Path0, Path),
    path_conditions(Path, Conditions).

% Every sequence of three conditions on one attribute, on every value.
test(path_conditions_equal_their_conjunction,
     [ forall(( member(Name-Known-Values,
                       [ size-[at_most(1), above(1), at_most(2), above(0)]-[0, 1, 2, 3],
                         color-[equal(red), among([red, blue]), other([blue])]-[red, green, blue] ]),
                length(Sequence, 3),
                maplist(example_condition(Name, Known), Sequence) )) ]) :-
    empty_path(Empty),
    foldl(extend_path, Sequence, Empty, Path),
    path_conditions(Path, Conditions),
    forall(( Row = [] ; member(Value, Values), Row = [Name-Value] ),
           (   maplist(condition_holds(Row), Sequence)
           ->  maplist(condition_holds(Row), Conditions)
           ;   \+ maplist(condition_holds(Row), Conditions)
           )).

test(other_outcome_lists_only_few_reachable_values,
     all(Outcome == [other([green]), among([blue, 'a, b'])])) :-
    schema(schema([_, Color], _)),
    empty_path(Path0),
    extend_path(color-other([red]), Path0, Path),
    member(MaxCount, [1, 2]),
    list_reachable_outcome(Color, Path, MaxCount, other([green]), Outcome).

:- end_tests(model).
