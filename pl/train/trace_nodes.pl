:- module(pydt_trace_nodes, [describe_node_event/3]).
:- set_module(base(pydt_prelude)).
:- use_module('../data/table').
:- use_module('../data/value').
:- use_module('../model/condition_text').
:- use_module('../model/condition').
:- use_module('../criterion/criterion').
:- use_module('../tree/column_splitter').
:- use_module('../tree/partition', [separate_missing_rows/4]).
:- use_module('../tree/split_outcomes').
:- use_module('../tree/split_selection').
:- use_module('../tree/splitter').
:- use_module('../tree/training_node', [class_weights/3]).
:- use_module(trace_paths).
:- autoload('../tree/cost_loss', [describe_leaf_cost/4]).

/** <module> The nodes of a trace, with their candidate splits

Scores are the grower's own, divided by gain_scale/3, and branches come from the grower's splitter.
A Context is Table-Settings.
*/

%!  describe_node_event(+Event, +Context, -Step:dict) is det.
%   Step is the dict of docs/api.md for the node at which the grower stopped or selected a split.
describe_node_event(stopped(Node, Stop), Context, Step) :-
    functor(Stop, Reason, _),
    describe_node(Context, Node, Reason, [], none, Step0),
    put_dict(unusable, Step0, [], Step).
describe_node_event(weighed(Node, Candidates, Best), Context, Step) :-
    (   Best \== none -> Reason = split
    ;   Candidates == [] -> Reason = no_candidate
    ;   Reason = no_gain
    ),
    describe_node(Context, Node, Reason, Candidates, Best, Step).
describe_node_event(forced(Node, Settings, Forced), Context, Step) :-
    node_sample(Node, Sample),
    node_state(Node, Columns),
    find_candidates(Sample, Settings, Columns, Candidates, _),
    compute_sample_scale(Context, Sample, Scale),
    (   select_candidate(Settings.score, Candidates, Scale, compute_exact_penalty(Columns), Best)
    ->  true
    ;   Best = none
    ),
    describe_node(Context, Node, forced, Candidates, Best, Step0),
    describe_candidate(Context, Node, Forced, Entry),
    add_forced_entry(Entry, Step0, Step).

% A forced split ignores the usual constraints, so it is added if it is not its column's candidate.
add_forced_entry(Forced, Step0, Step) :-
    _{attribute: Name, branches: Branches} :< Forced,
    _{candidates: Entries0, unusable: Unusable0} :< Step0,
    (   select(Entry, Entries0, Marked, Entries), _{attribute: Name, branches: Branches} :< Entry
    ->  put_dict(verdict, Entry, forced, Marked)
    ;   put_dict(verdict, Forced, forced, Marked),
        Entries = [Marked|Entries0]
    ),
    exclude(==(Name), Unusable0, Unusable),
    put_dict(_{candidates: Entries, unusable: Unusable}, Step0, Step).

% Step describes Node and its Candidates, of which the grower selected Best, or `none`.
describe_node(Table-Settings, Node, Reason, Candidates, Best, Step) :-
    node_sample(Node, Sample),
    format_node_path(Table, Node, Path),
    decode_class_counts(Table, Sample, Sample, Counts),
    decode_leaf_label(Table-Settings, Sample, Label),
    compute_impurities(Settings, Sample, Entropy, Impurity),
    compare_candidates(Table-Settings, Node, Candidates, Best, Entries, AverageGain),
    findall(Name, unusable_column(Table, Node, Entries, Name), Unusable),
    decode_leaf_cost(Table-Settings, Sample, LeafCost),
    Step = node{path: Path, counts: Counts, entropy: Entropy, impurity: Impurity, label: Label,
                reason: Reason, candidates: Entries, average_gain: AverageGain, unusable: Unusable,
                leaf_cost: LeafCost}.

decode_leaf_label(Table-Settings, Sample, Label) :-
    list_class_weights(Table, Sample, Classes, Weights),
    leaf_label(Settings.criterion, Classes, Weights, Encoded),
    decode_class(Table, Encoded, Label).

