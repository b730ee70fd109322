:- module(pydt_opposing_values, [list_opposing_values/3]).
:- set_module(base(pydt_prelude)).
:- use_module('../../model/condition').
:- use_module('../../model/leaf_conditions').
:- use_module('../../model/model').

/** <module> The values of a feature that oppose a prediction most, whatever the other features are

Such a value can still have a SHAP value toward the prediction, because the average training row
includes rows without a value, and rows that differ in correlated features. It is never a reason:
an applicant is not declined for having no delinquencies. These values are known for a scorecard,
and for a monotone feature.

A *side* is the index of a class, from 0. In regression, it is 0 for a prediction below the base
value and 1 for one above.
*/

%!  list_opposing_values(+Model, +Constraints:dict, -Regions:list) is det.
%   In each opposing(Name, Side, Outcomes), the known values of Name that meet all the Outcomes give
%   Side the least support, and another known value may give it more. Constraints is from
%   load_saved_constraints/2.
list_opposing_values(Model, Constraints, Regions) :-
    findall(Region,
            ( find_lowest_bin(Model, Region) ; find_monotone_end(Model, Constraints, Region) ),
            Regions).

find_lowest_bin(Model, opposing(Name, Side, Outcomes)) :-
    model_has(Model, additive),
    model_schema(Model, Schema),
    model_outlines(Model, Roots),
    member(Root, Roots),
    Root = split(Name, _, _),
    list_leaf_conditions(Schema, Root, Leaves),
    findall(EachSide-(Support-Conditions),
            ( member(Conditions-leaf(_, _, Points, _), Leaves),
              \+ memberchk(_-is_missing, Conditions),
              compute_support(Points, EachSide, Support) ),
            Pairs),
    msort(Pairs, Sorted),
    group_pairs_by_key(Sorted, Groups),
    member(Side-Bins, Groups),
    Bins = [Lowest-_|_],
    last(Bins, Highest-_),
    Lowest < Highest,
    member(Lowest-BinConditions, Bins),
    findall(Outcome,
            ( member(_-Stated, BinConditions),
              known_outcome(Stated, Known),
              (   Known = except(Values) -> Outcome = other(Values) ; Outcome = Known ) ),
            Outcomes).

% Support orders the bins as their strengths in reasons.pl do, for each Side.
compute_support(Points, Side, Support) :-
    (   Points = [Score]
    ->  member(Side-Sign, [0-(-1), 1-1]),
        Support is Sign*Score
    ;   length(Points, ClassCount),
        sum_list(Points, Total),
        nth0(Side, Points, Score),
        Support is ClassCount*Score - Total
    ).

% An equation changes between the thresholds, so a linear leaf has no constant range at either end.
find_monotone_end(Model, Constraints, opposing(Name, Side, [Outcome])) :-
    _{ranking: Ranking, directions: Directions} :< Constraints,
    Directions \== [],
    \+ model_has(Model, linear_leaves),
    model_thresholds(Model, Pairs),
    member(direction(Name, Order, _), Directions),
    memberchk(Name-Thresholds, Pairs),
    find_end_outcomes(Order, Model, Name-Thresholds, Low, High),
    (   Ranking == none
    ->  member(Side-Outcome, [0-High, 1-Low])
    ;   ( Ranking = [[Class]|_], Outcome = High ; last(Ranking, [Class]), Outcome = Low ),
        model_classes(Model, Classes),
        nth0(Side, Classes, Class)
    ).

% Model treats the values that meet Low as the first in Order, and those that meet High as the last.
find_end_outcomes(ascending, _, _-Thresholds, at_most(First), above(Last)) :-
    Thresholds = [First|_],
    last(Thresholds, Last).
find_end_outcomes(descending, Model, Pair, Low, High) :-
    find_end_outcomes(ascending, Model, Pair, High, Low).
find_end_outcomes([First|Rest], Model, Name-_, among(Low), among(High)) :-
    setof(Outcome, model_condition(Model, Name, Outcome), Outcomes),
    last(Rest, Last),
    partition(is_equivalent(Outcomes, First), [First|Rest], Low, Others),
    include(is_equivalent(Outcomes, Last), Others, High),
    High \== [].

is_equivalent(Outcomes, Value1, Value2) :-
    forall(member(Outcome, Outcomes),
           (   outcome_holds(Outcome, Value1)
           ->  outcome_holds(Outcome, Value2)
           ;   \+ outcome_holds(Outcome, Value2)
           )).
