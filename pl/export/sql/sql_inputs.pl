:- module(pydt_sql_inputs, [create_input_steps/5]).
:- set_module(base(pydt_prelude)).
:- use_module('../../data/schema').
:- use_module(sql_categories).
:- use_module(sql_dialect).
:- use_module(sql_numbers).
:- use_module(sql_times).

/** <module> Converting a row's columns to a program's inputs, in SQL

Each tested column is converted once, so that the program's conditions are plain comparisons,
whatever the column's type, its collation or the session's time zone. The result is NULL for a
missing or unseen value, and otherwise:

| a category                | the text of the value that it matches                     |
| a number, or a duration   | a number; a 32-bit float is the decimal that it prints as |
| a date, time or timestamp | one without a zone; in SQLite, ISO 8601 of fixed width    |
*/

%!  create_input_steps(+Dialect, +Alias, +Inputs:list(pair), -Steps:list, -Invalid:list) is det.
%   Steps, as in sql_steps.pl, convert the column of the table Alias for each Attribute-Usage of
%   Inputs (sql_usage.pl). If one of the conditions Invalid is true, SQL cannot read the row as
%   predict does.
create_input_steps(Dialect, Alias, Inputs, Steps, Invalid) :-
    foldl(convert_input(Dialect, Alias), Inputs, Pairs, 1, _),
    pairs_keys_values(Pairs, Conversions, InvalidLists),
    append(InvalidLists, Invalid),
    list_used_constants(Dialect, Conversions, Invalid, Constants),
    collect_layers(Conversions, Layers),
    foldl(create_layer_step, Layers, LayerSteps, 1, _),
    (   Constants == []
    ->  Steps = LayerSteps
    ;   Steps = [step(pydt_constants, [], Constants)|LayerSteps]
    ).

convert_input(Dialect, Alias, Attribute-Usage, Columns-Invalid, Number, Next) :-
    Input = input(Dialect, Alias-Number, Attribute),
    Next is Number + 1,
    (   attribute_values(Attribute, _)
    ->  phrase(convert_category(Input, Usage), Parts)
    ;   attribute_type(Attribute, Type), memberchk(Type, [integer, real])
    ->  option(thresholds(Thresholds), Usage),
        phrase(convert_number(Input, Thresholds), Parts)
    ;   phrase(convert_time(Input), Parts)
    ),
    findall(column(Name, ColumnType, Lines), member(column(Name, ColumnType, Lines), Parts),
            Columns),
    findall(Condition, member(invalid(Condition), Parts), Invalid).

% Constants has a column for each constant of Dialect that the Conversions or Invalid name.
list_used_constants(Dialect, Conversions, Invalid, Constants) :-
    findall(Lines, ( member(Columns, Conversions), member(column(_, _, Lines), Columns) ), Blocks),
    append([Invalid|Blocks], AllLines),
    (   dialect_property(Dialect, constants(Pairs)) -> true ; Pairs = [] ),
    format_padding(Dialect, Padding),
    findall(column(Name, text, [Expression]),
            ( member(Name-Expression, [pydt_padding-Padding|Pairs]),
              once(( member(Line, AllLines), sub_string(Line, _, _, _, Name) )) ),
            Constants).

% The Nth of Layers has the Nth column of each of the Conversions that has so many.
collect_layers(Conversions0, Layers) :-
    exclude(==([]), Conversions0, Conversions),
    (   Conversions == []
    ->  Layers = []
    ;   maplist(split_first, Conversions, Layer, Tails),
        Layers = [Layer|Others],
        collect_layers(Tails, Others)
    ).

split_first([First|Others], First, Others).

create_layer_step(Columns, step(Name, [], Columns), Number, Next) :-
    atom_concat(pydt_inputs_, Number, Name),
    Next is Number + 1.
