:- module(pydt_combiner,
          [combine_outputs/4, link_sums/3, link_sums/4, points_score/3, min_exponent/1]).
:- set_module(base(pydt_prelude)).
:- set_prolog_flag(optimise, true).
:- use_module(distribution).

/** <module> Combiners, which make a model's output from those of its components

The combiner `identity` takes the output of the only component. An ensemble has

    sum(Intercepts, Divisor, Link)

The output of each of its trees is a list of integers, the *points*, as long as Intercepts. Integer
sums are the same in any order, so bit planes, SQL engines and the exports all agree. The *scores*
are those sums over the float Divisor, and the output is their image under Link:

| identity | the scores: a number, or a forest's mean probabilities                         |
| softmax  | probabilities in proportion to the exponentials of the scores                  |
| logistic | the softmax of 0 and the only score, which is the log odds of the second class |

An *adjustment* is the effect of a row's guards (guard.pl) on that output:

| none              | no change                                                                  |
| clamp(Low, High)  | the number is clamped                                                      |
| mask(Statuses)    | each class is `allowed` or `forbidden`, and the allowed are renormalised   |
| transfer(Sources) | each class has the sum of the points of a list of classes, indexed from 1  |
*/

%!  min_exponent(-Exponent:float) is det.
%   Softmax clamps its exponents at this, which keeps exp/1 from underflow.
min_exponent(-700.0).

%!  combine_outputs(+Combiner, +Adjustment, +Outputs:list, -Output:list(float)) is det.
combine_outputs(identity, none, [Only], Output) =>
    Output = Only.
combine_outputs(Combiner, Adjustment, Outputs, Output), Combiner = sum(Intercepts, _, _) =>
    foldl(add_points, Outputs, Intercepts, Sums),
    link_sums(Combiner, Adjustment, Sums, Output).
combine_outputs(Combiner, _, _, _) =>
    throw_error(model, domain_error(combiner, Combiner), "~q is not a combiner", [Combiner]).

add_points(Points, Sums0, Sums) :-
    add_scaled_vector(Points, 1, Sums0, Sums).

%!  link_sums(+Combiner, +Sums:list(integer), -Output:list(float)) is det.
%   Output is that of an ensemble whose intercepts and points add up to Sums, without any guard.
link_sums(sum(_, Divisor, Link), Sums, Output) :-
    divide_weights(Sums, Divisor, Scores),
    apply_link(Link, Scores, Output).

%!  link_sums(+Combiner, +Adjustment, +Sums:list(integer), -Output:list(float)) is det.
%   As link_sums/3, with the Adjustment. Classes are masked before the link function, whose
%   probabilities may have underflowed.
link_sums(Combiner, none, Sums, Output) =>
    link_sums(Combiner, Sums, Output).
link_sums(Combiner, clamp(Low, High), Sums, Output) =>
    link_sums(Combiner, Sums, [Value]),
    (   Value < Low -> Output = [Low] ; Value > High -> Output = [High] ; Output = [Value] ).
link_sums(Combiner, transfer(Sources), Sums, Output) =>
    ByIndex =.. [sums|Sums],
    maplist(sum_sources(ByIndex), Sources, Transferred),
    link_sums(Combiner, Transferred, Output).
link_sums(sum(Intercepts, Divisor, logistic), mask(Statuses), Sums, Output) =>
    link_sums(sum(Intercepts, Divisor, softmax), mask(Statuses), [0|Sums], Output).
link_sums(Combiner, mask(Statuses), Sums, Output) =>
    select_allowed(Statuses, Sums, Allowed),
    (   Combiner = sum(_, _, softmax)
    ->  link_sums(Combiner, Allowed, Probabilities)
    ;   compute_fractions(Allowed, Probabilities)
    ),
    insert_zeros(Statuses, Probabilities, Output).

sum_sources(ByIndex, Indices, Sum) :-
    foldl(add_source(ByIndex), Indices, 0, Sum).

add_source(ByIndex, Index, Sum0, Sum) :-
    arg(Index, ByIndex, Points),
    Sum is Sum0 + Points.

select_allowed([], [], []).
select_allowed([Status|Statuses], [Sum|Sums], Allowed) :-
    (   Status == allowed -> Allowed = [Sum|Tail] ; Allowed = Tail ),
    select_allowed(Statuses, Sums, Tail).

insert_zeros([], [], []).
insert_zeros([Status|Statuses], Allowed, [Probability|Output]) :-
    (   Status == allowed -> Allowed = [Probability|Tail] ; Probability-Tail = 0.0-Allowed ),
    insert_zeros(Statuses, Tail, Output).

%!  points_score(+Combiner, +Points:integer, -Score:float) is det.
points_score(sum(_, Divisor, _), Points, Score) :-
    Score is Points/Divisor.

apply_link(identity, Scores, Scores).
apply_link(logistic, [Score], Output) :-
    apply_link(softmax, [0.0, Score], Output).
apply_link(softmax, [First|Others], Output) :-
    find_max_score(Others, First, Max),
    min_exponent(MinExponent),
    exponentiate_scores([First|Others], Max, MinExponent, Weights),
    normalize_weights(Weights, Output).

find_max_score([], Max, Max).
find_max_score([Score|Scores], Max0, Max) :-
    Max1 is max(Max0, Score),
    find_max_score(Scores, Max1, Max).

exponentiate_scores([], _, _, []).
exponentiate_scores([Score|Scores], Max, MinExponent, [Weight|Weights]) :-
    Weight is exp(max(Score - Max, MinExponent)),
    exponentiate_scores(Scores, Max, MinExponent, Weights).
