:- module(pydt_model_data, [encode_model_data/3, encode_diff_data/3]).
:- set_module(base(pydt_prelude)).
:- use_module('../data/dataset').
:- use_module('../data/dataset_facts').
:- use_module('../data/encode_column').
:- use_module('../data/schema').
:- use_module('../data/table').
:- use_module('../data/value').
:- use_module('../model/instance').
:- use_module('../model/model').
:- use_module('../selection/holdout').

/** <module> A data set as a model reads it, in which an example's class may be unbound */

%!  encode_model_data(+Dataset, +Model, -Data) is det.
%   Data is data(Columns, TargetTable), as selection/leaf_segments.pl takes it.
encode_model_data(Dataset, Model, data(Columns, TargetTable)) :-
    must_support(Model, flat, "counting the rows of a data set"),
    encode_examples(Dataset, [Model], rows(_, [Columns], [TargetTable])),
    warn_of_unseen_classes(Dataset, Model).

warn_of_unseen_classes(Dataset, Model) :-
    (   declare_model_target(Model, _-Classes), is_list(Classes),
        findall(Class, dataset_fact(Dataset, example(_, Class, _)), All),
        exclude(var, All, Labels),
        sort(Labels, Distinct),
        subtract(Distinct, Classes, Unseen), Unseen \== []
    ->  abbreviate_list(Unseen, Text),
        print_message(warning, format("the model never saw these classes: ~w", [Text]))
    ;   true
    ).

%!  encode_diff_data(+Dataset, +Models:list, -Data) is det.
%   Data has the examples of Dataset, in the form that compute_diff/5 takes.
encode_diff_data(Dataset, Models, rows(Rows, ColumnLists, Targets)) :-
    encode_examples(Dataset, Models, rows(Rows, ColumnLists, AllTargets)),
    (   has_labelled_example(Dataset) -> Targets = AllTargets ; Targets = [] ).

has_labelled_example(Dataset) :-
    once(( dataset_fact(Dataset, example(_, Class, _)), nonvar(Class) )).

% dataset_table/3 skips an example without a class, so the features get a constant one.
encode_examples(Dataset, Models, rows(Rows, ColumnLists, Targets)) :-
    must_be_dataset(Dataset),
    findall(example(Id, any, Instance), dataset_fact(Dataset, example(Id, _, Instance)), Examples),
    (   Examples == []
    ->  throw_error(data, domain_error(non_empty_list, []), "the data set has no examples", [])
    ;   true
    ),
    findall(Fact, ( Fact = attribute_values(_, _), dataset_fact(Dataset, Fact) ), Facts, Examples),
    dataset_table(Facts, Table),
    table_rows(Table, Rows),
    maplist(encode_target(Dataset), Models, Targets),
    maplist(encode_tested_columns(Table), Models, ColumnLists).

encode_target(Dataset, Model, TargetTable) :-
    findall(Class, dataset_fact(Dataset, example(_, Class, _)), Classes),
    (   has_labelled_example(Dataset)
    ->  findall(Fact, select_target_fact(Dataset, Fact), Facts),
        model_task(Model, Task),
        dataset_table(Facts, [task(Task)], Table),
        list_target_values(Model, Table, Declaration, Labels)
    ;   declare_model_target(Model, Declaration),
        Labels = []
    ),
    foldl(take_label, Classes, Values, Labels, []),
    solutions_table([], Declaration, example(_, Value, []), member(Value, Values), TargetTable).

select_target_fact(Dataset, class_values(Values)) :-
    dataset_fact(Dataset, class_values(Values)).
select_target_fact(Dataset, example(Id, Class, [])) :-
    dataset_fact(Dataset, example(Id, Class, _)),
    nonvar(Class).

% Value stays unbound if Class is.
take_label(Class, Value) -->
    (   { var(Class) } -> [] ; [Value] ).

declare_model_target(Model, Name-Values) :-
    model_schema(Model, Schema),
    schema_target(Schema, Target),
    attribute_name(Target, Name),
    (   attribute_values(Target, Classes)
    ->  maplist(decode_attribute_value(Target), Classes, Values)
    ;   Values = continuous
    ).

encode_tested_columns(Table, Model, Columns) :-
    model_schema(Model, Schema),
    list_instances(Model, Table, Instances),
    maplist(instance_row(Schema), Instances, Rows),
    tested_attributes(Model, Attributes),
    maplist(encode_tested_column(Schema, Rows), Attributes, Columns).

% Prediction takes an ordinal column as a nominal one.
encode_tested_column(Schema, Rows, Attribute, Column) :-
    attribute_name(Attribute, Name),
    attribute_index(Schema, Name, Index),
    maplist(get_cell(Name), Rows, Cells),
    (   attribute_values(Attribute, Values) -> true ; Values = continuous ),
    encode_column(Index, Name-Values, Cells, _, Column).

% Cell is unbound if the value is missing.
get_cell(Name, Row, Cell) :-
    ignore(memberchk(Name-Cell, Row)).
