:- module(pydt_diff_scores,
          [ create_scorer/3, tally_rows/4, add_tallies/3, tally_row_count/2, tally_scores/3,
            summarize_rows/4
          ]).
:- set_module(base(pydt_prelude)).
:- set_prolog_flag(optimise, true).
:- use_module('../../data/bitset').
:- use_module('../../data/numeric_sample').
:- use_module('../../data/table').
:- use_module('../../model/model').
:- use_module('../../model/predict').
:- use_module('../../model/row_outputs').
:- use_module(joint_schema).

/** <module> How two models' predictions for the rows of a table differ, and which are better

A row is *scored* if it has a target value. The *tally* of a set of rows is

    tally(RowCount, ScoredCount, [OldSum, NewSum])

where a model's sum is the number of scored rows that it classifies correctly, or its squared error
on them. Tallies add up. A *scorer* is `none`, or scorer(ScoredRows, [OldTarget, NewTarget]) with
the target as each model reads it: classes(RowsByClass), or numbers(Targets) of numeric_sample.pl.
*/

%!  create_scorer(+Models:list, +Data, -Scorer) is det.
%   Models are [Old, New], and Data is as in compute_diff/5.
create_scorer(Models, Data, Scorer) :-
    (   Data = rows(Rows, _, Tables), Tables = [OldTable, _]
    ->  foldl(keep_rows_with_target, Tables, Rows, Scored),
        (   Models = [Old, _], model_has(Old, regression)
        ->  table_subset(OldTable, Scored, Subtable),
            table_sample(Subtable, sample(_, _, Numbers)),
            Targets = [numbers(Numbers), numbers(Numbers)]
        ;   maplist(index_rows_by_class, Models, Tables, Targets)
        ),
        Scorer = scorer(Scored, Targets)
    ;   Scorer = none
    ).

keep_rows_with_target(Table, Rows0, Rows) :-
    table_target(Table, _, Column, _),
    known_rows(Column, Rows0, Rows).

% The classes of Table start with those of Model. The rows of any other class are in no entry.
index_rows_by_class(Model, Table, classes(RowsByClass)) :-
    model_classes(Model, Classes),
    table_classes(Table, Groups),
    findall(Class-Rows, ( member(Index-Rows, Groups), nth0(Index, Classes, Class) ), Pairs),
    list_to_assoc(Pairs, RowsByClass).

%!  tally_rows(+Scorer, +Labels:list, +Rows, -Tally) is det.
%   Tally is that of the bit set Rows, for which the two models predict these Labels.
tally_rows(Scorer, Labels, Rows, tally(RowCount, ScoredCount, Sums)) :-
    bits_count(Rows, RowCount),
    (   Scorer = scorer(AllScored, Targets), bits_and(Rows, AllScored, Scored), Scored \== 0
    ->  bits_count(Scored, ScoredCount),
        (   Targets = [numbers(Numbers), _]
        ->  compute_moments(Numbers, Scored, Moments),      % once for both models
            maplist(compute_squared_error(Moments), Labels, Sums)
        ;   maplist(score_label(Scored), Targets, Labels, Sums)
        )
    ;   ScoredCount-Sums = 0-[0, 0]
    ).

% Sum is that of a model that predicts Label for each of the scored Rows.
score_label(Rows, classes(RowsByClass), Class, Sum) =>
    (   get_assoc(Class, RowsByClass, ClassRows)
    ->  bits_and_count(Rows, ClassRows, Sum)
    ;   Sum = 0
    ).
score_label(Rows, numbers(Numbers), Value, Sum) =>
    (   Rows == 0
    ->  Sum = 0
    ;   compute_moments(Numbers, Rows, Moments),
        compute_squared_error(Moments, Value, Sum)
    ).

compute_moments(Numbers, Rows, Moments) :-
    restrict_targets(Numbers, Rows, Restricted, Weight),
    sample_moments(sample(Rows, Weight, Restricted), Moments).

compute_squared_error(moments(Count, Mean, ErrorAboutMean), Value, Error) :-
    Error is ErrorAboutMean + Count*(Mean - Value)**2.

%!  add_tallies(+Tally1, +Tally2, -Sum) is det.
add_tallies(tally(Rows1, Scored1, Sums1), tally(Rows2, Scored2, Sums2),
            tally(RowCount, ScoredCount, Sums)) :-
    RowCount is Rows1 + Rows2,
    ScoredCount is Scored1 + Scored2,
    add_scaled_vector(Sums1, 1, Sums2, Sums).

%!  tally_row_count(+Tally, -RowCount:nonneg) is det.
tally_row_count(tally(RowCount, _, _), RowCount).

