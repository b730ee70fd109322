:- module(pydt_tree_structure,
          [ create_structure_search/5, grow_structure/5, convert_to_template/3,
            route_leaf_rows/4
          ]).
:- set_module(base(pydt_inline)).
:- set_prolog_flag(optimise, true).
:- use_module('../util/random').
:- use_module('../data/random_rows').
:- use_module('../data/sliced_functions').
:- use_module('../data/table').
:- use_module('../model/row_filter').
:- use_module('../tree/column_sampling', [create_sampling_state/4]).
:- use_module('../tree/training_tree').
:- use_module('../tree/tree_learner').
:- use_module(monotone_trees).
:- use_module(objective).

/** <module> The tests of a boosted tree

They are those of a least-squares tree for one coarsely rounded gradient vector, on a sample of the
rows and columns. A *template* is a count tree whose statistics and points are still unbound.
*/

pydt_inline:macro(sampled_row_fraction, 0.75).
pydt_inline:macro(min_sampled_row_count, 20).
pydt_inline:macro(column_fraction, 0.5).        % that each node searches
pydt_inline:macro(dither_bits, 3).
pydt_inline:macro(max_search_planes, 8).        % the grower does not requantise this many
pydt_inline:macro(min_gain_ratio, 2).           % to the gain of a random split, as in AIC
pydt_inline:macro(max_uncompacted_depth, 8).    % a shallower tree has too few nodes to repay it

search_effort(effort(5, 2, 1, 256)).

%!  create_structure_search(+Table, +Objective:dict, +Monotonicity, +Settings:dict, -Search) is det.
%   Search serves every round on the selected rows of Table. A tree is grown on one thread, since
%   another would need a copy of the columns at each of its few nodes.
create_structure_search(Table, Objective, Monotonicity, Settings0, Search) :-
    Search = search(Table, Columns, RowFraction, per_node(ColumnCount), Monotonicity, Settings),
    table_root_columns(Table, Columns),
    choose_row_fraction(Table, Objective, RowFraction),
    count_sampled_columns(Settings0, Columns, ColumnCount),
    search_effort(Effort),
    (   Settings0.max_depth > max_uncompacted_depth -> Compaction = true ; Compaction = false ),
    (   get_dict(is_aggregated, Objective, true) -> IsPenalised = false ; IsPenalised = true ),
    add_column_signs(Table, Settings0, Settings1),
    Settings = Settings1.put(_{criterion: squared_error, splitter: pydt_column_sampling,
                               search_effort: Effort, compaction: Compaction, jobs: 1,
                               penalise_values: IsPenalised}).

choose_row_fraction(Table, Objective, Fraction) :-
    table_rows(Table, Rows),
    bits_count(Rows, RowCount),
    (   RowCount >= min_sampled_row_count, get_dict(is_aggregated, Objective, false)
    ->  Fraction is sampled_row_fraction
    ;   Fraction = 1
    ).

% Stumps search every column, which keeps weak ones out of a scorecard.
count_sampled_columns(Settings, Columns, Count) :-
    length(Columns, Total),
    (   get_dict(max_depth, Settings, 1)
    ->  Count is max(1, Total)
    ;   Count is max(1, ceiling(max(sqrt(Total), column_fraction*Total)))
    ).

%!  grow_structure(+Search, +Objective:dict, +Seed, +Derivatives:list(pair), -Template) is det.
%   Derivatives are from evaluate_objective/5.
grow_structure(Search, Objective, Seed, Derivatives, Template) :-
    Search = search(Table, Columns, RowFraction, Sampling, Monotonicity, Settings0),
    maplist(derive_seed(Seed), [1, 2, 3, 4], [ClassSeed, RowSeed, DitherSeed, ColumnSeed]),
    table_rows(Table, Training),
    random_rows(RowSeed, RowFraction, Training, Sampled),
    (   Sampled == 0 -> Rows = Training ; Rows = Sampled ),
    project_gradients(Monotonicity, ClassSeed, Derivatives, Gradient),
    quantise_gradient(DitherSeed, Gradient, Rows, Numerator),
    create_weighted_sample(Objective, [Numerator], Rows, Sample),
    compute_mean_square(Objective, Numerator, Rows, MeanSquare),
    MinGain is min_gain_ratio*MeanSquare,
    put_dict(min_gain, Settings0, MinGain, Settings),
    create_sampling_state(Sampling, ColumnSeed, Columns, State),
    grow_sample(Sample, State, Settings, Root),
    convert_to_template(Table, Root, Template).

