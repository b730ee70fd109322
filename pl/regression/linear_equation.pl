:- module(pydt_linear_equation, [create_equation/5]).
:- set_module(base(pydt_inline)).
:- set_prolog_flag(optimise, true).
:- use_module('../data/column').
:- use_module('../model/linear_output', [clamp_value/3]).
:- use_module(linear_features).
:- use_module(linear_fit).
:- use_module(linear_gram).

/** <module> From a leaf's fit to the equation that people read, and that predicts

Its numbers are in the units of the table, with no more digits than the residuals justify. They are
converted as rationals, and the intercept last, so a column with a large offset loses nothing.
*/

pydt_inline:macro(min_digits, 2).
pydt_inline:macro(max_digits, 17).          % identify any float
pydt_inline:macro(max_value_digits, 8).     % of a training value that is shown as it is
pydt_inline:macro(rounding_error, 0.01).    % of the root mean squared error, for each number
pydt_inline:macro(fill_error, 0.05).        % of a column's standard deviation

%!  create_equation(+Variables:list, +Rows, +Fit:dict, -Linear, -Shares:list(pair)) is semidet.
%   Linear (linear_output.pl) has the terms of Fit that matter in the Rows.
%   Variables are the target and the features. Shares has Name-Scatter for the values of each term.
%   Fails if there is no term.
create_equation(Variables, Rows, Fit, linear(Intercept, Terms, Range), Shares) :-
    simplify_fit(Fit, Coefficients),
    Coefficients \== [],
    _{gram: Gram, weight: Weight, error: Error, is_exact: IsExact} :< Fit,
    Variables = [slope(_, TargetScale, _)|_],
    TargetScale = scale(_, _, _, _, TargetStep),
    Tolerance is rounding_error*sqrt(Error/Weight)*TargetStep,
    (   IsExact == true -> RangeTolerance = 0 ; RangeTolerance = Tolerance ),
    gram_means(Gram, Means),
    scatter_diagonal(Gram, Diagonal),
    maplist(summarise_variable(Weight), Variables, Means, Diagonal, Summaries),
    weigh_coefficients(Gram, Coefficients, Descending),
    group_by_attribute(Variables, Descending, Weighed),
    Summaries = [summary(_, _, TargetMean, _)|_],
    Leaf = leaf(Rows, Summaries, TargetStep, Tolerance, RangeTolerance),
    foldl(create_term(Leaf), Weighed, Terms, Shares, TargetMean, ExactIntercept),
    round_within(Tolerance, ExactIntercept, Intercept),
    find_short_range(TargetScale, Rows, RangeTolerance, Range).

% The attribute with the strongest term comes first, and the terms of one attribute are adjacent.
group_by_attribute(Variables, Descending, Grouped) :-
    maplist(get_term_name(Variables), Descending, Names),
    maplist(compute_sort_key(Names), Names, Descending, Keyed),
    keysort(Keyed, Sorted),
    pairs_values(Sorted, Grouped).

get_term_name(Variables, _-(Index-_), Name) :-
    nth1(Index, Variables, Feature),
    feature_name(Feature, Name).

compute_sort_key(Names, Name, Term, (Position-Index)-Term) :-
    Term = _-(Index-_),
    once(nth1(Position, Names, Name)).

% Mean, a rational, and Deviation are in the units of the table.
summarise_variable(Weight, Variable, ScaledMean, Scatter,
                   summary(Variable, Step, Mean, Deviation)) :-
    (   Variable = slope(_, scale(_, _, _, Median, Step), _) -> true ; Median-Step = 0-1 ),
    Mean is rational(Median) + rational(ScaledMean)*rational(Step),
    Deviation is sqrt(Scatter/Weight)*Step.

create_term(leaf(Rows, Summaries, TargetStep, Tolerance, RangeTolerance), Scatter-(Index-Scaled),
            Term, Name-Scatter, Intercept0, Intercept) :-
    nth1(Index, Summaries, summary(Feature, Step, Mean, Deviation)),
    Exact is Scaled*(TargetStep/Step),
    CoefficientTolerance is Tolerance/Deviation,
    round_within(CoefficientTolerance, Exact, Coefficient),
    Intercept is Intercept0 - rational(Coefficient)*Mean,
    (   Feature = slope(Name, Scale, _)
    ->  ValueTolerance is min(RangeTolerance/abs(Exact), fill_error*Deviation),
        find_short_range(Scale, Rows, ValueTolerance, Min-Max),
        choose_fill(Scale, Rows, Min-Max, Mean-Deviation, ValueTolerance, Fill),
        Low is min(Min, Fill),          % the range has every value that the slope was fitted to
        High is max(Max, Fill),
        Term = slope(Name, Coefficient, Low-High, Fill)
    ;   Feature = indicator(Name-Outcome, _, _),
        Term = indicator(Name-Outcome, Coefficient)
    ).

% Fill is the value that the fit gave to missing ones or, if the Rows have none, about their mean.
choose_fill(scale(Column, _, _, Median, _), Rows, Range, Mean-Deviation, Tolerance, Fill) :-
    (   known_rows(Column, Rows, Rows)
    ->  MeanTolerance is fill_error*Deviation,
        round_within(MeanTolerance, Mean, Rounded),
        clamp_value(Range, Rounded, Fill)
    ;   shorten_value(Median, Tolerance, Fill)
    ).

% Range is within that of the Rows, and each end is within Tolerance of theirs.
find_short_range(Scale, Rows, Tolerance, ShortMin-ShortMax) :-
    find_value_range(Scale, Rows, Min-Max),
    Inward is min(Tolerance, (Max - Min)/2),
    Outward is -Inward,
    maplist(shorten_value, [Min, Max], [Inward, Outward], Ends),
    maplist(clamp_value(Min-Max), Ends, [ShortMin, ShortMax]).

% Short is a training Value if that has few digits, and otherwise is from Value to Value + Offset.
shorten_value(Value, Offset, Short) :-
    DigitCount is max_value_digits,
    (   round_to_digits(DigitCount, Value, Value)
    ->  Short = Value
    ;   Middle is Value + Offset/2,
        Tolerance is abs(Offset)/2,
        round_within(Tolerance, Middle, Short)
    ).

% Rounded is the float with the fewest significant digits within Tolerance of Number.
round_within(Tolerance, Number, Rounded) :-
    Float is float(Number),
    MinCount is min_digits,
    MaxCount is max_digits,
    (   abs(Float) =< Tolerance
    ->  Rounded = 0.0
    ;   between(MinCount, MaxCount, DigitCount),
        round_to_digits(DigitCount, Float, Rounded),
        abs(Rounded - Float) =< Tolerance
    ->  true
    ).

round_to_digits(DigitCount, Float, Rounded) :-
    DecimalCount is DigitCount - 1,
    format(atom(Text), "~*e", [DecimalCount, Float]),
    atom_number(Text, Rounded).
