:- module(pydt_trace_report, [print_trace/2]).
:- set_module(base(pydt_prelude)).
:- use_module('../util/text_format').
:- use_module('../data/schema').
:- use_module('../data/value').
:- use_module('../model/condition_text').
:- use_module('../model/model').
:- use_module('../tree/tree_learner', [needs_merging/1]).
:- use_module(document).
:- use_module(model_text).
:- use_module(trace_steps).

/** <module> The report of a trace, as the blocks of document.pl */

max_listed_branches(16).
max_listed_names(8).
max_printed_leaves(100).        % of the final tree, if the trace omits nodes

%!  print_trace(+Trace:dict, +Format:oneof([text,markdown,html])) is det.
print_trace(Trace, Format) :-
    phrase(trace_blocks(Trace), Blocks),
    print_document(Format, Blocks).

trace_blocks(Trace) -->
    { _{settings: Settings, model: Model, nodes: Nodes, omitted: OmittedCount, depth: Depth}
          :< Trace,
      model_schema(Model, Schema),
      schema_target(Schema, Target),
      findall(Line, legend_line(Trace, Line), Legend),
      format_final_tree(Model, OmittedCount, TreeBlock) },
    [section("Growing"), lines(Legend)],
    foldl(node_blocks(Target-Settings), Nodes),
    omission_blocks(OmittedCount, Depth),
    step_blocks(Trace),
    [section("The tree")],
    merging_blocks(Settings),
    [TreeBlock].

merging_blocks(Settings) -->
    (   { needs_merging(Settings) }
    ->  [lines(["As a last step, any sibling leaves that predict one class were merged."])]
    ;   []
    ).

% Enumerates the sentences that define the scores that Trace shows.
legend_line(Trace, Line) :-
    criterion_legend_line(Trace.settings.criterion, Line).
legend_line(Trace, "Every count of rows is weighted.") :-
    model_weight_type(Trace.model, _, _).
legend_line(Trace, Line) :-
    has_matching_candidate(Trace, has_missing_rows),
    missing_legend_line(Trace.settings.missing, Line).
legend_line(Trace, "A test that was selected from several on one column has a penalty deducted.") :-
    has_matching_candidate(Trace, has_penalty).
legend_line(Trace, "So has \"is missing\": 1.443 bits, divided by the node's rows.") :-
    has_matching_candidate(Trace, is_penalized_missing_test).
legend_line(Trace, Line) :-
    score_legend_line(Trace.settings.score, Line).
legend_line(Trace, Line) :-
    Trace.nodes = [Root|_],
    has_leaf_cost(Root),
    cost_legend_line(Line).

criterion_legend_line(entropy,
    "Scores are in bits. Gain is the node's entropy less the conditional entropy.").
criterion_legend_line(gini,
    "Gini impurity is 1 less the sum of the squared class proportions.").
criterion_legend_line(gini,
    "Gain is the node's impurity less the conditional one: the branches', weighted by their rows.").

missing_legend_line(fractional,
    "With missing values, it is the gain on the other rows times their fraction.").
missing_legend_line(branch,
    "Rows with a missing value take one branch, and count in it. \"Is missing\" is also a test.").
missing_legend_line(branch,
    "They take the branch that gains most, of those that leave enough rows on each side.").

score_legend_line(Score,
    "Ratio is gain over split information, the entropy of the branch sizes.") :-
    has_ratio_columns(Score).
score_legend_line(gain, "The best gain wins.").
score_legend_line(gain_ratio, "Of the tests with at least average gain, the best ratio wins.").
score_legend_line(exact_gain, "Each column offers its best split in two, and the best gain wins.").

cost_legend_line("Costs do not select splits. Pruning uses them, in units of the smallest cost.").
cost_legend_line("A leaf's estimate is: training cost + error cost x (upper bound - errors).").
cost_legend_line("Its class and its mean error cost count 2 more rows, shared by all classes.").

has_ratio_columns(Score) :-
    Score \== exact_gain.

criterion_titles(entropy, "Entropy", "entropy").
criterion_titles(gini, "Gini impurity", "Gini").

