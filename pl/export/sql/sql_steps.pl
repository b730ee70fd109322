:- module(pydt_sql_steps,
          [ format_subquery_steps/5, format_chained_steps/6, format_joined_steps/4,
            create_numbered_columns/5
          ]).
:- set_module(base(pydt_prelude)).
:- set_prolog_flag(optimise, true).
:- use_module(sql_dialect).
:- use_module(sql_layout).
:- use_module(sql_limits).
:- use_module(sql_syntax).

/** <module> Steps: intermediate values for each row, in a language that has no variables

    step(Name, Comments, Columns)
    when(Condition, Steps)          a database may skip Steps where Condition is not true
    column(Name, Type, Lines)       Type is one of json_table_type/2

A column's Lines are a scalar expression, which is evaluated once for each row. It may read any
column of an earlier step, by its unqualified name. It may also read the table's row, as `t`.
The columns of skipped steps are NULL.

Names are unique. Databases limit the columns of a SELECT, so an internal column, whose name starts
with `pydt_` and needs no quotes, is dropped after its last use.
*/

% A step keeps up to this many unused columns, since `*` is easier to read than a list.
max_unused_columns(40).

%!  create_numbered_columns(+Stem:atom, +Type, +Expressions:list(list), -Names, -Columns) is det.
%   Columns has a column for each of the Expressions, and Names are pydt_Stem_1, pydt_Stem_2, ...
create_numbered_columns(Stem, Type, Expressions, Names, Columns) :-
    foldl(create_numbered_column(Stem, Type), Expressions, Names, Columns, 1, _).

create_numbered_column(Stem, Type, Lines, Name, column(Name, Type, Lines), Number, Next) :-
    atomic_list_concat([pydt, Stem, Number], '_', Name),
    Next is Number + 1.

%!  format_subquery_steps(+Dialect, +Steps, +Readers:list(text), -Lines, -Last:atom) is det.
%   Lines are the WITH clause of a subquery that is correlated with the row `t`. Each of its tables
%   has at most one row. The table Last has every column that the lines Readers use.
format_subquery_steps(Dialect, Steps, Readers, Lines, Last) :-
    index_last_uses(Dialect, Steps, Readers, LastUses),
    phrase(list_subquery_tables(Steps, Dialect-LastUses, source(none, "", 1, []),
                                source(Last, _, _, _)),
           Tables),
    dialect_property(Dialect, step_barrier(Opening, Closing)),
    format_with_clause(Dialect, Tables, Opening-Closing, Lines).

% Lists table(Name, Comments, QueryLines). In source(Table, Filter, StepNumber, ColumnNames), Table
% is what the next step reads.
list_subquery_tables([], _, Source, Source) --> [].
list_subquery_tables([Step|Steps], Context, Source0, Source) -->
    list_subquery_table(Step, Context, Source0, Source1),
    list_subquery_tables(Steps, Context, Source1, Source).

list_subquery_table(step(Name, Comments, Columns), Dialect-LastUses, Source0, Source) -->
    { Source0 = source(Previous, Filter, _, _),
      advance_source(step(Name, Comments, Columns), Dialect-LastUses, Source0, Source,
                     Kept-Dropped),
      maplist(step_column(Dialect), Kept, KeptNames),
      (   Kept == [] -> Opening = ["SELECT"]
      ;   Dropped == [] -> Opening = ["SELECT *,"]
      ;   wrap_list("SELECT ", KeptNames, ",", Opening)
      ),
      format_select_list(Dialect, Columns, List),
      (   Previous == none
      ->  From = []
      ;   atomics_to_string(["FROM ", Previous, Filter], Line),
          From = [Line]
      ),
      append([Opening, List, From], Lines) },
    [table(Name, Comments, Lines)].
list_subquery_table(when(Condition, Steps), Context, source(Before, _, Number0, Names0),
                    source(Name, "", Number, Names)) -->
    { string_concat(" WHERE ", Condition, Filter) },
    list_subquery_tables(Steps, Context, source(Before, Filter, Number0, Names0),
                         source(Last, _, Number, Available)),
    { subtract(Available, Names0, Computed),
      LastNumber is Number - 1,
      include(is_used_after(Context, LastNumber), Computed, Added),
      append(Names0, Added, Names),
      atom_concat(Last, '_or_null', Name),
      maplist(atom_concat('b.'), Added, Columns),
      wrap_list("SELECT ", ['a.*'|Columns], "", List),
      format(string(From), "FROM ~w AS a LEFT JOIN ~w AS b ON 1 = 1", [Before, Last]),
      append(List, [From], Lines) },
    [table(Name, [], Lines)].

