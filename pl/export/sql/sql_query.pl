:- module(pydt_sql_query,
          [format_query/4, select_step_syntax/3, format_array_element/5, decode_label/3]).
:- set_module(base(pydt_prelude)).
:- use_module('../code_text', [list_chunk/3]).
:- use_module(sql_dialect).
:- use_module(sql_layout).
:- use_module(sql_limits).
:- use_module(sql_steps).
:- use_module(sql_syntax).

/** <module> Rendering a query: one SELECT that returns a table's own columns and the results

    query(Steps, Invalid, Results)

Steps are as in sql_steps.pl. Every result is NULL for a row that meets one of the conditions
Invalid. Results is one of:

  - A list of column/3 over the Steps. If there are several, each is a number and is not NULL. The
    type labels(Literals) makes a number, from 1, select one of the Literals.
  - array(Lines, Columns), where the expression Lines is an array with a number for each Name-Type
    of Columns.

The dialect's step_syntax selects the form of the SELECT:

| subquery(Join)    | A correlated subquery. Several results need a Join: `lateral` or `json`.   |
| numbered_subquery | subquery(lateral), on the table with its row number as `pydt_row`.         |
| chain(Keyword)    | Tables that add columns, which `* EXCLUDE` or `* EXCEPT` finally removes.  |
| join(Syntax)      | A lateral join for each step: `cross_apply` or `json_table`.               |
*/

% Each || is a level of an expression, so a longer concatenation is parenthesized in parts.
max_concatenation_length(100).

%!  format_query(+Dialect, +Table:text, +Query, -Lines:list(text)) is det.
%   Lines are the SELECT for Query, up to the end of its FROM clause. Table is quoted.
format_query(Dialect, Table, Query, Lines) :-
    Query = query(Steps, _, Results),
    list_result_columns(Results, Columns),
    must_fit_column_limit(Dialect, Columns),
    select_step_syntax(Dialect, Steps, Syntax),
    format_source(Syntax, Dialect-Table, Query, source(With, Star, From, Values)),
    maplist(format_output(Dialect), Columns, Values, Items),
    format_outer_list(Star, Items, List),
    append([With, List, From], Lines).

list_result_columns(array(_, Pairs), Columns) =>
    Columns = Pairs.
list_result_columns(Results, Columns) =>
    findall(Name-Type, member(column(Name, Type, _), Results), Columns).

%!  format_array_element(+Dialect, +Array:text, +Index:nonneg, +Type, -Text:string) is det.
%   Text is the element at Index of the expression Array: a float, or else an integer, by Type.
format_array_element(Dialect, Array, Index, Type, Text) :-
    dialect_property(Dialect, array_element(Base, Format)),
    Position is Base + Index,
    format(string(Element), Format, [Array, Position]),
    cast_number(Dialect, Element, Type, Text).

cast_number(Dialect, Expression, Type, Text) :-
    (   Type == float -> sql_type(Dialect, float, Name) ; sql_type(Dialect, integer, Name) ),
    atomics_to_string(["CAST(", Expression, " AS ", Name, ")"], Text).

%!  select_step_syntax(+Dialect, +Steps:list, -Syntax) is det.
%   Syntax is the form of the SELECT for a query with these Steps.
select_step_syntax(_, [], Syntax) =>
    Syntax = join(none).
select_step_syntax(Dialect, Steps, Syntax),
        memberchk(when(_, _), Steps), dialect_property(Dialect, conditional_step_syntax(Found)) =>
    Syntax = Found.
select_step_syntax(Dialect, _, Syntax) =>
    dialect_property(Dialect, step_syntax(Syntax)).

format_output(Dialect, Name-Type, Value, Lines) :-
    (   Type = labels(Literals)
    ->  decode_label(Literals, Value, Expression)
    ;   Expression = Value
    ),
    sql_identifier(Dialect, Name, Identifier),
    string_concat(" AS ", Identifier, Alias),
    enclose_lines("", Expression, Alias, Lines).

