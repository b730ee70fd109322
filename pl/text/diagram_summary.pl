:- module(pydt_diagram_summary, [diagram_summary/4]).
:- set_module(base(pydt_prelude)).
:- use_module('../util/text_format').
:- use_module('../data/schema').
:- use_module('../model/condition_text').
:- use_module('../model/model').
:- use_module('../model/predict').
:- use_module('../model/training_record', [model_training_cost/2]).
:- use_module(diagram).
:- use_module(diagram_labels).
:- use_module(legend).
:- use_module(policy_marks).
:- use_module(summary_text).
:- autoload(diagram_panels, [ensemble_panels/3]).
:- autoload(number_text, [model_number_style/2, number_text/3]).

/** <module> All the contents of a model's picture, for pydt/plotting */

%!  diagram_summary(+Model, +Part, +Row, -Summary:list(pair)) is det.
%   Summary has Key-Value for the fields of Python's Diagram or, for a whole ensemble, of its
%   PanelSet, with names and labels as text. Part is `model`, or tree(Number) of an ensemble. If Row
%   is `none`, so is the prediction; for a list of Name-Value it is prediction(Label, Probability,
%   Cells), with Name-Text in Cells for each tested attribute. A number's Probability is `none`.
diagram_summary(Model, Part, Row,
                [title-Title, classes-Labels, prediction-Prediction, size_text-Size|Fields]) :-
    model_schema(Model, Schema),
    schema_target(Schema, Target),
    attribute_name(Target, Name),
    display_text(Name, NameText),
    describe_model_kind(Model, Kind),
    format(string(Title), "~s predicting ~s", [Kind, NameText]),
    (   attribute_values(Target, Classes)
    ->  maplist(display_value(Target), Classes, Labels)
    ;   Labels = []
    ),
    (   Row == none -> Prediction = none ; describe_prediction(Model, Target, Row, Prediction) ),
    (   Part == model, model_has(Model, ensemble)
    ->  size_text(Model, Size),
        ensemble_panels(Model, Row, Fields)
    ;   list_diagram_fields(Model, Part, Row, Size, Fields)
    ).

describe_model_kind(Model, Text) :-
    (   model_has(Model, additive) -> Text = "Scorecard"
    ;   model_has(Model, averaging) -> Text = "Forest"
    ;   model_has(Model, ensemble) -> Text = "Boosted model"
    ;   model_has(Model, regression) -> Text = "Regression tree"
    ;   model_has(Model, tree) -> Text = "Decision tree"
    ;   Text = "Rule list"
    ).

list_diagram_fields(Model, Part, Row, Size,
                    [ summary_text-Summary, legend-Legend, nodes-Nodes, weighted_row_count-RowCount,
                      KindField ]) :-
    diagram_root(Model, Part, Root),
    create_label_style(Model, Root, Style),
    describe_part(Part, Model, Root-Style, Size, Summary, Sentences),
    describe_leaf_ids(Root, IdSentence),
    append(Sentences, [IdSentence], Legend),
    diagram_nodes(Model, Root, Style, Row, Dicts),
    maplist(encode_node, Dicts, Nodes),
    (   model_weight_type(Model, _, RowCount) -> true ; RowCount = 0 ),
    (   create_color_scale(Style, Root, Scale)
    ->  KindField = scale-Scale
    ;   Part == model, \+ model_costs(Model, [])
    ->  model_training_cost(Model, Cost),
        KindField = training_cost-Cost
    ;   KindField = training_cost-none
    ).

describe_part(model, Model, _, Size, Summary, Legend) :-
    size_text(Model, Size),
    (   model_has(Model, regression) -> model_fit_text(Model, Summary) ; Summary = Size ),
    model_legend(Model, Conventions),
    list_marked_statements(Model, Statements),
    append(Conventions, Statements, Legend).
describe_part(tree(Number), Model, Root-Style, Size, Summary, [LeafSentence, MissingSentence]) :-
    count_reached_leaves(Root, LeafCount),
    count_text(LeafCount, leaf-leaves, Size),
    model_fit_text(Model, FitText),
    format(string(Summary), "Tree ~d (~s) of ~s", [Number, Size, FitText]),
    describe_ensemble_leaves(Style, LeafSentence),
    missing_branch_sentence(MissingSentence).

% A leaf that the size of a tree omits still has an id, so the last id can exceed that size.
describe_leaf_ids(first_match(_), Sentence) =>
    Sentence = "#N is a rule's leaf id.".
describe_leaf_ids(Root, Sentence) =>
    aggregate_all(count, sub_node(leaf(_, _, _, _), Root), IdCount),
    count_reached_leaves(Root, Size),
    (   Size =:= IdCount
    ->  Sentence = "#N is a leaf id."
    ;   Sentence = "#N is a leaf id. Leaves without training rows have ids, but are not counted."
    ).

% Nodes are numerous, so they are sent to Python without their keys.
encode_node(Dict, Node) :-
    _{edge: Edge, conditions: Conditions, depth: Depth, layout: Layout, label: Label, mark: Mark,
      ids: Ids, size: Size, fraction: Fraction} :< Dict,
    Label = label(Title, Equation, Notes, Value, Weight, Weights),
    Node = node(Edge, Equation, Conditions, Depth, Layout, Title, Notes, Value, Weight, Weights,
                Fraction, Mark, Ids, Size).

describe_prediction(Model, Target, Row, prediction(Text, Probability, Cells)) :-
    predict_output(Model, Row, Output),
    decide_label(Model, Output, Label),
    (   attribute_values(Target, Classes)
    ->  class_weight(Classes, Output, Label, Probability),
        display_value(Target, Label, Text)
    ;   model_number_style(Model, Style),
        number_text(Style, Label, Text),
        Probability = none
    ),
    tested_attributes(Model, Tested),
    maplist(format_row_value(Row), Tested, Cells).

format_row_value(Row, Attribute, NameText-Text) :-
    attribute_name(Attribute, Name),
    display_text(Name, NameText),
    (   memberchk(Name-Value, Row)
    ->  (   is_ordinal(Attribute)       % condition_text/3 would give its lowest value as a bound
        ->  display_value(Attribute, Value, ValueText),
            atomics_to_string([NameText, " = ", ValueText], Text)
        ;   condition_text(Attribute, equal(Value), Text)
        )
    ;   string_concat(NameText, " missing", Text)
    ).
