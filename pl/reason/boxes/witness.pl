:- module(pydt_witness,
          [ create_witness/3, find_typical_value/3, preferred_interval/3, find_nearest_number/4,
            find_unseen_text/2, predict_witness/3, must_have_class/3, drop_unseen_values/2
          ]).
:- set_module(base(pydt_prelude)).
:- use_module('../../data/categories').
:- use_module('../../data/schema').
:- use_module('../../data/value_table', [is_at_most/2]).
:- use_module('../../model/model').
:- use_module('../../model/predict').
:- use_module(box).
:- use_module(category_masks).
:- use_module(intervals).
% categories.pl loads these on demand, and a step limit must not end a search in the middle of that.
:- use_module(library(dcg/basics), []).
:- use_module('../../data/letter_case', []).

/** <module> A witness: one concrete input from a box

A witness is a list of Name-Value, in which raw(Term) is a category that the attribute does not
list. It has seen values where it can, and integers in a column of integers. `x > 42.3` has no
nearest point, so its witness lies one unit inside, in the precision that the threshold and the
column's training range are written in: 42.4.
*/

max_decimal_digits(40).

%!  create_witness(+Box, +Names:list, -Witness:list(pair)) is det.
%   Witness is an input of Box, with a typical value for each of the Names that need not be missing.
create_witness(Box, Names, Witness) :-
    convlist(find_typical_value(Box), Names, Witness).

%!  find_typical_value(+Box, +Name, -Pair:pair) is semidet.
%   Pair is Name-Value, with the attribute's first category in Box, or its number nearest to the
%   middle of the training range. Fails if Box has a missing value for Name, and no seen one.
find_typical_value(Box, Name, Name-Value) :-
    box_set(Box, Name, Set),
    box_attribute(Box, Name, Attribute, Encoding),
    (   Set = mask(Mask)
    ->  (   first_category(Mask, Encoding, First)
        ->  Value = First
        ;   \+ box_admits(Box, Name-missing),
            find_unseen_text([Attribute], Text),
            Value = raw(Text)
        )
    ;   ( Set = or_missing(Interval) -> true ; Set \== missing, Interval = Set ),
        preferred_interval(Interval, Attribute, Preferred),
        find_typical_number(Preferred, Attribute, Value)
    ).

%!  find_unseen_text(+Attributes:list, -Text:atom) is det.
%   Text matches no category of the nominal Attributes. An attribute with raw/1 values, which cannot
%   be matched, supplies it in the annotation unseen(Text).
find_unseen_text(Attributes, Text) :-
    (   Attributes = [attribute(_, _, _, Annotations)], memberchk(unseen(Supplied), Annotations)
    ->  Text = Supplied
    ;   once(( between(1, inf, Number),
               ( Number =:= 1 -> Text = unseen ; atom_concat(unseen_, Number, Text) ),
               \+ ( member(Attribute, Attributes), match_category(Attribute, Text, _) ) ))
    ).

%!  preferred_interval(+Interval, +Attribute, -Preferred) is det.
%   Preferred has the integers of Interval, with integer bounds, if Attribute or Interval has the
%   type `integer` and not all of them mark a missing value. Otherwise it is Interval.
preferred_interval(Interval, Attribute, Preferred) :-
    (   ( Interval = interval(integer, _, _) ; attribute_type(Attribute, integer) ),
        intersect_interval(integer, Interval, Integers),
        \+ has_only_markers(Attribute, Integers)
    ->  Integers = interval(_, Low0, High0),
        floor_bound(Low0, Low),
        floor_bound(High0, High),
        Preferred = interval(integer, Low, High)
    ;   Preferred = Interval
    ).

floor_bound(Bound0, Bound) :-
    (   Bound0 \== none, is_finite(Bound0) -> Bound is floor(Bound0) ; Bound = Bound0 ).

% Value is the round number of Interval that is nearest to the middle of the training range.
find_typical_number(Interval, Attribute, Value) :-
    Interval = interval(Type, _, _),
    attribute_range(Attribute, Min, Max),
    (   is_finite(Min), is_finite(Max), precision_unit(Type, Attribute, 0, Unit)
    ->  Rational is round((rational(Min) + rational(Max)) rdiv (2*Unit))*Unit
    ;   Rational = 0
    ),
    (   convert_rational(Type, Rational, Middle) -> true ; Middle = 0.0 ),
    find_nearest_number(Interval, Attribute, Middle, Value).

