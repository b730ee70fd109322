:- module(pydt_linear_bounds,
          [ linear_range/3, find_extreme_box/4, compute_extreme_output/4, find_linear_decrease/5,
            adjacent_value_boxes/5
          ]).
:- set_module(base(pydt_prelude)).
:- set_prolog_flag(optimise, true).
:- use_module('../../data/schema').
:- use_module('../../data/value_table', [is_at_most/2]).
:- use_module('../../model/condition').
:- use_module('../../model/linear_output').
:- use_module('../boxes/box').
:- use_module('../comparison', [order_direction/2, orient_pair/3]).
:- use_module('../boxes/intervals').
:- use_module('../boxes/witness').

/** <module> The extreme outputs of the leaves of a regression tree over a box

A leaf's sum (pl/model/linear_output.pl) has separate terms for each attribute, which are linear
between the limits of their slopes. So it is extreme where each attribute has one of a few
*candidates*: a condition for one category, one number at a limit or an end, or a missing value.
An output [Number] is an equation without terms.
*/

% Two sums that differ by less than this fraction of their outputs' magnitude are equal.
relative_rounding_error(1.0e-12).

%!  linear_range(+Output, -Min:float, -Max:float) is det.
%   A leaf with this Output predicts from Min to Max.
linear_range(Output, Min, Max) :-
    output_equation(Output, linear(_, _, Min-Max)).

output_equation([Number], linear(Number, [], Number-Number)).
output_equation(linear(Intercept, Terms, Range), linear(Intercept, Terms, Range)).

%!  find_extreme_box(+Output, +Sign, +Box0, -Box) is multi.
%   The last solution is a subset of Box0 on which Sign times a leaf's prediction is highest. The
%   earlier ones give simpler witnesses.
find_extreme_box(Output, Sign, Box0, Box) :-
    output_equation(Output, linear(_, Terms, _)),
    list_term_names(Terms, Names),
    (   foldl(mark_relevant, Names, Box0, Box)
    ;   Names \== [],
        member(Precision, [round, exact]),
        foldl(fix_extreme_value([Sign-Terms], Precision), Names, Box0, Box)
    ).

%!  compute_extreme_output(+Linear, +Box, +Sign, -Value:float) is det.
%   Value is the prediction of the equation Linear where Sign times that is highest in Box.
compute_extreme_output(Linear, Box, Sign, Value) :-
    Linear = linear(_, Terms, _),
    list_term_names(Terms, Names),
    fix_extreme_values(exact, Names, Box, [Sign-Terms], Extreme),
    evaluate_side(Names, Extreme, side(Linear, []), _, Value).

% Box has the same inputs, and Name among its restricted_names/2, which a counterexample lists.
mark_relevant(Name, Box0, Box) :-
    restrict_box(Name-either(known, missing), Box0, Box).

list_term_names(Terms, Names) :-
    findall(Name, ( member(Term, Terms), term_condition(Term, Name-_) ), Repeated),
    sort(Repeated, Names).

% Box has the first candidate of Name that maximises Objective, a list of Factor-Terms.
fix_extreme_value(Objective, Precision, Name, Box0, Box) :-
    pairs_values(Objective, TermLists),
    append(TermLists, Terms),
    list_candidates(Terms, Precision, Box0, Name, Candidates),
    map_list_to_pairs(evaluate_objective(Objective), Candidates, Pairs),
    sort(1, @>=, Pairs, [_-Best|_]),
    restrict_box(Best, Box0, Box).

evaluate_objective(Objective, Condition, Sum) :-
    Condition = Name-Outcome,
    (   Outcome = equal(Value) -> Row = [Name-Value] ; Row = [] ),
    findall(Product,
            ( member(Factor-Terms, Objective), member(Term, Terms), term_condition(Term, Name-_),
              evaluate_sum(linear(0.0, [Term], _), Row, Contribution),
              Product is Factor*Contribution ),
            Products),
    sum_list(Products, Sum).

evaluate_sum(linear(Intercept, Terms, _), Row, Sum) :-
    evaluate_linear(linear(Intercept, Terms, -1.0Inf-1.0Inf), Row, Sum).

% Numbers are ascending, and the missing value is last.
list_candidates(Terms, Precision, Box, Name, Candidates) :-
    box_attribute(Box, Name, Attribute, _),
    (   attribute_values(Attribute, Values)
    ->  true
    ;   findall(Number, candidate_number(Terms, Precision, Box, Name, Number), Repeated),
        sort(Repeated, Values)
    ),
    findall(Name-equal(Value), member(Value, Values), Conditions, [Name-is_missing]),
    include(box_admits(Box), Conditions, Candidates).

