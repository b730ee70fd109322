% An expert system that diagnoses house plants: swipl examples/plant_doctor.pl
%
% It learns rules from cases, and exports them. The consultation then uses only the exported file.

:- use_module('../pl/pydt').
:- use_module(plant_cases).

:- initialization(main, main).

:- dynamic answer/2.                    % Attribute, Value; Value is `unknown` if the user said so

main :-
    load_rules,
    format("Answer each question, or type `unknown` or `why`.~n"),
    plant_ask(ask_user, Diagnosis),
    format("Diagnosis: ~w.~n", [Diagnosis]),
    (   read_reply('Explain how', [yes, no], yes) -> explain_diagnosis ; true ).

load_rules :-
    dt_learn(plant_cases, Model),
    with_output_to(string(Source), dt_export(Model, prolog, [name(plant)])),
    setup_call_cleanup(open_string(Source, In), load_files(plant_rules, [stream(In)]), close(In)).

question(soil, 'How does the soil feel').
question(leaves, 'How do the leaves look').
question(days_unwatered, 'How many days ago was it watered').
question(webs, 'Are there fine webs under the leaves').
question(light, 'What light does it get').

% The callback of plant_ask/2.
ask_user(Attribute, Value) :-
    question(Attribute, Question),
    findall(Category, plant_value(Attribute, Category), Categories),
    read_reply(Question, Categories, Reply),
    (   Reply == why
    ->  explain_question(Attribute),
        ask_user(Attribute, Value)
    ;   is_valid_reply(Reply, Categories)
    ->  assertz(answer(Attribute, Reply)),
        Value = Reply
    ;   format("  `~w` is not a possible answer.~n", [Reply]),
        ask_user(Attribute, Value)
    ).

is_valid_reply(Reply, Categories) :-
    (   Reply == unknown -> true
    ;   Categories == [] -> number(Reply)
    ;   memberchk(Reply, Categories)
    ).

% Reply is the next line as a number or a lower-case atom, without any final period, or `unknown` at
% the end of the input.
read_reply(Question, Choices, Reply) :-
    (   Choices == [] -> Hint = number ; atomic_list_concat(Choices, /, Hint) ),
    format("~w (~w)? ", [Question, Hint]),
    flush_output,
    prompt(_, ''),
    read_line_to_string(user_input, Line),
    (   Line == end_of_file -> Text = unknown ; normalize_space(atom(Text), Line) ),
    (   stream_property(user_input, tty(true)) -> true ; writeln(Text) ),
    (   atom_concat(Word, '.', Text) -> true ; Word = Text ),
    (   atom_number(Word, Number) -> Reply = Number ; downcase_atom(Word, Reply) ).

explain_question(Attribute) :-
    format("  It decides between these rules:~n"),
    forall(( possible_rule(Number, Conditions, Diagnosis), tests_attribute(Conditions, Attribute) ),
           print_rule(Number, Conditions, Diagnosis)).

explain_diagnosis :-
    findall(rule(N, Conditions, Class), possible_rule(N, Conditions, Class), Rules),
    (   Rules = [_] -> format("  By this rule:~n") ; format("  By a vote of these rules:~n") ),
    forall(member(rule(N, Conditions, Class), Rules), print_rule(N, Conditions, Class)).

% No known answer contradicts the rule's Conditions.
possible_rule(Number, Conditions, Diagnosis) :-
    plant_conditions(Number, Conditions, Diagnosis),
    forall(( member(Condition, Conditions),
             Condition =.. [Relation, Attribute, Operand],
             answer(Attribute, Value),
             Value \== unknown ),
           call(Relation, Value, Operand)).

tests_attribute(Conditions, Attribute) :-
    once(( member(Condition, Conditions), arg(1, Condition, Attribute) )).

print_rule(Number, Conditions, Diagnosis) :-
    maplist(format_condition, Conditions, Texts),
    atomic_list_concat(Texts, ' and ', Premise),
    format("    ~d. if ~w then ~w~n", [Number, Premise, Diagnosis]).

format_condition(Condition, Text) :-
    Condition =.. [Relation, Attribute, Operand],
    format(atom(Text), "~w ~w ~w", [Attribute, Relation, Operand]).