%!  format_chained_steps(+Dialect, +Table, +Steps, +Readers:list(text), -Lines, -Output) is det.
%   Lines are a WITH clause in which each table adds a step's columns to the one before, starting
%   from Table. Output is Last-Exclusion: the last table, and the lines that follow `*` to select
%   only the columns of Table from it.
format_chained_steps(Dialect, Table, Steps, Readers, Lines, Last-Exclusion) :-
    index_last_uses(Dialect, Steps, Readers, LastUses),
    phrase(flatten_steps(Steps), Flat),
    foldl(create_chained_table(Dialect-LastUses), Flat, Tables, source(Table, "", 1, []),
          source(Last, _, _, Names)),
    format_with_clause(Dialect, Tables, "AS ("-")", Lines),
    format_exclusion(Dialect, Names, Exclusion).

create_chained_table(Dialect-LastUses, Step, table(Name, Comments, Lines), Source0, Source) :-
    Step = step(Name, Comments, Columns),
    Source0 = source(Previous, _, _, _),
    advance_source(Step, Dialect-LastUses, Source0, Source, _-Dropped),
    format_exclusion(Dialect, Dropped, Exclusion),
    % If the table has a column of the same name as a new one, DuckDB renames the later of the two.
    format_select_list(Dialect, Columns, List0),
    enclose_lines("", List0, ",", List),
    atomics_to_string([" FROM ", Previous, " AS t"], From),
    enclose_lines("  *", Exclusion, From, Closing),
    append([["SELECT"], List, Closing], Lines).

format_exclusion(_, [], Lines) =>
    Lines = [""].
format_exclusion(Dialect, Names, Lines) =>
    dialect_property(Dialect, step_syntax(chain(Keyword))),
    maplist(step_column(Dialect), Names, Texts),
    atomics_to_string([" ", Keyword, " ("], Open),
    wrap_list(Open, Texts, ")", Lines).

format_with_clause(Dialect, [First|Tables], Brackets, Lines) :-
    format_common_table("WITH ", Brackets, First, Block),
    maplist(format_common_table("", Brackets), Tables, Blocks),
    join_clauses(Dialect, [Block|Blocks], ",", Lines).

format_common_table(Keyword, Opening-Closing, table(Name, Comments, Query), Lines) :-
    atomics_to_string([Keyword, Name, " ", Opening], Prefix),
    enclose_lines(Prefix, Query, Closing, Definition),
    prepend_comments(Comments, Definition, Lines).

% Lines have the Blocks, with Separator between them. In the layout `shared`, a block starts on the
% last line of the one before if it fits there, and has no comment.
join_clauses(Dialect, [Block|Blocks], Separator, Lines) :-
    dialect_property(Dialect, step_layout(Layout)),
    join_blocks(Blocks, Block, Layout-Separator, Lines).

join_blocks([], Lines, _, Lines).
join_blocks([[First|Others]|Blocks], Previous, Layout-Separator, Lines) :-
    enclose_lines("", Previous, Separator, Terminated),
    once(append(Leading, [Last], Terminated)),
    (   Layout == shared, \+ sub_string(First, 0, _, _, "--"),
        wrap_fragments([Last, First], [Shared])
    ->  append(Leading, Tail, Lines),
        Next = [Shared|Others]
    ;   append(Terminated, Tail, Lines),
        Next = [First|Others]
    ),
    join_blocks(Blocks, Next, Layout-Separator, Tail).

prepend_comments(Comments, Lines0, Lines) :-
    maplist(string_concat("-- "), Comments, CommentLines),
    append(CommentLines, Lines0, Lines).

%!  format_joined_steps(+Dialect, +From:text, +Steps, -Lines:list(text)) is det.
%   Lines are the clause From, and a lateral join to a table of one row for each step.
format_joined_steps(Dialect, From, Steps, Lines) :-
    phrase(flatten_steps(Steps), Flat),
    must_fit_step_limit(Dialect, Flat),
    foldl(list_step_joins(Dialect, always), Steps, Blocks, []),
    join_clauses(Dialect, [[From]|Blocks], "", Lines).

% Lists the lines of each join. Filter is `always`, or if(Condition) for an outer join.
list_step_joins(Dialect, Filter, Step) -->
    (   { Step = when(Condition, Steps) }
    ->  foldl(list_step_joins(Dialect, if(Condition)), Steps)
    ;   { Step = step(Name, Comments, Columns),
          must_fit_column_limit(Dialect, Columns),
          dialect_property(Dialect, step_syntax(join(Syntax))),
          format_join(Syntax, Dialect-Filter, Name, Columns, Join),
          prepend_comments(Comments, Join, Lines) },
        [Lines]
    ).

format_join(cross_apply, Dialect-Filter, Name, Columns, Lines) :-
    format_select_list(Dialect, Columns, List),
    (   Filter = if(Condition)
    ->  Opening = "OUTER APPLY (SELECT",
        atomics_to_string(["WHERE ", Condition, ") AS ", Name], Closing)
    ;   Opening = "CROSS APPLY (SELECT",
        string_concat(") AS ", Name, Closing)
    ),
    append([Opening|List], [Closing], Lines).
