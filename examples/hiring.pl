% Learns an ID3 tree and lists the regions of class yes, without Python: swipl examples/hiring.pl

:- use_module('../pl/pydt').
:- use_module(recruitment).

:- initialization(main, main).

main :-
    dt_learn(recruitment, Model, [algorithm(id3)]),
    dt_print(Model),
    nl,
    forall(dt_region(Model, yes, Conditions),
           format("An applicant with ~q is hired.~n", [Conditions])).
