:- module(pydt_segment_report, [segment_blocks/2, drift_blocks/2]).
:- set_module(base(pydt_prelude)).
:- use_module('../util/text_format').
:- use_module('../data/schema').
:- use_module('../data/value').
:- use_module('../model/condition_text').
:- use_module(evaluation_tables, [decimal_text/2]).
:- use_module(record_grid).
:- use_module(leaf_text, [probability_text/2]).
:- use_module(number_text).

/** <module> The results of segment_table.pl as documents (document.pl) */

max_listed_shifts(10).

%!  segment_blocks(+Table:dict, -Blocks:list) is det.
%   Blocks are a grid with a row for each segment of Table, and its legend.
segment_blocks(Table, [grid(Alignments, Rows), lines(Legend)]) :-
    _{segments: Segments, layout: Layout} :< Table,
    findall(Column, ( segment_column(Layout, Column), has_value(Segments, Column) ), Columns),
    create_grid(right, Columns, Segments, grid(Right, Rows)),
    maplist(align_column, Columns, Right, Alignments),
    findall(Key, member(column(_, Key, _), Columns), Keys),
    findall(Line, segment_legend(Layout, Keys, Line), Legend).

segment_column(_, column("tree", tree, number_string)).
segment_column(Layout, column(Title, leaf, number_string)) :-
    (   has_property(Layout, first_match) -> Title = "rule" ; Title = "leaf" ).
segment_column(Layout, column("prediction", prediction, class_text(Layout))) :-
    Layout.measure \== mean.
segment_column(Layout, column(Title, rows, weight_text)) :-
    (   has_property(Layout, weighted) -> Title = "weight" ; Title = "rows" ).
segment_column(_, column("share", share, share_text)).
segment_column(Layout, column("predicted", predicted, rate_text(Layout))).
segment_column(Layout, column(Title, rate, rate_text(Layout))) :-
    (   Layout.measure == mean -> Title = "mean" ; Title = "rate" ).
segment_column(_, column("lift", lift, lift_text)).
segment_column(_, column("conditions", description, =)).

has_property(Layout, Property) :-
    memberchk(Property, Layout.properties).

% A column is omitted if no record has a value for it. A class may be named `none`.
has_value(Records, column(_, Key, _)) :-
    (   memberchk(Key, [leaf, description])
    ->  true
    ;   once(( member(Record, Records), get_dict(Key, Record, Value),
               ( Value \== none ; memberchk(Key, [prediction, label, feature]) ) ))
    ).

align_column(column(_, Key, _), Default, Alignment) :-
    (   memberchk(Key, [prediction, description]) -> Alignment = left ; Alignment = Default ).

class_text(Layout, Class, Text) :-
    attribute_type(Layout.target, Type),
    encode_value(Type, Class, Encoded),
    display_value(Layout.target, Encoded, Text).

share_text(Share, Text) :-
    (   Share == none -> Text = "-" ; probability_text(Share, Text) ).

rate_text(Layout, Rate, Text) :-
    (   number(Rate), Layout.measure == mean
    ->  number_text(Layout.style, Rate, Text)
    ;   share_text(Rate, Text)
    ).

segment_legend(Layout, Keys, Line) :-
    (   has_property(Layout, training) -> Rows = "the training rows" ; Rows = "the data" ),
    (   memberchk(rate, Keys)
    ->  describe_rate(Layout, Rate),
        (   memberchk(lift, Keys) -> Lift = "; lift is its ratio to that of all rows" ; Lift = "" ),
        format(string(Line), "Counted on ~s. ~s~s.", [Rows, Rate, Lift])
    ;   Layout.measure == none, has_property(Layout, ensemble)
    ->  format(string(Line), "Counted on ~s. Rates need a positive class.", [Rows])
    ;   format(string(Line), "Counted on ~s. Rates need data with the target.", [Rows])
    ).
segment_legend(Layout, _, "Each tree of a forest counts only the rows of its own sample.") :-
    has_property(Layout, averaging),
    has_property(Layout, training).
segment_legend(Layout, _, "A row belongs to the first rule whose conditions it meets.") :-
    has_property(Layout, first_match).
segment_legend(Layout, _, "A linear leaf's prediction is that for its average training row.") :-
    has_property(Layout, linear_leaves).