% LeafCost has the terms of the pruner's estimate for Sample as a leaf, or is `none` without costs.
decode_leaf_cost(Table-Settings, Sample, LeafCost) :-
    (   get_dict(cost_loss, Settings, _), Settings.pruner \== none
    ->  list_class_weights(Table, Sample, Classes, Weights),
        sample_weight(Sample, Weight),
        describe_leaf_cost(Settings, Weight, Weights,
                           leaf_cost(Index, Errors, EstimatedErrors, Cost, ErrorCost, Estimate)),
        nth0(Index, Classes, Encoded),
        decode_class(Table, Encoded, Label),
        LeafCost = leaf_cost{label: Label, errors: Errors, estimated_errors: EstimatedErrors,
                             cost: Cost, error_cost: ErrorCost, estimate: Estimate}
    ;   LeafCost = none
    ).

list_class_weights(Table, Sample, Classes, Weights) :-
    table_schema(Table, Schema),
    schema_classes(Schema, Classes),
    sample_counts(Sample, Counts),
    class_weights(Classes, Counts, Weights).

decode_class(Table, Encoded, Class) :-
    table_schema(Table, Schema),
    schema_target(Schema, Target),
    decode_attribute_value(Target, Encoded, Class).

% Counts has Class-Weight, the weight in Sample, for each class that is present in NodeSample.
decode_class_counts(Table, NodeSample, Sample, Counts) :-
    maplist(sample_counts, [NodeSample, Sample], [Present, SampleCounts]),
    table_schema(Table, Schema),
    schema_target(Schema, Target),
    schema_classes(Schema, Classes),
    findall(Class-Weight,
            ( member(Index-_, Present),
              nth0(Index, Classes, Encoded),
              decode_attribute_value(Target, Encoded, Class),
              ( memberchk(Index-Weight, SampleCounts) -> true ; Weight = 0 ) ),
            Counts).

compute_sample_scale(_-Settings, Sample, Scale) :-
    sample_weight(Sample, Weight),
    gain_scale(Settings.criterion, Weight, Scale).

% Entropy, and Impurity under the criterion of Settings, are per unit of Sample's weight.
compute_impurities(Settings, Sample, Entropy, Impurity) :-
    maplist(compute_mean_impurity(Sample), [entropy, Settings.criterion], [Entropy, Impurity]).

compute_mean_impurity(Sample, Criterion, Mean) :-
    sample_impurity(Criterion, Sample, Impurity),
    sample_weight(Sample, Weight),
    gain_scale(Criterion, Weight, Scale),
    (   Impurity > 0 -> Mean is Impurity/Scale ; Mean = 0.0 ).

% Scaled is Score per unit of Sample's weight. Rounding may leave a tiny negative Score.
scale_score(Context, Sample, Score, Scaled) :-
    compute_sample_scale(Context, Sample, Scale),
    (   Score > 0 -> Scaled is Score/Scale ; Scaled = 0.0 ).

% Entries has a dict for each candidate, with the verdict that says why it did or did not win.
compare_candidates(Context, Node, Candidates0, Best0, Entries, AverageGain) :-
    Context = _-Settings,
    node_sample(Node, Sample),
    node_state(Node, Columns),
    maplist(compute_exact_penalty(Columns), Candidates0, Candidates),
    maplist(describe_candidate(Context, Node), Candidates, Entries0),
    pairs_keys_values(Pairs, Candidates, Entries0),
    (   Best0 == none
    ->  Winner = none
    ;   compute_exact_penalty(Columns, Best0, Best),
        memberchk(Best-Winner, Pairs)
    ),
    compute_sample_scale(Context, Sample, Scale),
    (   Settings.score == gain_ratio, compute_average_gain(Candidates, Scale, Average)
    ->  compute_gain_cutoff(Average, Scale, Cutoff),
        scale_score(Context, Sample, Average, AverageGain),
        include(is_eligible_for_average(Scale), Candidates, Eligible),
        exclude(is_many_valued, Eligible, Ordinary),
        (   Ordinary == [] -> Averaged = Eligible ; Averaged = Ordinary )
    ;   Cutoff-AverageGain-Averaged = 0-none-[]
    ),
    maplist(add_verdict(Settings.score, Scale-Cutoff, Winner, Averaged), Pairs, Entries).

