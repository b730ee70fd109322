:- module(pydt_change_cost,
          [ create_problem/4, create_start_state/2, restrict_state/5, limit_changes/5,
            list_state_changes/3, sum_change_costs/2, is_cheaper/2, record_solution/3,
            improve_solution/2, best_solution/3, apply_changes/3
          ]).
:- set_module(base(pydt_prelude)).
:- set_prolog_flag(optimise, true).
:- use_module('../../data/schema').
:- use_module('../../data/value_table', [is_at_most/2]).
:- use_module('../../model/condition').
:- use_module('../../model/predict').
:- use_module('../boxes/box').
:- use_module('../boxes/category_masks').
:- use_module('../boxes/condition_parser').
:- use_module(counterfactual_target).
:- use_module('../boxes/intervals').
:- use_module('../boxes/value_sets').
:- use_module('../boxes/witness').

/** <module> The cost of changing a row, and the cheapest change that a search has found

A change has cost(ChangeCount, NonIntegerCount, Distance), compared in that order: how many
attributes change, how many columns of integers get a non-integer, and the sum of the distances. The
distance of a number or an ordinal value is a fraction of its range. Changing any other category,
or supplying a missing value, has distance 1.

A search is branch and bound over state(Box, Cost, ChangeCosts), with Name-Cost for each attribute
whose value Box excludes. A box only shrinks, so its cost only grows. In problem(Model, Target,
Values, Best), Values is the row as a dict, and Best is updated destructively, so
that it outlives both backtracking and a step limit.
*/

% A finite stand-in for an infinite distance, so that distances can be added.
max_distance(1.0e300).

%!  create_problem(+Model, +Target, +Values:dict, -Problem) is det.
%   Problem has no solution yet. Target is as in counterfactual_target.pl.
create_problem(Model, Target, Values, problem(Model, Target, Values, Best)) :-
    duplicate_term(best(solution(cost(1.0Inf, 0, 0.0), none)), Best).

%!  create_start_state(+AllowedBox, -State) is det.
%   State stands for all of AllowedBox, which has the unchanged row.
create_start_state(Box, state(Box, cost(0, 0, 0.0), [])).

%!  best_solution(+Problem, -Cost, -Changes:list(pair)) is semidet.
%   Fails if no solution is recorded.
best_solution(problem(_, _, _, best(solution(Cost, Changes))), Cost, Changes) :-
    Changes \== none.

%!  is_cheaper(+Cost, +Problem) is semidet.
%   Cost is less than that of the best solution of Problem.
is_cheaper(Cost, problem(_, _, _, best(solution(BestCost, _)))) :-
    Cost @< BestCost.

%!  improve_solution(+Problem, +State) is semidet.
%   As record_solution/3, for the least change that moves the row into the box of State.
improve_solution(Problem, State) :-
    State = state(_, Cost, _),
    is_cheaper(Cost, Problem),
    list_state_changes(Problem, State, Changes),
    record_solution(Problem, Cost, Changes).

%!  record_solution(+Problem, +Cost, +Changes:list(pair)) is semidet.
%   Makes Changes the best solution of Problem. Fails unless prediction confirms that they give its
%   target, as may happen near a tie.
record_solution(problem(Model, Target, Values, Best), Cost, Changes) :-
    dict_pairs(Values, _, Row),
    apply_changes(Row, Changes, Changed),
    predict_label(Model, Changed, Label),
    meets_target(Target, Label),
    nb_setarg(1, Best, solution(Cost, Changes)).

%!  list_state_changes(+Problem, +State, -Changes:list(pair)) is det.
%   Changes has Name-Value for each attribute whose current value the box of State excludes.
list_state_changes(problem(_, _, Values, _), state(Box, _, ChangeCosts), Changes) :-
    maplist(select_new_value(Values, Box), ChangeCosts, Reversed),
    reverse(Reversed, Changes).

%!  restrict_state(+Problem, +Level, +Condition:pair, +State0, -State) is semidet.
%   Restricts the box, unless that leaves no solution that is cheaper than the best. Level is `any`,
%   or the number of changes in a round of iterative deepening, whose earlier rounds have covered
%   the solutions with fewer.
restrict_state(Problem, Level, Name-Outcome, state(Box0, Cost0, ChangeCosts0),
               state(Box, Cost, ChangeCosts)) :-
    Problem = problem(_, _, Values, _),
    restrict_box(Name-Outcome, Box0, Box),
    box_set(Box, Name, Set),
    box_attribute(Box, Name, Attribute, Encoding),
    (   admits_current_value(Set, Encoding, Name, Values)
    ->  Cost = Cost0,
        ChangeCosts = ChangeCosts0
    ;   (   selectchk(Name-_, ChangeCosts0, Others)
        ->  true
        ;   Cost0 = cost(ChangeCount, _, _), ChangeCount \== Level,
            Others = ChangeCosts0
        ),
        compute_change_cost(Values, Attribute, Encoding, Set, ChangeCost),
        ChangeCosts = [Name-ChangeCost|Others],
        sum_change_costs(ChangeCosts, Cost)
    ),
    Cost = cost(_, NonIntegerCount, Distance),
    (   Level == any -> Bound = Cost ; Bound = cost(Level, NonIntegerCount, Distance) ),
    is_cheaper(Bound, Problem).

