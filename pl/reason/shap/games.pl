:- module(pydt_games, [list_outline_trees/5, create_game/3]).
:- set_module(base(pydt_prelude)).
:- set_prolog_flag(optimise, true).
:- use_module('../../data/bitset').
:- use_module('../../model/condition').
:- use_module('../../model/distribution').
:- use_module('../../model/node').
:- use_module('../../model/row_filter').
:- autoload(linear_shap, [compute_reference_value/2]).

/** <module> The cooperative games whose Shapley values are a model's SHAP values

A *game tree* is one of

    value(Output)
    test(Name, Missing, Branches)       each branch(Outcome, Cover, Child)

Cover is the branch's fraction of the training weight. The players are attributes, and the payoff of
a coalition is the expected Output when a row follows its own values at the tests of the coalition's
attributes, and takes every branch with its Cover at the others. A row whose value is missing also
does the latter if Missing is `divided`. If it is `routed`, one branch takes that row. The last
branch takes the rows that no other does.

A tree of the model is one game tree. A rule list has one for each rule, which is played by the rows
that no earlier rule matches. It pays the rule's output if all the conditions hold, and otherwise
the expected output of the later rules.
*/

%!  list_outline_trees(+Lookup, +Rows, +Outline, -Expected:list, -Trees:list(pair)) is det.
%   Trees has Subset-GameTree for a component's Outline, where Subset holds the Rows that play
%   GameTree. Expected is the component's output if no value is known.
list_outline_trees(Lookup, Rows, Outline, Expected, Trees) :-
    (   Outline = first_match(Rules)
    ->  convert_rules(Rules, Lookup, Rows, Expected-_, Trees)
    ;   convert_node(Outline, Tree),
        compute_expected_output(Tree, Expected),
        Trees = [Rows-Tree]
    ).

convert_node(leaf(_, _, Output, _), value(Values)) :-
    (   Output = linear(_, _, _)
    ->  compute_reference_value(Output, Value),
        Values = [Value]
    ;   Values = Output
    ).
convert_node(split(Name, _, Branches0), test(Name, Missing, Branches)) :-
    convert_branches(Branches0, Weights, Covers, Branches, divided, Missing),
    compute_fractions(Weights, Covers).

convert_branches([], [], [], [], Missing, Missing).
convert_branches([branch(Outcome, _, Node)|Branches0], [Weight|Weights], [Cover|Covers],
                 [branch(Outcome, Cover, Child)|Branches], Missing0, Missing) :-
    (   takes_missing(Outcome) -> Missing1 = routed ; Missing1 = Missing0 ),
    node_weight(Node, Weight),
    convert_node(Node, Child),
    convert_branches(Branches0, Weights, Covers, Branches, Missing1, Missing).

% Expected and Weight are those of all the Rules. A model records only how often a whole rule
% matched, so its conditions are given equal covers, whose product is that frequency.
convert_rules([Conditions-Leaf|Rules], Lookup, Rows, Expected-Weight, Trees) :-
    convert_node(Leaf, Match),
    node_weight(Leaf, RuleWeight),
    (   Conditions == []
    ->  Match = value(Expected),
        Weight-Trees = RuleWeight-[]
    ;   foldl(condition_rows(Lookup), Conditions, Rows, Matching),
        bits_xor(Rows, Matching, Remaining),
        convert_rules(Rules, Lookup, Remaining, LaterOutput-LaterWeight, Tail),
        compute_fractions([RuleWeight, LaterWeight], [Frequency, _]),
        length(Conditions, ConditionCount),
        Cover is Frequency**(1.0/ConditionCount),
        foldl(add_condition_test(Cover, value(LaterOutput)), Conditions, Match, Tree),
        compute_expected_output(Tree, Expected),
        Weight is RuleWeight + LaterWeight,
        Trees = [Rows-Tree|Tail]
    ).

add_condition_test(Cover, Failure, Name-Outcome, Success, test(Name, routed, Branches)) :-
    FailureCover is 1 - Cover,
    Branches = [branch(Outcome, Cover, Success), branch(otherwise, FailureCover, Failure)].

% Expected is the payoff of the empty coalition.
compute_expected_output(Tree, Expected) :-
    get_first_output(Tree, Output),
    zero_vector(Output, Zeros),
    add_expected_output(Tree, 1.0, Zeros, Expected).

get_first_output(value(Output), Output).
get_first_output(test(_, _, [branch(_, _, Child)|_]), Output) :-
    get_first_output(Child, Output).

add_expected_output(value(Output), Probability, Sums0, Sums) :-
    add_scaled_vector(Output, Probability, Sums0, Sums).
add_expected_output(test(_, _, Branches), Probability, Sums0, Sums) :-
    add_branch_outputs(Branches, Probability, Sums0, Sums).

add_branch_outputs([], _, Sums, Sums).
add_branch_outputs([branch(_, Cover, Child)|Branches], Probability, Sums0, Sums) :-
    ChildProbability is Probability*Cover,
    add_expected_output(Child, ChildProbability, Sums0, Sums1),
    add_branch_outputs(Branches, Probability, Sums1, Sums).

%!  create_game(+OutputIndex:positive_integer, +Tree:pair, -Game) is semidet.
%   Game is game(Rows, Root, Min, Range) for a Tree of list_outline_trees/5. The leaves of Root have
%   the number at OutputIndex, from Min to Min + Range. Fails if that number is constant.
create_game(OutputIndex, Rows-Tree, game(Rows, Root, Min, Range)) :-
    project_node(Tree, OutputIndex, Root, Min, Max),
    Range is float(Max - Min),
    Range > 0.

% A subtree with a constant output becomes a leaf, as most do for one class of many.
project_node(value(Output), Index, value(Value), Value, Value) :-
    nth1(Index, Output, Value).
project_node(test(Name, Missing, Branches0), Index, Node, Min, Max) :-
    project_branches(Branches0, Index, Branches, Min, Max),
    (   Min =:= Max -> Node = value(Min) ; Node = test(Name, Missing, Branches) ).

project_branches([branch(Outcome, Cover, Child0)|Branches0], Index,
                 [branch(Outcome, Cover, Child)|Branches], Min, Max) :-
    project_node(Child0, Index, Child, ChildMin, ChildMax),
    (   Branches0 == []
    ->  Branches = [], Min = ChildMin, Max = ChildMax
    ;   project_branches(Branches0, Index, Branches, LaterMin, LaterMax),
        Min is min(ChildMin, LaterMin),
        Max is max(ChildMax, LaterMax)
    ).