candidate_number(Terms, Precision, Box, Name, Number) :-
    restrict_box(Name-seen, Box, KnownBox),
    (   \+ memberchk(slope(Name, _, _, _), Terms)
    ->  find_typical_value(KnownBox, Name, Name-Number)
    ;   member(slope(Name, _, Min-Max, _), Terms),
        member(Limit, [Min, Max]),
        member(Outcome, [at_most(Limit), at_least(Limit)]),
        restrict_box(Name-Outcome, KnownBox, SideBox),
        find_end_number(Precision, Name-Outcome, SideBox, Number)
    ).

% Number is the value in Box that is nearest to the limit of Outcome.
find_end_number(round, Name-Outcome, Box, Number) :-
    box_set(Box, Name, Interval),
    box_attribute(Box, Name, Attribute, _),
    preferred_interval(Interval, Attribute, Preferred),
    arg(1, Outcome, Limit),
    (   Preferred = interval(integer, _, _) -> From is round(Limit) ; From = Limit ),
    find_nearest_number(Preferred, Attribute, From, Number).
find_end_number(exact, Name-Outcome, Box, Number) :-
    box_set(Box, Name, interval(Type, Low, High)),
    (   Outcome = at_most(_)
    ->  ( Type == integer -> End is floor(High) ; End = High ),
        Inward = below(End)
    ;   (   Type == integer -> End is floor(Low) + 1
        ;   next_float(Low, Next), is_at_most(Next, High) -> End = Next
        ;   End = High                  % the interval has no finite float
        ),
        Inward = above(End)
    ),
    (   box_admits(Box, Name-equal(End))
    ->  Number = End
    ;   restrict_box(Name-Inward, Box, Remaining),          % End marks a missing value
        find_end_number(exact, Name-Outcome, Remaining, Number)
    ).

%!  adjacent_value_boxes(+Output, +Varied:pair, +Box, -FirstBox, -SecondBox) is nondet.
%   Varied is Name-Order, as in comparison.pl. If the prediction of one leaf decreases along Order
%   within Box, it does so from the value of Name in some FirstBox to that in its SecondBox.
adjacent_value_boxes(linear(_, Terms, _), Name-Order, Box, FirstBox, SecondBox) :-
    list_term_names(Terms, Names),
    memberchk(Name, Names),
    member(Precision, [round, exact]),
    (   is_list(Order)
    ->  findall(Name-equal(Value), ( member(Value, Order), box_admits(Box, Name-equal(Value)) ),
                Candidates)
    ;   list_candidates(Terms, Precision, Box, Name, Candidates)
    ),
    nextto(Earlier, Later, Candidates),
    order_direction(Order, Direction),
    orient_pair(Direction, Earlier-Later, First-Second),
    restrict_box(First, Box, FirstBox),
    restrict_box(Second, Box, SecondBox).

%!  find_linear_decrease(+Name, +Sign, +Outputs:pair, +Pair0, -Pair) is semidet.
%   Each Pair is pair(CommonBox, FirstBox, SecondBox), for the inputs that reach two leaves with the
%   Outputs and differ only in Name. From the first witness of Pair to the second, Sign times the
%   prediction decreases. Clamping can make the search long, so callers set a step limit.
find_linear_decrease(Name, Sign, FirstOutput-SecondOutput, pair(Box0, FirstBox0, SecondBox0),
                     pair(Box, FirstBox, SecondBox)) :-
    maplist(output_equation, [FirstOutput, SecondOutput], [First, Second]),
    Negated is -Sign,
    once(( member(Precision, [round, exact]),
           fix_varied_value(Name, Precision, Sign-First, FirstBox0, FirstBox, FirstRow),
           fix_varied_value(Name, Precision, Negated-Second, SecondBox0, SecondBox, SecondRow),
           Sides = [side(First, FirstRow), side(Second, SecondRow)],
           ( Sign > 0 -> [Higher, Lower] = Sides ; [Lower, Higher] = Sides ),
           create_problem(Name, Higher, Lower, Problem),
           search_excess(Precision, Problem, Box0, Box) )).

