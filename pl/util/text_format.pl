:- module(pydt_text_format,
          [ display_text/2, is_control_code/1, alternatives_text/2, weight_text/2, count_text/3,
            text_width/2, pad_text/4, unicode_escape//1, print_grid/2, percent_text/2
          ]).
:- set_module(base(pydt_prelude)).
:- set_prolog_flag(optimise, true).

/** <module> Formatting names, numbers and aligned tables for a terminal */

%!  display_text(+Constant, -Text:string) is det.
%   Text is safe on one line of a terminal or a comment. It is quoted, with escapes, if it would
%   otherwise be invisible, break the line or control the terminal.
display_text(Constant, Text) :-
    atom_string(Constant, Raw),
    string_codes(Raw, Codes),
    (   Codes \== [],
        split_string(Raw, "", " ", [Raw]),
        \+ ( member(Code, Codes), is_control_code(Code) )
    ->  Text = Raw
    ;   foldl(escape_code, Codes, Escaped, []),
        format(string(Text), "\"~s\"", [Escaped])
    ).

%!  is_control_code(+Code) is semidet.
%   Code is a control character, a Unicode line or paragraph separator, or a bidirectional control.
is_control_code(Code) :-
    (   Code < 0x7f
    ->  Code < 0x20
    ;   once(( Code < 0xa0 ; between(0x2028, 0x202e, Code) ; between(0x2066, 0x2069, Code) ))
    ).

escape_code(0'\n) --> !, `\\n`.
escape_code(0'\t) --> !, `\\t`.
escape_code(Code) --> { is_control_code(Code) }, !, unicode_escape(Code).
escape_code(Code) --> [Code].

%!  unicode_escape(+Code)// is det.
%   Emits a backslash, `u` and Code in four hexadecimal digits.
unicode_escape(Code, Codes, Tail) :-
    format(codes(Codes, Tail), "\\u~|~`0t~16r~4+", [Code]).

%!  alternatives_text(+Texts:list, -Text:string) is det.
%   Text is such as "red, green or blue".
alternatives_text(Texts, Text) :-
    (   append(Front, [Last], Texts), Front \== []
    ->  atomic_list_concat(Front, ', ', Joined),
        format(string(Text), "~w or ~w", [Joined, Last])
    ;   atomics_to_string(Texts, Text)
    ).

%!  weight_text(+Weight:number, -Text:string) is det.
%   Text is Weight to one decimal, without ".0"; or to one significant digit if that would be 0.
weight_text(Weight, Text) :-
    (   Weight > 0, Weight < 0.05
    ->  format(string(Text), "~1g", [Weight])
    ;   Tenths is round(10*Weight),
        divmod(Tenths, 10, Integer, Decimal),
        (   Decimal =:= 0
        ->  number_string(Integer, Text)
        ;   format(string(Text), "~d.~d", [Integer, Decimal])
        )
    ).

%!  count_text(+Count:number, +Nouns:pair, -Text:string) is det.
%   Text is such as "1 leaf" or "7 leaves", for the Nouns leaf-leaves.
count_text(Count, Singular-Plural, Text) :-
    weight_text(Count, Number),
    (   Number == "1" -> Noun = Singular ; Noun = Plural ),
    atomics_to_string([Number, " ", Noun], Text).

%!  text_width(+Text, -Width:nonneg) is det.
%   Width is the number of terminal columns of Text. East Asian characters and emoji take two.
text_width(Text, Width) :-
    string_codes(Text, Codes),
    sum_code_widths(Codes, 0, Width).

sum_code_widths([], Width, Width).
sum_code_widths([Code|Codes], Width0, Width) :-
    (   Code >= 0x1100, is_double_width(Code) -> Width1 is Width0 + 2 ; Width1 is Width0 + 1 ),
    sum_code_widths(Codes, Width1, Width).

is_double_width(Code) :-
    member(Low-High, [ 0x1100-0x115f, 0x2e80-0xa4cf, 0xac00-0xd7a3, 0xf900-0xfaff, 0xff00-0xff60,
                       0x1f300-0x1faff, 0x20000-0x3fffd ]),
    between(Low, High, Code).

%!  pad_text(+Side:oneof([left,right]), +Width:nonneg, +Text, -Padded:string) is det.
%   Padded is Text aligned to Side and padded with spaces to at least Width terminal columns.
pad_text(Side, Width, Text, Padded) :-
    text_width(Text, TextWidth),
    Padding is max(0, Width - TextWidth),
    (   Side == left
    ->  format(string(Padded), "~w~*c", [Text, Padding, 0'\s])
    ;   format(string(Padded), "~*c~w", [Padding, 0'\s, Text])
    ).

%!  print_grid(+Alignments:list(oneof([left,right])), +Rows:list(list(text))) is det.
%   Prints Rows as a table, with each column aligned to the corresponding one of Alignments.
print_grid(Alignments, Rows) :-
    maplist(maplist(text_width), Rows, [FirstWidths|OtherWidths]),
    foldl(maplist(max_width), OtherWidths, FirstWidths, Widths),
    maplist(print_row(Alignments, Widths), Rows).

max_width(A, B, Width) :-
    Width is max(A, B).

print_row(Alignments, Widths, Cells) :-
    maplist(pad_text, Alignments, Widths, Cells, Padded),
    atomic_list_concat(['.'|Padded], '  ', Prefixed),       % '.' protects leading spaces
    split_string(Prefixed, "", " ", [Trimmed]),
    (   sub_string(Trimmed, 3, _, 0, Line) -> true ; Line = "" ),
    format("~s~n", [Line]).

%!  percent_text(+Fraction, -Text:string) is det.
%   Fraction is from 0 to 1, or `none` for "-". Only 1 is written as 100.0%.
percent_text(Fraction, Text) :-
    (   Fraction == none -> Text = "-"
    ;   Fraction < 1 -> format(string(Text), "~1f%", [min(99.9, 100*Fraction)])
    ;   Text = "100.0%"
    ).
