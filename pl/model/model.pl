:- module(pydt_model,
          [ create_model/5, model_component/3, model_tree/3, model_count_tree/2, model_outline/2,
            model_size/2, model_size_unit/2, model_leaf/2, model_condition/3,
            model_training_weights/3, tested_attributes/2, map_model_conditions/3,
            map_model_splits/3, model_structure/2, model_test_importance/4,
            model_missing_strategy/2, tests_missing_values/1, model_thresholds/2, model_costs/2,
            model_smoothing/2, select_decision_rule/3, model_numbered_tree/3
          ]).
:- set_module(base(pydt_prelude)).
:- use_module('../data/schema').
:- use_module(kind).
:- autoload(costs, [create_decision_rule/3, scale_decision_rule/3]).
:- autoload(median_rule, [create_median_rule/4]).
:- reexport(capabilities).
:- reexport(condition).
:- reexport(distribution).
:- reexport(fields).
:- reexport(node).

/** <module> The model protocol

    model(Schema, predictor(Components, Combiner, Guards, DecisionRule), Metadata)

Each component, such as a tree or a rule list (kind.pl), maps a row to an *output*. The combiner
(combiner.pl) makes one output of theirs, which an ensemble's guards (guard.pl) may override, and
the decision rule maps that to a label (predict.pl).
In regression the output is [Number], and the decision rule `value` makes Number the label. Only
this directory depends on a model's kind: other code calls the operations, and asks model_has/2.

Metadata records how the model was made: smoothing(Strength); option(Option) for each option that
was given; weights(Type, RowCount) if the rows had weights; ignored(Names) for the table's other
columns; incomplete(Names) for the tested attributes that had missing values, if those take one
branch; training(Statistics) of all the rows, for an ensemble; and what each learner measured.
*/

:- meta_predicate
    map_model_conditions(2, +, -),
    map_model_splits(2, +, -),
    model_test_importance(+, 2, -, -).

%!  create_model(+Schema, +Counts, +Estimation:list, +Metadata:list, -Model) is det.
%   Model's outputs are estimated from Counts: tree(CountTree), as in node.pl; rule_list(Rules),
%   with each rule(Conditions, Label, Weights); or ensemble(Combiner, CountTrees). Estimation may
%   have smoothing(Strength), by default 0; costs(Costs) of costs.pl; decision(median(Order)) of
%   median_rule.pl; labels(given), to keep the labels in Counts, which either of those would replace
%   (estimation.pl); and for an ensemble, guards(Guards) of guard.pl.
create_model(Schema, Counts, Estimation, Metadata,
             model(Schema, Predictor, [smoothing(Smoothing)|Metadata])) :-
    select_decision_rule(Schema, Estimation, Selected),
    (   Counts = ensemble(sum(_, _, softmax), _), Selected = min_cost(_, _)
    ->  exact_tie_scale(Scale),
        scale_decision_rule(Scale, Selected, DecisionRule)
    ;   DecisionRule = Selected
    ),
    (   Counts = ensemble(Combiner, Trees)
    ->  maplist(tag_tree, Trees, Parts),
        (   memberchk(guards(Given), Estimation) -> maplist(convert_bounds, Given, Guards)
        ;   Guards = []
        )
    ;   Combiner-Parts-Guards = identity-[Counts]-[]
    ),
    (   Combiner == identity, DecisionRule \== value
    ->  schema_classes(Schema, Classes),
        (   memberchk(smoothing(Smoothing), Estimation) -> true ; Smoothing = 0 ),
        (   DecisionRule == most_probable -> Labels = given
        ;   memberchk(labels(Labels), Estimation) -> true
        ;   Labels = derived
        ),
        Estimator = estimator(Classes, Smoothing, DecisionRule, Labels)
    ;   Estimator-Smoothing = given-0
    ),
    maplist(create_component(Estimator), Parts, Components),
    Predictor = predictor(Components, Combiner, Guards, DecisionRule).

%!  select_decision_rule(+Schema, +Estimation:list, -DecisionRule) is det.
%   DecisionRule is that of a model which is created with this Estimation, up to a scale.
select_decision_rule(Schema, Estimation, DecisionRule) :-
    (   schema_task(Schema, regression)
    ->  DecisionRule = value
    ;   schema_classes(Schema, Classes),
        (   memberchk(costs(Costs), Estimation) -> true ; Costs = [] ),
        (   memberchk(decision(median(Order)), Estimation)
        ->  create_median_rule(Classes, Order, Costs, DecisionRule)
        ;   Costs == []
        ->  DecisionRule = most_probable
        ;   create_decision_rule(Classes, Costs, DecisionRule)
        )
    ).

% A clamped output is a bound itself, so it must be a float.
convert_bounds(guard(Conditions, Effect0, Number), guard(Conditions, Effect, Number)) :-
    (   Effect0 = clamp(Low0, High0)
    ->  maplist(convert_to_float, [Low0, High0], [Low, High]),
        Effect = clamp(Low, High)
    ;   Effect = Effect0
    ).

