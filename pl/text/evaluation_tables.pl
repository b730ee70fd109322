:- module(pydt_evaluation_tables, [evaluation_table/4, decimal_text/2, amount_text/3, r2_text/2]).
:- set_module(base(pydt_prelude)).
:- use_module('../util/text_format').
:- use_module('../selection/ranking', [grid_threshold/1]).
:- use_module(leaf_text).
:- use_module(record_grid).
:- autoload(number_text, [create_number_style/3, number_text/3]).

/** <module> The tables of an evaluation's report: classes, deciles, thresholds and subgroups

A table shows a list of dicts (record_grid.pl). The first column is aligned to the left, unless it
has numbers.
*/

max_matrix_classes(12).
max_matrix_width(100).
max_listed_rows(20).            % of classes or subgroups
max_listed_thresholds(6).
extreme_rate_margin(0.1).

%!  evaluation_table(+Evaluation:dict, -Key:atom, -Title:string, -Grid) is nondet.
%   Grid, a block of document.pl, is each table that applies. The labels must be display texts.
evaluation_table(Evaluation, classes, Title, Grid) :-
    _{task: classification} :< Evaluation,
    list_classes(Evaluation, Classes),
    (   create_confusion_grid(Classes, Matrix)
    ->  Title = "Confusion matrix",
        Grid = Matrix
    ;   select_largest(weight, classes, Classes, Listed, Note),
        format(string(Title), "Metrics by class~s (the confusion matrix is too large to print)",
               [Note]),
        create_class_grid(Evaluation.labels, Listed, Grid)
    ).
evaluation_table(Evaluation, deciles, Title, Grid) :-
    _{deciles: Deciles} :< Evaluation,
    Deciles \== [],
    length(Deciles, Count),
    (   Count < 10 -> Note = "; there are fewer than 10, as tied rows stay together" ; Note = "" ),
    format_score_name(Evaluation, Score),
    format(string(Title), "Deciles of ~s, highest first~s", [Score, Note]),
    create_grid(right,
                [ column("top", cumulative_share, percent_text), column("rows", rows, weight_text),
                  column("from", min_score, probability_text),
                  column("to", max_score, probability_text),
                  column("predicted", predicted_rate, probability_text),
                  column("actual", actual_rate, probability_text), column("lift", lift, lift_text),
                  column("cumulative lift", cumulative_lift, lift_text),
                  column("recall", recall, percent_text)
                ], Deciles, Grid).
evaluation_table(Evaluation, thresholds, Title, Grid) :-
    _{thresholds: Cutoffs, positive_index: Index, labels: Labels} :< Evaluation,
    Cutoffs \== [],
    select_cutoffs(Cutoffs, Listed),
    nth0(Index, Labels, Label),
    format_score_name(Evaluation, Score),
    format(string(Title), "Thresholds: predicting ~s if ~s is at least the threshold",
           [Label, Score]),
    (   Labels = [_, _] -> list_cost_columns(Evaluation, CostColumns) ; CostColumns = [] ),
    create_grid(right,
                [ column("threshold", threshold, percent_text),
                  column("selected", selected, percent_text),
                  column("precision", precision, percent_text),
                  column("recall", recall, percent_text), column("F1", f1, percent_text),
                  column("false positive rate", false_positive_rate, percent_text),
                  column("accuracy", accuracy, percent_text)
                | CostColumns
                ], Listed, Grid).
evaluation_table(Evaluation, subgroups, Title, Grid) :-
    _{by: Name, subgroups: Subgroups, task: Task} :< Evaluation,
    Name \== none,
    display_text(Name, By),
    select_largest(rows, subgroups, Subgroups, Listed, Note),
    list_subgroup_columns(Task, Evaluation, Scope, MetricColumns),
    format(string(Title), "Subgroups by ~s~s~s", [By, Note, Scope]),
    findall(column("weight", weight, weight_text), Evaluation.weight_type \== none, WeightColumns),
    append([ [column(By, label, display_text), column("rows", rows, weight_text)],
             WeightColumns, MetricColumns
           ], Columns),
    create_grid(left, Columns, Listed, Grid).

