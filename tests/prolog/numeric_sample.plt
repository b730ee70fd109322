:- use_module('../../pl/util/prelude').
:- use_module('../../pl/data/numeric_sample').
:- use_module('../../pl/data/quantisation').
:- use_module('../../pl/data/sliced_functions').
:- use_module('../../pl/data/table').
:- use_module('../../pl/train/learner').
:- use_module('../../pl/tree/options').
:- use_module('../../pl/tree/tree_learner').

:- begin_tests(numeric_sample).

draw_integers(Count, Low, High, Integers) :-
    findall(Integer, ( between(1, Count, _), random_between(Low, High, Integer) ), Integers).

multiply_integers(X, Y, Product) :-
    Product is X*Y.

create_rank_column(Index, Ranks, Column) :-
    list_codes(Ranks, Codes),
    max_list(Ranks, Max),
    numlist(0, Max, Values),
    compound_name_arguments(ByRank, values, Values),
    numeric_column(Index, all-Codes, listed(ByRank), 0-0, Column).

test(products, [forall(between(1, 20, Seed)), Actual == Expected]) :-
    set_random(seed(Seed)),
    Limit is 1 << (4*Seed),
    Low is -Limit,
    draw_integers(12, Low, Limit, Xs),
    draw_integers(12, -9, 9, Ys),
    maplist(list_sliced, [Xs, Ys], [X, Y]),
    multiply_sliced(X, Y, Product),
    sliced_list(Product, 0xfff, Actual),
    maplist(multiply_integers, Xs, Ys, Expected).

% The differences between rows' values per unit of weight survive, whatever the offset.
test(quantisation_error_is_below_one_step,
     forall(( member(Offset, [0, 1000, -123456789012345678901234567890]),
              member(MaxWeight, [1, 3, 1_000_000]) ))) :-
    set_random(seed(MaxWeight)),
    draw_integers(16, -1_000_000_000, 1_000_000_000, Values),
    draw_integers(16, 1, MaxWeight, Weights),
    findall(Numerator,
            ( nth0(Row, Values, Value), nth0(Row, Weights, Weight),
              Numerator is (Value + Offset)*Weight ),
            Numerators),
    list_sliced(Numerators, Vector),
    (   MaxWeight =:= 1 -> Denominator = unit ; list_sliced(Weights, Denominator) ),
    numeric_sample(0xffff, unit, [Vector], Denominator, Sample),
    quantise_sample(Sample, 5, [Quantised], Shift),
    sliced_list(Quantised, 0xffff, Steps),
    maplist(sum_list, [Numerators, Weights], [Sum, Total]),
    forall(( nth0(Row, Steps, Step), nth0(Row, Numerators, Numerator), nth0(Row, Weights, Weight) ),
           assertion(abs(Step - (Numerator - round(Sum rdiv Total)*Weight) rdiv (1 << Shift)) < 1)),
    length(Quantised, Width),
    assertion(between(5, 10, Width)).

% Only the second output has a step, at rank 40. The first rows have most of the Hessian.
test(min_leaf_counts_rows_under_a_hessian,
     [forall(member(MinLeaf-Expected, [1-40, 45-45])), LowCount == Expected]) :-
    numlist(0, 99, Ranks),
    create_rank_column(1, Ranks, Column),
    findall(H, ( member(Rank, Ranks), ( Rank < 10 -> H = 50 ; H = 1 ) ), Hessians),
    findall(G, ( nth0(Rank, Hessians, H), ( Rank < 40 -> G is -H ; G is 1000*H ) ), Gradients),
    maplist(list_sliced, [Hessians, Gradients], [Hessian, Gradient]),
    all_bits(100, Rows),
    numeric_sample(Rows, unit, [[0], Gradient], Hessian, Sample),
    learning_settings([task(regression), prune(false), max_depth(1), min_leaf(MinLeaf)], Settings0),
    put_dict(search_effort, Settings0, effort(4, 2, 1, inf), Settings),
    grow_sample(Sample, [Column], Settings, Root),
    Root = training_node(_, _, _, split(_, [at_most-Low, _])),
    Low = training_node(statistics(LowCount, _, _), _, _, _).

test(unlearnable_target,
     [ forall(member(Values-Domain,
                     [ [2.5, 2.5]-varying_target, [1.0, 1.0Inf]-finite_target,
                       [-1.0Inf, 1.0]-finite_target, [1.0, 1.0e200]-target_magnitude,
                       [1.0e-200, 2.0e-200]-target_magnitude ])),
       error(domain_error(Domain, y)) ]) :-
    Values = [Min, Max],
    list_codes([0, 1], Codes),
    numeric_column(0, all-Codes, listed(values(Min, Max)), 0-0, Target),
    create_table(schema([], attribute(y, real, range(Min, Max), [])), 2, [], Target-unit, Table),
    learn(Table, [], _).

:- end_tests(numeric_sample).
