:- module(pydt_ensemble_text,
          [ print_ensemble/1, print_importances/1, importance_sentence/2, ensemble_facts/2,
            no_split_sentence/2
          ]).
:- set_module(base(pydt_prelude)).
:- use_module('../util/text_format').
:- use_module('../criterion/importance').
:- use_module('../model/model').
:- use_module(guard_text).
:- use_module(number_text).

/** <module> Printing a forest or a boosted model: what it uses and how it scored, not its trees */

max_listed_features(15).
bar_width(30).                  % characters, for the most important feature

%!  print_ensemble(+Model) is det.
%   Prints a bar for each of the most important features, and then any guards.
print_ensemble(Model) :-
    max_listed_features(MaxCount),
    print_importances(Model, MaxCount),
    print_guards(Model).

%!  print_importances(+Model) is det.
%   Prints a bar for every feature that Model, of any kind, tests.
print_importances(Model) :-
    print_importances(Model, inf).

print_importances(Model, MaxCount) :-
    feature_importances(Model, Importances),
    sort(2, @>=, Importances, Ranked),
    (   Ranked = [_-MaxImportance|_]
    ->  (   integer(MaxCount), length(Listed, MaxCount), append(Listed, Omitted, Ranked),
            Omitted = [_, _|_]
        ->  summarize_features(Omitted, Last),
            LastRows = [Last]
        ;   Listed-LastRows = Ranked-[]
        ),
        maplist(format_feature(MaxImportance), Listed, FirstRows),
        append(FirstRows, LastRows, Rows),
        print_grid([left, right, left], [["feature", "importance", ""]|Rows])
    ;   no_split_sentence(Model, Sentence),
        writeln(Sentence)
    ).

%!  importance_sentence(+Model, -Sentence:string) is det.
importance_sentence(Model, Sentence) :-
    (   model_has(Model, ensemble) -> Quantity = "the variance of the trees' outputs"
    ;   model_has(Model, regression) -> Quantity = "the decrease in squared error, in training"
    ;   model_has(Model, first_match) -> Quantity = "the training rows that the conditions cover"
    ;   Quantity = "the information gain of the splits, in training"
    ),
    format(string(Sentence), "A feature's importance is its share of ~s.", [Quantity]).

%!  no_split_sentence(+Model, -Sentence:string) is det.
no_split_sentence(Model, Sentence) :-
    (   model_has(Model, guards)
    ->  Sentence = "No tree has a split, so only the guards change the prediction."
    ;   model_has(Model, single_component)
    ->  Sentence = "The model tests no feature, so every row gets the same prediction."
    ;   Sentence = "No tree has a split, so every row gets the same prediction."
    ).

format_feature(MaxImportance, Name-Importance, [NameText, Percent, Bar]) :-
    display_text(Name, NameText),
    percent_text(Importance, Percent),
    bar_width(Width),
    (   MaxImportance > 0 -> Length is round(Width*Importance/MaxImportance) ; Length = 0 ),
    format(string(Bar), "~*c", [Length, 0'#]).

summarize_features(Features, [Text, Percent, ""]) :-
    length(Features, Count),
    format(string(Text), "~D others", [Count]),
    pairs_values(Features, Importances),
    sum_list(Importances, Sum),
    percent_text(Sum, Percent).

%!  ensemble_facts(+Model, -Facts:list(pair)) is det.
%   Facts has Label-Text for each thing that the learner chose or measured.
ensemble_facts(Model, Facts) :-
    model_metadata(Model, Metadata),
    findall(Label-Text, ( member(Fact, Metadata), describe_fact(Fact, Model, Label, Text) ), Facts).

% Each fact is checked, since it may have been read from a file.
describe_fact(out_of_bag(Metric, Score), Model, "Out-of-bag score", Text) :-
    format_metric(Metric, Model, Score, Text).
describe_fact(partitions(Count), _, "Partitions", Text) :-
    integer(Count),
    number_string(Count, Text).
describe_fact(learning_rate(Rate), _, "Learning rate", Text) :-
    number(Rate),
    format(string(Text), "~3g", [Rate]).
describe_fact(early_stopping(Metric, Loss, Method), Model, "Early stopping", Text) :-
    format_metric(Metric, Model, Loss, LossText),
    format_validation(Method, MethodText),
    format(string(Text), "~s ~s", [LossText, MethodText]).

format_metric(Metric, Model, Value, Text) :-
    number(Value),
    abs(Value) < inf,
    (   Metric == accuracy
    ->  percent_text(Value, Percent),
        string_concat("accuracy ", Percent, Text)
    ;   Metric == rmse
    ->  model_has(Model, regression),
        model_error_text(Model, Value, Number),
        string_concat("RMSE ", Number, Text)
    ;   memberchk(Metric-Name, [r2-"R2", log_loss-"log loss"]),
        format(string(Text), "~s ~3f", [Name, Value])
    ).

format_validation(folds(Count), Text) :-
    integer(Count),
    format(string(Text), "in ~d-fold cross-validation", [Count]).
format_validation(holdout(Fraction), Text) :-
    is_of_type(between(0.0, 1.0), Fraction),
    format(string(Text), "on a holdout of ~2g% of the rows", [100*Fraction]).
