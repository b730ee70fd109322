:- module(pydt_diff_report, [print_diff/2]).
:- set_module(base(pydt_prelude)).
:- use_module('../util/text_format').
:- use_module('../data/schema').
:- use_module('../model/condition_text').
:- use_module('../model/model').
:- use_module('../reason/diff/joint_schema').
:- use_module('../reason/diff/model_diff').
:- use_module(reasoning_text).
:- autoload(number_text, [model_error_text/3, model_number_style/2, number_text/3]).

/** <module> Printing where two models disagree */

%!  print_diff(+Diff:dict, +MaxRegionCount:nonneg) is det.
%   Prints the first MaxRegionCount regions of Diff, from compute_diff/5, and a summary.
print_diff(Diff, MaxRegionCount) :-
    _{status: Status, scope: Scope, region_count: RegionCount, summary: Summary} :< Diff,
    create_label_style(Diff.models, Style),
    forall(diff_change(Diff, 0-MaxRegionCount, Change), print_change(Diff, Style, Summary, Change)),
    OmittedCount is RegionCount - MaxRegionCount,
    (   OmittedCount > 0 -> format("... and ~D more~n", [OmittedCount]) ; true ),
    (   Scope == none
    ->  print_region_count(Diff, Style)
    ;   print_equivalence_result(Scope, Status)
    ),
    forall(diff_counterexample(Diff, Example),
           ( format("They disagree on others, as in:~n  "),
             print_change(Diff, Style, none, Example) )),
    (   Status == equivalent -> true ; print_unseen_values(Diff.schema, Diff.models) ),
    (   Summary == none
    ->  true
    ;   print_changed_rows(Diff, Style, Summary),
        print_total_scores(Style, Summary)
    ).

% Style is classes(Models), or numbers(Model, NumberStyle) with one number style for both models.
create_label_style(Models, Style) :-
    (   Models = [Old, _], model_has(Old, regression)
    ->  maplist(model_number_style, Models, NumberStyles),
        max_member(MostPrecise, NumberStyles),
        Style = numbers(Old, MostPrecise)
    ;   Style = classes(Models)
    ).

print_region_count(Diff, Style) :-
    count_text(Diff.region_count, region-regions, Regions),
    coverage_text(Diff.coverage, CoverageText),
    (   diff_change_range(Diff, Min, Max)
    ->  sort([Min, Max], Limits),
        maplist(change_text(Style), Limits, Texts),
        atomic_list_concat(Texts, ' to ', Range),
        format("~nThe models disagree in ~s, by ~w. ~s~n", [Regions, Range, CoverageText]),
        (   Diff.summary \== none, Diff.region_count > 1
        ->  format("The regions are ranked by their rows times their absolute change.~n")
        ;   true
        )
    ;   format("~nThe models disagree in ~s. ~s~n", [Regions, CoverageText])
    ).

coverage_text(all, "They agree on every other input.").
coverage_text(single_leaf,
              "Differences that need a vote on a missing or unseen value are not listed.").
coverage_text(seen, "Differences that need a missing or unseen value are not listed.").

% The arguments are the inputs on which the models are proved to agree, and the status.
print_equivalence_result(shared, _) =>
    format("The models agree on every input without missing or unseen values.~n").
