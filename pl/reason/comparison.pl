:- module(pydt_comparison,
          [ constraint_comparison/3, quantity_value/4, quantity_tolerance/2, list_value_blocks/5,
            list_model_blocks/4, is_decrease/3, order_direction/2, orient_pair/3,
            quantity_decrease/3
          ]).
:- set_module(base(pydt_prelude)).
:- use_module('../data/schema').
:- use_module('../model/model').
:- use_module('boxes/box').
:- use_module('boxes/intervals', [sort_numbers/2]).
:- use_module('votes/vote_tree', [tie_limits/2]).

/** <module> The statements that compare two inputs, ignores/1 and monotone/2,3, in one form

    comparison(Name, Order, Quantity)

Two inputs violate it if they differ only in the attribute Name, the second is later in Order, and
its Quantity is lower. Order is `numeric`, a list of values, or `any`, in which each value is later
than every other, a missing one included. Quantity is one of:

| rank(Classes)      | the index of the label in Classes                    |
| probability(Index) | the probability of the class at Index, from 0        |
| number(Sign)       | the predicted number times Sign, which is 1 or -1    |
*/

%!  constraint_comparison(+Constraint, +Model, -Comparison) is semidet.
%   Fails if Constraint, from parse_policy/4, is about single inputs.
constraint_comparison(ignores(Name), Model, comparison(Name, any, Quantity)) :-
    (   model_has(Model, regression)
    ->  Quantity = number(1)
    ;   model_classes(Model, Classes),
        Quantity = rank(Classes)
    ).
constraint_comparison(monotone(Name, Order, Classes), _, comparison(Name, Order, rank(Classes))).
constraint_comparison(monotone_output(Name, Order, Output), Model,
                      comparison(Name, Order, Quantity)) :-
    (   Output = probability(Class)
    ->  model_classes(Model, Classes),
        once(nth0(Index, Classes, Class)),
        Quantity = probability(Index)
    ;   memberchk(Output-Quantity, [increasing-number(1), decreasing-number(-1)])
    ).

%!  quantity_value(+Quantity, +Label, +Output, -Value:number) is det.
%   Value is the Quantity of the prediction that has this Label and Output.
quantity_value(rank(Classes), Label, _, Rank) :-
    once(nth0(Rank, Classes, Label)).
quantity_value(probability(Index), _, Output, Probability) :-
    nth0(Index, Output, Probability).
quantity_value(number(Sign), Number, _, Value) :-
    Value is Sign*Number.

%!  quantity_tolerance(+Quantity, -Tolerance:number) is det.
%   A decrease of the Quantity by at most Tolerance is a rounding error.
quantity_tolerance(rank(_), 0).
quantity_tolerance(probability(_), Epsilon) :-
    tie_limits([], limits(Epsilon, _)).
quantity_tolerance(number(_), 0).

%!  is_decrease(+Quantity, +First:pair, +Second:pair) is semidet.
%   The prediction Second has a lower Quantity than First. Each is Label-Output.
is_decrease(Quantity, FirstLabel-FirstOutput, SecondLabel-SecondOutput) :-
    quantity_value(Quantity, FirstLabel, FirstOutput, First),
    quantity_value(Quantity, SecondLabel, SecondOutput, Second),
    quantity_tolerance(Quantity, Tolerance),
    First - Second > Tolerance.

%!  list_value_blocks(+Name, +Order, +Outcomes:list, +Box, -Blocks:list(list(pair))) is det.
%   Blocks partition the values of Name that are in Order and in Box. Each is a list of conditions
%   for one category, for an interval between thresholds of the Outcomes, or for missing values.
list_value_blocks(Name, Order, Outcomes, Box, Blocks) :-
    box_attribute(Box, Name, Attribute, _),
    (   ( is_list(Order) -> Values = Order ; attribute_values(Attribute, Values) )
    ->  findall([Name-equal(Value)], member(Value, Values), SeenBlocks)
    ;   convlist(outcome_threshold, Outcomes, Unsorted),
        sort_numbers(Unsorted, Thresholds),
        partition_by_thresholds(Thresholds, Name, known, SeenBlocks)
    ),
    (   Order == any -> Tail = [[Name-not(seen)]] ; Tail = [] ),
    append(SeenBlocks, Tail, AllBlocks),
    include(overlaps_box(Box), AllBlocks, Blocks).

partition_by_thresholds([], Name, LowerBound, [[Name-LowerBound]]).
partition_by_thresholds([Threshold|Thresholds], Name, LowerBound, [Block|Blocks]) :-
    Block = [Name-LowerBound, Name-at_most(Threshold)],
    partition_by_thresholds(Thresholds, Name, above(Threshold), Blocks).

overlaps_box(Box, Conditions) :-
    \+ \+ foldl(restrict_box, Conditions, Box, _).

%!  list_model_blocks(+Model, +Comparison, +Box, -Blocks:list(list(pair))) is det.
%   As list_value_blocks/5 for the attribute of Comparison. No condition of Model divides a block,
%   so if a quantity ever decreases, it does so between two consecutive ones.
list_model_blocks(Model, comparison(Name, Order, _), Box, Blocks) :-
    findall(Outcome, model_condition(Model, Name, Outcome), Outcomes),
    list_value_blocks(Name, Order, Outcomes, Box, Blocks).

%!  order_direction(+Order, -Direction:oneof([forward,backward])) is multi.
%   In this Direction along a list of blocks, the second input is later in Order.
order_direction(Order, Direction) :-
    (   Order == any -> member(Direction, [forward, backward]) ; Direction = forward ).

%!  orient_pair(+Direction, +Consecutive:pair, -Oriented:pair) is det.
orient_pair(forward, Pair, Pair).
orient_pair(backward, Earlier-Later, Later-Earlier).

%!  quantity_decrease(+Order, +Quantity, -Case:pair) is nondet.
%   Case is Direction-Decrease for each way in which two consecutive blocks can violate a
%   comparison. Decrease is classes(FirstClass, SecondClass) for a rank, and otherwise Quantity.
quantity_decrease(Order, Quantity, Direction-Decrease) :-
    order_direction(Order, Direction),
    (   Quantity = rank(Classes)
    ->  append(_, [Lower|HigherClasses], Classes),
        member(Higher, HigherClasses),
        Decrease = classes(Higher, Lower)
    ;   Decrease = Quantity
    ).
