:- module(pydt_short_threshold, [find_shortest_threshold/4]).
:- set_module(base(pydt_prelude)).
:- use_module('../data/schema').
:- use_module('../data/value_table', [is_at_most/2]).

/** <module> The shortest decimal that separates two values

A number is shorter if it has fewer decimal places, and then if it has fewer significant digits. A
time or a duration is shorter if it is a whole number of a larger unit. The search tries ever finer
*steps*, and at each the two multiples on either side of the midpoint, in rational arithmetic.
*/

max_float(1.7976931348623157e308).
min_steps_per_gap(1000).        % ends the search between numbers that no float separates

%!  find_shortest_threshold(+Attribute, +Low:number, +High:number, -Threshold:number) is det.
%   Threshold is the shortest value of the ordered Attribute with Low =< Threshold < High. Of
%   equally short ones it is the nearest to their midpoint, and then the lower.
find_shortest_threshold(Attribute, Low, High, Threshold) :-
    compute_finite_range(Low, High, Start, End),
    Midpoint is (Start + End) rdiv 2,
    min_steps_per_gap(StepCount),
    MinStep is (End - Start) rdiv StepCount,
    (   enumerate_step(Attribute, Midpoint, MinStep, Step),
        enumerate_adjacent_multiple(Midpoint, Step, Multiple),
        convert_multiple(Low-High, Multiple, Number),
        is_at_most(Low, Number),
        \+ is_at_most(High, Number)
    ->  Threshold = Number
    ;   Threshold = Low
    ).

% Start and End are Low and High as the decimals that they print as, so that 0.1 and 0.4 have the
% midpoint 0.25. An infinite end is replaced by one at the other's magnitude from it.
compute_finite_range(Low, High, Start, End) :-
    (   is_infinite(Low), is_infinite(High)
    ->  Start = -1, End = 1
    ;   is_infinite(Low)
    ->  End is rationalize(High), Start is End - max(1, abs(End))
    ;   is_infinite(High)
    ->  Start is rationalize(Low), End is Start + max(1, abs(Start))
    ;   Start is rationalize(Low), End is rationalize(High)
    ).

is_infinite(Number) :-
    float(Number),
    abs(Number) =:= inf.

% Enumerates the steps for Attribute in descending order.
enumerate_step(Attribute, Midpoint, MinStep, Step) :-
    attribute_type(Attribute, Type),
    (   Type == date
    ->  Step = 1
    ;   memberchk(Type, [timestamp, time])
    ->  enumerate_time_step(1_000_000, MinStep, Step)          % microseconds per second
    ;   is_duration(Attribute)
    ->  enumerate_time_step(1, MinStep, Step)
    ;   (   is_percentage(Attribute) -> Unit is 1 rdiv 100 ; Unit = 1 ),
        WholePart is truncate(abs(Midpoint) rdiv Unit),
        atom_length(WholePart, DigitCount),
        MaxStep is Unit*10^(DigitCount - 1),
        enumerate_decimal_step(MaxStep, MinStep, Step)
    ).

enumerate_time_step(Second, MinStep, Step) :-
    (   member(Seconds, [86_400, 3600, 60]),                    % a day, an hour and a minute
        Step is Seconds*Second
    ;   enumerate_decimal_step(Second, MinStep, Step)
    ).

enumerate_decimal_step(MaxStep, MinStep, Step) :-
    (   Step = MaxStep
    ;   MaxStep > MinStep,
        Finer is MaxStep rdiv 10,
        enumerate_decimal_step(Finer, MinStep, Step)
    ).

% Enumerates the multiples of Step on either side of Midpoint, the nearer first.
enumerate_adjacent_multiple(Midpoint, Step, Multiple) :-
    Below is floor(Midpoint rdiv Step)*Step,
    Above is Below + Step,
    (   Midpoint - Below =< Above - Midpoint
    ->  member(Multiple, [Below, Above])
    ;   member(Multiple, [Above, Below])
    ).

% Number is an integer between integers, and otherwise a float. Fails if that would overflow.
convert_multiple(Low-High, Multiple, Number) :-
    (   integer(Low), integer(High)
    ->  integer(Multiple),
        Number = Multiple
    ;   max_float(MaxFloat),
        is_at_most(Multiple, MaxFloat),
        Negated is -Multiple,
        is_at_most(Negated, MaxFloat),
        Number is float(Multiple)
    ).