%!  find_nearest_number(+Interval, +Attribute, +From:number, -Value:number) is det.
%   Value is From if Interval, from preferred_interval/3, contains it, and else a round number at
%   its nearer end. Value is never a marker of a missing value.
find_nearest_number(Interval, Attribute, From, Value) :-
    Interval = interval(Type, _, High),
    (   interval_contains(Interval, From), ( integer(From) ; Type == real )
    ->  Nearest = From
    ;   is_at_most(From, High)
    ->  find_lowest_round_number(Interval, Attribute, Nearest)
    ;   interval_outcomes(Interval, Attribute, Outcomes),
        memberchk(below(Limit), Outcomes),
        step_into_interval(Interval, Attribute, Limit, -1, Inside)
    ->  Nearest = Inside
    ;   Nearest = High
    ),
    attribute_markers(Attribute, _, Markers),
    (   member(Marker, Markers), Marker =:= Nearest
    ->  once(( member(Outcome, [above(Nearest), below(Nearest)]),
               intersect_interval(Outcome, Interval, Remaining),
               \+ has_only_markers(Attribute, Remaining) )),
        find_nearest_number(Remaining, Attribute, From, Value)
    ;   Value = Nearest
    ).

find_lowest_round_number(Interval, Attribute, Value) :-
    Interval = interval(Type, Low, High),
    (   Low == -1.0Inf
    ->  find_typical_number(Interval, Attribute, Value)
    ;   Type == real, interval_outcomes(Interval, Attribute, [at_least(Min)|_])
    ->  Value = Min
    ;   step_into_interval(Interval, Attribute, Low, 1, Inside)
    ->  Value = Inside
    ;   next_float(Low, Next), interval_contains(Interval, Next)
    ->  Value = Next
    ;   Value = High
    ).

% Value is Limit + Sign*Unit, for each Unit of precision_unit/4 that keeps it in Interval.
step_into_interval(Interval, Attribute, Limit, Sign, Value) :-
    Interval = interval(Type, _, _),
    precision_unit(Type, Attribute, Limit, Unit),
    Rational is (round(rational(Limit) rdiv Unit) + Sign)*Unit,
    convert_rational(Type, Rational, Value),
    interval_contains(Interval, Value).

% Number and the training range of Attribute are multiples of Unit. The coarsest Unit comes first.
precision_unit(IntervalType, Attribute, Number, Unit) :-
    attribute_range(Attribute, Min, Max),
    include(is_finite, [Number, Min, Max], Numbers),
    attribute_type(Attribute, AttributeType),
    (   candidate_unit(IntervalType, AttributeType, Unit),
        maplist(is_multiple_of(Unit), Numbers)
    ;   IntervalType == integer,
        Unit = 1
    ).

candidate_unit(real, _, Unit) :-
    max_decimal_digits(MaxDigits),
    between(1, MaxDigits, Digits),
    Unit is 1 rdiv 10**Digits.
candidate_unit(integer, AttributeType, Microseconds) :-
    memberchk(AttributeType, [time, timestamp]),
    member(_-Microseconds, [minute-60_000_000, second-1_000_000, millisecond-1_000]).

is_multiple_of(Unit, Number) :-
    Rounded is round(rational(Number) rdiv Unit)*Unit,
    (   float(Number) -> float(Rounded) =:= Number ; Rounded =:= Number ).

convert_rational(integer, Integer, Integer).
convert_rational(real, Rational, Float) :-
    current_prolog_flag(float_max, Max),
    abs(Rational) =< rational(Max),
    Float is float(Rational).

%!  predict_witness(+Model, +Witness:list(pair), ?Class) is semidet.
%   Class is Model's prediction for Witness. For a model of joint_schema.pl, it is its source's.
predict_witness(Model, Witness, Class) :-
    model_metadata(Model, Metadata),
    (   memberchk(source(Source, ConvertWitness, _), Metadata)
    ->  call(ConvertWitness, Witness, SourceWitness)
    ;   Source-SourceWitness = Model-Witness
    ),
    drop_unseen_values(SourceWitness, Row),
    predict_label(Source, Row, Class).

%!  drop_unseen_values(+Witness:list(pair), -Row:list(pair)) is det.
%   Row is Witness without its unseen categories, which a model treats as missing values.
drop_unseen_values(Witness, Row) :-
    exclude(subsumes_term(_-raw(_)), Witness, Row).

%!  must_have_class(+Model, +Witness:list(pair), +Class) is det.
%   Checks that Model predicts Class for Witness, as is done before any input is shown to the user.
must_have_class(Model, Witness, Class) :-
    (   predict_witness(Model, Witness, Predicted), Predicted == Class
    ->  true
    ;   throw_error(model, assertion_error(predict_label(Witness, Class)),
                    "internal error in pydt: ~q should get the class ~q, and does not. Please \c
                     report it", [Witness, Class])
    ).
