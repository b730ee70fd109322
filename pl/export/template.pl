:- module(pydt_template, [write_section/3, write_section/4, section_lines/4]).
:- set_module(base(pydt_prelude)).
:- use_module(library(readutil), [read_file_to_string/3]).
:- reexport(code_text).

/** <module> Templates: the text that is the same in every export of a language

In templates/TEMPLATE.txt, a line `@@ name` starts a section, and `{{key}}` is a placeholder. The
name Variant/name marks one of several alternatives, which a backend selects from its program.
*/

%!  write_section(+Template:atom, +Section, +Values:list(pair)) is det.
%!  write_section(+Template:atom, +Section, +Values:list(pair), +Indent:nonneg) is det.
%   Writes Section with each placeholder replaced by the Text of its Key-Text in Values. That Text
%   is never searched for placeholders.
write_section(Template, Section, Values) :-
    write_section(Template, Section, Values, 0).

write_section(Template, Section, Values, Indent) :-
    section_lines(Template, Section, Values, Lines),
    forall(member(Line, Lines), write_line(Indent, [Line])).

%!  section_lines(+Template:atom, +Section, +Values:list(pair), -Lines:list(string)) is det.
%   Lines has one element for each line of Section, even if one of the Values has line breaks.
section_lines(Template, Section, Values, Lines) :-
    read_section(Template, Section, Text),
    string_lines(Text, Patterns),
    maplist(interpolate_line(Values), Patterns, Lines).

interpolate_line(Values, Pattern, Line) :-
    atomic_list_concat([Start|Pieces], '{{', Pattern),
    maplist(fill_placeholder(Values), Pieces, Filled),
    atomics_to_string([Start|Filled], Line).

% Piece is the text from just after one `{{` up to the next.
fill_placeholder(Values, Piece, Filled) :-
    atomic_list_concat([Key, After], '}}', Piece),
    memberchk(Key-Value, Values),
    string_concat(Value, After, Filled).

:- det(read_section/3).
read_section(Template, Section, Text) :-
    module_property(pydt_template, file(Source)),
    file_directory_name(Source, Directory),
    format(atom(File), '~w/templates/~w.txt', [Directory, Template]),
    read_file_to_string(File, Contents, []),
    atomic_list_concat(Sections, '@@ ', Contents),
    format(atom(Heading), "~w~n", [Section]),
    once(( member(Candidate, Sections), atom_concat(Heading, Text, Candidate) )).
