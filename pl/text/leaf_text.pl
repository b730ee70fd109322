:- module(pydt_leaf_text,
          [ probability_text/2, probability_style/2, has_probability_metric/1, leaf_probability/3,
            leaf_probability_text/3
          ]).
:- set_module(base(pydt_prelude)).
:- use_module('../util/text_format').
:- use_module('../data/schema').
:- use_module('../model/condition_text').
:- use_module('../model/model').
:- use_module('../model/positive_class').
:- use_module('../model/training_record').
:- use_module('../tree/recorded_options').

/** <module> The probability that a printed or drawn leaf shows

A *style* says which probability every leaf of a model shows:

| class(Index, Title) | that of the positive class, at Index from 0, so that leaves can be ranked |
| label(Classes)      | that of the leaf's own label, if there is no positive class               |
| none                | none, for the textbook trees of `id3` and `dtlearn`                       |
*/

%!  probability_text(+Probability:number, -Text:string) is det.
%   Text is a percentage to one decimal. Only 0 and 1 are written as 0.0% and 100.0%.
probability_text(Probability, Text) :-
    (   Probability > 0, Probability < 0.001 -> Text = "<0.1%"
    ;   Probability < 1, Probability > 0.999 -> Text = ">99.9%"
    ;   percent_text(Probability, Text)
    ).

%!  probability_style(+Model, -Style) is det.
probability_style(Model, Style) :-
    model_schema(Model, Schema),
    schema_target(Schema, Target),
    schema_classes(Schema, Classes),
    valid_model_options(Model, Options),
    findall(Term, memberchk(positive(Term), Options), Positive),
    model_class_weights(Model, Weights),
    find_positive_index(Target, Weights, Positive, Index),
    (   Positive == [], is_classic_tree(Model, Options)
    ->  Style = none
    ;   Index == none
    ->  Style = label(Classes)
    ;   nth0(Index, Classes, Class),
        display_value(Target, Class, Label),
        format(string(Title), "P(~s)", [Label]),
        Style = class(Index, Title)
    ).

is_classic_tree(Model, Options) :-
    memberchk(algorithm(Algorithm), Options),
    memberchk(Algorithm, [id3, dtlearn]),
    model_has(Model, tree),
    model_smoothing(Model, Strength), Strength =:= 0,
    model_costs(Model, []),
    \+ has_probability_metric(Options).

%!  has_probability_metric(+Options:list) is semidet.
%   The learning Options tune the probabilities, and not the labels.
has_probability_metric(Options) :-
    memberchk(metric(Metric), Options),
    memberchk(Metric, [auc, log_loss]).

%!  leaf_probability(+Style, +Leaf, -Probability:float) is semidet.
%   Fails for the style `none`.
leaf_probability(class(Index, _), leaf(_, _, Output, _), Probability) :-
    nth0(Index, Output, Probability).
leaf_probability(label(Classes), leaf(Label, _, Output, _), Probability) :-
    class_weight(Classes, Output, Label, Probability).

%!  leaf_probability_text(+Style, +Leaf, -Text:string) is det.
%   Text is such as "P(bad) 12.3%", "97.1%" or "", for each Style in turn.
leaf_probability_text(Style, Leaf, Text) :-
    (   leaf_probability(Style, Leaf, Probability)
    ->  probability_text(Probability, Percent),
        (   Style = class(_, Title)
        ->  atomics_to_string([Title, " ", Percent], Text)
        ;   Text = Percent
        )
    ;   Text = ""
    ).
