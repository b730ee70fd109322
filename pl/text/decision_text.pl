:- module(pydt_decision_text,
          [ print_decision/2, print_vote/4, print_probabilities/4, print_expected_costs/3,
            leaf_text/4, training_weight_text/3, prediction_text/3, join_names/2
          ]).
:- set_module(base(pydt_prelude)).
:- use_module('../util/text_format').
:- use_module('../model/condition_text').
:- use_module('../model/contributions').
:- use_module('../model/costs').
:- use_module('../model/model').
:- use_module('../model/predict').
:- use_module(leaf_text).
:- use_module(policy_marks).
:- use_module(reasoning_text).
:- autoload(number_text, [model_number_style/2, number_text/3]).

/** <module> What decides one row, as reasons, counterfactuals and counterexamples print it */

max_listed_leaves(8).
max_listed_classes(5).
% A smaller probability would print as 0.0%.
min_listed_probability(0.0005).

%!  prediction_text(+Model, +Label, -Text:string) is det.
prediction_text(Model, Label, Text) :-
    (   model_has(Model, regression)
    ->  model_number_style(Model, Style),
        number_text(Style, Label, Text)
    ;   class_text(Model, Label, Text)
    ).

%!  join_names(+Names:list(atom), -Text:atom) is det.
join_names(Names, Text) :-
    maplist(display_text, Names, Texts),
    atomic_list_concat(Texts, ', ', Text).

%!  print_vote(+Model, +Contributions:list, +Output:list(float), +Indent:string) is det.
print_vote(Model, Contributions, Output, Indent) :-
    probability_style(Model, Style),
    print_contributions(Model, Style, Contributions, Indent),
    print_probabilities(Model, Output, Indent, "The vote").

%!  print_probabilities(+Model, +Output:list(float), +Indent:string, +Heading:string) is det.
print_probabilities(Model, Output, Indent, Heading) :-
    model_classes(Model, Classes),
    pairs_keys_values(Pairs, Output, Classes),
    sort(1, @>=, Pairs, Ranked),
    min_listed_probability(MinProbability),
    findall(Text,
            ( member(Probability-Class, Ranked), Probability >= MinProbability,
              class_text(Model, Class, ClassText),
              probability_text(Probability, ProbabilityText),
              format(string(Text), "~s ~s", [ClassText, ProbabilityText]) ),
            Texts),
    print_ranked_classes(Indent, Heading, Texts).

%!  print_expected_costs(+Model, +Output:list(float), +Indent:string) is det.
%   Prints the costs of predicting each class under Output, cheapest first, if Model has costs.
print_expected_costs(Model, Output, Indent) :-
    model_costs(Model, Costs),
    (   Costs == []
    ->  true
    ;   model_classes(Model, Classes),
        maplist(compute_expected_cost(Costs, Classes, Output), Classes, Pairs),
        keysort(Pairs, Ranked),
        findall(Text,
                ( member(Cost-Class, Ranked), class_text(Model, Class, ClassText),
                  format(string(Text), "~4g for predicting ~s", [Cost, ClassText]) ),
                Texts),
        print_ranked_classes(Indent, "Expected cost", Texts)
    ).

compute_expected_cost(Costs, Classes, Output, Predicted, Expected-Predicted) :-
    foldl(add_expected_cost(Costs, Predicted), Classes, Output, 0.0, Expected).

add_expected_cost(Costs, Predicted, Actual, Probability, Sum0, Sum) :-
    misclassification_cost(Costs, Actual, Predicted, Cost),
    Sum is Sum0 + Probability*Cost.

print_ranked_classes(Indent, Heading, Texts) :-
    max_listed_classes(MaxCount),
    (   length(First, MaxCount), append(First, [_|_], Texts)
    ->  append(First, ["..."], Listed)
    ;   Listed = Texts
    ),
    atomic_list_concat(Listed, ', ', Joined),
    format("~s~s: ~w~n", [Indent, Heading, Joined]).

