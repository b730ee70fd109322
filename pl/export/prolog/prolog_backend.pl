:- module(pydt_prolog_backend, [write_prolog/2, write_category_key_clauses/1]).
:- set_module(base(pydt_prelude)).
:- use_module('../../data/categories').
:- use_module('../../data/schema').
:- use_module('../../data/value').
:- use_module('../blocks').
:- use_module('../iso_syntax').
:- use_module('../program').
:- use_module('../template').
:- use_module(prolog_facts).
:- use_module(prolog_goals).
:- use_module(prolog_guards).
:- use_module(prolog_queries).
:- use_module(prolog_rules).
:- use_module(prolog_trees).

/** <module> Rendering a program as an ISO Prolog file

The rules, one for each leaf, come first. They predict every row or, with fractional missing values,
every row that has the values they test. A sum has a predicate for each root instead. The predicates
that aggregate the leaves, query the model and read an instance follow, and then the facts.
*/

%!  write_prolog(+Program, +Options:dict) is det.
%   The name of every generated predicate starts with the option `name`.
write_prolog(Program, Options) :-
    Prefix = Options.name,
    must_be_predicate_name(Prefix, 2),
    program_target(Program, Target),
    program_inputs(Program, Inputs),
    program_unused_columns(Program, Unused),
    write_encoding([Target, Inputs, Unused]),
    write_header(Program, Prefix),
    create_goal_context(Program, Prefix, Context),
    write_roots(Program, Context),
    write_guard_clauses(Program, Context),
    assign_input_readers(Program, Readers),
    write_prediction_clauses(Program, Prefix),
    write_query_clauses(Program, Prefix),
    write_reader_clauses(Program, Readers, Prefix),
    write_facts(Program, Readers, Context).

write_header(Program, Prefix) :-
    program_description(Program, Description),
    write_comment("% ", Description),
    program_task(Program, Task),
    write_section(prolog, Task/header, [name-Prefix]),
    (   program_aggregation(Program, sum)
    ->  Subject = trees,
        write_section(prolog, tree_header, [name-Prefix])
    ;   Subject = rules,
        write_section(prolog, Task/rule_header, [name-Prefix])
    ),
    write_section(prolog, instance_header, []),
    program_inputs(Program, Inputs),
    (   Inputs == [] -> true ; format("%~n% The ~w test these attributes:~n%~n", [Subject]) ),
    write_legend("%   ", iso_text, format_value,
                 [ date-"date(Y, M, D)", time-"time(H, Min, S)",
                   timestamp-"date_time(Y, M, D, H, Min, S), in UTC" ], Inputs),
    forall(program_comment_section(Program, Section), write_section(prolog, Section, [])).

format_value(Attribute, Encoded, Text) :-
    decode_attribute_value(Attribute, Encoded, Term),
    iso_text(Term, Text).

write_roots(Program, Context) :-
    context_prefix(Context, Prefix),
    (   program_root(Program, Root)
    ->  write_section(prolog, rule_declaration, [name-Prefix]),
        program_target(Program, Target),
        write_rules(Root, Target, Context)
    ;   program_blocks(Program, Blocks),
        maplist(write_tree_predicates(Context), Blocks, Names),
        program_combiner(Program, sum(Intercepts, Divisor, _)),
        nl,
        maplist(write_fact(Prefix), [intercepts(Intercepts), divisor(Divisor)]),
        format("~w_trees([~n~@]).~n", [Prefix, write_wrapped_items(Names, 4)])
    ).

% Readers has Name-Reader for each input, where the template section Reader/reader converts its
% values. Near 2^53 a float no longer holds every integer, so a larger bound needs large_number.
assign_input_readers(Program, Readers) :-
    findall(Name,
            ( program_condition(Program, Attribute, Outcome),
              outcome_comparison(Attribute, Outcome, _, Bound),
              abs(Bound) > 9.0e15,
              attribute_name(Attribute, Name) ),
            LargeNames),
    program_inputs(Program, Inputs),
    maplist(assign_input_reader(LargeNames), Inputs, Readers).

assign_input_reader(LargeNames, attribute(Name, Type, Domain, _), Name-Reader) :-
    (   Domain = values(_) -> Reader = category
    ;   memberchk(Type, [date, time, timestamp]) -> Reader = Type
    ;   memberchk(Name, LargeNames) -> Reader = large_number
    ;   Reader = number
    ).

