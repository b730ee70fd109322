:- module(pydt_code_text,
          [ write_line/2, enclose_items/4, write_list/4, write_wrapped_items/2, quote_text/4,
            json_string/2, name_literal/2, tolerance_text/2, is_identifier/1, must_be_identifier/1,
            write_comment/2, write_legend/5, format_linear_term/4, list_chunk/3
          ]).
:- set_module(base(pydt_prelude)).
:- set_prolog_flag(optimise, true).
:- use_module(library(solution_sequences), [limit/2]).
:- use_module('../util/text_format').
:- use_module('../data/schema').

/** <module> Formatting lines, lists, literals and legends for source code in any language */

:- meta_predicate
    quote_text(+, 3, +, -),
    format_linear_term(2, 2, +, -),
    write_legend(+, 2, 3, +, +).

% Limits on layout, in characters, but for the count of legend_values.
layout_limit(line, 100).
layout_limit(min_wrapped_line, 60).
layout_limit(legend_name, 32).
layout_limit(legend_description, 56).
layout_limit(legend_values, 20).

%!  write_line(+Indent:nonneg, +Parts:list(atomic)) is det.
write_line(Indent, Parts) :-
    atomics_to_string(Parts, Text),
    format("~*c~s~n", [Indent, 0'\s, Text]).

%!  write_comment(+Margin:text, +Lines:list(text)) is det.
%   Writes each of the Lines, which have no line breaks, after the comment marker in Margin.
write_comment(Margin, Lines) :-
    forall(member(Line, Lines), write_line(0, [Margin, Line])).

%!  enclose_items(+Open:text, +Items:list(atomic), +Close:text, -Text:string) is det.
%   Text has the comma-separated Items between Open and Close.
enclose_items(Open, Items, Close, Text) :-
    atomic_list_concat(Items, ', ', Joined),
    atomics_to_string([Open, Joined, Close], Text).

%!  write_list(+Indent:nonneg, +Open:text, +Items:list(atomic), +Close:text) is det.
%   Writes the comma-separated Items between Open and Close: on one line if they fit, else wrapped.
write_list(Indent, Open, Items, Close) :-
    enclose_items(Open, Items, Close, Line),
    (   string_length(Line, Length), layout_limit(line, Max), Indent + Length =< Max
    ->  write_line(Indent, [Line])
    ;   Inner is Indent + 4,
        write_line(Indent, [Open]),
        write_wrapped_items(Items, Inner),
        write_line(Indent, [Close])
    ).

%!  write_wrapped_items(+Items:list(atomic), +Indent:nonneg) is det.
%   Writes the comma-separated Items, as many on each line as fit.
write_wrapped_items([], _).
write_wrapped_items([First|Items], Indent) :-
    maplist(layout_limit, [min_wrapped_line, line], [Min, Max]),
    atom_length(First, Length),
    Width is max(Min, Max - 1 - Indent) - Length,
    take_fitting_items(Items, Width, Fitting, Remaining),
    (   Remaining == [] -> Comma = "" ; Comma = "," ),
    enclose_items("", [First|Fitting], Comma, Line),
    write_line(Indent, [Line]),
    write_wrapped_items(Remaining, Indent).

% Fitting is the longest prefix of Items that fits in Width0 columns, with a separator for each.
take_fitting_items(Items, Width0, Fitting, Remaining) :-
    (   Items = [Item|Others], atom_length(Item, Length), Width is Width0 - Length - 2, Width >= 0
    ->  Fitting = [Item|Tail],
        take_fitting_items(Others, Width, Tail, Remaining)
    ;   Fitting = [],
        Remaining = Items
    ).

%!  list_chunk(+List:list, +Size:positive_integer, -Chunk:list) is multi.
%   Chunk is each consecutive part of List. All but the last have Size elements.
list_chunk(List, Size, Chunk) :-
    (   length(First, Size), append(First, [Next|Others], List)
    ->  ( Chunk = First ; list_chunk([Next|Others], Size, Chunk) )
    ;   Chunk = List
    ).

%!  quote_text(+Quote:code, :Escape, +Text, -Quoted:string) is det.
%   Quoted has Text between Quotes, with a backslash before each Quote and backslash. The
%   nonterminal Escape encodes a control character, which could break a line or disguise code.
quote_text(Quote, Escape, Text, Quoted) :-
    atom_codes(Text, Codes),
    foldl(escape_code(Quote, Escape), Codes, Escaped, [Quote]),
    string_codes(Quoted, [Quote|Escaped]).

escape_code(Quote, Escape, Code) -->
    (   { Code == Quote ; Code == 0'\\ } -> [0'\\, Code]
    ;   { Code == 0'\n } -> `\\n`
    ;   { is_control_code(Code) } -> call(Escape, Code)
    ;   [Code]
    ).

%!  json_string(+Text, -Literal:string) is det.
%!  name_literal(+Attribute, -Literal:string) is det.
%   Literal is a string literal for Text, or for the name of Attribute, in JSON and in Python.
json_string(Text, Literal) :-
    quote_text(0'", unicode_escape, Text, Literal).

name_literal(attribute(Name, _, _, _), Literal) :-
    json_string(Name, Literal).

%!  tolerance_text(+Expression, -Text:atom) is det.
%   Text is a literal such as 1e-6, for Python and SQL, for the arithmetic Expression's value.
tolerance_text(Expression, Text) :-
    Tolerance is Expression,
    format(atom(Padded), "~15g", [Tolerance]),
    atomic_list_concat(Parts, 'e-0', Padded),
    atomic_list_concat(Parts, 'e-', Text).

%!  format_linear_term(:FormatNumber, :FormatFactor, +Term, -Line:string) is det.
%   Line is such as "- 0.5 * FACTOR", for a slope/4 or indicator/2 Term of a linear output. The
%   text of the factor is from call(FormatFactor, Term, Text).
format_linear_term(FormatNumber, FormatFactor, Term, Line) :-
    arg(2, Term, Coefficient),
    (   Coefficient < 0 -> Sign = "- " ; Sign = "+ " ),
    Magnitude is abs(Coefficient),
    call(FormatNumber, Magnitude, Literal),
    call(FormatFactor, Term, Factor),
    atomics_to_string([Sign, Literal, " * ", Factor], Line).

%!  is_identifier(+Atom) is semidet.
%   Atom is a name that needs no quotes, in Prolog or in Python.
is_identifier(Atom) :-
    atom_codes(Atom, [First|Codes]),
    between(0'a, 0'z, First),
    \+ ( member(Code, Codes), \+ ( Code < 0x7f, code_type(Code, csym) ) ).  % faster than forall/2

%!  must_be_identifier(@Name) is det.
must_be_identifier(Name) :-
    (   atom(Name), is_identifier(Name)
    ->  true
    ;   throw_error(option, domain_error(identifier, Name),
                    "name must be a lowercase letter followed by letters, digits or _, not \"~w\"",
                    [Name])
    ).

%!  write_legend(+Margin:text, :FormatName, :FormatValue, +TypeTexts:list, +Attributes) is det.
%   Writes a comment line for each of the Attributes, with its name and its values or its type.
%   Calls call(FormatName, Name, Text) and call(FormatValue, Attribute, Value, Text). TypeTexts has
%   Type-Text for each temporal type that is not described as "a Type".
write_legend(Margin, FormatName, FormatValue, TypeTexts, Attributes) :-
    maplist(attribute_name, Attributes, Names),
    maplist(FormatName, Names, NameTexts),
    maplist(text_width, NameTexts, NameWidths),
    max_list([0|NameWidths], Widest),
    layout_limit(legend_name, MaxWidth),
    Width is min(Widest, MaxWidth),
    maplist(pad_text(left, Width), NameTexts, Padded),
    maplist(describe_domain(FormatValue, TypeTexts), Attributes, Descriptions),
    maplist(write_legend_line(Margin), Padded, Descriptions).

write_legend_line(Margin, Name, Description) :-
    write_line(0, [Margin, Name, "  ", Description]).

describe_domain(FormatValue, TypeTexts, Attribute, Text) :-
    attribute_type(Attribute, Type),
    (   attribute_values(Attribute, Values) -> describe_values(FormatValue, Attribute, Values, Text)
    ;   is_duration(Attribute) -> Text = "a duration, or a number of seconds"
    ;   memberchk(Type-Text, TypeTexts) -> true
    ;   memberchk(Type, [date, time, timestamp]) -> string_concat("a ", Type, Text)
    ;   Text = "a number"
    ).

% Text lists as many of the Values as fit on a line, and counts the others.
describe_values(FormatValue, Attribute, Values, Text) :-
    maplist(layout_limit, [legend_values, legend_description], [Max, Width]),
    findall(Literal,
            limit(Max, ( member(Value, Values), call(FormatValue, Attribute, Value, Literal) )),
            Literals),
    take_fitting_items(Literals, Width, Fitting, _),
    maplist(length, [Fitting, Values], [FittingCount, Count]),
    atomic_list_concat(Fitting, ', ', Joined),
    OmittedCount is Count - FittingCount,
    (   OmittedCount =:= 0 -> Text = Joined
    ;   Fitting == [] -> count_text(Count, value-values, Text)
    ;   format(string(Text), "~w and ~d more", [Joined, OmittedCount])
    ).
