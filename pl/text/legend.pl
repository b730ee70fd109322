:- module(pydt_legend,
          [model_legend/2, missing_branch_sentence/1, costs_text/2, costs_text/3]).
:- set_module(base(pydt_prelude)).
:- use_module('../util/text_format').
:- use_module('../data/schema').
:- use_module('../model/condition_text').
:- use_module('../model/model').
:- use_module(leaf_text).
:- use_module(policy_marks).
:- autoload(ensemble_text, [ensemble_facts/2]).
:- autoload(guard_text, [median_sentence/2]).
:- autoload(number_text, [model_error_text/3]).
:- autoload('../model/costs', [misclassification_cost/4]).

/** <module> The legend of a printed model: a sentence for each convention that the model uses */

%!  model_legend(+Model, -Sentences:list(string)) is det.
%   Sentences is empty for a textbook tree, unless its splits have branches for missing values.
model_legend(Model, Sentences) :-
    (   model_has(Model, regression) -> Style = none ; probability_style(Model, Style) ),
    findall(Sentence, legend_sentence(Model, Style, Sentence), Sentences).

legend_sentence(Model, Style, Sentence) :-
    (   model_has(Model, ensemble)
    ->  ensemble_facts(Model, Facts),
        member(Label-Text, Facts),
        format(string(Sentence), "~s: ~s.", [Label, Text])
    ;   model_has(Model, regression)
    ->  regression_sentence(Model, Sentence)
    ;   classifier_sentence(Model, Style, Sentence)
    ).
legend_sentence(Model, _, Sentence) :-
    has_policy_marks(Model),
    model_size_unit(Model, Unit-_),
    format(string(Sentence),
           "A ~w marked \"policy N\" was decided by statement N, and not by its rows alone.",
           [Unit]).
legend_sentence(Model, _, Sentence) :-
    model_has(Model, single_component),
    model_missing_strategy(Model, branch),
    model_outline(Model, split(_, _, _)),
    missing_branch_sentence(Sentence).
legend_sentence(Model, _, Sentence) :-
    costs_text(Model, Sentence).
legend_sentence(Model, _, Sentence) :-
    model_median_order(Model, _),
    median_sentence(Model, Sentence).
legend_sentence(Model, class(Index, Title), Sentence) :-
    format_decision_threshold(Model, Index, Title, Sentence).

%!  missing_branch_sentence(-Sentence:string) is det.
missing_branch_sentence(Sentence) :-
    Sentence = "A missing or unseen value takes the branch that says so, or else the largest.".

regression_sentence(Model, Sentence) :-
    (   model_has(Model, linear_leaves)
    ->  member(Sentence,
               [ "Each leaf shows a prediction, the standard deviation (sd) of its training \c
                  errors and its rows.",
                 "In an equation, a value outside its [range] counts as the nearer end."
               ])
    ;   has_policy_marks(Model)
    ->  Sentence = "Each leaf shows a prediction, the standard deviation (sd) of its training \c
                    rows and their number."
    ;   Sentence = "Each leaf shows the mean of its training rows, their standard deviation (sd) \c
                    and their number."
    ).
regression_sentence(Model, Sentence) :-
    model_metadata(Model, Metadata),
    memberchk(cross_validated(rmse, Rmse), Metadata),
    float(Rmse), Rmse < inf,                        % a file may be corrupt
    model_error_text(Model, Rmse, Text),
    format(string(Sentence), "Its size was chosen by cross-validation, where the RMSE was ~s.",
           [Text]).

classifier_sentence(Model, Style, Sentence) :-
    describe_probability(Style, Probability),
    model_size_unit(Model, Unit-_),
    format(string(Sentence),
           "Each ~w shows a prediction, its training rows (correct of total) and ~s.",
           [Unit, Probability]).
classifier_sentence(Model, Style, Sentence) :-
    Style \== none,
    model_smoothing(Model, Strength), Strength > 0,
    (   model_has(Model, first_match) -> Prior = "all rows" ; Prior = "the nodes above" ),
    (   model_policy(Model, _)
    ->  Format = "Probabilities are smoothed toward those of ~s, then adjusted to the policy."
    ;   Format = "Probabilities are smoothed: with few rows, they stay near those of ~s."
    ),
    format(string(Sentence), Format, [Prior]).
classifier_sentence(Model, Style, Sentence) :-
    Style \== none,
    has_fractional_weights(Model),
    (   model_weight_type(Model, relative, _)
    ->  Sentence = "Counts can be fractional: they are sums of row weights."
    ;   Sentence = "Counts can be fractional: a row with a missing value is divided among branches."
    ).

describe_probability(class(_, Title), Title).
describe_probability(label(_), "its probability").

has_fractional_weights(Model) :-
    once(( model_leaf(Model, Leaf), node_weights(Leaf, Weights), member(Weight, Weights),
           abs(Weight - round(Weight)) > 1.0e-6 )).

% With two classes, the least expected cost is a threshold on the probability of either.
format_decision_threshold(Model, Index, Title, Sentence) :-
    model_costs(Model, Costs), Costs \== [],
    model_classes(Model, Classes),
    nth0(Index, Classes, Positive, [Negative]),
    misclassification_cost(Costs, Positive, Negative, FalseNegativeCost),
    misclassification_cost(Costs, Negative, Positive, FalsePositiveCost),
    FalseNegativeCost + FalsePositiveCost > 0,
    Threshold is FalsePositiveCost/float(FalseNegativeCost + FalsePositiveCost),
    format_threshold(Threshold, Percent),
    model_schema(Model, Schema),
    schema_target(Schema, Target),
    display_value(Target, Positive, Label),
    format(string(Sentence), "So predicting ~s costs least where ~s is above ~s.",
           [Label, Title, Percent]).

% As probability_text/2, but near 0 or 1 Text has three significant digits of the distance.
format_threshold(Threshold, Text) :-
    Distance is 100*min(Threshold, 1 - Threshold),
    (   Distance > 0, Distance < 0.1
    ->  Scale is 10**(2 - floor(log10(Distance))),
        format(string(Text), "~15g%", [round(100*Threshold*Scale)/float(Scale)])
    ;   percent_text(Threshold, Text)
    ).

%!  costs_text(+Model, -Text:string) is semidet.
%!  costs_text(+Target, +Costs:list, -Text:string) is semidet.
%   Text is such as "Costs: misclassifying bad costs 5, any other error 1.". Fails without costs.
costs_text(Model, Text) :-
    model_schema(Model, Schema),
    schema_target(Schema, Target),
    model_costs(Model, Costs),
    costs_text(Target, Costs, Text).

costs_text(Target, Costs, Text) :-
    Costs \== [],
    maplist(format_cost(Target), Costs, Texts),
    atomic_list_concat(Texts, ', ', Joined),
    (   has_default_cost(Target, Costs) -> Others = ", any other error 1" ; Others = "" ),
    format(string(Text), "Costs: ~w~s.", [Joined, Others]).

format_cost(Target, Key-Cost, Text) :-
    (   Key = Actual:Predicted
    ->  maplist(display_value(Target), [Predicted, Actual], Labels),
        format(string(Error), "predicting ~s for ~s", Labels)
    ;   display_value(Target, Key, Label),
        string_concat("misclassifying ", Label, Error)
    ),
    format(string(Text), "~s costs ~15g", [Error, Cost]).

% Costs says nothing about some error.
has_default_cost(Target, Costs) :-
    attribute_values(Target, Classes),
    once(( member(Actual, Classes), \+ memberchk(Actual-_, Costs),
           member(Predicted, Classes), Predicted \== Actual,
           \+ memberchk((Actual:Predicted)-_, Costs) )).
