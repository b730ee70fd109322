:- module(pydt_ordered_decision, [add_policy_estimation/4, must_support_costs/2]).
:- set_module(base(pydt_prelude)).
:- use_module('../data/table').
:- use_module('../tree/options').
:- autoload('../model/guard_validation', [find_cheapest_forbidden/5]).
:- autoload('../model/model', [select_decision_rule/3]).
:- autoload('../policy/directions', [throw_unsupported/3]).
:- autoload('../reason/check/ensemble_certificate', [preserves_class_order/4]).

/** <module> The decision rule of an ensemble whose policy orders three or more classes

Monotone trees do not suffice for a monotone label, except with two classes.

  - In a forest, probability moves only to higher classes. The most probable class may still fall,
    but the median (median_rule.pl) cannot.
  - Under softmax, the ratio of a higher class's probability to a lower one's never falls. The class
    of least expected cost is then monotone if the costs are *single-crossing*: of two predictions,
    the higher is the cheaper only for actual classes above all those for which the lower is.
*/

%!  add_policy_estimation(+Table, +Settings:dict, +Estimation0:list, -Estimation:list) is det.
%   Estimation, for create_model/5, also has the guards of any policy of Table, and any decision
%   rule that it requires.
add_policy_estimation(Table, Settings, Estimation0, [guards(Guards)|Estimation]) :-
    (   table_constraints(Table, Constraints) -> Guards = Constraints.guards ; Guards = [] ),
    (   get_dict(algorithm, Settings, forest), find_class_order(Table, Order, _)
    ->  Estimation = [decision(median(Order))|Estimation0]
    ;   Estimation = Estimation0
    ).

% The statement Term puts the classes in this Order or in its reverse.
find_class_order(Table, Order, Term) :-
    table_constraints(Table, Constraints),
    _{ranking: Ranking, directions: [_|_], goals: Goals} :< Constraints,
    Ranking = [_, _, _|_],
    append(Ranking, Order),
    memberchk(_-goal(Term, monotone(_, _, _), _), Goals).

%!  must_support_costs(+Table, +Settings:dict) is det.
%   @error domain_error(supported_policy, _) if the costs in Settings could make the label of the
%   ensemble fall along a direction of Table, or make it a class that a guard forbids.
must_support_costs(Table, Settings) :-
    table_schema(Table, Schema),
    settings_estimation(Schema, Settings, Configured),
    (   table_constraints(Table, Constraints),
        memberchk(costs([_|_]), Configured)
    ->  add_policy_estimation(Table, Settings, Configured, Estimation),
        select_decision_rule(Schema, Estimation, Rule),
        schema_classes(Schema, Classes),
        forall(find_class_order(Table, Order, Term), must_keep_order(Rule, Classes, Order, Term)),
        must_avoid_forbidden(Rule, Classes, Constraints)
    ;   true
    ).

must_keep_order(median(_, Costs, _), _, Order, Term) =>
    (   member((Actual:Predicted)-_, Costs),
        \+ nextto(Actual, Predicted, Order),
        \+ nextto(Predicted, Actual, Order)
    ->  throw_unsupported([Term],
                          "a forest of ordered classes adds up the costs of errors between \c
                           adjacent classes, so cost cannot be given for ~w:~w; give it for a \c
                           class or for two adjacent classes, or use the algorithm boosting",
                          [Actual, Predicted])
    ;   true
    ).
must_keep_order(Rule, Classes, Order, Term) =>
    (   preserves_class_order(softmax, Classes, Rule, Order)
    ->  true
    ;   throw_unsupported([Term],
                          "with these pair costs, the cheapest prediction can fall as probability \c
                           moves to a higher class; give a cost for each class, or pair costs \c
                           that do not fall with the distance between the two classes", [])
    ).

must_avoid_forbidden(Rule, Classes, Constraints) :-
    _{guards: Guards, goals: Goals} :< Constraints,
    (   find_cheapest_forbidden(Classes, Rule, Guards, guard(_, _, Number), Class)
    ->  memberchk(Number-goal(Term, _, _), Goals),
        throw_unsupported([Term],
                          "an ensemble gives ~w probability 0 there, yet these costs can make it \c
                           the cheapest prediction; raise the costs of predicting ~w, give a cost \c
                           for each class instead of for pairs, or learn a single tree",
                          [Class, Class])
    ;   true
    ).
