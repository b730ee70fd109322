:- module(pydt_isotonic,
          [ create_partial_order/3, list_neighbours/2, fit_isotonic/4, fit_isotonic_levels/4,
            fit_isotonic_vectors/4, pool_vectors/5
          ]).
:- set_module(base(pydt_prelude)).
:- set_prolog_flag(optimise, true).
:- use_module(library(heaps), [add_to_heap/4, empty_heap/1, get_from_heap/4]).

/** <module> Isotonic regression over a partial order

The algorithm is generalised pool-adjacent-violators (GPAV). It visits the items in topological
order, lowest value first. While the highest block that precedes an item's block exceeds it, the two
are pooled into one block with their weighted mean. The result is monotone, and close to the
least-squares optimum.

    order(Edges, Predecessors, Successors)

The last two have, as their argument at each item's index, a list of the indices next to it.
*/

:- meta_predicate pool_vectors(2, +, +, +, -).

%!  create_partial_order(+Count:nonneg, +Edges:list, -Order) is det.
%   Order is on the indices from 1 to Count. Edges, as from list_leaf_edges/4, have no cycle.
create_partial_order(Count, Edges, order(Edges, Predecessors, Successors)) :-
    maplist(create_array(Count, []), [Predecessors, Successors]),
    maplist(link_items(Predecessors, Successors), Edges).

create_array(Count, Element, Array) :-
    length(Elements, Count),
    maplist(=(Element), Elements),
    compound_name_arguments(Array, array, Elements).

link_items(Predecessors, Successors, edge(Lower, Higher, _)) :-
    push_element(Higher, Predecessors, Lower),
    push_element(Lower, Successors, Higher).

push_element(Index, Array, Element) :-
    arg(Index, Array, Elements),
    setarg(Index, Array, [Element|Elements]).

%!  list_neighbours(+Order, -Neighbours:list(list)) is det.
%   Neighbours has a list for each item, with neighbour(Side, Index, Number) for each of its edges.
%   The other end, at Index, is on the Side `lower` or `higher`.
list_neighbours(order(Edges, Predecessors, _), Neighbours) :-
    compound_name_arity(Predecessors, _, Count),
    create_array(Count, [], ByIndex),
    maplist(add_neighbours(ByIndex), Edges),
    compound_name_arguments(ByIndex, _, Neighbours).

add_neighbours(ByIndex, edge(Lower, Higher, Number)) :-
    push_element(Higher, ByIndex, neighbour(lower, Lower, Number)),
    push_element(Lower, ByIndex, neighbour(higher, Higher, Number)).

%!  fit_isotonic(+Order, +Weights:list(number), +Values:list(number), -Fitted:list(number)) is det.
%   Fitted approximates Values and falls along no edge of Order, even by a rounding error. That
%   remains true after a monotone function, such as rounding to integers. A value that is not pooled
%   is unchanged. Weights must be positive.
fit_isotonic(order(Edges, Predecessors, Successors), Weights, Values, Fitted) :-
    compound_name_arguments(ValueArray, array, Values),
    (   member(edge(Lower, Higher, _), Edges),
        arg(Lower, ValueArray, LowerValue),
        arg(Higher, ValueArray, HigherValue),
        LowerValue > HigherValue
    ->  compound_name_arguments(Predecessors, _, Lists),
        maplist(create_block, Values, Weights, Lists, BlockList),
        compound_name_arguments(Blocks, array, BlockList),
        sort_topologically(Lists, Successors, ValueArray, Sorted),
        maplist(pool_violators(Blocks), Sorted),
        foldl(get_next_value(Blocks), Values, Fitted, 1, _)
    ;   Fitted = Values
    ).

create_block(Value, Weight, Predecessors, block(Value, Weight, Predecessors)).

%!  fit_isotonic_levels(+Order, +Weights:list, +Levels:list(list), -Fitted:list(list)) is det.
%   As fit_isotonic/4 for each of the Levels, such as the probabilities above each boundary of a
%   ranking. An item's fitted value does not rise from one level to the next.
fit_isotonic_levels(Order, Weights, Levels, Fitted) :-
    maplist(fit_isotonic(Order, Weights), Levels, Separate),
    (   Separate = [First|Others]
    ->  scanl(maplist(select_minimum), Others, First, Fitted)
    ;   Fitted = []
    ).

select_minimum(First, Second, Minimum) :-
    Minimum is min(First, Second).

%!  fit_isotonic_vectors(+Order, +Weights:list, +Vectors:list(list), -Fitted:list(list)) is det.
%   As fit_isotonic_levels/4, with a list for each item instead of one for each level.
fit_isotonic_vectors(Order, Weights, Vectors, Fitted) :-
    (   Vectors = [[_|_]|_]
    ->  transpose_lists(Vectors, Levels),
        fit_isotonic_levels(Order, Weights, Levels, FittedLevels),
        transpose_lists(FittedLevels, Fitted)
    ;   Fitted = Vectors
    ).

transpose_lists([First|Others], Transposed) :-
    foldl(take_heads, First, Transposed, [First|Others], _).

take_heads(_, Heads, Lists, Tails) :-
    maplist(take_head, Lists, Heads, Tails).

take_head([Head|Tail], Head, Tail).

