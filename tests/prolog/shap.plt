:- use_module('../../pl/pydt').
:- use_module('../../pl/reason/shap/quadrature').
:- use_module('../../examples/recruitment').

:- begin_tests(shap).

test(quadrature_integrates_powers_exactly, forall(member(Degree, [0, 1, 2, 7, 60, 301]))) :-
    list_quadrature_points(Degree, Points),
    aggregate_all(sum(Weight*Abscissa**Degree), member(Abscissa-Weight, Points), Integral),
    abs(Integral - 1/(Degree + 1)) < 1.0e-13.

test(values_add_up_to_the_probability,
     forall(member(Options, [[], [rules(true)], [algorithm(forest), trees(3)]]))) :-
    dt_learn(recruitment, Model, Options),
    Instance = [prog-good, com-liar],
    dt_shap_values(Model, Instance, [no-shap(Base, Pairs), yes-_]),
    dt_probabilities(Model, Instance, [no-Probability, yes-_]),
    pairs_values(Pairs, Values),
    sum_list([Base|Values], Sum),
    abs(Sum - Probability) < 1.0e-9.

test(unknown_attribute, error(existence_error(attribute, age))) :-
    dt_learn(recruitment, Model),
    dt_shap_values(Model, [age-3], _).

:- end_tests(shap).
