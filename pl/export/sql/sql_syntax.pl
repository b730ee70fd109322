:- module(pydt_sql_syntax,
          [ sql_number/2, sql_float/2, sql_label/4, list_label_literals/3, sql_type/3,
            json_table_type/2, bound_literal/4,
            input_column_name/3, input_column/3, input_condition/4, input_condition_fragments/4,
            short_list_fragments/4, text_condition/4, category_fragments/5
          ]).
:- set_module(base(pydt_prelude)).
:- set_prolog_flag(optimise, true).
:- use_module('../../data/categories', [trim_padding/2]).
:- use_module('../../data/value').
:- use_module('../../model/condition', [known_outcome/2, outcome_values/2, takes_missing/1]).
:- use_module('../code_text').
:- use_module('../program').
:- use_module(sql_dialect).
:- use_module(sql_layout).
:- reexport(sql_text).

/** <module> Literals, types, and conditions on the converted inputs of sql_inputs.pl */

% DuckDB turns a longer IN list into a join, and plans thousands of joins very slowly.
max_short_list_length(4).
% Each OR is a level of an expression, so a list with more values is not divided.
max_divided_list_length(400).

%!  sql_number(+Number:number, -Literal:string) is det.
%   A database may parse digits as a DECIMAL, and misround more than 15 when it converts that to a
%   float. With an exponent, it parses a float directly.
sql_number(Number, Literal) :-
    value_text(real, Number, Text),
    (   float(Number), string_length(Text, Length), Length > 15, \+ sub_string(Text, _, _, _, e)
    ->  string_concat(Text, "e0", Literal)
    ;   Literal = Text
    ).

%!  sql_float(+Number:number, -Literal:string) is det.
%   Literal has an exponent, so that it is a 64-bit float. In PostgreSQL and Snowflake the other
%   operand must be a float.
sql_float(Number, Literal) :-
    value_text(real, Number, Text),
    (   sub_string(Text, _, _, _, e) -> Literal = Text ; string_concat(Text, "e0", Literal) ).

%!  sql_label(+Dialect, +Target, +Class, -Literal:string) is det.
%   Literal is Class in a result.
sql_label(Dialect, attribute(_, Type, _, _), Class, Literal) :-
    (   Type == boolean
    ->  dialect_property(Dialect, booleans(False, True)),
        (   Class == true -> Literal = True ; Literal = False )
    ;   memberchk(Type, [integer, real]), abs(Class) < inf
    ->  sql_number(Class, Literal)
    ;   value_text(Type, Class, Text),
        sql_string(Dialect, Text, Literal)
    ).

%!  list_label_literals(+Dialect, +Target, -Literals:list(string)) is det.
%   Literals has the sql_label/4 of each class of Target.
list_label_literals(Dialect, Target, Literals) :-
    Target = attribute(_, _, values(Classes), _),
    maplist(sql_label(Dialect, Target), Classes, Literals).

%!  bound_literal(+Dialect, +Type:atom, +Bound:number, -Literal:string) is det.
%   Literal compares with a converted input of the ordered Type. A time has all six decimals.
bound_literal(Dialect, Type, Bound, Literal) :-
    (   memberchk(Type, [integer, real])
    ->  sql_number(Bound, Literal)
    ;   value_text(Type, Bound, Text),
        (   Type \== date, Bound mod 1_000_000 =:= 0 -> Decimals = ".000000" ; Decimals = "" ),
        string_concat(Text, Decimals, Padded),
        atom_concat(Type, '_literal', Property),
        fill_dialect_pattern(Dialect, Property, Padded, Literal)
    ).

%!  sql_type(+Dialect, +Type:oneof([float,integer]), -Name:atom) is det.
%   Name is the 64-bit Type in a CAST.
sql_type(Dialect, float, Name) =>
    dialect_property(Dialect, float_type(Name)).
sql_type(Dialect, integer, Name) =>
    dialect_property(Dialect, integer_type(Name)).

%!  json_table_type(?Type:atom, ?Name:atom) is nondet.
%   Name declares a step's column of Type in JSON_TABLE.
json_table_type(float, 'DOUBLE').
json_table_type(integer, 'BIGINT').
json_table_type(decimal, 'DECIMAL(65, 20)').
json_table_type(text, 'TEXT COLLATE utf8mb4_bin').
json_table_type(ascii, 'BLOB').                 % the same bytes in any client's character set
json_table_type(array, 'TEXT').
json_table_type(date, 'DATE').
json_table_type(time, 'TIME(6)').
json_table_type(timestamp, 'DATETIME(6)').

%!  input_column_name(+Dialect, +Attribute, -Name:atom) is det.
%!  input_column(+Dialect, +Attribute, -Column:string) is det.
%   The column of a step that has Attribute's converted value: its Name, and its text in SQL.
input_column_name(Dialect, attribute(AttributeName, _, _, _), Name) :-
    dialect_property(Dialect, input_prefix(Prefix)),
    atom_concat(Prefix, AttributeName, Prefixed),
    fit_column_name(Dialect, Prefixed, Name).

