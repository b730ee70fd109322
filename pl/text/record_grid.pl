:- module(pydt_record_grid, [create_grid/4, lift_text/2]).
:- set_module(base(pydt_prelude)).

/** <module> A list of dicts as a grid of document.pl */

:- meta_predicate create_grid(+, :, +, -).

%!  create_grid(+FirstAlignment, :Columns:list, +Records:list(dict), -Grid) is det.
%   Each of the Columns is column(Title, Key, Format), where call(Format, Value, Text) formats a
%   cell. All but the first are aligned to the right.
create_grid(FirstAlignment, Module:Columns, Records,
            grid([FirstAlignment|Alignments], [Titles|Rows])) :-
    Columns = [_|Others],
    findall(right, member(_, Others), Alignments),
    maplist(arg(1), Columns, Titles),
    maplist(format_record(Module, Columns), Records, Rows).

format_record(Module, Columns, Record, Cells) :-
    maplist(format_cell(Module, Record), Columns, Cells).

format_cell(Module, Record, column(_, Key, Format), Text) :-
    get_dict(Key, Record, Value),
    call(Module:Format, Value, Text).

%!  lift_text(+Lift, -Text:string) is det.
%   Text is the number Lift to two decimals, or "-" for `none`.
lift_text(Lift, Text) :-
    (   Lift == none -> Text = "-" ; format(string(Text), "~2f", [Lift]) ).