fix_varied_value(Name, Precision, Sign-linear(_, Terms, _), Box0, Box, Row) :-
    (   list_term_names(Terms, Names), memberchk(Name, Names)
    ->  fix_extreme_value([Sign-Terms], Precision, Name, Box0, Box)
    ;   Box = Box0
    ),
    create_witness(Box, [Name], Witness),
    drop_unseen_values(Witness, Row).

create_problem(Varied, Higher, Lower, problem(Higher, Lower, Names, Tolerance)) :-
    Higher = side(linear(_, HigherTerms, HigherMin-HigherMax), _),
    Lower = side(linear(_, LowerTerms, LowerMin-LowerMax), _),
    append(HigherTerms, LowerTerms, Terms),
    list_term_names(Terms, AllNames),
    exclude(==(Varied), AllNames, Names),
    (   Terms == []
    ->  Tolerance = 0
    ;   relative_rounding_error(Error),
        Tolerance is Error*max(max(HigherMax, LowerMax), -min(HigherMin, LowerMin))
    ).

% On the witness of Box, the prediction of Higher exceeds that of Lower. That needs the difference
% of their sums to be positive and neither to be clamped beyond the other; each extreme of these
% three is tried, and if none is a solution or a refutation, the box is bisected.
search_excess(Precision, Problem, Box0, Box) :-
    Problem = problem(Higher, Lower, Names, Tolerance),
    Higher = side(linear(_, HigherTerms, _-HigherMax), _),
    Lower = side(linear(_, LowerTerms, LowerMin-_), _),
    HigherMax - LowerMin > Tolerance,
    Objectives = [[1-HigherTerms, -1-LowerTerms], [1-HigherTerms], [-1-LowerTerms]],
    maplist(fix_extreme_values(Precision, Names, Box0), Objectives, Extremes),
    foldl(mark_relevant, Names, Box0, Typical),
    (   member(Box, [Typical|Extremes]),
        maplist(evaluate_side(Names, Box), [Higher, Lower], _, [HigherValue, LowerValue]),
        HigherValue - LowerValue > Tolerance
    ->  true
    ;   Precision == exact,
        Extremes = [Widest, Highest, Lowest],
        maplist(evaluate_side(Names, Widest), [Higher, Lower], [Minuend, Subtrahend], _),
        Minuend - Subtrahend > Tolerance,
        evaluate_side(Names, Highest, Higher, MaxSum, _),
        MaxSum - LowerMin > Tolerance,
        evaluate_side(Names, Lowest, Lower, MinSum, _),
        HigherMax - MinSum > Tolerance,
        bisect_box(HigherTerms-LowerTerms, Names, Box0, Half),
        search_excess(exact, Problem, Half, Box)
    ).

fix_extreme_values(Precision, Names, Box0, Objective, Box) :-
    foldl(fix_extreme_value(Objective, Precision), Names, Box0, Box).

evaluate_side(Names, Box, side(Equation, VariedRow), Sum, Value) :-
    create_witness(Box, Names, Witness),
    drop_unseen_values(Witness, CommonRow),
    append(VariedRow, CommonRow, Row),
    evaluate_sum(Equation, Row, Sum),
    evaluate_linear(Equation, Row, Value).

% Each solution is a half of Box0, in the attribute whose terms vary most. Fails if none varies.
bisect_box(HigherTerms-LowerTerms, Names, Box0, Box) :-
    append(HigherTerms, LowerTerms, AllTerms),
    findall(Spread-Candidates,
            ( member(Name, Names),
              list_candidates(AllTerms, exact, Box0, Name, Candidates),
              member(Terms, [HigherTerms, LowerTerms]),
              maplist(evaluate_objective([1-Terms]), Candidates, Sums),
              max_list(Sums, Max), min_list(Sums, Min),
              Spread is Max - Min,
              Spread > 0 ),
            Spreads),
    sort(1, @>=, Spreads, [_-[Name-First|Others]|_]),
    (   last(Others, _-is_missing)
    ->  member(Outcome, [seen, is_missing])
    ;   box_set(Box0, Name, mask(_))
    ->  member(Outcome, [First, not(First)])
    ;   First = equal(Lowest),
        last(Others, _-equal(Highest)),
        Mean is Lowest/2 + Highest/2,
        ( Mean < Highest -> Middle = Mean ; Middle = Lowest ),
        member(Outcome, [at_most(Middle), above(Middle)])
    ),
    restrict_box(Name-Outcome, Box0, Box).