% Scope ends the title of the table.
list_subgroup_columns(regression, Evaluation, "; actual and predicted are means",
                      [ column("actual", actual_mean, Format),
                        column("predicted", predicted_mean, Format), column("RMSE", rmse, Format),
                        column("MAE", mae, Format), column("R2", r2, r2_text)
                      ]) :-
    Format = amount_text(Evaluation).
list_subgroup_columns(classification, Evaluation, Scope, Columns) :-
    _{positive_index: Index, labels: Labels} :< Evaluation,
    (   Index == none
    ->  Scope = "",
        RateColumns = []
    ;   nth0(Index, Labels, Label),
        string_concat("; the rates are of ", Label, Scope),
        RateColumns = [ column("actual", actual_rate, probability_text),
                        column("predicted", predicted_rate, probability_text),
                        column("selected", selected, percent_text),
                        column("recall", recall, percent_text)
                      ]
    ),
    list_cost_columns(Evaluation, CostColumns),
    append([ RateColumns,
             [ column("accuracy", accuracy, percent_text), column("AUC", auc, decimal_text),
               column("log loss", log_loss, decimal_text)
             ], CostColumns
           ], Columns).

format_score_name(Evaluation, Text) :-
    nth0(Evaluation.positive_index, Evaluation.labels, Label),
    format(string(Text), "P(~s)", [Label]).

% Without costs, the cost is the error rate, which the accuracy already shows.
list_cost_columns(Evaluation, Columns) :-
    (   Evaluation.costs == [] -> Columns = [] ; Columns = [column("cost", cost, decimal_text)] ).

%!  decimal_text(+Value, -Text:string) is det.
%   Text is the number Value to three decimals, or "-" for `none`.
decimal_text(Value, Text) :-
    (   Value == none -> Text = "-" ; format(string(Text), "~3f", [Value]) ).

%!  amount_text(+Evaluation:dict, +Amount:number, -Text:string) is det.
%   Amount is in the unit of a numeric target, and Text has as many decimals as the MAE needs.
amount_text(Evaluation, Amount, Text) :-
    _{target_attribute: Target, mae: MAE, baseline_mae: BaselineMAE} :< Evaluation,
    (   member(Scale, [MAE, BaselineMAE]), Scale > 0 -> true ; Scale = Amount ),
    create_number_style(Target, [Scale], Style),
    number_text(Style, Amount, Text).

%!  r2_text(+R2, -Text:string) is det.
%   As decimal_text/2, with an exponent if R2 is far below 0, and with no sign on zero.
r2_text(R2, Text) :-
    (   number(R2), R2 =< -1000
    ->  format(string(Text), "~2e", [R2])
    ;   decimal_text(R2, Rounded),
        (   Rounded == "-0.000" -> Text = "0.000" ; Text = Rounded )
    ).

% Listed are the Records with the largest value of Key, in their order. Note says if any is omitted.
select_largest(Key, Noun, Records, Listed, Note) :-
    length(Records, Count),
    max_listed_rows(Max),
    (   Count =< Max
    ->  Listed = Records,
        Note = ""
    ;   findall(Size-Index, ( nth0(Index, Records, Record), get_dict(Key, Record, Size) ), Pairs),
        sort(1, @>=, Pairs, BySize),
        length(Largest, Max),
        append(Largest, _, BySize),
        transpose_pairs(Largest, ByIndex),
        findall(Record, ( member(Index-_, ByIndex), nth0(Index, Records, Record) ), Listed),
        format(string(Note), ", for the ~d largest of ~D ~w", [Max, Count, Noun])
    ).

