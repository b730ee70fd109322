:- module(pydt_leaf_index,
          [ create_leaf_index/4, restrict_index/4, get_weighted_sum/3, maximize_sum/5,
            select_differing_trees/4, list_leaf_points/3
          ]).
:- set_module(base(pydt_prelude)).
:- set_prolog_flag(optimise, true).
:- use_module('../../data/bitset', [bits_member/2]).
:- use_module('../../model/model').
:- use_module('../boxes/box').
:- use_module(leaf_domains).

/** <module> The leaves of an ensemble as a bit set, so that a bound takes no step for each tree

    index(Layout, Leaves, Domains, Points, Cache)

Each tree has a field of Width bits for its leaves, and above it a carry bit. In layout(Width,
FieldBits, CarryBits), adding FieldBits to a set of leaves sets the carry bit of each tree that has
one. Leaves is the set of all. Domains (leaf_domains.pl) give those that an attribute's values
reach. Points has an argument for each bit, and Cache has the weighted sums that were computed.
*/

% Weights that are not integers are rounded up to this many steps of the largest.
weight_resolution(4096).

:- meta_predicate create_leaf_index(+, +, 3, -).

%!  create_leaf_index(+Roots:list, +Box, :Reach, -Index) is det.
%   Index has each leaf of the trees Roots, with its subset of Box, that call(Reach, Root, Leaf,
%   LeafBox) enumerates.
create_leaf_index(Roots, Box, Reach, index(Layout, Leaves, Domains, Points, Cache)) :-
    maplist(list_reached_leaves(Reach), Roots, Trees),
    maplist(length, Trees, Counts),
    max_list([1|Counts], Width),
    foldl(add_tree_bits(Width), Counts, 0-0-0, _-Starts-Leaves),
    CarryBits is Starts << Width,
    FieldBits is CarryBits - Starts,
    Layout = layout(Width, FieldBits, CarryBits),
    foldl(add_padded_field(Width), Trees, Counts, Slots, []),
    pairs_keys_values(Slots, SlotPoints, LeafSets),
    compound_name_arguments(Points, slots, SlotPoints),
    create_leaf_domains(LeafSets, Box, Domains),
    trie_new(Cache).

list_reached_leaves(Reach, Root, Leaves) :-
    findall(Points-Sets,
            ( call(Reach, Root, leaf(_, _, PointList, _), LeafBox),
              Points =.. [points|PointList],
              box_parts(LeafBox, _, Sets) ),
            Leaves).

add_tree_bits(Width, Count, Offset-Starts0-Leaves0, Next-Starts-Leaves) :-
    Starts is Starts0 \/ (1 << Offset),
    Leaves is Leaves0 \/ (((1 << Count) - 1) << Offset),
    Next is Offset + Width + 1.

% The unused bits of a field repeat its first leaf, and are in no set of leaves.
add_padded_field(Width, [First|Others], Count, Slots, Tail) :-
    PaddingCount is Width + 1 - Count,
    length(Padding, PaddingCount),
    maplist(=(First), Padding),
    append(Padding, Tail, PaddedTail),
    append([First|Others], PaddedTail, Slots).

%!  restrict_index(+Index, +Box, -Domains:list, -Leaves:nonneg) is det.
%   Leaves are those that inputs of Box reach, and Domains have only the values of Box.
restrict_index(index(_, AllLeaves, AllDomains, _, _), Box, Domains, Leaves) :-
    foldl(restrict_domain(Box), AllDomains, Domains, AllLeaves, Leaves).

%!  get_weighted_sum(+Index, +Weights:list(number), -Sum) is det.
%   Sum has each leaf's dot product of Weights and its points, for maximize_sum/5. That is exact if
%   the Weights are integers, and is otherwise rounded up.
get_weighted_sum(Index, Weights, Sum) :-
    Index = index(layout(Width, _, _), _, _, Points, Cache),
    (   trie_lookup(Cache, Weights, Cached)
    ->  Sum = Cached
    ;   scale_weights(Weights, Unit, Scaled),
        findall(ArgIndex-Weight, ( nth1(ArgIndex, Scaled, Weight), Weight =\= 0 ), Terms),
        findall(Value, ( arg(_, Points, LeafPoints), sum_terms(Terms, LeafPoints, 0, Value) ),
                Values),
        min_list([0|Values], Min),
        maplist(plus(Min), Offsets, Values),
        FieldSize is Width + 1,
        rank_in_fields(Values, FieldSize, Ranks),
        maplist(create_planes, [Ranks, Offsets], [RankPlanes, ValuePlanes]),
        Sum = weighted_sum(RankPlanes, ValuePlanes, Min, Unit),
        trie_insert(Cache, Weights, Sum)
    ).

