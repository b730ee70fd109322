:- module(pydt_entropy_threshold, []).
:- set_module(base(pydt_inline)).
:- set_prolog_flag(optimise, true).
:- use_module('../data/sample').
:- use_module(criterion).
:- use_module(column_scan).

/** <module> The arithmetic of threshold_search.inc for entropy

With f(x) = x log x, a class's term is f(x_c) + f(n_c - x_c), and

    impurity = f(X) + f(N-X) - sum(terms)

For the lower bound, f(X) + f(N-X) is replaced by its tangent at the middle of the interval, so that
each class can take its better end alone.
*/

goal_expansion(zero_term(Term), Term = 0).
goal_expansion(add_terms(Term1, Term2, Sum), Sum is Term1 + Term2).
goal_expansion(class_term(Left, Right, Term), Term is Left*log(Left) + Right*log(Right)).
goal_expansion(edge_terms(Weight, AllRight, AllLeft),
               ( AllRight is xlogx(Weight), AllLeft = AllRight )).
goal_expansion(split_impurity(Left, Right, Term1, Term2, Term3, Impurity),
               Impurity is xlogx(Left) + xlogx(Right) - Term1 - Term2 - Term3).
goal_expansion(impurity_exceeds(Left, Right, Term1, Term2, Term3, Cutoff),
               xlogx(Left) + xlogx(Right) - Term1 - Term2 - Term3 > Cutoff).
goal_expansion(bound_impurity(Start, _, End, Total, Fixed, Ranges, LowerBound),
               ( Middle is (max(Start, 0) + End)/2.0,
                 LogRight is log(Total - Middle),
                 Slope is log(Middle) - LogRight,
                 Tangent is Total*LogRight + Slope*Start - Fixed,
                 subtract_max_terms(Ranges, Slope, Tangent, LowerBound) )).

:- include('threshold_search.inc').

pydt_criterion:create_threshold_search(entropy, Sample, NodeWeight, MinWeight, Tolerance, Tagged) =>
    create_search(entropy, Sample, NodeWeight, MinWeight, Tolerance, Search),
    Tagged = entropy_search(Search).

pydt_criterion:find_threshold(entropy_search(Search), Codes, MinGain, Filter, Threshold, Counts) =>
    search_threshold(Search, Codes, MinGain, Filter, Threshold, Counts).

% Subtracts each class's term at whichever end of its range lowers the tangent bound more.
subtract_max_terms([], _, Bound, Bound).
subtract_max_terms([range(_, _, X0, Term0, X1, Term1)|Ranges], Slope, Bound0, Bound) :-
    Bound1 is Bound0 - max(Term0, Term1 - Slope*(X1 - X0)),
    subtract_max_terms(Ranges, Slope, Bound1, Bound).
