:- module(pydt_diagram_labels,
          [ create_label_style/3, leaves_label/3, inner_label/4, create_color_scale/3,
            describe_ensemble_leaves/2
          ]).
:- set_module(base(pydt_prelude)).
:- use_module('../util/text_format').
:- use_module('../data/schema').
:- use_module('../data/value').
:- use_module('../model/condition_text').
:- use_module('../model/model').
:- use_module(leaf_text).
:- autoload('../model/combiner', [points_score/3]).
:- autoload(equation_text, [equation_parts/3, term_bounds_text/2]).
:- autoload(number_text, [create_number_style/3, model_number_style/2, number_text/3]).
:- autoload(regression_text, [list_linear_leaves/2, regression_leaf_cells/4]).

/** <module> What each node of a diagram shows

    label(Title, Equation, Notes, Value, Weight, ClassWeights)

Title is the attribute that a node tests, or what a leaf predicts. Equation has Term-Bounds, as
text, for each line of a linear leaf. Notes are the lines below. Value sets a leaf's color: it is
the index of its class, from 0, or its number. ClassWeights is [] unless the node records them.

A *style* says which labels a diagram has:

| classes(Target, ProbabilityStyle)          | those of a tree or a rule list of classes     |
| numbers(Schema, LinearLeaves, NumberStyle) | those of a regression tree                    |
| scores(Target, Scoring, NumberStyle)       | those of one tree of an ensemble              |

Scoring is share(Combiner, TreeCount) for a forest, whose leaves show what the tree alone predicts,
or increment(Combiner) if they show what it adds to the scores.
*/

outlier_fraction(0.02).         % of the training weight, beyond each end of a color scale

%!  create_label_style(+Model, +Outline, -Style) is det.
%   Outline is Model's or, for an ensemble, that of one tree.
create_label_style(Model, Outline, Style) :-
    model_schema(Model, Schema),
    schema_target(Schema, Target),
    (   model_has(Model, ensemble)
    ->  select_scoring(Model, Scoring),
        findall(Score, ( sub_leaf(Leaf, Outline), find_top_score(Scoring, Leaf, _, Score) ),
                Scores),
        create_number_style(Target, Scores, NumberStyle),
        Style = scores(Target, Scoring, NumberStyle)
    ;   model_has(Model, regression)
    ->  list_linear_leaves(Model, LinearLeaves),
        model_number_style(Model, NumberStyle),
        Style = numbers(Schema, LinearLeaves, NumberStyle)
    ;   probability_style(Model, ProbabilityStyle),
        Style = classes(Target, ProbabilityStyle)
    ).

select_scoring(Model, Scoring) :-
    model_combiner(Model, Combiner),
    (   model_has(Model, averaging)
    ->  model_components(Model, Trees),
        length(Trees, TreeCount),
        Scoring = share(Combiner, TreeCount)
    ;   Scoring = increment(Combiner)
    ).

sub_leaf(Leaf, Outline) :-
    Leaf = leaf(_, _, _, _),
    sub_node(Leaf, Outline).

% Score is the highest of the scores that a leaf of an ensemble shows, and is at Index.
find_top_score(Scoring, leaf(_, _, Points0, _), Index, Score) :-
    arg(1, Scoring, Combiner),
    (   Scoring = share(sum(Intercepts, _, _), TreeCount)
    ->  add_scaled_vector(Points0, TreeCount, Intercepts, Points)
    ;   Points = Points0
    ),
    max_list(Points, Max),
    once(nth0(Index, Points, Max)),
    points_score(Combiner, Max, Score).

has_one_score(Scoring) :-
    arg(1, Scoring, sum([_], _, _)).

%!  leaves_label(+Style, +Leaves:list, -Label) is det.
%   Label is for a node of Leaves. There are several only if they are of the same class.
leaves_label(classes(Target, Style), Leaves,
             label(Title, [], [Rows|Texts], Index, Total, Weights)) :-
    Leaves = [leaf(Class, _, _, _)|_],
    display_value(Target, Class, Title),
    attribute_values(Target, Classes),
    once(nth0(Index, Classes, Class)),
    sum_node_weights(Leaves, Weights),
    statistics_weight(Weights, Total),
    format_leaf_rows(Weights, Index, Rows),
    format_leaf_probabilities(Style, Leaves, Texts).
