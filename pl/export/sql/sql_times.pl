:- module(pydt_sql_times, [convert_time//1]).
:- set_module(base(pydt_prelude)).
:- use_module('../../data/schema').
:- use_module('../template').
:- use_module(sql_conversion).
:- use_module(sql_dialect).

/** <module> Reading a date, a time of day or a timestamp in SQL */

%!  convert_time(+Input)// is det.
%   The conversion of a temporal Input, as in sql_conversion.pl.
convert_time(Input) -->
    { Input = input(Dialect, _, attribute(_, Type, _, _)),
      raw_column(Input, Raw) },
    (   { dialect_property(Dialect, text_parsing(_)) }
    ->  parse_iso_text(Input, Raw)
    ;   { format_typed_value(Type, Input, Raw, Value),
          nullify_marker_texts(Input, Value, Unmarked) },
        add_input_column(Input, Type, [Unmarked])
    ).

format_typed_value(time, input(Dialect, _, _), Raw, Value) :-
    fill_dialect_pattern(Dialect, time, Raw, Value).
format_typed_value(timestamp, input(Dialect, _, Attribute), Raw, Value) :-
    (   is_naive(Attribute) -> Names = [naive_timestamp, timestamp] ; Names = timestamp ),
    fill_dialect_pattern(Dialect, Names, Raw, Value).
format_typed_value(date, Input, Raw, Value) :-
    format_typed_value(timestamp, Input, Raw, Timestamp),
    fill_pattern("CAST(@ AS DATE)", Timestamp, Value).

% The training values had no time zone.
is_naive(Attribute) :-
    attribute_notation(Attribute, zone, none).

% The converted value is Type's part of a timestamp's text. A time of day is given a date first.
parse_iso_text(Input, Raw) -->
    { Input = input(Dialect, _, Attribute),
      attribute_type(Attribute, Type),
      fill_pattern("replace(trim(CAST(@ AS TEXT)), 'T', ' ')", Raw, Trimmed),
      nullify_marker_texts(Input, Trimmed, Unmarked) },
    add_partial_column(Input, text, text, [Unmarked], Text),
    { fill_dialect_pattern(Dialect, is_present, Text, IsPresent),
      (   Type == time -> Section = time/iso ; Section = timestamp/iso ) },
    add_template_column(Input, iso, Section, [text-Text, is_present-IsPresent], Iso),
    subtract_offset(Input, Iso, Utc),
    { fill_pattern("rtrim(@, '+-0:Z UC')", Utc, Significant),
      Values = [iso-Utc, significant-Significant],
      section_lines(sql_inputs, Type/fixed_width, Values, Lines),
      section_lines(sql_inputs, invalid_time, Values, [Invalid]) },
    add_input_column(Input, text, Lines),
    add_invalid_condition(Invalid).

subtract_offset(Input, Iso, Utc) -->
    add_template_column(Input, zone, zone, [iso-Iso], Zone),
    add_template_column(Input, offset, offset, [zone-Zone], Offset),
    { Input = input(Dialect, _, _),
      dialect_property(Dialect, text_parsing(Variant)),
      section_lines(sql_inputs, minute_of_day, [iso-Iso, offset-Offset], [Minute]),
      format(string(Local), "substr(~w, 1, length(~w) - length(ltrim(substr(~w, 12), \c
                             '0123456789:.')))", [Iso, Iso, Iso]),
      Values = [iso-Iso, zone-Zone, offset-Offset, minute-Minute, local-Local],
      section_lines(sql_inputs, utc, Values, Start),
      section_lines(sql_inputs, Variant/utc_end, Values, End),
      append(Start, End, Lines) },
    add_partial_column(Input, utc, text, Lines, Utc).

add_template_column(Input, Role, Section, Values, Column) -->
    { section_lines(sql_inputs, Section, Values, Lines) },
    add_partial_column(Input, Role, text, Lines, Column).
