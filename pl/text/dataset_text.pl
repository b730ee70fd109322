:- module(pydt_dataset_text, [write_dataset/2]).
:- set_module(base(pydt_prelude)).
:- use_module('../util/files').
:- use_module('../data/table').
:- use_module('../data/value').

/** <module> Writing a table as the source of a Prolog data set */

%!  write_dataset(+Table, +Module:atom) is det.
%   Writes the source of a data set Module from which dt_learn/3 learns the same tree as from Table.
write_dataset(Table, Module) :-
    table_schema(Table, Schema),
    Schema = schema(Attributes, Target),
    format(":- encoding(utf8).~n:- module(~q, []).~n~n", [Module]),
    (   Attributes == []
    ->  format(":- dynamic attribute_values/2.~n")
    ;   maplist(write_declaration, Attributes)
    ),
    attribute_name(Target, Name),
    attribute_declaration(Target, Classes),
    nl,
    maplist(write_fact, [class(Name), class_values(Classes)]),
    nl,
    attributes_by_name(Schema, ByName),
    table_row_count(Table, RowCount),
    forall(between(1, RowCount, Id), write_example(Table, Target-ByName, Id)).

write_declaration(Attribute) :-
    attribute_name(Attribute, Name),
    attribute_declaration(Attribute, Values),
    write_fact(attribute_values(Name, Values)).

attribute_declaration(Attribute, Declaration) :-
    (   attribute_values(Attribute, Values)
    ->  maplist(decode_attribute_value(Attribute), Values, Terms),
        (   is_ordinal(Attribute) -> Declaration = ordinal(Terms) ; Declaration = Terms )
    ;   Declaration = continuous
    ).

write_example(Table, Target-ByName, Id) :-
    Row is Id - 1,
    table_example(Table, Row, EncodedClass, Pairs),
    decode_attribute_value(Target, EncodedClass, Class),
    maplist(decode_pair(ByName), Pairs, Instance),
    write_fact(example(Id, Class, Instance)).

decode_pair(ByName, Name-Encoded, Name-Term) :-
    get_dict(Name, ByName, Attribute),
    decode_attribute_value(Attribute, Encoded, Term).
