:- module(pydt_log_loss,
          [ prepare_target/5, fit_constants/4, evaluate_scores/5, sum_loss/5, convert_step/4,
            compute_metric/4, get_loss_floor/2, create_combiner/3, expand_points/3,
            list_outliers/2
          ]).
:- set_module(base(pydt_inline)).
:- set_prolog_flag(optimise, true).
:- use_module('../data/sliced_functions').
:- use_module('../data/table').
:- use_module('../model/distribution', [tie_tolerance/1]).
:- use_module(monotone_trees, [find_monotonicity/2, get_ranked_indices/2]).

/** <module> The log loss of class scores, on bit planes

objective.pl specifies the exports. A score is a fixed-point logarithm in base 2, so that its whole
part is a shift and only its fraction needs a lookup table. The probabilities are then fixed-point
numbers with a relative error of about 1%, however small they are. Where a class has a probability
above 1/2 it is *dominant*, and the complement, its *residue*, has that accuracy instead. Elsewhere
the residue is the probability.
*/

pydt_inline:macro(table_bits, 5).               % fraction bits of the index of a lookup table
pydt_inline:macro(table_size, 32.0).
pydt_inline:macro(square_bits, 6).              % as table_bits, for a residue: at most 1/2
pydt_inline:macro(mantissa_bits, 7).            % fraction bits of a power of 2, before its shift
pydt_inline:macro(rare_class_bits, 10).         % resolve the prior probability of the rarest class
pydt_inline:macro(max_probability_bits, 32).
pydt_inline:macro(max_step, 4.0).               % in natural log odds, at a learning rate of 1
pydt_inline:macro(l2_penalty, 1).
pydt_inline:macro(prior_weight, 0.01).          % gives a class without rows a finite score

%!  prepare_target(+Table, +StepBits, +MaxOutlierCount, -Target:dict, -Penalty) is det.
%   Only the classes of the selected rows get a score, except that of two classes the second does.
%   A policy's ranking relates every class's score to the others, so they then all get one.
prepare_target(Table, MaxStepBits, _, Target, Penalty) :-
    find_monotonicity(Table, Monotonicity),
    limit_step_bits(Monotonicity, MaxStepBits, StepBits),
    table_schema(Table, Schema),
    schema_classes(Schema, Labels),
    length(Labels, ClassCount),
    table_classes(Table, Present),
    (   ClassCount =:= 2
    ->  Link = logistic,
        find_class_rows(Present, 1, Rows),
        Classes = [1-Rows]
    ;   Link = softmax,
        (   Monotonicity == none
        ->  Classes = Present
        ;   findall(Index-ClassRows,
                    ( nth0(Index, Labels, _), find_class_rows(Present, Index, ClassRows) ),
                    Classes)
        )
    ),
    table_sample(Table, Sample),
    sample_weight(Sample, Weight),
    sample_counts(Sample, Counts),
    aggregate_all(min(ClassWeight), member(_-ClassWeight, Counts), MinWeight),
    Bits is min(max_probability_bits,
                rare_class_bits + ceiling((log(Weight) - log(MinWeight))/log(2))),
    Penalty is l2_penalty*2.0**Bits,
    Divisor is 2**StepBits/log(2),
    Target = classes{link: Link, classes: Classes, class_count: ClassCount, sample: Sample,
                     probability_bits: Bits, step_bits: StepBits, divisor: Divisor}.

% With three or more ordered classes, a lead of one point must exceed the tie tolerance. Otherwise
% it could shrink into a tie as a third class grows, and the label would fall.
limit_step_bits(Monotonicity, MaxStepBits, StepBits) :-
    (   get_ranked_indices(Monotonicity, Groups), length(Groups, ClassCount), ClassCount > 2
    ->  tie_tolerance(Tolerance),
        StepBits is min(MaxStepBits, msb(floor(log(2)/(2*ClassCount*Tolerance))))
    ;   StepBits = MaxStepBits
    ).

find_class_rows(Present, Index, Rows) :-
    (   memberchk(Index-Found, Present) -> Rows = Found ; Rows = 0 ).

%!  list_outliers(+Target:dict, -Outliers:list(pair)) is det.
list_outliers(_, []).

%!  fit_constants(+Target:dict, +Weights, +Rows, -Points:list(integer)) is det.
%   The scores are the logarithms of the class weights.
fit_constants(Target, _, Rows, Points) :-
    _{link: Link, classes: Classes, sample: Sample, divisor: Divisor} :< Target,
    (   Link == logistic
    ->  Classes = [_-Positive],
        bits_subtract(Rows, Positive, BaseRows)
    ;   BaseRows = Rows
    ),
    maplist(compute_log_ratio(Sample, Rows, BaseRows, Divisor), Classes, Points).

compute_log_ratio(Sample, Rows, BaseRows, Divisor, _-ClassRows, Points) :-
    bits_and(Rows, ClassRows, Members),
    maplist(weight_in_rows(Sample), [Members, BaseRows], [Weight, BaseWeight]),
    Points is round(Divisor*log((Weight + prior_weight)/(BaseWeight + prior_weight))).

