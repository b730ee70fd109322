:- module(pydt_quadrature, [list_quadrature_points/2]).
:- set_module(base(pydt_prelude)).
:- set_prolog_flag(optimise, true).

/** <module> Gauss-Legendre quadrature on the interval from 0 to 1 */

:- table list_quadrature_points/2.

newton_step_count(6).           % convergence is quadratic, from an estimate with two correct digits

%!  list_quadrature_points(+Degree:nonneg, -Points:list(pair)) is det.
%   Points has the fewest Abscissa-Weight that integrate every polynomial of this Degree exactly.
list_quadrature_points(Degree, Points) :-
    Count is Degree // 2 + 1,
    numlist(1, Count, Indices),
    maplist(compute_point(Count), Indices, Points).

compute_point(Count, Index, Abscissa-Weight) :-
    Estimate is cos(pi*(Index - 0.25)/(Count + 0.5)),
    newton_step_count(StepCount),
    refine_root(StepCount, Count, Estimate, Root, Derivative),
    Abscissa is (1 - Root)/2,
    Weight is 1/((1 - Root**2)*Derivative**2).

% Root is a root of the Legendre polynomial of this Degree, which has that Derivative there.
refine_root(StepCount, Degree, X, Root, Derivative) :-
    evaluate_legendre(1, Degree, X, 1.0-X, Previous-Value),
    Slope is Degree*(X*Value - Previous)/(X**2 - 1),
    (   StepCount =:= 0
    ->  Root-Derivative = X-Slope
    ;   Refined is X - Value/Slope,
        Remaining is StepCount - 1,
        refine_root(Remaining, Degree, Refined, Root, Derivative)
    ).

% Bonnet's recursion, on the values at X of the polynomials of two consecutive degrees.
evaluate_legendre(Degree, MaxDegree, X, Previous-Value, Values) :-
    (   Degree =:= MaxDegree
    ->  Values = Previous-Value
    ;   Higher is Degree + 1,
        Next is ((2*Degree + 1)*X*Value - Degree*Previous)/Higher,
        evaluate_legendre(Higher, MaxDegree, X, Value-Next, Values)
    ).
