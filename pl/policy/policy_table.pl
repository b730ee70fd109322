:- module(pydt_policy_table, [constrain_table/3, exclude_declared_attributes/4]).
:- set_module(base(pydt_prelude)).
:- use_module('../data/table').
:- use_module('../reason/check/excluded_columns').
:- use_module('../reason/check/policy_parser', [load_statements/2]).
:- use_module(constraints).

/** <module> The table that a learner sees under a policy */

%!  constrain_table(+Table0, +Policy, -Table) is det.
%   Table has the selected rows of Table0 without the columns that Policy ignores, and has the
%   table_constraints/2 of Policy, which is as for load_statements/2. A monotone nominal attribute
%   is ordinal in Table, with its values in the order of its direction or in the reverse.
constrain_table(Table0, Policy, Table) :-
    load_constraints(Table0, Policy, Constraints),
    foldl(drop_column, Constraints.ignored, Table0, Table1),
    foldl(order_column, Constraints.directions, Table1, Table2),
    table_rows(Table0, Rows),
    table_subset(Table2, Rows, Table3),
    table_with_constraints(Table3, Constraints, Table).

load_constraints(Table, Policy, Constraints) :-
    load_statements(Policy, Statements),
    table_schema(Table, TableSchema),
    table_metadata(Table, Metadata),
    add_excluded_attributes(Metadata, Statements, TableSchema, Schema),
    compile_policy(Schema, Statements, Constraints).

drop_column(Name, Table0, Table) :-
    (   table_column(Table0, _, attribute(Name, _, _, _), _, _)
    ->  table_without_column(Table0, Name, Table)
    ;   Table = Table0                          % the reader has excluded it
    ).

% Declared values that are in the reverse order stay so, and branches then print in their order.
order_column(direction(Name, Order, _), Table0, Table) :-
    table_schema(Table0, Schema),
    schema_attribute(Schema, Name, Attribute),
    (   attribute_values(Attribute, Declared)
    ->  (   reverse(Order, Declared) -> Values = Declared ; Values = Order ),
        (   Values == Declared, is_ordinal(Attribute)
        ->  Table = Table0
        ;   table_with_order(Table0, Name, Values, Table)
        )
    ;   Table = Table0
    ).

%!  exclude_declared_attributes(+Table, +Policy, +Attributes0:list, -Attributes:list) is det.
%   Attributes are those of Attributes0 that no guard or direction of Policy is about. Policy
%   declares the categories of the others, so they count as seen in every fold of Table.
exclude_declared_attributes(Table, Policy, Attributes0, Attributes) :-
    load_constraints(Table, Policy, Constraints),
    exclude(is_constrained(Constraints), Attributes0, Attributes).

is_constrained(Constraints, Attribute) :-
    _{directions: Directions, guards: Guards} :< Constraints,
    attribute_name(Attribute, Name),
    once(( memberchk(direction(Name, _, _), Directions)
         ; member(guard(Conditions, _, _), Guards), memberchk(Name-_, Conditions) )).
