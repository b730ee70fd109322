:- module(pydt_dataset,
          [ dataset_table/2, dataset_table/3, dataset_schema/2, read_dataset/3, examples_table/4,
            solutions_table/5
          ]).
:- set_module(base(pydt_prelude)).
:- use_module(dataset_facts).
:- use_module(encode_column).
:- use_module(table).
:- autoload(declarations, [infer_attribute/4, infer_attribute_names/3, infer_classes/3]).

/** <module> Encoding a data set that is given as facts

A data set has example/3, and any of the declarations attribute_values/2, class/1 and
class_values/1. Each example is first converted to row(Id, Class, Cell, ...), in which a missing
cell is unbound. The declarations that are absent are then inferred from the rows.
*/

:- meta_predicate solutions_table(+, +, ?, 0, -).

%!  dataset_table(+Dataset, -Table) is det.
%!  dataset_table(+Dataset, +Options:list, -Table) is det.
%   Table is the encoded examples of Dataset, except those whose class is unbound. The option
%   task(Task) applies if Dataset has no class_values/1, and other Options are ignored.
dataset_table(Dataset, Table) :-
    dataset_table(Dataset, [], Table).

dataset_table(Dataset, Options, Table) :-
    collect_dataset_rows(Dataset, Declared, AllRows),
    partition(has_missing_class, AllRows, Unlabelled, Rows),
    length(Unlabelled, Count),
    (   Count > 0
    ->  print_message(informational, format("skipped ~D examples with a missing class", [Count]))
    ;   true
    ),
    must_be(list, Options),
    ignore(( member(task(Given), Options), atom(Given), Task = Given )),
    complete_declarations(Dataset, Rows, Task, Declared, [Target|Declarations]),
    (   Task == ambiguous -> warn_of_numeric_classes(Target) ; true ),
    encode_rows(Declarations, Target, Rows, Encoded),
    findall(Name, ( member(Name-Values, Declarations), is_list(Values),
                    memberchk(Name-inferred, Declared) ),
            Inferred),
    table_with_inferred(Encoded, Inferred, Table).

has_missing_class(Row) :-
    arg(2, Row, Class),
    var(Class).

