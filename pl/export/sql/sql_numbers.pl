:- module(pydt_sql_numbers, [convert_number//2]).
:- set_module(base(pydt_prelude)).
:- use_module('../../data/schema').
:- use_module('../template').
:- use_module(sql_conversion).
:- use_module(sql_dialect).
:- use_module(sql_syntax).

/** <module> Reading a number or a duration in SQL */

%!  convert_number(+Input, +Thresholds:list(number))// is det.
%   The conversion of a numeric Input that is compared with Thresholds, as in sql_conversion.pl.
convert_number(Input, Thresholds) -->
    { Input = input(Dialect, _, Attribute),
      raw_column(Input, Raw),
      attribute_markers(Attribute, _, Markers),
      include(is_finite, Markers, FiniteMarkers),
      append(FiniteMarkers, Thresholds, Compared),
      select_number_pattern(Input, Compared, Name, Type),
      fill_dialect_pattern(Dialect, Name, Raw, Number) },
    (   { dialect_property(Dialect, text_parsing(_)), list_notation_values(Input, Notation) }
    ->  parse_formatted_number(Input, [raw-Raw, number-Number|Notation])
    ;   { nullify_marker_texts(Input, Number, Unmarked) },
        add_input_column(Input, Type, [Unmarked]),
        (   { Name \== seconds, fill_dialect_pattern(Dialect, is_unreadable, Raw, IsInvalid) }
        ->  { exclude_marker_texts(Input, IsInvalid, Condition) },
            add_invalid_condition(Condition)
        ;   []
        )
    ).

is_finite(Number) :-
    abs(Number) < inf.

% Name is the property whose pattern reads Input exactly enough for the numbers Compared with it,
% and Type is that of its column. A 32-bit float holds integers exactly up to 2^24, and a 64-bit one
% up to 2^53.
select_number_pattern(input(Dialect, _, Attribute), Compared, Name, Type) :-
    (   is_duration(Attribute), dialect_property(Dialect, seconds(Pattern))
    ->  must_support_duration(Pattern, Attribute),
        Name-Type = seconds-float
    ;   member(Large, Compared), integer(Large), abs(Large) >= 2**53
    ->  Name-Type = number-decimal
    ;   dialect_property(Dialect, decimal_number(_)),
        member(Number, Compared),
        ( abs(Number) >= 2**24 ; Number =\= truncate(Number) )
    ->  Name-Type = decimal_number-float
    ;   Name-Type = number-float
    ).

must_support_duration(Pattern, attribute(Name, _, _, _)) :-
    (   Pattern == unsupported
    ->  throw_error(option, existence_error(option, dialect),
                    "dialect must be given: ~q is a duration, which portable SQL cannot read",
                    [Name])
    ;   true
    ).

% The template's values for how the training file wrote Input's numbers. Fails for plain numerals.
list_notation_values(input(Dialect, _, Attribute), [unit-Unit, decimal-Decimal, group-Group]) :-
    once(( member(Key, [unit, decimal, display]), attribute_notation(Attribute, Key, _) )),
    (   attribute_notation(Attribute, unit, Text) -> true ; Text = '' ),
    sql_string(Dialect, Text, Unit),
    (   attribute_notation(Attribute, decimal, ',')
    ->  Decimal-Group = (',')-('.')
    ;   Decimal-Group = ('.')-(',')
    ).

% Reads text with a unit, a percent sign, groups of digits or a decimal comma.
parse_formatted_number(Input, Values) -->
    { Input = input(Dialect, _, _),
      memberchk(raw-Raw, Values),
      fill_dialect_pattern(Dialect, is_present, Raw, IsPresent),
      exclude_marker_texts(Input, IsPresent, IsNumeral),
      section_lines(sql_inputs, number_text, [is_numeral-IsNumeral|Values], TextLines) },
    add_partial_column(Input, text, text, TextLines, Text),
    { fill_pattern("rtrim(@, '%')", Text, Digits),
      section_lines(sql_inputs, numeral, [text-Text, digits-Digits|Values], NumeralLines) },
    add_partial_column(Input, numeral, text, NumeralLines, Numeral),
    { section_lines(sql_inputs, parsed_number, [numeral-Numeral|Values], Lines),
      section_lines(sql_inputs, invalid_numeral, [numeral-Numeral], [Invalid]) },
    add_input_column(Input, float, Lines),
    add_invalid_condition(Invalid).
