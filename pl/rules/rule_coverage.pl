:- module(pydt_rule_coverage,
          [ create_coverage_index/4, coverage_sample/2, coverage_rows/2, coverage_class/3,
            count_rules/3, find_predicted_class/3, intersection_weight/4, has_min_weight/3,
            find_covered_rows/3, prune_conditions/5
          ]).
:- set_module(base(pydt_inline)).
:- set_prolog_flag(optimise, true).
:- use_module('../data/table').
:- use_module('../model/row_filter').
:- use_module('../criterion/criterion').
:- use_module('../tree/options').
:- autoload('../model/costs', [mean_error_costs/3]).
:- use_module('../tree/training_node', [class_weights/3]).

/** <module> The training rows that a rule covers

A condition is as in leaf_rules.pl, and holds for the same rows as it will in prediction.
With costs, rules are selected on a sample whose classes are weighted by the cost of their errors.
*/

:- meta_predicate prune_conditions(+, 3, +, -, -).

%!  create_coverage_index(+Table, +Settings:dict, +Candidates:list(pair), -Coverage) is det.
%   Coverage holds the selected rows of Table, indexed to evaluate the conditions of the Candidates,
%   each Conditions-ClassIndex.
create_coverage_index(Table, Settings, Candidates, Coverage) :-
    Coverage = coverage(Sample, Weighting, classes(Criterion, Labels, ClassRows), Lookup-Cache),
    get_dict(criterion, Settings, Criterion),
    table_sample(Table, Sample),
    table_classes(Table, ClassRows),
    table_schema(Table, Schema),
    schema_classes(Schema, Labels),
    settings_estimation(Schema, Settings, Estimation),
    memberchk(costs(Costs), Estimation),
    create_weighting(Labels, Costs, Sample, Weighting),
    table_columns(Table, Columns),
    column_lookup(Schema, Columns, Lookup),
    sample_rows(Sample, AllRows),
    pairs_keys(Candidates, ConditionLists),
    empty_assoc(Empty),
    foldl(foldl(cache_condition_rows(Lookup, AllRows)), ConditionLists, Empty, Cache).

% Weighting is `unit`, or weighted(Sample) with the weights by which rules are selected.
create_weighting(Classes, Costs, Sample, Weighting) :-
    (   Costs \== []
    ->  mean_error_costs(Classes, Costs, Multipliers),
        scale_class_weights(Multipliers, Sample, Scaled),
        Weighting = weighted(Scaled)
    ;   has_unit_weights(Sample)
    ->  Weighting = unit
    ;   Weighting = weighted(Sample)
    ).

% Only value sets are cached: they are slow to evaluate, and every rule below their branch has them.
cache_condition_rows(Lookup, AllRows, Condition, Cache0, Cache) :-
    Condition = Name-Outcome,
    (   ( \+ is_value_set(Outcome) ; get_assoc(Condition, Cache0, _) )
    ->  Cache = Cache0
    ;   Outcome = except(Values, Within)
    ->  cache_condition_rows(Lookup, AllRows, Name-Within, Cache0, Cache1),
        filter_rows(Lookup-Cache1, Name-Within, AllRows, Allowed),
        condition_rows(Lookup, Name-among(Values), Allowed, Excluded),
        bits_xor(Allowed, Excluded, Rows),
        put_assoc(Condition, Cache1, Rows, Cache)
    ;   condition_rows(Lookup, Condition, AllRows, Rows),
        put_assoc(Condition, Cache0, Rows, Cache)
    ).

is_value_set(among(_)).
is_value_set(except(_, _)).

% Matching holds the Rows that meet Condition.
filter_rows(Lookup-Cache, Condition, Rows, Matching) :-
    (   Condition = _-Outcome, is_value_set(Outcome), get_assoc(Condition, Cache, Cached)
    ->  bits_and(Rows, Cached, Matching)
    ;   condition_rows(Lookup, Condition, Rows, Matching)
    ).

%!  coverage_sample(+Coverage, -TrainingSample) is det.
%!  coverage_rows(+Coverage, -TrainingRows) is det.
coverage_sample(coverage(Sample, _, _, _), Sample).
coverage_rows(coverage(Sample, _, _, _), Rows) :-
    sample_rows(Sample, Rows).

%!  coverage_class(+Coverage, +ClassIndex:nonneg, -Class:pair) is det.
%   Class is ClassIndex-Rows, with the training rows of that class.
coverage_class(coverage(_, _, classes(_, _, ClassRows), _), ClassIndex, ClassIndex-Rows) :-
    (   memberchk(ClassIndex-Found, ClassRows) -> Rows = Found ; Rows = 0 ).

%!  count_rules(+Coverage, +ConditionLists:list, -CountRules:list) is det.
%   Each is rule(Conditions, Label, Weights), with the class Weights of the rows that it covers and
%   no earlier rule does, and the criterion's Label for them.
count_rules(Coverage, ConditionLists, CountRules) :-
    coverage_rows(Coverage, AllRows),
    foldl(count_rule_rows(Coverage), ConditionLists, CountRules, AllRows, _).