%!  limit_changes(+Values:dict, +Level, +Condition:pair, +Names0:list, -Names:list) is semidet.
%   Names adds the attribute of Condition, a condition of a model, if its value in Values does not
%   meet it. Fails if that makes more than Level.
limit_changes(Values, Level, Name-Outcome, Names0, Names) :-
    (   (   Level == any
        ;   memberchk(Name, Names0)
        ;   ( get_dict(Name, Values, Value) -> outcome_holds(Outcome, Value)
            ; takes_missing(Outcome)
            )
        )
    ->  Names = Names0
    ;   \+ length(Names0, Level),
        Names = [Name|Names0]
    ).

% Set has the value of the attribute Name in Values or, if there is none, a missing value.
admits_current_value(Set, Encoding, Name, Values) :-
    (   get_dict(Name, Values, Value)
    ->  (   Encoding == numeric
        ->  interval_contains(Set, Value)
        ;   intersect_set(Set, Encoding, equal(Value), _)
        )
    ;   intersect_set(Set, Encoding, missing, _)
    ).

%!  sum_change_costs(+ChangeCosts:list(pair), -Cost) is det.
%   Cost is the total of the Name-Cost pairs.
sum_change_costs(ChangeCosts, Cost) :-
    foldl(add_cost, ChangeCosts, cost(0, 0, 0.0), Cost).

add_cost(_-cost(Count1, NonIntegers1, Distance1), cost(Count0, NonIntegers0, Distance0),
         cost(Count, NonIntegers, Distance)) :-
    Count is Count0 + Count1,
    NonIntegers is NonIntegers0 + NonIntegers1,
    Distance is Distance0 + Distance1.

% The cost of changing the value of Attribute in Values to the nearest one in Set.
compute_change_cost(Values, Attribute, Encoding, Set, cost(1, NonIntegerCount, Distance)) :-
    attribute_name(Attribute, Name),
    (   Set = mask(Mask)
    ->  NonIntegerCount = 0,
        (   is_ordinal(Attribute), get_dict(Name, Values, From)
        ->  nearest_category(Mask, Encoding, From, _, Distance)
        ;   Distance = 1.0
        )
    ;   preferred_interval(Set, Attribute, Interval),
        (   Interval = interval(real, _, _), attribute_type(Attribute, integer)
        ->  NonIntegerCount = 1
        ;   NonIntegerCount = 0
        ),
        (   get_dict(Name, Values, From)
        ->  relative_distance_to_interval(Interval, Attribute, From, Distance)
        ;   Distance = 1.0
        )
    ).

relative_distance_to_interval(interval(Type, Low, High), Attribute, From, Distance) :-
    (   \+ is_at_most(From, High)
    ->  Nearest = High
    ;   Type == integer, is_finite(Low)
    ->  Nearest is Low + 1
    ;   Nearest = Low
    ),
    attribute_range(Attribute, Min, Max),
    (   scaled_distance(Min, Max, 1, Range), Range > 0 -> Scale = Range ; Scale = 1 ),
    (   scaled_distance(From, Nearest, Scale, Distance) -> true ; max_distance(Distance) ).

% Fails if Distance would be infinite.
scaled_distance(From, To, Scale, Distance) :-
    catch(Distance is abs(To - From)/float(Scale), error(evaluation_error(_), _), fail),
    max_distance(MaxDistance),
    Distance < MaxDistance.

% Value is that of Box which is nearest to the current one in Values or, without an order, typical.
select_new_value(Values, Box, Name-_Cost, Name-Value) :-
    box_set(Box, Name, Set),
    box_attribute(Box, Name, Attribute, Encoding),
    (   get_dict(Name, Values, From), \+ is_unordered(Attribute)
    ->  (   Set = mask(Mask)
        ->  nearest_category(Mask, Encoding, From, Value, _)
        ;   preferred_interval(Set, Attribute, Interval),
            find_nearest_number(Interval, Attribute, From, Value)
        )
    ;   find_typical_value(Box, Name, Name-Value)
    ).

%!  apply_changes(+Row:list(pair), +Changes:list(pair), -Changed:list(pair)) is det.
%   Changed has the Name-Value pairs of Changes, and those of Row for the other names.
apply_changes(Row, Changes, Changed) :-
    findall(Name-Value, ( member(Name-Value, Row), \+ memberchk(Name-_, Changes) ), Unchanged),
    append(Changes, Unchanged, Changed).
