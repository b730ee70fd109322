:- module(pydt_monotone_forest, [constrain_forest_tree/3]).
:- set_module(base(pydt_prelude)).
:- set_prolog_flag(optimise, true).
:- use_module('../model/distribution', [add_scaled_vector/4, zero_vector/2]).
:- use_module('../policy/isotonic').
:- use_module('../policy/trees/leaf_order').
:- use_module(forest_points, [apportion_points/4]).
:- use_module(monotone_trees).

/** <module> Isotonic regression of the points in a tree of a forest

For classes, a *level* is the sum of a leaf's points in one group of the ranking and all those above
it. Each level is made monotone. The first is the same in every leaf, and stays so.
*/

%!  constrain_forest_tree(+Monotonicity, +CountTree0, -CountTree) is det.
constrain_forest_tree(Monotonicity, Tree0, Tree) :-
    (   order_tree_leaves(Monotonicity, Tree0, Order)
    ->  list_leaves(Tree0, Leaves0),
        maplist(create_leaf, Points0, Weights, Leaves0),
        (   get_ranked_indices(Monotonicity, Groups)
        ->  fit_frequencies(Groups, Order, Weights, Points0, Points)
        ;   fit_single_score(Order, Weights, Points0, Points)
        ),
        maplist(create_leaf, Points, Weights, Leaves),
        replace_leaves(Tree0, Leaves, Unmerged),
        merge_equal_leaves(Unmerged, Tree)
    ;   Tree = Tree0
    ).

create_leaf(Points, Weight, leaf(Points, weight(Weight))).

fit_frequencies(Groups, Order, Weights, Points0, Points) :-
    findall(Level,
            ( append(_, [Group|Higher], Groups),
              append([Group|Higher], Indices),
              maplist(sum_class_points(Indices), Points0, Level) ),
            Levels0),
    fit_isotonic_levels(Order, Weights, Levels0, Levels),
    Points0 = [First|_],
    zero_vector(First, Zeros),
    foldl(add_scaled_vector, Points0, Weights, Zeros, RootPoints),
    foldl(create_leaf_points(Groups, RootPoints), Points0, Points, Levels, _).

sum_class_points(Indices, Points, Sum) :-
    foldl(add_class_points(Points), Indices, 0, Sum).

add_class_points(Points, Index, Sum0, Sum) :-
    nth1(Index, Points, Added),
    Sum is Sum0 + Added.

% Takes the leaf's value from the front of each level.
create_leaf_points(Groups, RootPoints, Points0, Points, Levels0, Levels) :-
    maplist(take_rounded_value, Levels0, Sums, Levels),
    append(Sums, [0], [_|HigherSums]),
    maplist(plus, HigherSums, Totals, Sums),
    maplist(divide_group_points([Points0, RootPoints]), Groups, Totals, Parts),
    append(Parts, Unsorted),
    keysort(Unsorted, Pairs),
    pairs_values(Pairs, Points).

take_rounded_value([Value|Values], Rounded, Values) :-
    Rounded is round(Value).

% Part has Index-Points for each class of Group. They share its Total in the proportions of the
% first of the Vectors that gives any of them points, or else equally.
divide_group_points(Vectors, Group, Total, Part) :-
    (   Group = [Only]
    ->  Part = [Only-Total]
    ;   member(Vector, Vectors),
        sum_class_points(Group, Vector, Sum),
        Sum > 0
    ->  findall(Index-Share, ( member(Index, Group), nth1(Index, Vector, Share) ), Shares),
        sort(2, @=<, Shares, Ascending),        % so that the last share is positive
        apportion_points(Ascending, Sum, Total, Part)
    ;   findall(Index-1, member(Index, Group), Shares),
        length(Group, Count),
        apportion_points(Shares, Count, Total, Part)
    ).
