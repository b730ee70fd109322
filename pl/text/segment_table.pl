:- module(pydt_segment_table, [create_segment_table/4, create_drift_table/4, must_have_options/2]).
:- set_module(base(pydt_prelude)).
:- use_module('../util/option_parser').
:- use_module('../data/schema').
:- use_module('../data/table', [table_weights/2]).
:- use_module('../data/value').
:- use_module('../model/condition_text').
:- use_module('../model/leaf_conditions').
:- use_module('../model/leaf_ids').
:- use_module('../model/model').
:- use_module('../model/public_terms').
:- use_module('../selection/leaf_segments').
:- use_module('../selection/target_rates').
:- use_module(number_text).
:- use_module(visible_branches).
:- autoload('../selection/drift', [measure_drift/4]).

/** <module> Segments and drift as users get them: with decoded values, and ready to print

Besides the keys that docs/api.md lists, each result has `layout`, a dict with what
segment_report.pl needs to know about the model.
*/

max_ensemble_leaves(20_000).

%!  create_segment_table(+Model, +Source, +Options:list, -Table:dict) is det.
%   Source is as in selection/leaf_segments.pl. Options are positive(Class) and tree(Number).
create_segment_table(Model, Source, Options, segments{segments: Segments, layout: Layout}) :-
    must_have_options([positive, tree], Options),
    select_rate_measure(Model, Options, Measure),
    (   memberchk(tree(Number), Options)
    ->  model_numbered_tree(Model, Number, Root),
        Numbers-Outlines = [Number]-[Root]
    ;   must_be_listable(Model),
        model_outlines(Model, Outlines),
        findall(Number, nth1(Number, Outlines, _), Numbers)
    ),
    list_segments(Model, Source, Measure, Outlines, SegmentLists),
    foldl(describe_segments(Model), Numbers, Outlines, SegmentLists, Segments, []),
    create_layout(Model, Source, Measure, Layout).

must_be_listable(Model) :-
    max_ensemble_leaves(MaxCount),
    (   model_has(Model, ensemble), model_size(Model, Count), Count > MaxCount
    ->  throw_error(option, existence_error(option, tree),
                    "tree must be given: this ensemble has ~D leaves, and at most ~D are listed",
                    [Count, MaxCount])
    ;   true
    ).

%!  must_have_options(+Names:list(atom), @Options) is det.
%   Options is a list of Name(Value), for any of the Names.
must_have_options(Names, Options) :-
    must_be(list, Options),
    (   member(Option, Options), \+ ( Option =.. [Name, _], memberchk(Name, Names) )
    ->  atomic_list_concat(Names, ', ', Text),
        throw_error(option, domain_error(segment_option, Option),
                    "~q is not a valid option here; valid options: ~w", [Option, Text])
    ;   true
    ).

% A leaf that no input can reach is not visible, and is omitted.
describe_segments(Model, Number, Outline, Segments, Described, Tail) :-
    model_schema(Model, Schema),
    attributes_by_name(Schema, Attributes),
    number_leaves(Outline, Numbered),
    visible_outline(Model, Numbered, Visible),
    list_leaf_conditions(Schema, Visible, Paths),
    findall(Label, sub_node(leaf(Label, _, _, _), Outline), LabelList),
    compound_name_arguments(Labels, labels, LabelList),
    compound_name_arguments(ById, segments, Segments),
    foldl(describe_segment(Model, Attributes, Number, Labels-ById), Paths, Described, Tail).

describe_segment(Model, Attributes, Number, Labels-ById, Visible-leaf(Id, _, _, _)) -->
    { arg(Id, ById, Segment0),
      (   Visible == [], Id > 1
      ->  Text = "otherwise"
      ;   Visible = [_, _|_], \+ model_has(Model, flat)
      ->  join_conditions(format_query(Attributes), Visible, Text)
      ;   join_conditions(format_condition(Attributes), Visible, Text)
      ),
      maplist(public_condition(Attributes), Segment0.conditions, Conditions),
      (   model_has(Model, ensemble)
      ->  Fields = _{tree: Number}
      ;   model_schema(Model, Schema),
          schema_target(Schema, Target),
          arg(Id, Labels, Label),
          (   model_has(Model, regression) -> Prediction = Label
          ;   decode_attribute_value(Target, Label, Prediction)
          ),
          Fields = _{prediction: Prediction}
      ),
      put_dict(Fields, Segment0, Segment1),
      put_dict(_{conditions: Conditions, description: Text}, Segment1, Segment) },
    [Segment].

format_condition(Attributes, Name-Outcome, Text) :-
    get_dict(Name, Attributes, Attribute),
    condition_text(Attribute, Outcome, Text).

% The query of a derived feature may have an "and" of its own.
format_query(Attributes, Condition, Text) :-
    format_condition(Attributes, Condition, Bare),
    (   sub_string(Bare, _, _, _, " and "), \+ sub_string(Bare, 0, _, _, "not (")
    ->  atomics_to_string(["(", Bare, ")"], Text)
    ;   Text = Bare
    ).

%!  create_drift_table(+Model, +Data, +Options:list, -Drift:dict) is det.
%   As measure_drift/4, with decoded classes, and the feature of each tree of an additive Model. The
%   only option is positive(Class).
create_drift_table(Model, Data, Options, Drift) :-
    must_have_options([positive], Options),
    select_rate_measure(Model, Options, Measure),
    measure_drift(Model, Data, Measure, Measured),
    create_layout(Model, Data, Measure, Layout),
    maplist(add_class(Layout.target), Measured.rates, Rates),
    (   model_has(Model, additive)
    ->  model_outlines(Model, Roots),
        maplist(add_feature, Roots, Measured.trees, Trees)
    ;   Trees = Measured.trees
    ),
    put_dict(_{rates: Rates, trees: Trees, layout: Layout}, Measured, Drift).

add_class(Target, Rate0, Rate) :-
    del_dict(measure, Rate0, Measure, Rate1),
    (   Measure = class(Index)
    ->  attribute_values(Target, Classes),
        nth0(Index, Classes, Encoded),
        decode_attribute_value(Target, Encoded, Class),
        put_dict(label, Rate1, Class, Rate)
    ;   Rate = Rate1
    ).

add_feature(split(Name, _, _), Tree0, Tree) :-
    put_dict(feature, Tree0, Name, Tree).

create_layout(Model, Source, Measure, Layout) :-
    model_schema(Model, Schema),
    schema_target(Schema, Target),
    (   Measure == mean -> model_number_style(Model, Style) ; Style = percentage ),
    findall(Property, has_property(Model, Source, Property), Properties),
    Layout = layout{target: Target, measure: Measure, style: Style, properties: Properties}.

has_property(Model, _, Capability) :-
    member(Capability, [ensemble, additive, averaging, first_match, linear_leaves]),
    model_has(Model, Capability).
has_property(Model, _, Strategy) :-
    model_missing_strategy(Model, Strategy).
has_property(Model, _, single_leaf) :-
    model_outlines(Model, [Outline]),
    memberchk(Outline, [leaf(_, _, _, _), first_match([_])]).
has_property(_, training, training).
has_property(Model, Source, Property) :-
    (   Source == training -> Property = weighted ; Property = weighted_training ),
    model_metadata(Model, Metadata),
    memberchk(weights(_, _), Metadata).
has_property(_, data(_, Table), weighted) :-
    \+ table_weights(Table, unit).
