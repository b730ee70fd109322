:- module(pydt_sample,
          [ weighted_sample/4, sample_rows/2, sample_weight/2, sample_counts/2, minority_weight/3,
            sample_weight_planes/2, has_unit_weights/1, full_weight_rows/2, class_weight_in_rows/3,
            weight_in_rows/3, subsample/3, add_missing_fraction/4, scale_class_weights/3,
            map_sample_rows/3, is_numeric_sample/1, is_targets/1, class_weights/3
          ]).
:- set_module(base(pydt_inline)).
:- set_prolog_flag(optimise, true).
:- reexport(bitset).
:- autoload(numeric_sample, [map_target_rows/3, restrict_targets/4, targets_weight/3]).

/** <module> The weighted rows that reach a node

    sample(Rows, Weight, Strata)
    stratum(Class, Weight, UnitRows, WeightPlanes)

There is a stratum for each class that is present, ordered by Class, its index from 0. UnitRows are
its rows of weight 1. WeightPlanes is a list of Weight-Rows for the others: rows that a missing
value made fractional, and rows with a given weight. Planes may overlap, and a row's weight is the
sum over its planes, so weights that all differ need only a plane for each binary digit.

For regression, the targets/6 term of numeric_sample.pl takes the place of Strata. Such a sample has
no fractional rows, and of the operations on classes only sample_counts/2, which gives its sums.
*/

:- meta_predicate map_sample_rows(2, +, -).

pydt_inline:inline(pydt_sample:class_weight_in_rows(_, _, _)).
pydt_inline:inline(pydt_sample:sample_counts(_, _)).
pydt_inline:inline(pydt_sample:minority_weight(_, _, _)).
pydt_inline:inline(pydt_sample:is_numeric_sample(_)).
pydt_inline:inline(pydt_sample:is_targets(_)).
pydt_inline:macro(weight_tolerance, 1.0e-6).        % as in C4.5, closer weights are equal

%!  weighted_sample(+Rows, +Classes:list(pair), +Weights, -Sample) is det.
%   Sample holds Rows. Classes is a list of Class-Rows. Weights is `unit` or a list of Weight-Rows.
weighted_sample(Rows, Classes, Weights, Sample) :-
    maplist(create_stratum(Weights), Classes, Strata),
    subsample(sample(Rows, _, Strata), Rows, Sample).

create_stratum(Weights, Class-Rows, Stratum) :-
    (   Weights == unit
    ->  Stratum = stratum(Class, _, Rows, [])
    ;   restrict_planes(Weights, Rows, Planes, 0, _),
        Stratum = stratum(Class, _, 0, Planes)
    ).

%!  sample_rows(+Sample, -Rows) is det.
%!  sample_weight(+Sample, -Weight:number) is det.
sample_rows(sample(Rows, _, _), Rows).
sample_weight(sample(_, Weight, _), Weight).

%!  is_numeric_sample(+Sample) is semidet.
%!  is_targets(+StrataOrTargets) is semidet.
is_numeric_sample(sample(_, _, targets(_, _, _, _, _, _))).
is_targets(targets(_, _, _, _, _, _)).

%!  sample_counts(+Sample, -Counts:list(pair)) is det.
%   Counts has Class-Weight for each class that is present, in class order.
sample_counts(sample(_, _, Strata), Counts) :-
    (   Strata = targets(_, _, _, _, _, Sums) -> Counts = Sums ; strata_counts(Strata, Counts) ).

strata_counts([], []).
strata_counts([stratum(Class, Weight, _, _)|Strata], [Class-Weight|Counts]) :-
    strata_counts(Strata, Counts).

%!  class_weights(+Classes:list, +Counts:list(pair), -Weights:list(number)) is det.
%   Weights has an entry for each of Classes: its weight in the ClassIndex-Weight Counts, or 0.
class_weights(Classes, Counts, Weights) :-
    expand_counts(Classes, 0, Counts, Weights).

expand_counts([], _, _, []).
expand_counts([_|Classes], Index, Counts0, [Weight|Weights]) :-
    (   Counts0 = [Index-Weight|Counts] -> true ; Weight = 0, Counts = Counts0 ),
    NextIndex is Index + 1,
    expand_counts(Classes, NextIndex, Counts, Weights).

%!  minority_weight(+Weight:number, +Counts:list(pair), -Minority:number) is det.
%   Minority is the total Weight less the largest weight in the Class-Weight pairs of Counts.
minority_weight(Weight, Counts, Minority) :-
    max_class_weight(Counts, 0, Max),
    Minority is Weight - Max.

