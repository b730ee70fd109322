:- module(pydt_rule_learner, [learn_rules/3]).
:- set_module(base(pydt_prelude)).
:- use_module('../data/table').
:- use_module('../tree/options').
:- use_module(leaf_rules).
:- use_module(monotone_rules).
:- use_module(rule_candidates).
:- use_module(rule_coverage).
:- use_module(rule_pruning).
:- autoload(rule_policy, [constrain_rules/5]).

/** <module> From a table to a rule list: generate candidate rules, order them and prune the list */

%!  learn_rules(+Table, +Options:list, -RuleList) is det.
%   RuleList, as create_model/5 takes it, is learned from the selected rows of Table.
learn_rules(Table, Options, rule_list(CountRules)) :-
    learning_settings(Options, Settings),
    (   get_dict(root, Settings, named(Name))
    ->  throw_error(option, domain_error(root, Name),
                    "root cannot be used with rules=true: a rule list has no root split", [])
    ;   true
    ),
    generate_candidate_rules(Table, Options, Candidates),
    create_coverage_index(Table, Settings, Candidates, Coverage),
    coverage_rows(Coverage, AllRows),
    select_reachable_rules(Candidates, Coverage, AllRows, Rules0),
    % If the rules cover every row, the least accurate one becomes the default.
    (   last(Rules0, rule(_, Default0, _))
    ->  true
    ;   find_predicted_class(Coverage, AllRows, Default0)
    ),
    list_class_roles(Table, Roles),
    finish_rule_list(Table, Coverage, Settings.put(class_roles, Roles), Rules0-Default0,
                     Settings.max_leaves, CountRules).

% Prunes List0 to at most MaxLearned rules. The rules that a policy adds count toward max_leaves
% too, so the list is pruned further while they do not fit.
finish_rule_list(Table, Coverage, Settings, List0, MaxLearned, CountRules) :-
    prune_rule_list(Coverage, Settings.put(max_leaves, MaxLearned), List0, List),
    List = Rules-_,
    table_schema(Table, Schema),
    maplist(list_rule_conditions(Schema), Rules, Learned),
    append(Learned, [[]], ConditionLists),
    (   table_constraints(Table, _)
    ->  constrain_rules(Table, Coverage, Settings, ConditionLists, CountRules0)
    ;   count_rules(Coverage, ConditionLists, CountRules0)
    ),
    CountRules0 = [_|Numbered],
    maplist(length, [Rules, Numbered], [LearnedCount, Count]),
    get_dict(max_leaves, Settings, MaxCount),
    (   ( MaxCount == none ; Count =< MaxCount )
    ->  CountRules = CountRules0
    ;   LearnedCount > 0
    ->  NextMax is min(LearnedCount - 1, LearnedCount*(Count + MaxCount)//(2*Count)),
        finish_rule_list(Table, Coverage, Settings, List, NextMax, CountRules)
    ;   throw_error(option, domain_error(max_leaves, MaxCount),
                    "max_leaves must be at least ~d for a rule list under this policy", [Count])
    ).

list_rule_conditions(Schema, rule(Conditions0, _, _), Conditions) :-
    maplist(expand_condition(Schema), Conditions0, Conditions).

% Rules has rule(Conditions, Class, Rows) for each candidate that first covers a Remaining0 row.
select_reachable_rules([], _, _, []).
select_reachable_rules([Conditions-ClassIndex|Candidates], Coverage, Remaining0, Rules) :-
    find_covered_rows(Coverage, Conditions, Rows),
    bits_subtract(Remaining0, Rows, Remaining),
    (   Remaining == Remaining0
    ->  Rules = Tail
    ;   coverage_class(Coverage, ClassIndex, Class),
        Rules = [rule(Conditions, Class, Rows)|Tail]
    ),
    select_reachable_rules(Candidates, Coverage, Remaining, Tail).
