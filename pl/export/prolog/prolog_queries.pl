:- module(pydt_prolog_queries, [write_query_clauses/2]).
:- set_module(base(pydt_prelude)).
:- use_module('../program').
:- use_module('../template').

/** <module> NAME_ask/2 and NAME_conditions/3 of an exported Prolog file

Neither repeats the model. The first traverses it with a partial row, which throws at a value that
has no answer yet. That must never happen inside findall/3, where GNU Prolog would pass the
solutions so far to the caller's findall/3. The second reads the clauses of NAME_rule/3, so
templates/prolog_queries.txt depends on the goals that prolog_goals.pl writes.
*/

%!  write_query_clauses(+Program, +Prefix:atom) is det.
write_query_clauses(Program, Prefix) :-
    forall(query_section(Program, Section), write_section(prolog_queries, Section, [name-Prefix])).

query_section(_, ask).
query_section(Program, Variant/traverse) :-
    (   program_guards(Program, []) -> program_aggregation(Program, Variant) ; Variant = guarded ).
query_section(Program, Section) :-
    (   program_aggregation(Program, sum)
    ->  Section = sum/conditions
    ;   program_root(Program, first_match([_, _|_]))
    ->  member(Section, [rule_list/conditions, rule_tests, regions])
    ;   member(Section, [tree/conditions, rule_tests])
    ).
