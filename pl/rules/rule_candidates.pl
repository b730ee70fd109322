:- module(pydt_rule_candidates, [generate_candidate_rules/3]).
:- set_module(base(pydt_prelude)).
:- set_prolog_flag(optimise, true).
:- use_module('../data/table').
:- use_module('../model/model').
:- use_module('../tree/column_sampling', [create_sampling_state/4]).
:- use_module('../tree/options').
:- use_module('../tree/parallel_fits').
:- use_module('../tree/tree_learner').
:- use_module(leaf_rules).
:- use_module(monotone_rules).
:- use_module(rule_coverage).

/** <module> Candidate rules from the paths of several trees

Some conditions are on a path only because the tree tested them first, and dropping those lets the
rule cover more rows at no loss. All paths of one tree share its early splits, so several are grown.
*/

% tree_configuration(?Columns, ?Option): one for each tree. The user's options override Option.
tree_configuration(all, group_values(true)).
tree_configuration(sampled(TreeNumber), group_values(IsGrouped)) :-
    nth1(TreeNumber, [true, false, true, false, true, false], IsGrouped).

% Each rule takes time in proportion to the whole table, and noise makes thousands of leaves.
max_rules_per_tree(1000).

%!  generate_candidate_rules(+Table, +Options:list, -Candidates:list(pair)) is det.
%   Candidates has Conditions-ClassIndex pairs, by falling Laplace accuracy and then rising length.
%   Under a monotone policy, the order of monotone_rules.pl takes precedence.
generate_candidate_rules(Table, Options, Candidates) :-
    findall(Columns-Option, tree_configuration(Columns, Option), Configurations),
    map_fits(generate_tree_candidates, Table, Options, Configurations, Lists),
    append(Lists, Keyed),
    keysort(Keyed, Sorted),
    pairs_values(Sorted, AllCandidates),
    list_to_set(AllCandidates, Candidates).

% Grows the tree of one configuration. Keyed has SortKey-Candidate for the rules from its paths.
generate_tree_candidates(Table, Options, Columns-Option, Keyed) :-
    append(Options, [Option], AllOptions),
    learning_settings(AllOptions, Settings),
    grow_on_columns(Columns, Table, Settings, Root),
    table_tree(Table, Settings, Root, Grown),
    table_schema(Table, Schema),
    label_by_cost(Schema, Settings, Grown, Tree),
    extract_leaf_rules(Schema, Tree, PathRules),
    list_class_roles(Table, Roles),
    convlist(close_rule(Table, Roles), PathRules, Rules),
    select_rules_by_weight(Rules, Selected),
    create_coverage_index(Table, Settings, Selected, Coverage),
    maplist(generalize_candidate(Coverage, Roles), Selected, Keyed).

% The grower labels a leaf with its majority class, and only a model applies any costs.
label_by_cost(Schema, Settings, Tree0, Tree) :-
    (   get_dict(cost, Settings, [_|_])
    ->  settings_estimation(Schema, Settings, Estimation),
        create_model(Schema, tree(Tree0), Estimation, [], Model),
        model_count_tree(Model, Tree)
    ;   Tree = Tree0
    ).

% Rows are not sampled, so their order does not matter and a weight is still a count.
grow_on_columns(all, Table, Settings, Root) :-
    grow_table(Table, Settings, Root).
grow_on_columns(sampled(TreeNumber), Table, Settings0, Root) :-
    table_schema(Table, Schema),
    apply_costs(Schema, Settings0, Settings),
    table_root(Table, Sample, Columns),
    create_sampling_state(per_level, TreeNumber, Columns, State),
    grow_with_splitter(pydt_column_sampling, Sample, State, Settings, Root).

% Selected has Conditions-Class for the heaviest Rules, round-robin by class to keep rare classes.
select_rules_by_weight(Rules, Selected) :-
    sort(3, @>=, Rules, ByWeight),
    sort(2, @=<, ByWeight, ByClass),
    foldl(rank_within_class, ByClass, Ranked, none-0, _),
    keysort(Ranked, Sorted),
    pairs_values(Sorted, RankedRules),
    max_rules_per_tree(Max),
    (   length(Selected, Max), append(Selected, _, RankedRules) -> true ; Selected = RankedRules ).

rank_within_class(rule(Conditions, Class, _), Rank-(Conditions-Class), Class0-Rank0, Class-Rank) :-
    (   Class == Class0 -> Rank is Rank0 + 1 ; Rank = 0 ).

% Drops the conditions that do not raise the rule's Laplace accuracy, and adds its sort key.
% The rows of classes that earlier rules are to decide count as correct.
generalize_candidate(Coverage, Roles, Conditions0-Class, Key-(Conditions-Class)) :-
    nth0(Class, Roles, role(_, Priority)),
    list_preceding_classes(Roles, Class, Preceding),
    foldl(add_class_rows(Coverage), [Class|Preceding], 0, CorrectRows),
    prune_conditions(Coverage, compute_laplace_accuracy(Coverage, CorrectRows), Conditions0,
                     Conditions, Accuracy),
    NegatedPriority is -Priority,
    NegatedAccuracy is -Accuracy,
    length(Conditions, Length),
    Key = NegatedPriority/NegatedAccuracy/Length.

add_class_rows(Coverage, Class, Rows0, Rows) :-
    coverage_class(Coverage, Class, _-ClassRows),
    bits_or(Rows0, ClassRows, Rows).

% Accuracy estimates the probability that a new row covered by the rule has the rule's class.
compute_laplace_accuracy(Coverage, ClassRows, CoveredRows, _ConditionCount, Accuracy) :-
    intersection_weight(Coverage, CoveredRows, CoveredRows, Covered),
    intersection_weight(Coverage, CoveredRows, ClassRows, Correct),
    Accuracy is (Correct + 1)/(Covered + 2.0).