max_class_weight([], Max, Max).
max_class_weight([_-Weight|Counts], Max0, Max) :-
    Max1 is max(Max0, Weight),
    max_class_weight(Counts, Max1, Max).

%!  sample_weight_planes(+Sample, -Planes:list(list(pair))) is det.
%   Planes has a list of Weight-Rows for each class that is present, with its unit rows first.
sample_weight_planes(sample(_, _, Strata), Planes) :-
    maplist(stratum_planes, Strata, Planes).

stratum_planes(stratum(_, _, UnitRows, Planes), [1-UnitRows|Planes]).

%!  has_unit_weights(+Sample) is semidet.
%   Every row of Sample has weight 1.
has_unit_weights(sample(_, _, Strata)) :-
    \+ memberchk(stratum(_, _, _, [_|_]), Strata).

%!  full_weight_rows(+Sample, -Rows) is det.
%   Rows are those of Sample that are in a plane of weight 1 or more, or have unit weight.
full_weight_rows(Sample, Rows) :-
    (   has_unit_weights(Sample)
    ->  sample_rows(Sample, Rows)
    ;   sample_weight_planes(Sample, Planes),
        foldl(foldl(add_full_weight_rows), Planes, 0, Rows)
    ).

add_full_weight_rows(Weight-PlaneRows, Rows0, Rows) :-
    (   Weight >= 1 -> bits_or(Rows0, PlaneRows, Rows) ; Rows = Rows0 ).

%!  class_weight_in_rows(+Stratum, +Rows, -Weight:number) is det.
%   Weight is the total weight of the Stratum's rows that are in Rows.
class_weight_in_rows(stratum(_, _, UnitRows, Planes), Rows, Weight) :-
    (   Planes == []
    ->  bits_and_count(UnitRows, Rows, Weight)
    ;   bits_and_count(UnitRows, Rows, Count),
        sum_plane_weights(Planes, Rows, Count, Weight)
    ).

sum_plane_weights([], _, Weight, Weight).
sum_plane_weights([PlaneWeight-PlaneRows|Planes], Rows, Weight0, Weight) :-
    bits_and_count(PlaneRows, Rows, Count),
    Weight1 is Weight0 + PlaneWeight*Count,
    sum_plane_weights(Planes, Rows, Weight1, Weight).

%!  weight_in_rows(+Sample, +Rows, -Weight:number) is det.
%   Weight is the total weight of the Sample's rows that are in Rows.
weight_in_rows(sample(_, _, Strata), Rows, Weight) :-
    (   is_targets(Strata)
    ->  targets_weight(Strata, Rows, Weight)
    ;   sum_class_weights(Strata, Rows, 0, Weight)
    ).

sum_class_weights([], _, Weight, Weight).
sum_class_weights([Stratum|Strata], Rows, Weight0, Weight) :-
    class_weight_in_rows(Stratum, Rows, ClassWeight),
    Weight1 is Weight0 + ClassWeight,
    sum_class_weights(Strata, Rows, Weight1, Weight).

%!  subsample(+Sample, +Rows, -Subsample) is det.
%   Subsample is Sample restricted to Rows, which must be a subset of its rows.
subsample(sample(_, _, Strata0), Rows, sample(Rows, Weight, Strata)) :-
    (   is_targets(Strata0)
    ->  restrict_targets(Strata0, Rows, Strata, Weight)
    ;   restrict_strata(Strata0, Rows, Strata, 0, Weight)
    ).

% Intersects each stratum with Rows, drops those that become empty, and sums their weights.
restrict_strata([], _, [], Total, Total).
restrict_strata([stratum(Class, _, UnitRows0, Planes0)|Strata0], Rows, Strata, Total0, Total) :-
    bits_and(UnitRows0, Rows, UnitRows),
    bits_count(UnitRows, Count),
    (   Planes0 == []
    ->  Planes = [],
        Weight = Count
    ;   restrict_planes(Planes0, Rows, Planes, Count, Weight)
    ),
    (   Weight == 0
    ->  restrict_strata(Strata0, Rows, Strata, Total0, Total)
    ;   Strata = [stratum(Class, Weight, UnitRows, Planes)|Tail],
        Total1 is Total0 + Weight,
        restrict_strata(Strata0, Rows, Tail, Total1, Total)
    ).

% Intersects each weight plane with Rows, drops those that become empty, and sums their weights.
restrict_planes([], _, [], Weight, Weight).
restrict_planes([PlaneWeight-PlaneRows0|Planes0], Rows, Planes, Weight0, Weight) :-
    bits_and(PlaneRows0, Rows, PlaneRows),
    (   PlaneRows == 0
    ->  restrict_planes(Planes0, Rows, Planes, Weight0, Weight)
    ;   Planes = [PlaneWeight-PlaneRows|Tail],
        bits_count(PlaneRows, Count),
        Weight1 is Weight0 + PlaneWeight*Count,
        restrict_planes(Planes0, Rows, Tail, Weight1, Weight)
    ).

