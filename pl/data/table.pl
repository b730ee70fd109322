:- module(pydt_table,
          [ create_table/5, table_schema/2, table_row_count/2, table_columns/2, table_column/5,
            table_rows/2, table_subset/3, has_all_rows_selected/1, table_classes/2, table_sample/2,
            table_example/4, table_with_column/4, table_metadata/2, table_with_metadata/3,
            table_with_inferred/3, held_out_columns/4, table_target/4, table_weights/2,
            table_groups/2, table_with_groups/3, table_grouped_by/3, table_without_column/3,
            sliced_target/3, table_statistics/2, describe_sample/3, table_with_columns/4,
            cache_sliced_target/2, table_with_constraints/3, table_constraints/2,
            table_with_order/4
          ]).
:- set_module(base(pydt_prelude)).
:- reexport(column).
:- reexport(value_table).
:- reexport(schema).
:- autoload(exact_sample, [exact_sample/5, slice_column/4]).
:- autoload(numeric_sample, [sample_moments/2]).

/** <module> An encoded training table

A table has a schema, a column for each attribute, a class column, and row weights. A bit set
*selects* its rows: a cross-validation fold is the same table with another selection.
*/

%!  create_table(+Schema, +RowCount:nonneg, +Columns:list, +Labels:pair, -Table) is det.
%   Labels is ClassColumn-Weights, where Weights is `unit` or a list of Weight-Rows.
create_table(Schema, RowCount, Columns, ClassColumn-Weights, Table) :-
    Schema = schema(Attributes, Target),
    maplist(create_field, [Target|Attributes], [ClassColumn|Columns], [ClassField|FieldList]),
    compound_name_arguments(Fields, fields, FieldList),
    all_bits(RowCount, Rows),
    Table = table{schema: Schema, row_count: RowCount, columns: Columns, fields: Fields,
                  class: ClassField, weights: Weights, all_rows: Rows, selected_rows: Rows,
                  metadata: [], groups: none, inferred: []}.

% Bundles a Column with its Attribute and the ValueTable that maps its codes to values.
create_field(Attribute, Column, field(Attribute, Column, ValueTable)) :-
    Column = column(_, _, _, Kind),
    (   attribute_values(Attribute, Values)
    ->  compound_name_arguments(ByCode, values, Values),
        (   Kind = numeric(Indices, _, _)
        ->  compose_value_tables(Indices, listed(ByCode), ValueTable)
        ;   ValueTable = listed(ByCode)
        )
    ;   Kind = numeric(ValueTable, _, _)
    ).

% Maps each rank through Indices to a Declared value: an ordinal column ranks only those that occur.
compose_value_tables(Indices, Declared, listed(ByRank)) :-
    value_count(Indices, Count),
    MaxRank is Count - 1,
    findall(Value,
            ( between(0, MaxRank, Rank), value_at_rank(Indices, Rank, Index),
              value_at_rank(Declared, Index, Value) ),
            Values),
    compound_name_arguments(ByRank, values, Values).

%!  table_with_column(+Table0, +Attribute, +Column, -Table) is det.
%   Table is Table0 with Column appended and all rows selected.
table_with_column(Table0, Attribute, Column, Table) :-
    _{schema: schema(Attributes0, _), columns: Columns0} :< Table0,
    append(Attributes0, [Attribute], Attributes),
    append(Columns0, [Column], Columns),
    table_with_columns(Table0, Attributes, Columns, Table).

%!  table_with_columns(+Table0, +Attributes:list, +Columns:list, -Table) is det.
%   Table has these Columns in place of those of Table0, and all rows selected.
table_with_columns(Table0, Attributes, Columns, Table) :-
    _{schema: schema(_, Target), row_count: RowCount, class: field(_, ClassColumn, _),
      weights: Weights, metadata: Metadata, groups: Groups, inferred: Names} :< Table0,
    create_table(schema(Attributes, Target), RowCount, Columns, ClassColumn-Weights, Table1),
    put_dict(_{metadata: Metadata, groups: Groups, inferred: Names}, Table1, Table).

