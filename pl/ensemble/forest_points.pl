:- module(pydt_forest_points,
          [ create_forest_combiner/3, create_point_scale/3, count_scores/2, convert_forest_tree/4,
            apportion_points/4
          ]).
:- set_module(base(pydt_prelude)).
:- set_prolog_flag(optimise, true).
:- use_module('../data/table').
:- use_module('../tree/training_node', [class_weights/3]).
:- use_module('../tree/training_tree').
:- autoload('../data/numeric_sample', [sums_moments/3]).

/** <module> The integer points in the leaves of a forest

A leaf's points are its class frequencies, or its mean, times the forest's *scale*:

    frequencies(Classes, Total)         the points of a leaf sum to Total
    mean(Factor)                        Factor is a power of two
*/

points_per_leaf(4096).          % a power of two, so that a pure leaf adds to one bit plane
max_sum_exponent(52).           % every sum of points is exact as a float
max_factor_exponent(900).       % the divisor is a finite float

%!  count_scores(+Schema, -Count:positive_integer) is det.
%   Count is the length of a leaf's list of points.
count_scores(Schema, Count) :-
    (   schema_task(Schema, regression)
    ->  Count = 1
    ;   schema_classes(Schema, Classes),
        length(Classes, Count)
    ).

%!  create_point_scale(+Table, +TreeCount:positive_integer, -Scale) is det.
create_point_scale(Table, TreeCount, Scale) :-
    table_schema(Table, Schema),
    (   schema_task(Schema, regression)
    ->  find_target_range(Table, Min, Max),
        max_sum_exponent(SumExponent),
        max_factor_exponent(MaxExponent),
        MaxSum is ceiling(TreeCount*rational(max(abs(Min), abs(Max)))*2^MaxExponent),
        Exponent is MaxExponent + min(0, SumExponent - msb(MaxSum \/ 1) - 1),
        Factor is 2.0**Exponent,
        Scale = mean(Factor)
    ;   schema_classes(Schema, Classes),
        points_per_leaf(Total),
        Scale = frequencies(Classes, Total)
    ).

% The parts of a distributed table share the schema's range. A fold must not depend on it.
find_target_range(Table, Min, Max) :-
    table_target(Table, Attribute, column(_, _, Codes, _), Values),
    (   has_all_rows_selected(Table)
    ->  Attribute = attribute(_, _, range(Min, Max), _)
    ;   table_rows(Table, Rows),
        min_code(Codes, Rows, MinRank),
        max_code(Codes, Rows, MaxRank),
        maplist(value_at_rank(Values), [MinRank, MaxRank], [Min, Max])
    ).

%!  create_forest_combiner(+Table, +TreeCount:positive_integer, -Combiner) is det.
%   Combiner (combiner.pl) gives the mean of the trees' outputs.
create_forest_combiner(Table, TreeCount, sum(Intercepts, Divisor, identity)) :-
    table_schema(Table, Schema),
    count_scores(Schema, ScoreCount),
    findall(0, between(1, ScoreCount, _), Intercepts),
    create_point_scale(Table, TreeCount, Scale),
    (   Scale = mean(Factor) -> true ; Scale = frequencies(_, Factor) ),
    Divisor is float(TreeCount*Factor).

%!  convert_forest_tree(+Table, +Scale, +TrainingNode, -CountTree) is det.
convert_forest_tree(Table, Scale, Root, Tree) :-
    convert_training_tree(Table, describe_node(Scale), Root, Tree).

describe_node(Scale, training_node(statistics(_, Weight, Sums), _, _, Shape), weight(Weight),
              Points) :-
    (   Shape == leaf -> compute_points(Scale, Weight, Sums, Points) ; true ).

compute_points(mean(Factor), Weight, Sums, [Points]) :-
    sums_moments(Weight, Sums, moments(_, Mean, _)),
    Points is round(Mean*Factor).
compute_points(frequencies(Classes, Total), Weight, Counts, Points) :-
    apportion_points(Counts, Weight, Total, Apportioned),
    class_weights(Classes, Apportioned, Points).

%!  apportion_points(+Counts:list(pair), +Weight:number, +Total:nonneg, -Apportioned) is det.
%   Apportioned has Class-Points for each Class-ClassWeight of Counts, whose sum is Weight. Each
%   class gets its rounded share of the points that are left, so none is lost to rounding.
apportion_points([Class-ClassWeight|Counts], Weight, Total, [Class-Points|Apportioned]) :-
    (   Counts == []
    ->  Points = Total,
        Apportioned = []
    ;   Points is round(Total*(ClassWeight/max(Weight, ClassWeight))),
        OtherWeight is Weight - ClassWeight,
        OtherPoints is Total - Points,
        apportion_points(Counts, OtherWeight, OtherPoints, Apportioned)
    ).
