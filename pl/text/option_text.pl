:- module(pydt_option_text, [options_text/3, class_cost_text/4]).
:- set_module(base(pydt_prelude)).
:- use_module('../util/text_format').
:- use_module('../data/schema').
:- use_module('../data/value').

/** <module> Learning options as a user types them

| Syntax | Example                     |
| cli    | --no-prune --metric auc     |
| python | prune=False, metric="auc"   |
| prolog | prune(false), metric(auc)   |
*/

%!  options_text(+Syntax, +Options:list, -Text:string) is det.
%   The value of each of the Options is a boolean, a number or a keyword.
options_text(Syntax, Options, Text) :-
    maplist(format_option(Syntax), Options, Texts),
    (   Syntax == cli -> Separator = ' ' ; Separator = ', ' ),
    atomic_list_concat(Texts, Separator, Joined),
    atom_string(Joined, Text).

format_option(cli, Option, Text) :-
    Option =.. [Name, Value],
    atomic_list_concat(Words, '_', Name),
    atomic_list_concat(Words, '-', Flag),
    (   Value == true -> format(string(Text), "--~w", [Flag])
    ;   Value == false -> format(string(Text), "--no-~w", [Flag])
    ;   format(string(Text), "--~w ~w", [Flag, Value])
    ).
format_option(python, Option, Text) :-
    Option =.. [Name, Value],
    (   memberchk(Value-Literal, [true-"True", false-"False"]) -> true
    ;   format_python_literal(Value, Literal)
    ),
    format(string(Text), "~w=~s", [Name, Literal]).
format_option(prolog, Option, Text) :-
    format(string(Text), "~q", [Option]).

%!  class_cost_text(+Syntax, +Target, +ClassCost:pair, -Text:string) is det.
%   Text is the option `cost` for the one encoded class of Class-Cost, quoted as Syntax needs.
class_cost_text(cli, Target, Class-Cost, Text) :-
    format_class_name(Target, Class, Name),
    format(string(Argument), "~w=~w", [Name, Cost]),
    quote_shell_word(Argument, Word),
    string_concat("--cost ", Word, Text).
class_cost_text(python, Target, Class-Cost, Text) :-
    (   attribute_type(Target, integer) -> Key = Class ; format_class_name(Target, Class, Key) ),
    format_python_literal(Key, Literal),
    format(string(Text), "cost={~s: ~w}", [Literal, Cost]).
class_cost_text(prolog, Target, Class-Cost, Text) :-
    decode_attribute_value(Target, Class, Term),
    format(string(Text), "~q", [cost([Term=Cost])]).

format_class_name(Target, Class, Name) :-
    attribute_type(Target, Type),
    value_text(Type, Class, Text),
    atom_string(Text, Name).

format_python_literal(Value, Literal) :-
    (   number(Value)
    ->  number_string(Value, Literal)
    ;   atom_codes(Value, Codes),
        phrase(foldl(escape_python_code, Codes), Escaped),
        format(string(Literal), "\"~s\"", [Escaped])
    ).

escape_python_code(Code) -->
    (   { is_control_code(Code) } -> unicode_escape(Code)
    ;   { memberchk(Code, `"\\`) } -> [0'\\, Code]
    ;   [Code]
    ).

% A control character is an escape within $'...', so that Word is safe to print on a terminal.
quote_shell_word(Text, Word) :-
    string_codes(Text, Codes),
    (   forall(member(Code, Codes), ( code_type(Code, csym) ; memberchk(Code, `=.:+-`) ))
    ->  Word = Text
    ;   phrase(foldl(escape_shell_code, Codes), Escaped),
        format(string(Word), "'~s'", [Escaped])
    ).

escape_shell_code(Code) -->
    (   { is_control_code(Code) } -> `'$'`, unicode_escape(Code), `''`
    ;   { Code == 0'\' } -> `'\\''`
    ;   [Code]
    ).