%!  table_with_groups(+Table0, +Codes, -Table) is det.
%   Rows with equal Codes (bit planes) form a group, which cross-validation keeps in one fold.
table_with_groups(Table0, Codes, Table) :-
    put_dict(groups, Table0, Codes, Table).

%!  table_groups(+Table, -Codes) is semidet.
table_groups(Table, Codes) :-
    get_dict(groups, Table, Codes),
    Codes \== none.

%!  table_with_inferred(+Table0, +Names:list(atom), -Table) is det.
%   The attributes with these Names have the categories that occur in Table, not declared ones.
table_with_inferred(Table0, Names, Table) :-
    put_dict(inferred, Table0, Names, Table).

%!  held_out_columns(+Table, +Attributes:list, +Rows, -Columns:list) is det.
%   Columns are those of Table as a model of its selected rows alone would read the other Rows: for
%   each of the Attributes, an inferred category that no selected row has is unseen, and so missing.
held_out_columns(Table, Attributes, Rows, Columns) :-
    _{schema: Schema, columns: Columns0, inferred: Inferred, selected_rows: Selected} :< Table,
    maplist(attribute_name, Attributes, Names0),
    intersection(Names0, Inferred, Names),
    schema_attributes(Schema, AllAttributes),
    maplist(mask_unseen_categories(Names, Selected, Rows), AllAttributes, Columns0, Columns).

mask_unseen_categories(Names, SeenRows, Rows, attribute(Name, _, _, _), Column0, Column) :-
    (   memberchk(Name, Names)
    ->  Column0 = column(Index, _, Codes, Kind),
        maplist(known_rows(Column0), [SeenRows, Rows], [SeenKnown, Known0]),
        rows_with_new_codes(Codes, SeenKnown, Known0, Unseen),
        bits_xor(Known0, Unseen, Known),
        Column = column(Index, Known, Codes, Kind)
    ;   Column = Column0
    ).

%!  table_without_column(+Table0, +Name, -Table) is det.
%   Table is Table0 without the attribute Name, and with all rows selected.
table_without_column(Table0, Name, Table) :-
    _{schema: Schema, columns: Columns0} :< Table0,
    attribute_index(Schema, Name, Index),
    schema_attributes(Schema, Attributes0),
    nth1(Index, Attributes0, _, Attributes),
    nth1(Index, Columns0, _, OtherColumns),
    foldl(renumber_column, OtherColumns, Columns, 1, _),
    table_with_columns(Table0, Attributes, Columns, Table).

%!  table_with_order(+Table0, +Name, +Values:list, -Table) is det.
%   Table has all rows selected, and the nominal attribute Name is ordinal in it, in the order of
%   Values, which has each of its values.
table_with_order(Table0, Name, Values, Table) :-
    _{schema: Schema, columns: Columns0, all_rows: Rows} :< Table0,
    attribute_index(Schema, Name, Index),
    table_column(Table0, Index, Attribute0, Column0, ValueTable),
    Attribute0 = attribute(Name, Type, _, Annotations0),
    union([notation(order, declared)], Annotations0, Annotations),
    value_codes(Values, Indices),
    recode_as_ordinal(Column0, ValueTable, Indices, Rows, Column),
    schema_attributes(Schema, Attributes0),
    replace_element(Index, attribute(Name, Type, values(Values), Annotations), Attributes0,
                    Attributes),
    replace_element(Index, Column, Columns0, Columns),
    table_with_columns(Table0, Attributes, Columns, Table).

replace_element(Index, Element, List0, List) :-
    nth1(Index, List0, _, Others),
    nth1(Index, List, Element, Others).

