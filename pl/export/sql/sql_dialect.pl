:- module(pydt_sql_dialect,
          [ dialect_names/1, dialect_property/2, override_dialect/3, fill_dialect_pattern/4,
            fill_pattern/3
          ]).
:- set_module(base(pydt_prelude)).

/** <module> SQL dialects: the table of the properties that differ between databases

No other module tests the name of a dialect. The dialect `portable` is one text that SQLite, DuckDB
and PostgreSQL all run. A property that is a string is a *pattern*: SQL with `@` for its argument.
*/

% default_property(?Property): holds for a dialect that has no property of that name.

% Names
default_property(identifier_quotes('"', '"')).
default_property(identifier_escapes(none)).     % or `backslash`, as in a string
default_property(max_name_bytes(63)).
default_property(name_characters(any)).         % or `basic_plane`, or except(Characters)
default_property(input_prefix('_')).            % of a converted input
default_property(helper_prefix(pydt_)).         % of every other internal name
% Literals
default_property(string_escapes(none)).         % as in escape_string/3 of sql_text.pl
default_property(unicode_prefix('')).           % precedes a string that is not plain ASCII
default_property(variable_prefix(none)).        % starts a substitution, even between quotes
default_property(booleans("FALSE", "TRUE")).
default_property(date_literal("DATE '@'")).
default_property(time_literal("TIME '@'")).
default_property(timestamp_literal("TIMESTAMP '@'")).
default_property(typed_float("@")).             % a float, for a literal with an exponent
default_property(float_type('DOUBLE PRECISION')).
default_property(integer_type('BIGINT')).
% Categories
default_property(text("CAST(@ AS TEXT) COLLATE \"C\"")).     % compares code point by code point
default_property(category("@")).                % the same, for a CASE of string literals
default_property(padding(string)).              % as in format_padding/4 of sql_categories.pl
default_property(trim("trim(@, pydt_padding)")).
default_property(trim_speed(fast)).             % `slow` if a category is faster to look up
default_property(trim_zeros("rtrim(@, '0')")).
% Numbers and times
default_property(number("@")).                  % NULL for NaN
default_property(time("CAST(@ AS TIME)")).
% Queries, as in sql_query.pl
default_property(step_syntax(chain('EXCEPT'))).
default_property(step_barrier("AS MATERIALIZED (", ")")).   % keeps a step from being inlined
default_property(step_layout(separate)).        % or `shared`: a step starts where the last ends
default_property(array_brackets("[", "]")).     % in quotes, for JSON in place of an array type
default_property(array_element(0, "~w[~d]")).   % the first index, and a format
% Limits
default_property(max_case_depth(10)).
default_property(max_columns(1000)).

