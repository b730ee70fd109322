:- module(pydt_tuning_report, [print_tuning/1, print_tuning/2]).
:- set_module(base(pydt_prelude)).
:- use_module('../util/text_format').
:- use_module('../selection/tuning_record').
:- autoload('../selection/tuning_selection', [compute_rounding_error/2, selection_tolerance/2]).
:- autoload(number_text, [create_number_style/3, number_text/3]).
:- use_module(document).
:- use_module(option_text).

/** <module> The table of size against score for a Tuning from model_tuning/2 */

% metric_title(?Metric, ?Title, ?Sign): the higher Sign*Score is, the better.
metric_title(accuracy, "accuracy", 1).
metric_title(auc, "AUC", 1).
metric_title(log_loss, "log loss", -1).
metric_title(cost, "cost", -1).
metric_title(rmse, "RMSE", -1).
metric_title(mae, "MAE", -1).

%!  print_tuning(+Tuning) is det.
%!  print_tuning(+Format:oneof([text,markdown,html]), +Tuning) is det.
%   Prints a row for each tree that scores better than all smaller ones.
print_tuning(Tuning) :-
    print_tuning(text, Tuning).

print_tuning(Format, Tuning) :-
    Tuning = tuning(Chosen, _),
    tuning_candidates(Tuning, Metric, Candidates),
    metric_title(Metric, Title, Sign),
    Worst = -1.0e300,
    create_score_format(Metric, Candidates, FormatScore),
    compute_rounding_error(Candidates, RoundingError),
    foldl(format_candidate_row(scale(Sign, RoundingError, FormatScore), Chosen), Candidates,
          RowLists, Worst, _),
    append(RowLists, Rows),
    format_flags(Chosen, Flags),
    format(string(Choice), "Chose ~s,", [Flags]),
    selection_tolerance(Metric, Tolerance),
    format(string(Reason), "the smallest tree within ~w standard errors of the best ~s.",
           [Tolerance, Title]),
    Warning = "These scores selected it, so they are optimistic; evaluate gives an unbiased one.",
    print_document(Format,
                   [ grid([right, right, left, left], [["leaves", Title, "options", ""]|Rows]),
                     lines([Choice, Reason, Warning]) ]).

% Rows has the tree's row, or is empty. Best0 is the best signed score of the smaller trees.
format_candidate_row(scale(Sign, RoundingError, FormatScore), Chosen,
                     candidate(LeafCount, Score, Options), Rows, Best0, Best) :-
    Best is max(Best0, Sign*Score),
    (   ( Best - RoundingError > Best0 ; Options == Chosen )
    ->  number_string(LeafCount, Size),
        call(FormatScore, Score, Text),
        format_flags(Options, Flags),
        (   Options == Chosen -> Marker = "<- chosen" ; Marker = "" ),
        Rows = [[Size, Text, Flags, Marker]]
    ;   Rows = []
    ).

% call(Format, Score, Text) formats the score of any of the Candidates.
create_score_format(accuracy, _, Format) =>
    Format = percent_text.
create_score_format(Metric, Candidates, Format), memberchk(Metric, [rmse, mae]) =>
    maplist(arg(2), Candidates, Scores),
    create_number_style(attribute(Metric, real, range(0, 0), []), Scores, Style),
    Format = number_text(Style).
create_score_format(_Metric, _, Format) =>
    Format = format_four_decimals.

format_four_decimals(Score, Text) :-
    format(string(Text), "~4f", [Score]).

% Text has the options as command-line flags, such as "--group-values --min-leaf 5".
format_flags([], "the options as given").
format_flags([Option|Options], Text) :-
    options_text(cli, [Option|Options], Text).
