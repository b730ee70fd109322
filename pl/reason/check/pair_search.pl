:- module(pydt_pair_search, [find_leaf_pair/4, find_vote_pair/5]).
:- set_module(base(pydt_prelude)).
:- use_module('../../model/model').
:- use_module('../boxes/box').
:- use_module('../comparison').
:- use_module('../ensembles/ensemble_search').
:- use_module('../votes/input_search').
:- use_module(leaf_pairs).
:- use_module(linear_bounds).
:- use_module(pair_sampling).
:- use_module(rule_pairs).
:- use_module('../boxes/search_limits').
:- use_module('../votes/vote_bounds').
:- use_module('../votes/vote_search').
:- use_module('../votes/vote_tree').

/** <module> Searching a box for two inputs that violate a comparison (comparison.pl)

    pair(CommonBox, FirstBox, SecondBox)

The two inputs take the value of the varied attribute from FirstBox and from SecondBox, and share
the other values, which are from CommonBox.
*/

:- meta_predicate find_vote_pair(+, +, +, 2, -).

%!  find_leaf_pair(+Model, +Comparison, +Box, -Pair) is nondet.
%   The witnesses of Pair violate Comparison without a vote. Failure proves that none in Box do.
find_leaf_pair(Model, Comparison, Box, Pair) :-
    (   model_has(Model, ensemble)
    ->  (   sample_violating_pair(Model, Comparison, Box, Sampled)
        ->  Pair = Sampled
        ;   find_ensemble_pair(Model, Comparison, Box, Pair)
        )
    ;   model_has(Model, first_match)
    ->  model_outline(Model, first_match(Rules)),
        find_rule_list_pair(Rules, Comparison, Box, Pair)
    ;   model_tree(Model, "a proof", Root),
        find_tree_pair(Root, Comparison, Box, Pair)
    ).

find_tree_pair(Root, comparison(Name, Order, Quantity), Box, Pair) :-
    quantity_tolerance(Quantity, Tolerance),
    Query = query(Name, Order, pydt_pair_search:bound_quantity(Quantity), Tolerance),
    find_decreasing_leaves(Root, Query, Box, pair(CommonBox, FirstBox-First, SecondBox-Second)),
    LeafPair = pair(CommonBox, FirstBox, SecondBox),
    (   Quantity = number(Sign)
    ->  maplist(arg(3), [First, Second], [FirstOutput, SecondOutput]),
        find_linear_decrease(Name, Sign, FirstOutput-SecondOutput, LeafPair, Pair)
    ;   Pair = LeafPair
    ).
find_tree_pair(Root, comparison(Name, Order, number(Sign)), Box, Pair) :-
    once(sub_node(leaf(_, _, linear(_, _, _), _), Root)),
    reach_model_leaf(Root, Box, leaf(_, _, Output, _), LeafBox),
    adjacent_value_boxes(Output, Name-Order, LeafBox, FirstBox, SecondBox),
    find_linear_decrease(Name, Sign, Output-Output, pair(LeafBox, FirstBox, SecondBox), Pair).

:- public bound_quantity/4.
bound_quantity(Quantity, leaf(Label, _, Output, _), [Min], [Max]) :-
    (   Quantity = number(Sign)
    ->  linear_range(Output, Low, High),
        Min is min(Sign*Low, Sign*High),
        Max is max(Sign*Low, Sign*High)
    ;   quantity_value(Quantity, Label, Output, Min),
        Max = Min
    ).

find_rule_list_pair(Rules, comparison(Name, Order0, Quantity), Box, pair(First, First, Second)) :-
    (   Order0 == numeric -> Order = ascending ; Order = Order0 ),
    find_rule_pair(Rules, Name-Order, is_leaf_decrease(Quantity), Box, First, Second).

is_leaf_decrease(Quantity, leaf(FirstLabel, _, First, _), leaf(SecondLabel, _, Second, _)) :-
    is_decrease(Quantity, FirstLabel-First, SecondLabel-Second).

%!  find_vote_pair(+Model, +Comparison, +Box, :Confirm, -Result) is semidet.
%   call(Confirm, Pair, Result) succeeds for one of the pairs that cover the violations of
%   Comparison by the votes of Model. Near a tie they include others, which Confirm must reject.
find_vote_pair(Model, Comparison, Box, Confirm, Result) :-
    Comparison = comparison(Name, Order, Quantity),
    (   Quantity = probability(_)
    ->  create_probability_tree(Model, Box, VoteTree)
    ;   create_search_model(Box, Model, search_model(_, VoteTree))
    ),
    list_model_blocks(Model, Comparison, Box, Blocks),
    maplist(specialize_vote_tree(Name, VoteTree, Box), Blocks, BoxTrees),
    findall(Decrease, quantity_decrease(Order, Quantity, Decrease), Decreases),
    create_adjacent_tasks(BoxTrees, Decreases, Tasks),
    solve_any(Tasks, VoteTree, solve_vote_task(Model, Box, Confirm), Result).

% VoteTree is VoteTree0 for the inputs Box that meet the Conditions on Name.
specialize_vote_tree(Name, VoteTree0, Box0, Conditions, Box-VoteTree) :-
    foldl(restrict_box, Conditions, Box0, Box),
    eliminate_attribute(Name, Box, VoteTree0, VoteTree).

% Tasks has each of the Decreases for each two adjacent Box-VoteTree whose trees differ.
create_adjacent_tasks([First, Second|Others], Decreases, Tasks) =>
    (   First = _-FirstTree, Second = _-SecondTree, FirstTree == SecondTree
    ->  Tasks = Tail
    ;   foldl(add_task(First, Second), Decreases, Tasks, Tail)
    ),
    create_adjacent_tasks([Second|Others], Decreases, Tail).
create_adjacent_tasks(_, _, Tasks) =>
    Tasks = [].

add_task(Earlier, Later, Direction-Decrease, [task(First, Second, Decrease)|Tail], Tail) :-
    orient_pair(Direction, Earlier-Later, First-Second).

solve_vote_task(Model, Box0, Confirm, task(FirstBox-FirstTree, SecondBox-SecondTree, Decrease),
                Result) :-
    (   Decrease = classes(FirstClass, SecondClass)
    ->  find_pair_box(search_model(Model, FirstTree)-FirstClass,
                      search_model(Model, SecondTree)-SecondClass, true, Box0, Box)
    ;   Decrease = probability(Index),
        compute_decrease_bounds(FirstTree-SecondTree, Index, BoundTree),
        search_votes(BoundTree, restrict_box, Box0, Box)
    ),
    call(Confirm, pair(Box, FirstBox, SecondBox), Result).
