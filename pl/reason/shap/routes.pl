:- module(pydt_routes, [route_game_tree/5, is_leaf_edge/1]).
:- set_module(base(pydt_inline)).
:- set_prolog_flag(optimise, true).
:- use_module('../../data/column').
:- use_module('../../model/row_filter').

/** <module> The rows that meet each test of a game tree

A *routed tree* is a game tree (games.pl) with bit sets in place of its conditions:

    value(Number)
    test(Name, Active, PathCover, Edges)        each edge(Rows, Cover, Child)

A row is *active* at a test if it met each test of the same attribute above it, whatever its other
values, and its value is not divided. The Rows of the Edges partition those. PathCover is the
product of the covers of those earlier tests. A subtree in which no row is active becomes a leaf.
*/

%!  route_game_tree(+Lookup, +Rows, +Interval:pair, +GameTree, -RoutedTree) is det.
%   Interval is Min-Range for the values of GameTree, which RoutedTree has on a scale from 0 to 1.
route_game_tree(Lookup, Rows, Min-Range, GameTree, RoutedTree) :-
    route_node(GameTree, context(Lookup, Rows, Min, Range), [], RoutedTree).

% Path has Name-(Rows-PathCover) for each branch above, innermost first.
route_node(value(Value), context(_, _, Min, Range), _, value(Scaled)) :-
    Scaled is (Value - Min)/Range.
route_node(test(Name, Missing, Branches), Context, Path, Node) :-
    Context = context(Lookup, Rows, _, _),
    (   memberchk(Name-(Active-PathCover), Path)
    ->  true
    ;   Missing == routed
    ->  Active-PathCover = Rows-1.0
    ;   lookup_column(Lookup, Name, Column),
        known_rows(Column, Rows, Active),
        PathCover = 1.0
    ),
    route_branches(Branches, Name-PathCover, Context, Path, Active, Edges),
    (   Active == 0, average_leaves(Edges, 0.0, Mean)
    ->  Node = value(Mean)
    ;   Node = test(Name, Active, PathCover, Edges)
    ).

% Fails unless every edge has a leaf.
average_leaves([], Mean, Mean).
average_leaves([edge(_, Cover, value(Value))|Edges], Mean0, Mean) :-
    Mean1 is Mean0 + Cover*Value,
    average_leaves(Edges, Mean1, Mean).

route_branches([], _, _, _, _, []).
route_branches([branch(Outcome, Cover, Child)|Branches], Name-PathCover, Context, Path, Rows,
               [edge(Matching, Cover, Routed)|Edges]) :-
    (   ( Branches == [] ; Rows == 0 )
    ->  Matching-Remaining = Rows-0
    ;   Context = context(Lookup, _, _, _),
        condition_rows(Lookup, Name-Outcome, Rows, Matching),
        bits_xor(Rows, Matching, Remaining)
    ),
    ChildCover is PathCover*Cover,
    route_node(Child, Context, [Name-(Matching-ChildCover)|Path], Routed),
    route_branches(Branches, Name-PathCover, Context, Path, Remaining, Edges).

%!  is_leaf_edge(+Edge) is semidet.
is_leaf_edge(edge(_, _, value(_))).