convert_to_float(Number, Float) :-
    (   float(Number) -> Float = Number ; Float is float(Number) ).

tag_tree(Tree, tree(Tree)).

create_component(Estimator, Counts, Component) :-
    call_kind(estimate_outputs(Counts, Estimator, Component)).

%!  model_costs(+Model, -Costs:list(pair)) is det.
%   Model's labels minimise these Costs (costs.pl), which are [] if every error costs 1.
model_costs(Model, Costs) :-
    model_decision_rule(Model, DecisionRule),
    decision_costs(DecisionRule, Costs).

%!  model_smoothing(+Model, -Strength:number) is det.
%   Model's outputs were smoothed with this Strength (estimation.pl).
model_smoothing(model(_, _, Metadata), Strength) :-
    (   memberchk(smoothing(Recorded), Metadata) -> Strength = Recorded ; Strength = 0 ).

%!  model_component(+Model, +Operation:text, -Component) is det.
%   Component alone gives Model's output. Operation names the caller in the error if there is none.
model_component(Model, Operation, Component) :-
    must_support(Model, single_component, Operation),
    model_components(Model, [Component]).

%!  model_missing_strategy(+Model, ?Strategy:oneof([fractional,branch,no_match])) is semidet.
%   A missing value takes every branch with a fraction of its weight, takes the one branch whose
%   outcome says so, or meets only the conditions of rules that say so.
%   @error existence_error(model_operation, missing_strategy/2) if a component has any other, for
%   which proofs and exports would be wrong.
model_missing_strategy(Model, Strategy) :-
    (   model_has(Model, single_component), model_has(Model, classes)
    ->  model_components(Model, [Component]),
        call_kind(missing_strategy(Component, Declared))
    ;   Declared = branch
    ),
    (   memberchk(Declared, [fractional, branch, no_match])
    ->  Strategy = Declared
    ;   throw_error(model, existence_error(model_operation, missing_strategy/2),
                    "the missing-value strategy ~q is not supported", [Declared])
    ).

%!  tests_missing_values(+Model) is semidet.
%   Model's conditions can select a missing value, so the regions that describe Model include one.
tests_missing_values(Model) :-
    (   model_missing_strategy(Model, no_match)
    ->  once(( model_condition(Model, _, Outcome), takes_missing(Outcome) ))
    ;   model_missing_strategy(Model, branch)
    ).

%!  model_tree(+Model, +Operation:text, -Root) is det.
%   Root is Model's tree, as in node.pl. Operation names the caller in the error if there is none.
model_tree(Model, Operation, Root) :-
    must_support(Model, tree, Operation),
    model_component(Model, Operation, Component),
    call_kind(component_outline(Component, Root)).

%!  model_numbered_tree(+Model, +Number, -Root) is det.
%   Root is the tree of an ensemble that the option tree(Number) selects, from 1.
%   @error domain_error(tree_number, Number) if Model has no such tree.
model_numbered_tree(Model, Number, Root) :-
    must_support(Model, ensemble, "the option tree"),
    model_outlines(Model, Roots),
    length(Roots, Count),
    (   integer(Number), between(1, Count, Number)
    ->  nth1(Number, Roots, Root)
    ;   throw_error(option, domain_error(tree_number, Number),
                    "tree must be from 1 to the model's tree count, ~d, not ~q", [Count, Number])
    ).

%!  model_count_tree(+Model, -CountTree) is det.
%   CountTree is the tree that Model was created from.
model_count_tree(Model, CountTree) :-
    model_tree(Model, "pruning", Root),
    node_counts(Root, CountTree).

%!  model_outline(+Model, -Outline) is det.
%   Outline is Model as the nested decisions of node.pl, which text, diagrams and exports render.
model_outline(Model, Outline) :-
    model_component(Model, "printing or exporting", Component),
    call_kind(component_outline(Component, Outline)).

%!  model_size(+Model, -Size:nonneg) is det.
%   Size counts the leaves as count_reached_leaves/2 does, or the rules before the default.
model_size(Model, Size) :-
    findall(Count,
            ( member_component(Model, Component), call_kind(component_size(Component, Count)) ),
            Counts),
    sum_list(Counts, Size).

member_component(Model, Component) :-
    model_components(Model, Components),
    member(Component, Components).

%!  model_size_unit(+Model, -Nouns:pair) is det.
%   Nouns is Singular-Plural for what model_size/2 counts, such as leaf-leaves.
model_size_unit(Model, Nouns) :-
    (   model_components(Model, [Component|_])
    ->  call_kind(size_unit(Component, Nouns))
    ;   Nouns = leaf-leaves
    ).

%!  model_leaf(+Model, -Leaf) is nondet.
%   Leaf is each leaf or rule consequent of Model, from left to right.
model_leaf(Model, Leaf) :-
    Leaf = leaf(_, _, _, _),
    model_node(Model, Leaf).

