:- module(pydt_costs,
          [ resolve_class/4, resolve_costs/3, are_valid_costs/2, misclassification_cost/4,
            mean_error_costs/3, create_decision_rule/3, scale_decision_rule/3
          ]).
:- set_module(base(pydt_prelude)).
:- use_module('../data/schema').
:- use_module('../data/value').
:- autoload('../util/option_parser', [option_value_text/2]).
:- autoload('../data/categories', [match_category/3]).

/** <module> Misclassification costs, and the decision rule of least expected cost

Costs is a sorted list with Actual-Cost for every error on a row of class Actual, and
(Actual:Predicted)-Cost for one error, which takes precedence. Any other error costs 1.
*/

% Beyond this ratio of two costs, the rounding of a score would approach the tie tolerance.
max_cost_ratio(1_000_000).
cost_limit(1.0e15).             % exclusive

%!  resolve_class(+Target, +OptionName:atom, +Term, -Class) is det.
%   Class is the encoded value of Target that Term matches, as an input would match a category.
%   @error domain_error(OptionName, Term), with a message that lists the classes.
resolve_class(Target, OptionName, Term, Class) :-
    (   match_category(Target, Term, Matched)
    ->  Class = Matched
    ;   Target = attribute(Name, Type, values(Classes), _),
        maplist(value_text(Type), Classes, Texts),
        abbreviate_list(Texts, ClassesText),
        throw_error(option, domain_error(OptionName, Term),
                    "~w must name a class of ~w, not ~W; the classes are: ~w",
                    [OptionName, Name, Term, [quoted(true), max_depth(6)], ClassesText])
    ).

%!  resolve_costs(+Target, +Entries, -Costs:list(pair)) is det.
%   Entries is the value of the option `cost`: `none`, or a list of Actual=Cost and
%   Actual:Predicted=Cost. An atom that is not a class may be the text 'Actual:Predicted'.
%   @error domain_error(cost, _) for an invalid entry, or two entries for one error.
resolve_costs(Target, Entries, Costs) :-
    (   Entries == none
    ->  Costs = []
    ;   maplist(resolve_entry(Target), Entries, Unsorted),
        keysort(Unsorted, Costs),
        attribute_values(Target, Classes),
        (   find_cost_error(Classes, Costs, Message)
        ->  throw_error(option, domain_error(cost, Entries), "cost ~s", [Message])
        ;   true
        )
    ).

resolve_entry(Target, Entry, Key-Cost) :-
    (   ground(Entry), Entry = (Term=Cost)
    ->  (   split_class_pair(Target, Term, ActualTerm, PredictedTerm)
        ->  maplist(resolve_class(Target, cost), [ActualTerm, PredictedTerm], [Actual, Predicted]),
            Key = Actual:Predicted
        ;   resolve_class(Target, cost, Term, Key)
        )
    ;   throw_error(option, domain_error(cost, Entry),
                    "cost must list Class=Cost or Actual:Predicted=Cost, not ~q", [Entry])
    ).

% Class names may have colons of their own, so a colon between two classes is preferred.
split_class_pair(_, Actual:Predicted, Actual, Predicted).
split_class_pair(Target, Text, Actual, Predicted) :-
    atom(Text),
    \+ match_category(Target, Text, _),
    (   split_at_colon(Text, Actual, Predicted),
        match_category(Target, Actual, _),
        match_category(Target, Predicted, _)
    ;   split_at_colon(Text, Actual, Predicted)
    ).

split_at_colon(Text, Before, After) :-
    sub_atom(Text, BeforeLength, 1, AfterLength, :),
    sub_atom(Text, 0, BeforeLength, _, Before),
    sub_atom(Text, _, AfterLength, 0, After).

%!  are_valid_costs(+Classes:list, @Costs) is semidet.
%   Costs, a ground term from a file, could have come from resolve_costs/3.
are_valid_costs(Classes, Costs) :-
    is_list(Costs),
    forall(member(Entry, Costs), ( Entry = Key-_, is_cost_key(Classes, Key) )),
    msort(Costs, Costs),
    \+ find_cost_error(Classes, Costs, _).

is_cost_key(Classes, Key) :-
    (   Key = Actual:Predicted -> subset([Actual, Predicted], Classes) ; memberchk(Key, Classes) ).

% Message completes a sentence that starts with the name of the option.
find_cost_error(Classes, Costs, Message) :-
    once(cost_error(Classes, Costs, Format, Arguments)),
    format(string(Message), Format, Arguments).

cost_error(_, Costs, "must be less than ~g, not ~w", [Limit, Cost]) :-
    member(_-Cost, Costs),
    cost_limit(Limit),
    number(Cost), Cost >= Limit, Cost < inf.
