:- module(pydt_compliance_text,
          [print_compliance/1, list_compliance_blocks/2, describe_total_widening/2]).
:- set_module(base(pydt_prelude)).
:- use_module('../util/text_format').
:- use_module('../model/model').
:- use_module('../policy/compliance_record').
:- use_module('../reason/check/policy_parser', [statement_text/2]).
:- autoload(evaluation_tables, [decimal_text/2, r2_text/2]).
:- autoload(number_text, [model_error_text/3]).

/** <module> Printing the record of compliance_record.pl

Printing proves nothing, and a saved model may have been edited, so the text is in the past tense.
*/

max_aligned_width(64).          % a longer statement has a line of its own

%!  print_compliance(+Model) is det.
%   Model must have a policy. Without a valid record, only the statements are printed.
print_compliance(Model) :-
    (   model_compliance(Model, Compliance)
    ->  format_heading(Compliance, Heading),
        writeln(Heading),
        print_statements(Model, Compliance.statements),
        list_score_lines(Model, Compliance, Lines),
        maplist(writeln, Lines)
    ;   format("The model's policy, which a check proves or refutes:~n"),
        model_policy(Model, Terms),
        forall(( member(Term, Terms), statement_text(Term, Text) ), format("   ~s~n", [Text]))
    ).

%!  list_compliance_blocks(+Model, -Blocks:list) is semidet.
%   Blocks (document.pl) have the record as a table. Fails if Model has no valid record.
list_compliance_blocks(Model, [lines([Heading]), grid([right, left, left], Rows), lines(Lines)]) :-
    model_compliance(Model, Compliance),
    format_heading(Compliance, Heading),
    foldl(create_statement_row(Model), Compliance.statements, StatementRows, 1, _),
    Rows = [["#", "statement", "in the training data"]|StatementRows],
    list_score_lines(Model, Compliance, Lines).

create_statement_row(Model, Statement, [NumberText, Text, Remarks], Number, Next) :-
    number_string(Number, NumberText),
    format_statement(Statement, Text),
    format_contradiction(Model, Statement, Contradiction),
    findall(Remark, describe_widening(Statement, Remark), Widenings),
    atomic_list_concat([Contradiction|Widenings], '; ', Remarks),
    Next is Number + 1.

format_heading(Compliance, Heading) :-
    length(Compliance.statements, Count),
    count_text(Count, statement-statements, CountText),
    (   maplist(statement_text, Compliance.assumptions, [First|Others])
    ->  atomic_list_concat([First|Others], ', ', Assumed),
        string_concat(" with ", Assumed, Scope)
    ;   Scope = ""
    ),
    format(string(Heading), "Proved when the model was learned: ~d of ~s, for every input~s.",
           [Count, CountText, Scope]).

print_statements(Model, Statements) :-
    maplist(format_statement, Statements, Texts),
    max_aligned_width(MaxWidth),
    findall(Width, ( member(Text, Texts), text_width(Text, Width), Width =< MaxWidth ), Widths),
    max_list([0|Widths], ColumnWidth),
    length(Statements, Count),
    atom_length(Count, NumberWidth),
    foldl(print_statement(NumberWidth-ColumnWidth, Model), Statements, Texts, 1, _).

format_statement(Statement, Text) :-
    statement_text(Statement.statement, Text).

print_statement(NumberWidth-ColumnWidth, Model, Statement, Text, Number, Next) :-
    pad_text(right, NumberWidth, Number, Prefix),
    pad_text(right, NumberWidth, "", Margin),
    pad_text(left, ColumnWidth, Text, Padded),
    (   text_width(Padded, ColumnWidth)
    ->  format("~s  ~s  ", [Prefix, Padded])
    ;   format("~s  ~s~n~s    ", [Prefix, Text, Margin])
    ),
    format_contradiction(Model, Statement, Contradiction),
    writeln(Contradiction),
    forall(describe_widening(Statement, Remark), format("~s    ~s~n", [Margin, Remark])),
    Next is Number + 1.

format_contradiction(Model, Statement, Text) :-
    _{contradicting: Contradicting, rows: Total} :< Statement,
    (   Total =:= 0
    ->  Text = "applies to no training row"
    ;   (   model_weight_type(Model, _, _) -> Unit = "weighted rows" ; Unit = "training rows" ),
        maplist(weight_text, [Contradicting, Total], [ContradictingText, TotalText]),
        format(string(Text), "contradicted by ~s of ~s ~s", [ContradictingText, TotalText, Unit])
    ).

describe_widening(Statement, Text) :-
    _{widened: [First|Others], covers: Extent} :< Statement,
    maplist(display_text, [First|Others], NameTexts),
    alternatives_text(NameTexts, Names),
    (   extent_text(Extent, Inputs)
    ->  format(string(Text), "WIDENED to ~s, by the statements about ~s", [Inputs, Names])
    ;   format(string(Text), "widened to other values of ~s, by the statements about it", [Names])
    ).

extent_text(all_inputs, "every input").
extent_text(complete_inputs, "every input without missing values").

%!  describe_total_widening(+Model, -Lines:list(string)) is nondet.
%   Lines are a note (advice.pl) on a statement whose region was widened to all the inputs.
describe_total_widening(Model, [Finding, Remedy]) :-
    model_compliance(Model, Compliance),
    get_dict(statements, Compliance, Statements),
    member(Statement, Statements),
    _{statement: Term, widened: Names, covers: Extent} :< Statement,
    extent_text(Extent, Inputs),
    statement_text(Term, Text),
    maplist(display_text, Names, NameTexts),
    alternatives_text(NameTexts, NamesText),
    format(string(Finding), "~s restricts ~s, since ignores or monotone extends it along ~s.",
           [Text, Inputs, NamesText]),
    Remedy = "If that is not intended, check the direction of each condition and each order.".

list_score_lines(Model, Compliance, [Line, OtherLine]) :-
    _{with_policy: Scores, without_policy: OtherScores} :< Compliance,
    format_scores(Model, Scores, Text),
    format_scores(Model, OtherScores, OtherText),
    string_concat("With the policy:    ", Text, Line),
    string_concat("Without the policy: ", OtherText, OtherLine).

% Text is such as "8 leaves, training accuracy 97.2%".
format_scores(Model, Scores, Text) :-
    (   model_has(Model, additive) -> Nouns = bin-bins ; model_size_unit(Model, Nouns) ),
    count_text(Scores.size, Nouns, SizeText),
    findall(Part, format_metric(Model, Scores, Part), Parts),
    atomic_list_concat(Parts, ', ', Metrics),
    format(string(Text), "~s, training ~w", [SizeText, Metrics]).

format_metric(_, Scores, Text) :-
    get_dict(accuracy, Scores, Accuracy),
    percent_text(Accuracy, Percent),
    string_concat("accuracy ", Percent, Text).
format_metric(_, Scores, Text) :-
    get_dict(cost, Scores, Cost),
    format(string(Text), "cost ~4g per row", [Cost]).
format_metric(Model, Scores, Text) :-
    _{rmse: RMSE, r2: R2} :< Scores,
    model_error_text(Model, RMSE, RMSEText),
    r2_text(R2, R2Text),
    format(string(Text), "RMSE ~s, R2 ~s", [RMSEText, R2Text]).
