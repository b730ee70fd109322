:- module(pydt_linear_shap, [compute_reference_value/2, compute_term_bound/2, add_term_values/6]).
:- set_module(base(pydt_prelude)).
:- set_prolog_flag(optimise, true).
:- use_module('../../data/sliced').
:- use_module('../../model/distribution').
:- use_module('../../model/leaf_rows').
:- use_module('../../model/linear_output').
:- use_module('../../model/node').

/** <module> The SHAP values of the equations in linear leaves

The splits are played first, with each leaf at its *reference value*: that of its equation when
every slope has its fill value and no indicator holds. The terms of the row's own leaf then add
their deviations from that reference. If the result is clamped, they shrink in proportion.
*/

%!  compute_reference_value(+Linear, -Value:float) is det.
compute_reference_value(linear(Intercept, Terms, Range), Value) :-
    foldl(add_reference_term, Terms, Intercept, Sum),
    clamp_value(Range, Sum, Value).

add_reference_term(slope(_, Coefficient, _, Fill), Sum0, Sum) :-
    Sum is Sum0 + Coefficient*Fill.
add_reference_term(indicator(_, _), Sum, Sum).

%!  compute_term_bound(+Root, -Bound:number) is det.
%   No term of an equation in the tree Root deviates from its reference by more than Bound.
compute_term_bound(Root, Bound) :-
    findall(Magnitude,
            ( sub_node(leaf(_, _, linear(_, Terms, _), _), Root),
              member(Term, Terms),
              compute_term_range(Term, Magnitude) ),
            Magnitudes),
    max_list([0|Magnitudes], Bound).

compute_term_range(slope(_, Coefficient, Min-Max, Fill), Range) :-
    Range is abs(Coefficient)*(max(Max, Fill) - min(Min, Fill)).
compute_term_range(indicator(_, Coefficient), Range) :-
    Range is abs(Coefficient).

%!  add_term_values(+Root, +Lookup, +Rows, +Unit:float, +Vectors0:assoc, -Vectors:assoc) is det.
%   Adds each term's value in the Rows, over Unit, to the sliced vector of its attribute's name.
add_term_values(Root, Lookup, Rows, Unit, Vectors0, Vectors) :-
    fold_leaf_rows(add_leaf_terms(Lookup, Unit), Root, Lookup, Rows, Vectors0, Vectors).

add_leaf_terms(Lookup, Unit, leaf(_, _, Output, _), Rows, Vectors0, Vectors) :-
    (   Output = linear(Intercept, Terms, Range), Terms \== []
    ->  maplist(list_deviations(Lookup, Rows), Terms, [First|Others]),
        foldl(add_deviations, Others, First, Totals),
        foldl(add_reference_term, Terms, Intercept, Reference),
        maplist(compute_shrinkage(Range, Reference), Totals, Factors),
        foldl(add_term_vector(Rows, Factors, Unit), Terms, [First|Others], Vectors0, Vectors)
    ;   Vectors = Vectors0
    ).

list_deviations(Lookup, Rows, Term, Deviations) :-
    add_reference_term(Term, 0.0, Reference),
    evaluate_term_rows(Lookup, Rows, Term, Values),
    maplist(subtract_reference(Reference), Values, Deviations).

subtract_reference(Reference, Value, Deviation) :-
    Deviation is Value - Reference.

add_deviations(Deviations, Totals0, Totals) :-
    add_scaled_vector(Deviations, 1, Totals0, Totals).

% Factor is the fraction of the way from Reference to Reference + Total that lies within the range.
compute_shrinkage(Range, Reference, Total, Factor) :-
    Sum is Reference + Total,
    clamp_value(Range, Reference, Start),
    clamp_value(Range, Sum, End),
    (   Start =:= Reference, End =:= Sum -> Factor = 1.0
    ;   Start =:= End -> Factor = 0.0
    ;   Factor is (End - Start)/Total
    ).

add_term_vector(Rows, Factors, Unit, Term, Deviations, Vectors0, Vectors) :-
    maplist(quantise_deviation(Unit), Deviations, Factors, Integers),
    scatter_sliced(Integers, Rows, Addend),
    term_condition(Term, Name-_),
    add_named_vector(Name-Addend, Vectors0, Vectors).

quantise_deviation(Unit, Deviation, Factor, Integer) :-
    Integer is round(Deviation*Factor/Unit).
