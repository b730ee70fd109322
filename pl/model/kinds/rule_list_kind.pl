:- module(pydt_rule_list_kind, [rule_list_module/1]).
:- set_module(base(pydt_prelude)).
:- use_module('../condition').
:- use_module('../distribution').
:- use_module('../estimation').
:- use_module('../node').
:- autoload('../leaf_rows', [group_rows_by_leaf/4]).
:- autoload(rule_regions, [match_rule_box/5]).

/** <module> The component rule_list(Rules), with the operations that tree_kind.pl documents

Each rule is Conditions-Leaf, and the last, the default rule, has no conditions.
*/

:- public
    has_capability/2, estimate_outputs/3, component_outline/2, component_structure/2,
    component_size/2, size_unit/2, component_fact/2, test_importance/4, map_conditions/3,
    map_splits/3, route_component/5, predict_rows/4, route_box/5, missing_strategy/2.

%!  rule_list_module(-Module:atom) is det.
%   Module is this one. kind.pl autoloads this predicate, so that a tree never loads the file.
rule_list_module(pydt_rule_list_kind).

has_capability(rule_list(_), first_match).

missing_strategy(rule_list(_), no_match).

estimate_outputs(rule_list(CountRules), Estimator, rule_list(Rules)) :-
    CountRules = [rule(_, _, First)|_],
    zero_vector(First, Zeros),
    foldl(add_rule_weights, CountRules, Zeros, Totals),
    maplist(create_rule(Totals, Estimator), CountRules, Rules).

add_rule_weights(rule(_, _, Weights), Totals0, Totals) :-
    add_scaled_vector(Weights, 1, Totals0, Totals).

create_rule(Totals, Estimator, rule(Conditions, Label, Weights), Conditions-Leaf) :-
    create_rule_leaf(leaf(Label, Weights), Totals, Estimator, Leaf).

component_outline(rule_list(Rules), first_match(Rules)).

% One rule decides each row, so weights never change a label.
component_structure(rule_list(Rules), Structure) :-
    findall(Conditions-Label, member(Conditions-leaf(Label, _, _, _), Rules), Structure).

component_size(rule_list([_|Rules]), Size) :-
    length(Rules, Size).

size_unit(rule_list(_), rule-rules).

component_fact(rule_list(Rules), rule(Conditions, Prediction, Weights)) :-
    member(Conditions-Leaf, Rules),
    node_counts(Leaf, leaf(Prediction, Weights)).

% The importance of a condition is the training weight that its rule decides.
test_importance(rule_list(Rules), _, Name, Weight) :-
    member(Conditions-Leaf, Rules),
    member(Name-_, Conditions),
    node_weight(Leaf, Weight).

map_conditions(rule_list(Rules0), Map, rule_list(Rules)) :-
    maplist(map_rule_conditions(Map), Rules0, Rules).

map_rule_conditions(Map, Conditions0-Leaf, Conditions-Leaf) :-
    maplist(Map, Conditions0, Conditions).

map_splits(Component, _, Component).

route_component(rule_list(Rules), Row, Visit, State, [Reached]) :-
    find_matching_rule(Rules, 1, Row, Visit, State, Reached).

find_matching_rule([Conditions-Leaf|Rules], Number, Row, Visit, State0, Reached) :-
    (   maplist(condition_holds(Row), Conditions)
    ->  (   Rules == [] -> Rule = default ; Rule = rule(Number) ),
        call(Visit, matched(Rule, Conditions), State0, State),
        Reached = reached(1.0, State, Leaf)
    ;   call(Visit, rejected(Conditions), State0, State),
        Next is Number + 1,
        find_matching_rule(Rules, Next, Row, Visit, State, Reached)
    ).

predict_rows(rule_list(Rules), Lookup, Rows, Groups) :-
    group_rows_by_leaf(first_match(Rules), Lookup, Rows, Groups).

route_box(rule_list(Rules), Labels, Restrict, Box, Match) :-
    match_rule_box(Rules, Labels, Restrict, Box-[], Match).