leaves_label(numbers(Schema, LinearLeaves, Style), [Leaf],
             label(Title, Equation, Notes, Mean, Weight, [])) :-
    Leaf = leaf(Mean, Statistics, Output, _),
    regression_leaf_cells(LinearLeaves, Style, Leaf, [Title, Spread, _]),
    format_node_rows(Leaf, Weight, Rows),
    (   Output = linear(_, _, _)
    ->  format_equation(Schema, Output, Equation, Limits),
        format_moments(Style, Statistics, Moments),
        append([Limits|Moments], [Rows], Notes)
    ;   Equation = [],
        string_concat("sd ", Spread, SpreadNote),
        (   Weight > 0 -> Notes = [SpreadNote, Rows] ; Notes = [Rows] )
    ).
leaves_label(scores(Target, Scoring, Style), [Leaf], label(Title, [], Notes, Value, Weight, [])) :-
    find_top_score(Scoring, Leaf, Index, Score),
    format_score(Scoring, Style, Score, Text),
    format_node_rows(Leaf, Weight, Rows),
    (   has_one_score(Scoring)
    ->  Title-Notes-Value = Text-[Rows]-Score
    ;   attribute_values(Target, Classes),
        nth0(Index, Classes, Class),
        display_value(Target, Class, Title),
        Notes-Value = [Text, Rows]-Index
    ).

%!  inner_label(+Style, +Title:string, +Nodes:list, -Label) is det.
%   Label is for a node that has the training rows of Nodes: one split, or the leaves of rules.
inner_label(classes(_, _), Title, Nodes, label(Title, [], [], 0, Weight, Weights)) :-
    sum_node_weights(Nodes, Weights),
    statistics_weight(Weights, Weight).
inner_label(numbers(_, _, Style), Title, [Split], label(Title, [], Notes, 0, Weight, [])) :-
    Split = split(_, Statistics, _),
    format_moments(Style, Statistics, Notes),
    node_weight(Split, Weight).
inner_label(scores(_, _, _), Title, [Split], label(Title, [], [], 0, Weight, [])) :-
    node_weight(Split, Weight).

format_node_rows(Node, Weight, Text) :-
    node_weight(Node, Weight),
    count_text(Weight, row-rows, Text).

format_moments(Style, Statistics, Notes) :-
    (   statistics_weight(Statistics, Weight), Weight > 0
    ->  statistics_mean(Statistics, Mean),
        statistics_spread(Statistics, Spread),
        maplist(number_text(Style), [Mean, Spread], Texts),
        format(string(Text), "mean ~s, sd ~s", Texts),
        Notes = [Text]
    ;   Notes = []
    ).

format_equation(Schema, Linear, [Intercept-""|Lines], Limits) :-
    Linear = linear(_, Terms, Low-High),
    equation_parts(Schema, Linear, [Intercept|Parts]),
    maplist(term_bounds_text, Terms, Bounds),
    pairs_keys_values(Lines, Parts, Bounds),
    maplist(value_text(real), [Low, High], Texts),
    format(string(Limits), "limited to ~s to ~s", Texts).

format_score(Scoring, Style, Score, Text) :-
    (   Scoring = share(_, _), \+ has_one_score(Scoring)
    ->  probability_text(Score, Text)
    ;   number_text(Style, Score, Number),
        (   Scoring = increment(_), Score > 0 -> string_concat("+", Number, Text) ; Text = Number )
    ).

sum_node_weights([First|Others], Sums) :-
    node_weights(First, Weights),
    foldl(add_node_weights, Others, Weights, Sums).

add_node_weights(Node, Sums0, Sums) :-
    node_weights(Node, Weights),
    add_scaled_vector(Weights, 1, Sums0, Sums).

