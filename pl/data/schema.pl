:- module(pydt_schema,
          [ schema_attributes/2, schema_target/2, schema_task/2, schema_classes/2,
            must_have_classes/2, schema_attribute/3, attribute_index/3, attributes_by_name/2,
            attribute_name/2, attribute_type/2, attribute_values/2, attribute_range/3,
            attribute_notation/3, attribute_markers/3, is_ordinal/1, is_duration/1, is_percentage/1,
            has_missing_markers/1, must_have_same_scale/2, redact_unused_values/3, value_codes/2,
            value_code/3, has_code/2, pair_with_index/4, is_attribute/1
          ]).
:- set_module(base(pydt_prelude)).

/** <module> The names, types and domains of a table's columns

    schema(Attributes, Target)
    attribute(Name, Type, Domain, Annotations)

Name is an atom. Type is text, boolean, integer, real, date, timestamp or time; value.pl gives their
encodings. Domain is values(List) for a nominal attribute, in declared order, and range(Min, Max) of
the training values for an ordered one. The target is nominal for classification, and an integer or
a real for regression. Annotations may contain:

  - spelling(Spelling, Value), for each spelling that training merged into a value;
  - notation(Key, Text), for the format of the training cells;
  - na_value(Marker), for each declared marker of a missing value: an atom for its text, and in an
    ordered attribute also a number for its value.

An *ordinal* attribute is nominal with notation(order, declared), and lists its values in ascending
order. Its column is numeric, of value indices, so the learner splits it at thresholds. In a model,
each branch of such a split lists its values.
*/

%!  schema_attributes(+Schema, -Attributes:list) is det.
schema_attributes(schema(Attributes, _), Attributes).

%!  schema_target(+Schema, -Target) is det.
schema_target(schema(_, Target), Target).

%!  schema_task(+Schema, ?Task:oneof([classification,regression])) is semidet.
schema_task(schema(_, attribute(_, _, Domain, _)), Task) :-
    (   Domain = values(_) -> Task = classification ; Task = regression ).

%!  schema_classes(+Schema, -Classes:list) is det.
%   @error domain_error(nominal_target, Name) if the target is a number.
schema_classes(Schema, Classes) :-
    (   Schema = schema(_, attribute(_, _, values(Values), _))
    ->  Classes = Values
    ;   must_have_classes(Schema, "this operation")
    ).

%!  must_have_classes(+Schema, +Operation:text) is det.
%   @error domain_error(nominal_target, Name), naming Operation, if the target is a number.
must_have_classes(schema(_, attribute(Name, _, Domain, _)), Operation) :-
    (   Domain = values(_)
    ->  true
    ;   throw_error(data, domain_error(nominal_target, Name),
                    "~w does not support regression, and the target ~q is a number",
                    [Operation, Name])
    ).

%!  schema_attribute(+Schema, +Name, -Attribute) is det.
%   @error existence_error(attribute, Name)
schema_attribute(schema(Attributes, _), Name, Attribute) :-
    Match = attribute(Name, _, _, _),
    (   atom(Name), memberchk(Match, Attributes)
    ->  Attribute = Match
    ;   maplist(attribute_name, Attributes, Names),
        abbreviate_list(Names, NamesText),
        throw_error(data, existence_error(attribute, Name),
                    "there is no attribute ~q; there are: ~w", [Name, NamesText])
    ).

%!  attribute_index(+Schema, +Name, -Index:positive_integer) is det.
%   @error existence_error(attribute, Name)
attribute_index(Schema, Name, Index) :-
    schema_attribute(Schema, Name, Attribute),
    schema_attributes(Schema, Attributes),
    once(nth1(Index, Attributes, Attribute)).

%!  attributes_by_name(+Schema, -Dict:dict) is det.
%   Dict maps each name to its attribute, for repeated lookups.
attributes_by_name(schema(Attributes, _), Dict) :-
    map_list_to_pairs(attribute_name, Attributes, Pairs),
    dict_pairs(Dict, attributes, Pairs).

%!  attribute_name(+Attribute, -Name:atom) is det.
attribute_name(attribute(Name, _, _, _), Name).

%!  attribute_type(+Attribute, -Type:atom) is det.
attribute_type(attribute(_, Type, _, _), Type).

%!  attribute_values(+Attribute, -Values:list) is semidet.
%   Fails unless Attribute is nominal.
attribute_values(attribute(_, _, values(Values), _), Values).

%!  attribute_range(+Attribute, -Min:number, -Max:number) is semidet.
%   Fails unless Attribute is ordered.
attribute_range(attribute(_, _, range(Min, Max), _), Min, Max).

%!  attribute_notation(+Attribute, +Key:atom, ?Text:atom) is semidet.
%   Attribute has the annotation notation(Key, Text), about the format of its training cells.
attribute_notation(attribute(_, _, _, Annotations), Key, Text) :-
    memberchk(notation(Key, Text), Annotations).

%!  is_ordinal(+Attribute) is semidet.
is_ordinal(Attribute) :-
    attribute_notation(Attribute, order, declared).

%!  is_duration(+Attribute) is semidet.
%   The values of Attribute are durations in seconds.
is_duration(Attribute) :-
    attribute_notation(Attribute, duration, seconds).