%!  pool_vectors(:ListKeys, +Order, +Weights:list, +Vectors:list(list), -Pooled:list(list)) is det.
%   None of the numbers Keys of call(ListKeys, Vector, Keys) falls along an edge in Pooled. The ends
%   of a violated edge get their weighted mean until that holds. This suits any keys, but pools more
%   than GPAV would, so Vectors should be nearly monotone.
pool_vectors(ListKeys, order(Edges, _, _), Weights, Vectors, Pooled) :-
    maplist(ListKeys, Vectors, Keys),
    maplist(create_block, Vectors, Weights, Keys, BlockList),
    compound_name_arguments(Blocks, array, BlockList),
    pool_until_ordered(ListKeys, Edges, Blocks),
    foldl(get_next_value(Blocks), Vectors, Pooled, 1, _).

pool_until_ordered(ListKeys, Edges, Blocks) :-
    include(pool_violated_edge(ListKeys, Blocks), Edges, Violated),
    (   Violated == [] -> true ; pool_until_ordered(ListKeys, Edges, Blocks) ).

% Blocks is as for pool_violators/2, with keys in place of predecessors.
pool_violated_edge(ListKeys, Blocks, edge(Lower, Higher, _)) :-
    find_root(Blocks, Lower, LowRoot),
    find_root(Blocks, Higher, HighRoot),
    arg(LowRoot, Blocks, block(LowVector, LowWeight, LowKeys)),
    arg(HighRoot, Blocks, block(HighVector, HighWeight, HighKeys)),
    \+ maplist(=<, LowKeys, HighKeys),
    maplist(compute_mean(LowWeight, HighWeight), LowVector, HighVector, Vector),
    Weight is LowWeight + HighWeight,
    call(ListKeys, Vector, Keys),
    setarg(LowRoot, Blocks, block(Vector, Weight, Keys)),
    setarg(HighRoot, Blocks, LowRoot).

% Mean is between the two values, whatever the rounding.
compute_mean(Weight1, Weight2, Value1, Value2, Mean) :-
    Rounded is Value1 + (Value2 - Value1)*(Weight2/float(Weight1 + Weight2)),
    Mean is max(min(Value1, Value2), min(max(Value1, Value2), Rounded)).

% Kahn's algorithm. Pending counts the predecessors of each item that are not yet in Sorted.
sort_topologically(PredecessorLists, Successors, Values, Sorted) :-
    maplist(length, PredecessorLists, Counts),
    compound_name_arguments(Pending, array, Counts),
    findall(Index, arg(Index, Pending, 0), Minimal),
    empty_heap(Empty),
    foldl(enqueue_item(Values), Minimal, Empty, Heap),
    drain_heap(Heap, graph(Successors, Values, Pending), Sorted).

enqueue_item(Values, Index, Heap0, Heap) :-
    arg(Index, Values, Value),
    add_to_heap(Heap0, Value, Index, Heap).

drain_heap(Heap0, Graph, Sorted) :-
    (   get_from_heap(Heap0, _, Index, Heap1)
    ->  Sorted = [Index|Tail],
        Graph = graph(Successors, _, _),
        arg(Index, Successors, Released),
        foldl(release_item(Graph), Released, Heap1, Heap),
        drain_heap(Heap, Graph, Tail)
    ;   Sorted = []
    ).

release_item(graph(_, Values, Pending), Index, Heap0, Heap) :-
    arg(Index, Pending, Count0),
    Count is Count0 - 1,
    setarg(Index, Pending, Count),
    (   Count =:= 0 -> enqueue_item(Values, Index, Heap0, Heap) ; Heap = Heap0 ).

% Blocks is a disjoint-set forest, with block(Value, Weight, Predecessors) at each root and the
% index of its parent at any other item.
pool_violators(Blocks, Index) :-
    arg(Index, Blocks, block(Value, Weight, Items)),
    list_other_roots(Items, Blocks, Index, Unsorted),
    sort(Unsorted, Roots),
    find_highest_block(Roots, Blocks, Index, Value, Highest),
    (   Highest =:= Index
    ->  setarg(Index, Blocks, block(Value, Weight, Roots))
    ;   arg(Highest, Blocks, block(HighValue, HighWeight, HighItems)),
        Total is Weight + HighWeight,
        compute_mean(Weight, HighWeight, Value, HighValue, Mean),
        append(Roots, HighItems, Union),
        setarg(Index, Blocks, block(Mean, Total, Union)),
        setarg(Highest, Blocks, Index),
        pool_violators(Blocks, Index)
    ).

% These two loops are written out, since they run for each edge at each merge.
list_other_roots([], _, _, []).
list_other_roots([Item|Items], Blocks, Excluded, Roots) :-
    find_root(Blocks, Item, Root),
    (   Root == Excluded -> Roots = Tail ; Roots = [Root|Tail] ),
    list_other_roots(Items, Blocks, Excluded, Tail).

find_highest_block([], _, Highest, _, Highest).
find_highest_block([Root|Roots], Blocks, Best, BestValue, Highest) :-
    arg(Root, Blocks, Block),
    Block = block(Value, _, _),
    (   Value > BestValue
    ->  find_highest_block(Roots, Blocks, Root, Value, Highest)
    ;   find_highest_block(Roots, Blocks, Best, BestValue, Highest)
    ).

find_root(Blocks, Index, Root) :-
    arg(Index, Blocks, Parent),
    (   integer(Parent)
    ->  find_root(Blocks, Parent, Root),
        (   Root =:= Parent -> true ; setarg(Index, Blocks, Root) )
    ;   Root = Index
    ).

get_next_value(Blocks, _Original, Value, Index, Next) :-
    find_root(Blocks, Index, Root),
    arg(Root, Blocks, block(Value, _, _)),
    Next is Index + 1.
