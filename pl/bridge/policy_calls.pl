:- module(pydt_policy_calls, [format_policy/2, describe_compliance/2]).
:- set_module(base(pydt_prelude)).
:- use_module('../model/model').
:- use_module('../policy/compliance_record').
:- use_module('../reason/check/policy_parser', [statement_text/2]).
:- use_module('../text/compliance_text').

/** <module> Calls on the policy that a model was learned under */

%!  format_policy(+Model, -Text:string) is det.
%   Text is a policy file, or empty if Model has no policy.
format_policy(Model, Text) :-
    with_output_to(string(Text),
                   forall(( model_policy(Model, Terms), member(Term, Terms),
                            statement_text(Term, Statement) ),
                          format("~s.~n", [Statement]))).

%!  describe_compliance(+Model, -Reply) is det.
%   Reply is compliance(Statements, ScorePairs, UnconstrainedScorePairs, Text), or `none`.
describe_compliance(Model, Reply) :-
    (   model_compliance(Model, Compliance)
    ->  _{statements: Statements, with_policy: Scores, without_policy: OtherScores} :< Compliance,
        maplist(encode_statement, Statements, Encoded),
        dict_pairs(Scores, _, Pairs),
        dict_pairs(OtherScores, _, OtherPairs),
        with_output_to(string(Text), print_compliance(Model)),
        Reply = compliance(Encoded, Pairs, OtherPairs, Text)
    ;   Reply = none
    ).

encode_statement(Statement, statement(Text, Contradicting, Total, Names, Extent)) :-
    _{statement: Term, contradicting: Contradicting, rows: Total, widened: Names, covers: Extent}
        :< Statement,
    statement_text(Term, Text).
