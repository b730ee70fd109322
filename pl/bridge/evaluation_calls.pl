:- module(pydt_evaluation_calls,
          [ run_all_folds/5, list_folds/4, run_fold/4, score_folds/5, score_outputs/6,
            check_seed_option/2
          ]).
:- set_module(base(pydt_prelude)).
:- use_module('../data/table').
:- use_module('../model/model').
:- use_module('../model/predict').
:- use_module('../selection/cross_validation').
:- use_module('../selection/evaluation').
:- use_module('../selection/folds').
:- use_module('../selection/score_metrics').
:- use_module('../selection/score_table').
:- use_module('../train/learner').
:- use_module('../text/evaluation_report').
:- use_module(record_codec).
:- use_module(table_codec).
:- autoload('../selection/holdout', [evaluate_predictions/6]).

/** <module> Evaluation calls

list_folds/4, run_fold/4 and score_folds/5 are the steps of run_all_folds/5, for folds that run in
other processes. A split is [Training, HeldOut], two row sets. Extras has time(Facts) and by(Facts)
for the auxiliary columns, each the only feature of a table.

A Reply is evaluation(Record, Reports, Folds). Record is record(Pairs), with the Key-Value pairs of
the evaluation. Reports has the `paragraphs` of the report, and Name-Text for each printed form.
Folds has fold(Rows, Outputs, Labels, Planes): the held-out rows, their outputs after
round_output/2, the class index that is predicted for each output, and the bit planes of each row's
index among the outputs. A numeric output is not rounded, and has no class index.
*/

%!  check_seed_option(+LearnerOptions:list, -TakesSeed:boolean) is det.
check_seed_option(LearnerOptions, TakesSeed) :-
    (   takes_seed(LearnerOptions) -> TakesSeed = true ; TakesSeed = false ).

%!  run_all_folds(+Facts:list, +Extras:list, +Options:list, +Encoded, -Reply) is det.
%   Encoded is a list of splits, or `none` to assign the folds by Options.
run_all_folds(Facts, Extras, Options, Encoded, Reply) :-
    decode_tables(Facts, Extras, Table, Auxiliary),
    (   Encoded == none
    ->  create_folds(Table, Auxiliary, Options, Splits, LearnerOptions)
    ;   maplist(decode_split(Table), Encoded, Splits),
        LearnerOptions = Options
    ),
    evaluate_folds(flat(learn), Table, LearnerOptions, Splits, Results),
    encode_fold_scores(Table, Auxiliary, LearnerOptions, Results, Reply).

decode_tables(Facts, Extras, Table, Auxiliary) :-
    decode_table(Facts, Table),
    maplist(decode_auxiliary_column, Extras, Auxiliary).

decode_auxiliary_column(Extra, Entry) :-
    Extra =.. [Role, Facts],
    decode_table(Facts, Table),
    table_column(Table, 1, Attribute, Column, ValueTable),
    Entry =.. [Role, field(Attribute, Column, ValueTable)].

%!  list_folds(+Facts:list, +Extras:list, +Options:list, -Encoded:list) is det.
list_folds(Facts, Extras, Options, Encoded) :-
    decode_tables(Facts, Extras, Table, Auxiliary),
    create_folds(Table, Auxiliary, Options, Splits, _),
    maplist(encode_split, Splits, Encoded).

encode_split(Training-HeldOut, Integers) :-
    maplist(bits_integer, [Training, HeldOut], Integers).

%!  run_fold(+Facts:list, +Options:list, +Encoded:list(integer), -Result) is det.
run_fold(Facts, Options, Encoded, Result) :-
    decode_table(Facts, Table),
    decode_split(Table, Encoded, Split),
    evaluate_fold(flat(learn), Table, Options, Split, Result).

%!  score_folds(+Facts:list, +Extras:list, +Options:list, +Results:list, -Reply) is det.
score_folds(Facts, Extras, Options, Results, Reply) :-
    decode_tables(Facts, Extras, Table, Auxiliary),
    encode_fold_scores(Table, Auxiliary, Options, Results, Reply).

encode_fold_scores(Table, Auxiliary, Options, AllResults, Reply) :-
    summarize_folds(Table, Auxiliary, Options, AllResults, Evaluation),
    split_fold_results(AllResults, Results, _),
    create_scoring(Table, Evaluation.costs, [], CostScoring),
    adopt_fold_rule(Results, CostScoring, Scoring),
    maplist(encode_fold(Evaluation.task, Scoring), Results, Folds),
    encode_evaluation(Evaluation, Folds, Reply).

encode_fold(Task, Scoring, Result, fold(Integer, Rounded, Labels, Integers)) :-
    fold_predictions(Result, predictions(Rows, Outputs, codes(0, Planes))),
    maplist(bits_integer, [Rows|Planes], [Integer|Integers]),
    encode_outputs(Task, decide_class_index(Scoring), Outputs, Rounded, Labels).

encode_outputs(regression, _, Outputs, Outputs, []).
encode_outputs(classification, DecideIndex, Outputs, Rounded, Labels) :-
    maplist(round_output, Outputs, Rounded),
    maplist(DecideIndex, Outputs, Labels).

%!  score_outputs(+Model, +Facts:list, +Extras:list, +Options:list, +Predicted, -Reply) is det.
%   Facts and Predicted are as for evaluate_predictions/6. Python has each row's index among the
%   outputs, so Reply has only [RoundedOutputs, Labels] in place of its Folds.
score_outputs(Model, Facts, Extras, Options, Predicted, Reply) :-
    decode_tables(Facts, Extras, Table, Auxiliary),
    evaluate_predictions(Model, Table, Predicted, Auxiliary, Options, Evaluation),
    Predicted = outputs(Outputs, _),
    encode_outputs(Evaluation.task, decide_label_index(Model), Outputs, Rounded, Labels),
    encode_evaluation(Evaluation, [Rounded, Labels], Reply).

decide_label_index(Model, Output, Index) :-
    decide_label(Model, Output, Label),
    model_classes(Model, Classes),
    once(nth0(Index, Classes, Label)).

encode_evaluation(Evaluation, Folds,
                  evaluation(Record, [paragraphs-Paragraphs|Reports], Folds)) :-
    list_evaluation_paragraphs(cli, Evaluation, Printed),
    create_headline_grid(Evaluation, Headline),
    Paragraphs = [headline-[Headline]|Printed],
    findall(Name-Text, format_report(Evaluation, Name, Text), Reports),
    encode_records(Evaluation, Record).

format_report(Evaluation, Name, Text) :-
    report_form(Name, Format, Syntax),
    with_output_to(string(Text), print_evaluation(Format, Syntax, Evaluation)).
format_report(Evaluation, errors, Text) :-
    get_dict(task, Evaluation, regression),
    format_error_summary(Evaluation, Text).

report_form(cli, text, cli).
report_form(text, text, python).
report_form(html, html, python).
