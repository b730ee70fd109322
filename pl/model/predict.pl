:- module(pydt_predict,
          [ predict_label/3, predict_output/3, predict_batch_labels/4, predict_batch_outputs/4,
            predict_unguarded_output/3, decide_label/3, decide_class_indices/3, route_row/5,
            reach_leaves/3
          ]).
:- set_module(base(pydt_prelude)).
:- use_module(combiner).
:- use_module(kind).
:- use_module(model).
:- autoload(guard, [create_adjustment/3, merge_guard_effects/3, select_row_guards/3]).
:- autoload(linear_output, [evaluate_linear/3]).
:- autoload(row_filter, [column_lookup/3, union_by_key/2]).

/** <module> Prediction, for one row or for a set of rows

A model's components give outputs, its combiner makes one output of them under its guards, and its
decision rule gives the label. A row is a list of Name-Value, without its missing and unseen values.
*/

:- meta_predicate route_row(+, +, 3, +, -).

%!  predict_label(+Model, +Row:list(pair), -Label) is det.
predict_label(Model, Row, Label) :-
    predict_output(Model, Row, Output),
    decide_label(Model, Output, Label).

%!  predict_output(+Model, +Row:list(pair), -Output:list(float)) is det.
%   Output has the probability of each class, in schema order, or only the predicted number.
predict_output(Model, Row, Output) :-
    (   model_guards(Model, [])
    ->  Adjustment = none
    ;   select_row_guards(Model, Row, Guards),
        merge_guard_effects(Guards, none, Effect),
        create_adjustment(Model, Effect, Adjustment)
    ),
    predict_adjusted_output(Model, Row, Adjustment, Output).

%!  predict_unguarded_output(+Model, +Row:list(pair), -Output:list(float)) is det.
%   As predict_output/3, if Model had no guards.
predict_unguarded_output(Model, Row, Output) :-
    predict_adjusted_output(Model, Row, none, Output).

predict_adjusted_output(Model, Row, Adjustment, Output) :-
    model_components(Model, Components),
    maplist(predict_component(Row), Components, Outputs),
    model_combiner(Model, Combiner),
    combine_outputs(Combiner, Adjustment, Outputs, Output).

predict_component(Row, Component, Output) :-
    reach_leaves(Component, Row, Reached),
    Reached = [reached(_, _, leaf(_, _, First, _))|Others],
    (   First = linear(_, _, _)
    ->  evaluate_linear(First, Row, Value),
        Output = [Value]
    ;   Others == []
    ->  Output = First
    ;   zero_vector(First, Zeros),
        foldl(add_leaf_output, Reached, Zeros, Output)
    ).

%!  reach_leaves(+Component, +Row:list(pair), -Reached:list) is det.
%   As route_row/5, for one Component and with no state.
reach_leaves(Component, Row, Reached) :-
    call_kind(route_component(Component, Row, pydt_predict:ignore_step, none, Reached)).

:- public ignore_step/3.
ignore_step(_, State, State).

add_leaf_output(reached(Fraction, _, leaf(_, _, Output, _)), Sums0, Sums) :-
    add_scaled_vector(Output, Fraction, Sums0, Sums).

%!  route_row(+Model, +Row:list(pair), :Visit, +State0, -Reached:list) is det.
%   Reached has reached(Fraction, State, Leaf) for each leaf that contributes to Row's output, from
%   left to right. State is from call(Visit, Step, State0, State) for each Step on the way to it:
%
%     - met(Condition): Row takes the branch with this Condition.
%     - missing(Condition): Row has no value for the split, and a fraction takes this branch.
%     - rejected(Conditions): the rule with these Conditions does not match.
%     - matched(Rule, Conditions): this Rule, rule(Number) or `default`, matches.
route_row(Model, Row, Visit, State0, Reached) :-
    model_component(Model, "an explanation", Component),
    call_kind(route_component(Component, Row, Visit, State0, Reached)).

%!  predict_batch_outputs(+Model, +Columns:list, +Rows, -Groups:list(pair)) is det.
%   Groups is a list of Output-Subset that partitions the bit set Rows. Columns has a column for
%   each attribute that Model tests, with that attribute's index and values.
predict_batch_outputs(Model, Columns, Rows, Groups) :-
    must_support(Model, grouped_outputs, "grouping rows by their output"),
    model_components(Model, [Component]),
    model_schema(Model, Schema),
    column_lookup(Schema, Columns, Lookup),
    call_kind(predict_rows(Component, Lookup, Rows, Groups)).

%!  predict_batch_labels(+Model, +Columns:list, +Rows, -Groups:list(pair)) is det.
%   Groups has ClassIndex-Subset for each label that some of the Rows get. ClassIndex is from 0.
predict_batch_labels(Model, Columns, Rows, Groups) :-
    predict_batch_outputs(Model, Columns, Rows, OutputGroups),
    pairs_keys_values(OutputGroups, Outputs, Subsets),
    decide_class_indices(Model, Outputs, Indices),
    pairs_keys_values(LabelGroups, Indices, Subsets),
    union_by_key(LabelGroups, Groups).

%!  decide_class_indices(+Model, +Outputs:list, -ClassIndices:list(nonneg)) is det.
%   As decide_label/3 for each of the Outputs, with the index of each label from 0.
decide_class_indices(Model, Outputs, ClassIndices) :-
    model_decision_rule(Model, DecisionRule),
    model_classes(Model, Classes),
    findall(Index, nth0(Index, Classes, _), Indices),
    maplist(apply_decision_rule(DecisionRule, Indices), Outputs, ClassIndices).

%!  decide_label(+Model, +Output:list(float), -Label) is det.
%   Label is what Model's decision rule gives for Output.
decide_label(Model, Output, Label) :-
    model_decision_rule(Model, DecisionRule),
    (   DecisionRule == value
    ->  Output = [Label]
    ;   model_classes(Model, Classes),
        apply_decision_rule(DecisionRule, Classes, Output, Label)
    ).
