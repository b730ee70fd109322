:- module(pydt_option_parser, [parse_options/4, must_be_option_value/3, option_value_text/2]).
:- set_module(base(pydt_prelude)).

/** <module> Validation of an option list against a table of names, types and defaults

An error message names an option as its first word, or as Name=Value. The command line rewrites
those two forms as flags.
*/

:- meta_predicate parse_options(3, +, +, -).

% number_limit(?Type, ?ExclusiveLimit). A squared_amount is in the square of a target's unit.
number_limit(positive_number, 1.0e15).
number_limit(nonneg_number, 1.0e15).
number_limit(squared_amount, 1.0e201).

%!  parse_options(:Table, +Domain:atom, +Options:list, -Values:dict) is det.
%   Values has a key for each solution of call(Table, Name, Type, Default): the value of the first
%   option with that Name, or else the Default, which need not be of the Type.
%   @error domain_error(Domain, Option) if Option is not in the Table.
%   @error domain_error(Name, Value) if Value is not of the option's Type.
parse_options(Table, Domain, Options, Values) :-
    (   Options == [] -> true ; must_be(list, Options) ),     % so the defaults load no library
    maplist(must_be_option(Table, Domain), Options),
    findall(Name-Default, call(Table, Name, _, Default), Defaults),
    maplist(get_option_value(Options), Defaults, Pairs),
    dict_pairs(Values, options, Pairs).

must_be_option(Table, Domain, Option) :-
    (   compound(Option), compound_name_arguments(Option, Name, [Value]), call(Table, Name, Type, _)
    ->  must_be_option_value(Name, Type, Value)
    ;   findall(Name, call(Table, Name, _, _), Names),
        atomic_list_concat(Names, ', ', NamesText),
        throw_error(option, domain_error(Domain, Option), "~q is not an option; valid options: ~w",
                    [Option, NamesText])
    ).

% As option/3, whose library would add 3 ms to every start.
get_option_value(Options, Name-Default, Name-Value) :-
    Option =.. [Name, Given],
    (   memberchk(Option, Options) -> Value = Given ; Value = Default ).

%!  must_be_option_value(+Name:atom, +Type, @Value) is det.
%   @error domain_error(Name, Value) unless Value is of the Type, one of those of describe_type/2.
must_be_option_value(Name, Type, Value) :-
    (   nonvar(Value), has_option_type(Type, Value)
    ->  true
    ;   describe_expected_value(Type, Value, Format-Arguments),
        option_value_text(Value, Text),
        throw_error(option, domain_error(Name, Value), "~w must be ~@, not ~s",
                    [Name, format(Format, Arguments), Text])
    ).

%!  option_value_text(@Value, -Text:string) is det.
%   Text is Value for an error message: quoted, and with `inf` instead of Prolog's `1.0Inf`.
option_value_text(Value, Text) :-
    (   float(Value), float_class(Value, infinite) -> Format = "~g" ; Format = "~q" ),
    format(string(Text), Format, [Value]).

describe_expected_value(Type, Value, Description) :-
    (   number(Value), number_limit(Type, Limit), Value >= Limit
    ->  Description = "less than ~g"-[Limit]
    ;   describe_type(Type, Description)
    ).

has_option_type(fraction, Value) => number(Value), Value > 0, Value < 1.
has_option_type(positive_fraction, Value) => number(Value), Value > 0, Value =< 1.
has_option_type(positive_number, Value) =>
    number(Value), Value > 0, number_limit(positive_number, Limit), Value < Limit.
has_option_type(Type, Value), memberchk(Type, [nonneg_number, squared_amount]) =>
    once(( integer(Value) ; float(Value) )), Value >= 0, number_limit(Type, Limit), Value < Limit.
has_option_type(class_name, Value) => ground(Value).
has_option_type(column_name, Value) => atom(Value).
has_option_type(Type, Value) => is_of_type(Type, Value).

describe_type(any, "instantiated"-[]).
describe_type(atom, "an atom"-[]).
describe_type(boolean, "true or false"-[]).
describe_type(list, "a list"-[]).
describe_type(column_name, "the name of a column"-[]).
describe_type(class_name, "a class"-[]).
describe_type(nonneg_number, "a number, 0 or more"-[]).
describe_type(squared_amount, "a number, 0 or more"-[]).
describe_type(fraction, "a number strictly between 0 and 1"-[]).
describe_type(positive_fraction, "a number greater than 0 and at most 1"-[]).
describe_type(positive_number, "a positive number"-[]).
describe_type(nonneg, "an integer, 0 or more"-[]).
describe_type(positive_integer, "an integer, 1 or more"-[]).
describe_type(between(Low, High), "an integer from ~D to ~D"-[Low, High]).
describe_type(oneof(Values), "one of ~w"-[Text]) :- abbreviate_list(Values, Text).
