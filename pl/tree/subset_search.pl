:- module(pydt_subset_search, [find_best_side/5, add_value/3]).
:- set_module(base(pydt_inline)).
:- set_prolog_flag(optimise, true).
:- use_module('../data/sample').
:- use_module('../model/distribution', [add_scaled_vector/4, dot_product/3, zero_vector/2]).
:- use_module('../criterion/criterion').
:- use_module(split_selection, []).

/** <module> The search for the division of values into two sides that has the least impurity

    value(Key, Weight, ClassWeights)
    side(Keys, Weight, ClassWeights)

A *direction* has a number for each class, and orders the values by the projection of their class
frequencies. With two classes, the best division is a cut of that order (Breiman's theorem). With
more, every division of a few values is tried. Many values are cut along their first principal
component, and then along the direction that best separates the two sides found so far.

For a numeric sample, ClassWeights is a targets_vector/4, and a direction orders the values by their
means. With one output the best division is again a cut of that order (Fisher's theorem).
*/

pydt_inline:macro(max_exhaustive_count, 6).
pydt_inline:macro(power_iteration_count, 5).
pydt_inline:macro(max_refinement_count, 3).

%!  find_best_side(+Criterion, +Sample, +MinWeight:number, +Values:list, -Best) is det.
%   Best is best(Impurity, Side) for one side of the best division of Values, which cover Sample. It
%   is `none` if no division that is tried has more than MinWeight on both sides.
find_best_side(Criterion, Sample, MinWeight, Values, Best) :-
    sample_weight(Sample, Weight),
    sample_counts(Sample, Counts),
    Tolerance is rounding_tolerance*Weight,
    Node = node(Criterion, Weight, Weights, MinWeight, Tolerance),
    (   Counts = sums(Sums, Total, _)
    ->  Weights = [Total|Sums],
        divide_by_means(Values, Node, Best)
    ;   pairs_values(Counts, Weights),
        divide_by_classes(Values, Node, Best)
    ).

% The best cut may leave a side too light, and the best admissible division need not be a cut.
divide_by_means(Values, Node, Best) :-
    Node = node(Criterion, Weight, Totals, MinWeight, Tolerance),
    add_scaled_vector(Totals, -1, Totals, Zeros),
    Empty = side([], 0, Zeros),
    (   Values = [_, Second]
    ->  scan_subsets([Second], Empty, Node, none, Best)
    ;   sort_by_means(Criterion, Totals, Values, Sorted),
        scan_cuts(Sorted, Empty, node(Criterion, Weight, Totals, 0, Tolerance), none, BestCut),
        (   BestCut = best(_, side(_, SideWeight, _)),
            min(SideWeight, Weight - SideWeight) > MinWeight
        ->  Best = BestCut
        ;   length(Values, Count), Count =< max_exhaustive_count
        ->  Values = [_|Others],
            scan_subsets(Others, Empty, Node, none, Best)
        ;   scan_cuts(Sorted, Empty, Node, none, Best)
        )
    ).

% With several outputs, the direction is the excess of the value that differs most from the node.
sort_by_means(Criterion, Totals, Values, Sorted) :-
    (   Totals = [_, _]
    ->  Direction = [1]
    ;   map_list_to_pairs(compute_value_impurity(Criterion), Values, ByImpurity),
        keysort(ByImpurity, [_-value(_, _, Vector)|_]),
        compute_excess(Totals, Vector, Direction)
    ),
    map_list_to_pairs(project_means(Direction), Values, Keyed),
    keysort(Keyed, Sorted).

compute_value_impurity(Criterion, value(_, _, Vector), Impurity) :-
    weighted_impurity(Criterion, Vector, Impurity).

compute_excess([Total|Sums], [Side|SideSums], Excess) :-
    add_scaled_vector(Sums, -1, Sums, Zeros),
    add_scaled_vector(SideSums, Total, Zeros, Scaled),
    Negated is -Side,
    add_scaled_vector(Sums, Negated, Scaled, Excess).

project_means(Direction, value(_, _, [Denominator|Sums]), Projection) :-
    dot_product(Direction, Sums, Product),
    Projection is Product rdiv Denominator.

divide_by_classes(Values, Node, Best) :-
    Node = node(_, _, Weights, _, _),
    zero_vector(Weights, Zeros),
    Empty = side([], 0, Zeros),
    (   Weights = [_, _]
    ->  scan_direction([1, 0], Values, Empty, Node, none, Best)
    ;   length(Values, Count), Count =< max_exhaustive_count
    ->  Values = [_|Others],
        scan_subsets(Others, Empty, Node, none, Best)
    ;   % Sines are a fixed start that is unlikely to be orthogonal to the component.
        findall(Sine, ( nth1(Index, Weights, _), Sine is sin(Index) ), Start),
        find_principal_component(0, Values, Node, Start, Component),
        scan_direction(Component, Values, Empty, Node, none, Best0),
        refine_side(0, Values, Empty, Node, Best0, Best)
    ).