%!  decode_label(+Literals:list(text), +Value:list(text), -Expression:list(text)) is det.
%   Expression gives the one of the Literals whose number, from 1, is the expression Value.
decode_label(Literals, Value, Expression) :-
    findall(Arm,
            ( nth1(Number, Literals, Literal),
              format(string(Arm), "WHEN ~d THEN ~w", [Number, Literal]) ),
            Arms, ["END"]),
    enclose_lines("CASE ", Value, "", Opening),
    once(append(Leading, [Last], Opening)),
    wrap_fragments([Last|Arms], Closing),
    append(Leading, Closing, Expression).

format_outer_list(Star, Items, Lines) :-
    enclose_lines("SELECT t.*", Star, "", Opening),
    pack_with_commas([Opening|Items], [First|Others]),
    indent_lines(Others, Indented),
    Lines = [First|Indented].

% The Source is source(With, Star, From, Values): the lines before the SELECT, after its `t.*` and
% of its FROM clause, and for each result an expression that the outer query can evaluate.
format_source(join(_), Dialect-Table, Query, source([], [""], Joins, Values)) :-
    format_from(Table, From),
    list_outer_values(Dialect, Query, Steps, Values),
    format_joined_steps(Dialect, From, Steps, Joins).
format_source(chain(_), Dialect-Table, Query, source(With, Exclusion, [From], Values)) :-
    list_outer_values(Dialect, Query, Steps, Values),
    append(Values, Readers),
    format_chained_steps(Dialect, Table, Steps, Readers, With, Last-Exclusion),
    format_from(Last, From).
% DuckDB may swap the sides of a lateral join, so the rows are numbered before it.
format_source(numbered_subquery, Dialect-Table, Query,
              source([], [" EXCLUDE (pydt_row)"], Lines, Values)) :-
    format(string(Numbered), "(SELECT row_number() OVER () AS pydt_row, * FROM ~w)", [Table]),
    format_source(subquery(lateral), Dialect-Numbered, Query, source(_, _, Lines, Values)).
format_source(subquery(Join), Dialect-Table, Query, source([], [""], Lines, Values)) :-
    format_from(Table, From),
    (   Query = query(_, _, [column(_, _, Expression)])
    ->  format_subquery(Dialect, Query, Expression, Subquery),
        enclose_lines("(", Subquery, ")", Value),
        Values = [Value],
        Lines = [From]
    ;   format_result_join(Join, Dialect, Query, JoinLines, Values),
        string_concat(From, " ", Prefix),
        enclose_lines(Prefix, JoinLines, "", Lines)
    ).

% The outer query, which can read the columns of Steps, has the expressions Values for its results.
list_outer_values(Dialect, query(Steps0, Invalid, array(Array, Columns)), Steps, Values) =>
    nullify_invalid_value(Invalid, Array, Lines),
    append(Steps0, [step(pydt_tree, [], [column(pydt_leaf, array, Lines)])], Steps),
    list_array_elements(Dialect, pydt_leaf, Columns, Values).
list_outer_values(_, query(Steps0, Invalid, Results), Steps, Values) =>
    Steps = Steps0,
    maplist(arg(3), Results, Expressions),
    maplist(nullify_invalid_value(Invalid), Expressions, Values).

list_array_elements(Dialect, Array, Columns, Values) :-
    findall([Text],
            ( nth0(Index, Columns, _-Type),
              format_array_element(Dialect, Array, Index, Type, Text) ),
            Values).

format_from(Table, Line) :-
    atomics_to_string(["FROM ", Table, " AS t"], Line).

nullify_invalid_value([], Expression, Lines) =>
    Lines = Expression.
nullify_invalid_value(Invalid, Expression, Lines) =>
    format_invalid_test("CASE WHEN ", Invalid, " THEN NULL", Test),
    (   Expression = [Opening|Arms],
        string_concat("CASE", Comment, Opening),
        ( Comment == "" ; string_concat("  --", _, Comment) )
    ->  enclose_lines("", Test, Comment, Commented),
        append(Commented, Arms, Lines)
    ;   enclose_lines("ELSE ", Expression, " END", Else),
        append(Test, Else, Lines)
    ).

