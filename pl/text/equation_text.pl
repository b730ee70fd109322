:- module(pydt_equation_text, [equation_parts/3, term_bounds_text/2]).
:- set_module(base(pydt_prelude)).
:- use_module('../util/text_format').
:- use_module('../data/value').
:- use_module('../model/condition_text').

/** <module> The equation of a linear leaf as text, with the exact numbers that it predicts with */

%!  equation_parts(+Schema, +Linear, -Parts:list(string)) is det.
%   Parts has the intercept and then each term, such as "+ 2.5 * age" or "- 310 if sex = female".
equation_parts(Schema, linear(Intercept, Terms, _), [InterceptText|TermTexts]) :-
    value_text(real, Intercept, InterceptText),
    maplist(format_term(Schema), Terms, TermTexts).

format_term(Schema, Term, Text) :-
    arg(2, Term, Coefficient),
    (   Coefficient < 0 -> Sign = "- " ; Sign = "+ " ),
    Magnitude is abs(Coefficient),
    value_text(real, Magnitude, Number),
    (   Term = slope(Name, _, _, _)
    ->  Operator = " * ",
        display_text(Name, Operand)
    ;   Term = indicator(Condition, _),
        Operator = " if ",
        conditions_text(Schema, [Condition], Operand)
    ),
    atomics_to_string([Sign, Number, Operator, Operand], Text).

%!  term_bounds_text(+Term, -Text:string) is det.
%   Text is such as "18 to 65; 41.5 if missing" for a slope, and "" for an indicator. The numbers
%   are those that the coefficient multiplies, so a percentage is a fraction.
term_bounds_text(indicator(_, _), Text) =>
    Text = "".
term_bounds_text(slope(_, _, Min-Max, Fill), Text) =>
    maplist(value_text(real), [Min, Max, Fill], Texts),
    format(string(Text), "~s to ~s; ~s if missing", Texts).