%!  evaluate_scores(+Target:dict, +Scores:list, +Rows, -Derivatives:list(pair), -Fit) is det.
%   A class's *deficit* is its score's distance below the row's highest. Fit has the deficits and
%   the normaliser of the softmax, which is the sum of 2^-Deficit.
evaluate_scores(Target, Scores, Rows, Derivatives, Fit) :-
    _{link: Link, classes: Classes, probability_bits: Bits, step_bits: StepBits} :< Target,
    Shift is table_bits - StepBits,
    maplist(shift_by(Shift), Scores, Rounded),
    pairs_values(Classes, Members),
    compute_residues(Link, Rounded, Members, Bits-Rows, Residues, Fit),
    maplist(compute_derivatives(Bits, Rows), Members, Residues, Derivatives).

shift_by(Shift, Vector, Shifted) :-
    shift_sliced(Vector, Shift, Shifted).

% Residues has DominantRows-Residue for each score. In fit(Deficits, Normaliser), Deficits has
% Rows-Deficit for the rows of each class.
compute_residues(logistic, [Score], [Members], Bits-Rows, [Dominant-Residue],
                 fit([Misclassified-Deficit], Normaliser)) :-
    abs_sliced(Score, Deficit, Negative),
    bits_xor(Rows, Negative, Dominant),
    bits_xor(Dominant, Members, Misclassified),
    exponentiate(Bits, Rows, Deficit, Power),
    shift_sliced([Rows, 0], Bits, One),
    add_sliced(Power, One, Normaliser),
    take_logarithm(Bits, Rows, Normaliser, Logarithm),
    add_sliced(Deficit, Logarithm, Exponent),
    exponentiate(Bits, Rows, Exponent, Residue).
compute_residues(softmax, [First|Others], Members, Bits-Rows, Residues,
                 fit(MemberDeficits, Normaliser)) :-
    foldl(take_maximum(Rows), Others, First, Maximum),
    maplist(compute_deficit(Rows, Maximum), [First|Others], Deficits),
    pairs_keys_values(MemberDeficits, Members, Deficits),
    maplist(exponentiate(Bits, Rows), Deficits, Powers),
    foldl(add_sliced, Powers, [0], Normaliser),
    take_logarithm(Bits, Rows, Normaliser, Logarithm),
    maplist(compute_minor_probability(Bits, Rows, Logarithm), Deficits, Minors),
    pairs_values(Minors, Probabilities),
    foldl(add_sliced, Probabilities, [0], Complement),
    maplist(complete_residue(Complement), Minors, Residues).

take_maximum(Rows, Score, Maximum0, Maximum) :-
    subtract_sliced(Maximum0, Score, Rows, Difference),
    last(Difference, Higher),
    select_sliced(Higher, Score, Maximum0, Maximum).

compute_deficit(Rows, Maximum, Score, Deficit) :-
    subtract_sliced(Maximum, Score, Rows, Deficit).

% Probability is 0 in the rows where the class is Dominant: those whose exponent is less than 1.
compute_minor_probability(Bits, Rows, Logarithm, Deficit, Dominant-Probability) :-
    add_sliced(Deficit, Logarithm, Exponent),
    split_fraction(Exponent, _, Whole),
    nonzero_rows(Whole, Minor),
    bits_xor(Rows, Minor, Dominant),
    exponentiate(Bits, Minor, Exponent, Probability).

complete_residue(Complement, Dominant-Probability, Dominant-Residue) :-
    select_sliced(Dominant, Complement, Probability, Residue).

% Power is 2^-Exponent in Rows, with Bits fraction bits, and 0 in other rows.
exponentiate(Bits, Rows, Exponent, Power) :-
    split_fraction(Exponent, Fraction, Whole),
    map_sliced(look_up_mantissa, Fraction, Rows, Mantissa),
    Shift is Bits - mantissa_bits,
    shift_sliced(Mantissa, Shift, Unshifted),
    foldl(shift_rows_right, Whole, 1-Unshifted, _-Power).

% Fraction and Whole are vectors of the low table_bits of the non-negative Vector, and of the rest.
split_fraction(Vector, Fraction, Whole) :-
    Count is table_bits,
    length(Low, Count),
    (   append(Low, [Plane|Planes], Vector)
    ->  append(Low, [0], Fraction),
        Whole = [Plane|Planes]
    ;   Fraction-Whole = Vector-[0]
    ).

% One stage of a barrel shifter: shifts the Rows of the non-negative Vector0 right by Distance.
shift_rows_right(Rows, Distance-Vector0, NextDistance-Vector) :-
    (   length(Vector0, Width), Distance < Width
    ->  length(Dropped, Distance),
        append(Dropped, Shifted, Vector0)
    ;   Shifted = [0]
    ),
    select_sliced(Rows, Shifted, Vector0, Vector),
    NextDistance is 2*Distance.