% Power iteration on the covariance of the class frequencies of the Values.
find_principal_component(Iteration, Values, Node, Direction0, Direction) :-
    Node = node(_, Weight, Weights, _, Tolerance),
    (   Iteration < power_iteration_count,
        project_value(Direction0, value(_, Weight, Weights), Mean),
        zero_vector(Weights, Zeros),
        foldl(add_covariance_term(Direction0, Mean), Values, Zeros, Product),
        dot_product(Product, Product, SquaredNorm),
        sqrt(SquaredNorm) > Tolerance
    ->  Scale is 1/sqrt(SquaredNorm),
        add_scaled_vector(Product, Scale, Zeros, Direction1),
        NextIteration is Iteration + 1,
        find_principal_component(NextIteration, Values, Node, Direction1, Direction)
    ;   Direction = Direction0
    ).

add_covariance_term(Direction, Mean, Value, Sums0, Sums) :-
    project_value(Direction, Value, Projection),
    Deviation is Projection - Mean,
    Value = value(_, _, Weights),
    add_scaled_vector(Weights, Deviation, Sums0, Sums).

% Cuts along each class's log odds of being on the best side, for as long as that improves it.
refine_side(Iteration, Values, Empty, Node, Best0, Best) :-
    (   Iteration < max_refinement_count,
        Best0 = best(_, side(_, _, SideWeights)),
        Node = node(_, _, Weights, _, _),
        maplist(compute_log_odds, SideWeights, Weights, Direction),
        scan_direction(Direction, Values, Empty, Node, Best0, Best1),
        Best1 \== Best0
    ->  NextIteration is Iteration + 1,
        refine_side(NextIteration, Values, Empty, Node, Best1, Best)
    ;   Best = Best0
    ).

% Half a row on each side keeps the odds finite.
compute_log_odds(SideWeight, Weight, LogOdds) :-
    LogOdds is log((SideWeight + 0.5)/(max(0, Weight - SideWeight) + 0.5)).

% Tries each cut of the Values in the order of Direction.
scan_direction(Direction, Values, Empty, Node, Best0, Best) :-
    map_list_to_pairs(project_value(Direction), Values, Keyed),
    keysort(Keyed, Sorted),
    scan_cuts(Sorted, Empty, Node, Best0, Best).

project_value(Direction, value(_, Weight, Weights), Projection) :-
    dot_product(Direction, Weights, Product),
    Projection is Product/float(Weight).

scan_cuts([_-Value|Values], Side0, Node, Best0, Best) :-
    (   Values == []
    ->  Best = Best0
    ;   add_value(Value, Side0, Side),
        select_better_side(Side, Node, Best0, Best1),
        scan_cuts(Values, Side, Node, Best1, Best)
    ).

% Tries Side0 with each non-empty subset of the values.
scan_subsets([], _, _, Best, Best).
scan_subsets([Value|Values], Side0, Node, Best0, Best) :-
    add_value(Value, Side0, Side),
    select_better_side(Side, Node, Best0, Best1),
    scan_subsets(Values, Side0, Node, Best1, Best2),
    scan_subsets(Values, Side, Node, Best2, Best).

%!  add_value(+Value, +Side0, -Side) is det.
add_value(value(Key, AddedWeight, AddedWeights), side(Keys, Weight0, Weights0),
          side([Key|Keys], Weight, Weights)) :-
    Weight is Weight0 + AddedWeight,
    add_scaled_vector(AddedWeights, 1, Weights0, Weights).

select_better_side(Side, node(Criterion, NodeWeight, NodeWeights, MinWeight, Tolerance),
                   Best0, Best) :-
    Side = side(_, Weight, Weights),
    (   min(Weight, NodeWeight - Weight) > max(MinWeight, 0),
        add_scaled_vector(Weights, -1, NodeWeights, OtherWeights),
        weighted_impurity(Criterion, Weights, SideImpurity),
        weighted_impurity(Criterion, OtherWeights, OtherImpurity),
        Impurity is SideImpurity + OtherImpurity,
        \+ ( Best0 = best(BestImpurity, _), Impurity > BestImpurity - Tolerance )
    ->  Best = best(Impurity, Side)
    ;   Best = Best0
    ).