% Column ranks the values that occur in the Rows of Column0, by their Indices.
recode_as_ordinal(Column0, ValueTable, Indices, Rows, Column) :-
    Column0 = column(Index, Known, Codes0, _),
    known_rows(Column0, Rows, KnownRows),
    rows_by_code(Codes0, KnownRows, Groups0),
    findall(ValueIndex-Group,
            ( member(Code-Group, Groups0),
              value_at_rank(ValueTable, Code, Value),
              value_code(Indices, Value, ValueIndex) ),
            Unsorted),
    keysort(Unsorted, Sorted),
    pairs_keys_values(Sorted, Occurring, RowSets),
    foldl(pair_with_index, RowSets, Groups, 0, _),
    groups_codes(Groups, Codes),
    compound_name_arguments(ByRank, values, Occurring),
    numeric_column(Index, Known-Codes, listed(ByRank), 0-0, Column).

%!  table_grouped_by(+Table0, +Name, -Table) is det.
%   In Table, the attribute Name gives each row's group, and is no longer a feature.
%   @error domain_error(group, Name) if a row has no value for it.
table_grouped_by(Table0, Name, Table) :-
    _{schema: Schema, all_rows: Rows} :< Table0,
    attribute_index(Schema, Name, Index),
    table_column(Table0, Index, _, Column, _),
    (   known_rows(Column, Rows, Rows)
    ->  Column = column(_, _, Codes, _)
    ;   throw_error(data, domain_error(group, Name), "the group attribute ~q has missing values",
                    [Name])
    ),
    table_without_column(Table0, Name, Ungrouped),
    table_with_groups(Ungrouped, Codes, Table).

renumber_column(column(_, Known, Codes, Kind), column(Index, Known, Codes, Kind), Index, Next) :-
    Next is Index + 1.

%!  table_with_metadata(+Table0, +Metadata:list, -Table) is det.
%   Metadata records how the table was read, and is copied into its models: see model.pl.
table_with_metadata(Table0, Metadata, Table) :-
    put_dict(metadata, Table0, Metadata, Table).

%!  table_metadata(+Table, -Metadata:list) is det.
table_metadata(Table, Metadata) :-
    get_dict(metadata, Table, Metadata).

%!  table_with_constraints(+Table0, +Constraints:dict, -Table) is det.
%   Every model of Table must meet these Constraints (pl/policy/constraints.pl).
table_with_constraints(Table0, Constraints, Table) :-
    put_dict(constraints, Table0, Constraints, Table).

%!  table_constraints(+Table, -Constraints:dict) is semidet.
table_constraints(Table, Constraints) :-
    get_dict(constraints, Table, Constraints).

%!  table_schema(+Table, -Schema) is det.
table_schema(Table, Schema) :-
    get_dict(schema, Table, Schema).

%!  table_row_count(+Table, -RowCount:nonneg) is det.
%   RowCount includes the rows that are not selected.
table_row_count(Table, RowCount) :-
    get_dict(row_count, Table, RowCount).

%!  table_columns(+Table, -Columns:list) is det.
table_columns(Table, Columns) :-
    get_dict(columns, Table, Columns).

%!  table_column(+Table, ?Index, -Attribute, -Column, -ValueTable) is nondet.
%   ValueTable maps the codes of the Column at Index to values. Deterministic if Index is bound.
table_column(Table, Index, Attribute, Column, ValueTable) :-
    get_dict(fields, Table, Fields),
    arg(Index, Fields, field(Attribute, Column, ValueTable)).

%!  table_target(+Table, -Attribute, -Column, -ValueTable) is det.
%   As table_column/5, for the target.
table_target(Table, Attribute, Column, ValueTable) :-
    get_dict(class, Table, field(Attribute, Column, ValueTable)).

%!  table_weights(+Table, -Weights) is det.
%   Weights is `unit` or a list of Weight-Rows, and covers the rows that are not selected too.
table_weights(Table, Weights) :-
    get_dict(weights, Table, Weights).

%!  table_rows(+Table, -SelectedRows) is det.
table_rows(Table, SelectedRows) :-
    get_dict(selected_rows, Table, SelectedRows).

