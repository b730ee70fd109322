:- module(pydt_scorecard_text, [print_scorecard/1, print_row_points/2, scorecard_view/2]).
:- set_module(base(pydt_prelude)).
:- use_module('../util/text_format').
:- use_module('../data/schema').
:- use_module('../model/condition_text').
:- use_module('../model/model').
:- use_module('../model/scorecard').
:- use_module(guard_text).
:- use_module(leaf_text).
:- use_module(number_text).
:- autoload(reasoning_text, [row_value_text/4]).

/** <module> A scorecard as text

                          points  rows    bad
    base                  -0.848

    age
      <= 30               +0.586    25  56.0%
      > 30 or missing     -0.195    75  21.3%
*/

log_odds_decimals(3).
max_label_width(60).            % a longer list of categories continues on further lines

%!  scorecard_view(+Model, -View:dict) is det.
%   View has model_scorecard/2 for display, with log odds turned to the positive class:
%
%     - `titles` has a heading for each score, and `outcome_title` one for the bins' outcomes;
%     - `base` has Score-Text for each score;
%     - `tables` has table(NameText, Bins), each bin(Label, Scores, Weight, OutcomeText). Scores are
%       like `base`. The outcome is the mean target, or the rate of the positive class, or "";
%     - `legend` has sentences that say how to use the points.
scorecard_view(Model, View) :-
    model_scorecard(Model, Scorecard),
    create_view(Model, Scorecard, View).

create_view(Model, scorecard(Base, Tables0), View) :-
    choose_orientation(Model, Orientation),
    describe_orientation(Orientation, Titles, OutcomeTitle, Legend),
    format_scores(Orientation, Base, BaseScores),
    maplist(format_table(Orientation), Tables0, Tables),
    Usage = "Add the base and the points of one line in each table. An unseen value is missing.",
    View = scorecard{titles: Titles, outcome_title: OutcomeTitle, base: BaseScores, tables: Tables,
                     legend: [Usage, Legend]}.

% Orientation is amount(NameText, Style), log_odds(ClassIndex, Label) or classes(Labels).
choose_orientation(Model, Orientation) :-
    model_schema(Model, Schema),
    schema_target(Schema, Target),
    (   model_has(Model, regression)
    ->  attribute_name(Target, Name),
        display_text(Name, NameText),
        model_number_style(Model, Style),
        Orientation = amount(NameText, Style)
    ;   model_classes(Model, Classes),
        maplist(display_value(Target), Classes, Labels),
        (   model_has(Model, log_odds)
        ->  probability_style(Model, class(Index, _)),
            describe_class(Target, Index, Label),
            Orientation = log_odds(Index, Label)
        ;   Orientation = classes(Labels)
        )
    ).

% A number or a Boolean alone, as a heading, would not read as a class.
describe_class(Target, Index, Text) :-
    Target = attribute(Name, Type, values(Classes), _),
    nth0(Index, Classes, Class),
    display_value(Target, Class, Label),
    (   Type == text, atom(Class), \+ atom_number(Class, _)
    ->  Text = Label
    ;   display_text(Name, NameText),
        atomics_to_string([NameText, " = ", Label], Text)
    ).

describe_orientation(amount(Name, _), ["points"], "mean", Legend) :-
    format(string(Legend), "The sum is the predicted ~s.", [Name]).
describe_orientation(log_odds(_, Label), ["points"], Label, Legend) :-
    format(string(Legend), "The sum is the log odds of ~s: P(~s) = 1 / (1 + exp(-sum)).",
           [Label, Label]).
describe_orientation(classes(Labels), Labels, "",
                     "Each class has its own sum, and a probability in proportion to exp(sum).").

format_table(Orientation, table(Attribute, Bins0), table(NameText, Bins)) :-
    attribute_name(Attribute, Name),
    display_text(Name, NameText),
    maplist(format_bin(Orientation, Attribute), Bins0, Bins).

format_bin(Orientation, Attribute, bin(Conditions, Statistics, Scores0),
           bin(Label, Scores, Weight, Outcome)) :-
    format_bin_label(Attribute, Conditions, Label),
    format_scores(Orientation, Scores0, Scores),
    statistics_weight(Statistics, Weight),
    (   Weight > 0, format_outcome(Orientation, Statistics, Text)
    ->  Outcome = Text
    ;   Outcome = ""
    ).

% Label is such as "> 30 and <= 50 or missing". An ordinal range lists its values.
format_bin_label(Attribute, Conditions, Label) :-
    pairs_values(Conditions, Outcomes),
    maplist(known_outcome, Outcomes, Known),
    maplist(outcome_text(Attribute), Known, Texts),
    atomic_list_concat(Texts, ' and ', Joined),
    (   Known == [among([])] -> Label = "is missing"
    ;   \+ memberchk(or_missing(_), Outcomes) -> atom_string(Joined, Label)
    ;   Known = [_] -> string_concat(Joined, " or missing", Label)
    ;   string_concat(Joined, ", or missing", Label)
    ).

