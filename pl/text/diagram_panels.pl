:- module(pydt_diagram_panels, [ensemble_panels/3]).
:- set_module(base(pydt_prelude)).
:- use_module('../util/text_format').
:- use_module('../data/schema').
:- use_module('../criterion/importance').
:- use_module('../model/model').
:- use_module('../model/scorecard').
:- use_module(diagram_edges).
:- use_module(ensemble_text, [ensemble_facts/2, importance_sentence/2, no_split_sentence/2]).
:- use_module(guard_text).
:- use_module(leaf_text).
:- use_module(legend).
:- use_module(scorecard_text).
:- use_module(summary_text).

/** <module> An ensemble as panels of bars: a scorecard's tables, or else the feature importances

    series(Title, Kind, NegativeClass, PositiveClass)       a column of every panel
    panel(Title, Note, Rows)
    row(Label, Kind, Cells, IsHighlighted, Leaf)            each cell is Value-Text

pydt/plotting/panels.py lists the kinds. A class is the index that colors a bar of that sign, or -1.
A Label is Brief-Full if a list of values is abbreviated. Leaf is [TreeNumber, LeafId] for a bin,
and otherwise [].
*/

%!  ensemble_panels(+Model, +Row, -Fields:list(pair)) is det.
%   Fields has Key-Value for the summary, the legend, the series and the panels. The bins of Row, a
%   list of Name-Value or `none`, are highlighted.
ensemble_panels(Model, Row, [summary_text-Summary, legend-Legend, series-Series, panels-Panels]) :-
    feature_importances(Model, Importances),
    (   model_has(Model, additive), Importances \== []
    ->  create_scorecard_panels(Model, Importances, Row, Series, Panels, Usage)
    ;   create_importance_panels(Model, Importances, Series, Panels, Usage)
    ),
    % The learner's scores come first in the printed legend. Here they belong to the summary.
    ensemble_facts(Model, Facts),
    same_length(Facts, FactSentences),
    model_legend(Model, Sentences),
    append(FactSentences, Conventions, Sentences),
    model_guards(Model, Guards),
    maplist(format_guard_note(Model), Guards, GuardNotes),
    append([GuardNotes, Usage, Conventions], Legend),
    model_fit_text(Model, FitText),
    atomic_list_concat([FitText|FactSentences], '\n', Summary).

format_guard_note(Model, Guard, Note) :-
    guard_sentence(Model, Guard, Sentence),
    guard_statement_text(Model, Guard, Statement),
    format(string(Note), "Guard: ~s ~s.", [Sentence, Statement]).

create_importance_panels(Model, Importances, [series("", importance, -1, -1)], Panels,
                         [Sentence]) :-
    (   Importances == []
    ->  Panels = [],
        no_split_sentence(Model, Sentence)
    ;   sort(2, @>=, Importances, Ranked),
        maplist(create_importance_row, Ranked, Rows),
        Panels = [panel("Feature importance", "", Rows)],
        importance_sentence(Model, Sentence)
    ).

create_importance_row(Name-Importance, row(Label, feature, [Importance-Text], false, [])) :-
    display_text(Name, Label),
    percent_text(Importance, Text).

create_scorecard_panels(Model, Importances, Row, Series, [BasePanel|Panels], Legend) :-
    model_scorecard(Model, scorecard(_, Tables)),
    scorecard_view(Model, View),
    _{titles: Titles, outcome_title: OutcomeTitle, base: Base, tables: TableViews,
      legend: Legend} :< View,
    create_points_series(Model, Titles, PointsSeries),
    append(PointsSeries, [series("rows", rows, -1, -1), series(OutcomeTitle, outcome, -1, -1)],
           Series),
    % The base has no bar, since it may be far larger than the points.
    findall(0-Text, member(_-Text, Base), BaseCells, [0-"", 0-""]),
    BasePanel = panel("Base", "", [row("every row", base, BaseCells, false, [])]),
    model_outlines(Model, Roots),
    maplist(create_table_panel(Importances, Roots, Row), Tables, TableViews, Panels).

create_points_series(Model, Titles, Series) :-
    (   model_has(Model, regression)
    ->  Titles = [Title],
        Series = [series(Title, points, -1, -1)]
    ;   Titles = [Title]
    ->  probability_style(Model, class(Positive, _)),
        Negative is 1 - Positive,
        Series = [series(Title, points, Negative, Positive)]
    ;   findall(series(Title, points, Index, Index), nth0(Index, Titles, Title), Series)
    ).

create_table_panel(Importances, Roots, Row, table(Attribute, Bins), table(Title, BinViews),
                   panel(Title, Note, Rows)) :-
    attribute_name(Attribute, Name),
    memberchk(Name-Importance, Importances),
    percent_text(Importance, Percent),
    once(nth1(Tree, Roots, split(Name, _, _))),
    format(string(Note), "tree ~d, importance ~s", [Tree, Percent]),
    foldl(create_bin_row(Attribute, Tree, Row), Bins, BinViews, Rows, 1, _).

create_bin_row(Attribute, Tree, Row, bin(Conditions, _, _), bin(Printed, Scores, Weight, Outcome),
               row(Label, Kind, Cells, IsHighlighted, [Tree, Id]), Id, Next) :-
    Next is Id + 1,
    pairs_values(Conditions, Outcomes),
    bin_edge_text(Attribute, Outcomes, Printed, Label),
    (   maplist(condition_holds([]), Conditions) -> Kind = missing_bin ; Kind = bin ),
    weight_text(Weight, WeightText),
    append(Scores, [Weight-WeightText, 0-Outcome], Cells),
    (   Row \== none, maplist(condition_holds(Row), Conditions)
    ->  IsHighlighted = true
    ;   IsHighlighted = false
    ).