count_rule_rows(coverage(Sample, _, Classes, Lookup), Conditions, rule(Conditions, Label, Weights),
                Remaining0, Remaining) :-
    foldl(filter_rows(Lookup), Conditions, Remaining0, Matched),
    bits_xor(Remaining0, Matched, Remaining),
    label_subsample(Sample, Classes, Matched, Weights, Label).

label_subsample(Sample, classes(Criterion, Labels, _), Rows, Weights, Label) :-
    subsample(Sample, Rows, Subsample),
    sample_counts(Subsample, Counts),
    class_weights(Labels, Counts, Weights),
    leaf_label(Criterion, Labels, Weights, Label).

%!  find_predicted_class(+Coverage, +Rows, -Class:pair) is semidet.
%   Class, as from coverage_class/3, is the best label for Rows. Fails if Rows is empty.
find_predicted_class(Coverage, Rows, Class) :-
    Rows \== 0,
    Coverage = coverage(Unweighted, Weighting, Classes, _),
    (   Weighting = weighted(Sample) -> true ; Sample = Unweighted ),
    label_subsample(Sample, Classes, Rows, _, Label),
    Classes = classes(_, Labels, _),
    once(nth0(ClassIndex, Labels, Label)),
    coverage_class(Coverage, ClassIndex, Class).

%!  intersection_weight(+Coverage, +Rows1, +Rows2, -Weight:number) is det.
%   Weight is the total weight, with any costs, of the rows that are in both sets.
intersection_weight(coverage(_, Weighting, _, _), Rows1, Rows2, Weight) :-
    (   Weighting = weighted(Sample)
    ->  bits_and(Rows1, Rows2, Rows),
        weight_in_rows(Sample, Rows, Weight)
    ;   bits_and_count(Rows1, Rows2, Weight)
    ).

%!  has_min_weight(+Coverage, +Rows, +MinWeight:number) is semidet.
%   The Rows weigh at least MinWeight, whatever the costs.
has_min_weight(coverage(Sample, _, _, _), Rows, MinWeight) :-
    weight_in_rows(Sample, Rows, Weight),
    Weight > MinWeight - weight_tolerance.

%!  find_covered_rows(+Coverage, +Conditions:list(pair), -Rows) is det.
%   Rows are the training rows that meet all the Conditions.
find_covered_rows(coverage(Sample, _, _, Lookup), Conditions, Rows) :-
    sample_rows(Sample, AllRows),
    foldl(filter_rows(Lookup), Conditions, AllRows, Rows).

%!  prune_conditions(+Coverage, :Scorer, +Conditions0:list, -Conditions:list, -Score) is det.
%   Greedily drops the condition whose removal gives the highest score, until one is left or the
%   score would fall. call(Scorer, CoveredRows, ConditionCount, Score) scores a rule.
prune_conditions(coverage(Sample, _, _, Lookup), Scorer, Conditions0, Conditions, Score) :-
    sample_rows(Sample, AllRows),
    foldl(pair_with_rows(Lookup, AllRows), Conditions0, Pairs0, AllRows, CoveredRows),
    length(Pairs0, Count),
    call(Scorer, CoveredRows, Count, Score0),
    drop_conditions(Pairs0, Score0, AllRows-Scorer, Pairs, Score),
    pairs_keys(Pairs, Conditions).

% Pairs Condition with the Rows that meet it, and intersects the covered rows with those.
pair_with_rows(Lookup, AllRows, Condition, Condition-Rows, Covered0, Covered) :-
    filter_rows(Lookup, Condition, AllRows, Rows),
    bits_and(Rows, Covered0, Covered).

drop_conditions(Pairs0, Score0, AllRows-Scorer, Pairs, Score) :-
    (   Pairs0 = [_|Others],
        length(Others, Count),
        Count > 0,
        find_best_removal(Pairs0, 1, AllRows, search(AllRows, Scorer, Count), _, Score1-Index),
        Score1 >= Score0
    ->  nth1(Index, Pairs0, _, Pairs1),
        drop_conditions(Pairs1, Score1, AllRows-Scorer, Pairs, Score)
    ;   Pairs = Pairs0,
        Score = Score0
    ).

% Best is Score-Index for the best Condition-Rows pair to remove. PrefixRows meet the conditions
% before Index, and SuffixRows those from Index on, so each removal needs one more intersection.
find_best_removal([], _, _, search(AllRows, _, _), AllRows, none).
find_best_removal([_-Rows|Pairs], Index, PrefixRows, Search, SuffixRows, Best) :-
    NextIndex is Index + 1,
    bits_and(PrefixRows, Rows, NextPrefixRows),
    find_best_removal(Pairs, NextIndex, NextPrefixRows, Search, NextSuffixRows, Best0),
    bits_and(Rows, NextSuffixRows, SuffixRows),
    bits_and(PrefixRows, NextSuffixRows, CoveredRows),
    Search = search(_, Scorer, Count),
    call(Scorer, CoveredRows, Count, Score),
    (   Best0 = BestScore-_, BestScore >= Score -> Best = Best0 ; Best = Score-Index ).
