:- module(pydt_sql_sum, [compile_sum/5]).
:- set_module(base(pydt_prelude)).
:- set_prolog_flag(optimise, true).
:- use_module('../../data/schema').
:- use_module('../../model/condition_text', [display_value/3]).
:- use_module('../blocks').
:- use_module('../code_text', [list_chunk/3]).
:- use_module('../program').
:- use_module(sql_case).
:- use_module(sql_class).
:- use_module(sql_dialect).
:- use_module(sql_guards).
:- use_module(sql_layout).
:- use_module(sql_link).
:- use_module(sql_steps).
:- use_module(sql_syntax).

/** <module> Adding the points of many trees, in SQL

Each tree has a CASE column for each raw score to which it adds. Databases limit the columns of a
SELECT and the depth of an expression, so the trees are in *batches*: one step has a batch's
columns, and the next adds them to the running totals. Points are integers, so any order is exact.
*/

% A batch has the usual number of trees, unless that makes more than the usual number of batches.
usual_batch_size(100).
usual_batch_count(20).
% SQLite and DuckDB allow 1,000 levels in an expression.
max_batch_size(400).
% The columns of a batch's SELECT that are left for unused values and for the table's own.
reserved_column_count(100).

%!  compile_sum(+Dialect, +Program, +Requested:list(pair), -Steps:list, -Results:list) is det.
%   As compile_query/5 of sql_backend.pl, for a Program whose combiner is a sum.
compile_sum(Dialect, Program, Requested, Steps, Results) :-
    phrase(( add_trees(Dialect, Program, Totals),
             compute_scores(Dialect, Program, Totals, Scores),
             compute_outputs(Dialect, Program, Requested, Totals-Scores, Outputs) ),
           Steps),
    program_roots(Program, Roots),
    findall(Column,
            ( nth1(Number, Roots, Root),
              memberchk(Name-leaf(Number), Requested),
              format_case(Dialect, branch, Root, id, Lines),
              Column = column(Name, integer, Lines) ),
            Ids),
    append(Outputs, Ids, Results).

% Outputs has a column for each of the Requested results but the leaf ids.
compute_outputs(Dialect, Program, Requested, Totals-Scores, Outputs) -->
    evaluate_guards(Dialect, Program),
    (   { memberchk(Name-value, Requested) }
    ->  { Scores = [Score],
          format_clamped_score(Program, Score, Lines),
          Outputs = [column(Name, float, Lines)] }
    ;   { memberchk(Name-label(_), Requested) },
        compute_probabilities(Dialect, Program, Totals-Scores, Probabilities),
        select_class(Dialect, Program, Name, Probabilities, Label),
        { findall(column(Column, float, [Probability]),
                  ( member(Column-probability(Index), Requested),
                    nth0(Index, Probabilities, Probability) ),
                  Columns),
          Outputs = [Label|Columns] }
    ).

% Totals has an expression for each raw score: its intercept plus the points of every tree.
add_trees(Dialect, Program, Totals) -->
    { program_combiner(Program, sum(Intercepts, _, _)),
      sql_type(Dialect, integer, Integer),
      % A sum of 32-bit integers could overflow, so it starts from a 64-bit one.
      findall(Start,
              ( member(Intercept, Intercepts),
                format(string(Start), "CAST(~d AS ~w)", [Intercept, Integer]) ),
              Starts),
      describe_scores(Program, Intercepts, Descriptions),
      program_blocks(Program, Blocks),
      select_batch_size(Dialect, Program, BatchSize),
      findall(Batch, list_chunk(Blocks, BatchSize, Batch), Batches) },
    add_batches(Batches, Dialect-Descriptions, 1, Starts, Totals).

% Descriptions has score(Index, NameSuffix, TitleSuffix) for each raw score.
describe_scores(_, [_], Descriptions) =>
    Descriptions = [score(0, '', "")].
describe_scores(Program, _, Descriptions) =>
    program_target(Program, Target),
    attribute_values(Target, Classes),
    foldl(describe_class_score(Target), Classes, Descriptions, 0, _).

describe_class_score(Target, Class, score(Index, NameSuffix, TitleSuffix), Index, Number) :-
    Number is Index + 1,
    atom_concat('_', Number, NameSuffix),
    display_value(Target, Class, Text),
    string_concat(", class ", Text, TitleSuffix).

select_batch_size(Dialect, Program, BatchSize) :-
    program_roots(Program, Roots),
    program_inputs(Program, Inputs),
    program_combiner(Program, sum(Intercepts, _, _)),
    maplist(length, [Roots, Inputs, Intercepts], [TreeCount, InputCount, ScoreCount]),
    usual_batch_size(UsualSize),
    usual_batch_count(UsualCount),
    max_batch_size(MaxSize),
    Size is min(MaxSize, max(UsualSize, ceiling(TreeCount / UsualCount))),
    dialect_property(Dialect, max_columns(MaxColumns)),
    reserved_column_count(Reserved),
    BatchSize is max(1, min(Size, (MaxColumns - Reserved - InputCount) // ScoreCount - 1)).

add_batches([], _, _, Totals, Totals) --> [].
add_batches([Blocks|Batches], Dialect-Descriptions, Number, Totals0, Totals) -->
    { findall(Index-Column,
              ( member(Block, Blocks),
                member(score(Index, NameSuffix, TitleSuffix), Descriptions),
                create_tree_column(Dialect, Block, score(Index, NameSuffix, TitleSuffix), Column) ),
              Pairs),
      pairs_values(Pairs, Trees),
      maplist(format_total(Pairs), Descriptions, Totals0, Sums),
      (   Batches == [] -> Stem = total ; atom_concat(subtotal_, Number, Stem) ),
      create_numbered_columns(Stem, integer, Sums, Totals1, Columns),
      maplist(atom_concat, [pydt_batch_, pydt_sum_], [Number, Number], [BatchName, SumName]),
      Next is Number + 1 },
    (   { Trees == [] } -> [] ; [step(BatchName, [], Trees)] ),
    [step(SumName, [], Columns)],
    add_batches(Batches, Dialect-Descriptions, Next, Totals1, Totals).

% Fails if the block always gives 0 points for this raw score.
create_tree_column(Dialect, block(Number, Title, Node), score(Index, NameSuffix, TitleSuffix),
                   column(Name, integer, [Comment|Lines])) :-
    format_case(Dialect, branch, Node, points(Index), Lines),
    Lines \== ["0"],
    atomic_list_concat([pydt_tree_, Number, NameSuffix], Name),
    string_concat(Title, TitleSuffix, Text),
    format_comment(Dialect, Text, Comment).

format_total(Pairs, score(Index, _, _), Previous, Lines) :-
    findall(Name, member(Index-column(Name, _, _), Pairs), Names),
    wrap_sum([Previous|Names], Lines).

compute_scores(Dialect, Program, Totals, Scores) -->
    { program_combiner(Program, sum(_, Divisor, _)),
      sql_float(Divisor, Literal),
      sql_type(Dialect, float, Float),
      findall([Quotient],
              ( member(Total, Totals),
                format(string(Quotient), "CAST(~w AS ~w) / ~s", [Total, Float, Literal]) ),
              Quotients),
      create_numbered_columns(score, float, Quotients, Scores, Columns) },
    [ step(pydt_scores,
           ["A raw score is its intercept plus the points of every tree, over the divisor."],
           Columns) ].
