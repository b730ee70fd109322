:- module(pydt_sql_text,
          [ sql_identifier/3, sql_table/3, sql_column/4, step_column/3, fit_column_name/3,
            must_be_column_name/2, sql_string/3, sql_comment/3
          ]).
:- set_module(base(pydt_prelude)).
:- set_prolog_flag(optimise, true).
:- use_module(library(utf8), [utf8_codes//1]).
:- use_module('../../data/categories', [padding_codes/1]).
:- use_module('../../util/text_format').
:- use_module('../code_text').
:- use_module(sql_dialect).

/** <module> Users' text in SQL: identifiers, string literals and comments */

% The hexadecimal digits of the hash that keeps a shortened name unique.
name_hash_length(6).

%!  sql_identifier(+Dialect, +Name:text, -Quoted:string) is det.
%   @error representation_error(character) if no quoting keeps Name as it is.
sql_identifier(Dialect, Name, Quoted) :-
    must_not_have_nul(Name),
    dialect_property(Dialect, identifier_quotes(Open, Close)),
    (   find_variable_prefix(Dialect, Name, Prefix)
    ->  dialect_property(Dialect, title(Title)),
        throw_error(model, representation_error(character),
                    "cannot export the name ~q for ~w, where ~w starts a variable even in a \c
                     quoted name; rename it", [Name, Title, Prefix])
    ;   dialect_property(Dialect, identifier_escapes(backslash))
    ->  char_code(Close, Quote),
        quote_text(Quote, unicode_escape, Name, Quoted)
    ;   quote_by_doubling(Open, Close, Name, Quoted)
    ).

must_not_have_nul(Text) :-
    (   sub_atom(Text, _, _, _, '\0\')
    ->  throw_error(model, representation_error(character),
                    "SQL cannot represent the NUL character in ~q; remove it and learn again",
                    [Text])
    ;   true
    ).

find_variable_prefix(Dialect, Text, Prefix) :-
    dialect_property(Dialect, variable_prefix(Prefix)),
    Prefix \== none,
    once(sub_atom(Text, _, _, _, Prefix)).

quote_by_doubling(Open, Close, Text, Quoted) :-
    atom_concat(Close, Close, Doubled),
    replace_text(Close, Doubled, Text, Escaped),
    atomics_to_string([Open, Escaped, Close], Quoted).

replace_text(Old, New, Text0, Text) :-
    atomic_list_concat(Pieces, Old, Text0),
    atomic_list_concat(Pieces, New, Text).

%!  sql_table(+Dialect, +Table:atom, -Quoted:atom) is det.
%   Quoted is the identifier for Table, which may have the form schema.name.
sql_table(Dialect, Table, Quoted) :-
    atomic_list_concat(Names, '.', Table),
    (   memberchk('', Names)
    ->  throw_error(option, domain_error(table, Table),
                    "table must be a name, or schema.name, not \"~w\"", [Table])
    ;   maplist(sql_identifier(Dialect), Names, Parts),
        atomic_list_concat(Parts, '.', Quoted)
    ).

%!  sql_column(+Dialect, +Alias:atom, +Name:atom, -Column:string) is det.
%   Column is Name qualified by the table Alias. Otherwise SQLite would take a quoted name that it
%   cannot find for a string.
sql_column(Dialect, Alias, Name, Column) :-
    sql_identifier(Dialect, Name, Quoted),
    atomics_to_string([Alias, ".", Quoted], Column).

%!  step_column(+Dialect, +Name:atom, -Column:string) is det.
%   Column is how the column Name of a step is written. An internal name needs no quotes.
step_column(Dialect, Name, Column) :-
    (   sub_atom(Name, 0, _, _, pydt_), is_identifier(Name), downcase_atom(Name, Name)
    ->  atom_string(Name, Column)
    ;   sql_identifier(Dialect, Name, Column)
    ).

%!  must_be_column_name(+Dialect, +Name:atom) is det.
%   @error representation_error(character) if Name has a character that no column of Dialect has.
must_be_column_name(Dialect, Name) :-
    dialect_property(Dialect, name_characters(Allowed)),
    atom_codes(Name, Codes),
    (   member(Code, Codes), is_invalid_name_code(Allowed, Code)
    ->  dialect_property(Dialect, title(Title)),
        display_text(Name, NameText),
        throw_error(model, representation_error(character),
                    "cannot export the feature ~s for ~w, where a column name cannot contain the \c
                     character U+~|~`0t~16R~4+; rename it and learn again", [NameText, Title, Code])
    ;   true
    ).

%!  fit_column_name(+Dialect, +Name:atom, -Fitted:atom) is det.
%   Fitted is Name if a column of Dialect can have that name. Otherwise it has `_` for each invalid
%   character, is cut to the maximum length, and ends in a hash of Name.
fit_column_name(Dialect, Name, Fitted) :-
    dialect_property(Dialect, max_name_bytes(MaxBytes)),
    dialect_property(Dialect, name_characters(Allowed)),
    disarm_variables(Dialect, '_', Name, Disarmed),
    atom_codes(Disarmed, Codes0),
    (   Allowed == any -> Codes = Codes0 ; maplist(replace_invalid_code(Allowed), Codes0, Codes) ),
    (   atom_codes(Name, Codes),
        string_bytes(Name, Bytes, utf8), length(Bytes, ByteCount), ByteCount =< MaxBytes,
        ( Allowed == any ; \+ last(Codes, 0'\s) )
    ->  Fitted = Name
    ;   name_hash_length(Length),
        variant_sha1(Name, Hash),
        sub_atom(Hash, 0, Length, _, Suffix),
        PrefixBytes is MaxBytes - Length - 1,
        take_bytes(Codes, PrefixBytes, Prefix),
        format(atom(Fitted), "~s_~w", [Prefix, Suffix])
    ).

replace_invalid_code(Allowed, Code0, Code) :-
    (   is_invalid_name_code(Allowed, Code0) -> Code = 0'_ ; Code = Code0 ).

is_invalid_name_code(basic_plane, Code) :-
    Code > 0xffff.
is_invalid_name_code(except(Characters), Code) :-
    (   is_control_code(Code)
    ;   Code > 0xffff
    ;   char_code(Character, Code), sub_atom(Characters, _, _, _, Character)
    ).

% Prefix is the longest prefix of Codes that has at most MaxBytes in UTF-8.
take_bytes(Codes, MaxBytes, Prefix) :-
    (   Codes = [Code|Others],
        once(phrase(utf8_codes([Code]), Bytes)), length(Bytes, Count), Count =< MaxBytes
    ->  Prefix = [Code|Tail],
        Remaining is MaxBytes - Count,
        take_bytes(Others, Remaining, Tail)
    ;   Prefix = []
    ).

% Text is Text0 with Separator after the first character of each prefix that starts a variable.
disarm_variables(Dialect, Separator, Text0, Text) :-
    (   find_variable_prefix(Dialect, Text0, Prefix)
    ->  atom_chars(Prefix, Characters),
        atomic_list_concat(Characters, Separator, Separated),
        replace_text(Prefix, Separated, Text0, Text)
    ;   Text = Text0
    ).

%!  sql_comment(+Dialect, +Text:text, -Comment:string) is det.
%   Comment is Text, which has no line break, made safe to follow `--`. Spark would continue the
%   comment on the next line after a final backslash.
sql_comment(Dialect, Text, Comment) :-
    disarm_variables(Dialect, ' ', Text, Disarmed),
    (   sub_atom(Disarmed, _, 1, 0, \) -> Suffix = " ." ; Suffix = "" ),
    string_concat(Disarmed, Suffix, Comment).

%!  sql_string(+Dialect, +Text:text, -Literal:string) is det.
sql_string(Dialect, Text, Literal) :-
    must_not_have_nul(Text),
    atom_codes(Text, Codes),
    (   maplist(is_plain_code, Codes)
    ->  atomics_to_string(["'", Text, "'"], Literal)
    ;   dialect_property(Dialect, string_escapes(Escapes)),
        escape_string(Escapes, Dialect, Text, Literal)
    ).

is_plain_code(Code) :-
    Code >= 0'\s, Code =< 0'~, Code =\= 0'\\, Code =\= 0'\', Code =\= 0'$.

% A backslash, or a character that is invisible or that an editor may change, such as a line break.
needs_escape(Code) :-
    (   Code == 0'\\ -> true
    ;   is_control_code(Code) -> true
    ;   Code > 0'\s, padding_codes(Codes), memberchk(Code, Codes)
    ).

% escape_string(+Escapes, +Dialect, +Text, -Literal), for each value of the property string_escapes.
escape_string(none, _, Text, Literal) :-
    quote_by_doubling('\'', '\'', Text, Literal).
escape_string(backslash(Prefix), Dialect, Text, Literal) :-
    atom_codes(Text, Codes),
    (   Prefix \== '', \+ ( member(Code, Codes), needs_escape(Code) )
    ->  escape_string(none, Dialect, Text, Literal)
    ;   foldl(escape_with_backslash, Codes, Escaped, []),
        format(atom(Quoted), "~w'~s'", [Prefix, Escaped]),
        disarm_variables(Dialect, \, Quoted, Disarmed),
        atom_string(Disarmed, Literal)
    ).
escape_string(hexadecimal, Dialect, Text, Literal) :-
    atom_codes(Text, Codes),
    (   member(Code, Codes), needs_escape(Code)
    ->  once(phrase(utf8_codes(Codes), Bytes)),
        maplist(format_hex_byte, Bytes, Digits),
        append([" X'"|Digits], ["'"], Parts),
        atomics_to_string(Parts, Quoted)
    ;   escape_string(none, Dialect, Text, Quoted)
    ),
    dialect_property(Dialect, unicode_prefix(Prefix)),
    string_concat(Prefix, Quoted, Literal).
% SQL Server has no escapes, but drops a backslash and a line break that follows it.
escape_string(concatenation, Dialect, Text, Literal) :-
    dialect_property(Dialect, unicode_prefix(Prefix)),
    atom_codes(Text, Codes),
    split_for_concatenation(Codes, Dialect, Prefix, Parts),
    (   Parts = [Literal]
    ->  true
    ;   atomic_list_concat(Parts, ' + ', Joined),
        atomics_to_string(["(", Joined, ")"], Literal)
    ).

escape_with_backslash(Code) -->
    (   { Code == 0'\\ ; Code == 0'\' } -> [0'\\, Code]
    ;   { needs_escape(Code) } -> unicode_escape(Code)
    ;   [Code]
    ).

format_hex_byte(Byte, Digits) :-
    format(string(Digits), "~|~`0t~16r~2+", [Byte]).

% Parts has a call of NCHAR for each of Codes that is not written as it is, and strings between.
split_for_concatenation([], _, _, []).
split_for_concatenation([Code|Codes], Dialect, Prefix, [Part|Parts]) :-
    (   starts_with_special_code(Dialect, [Code|Codes])
    ->  format(string(Part), "NCHAR(~d)", [Code]),
        Remaining = Codes
    ;   once(( append(Run, Remaining, Codes),
               ( Remaining == [] ; starts_with_special_code(Dialect, Remaining) ) )),
        string_codes(Text, [Code|Run]),
        escape_string(none, Dialect, Text, Quoted),
        string_concat(Prefix, Quoted, Part)
    ),
    split_for_concatenation(Remaining, Dialect, Prefix, Parts).

starts_with_special_code(Dialect, [Code|Codes]) :-
    (   Code \== 0'\\, needs_escape(Code)
    ->  true
    ;   Codes = [Next|_],
        atom_codes(Pair, [Code, Next]),
        dialect_property(Dialect, variable_prefix(Pair))
    ).