% Listed are the Cutoffs that are most useful: that of least cost, and then the most conventional of
% those that select neither nearly all rows nor nearly none of the class.
select_cutoffs(Cutoffs, Listed) :-
    findall(Cutoff,
            ( grid_threshold(Threshold), member(Cutoff, Cutoffs),
              get_dict(threshold, Cutoff, Threshold) ),
            Conventional),
    partition(is_extreme_cutoff, Conventional, Extreme, Moderate),
    sort(cost, @=<, Conventional, [Cheapest|_]),
    append([Cheapest|Moderate], Extreme, Repeated),
    list_to_set(Repeated, Ranked),
    max_listed_thresholds(Max),
    length(Prefix, Max),
    (   append(Prefix, _, Ranked) -> Selected = Prefix ; Selected = Ranked ),
    sort(threshold, @<, Selected, Listed).

is_extreme_cutoff(Cutoff) :-
    _{false_positive_rate: FalseRate, recall: Recall} :< Cutoff,
    extreme_rate_margin(Margin),
    once(( FalseRate > 1 - Margin ; Recall < Margin )).

% Classes are those that occur or are predicted. A class's `weights` are its row of the matrix.
list_classes(Evaluation, Classes) :-
    _{labels: Labels, confusion: Matrix, precision: Precisions, recall: Recalls, f1: F1s,
      class_auc: AUCs} :< Evaluation,
    findall(class{index: Index, label: Label, weights: Weights, weight: Weight,
                  precision: Precision, recall: Recall, f1: F1, auc: AUC},
            ( nth0(Index, Labels, Label),
              maplist(nth0(Index), [Matrix, Precisions, Recalls, F1s, AUCs],
                      [Weights, Precision, Recall, F1, AUC]),
              F1 \== none,
              sum_list(Weights, Weight) ),
            Classes).

% With two classes, each has the AUC of the summary.
list_metric_columns(Classes, [ column("precision", precision, percent_text),
                               column("recall", recall, percent_text),
                               column("F1", f1, percent_text)
                             | AUCColumns
                             ]) :-
    (   Classes = [_, _, _|_]
    ->  AUCColumns = [column("AUC", auc, decimal_text)]
    ;   AUCColumns = []
    ).

% Fails if the matrix would have too many classes or be too wide.
create_confusion_grid(Classes, Grid) :-
    length(Classes, Count), max_matrix_classes(MaxCount), Count =< MaxCount,
    maplist(create_count_column, Classes, CountColumns),
    list_metric_columns(Classes, MetricColumns),
    append([column("actual \\ predicted", label, =)|CountColumns], MetricColumns, Columns),
    create_grid(left, Columns, Classes, Grid),
    Grid = grid(Alignments, Rows),
    with_output_to(string(Text), print_grid(Alignments, Rows)),
    string_lines(Text, [Header|_]),
    text_width(Header, Width), max_matrix_width(MaxWidth), Width =< MaxWidth.

create_count_column(Class, column(Label, weights, format_weight_at(Index))) :-
    _{label: Label, index: Index} :< Class.

format_weight_at(Index, Weights, Text) :-
    nth0(Index, Weights, Weight),
    weight_text(Weight, Text).

create_class_grid(Labels, Classes, grid(Alignments, Rows)) :-
    maplist(add_confusion_text(Labels), Classes, Records),
    list_metric_columns(Classes, MetricColumns),
    append([ [column("class", label, =), column("rows", weight, weight_text)], MetricColumns,
             [column("most often misclassified as", confusion, =)]
           ], Columns),
    create_grid(left, Columns, Records, grid(DefaultAlignments, Rows)),
    once(append(Others, [_], DefaultAlignments)),
    append(Others, [left], Alignments).

add_confusion_text(Labels, Class, Record) :-
    _{index: Index, weights: Weights} :< Class,
    findall(Weight-Other, ( nth0(Other, Weights, Weight), Other \== Index, Weight > 0 ), Errors),
    (   sort(1, @>=, Errors, [MaxWeight-OtherIndex|_])
    ->  nth0(OtherIndex, Labels, OtherLabel),
        weight_text(MaxWeight, WeightText),
        format(string(Text), "~s (~s)", [OtherLabel, WeightText])
    ;   Text = ""
    ),
    put_dict(confusion, Class, Text, Record).
