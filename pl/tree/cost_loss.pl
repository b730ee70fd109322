:- module(pydt_cost_loss, [create_cost_loss/3, evaluate_leaf_cost/5, describe_leaf_cost/4]).
:- set_module(base(pydt_prelude)).
:- set_prolog_flag(optimise, true).
:- use_module('../model/costs').
:- use_module('../model/distribution').

/** <module> Misclassification cost as the loss that collapsing and pruning minimise

    cost_loss(Multipliers, DecisionRule, PriorCosts)

Costs are applied to a leaf's class counts, so rows keep their weights and splits are selected as
without costs. Each list has an element for each class, in units of the smallest cost. A multiplier
is the default cost of an error on a row of its class. DecisionRule (distribution.pl) scores what a
label saves on those defaults. A prior cost is that of a label on a prior of equal class weights.
*/

prior_weight(2.0).          % in rows; for two classes this is Laplace's correction

%!  create_cost_loss(+Classes:list, +Costs:list(pair), -CostLoss) is det.
%   Costs are from resolve_costs/3, and not empty.
create_cost_loss(Classes, Costs, cost_loss(Multipliers, Rule, PriorCosts)) :-
    create_decision_rule(Classes, Costs, Rule),
    decision_coefficients(Rule, Coefficients),
    findall(Factor, ( nth0(Index, Coefficients, Terms), memberchk(Index-Factor, Terms) ),
            Multipliers),
    compute_class_prior(Classes, ClassPrior),
    findall(ClassPrior, member(_, Classes), Prior),
    compute_label_costs(Multipliers, Rule, Prior, PriorCosts).

compute_class_prior(Classes, ClassPrior) :-
    prior_weight(PriorWeight),
    length(Classes, ClassCount),
    ClassPrior is PriorWeight/ClassCount.

% LabelCosts has, for each class, the cost of predicting it for rows with these class Weights.
compute_label_costs(Multipliers, Rule, Weights, LabelCosts) :-
    dot_product(Multipliers, Weights, DefaultCost),
    decision_scores(Rule, Weights, Savings),
    maplist(subtract_saving(DefaultCost), Savings, LabelCosts).

subtract_saving(DefaultCost, Saving, Cost) :-
    Cost is max(0.0, DefaultCost - Saving).

%!  evaluate_leaf_cost(+Settings:dict, +Weight, +Weights:list(number), -Loss, -Estimate) is det.
%   As evaluate_leaf/5, for class Weights that sum to Weight, and Settings that have a `cost_loss`.
%   Loss is the least training cost of any label.
evaluate_leaf_cost(Settings, Weight, Weights, Loss, Estimate) :-
    get_dict(cost_loss, Settings, cost_loss(Multipliers, Rule, _)),
    compute_label_costs(Multipliers, Rule, Weights, Costs),
    min_list(Costs, Loss),
    (   get_dict(pruner, Settings, none)
    ->  Estimate = Loss
    ;   estimate_cost(Settings, Weight, Weights, Costs, leaf_cost(_, _, _, _, _, Estimate))
    ).

%!  describe_leaf_cost(+Settings:dict, +Weight:number, +Weights:list(number), -LeafCost) is det.
%   LeafCost is leaf_cost(LabelIndex, Errors, EstimatedErrors, Cost, MeanCost, Estimate), for the
%   label that costs least on Weights plus the prior. Estimate is its training Cost, plus the
%   MeanCost of an error for each error that the pruner of Settings expects beyond the Errors.
describe_leaf_cost(Settings, Weight, Weights, LeafCost) :-
    get_dict(cost_loss, Settings, cost_loss(Multipliers, Rule, _)),
    compute_label_costs(Multipliers, Rule, Weights, Costs),
    estimate_cost(Settings, Weight, Weights, Costs, LeafCost).

estimate_cost(Settings, Weight, Weights, Costs,
              leaf_cost(Index, Errors, EstimatedErrors, Cost, MeanCost, Estimate)) :-
    _{cost_loss: cost_loss(_, _, PriorCosts), pruner: Pruner} :< Settings,
    add_scaled_vector(PriorCosts, 1, Costs, PosteriorCosts),
    min_list(PosteriorCosts, PosteriorCost),
    once(nth0(Index, PosteriorCosts, PosteriorCost)),
    nth0(Index, Costs, Cost),
    nth0(Index, Weights, Correct),
    Errors is max(0, Weight - Correct),
    Pruner:estimate_loss(Settings, Weight, Errors, EstimatedErrors),
    prior_weight(PriorWeight),
    compute_class_prior(Weights, ClassPrior),
    PosteriorErrors is Errors + PriorWeight - ClassPrior,
    (   PosteriorErrors > 0 -> MeanCost is PosteriorCost/PosteriorErrors ; MeanCost = 0.0 ),
    Estimate is Cost + MeanCost*(EstimatedErrors - Errors).
