:- module(pydt_shap_report, [print_row_shap/4]).
:- set_module(base(pydt_prelude)).
:- use_module('../util/text_format').
:- use_module('../data/schema').
:- use_module('../model/model').
:- use_module('../reason/shap/shap', [get_shap_scale/2]).
:- use_module(number_text).
:- use_module(reason_text, [feature_value_text/3]).
:- use_module(reasoning_text, [class_text/3]).

/** <module> The largest SHAP values of one row, as a table that adds up to its score */

max_listed_features(8).

%!  print_row_shap(+Model, +Row:list(pair), +Label, +Shap) is det.
%   Shap is shap(Base, Pairs), as in explain_prediction/3.
print_row_shap(Model, Row, Label, shap(Base, Pairs)) :-
    model_schema(Model, Schema),
    get_shap_scale(Model, Scale),
    describe_score(Scale, Model, Label, ScoreText),
    format("SHAP values for ~s:~n", [ScoreText]),
    max_listed_features(MaxCount),
    (   length(Listed, MaxCount), append(Listed, Others, Pairs), Others = [_, _|_]
    ->  pairs_values(Others, OtherValues),
        sum_list(OtherValues, OtherSum),
        length(Others, OtherCount),
        format(string(OthersText), "~D other features", [OtherCount]),
        Tail = [OthersText-OtherSum]
    ;   Listed-Tail = Pairs-[]
    ),
    foldl(add_feature_entry(Schema, Row), Listed, Entries, Tail),
    pairs_values(Pairs, Values),
    sum_list([Base|Values], Sum),
    select_number_style(Scale, Model, Style),
    maplist(format_entry(Style, signed), Entries, Lines),
    maplist(format_entry(Style, plain), ["base value"-Base, "sum"-Sum], [BaseLine, SumLine]),
    append([BaseLine|Lines], [SumLine], Grid),
    print_grid([left, right], Grid).

describe_score(value, Model, _, Text) =>
    model_schema(Model, Schema),
    schema_target(Schema, Target),
    attribute_name(Target, Name),
    display_text(Name, Text).
describe_score(Scale, Model, Label, Text) =>
    score_format(Scale, Format),
    class_text(Model, Label, ClassText),
    format(string(Text), Format, [ClassText]).

score_format(probability, "the probability of ~s").
score_format(log_odds, "the log odds of ~s").
score_format(raw_score, "the score of ~s, less the mean score of all classes").

select_number_style(value, Model, Style) => model_number_style(Model, Style).
select_number_style(probability, _, Style) => Style = style(percentage, 1).
select_number_style(_, _, Style) => Style = style(plain, 3).

add_feature_entry(Schema, Row, Name-Value, [Text-Value|Entries], Entries) :-
    schema_attribute(Schema, Name, Attribute),
    (   memberchk(Name-Known, Row) -> Cell = known(Known) ; Cell = missing ),
    feature_value_text(Attribute, Cell, Text).

format_entry(Style, Sign, Heading-Number, [Indented, Text]) :-
    string_concat("  ", Heading, Indented),
    number_text(Style, Number, NumberText),
    (   Sign == signed, Number > 0 -> string_concat("+", NumberText, Text) ; Text = NumberText ).
