:- module(pydt_monotone_outputs,
          [ create_output_order/3, enforce_order/4, list_violated_edges/4,
            list_ordered_quantities/3, copy_group_probabilities/4
          ]).
:- set_module(base(pydt_prelude)).
:- set_prolog_flag(optimise, true).
:- use_module('../model/distribution').
:- use_module('../model/statistics').
:- use_module(directions, [list_class_ranks/3]).
:- use_module(fixed_outputs).
:- use_module(isotonic).

/** <module> Making the outputs of leaves or rules monotone over a partial order

A number is fitted by isotonic regression, and so is the probability above each boundary of the
ranking (directions.pl). With more than two classes, monotone probabilities do not imply monotone
labels. So the labels are fitted too, from the lead of the best score above each boundary over the
best below it, and an output is projected where it gives another label.

A projection would break a statement about a probability. Under one, and wherever else an edge is
still violated, the two ends are pooled into one output instead.

    output_order(Estimator, Ranks, OrdersProbability)

Ranks has the index, from 0, of each class's group in the ranking. It is [] in regression.
*/

empty_leaf_weight(0.01).
probability_tolerance(1.0e-9).  % a smaller change is a rounding error

%!  create_output_order(+Estimator, +Constraints:dict, -OutputOrder) is det.
%   Estimator is from create_estimator/3. Constraints must have a direction.
create_output_order(Estimator, Constraints, output_order(Estimator, Ranks, OrdersProbability)) :-
    _{ranking: Ranking, orders_probability: OrdersProbability} :< Constraints,
    (   Estimator = estimator(Classes, _, _, _)
    ->  list_class_ranks(Ranking, Classes, Ranks)
    ;   Ranks = []
    ).

%!  list_violated_edges(+OutputOrder, +Edges:list, +Leaves:list, -Violated:list) is det.
%   Along the Violated ones of Edges (leaf_order.pl), the fixed Leaves break a monotone statement.
list_violated_edges(OutputOrder, Edges, Leaves, Violated) :-
    maplist(get_output, Leaves, Outputs),
    maplist(list_ordered_quantities(OutputOrder), Outputs, Quantities),
    compound_name_arguments(ByIndex, quantities, Quantities),
    exclude(is_ordered_edge(ByIndex), Edges, Violated).

get_output(leaf(fixed(Output, _), _), Output).

is_ordered_edge(Quantities, edge(Lower, Higher, _)) :-
    arg(Lower, Quantities, Low),
    arg(Higher, Quantities, High),
    maplist(=<, Low, High).

%!  list_ordered_quantities(+OutputOrder, +Output:list, -Quantities:list(number)) is det.
%   Quantities are the numbers that the statements keep from falling, exactly as the model has them.
list_ordered_quantities(output_order(given, _, _), Output, Quantities) =>
    Quantities = Output.
list_ordered_quantities(output_order(Estimator, Ranks, OrdersProbability), Output, Quantities) =>
    (   OrdersProbability == true
    ->  max_list(Ranks, Top),
        findall(Quantity,
                ( member(Rank-Sign, [0-(-1), Top-1]),
                  findall(Index, nth1(Index, Ranks, Rank), [Only]),
                  nth1(Only, Output, Probability),
                  Quantity is Sign*Probability ),
                Probabilities)
    ;   Probabilities = []
    ),
    (   orders_labels(Ranks)
    ->  Estimator = estimator(Classes, _, _, _),
        decide_output(Estimator, Output, Label),
        class_weight(Classes, Ranks, Label, LabelRank),
        Quantities = [LabelRank|Probabilities]
    ;   Quantities = Probabilities
    ).

orders_labels(Ranks) :-
    sort(Ranks, Distinct),
    same_length(Ranks, Distinct).

%!  enforce_order(+OutputOrder, +Edges:list, +Leaves0:list, -Leaves:list) is det.
%   Leaves are the fixed Leaves0 with outputs that violate none of the acyclic Edges. A leaf gains
%   the numbers of the statements that changed its label, its number or a stated probability.
enforce_order(OutputOrder, Edges, Leaves0, Leaves) :-
    length(Leaves0, Count),
    create_partial_order(Count, Edges, Order),
    maplist(get_output, Leaves0, Estimated),
    maplist(get_leaf_weight, Leaves0, Weights),
    fit_outputs(OutputOrder, Order, Weights, Estimated, Fitted),
    pool_vectors(list_ordered_quantities(OutputOrder), Order, Weights, Fitted, Outputs),
    mark_leaves(OutputOrder, Order, Outputs, Leaves0, Leaves).

get_leaf_weight(leaf(_, Statistics), Weight) :-
    statistics_weight(Statistics, Own),
    (   Own > 0 -> Weight = Own ; empty_leaf_weight(Weight) ).

fit_outputs(output_order(given, _, _), Order, Weights, Outputs0, Outputs) =>
    fit_isotonic_vectors(Order, Weights, Outputs0, Outputs).
fit_outputs(output_order(Estimator, Ranks, OrdersProbability), Order, Weights, Outputs0, Outputs) =>
    maplist(list_upper_sums(Ranks), Outputs0, Sums0),
    fit_isotonic_vectors(Order, Weights, Sums0, Sums),
    maplist(distribute_sums(Ranks), Sums, Outputs0, Fitted),
    (   OrdersProbability == false, Ranks = [_, _, _|_]
    ->  maplist(list_upper_leads(Estimator, Ranks), Outputs0, Leads0),
        fit_isotonic_vectors(Order, Weights, Leads0, Leads),
        maplist(apply_fitted_label(Estimator, Ranks), Leads, Fitted, Outputs)
    ;   Outputs = Fitted
    ).

