% Checks NAME_ask/2 and NAME_conditions/3 of exported files, in SWI-Prolog and GNU Prolog.
% queries.pl has case(Name, Rows), with Instance-Prediction for each row.

:- dynamic(asked/1).

main :-
    open('queries.pl', read, In),
    repeat,
    read(In, Term),
    (   Term = case(Name, Rows)
    ->  check_case(Name, Rows),
        fail
    ;   !,
        write(finished), nl
    ).

call_export(Name, Suffix, Arguments) :-
    atom_concat(Name, Suffix, Functor),
    Goal =.. [Functor|Arguments],
    call(Goal).

check_case(Name, Rows) :-
    catch(findall(rule(N, Conditions, Result),
                  call_export(Name, '_conditions', [N, Conditions, Result]), Rules),
          error(domain_error(_, ensemble), _), Rules = ensemble),
    forall(( member(Instance-Expected, Rows),
             member(Check, [check_ask, check_conditions(Rules)]),
             \+ call(Check, Name, Instance, Expected) ),
           ( functor(Check, Label, _), writeq(mismatch(Label, Name, Instance)), nl )).

check_ask(Name, Instance, Expected) :-
    retractall(asked(_)),
    findall(Found, call_export(Name, '_ask', [answer(Instance), Found]), [Expected]),
    findall(Attribute, asked(Attribute), Asked),
    sort(Asked, Distinct),
    length(Asked, Count),
    length(Distinct, Count).

answer(Instance, Attribute, Value) :-
    assertz(asked(Attribute)),
    memberchk(Attribute-Value, Instance).

% One solution holds, that of the row's leaf. None may if the prediction is a vote.
check_conditions(ensemble, _, _, _).
check_conditions([Rule|Rules], Name, Instance, Expected) :-
    call_export(Name, '_row', [Instance, Row]),
    findall(N-Result,
            ( member(rule(N, Conditions, Result), [Rule|Rules]),
              forall(member(Condition, Conditions), holds(Condition, Row)) ),
            Matches),
    (   call_export(Name, '_rule', [Leaf, Row, _])
    ->  Matches = [Leaf-Found],
        ( Found == Expected ; Found = linear(_, _) )
    ;   Matches == []
    ).

holds(( Condition ; Missing ), Row) :-
    ( holds(Condition, Row) ; holds(Missing, Row) ).
holds(missing(Attribute), Row) :-
    \+ memberchk(Attribute-_, Row).
holds(known(Attribute), Row) :-
    memberchk(Attribute-_, Row).
holds(Condition, Row) :-
    Condition =.. [Relation, Attribute, Operand],
    memberchk(Attribute-Value, Row),
    (   compound(Value) -> atom_concat(@, Relation, Test) ; Test = Relation ),
    call(Test, Value, Operand).
