:- module(pydt_python_backend, [write_python/2]).
:- set_module(base(pydt_prelude)).
:- set_prolog_flag(optimise, true).
:- use_module('../../data/schema').
:- use_module('../../model/condition', [outcome_values/2]).
:- use_module('../blocks').
:- use_module('../program').
:- use_module('../template').
:- use_module(python_guards).
:- use_module(python_readers).
:- use_module(python_syntax).
:- use_module(python_trees).

/** <module> Rendering a program as a Python module

Each root is a function. In a tree with fractional missing values, a missing value raises KeyError,
and a table of the branches and their fractions is then used instead.
*/

%!  write_python(+Program, +Options:dict) is det.
%   The option `name` names the generated function.
write_python(Program, Options) :-
    Name = Options.name,
    must_be_function_name(Name),
    program_inputs(Program, Inputs),
    write_section(python, header, []),
    program_description(Program, Description),
    write_comment("# ", Description),
    (   Inputs == [] -> true ; format("#~n") ),
    write_legend("#   ", json_string, value_literal, [timestamp-"a datetime"], Inputs),
    program_task(Program, Task),
    write_section(python, Task/docstring, [name-Name]),
    program_aggregation(Program, Aggregation),
    format("import datetime as _dt~n"),
    (   program_combiner(Program, sum(_, _, Link)), Link \== identity
    ->  format("import math as _math~n")
    ;   true
    ),
    format("import re as _re~n~n"),
    write_class_list(Program),
    write_section(python, Task/Aggregation/predict, [name-Name]),
    write_section(python, Aggregation/leaf, [name-Name]),
    write_guard_function(Program),
    forall(program_comment_section(Program, Section), write_section(python, Section, [])),
    write_roots(Aggregation, Program),
    write_readers(Inputs),
    (   Task == classification, Aggregation \== sum -> write_output_table(Program) ; true ),
    (   Aggregation == vote -> write_split_table(Program) ; true ).

must_be_function_name(Name) :-
    must_be_identifier(Name),
    (   reserved_names(Text), atomic_list_concat(Reserved, ' ', Text), memberchk(Name, Reserved)
    ->  throw_error(option, domain_error(function_name, Name),
                    "name cannot be ~w, which is a Python keyword or built-in", [Name])
    ;   true
    ).

% The keywords, and the built-in functions that the generated module calls.
reserved_names("and as assert async await break class continue def del elif else except finally \c
                for from global if import in is lambda nonlocal not or pass raise return try \c
                while with yield abs bytes dict enumerate float getattr hasattr int isinstance \c
                len max min next reversed round set str sum type zip").

write_class_list(Program) :-
    program_target(Program, Target),
    (   attribute_values(Target, Classes)
    ->  maplist(value_literal(Target), Classes, Labels),
        write_list(0, "CLASSES = [", Labels, "]"),
        nl
    ;   true
    ).

% Writes the functions for the roots of Program, and those that aggregate their leaves.
write_roots(single_leaf, Program) :-
    program_root(Program, Root),
    program_target(Program, Target),
    program_missing_values(Program, Strategy),
    write_tree_functions('_find_leaf', Root, label(Target), Strategy),
    (   program_linear_output(Program, _) -> write_section(python, linear/functions, []) ; true ).
write_roots(vote, Program) :-
    write_roots(single_leaf, Program),
    write_section(python, vote/functions, []),
    write_decision_functions(Program).
write_roots(sum, Program) :-
    program_blocks(Program, Blocks),
    maplist(write_block, Blocks, Functions),
    program_combiner(Program, sum(Intercepts, Divisor, Link)),
    format("~n~n"),
    write_list(0, "_TREES = [", Functions, "]"),
    write_list(0, "_INTERCEPTS = [", Intercepts, "]"),
    write_section(python, sum/functions, [divisor-Divisor]),
    write_section(python, Link/link, []),
    write_output_function(Program, Link),
    program_min_exponent(Program, Min),
    (   Link == identity -> true ; write_section(python, softmax, [min_exponent-Min]) ),
    (   program_task(Program, classification) -> write_decision_functions(Program) ; true ).

write_output_function(Program, Link) :-
    program_adjustment(Program, Adjustment),
    (   Adjustment == mask -> Section = Link/mask/output ; Section = Adjustment/output ),
    write_section(python, Section, []),
    (   Adjustment == transfer
    ->  program_target(Program, Target),
        program_median_order(Program, Order),
        maplist(value_literal(Target), Order, Labels),
        write_list(0, "_MEDIAN_ORDER = [", Labels, "]")
    ;   true
    ).

write_block(block(Number, Title, Node), Function) :-
    format("~n~n# ~s~n", [Title]),
    atom_concat('_tree_', Number, Function),
    write_tree_functions(Function, Node, points, branch).

write_decision_functions(Program) :-
    program_tie_tolerance(Program, Tolerance),
    tolerance_text(Tolerance, ToleranceText),
    write_section(python, select_class, [tolerance-ToleranceText]),
    program_coefficients(Program, Coefficients),
    (   Coefficients == []
    ->  write_section(python, most_probable/scores, [])
    ;   write_section(python, min_cost/scores, []),
        forall(member(Terms, Coefficients),
               ( maplist(format_score_term, Terms, Tuples), write_list(4, "[", Tuples, "],") )),
        format("]~n")
    ).

format_score_term(Index-Factor, Tuple) :-
    enclose_items("(", [Index, Factor], ")", Tuple).

write_output_table(Program) :-
    write_section(python, output_table, []),
    forall(program_node(Program, leaf(_, Number-_, Output, _)),
           ( atom_concat(Number, ': [', Open), write_list(4, Open, Output, "],") )),
    format("}~n").

write_split_table(Program) :-
    write_section(python, split_table, []),
    forall(program_node(Program, split(Attribute, Number-_, Branches)),
           ( name_literal(Attribute, Key),
             maplist(branch_literal(Attribute), Branches, Tuples),
             atomics_to_string([Number, ": (", Key, ", ["], Open),
             write_list(4, Open, Tuples, "]),") )),
    format("}~n").

branch_literal(Attribute, branch(Outcome, Fraction, Child), Tuple) :-
    (   outcome_values(Outcome, Values) -> set_literal(Attribute, Values, Test)
    ;   Outcome = at_most(Threshold) -> value_literal(Attribute, Threshold, Test)
    ;   Test = "None"
    ),
    node_number(Child, Number),
    (   Child = split(_, _, _) -> Reference = Number ; Reference is -Number ),
    enclose_items("(", [Test, Fraction, Reference], ")", Tuple).