% Vector has Bits fraction bits, and its Logarithm has table_bits.
take_logarithm(Bits, Rows, Vector, Logarithm) :-
    Shift is table_bits - Bits,
    shift_sliced(Vector, Shift, Indices),
    map_sliced(look_up_logarithm, Indices, Rows, Logarithm).

look_up_mantissa(Index, Mantissa) :-
    Mantissa is round(2.0**(mantissa_bits - Index/table_size)).

look_up_logarithm(Index, Logarithm) :-
    Logarithm is round(table_size*log(Index/table_size)/log(2)).

look_up_negated_square(Index, Negated) :-
    Negated is -Index*Index.

% Gradient is the class indicator less the probability P, and Hessian is P*(1 - P).
compute_derivatives(Bits, Rows, Members0, Dominant-Residue, Gradient-Hessian) :-
    bits_and(Members0, Rows, Members),
    bits_xor(Members, Dominant, Misclassified),
    bits_and(Misclassified, Dominant, Negative),
    shift_sliced([Misclassified, Negative], Bits, Whole),
    bits_xor(Rows, Dominant, Minor),
    negate_sliced(Residue, Minor, Fraction),
    add_sliced(Whole, Fraction, Gradient),
    IndexShift is square_bits - Bits,
    shift_sliced(Residue, IndexShift, Indices),
    map_sliced(look_up_negated_square, Indices, Rows, Coarse),
    Shift is Bits - 2*square_bits,
    shift_sliced(Coarse, Shift, NegatedSquare),
    add_sliced(Residue, NegatedSquare, Hessian).

%!  sum_loss(+Target:dict, +Fit, +Weights, +Rows, -Sum:float) is det.
%   A row's loss is the deficit of its class plus the logarithm of the normaliser Z. That is Z - 1
%   less a remainder of second order, so a lookup table is accurate for a small loss too.
sum_loss(Target, fit(Deficits, Normaliser), Weights, Rows, Sum) :-
    get_dict(probability_bits, Target, Bits),
    foldl(add_deficits(Weights, Rows), Deficits, 0, Deficit),
    dot_sliced(Weights, Normaliser, Rows, NormaliserSum),
    Shift is table_bits - Bits,
    shift_sliced(Normaliser, Shift, Indices),
    sliced_groups(Indices, Rows, Groups),
    foldl(add_remainders(Weights), Groups, 0.0, Remainder),
    Sum is max(0.0, Deficit*log(2)/table_size + NormaliserSum/2.0**Bits + Remainder).

add_deficits(Weights, Rows, Members-Deficit, Sum0, Sum) :-
    bits_and(Members, Rows, Subset),
    dot_sliced(Weights, Deficit, Subset, Added),
    Sum is Sum0 + Added.

add_remainders(Weights, Index-Rows, Sum0, Sum) :-
    sum_sliced(Weights, Rows, Weight),
    Sum is Sum0 + Weight*(log(Index/table_size) - Index/table_size).

%!  convert_step(+Target:dict, +Step:float, +Rate:float, -Points:integer) is det.
%   Step is limited, since the Hessians of misclassified rows vanish. The limit is looser for a low
%   Rate, so that a rare class does not need many more rounds than the others.
convert_step(Target, Step, Rate, Points) :-
    get_dict(divisor, Target, Divisor),
    Limit is max_step/sqrt(Rate),
    Points is round(Divisor*Rate*max(-Limit, min(Limit, Step))).

%!  compute_metric(+Target:dict, +MeanLoss:float, -Metric:atom, -Value:float) is det.
compute_metric(_, MeanLoss, log_loss, MeanLoss).

%!  get_loss_floor(+Target, -Fraction:float) is det.
%   Once the classes are separated, the loss falls without end and no prediction changes.
get_loss_floor(_, 0.1).

%!  create_combiner(+Target:dict, +Points:list(integer), -Combiner) is det.
create_combiner(Target, Points, sum(Intercepts, Divisor, Link)) :-
    _{link: Link, divisor: Divisor, sample: Sample} :< Target,
    sample_weight(Sample, Weight),
    Absent is round(Divisor*log(prior_weight/(Weight + prior_weight))),
    fill_absent_classes(Target, Absent, Points, Intercepts).

%!  expand_points(+Target:dict, +Points0:list(integer), -Points:list(integer)) is det.
expand_points(Target, Points0, Points) :-
    fill_absent_classes(Target, 0, Points0, Points).

fill_absent_classes(Target, Default, Points0, Points) :-
    _{link: Link, classes: Classes, class_count: Count} :< Target,
    (   Link == logistic
    ->  Points = Points0
    ;   length(Points, Count),
        foldl(take_class_points(Default), Points, 0-Classes-Points0, _)
    ).

take_class_points(Default, Points, Index-Classes0-List0, NextIndex-Classes-List) :-
    (   Classes0 = [Index-_|Classes]
    ->  List0 = [Points|List]
    ;   Points-Classes-List = Default-Classes0-List0
    ),
    NextIndex is Index + 1.
