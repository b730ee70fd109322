:- module(pydt_reason_calls,
          [ describe_reason/3, describe_counterfactual/5, describe_verdicts/4,
            compare_models/5, list_regions/4, format_diff/3
          ]).
:- set_module(base(pydt_prelude)).
:- use_module('../data/schema').
:- use_module('../model/model').
:- use_module('../model/predict', [predict_output/3]).
:- use_module('../policy/compliance_record', [load_model_statements/2]).
:- use_module('../model/predict').
:- use_module('../reason/explain/change_cost', [apply_changes/3]).
:- autoload('../reason/check/policy_check', [check_policy/4]).
:- use_module('../reason/explain/counterfactual').
:- use_module('../reason/explain/counterfactual_target').
:- reexport('../reason/diff/joint_schema', [must_be_comparable/1]).
:- use_module('../reason/diff/model_diff').
:- use_module('../text/diff_report').
:- use_module('../text/reasoning_text').
:- use_module('../reason/check/policy_parser').
:- use_module('../model/contributions').
:- use_module('../text/counterfactual_report').
:- use_module('../text/explanation_report').
:- use_module('../text/policy_report').
:- use_module('../reason/explain/explanation').
:- use_module('../reason/boxes/witness').
:- use_module(table_codec).

/** <module> Reasoning calls

Most replies are Text-Term: the printed result, and the same as data.
*/

%!  describe_reason(+Model, +Row:list(pair), -Reply:pair) is det.
describe_reason(Model, Row, Text-reason(Label, Cause, Votes, Missing, Distribution)) :-
    explain_prediction(Model, Row, Reason),
    with_output_to(string(Text), print_reason(Model, Row, Reason)),
    _{class: Label, cause: Cause, missing_names: Missing, output: Distribution} :< Reason,
    encode_votes(Reason.contributions, Votes).

% Many leaves share a condition, which may list thousands of values. So each distinct condition is
% sent once, and the votes hold its index.
encode_votes(Contributions, Conditions-Votes) :-
    maplist(arg(3), Contributions, Paths),
    append(Paths, AllConditions),
    sort(AllConditions, Conditions),
    value_codes(Conditions, Codes),
    maplist(encode_vote(Codes), Contributions, Votes).

encode_vote(Codes, contribution(Fraction, _, Conditions, leaf(Label, Statistics, Output0, _)),
            vote(Fraction, Indices, Label, Weights, Output)) :-
    (   is_list(Statistics) -> Weights-Output = Statistics-Output0 ; Weights-Output = []-[] ),
    maplist(value_code(Codes), Conditions, Indices).

%!  describe_counterfactual(+Model, +Row:list(pair), +TargetTerm, +Options:list, -Reply) is det.
%   TargetTerm is as for parse_target/3. The Reply has the label of the changed row.
describe_counterfactual(Model, Row, TargetTerm, Options, Text-Solution) :-
    parse_target(Model, TargetTerm, Target),
    find_counterfactual(Model, Row, Target, Options, Result),
    with_output_to(string(Text), print_counterfactual(Model, Row, Target, Options, Result)),
    (   Result = changes(Changes, IsLeast)
    ->  apply_changes(Row, Changes, Changed),
        predict_label(Model, Changed, Label),
        Solution = changes(Changes, IsLeast, Label)
    ;   Solution = Result
    ).

%!  describe_verdicts(+Model, +Policy, +Options:list, -Reply:pair) is det.
%   Policy is text(SourceName, Text), or `none` for the policy that Model was learned under.
describe_verdicts(Model, Policy, Options, Text-Replies) :-
    (   Policy == none
    ->  load_model_statements(Model, Statements)
    ;   load_statements(Policy, Statements)
    ),
    check_policy(Model, Statements, Options, Verdicts),
    with_output_to(string(Text), print_verdicts(Model, Verdicts)),
    maplist(encode_verdict(Model), Verdicts, Replies).

encode_verdict(Model, Verdict, verdict(Statement, Status, Replies, Texts, Lines)) :-
    Verdict = verdict(Term, Finding, Notes),
    list_finding_lines(Model, Verdict, Lines),
    statement_text(Term, Statement),
    functor(Finding, Status, _),
    (   Finding = violated(Examples) -> true ; Examples = [] ),
    maplist(encode_example(Model), Examples, Replies),
    maplist(note_text, Notes, Texts).

encode_example(Model, example(Witness, Names, Label),
               example(Witness, Names, Label, Output, Votes)) :-
    drop_unseen_values(Witness, Row),
    predict_output(Model, Row, Output),
    (   model_has(Model, ensemble) -> Contributions = []
    ;   row_contributions(Model, Row, Contributions)
    ),
    encode_votes(Contributions, Votes).

%!  compare_models(+OldModel, +NewModel, +Tables:pair, +Options:list, -Reply) is det.
%   Tables is Features-Targets. Each is [], or has the facts of one table as each model reads it.
%   The attributes of the Reply list no values: Python needs only their types.
compare_models(OldModel, NewModel, Features-Targets, Options,
               diff(packed(Diff), Attributes, Status, RegionCount, Totals, Counterexamples)) :-
    (   Features == []
    ->  Data = none
    ;   maplist(decode_columns, Features, [AllRows, _], ColumnLists),
        maplist(decode_table, Targets, TargetTables),
        Data = rows(AllRows, ColumnLists, TargetTables)
    ),
    compute_diff(OldModel, NewModel, Data, Options, Diff),
    _{status: Status, region_count: RegionCount, summary: Summary} :< Diff,
    (   Summary == none -> Totals = none ; Totals = Summary.changed_count-Summary.scores ),
    schema_attributes(Diff.schema, JointAttributes),
    redact_unused_values([], JointAttributes, Attributes),
    findall(Region, ( diff_counterexample(Diff, Change), encode_change(Change, Region) ),
            Counterexamples).

encode_change(Change, change(Conditions, OldLabel, NewLabel, RowCount, Scores, Witness)) :-
    _{conditions: Conditions, labels: [OldLabel, NewLabel], row_count: RowCount, scores: Scores,
      witness: Witness} :< Change.

%!  list_regions(+Diff, +From:nonneg, +To:nonneg, -Regions:list) is det.
list_regions(Diff, From, To, Regions) :-
    findall(Region, ( diff_change(Diff, From-To, Change), encode_change(Change, Region) ), Regions).

%!  format_diff(+Diff, +RegionCount:nonneg, -Text:string) is det.
format_diff(Diff, RegionCount, Text) :-
    with_output_to(string(Text), print_diff(Diff, RegionCount)).
