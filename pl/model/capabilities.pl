:- module(pydt_capabilities, [model_has/2, must_support/3]).
:- set_module(base(pydt_prelude)).
:- use_module(fields).
:- use_module(kind).
:- use_module(node).

/** <module> What a model can do, and the error for an operation that it cannot */

%!  model_has(+Model, +Capability) is semidet.
%   Capability is one of kind.pl, if Model is a single component that has it, or one of these:
%
%     - `classes` or `regression`, for its task;
%     - `single_component` or `ensemble`;
%     - `additive`: it is an ensemble, and each tree tests an attribute of its own and no other;
%     - `averaging`: it is an ensemble whose output is the mean of its trees' own predictions;
%     - `log_odds`: it is an ensemble whose one score is the log odds of the second class;
%     - `guards`: it is an ensemble with at least one guard;
%     - `linear_leaves`: a leaf has an equation;
%     - `grouped_outputs`: it is neither an ensemble nor linear, so many rows share each output;
%     - `flat`: it tests only columns.
model_has(Model, classes) =>
    model_task(Model, classification).
model_has(Model, regression) =>
    model_task(Model, regression).
model_has(Model, single_component) =>
    model_combiner(Model, identity).
model_has(Model, ensemble) =>
    model_combiner(Model, sum(_, _, _)).
model_has(Model, additive) =>
    model_has(Model, ensemble),
    model_outlines(Model, Roots),
    (   Roots == []
    ->  model_metadata(Model, Metadata),
        memberchk(option(max_depth(1)), Metadata)
    ;   maplist(find_only_attribute, Roots, Names),
        is_set(Names)
    ).
model_has(Model, averaging) =>
    model_has(Model, ensemble),
    model_metadata(Model, Metadata),
    memberchk(option(algorithm(forest)), Metadata).
model_has(Model, log_odds) =>
    model_combiner(Model, sum(_, _, logistic)).
model_has(Model, guards) =>
    model_guards(Model, [_|_]).
model_has(Model, linear_leaves) =>
    model_has(Model, regression),
    model_has(Model, single_component),
    model_outlines(Model, [Root]),
    once(sub_node(leaf(_, _, linear(_, _, _), _), Root)).
model_has(Model, grouped_outputs) =>
    model_has(Model, single_component),
    \+ model_has(Model, linear_leaves).
model_has(Model, flat) =>
    \+ model_feature_source(Model, _).
model_has(Model, Capability) =>
    model_has(Model, single_component),
    model_components(Model, [Component]),
    call_kind(has_capability(Component, Capability)).

% A scorecard's bins record the target, which the trees of any other ensemble do not.
find_only_attribute(Root, Name) :-
    Root = split(Name, Statistics, _),
    Statistics \= weight(_),
    forall(sub_node(split(Tested, _, _), Root), Tested == Name).

%!  must_support(+Model, +Capability, +Operation:text) is det.
%   @error domain_error(Domain, Actual), naming Operation, unless Model has Capability.
must_support(Model, Capability, Operation) :-
    (   model_has(Model, Capability)
    ->  true
    ;   capability_requirement(Capability, Domain, Required),
        describe_model(Capability, Model, Actual, Text),
        throw_error(model, domain_error(Domain, Actual), "~w needs ~w; this model is ~w",
                    [Operation, Required, Text])
    ).

capability_requirement(single_component, single_component, "a single tree or rule list").
capability_requirement(classes, classifier, "a model of classes").
capability_requirement(regression, regression_model, "a regression model").
capability_requirement(ensemble, ensemble, "a forest or a boosted model").
capability_requirement(additive, additive_model, "boosting with max_depth=1").
capability_requirement(grouped_outputs, grouped_outputs, "a single tree without linear leaves").
capability_requirement(flat, flat_model, "a model that tests only columns").
capability_requirement(tree, tree_model, "a tree").
capability_requirement(first_match, rule_model, "a rule list, as learned with the option rules").

describe_model(Capability, Model, Actual, Text) :-
    (   Capability == flat
    ->  Actual = relational,
        Text = "relational: its tests are queries, whose results cannot be set one by one"
    ;   Capability == classes
    ->  Actual = regression,
        Text = "a regression model, which predicts a number"
    ;   Capability == regression
    ->  Actual = classification,
        Text = "a classifier"
    ;   model_has(Model, linear_leaves)
    ->  Actual = linear_leaves,
        Text = "a tree with linear leaves"
    ;   model_has(Model, single_component)
    ->  model_components(Model, [Component]),
        require_kind(Component, Kind, _, Text),
        (   Kind == rule_list -> Actual = rules ; Actual = Kind )
    ;   Actual = ensemble,
        (   Capability == additive -> Text = "an ensemble that is not additive"
        ;   Text = "an ensemble"
        )
    ).
