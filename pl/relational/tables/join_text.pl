:- module(pydt_join_text, [join_branch_labels/3, table_conditions/4, link_attribute/3]).
:- set_module(base(pydt_prelude)).
:- use_module('../../util/text_format').
:- use_module('../../model/condition_text').

/** <module> Queries on related tables as the text of a printed tree */

%!  join_branch_labels(+Links:list, +Query, -Labels:pair) is det.
%   Labels is Yes-No, such as 'has orders with amount > 500'-'has no orders with amount > 500'.
join_branch_labels(Links, rows(Path, Conditions, MinCount), Yes-No) :-
    reverse(Path, [Table|Parents]),
    (   filtered_table_text(Links, Conditions, Table, Text) -> true ; display_text(Table, Text) ),
    convlist(filtered_table_text(Links, Conditions), Parents, ParentTexts),
    atomic_list_concat([Text|ParentTexts], ', in ', RowsText),
    (   MinCount =:= 1
    ->  format(atom(Yes), "has ~w", [RowsText]),
        format(atom(No), "has no ~w", [RowsText])
    ;   format(atom(Yes), "has at least ~d ~w", [MinCount, RowsText]),
        format(atom(No), "has fewer than ~d ~w", [MinCount, RowsText])
    ).

% Text is such as "orders with amount > 500". Fails if none of Conditions is on Table.
filtered_table_text(Links, Conditions, Table, Text) :-
    table_conditions(Links, Conditions, Table, Pairs),
    findall(Part, ( member(Attribute-Outcome, Pairs), condition_text(Attribute, Outcome, Part) ),
            [First|Others]),
    atomic_list_concat([First|Others], ' and ', Conjunction),
    display_text(Table, TableText),
    format(string(Text), "~w with ~w", [TableText, Conjunction]).

%!  table_conditions(+Links:list, +Conditions:list, +Table:atom, -Pairs:list(pair)) is det.
%   Pairs has Attribute-Outcome for the Conditions on Table, in column order, lower bounds first.
table_conditions(Links, Conditions, Table, Pairs) :-
    msort(Conditions, Sorted),
    findall(Attribute-Outcome,
            ( link_attribute(Links, column(Table, Name), Attribute),
              member(column(Table, Name)-Outcome, Sorted) ),
            Pairs).

%!  link_attribute(+Links:list, ?Column, -Attribute) is nondet.
%   Attribute describes Column, a column(Table, Name) of a related table.
link_attribute(Links, column(Table, Name), Attribute) :-
    member(link(Path, _, Attributes), Links),
    last(Path, Table),
    Attribute = attribute(Name, _, _, _),
    member(Attribute, Attributes).
