:- module(pydt_sql_tree, [compile_tree/5, describe_element/4]).
:- set_module(base(pydt_prelude)).
:- use_module('../program').
:- use_module(sql_case).
:- use_module(sql_layout).
:- use_module(sql_syntax).

/** <module> A tree or a rule list in which each row reaches one constant leaf, in SQL

It is one CASE, which gives the only result, or else an array of the results.
*/

%!  compile_tree(+Dialect, +Program, +Requested:list(pair), -Steps:list, -Results) is det.
%   As compile_query/5 of sql_backend.pl, for a Program with one root and constant leaves.
compile_tree(Dialect, Program, Requested, [], Results) :-
    program_root(Program, Root),
    (   Requested = [Name-label(Target)]
    ->  format_case(Dialect, branch, Root, label(Target), Lines),
        Results = [column(Name, text, Lines)]
    ;   ( Requested = [_] ; program_inputs(Program, []) )     % an array would need a step
    ->  maplist(create_result_column(Dialect, Root), Requested, Results)
    ;   maplist(describe_element(Dialect), Requested, Elements, Columns),
        format_case(Dialect, branch, Root, array(Elements), Lines),
        Results = array(Lines, Columns)
    ).

create_result_column(Dialect, Root, Requested, column(Name, Type, Lines)) :-
    describe_element(Dialect, Requested, Element, Name-Type),
    format_case(Dialect, branch, Root, Element, Case),
    (   Type == float
    ->  sql_type(Dialect, float, Float),
        atomics_to_string([" AS ", Float, ")"], Suffix),
        enclose_lines("CAST(", Case, Suffix, Lines)
    ;   Lines = Case
    ).

%!  describe_element(+Dialect, +Requested:pair, -Element, -Column:pair) is det.
%   A leaf's array has Element (sql_case.pl) for the Requested result. Column is its Name-Type.
describe_element(Dialect, Name-label(Target), Element, Column) =>
    list_label_literals(Dialect, Target, Literals),
    Element-Column = class(Target)-(Name-labels(Literals)).
describe_element(_, Name-leaf(_), Element, Column) =>
    Element-Column = id-(Name-integer).
describe_element(_, Name-Result, Element, Column) =>
    Element-Column = Result-(Name-float).
