:- module(pydt_statistics,
          [statistics_weight/2, statistics_mean/2, statistics_spread/2, add_statistics/3]).
:- set_module(base(pydt_prelude)).
:- set_prolog_flag(optimise, true).
:- use_module(distribution, [add_scaled_vector/4, sum_weights/3]).

/** <module> What a node records about the training rows that reach it

| a list of weights                   | that of each class, in schema order                    |
| moments(Weight, Mean, SquaredError) | for a numeric target                                   |
| weight(Weight)                      | in the trees of an ensemble, which keep nothing else   |

SquaredError is the weighted sum of squared deviations from Mean or, at a linear leaf, from the
leaf's equation.
*/

%!  statistics_weight(+Statistics, -Weight:number) is det.
statistics_weight(moments(Total, _, _), Weight) => Weight = Total.
statistics_weight(weight(Total), Weight) => Weight = Total.
statistics_weight(ClassWeights, Weight) => sum_weights(ClassWeights, 0, Weight).

%!  statistics_mean(+Statistics, -Mean:number) is semidet.
statistics_mean(moments(_, Mean, _), Mean).

%!  statistics_spread(+Statistics, -Spread:float) is semidet.
%   Spread is the root mean squared error.
statistics_spread(moments(Weight, _, SquaredError), Spread) :-
    (   Weight > 0 -> Spread is sqrt(SquaredError/float(Weight)) ; Spread = 0.0 ).

%!  add_statistics(+Statistics1, +Statistics2, -Sum) is det.
%   Sum has the class weights or the moments of the union of two disjoint, non-empty sets of rows.
add_statistics(moments(Weight1, Mean1, Error1), moments(Weight2, Mean2, Error2), Sum) =>
    Weight is Weight1 + Weight2,
    Fraction is Weight2/float(Weight),
    Mean is Mean1 + Fraction*(Mean2 - Mean1),
    SquaredError is Error1 + Error2 + Weight1*Fraction*(Mean2 - Mean1)**2,
    Sum = moments(Weight, Mean, SquaredError).
add_statistics(ClassWeights1, ClassWeights2, Sum) =>
    add_scaled_vector(ClassWeights1, 1, ClassWeights2, Sum).