cost_error(_, Costs, "must be ~w, not ~s", [Expected, Text]) :-
    member(Key-Cost, Costs),
    (   Key = _:_
    ->  Expected = "a finite number, 0 or more",
        \+ ( is_finite_number(Cost), Cost >= 0 )
    ;   Expected = "a finite positive number",
        \+ ( is_finite_number(Cost), Cost > 0 )
    ),
    option_value_text(Cost, Text).
cost_error(_, Costs, "cannot be given for ~w:~w, which is a correct prediction", [Class, Class]) :-
    member((Class:Class)-_, Costs).
cost_error(_, Costs, "cannot be given twice for ~w", [Key]) :-
    nextto(Key-_, Key-_, Costs).
cost_error(Classes, Costs, "must be at most ~D times any other positive cost, but the costs \c
                            range from ~w to ~w", [MaxRatio, Min, Max]) :-
    compute_cost_range(Classes, Costs, Min, Max),
    max_cost_ratio(MaxRatio),
    Max/MaxRatio > Min.

is_finite_number(Cost) :-
    once(( integer(Cost) ; float(Cost) )),
    abs(Cost) < inf.

% Min and Max bound the positive costs, which include the default of each class.
compute_cost_range(Classes, Costs, Min, Max) :-
    findall(Cost,
            (   member(Class, Classes), class_cost(Costs, Class, Cost)
            ;   member((_:_)-Cost, Costs), Cost > 0
            ),
            Positive),
    min_list(Positive, Min),
    max_list(Positive, Max).

class_cost(Costs, Class, Cost) :-
    (   memberchk(Class-Given, Costs) -> Cost = Given ; Cost = 1 ).

%!  misclassification_cost(+Costs:list(pair), +Actual, +Predicted, -Cost:number) is det.
%   Cost is that of predicting the class Predicted for a row of class Actual.
misclassification_cost(Costs, Actual, Predicted, Cost) :-
    (   Actual == Predicted
    ->  Cost = 0
    ;   memberchk((Actual:Predicted)-Given, Costs)
    ->  Cost = Given
    ;   class_cost(Costs, Actual, Cost)
    ).

%!  mean_error_costs(+Classes:list, +Costs:list(pair), -MeanCosts:list(float)) is det.
%   MeanCosts has, for each class, the mean cost of predicting each of the others for its rows.
mean_error_costs(Classes, Costs, MeanCosts) :-
    length(Classes, Count),
    findall(Mean,
            ( member(Actual, Classes),
              class_cost(Costs, Actual, Default),
              aggregate_all(sum(Cost - Default), member((Actual:_)-Cost, Costs), Excess),
              Mean is Default + Excess/max(1.0, Count - 1) ),
            MeanCosts).

%!  create_decision_rule(+Classes:list, +Costs:list(pair), -DecisionRule) is det.
%   DecisionRule (distribution.pl) predicts the class of least expected cost. A class's score is the
%   expected saving of predicting it, against each actual class's default cost and in units of the
%   smallest cost. So costs without pairs give one multiplier for each class, and not a matrix.
create_decision_rule(Classes, Costs, DecisionRule) :-
    (   Costs == []
    ->  DecisionRule = most_probable
    ;   compute_cost_range(Classes, Costs, Unit, _),
        findall(Terms,
                ( nth0(Index, Classes, Class),
                  findall(Term, score_term(Classes-Costs, Unit, Index-Class, Term), Terms) ),
                Coefficients),
        DecisionRule = min_cost(Costs, Coefficients)
    ).

%!  scale_decision_rule(+Scale:float, +DecisionRule0, -DecisionRule) is det.
%   DecisionRule has the scores of the min_cost/2 DecisionRule0 times Scale.
scale_decision_rule(Scale, min_cost(Costs, Coefficients0), min_cost(Costs, Coefficients)) :-
    maplist(maplist(scale_term(Scale)), Coefficients0, Coefficients).

scale_term(Scale, Index-Factor0, Index-Factor) :-
    Factor is Scale*Factor0.

% Index-Factor is one term of the score of the class Predicted.
score_term(Classes-Costs, Unit, PredictedIndex-Predicted, Index-Factor) :-
    (   Index-Actual = PredictedIndex-Predicted
    ;   member((Actual:Predicted)-_, Costs),
        nth0(Index, Classes, Actual)
    ),
    class_cost(Costs, Actual, Default),
    misclassification_cost(Costs, Actual, Predicted, Cost),
    Factor is (Default - Cost)/float(Unit),
    Factor =\= 0.