input_column(Dialect, Attribute, Column) :-
    input_column_name(Dialect, Attribute, Name),
    step_column(Dialect, Name, Column).

%!  input_condition(+Dialect, +Attribute, +Outcome, -Condition:text) is det.
%!  input_condition_fragments(+Dialect, +Attribute, +Outcome, -Fragments:list) is det.
%   Condition is true if Attribute's converted value meets Outcome. Its Fragments are as in
%   sql_layout.pl, and each OR starts one.
input_condition(Dialect, Attribute, Outcome, Condition) :-
    input_condition_fragments(Dialect, Attribute, Outcome, Fragments),
    atomic_list_concat(Fragments, ' ', Condition).

input_condition_fragments(Dialect, Attribute, Outcome, Fragments) :-
    input_column(Dialect, Attribute, Column),
    format_condition(Outcome, Dialect, Attribute, Column, Fragments).

format_condition(is_missing, _, _, Column, Fragments) =>
    enclose_lines("", [Column], " IS NULL", Fragments).
format_condition(not_missing, _, _, Column, Fragments) =>
    enclose_lines("", [Column], " IS NOT NULL", Fragments).
format_condition(or_missing(Known), Dialect, Attribute, Column, Fragments) =>
    format_condition(Known, Dialect, Attribute, Column, Comparison),
    enclose_lines("OR ", [Column], " IS NULL", IsMissing),
    append(Comparison, IsMissing, Fragments).
format_condition(other(Values), Dialect, Attribute, Column, Fragments) =>
    format_condition(among(Values), Dialect, Attribute, Column, Among),
    enclose_lines("NOT ", Among, "", Fragments).
format_condition(Outcome, Dialect, Attribute, Column, Fragments) =>
    Attribute = attribute(_, Type, _, _),
    (   outcome_values(Outcome, Values)
    ->  maplist(value_text(Type), Values, Texts),
        category_fragments(Dialect, Attribute, Column, Texts, Fragments)
    ;   outcome_comparison(Attribute, Outcome, Operator, Bound),
        (   Operator == (=<) -> SqlOperator = '<=' ; SqlOperator = Operator ),
        bound_literal(Dialect, Type, Bound, Literal),
        atomics_to_string([Column, " ", SqlOperator, " ", Literal], Condition),
        Fragments = [Condition]
    ).

%!  short_list_fragments(+Dialect, +Attribute, +Outcome, -Fragments:list) is det.
%   As input_condition_fragments/4, with a long IN list divided into short ones that OR joins.
short_list_fragments(Dialect, Attribute, Outcome, Fragments) :-
    (   known_outcome(Outcome, among(Values)),
        length(Values, Count), max_divided_list_length(Max), Count =< Max
    ->  max_short_list_length(Size),
        findall(Part,
                (   list_chunk(Values, Size, Chunk), Part = among(Chunk)
                ;   takes_missing(Outcome), Part = is_missing
                ),
                Parts),
        maplist(input_condition(Dialect, Attribute), Parts, [First|Others]),
        maplist(string_concat("OR "), Others, Alternatives),
        Fragments = [First|Alternatives]
    ;   input_condition_fragments(Dialect, Attribute, Outcome, Fragments)
    ).

%!  category_fragments(+Dialect, +Attribute, +Subject:text, +Texts, -Fragments:list) is det.
%   As text_condition/4, for spellings of the nominal Attribute. If one of them is not trimmed,
%   and Dialect ignores trailing spaces, both sides are terminated by another character.
category_fragments(Dialect, Attribute, Subject, Texts, Fragments) :-
    (   fill_dialect_pattern(Dialect, terminated_text, Subject, Terminated),
        has_padded_spelling(Attribute)
    ->  maplist(terminate_text, Texts, TerminatedTexts),
        text_fragments(Dialect, Terminated, TerminatedTexts, Fragments)
    ;   text_fragments(Dialect, Subject, Texts, Fragments)
    ).

has_padded_spelling(attribute(_, text, values(Values), Annotations)) :-
    once(( ( member(Text, Values) ; member(spelling(Text, _), Annotations) ),
           atom(Text), \+ trim_padding(Text, Text) )).

terminate_text(Text, Terminated) :-
    string_concat(Text, "|", Terminated).

%!  text_condition(+Dialect, +Subject:text, +Texts:list, -Condition:text) is det.
%   Condition holds if the expression Subject equals one of the Texts.
text_condition(Dialect, Subject, Texts, Condition) :-
    text_fragments(Dialect, Subject, Texts, Fragments),
    atomic_list_concat(Fragments, ' ', Condition).

text_fragments(Dialect, Subject, Texts, Fragments) :-
    maplist(sql_string(Dialect), Texts, Literals),
    (   Literals = [_] -> Open-Close = " = "-"" ; Open-Close = " IN ("-")" ),
    string_concat(Subject, Open, Prefix),
    list_fragments(Prefix, Literals, Close, Fragments).