% Candidate would count towards the average gain if it were the only one.
is_eligible_for_average(Scale, Candidate) :-
    compute_average_gain([Candidate], Scale, _).

% Adds the keys `verdict` and `averaged`. Winner is the entry of the selected candidate, or `none`.
add_verdict(Score, Scale-Cutoff, Winner, Averaged, Candidate-Entry0, Entry) :-
    candidate_gain(Candidate, Gain),
    net_gain(Candidate, NetGain, _),
    (   Score == gain_ratio -> Key = ratio ; Key = gain ),
    compute_gain_tolerance(Score, 1, Tolerance),
    (   Entry0 == Winner -> Verdict = best
    ;   \+ is_significant_gain(Gain, Scale) -> Verdict = no_gain
    ;   \+ is_significant_gain(NetGain, Scale) -> Verdict = penalty
    ;   NetGain < Cutoff -> Verdict = below_average
    ;   Winner == none -> Verdict = no_gain
    ;   get_dict(Key, Winner, Best), get_dict(Key, Entry0, Value), Best - Value > Tolerance
    ->  Verdict = lower
    ;   Verdict = tie
    ),
    (   memberchk(Candidate, Averaged) -> IsAveraged = true ; IsAveraged = false ),
    put_dict(_{verdict: Verdict, averaged: IsAveraged}, Entry0, Entry).

% Name is a column with no candidate in Entries, unless an ancestor of Node split it by value.
unusable_column(Table, Node, Entries, Name) :-
    node_path(Node, Path),
    table_column(Table, Index, Attribute, _, _),
    attribute_name(Attribute, Name),
    \+ memberchk(values(Index)-_, Path),
    \+ memberchk(missing_to(Index, values(Index), _)-_, Path),
    \+ ( member(Entry, Entries), get_dict(attribute, Entry, Name) ).

% Entry has the scores and branches of Candidate, but no verdict yet.
describe_candidate(Context, Node, Candidate, Entry) :-
    Context = Table-Settings,
    node_sample(Node, Sample),
    node_state(Node, Columns),
    candidate_test(Columns, Candidate, Test),
    arg(1, Test, Index),
    table_column(Table, Index, Attribute, _, _),
    test_outcomes(Table, Test, Name, Outcomes),
    decode_threshold(Attribute, Outcomes, Threshold),
    separate_missing_sample(Index, Sample, Columns, Known, Missing),
    decode_class_counts(Table, Sample, Missing, MissingCounts),
    % Gain is computed on the scored rows: those with a value, if the others are divided.
    partition_sample(Test, Sample, Columns, Parts),
    (   Settings.missing == fractional, Known \== Sample
    ->  partition_sample(Test, Known, Columns, ScoredParts)
    ;   ScoredParts = Parts
    ),
    (   Known == Sample -> HasMissing = false ; HasMissing = true ),
    maplist(describe_branch(Context, Sample, Attribute-Outcomes, HasMissing), ScoredParts, Parts,
            Branches0),
    maplist(compute_conditional(Branches0), [entropy, impurity], [Entropy, Impurity]),
    candidate_gain(Candidate, Gain),
    net_gain(Candidate, NetGain, _),
    maplist(scale_score(Context, Sample), [Gain, Gain - NetGain], [ScaledGain, Penalty]),
    ScaledNetGain is ScaledGain - Penalty,
    (   Test = missing_to(_, _, _), HasMissing == true
    ->  compute_missing_gains(Context, Sample, Parts, Known-Missing, Penalty, MissingGains)
    ;   findall(none, member(_, Parts), MissingGains)
    ),
    maplist(put_dict(gain_with_missing), Branches0, MissingGains, Branches),
    compute_ratio(Context, Sample, Candidate, ScaledNetGain, SplitInfo, Ratio),
    Entry = candidate{attribute: Name, threshold: Threshold, branches: Branches,
                      unknown: MissingCounts, conditional_entropy: Entropy,
                      conditional_impurity: Impurity, penalty: Penalty, gain: ScaledNetGain,
                      split_information: SplitInfo, ratio: Ratio, averaged: false}.

