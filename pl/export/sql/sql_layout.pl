:- module(pydt_sql_layout,
          [ wrap_fragments/2, wrap_fragments/3, wrap_list/4, list_fragments/4, wrap_sum/2,
            wrap_case/3, enclose_lines/4, indent_lines/2, join_with_commas/2, pack_with_commas/2,
            format_comment/3
          ]).
:- set_module(base(pydt_prelude)).
:- set_prolog_flag(optimise, true).
:- use_module(sql_text, [sql_comment/3]).

/** <module> Laying out SQL as lists of lines

A *fragment* is a text that is never broken, such as a literal with its comma. The last line of an
expression has no comment, so that text can follow it.
*/

% Enclosing clauses indent a line by up to 4 more columns.
max_line_length(126).

%!  wrap_fragments(+Fragments:list(text), -Lines:list(string)) is det.
%!  wrap_fragments(+Indent:nonneg, +Fragments:list(text), -Lines:list(string)) is det.
%   Lines have the Fragments, separated by spaces. The first is at Indent, and the others 4 further.
wrap_fragments(Fragments, Lines) :-
    wrap_fragments(0, Fragments, Lines).

wrap_fragments(Indent, Fragments, Lines) :-
    Continuation is Indent + 4,
    fill_lines(Fragments, Indent, Continuation, Lines).

fill_lines([], _, _, []).
fill_lines([First|Fragments], Indent, Continuation, [Line|Lines]) :-
    max_line_length(Max),
    string_length(First, Length),
    Width is Max - Indent - Length,
    take_fitting_fragments(Fragments, Width, Parts, Remaining),
    format(string(Margin), "~*c", [Indent, 0'\s]),
    atomics_to_string([Margin, First|Parts], Line),
    fill_lines(Remaining, Continuation, Continuation, Lines).

take_fitting_fragments(Fragments, Width0, Parts, Remaining) :-
    (   Fragments = [Fragment|Others],
        string_length(Fragment, Length),
        Width is Width0 - Length - 1,
        Width >= 0
    ->  Parts = [" ", Fragment|Tail],
        take_fitting_fragments(Others, Width, Tail, Remaining)
    ;   Parts = [],
        Remaining = Fragments
    ).

%!  wrap_list(+Open:text, +Items:list(text), +Close:text, -Lines:list(string)) is det.
%!  list_fragments(+Open:text, +Items:list(text), +Close:text, -Fragments:list(string)) is det.
%   Lines have the comma-separated Items, of which there is at least one, between Open and Close.
wrap_list(Open, Items, Close, Lines) :-
    list_fragments(Open, Items, Close, Fragments),
    wrap_fragments(Fragments, Lines).

list_fragments(Open, Items, Close, Fragments) :-
    findall([Item], member(Item, Items), Blocks),
    join_with_commas(Blocks, Separated),
    enclose_lines(Open, Separated, Close, Fragments).

%!  wrap_sum(+Terms:list(text), -Lines:list(string)) is det.
%   Lines add the Terms, of which there is at least one, from left to right.
wrap_sum([First|Terms], Lines) :-
    maplist(string_concat("+ "), Terms, Fragments),
    wrap_fragments([First|Fragments], Lines).

%!  wrap_case(+Arms:list(text), +Else:text, -Lines:list(string)) is det.
%   Lines are a CASE with the Arms, each of which starts with WHEN.
wrap_case(Arms, Else, Lines) :-
    atomics_to_string(["ELSE ", Else, " END"], Closing),
    append(["CASE"|Arms], [Closing], Fragments),
    wrap_fragments(Fragments, Lines).

%!  enclose_lines(+Prefix:text, +Lines0:list(text), +Suffix:text, -Lines:list(text)) is det.
%   Lines is Lines0, which is not empty, with Prefix on its first line and Suffix on its last.
enclose_lines(Prefix, [First0|Others], Suffix, Lines) :-
    string_concat(Prefix, First0, First),
    append_suffix(Others, First, Suffix, Lines).

append_suffix([], Last0, Suffix, [Last]) :-
    string_concat(Last0, Suffix, Last).
append_suffix([Next|Others], Line, Suffix, [Line|Lines]) :-
    append_suffix(Others, Next, Suffix, Lines).

%!  format_comment(+Dialect, +Text:text, -Comment:string) is det.
%   Comment starts with `--`, and ends with its line. Text has no line break.
format_comment(Dialect, Text, Comment) :-
    sql_comment(Dialect, Text, Safe),
    string_concat("-- ", Safe, Comment).

%!  indent_lines(+Lines0:list(text), -Lines:list(string)) is det.
indent_lines(Lines0, Lines) :-
    maplist(string_concat("  "), Lines0, Lines).

%!  join_with_commas(+Blocks:list(list(text)), -Lines:list(text)) is det.
%   Lines has the lines of each of the Blocks, with a comma after every block but the last.
join_with_commas([], []).
join_with_commas([Block|Blocks], Lines) :-
    (   Blocks == []
    ->  Lines = Block
    ;   enclose_lines("", Block, ",", Terminated),
        append(Terminated, Tail, Lines),
        join_with_commas(Blocks, Tail)
    ).

%!  pack_with_commas(+Blocks:list(list(text)), -Lines:list(text)) is det.
%   As join_with_commas/2, but consecutive Blocks of one line each share lines.
pack_with_commas(Blocks, Lines) :-
    join_with_commas(Blocks, Separated),
    pack_lines(Blocks, Separated, Lines).

pack_lines([], [], []).
pack_lines([Block|Blocks0], Separated0, Lines) :-
    (   Block = [_]
    ->  take_single_lines([Block|Blocks0], Separated0, Fragments, Blocks, Separated),
        fill_lines(Fragments, 0, 0, Packed)
    ;   same_length(Block, Packed),
        append(Packed, Separated, Separated0),
        Blocks = Blocks0
    ),
    append(Packed, Tail, Lines),
    pack_lines(Blocks, Separated, Tail).

take_single_lines([[_]|Blocks0], [Line|Separated0], Fragments, Blocks, Separated) =>
    Fragments = [Line|Tail],
    take_single_lines(Blocks0, Separated0, Tail, Blocks, Separated).
take_single_lines(Blocks0, Separated0, Fragments, Blocks, Separated) =>
    Fragments-Blocks-Separated = []-Blocks0-Separated0.
