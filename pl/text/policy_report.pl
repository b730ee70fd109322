:- module(pydt_policy_report, [print_verdicts/2, list_finding_lines/3, note_text/2]).
:- set_module(base(pydt_prelude)).
:- use_module('../util/text_format').
:- use_module('../model/model').
:- use_module('../reason/boxes/intervals', [is_finite/1]).
:- use_module('../reason/check/policy_parser', [statement_probability_class/3, statement_text/2]).
:- use_module('../reason/boxes/witness', [drop_unseen_values/2]).
:- use_module(decision_text, [print_decision/2]).
:- use_module(reasoning_text).
:- autoload('../reason/check/policy_check', [example_quantity/4]).
:- autoload(number_text, [model_number_style/2, number_text/3]).

/** <module> Printing the verdicts of policy_check.pl */

max_added_decimals(9).

%!  print_verdicts(+Model, +Verdicts:list) is det.
%   Prints the Verdicts of check_policy/4, with their counterexamples, and how many hold.
print_verdicts(Model, Verdicts) :-
    forall(member(Verdict, Verdicts), print_verdict(Model, Verdict)),
    aggregate_all(count, member(verdict(_, holds, _), Verdicts), ProvedCount),
    length(Verdicts, Count),
    count_text(Count, statement-statements, Statements),
    format("~nProved: ~d of ~s.~n", [ProvedCount, Statements]).

print_verdict(Model, verdict(Term, Finding, Notes)) :-
    functor(Finding, Status, _),
    status_label(Status, Label),
    statement_text(Term, Statement),
    format("~s  ~s", [Label, Statement]),
    (   Notes == []
    ->  nl
    ;   maplist(note_text, Notes, Texts),
        atomic_list_concat(Texts, '; ', Joined),
        format("  (~w)~n", [Joined])
    ),
    print_finding(Finding, Term-Model).

%!  list_finding_lines(+Model, +Verdict, -Lines:list(string)) is det.
%   Lines are printed below the statement of Verdict: its counterexamples, or why it is undecided.
list_finding_lines(Model, verdict(Term, Finding, _), Lines) :-
    with_output_to(string(Text), print_finding(Finding, Term-Model)),
    string_lines(Text, Lines).

status_label(holds, "holds    ").
status_label(undecided, "UNDECIDED").
status_label(violated, "VIOLATED ").

%!  note_text(+Note, -Text:string) is det.
%   Text explains a Note of a verdict, which limits what it proves.
note_text(class_only, "class only; probabilities not checked").
note_text(complete_inputs, "for inputs without missing or unseen values").
note_text(assumed(Terms), Text) :-
    statements_text(Terms, StatementsText),
    format(string(Text), "assuming ~w", [StatementsText]).
note_text(non_integers(Names), Text) :-
    findall(integer(Name), member(Name, Names), Terms),
    statements_text(Terms, StatementsText),
    format(string(Text), "only by a fraction; to exclude fractions, add ~w to the policy",
           [StatementsText]).

statements_text(Terms, Text) :-
    maplist(statement_text, Terms, Texts),
    atomic_list_concat(Texts, ', ', Text).

print_finding(holds, _) => true.
print_finding(undecided(votes), _) =>
    format("  It holds for inputs without missing or unseen values. The others allow too many \c
            cases to search;~n  exclude them with known(Attribute) or --no-blanks, or raise \c
            PYDT_STEP_LIMIT.~n").
print_finding(undecided(expansion), _) =>
    format("  The rule list is too large to reason about within the step limit;~n  learn a tree \c
            or fewer rules, or raise PYDT_STEP_LIMIT.~n").
print_finding(undecided(ensemble), _) =>
    format("  The trees allow too many cases to search within the step limit. Learn the model \c
            with --policy,~n  which is always decided; or add conditions, learn fewer or smaller \c
            trees, or raise PYDT_STEP_LIMIT.~n").
print_finding(undecided(linear_leaves), _) =>
    format("  The equations of two leaves are too close to compare within the step limit;~n  \c
            learn the tree without --linear-leaves, or raise PYDT_STEP_LIMIT.~n").
print_finding(violated(Examples), Term-Model) =>
    model_schema(Model, Schema),
    list_prediction_texts(Model, Term, Examples, Texts),
    pairs_keys_values(Pairs, Examples, Texts),
    forall(member(example(Witness, RelevantNames, _)-PredictionText, Pairs),
           ( witness_text(Schema, Witness, RelevantNames, InputText),
             format("  ~w gets ~s~n", [InputText, PredictionText]),
             drop_unseen_values(Witness, Row),
             print_decision(Model, Row) )).

% Each text is the quantity that the statement Term is about: a class, a probability or a number.
list_prediction_texts(Model, Term, Examples, Texts) :-
    maplist(example_quantity(Model, Term), Examples, Values),
    model_schema(Model, Schema),
    (   statement_probability_class(Schema, Term, Class)
    ->  class_text(Model, Class, ClassText),
        format_distinct_numbers(style(percentage, 1), Values, [], Percentages),
        findall(Text,
                ( member(Percentage, Percentages),
                  format(string(Text), "P(~s) ~s", [ClassText, Percentage]) ),
                Texts)
    ;   model_has(Model, regression)
    ->  model_number_style(Model, Style),
        findall(Bound, ( Term = within(_, _, _), arg(_, Term, Bound), number(Bound) ), Bounds),
        include(is_finite, Bounds, FiniteBounds),
        format_distinct_numbers(Style, Values, FiniteBounds, Texts)
    ;   maplist(class_text(Model), Values, Texts)
    ).

% Texts have the Numbers in Style, with enough decimals to tell them apart, and from the Bounds.
format_distinct_numbers(style(Notation, MinDecimals), Numbers, Bounds, Texts) :-
    max_added_decimals(MaxAdded),
    (   between(0, MaxAdded, Added),
        Decimals is MinDecimals + Added,
        maplist(maplist(number_text(style(Notation, Decimals))), [Numbers, Bounds],
                [Texts, BoundTexts]),
        is_set(Texts),
        intersection(Texts, BoundTexts, [])
    ->  true
    ;   maplist(number_string, Numbers, Texts)
    ).

witness_text(Schema, Witness, Names, Text) :-
    maplist(assignment_text(Schema, Witness), Names, Parts),
    (   Parts == [] -> Text = 'any input' ; atomic_list_concat(Parts, ', ', Text) ).

% Text is such as "age = 17" or "age missing".
assignment_text(Schema, Witness, Name, Text) :-
    display_text(Name, NameText),
    row_value_text(Schema, Witness, Name, ValueText),
    (   memberchk(Name-_, Witness) -> Separator = " = " ; Separator = " " ),
    atomics_to_string([NameText, Separator, ValueText], Text).