has_leaf_cost(Node) :-
    Node.leaf_cost \== none.

has_matching_candidate(Trace, Goal) :-
    once(( member(Node, Trace.nodes), member(Candidate, Node.candidates), call(Goal, Candidate) )).

has_penalty(Candidate) :-
    Candidate.penalty > 0.

is_penalized_missing_test(Candidate) :-
    has_penalty(Candidate),
    is_missing_test(Candidate).

has_missing_rows(Candidate) :-
    once(( member(_-Weight, Candidate.unknown), Weight > 0 )).

format_final_tree(Model, OmittedCount, Block) :-
    (   OmittedCount > 0, model_size(Model, Size), max_printed_leaves(MaxSize), Size > MaxSize
    ->  model_summary(Model, Summary),
        Block = lines([Summary])
    ;   with_output_to(string(Text), print_model(Model)),
        Block = verbatim(Text)
    ).

node_blocks(Target-Settings, Node) -->
    { _{path: Path, counts: Counts, impurity: Impurity, candidates: Candidates} :< Node,
      format_path_title(Path, Title),
      pairs_keys_values(Counts, Classes, Weights),
      sum_list(Weights, Total),
      count_text(Total, row-rows, Rows),
      maplist(format_class(Target), Classes, Labels),
      maplist(format_class_weight, Weights, Labels, Texts),
      atomic_list_concat(Texts, ', ', Distribution),
      get_dict(criterion, Settings, Criterion),
      criterion_titles(Criterion, ImpurityTitle, _),
      format(string(Summary), "~s: ~w. ~s ~4f.", [Rows, Distribution, ImpurityTitle, Impurity]),
      findall(Line, conclusion_line(Node, Target-Settings, Line), Conclusions) },
    [heading(Title)],
    (   { Candidates == [] }
    ->  [lines([Summary|Conclusions])]
    ;   { format_candidate_grid(Candidates, Labels, Settings, Grid) },
        [lines([Summary]), Grid, lines(Conclusions)]
    ).

% Text is such as "4 yes" or, where two numbers would adjoin, "4 of class 1".
format_class_weight(Weight, Label, Text) :-
    weight_text(Weight, WeightText),
    string_code(1, Label, First),
    (   code_type(First, digit) -> Separator = " of class " ; Separator = " " ),
    atomics_to_string([WeightText, Separator, Label], Text).

format_class(Target, Class, Text) :-
    attribute_type(Target, Type),
    encode_value(Type, Class, Encoded),
    display_value(Target, Encoded, Text).

% Enumerates the sentences on the average gain, the unusable columns, the decision at Node, the
% best alternative for its missing values, its abbreviated sets, and its cost as a leaf.
conclusion_line(Node, _, Line) :-
    _{average_gain: Average, candidates: Candidates} :< Node,
    Average \== none,
    Candidates = [_, _|_],
    findall(Name, ( member(Test, Candidates), _{averaged: false, attribute: Name} :< Test ), Names),
    (   Names == []
    ->  format(string(Line), "The average gain is ~4f.", [Average])
    ;   format_alternative_names(Names, Text),
        format(string(Line), "The average gain is ~4f, not counting ~s.", [Average, Text])
    ).
conclusion_line(Node, _, Line) :-
    Node.unusable \== [],
    format_alternative_names(Node.unusable, Text),
    format(string(Line), "No test of ~s leaves enough rows in two branches.", [Text]).
conclusion_line(Node, Target-Settings, Line) :-
    _{reason: Reason, label: Class} :< Node,
    (   find_winner(Node, Winner)
    ->  format_split(Winner, SplitText),
        (   Reason == forced -> Suffix = ", as root specifies" ; Suffix = "" ),
        format(string(Line), "Split on ~s~s.", [SplitText, Suffix])
    ;   format_stop_reason(Reason, Settings, ReasonText),
        (   Settings.cost == none
        ->  format_class(Target, Class, Label),
            format(string(Line), "Predict ~s: ~s.", [Label, ReasonText])
        ;   format(string(Line), "Stop: ~s.", [ReasonText])     % the label need not be the majority
        )
    ).
