:- module(pydt_leaf_comment, [leaf_comment_style/2, format_leaf_comment/3]).
:- set_module(base(pydt_prelude)).
:- use_module('../util/text_format').
:- use_module('../data/schema').
:- use_module('../model/model').
:- use_module('../text/leaf_text', [leaf_probability_text/3, probability_style/2]).
:- use_module('../text/policy_marks', [append_policy_mark/3]).
:- autoload('../text/number_text', [create_number_style/3, model_number_style/2, number_text/3]).

/** <module> The comment on each leaf of an export

| Style                              | Comment                                                  |
|------------------------------------|----------------------------------------------------------|
| classes(Classes, ProbabilityStyle) | "9 of 10  P(bad) 12.3%"                                  |
| rows(Nouns)                        | "12 rows"                                                |
| mean(Nouns, NumberStyle)           | "12 rows  mean 23.5" for a linear leaf, else "12 rows"   |
| score(Nouns, Divisor, NumberStyle) | "12 rows  score +0.25", for a bin of a scorecard         |
*/

%!  leaf_comment_style(+Model, -Style) is det.
leaf_comment_style(Model, Style) :-
    (   model_weight_type(Model, relative, _)
    ->  Nouns = 'weighted row'-'weighted rows'
    ;   Nouns = row-rows
    ),
    (   maplist(model_has(Model), [single_component, classes])
    ->  model_classes(Model, Classes),
        probability_style(Model, ProbabilityStyle),
        Style = classes(Classes, ProbabilityStyle)
    ;   model_has(Model, additive), model_combiner(Model, sum([_], Divisor, _))
    ->  findall(Score, ( model_leaf(Model, leaf(_, _, [Points], _)), Score is Points/Divisor ),
                Scores),
        model_schema(Model, Schema),
        schema_target(Schema, Target),
        create_number_style(Target, Scores, NumberStyle),
        Style = score(Nouns, Divisor, NumberStyle)
    ;   model_has(Model, linear_leaves)
    ->  model_number_style(Model, NumberStyle),
        Style = mean(Nouns, NumberStyle)
    ;   Style = rows(Nouns)
    ).

%!  format_leaf_comment(+Style, +Leaf, -Comment:string) is det.
%   Leaf is a leaf of the model, not of its program. Comment ends with any policy mark.
format_leaf_comment(Style, Leaf, Comment) :-
    describe_leaf(Style, Leaf, Text),
    append_policy_mark(Leaf, Text, Comment).

describe_leaf(classes(Classes, Style), Leaf, Comment) :-
    leaf_correct_weight(Classes, Leaf, Correct),
    node_weight(Leaf, Total),
    maplist(weight_text, [Correct, Total], [CorrectText, TotalText]),
    (   Total > 0 -> Support = [CorrectText, " of ", TotalText] ; Support = ["no rows"] ),
    leaf_probability_text(Style, Leaf, Probability),
    (   Probability == "" -> Parts = Support ; append(Support, ["  ", Probability], Parts) ),
    atomics_to_string(Parts, Comment).
describe_leaf(rows(Nouns), Leaf, Comment) :-
    node_weight(Leaf, Weight),
    count_text(Weight, Nouns, Comment).
describe_leaf(mean(Nouns, NumberStyle), Leaf, Comment) :-
    describe_leaf(rows(Nouns), Leaf, RowsText),
    (   Leaf = leaf(Mean, _, linear(_, _, _), _), has_weight(Leaf)
    ->  number_text(NumberStyle, Mean, MeanText),
        atomics_to_string([RowsText, "  mean ", MeanText], Comment)
    ;   Comment = RowsText
    ).
describe_leaf(score(Nouns, Divisor, NumberStyle), Leaf, Comment) :-
    describe_leaf(rows(Nouns), Leaf, RowsText),
    Leaf = leaf(_, _, [Points], _),
    Score is Points/Divisor,
    number_text(NumberStyle, Score, ScoreText),
    (   Points > 0 -> Sign = "+" ; Sign = "" ),
    atomics_to_string([RowsText, "  score ", Sign, ScoreText], Comment).
