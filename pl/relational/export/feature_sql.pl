:- module(pydt_feature_sql, [write_sql_with_features/2]).
:- set_module(base(pydt_prelude)).
:- use_module('../../util/text_format').
:- use_module('../../model/condition', [outcome_threshold/2]).
:- use_module('../../export/program').
:- use_module('../../export/sql/sql_backend').
:- use_module('../../export/sql/sql_case', [format_indicator/3]).
:- use_module('../../export/sql/sql_dialect').
:- use_module('../../export/sql/sql_inputs').
:- use_module('../../export/sql/sql_layout').
:- use_module('../../export/sql/sql_names').
:- use_module('../../export/sql/sql_query').
:- use_module('../../export/sql/sql_syntax').
:- use_module('../tables/join_text', [table_conditions/4]).

/** <module> Rendering a program with features derived from related tables as one SELECT

Each derived feature is an input that counts the matching rows of related tables. Its name is
pydt_test_N, since its own may be longer than a database allows. The count is a correlated aggregate
with an equality on the key, which warehouses accept where they reject EXISTS.
*/

%!  write_sql_with_features(+Program, +Options:dict) is det.
%   Options are those of write_sql/2.
write_sql_with_features(Program0, Options) :-
    must_compare_keys_exactly(Options.dialect),
    program_feature_source(Program0, tables(Links)),
    findall(Name,
            ( member(link(_, _, Attributes), Links),
              member(attribute(Name, _, _, _), Attributes) ),
            Names),
    avoid_names(Names, Options.dialect, Dialect),
    program_derived_features(Program0, Features),
    foldl(compile_feature(Dialect-Links), Features, Renamings, Derived, 1, _),
    rename_program_inputs(Renamings, Program0, Program),
    findall(Key,
            ( member(_-rows([Table|_], _, _), Features),
              memberchk(link([Table], _ = Key, _), Links) ),
            Keys),
    write_sql(Program, Keys-Derived, Options.put(dialect, Dialect)).

must_compare_keys_exactly(Dialect) :-
    (   dialect_property(Dialect, default_collation(ignores_case))
    ->  dialect_property(Dialect, title(Title)),
        throw_error(option, domain_error(dialect, Dialect),
                    "dialect cannot be ~w for a model of related tables: the default collation of \c
                     ~w would join keys that differ in case or in trailing spaces",
                    [Dialect, Title])
    ;   true
    ).

% The input Input replaces the feature Name, and has the expression Lines.
compile_feature(Dialect-Links, attribute(Name, _, _, _)-rows(Path, Conditions, MinCount),
                Name-Input, Input-[Comment|Lines], Number, Next) :-
    atom_concat(pydt_test_, Number, Input),
    Next is Number + 1,
    phrase(compile_joins(Path, [], t, Dialect-Links, Conditions), Clauses),
    findall(Source, member(from(Source), Clauses), Sources),
    join_with_commas(Sources, SourceLines),
    enclose_lines("FROM ", SourceLines, "", From),
    findall(Filter, member(where(Filter), Clauses), [First|Filters]),
    maplist(string_concat("AND "), Filters, Conjuncts),
    enclose_lines("WHERE ", [First|Conjuncts], "", Fragments),
    wrap_fragments(Fragments, Where),
    append(From, Where, Rows),
    indent_lines(Rows, Indented),
    format(string(Closing), ") >= ~d THEN 'yes' ELSE 'no' END", [MinCount]),
    append(["CASE WHEN (SELECT COUNT(*)"|Indented], [Closing], Lines),
    display_text(Name, Text),
    format_comment(Dialect, Text, Comment).

% Lists from(Lines) and where(Filter) to join a path of tables to the table at ParentPath.
compile_joins([], _, _, _, _) --> [].
compile_joins([Table|Tables], ParentPath, ParentAlias, Dialect-Links, Conditions) -->
    { append(ParentPath, [Table], Path),
      memberchk(link(Path, Key = ParentKey, _), Links),
      length(Path, Depth),
      atom_concat(r, Depth, Alias),
      sql_column(Dialect, Alias, Key, KeyColumn),
      sql_column(Dialect, ParentAlias, ParentKey, ParentColumn),
      atomics_to_string([KeyColumn, " = ", ParentColumn], Join),
      table_conditions(Links, Conditions, Table, TableConditions) },
    [where(Join)],
    compile_source(Dialect, Table, Alias, TableConditions),
    compile_joins(Tables, Path, Alias, Dialect-Links, Conditions).

% A table with Conditions is a query of its own, which converts the values that they test.
compile_source(Dialect, Table, Alias, Conditions) -->
    { sql_identifier(Dialect, Table, Quoted) },
    (   { Conditions == [] }
    ->  { atomics_to_string([Quoted, " AS ", Alias], Line) },
        [from([Line])]
    ;   { dialect_property(Dialect, helper_prefix(Prefix)),
          atom_concat(Prefix, match, Name),
          format_match_query(Dialect, Quoted, Name-Conditions, Query),
          string_concat(") AS ", Alias, Closing),
          enclose_lines("(", Query, Closing, Lines),
          sql_column(Dialect, Alias, Name, Match),
          string_concat(Match, " = 1", Filter) },
        [from(Lines), where(Filter)]
    ).

% Lines add to Table the column Name, which is 1 for a row that meets the Conditions.
format_match_query(Dialect, Table, Name-Conditions, Lines) :-
    keysort(Conditions, Sorted),
    group_pairs_by_key(Sorted, Groups),
    maplist(list_thresholds, Groups, Inputs),
    create_input_steps(Dialect, t, Inputs, Steps, Invalid),
    format_indicator(Dialect, Conditions, Match),
    format_query(Dialect, Table, query(Steps, Invalid, [column(Name, integer, Match)]), Lines).

list_thresholds(Attribute-Outcomes, Attribute-[thresholds(Thresholds)]) :-
    findall(Threshold, ( member(Outcome, Outcomes), outcome_threshold(Outcome, Threshold) ),
            Thresholds).
