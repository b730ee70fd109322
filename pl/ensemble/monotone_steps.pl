:- module(pydt_monotone_steps, [constrain_steps/5]).
:- set_module(base(pydt_inline)).
:- set_prolog_flag(optimise, true).
:- use_module('../model/distribution', [add_scaled_vector/4]).
:- autoload('../policy/isotonic', [fit_isotonic/4]).
:- use_module(monotone_trees).

/** <module> The monotone points that are nearest to the Newton steps of a boosted tree

Distance is the squared difference, weighted by the Hessians, which is the second-order loss. For
one score, the solution is an isotonic regression.

Softmax is monotone if each class's score less that of any lower class is. These differences are
sums of independent *contrasts*, one fewer than the classes:

    contrast(Higher, Lower, Raised)

The contrast is the score at the index Higher less that at Lower. Raised has 1 or 0 for each score,
and adding a multiple of it changes this contrast alone. Block coordinate descent fits one contrast
at a time, by isotonic regression.
*/

pydt_inline:macro(max_sweep_count, 3).

%!  constrain_steps(+Monotonicity, +Template, +Hessians:list, +Steps:list, -Points:list) is det.
%   Each of the lists has, for each leaf of Template in preorder, a number for each score. Steps and
%   Points are integers, and Hessians are positive.
constrain_steps(Monotonicity, Tree, Hessians, Steps, Points) :-
    (   order_tree_leaves(Monotonicity, Tree, Order)
    ->  (   Steps = [[_]|_]
        ->  append(Hessians, Weights),
            fit_single_score(Order, Weights, Steps, Points)
        ;   get_ranked_indices(Monotonicity, Groups),
            findall(Contrast, find_contrast(Groups, Contrast), Contrasts),
            pairs_keys_values(Leaves, Hessians, Steps),
            SweepCount is max_sweep_count,
            sweep_contrasts(SweepCount, Contrasts, Order-Leaves, Steps, Uncentred),
            maplist(centre_points, Uncentred, Points)
        )
    ;   Points = Steps
    ).

% Only the lowest group of a ranking can have several classes.
find_contrast(Groups, contrast(Higher, Lower, Raised)) :-
    append(Groups, Indices),
    msort(Indices, Ascending),
    append(Below, [Group, [Higher]|_], Groups),
    member(Lower, Group),
    append([[Lower]|Below], Unchanged),
    findall(Indicator,
            ( member(Index, Ascending),
              (   memberchk(Index, Unchanged) -> Indicator = 0 ; Indicator = 1 ) ),
            Raised).

% Points is monotone after any whole sweep.
sweep_contrasts(SweepCount, Contrasts, Problem, Points0, Points) :-
    foldl(fit_contrast(Problem), Contrasts, Points0, Points1),
    (   SweepCount > 1, Points1 \== Points0
    ->  Remaining is SweepCount - 1,
        sweep_contrasts(Remaining, Contrasts, Problem, Points1, Points)
    ;   Points = Points1
    ).

fit_contrast(Order-Leaves, Contrast, Points0, Points) :-
    maplist(find_best_contrast(Contrast), Leaves, Points0, Optima),
    pairs_keys_values(Optima, Weights, Values),
    fit_isotonic(Order, Weights, Values, Fitted),
    maplist(set_contrast(Contrast), Fitted, Points0, Points).

% Value is the best for one leaf, given its other contrasts, and Weight is the loss's curvature
% there. A constant may be added to all the scores, so only the two mean residuals' gap counts.
find_best_contrast(Contrast, Hessians-Steps, Points, Weight-Value) :-
    Contrast = contrast(_, _, Raised),
    sum_residuals(Raised, Hessians, Steps, Points, sums(0, 0, 0, 0), Sums),
    Sums = sums(HighWeight, HighSum, LowWeight, LowSum),
    Weight is HighWeight*LowWeight/(HighWeight + LowWeight),
    get_contrast(Contrast, Points, Current),
    Value is Current + HighSum/HighWeight - LowSum/LowWeight.

sum_residuals([], [], [], [], Sums, Sums).
sum_residuals([Indicator|Raised], [Hessian|Hessians], [Step|Steps], [Value|Points],
              sums(HighWeight0, HighSum0, LowWeight0, LowSum0), Sums) :-
    (   Indicator =:= 1
    ->  HighWeight is HighWeight0 + Hessian,
        HighSum is HighSum0 + Hessian*(Step - Value),
        Sums1 = sums(HighWeight, HighSum, LowWeight0, LowSum0)
    ;   LowWeight is LowWeight0 + Hessian,
        LowSum is LowSum0 + Hessian*(Step - Value),
        Sums1 = sums(HighWeight0, HighSum0, LowWeight, LowSum)
    ),
    sum_residuals(Raised, Hessians, Steps, Points, Sums1, Sums).

get_contrast(contrast(Higher, Lower, _), Points, Value) :-
    nth1(Higher, Points, HigherPoints),
    nth1(Lower, Points, LowerPoints),
    Value is HigherPoints - LowerPoints.

set_contrast(Contrast, Value, Points0, Points) :-
    get_contrast(Contrast, Points0, Current),
    Change is round(Value) - Current,
    Contrast = contrast(_, _, Raised),
    add_scaled_vector(Raised, Change, Points0, Points).

% Leaves with equal contrasts then have equal points.
centre_points(Points0, Points) :-
    sum_list(Points0, Sum),
    length(Points0, Count),
    Offset is -(Sum div Count),
    maplist(plus(Offset), Points0, Points).
