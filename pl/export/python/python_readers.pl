:- module(pydt_python_readers, [write_readers/1]).
:- set_module(base(pydt_prelude)).
:- use_module('../../util/text_format', [unicode_escape//1]).
:- use_module('../../data/categories').
:- use_module('../../data/schema').
:- use_module('../template').
:- use_module(python_syntax).

/** <module> Converting a row's values to a program's inputs, in Python */

%!  write_readers(+Inputs:list) is det.
%   Writes the functions that convert values, and the dict that has one for each of the Inputs.
write_readers(Inputs) :-
    write_section(python, read_row, []),
    padding_codes(Codes),
    foldl(unicode_escape, Codes, Escapes, []),
    string_codes(Padding, Escapes),
    forall(( member(Reader, [category, temporal, marker]),
             once(( member(Attribute, Inputs), needs_reader(Reader, Attribute) )) ),
           write_section(python, Reader/reader, [padding-Padding])),
    format("~n~n_COLUMNS = {~n"),
    maplist(write_reader_entry, Inputs),
    format("}~n").

needs_reader(category, attribute(_, _, values(_), _)).
needs_reader(temporal, attribute(_, Type, _, _)) :- memberchk(Type, [date, time, timestamp]).
needs_reader(marker, Attribute) :- has_missing_markers(Attribute).

write_reader_entry(Attribute) :-
    name_literal(Attribute, Key),
    (   attribute_values(Attribute, Values)
    ->  category_keys(Attribute, Keys),
        transpose_pairs(Keys, ByValue),
        group_pairs_by_key(ByValue, Groups),
        list_to_assoc(Groups, KeysOf),
        maplist(category_literal(Attribute, KeysOf), Values, Arguments),
        string_concat(Key, ": _create_category_reader(", Open),
        write_list(4, Open, Arguments, "),")
    ;   ordered_reader_expression(Attribute, Reader),
        (   has_missing_markers(Attribute)
        ->  attribute_markers(Attribute, Texts, Numbers),
            maplist(json_string, Texts, Strings),
            maplist(value_literal(Attribute), Numbers, Literals),
            enclose_items("[", Strings, "]", TextList),
            enclose_items("[", Literals, "]", ValueList),
            format("    ~s: _exclude_markers(~s, ~s, ~s),~n", [Key, TextList, ValueList, Reader])
        ;   write_line(4, [Key, ": ", Reader, ","])
        )
    ).

% Expression is a Python function that converts a value of the numeric or temporal Attribute.
ordered_reader_expression(Attribute, Expression) :-
    (   needs_reader(temporal, Attribute) -> attribute_type(Attribute, Reader) ; Reader = number ),
    findall(Argument,
            ( member(Key, [unit, decimal, duration, zone]),
              attribute_notation(Attribute, Key, Text),
              json_string(Text, Literal),
              atomics_to_string([Key, "=", Literal], Argument) ),
            Arguments),
    (   Arguments == []
    ->  string_concat("_read_", Reader, Expression)
    ;   atomic_list_concat(Arguments, ', ', Keywords),
        format(string(Expression), "lambda value: _read_~w(value, ~w)", [Reader, Keywords])
    ).

% List is a Python list of the category Value and of each other text that matches it.
category_literal(Attribute, KeysOf, Value, List) :-
    (   get_assoc(Value, KeysOf, Keys) -> true ; Keys = [] ),
    value_literal(Attribute, Value, Literal),
    maplist(json_string, Keys, Texts),
    exclude(==(Literal), Texts, Aliases),
    enclose_items("[", [Literal|Aliases], "]", List).