% JSON_TABLE is the only lateral join of MariaDB.
format_join(json_table, Dialect-Filter, Name, Columns, Lines) :-
    maplist(arg(3), Columns, Expressions),
    pack_with_commas(Expressions, Elements),
    indent_lines(Elements, Array),
    foldl(format_json_column(Dialect), Columns, Definitions, 0, _),
    (   Filter = if(Condition)
    ->  atomics_to_string(["LEFT JOIN JSON_TABLE(CASE WHEN ", Condition, " THEN JSON_ARRAY("],
                          Opening),
        Middle = ") END, '$' COLUMNS (",
        atomics_to_string([")) AS ", Name, " ON TRUE"], Closing)
    ;   Opening = "CROSS JOIN JSON_TABLE(JSON_ARRAY(",
        Middle = "), '$' COLUMNS (",
        string_concat(")) AS ", Name, Closing)
    ),
    wrap_list(Middle, Definitions, Closing, Declaration),
    append([[Opening], Array, Declaration], Lines).

format_json_column(Dialect, column(Name, Type, _), Definition, Index, Next) :-
    step_column(Dialect, Name, Identifier),
    json_table_type(Type, TypeName),
    format(string(Definition), "~w ~w PATH '$[~d]'", [Identifier, TypeName, Index]),
    Next is Index + 1.

% Lines are indented, and have `Expression AS Name` for each of the Columns.
format_select_list(Dialect, Columns, Lines) :-
    maplist(format_column(Dialect), Columns, Blocks),
    pack_with_commas(Blocks, Unindented),
    indent_lines(Unindented, Lines).

format_column(Dialect, column(Name, _, Expression), Lines) :-
    step_column(Dialect, Name, Identifier),
    string_concat(" AS ", Identifier, Alias),
    enclose_lines("", Expression, Alias, Lines).

flatten_steps(Steps) -->
    foldl(flatten_step, Steps).

flatten_step(step(Name, Comments, Columns)) --> [step(Name, Comments, Columns)].
flatten_step(when(_, Steps)) --> flatten_steps(Steps).

% Source follows Step, which keeps the columns Kept of Source0, and not those that are Dropped.
advance_source(step(Name, _, Columns), Dialect-LastUses, source(_, _, Number, Names0),
               source(Name, "", Next, Names), Kept-Dropped) :-
    partition(is_used_after(Dialect-LastUses, Number), Names0, Used, Unused),
    maplist(arg(1), Columns, Added),
    (   can_keep_unused(Dialect, Used, Unused, Added)
    ->  Kept-Dropped = Names0-[]
    ;   Kept-Dropped = Used-Unused
    ),
    append(Kept, Added, Names),
    must_fit_column_limit(Dialect, Names),
    Next is Number + 1.

% Dropping columns may list the Used ones. That waits for as many Unused, so the text stays linear.
can_keep_unused(Dialect, Used, Unused, Added) :-
    maplist(length, [Used, Unused, Added], [UsedCount, UnusedCount, AddedCount]),
    max_unused_columns(MaxUnused),
    UnusedCount =< max(MaxUnused, UsedCount),
    dialect_property(Dialect, max_columns(MaxColumns)),
    UsedCount + UnusedCount + AddedCount =< MaxColumns.

% Only the uses of unquoted names are known.
is_used_after(Dialect-LastUses, Number, Name) :-
    (   get_dict(Name, LastUses, LastUse)
    ->  LastUse > Number
    ;   step_column(Dialect, Name, Column),
        \+ atom_string(Name, Column)
    ).

% LastUses maps each internal name to the number of the last step that mentions it. The Readers
% count as a step after the last.
index_last_uses(Dialect, Steps, Readers, LastUses) :-
    phrase(flatten_steps(Steps), Flat),
    must_fit_step_limit(Dialect, Flat),
    findall(Condition, sub_step_condition(Steps, Condition), Conditions),
    append(Conditions, Readers, FinalLines),
    append(Flat, [step(_, _, [column(_, _, FinalLines)])], All),
    findall(Name-Number,
            ( nth1(Number, All, step(_, _, Columns)),
              member(column(_, _, Lines), Columns),
              member(Line, Lines),
              mentioned_name(Line, Name) ),
            Uses),
    reverse(Uses, Descending),
    sort(1, @<, Descending, Pairs),
    dict_pairs(LastUses, uses, Pairs).

sub_step_condition(Steps, Condition) :-
    member(when(Outer, Inner), Steps),
    (   Condition = Outer ; sub_step_condition(Inner, Condition) ).

% A match in a comment or a literal is harmless: it only keeps a column for longer.
mentioned_name(Line, Name) :-
    once(sub_string(Line, _, _, _, "pydt_")),
    split_string(Line, " \n,()+-*/=<>|", "", Tokens),
    member(Token, Tokens),
    sub_string(Token, 0, _, _, "pydt_"),
    atom_string(Name, Token).
