:- module(pydt_rule_pruning, [prune_rule_list/4]).
:- set_module(base(pydt_inline)).
:- set_prolog_flag(optimise, true).
:- use_module('../data/sample').
:- use_module(rule_coverage).

/** <module> Pruning of a rule list by a complexity penalty

A List is Rules-DefaultClass. A rule is rule(Conditions, Class, CoveredRows), and a class is as from
coverage_class/3. A rule's utility is the training errors that it saves, less a penalty for itself
and for each condition. It depends on the rows that reach the rule and on those that the later rules
classify correctly, so one pass down the list and one back up give every rule's utility.

Rules are never added or moved: such a search fits the training rows better, and new rows worse.
*/

penalty_bits(1.5).              % the description length of a rule, and of each condition
removal_cutoff_ratio(0.75).     % of the lowest utility; one pass removes all rules below this
max_removal_divisor(5).         % under max_leaves, a fifth of the rules go before pruning again

%!  prune_rule_list(+Coverage, +Settings:dict, +List0:pair, -List:pair) is det.
%   List has at most Settings.max_leaves rules. Each is the first to cover Settings.min_leaf rows or
%   more, and has the criterion's label for them, unless that label has another of the
%   Settings.class_roles (monotone_rules.pl). Some rows are left for the default.
prune_rule_list(Coverage, Settings, List0, List) :-
    get_dict(max_leaves, Settings, MaxRules),
    prune_to_fixpoint(Coverage, Settings, List0, List1),
    List1 = Rules-_,
    length(Rules, Count),
    (   MaxRules \== none, Count > MaxRules
    ->  max_removal_divisor(Divisor),
        Excess is min(Count - MaxRules, 1 + Count//Divisor),
        remove_lowest_utility_rules(Excess, Coverage, List1, List2),
        prune_rule_list(Coverage, Settings, List2, List)
    ;   List = List1
    ).

% Removes rules, relabels the others and drops conditions, until the list no longer changes.
prune_to_fixpoint(Coverage, Settings, List0, List) :-
    compute_penalty(Coverage, List0, Penalty),
    remove_negative_rules(Coverage-Penalty, -1.0Inf, List0, Rules1-_),
    coverage_rows(Coverage, AllRows),
    relabel_rules(Rules1, Coverage-Settings, AllRows, Rules2, Default2),
    reverse_with_reaching_rows(Coverage, Rules2-Default2, Reversed, Default),
    Default = _-CorrectRows,
    foldl(prune_rule_conditions(Coverage-Penalty), Reversed, CorrectRows-[], _-Rules),
    (   Rules-Default == List0
    ->  List = List0
    ;   prune_to_fixpoint(Coverage, Settings, Rules-Default, List)
    ).

% Penalty is penalty_bits/1 in training errors. Encoding an error and its class takes more bits
% where errors are rare, so clean data keeps rules that would be noise elsewhere.
compute_penalty(Coverage, List, Penalty) :-
    reverse_with_reaching_rows(Coverage, List, Reversed, _-DefaultRows),
    pairs_values(Reversed, Rules),
    foldl(update_correct_rows, Rules, DefaultRows, CorrectRows),
    intersection_weight(Coverage, CorrectRows, CorrectRows, Correct),
    coverage_sample(Coverage, Sample),
    sample_weight(Sample, Weight),
    sample_counts(Sample, Counts),
    length(Counts, ClassCount),
    Odds is (Correct + 1.0)/(max(0, Weight - Correct) + 1)*max(1, ClassCount - 1),
    penalty_bits(Bits),
    Penalty is Bits/max(1, log(Odds)/log(2)).

% Reversed has ReachingRows-Rule for each rule, the last first: the rows that no earlier rule
% covers. Default is the predicted class of the rows that no rule covers, if there are any.
reverse_with_reaching_rows(Coverage, Rules-Default0, Reversed, Default) :-
    coverage_rows(Coverage, AllRows),
    push_reaching_rows(Rules, AllRows, Uncovered, [], Reversed),
    (   find_predicted_class(Coverage, Uncovered, Class) -> Default = Class ; Default = Default0 ).

push_reaching_rows([], Uncovered, Uncovered, Reversed, Reversed).
push_reaching_rows([Rule|Rules], Reaching, Uncovered, Reversed0, Reversed) :-
    Rule = rule(_, _, Rows),
    bits_subtract(Reaching, Rows, Remaining),
    push_reaching_rows(Rules, Remaining, Uncovered, [Reaching-Rule|Reversed0], Reversed).

% A list classifies the rows Correct0 correctly, and the rows Correct with this rule prepended.
update_correct_rows(rule(_, _-ClassRows, Rows), Correct0, Correct) :-
    bits_xor(Correct0, ClassRows, Differing),
    bits_and(Differing, Rows, Changed),
    bits_xor(Correct0, Changed, Correct).

% Utility is the errors that a rule covering Rows saves, less its penalties. Without the rule, the
% later ones would classify the rows LaterCorrect correctly.
compute_utility(Coverage-Penalty, Reaching, _-ClassRows, LaterCorrect, Rows, Length, Utility) :-
    bits_and(Reaching, Rows, Matched),
    intersection_weight(Coverage, Matched, ClassRows, CorrectWith),
    intersection_weight(Coverage, Matched, LaterCorrect, CorrectWithout),
    Utility is CorrectWith - CorrectWithout - Penalty*(Length + 1).

% Removes the rules of negative utility, the lowest first, since two rules may each be redundant
% only while the other stays. A pass removes all below Cutoff, which avoids a pass for each rule.
remove_negative_rules(Context, Cutoff, List0, List) :-
    score_rules(Context, Cutoff, List0, Scored, Default),
    pairs_keys_values(Scored, Utilities, Rules),
    min_list([0|Utilities], MinUtility),
    (   MinUtility =:= 0, List0 = Rules0-_, same_length(Rules0, Rules)
    ->  List = Rules-Default
    ;   removal_cutoff_ratio(Ratio),
        NextCutoff is Ratio*MinUtility,
        remove_negative_rules(Context, NextCutoff, Rules-Default, List)
    ).

% Scored has Utility-Rule for each rule of List whose utility is not below Cutoff.
score_rules(Coverage-Penalty, Cutoff, List, Scored, Default) :-
    reverse_with_reaching_rows(Coverage, List, Reversed, Default),
    Default = _-CorrectRows,
    score_reversed_rules(Reversed, Coverage-Penalty, Cutoff, CorrectRows, [], Scored).

score_reversed_rules([], _, _, _, Scored, Scored).
score_reversed_rules([Reaching-Rule|Reversed], Context, Cutoff, Correct0, Scored0, Scored) :-
    Rule = rule(Conditions, Class, Rows),
    length(Conditions, Length),
    compute_utility(Context, Reaching, Class, Correct0, Rows, Length, Utility),
    (   Utility < Cutoff
    ->  score_reversed_rules(Reversed, Context, Cutoff, Correct0, Scored0, Scored)
    ;   update_correct_rows(Rule, Correct0, Correct),
        score_reversed_rules(Reversed, Context, Cutoff, Correct, [Utility-Rule|Scored0], Scored)
    ).

% Removes Count rules, each time the one that saves the fewest errors.
remove_lowest_utility_rules(Count, Coverage, List0, List) :-
    (   Count =:= 0
    ->  List = List0
    ;   score_rules(Coverage-0, -1.0Inf, List0, Scored, Default),
        keysort(Scored, [Lowest|_]),
        selectchk(Lowest, Scored, Others),
        pairs_values(Others, Rules),
        NextCount is Count - 1,
        remove_lowest_utility_rules(NextCount, Coverage, Rules-Default, List)
    ).

% Drops the conditions that do not raise a rule's utility, and prepends it to the later Rules.
prune_rule_conditions(Coverage-Penalty, Reaching-rule(Conditions0, Class, Rows0), Correct0-Rules,
                      Correct-[Rule|Rules]) :-
    prune_conditions(Coverage, compute_utility(Coverage-Penalty, Reaching, Class, Correct0),
                     Conditions0, Conditions, _),
    (   Conditions == Conditions0 -> Rows = Rows0 ; find_covered_rows(Coverage, Conditions, Rows) ),
    Rule = rule(Conditions, Class, Rows),
    update_correct_rows(Rule, Correct0, Correct).

% Gives each rule the predicted class of the Reaching rows that it covers, or removes it if those
% weigh less than min_leaf. A rule that covers all of them becomes the Default.
relabel_rules([], Coverage-_, Reaching, [], Default) :-
    find_predicted_class(Coverage, Reaching, Default).
relabel_rules([rule(Conditions, Class0, Rows)|Rules0], Context, Reaching, Rules, Default) :-
    Context = Coverage-Settings,
    _{min_leaf: MinLeaf, class_roles: Roles} :< Settings,
    bits_and(Reaching, Rows, Matched),
    (   Matched == Reaching
    ->  relabel_rules([], Context, Reaching, Rules, Default)
    ;   has_min_weight(Coverage, Matched, MinLeaf),
        find_predicted_class(Coverage, Matched, Predicted)
    ->  (   have_same_role(Roles, Class0, Predicted) -> Class = Predicted ; Class = Class0 ),
        Rules = [rule(Conditions, Class, Rows)|Tail],
        bits_xor(Reaching, Matched, Remaining),
        relabel_rules(Rules0, Context, Remaining, Tail, Default)
    ;   relabel_rules(Rules0, Context, Reaching, Rules, Default)
    ).

have_same_role(Roles, FirstIndex-_, SecondIndex-_) :-
    nth0(FirstIndex, Roles, Role),
    nth0(SecondIndex, Roles, Role).
