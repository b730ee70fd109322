% Background knowledge for the synthetic applicants of loans.csv. Each +name is one of its columns.
:- modeb(1, ratio(+debt, +income, -number)).
:- modeb(*, is_a(+job, #kind)).

ratio(Part, Whole, Ratio) :-
    Whole > 0,
    Ratio is round(100*Part/Whole)/100.0.

is_a(Job, Kind) :- kind(Job, Kind).
is_a(Job, Kind) :- kind(Job, Narrower), is_a(Narrower, Kind).

kind(nurse, health).
kind(doctor, health).
kind(midwife, health).
kind(surgeon, health).
kind(teacher, teaching).
kind(lecturer, teaching).
kind(plumber, building).
kind(roofer, building).
kind(joiner, building).
kind(cook, catering).
kind(waiter, catering).
kind(baker, catering).
kind(health, public_service).
kind(teaching, public_service).
kind(building, trade).
kind(catering, trade).
