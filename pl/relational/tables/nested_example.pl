:- module(pydt_nested_example, [parse_nested_instance/5, find_join_witness/4, cell_binding/3]).
:- set_module(base(pydt_prelude)).
:- use_module('../../data/schema').
:- use_module('../../model/instance').
:- use_module('../../model/condition', [condition_holds/2]).
:- use_module('../../model/condition_text').
:- use_module(join_text).

/** <module> One example with its related rows

    nested(Row, ChildTables)

Row has Name-Value for the cells that are not missing. ChildTables has Table-Children, and each
child is RowNumber-Nested.
*/

%!  parse_nested_instance(+Links:list, +Path:list, +Schema, +Instance:list(pair), -Nested) is det.
%   Instance is a row of the table at Path, and pairs a child table's name with a list of instances.
parse_nested_instance(Links, Path, Schema, Instance, nested(Row, ChildTables)) :-
    must_be(list(pair), Instance),
    partition(is_child_table(Links, Path), Instance, Tables, Cells),
    instance_row(Schema, Cells, Row),
    maplist(parse_child_table(Links, Path), Tables, ChildTables).

is_child_table(Links, ParentPath, Table-_) :-
    atom(Table),
    append(ParentPath, [Table], Path),
    memberchk(link(Path, _, _), Links).

parse_child_table(Links, ParentPath, Table-Instances, Table-Children) :-
    append(ParentPath, [Table], Path),
    memberchk(link(Path, _, Attributes), Links),
    (   is_list(Instances)
    ->  foldl(parse_child_row(Links, Path, schema(Attributes, _)), Instances, Children, 1, _)
    ;   throw_error(data, type_error(list, Instances), "~q must have a list of instances", [Table])
    ).

parse_child_row(Links, Path, Schema, Instance, Number-Nested, Number, NextNumber) :-
    parse_nested_instance(Links, Path, Schema, Instance, Nested),
    NextNumber is Number + 1.

%!  find_join_witness(+Links:list, +Query, +Nested, -Bindings:list(pair)) is nondet.
%   Bindings has Name-Text for the number and the tested cells of a row of Nested that meets the
%   conditions of Query, after those of its parent rows.
find_join_witness(_, rows([], _, _), _, []).
find_join_witness(Links, rows([Table|Path], Conditions, _), nested(_, ChildTables), Bindings) :-
    memberchk(Table-Children, ChildTables),
    member(Number-Child, Children),
    Child = nested(Row, _),
    forall(member(column(Table, Name)-Outcome, Conditions), condition_holds(Row, Name-Outcome)),
    atom_concat(Table, ' row', Label),
    number_string(Number, NumberText),
    Bindings = [Label-NumberText|CellBindings],
    findall(Binding,
            ( link_attribute(Links, column(Table, Name), Attribute),
              memberchk(column(Table, Name)-_, Conditions),
              cell_binding(Row, Attribute, Binding) ),
            CellBindings, Tail),
    find_join_witness(Links, rows(Path, Conditions, _), Child, Tail).

%!  cell_binding(+Row:list(pair), +Attribute, -Binding:pair) is semidet.
%   Binding is Name-Text, for the value of Attribute in Row. Fails if that is missing.
cell_binding(Row, Attribute, Name-Text) :-
    attribute_name(Attribute, Name),
    memberchk(Name-Value, Row),
    display_value(Attribute, Value, Text).