%!  add_missing_fraction(+Missing, +KnownWeight:number, +Branch0, -Branch) is det.
%   Branch is the sample Branch0 plus the sample Missing, whose weights are multiplied by the
%   fraction that Branch0 has of KnownWeight.
add_missing_fraction(sample(MissingRows, MissingWeight, MissingStrata), KnownWeight,
                     sample(Rows0, Weight0, Strata0), sample(Rows, Weight, Strata)) :-
    Fraction is Weight0/float(KnownWeight),
    Weight is Weight0 + Fraction*MissingWeight,
    bits_or(Rows0, MissingRows, Rows),
    add_scaled_strata(MissingStrata, Fraction, Strata0, Strata).

% Merges two lists of strata by class, with the weights of the first multiplied by Fraction.
add_scaled_strata([], _, Strata, Strata).
add_scaled_strata([Added|AddedTail], Fraction, Strata0, [Stratum|Strata]) :-
    Added = stratum(Class, _, _, _),
    (   Strata0 = [Stratum|Tail], Stratum = stratum(EarlierClass, _, _, _), EarlierClass < Class
    ->  add_scaled_strata([Added|AddedTail], Fraction, Tail, Strata)
    ;   Strata0 = [Stratum0|Tail], Stratum0 = stratum(Class, _, _, _)
    ->  add_scaled_stratum(Added, Fraction, Stratum0, Stratum),
        add_scaled_strata(AddedTail, Fraction, Tail, Strata)
    ;   add_scaled_stratum(Added, Fraction, stratum(Class, 0, 0, []), Stratum),
        add_scaled_strata(AddedTail, Fraction, Strata0, Strata)
    ).

add_scaled_stratum(stratum(_, AddedWeight, AddedUnitRows, AddedPlanes), Fraction,
                   stratum(Class, Weight0, UnitRows, Planes0),
                   stratum(Class, Weight, UnitRows, Planes)) :-
    Weight is Weight0 + Fraction*AddedWeight,
    foldl(add_scaled_plane(Fraction), [1-AddedUnitRows|AddedPlanes], Planes0, Planes).

add_scaled_plane(Fraction, Weight0-Rows, Planes0, Planes) :-
    (   Rows == 0
    ->  Planes = Planes0
    ;   Weight is Fraction*Weight0,
        Planes = [Weight-Rows|Planes0]
    ).

%!  scale_class_weights(+Multipliers:list(number), +Sample0, -Sample) is det.
%   Sample has the total weight of Sample0, with each class's rows in proportion to its multiplier.
scale_class_weights(Multipliers, sample(Rows, Weight, Strata0), sample(Rows, Weight, Strata)) :-
    foldl(add_multiplied_weight(Multipliers), Strata0, 0.0, Total),
    (   Total > 0
    ->  Scale is Weight/Total,
        maplist(scale_stratum(Multipliers, Scale), Strata0, Strata)
    ;   Strata = Strata0
    ).

add_multiplied_weight(Multipliers, stratum(Class, Weight, _, _), Total0, Total) :-
    nth0(Class, Multipliers, Multiplier),
    Total is Total0 + Multiplier*Weight.

scale_stratum(Multipliers, Scale, Stratum0, Stratum) :-
    Stratum0 = stratum(Class, _, _, _),
    nth0(Class, Multipliers, Multiplier),
    Factor is Scale*Multiplier,
    add_scaled_stratum(Stratum0, Factor, stratum(Class, 0, 0, []), Stratum).

%!  map_sample_rows(:Map, +Sample0, -Sample) is det.
%   Sample is Sample0 with its rows renumbered: call(Map, Rows0, Rows) converts each row set.
map_sample_rows(Map, sample(Rows0, Weight, Strata0), sample(Rows, Weight, Strata)) :-
    call(Map, Rows0, Rows),
    (   is_targets(Strata0)
    ->  map_target_rows(Map, Strata0, Strata)
    ;   maplist(map_stratum_rows(Map), Strata0, Strata)
    ).

map_stratum_rows(Map, stratum(Class, Weight, UnitRows0, Planes0),
                 stratum(Class, Weight, UnitRows, Planes)) :-
    call(Map, UnitRows0, UnitRows),
    maplist(map_plane_rows(Map), Planes0, Planes).

map_plane_rows(Map, Weight-Rows0, Weight-Rows) :-
    call(Map, Rows0, Rows).