decode_threshold(Attribute, Outcomes, Threshold) :-
    (   Outcomes = [_-First|_],
        known_outcome(First, Known),
        outcome_bound(Attribute, Known, at_most(Encoded))
    ->  decode_attribute_value(Attribute, Encoded, Threshold)
    ;   Threshold = none
    ).

% Known and Missing are the subsamples of Sample with and without a value in the column at Index.
separate_missing_sample(Index, Sample, Columns, Known, Missing) :-
    find_column(Index, Columns, Column),
    separate_missing_rows(Column, Sample, KnownRows, MissingRows),
    subsample(Sample, MissingRows, Missing),
    (   MissingRows == 0 -> Known = Sample ; subsample(Sample, KnownRows, Known) ).

% Scored has the branch's rows that count towards the gain, and Sample adds any fractional ones.
describe_branch(Table-Settings, NodeSample, Attribute-Outcomes, HasMissing, branch(Key, Scored, _),
                branch(Key, Sample, _), Branch) :-
    decode_branch(Outcomes, Key, Outcome0),
    simplify_outcome(HasMissing, Outcome0, Outcome),
    outcome_text(Attribute, Outcome, Text),
    decode_class_counts(Table, NodeSample, Scored, Counts),
    compute_impurities(Settings, Scored, Entropy, Impurity),
    sample_weight(Sample, Weight),
    (   takes_missing(Outcome) -> TakesMissing = true ; TakesMissing = false ),
    Branch = branch{outcome: Text, counts: Counts, entropy: Entropy, impurity: Impurity,
                    weight: Weight, takes_missing: TakesMissing}.

% Mean is that of the Key of the Branches, weighted by their counts.
compute_conditional(Branches, Key, Mean) :-
    aggregate_all(sum(Weight*Value)/sum(Weight),
                  ( member(Branch, Branches),
                    get_dict(Key, Branch, Value),
                    get_dict(counts, Branch, Counts),
                    member(_-Weight, Counts) ),
                  Sum/Total),
    Mean is Sum/Total.

% Split information is in bits, so it divides only a gain in entropy.
compute_ratio(_-Settings, Sample, Candidate, Gain, SplitInfo, Ratio) :-
    candidate_split_info(Candidate, Unscaled),
    sample_weight(Sample, Weight),
    gain_scale(entropy, Weight, Scale),
    SplitInfo is Unscaled/Scale,
    (   Settings.criterion == entropy -> Ratio is Gain/SplitInfo ; Ratio = none ).

% Gains has, for each of the Parts, the net gain of its test if the Missing rows took that branch.
compute_missing_gains(Context, Sample, Parts, Known-Missing, Penalty, Gains) :-
    Context = _-Settings,
    Criterion = Settings.criterion,
    maplist(sample_rows, [Known, Missing], [KnownRows, MissingRows]),
    findall(Without-With,
            ( member(branch(_, Part, _), Parts),
              sample_rows(Part, Rows),
              bits_and(Rows, KnownRows, RowsWithout),
              bits_or(Rows, MissingRows, RowsWith),
              maplist(compute_subset_impurity(Criterion, Sample), [RowsWithout, RowsWith],
                      [Without, With]) ),
            Impurities),
    aggregate_all(sum(Without), member(Without-_, Impurities), KnownImpurity),
    sample_impurity(Criterion, Sample, NodeImpurity),
    findall(Gain,
            ( member(Without-With, Impurities),
              scale_score(Context, Sample, NodeImpurity - KnownImpurity + Without - With, Scaled),
              Gain is Scaled - Penalty ),
            Gains).

compute_subset_impurity(Criterion, Sample, Rows, Impurity) :-
    subsample(Sample, Rows, Subsample),
    sample_impurity(Criterion, Subsample, Impurity).
