:- module(pydt_shapley,
          [precision_bits/1, create_solver/3, add_game/3, merge_solvers/3, list_solver_vectors/2]).
:- set_module(base(pydt_inline)).
:- set_prolog_flag(optimise, true).
:- use_module('../../data/lanes').
:- use_module('../../util/parallel_fold').
:- use_module(game_compiler).

/** <module> Summing the Shapley values of games, for a batch of rows

Runs the programs of game_compiler.pl, which explains the algorithm, on the packed vectors of each
lane (lanes.pl). Weights and payoffs are lists with a packed vector for each quadrature point.

    solver(Pool, Layout, Lanes, Totals)

The threads of Pool share the lanes. Totals has, for each lane, an assoc from an attribute's name to
its packed sum. Sums are exact, so they do not depend on how the work is divided.
*/

%!  precision_bits(-BitCount:positive_integer) is det.
%   The integers of list_solver_vectors/2 have BitCount bits after the binary point.
precision_bits(44).

%!  create_solver(+Pool, +RowCount:positive_integer, -Solver) is det.
create_solver(Pool, RowCount, solver(Pool, Layout, Lanes, Totals)) :-
    create_layout(RowCount, Layout, Lanes),
    empty_assoc(Empty),
    findall(Empty, member(_, Lanes), Totals).

%!  add_game(+Game, +Solver0, -Solver) is det.
%   Adds the Shapley values of Game, as in compile_game/3. Each sum must stay between -1 and 1.
add_game(Game, solver(Pool, Layout, Lanes, Totals0), solver(Pool, Layout, Lanes, Totals)) :-
    findall(LaneSums,                   % backtracking frees the program without a collection
            ( compile_game(Layout, Game, Program),
              map_in_parallel(Pool, run_program(Program), Lanes, LaneSums) ),
            [LaneSums]),
    maplist(foldl(add_sum), LaneSums, Totals0, Totals).

add_sum(Name-Addend, Sums0, Sums) :-
    (   get_assoc(Name, Sums0, Sum0) -> Sum is Sum0 + Addend ; Sum = Addend ),
    put_assoc(Name, Sums0, Sum, Sums).

%!  merge_solvers(+Solver1, +Solver2, -Solver) is det.
%   Solver has the games of two solvers for the same row count.
merge_solvers(solver(Pool, Layout, Lanes, Totals1), solver(_, _, _, Totals2),
              solver(Pool, Layout, Lanes, Totals)) :-
    maplist(assoc_to_list, Totals2, LaneSums),
    maplist(foldl(add_sum), LaneSums, Totals1, Totals).

%!  list_solver_vectors(+Solver, -Pairs:list(pair)) is det.
%   Pairs has Name-Vector for each attribute of the games, with its sums as a sliced vector.
list_solver_vectors(solver(_, Layout, _, Totals), Pairs) :-
    Totals = [First|_],
    assoc_to_list(First, FirstPairs),
    pairs_keys(FirstPairs, Names),
    maplist(collect_lanes(Layout, Totals), Names, Pairs).

collect_lanes(Layout, Totals, Name, Name-Sliced) :-
    maplist(get_assoc(Name), Totals, Vectors),
    precision_bits(Precision),
    Shift is 2*point_bits - Precision,
    PlaneCount is Precision + 2,
    lanes_sliced(Layout, Vectors, Shift, PlaneCount, Sliced).

% The accumulators and the masks of the program are mutable, and hold this Lane's vectors.
run_program(program(Rows, RootWeights, Root, Accumulators), Lane, Sums) :-
    MaxField is (1 << (field_bits - point_bits)) - 1,
    repeat_field(Lane, MaxField, Truncation),
    get_lane_mask(Lane, Rows, Mask),
    maplist(create_root_weight(Lane, Mask), RootWeights, Weights),
    run_node(Root, Lane-Truncation, Weights, _),
    maplist(drain_accumulator, Accumulators, Sums).

drain_accumulator(Name-Accumulator, Name-Sum) :-
    arg(1, Accumulator, Sum),
    setarg(1, Accumulator, 0).

create_root_weight(Lane, Mask, Integer, Weight) :-
    repeat_field(Lane, Integer, Repeated),
    Weight is Repeated /\ Mask.

% Adds the terms of the node's subtree to the accumulators, and gives its Payoffs.
run_node(node(Accumulator, Masks, Leaves, Children, Factors), Context, Weights, Payoffs) :-
    Context = Lane-Truncation,
    load_masks(Masks, Lane),
    (   Children == []
    ->  run_leaves(Leaves, Accumulator, Truncation, Weights, Payoffs)
    ;   run_children(Children, Accumulator, Context, Weights-Weights, none, ChildPayoffs),
        accumulate(Accumulator, Factors, ChildPayoffs),
        (   Leaves == none
        ->  Payoffs = ChildPayoffs
        ;   run_leaves(Leaves, Accumulator, Truncation, Weights, LeafPayoffs),
            add_vectors(LeafPayoffs, ChildPayoffs, Payoffs)
        )
    ),
    release_masks(Masks).