%!  tally_scores(+Model, +Tally, -Scores) is det.
%   Scores is `none` if no row is scored, and otherwise correct(ScoredCount, Old, New) or, if Model
%   is a regression model, rmse(ScoredCount, Old, New).
tally_scores(Model, tally(_, Count, [OldSum, NewSum]), Scores) :-
    (   Count =:= 0
    ->  Scores = none
    ;   model_has(Model, regression)
    ->  Old is sqrt(OldSum/Count),
        New is sqrt(NewSum/Count),
        Scores = rmse(Count, Old, New)
    ;   Scores = correct(Count, OldSum, NewSum)
    ).

%!  summarize_rows(+Models:list, +Data, +Scorer, -Summary:dict) is det.
%   Summary is about all the rows of Data, whether or not a region has them. Its keys are:
%
%     - `row_count`, and `changed_count` for the rows whose label changes.
%     - `mean_changes`: [MeanChange, MeanAbsoluteChange] for numbers, and [] for classes.
%     - `scores`, as in tally_scores/3.
%     - `unseen_counts`: for each model, the scored rows that have a class that it lacks.
summarize_rows(Models, rows(Rows, ColumnLists, _), Scorer, Summary) :-
    Models = [Old, _],
    bits_count(Rows, RowCount),
    maplist(group_rows_by_label(Rows), Models, ColumnLists, GroupLists),
    (   model_has(Old, regression)
    ->  measure_changes(Models, ColumnLists, Rows, ChangedCount, MeanChanges)
    ;   count_unchanged_rows(Models, GroupLists, UnchangedCount),
        ChangedCount is RowCount - UnchangedCount,
        MeanChanges = []
    ),
    (   Scorer = scorer(Scored, Targets)
    ->  bits_count(Scored, ScoredCount),
        maplist(score_groups(Scored), Targets, GroupLists, Sums),
        tally_scores(Old, tally(RowCount, ScoredCount, Sums), Scores),
        maplist(count_unseen_class_rows(Scored), Targets, UnseenCounts)
    ;   Scores-UnseenCounts = none-[0, 0]
    ),
    Summary = summary{row_count: RowCount, changed_count: ChangedCount, scores: Scores,
                      mean_changes: MeanChanges, unseen_counts: UnseenCounts}.

% Groups is a list of Label-Subset that partitions Rows. A number may be in it more than once.
group_rows_by_label(Rows, Model, Columns, Groups) :-
    (   model_has(Model, regression)
    ->  predict_batch_outputs(Model, Columns, Rows, Predictions),
        findall(Value-Subset, member([Value]-Subset, Predictions), Groups)
    ;   predict_batch_labels(Model, Columns, Rows, Predictions),
        model_classes(Model, Classes),
        findall(Class-Subset, ( member(Index-Subset, Predictions), nth0(Index, Classes, Class) ),
                Groups)
    ).

count_unchanged_rows(Models, GroupLists, Count) :-
    maplist(key_groups_by_class, Models, GroupLists, [OldGroups, NewGroups]),
    aggregate_all(sum(SharedCount),
                  ( member(Key-OldRows, OldGroups), memberchk(Key-NewRows, NewGroups),
                    bits_and_count(OldRows, NewRows, SharedCount) ),
                  Count).

key_groups_by_class(Model, Groups, Keyed) :-
    pairs_keys_values(Groups, Classes, Subsets),
    maplist(class_key(Model), Classes, Keys),
    pairs_keys_values(Keyed, Keys, Subsets).

measure_changes([Old, New], [OldColumns, NewColumns], Rows, ChangedCount, [Mean, MeanAbsolute]) :-
    predict_row_outputs(Old, OldColumns, Rows, OldOutputs),
    predict_row_outputs(New, NewColumns, Rows, NewOutputs),
    foldl(add_change, OldOutputs, NewOutputs, sums(0, 0.0, 0.0),
          sums(ChangedCount, Sum, AbsoluteSum)),
    bits_count(Rows, RowCount),
    Mean is Sum/max(1, RowCount),
    MeanAbsolute is AbsoluteSum/max(1, RowCount).

add_change([Old], [New], sums(Count0, Sum0, AbsoluteSum0), sums(Count, Sum, AbsoluteSum)) :-
    (   Old =:= New -> Count = Count0 ; Count is Count0 + 1 ),
    Sum is Sum0 + (New - Old),
    AbsoluteSum is AbsoluteSum0 + abs(New - Old).

score_groups(Scored, Target, Groups, Total) :-
    aggregate_all(sum(Sum),
                  ( member(Label-Subset, Groups), bits_and(Subset, Scored, Rows),
                    score_label(Rows, Target, Label, Sum) ),
                  Total).

count_unseen_class_rows(_, numbers(_), Count) =>
    Count = 0.
count_unseen_class_rows(Scored, classes(RowsByClass), Count) =>
    assoc_to_values(RowsByClass, Subsets),
    foldl(bits_or, Subsets, 0, Seen),
    bits_subtract(Scored, Seen, Unseen),
    bits_count(Unseen, Count).