%!  model_training_weights(+Model, -Correct:number, -Total:number) is det.
%   Of the Total training weight at Model's leaves, Correct has the label of its leaf.
model_training_weights(Model, Correct, Total) :-
    model_classes(Model, Classes),
    findall(LeafCorrect-Weight,
            ( model_leaf(Model, Leaf),
              leaf_correct_weight(Classes, Leaf, LeafCorrect),
              node_weight(Leaf, Weight) ),
            Pairs),
    pairs_keys_values(Pairs, CorrectWeights, Weights),
    maplist(sum_list, [CorrectWeights, Weights], [Correct, Total]).

%!  model_test_importance(+Model, :Impurity, -Name, -Importance:number) is nondet.
%   One test of the attribute Name has this unnormalised Importance, where call(Impurity, Weights,
%   Value) gives the impurity of a node's class Weights. Regression models and ensembles use the
%   variance of their outputs instead, and linear leaves what the learner recorded for their terms.
model_test_importance(Model, _, Name, Importance) :-
    model_metadata(Model, Metadata),
    member(term_importance(Name, Importance), Metadata),
    atom(Name), float(Importance), Importance >= 0.
model_test_importance(Model, ClassImpurity, Name, Importance) :-
    (   model_has(Model, single_component), model_has(Model, classes)
    ->  Impurity = ClassImpurity
    ;   Impurity = variance
    ),
    member_component(Model, Component),
    call_kind(test_importance(Component, Impurity, Name, Importance)).

%!  model_condition(+Model, ?Name, ?Outcome) is nondet.
%   Name-Outcome is a condition on a branch, a rule or a guard of Model.
model_condition(Model, Name, Outcome) :-
    model_node(Model, Node),
    node_condition(Node, Name, Outcome).
model_condition(Model, Name, Outcome) :-
    model_guards(Model, Guards),
    member(guard(Conditions, _, _), Guards),
    member(Name-Outcome, Conditions).

%!  model_thresholds(+Model, -Pairs:list(pair)) is det.
%   Pairs has Name-Thresholds for each tested attribute, ascending; a nominal one has none.
model_thresholds(Model, Pairs) :-
    findall(Name-Outcome, model_condition(Model, Name, Outcome), Conditions),
    sort(Conditions, Distinct),
    group_pairs_by_key(Distinct, Groups),
    maplist(collect_thresholds, Groups, Pairs).

collect_thresholds(Name-Outcomes, Name-Thresholds) :-
    convlist(outcome_threshold, Outcomes, Unsorted),
    sort(Unsorted, Thresholds).

model_node(Model, Node) :-
    member_component(Model, Component),
    call_kind(component_outline(Component, Outline)),
    sub_node(Node, Outline).

%!  tested_attributes(+Model, -Attributes:list) is det.
%   Attributes are those that a condition of Model names, in schema order.
tested_attributes(Model, Tested) :-
    findall(Name, model_condition(Model, Name, _), Names),
    sort(Names, Distinct),
    value_codes(Distinct, Lookup),
    model_schema(Model, Schema),
    schema_attributes(Schema, Attributes),
    include(has_name_in(Lookup), Attributes, Tested).

has_name_in(Lookup, Attribute) :-
    attribute_name(Attribute, Name),
    has_code(Lookup, Name).

%!  map_model_conditions(:Map, +Model0, -Model) is det.
%   Model has Condition for each Condition0 of Model0, by call(Map, Condition0, Condition). The
%   conditions of one split must keep a common name.
map_model_conditions(Map, Model0, Model) :-
    map_components(map_conditions, Map, Model0, Mapped),
    Mapped = model(Schema, predictor(Components, Combiner, Guards0, Rule), Metadata),
    maplist(map_guard_conditions(Map), Guards0, Guards),
    Model = model(Schema, predictor(Components, Combiner, Guards, Rule), Metadata).

map_guard_conditions(Map, guard(Conditions0, Effect, Number), guard(Conditions, Effect, Number)) :-
    maplist(Map, Conditions0, Conditions).

%!  map_model_splits(:Map, +Model0, -Model) is det.
%   Model has Split for each Split0 of Model0, by call(Map, Split0, Split), from the leaves up.
map_model_splits(Map, Model0, Model) :-
    map_components(map_splits, Map, Model0, Model).

% Replaces each component by call_kind(Operation(Component0, Map, Component)).
map_components(Operation, Map,
               model(Schema, predictor(Components0, Combiner, Guards, Rule), Metadata),
               model(Schema, predictor(Components, Combiner, Guards, Rule), Metadata)) :-
    maplist(map_component(Operation, Map), Components0, Components).

map_component(Operation, Map, Component0, Component) :-
    Goal =.. [Operation, Component0, Map, Component],
    call_kind(Goal).

%!  model_structure(+Model, -Structure) is det.
%   Models with the same classes and identical Structures give every row the same label.
model_structure(Model, predictor(Structures, Combiner, Regions, DecisionRule)) :-
    Model = model(_, predictor(Components, Combiner, Guards, DecisionRule), _),
    findall(Conditions-Effect, member(guard(Conditions, Effect, _), Guards), Unsorted),
    sort(Unsorted, Regions),
    maplist(get_component_structure, Components, Structures).

get_component_structure(Component, Structure) :-
    call_kind(component_structure(Component, Structure)).