%!  is_percentage(+Attribute) is semidet.
%   The values of Attribute are fractions that print as percentages.
is_percentage(Attribute) :-
    attribute_notation(Attribute, display, percentage).

%!  must_have_same_scale(+Attribute1, +Attribute2) is det.
%   @error domain_error(percentage_scale, Name) if one attribute reads 15% as 0.15, the other as 15.
must_have_same_scale(Attribute1, Attribute2) :-
    (   member(Scaled-Unscaled, [Attribute1-Attribute2, Attribute2-Attribute1]),
        is_percentage(Scaled),
        attribute_notation(Unscaled, unit, '%')
    ->  attribute_name(Unscaled, Name),
        throw_error(model, domain_error(percentage_scale, Name),
                    "the model from pydt 0.1.0 reads 15% in ~q as 15, not 0.15; learn it again",
                    [Name])
    ;   true
    ).

%!  attribute_markers(+Attribute, -Texts:list(atom), -Numbers:list(number)) is det.
%   The declared markers of a missing value: as text, and as values of an ordered Attribute.
attribute_markers(attribute(_, _, _, Annotations), Texts, Numbers) :-
    findall(Marker, member(na_value(Marker), Annotations), Markers),
    partition(atom, Markers, Texts, Numbers).

%!  has_missing_markers(+Attribute) is semidet.
%   Attribute is ordered and has missing-value markers. In a nominal one they match no category.
has_missing_markers(attribute(_, _, range(_, _), Annotations)) :-
    memberchk(na_value(_), Annotations).

%!  redact_unused_values(+UsedNames:list(atom), +Attributes0:list, -Attributes:list) is det.
%   Removes the values and spellings of each nominal attribute that is not in UsedNames: they are
%   training data, possibly personal. An ordinal attribute keeps its values, which are declared.
redact_unused_values(UsedNames, Attributes0, Attributes) :-
    sort(UsedNames, Names),
    value_codes(Names, UsedSet),
    maplist(redact_if_unused(UsedSet), Attributes0, Attributes).

redact_if_unused(UsedSet, Attribute0, Attribute) :-
    (   Attribute0 = attribute(Name, Type, values(_), Annotations0),
        \+ has_code(UsedSet, Name),
        \+ is_ordinal(Attribute0)
    ->  exclude(subsumes_term(spelling(_, _)), Annotations0, Annotations),
        Attribute = attribute(Name, Type, values([]), Annotations)
    ;   Attribute = Attribute0
    ).

%!  value_codes(+Values:list, -Codes:assoc) is det.
%   Codes maps each of the Values to its 0-based index.
value_codes(Values, Codes) :-
    foldl(pair_with_index, Values, Indexed, 0, _),
    transpose_pairs(Indexed, Pairs),
    list_to_assoc(Pairs, Codes).

%!  value_code(+Codes:assoc, +Value, -Code:nonneg) is semidet.
%   Code is the index of Value in Codes, from value_codes/2. The argument order suits maplist/3.
value_code(Codes, Value, Code) :-
    get_assoc(Value, Codes, Code).

%!  has_code(+Codes:assoc, +Value) is semidet.
%   Value is one of the values from which value_codes/2 made Codes.
has_code(Codes, Value) :-
    get_assoc(Value, Codes, _).

%!  pair_with_index(+Item, -IndexedItem:pair, +Index:integer, -NextIndex:integer) is det.
pair_with_index(Item, Index-Item, Index, NextIndex) :-
    NextIndex is Index + 1.

%!  is_attribute(@Term) is semidet.
is_attribute(Term) :-
    ground(Term),
    Term = attribute(Name, Type, Domain, Annotations),
    atom(Name),
    is_list(Annotations),
    maplist(is_annotation, Annotations),
    is_domain(Domain, Type).

is_domain(values(Values), Type) :-
    is_list(Values),
    is_set(Values),
    type_validator(Type, _),
    forall(member(Value, Values), ( type_validator(Type, Test), call(Test, Value) )).
is_domain(range(Min, Max), Type) :-
    \+ memberchk(Type, [text, boolean]),
    type_validator(Type, Test),
    maplist(Test, [Min, Max]).

% type_validator(?Type, ?Test): call(Test, Value) is true of the valid encoded values of Type.
type_validator(text, is_constant).
type_validator(boolean, is_boolean).
type_validator(integer, is_non_nan_number).
type_validator(real, is_non_nan_number).
type_validator(date, is_integer_in(-719_162, 2_932_896)).     % the years 1 to 9999, as below
type_validator(timestamp, is_integer_in(-62_135_596_800_000_000, 253_402_300_799_999_999)).
type_validator(time, is_integer_in(0, 86_399_999_999)).       % microseconds of one day

is_constant(Value) :-
    once(( atom(Value) ; string(Value) ; is_non_nan_number(Value) )).

is_non_nan_number(Value) :-
    once(( integer(Value) ; float(Value), Value =:= Value )).

is_integer_in(Min, Max, Value) :-
    integer(Value),
    between(Min, Max, Value).

is_boolean(Value) :-
    memberchk(Value, [false, true]).

is_annotation(spelling(Spelling, Value)) :-
    atom(Spelling),
    is_constant(Value).
is_annotation(na_value(Marker)) :-
    once(( atom(Marker) ; is_non_nan_number(Marker) )).
is_annotation(notation(Key, Text)) :-
    atom(Key),
    atom(Text).
