:- module(pydt_sql_backend, [write_sql/2, write_sql/3]).
:- set_module(base(pydt_prelude)).
:- use_module('../program').
:- use_module('../template').
:- use_module(sql_dialect).
:- use_module(sql_inputs).
:- use_module(sql_layout).
:- use_module(sql_names).
:- use_module(sql_query).
:- use_module(sql_syntax).
:- use_module(sql_usage).
:- autoload(sql_fractional, [compile_fractional_tree/5]).
:- autoload(sql_linear, [compile_linear_tree/5]).
:- autoload(sql_sum, [compile_sum/5]).
:- autoload(sql_tree, [compile_tree/5]).

/** <module> Rendering a program as one SELECT

A program is compiled to a query (sql_query.pl), whose first steps convert the inputs. The query
adds a column for each requested *result*:

| label(Target)             | the class                                         |
| probability(ClassIndex)   | the probability of a class, from 0                |
| value                     | the number that a regression model predicts       |
| leaf(RootNumber)          | the id of the row's leaf below a root, from 1     |
*/

% PostgreSQL is very slow to compile a longer query, so its estimate of the rows is lowered twice.
max_short_query_lines(2000).
% With its header and final clauses, a query of so many lines is about to exceed a page of 60.
page_line_range(55, 62).

%!  write_sql(+Program, +Options:dict) is det.
%!  write_sql(+Program, +Derivation:pair, +Options:dict) is det.
%   Options has the keys table, dialect, proba, leaf, and name for the column of predictions.
%   Derivation is Keys-Derived. Derived has Name-Lines for each nominal input that an expression
%   gives, in place of a column, and Keys names the columns of the table that those read.
write_sql(Program, Options) :-
    write_sql(Program, []-[], Options).

write_sql(Program, Keys-Derived, Options) :-
    list_table_columns(Program, Derived, Existing),
    name_result_columns(Program, Existing, Options, Requested),
    avoid_names([Options.table|Existing], Options.dialect, Dialect),
    sql_table(Dialect, Options.table, Table),
    pairs_keys(Derived, DerivedNames),
    list_input_usages(Program, DerivedNames, Inputs),
    create_input_steps(Dialect, t, Inputs, InputSteps, Invalid),
    create_derived_steps(Dialect, Derived, DerivedSteps),
    compile_query(Dialect, Program, Requested, ModelSteps, Results),
    append([DerivedSteps, InputSteps, ModelSteps], Steps),
    format_query_for_page(Dialect, Table, query(Steps, Invalid, Results), Lines),
    select_step_syntax(Dialect, Steps, Syntax),
    findall(Name, member(attribute(Name, _, _, _)-_, Inputs), ReadColumns, Keys),
    format_final_clauses(Dialect, Syntax, ReadColumns, Lines, Clauses),
    append(Lines, Clauses, AllLines),
    atomic_list_concat(AllLines, '\n', Text),
    apply_helper_prefix(Dialect, Text, Query),
    write_header(Dialect, Program, Inputs, Invalid),
    writeln(Query).

% The steps share their first and last lines only if that helps the query to fit on a page.
format_query_for_page(Dialect, Table, Query, Lines) :-
    format_query(Dialect, Table, Query, Separate),
    length(Separate, Count),
    page_line_range(Min, Max),
    (   between(Min, Max, Count)
    ->  override_dialect([step_layout(shared)], Dialect, Compact),
        format_query(Compact, Table, Query, Lines)
    ;   Lines = Separate
    ).

% Names are those of the training table's columns.
list_table_columns(Program, Derived, Names) :-
    program_target(Program, Target),
    program_inputs(Program, Inputs),
    program_unused_columns(Program, Unused),
    findall(Name,
            ( member(attribute(Name, _, _, _), [Target|Inputs]), \+ memberchk(Name-_, Derived) ),
            Names, Unused).

% Results, as in sql_query.pl, has each Name-Result of Requested. Steps follow those of the inputs.
compile_query(Dialect, Program, Requested, Steps, Results) :-
    (   program_aggregation(Program, sum)
    ->  compile_sum(Dialect, Program, Requested, Steps, Results)
    ;   program_aggregation(Program, vote)
    ->  compile_fractional_tree(Dialect, Program, Requested, Steps, Results)
    ;   program_linear_output(Program, _)
    ->  compile_linear_tree(Dialect, Program, Requested, Steps, Results)
    ;   compile_tree(Dialect, Program, Requested, Steps, Results)
    ).

create_derived_steps(_, [], Steps) =>
    Steps = [].
create_derived_steps(Dialect, Derived, Steps) =>
    findall(column(Column, text, Lines),
            ( member(Name-Lines, Derived),
              input_column_name(Dialect, attribute(Name, _, _, _), Column) ),
            Columns),
    Steps = [ step(pydt_features,
                   ["The features of related tables. They are faster with an index on each key."],
                   Columns) ].

write_header(Dialect, Program, Inputs, Invalid) :-
    program_description(Program, Description),
    forall(( member(Text, Description), format_comment(Dialect, Text, Line) ), writeln(Line)),
    dialect_property(Dialect, title(Title)),
    (   Invalid == [] -> Variant = total ; Variant = partial ),
    write_section(sql, Variant/header, [databases-Title]),
    (   program_inputs(Program, [])
    ->  true
    ;   once(program_comment_section(Program, Section)),
        dialect_property(Dialect, input_prefix(Prefix)),
        (   member(_-Usage, Inputs), memberchk(redundant([_|_]), Usage)
        ->  section_lines(sql, redundant/nulls, [], [Nulls])
        ;   section_lines(sql, all/nulls, [], [Nulls])
        ),
        write_section(sql, Section, [prefix-Prefix, nulls-Nulls])
    ).

% Clauses are the lines that follow the Lines of a query.
format_final_clauses(Dialect, Syntax, ReadColumns, Lines, Clauses) :-
    findall(Line,
            ( dialect_property(Dialect, final_clauses(Sections)),
              member(Section, Sections),
              list_clause_values(Section, Dialect, ReadColumns, Values),
              select_clause_variant(Section, Syntax, Lines, Variant),
              section_lines(sql, Variant, Values, SectionLines),
              member(Line, SectionLines) ),
            Clauses).

select_clause_variant(Section, Syntax, Lines, Variant) :-
    (   Section == avoid_jit, length(Lines, LineCount), max_short_query_lines(Max), LineCount > Max
    ->  Variant = long/avoid_jit
    ;   Section-Syntax == keep_row_order-numbered_subquery
    ->  Variant = numbered/keep_row_order
    ;   Variant = Section
    ).

list_clause_values(avoid_jit, Dialect, [Name|_], [column-Column]) :-
    sql_column(Dialect, t, Name, Column).
list_clause_values(keep_row_order, _, _, []).
