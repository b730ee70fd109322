:- module(pydt_effective_size, [estimate_unit_weight/2, list_design_effects/5]).
:- set_module(base(pydt_inline)).
:- set_prolog_flag(optimise, true).
:- use_module('../data/row_lists').
:- use_module('../data/table').
:- use_module(content_folds, [compute_frequent_weight/2, list_distinct_row_weights/2]).

/** <module> How many independent observations a table with weights, duplicates or groups has

The copies of a row share its noise, and the rows of a group share part of theirs. A likelihood
ratio that counted each as new evidence would fit that noise.
*/

pydt_inline:macro(max_weight_ratio, 10).    % to the median; a heavier row is a common case
pydt_inline:macro(max_grid_ratio, 4).       % possible rows for each distinct one, in a dense table

%!  estimate_unit_weight(+Table, -UnitWeight:number) is det.
%   UnitWeight is the weight of one independent observation, from Kish's effective sample size of
%   the distinct rows. But independent rows repeat by chance if the table has most of the possible
%   rows or, as a lookup table does, has most of the possible inputs many times each.
estimate_unit_weight(Table, UnitWeight) :-
    list_distinct_row_weights(Table, Unsorted),
    msort(Unsorted, Weights),
    length(Weights, Count),
    Middle is Count // 2,
    nth0(Middle, Weights, Median),
    sum_list(Weights, Total),
    table_columns(Table, Inputs),
    table_target(Table, _, Target, _),
    compute_frequent_weight(Total, FrequentWeight),
    (   Median >= FrequentWeight -> Columns = Inputs ; Columns = [Target|Inputs] ),
    table_rows(Table, Rows),
    MaxSize is max_grid_ratio*Count,
    (   foldl(extend_grid(Rows, MaxSize), Columns, 1, _)
    ->  UnitWeight is min(1, Median)
    ;   MaxWeight is max_weight_ratio*Median,
        include(>=(MaxWeight), Weights, Ordinary),
        sum_list(Ordinary, Sum),
        aggregate_all(sum(Weight*Weight), member(Weight, Ordinary), Squares),
        UnitWeight is Squares/Sum
    ).

% Size is the number of combinations of values so far. Fails if it exceeds MaxSize.
extend_grid(Rows, MaxSize, Column, Size0, Size) :-
    Column = column(_, _, Codes, _),
    known_rows(Column, Rows, Known),
    (   Known == 0 -> Count = 1 ; count_distinct_codes(Codes, Known, Count) ),
    Size is Size0*Count,
    Size =< MaxSize.

%!  list_design_effects(+Groups:list, +Weights, +Responses:list(list), +Variables:list(list),
%!                      -Effects:list(number)) is det.
%   Effects has the factor by which the Groups inflate the variance of each variable's coefficient
%   (Moulton's factor). It is about 1 for one that varies freely within groups, and at most the size
%   of a group. The noise is taken to be as correlated within groups as any of the Responses. Each
%   inner list has an integer for each row, and Weights is as for create_observations/4.
list_design_effects(Groups, Weights, Responses, Variables, Effects) :-
    maplist(measure_clustering(Groups, Weights), Responses, Clusterings),
    pairs_values(Clusterings, Correlations),
    max_list(Correlations, Correlation),
    maplist(compute_design_effect(Groups, Weights, Correlation), Variables, Effects).

compute_design_effect(Groups, Weights, Correlation, Values, Effect) :-
    measure_clustering(Groups, Weights, Values, Excess-_),
    Effect is 1 + Excess*Correlation.

% Correlation is that of the Values within groups, and Excess is that times a group's size less 1.
% The sums are rational, so they do not depend on the order of the rows.
measure_clustering(Groups, weights(RowWeights, UnitWeight), Values, Excess-Correlation) :-
    maplist(create_row_sums, Groups, RowWeights, Values, Pairs),
    keysort(Pairs, Sorted),
    group_pairs_by_key(Sorted, ByGroup),
    pairs_values(ByGroup, SumLists),
    maplist(total_sums, SumLists, GroupSums),
    total_sums(GroupSums, sums(Total, Sum, Squares)),
    Mean is Sum rdiv Total,
    Scatter is Squares - Mean*Sum,
    aggregate_all(sum((GroupSum - Mean*Weight)^2)-sum(Weight^2),
                  member(sums(Weight, GroupSum, _), GroupSums),
                  GroupScatter-WeightSquares),
    (   Scatter > 0 -> Excess is max(0, GroupScatter/Scatter/UnitWeight - 1.0) ; Excess = 0 ),
    Correlation is min(1, Excess/max(1, WeightSquares/Total/UnitWeight - 1)).

create_row_sums(Group, RowWeight, Value, Group-sums(Weight, Sum, Squares)) :-
    Weight is rational(RowWeight),
    Sum is Weight*Value,
    Squares is Sum*Value.

total_sums(List, sums(Total, Sum, Squares)) :-
    aggregate_all(sums(sum(X), sum(Y), sum(Z)), member(sums(X, Y, Z), List),
                  sums(Total, Sum, Squares)).
