:- module(pydt_distribution,
          [ majority_class/3, tie_tolerance/1, exact_tie_scale/1, class_weight/4, sum_weights/3,
            normalize_weights/2, zero_vector/2, add_scaled_vector/4, apply_decision_rule/4,
            decision_scores/3, decision_coefficients/2, decision_costs/2, dot_product/3,
            divide_weights/3, compute_fractions/2
          ]).
:- set_module(base(pydt_prelude)).
:- set_prolog_flag(optimise, true).

/** <module> Lists of weights or probabilities, with an element for each class

The loops are written out, since learning and prediction run them at every leaf.
*/

%!  tie_tolerance(-Tolerance:float) is det.
%   As in C4.5, a class must exceed an earlier one by more than Tolerance to be the majority.
tie_tolerance(1.0e-6).

%!  exact_tie_scale(-Scale:float) is det.
%   An ensemble's scores, times Scale, tie only if they are equal but for rounding. Ties within the
%   tolerance are not transitive, and could reverse two labels that a monotone statement orders.
exact_tie_scale(1.0e6).

%!  majority_class(+Classes:list, +Weights:list(number), -Class) is det.
%   Class has the largest of the Weights. The earlier class wins a tie.
majority_class([First|Classes], [Weight|Weights], Class) :-
    tie_tolerance(Tolerance),
    majority_class(Classes, Weights, Tolerance, First, Weight, Class).

majority_class([], [], _, Class, _, Class).
majority_class([Next|Classes], [Weight|Weights], Tolerance, Best, BestWeight, Class) :-
    (   Weight - BestWeight > Tolerance
    ->  majority_class(Classes, Weights, Tolerance, Next, Weight, Class)
    ;   majority_class(Classes, Weights, Tolerance, Best, BestWeight, Class)
    ).

%!  apply_decision_rule(+DecisionRule, +Classes:list, +Output:list(float), ?Label) is semidet.
%   Label is the member of Classes that DecisionRule gives for the probabilities in Output.
apply_decision_rule(DecisionRule, Classes, Output, Label) :-
    decision_scores(DecisionRule, Output, Scores),
    majority_class(Classes, Scores, Label).

%!  decision_scores(+DecisionRule, +Output:list(float), -Scores:list(float)) is det.
%   DecisionRule, `most_probable`, min_cost(Costs, Coefficients) or median(Order, Costs,
%   Coefficients), predicts the class with the highest of the Scores. They are linear in Output, on
%   which proofs rely.
decision_scores(DecisionRule, Output, Scores) :-
    (   decision_coefficients(DecisionRule, Coefficients)
    ->  Probabilities =.. [probabilities|Output],
        compute_scores(Coefficients, Probabilities, Scores)
    ;   Scores = Output
    ).

compute_scores([], _, []).
compute_scores([Terms|Coefficients], Probabilities, [Score|Scores]) :-
    sum_score_terms(Terms, Probabilities, 0.0, Score),
    compute_scores(Coefficients, Probabilities, Scores).

sum_score_terms([], _, Score, Score).
sum_score_terms([Index-Factor|Terms], Probabilities, Score0, Score) :-
    ArgIndex is Index + 1,
    arg(ArgIndex, Probabilities, Probability),
    Score1 is Score0 + Factor*Probability,
    sum_score_terms(Terms, Probabilities, Score1, Score).

%!  decision_coefficients(+DecisionRule, -Coefficients:list(list(pair))) is semidet.
%   The score of each class is the sum of Factor times the probability at Index, from 0, over its
%   list of Index-Factor. Fails if the scores are the probabilities themselves.
decision_coefficients(most_probable, _) =>
    fail.
decision_coefficients(min_cost(_, Terms), Coefficients) =>
    Coefficients = Terms.
decision_coefficients(median(_, _, Terms), Coefficients) =>
    Coefficients = Terms.
decision_coefficients(Rule, _) =>
    throw_error(model, domain_error(decision_rule, Rule), "~q is not a decision rule", [Rule]).

%!  decision_costs(+DecisionRule, -Costs:list(pair)) is det.
%   DecisionRule was created from these Costs (costs.pl).
decision_costs(DecisionRule, Costs) :-
    (   DecisionRule = median(_, Given, _) -> Costs = Given
    ;   DecisionRule \== value, decision_coefficients(DecisionRule, _)
    ->  DecisionRule = min_cost(Costs, _)
    ;   Costs = []
    ).

%!  class_weight(+Classes:list, +Weights:list(number), +Class, -Weight:number) is det.
%   Weight is the element of Weights for Class.
class_weight(Classes, Weights, Class, Weight) :-
    once(nth1(Index, Classes, Class)),
    nth1(Index, Weights, Weight).

%!  sum_weights(+Weights:list(number), +Sum0:number, -Sum:number) is det.
%   As sum_list/2 from Sum0, but with compiled arithmetic.
sum_weights([], Sum, Sum).
sum_weights([Weight|Weights], Sum0, Sum) :-
    Sum1 is Sum0 + Weight,
    sum_weights(Weights, Sum1, Sum).

%!  normalize_weights(+Weights:list(number), -Fractions:list(float)) is semidet.
%   Fractions are Weights divided by their sum. Fails if that is 0.
normalize_weights(Weights, Fractions) :-
    sum_weights(Weights, 0, Total),
    Total > 0,
    Divisor is float(Total),
    divide_weights(Weights, Divisor, Fractions).

%!  compute_fractions(+Weights:list(number), -Fractions:list(float)) is det.
%   As normalize_weights/2, with equal Fractions if the Weights sum to zero.
compute_fractions(Weights, Fractions) :-
    (   normalize_weights(Weights, Normalized)
    ->  Fractions = Normalized
    ;   findall(1, member(_, Weights), Ones),
        normalize_weights(Ones, Fractions)
    ).

%!  divide_weights(+Weights:list(number), +Divisor:float, -Quotients:list(float)) is det.
divide_weights([], _, []).
divide_weights([Weight|Weights], Divisor, [Fraction|Fractions]) :-
    Fraction is Weight/Divisor,
    divide_weights(Weights, Divisor, Fractions).

%!  zero_vector(+List:list, -Zeros:list(float)) is det.
%   Zeros has 0.0 for each element of List.
zero_vector([], []).
zero_vector([_|List], [0.0|Zeros]) :-
    zero_vector(List, Zeros).

%!  dot_product(+Vector1:list(number), +Vector2:list(number), -Product:number) is det.
dot_product(Vector1, Vector2, Product) :-
    sum_products(Vector1, Vector2, 0, Product).

sum_products([], [], Sum, Sum).
sum_products([X|Xs], [Y|Ys], Sum0, Sum) :-
    Sum1 is Sum0 + X*Y,
    sum_products(Xs, Ys, Sum1, Sum).

%!  add_scaled_vector(+Vector:list, +Scale:number, +Sums0:list, -Sums:list) is det.
%   Sums is Sums0 + Scale*Vector, element by element.
add_scaled_vector([], _, [], []).
add_scaled_vector([Element|Vector], Scale, [Sum0|Sums0], [Sum|Sums]) :-
    Sum is Sum0 + Scale*Element,
    add_scaled_vector(Vector, Scale, Sums0, Sums).