format_scores(Orientation, Scores0, Scores) :-
    maplist(format_score(Orientation), Scores0, Scores).

format_score(Orientation, Score0, Score-Text) :-
    (   Orientation = log_odds(0, _) -> Score is -Score0 ; Score = Score0 ),
    (   Orientation = amount(_, Style) -> true
    ;   log_odds_decimals(Decimals), Style = style(plain, Decimals)
    ),
    number_text(Style, Score, Number),
    (   sub_string(Number, 0, 1, _, "-") -> Text = Number ; string_concat("+", Number, Text) ).

format_outcome(amount(_, Style), Statistics, Text) :-
    statistics_mean(Statistics, Mean),
    number_text(Style, Mean, Text).
format_outcome(log_odds(Index, _), Weights, Text) :-
    is_list(Weights),
    normalize_weights(Weights, Rates),
    nth0(Index, Rates, Rate),
    probability_text(Rate, Text).

%!  print_scorecard(+Model) is det.
%   Prints the tables of an additive Model, any guards, and how to use them.
print_scorecard(Model) :-
    scorecard_view(Model, View),
    _{titles: Titles, outcome_title: OutcomeTitle, base: Base, tables: Tables} :< View,
    append([""|Titles], ["rows", OutcomeTitle], Header),
    pairs_values(Base, BaseTexts),
    foldl(table_rows, Tables, Rows, []),
    maplist(pad_row(Header), [Header, ["base"|BaseTexts]|Rows], Grid),
    findall(right, member(_, Titles), Alignments, [right, right]),
    print_grid([left|Alignments], Grid),
    print_guards(Model),
    nl,
    maplist(writeln, View.legend).

%!  print_row_points(+Model, +Row:list(pair)) is det.
%   Prints the line of each table that Row meets, and their sum.
print_row_points(Model, Row) :-
    row_scorecard(Model, Row, scorecard(Base, Tables)),
    create_view(Model, scorecard(Base, Tables), View),
    _{titles: Titles, base: BaseScores, tables: ViewTables, legend: [_, Legend]} :< View,
    model_schema(Model, Schema),
    maplist(format_row_bin(Schema, Row), Tables, ViewTables, Lines),
    foldl(add_bin_scores, Tables, Base, Sums),
    create_view(Model, scorecard(Sums, []), SumView),
    maplist(pairs_values, [BaseScores, SumView.base], [BaseTexts, SumTexts]),
    append([["", ""|Titles], ["  base", ""|BaseTexts]|Lines], [["  sum", ""|SumTexts]], Grid),
    findall(right, member(_, Titles), Alignments),
    print_grid([left, left|Alignments], Grid),
    format("~n~s~n", [Legend]).

format_row_bin(Schema, Row, table(Attribute, _), table(NameText, [bin(Label, Scores, _, _)]),
               [Condition, Value|Texts]) :-
    atomics_to_string(["  ", NameText, " ", Label], Condition),
    attribute_name(Attribute, Name),
    row_value_text(Schema, Row, Name, ValueText),
    atomics_to_string(["(is ", ValueText, ")"], Value),
    pairs_values(Scores, Texts).

add_bin_scores(table(_, [bin(_, _, Scores)]), Sums0, Sums) :-
    add_scaled_vector(Scores, 1, Sums0, Sums).

table_rows(table(Name, Bins)) -->
    [[], [Name]],
    foldl(bin_rows, Bins).

bin_rows(bin(Label, Scores, Weight, Outcome)) -->
    { split_string(Label, " ", "", [Word|Words]),
      string_concat("  ", Word, Start),
      wrap_words(Words, Start, [First|Others]),
      pairs_values(Scores, Texts),
      weight_text(Weight, WeightText),
      append([First|Texts], [WeightText, Outcome], Row) },
    [Row],
    foldl(continuation_row, Others).

continuation_row(Text) --> [[Text]].

wrap_words([], Line, [Line]).
wrap_words([Word|Words], Line, Lines) :-
    atomics_to_string([Line, " ", Word], Extended),
    (   sub_string(Line, _, 1, 0, ","), text_width(Extended, Width),
        max_label_width(MaxWidth), Width > MaxWidth
    ->  Lines = [Line|Tail],
        string_concat("      ", Word, Continuation),
        wrap_words(Words, Continuation, Tail)
    ;   wrap_words(Words, Extended, Lines)
    ).

% Row is Cells with empty cells up to the length of Header.
pad_row(Header, Cells, Row) :-
    same_length(Header, Row),
    append(Cells, Padding, Row),
    maplist(=(""), Padding).