%!  copy_group_probabilities(+OutputOrder, +Source:list, +Output0:list, -Output:list) is det.
%   Each group of the ranking has in Output the probability that it has in the output Source.
copy_group_probabilities(output_order(_, Ranks, _), Source, Output0, Output) :-
    list_upper_sums(Ranks, Source, Sums),
    distribute_sums(Ranks, Sums, Output0, Output).

% Sums has the probability above each boundary, from the lowest.
list_upper_sums(Ranks, Output, Sums) :-
    list_group_values(Ranks, Output, [_|Groups]),
    accumulate_from_top(Groups, Sums).

accumulate_from_top([], []).
accumulate_from_top([Group|Groups], [Sum|Sums]) :-
    accumulate_from_top(Groups, Sums),
    (   Sums = [Higher|_] -> true ; Higher = 0.0 ),
    sum_weights(Group, Higher, Total),
    Sum is min(1.0, Total).

% Groups has a list of the Values of the classes of each rank, from the lowest.
list_group_values(Ranks, Values, Groups) :-
    pairs_keys_values(Pairs, Ranks, Values),
    keysort(Pairs, Sorted),
    group_pairs_by_key(Sorted, Grouped),
    pairs_values(Grouped, Groups).

% Output has these Sums. The classes of one group keep the proportions that they have in Output0.
distribute_sums(Ranks, Sums, Output0, Output) :-
    append(Sums, [0.0], Higher),
    list_group_values(Ranks, Output0, Groups0),
    maplist(describe_group, Groups0, [1.0|Sums], Higher, Groups),
    compound_name_arguments(ByRank, groups, Groups),
    maplist(rescale_probability(ByRank), Ranks, Output0, Output).

describe_group(Probabilities, Sum, HigherSum, group(Size, Total0, Total)) :-
    length(Probabilities, Size),
    sum_weights(Probabilities, 0.0, Total0),
    Total is Sum - HigherSum.

rescale_probability(ByRank, Rank, Probability0, Probability) :-
    Index is Rank + 1,
    arg(Index, ByRank, group(Size, Total0, Total)),
    (   Total0 > 0 -> Probability is Total*(Probability0/Total0) ; Probability is Total/Size ).

% Leads has, for each boundary, the best score above it less the best below it. It is positive if
% the label is above, and so in a tie it is on the side of the earlier class.
list_upper_leads(Estimator, Ranks, Output, Leads) :-
    Estimator = estimator(Classes, _, Rule, _),
    decision_scores(Rule, Output, Scores0),
    majority_class(Classes, Scores0, Label),
    maplist(break_tie(Label), Classes, Scores0, Scores),
    list_group_values(Ranks, Scores, Groups),
    append(Groups, [Lowest|Others]),
    subtract_best_scores(Others, Lowest, _, Leads).

break_tie(Label, Class, Score0, Score) :-
    (   Class == Label -> tie_tolerance(Tolerance), Score is Score0 + 2*Tolerance
    ;   Score = Score0
    ).

% Best is the greatest of the scores, which follow one of BestBelow in the ranking.
subtract_best_scores([], _, -1.0Inf, []).
subtract_best_scores([Score|Scores], BestBelow, Best, [Lead|Leads]) :-
    NextBestBelow is max(BestBelow, Score),
    subtract_best_scores(Scores, NextBestBelow, BestAbove, Leads),
    (   Score > BestAbove -> Best = Score ; Best = BestAbove ),
    Lead is Best - BestBelow.

apply_fitted_label(Estimator, Ranks, Leads, Output0, Output) :-
    Estimator = estimator(Classes, _, _, _),
    include(<(0), Leads, Positive),
    length(Positive, Rank),
    class_weight(Ranks, Classes, Rank, Label),
    (   project_output(Estimator, Label, Output0, Projected) -> Output = Projected
    ;   Output = Output0
    ).

% A changed leaf gets the statements of the edges to the neighbours that now share a changed
% quantity with it or, if there are none, of all its edges.
mark_leaves(OutputOrder, Order, Outputs, Leaves0, Leaves) :-
    maplist(list_ordered_quantities(OutputOrder), Outputs, Quantities),
    compound_name_arguments(ByIndex, quantities, Quantities),
    list_neighbours(Order, Neighbours),
    pairs_keys_values(Fitted, Outputs, Quantities),
    maplist(mark_leaf(OutputOrder, ByIndex), Neighbours, Fitted, Leaves0, Leaves).

mark_leaf(OutputOrder, ByIndex, Neighbours, Output-Quantities,
          leaf(fixed(Output0, Numbers0), Statistics), leaf(fixed(Output, Numbers), Statistics)) :-
    list_ordered_quantities(OutputOrder, Output0, Quantities0),
    (   OutputOrder = output_order(given, _, _) -> Tolerance = 0
    ;   probability_tolerance(Tolerance)
    ),
    (   nth1(Index, Quantities0, Old),
        nth1(Index, Quantities, New),
        abs(New - Old) > Tolerance
    ->  (   New > Old -> Side = lower ; Side = higher ),
        findall(Number,
                ( member(neighbour(Side, Other, Number), Neighbours),
                  arg(Other, ByIndex, OtherQuantities),
                  nth1(Index, OtherQuantities, Shared),
                  Shared =:= New ),
                Binding),
        (   Binding == [] -> maplist(arg(3), Neighbours, Added) ; Added = Binding ),
        append(Added, Numbers0, Unsorted),
        sort(Unsorted, Numbers)
    ;   Numbers = Numbers0
    ).