% Writes the predicates that predict from the rules or the trees.
write_prediction_clauses(Program, Prefix) :-
    program_task(Program, Task),
    program_aggregation(Program, Aggregation),
    write_section(prolog, Task/Aggregation/predict, [name-Prefix]),
    write_section(prolog, Aggregation/leaf, [name-Prefix]),
    (   program_combiner(Program, sum(_, _, Link))
    ->  write_section(prolog, sum/clauses, [name-Prefix]),
        write_adjustment_clauses(Program, Link, Prefix),
        write_section(prolog, Link/link, [name-Prefix]),
        program_min_exponent(Program, Min),
        (   Link == identity
        ->  true
        ;   write_section(prolog, softmax, [name-Prefix, min_exponent-Min])
        )
    ;   program_linear_output(Program, _)
    ->  write_section(prolog, linear/clauses, [name-Prefix])
    ;   true
    ),
    (   Task == classification -> write_class_clauses(Program, Aggregation, Prefix) ; true ).

% Writes the predicates that apply the Link and any guards to the totals of the trees.
write_adjustment_clauses(Program, Link, Prefix) :-
    program_adjustment(Program, Adjustment),
    forall(adjustment_section(Adjustment, Link, Section),
           write_section(prolog, Section, [name-Prefix])),
    (   Adjustment == transfer
    ->  program_target(Program, Target),
        program_median_order(Program, Encoded),
        maplist(decode_attribute_value(Target), Encoded, Order),
        write_fact(Prefix, median_order(Order))
    ;   true
    ).

adjustment_section(Adjustment, _, forbidden) :-
    memberchk(Adjustment, [mask, transfer]).
adjustment_section(Adjustment, Link, Section) :-
    (   Adjustment \== mask -> Section = Adjustment/adjust
    ;   Link == logistic -> Section = logistic/mask/adjust
    ;   member(Section, [mask/adjust, Link/renormalize])
    ).

write_class_clauses(Program, Aggregation, Prefix) :-
    (   Aggregation == single_leaf -> true ; write_decision_clauses(Program, Prefix) ),
    (   Aggregation == sum -> true ; write_section(prolog, outputs, [name-Prefix]) ),
    write_section(prolog, class_pairs, [name-Prefix]).

write_decision_clauses(Program, Prefix) :-
    program_tie_tolerance(Program, Tolerance),
    write_section(prolog, select_class, [name-Prefix, tolerance-Tolerance]),
    program_coefficients(Program, Coefficients),
    (   Coefficients == []
    ->  write_section(prolog, most_probable/scores, [name-Prefix])
    ;   write_section(prolog, min_cost/scores, [name-Prefix]),
        forall(member(Terms, Coefficients), write_fact(Prefix, coefficients(Terms)))
    ).

% Writes the predicates that read an instance.
write_reader_clauses(Program, Readers, Prefix) :-
    write_section(prolog, read_instance, [name-Prefix]),
    (   needs_missing_tests(Program)
    ->  write_section(prolog, missing_tests, [name-Prefix])
    ;   true
    ),
    pairs_values(Readers, Repeated),
    (   Repeated == [] -> Used = [number] ; sort(Repeated, Used) ),
    forall(member(Reader, Used), write_section(prolog, Reader/reader, [name-Prefix])),
    (   memberchk(category, Used) -> write_category_key_clauses(Prefix) ; true ).

%!  write_category_key_clauses(+Prefix:atom) is det.
%   Defines Prefix_key(+Input, -Key), which enumerates the texts under which Input is looked up.
write_category_key_clauses(Prefix) :-
    padding_codes(Codes),
    with_output_to(string(Padding), write_wrapped_items(Codes, 8)),
    write_section(prolog, category_keys, [name-Prefix, padding-Padding]).

needs_missing_tests(Program) :-
    (   program_root(Program, first_match(Rules)),
        member(Conditions-_, Rules),
        member(_-Outcome, Conditions),
        memberchk(Outcome, [is_missing, not_missing, or_missing(_)])
    ->  true
    ;   program_missing_values(Program, branch)
    ).
