:- module(pydt_sql_names, [name_result_columns/4, avoid_names/3, apply_helper_prefix/3]).
:- set_module(base(pydt_prelude)).
:- use_module(library(dcg/basics), [string_without//2]).
:- use_module('../../data/value').
:- use_module('../program').
:- use_module(sql_dialect).
:- use_module(sql_text).

/** <module> Names for the columns that a query adds, distinct from the table's in any letter case

The other modules write each internal name with the prefix `pydt_`, and without quotes.
*/

%!  name_result_columns(+Program, +Existing:list(atom), +Options:dict, -Columns:list(pair)) is det.
%   Columns has Name-Result for each column that the query adds to the Existing ones.
name_result_columns(Program, Existing, Options, Columns) :-
    (   Options.name == ''
    ->  throw_error(option, domain_error(column_name, ''), "name cannot be empty", [])
    ;   true
    ),
    findall(Name-Result, requested_result(Program, Options, Name, Result), Requested),
    maplist(downcase_atom, Existing, Used),
    foldl(make_column_unique(Options.dialect), Requested, Columns, Used, _).

requested_result(Program, Options, Name, Result) :-
    get_dict(name, Options, Name),
    program_target(Program, Target),
    (   program_task(Program, regression) -> Result = value ; Result = label(Target) ).
requested_result(Program, Options, Name, probability(Index)) :-
    get_dict(proba, Options, true),
    program_target(Program, attribute(_, Type, values(Classes), _)),
    nth0(Index, Classes, Class),
    value_text(Type, Class, Text),
    atom_concat(p_, Text, Name).
requested_result(Program, Options, Name, leaf(Number)) :-
    get_dict(leaf, Options, true),
    (   program_root(Program, _)
    ->  Name-Number = leaf-1
    ;   program_roots(Program, Roots),
        nth1(Number, Roots, _),
        atom_concat(leaf_, Number, Name)
    ).

% Adds a numeric suffix to a name that is Used already.
make_column_unique(Dialect, Requested-Result, Name-Result, Used, [Lower|Used]) :-
    between(1, inf, Count),
    (   Count =:= 1 -> Unique = Requested ; atomic_list_concat([Requested, Count], '_', Unique) ),
    fit_column_name(Dialect, Unique, Name),
    downcase_atom(Name, Lower),
    \+ memberchk(Lower, Used),
    !.

%!  avoid_names(+Names:list(atom), +Dialect0, -Dialect) is det.
%   Dialect is Dialect0 with an input_prefix and a helper_prefix that none of the Names starts with.
avoid_names(Names, Dialect0, Dialect) :-
    maplist(dialect_property(Dialect0), [input_prefix(Input0), helper_prefix(Helper0)]),
    maplist(extend_prefix(Names), [Input0, Helper0], [Input, Helper]),
    override_dialect([input_prefix(Input), helper_prefix(Helper)], Dialect0, Dialect).

extend_prefix(Names, Prefix0, Prefix) :-
    (   member(Name, Names), sub_atom_icasechk(Name, 0, Prefix0)
    ->  atom_concat(Prefix0, '_', Longer),
        extend_prefix(Names, Longer, Prefix)
    ;   Prefix = Prefix0
    ).

%!  apply_helper_prefix(+Dialect, +Query0:text, -Query:text) is det.
%   Query has Dialect's helper_prefix in place of each `pydt_` outside quotes and comments.
apply_helper_prefix(Dialect, Query0, Query) :-
    dialect_property(Dialect, helper_prefix(Prefix)),
    (   Prefix == pydt_
    ->  Query = Query0
    ;   dialect_property(Dialect, identifier_quotes(Open, Close)),
        maplist(dialect_property(Dialect), [identifier_escapes(InName), string_escapes(InText)]),
        maplist(char_code, [Open, Close], [OpenCode, CloseCode]),
        Quotes = [quotes(OpenCode, CloseCode, InName), quotes(0'\', 0'\', InText)],
        string_codes(Query0, Codes),
        phrase(rename_tokens(Quotes, Prefix, Tokens), Codes),
        atomics_to_string(Tokens, Query)
    ).

rename_tokens(Quotes, Prefix, Tokens) -->
    (   `pydt_`
    ->  { Tokens = [Prefix|Tail] },
        rename_tokens(Quotes, Prefix, Tail)
    ;   read_token(Quotes, Codes)
    ->  { string_codes(Token, Codes), Tokens = [Token|Tail] },
        rename_tokens(Quotes, Prefix, Tail)
    ;   { Tokens = [] }
    ).

% A token is a comment, a quoted text, or else one character.
read_token(_, [0'-, 0'-|Codes]) --> `--`, string_without(`\n`, Codes).
read_token(Quotes, [Code|Codes]) -->
    [Code],
    (   { memberchk(quotes(Code, Close, Escapes), Quotes) }
    ->  read_quoted(Close, Escapes, Codes)
    ;   { Codes = [] }
    ).

read_quoted(Close, Escapes, [Code|Codes]) -->
    [Code],
    (   [Next],
        { Code-Next == Close-Close ; Code == 0'\\, functor(Escapes, backslash, _) }
    ->  { Codes = [Next|Tail] },
        read_quoted(Close, Escapes, Tail)
    ;   { Code == Close }
    ->  { Codes = [] }
    ;   read_quoted(Close, Escapes, Codes)
    ).
