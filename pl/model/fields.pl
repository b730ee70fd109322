:- module(pydt_fields,
          [ must_be_model/1, is_model/1, model_schema/2, model_classes/2, model_metadata/2,
            model_with_metadata/3, model_with_schema/3, model_weight_type/3,
            model_feature_source/2, model_components/2, model_combiner/2, model_decision_rule/2,
            model_task/2, model_outlines/2, model_tree_count/2, model_policy/2, model_guards/2,
            model_median_order/2
          ]).
:- set_module(base(pydt_prelude)).
:- use_module('../data/schema').
:- use_module(kind).

/** <module> The fields of the model term, which model.pl describes */

%!  is_model(@Term) is semidet.
is_model(Term) :-
    subsumes_term(model(schema(_, _), predictor(_, _, _, _), _), Term).

%!  must_be_model(@Term) is det.
%   @error type_error(model, Term)
must_be_model(Term) :-
    (   is_model(Term)
    ->  true
    ;   throw_error(model, type_error(model, Term), "expected a model, as from dt_learn/3, not ~W",
                    [Term, [quoted(true), max_depth(4)]])
    ).

%!  model_schema(+Model, -Schema) is det.
model_schema(model(Schema, _, _), Schema).

%!  model_with_schema(+Model0, +Schema, -Model) is det.
model_with_schema(model(_, Predictor, Metadata), Schema, model(Schema, Predictor, Metadata)).

%!  model_task(+Model, ?Task:oneof([classification,regression])) is semidet.
model_task(model(Schema, _, _), Task) :-
    schema_task(Schema, Task).

%!  model_classes(+Model, -Classes:list) is det.
model_classes(model(Schema, _, _), Classes) :-
    schema_classes(Schema, Classes).

%!  model_metadata(+Model, -Metadata:list) is det.
model_metadata(model(_, _, Metadata), Metadata).

%!  model_with_metadata(+Model0, +Metadata:list, -Model) is det.
model_with_metadata(model(Schema, Predictor, _), Metadata, model(Schema, Predictor, Metadata)).

%!  model_weight_type(+Model, -Type:oneof([frequency,relative]), -RowCount:integer) is semidet.
%   Model was learned from RowCount rows that had weights of this Type.
model_weight_type(model(_, _, Metadata), Type, RowCount) :-
    memberchk(weights(Type, RowCount), Metadata),
    memberchk(Type, [frequency, relative]),
    integer(RowCount).

%!  model_feature_source(+Model, -Source) is semidet.
%   Model is relational: some attributes are derived from Source, such as related tables.
model_feature_source(model(_, _, Metadata), Source) :-
    memberchk(relational(Source), Metadata).

%!  model_policy(+Model, -Terms:list) is semidet.
%   Model was learned under the policy that has these statements.
model_policy(model(_, _, Metadata), Terms) :-
    memberchk(policy(Terms), Metadata),
    is_list(Terms).

%!  model_components(+Model, -Components:list) is det.
model_components(model(_, predictor(Components, _, _, _), _), Components).

%!  model_combiner(+Model, -Combiner) is det.
model_combiner(model(_, predictor(_, Combiner, _, _), _), Combiner).

%!  model_guards(+Model, -Guards:list) is det.
%   Guards, as in guard.pl, is [] unless Model is an ensemble.
model_guards(model(_, predictor(_, _, Guards, _), _), Guards).

%!  model_decision_rule(+Model, -DecisionRule) is det.
model_decision_rule(model(_, predictor(_, _, _, DecisionRule), _), DecisionRule).

%!  model_median_order(+Model, -Order:list) is semidet.
%   Model predicts the median of its classes in this Order (median_rule.pl).
model_median_order(Model, Order) :-
    model_decision_rule(Model, median(Order, _, _)).

%!  model_outlines(+Model, -Outlines:list) is det.
%   As model_outline/2, for each component.
model_outlines(Model, Outlines) :-
    model_components(Model, Components),
    maplist(get_outline, Components, Outlines).

get_outline(Component, Outline) :-
    call_kind(component_outline(Component, Outline)).

%!  model_tree_count(+Model, -Count:nonneg) is det.
%   Count is the number of components of Model that are trees.
model_tree_count(Model, Count) :-
    model_components(Model, Components),
    include(is_tree_component, Components, Trees),
    length(Trees, Count).

is_tree_component(Component) :-
    call_kind(has_capability(Component, tree)).