sum_terms([], _, Sum, Value) :-
    Value is ceiling(Sum).
sum_terms([ArgIndex-Weight|Terms], Points, Sum0, Value) :-
    arg(ArgIndex, Points, Element),
    Sum is Sum0 + Weight*Element,
    sum_terms(Terms, Points, Sum, Value).

% Weights is Unit times Scaled, whose products with points need few bit planes.
scale_weights(Weights, Unit, Scaled) :-
    (   forall(member(Weight, Weights), Weight =:= truncate(Weight))
    ->  foldl(update_gcd, Weights, 0, Divisor),
        Unit is max(1, Divisor),
        findall(Integer, ( member(Weight, Weights), Integer is truncate(Weight) // Unit ), Scaled)
    ;   max_list(Weights, Max),
        min_list(Weights, Min),
        weight_resolution(Resolution),
        Unit is max(Max, -Min)/float(Resolution),
        divide_weights(Weights, Unit, Scaled)
    ).

update_gcd(Weight, Divisor0, Divisor) :-
    Divisor is gcd(Divisor0, truncate(Weight)).

% Ranks orders the Values of each field, without ties.
rank_in_fields([], _, []).
rank_in_fields([First|Others], FieldSize, Ranks) :-
    length(Field, FieldSize),
    append(Field, Remaining, [First|Others]),
    pairs_keys_values(Pairs, Field, FieldRanks),
    keysort(Pairs, Sorted),
    foldl(assign_rank, Sorted, 0, _),
    append(FieldRanks, Tail, Ranks),
    rank_in_fields(Remaining, FieldSize, Tail).

assign_rank(_-Rank, Rank, Next) :-
    Next is Rank + 1.

%!  maximize_sum(+Index, +Sum, +Leaves:nonneg, -Max:number, -Best:nonneg) is det.
%   Best has the one of Leaves with the highest value of Sum in each tree, and Max is their total.
maximize_sum(index(Layout, _, _, _, _), weighted_sum(RankPlanes, ValuePlanes, Min, Unit), Leaves,
             Max, Best) :-
    Layout = layout(Width, FieldBits, CarryBits),
    select_highest(RankPlanes, Width, FieldBits, CarryBits, Leaves, Best),
    sum_planes(ValuePlanes, Best, 0, Total),
    Max is Unit*(Total + Min*popcount(Best)).

% A tree that has leaves with a bit of the rank keeps only those.
select_highest([], _, _, _, Leaves, Leaves).
select_highest([Plane|Planes], Width, FieldBits, CarryBits, Leaves0, Leaves) :-
    EmptyCarries is (((Leaves0 /\ Plane) + FieldBits) /\ CarryBits) xor CarryBits,
    Leaves1 is Leaves0 /\ (Plane \/ (EmptyCarries - (EmptyCarries >> Width))),
    select_highest(Planes, Width, FieldBits, CarryBits, Leaves1, Leaves).

sum_planes([], _, Total, Total).
sum_planes([Plane|Planes], Leaves, Total0, Total) :-
    Total1 is 2*Total0 + popcount(Plane /\ Leaves),
    sum_planes(Planes, Leaves, Total1, Total).

%!  select_differing_trees(+Index, +First:nonneg, +Second:nonneg, -Fields:nonneg) is det.
%   Fields has all the bits of each tree in which the sets of leaves First and Second differ.
select_differing_trees(index(layout(Width, FieldBits, CarryBits), _, _, _, _), First, Second,
                       Fields) :-
    Carries is ((First xor Second) + FieldBits) /\ CarryBits,
    Fields is Carries - (Carries >> Width).

%!  list_leaf_points(+Index, +Leaves:nonneg, -PointLists:list(list(integer))) is det.
list_leaf_points(index(_, _, _, Points, _), Leaves, PointLists) :-
    findall(PointList,
            ( bits_member(Bit, Leaves), succ(Bit, ArgIndex), arg(ArgIndex, Points, LeafPoints),
              LeafPoints =.. [_|PointList] ),
            PointLists).
