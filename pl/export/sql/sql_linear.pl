:- module(pydt_sql_linear, [compile_linear_tree/5]).
:- set_module(base(pydt_prelude)).
:- use_module('../code_text').
:- use_module('../program').
:- use_module(sql_case).
:- use_module(sql_layout).
:- use_module(sql_limits).
:- use_module(sql_syntax).

/** <module> A tree with linear leaves, in SQL

One CASE finds the leaf, a second evaluates its equation, and a third clamps the result.
*/

% SQLite and DuckDB allow 1,000 levels in an expression, and parentheses would change the rounding.
max_linear_terms(200).

%!  compile_linear_tree(+Dialect, +Program, +Requested:list(pair), -Steps, -Results) is det.
%   As compile_query/5 of sql_backend.pl, for a Program that has a linear output.
compile_linear_tree(Dialect, Program, Requested, Steps, Results) :-
    program_root(Program, Root),
    format_case(Dialect, branch, Root, id, Case),
    findall(Id-Output, program_node(Program, leaf(_, Id-_, Output, _)), Outputs),
    maplist(format_equation_arm(Dialect), Outputs, Arms),
    append([["CASE pydt_leaf"]|Arms], Opening),
    append(Opening, ["END"], Equations),
    Steps = [ step(pydt_tree, [], [column(pydt_leaf, integer, Case)]),
              step(pydt_equations,
                   [ "An equation clamps each value that it uses to a range. A test of abs() \c
                      only prevents an underflow." ],
                   [column(pydt_total, float, Equations)]) ],
    maplist(create_result(Outputs), Requested, Results).

create_result(_, Name-leaf(_), Column) =>
    Column = column(Name, integer, ["pydt_leaf"]).
create_result(Outputs, Name-value, Column) =>
    findall(Line, ( member(Output, Outputs), format_clamp_arm(Output, Line) ), Arms, Closing),
    Closing = ["  ELSE pydt_total", "END"],
    Column = column(Name, float, ["CASE  -- each leaf clamps its total to a range"|Arms]).

format_clamp_arm(Id-linear(_, _, Low-High), Line) :-
    member(Operator-Bound, [(<)-Low, (>)-High]),
    sql_float(Bound, Literal),
    format(string(Line), "  WHEN pydt_leaf = ~d AND pydt_total ~w ~s THEN ~s",
           [Id, Operator, Literal, Literal]).

% The terms are added to the intercept from left to right, in floats.
format_equation_arm(Dialect, Id-Output, [First|Lines]) :-
    (   Output = linear(Intercept, Terms, _) -> true ; Output-Terms = [Intercept]-[] ),
    length(Terms, TermCount),
    max_linear_terms(Max),
    must_fit_sql_limit(TermCount, Max, "terms of a linear leaf"),
    sql_float(Intercept, Literal),
    sql_type(Dialect, float, Float),
    format(string(First), "  WHEN ~d THEN CAST(~s AS ~w)", [Id, Literal, Float]),
    maplist(format_term(Dialect), Terms, Blocks),
    append(Blocks, Lines).

format_term(Dialect, Term, Lines) :-
    list_factor_fragments(Term, Dialect, [First|Others]),
    format_linear_term(sql_float, use_fragment(First), Term, Product),
    wrap_fragments(4, [Product|Others], Lines).

use_fragment(Fragment, _, Fragment).

list_factor_fragments(indicator(Condition, _), Dialect, Fragments) :-
    format_indicator(Dialect, [Condition], Fragments).
list_factor_fragments(slope(Attribute, Coefficient, Min-Max, Fill), Dialect, Fragments) :-
    input_column(Dialect, Attribute, X),
    maplist(flush_underflow(Coefficient), [Fill, Min, Max], Numbers),
    maplist(sql_float, [Min, Max|Numbers], [Low, High, IfMissing, IfLow, IfHigh]),
    underflow_limit(Coefficient, Limit),
    (   Limit > 0, Min =< Limit, Max >= -Limit
    ->  Guards = [["WHEN abs(", X, ") <= ", Limit, " THEN 0"]]
    ;   Guards = []
    ),
    sql_type(Dialect, float, Float),
    append([ [ ["CASE WHEN ", X, " IS NULL THEN ", IfMissing],
               ["WHEN ", X, " < ", Low, " THEN ", IfLow],
               ["WHEN ", X, " > ", High, " THEN ", IfHigh] ],
             Guards,
             [["ELSE CAST(", X, " AS ", Float, ") END"]] ], Parts),
    maplist(atomics_to_string, Parts, Fragments).

flush_underflow(Coefficient, Number, Flushed) :-
    (   Coefficient*Number =:= 0 -> Flushed = 0.0 ; Flushed = Number ).

% PostgreSQL raises an error if a product of nonzero floats rounds to 0. Limit is the largest float
% for which Coefficient*Limit does, that is, for which it is at most half of the smallest float.
underflow_limit(Coefficient, Limit) :-
    (   Coefficient =:= 0
    ->  Limit = 0.0
    ;   Multiple is floor(1 rdiv (2*rational(abs(Coefficient)))),   % of the smallest float
        Shift is max(0, msb(Multiple \/ 1) - 52),                   % a float has 53 bits
        Limit is (Multiple >> Shift) * 2.0**(Shift - 1074)
    ).
