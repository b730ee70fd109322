:- module(pydt_rule_pairs, [find_adjacent_rules/5, find_rule_pair/6]).
:- set_module(base(pydt_prelude)).
:- use_module('../../model/condition').
:- use_module('../../model/regions', [avoid_rules/3, holds_in_whole_box/3]).
:- use_module('../boxes/box').

/** <module> Pairs of inputs that differ in one attribute, and that different rules of a list decide

The earlier of the two rules holds for exactly one of the inputs, so one of its conditions on that
attribute separates them. The search enumerates each such condition with each later rule, and only
then excludes the inputs of other rules. In a list that is monotone by construction, few pairs get
that far.

Each rule is Conditions-Leaf. A Change is Name-Order: the second input has a later value of Name in
Order, which is `ascending`, `descending`, a list of values, or `any` for any other value.

The state of the search is FirstBox-SecondBox. FirstBox has the first input, and all that the two
share. SecondBox restricts only Name.
*/

:- meta_predicate find_rule_pair(+, +, 2, +, -, -).

%!  find_adjacent_rules(+Rules:list, +Change:pair, +Box, -FirstLeaf, -SecondLeaf) is nondet.
%   The leaves are those of each pair of rules that find_rule_pair/6 can give, and also of pairs
%   whose inputs other rules decide first. A pair may be repeated.
find_adjacent_rules(Rules, Change, Box, FirstLeaf, SecondLeaf) :-
    find_candidate_pair(Rules, Change, accept_leaves, Box, FirstLeaf-SecondLeaf, _, _).

accept_leaves(_, _).

%!  find_rule_pair(+Rules:list, +Change:pair, :IsViolation, +Box, -FirstBox, -SecondBox) is nondet.
%   The two boxes have inputs of Box for which call(IsViolation, FirstLeaf, SecondLeaf) succeeds,
%   with the leaves of the rules that decide them. In a list of values, the two are adjacent.
find_rule_pair(Rules, Name-Order, IsViolation, Box, FirstBox, SecondBox) :-
    maplist(index_earlier_rules(Rules, Name), [first, second], [FirstLists, SecondLists]),
    find_candidate_pair(Rules, Name-Order, IsViolation, Box, _, Boxes, FirstIndex-SecondIndex),
    arg(FirstIndex, FirstLists, FirstRules),
    arg(SecondIndex, SecondLists, SecondRules),
    \+ has_covering_rule(FirstRules, SecondRules, Boxes),
    append(FirstRules, SecondRules, EarlierRules),
    avoid_rules(EarlierRules, Boxes, FirstBox-SecondBox).

% Lists has, at each rule's index, the rules before it as avoid_rules/3 takes them, nearest first.
index_earlier_rules(Rules, Name, Input, Lists) :-
    scanl(push_earlier_rule(pydt_rule_pairs:restrict_input(Name, Input)), Rules, [], Prefixes),
    compound_name_arguments(Lists, lists, Prefixes).

push_earlier_rule(Restrict, Conditions-_, Rules, [earlier(_, _, Conditions, Restrict)|Rules]).

% One rule matches its input throughout Boxes. That is usually the exception which a guard put just
% before one of the two rules, so the lists alternate.
has_covering_rule([], [Rule|Rules], Boxes) :-
    has_covering_rule([Rule|Rules], [], Boxes).
has_covering_rule([earlier(_, _, Conditions, Restrict)|Rules], OtherRules, Boxes) :-
    (   maplist(holds_in_whole_box(Restrict, Boxes), Conditions)
    ->  true
    ;   has_covering_rule(OtherRules, Rules, Boxes)
    ).

% Each input of Boxes meets the conditions of its rule. Indices has those rules' indices, from 1.
find_candidate_pair(Rules, Name-Order, IsViolation, Box, Leaves, Boxes, Indices) :-
    append(Leading, [Conditions-Leaf|LaterRules], Rules),
    member(Name-Outcome, Conditions),
    find_boundary(Order, Outcome, Before-After),
    select(Input, [first, second], [OtherInput]),
    restrict_input(Name, first, Name-Before, Box-Box, Boxes0),
    restrict_input(Name, second, Name-After, Boxes0, Boxes1),
    restrict_input(Name, OtherInput, Name-not(Outcome), Boxes1, Boxes2),
    foldl(restrict_input(Name, Input), Conditions, Boxes2, Boxes3),
    length([_|Leading], Index),
    nth1(Offset, LaterRules, LaterConditions-LaterLeaf),
    order_pair(Input, Leaf, LaterLeaf, Leaves),
    Leaves = FirstLeaf-SecondLeaf,
    call(IsViolation, FirstLeaf, SecondLeaf),
    foldl(restrict_input(Name, OtherInput), LaterConditions, Boxes3, Boxes),
    LaterIndex is Index + Offset,
    order_pair(Input, Index, LaterIndex, Indices).

% A value that meets Before precedes, in the order, one that meets After. The solutions include each
% point of the order at which Outcome starts or stops to hold.
find_boundary(ascending, Outcome, at_most(Threshold)-above(Threshold)) :-
    outcome_threshold(Outcome, Threshold).
find_boundary(descending, Outcome, Before-After) :-
    find_boundary(ascending, Outcome, After-Before).
find_boundary([Lowest|Values], _, equal(Value)-equal(Next)) :-
    nextto(Value, Next, [Lowest|Values]).
find_boundary(any, Outcome, Boundary) :-
    member(Boundary, [Outcome-not(Outcome), not(Outcome)-Outcome]).

order_pair(first, Own, Other, Own-Other).
order_pair(second, Own, Other, Other-Own).

% Restricts the Input, `first` or `second`, of a pair that differs only in the attribute Name.
restrict_input(Name, Input, Condition, First0-Second0, First-Second) :-
    (   Input == second, Condition = Name-_
    ->  First = First0,
        restrict_box(Condition, Second0, Second)
    ;   Second = Second0,
        restrict_box(Condition, First0, First)
    ).