print_contributions(Model, Style, Contributions, Indent) :-
    max_listed_leaves(MaxCount),
    (   length(Listed, MaxCount), append(Listed, Omitted, Contributions), Omitted = [_, _|_]
    ->  print_contributions(Model, Style, Listed, Indent),
        length(Omitted, Count),
        aggregate_all(sum(Fraction), member(contribution(Fraction, _, _, _), Omitted), Total),
        format("~s~|~t~1f%~6+  ~D more leaves~n", [Indent, 100*Total, Count])
    ;   forall(( member(Contribution, Contributions),
                 Contribution = contribution(Fraction, _, _, _),
                 contribution_text(Model, Style, Contribution, Text) ),
               format("~s~|~t~1f%~6+  ~s~n", [Indent, 100*Fraction, Text]))
    ).

contribution_text(Model, Style, contribution(_, Source, Conditions, Leaf), Text) :-
    model_schema(Model, Schema),
    (   Source == default -> Premise = "otherwise" ; conditions_text(Schema, Conditions, Premise) ),
    leaf_text(Model, Style, Leaf, LeafText),
    format(string(Text), "~s  ->  ~s", [Premise, LeafText]).

%!  leaf_text(+Model, +Style, +Leaf, -Text:string) is det.
%   Text is such as "good (26 of 27 training rows), P(bad) 5.2%". Style is from probability_style/2.
leaf_text(Model, Style, Leaf, Text) :-
    leaf_label(Leaf, Label),
    class_text(Model, Label, LabelText),
    training_rows_text(Model, Leaf, RowsText),
    leaf_probability_text(Style, Leaf, ProbabilityText),
    probability_prefix(Style, Prefix),
    format(string(Unmarked), "~s (~s)~s~s", [LabelText, RowsText, Prefix, ProbabilityText]),
    append_policy_mark(Leaf, Unmarked, Text).

probability_prefix(none, "").
probability_prefix(class(_, _), ", ").
probability_prefix(label(_), ", probability ").

training_rows_text(Model, Leaf, Text) :-
    node_weight(Leaf, Total),
    (   Total =:= 0
    ->  Text = "no training rows"
    ;   model_classes(Model, Classes),
        leaf_correct_weight(Classes, Leaf, Correct),
        weight_text(Correct, CorrectText),
        training_weight_text(Model, Total, TotalText),
        format(string(Text), "~s of ~s", [CorrectText, TotalText])
    ).

%!  training_weight_text(+Model, +Weight:number, -Text:string) is det.
training_weight_text(Model, Weight, Text) :-
    (   model_weight_type(Model, _, _)
    ->  count_text(Weight, 'weighted training row'-'weighted training rows', Text)
    ;   count_text(Weight, 'training row'-'training rows', Text)
    ).

%!  print_decision(+Model, +Row:list(pair)) is det.
%   Prints the leaf, the rule or the vote that decides Row, indented to go below a heading. An
%   ensemble has only its probabilities.
print_decision(Model, Row) :-
    predict_output(Model, Row, Output),
    (   model_has(Model, single_component)
    ->  print_reached_leaves(Model, Row, Output)
    ;   model_has(Model, classes)
    ->  print_probabilities(Model, Output, "    ", "Probabilities")
    ;   true
    ),
    print_expected_costs(Model, Output, "    ").

print_reached_leaves(Model, Row, Output) :-
    row_contributions(Model, Row, Contributions),
    (   model_has(Model, regression)
    ->  Contributions = [contribution(_, _, Conditions, leaf(_, _, LeafOutput, _))],
        model_schema(Model, Schema),
        conditions_text(Schema, Conditions, Text),
        (   LeafOutput = linear(_, _, _) -> Source = "equation of the leaf" ; Source = "leaf" ),
        format("    by the ~s: ~s~n", [Source, Text])
    ;   Contributions = [Only]
    ->  probability_style(Model, Style),
        contribution_text(Model, Style, Only, Text),
        Only = contribution(_, Source, _, _),
        (   Source = rule(Number)
        ->  format("    by rule ~d: ~s~n", [Number, Text])
        ;   format("    by the ~w: ~s~n", [Source, Text])
        )
    ;   print_vote(Model, Contributions, Output, "    ")
    ).
