:- module(pydt_model_profile, [list_profile_paragraphs/2]).
:- set_module(base(pydt_prelude)).
:- use_module('../util/text_format').
:- use_module('../criterion/importance').
:- use_module('../data/schema').
:- use_module('../model/condition_text').
:- use_module('../model/model').
:- use_module('../model/training_record').
:- use_module('../selection/tuning_record').
:- use_module('../tree/recorded_options').
:- use_module(compliance_text, [list_compliance_blocks/2]).
:- use_module(ensemble_text, [ensemble_facts/2, importance_sentence/2, no_split_sentence/2]).
:- use_module(option_text).
:- use_module(summary_text).

/** <module> What a model predicts and how it was learned, from what the model records */

max_named_classes(6).           % in the sentence of the summary
max_listed_columns(25).

% algorithm_name(?Algorithm, ?Name)
algorithm_name(c45, "C4.5").
algorithm_name(id3, "ID3").
algorithm_name(dtlearn, "ID3").
algorithm_name(cart, "CART").
algorithm_name(forest, "random forest").
algorithm_name(boosting, "gradient boosting").

%!  list_profile_paragraphs(+Model, -Paragraphs:list(pair)) is det.
%   Paragraphs has Key-Blocks (document.pl) for `summary`, `training`, `importances` and any
%   `compliance`.
list_profile_paragraphs(Model, Paragraphs) :-
    findall(Key-Blocks, profile_paragraph(Model, Key, Blocks), Paragraphs).

profile_paragraph(Model, summary, [lines([Purpose, Origin])]) :-
    model_schema(Model, Schema),
    schema_target(Schema, Target),
    attribute_name(Target, Name),
    display_text(Name, TargetText),
    describe_outcomes(Target, Outcomes),
    tested_attributes(Model, Tested),
    length(Tested, TestedCount),
    count_text(TestedCount, feature-features, Features),
    format(string(Purpose), "The model predicts ~s (~s) from ~s.",
           [TargetText, Outcomes, Features]),
    model_kind_text(Model, Kind),
    size_text(Model, Size),
    format_training_rows(Model, Rows),
    format(string(Origin), "It is ~s of ~s, learned from ~s.", [Kind, Size, Rows]).
profile_paragraph(Model, training, [lines(["How it was learned"]), grid([left, left], Rows)]) :-
    findall([Label, Text], describe_training(Model, Label, Text), Facts),
    Rows = [["", ""]|Facts].
profile_paragraph(Model, importances, Blocks) :-
    feature_importances(Model, Importances),
    (   Importances == []
    ->  no_split_sentence(Model, Sentence),
        Blocks = [lines([Sentence])]
    ;   sort(2, @>=, Importances, Ranked),
        split_listed(Ranked, Listed, Omitted),
        maplist(format_importance, Listed, Rows),
        importance_sentence(Model, Sentence),
        findall(Note, describe_omitted_features(Omitted, Note), Notes),
        Blocks = [grid([left, right], [["feature", "importance"]|Rows]), lines([Sentence|Notes])]
    ).
profile_paragraph(Model, compliance, Blocks) :-
    list_compliance_blocks(Model, Blocks).

format_importance(Name-Importance, [NameText, Percent]) :-
    display_text(Name, NameText),
    percent_text(Importance, Percent).

describe_omitted_features([First|Others], Note) :-
    pairs_values([First|Others], Importances),
    length(Importances, Count),
    sum_list(Importances, Sum),
    percent_text(Sum, Percent),
    format(string(Note), "The other ~D features have ~s in total.", [Count, Percent]).

describe_outcomes(Target, Text) :-
    (   attribute_values(Target, Classes)
    ->  length(Classes, Count),
        (   max_named_classes(MaxCount), Count =< MaxCount
        ->  maplist(display_value(Target), Classes, Labels),
            alternatives_text(Labels, Text)
        ;   format(string(Text), "one of ~D classes", [Count])
        )
    ;   Text = "a number"
    ).

format_training_rows(Model, Text) :-
    model_training_statistics(Model, Statistics),
    statistics_weight(Statistics, Weight),
    training_rows_text(Model, Weight, Text).

% Enumerates the facts.
describe_training(Model, "Algorithm", Text) :-
    list_applied_options(Model, Options),
    (   model_has(Model, first_match) -> Text = "rule list learning"
    ;   memberchk(algorithm(Algorithm), Options) -> algorithm_name(Algorithm, Text)
    ;   model_has(Model, regression) -> algorithm_name(cart, Text)
    ;   Text = "C4.5 (the default), unless the tree was built with from_tree"
    ).
describe_training(Model, "Options", Text) :-
    valid_model_options(Model, Options0),
    exclude(subsumes_term(cost(_)), Options0, Options),         % the legend has the costs
    (   Options == [] -> Text = "the defaults" ; options_text(cli, Options, Text) ).
describe_training(Model, "Chosen by tuning", Text) :-
    model_tuning(Model, tuning(Chosen, Tried)),
    length(Tried, Count),
    (   Chosen == [] -> Flags = "the options as given" ; options_text(cli, Chosen, Flags) ),
    format(string(Text), "~s, of ~D cross-validated candidates", [Flags, Count]).
describe_training(Model, Label, Text) :-
    ensemble_facts(Model, Facts),
    member(Label-Text, Facts).
describe_training(Model, Label, Text) :-
    (   model_has(Model, ensemble)
    ->  Label = "Training data",
        format_training_rows(Model, Text)
    ;   Label = "Training fit",
        model_fit_text(Model, Text)
    ).
describe_training(Model, Label, Text) :-
    list_names(Model, Label, Names),
    Names = [_|_],
    format_names(Names, Text).

list_applied_options(Model, Options) :-
    valid_model_options(Model, Given),
    (   model_tuning(Model, tuning(Chosen, _)) -> true ; Chosen = [] ),
    append(Chosen, Given, Options).

% Enumerates the groups of columns.
list_names(Model, Label, Names) :-
    model_schema(Model, Schema),
    schema_attributes(Schema, Attributes),
    tested_attributes(Model, Tested),
    maplist(maplist(attribute_name), [Attributes, Tested], [AllNames, TestedNames]),
    subtract_values(AllNames, TestedNames, UntestedNames),
    member(Label-Names, ["Features used"-TestedNames, "Features not used"-UntestedNames]).
list_names(Model, "Excluded columns", Names) :-
    model_metadata(Model, Metadata),
    memberchk(ignored(Names), Metadata),
    is_of_type(list(atomic), Names).            % a file may be corrupt

format_names(Names, Text) :-
    split_listed(Names, Listed, Omitted),
    maplist(display_text, Listed, Texts),
    atomic_list_concat(Texts, ', ', Joined),
    (   Omitted == []
    ->  Text = Joined
    ;   length(Omitted, Count),
        format(string(Text), "~w and ~D others", [Joined, Count])
    ).

% Omitted is empty, or has at least two of the Columns.
split_listed(Columns, Listed, Omitted) :-
    max_listed_columns(MaxCount),
    (   length(Listed, MaxCount), append(Listed, Omitted, Columns), Omitted = [_, _|_]
    ->  true
    ;   Listed-Omitted = Columns-[]
    ).