segment_legend(Layout, _, "A missing or unseen value takes the branch that says so, or else the \c
                           largest.") :-
    has_property(Layout, branch).
segment_legend(Layout, _, Line) :-
    has_property(Layout, fractional),
    (   has_property(Layout, training)
    ->  Line = "A row with a missing value is divided among the branches of a split."
    ;   Line = "A missing or unseen value is counted in the largest branch, but predicted by a \c
                vote of all."
    ).

describe_rate(Layout, Text) :-
    _{target: Target, measure: Measure} :< Layout,
    attribute_name(Target, Name),
    display_text(Name, NameText),
    (   Measure = class(Index)
    ->  attribute_values(Target, Classes),
        nth0(Index, Classes, Class),
        condition_text(Target, equal(Class), Condition),
        format(string(Text), "Rate is the fraction with ~s", [Condition])
    ;   Measure == mean
    ->  format(string(Text), "Mean is that of ~s", [NameText])
    ;   Text = "Rate is the fraction with the predicted class"
    ).

%!  drift_blocks(+Drift:dict, -Blocks:list) is det.
%   Blocks are the verdict, the rates, and the leaves or the trees that contribute most to it.
drift_blocks(Drift, [lines([Verdict|Notes]), RateGrid|Shifts]) :-
    _{psi: Psi, status: Status, rates: Rates, trees: Trees, layout: Layout} :< Drift,
    status_text(Status, StatusText),
    (   has_property(Layout, additive) -> Scope = "the bins of the feature that shifted most"
    ;   has_property(Layout, ensemble) -> Scope = "the leaves of the tree that shifted most"
    ;   has_property(Layout, first_match) -> Scope = "the rules"
    ;   Scope = "the leaves"
    ),
    (   has_property(Layout, single_leaf)
    ->  Verdict = "The model has a single leaf, so it has no PSI.",
        Shifts = []
    ;   Status == inconclusive, \+ ( member(Tree, Trees), get_dict(bins, Tree, [_, _|_]) )
    ->  format(string(Verdict), "~s.", [StatusText]),   % the PSI of one bin is always 0
        Shifts = []
    ;   format(string(Verdict), "~s: the PSI over ~s is ~3f.", [StatusText, Scope, Psi]),
        list_shift_blocks(Layout, Trees, Shifts)
    ),
    findall(Note, drift_note(Drift, Note), Notes),
    (   Layout.measure == mean
    ->  attribute_name(Layout.target, Name),
        First = column("mean of", training, constant_text(Name))
    ;   First = column("rate of", label, class_text(Layout))
    ),
    include(has_value(Rates),
            [ First, column("training", training, rate_text(Layout)),
              column("predicted", predicted, rate_text(Layout)),
              column("actual", actual, rate_text(Layout)),
              column("margin", margin, rate_text(Layout))
            ], RateColumns),
    create_grid(left, RateColumns, Rates, RateGrid).

status_text(stable, "The population is stable").
status_text(moderate, "The population has shifted moderately").
status_text(major, "The population has shifted a lot").
status_text(inconclusive, "There are too few rows to tell a shift from chance").

drift_note(Drift, Note) :-
    findall(Excess,
            ( member(Rate, Drift.rates), number(Rate.margin),
              Excess is abs(Rate.actual - Rate.predicted) - Rate.margin ),
            Excesses),
    max_list(Excesses, MaxExcess),
    (   Drift.layout.measure == mean -> Noun = mean ; Noun = rate ),
    (   MaxExcess > 0
    ->  format(string(Note), "The actual ~w differs from the predicted one by more than chance.",
               [Noun])
    ;   format(string(Note), "The actual ~w agrees with the predicted one.", [Noun])
    ).
drift_note(Drift, "Too few rows have a target to test the prediction against it.") :-
    once(( member(Rate, Drift.rates), number(Rate.actual), Rate.margin == none )).
drift_note(Drift, "PSI cannot detect a shift within a linear leaf: compare the means.") :-
    has_property(Drift.layout, linear_leaves).
drift_note(Drift, "Only the training rows were weighted, which can look like drift.") :-
    has_property(Drift.layout, weighted_training),
    \+ has_property(Drift.layout, weighted).

constant_text(Name, _, Text) :-
    display_text(Name, Text).

list_shift_blocks(Layout, Trees, Blocks) :-
    (   has_property(Layout, ensemble)
    ->  Records = Trees,
        (   has_property(Layout, additive) -> First = column("feature", feature, display_text)
        ;   First = column("tree", tree, number_string)
        ),
        Columns = [First, column("PSI", psi, decimal_text),
                   column("by chance, up to", noise, decimal_text)]
    ;   Trees = [Tree],
        Records = Tree.bins,
        (   has_property(Layout, first_match) -> Title = "rules" ; Title = "leaves" ),
        Columns = [ column(Title, leaves, ids_text), column("training", training_share, share_text),
                    column("data", share, share_text), column("PSI", psi, decimal_text) ]
    ),
    sort(psi, @>=, Records, Sorted),
    max_listed_shifts(MaxCount),
    (   length(Listed, MaxCount), append(Listed, [_|_], Sorted)
    ->  length(Records, Count),
        format(string(Note), "These are the ~d largest of ~D.", [MaxCount, Count]),
        Notes = [lines([Note])]
    ;   Listed-Notes = Sorted-[]
    ),
    create_grid(left, Columns, Listed, Grid),
    (   Records == [] -> Blocks = [] ; Blocks = [Grid|Notes] ).

% Text is such as "1, 4-9", for the ascending Ids.
ids_text(Ids, Text) :-
    phrase(format_id_ranges(Ids), Texts),
    abbreviate_list(Texts, Text).

format_id_ranges([]) --> [].
format_id_ranges([First|Ids]) -->
    { skip_consecutive_ids(Ids, First, Last, Rest),
      (   Last == First -> Text = First ; atomic_list_concat([First, Last], -, Text) ) },
    [Text],
    format_id_ranges(Rest).

skip_consecutive_ids(Ids, Previous, Last, Rest) :-
    (   Ids = [Id|Tail], Id =:= Previous + 1
    ->  skip_consecutive_ids(Tail, Id, Last, Rest)
    ;   Last-Rest = Previous-Ids
    ).
