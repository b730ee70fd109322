:- module(pydt_ensemble_batch, [sum_tree_points/5, add_leaf_points/3]).
:- set_module(base(pydt_prelude)).
:- set_prolog_flag(optimise, true).
:- use_module('../data/sliced').
:- use_module(leaf_rows).

/** <module> Summing the points of an ensemble's trees for a set of rows, on bit planes */

% So many row sets are added at a time, which bounds the memory for a large tree.
max_pending_leaves(256).

%!  sum_tree_points(+Roots:list, +Intercepts:list(integer), +Lookup, +Rows, -Vectors:list) is det.
%   Vectors has a sliced vector for each of the Intercepts: that plus its points in all the trees,
%   for each of the Rows. Lookup is from column_lookup/3.
sum_tree_points(Roots, Intercepts, Lookup, Rows, Vectors) :-
    findall(Vector, ( member(Intercept, Intercepts), groups_sliced([Intercept-Rows], Vector) ),
            Vectors0),
    foldl(add_tree_points(Lookup, Rows), Roots, Vectors0, Vectors).

% Backtracking frees the row sets of a tree at once.
add_tree_points(Lookup, Rows, Root, Vectors0, Vectors) :-
    findall(Sums,
            ( fold_leaf_rows(add_leaf, Root, Lookup, Rows, pending(0, [], Vectors0),
                             pending(_, Groups, Partial)),
              add_leaf_points(Groups, Partial, Sums) ),
            [Vectors]).

add_leaf(leaf(_, _, Points, _), Rows, pending(Count0, Groups, Vectors0), Pending) :-
    Count is Count0 + 1,
    (   max_pending_leaves(Count)
    ->  add_leaf_points([Points-Rows|Groups], Vectors0, Vectors),
        Pending = pending(0, [], Vectors)
    ;   Pending = pending(Count, [Points-Rows|Groups], Vectors0)
    ).

%!  add_leaf_points(+Groups:list(pair), +Vectors0:list, -Vectors:list) is det.
%   Adds Points to the vectors in Rows, for each Points-Rows of the disjoint Groups.
add_leaf_points(Groups, Vectors0, Vectors) :-
    foldl(add_first_points, Vectors0, Vectors, Groups, _).

add_first_points(Vector0, Vector, Groups, Others) :-
    take_first_points(Groups, Firsts, Others),
    groups_sliced(Firsts, Addend),
    add_sliced(Vector0, Addend, Vector).

% Firsts has the first of each group's points, unless that is zero.
take_first_points([], [], []).
take_first_points([[First|Points]-Rows|Groups], Firsts, [Points-Rows|Others]) :-
    (   First == 0 -> Firsts = Tail ; Firsts = [First-Rows|Tail] ),
    take_first_points(Groups, Tail, Others).