% dialect(?Name, ?Properties). These have no default:
%
%   title               the databases, for the header
%   constants           Name-Expression for each constant that a pattern may use
%   decimal_number      as `number`, with a 32-bit float read as the decimal that it prints as
%   seconds             as `number`, for a duration; `unsupported` if there is no such expression
%   is_unreadable       true for text that is no numeral and is present, if that is not an error
%   is_present          false for the text of a missing value: '', -, ?, NA, null, #N/A and the like
%   text_parsing        numbers and times may be text: `always`, or where SQLite is `detected`
%   timestamp           in UTC, without a zone
%   naive_timestamp     replaces it for a model that was trained on times without a zone
%   terminated_text     the text and `|`, where a comparison ignores trailing spaces
%   conditional_step_syntax     replaces step_syntax, so that the database skips conditional steps
%   final_clauses       the sections of templates/sql.txt that follow the FROM clause
%   default_collation   `ignores_case` if it does so when it compares the keys of related tables
%   max_steps           of a query
%   exact_text          replaces a `text` that keeps the collation, where that would matter
%   numeral_text        replaces a `text` that prints a float with an exponent or too few digits
%   ignores_case        true if the result of `text` has kept a collation that ignores case
dialect(portable,
        [ title('SQLite, DuckDB and PostgreSQL'),
          typed_float("CAST(@ AS FLOAT8)"), float_type('FLOAT8'),
          % SQLite takes the keyword TRUE for a column, if the table has one of that name.
          booleans("CAST(0 AS BOOLEAN)", "CAST(1 AS BOOLEAN)"),
          date_literal("'@'"), time_literal("'@'"), timestamp_literal("'@'"),
          % Only SQLite compares a number with a string without converting one of them.
          constants([ pydt_is_sqlite-"1 <> '1'",
                      pydt_infinity-"CAST(CASE WHEN 1 <> '1' THEN '1e999' ELSE 'inf' END AS FLOAT8)"
                    ]),
          % SQLite accepts the collation "C" only in a subquery, which is slow in DuckDB.
          text("@ || ''"), exact_text("(SELECT CAST(@ AS TEXT) COLLATE \"C\")"),
          ignores_case("@ || 'a' = @ || 'A'"),
          padding(json), trim_speed(slow),
          % NaN and text are greater than infinity.
          number("CASE WHEN @ <= pydt_infinity THEN @ + 0 END"),
          decimal_number("CASE WHEN @ > pydt_infinity THEN NULL WHEN pydt_is_sqlite THEN @ + 0 \c
                          ELSE CAST(@ || '' AS FLOAT8) END"),
          seconds(unsupported),
          is_present("substr(ltrim(@ || '', ' -.*_:/'), 1, 1) NOT IN ('', '?', '#', 'n', 'N')"),
          is_unreadable("@ > pydt_infinity AND \c
                         ltrim(substr(ltrim(@ || '', ' -.*_:/'), 1, 1), '?#nN') > ''"),
          text_parsing(detected),
          step_syntax(subquery(json)),
          array_brackets("'[", "]'"), array_element(0, "json(~w) ->> ~d"),
          final_clauses([avoid_jit, keep_row_order]), max_steps(450),
          max_columns(1600)
        ]).
dialect(sqlite,
        [ title('SQLite'),
          max_name_bytes(1000),
          booleans("0", "1"),
          date_literal("'@'"), time_literal("'@'"), timestamp_literal("'@'"),
          % A comparison with a REAL converts text that is a numeral.
          constants([pydt_infinity-"CAST(1e999 AS REAL)"]),
          text("@ || ''"),
          padding(code_points), trim_speed(slow),
          number("CASE WHEN @ <= pydt_infinity THEN @ + 0 END"),
          is_present("ltrim(@, ' -.*_:/') GLOB '[^?#nN]*'"),
          is_unreadable("@ > pydt_infinity AND ltrim(@, ' -.*_:/') GLOB '[^?#nN]*'"),
          text_parsing(always),
          step_syntax(subquery(json)),
          array_brackets("'[", "]'"), array_element(0, "~w ->> ~d"),
          max_columns(2000)
        ]).
dialect(duckdb,
        [ title('DuckDB'),
          max_name_bytes(1000), float_type('DOUBLE'),
          text("@::TEXT COLLATE \"C\""),
          % For each value, trim takes a time proportional to the length of its second argument.
          padding(json), trim("trim(@, if(@ ~ '^[ -~]*$', ' ', pydt_padding))"),
          number("CASE WHEN NOT isnan(@) THEN @ END"),
          decimal_number("NULLIF(CAST(CAST(@ AS TEXT) AS DOUBLE), 'NaN')"),
          seconds("epoch(CAST(NULLIF(CAST(@ AS TEXT), 'nan') AS INTERVAL))"),
          timestamp("CASE WHEN CAST(@ AS TEXT) ~ '^[-. *_:/]*([?#nN].*)?$' THEN NULL\n    \c
                     WHEN CAST(@ AS TEXT) ~ '^ *[0-9]{4}-[0-9]{2} *$' \c
                     THEN CAST(trim(CAST(@ AS TEXT)) || '-01' AS TIMESTAMP)\n    \c
                     WHEN CAST(@ AS TEXT) ~ '.*:.*[-+Z].*' THEN CAST(@ AS TIMESTAMPTZ) \c
                     AT TIME ZONE 'UTC' ELSE CAST(CAST(@ AS TEXT) AS TIMESTAMP) END"),
          time("CAST(CASE WHEN CAST(@ AS TEXT) ~ '^[-. *_:/]*([?#nN].*)?$' THEN NULL\n    \c
                WHEN CAST(@ AS TEXT) ~ '.*[-+Z].*' THEN CAST(@ AS TIMETZ) \c
                ELSE CAST(@ || 'Z' AS TIMETZ) END AT TIME ZONE 'UTC' AS TIME)"),
          step_syntax(chain('EXCLUDE')), conditional_step_syntax(numbered_subquery),
          array_element(1, "~w[~d]"), final_clauses([keep_row_order]), max_steps(450),
          max_columns(10_000)
        ]).
dialect(postgresql,
        [ title('PostgreSQL'),
          typed_float("CAST(@ AS FLOAT8)"), float_type('FLOAT8'),
          % An escape string does not depend on the setting standard_conforming_strings.
          string_escapes(backslash('E')),
          number("CASE WHEN @ <> CAST('NaN' AS FLOAT8) THEN @ END"),
          decimal_number("NULLIF(CAST(CAST(@ AS TEXT) AS FLOAT8), 'NaN')"),
          seconds("CAST(extract(epoch FROM CAST(NULLIF(CAST(@ AS TEXT), 'NaN') AS INTERVAL)) \c
                   AS FLOAT8)"),
          timestamp("CASE WHEN CAST(@ AS TEXT) ~ '^[-. *_:/]*([?#nN].*)?$' THEN NULL\n    \c
                     WHEN CAST(@ AS TEXT) ~ '^ *[0-9]{4}-[0-9]{2} *$' \c
                     THEN CAST(trim(CAST(@ AS TEXT)) || '-01' AS TIMESTAMP)\n    \c
                     WHEN CAST(@ AS TEXT) ~ ':.*[-+Z]' THEN CAST(@ AS TIMESTAMPTZ) \c
                     AT TIME ZONE 'UTC' ELSE CAST(CAST(@ AS TEXT) AS TIMESTAMP) END"),
          time("CAST(CASE WHEN CAST(@ AS TEXT) ~ '^[-. *_:/]*([?#nN].*)?$' THEN NULL\n    \c
                WHEN CAST(@ AS TEXT) ~ '[-+Z]' THEN CAST(@ AS TIMETZ) \c
                ELSE CAST(@ || 'Z' AS TIMETZ) END AT TIME ZONE 'UTC' AS TIME)"),
          step_syntax(subquery(lateral)), step_barrier("AS (", " OFFSET 0)"),
          final_clauses([avoid_jit]),
          array_brackets("ARRAY[", "]"), array_element(1, "~w[~d]"),
          max_columns(1600)
        ]).
dialect(mysql,
        [ title('MySQL and MariaDB'),
          identifier_quotes('`', '`'), name_characters(basic_plane),
          % A hexadecimal string does not depend on the mode NO_BACKSLASH_ESCAPES.
          string_escapes(hexadecimal), unicode_prefix('_utf8mb4'),
          float_type('DOUBLE'), integer_type('SIGNED'),
          % MySQL would read any other text as the number that it starts with.
          constants([ pydt_numeral-"'^ *[-+]?[0-9]*[.]?[0-9]+([eE][-+]?[0-9]+)? *$'",
                      pydt_readable-"'^ *[-+]?[0-9]*[.]?[0-9]+([eE][-+]?[0-9]+)? *$|\c
                                     ^[-. *_:/]*([?#nN]|$)'"
                    ]),
          text("@"), exact_text("CONVERT(@ USING utf8mb4) COLLATE utf8mb4_bin"),
          terminated_text("CONCAT(@, '|')"),
          padding(regex), trim("REGEXP_REPLACE(@, pydt_padding, '')"),
          trim_zeros("TRIM(TRAILING '0' FROM @)"),
          number("CASE WHEN @ REGEXP pydt_numeral THEN @ END"),
          decimal_number("CASE WHEN @ REGEXP pydt_numeral THEN CAST(CONCAT(@) AS DOUBLE) END"),
          seconds("CASE WHEN @ REGEXP pydt_numeral THEN CAST(CONCAT(@) AS DOUBLE) ELSE \c
                   TIMESTAMPDIFF(MICROSECOND, '2000-01-01', TIMESTAMP('2000-01-01', @)) / 1e6 END"),
          is_unreadable("@ NOT REGEXP pydt_readable"),
          timestamp("CAST(@ AS DATETIME(6))"), time("CAST(@ AS TIME(6))"),
          default_collation(ignores_case),
          step_syntax(join(json_table)),
          array_brackets("'[", "]'"), array_element(0, "JSON_EXTRACT(~w, '$[~d]')"),
          max_steps(59)                         % a join has up to 61 tables
        ]).
dialect(spark,
        [ title('Spark SQL'),
          identifier_quotes('`', '`'), max_name_bytes(255),
          string_escapes(backslash('')), variable_prefix('${'),
          timestamp_literal("TIMESTAMP_NTZ '@'"), time_literal("TIMESTAMP_NTZ '1970-01-01 @'"),
          float_type('DOUBLE'),
          text("CAST(@ AS STRING)"),
          numeral_text("CASE WHEN typeof(@) IN ('float', 'double') \c
                        THEN CAST(try_cast(CAST(@ AS STRING) AS DECIMAL(38, 18)) AS STRING) \c
                        ELSE CAST(@ AS STRING) END"),
          trim("btrim(@, pydt_padding)"),
          trim_zeros("TRIM(TRAILING '0' FROM @)"),
          number("CASE WHEN NOT isnan(@) THEN @ + 0 END"),
          decimal_number("nanvl(CAST(CAST(@ AS STRING) AS DOUBLE), NULL)"),
          seconds("CASE WHEN typeof(@) LIKE 'interval%' THEN CAST(CAST(CAST(@ AS STRING) \c
                   AS INTERVAL DAY TO SECOND) AS DECIMAL(38, 6)) \c
                   ELSE nanvl(CAST(CAST(@ AS STRING) AS DOUBLE), NULL) END"),
          timestamp("CASE WHEN typeof(@) = 'timestamp' THEN TIMESTAMP_NTZ '1970-01-01' + \c
                     INTERVAL '0.000001' SECOND * unix_micros(CAST(@ AS TIMESTAMP)) \c
                     ELSE CAST(@ AS TIMESTAMP_NTZ) END"),
          naive_timestamp("CAST(@ AS TIMESTAMP_NTZ)"),
          time("CAST('1970-01-01 ' || CAST(@ AS STRING) AS TIMESTAMP_NTZ)"),
          array_brackets("array(", ")"),
          max_columns(10_000)
        ]).
dialect(bigquery,
        [ title('BigQuery'),
          identifier_quotes('`', '`'), identifier_escapes(backslash), max_name_bytes(300),
          input_prefix('__'),                   % _file_, _table_ and others are reserved
          name_characters(except('!"$()*,./;?@[\\]^`{}~')),
          string_escapes(backslash('')),
          timestamp_literal("DATETIME '@'"),
          float_type('FLOAT64'), integer_type('INT64'),
          text("COLLATE(CAST(@ AS STRING), '')"),
          number("CASE WHEN NOT IS_NAN(@) THEN @ END"),
          timestamp("CAST(@ AS DATETIME)"),
          array_element(0, "~w[OFFSET(~d)]"),
          max_columns(10_000)
        ]).
dialect(snowflake,
        [ title('Snowflake'),
          typed_float("CAST(@ AS FLOAT8)"),
          max_name_bytes(255),
          string_escapes(backslash('')),
          timestamp_literal("CAST('@' AS TIMESTAMP_NTZ)"),
          float_type('DOUBLE'),
          text("COLLATE(CAST(@ AS VARCHAR), '')"),
          number("CASE WHEN CAST(@ AS DOUBLE) <> CAST('NaN' AS DOUBLE) THEN @ END"),
          timestamp("TO_TIMESTAMP_NTZ(DATE_PART(EPOCH_MICROSECOND, @), 6)"),
          naive_timestamp("CAST(@ AS TIMESTAMP_NTZ)"),
          step_syntax(chain('EXCLUDE'))
        ]).
dialect(sqlserver,
        [ title('SQL Server'),
          identifier_quotes('[', ']'), max_name_bytes(128),
          string_escapes(concatenation), unicode_prefix('N'), variable_prefix('$('),
          booleans("CAST(0 AS BIT)", "CAST(1 AS BIT)"),
          date_literal("CAST('@' AS DATE)"), time_literal("CAST('@' AS TIME)"),
          timestamp_literal("CAST('@' AS DATETIME2)"),
          float_type('FLOAT'),
          text("CAST(@ AS NVARCHAR(4000)) COLLATE Latin1_General_100_BIN2"),
          numeral_text("CASE WHEN SQL_VARIANT_PROPERTY(@, 'BaseType') = 'float' \c
                        THEN FORMAT(CAST(@ AS FLOAT), 'R', 'en-US') \c
                        ELSE CAST(@ AS NVARCHAR(4000)) END COLLATE Latin1_General_100_BIN2"),
          category("@ COLLATE Latin1_General_100_BIN2"),
          terminated_text("@ + '|'"),
          trim("TRIM(pydt_padding FROM @)"),
          decimal_number("CASE WHEN SQL_VARIANT_PROPERTY(@, 'BaseType') = 'real' \c
                          THEN CAST(FORMAT(@, 'R', 'en-US') AS FLOAT) ELSE @ END"),
          timestamp("CAST(SWITCHOFFSET(CAST(@ AS DATETIMEOFFSET), '+00:00') AS DATETIME2)"),
          default_collation(ignores_case),
          step_syntax(join(cross_apply)),
          array_brackets("'[", "]'"), array_element(0, "JSON_VALUE(~w, '$[~d]')"),
          max_columns(4096)
        ]).

%!  dialect_names(-Names:list(atom)) is det.
%   Names are the values of the option `dialect`: every dialect but the default.
dialect_names(Names) :-
    findall(Name, dialect(Name, _), [_Default|Names]).

%!  dialect_property(+Dialect, ?Property:compound) is semidet.
%   Property is in the row of Dialect, or else is the default.
dialect_property(Dialect, Property) :-
    functor(Property, Name, Arity),
    functor(Found, Name, Arity),
    list_properties(Dialect, Properties),
    (   memberchk(Found, Properties) -> true ; default_property(Found) ),
    Property = Found.

list_properties(properties(Own), Properties) => Properties = Own.
list_properties(Name, Properties) => dialect(Name, Properties).

%!  override_dialect(+Overrides:list, +Dialect0, -Dialect) is det.
%   Dialect has the properties Overrides, and otherwise those of Dialect0.
override_dialect(Overrides, Dialect0, properties(Properties)) :-
    list_properties(Dialect0, Inherited),
    append(Overrides, Inherited, Properties).

%!  fill_dialect_pattern(+Dialect, +Names, +Argument:text, -Text:string) is semidet.
%   Text is the pattern of the first of Names that Dialect has, for Argument. Names is a list of
%   property names, or a single one.
fill_dialect_pattern(Dialect, Names, Argument, Text) :-
    once(( ( is_list(Names) -> member(Name, Names) ; Name = Names ),
           Property =.. [Name, Pattern],
           dialect_property(Dialect, Property) )),
    fill_pattern(Pattern, Argument, Text).

%!  fill_pattern(+Pattern:string, +Argument:text, -Text:string) is det.
fill_pattern(Pattern, Argument, Text) :-
    atomic_list_concat(Pieces, @, Pattern),
    atomic_list_concat(Pieces, Argument, Filled),
    atom_string(Filled, Text).
