:- module(pydt_leaf_labelling, [create_labeller/3, extend_labeller/3, label_leaf/3]).
:- set_module(base(pydt_prelude)).
:- use_module('../data/schema').
:- use_module('../model/costs').
:- use_module('../model/distribution').
:- use_module('../model/estimation').
:- use_module('../criterion/criterion').

/** <module> The label that the model will give a node of a count tree, if that node is a leaf

With costs, a label depends on the smoothed output, and so on the node's ancestors, but not on how
the rest of the tree is pruned. A labeller holds what those ancestors contribute.
*/

%!  create_labeller(+Schema, +Settings:dict, -Labeller) is det.
%   Labeller is for the root.
create_labeller(Schema, Settings, Labeller) :-
    schema_classes(Schema, Classes),
    schema_target(Schema, Target),
    resolve_costs(Target, Settings.cost, Costs),
    (   Costs == []
    ->  Labeller = criterion(Settings.criterion, Classes)
    ;   create_decision_rule(Classes, Costs, Rule),
        Estimator = estimator(Classes, Settings.smoothing, Rule, derived),
        create_root_prior(Estimator, Prior),
        Labeller = min_cost(Estimator, Prior)
    ).

%!  extend_labeller(+Labeller0, +Weights:list(number), -Labeller) is det.
%   Labeller is for the children of the node of Labeller0, which has these class Weights.
extend_labeller(criterion(Criterion, Classes), _, criterion(Criterion, Classes)).
extend_labeller(min_cost(Estimator, Prior0), Weights, min_cost(Estimator, Prior)) :-
    extend_prior(Weights, Estimator, Prior0, Prior).

%!  label_leaf(+Labeller, +Weights:list(number), -Leaf) is det.
%   Leaf is leaf(Label, Weights). The sum of Weights must be positive.
label_leaf(criterion(Criterion, Classes), Weights, leaf(Label, Weights)) :-
    leaf_label(Criterion, Classes, Weights, Label).
label_leaf(min_cost(estimator(Classes, _, Rule, _), Prior), Weights, leaf(Label, Weights)) :-
    estimate_output(Classes, Weights, Prior, Output),
    apply_decision_rule(Rule, Classes, Output, Label).
