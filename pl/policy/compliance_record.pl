:- module(pydt_compliance_record,
          [model_compliance/2, load_model_statements/2, number_statements/2]).
:- set_module(base(pydt_prelude)).
:- use_module('../model/model').

/** <module> A model's policy, and what was recorded about it in learning

The metadata has policy(Terms) and, unless the model is that of a fold or a distributed forest:

  - proved(Term, Contradicting, Total, Widening) for each statement but the assumptions, with the
    weights of weigh_contradicting_rows/5 and the result of find_widening/4;
  - policy_score(Name, Value, UnconstrainedValue) for `size` and each metric on the training rows.

None of them holds a value from the training data. They may come from a file that has been edited.
*/

%!  load_model_statements(+Model, -Statements:list) is det.
%   As load_statements/2, for the policy that Model was learned under.
%   @error existence_error(policy, model) if there is none.
load_model_statements(Model, Statements) :-
    (   model_policy(Model, Terms)
    ->  foldl(create_saved_statement, Terms, Statements, 1, _)
    ;   throw_error(model, existence_error(policy, model),
                    "this model was not learned under a policy; give the policy to check", [])
    ).

create_saved_statement(Term, statement(Location, Term), Number, Next) :-
    format(string(Location), "the model's policy, term ~d", [Number]),
    Next is Number + 1.

%!  model_compliance(+Model, -Compliance:dict) is semidet.
%   Compliance has the `assumptions`; the other `statements`, each a dict with the keys statement,
%   contradicting, rows, widened and covers; and dicts of the scores `with_policy` and
%   `without_policy`. Fails unless Model has a valid record for exactly its policy's statements.
model_compliance(Model, compliance{assumptions: Assumptions, statements: Statements,
                                   with_policy: Scores, without_policy: OtherScores}) :-
    model_policy(Model, Terms),
    partition(is_assumption, Terms, Assumptions, Proved),
    model_metadata(Model, Metadata),
    include(subsumes_term(proved(_, _, _, _)), Metadata, Facts),
    maplist(decode_statement, Proved, Facts, Statements),
    model_task(Model, Task),
    task_scores(Task, Required, Optional),
    include(has_score(Metadata), Optional, Present),
    append(Required, Present, Names),
    maplist(decode_score(Metadata), Names, Pairs, OtherPairs),
    dict_pairs(Scores, scores, Pairs),
    dict_pairs(OtherScores, scores, OtherPairs).

%!  number_statements(+Terms:list, -Numbered:list(pair)) is det.
%   Numbered has Number-Term, from 1, for each of a policy's Terms that is not an assumption.
number_statements(Terms, Numbered) :-
    exclude(is_assumption, Terms, Statements),
    findall(Number-Term, nth1(Number, Statements, Term), Numbered).

is_assumption(integer(_)).
is_assumption(known(_)).

task_scores(classification, [accuracy, size], [cost]).
task_scores(regression, [rmse, r2, size], []).

decode_statement(Term, proved(Term, Contradicting, Total, Widening),
                 statement{statement: Term, contradicting: Contradicting, rows: Total,
                           widened: Names, covers: Extent}) :-
    maplist(is_finite_number, [Contradicting, Total]),
    (   Widening == none -> Names-Extent = []-region ; Widening = widened(Names, Extent) ),
    is_of_type(list(atom), Names),
    memberchk(Extent, [region, complete_inputs, all_inputs]).

has_score(Metadata, Name) :-
    memberchk(policy_score(Name, _, _), Metadata).

decode_score(Metadata, Name, Name-Value, Name-OtherValue) :-
    memberchk(policy_score(Name, Value, OtherValue), Metadata),
    maplist(is_finite_number, [Value, OtherValue]),
    (   Name == size -> maplist(integer, [Value, OtherValue]) ; true ).

is_finite_number(Number) :-
    once(( integer(Number) ; float(Number) )),
    abs(Number) < 1.0e305.