conclusion_line(Node, _, Line) :-
    find_winner(Node, Winner),
    aggregate_all(max(Gain, Outcome),
                  ( member(Branch, Winner.branches),
                    _{takes_missing: false, gain_with_missing: Gain, outcome: Outcome} :< Branch,
                    Gain \== none ),
                  max(Gain, Outcome)),
    abbreviate_condition(Outcome, Abbreviated),
    format(string(Line), "With the missing values in \"~s\" instead, the gain would be ~4f.",
           [Abbreviated, Gain]).
conclusion_line(Node, _, Line) :-
    find_winner(Node, Winner),
    member(Branch, Winner.branches),
    get_dict(outcome, Branch, Outcome),
    string_concat("in {", _, Outcome),          % "not in" repeats the set of its sibling
    abbreviate_condition(Outcome, Abbreviated),
    Abbreviated \== Outcome,
    display_text(Winner.attribute, Name),
    format(string(Line), "Complete set: ~s ~s", [Name, Outcome]).
conclusion_line(Node, Target-_, Line) :-
    has_leaf_cost(Node),
    _{label: Class, errors: Errors, estimated_errors: EstimatedErrors, cost: Cost,
      error_cost: ErrorCost, estimate: Estimate} :< Node.leaf_cost,
    format_class(Target, Class, Label),
    format(string(Line), "Estimated cost as a leaf of ~s: ~2f + ~2f x (~2f - ~2f) = ~2f.",
           [Label, Cost, ErrorCost, EstimatedErrors, Errors, Estimate]).

find_winner(Node, Winner) :-
    memberchk(Node.reason-Verdict, [split-best, forced-forced]),
    once(( member(Winner, Node.candidates), get_dict(verdict, Winner, Verdict) )).

format_split(Candidate, Text) :-
    display_text(Candidate.attribute, Name),
    (   is_missing_test(Candidate)
    ->  format(string(Text), "whether ~s is missing", [Name])
    ;   Text = Name
    ).

% The one test that has a branch for missing values, and no alternative to that branch.
is_missing_test(Candidate) :-
    Candidate.branches = [Branch|_],
    _{takes_missing: true, gain_with_missing: none} :< Branch.

% Text is such as "a, b or 3 more".
format_alternative_names(Names, Text) :-
    maplist(display_text, Names, Texts),
    max_listed_names(MaxCount),
    truncate_list(Texts, MaxCount, Prefix, Remainder),
    append(Prefix, Remainder, Items),
    alternatives_text(Items, Text).

% Remainder is [] or, if at least two Items follow the first MaxCount, such as ["3 more"].
truncate_list(Items, MaxCount, Prefix, Remainder) :-
    (   length(Prefix, MaxCount), append(Prefix, Omitted, Items), Omitted = [_, _|_]
    ->  length(Omitted, OmittedCount),
        format(string(Text), "~D more", [OmittedCount]),
        Remainder = [Text]
    ;   Prefix = Items,
        Remainder = []
    ).

format_stop_reason(pure, _, "the node is pure").
format_stop_reason(no_gain, _, "no test has a positive gain").
format_stop_reason(no_candidate, _, "there is no candidate test").
format_stop_reason(min_leaf, Settings, Text) :-
    count_text(Settings.min_leaf, row-rows, Rows),
    string_concat("too few for two branches of ", Rows, Text).
format_stop_reason(min_split, Settings, Text) :-
    count_text(Settings.min_split, row-rows, Rows),
    format(string(Text), "a node needs ~s to be split", [Rows]).
format_stop_reason(max_depth, Settings, Text) :-
    count_text(Settings.max_depth, test-tests, Tests),
    string_concat("a path may have only ", Tests, Text).
format_stop_reason(max_leaves, Settings, Text) :-
    count_text(Settings.max_leaves, leaf-leaves, Leaves),
    format(string(Text), "the tree reached ~s first", [Leaves]).
format_stop_reason(weak_splits, _, "the splits just above it saved less than their penalties").