warn_of_numeric_classes(Name-Classes) :-
    length(Classes, Count),
    print_message(warning, format("the target ~q has ~D different numbers, and each is one class. \c
                                   If they are quantities, give task(regression)", [Name, Count])).

%!  dataset_schema(+Dataset, -Schema) is det.
%   An undeclared target is classes.
dataset_schema(Dataset, Schema) :-
    dataset_table(Dataset, [task(classification)], Table),
    table_schema(Table, Schema).

%!  read_dataset(+Stream, +Source, -Columns:list) is det.
%   Columns has column(Attribute, IsDeclared, Cells) for each attribute, and then the class, of the
%   data set whose source text is on Stream. A missing cell is unbound. Nothing is executed.
read_dataset(Stream, Source, Columns) :-
    read_dataset_facts(Stream, Source, Dataset),
    collect_dataset_rows(Dataset, Declared, Rows),
    complete_declarations(Dataset, Rows, _, Declared, Declarations),
    get_declared_classes(Dataset, Classes),
    foldl(extract_column(Rows), [_-Classes|Declared], Declarations, [ClassColumn|Features], 0, _),
    append(Features, [ClassColumn], Columns).

% Cells is the unencoded column at Index of Rows. Encoding it validates it and yields Attribute.
extract_column(Rows, _-Declared, Declaration, column(Attribute, IsDeclared, Cells), Index, Next) :-
    (   Declared == inferred -> IsDeclared = false ; IsDeclared = true ),
    encode_row_column(Rows, Declaration, Attribute-_, Index, Next),
    ArgIndex is Index + 2,
    collect_cells(Rows, ArgIndex, Cells).

% Declared has Name-Values for each column of the Rows, where Values is `inferred` if it has no
% declaration. The examples are searched for names only if the declared ones do not fit them.
collect_dataset_rows(Dataset, Declared, Rows) :-
    must_be_dataset(Dataset),
    findall(Name-Values, dataset_fact(Dataset, attribute_values(Name, Values)), Given),
    pairs_keys(Given, GivenNames),
    must_be_attribute_names(GivenNames),
    Example = example(_, _, _),
    (   catch(collect_rows(Given, Example, dataset_fact(Dataset, Example), Rows),
              error(_, pydt(data, _)), fail)
    ->  Declared = Given
    ;   infer_attribute_names(dataset_instance(Dataset), GivenNames, Names),
        maplist(get_declaration(Given), Names, Declared),
        collect_rows(Declared, Example, dataset_fact(Dataset, Example), Rows)
    ).

dataset_instance(Dataset, Id, Instance) :-
    dataset_fact(Dataset, example(Id, _, Instance)).

get_declaration(Given, Name, Name-Values) :-
    (   memberchk(Name-Found, Given) -> Values = Found ; Values = inferred ).

% Yields Name-Values for the target and each attribute. Task is as in infer_classes/3.
complete_declarations(Dataset, Rows, Task, Declared, [Name-Classes|Declarations]) :-
    foldl(complete_declaration(Rows), Declared, Declarations, 3, _),
    get_declared_classes(Dataset, Given),
    (   Given == inferred -> infer_classes(Rows, Task, Classes) ; Classes = Given ),
    get_target_name(Dataset, Classes, Declared, Name).

get_target_name(Dataset, Classes, Declared, Name) :-
    (   dataset_fact(Dataset, class(Given))
    ->  (   atom(Given)
        ->  Name = Given
        ;   throw_error(data, type_error(atom, Given), "class/1 must have an atom, not ~q", [Given])
        )
    ;   (   Classes == continuous -> Default = target ; Default = class ),
        make_name_unique(Default, Declared, Name)
    ).

complete_declaration(Rows, Name-Given, Name-Values, ArgIndex, Next) :-
    Next is ArgIndex + 1,
    (   Given == inferred -> infer_attribute(Rows, ArgIndex, Name, Values) ; Values = Given ).

get_declared_classes(Dataset, Classes) :-
    (   dataset_fact(Dataset, class_values(Given))
    ->  (   ( is_list(Given) ; Given == continuous )
        ->  Classes = Given
        ;   throw_error(data, domain_error(class_values, Given),
                        "class_values/1 must have a list or, for regression, `continuous`, not ~q",
                        [Given])
        )
    ;   Classes = inferred
    ).

make_name_unique(Name, Declared, Unique) :-
    (   memberchk(Name-_, Declared)
    ->  atom_concat(Name, '_', Longer),
        make_name_unique(Longer, Declared, Unique)
    ;   Unique = Name
    ).

%!  examples_table(+Declarations:list(pair), +Target:pair, +Examples:list, -Table) is det.
%   Table encodes Examples, each example(Id, Class, Instance). Declarations has Name-Values for each
%   attribute, where Values is a list or `continuous`; Target is the same for the class.
examples_table(Declarations, Target, Examples, Table) :-
    solutions_table(Declarations, Target, Example, member(Example, Examples), Table).

%!  solutions_table(+Declarations:list(pair), +Target:pair, ?Example, :Goal, -Table) is det.
%   As examples_table/4, with an Example for each solution of Goal and no list of them in memory.
solutions_table(Declarations, Target, Example, Goal, Table) :-
    collect_rows(Declarations, Example, Goal, Rows),
    encode_rows(Declarations, Target, Rows, Table).

% Rows has row(Id, Class, Cell, ...) for each solution of Goal; backtracking unbinds the one Row.
collect_rows(Declarations, Example, Goal, Rows) :-
    pairs_keys(Declarations, Names),
    must_be_attribute_names(Names),
    pairs_keys_values(Template, Names, Cells),
    dict_pairs(CellsByName, cells, Template),
    Example = example(Id, Class, Instance),
    compound_name_arguments(Row, row, [Id, Class|Cells]),
    catch(findall(Row, ( call(Goal), bind_cells(Instance, Template, CellsByName, Id) ), Rows),
          invalid_instance(InvalidId, Part),
          throw_instance_error(Part, InvalidId, Names)).

must_be_attribute_names(Names) :-
    msort(Names, Sorted),
    (   member(Name, Names), \+ atom(Name)
    ->  throw_error(data, type_error(atom, Name), "attribute name must be an atom, not ~q", [Name])
    ;   nextto(Name, Name, Sorted)
    ->  throw_error(data, permission_error(declare, attribute, Name),
                    "the attribute ~q is declared twice", [Name])
    ;   true
    ).

% Binds the cells to the values in Instance. One that lists every attribute in declared order, as
% most do, unifies with Template in one step.
bind_cells(Instance, Template, CellsByName, Id) :-
    (   subsumes_term(Template, Instance)
    ->  Template = Instance
    ;   is_list(Instance)
    ->  bind_cells_by_name(Instance, CellsByName, Id)
    ;   throw(invalid_instance(Id, list(Instance)))
    ).

bind_cells_by_name([], _, _).
bind_cells_by_name([Pair|Pairs], CellsByName, Id) :-
    (   Pair = Name-Value, atom(Name), get_dict(Name, CellsByName, Value)
    ->  bind_cells_by_name(Pairs, CellsByName, Id)
    ;   throw(invalid_instance(Id, pair(Pair)))
    ).

% An error that leaves findall/3 uncaught starts the debugger at the top level, so this is outside.
throw_instance_error(list(Instance), Id, _) :-
    throw_error(data, type_error(list, Instance),
                "example ~q must have a list of Attribute-Value pairs", [Id]).
throw_instance_error(pair(Pair), Id, Names) :-
    (   \+ ( Pair = Name-_, atom(Name) ) -> Cause = "is not a pair Attribute-Value"
    ;   Pair = Name-_, memberchk(Name, Names) -> Cause = "is a second value of that attribute"
    ;   Cause = "is not for a declared attribute"
    ),
    throw_error(data, domain_error(attribute_value_pair, Pair), "example ~q has ~q, which ~s",
                [Id, Pair, Cause]).

encode_rows(Declarations, Target, Rows, Table) :-
    length(Rows, RowCount),
    (   RowCount =:= 0
    ->  throw_error(data, domain_error(non_empty_list, []), "there are no training examples", [])
    ;   true
    ),
    foldl(encode_row_column(Rows), [Target|Declarations], Encoded, 0, _),
    pairs_keys_values(Encoded, [Class|Attributes], [ClassColumn|Columns]),
    create_table(schema(Attributes, Class), RowCount, Columns, ClassColumn-unit, Table).

% Encodes the column at Index (0 is the class) of Rows. findall/3 frees its intermediate terms.
encode_row_column(Rows, Name-Values, Encoded, Index, Next) :-
    Next is Index + 1,
    ArgIndex is Index + 2,
    catch(findall(Attribute-Column,
                  ( collect_cells(Rows, ArgIndex, Cells),
                    encode_column(Index, Name-Values, Cells, Attribute, Column) ),
                  [Encoded]),
          invalid_cell(Cell, Reason),
          throw_cell_error(Rows, ArgIndex, Name, Cell, Reason)).

collect_cells([], _, []).
collect_cells([Row|Rows], ArgIndex, [Cell|Cells]) :-
    arg(ArgIndex, Row, Cell),
    collect_cells(Rows, ArgIndex, Cells).

throw_cell_error(Rows, ArgIndex, Name, Cell, Reason) :-
    once(( member(Row, Rows), arg(ArgIndex, Row, RowCell), RowCell =@= Cell )),
    arg(1, Row, Id),
    throw_error(data, domain_error(Name, Cell), "in example ~q, ~q is ~q, which ~s",
                [Id, Name, Cell, Reason]).