format_leaf_rows(Weights, LabelIndex, Text) :-
    (   sum_list(Weights, Total), Total > 0
    ->  nth0(LabelIndex, Weights, Correct),
        maplist(weight_text, [Correct, Total], [CorrectText, TotalText]),
        atomics_to_string([CorrectText, " of ", TotalText, " right"], Text)
    ;   Text = "no rows"
    ).

% Texts has the probability of Leaves, or their range, unless Style shows none.
format_leaf_probabilities(Style, Leaves, Texts) :-
    (   map_list_to_pairs(leaf_probability(Style), Leaves, Pairs)
    ->  keysort(Pairs, Sorted),
        Sorted = [Min-LowestLeaf|_],
        last(Sorted, Max-_),
        leaf_probability_text(Style, LowestLeaf, Text),
        maplist(probability_text, [Min, Max], [MinText, MaxText]),
        (   MinText == MaxText
        ->  Texts = [Text]
        ;   atomics_to_string([Text, " to ", MaxText], Range),
            Texts = [Range]
        )
    ;   Texts = []
    ).

%!  create_color_scale(+Style, +Outline, -Scale) is semidet.
%   Scale is scale(Low, High, LowText, HighText). It covers the numbers of Outline's leaves, except
%   outliers, which would give all others one color. Fails if the leaves show classes.
create_color_scale(Style, Outline, scale(Low, High, LowText, HighText)) :-
    findall(Number-Weight,
            ( sub_leaf(Leaf, Outline), get_leaf_number(Style, Leaf, Number),
              node_weight(Leaf, Weight) ),
            Pairs),
    keysort(Pairs, Ascending),
    Ascending = [Min-_|_],
    reverse(Ascending, Descending),
    Descending = [Max-_|_],
    node_weight(Outline, Total),
    outlier_fraction(Fraction),
    OutlierWeight is Fraction*Total,
    maplist(skip_outliers(OutlierWeight), [Ascending, Descending], [Lower, Upper]),
    (   Lower < Upper -> Low-High = Lower-Upper ; Low-High = Min-Max ),
    format_scale_limit(Style, "\u2264 ", Min, Low, LowText),
    format_scale_limit(Style, "\u2265 ", Max, High, HighText).

get_leaf_number(numbers(_, _, _), leaf(Mean, _, _, _), Mean).
get_leaf_number(scores(_, Scoring, _), Leaf, Score) :-
    has_one_score(Scoring),
    find_top_score(Scoring, Leaf, _, Score).

% Limit is the first number at which the cumulative weight exceeds OutlierWeight.
skip_outliers(OutlierWeight, [Number-Weight|Pairs], Limit) :-
    (   Weight =< OutlierWeight, Pairs \== []
    ->  Remaining is OutlierWeight - Weight,
        skip_outliers(Remaining, Pairs, Limit)
    ;   Limit = Number
    ).

format_scale_limit(Style, Relation, Extreme, Limit, Text) :-
    arg(3, Style, NumberStyle),
    number_text(NumberStyle, Limit, Number),
    (   Limit =:= Extreme -> Text = Number ; string_concat(Relation, Number, Text) ).

%!  describe_ensemble_leaves(+Style, -Sentence:string) is det.
%   Sentence is the legend for the leaves of one tree of an ensemble.
describe_ensemble_leaves(scores(Target, Scoring, _), Sentence) :-
    (   Scoring = share(_, _)
    ->  Subject = "what this tree alone predicts; the forest takes the mean of its trees"
    ;   Scoring = increment(sum(_, _, logistic))
    ->  attribute_values(Target, [_, Class]),
        display_value(Target, Class, Label),
        string_concat("what this tree adds to the log odds of ", Label, Subject)
    ;   has_one_score(Scoring)
    ->  Subject = "what this tree adds to the prediction"
    ;   Subject = "the class to whose score this tree adds most, and the amount"
    ),
    format(string(Sentence), "Each leaf shows ~s.", [Subject]).