print_equivalence_result(undecided, _) =>
    format("The models agree on every input without missing or unseen values.~nUNDECIDED for the \c
            others, which allow too many cases to search; use --no-blanks, or raise \c
            PYDT_STEP_LIMIT.~n").
print_equivalence_result(complete, equivalent) =>
    format("The models are equivalent for inputs without missing or unseen values.~n").
print_equivalence_result(complete, different) =>
    format("The models agree on every input without missing or unseen values, but not on all of \c
            the data.~n").
print_equivalence_result(all, equivalent) =>
    format("The models are equivalent: they agree on every input.~n").
print_equivalence_result(all, different) =>
    format("The models agree on equal values, but read some cells of the data differently.~n").

print_change(Diff, Style, Summary, Change) :-
    _{conditions: Conditions, labels: Labels, row_count: RowCount, scores: Scores} :< Change,
    row_count_prefix(Summary, RowCount, Prefix),
    labels_text(Style, Labels, LabelsText),
    region_text(Diff.schema, Conditions, Text),
    (   Conditions == [] -> Keyword = "" ; Keyword = "if " ),
    format("~s~s  ~s~s~n", [Prefix, LabelsText, Keyword, Text]),
    (   Scores == none
    ->  true
    ;   string_length(Prefix, Indent),
        scores_text(Style, Scores, ScoresText),
        format("~*c~s", [Indent, 0'\s, ScoresText]),
        arg(1, Scores, ScoredCount),
        (   ScoredCount < RowCount -> format(" (~d with a target value)", [ScoredCount]) ; true ),
        nl
    ).

row_count_prefix(none, _, Prefix) =>
    Prefix = "".
row_count_prefix(Summary, RowCount, Prefix) =>
    get_dict(changed_count, Summary, ChangedCount),
    atom_length(ChangedCount, Width),
    pad_text(right, Width, RowCount, Padded),
    (   RowCount =:= 1 -> Noun = "row " ; Noun = "rows" ),
    format(string(Prefix), "~s ~s  ", [Padded, Noun]).

labels_text(classes(Models), Classes, Text) :-
    maplist(class_text, Models, Classes, Texts),
    format(string(Text), "~s -> ~s", Texts).
labels_text(numbers(Model, NumberStyle), [Old, New], Text) :-
    maplist(number_text(NumberStyle), [Old, New], [OldText, NewText]),
    Change is New - Old,
    change_text(numbers(Model, NumberStyle), Change, ChangeText),
    format(string(Text), "~s -> ~s (~s)", [OldText, NewText, ChangeText]).

change_text(Style, Change, Text) :-
    Magnitude is abs(Change),
    magnitude_text(Style, Magnitude, MagnitudeText),
    (   Change > 0 -> Sign = "+" ; Sign = "-" ),
    string_concat(Sign, MagnitudeText, Text).

% A Magnitude that the models' number style would round to 0 gets significant digits of its own.
magnitude_text(numbers(Model, NumberStyle), Magnitude, Text) :-
    maplist(number_text(NumberStyle), [Magnitude, 0], [Rounded, Zero]),
    (   Rounded == Zero, Magnitude > 0
    ->  model_error_text(Model, Magnitude, Text)
    ;   Text = Rounded
    ).

scores_text(_, correct(_, Old, New), Text) =>
    format(string(Text), "the old model is right on ~d, the new on ~d", [Old, New]).
scores_text(Style, rmse(_, Old, New), Text) =>
    (   Old < New -> Verdict = "the old model is closer"
    ;   Old > New -> Verdict = "the new model is closer"
    ;   Verdict = "neither model is closer"
    ),
    maplist(magnitude_text(Style), [Old, New], [OldText, NewText]),
    format(string(Text), "RMSE ~s -> ~s: ~s", [OldText, NewText, Verdict]).

print_unseen_values(Schema, [Old, New]) :-
    forall(( member(Role-Model, [old-Old, new-New]),
             unseen_values(Model, Name, JointValues),
             exclude(subsumes_term(raw(_)), JointValues, Values),
             Values \== [] ),
           ( schema_attribute(Schema, Name, Attribute),
             maplist(display_value(Attribute), Values, Texts),
             abbreviate_list(Texts, ValuesText),
             display_text(Name, NameText),
             format("The ~w model never saw ~s = ~w, and treats that as a missing value.~n",
                    [Role, NameText, ValuesText]) )).

print_changed_rows(Diff, Style, Summary) :-
    _{row_count: RowCount, changed_count: ChangedCount, mean_changes: MeanChanges} :< Summary,
    _{scope: Scope, coverage: Coverage, region_row_count: RegionRowCount} :< Diff,
    (   Style = classes(_) -> Noun = class ; Noun = prediction ),
    count_text(RowCount, row-rows, RowsText),
    format("The ~w changes for ~d of ~s", [Noun, ChangedCount, RowsText]),
    (   ChangedCount > RegionRowCount, Scope == none, Coverage \== all
    ->  Uncounted is ChangedCount - RegionRowCount,
        format("; ~d of those have missing or unseen values, and are counted in no region",
               [Uncounted])
    ;   true
    ),
    format(".~n"),
    (   MeanChanges = [Mean, MeanAbsolute], ChangedCount > 0
    ->  Style = numbers(_, NumberStyle),
        number_text(NumberStyle, Mean, MeanText),
        magnitude_text(Style, MeanAbsolute, AbsoluteText),
        format("Over all rows, the mean absolute change is ~s, and the mean change ~s.~n",
               [AbsoluteText, MeanText])
    ;   true
    ).

print_total_scores(Style, Summary) :-
    _{row_count: RowCount, scores: Scores, unseen_counts: UnseenCounts} :< Summary,
    (   Scores == none
    ->  true
    ;   print_scores(Style, Scores),
        arg(1, Scores, ScoredCount),
        UnscoredCount is RowCount - ScoredCount,
        print_row_note("Not scored: ~s without a target value.~n", [], UnscoredCount),
        maplist(print_row_note("Counted as wrong: ~s of a class that the ~w model never saw.~n"),
                [[old], [new]], UnseenCounts)
    ).

print_scores(_, correct(Count, Old, New)) =>
    count_text(Count, row-rows, RowsText),
    findall(Text, ( member(Correct, [Old, New]), percent_text(Correct/Count, Text) ),
            [OldText, NewText]),
    format("The old model is right on ~d of ~s (~s), the new on ~d (~s).~n",
           [Old, RowsText, OldText, New, NewText]).
print_scores(Style, Scores), Scores = rmse(Count, _, _) =>
    count_text(Count, row-rows, RowsText),
    scores_text(Style, Scores, Text),
    format("On ~s, ~s.~n", [RowsText, Text]).

% Prints Format, for the text of RowCount and then the Arguments, unless RowCount is 0.
print_row_note(Format, Arguments, RowCount) :-
    (   RowCount > 0
    ->  count_text(RowCount, row-rows, RowsText),
        format(Format, [RowsText|Arguments])
    ;   true
    ).
