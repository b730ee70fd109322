:- module(pydt_document, [print_document/2]).
:- set_module(base(pydt_prelude)).
:- use_module('../util/text_format').

/** <module> Rendering a document as plain text, Markdown or HTML

A document is a list of blocks: section(Title), heading(Title), lines(Sentences), verbatim(Text) and
grid(Alignments, Rows), whose first row is the header. Markup characters in any text are escaped.
*/

%!  print_document(+Format:oneof([text,markdown,html]), +Blocks:list) is det.
print_document(Format, [First|Blocks]) :-
    Printers = [text-print_text_block, markdown-print_markdown_block, html-print_html_block],
    (   atom(Format), memberchk(Format-PrintBlock, Printers)
    ->  call(PrintBlock, First),
        forall(member(Block, Blocks), ( nl, call(PrintBlock, Block) ))
    ;   throw_error(option, domain_error(to, Format), "to must be text, markdown or html, not ~q",
                    [Format])
    ).

print_text_block(section(Title)) :-
    print_underlined(Title, 0'=).
print_text_block(heading(Title)) :-
    print_underlined(Title, 0'-).
print_text_block(lines(Lines)) :-
    maplist(writeln, Lines).
print_text_block(verbatim(Text)) :-
    write(Text).
print_text_block(grid(Alignments, Rows)) :-
    print_grid(Alignments, Rows).

print_underlined(Title, Code) :-
    text_width(Title, Width),
    Length is min(Width, 100),                  % maximum line length
    format("~w~n~*c~n", [Title, Length, Code]).

print_markdown_block(section(Title)) :-
    print_markdown_line("## ", Title).
print_markdown_block(heading(Title)) :-
    print_markdown_line("### ", Title).
print_markdown_block(lines(Lines)) :-
    maplist(print_markdown_line(""), Lines).
print_markdown_block(verbatim(Text)) :-
    string_lines(Text, Lines),
    forall(member(Line, Lines), ( Line == "" -> nl ; format("    ~s~n", [Line]) )).
print_markdown_block(grid(Alignments, [Header|Rows])) :-
    maplist(alignment_delimiter, Alignments, Delimiters),
    maplist(print_markdown_row, [Header, Delimiters|Rows]).

alignment_delimiter(left, "---").
alignment_delimiter(right, "--:").

print_markdown_line(Prefix, Text) :-
    escape_markdown(Text, Escaped),
    format("~s~s~n", [Prefix, Escaped]).

print_markdown_row(Cells) :-
    maplist(escape_markdown, Cells, Escaped),
    atomic_list_concat(Escaped, ' | ', Line),
    format("| ~w |~n", [Line]).

escape_markdown(Text, Escaped) :-
    atom_codes(Text, Codes),
    phrase(escape_markdown_codes(Codes, 0'\s), EscapedCodes),
    string_codes(Escaped, EscapedCodes).

escape_markdown_codes([], _) --> [].
escape_markdown_codes([Code|Codes], Previous) -->
    (   { is_markdown_syntax(Previous, Code, Codes) } -> [0'\\, Code] ; [Code] ),
    escape_markdown_codes(Codes, Code).

% Code needs escaping in Markdown. An underscore within a word and the < of "<= " do not.
is_markdown_syntax(Previous, Code, Following) :-
    (   Code == 0'_
    ->  \+ ( code_type(Previous, alnum), Following = [Next|_], code_type(Next, alnum) )
    ;   Code == 0'<
    ->  Following \= [0'=, 0'\s|_]
    ;   memberchk(Code, `\\\`*[]|$~&#`)
    ).

print_html_block(section(Title)) :-
    print_html_element(h3, "", Title).
print_html_block(heading(Title)) :-
    print_html_element(h4, "", Title).
print_html_block(lines(Lines)) :-
    atomic_list_concat(Lines, '\n', Text),
    print_html_element(p, "", Text).
print_html_block(verbatim(Text)) :-
    print_html_element(pre, "", Text).
print_html_block(grid(Alignments, [Header|Rows])) :-
    format("<table><thead>"),
    print_html_row(th, Alignments, Header),
    format("</thead><tbody>"),
    maplist(print_html_row(td, Alignments), Rows),
    format("</tbody></table>").

print_html_row(Tag, Alignments, Cells) :-
    format("<tr>"),
    maplist(print_html_cell(Tag), Alignments, Cells),
    format("</tr>~n").

print_html_cell(Tag, Alignment, Text) :-
    format(string(Style), " style=\"text-align: ~w; padding: 0.15em 0.6em\"", [Alignment]),
    print_html_element(Tag, Style, Text).

% Prints an HTML element. Each $ gets its own tag, or a notebook would render $...$ as a formula.
print_html_element(Tag, Attributes, Text) :-
    foldl(replace_all, ['&'-'&amp;', '<'-'&lt;', '>'-'&gt;', '$'-'<span>$</span>'], Text, Escaped),
    format("<~w~s>~w</~w>", [Tag, Attributes, Escaped, Tag]).

replace_all(Substring-Replacement, Text0, Text) :-
    atomic_list_concat(Parts, Substring, Text0),
    atomic_list_concat(Parts, Replacement, Text).