% The grid has a row for each branch of each candidate, and a column for each class and each score.
format_candidate_grid(Candidates, Labels, Settings, grid(Alignments, [Header|Rows])) :-
    findall(Key-Title, score_column(Candidates, Settings.score, Key, Title), Scores),
    pairs_keys_values(Scores, Keys, ScoreTitles),
    criterion_titles(Settings.criterion, _, ImpurityTitle),
    append([Labels, [ImpurityTitle], ScoreTitles], NumericTitles),
    append([["test", "branch"], NumericTitles, ["verdict"]], Header),
    findall(right, member(_, NumericTitles), NumericAlignments),
    append([[left, left], NumericAlignments, [left]], Alignments),
    foldl(format_candidate_rows(Keys-Settings.score, Header), Candidates, Rows, []).

score_column(_, _, conditional_impurity, "conditional").
score_column(Candidates, _, penalty, "penalty") :-
    once(( member(Candidate, Candidates), has_penalty(Candidate) )).
score_column(_, _, gain, "gain").
score_column(_, Score, Key, Title) :-
    has_ratio_columns(Score),
    member(Key-Title, [split_information-"split", ratio-"ratio"]).

% The scores of Candidate, for these Keys, are in the row of its first branch.
format_candidate_rows(Keys-Score, Header, Candidate, Rows, Tail) :-
    display_text(Candidate.attribute, Name),
    findall(Cells, branch_cells(Candidate, Cells), [First|Others]),
    findall(Text, ( member(Key, Keys), get_dict(Key, Candidate, Value), format_score(Value, Text) ),
            ScoreCells),
    once(verdict_text(Candidate.verdict, Score, Verdict)),
    append([[Name|First], ScoreCells, [Verdict]], FirstRow),
    maplist(pad_branch_row(Header), Others, OtherRows),
    append([FirstRow|OtherRows], Tail, Rows).

% Row has Cells from its second column on, and empty cells up to the length of Header.
pad_branch_row(Header, Cells, Row) :-
    same_length(Header, Row),
    append([""|Cells], Padding, Row),
    maplist(=(""), Padding).

% Enumerates the cells for each listed branch, for the omitted ones and for the missing values.
branch_cells(Candidate, Cells) :-
    max_listed_branches(MaxCount),
    truncate_list(Candidate.branches, MaxCount, Branches, Remainder),
    (   member(Branch, Branches),
        _{outcome: Outcome, counts: Counts, impurity: Impurity} :< Branch,
        format_class_counts(Counts, Texts),
        format_score(Impurity, ImpurityText),
        abbreviate_condition(Outcome, Abbreviated),
        append([Abbreviated|Texts], [ImpurityText], Cells)
    ;   Remainder = [RemainderText],
        string_concat("and ", RemainderText, Text),
        Cells = [Text]
    ;   has_missing_rows(Candidate),
        \+ is_missing_test(Candidate),
        format_class_counts(Candidate.unknown, Texts),
        (   member(Branch, Candidate.branches), get_dict(takes_missing, Branch, true)
        ->  Cells = ["(of which missing)"|Texts]
        ;   Cells = ["missing"|Texts]
        )
    ).

format_class_counts(Counts, Texts) :-
    pairs_values(Counts, Weights),
    maplist(weight_text, Weights, Texts).

verdict_text(best, gain_ratio, "best ratio").
verdict_text(best, _, "best gain").
verdict_text(lower, gain_ratio, "lower ratio").
verdict_text(lower, _, "lower gain").
verdict_text(forced, _, "forced").
verdict_text(tie, _, "tied, but a later test").
verdict_text(below_average, _, "gain below average").
verdict_text(penalty, _, "no gain after penalty").
verdict_text(no_gain, _, "no gain").

omission_blocks(Count, Depth) -->
    (   { Count > 0 }
    ->  { count_text(Count, node-nodes, Nodes),
          format(string(Text), "Omitted: ~s below depth ~d. A greater depth shows more.",
                 [Nodes, Depth]) },
        [lines([Text])]
    ;   []
    ).