% Gradient is that of the probability of a random half of the classes. A tree that is grown on it
% separates many pairs of classes at the cost of one. Under a ranking, they are a random number of
% the highest classes, since only their probability has a direction.
project_gradients(Monotonicity, Seed, Derivatives, Gradient) :-
    pairs_keys(Derivatives, Gradients),
    length(Gradients, ScoreCount),
    (   ScoreCount > 1, get_ranked_indices(Monotonicity, Groups)
    ->  Count is 1 + Seed mod (ScoreCount - 1),
        reverse(Groups, Descending),
        foldl(take_from_group(Seed), Descending, Parts, Count, _),
        append(Parts, Indices),
        maplist(get_gradient(Gradients), Indices, [First|Others])
    ;   Count is max(1, ScoreCount // 2),
        random_partition(Seed, Count, Gradients, [First|Others], _)
    ),
    foldl(add_sliced, Others, First, Gradient).

take_from_group(Seed, Group, Taken, Count0, Count) :-
    random_partition(Seed, Count0, Group, Taken, _),
    length(Taken, TakenCount),
    Count is Count0 - TakenCount.

get_gradient(Gradients, Index, Gradient) :-
    nth1(Index, Gradients, Gradient).

% Rounds Gradient to a step near its mean absolute value, or as its largest value requires. The
% rounding is random: on a large table, the search would take a systematic error for a signal.
quantise_gradient(Seed, Gradient, Rows, Quantised) :-
    mask_sliced(Gradient, Rows, Masked),
    trim_sliced(Masked, Trimmed),
    last(Trimmed, Negative),
    sum_sliced(Trimmed, Rows, Sum),
    sum_sliced(Trimmed, Negative, NegativeSum),
    bits_count(Rows, RowCount),
    length(Trimmed, Width),
    StepBits is max(msb((Sum - 2*NegativeSum) // RowCount \/ 1), Width + 1 - max_search_planes),
    Shift is dither_bits - StepBits,
    shift_sliced(Trimmed, Shift, Fine),
    DitherCount is dither_bits,
    numlist(1, DitherCount, Keys),
    maplist(draw_plane(Seed, Rows), Keys, Dither),
    append(Dither, [0], Offsets),
    add_sliced(Fine, Offsets, Dithered),
    same_length(Dither, Dropped),
    append(Dropped, Floor, Dithered),
    trim_sliced(Floor, Quantised).

draw_plane(Seed, Rows, Key, Plane) :-
    derive_seed(Seed, Key, PlaneSeed),
    random_rows(PlaneSeed, Rows, Plane).

%!  convert_to_template(+Table, +TrainingNode, -Template) is det.
convert_to_template(Table, Root, Tree) :-
    convert_training_tree(Table, leave_unbound, Root, Tree).

leave_unbound(_, _, _).

%!  route_leaf_rows(+CountTree, +Lookup, +Rows, -Leaves:list(pair)) is det.
%   Leaves has Leaf-Subset for each leaf of the binary CountTree. Rows are routed by its decoded
%   conditions, so that they reach the leaves that prediction gives them.
route_leaf_rows(Tree, Lookup, Rows, Leaves) :-
    phrase(subtree_rows(Tree, Lookup, Rows), Leaves).

subtree_rows(leaf(Points, Statistics), _, Rows) -->
    [leaf(Points, Statistics)-Rows].
subtree_rows(node(Name, _, [Outcome-First, _-Second]), Lookup, Rows) -->
    { condition_rows(Lookup, Name-Outcome, Rows, FirstRows),
      bits_xor(Rows, FirstRows, SecondRows) },
    subtree_rows(First, Lookup, FirstRows),
    subtree_rows(Second, Lookup, SecondRows).
