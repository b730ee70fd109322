:- module(pydt_derived_columns, [derived_problem/4, query_inputs/2, compile_column_query/4]).
:- set_module(base(pydt_prelude)).
:- use_module('../../data/dataset', [examples_table/4]).
:- use_module('../../data/table').
:- use_module('../../data/value').
:- use_module('../common/derived_feature').
:- use_module(coverage, [row_list_bits/3]).
:- use_module(modes).
:- use_module(prover).
:- use_module(mode_analysis).
:- use_module(goal_text).

/** <module> Propositionalisation: background knowledge as further columns of a flat table

Each +Type of a mode names a column, so a goal has one value for each row and becomes a column
itself, which every learner can use. Its query is one of:

  - holds(Goal), whose value is yes or no;
  - value(Goal), whose value is the first binding of '$VAR'(0).

Any other '$VAR'(Name) in Goal is a column. Where that is missing, so is the query's value.
*/

max_columns_per_mode(2000).

%!  derived_problem(+Program, +Table, -Problem, -Warnings:list(string)) is det.
%   Problem (see relational_learner.pl) has Table with a column for each mode of Program and each
%   tuple of its constants.
derived_problem(Program, Table0, problem(Table, derived([relational(background)|Definitions])),
                Warnings) :-
    declared_modes(Program, modeb, Modes),
    (   Modes == []
    ->  Program = program(_, File, _),
        throw_error(data, existence_error(mode, File),
                    "~w has no mode declaration. Declare each predicate to test, with a + before \c
                     its input columns, as in :- modeb(1, ratio(+debt, +income, -number)).", [File])
    ;   true
    ),
    maplist(must_be_defined(Program), Modes),
    maplist(evaluate_mode(Program, Table0), Modes, Lists),
    pairs_keys_values(Pairs, Modes, Lists),
    findall(Warning, ( member(Mode-[], Pairs), no_solution_warning(Mode, Warning) ), Warnings),
    append(Lists, Results),
    foldl(add_derived_column, Results, Definitions, Table0, Table).

% Results has result(Query, KnownRows, Cells) for each tuple of constants; a cell is Row-Outputs.
evaluate_mode(program(Module, _, _), Table, Mode, Results) :-
    Mode = mode(Goal, ModeArgs, _, _),
    table_schema(Table, Schema),
    convlist(require_input_column(Schema, Mode), ModeArgs, Names),
    maplist(mode_variables(ModeArgs), [in, out, constant], [Inputs, Outputs, Constants]),
    (   Outputs = [_, _|_]
    ->  throw_mode_error(Mode, "has more than one -output; declare a mode for each", [])
    ;   true
    ),
    group_rows_by_inputs(Table, Names, KnownRows, Groups),
    findall(Type-Sample,
            ( member(in(X, Type), ModeArgs),
              findall(X, member(Inputs-_, Groups), Values),
              sample_values(Values, Sample) ),
            Domains),
    compile_mode(Module, Domains, Mode, Call),
    findall(Constants-(Rows-Outputs),
            ( member(Inputs-Rows, Groups),
              findall(Constants-Outputs, Call, Solutions),
              group_unsorted_pairs(Solutions, ByConstants),
              member(Constants-[Outputs|OtherOutputs], ByConstants),
              must_be_single_value(Mode, Outputs, OtherOutputs) ),
            Pairs),
    group_unsorted_pairs(Pairs, Columns),
    (   length(Columns, Count), max_columns_per_mode(MaxCount), Count > MaxCount
    ->  throw_mode_error(Mode, "gives ~D different constants, and the limit is ~D. Write - for #, \c
                                to test the value itself", [Count, MaxCount])
    ;   true
    ),
    findall(result(Query, KnownRows, Cells),
            ( member(Constants-RowGroups, Columns),
              ground(Constants),
              maplist(named_variable, Names, Inputs),
              (   Outputs = ['$VAR'(0)] -> Query = value(Goal) ; Query = holds(Goal) ),
              findall(Row-Cell, ( member(Rows-Cell, RowGroups), member(Row, Rows) ), Unsorted),
              keysort(Unsorted, Cells) ),
            Results).

group_unsorted_pairs(Pairs, Groups) :-
    keysort(Pairs, Sorted),
    group_pairs_by_key(Sorted, Groups).

% Name is the attribute that is called Type, exactly or in lower case.
require_input_column(Schema, Mode, in(_, Type), Name) :-
    schema_attributes(Schema, Attributes),
    maplist(attribute_name, Attributes, Names),
    (   memberchk(Type, Names)
    ->  Name = Type
    ;   atom(Type), member(Name, Names), downcase_atom(Name, Type)
    ->  true
    ;   abbreviate_list(Names, NameList),
        throw_mode_error(Mode, "takes ~q, which is not among the features: ~w. --nominal or \c
                                --numeric keeps a column that was left out", [Type, NameList])
    ).

% The output must be atomic and, unless Mode has recall 1, the same in all solutions for a row.
must_be_single_value(Mode, Outputs, OtherOutputs) :-
    (   Mode = mode(_, _, many, _), member(Other, OtherOutputs), Other \== Outputs
    ->  Outputs-Other = [First]-[Second],
        throw_mode_error(Mode, "gives one row both ~q and ~q. Write # for -, to test each value; \c
                                or 1 for *, to take the first", [First, Second])
    ;   Outputs = [Value], \+ atomic(Value)
    ->  throw_mode_error(Mode, "gives ~q, which is neither a number nor an atom", [Value])
    ;   true
    ).

% Groups has Values-Rows for the columns Names, so that a goal is called once for equal inputs.
% KnownRows are the rows in which none of them is missing.
group_rows_by_inputs(Table, Names, KnownRows, Groups) :-
    maplist(named_field(Table), Names, Fields),
    table_row_count(Table, RowCount),
    LastRow is RowCount - 1,
    findall(Values-Row, ( between(0, LastRow, Row), maplist(decode_cell(Row), Fields, Values) ),
            Pairs),
    pairs_values(Pairs, Rows),
    row_list_bits(RowCount, Rows, KnownRows),
    group_unsorted_pairs(Pairs, Groups).

named_field(Table, Name, field(Attribute, Column, ValueTable)) :-
    table_schema(Table, Schema),
    attribute_index(Schema, Name, Index),
    table_column(Table, Index, Attribute, Column, ValueTable).

decode_cell(Row, field(Attribute, Column, ValueTable), Term) :-
    column_code(Column, Row, Code),
    value_at_rank(ValueTable, Code, Encoded),
    decode_attribute_value(Attribute, Encoded, Term).

% Table is Table0 with a column for one result of evaluate_mode/4, which question/2 defines.
add_derived_column(result(Query, KnownRows, Cells), question(Name, Query), Table0, Table) :-
    table_schema(Table0, schema(Attributes, Target)),
    query_label(Query, Label),
    unique_attribute_name(Label, [Target|Attributes], Name),
    length([_|Attributes], Index),
    table_row_count(Table0, RowCount),
    (   Query = holds(_)
    ->  atom_concat('not ', Label, NegatedLabel),
        boolean_attribute(Name, Label-NegatedLabel, Attribute),
        pairs_keys(Cells, Rows),
        row_list_bits(RowCount, Rows, Covered),
        all_bits(RowCount, AllRows),
        boolean_column(Index, AllRows, KnownRows-Covered, Column)
    ;   encode_value_column(Name, RowCount, Cells, Attribute, column(_, Known, Codes, Kind)),
        Column = column(Index, Known, Codes, Kind)
    ),
    table_with_column(Table0, Attribute, Column, Table).

% Label is the goal of Query without its output, as a function of its columns: ratio(debt, income).
query_label(Query, Label) :-
    arg(1, Query, Goal),
    Goal =.. [Name|Arguments],
    exclude(==('$VAR'(0)), Arguments, Inputs),
    Function =.. [Name|Inputs],
    mapsubterms(anonymise_output, Function, Anonymised),
    goal_text(Anonymised, Text),
    atom_string(Label, Text).

anonymise_output('$VAR'(0), '$VAR'('_')).

% Attribute and Column encode Cells, a list of Row-[Value], as a data set's only column would be.
encode_value_column(Name, RowCount, Cells, Attribute, Column) :-
    findall(Value, member(_-[Value], Cells), Values),
    (   maplist(number, Values) -> Domain = continuous ; sort(Values, Domain) ),
    LastRow is RowCount - 1,
    findall(Row, between(0, LastRow, Row), Rows),
    foldl(create_example(Name), Rows, Examples, Cells, []),
    examples_table([Name-Domain], any-[any], Examples, Table),
    table_column(Table, 1, Attribute, Column, _).

% The example has the value of the first of Cells0 if that cell is in Row, and otherwise none.
create_example(Name, Row, example(Id, any, Instance), Cells0, Cells) :-
    Id is Row + 1,
    (   Cells0 = [Row-[Value]|Cells] -> Instance = [Name-Value] ; Cells = Cells0, Instance = [] ).

%!  query_inputs(+Query, -Names:list(atom)) is det.
%   Names are the input columns of Query.
query_inputs(Query, Names) :-
    variable_names(Query, VariableNames),
    include(atom, VariableNames, Names).

%!  compile_column_query(+Module, +Query, -Inputs:list, -GoalValue:pair) is det.
%   GoalValue is Goal-Value. Once Inputs are bound to the values of the columns of query_inputs/2,
%   Goal binds Value to that of Query, or fails if it is missing.
compile_column_query(Module, NamedQuery, Inputs, Goal-Value) :-
    query_inputs(NamedQuery, Names),
    maplist(named_variable, Names, Variables),
    bind_named_vars(Variables-'$VAR'(0)-NamedQuery, Inputs-Output-Query, _),
    arg(1, Query, Unguarded),
    guarded_goal(Module, Unguarded, Call),
    (   Query = holds(_)
    ->  Goal = ( Call -> Value = yes ; Value = no )
    ;   Goal = ( Call -> atomic(Output), Value = Output )
    ).
