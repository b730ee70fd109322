:- module(pydt_median_rule, [create_median_rule/4]).
:- set_module(base(pydt_prelude)).
:- use_module(costs, [misclassification_cost/4]).
:- use_module(distribution, [exact_tie_scale/1]).

/** <module> The decision rule that predicts the median of ordered classes

The median minimises the expected number of steps between the actual and the predicted class, so its
scores are linear in the probabilities, as those of costs are. With costs, each step has the cost of
that error between two adjacent classes. Unlike the most probable class, the result never falls when
probability moves to a higher class.
*/

%!  create_median_rule(+Classes:list, +Order:list, +Costs:list(pair), -DecisionRule) is det.
%   DecisionRule (distribution.pl) predicts the median. Order is a permutation of Classes.
create_median_rule(Classes, Order, Costs, median(Order, Costs, Coefficients)) :-
    aggregate_all(max(Cost),
                  ( ( nextto(From, To, Order) ; nextto(To, From, Order) ),
                    misclassification_cost(Costs, From, To, Cost) ),
                  MaxCost),
    exact_tie_scale(MaxScore),
    (   MaxCost > 0 -> Scale is MaxScore/MaxCost ; Scale = MaxScore ),
    maplist(list_score_terms(Classes, Order, Costs-Scale), Classes, Coefficients).

list_score_terms(Classes, Order, Costs-Scale, Predicted, Terms) :-
    findall(Index-Factor,
            ( nth0(Index, Classes, Actual),
              aggregate_all(sum(Cost),
                            ( step_between(Order, Actual, Predicted, From-To),
                              misclassification_cost(Costs, From, To, Cost) ),
                            Total),
              Total > 0,
              Factor is -Scale*Total ),
            Terms).

% From-To is each step between adjacent classes on the way from Actual to Predicted.
step_between(Order, Actual, Predicted, From-To) :-
    reverse(Order, Reversed),
    member(Direction, [Order, Reversed]),
    append(_, [Actual|Following], Direction),
    append(Between, [Predicted|_], Following),
    append([Actual|Between], [Predicted], Path),
    nextto(From, To, Path).