% The shortest conditions come first, so that they share lines.
format_invalid_test(Prefix, Conditions, Suffix, Lines) :-
    map_list_to_pairs(string_length, Conditions, Keyed),
    keysort(Keyed, Sorted),
    pairs_values(Sorted, [First|Others]),
    maplist(string_concat("OR "), Others, Alternatives),
    enclose_lines(Prefix, [First|Alternatives], Suffix, Fragments),
    wrap_fragments(Fragments, Lines).

% Lines select the lines List, from a table that has no row if the row `t` is invalid.
format_subquery(Dialect, query(Steps, Invalid, _), List, Lines) :-
    append(Invalid, List, Readers),
    format_subquery_steps(Dialect, Steps, Readers, With, Last),
    string_concat(" FROM ", Last, From),
    enclose_lines("SELECT ", List, From, Select),
    (   Invalid == []
    ->  Where = []
    ;   format_invalid_test("WHERE CASE WHEN ", Invalid, " THEN 0 ELSE 1 END = 1", Where)
    ),
    append([With, Select, Where], Lines).

% Lines join `t` to a table `r` of one row, from which the expressions Values read the results.
format_result_join(lateral, Dialect, Query, Lines, Values) :-
    (   Query = query(_, _, array(Array, Columns))
    ->  enclose_lines("", Array, " AS leaf", List),
        list_array_elements(Dialect, 'r.leaf', Columns, Values)
    ;   Query = query(_, _, Results),
        foldl(format_lateral_column, Results, Blocks, Values, 1, _),
        join_with_commas(Blocks, List)
    ),
    format_subquery(Dialect, Query, List, Subquery),
    indent_lines(Subquery, Indented),
    append(["LEFT JOIN LATERAL ("|Indented], [") AS r ON TRUE"], Lines).
% SQLite has no LATERAL, but the argument of json_each may read an earlier table.
format_result_join(json, Dialect, Query, Lines, Values) :-
    Query = query(_, _, Results),
    (   Results = array(Array, _) -> true ; format_json_array(Results, Array) ),
    format_subquery(Dialect, Query, Array, Subquery),
    indent_lines(Subquery, Indented),
    Opening = "CROSS JOIN json_each(json('{\"results\": ' || COALESCE((  \c
               -- a lateral join to one array",
    append([Opening|Indented], ["), '[]') || '}')) AS r"], Lines),
    list_result_columns(Results, Columns),
    findall([Text],
            ( nth0(Index, Columns, _-Type),
              string_concat("r.value ->> ", Index, Element),
              cast_number(Dialect, Element, Type, Text) ),
            Values).

format_lateral_column(column(_, _, Expression), Lines, [Value], Number, Next) :-
    string_concat(" AS result_", Number, Alias),
    enclose_lines("", Expression, Alias, Lines),
    string_concat("r.result_", Number, Value),
    Next is Number + 1.

format_json_array(Results, Lines) :-
    maplist(format_json_element, Results, Elements),
    max_concatenation_length(Max),
    findall(Group,
            ( list_chunk(Elements, Max, Chunk),
              concatenate_json_elements(Chunk, Concatenation),
              (   Chunk == Elements
              ->  Group = Concatenation
              ;   enclose_lines("(", Concatenation, ")", Group)
              ) ),
            Groups),
    concatenate_json_elements(Groups, Contents),
    enclose_lines("'[' || ", Contents, " || ']'", Lines).

format_json_element(column(_, _, Expression), Lines) :-
    enclose_lines("CAST(", Expression, " AS TEXT)", Lines).

concatenate_json_elements([First|Others], Lines) :-
    findall(Block, ( member(Other, Others), enclose_lines("|| ', ' || ", Other, "", Block) ),
            Blocks),
    append([First|Blocks], Lines).
