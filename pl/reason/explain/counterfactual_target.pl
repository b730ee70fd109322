:- module(pydt_counterfactual_target,
          [ parse_target/3, meets_target/2, compute_target_margin/4, target_conditions/4,
            ensemble_target/2
          ]).
:- set_module(base(pydt_prelude)).
:- use_module('../../data/schema').
:- use_module('../../model/model').
:- use_module('../boxes/condition_parser').
:- use_module('../boxes/intervals').

/** <module> The prediction that a counterfactual is to give

A *target* is class(Class) or, for a regression model, an interval of intervals.pl.
*/

%!  parse_target(+Model, +Term, -Target) is det.
%   Term is a class. For a regression Model it is a comparison of its target attribute, such as
%   `price >= 300000`, or a list of them.
parse_target(Model, Term, Target) :-
    must_support(Model, flat, "a proof"),
    (   model_has(Model, regression)
    ->  parse_range(Model, Term, Target)
    ;   model_schema(Model, Schema),
        parse_class(Schema, Term, Class),
        Target = class(Class)
    ).

parse_range(Model, Term, Interval) :-
    get_real_target(Model, Attribute),
    attribute_name(Attribute, Name),
    (   is_list(Term) -> Terms = Term ; Terms = [Term] ),
    (   Terms \== [], maplist(is_comparison, Terms)
    ->  parse_conditions(schema([Attribute], none), Terms, Conditions)
    ;   throw_error(data, domain_error(target_range, Term),
                    "a regression model needs a target range, such as ~q >= 100 or a list of two \c
                     comparisons, not ~W", [Name, Term, [quoted(true), max_depth(8)]])
    ),
    pairs_values(Conditions, Outcomes),
    attribute_interval(Attribute, AllNumbers),
    (   foldl(intersect_interval, Outcomes, AllNumbers, Interval), Interval \== AllNumbers
    ->  true
    ;   throw_error(data, domain_error(target_range, Term),
                    "the target range of ~q is empty or unbounded; it needs a finite bound, and a \c
                     lower bound must not exceed the upper one", [Name])
    ).

is_comparison(Term) :-
    compound(Term),
    compound_name_arity(Term, Relation, 2),
    memberchk(Relation, [<, =<, <=, >, >=]).

% A model predicts fractions even if its target has none.
get_real_target(Model, attribute(Name, real, Range, Annotations)) :-
    model_schema(Model, schema(_, attribute(Name, _, Range, Annotations))).

%!  target_conditions(+Model, +Interval, -Schema, -Conditions:list(pair)) is det.
%   Conditions state the target Interval of a regression Model, on the one attribute of Schema.
target_conditions(Model, Interval, schema([Attribute], none), Conditions) :-
    get_real_target(Model, Attribute),
    attribute_name(Attribute, Name),
    interval_outcomes(Interval, Attribute, Outcomes),
    findall(Name-Outcome, member(Outcome, Outcomes), Conditions).

%!  ensemble_target(+Target, -EnsembleTarget) is det.
%   EnsembleTarget is Target as search_ensemble/6 takes it, with inclusive bounds.
ensemble_target(class(Class), EnsembleTarget) =>
    EnsembleTarget = class(Class).
ensemble_target(interval(_, Low, High), EnsembleTarget) =>
    (   Low == none -> Min = -1.0Inf ; next_float(Low, Next) -> Min = Next ; Min = Low ),
    EnsembleTarget = range(Min, High).

%!  meets_target(+Target, +Label) is semidet.
meets_target(class(Class), Label) =>
    Label == Class.
meets_target(Interval, Number) =>
    interval_contains(Interval, Number).

%!  compute_target_margin(+Model, +Target, +Output:list(float), -Margin:float) is det.
%   Margin grows as Output nears Target, and is negative outside it. For a class it is the lead of
%   its decision score over that of every other class.
compute_target_margin(Model, class(Class), Output, Margin) =>
    model_decision_rule(Model, Rule),
    decision_scores(Rule, Output, Scores),
    model_classes(Model, Classes),
    once(nth0(Index, Classes, Class)),
    nth0(Index, Scores, Score, OtherScores),
    (   max_list(OtherScores, Highest) -> Margin is Score - Highest ; Margin = 0.0 ).
compute_target_margin(_, interval(_, Low, High), [Number], Margin) =>
    (   Low \== none, is_finite(Low), Number =< Low -> Margin is Number - Low
    ;   is_finite(High), Number > High -> Margin is High - Number
    ;   Margin = 0.0
    ).
