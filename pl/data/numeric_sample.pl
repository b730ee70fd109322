:- module(pydt_numeric_sample,
          [ numeric_sample/5, restrict_targets/4, targets_weight/3, targets_vector/4,
            map_target_rows/3, sample_moments/2, sums_moments/3, scaled_squared_error/2,
            divide_integers/3, sum_row_weights/3
          ]).
:- set_module(base(pydt_inline)).
:- set_prolog_flag(optimise, true).
:- use_module(bitset).
:- use_module(sliced_functions).

/** <module> A sample whose rows have numbers instead of classes

    sample(Rows, Weight, targets(Rows, Weights, Numerators, Denominator, Squares, Sums))
    sums(NumeratorSums, DenominatorSum, SquareSum)

The operations of sample.pl apply to it. For each output, a leaf's value is the sum of a numerator
over the sum of the denominator. Numerators has a sliced vector (sliced.pl) for each output: the
weighted target, or a gradient. Denominator is `unit`, or a positive sliced vector: the row weights,
or a Hessian. Weights is what `min_leaf` counts: `unit`, a list of Weight-Rows, or
denominator(Unit), which is the denominator times Unit.

Squares is `none`, or squares(Vector, Exponent, Unit) if the one numerator is a weighted target in
units of 2^Exponent, and Vector its weighted square. SquareSum has the same form, with the sum in
place of Vector. All sums are exact integers, so nothing depends on the order of the rows.
*/

:- meta_predicate map_target_rows(2, +, -).

pydt_inline:macro(max_divisor_bits, 200).

%!  numeric_sample(+Rows, +Weights, +Numerators:list, +Denominator, -Sample) is det.
%   Sample holds Rows, and has no squares. The vectors may have further rows.
numeric_sample(Rows, Weights, Numerators, Denominator, sample(Rows, Weight, Targets)) :-
    restrict_targets(targets(_, Weights, Numerators, Denominator, none, _), Rows, Targets, Weight).

%!  restrict_targets(+Targets0, +Rows, -Targets, -Weight:number) is det.
%   Targets is for the subset Rows, of this Weight. It shares the vectors, which are not masked.
restrict_targets(targets(_, Weights, Numerators, Denominator, Squares, _), Rows, Targets, Weight) :-
    Targets = targets(Rows, Weights, Numerators, Denominator, Squares, Sums),
    sum_vectors(Targets, Rows, Weight, [DenominatorSum|NumeratorSums]),
    (   Squares = squares(Vector, Exponent, Unit)
    ->  sum_sliced(Vector, Rows, Sum),
        SquareSum = squares(Sum, Exponent, Unit)
    ;   SquareSum = none
    ),
    Sums = sums(NumeratorSums, DenominatorSum, SquareSum).

%!  targets_vector(+Targets, +Rows, -Weight:number, -Vector:list(integer)) is det.
%   Vector has the sum of the denominator, and then of each numerator, over the rows of Targets that
%   are in Rows. It is additive, as class weights are.
targets_vector(Targets, Rows0, Weight, Vector) :-
    arg(1, Targets, SampleRows),
    bits_and(SampleRows, Rows0, Rows),
    sum_vectors(Targets, Rows, Weight, Vector).

sum_vectors(targets(_, Weights, Numerators, Denominator, _, _), Rows, Weight, [Total|Sums]) :-
    sum_denominator(Denominator, Rows, Total),
    (   Weights = denominator(Unit) -> Weight is Total*Unit
    ;   sum_row_weights(Weights, Rows, Weight)
    ),
    sum_numerators(Numerators, Rows, Sums).

sum_numerators([], _, []).
sum_numerators([Vector|Vectors], Rows, [Sum|Sums]) :-
    sum_sliced(Vector, Rows, Sum),
    sum_numerators(Vectors, Rows, Sums).

sum_denominator(Denominator, Rows, Sum) :-
    (   Denominator == unit -> bits_count(Rows, Sum) ; sum_sliced(Denominator, Rows, Sum) ).

%!  sum_row_weights(+Weights, +Rows, -Weight:number) is det.
%   Weight is the total over Rows of Weights, which is `unit` or a list of Weight-Rows.
sum_row_weights(Weights, Rows, Weight) :-
    (   Weights == unit -> bits_count(Rows, Weight) ; foldl(add_weight(Rows), Weights, 0, Weight) ).

add_weight(Rows, PlaneWeight-PlaneRows, Weight0, Weight) :-
    bits_and_count(PlaneRows, Rows, Count),
    Weight is Weight0 + PlaneWeight*Count.

%!  targets_weight(+Targets, +Rows, -Weight:number) is det.
%   Weight is that of the rows of Targets that are in Rows.
targets_weight(targets(SampleRows, Weights, _, Denominator, _, _), Rows0, Weight) :-
    bits_and(SampleRows, Rows0, Rows),
    sum_vectors(targets(_, Weights, [], Denominator, _, _), Rows, Weight, _).

%!  map_target_rows(:Map, +Targets0, -Targets) is det.
%   As map_sample_rows/3.
map_target_rows(Map, targets(Rows0, Weights0, Numerators0, Denominator0, Squares0, Sums),
                targets(Rows, Weights, Numerators, Denominator, Squares, Sums)) :-
    call(Map, Rows0, Rows),
    (   is_list(Weights0)
    ->  pairs_keys_values(Weights0, Keys, Planes0),
        maplist(Map, Planes0, Planes),
        pairs_keys_values(Weights, Keys, Planes)
    ;   Weights = Weights0
    ),
    maplist(map_vector(Map), Numerators0, Numerators),
    (   Denominator0 == unit -> Denominator = unit ; map_vector(Map, Denominator0, Denominator) ),
    (   Squares0 = squares(Vector0, Exponent, Unit)
    ->  map_vector(Map, Vector0, Vector),
        Squares = squares(Vector, Exponent, Unit)
    ;   Squares = none
    ).

map_vector(Map, Vector0, Vector) :-
    maplist(Map, Vector0, Mapped),
    trim_sliced(Mapped, Vector).

%!  scaled_squared_error(+Sums, -Error:integer) is semidet.
%   Error is the squared error about the mean, in the units of Sums, times the sum of the
%   denominator. Fails if Sums has no squares.
scaled_squared_error(sums([Sum], Total, squares(SquareSum, _, _)), Error) :-
    Error is SquareSum*Total - Sum*Sum.

%!  sample_moments(+Sample, -Moments) is det.
%!  sums_moments(+Weight:number, +Sums, -Moments) is det.
%   Moments (statistics.pl) are rounded once, from exact values. There must be rows and squares.
sample_moments(sample(_, Weight, targets(_, _, _, _, _, Sums)), Moments) :-
    sums_moments(Weight, Sums, Moments).

sums_moments(Weight, Sums, moments(Weight, Mean, SquaredError)) :-
    Sums = sums([Sum], Total, squares(_, Exponent, Unit)),
    scaled_squared_error(Sums, Error),
    Up is max(0, Exponent),
    Down is max(0, -Exponent),
    Mean is float((Sum << Up) rdiv (Total << Down)),
    SquaredError is float((Error << (2*Up)) rdiv (Total << (2*Down)) * rational(Unit)).

%!  divide_integers(+Dividend:integer, +Divisor:positive_integer, -Quotient:float) is det.
%   Unlike /, this does not overflow if only the operands are too large for floats.
divide_integers(Dividend, Divisor, Quotient) :-
    Shift is max(0, msb(Divisor) - max_divisor_bits),
    Quotient is (Dividend >> Shift)/float(Divisor >> Shift).
