:- module(pydt_joint_schema,
          [ must_be_comparable/1, create_joint_models/3, joint_model_source/2,
            translate_condition/3, unseen_values/3, omit_aliases/3, class_key/3, differing_classes/4
          ]).
:- set_module(base(pydt_prelude)).
:- use_module(library(solution_sequences), [distinct/2]).
:- use_module('../../data/categories').
:- use_module('../../data/schema').
:- use_module('../../data/value').
:- use_module('../../model/model').
:- use_module('../boxes/box').
:- use_module('../boxes/category_masks').
:- use_module('../boxes/condition_parser').
:- use_module('../boxes/witness').

/** <module> Two models as functions of the same inputs

The *joint schema* has each attribute that either model tests. The models may match an input to
different categories, so a joint attribute has one value for each pair of categories that an input
can match: a value of either model where there is one, and else an alias, as raw(Text). A model's
*converter* maps those joint values to its own; `identity` takes each as it is.

A *joint model* has the joint attributes, and the conditions of its source model in terms of their
values. Its metadata is source(Model, ConvertWitness, Mappings), which predict_witness/3 uses.
*/

%!  must_be_comparable(+Models:list) is det.
%   Throws unless the Models, [Old, New], have the same task, and each has one label in each leaf.
must_be_comparable([Old, New]) :-
    maplist(must_have_constant_leaves, [old, new], [Old, New]),
    maplist(model_task, [Old, New], [OldTask, NewTask]),
    (   OldTask \== NewTask
    ->  throw_error(model, domain_error(comparable_models, task),
                    "a diff needs two models of the same task, and the old model's is ~w and the \c
                     new model's ~w; learn both with the same target and task", [OldTask, NewTask])
    ;   OldTask == regression
    ->  maplist(model_schema, [Old, New], [schema(_, OldTarget), schema(_, NewTarget)]),
        must_have_same_scale(OldTarget, NewTarget)
    ;   true
    ).

must_have_constant_leaves(Role, Model) :-
    must_support(Model, flat, "a proof"),
    (   member(Capability-Description,
               [ensemble-"an ensemble", linear_leaves-"a regression tree with linear leaves"]),
        model_has(Model, Capability)
    ->  throw_error(model, domain_error(grouped_outputs, Capability),
                    "a diff needs a rule list or a single tree with constant leaves, and the ~w \c
                     model is ~s; compare the models on a table with evaluate or predict instead",
                    [Role, Description])
    ;   model_missing_strategy(Model, _)
    ).

%!  create_joint_models(+Models:list, -Box, -JointModels:list) is det.
%   JointModels are the Models, [Old, New], over the union of their tested attributes. Box has every
%   input of that schema.
%   @error domain_error(comparable_models, Name) if both test Name, with different types.
create_joint_models(Models, Box, JointModels) :-
    maplist(tested_attributes, Models, [OldTested, NewTested]),
    maplist(join_old_attribute(NewTested), OldTested, OldPairs),
    exclude(has_name_in(OldTested), NewTested, Added),
    maplist(add_identity_converters, Added, NewPairs),
    append(OldPairs, NewPairs, Pairs),
    pairs_keys_values(Pairs, Attributes, ConverterPairs),
    pairs_keys_values(ConverterPairs, OldConverters, NewConverters),
    schema_box(schema(Attributes, none), Box),
    maplist(create_joint_model(Box, Attributes), [OldConverters, NewConverters], Models,
            JointModels).

has_name_in(Attributes, attribute(Name, _, _, _)) :-
    memberchk(attribute(Name, _, _, _), Attributes).

add_identity_converters(Attribute, Attribute-(identity-identity)).

% Joint is JointAttribute-(OldConverter-NewConverter), for Old and any of its name in NewTested.
join_old_attribute(NewTested, Old, Joint) :-
    attribute_name(Old, Name),
    New = attribute(Name, _, _, _),
    (   memberchk(New, NewTested)
    ->  must_have_same_scale(Old, New),
        (   Old == New
        ->  add_identity_converters(Old, Joint)
        ;   merge_attributes(Old, New, Joint)
        ->  true
        ;   maplist(attribute_type_text, [Old, New], [OldType, NewType]),
            throw_error(model, domain_error(comparable_models, Name),
                        "~q is ~w in the old model and ~w in the new; learn both with the same \c
                         column types", [Name, OldType, NewType])
        )
    ;   member(attribute(Similar, _, _, _), NewTested),
        downcase_atom(Name, Lowercase), downcase_atom(Similar, Lowercase)
    ->  throw_error(model, domain_error(comparable_models, Name),
                    "the old model tests ~q and the new ~q; spell the column the same way in both",
                    [Name, Similar])
    ;   add_identity_converters(Old, Joint)
    ).

attribute_type_text(attribute(_, Type, Domain, _), Text) :-
    (   Domain = values(_) -> Order = nominal ; Order = ordered ),
    format(atom(Text), "~w (~w)", [Order, Type]).

% Fails unless the two attributes have compatible types.
merge_attributes(attribute(Name, OldType, range(OldMin, OldMax), OldAnnotations),
                 attribute(_, NewType, range(NewMin, NewMax), NewAnnotations), Joint) :-
    (   OldType == NewType
    ->  Type = OldType
    ;   msort([OldType, NewType], [integer, real]),
        Type = real
    ),
    msort([OldMin, NewMin], [Min, _]),
    msort([OldMax, NewMax], [_, Max]),
    (   memberchk(notation(zone, required), NewAnnotations)
    ->  Base = NewAnnotations
    ;   Base = OldAnnotations
    ),
    append(OldAnnotations, NewAnnotations, AllAnnotations),
    findall(na_value(Marker), member(na_value(Marker), AllAnnotations), Markers),
    append(Base, Markers, Annotations),
    add_identity_converters(attribute(Name, Type, range(Min, Max), Annotations), Joint).
merge_attributes(Old, New, Attribute-(OldConverter-NewConverter)) :-
    Old = attribute(Name, Type, values(OldValues), OldAnnotations),
    New = attribute(_, Type, values(NewValues), _),
    maplist(create_converter, [Old, New], Converters),
    Converters = [OldConverter, NewConverter],
    findall(raw(Alias),
            ( member(Source, [Old, New]), category_aliases(Source, Aliases),
              member(Alias-_, Aliases) ),
            RawValues),
    append([OldValues, NewValues, RawValues], Candidates),
    findall(Value,
            distinct(OldKey-NewKey,
                     ( member(Value, Candidates),
                       maplist(conversion_key(Value), Converters, [OldKey, NewKey]) )),
            Values),
    find_unseen_text([Old, New], Unseen),
    (   Values == OldValues -> Annotations = OldAnnotations ; Annotations = [] ),
    Attribute = attribute(Name, Type, values(Values), [unseen(Unseen)|Annotations]).

conversion_key(JointValue, Converter, Key) :-
    (   convert_value(Converter, JointValue, Value) -> Key = seen(Value) ; Key = unseen ).

create_converter(Attribute, converter(attribute(Name, Type, values([]), []), Codes, Matcher)) :-
    Attribute = attribute(Name, Type, values(Values), _),
    value_codes(Values, Codes),
    category_matcher(Attribute, Matcher).

% Value is the source model's own for JointValue. Fails if that model has not seen the category.
convert_value(identity, Value, Value).
convert_value(converter(Attribute, Codes, Matcher), JointValue, Value) :-
    (   get_assoc(JointValue, Codes, _)
    ->  Value = JointValue
    ;   decode_witness_value(Attribute, JointValue, Term),
        match_category_with(Matcher, Term, Value)
    ).

is_convertible(Converter, JointValue) :-
    convert_value(Converter, JointValue, _).

% JointModel is Model over the joint Attributes, with a converter for each in ConverterList.
create_joint_model(Box, Attributes, ConverterList, Model, JointModel) :-
    model_schema(Model, schema(_, Target)),
    maplist(attribute_name, Attributes, Names),
    pairs_keys_values(NamedConverters, Names, ConverterList),
    maplist(create_value_mapping(Box), NamedConverters, NamedMappings),
    dict_pairs(Converters, converters, NamedConverters),
    dict_pairs(Mappings, mappings, NamedMappings),
    map_model_conditions(map_condition_values(Mappings), Model, Model1),
    model_with_schema(Model1, schema(Attributes, Target), Model2),
    Source = source(Model, pydt_joint_schema:convert_witness(Converters), Mappings),
    model_with_metadata(Model2, [Source], JointModel).

% Mapping is `numeric` or categories(Table, Preimages, SeenMask). Preimages has the joint values
% that Converter maps to each of the source's values, and SeenMask has them all.
create_value_mapping(Box, Name-Converter, Name-Mapping) :-
    box_attribute(Box, Name, Attribute, Table),
    (   attribute_values(Attribute, JointValues)
    ->  findall(Value-Joint, ( member(Joint, JointValues), convert_value(Converter, Joint, Value) ),
                Pairs),
        keysort(Pairs, Sorted),
        group_pairs_by_key(Sorted, Groups),
        ord_list_to_assoc(Groups, Preimages),
        exclude(is_convertible(Converter), JointValues, Unseen),
        outcome_mask(other(Unseen), Table, SeenMask),
        Mapping = categories(Table, Preimages, SeenMask)
    ;   Mapping = numeric
    ).

%!  joint_model_source(+JointModel, -Model) is det.
joint_model_source(JointModel, Model) :-
    model_metadata(JointModel, [source(Model, _, _)]).

%!  translate_condition(+JointModel, +Condition0:pair, -Condition:pair) is det.
%   Condition is Condition0, of the source of JointModel, in terms of the joint schema's values.
translate_condition(JointModel, Condition0, Condition) :-
    model_metadata(JointModel, [source(_, _, Mappings)]),
    map_condition_values(Mappings, Condition0, Condition).

map_condition_values(Mappings, Name-Outcome0, Name-Outcome) :-
    get_dict(Name, Mappings, Mapping),
    map_outcome_values(Outcome0, Mapping, Outcome).

% A category that only the other model has seen takes the branch for missing values. A single value
% stays equal/1: a mask for each of very many values would take much memory.
map_outcome_values(Outcome0, numeric, Outcome) =>
    Outcome = Outcome0.
map_outcome_values(is_missing, categories(_, _, SeenMask), Outcome) =>
    Outcome = or_missing(not(mask(SeenMask))).
map_outcome_values(not_missing, categories(_, _, SeenMask), Outcome) =>
    Outcome = mask(SeenMask).
map_outcome_values(or_missing(Known0), Mapping, Outcome) =>
    Mapping = categories(Table, _, SeenMask),
    map_outcome_values(Known0, Mapping, Known),
    outcome_mask(either(Known, not(mask(SeenMask))), Table, Mask),
    Outcome = or_missing(mask(Mask)).
map_outcome_values(other(Values), categories(Table, Preimages, SeenMask), Outcome) =>
    foldl(add_preimage(Preimages), Values, JointValues, []),
    outcome_mask(other(JointValues), Table, OtherMask),
    Mask is SeenMask /\ OtherMask,
    Outcome = mask(Mask).
map_outcome_values(Listed, categories(Table, Preimages, _), Outcome) =>
    outcome_values(Listed, Values),
    foldl(add_preimage(Preimages), Values, JointValues, []),
    (   JointValues = [Only]
    ->  Outcome = equal(Only)
    ;   outcome_mask(among(JointValues), Table, Mask),
        Outcome = mask(Mask)
    ).

add_preimage(Preimages, Value, JointValues, Tail) :-
    get_assoc(Value, Preimages, Preimage),
    append(Preimage, Tail, JointValues).

:- public convert_witness/3.
convert_witness(Converters, JointWitness, Witness) :-
    convlist(convert_seen_pair(Converters), JointWitness, Witness).

convert_seen_pair(Converters, Name-JointValue, Name-Value) :-
    get_dict(Name, Converters, Converter),
    convert_value(Converter, JointValue, Value).

joint_model_converter(JointModel, Name, Converter) :-
    model_metadata(JointModel, [source(_, _:convert_witness(Converters), _)]),
    get_dict(Name, Converters, Converter).

%!  unseen_values(+JointModel, -Name, -Values:list) is nondet.
%   Values are the categories of the attribute Name that only the other joint model has seen.
unseen_values(JointModel, Name, [First|Others]) :-
    model_schema(JointModel, schema(Attributes, _)),
    member(attribute(Name, _, values(Values), _), Attributes),
    joint_model_converter(JointModel, Name, Converter),
    exclude(is_convertible(Converter), Values, [First|Others]).

%!  omit_aliases(+JointModels:list, +Condition0:pair, -Condition:pair) is det.
%   Condition is Condition0 without each raw/1 value that one of the JointModels matches to the same
%   category as a listed value that is not raw/1.
omit_aliases(JointModels, Name-Outcome0, Name-Outcome) :-
    (   Outcome0 = or_missing(Known0)
    ->  omit_aliases(JointModels, Name-Known0, _-Known),
        Outcome = or_missing(Known)
    ;   Outcome0 = among(Listed), partition(subsumes_term(raw(_)), Listed, [Raw|Raws], Values)
    ->  foldl(exclude_model_aliases(Name, Values), JointModels, [Raw|Raws], Distinct),
        append(Values, Distinct, Remaining),
        values_outcome(Remaining, Outcome)
    ;   Outcome = Outcome0
    ).

exclude_model_aliases(Name, JointValues, JointModel, Raws0, Raws) :-
    joint_model_converter(JointModel, Name, Converter),
    convlist(convert_value(Converter), JointValues, Values),
    sort(Values, Distinct),
    value_codes(Distinct, Codes),
    exclude(converts_to_any_of(Converter, Codes), Raws0, Raws).

converts_to_any_of(Converter, Codes, JointValue) :-
    convert_value(Converter, JointValue, Value),
    has_code(Codes, Value).

%!  class_key(+Model, +Class, -Key:string) is det.
%   Key is the text of Class, by which two models' classes are compared, so that 1 is '1'.
class_key(Model, Class, Key) :-
    model_schema(Model, schema(_, Target)),
    attribute_type(Target, Type),
    value_text(Type, Class, Key).

%!  differing_classes(+Model, +Class, +OtherModel, -OtherClasses:list) is det.
%   OtherClasses are those of OtherModel that are not Model's Class.
differing_classes(Model, Class, OtherModel, OtherClasses) :-
    class_key(Model, Class, Key),
    model_classes(OtherModel, Classes),
    findall(Other,
            ( member(Other, Classes), class_key(OtherModel, Other, OtherKey), OtherKey \== Key ),
            OtherClasses).
