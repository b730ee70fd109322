:- module(pydt_explanation_report, [print_reason/3]).
:- set_module(base(pydt_prelude)).
:- use_module('../util/text_format').
:- use_module('../model/condition_text').
:- use_module('../model/model').
:- use_module('../model/predict').
:- use_module(decision_text).
:- use_module(leaf_text).
:- use_module(policy_marks).
:- use_module(reasoning_text).
:- autoload(number_text, [model_number_style/2, number_text/3]).
:- autoload('../model/linear_output', [term_condition/2]).
:- autoload(regression_text, [print_equation/3]).
:- autoload('../model/guard', [select_overriding_guards/4]).
:- autoload(guard_text, [print_guards/3]).
:- autoload(scorecard_text, [print_row_points/2]).
:- autoload(shap_report, [print_row_shap/4]).

/** <module> Printing the reason for a prediction */

%!  print_reason(+Model, +Row:list(pair), +Reason:dict) is det.
%   Prints Reason, from explain_prediction/3, and the path, rule, vote or scores that decide Row.
print_reason(Model, Row, Reason) :-
    (   model_has(Model, ensemble)
    ->  print_ensemble_reason(Model, Row, Reason)
    ;   print_leaf_reason(Model, Row, Reason)
    ),
    print_expected_costs(Model, Reason.output, "  "),
    print_deciding_statements(Model, Reason.contributions).

print_ensemble_reason(Model, Row, Reason) :-
    (   Reason.cause = shap(_, _)
    ->  Source-Noun = "the row's SHAP values"-"trees",
        PrintTable = print_row_shap(Model, Row, Reason.class, Reason.cause)
    ;   Source-Noun = "the row's points"-"row's points",
        PrintTable = print_row_points(Model, Row)
    ),
    predict_unguarded_output(Model, Row, Unguarded),
    decide_label(Model, Unguarded, UnguardedLabel),
    maplist(prediction_text(Model), [Reason.class, UnguardedLabel], [Text, UnguardedText]),
    (   UnguardedLabel == Reason.class
    ->  format("~s, by the sum of ~s.~n~n", [Text, Source])
    ;   format("~s, by the policy. The ~s alone give ~s.~n~n", [Text, Noun, UnguardedText])
    ),
    call(PrintTable),
    select_overriding_guards(Model, Row, Unguarded, Guards),
    print_guards(Model, "For this row, the policy overrides that", Guards),
    (   model_has(Model, classes)
    ->  print_probabilities(Model, Reason.output, "", "Probabilities")
    ;   true
    ).

print_leaf_reason(Model, Row, Reason) :-
    _{class: Class, cause: Cause, contributions: Contributions, missing_names: Missing} :< Reason,
    prediction_text(Model, Class, ClassText),
    model_schema(Model, Schema),
    print_cause(Cause, Schema, ClassText),
    (   Missing == []
    ->  true
    ;   join_names(Missing, NamesText),
        model_missing_strategy(Model, Strategy),
        consequence_text(Strategy, Consequence),
        format("The row has no known value for ~s, so ~s.~n", [NamesText, Consequence])
    ),
    nl,
    (   Contributions = [Only]
    ->  print_path(Model, Row, Only)
    ;   print_vote(Model, Contributions, Reason.output, "  ")
    ).

% Prints the statements of Model's policy that decided the leaf of a row, rather than the data.
print_deciding_statements(Model, Contributions) :-
    (   Contributions = [contribution(_, _, _, Leaf)],
        list_leaf_statements(Model, Leaf, [First|Others])
    ->  format("~nThe policy decided this, not the training rows alone.~n"),
        forall(member(Line, [First|Others]), format("~s~n", [Line]))
    ;   true
    ).

consequence_text(fractional, "each branch there votes").
consequence_text(branch, "it takes the branch for missing values there").
consequence_text(no_match, "rules that need one do not match").

print_cause(unforced, _, ClassText) =>
    format("~s, but a value for the missing attributes could change that.~n", [ClassText]).
print_cause(equation, _, ValueText) =>
    format("~s, by the equation of the row's leaf.~n", [ValueText]).
print_cause(forced([]), _, ClassText) =>
    format("~s, whatever the attributes are.~n", [ClassText]).
print_cause(forced(Conditions), Schema, ClassText) =>
    region_text(Schema, Conditions, Text),
    format("~s, because ~s, whatever the other attributes are.~n", [ClassText, Text]).

print_path(Model, Row, contribution(_, Source, Conditions, Leaf)) :-
    model_schema(Model, Schema),
    findall(Text, ( member(Pair, Conditions), conditions_text(Schema, [Pair], Text) ), Texts),
    aggregate_all(max(TextWidth), ( member(Text, [""|Texts]), text_width(Text, TextWidth) ), Width),
    source_heading(Source, Heading),
    format("The ~s:~n", [Heading]),
    maplist(print_path_condition(Schema, Row, Width), Conditions, Texts),
    (   model_has(Model, regression)
    ->  print_regression_leaf(Model, Row, Leaf)
    ;   probability_style(Model, Style),
        leaf_text(Model, Style, Leaf, LeafText),
        format("  ->  ~s~n", [LeafText])
    ).

print_regression_leaf(Model, Row, Leaf) :-
    Leaf = leaf(Label, _, Output, _),
    regression_support_text(Model, Leaf, Unmarked),
    append_policy_mark(Leaf, Unmarked, Support),
    (   Output = linear(_, _, _)
    ->  string_concat("  ->  this equation ", Support, Heading),
        print_equation(Model, Heading, Output),
        print_equation_inputs(Model, Row, Output)
    ;   prediction_text(Model, Label, LabelText),
        format("  ->  ~s ~s~n", [LabelText, Support])
    ).

% Text describes the training rows of Leaf. It gives their mean if the policy replaced that.
regression_support_text(Model, Leaf, Text) :-
    Leaf = leaf(_, Statistics, _, _),
    statistics_weight(Statistics, Weight),
    (   Weight =:= 0
    ->  Text = "(no training rows)"
    ;   statistics_mean(Statistics, Mean),
        statistics_spread(Statistics, Spread),
        maplist(prediction_text(Model), [Mean, Spread], [MeanText, SpreadText]),
        training_weight_text(Model, Weight, RowsText),
        (   leaf_statements(Leaf, [_|_])
        ->  format(string(Text), "(mean ~s and sd ~s in ~s)", [MeanText, SpreadText, RowsText])
        ;   format(string(Text), "(sd ~s in ~s)", [SpreadText, RowsText])
        )
    ).

print_equation_inputs(Model, Row, linear(_, Terms, _)) :-
    findall(Name, ( member(Term, Terms), term_condition(Term, Name-_) ), Repeated),
    list_to_set(Repeated, Names),
    model_schema(Model, Schema),
    format("  where~n"),
    forall(( member(Name, Names), display_text(Name, NameText),
             row_value_text(Schema, Row, Name, ValueText) ),
           format("      ~s is ~s~n", [NameText, ValueText])).

% Prints Text, which states the condition, and Row's value unless Text already has it.
print_path_condition(Schema, Row, Width, Name-Outcome, Text) :-
    (   ( Outcome == is_missing ; Outcome = equal(_), memberchk(Name-_, Row) )
    ->  format("  ~s~n", [Text])
    ;   pad_text(left, Width, Text, Padded),
        row_value_text(Schema, Row, Name, ValueText),
        format("  ~s  (is ~s)~n", [Padded, ValueText])
    ).

source_heading(leaf, "path").
source_heading(default, "default rule").
source_heading(rule(Number), Text) :-
    format(string(Text), "first rule that holds, number ~d", [Number]).
