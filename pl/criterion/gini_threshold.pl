:- module(pydt_gini_threshold, []).
:- set_module(base(pydt_inline)).
:- set_prolog_flag(optimise, true).
:- use_module('../data/sample').
:- use_module(criterion).
:- use_module(column_scan).

/** <module> The arithmetic of threshold_search.inc for Gini impurity

With r_c = n_c - x_c and R = N - X, a class's term is the pair of x_c^2 and r_c^2, and

    impurity = N - sum(x_c^2)/X - sum(r_c^2)/R

Let A and B be those two quotients at the start of an interval. A corner at which some classes move
from x0 to x1 has less impurity than the start by the sum, over those classes, of

    (x1 - x0) * ((x0 + x1 - A)/X + (B - r0 - r1)/R)

The lower bound gives each class the X and R that maximise its summand, and omits negative ones.
*/

% Rounding can leave a side with no weight, which is then inadmissible but must not divide by zero.
pydt_inline:macro(nonzero_weight(Weight), max(float(Weight), 1.0e-6)).

goal_expansion(zero_term(Term), Term = 0-0).
goal_expansion(add_terms(Term1, Term2, Sum),
               ( Term1 = Left1-Right1, Term2 = Left2-Right2,
                 Left is Left1 + Left2, Right is Right1 + Right2, Sum = Left-Right )).
goal_expansion(class_term(Left, Right, Term),
               ( LeftSquare is Left*Left, RightSquare is Right*Right,
                 Term = LeftSquare-RightSquare )).
goal_expansion(edge_terms(Weight, AllRight, AllLeft),
               ( Square is Weight*Weight, AllRight = 0-Square, AllLeft = Square-0 )).
goal_expansion(split_impurity(Left, Right, Term1, Term2, Term3, Impurity),
               ( Term1 = Left1-Right1, Term2 = Left2-Right2, Term3 = Left3-Right3,
                 Impurity is Left - (Left1 + Left2 + Left3)/nonzero_weight(Left)
                             + Right - (Right1 + Right2 + Right3)/nonzero_weight(Right) )).
goal_expansion(impurity_exceeds(Left, Right, Term1, Term2, Term3, Cutoff),
               ( split_impurity(Left, Right, Term1, Term2, Term3, Impurity), Impurity > Cutoff )).

:- include('threshold_search.inc').

pydt_criterion:create_threshold_search(gini, Sample, NodeWeight, MinWeight, Tolerance, Tagged) =>
    create_search(gini, Sample, NodeWeight, MinWeight, Tolerance, Search),
    Tagged = gini_search(Search).

pydt_criterion:find_threshold(gini_search(Search), Codes, MinGain, Filter, Threshold, Counts) =>
    search_threshold(Search, Codes, MinGain, Filter, Threshold, Counts).

bound_impurity(Start, StartImpurity, End, Total, Fixed, Ranges, LowerBound) :-
    sum_start_terms(Ranges, Fixed, LeftSquares-RightSquares),
    MinRight is nonzero_weight(Total - End),
    MaxRight is nonzero_weight(Total - Start),
    A is LeftSquares/nonzero_weight(Start),
    B is RightSquares/MaxRight,
    subtract_max_gains(Ranges, sides(A, Start, End, B, MinRight, MaxRight), StartImpurity,
                       LowerBound).

sum_start_terms([], Sum, Sum).
sum_start_terms([range(_, _, _, Term, _, _)|Ranges], Sum0, Sum) :-
    add_terms(Sum0, Term, Sum1),
    sum_start_terms(Ranges, Sum1, Sum).

subtract_max_gains([], _, Bound, Bound).
subtract_max_gains([range(_, Total, X0, _, X1, _)|Ranges], Sides, Bound0, Bound) :-
    Sides = sides(A, Start, End, B, MinRight, MaxRight),
    Width is X1 - X0,
    LeftSlope is X0 + X1 - A,
    RightSlope is B - 2*Total + X0 + X1,
    (   LeftSlope > 0 -> Left is Start + Width ; Left = End ),
    (   RightSlope > 0 -> Right = MinRight ; Right is max(MinRight, MaxRight - Width) ),
    Bound1 is Bound0 - Width*max(0, LeftSlope/nonzero_weight(Left) + RightSlope/Right),
    subtract_max_gains(Ranges, Sides, Bound1, Bound).