%!  table_subset(+Table, +Rows, -Subtable) is det.
%   Subtable is Table with only the bit set Rows selected.
table_subset(Table, Rows, Subtable) :-
    put_dict(selected_rows, Table, Rows, Subtable).

%!  has_all_rows_selected(+Table) is semidet.
has_all_rows_selected(Table) :-
    _{all_rows: Rows, selected_rows: Rows} :< Table.

%!  table_classes(+Table, -Classes:list(pair)) is det.
%   Classes has ClassIndex-Rows for each class among the selected rows. ClassIndex is 0-based.
table_classes(Table, Classes) :-
    _{class: field(_, Column, _), selected_rows: Rows} :< Table,
    Column = column(_, _, Codes, _),
    known_rows(Column, Rows, Labelled),
    rows_by_code(Codes, Labelled, Classes).

%!  table_sample(+Table, -Sample) is det.
%   Sample is the selected rows, with their weights and their classes or numeric targets.
table_sample(Table, Sample) :-
    _{schema: Schema, weights: Weights, selected_rows: Rows} :< Table,
    (   schema_task(Schema, regression)
    ->  sliced_target(Table, Vector, Exponent),
        exact_sample(Rows, Weights, Vector, Exponent, Sample)
    ;   table_classes(Table, Classes),
        weighted_sample(Rows, Classes, Weights, Sample)
    ).

%!  sliced_target(+Table, -Vector, -Exponent:integer) is det.
%   The numeric target of every row, selected or not, is the sliced Vector times 2^Exponent.
sliced_target(Table, Vector, Exponent) :-
    (   get_dict(sliced_target, Table, Cached)
    ->  Vector-Exponent = Cached
    ;   _{class: field(_, Column, _), all_rows: Rows} :< Table,
        slice_column(Column, Rows, Vector, Exponent)
    ).

%!  cache_sliced_target(+Table0, -Table) is det.
%   Table is Table0 with any sliced_target/3 stored, since computing it visits every row.
cache_sliced_target(Table0, Table) :-
    (   table_schema(Table0, Schema), schema_task(Schema, regression)
    ->  sliced_target(Table0, Vector, Exponent),
        put_dict(sliced_target, Table0, Vector-Exponent, Table)
    ;   Table = Table0
    ).

%!  table_statistics(+Table, -Statistics) is det.
%   Statistics (statistics.pl) has the moments or the class weights of the selected rows.
table_statistics(Table, Statistics) :-
    table_sample(Table, Sample),
    table_schema(Table, Schema),
    describe_sample(Schema, Sample, Statistics).

%!  describe_sample(+Schema, +Sample, -Statistics) is det.
%   As table_statistics/2, for a Sample that is a subsample of table_sample/2.
describe_sample(Schema, Sample, Statistics) :-
    (   is_numeric_sample(Sample)
    ->  sample_moments(Sample, Statistics)
    ;   schema_classes(Schema, Classes),
        sample_counts(Sample, Counts),
        class_weights(Classes, Counts, Statistics)
    ).

%!  table_example(+Table, +Row:nonneg, -Class, -Pairs:list(pair)) is det.
%   Class is the class at the index Row, and Pairs has Name-EncodedValue for its non-missing cells.
table_example(Table, Row, Class, Pairs) :-
    _{class: ClassField, fields: Fields} :< Table,
    known_cell_pair(Row, ClassField, [_-Class], []),
    compound_name_arguments(Fields, _, FieldList),
    foldl(known_cell_pair(Row), FieldList, Pairs, []).

% Emits Name-Value for the field's cell at the index Row, unless it is missing.
known_cell_pair(Row, field(Attribute, Column, ValueTable), Pairs, Tail) :-
    (   column_code(Column, Row, Code)
    ->  attribute_name(Attribute, Name),
        value_at_rank(ValueTable, Code, Value),
        Pairs = [Name-Value|Tail]
    ;   Pairs = Tail
    ).
