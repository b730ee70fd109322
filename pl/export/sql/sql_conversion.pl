:- module(pydt_sql_conversion,
          [add_partial_column//5, add_input_column//3, add_invalid_condition//1, raw_column/2,
           nullify_marker_texts/3, exclude_marker_texts/3]).
:- set_module(base(pydt_prelude)).
:- use_module('../../data/schema').
:- use_module(sql_dialect).
:- use_module(sql_syntax).

/** <module> The parts from which the conversion of one input is built

An *input* is input(Dialect, Alias-Number, Attribute): Attribute's column in the table Alias, and
its Number among the inputs. Its conversion is a list of column(Name, Type, Lines), each of which
may read those before it and the last of which is the converted value, and of invalid(Condition).
*/

%!  raw_column(+Input, -Column:string) is det.
raw_column(input(Dialect, Alias-_, attribute(Name, _, _, _)), Column) :-
    must_be_column_name(Dialect, Name),
    sql_column(Dialect, Alias, Name, Column).

%!  add_partial_column(+Input, +Role:atom, +Type:atom, +Lines:list, -Name:atom)// is det.
%   The column Name is an intermediate result, such as pydt_text_1 for the Role `text`.
add_partial_column(input(_, _-Number, _), Role, Type, Lines, Name) -->
    { atomic_list_concat([pydt, Role, Number], '_', Name) },
    [column(Name, Type, Lines)].

%!  add_input_column(+Input, +Type:atom, +Lines:list)// is det.
%   The converted value is the expression Lines, or NULL if that equals a missing-value marker.
add_input_column(Input, Type, Lines0) -->
    { Input = input(Dialect, _, Attribute),
      attribute_markers(Attribute, _, Markers),
      foldl(nullify_marker_value(Input), Markers, Lines0, Lines),
      input_column_name(Dialect, Attribute, Name) },
    [column(Name, Type, Lines)].

nullify_marker_value(input(Dialect, _, attribute(_, Type, _, _)), Marker, [Value], [Line]) :-
    (   abs(Marker) < inf
    ->  bound_literal(Dialect, Type, Marker, Literal),
        format(string(Line), "NULLIF(~w, ~w)", [Value, Literal])
    ;   ( Marker > 0 -> Sign = "<= " ; Sign = ">= -" ),
        format(string(Line), "CASE WHEN ~w ~s1.7976931348623157e308 THEN ~w END",
               [Value, Sign, Value])
    ).

%!  add_invalid_condition(+Condition:text)// is det.
%   SQL cannot read the value as predict does if Condition is true.
add_invalid_condition(Condition) -->
    [invalid(Condition)].

%!  nullify_marker_texts(+Input, +Value:text, -Expression:text) is det.
%   Expression is Value, or NULL if the text of the raw column is a missing-value marker.
nullify_marker_texts(Input, Value, Expression) :-
    (   format_marker_test(Input, IsMarker)
    ->  format(string(Expression), "CASE WHEN ~w THEN NULL ELSE ~w END", [IsMarker, Value])
    ;   Expression = Value
    ).

%!  exclude_marker_texts(+Input, +Condition0:text, -Condition:text) is det.
%   Condition is Condition0, and false if the text of the raw column is a missing-value marker.
exclude_marker_texts(Input, Condition0, Condition) :-
    (   format_marker_test(Input, IsMarker)
    ->  format(string(Condition), "~w AND NOT ~w", [Condition0, IsMarker])
    ;   Condition = Condition0
    ).

format_marker_test(Input, IsMarker) :-
    Input = input(Dialect, _, Attribute),
    attribute_markers(Attribute, [First|Others], _),
    raw_column(Input, Raw),
    fill_dialect_pattern(Dialect, text, Raw, Text),
    fill_pattern("trim(@)", Text, Trimmed),
    text_condition(Dialect, Trimmed, [First|Others], IsMarker).