release_masks([]).
release_masks([Mask|Masks]) :-
    setarg(2, Mask, 0),
    release_masks(Masks).

load_masks([], _).
load_masks([Mask|Masks], Lane) :-
    arg(1, Mask, Rows),
    get_lane_mask(Lane, Rows, Vector),
    setarg(2, Mask, Vector),
    load_masks(Masks, Lane).

run_leaves(leaves(PayoffFactors, Factors), Accumulator, Truncation, Weights, Payoffs) :-
    accumulate(Accumulator, Factors, Weights),
    multiply_vectors(PayoffFactors, Weights, Truncation, Payoffs).

% Sibling has the weights of the previous child.
run_children([], _, _, _, Payoffs, Payoffs).
run_children([child(WeightFactors, Node, Factors)|Children], Accumulator, Context, Parent-Sibling,
             Payoffs0, Payoffs) :-
    (   WeightFactors == remainder
    ->  subtract_vectors(Parent, Sibling, Weights)
    ;   Context = _-Truncation,
        multiply_vectors(WeightFactors, Parent, Truncation, Weights)
    ),
    run_node(Node, Context, Weights, Own),
    accumulate(Accumulator, Factors, Own),
    (   Payoffs0 == none -> Payoffs1 = Own ; add_vectors(Own, Payoffs0, Payoffs1) ),
    run_children(Children, Accumulator, Context, Parent-Weights, Payoffs1, Payoffs).

accumulate(Accumulator, Factors, Vectors) :-
    (   Factors == []
    ->  true
    ;   Accumulator = sum(Sum0),
        add_products(Factors, Vectors, Sum0, Sum),
        setarg(1, Accumulator, Sum)
    ).

% Most factors have at most two masks, and a single expression copies no intermediate vector.
add_products([], [], Sum, Sum).
add_products([factor(Constant, Terms)|Factors], [Vector|Vectors], Sum0, Sum) :-
    (   Terms == []
    ->  Sum1 is Sum0 + Vector*Constant
    ;   Terms = [mask(_, Mask)-Integer]
    ->  (   Constant == 0
        ->  Sum1 is Sum0 + (Vector /\ Mask)*Integer
        ;   Sum1 is Sum0 + Vector*Constant + (Vector /\ Mask)*Integer
        )
    ;   Terms = [mask(_, Mask)-Integer, mask(_, Mask2)-Integer2], Constant == 0
    ->  Sum1 is Sum0 + (Vector /\ Mask)*Integer + (Vector /\ Mask2)*Integer2
    ;   (   Constant == 0 -> Partial = Sum0 ; Partial is Sum0 + Vector*Constant ),
        add_terms(Terms, Vector, Partial, Sum1)
    ),
    add_products(Factors, Vectors, Sum1, Sum).

add_terms([], _, Sum, Sum).
add_terms([mask(_, Mask)-Integer|Terms], Vector, Sum0, Sum) :-
    Sum1 is Sum0 + (Vector /\ Mask)*Integer,
    add_terms(Terms, Vector, Sum1, Sum).

multiply_vectors([], [], _, []).
multiply_vectors([factor(Constant, Terms)|Factors], [Vector|Vectors], Truncation,
                 [Product|Products]) :-
    (   Terms == []
    ->  Product is Vector*Constant >> point_bits /\ Truncation
    ;   Terms = [mask(_, Mask)-Integer]
    ->  Product is (Vector*Constant + (Vector /\ Mask)*Integer) >> point_bits /\ Truncation
    ;   Terms = [mask(_, Mask)-Integer, mask(_, Mask2)-Integer2]
    ->  Product is (Vector*Constant + (Vector /\ Mask)*Integer + (Vector /\ Mask2)*Integer2)
                   >> point_bits /\ Truncation
    ;   Scaled is Vector*Constant,
        add_terms(Terms, Vector, Scaled, Sum),
        Product is Sum >> point_bits /\ Truncation
    ),
    multiply_vectors(Factors, Vectors, Truncation, Products).

add_vectors([], [], []).
add_vectors([A|As], [B|Bs], [Sum|Sums]) :-
    Sum is A + B,
    add_vectors(As, Bs, Sums).

subtract_vectors([], [], []).
subtract_vectors([A|As], [B|Bs], [Difference|Differences]) :-
    Difference is A - B,
    subtract_vectors(As, Bs, Differences).
