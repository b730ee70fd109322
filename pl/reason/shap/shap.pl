:- module(pydt_shap,
          [ compute_batch_shap/4, compute_row_shap/4, row_columns/3, shap_tolerance/1,
            get_shap_scale/2, get_shap_batch_size/2
          ]).
:- set_module(base(pydt_prelude)).
:- set_prolog_flag(optimise, true).
:- use_module(library(assoc), [map_assoc/3]).
:- use_module(library(terms), [term_size/2]).
:- use_module('../../data/bitset').
:- use_module('../../data/schema').
:- use_module('../../data/sliced').
:- use_module('../../data/sliced_functions', [negate_sliced/3]).
:- use_module('../../model/distribution').
:- use_module('../../model/model').
:- use_module('../../model/row_filter').
:- use_module('../../util/parallel_fold').
:- use_module('../../util/progress').
:- use_module('../../util/worker_pool').
:- use_module(games).
:- use_module(routes).
:- use_module(row_classes).
:- use_module(shapley).
:- autoload(linear_shap, [add_term_values/6, compute_term_bound/2]).

/** <module> Path-dependent SHAP values

The values explain a model's *scores*: its output before any link function and any guard. Each
score is its base value plus the SHAP values of all the attributes. games.pl defines them.

Threads share the scores, their games, and the lanes of a game. They only add integers, so the
values do not depend on the number of threads.
*/

% Each garbage collection traverses the model, and the vectors soon fill a small stack.
min_free_cells(4_000_000).
min_large_batch_size(32).       % rows; fewer are solved in less time than the stack takes to grow

% Each branch of a tree holds about two bit sets while it is solved.
max_leaf_row_count(1_000_000_000).
max_value_count(32_000_000).    % SHAP values in a batch, of about 5 bytes each
max_batch_size(65_536).

% The least work for each thread: the size of the games, at about 30 cells a leaf, times the rows.
min_thread_work(15_000).

%!  shap_tolerance(-Units:positive_integer) is det.
%   An integer of compute_batch_shap/4 whose magnitude is at most Units may be rounding error alone.
shap_tolerance(16_384).

%!  get_shap_scale(+Model, -Scale:oneof([value,probability,log_odds,raw_score])) is det.
%   Model's scores are a number, the probability of each class, the log odds of the second class, or
%   a score for each class whose softmax is their probabilities.
get_shap_scale(Model, Scale) :-
    (   model_has(Model, regression) -> Scale = value
    ;   model_has(Model, log_odds) -> Scale = log_odds
    ;   model_combiner(Model, sum(_, _, softmax)) -> Scale = raw_score
    ;   Scale = probability
    ).

%!  get_shap_batch_size(+Model, -RowCount:positive_integer) is det.
%   Batches of at most RowCount rows are fast, and need a bounded amount of memory.
get_shap_batch_size(Model, RowCount) :-
    model_size(Model, Size),
    model_tree_count(Model, TreeCount),
    max_batch_size(MaxRowCount),
    max_leaf_row_count(MaxProduct),
    tested_attributes(Model, Attributes),
    length(Attributes, AttributeCount),
    (   model_has(Model, regression) -> ScoreCount = 1
    ;   model_classes(Model, Classes), length(Classes, ScoreCount)
    ),
    max_value_count(MaxValueCount),
    TreeLimit is MaxProduct*max(1, TreeCount) // max(1, Size),
    ValueLimit is MaxValueCount // max(1, AttributeCount*ScoreCount),
    RowCount is max(1, min(MaxRowCount, min(TreeLimit, ValueLimit))).

%!  compute_batch_shap(+Model, +Columns:list, +Rows:positive_integer, -Shap) is det.
%   Shap is shap(BaseValues, Unit, Pairs), with a base value for each score. Pairs has Name-Vectors
%   for each tested attribute, in schema order, with a sliced vector for each score: the SHAP value
%   of each of the Rows, over the float Unit. Rows is a bit set of one block.
compute_batch_shap(Model, Columns, Rows, shap(BaseValues, Unit, Pairs)) :-
    reserve_stack(Rows),
    model_schema(Model, Schema),
    column_lookup(Schema, Columns, Lookup),
    model_outlines(Model, Outlines),
    maplist(list_outline_trees(Lookup, Rows), Outlines, Expectations, TreeLists),
    append(TreeLists, Trees),
    combine_expectations(Model, Expectations, BaseValues, Divisor),
    list_score_games(Model, BaseValues, Trees, GameLists),
    choose_scale(Model, GameLists, Scale),
    precision_bits(Precision),
    Unit is Scale/(1 << Precision)/Divisor,
    append(GameLists, Games),
    length([_|Games], StepCount),
    create_progress_counter(StepCount, Counter),
    choose_thread_count(Games, Rows, ThreadCount),
    Solve = solve_games(Pool, batch(Lookup, Rows, Scale, Counter)),
    with_worker_pool(ThreadCount, Pool, map_in_parallel(Pool, Solve, GameLists, Solved)),
    complete_scores(Model, Lookup-Rows, Unit, Solved, Scores),
    tested_attributes(Model, Attributes),
    maplist(collect_attribute_vectors(Scores), Attributes, Pairs).

reserve_stack(Rows) :-
    (   min_large_batch_size(MinRowCount), popcount(Rows) >= MinRowCount
    ->  min_free_cells(CellCount),
        set_prolog_stack(global, min_free(CellCount))
    ;   true
    ).

choose_thread_count(Games, Rows, ThreadCount) :-
    term_size(Games, CellCount),
    min_thread_work(MinWork),
    get_thread_count(none, CpuCount),
    ThreadCount is max(1, min(CpuCount, CellCount*popcount(Rows) // MinWork)).

% An ensemble's games are in points, of which Divisor make a score of 1.
combine_expectations(Model, Expectations, BaseValues, Divisor) :-
    (   model_combiner(Model, sum(Intercepts, Divisor, _))
    ->  foldl(add_expectation, Expectations, Intercepts, Sums)
    ;   Expectations = [Sums],
        Divisor = 1.0
    ),
    divide_weights(Sums, Divisor, BaseValues).

add_expectation(Expected, Sums0, Sums) :-
    add_scaled_vector(Expected, 1, Sums0, Sums).

% The first of two probabilities needs no games: its values are the negatives of the second's.
list_score_games(Model, BaseValues, Trees, GameLists) :-
    length(BaseValues, ScoreCount),
    (   has_two_probabilities(Model) -> Indices = [2] ; numlist(1, ScoreCount, Indices) ),
    maplist(list_games(Trees), Indices, GameLists).

has_two_probabilities(Model) :-
    get_shap_scale(Model, probability),
    model_classes(Model, [_, _]).

list_games(Trees, ScoreIndex, Games) :-
    convlist(create_game(ScoreIndex), Trees, Games).

% Scale is a power of two, so that short binary fractions are exact, and no SHAP value exceeds it.
choose_scale(Model, GameLists, Scale) :-
    (   model_has(Model, linear_leaves)
    ->  model_outline(Model, Root),
        compute_term_bound(Root, TermBound)
    ;   TermBound = 0
    ),
    maplist(sum_ranges, GameLists, Ranges),
    max_list([TermBound|Ranges], Bound),
    (   Bound > 0 -> Scale is 2.0**ceiling(log(Bound)/log(2)) ; Scale = 1.0 ).

sum_ranges(Games, Sum) :-
    foldl(add_range, Games, 0, Sum).

add_range(game(_, _, _, Range), Sum0, Sum) :-
    Sum is Sum0 + Range.

% Vectors maps each attribute's name to its sliced Shapley values in all the Games, over Scale.
solve_games(Pool, Batch, Games, Vectors) :-
    Batch = batch(_, Rows, _, _),
    RowCount is msb(Rows \/ 1) + 1,
    create_solver(Pool, RowCount, Solver0),
    empty_assoc(Empty),
    fold_in_parallel(Pool, solve_game(Batch), merge_sums, Games, Solver0-Empty, Solver-Shallow),
    list_solver_vectors(Solver, Pairs),
    foldl(add_named_vector, Pairs, Shallow, Vectors).

merge_sums(Solver1-Vectors1, Solver2-Vectors2, Solver-Vectors) :-
    merge_solvers(Solver1, Solver2, Solver),
    assoc_to_list(Vectors2, Pairs),
    foldl(add_named_vector, Pairs, Vectors1, Vectors).

solve_game(batch(Lookup, _, Scale, Counter), game(Rows, Tree, Min, Range), Solver0-Vectors0,
           Solver-Vectors) :-
    reserve_stack(Rows),                % on a worker thread too
    route_game_tree(Lookup, Rows, Min-Range, Tree, Root),
    Gain is Range/Scale,
    solve_shallow_leaves(routed(Rows, Root, Gain), Remainder, Vectors0, Vectors),
    (   Remainder = value(_) -> Solver = Solver0
    ;   add_game(routed(Rows, Remainder, Gain), Solver0, Solver)
    ),
    advance_progress(Counter, 1).

% Scores has an assoc from names to sliced vectors for each score.
complete_scores(Model, Lookup-Rows, Unit, Solved, Scores) :-
    (   has_two_probabilities(Model)
    ->  Solved = [Second],
        map_assoc(negate_rows(Rows), Second, First),
        Scores = [First, Second]
    ;   model_has(Model, linear_leaves)
    ->  model_outline(Model, Root),
        Solved = [SplitValues],
        add_term_values(Root, Lookup, Rows, Unit, SplitValues, Values),
        Scores = [Values]
    ;   Scores = Solved
    ).

negate_rows(Rows, Vector, Negated) :-
    negate_sliced(Vector, Rows, Negated).

collect_attribute_vectors(Scores, Attribute, Name-Vectors) :-
    attribute_name(Attribute, Name),
    maplist(get_vector(Name), Scores, Vectors).

get_vector(Name, Score, Vector) :-
    (   get_assoc(Name, Score, Found) -> Vector = Found ; Vector = [0] ).

%!  compute_row_shap(+Model, +Row:list(pair), -BaseValues:list, -Pairs:list(pair)) is det.
%   As compute_batch_shap/4 for one Row. Pairs has Name-Values, with a float for each score.
compute_row_shap(Model, Row, BaseValues, Pairs) :-
    row_columns(Model, Row, Columns),
    compute_batch_shap(Model, Columns, 1, shap(BaseValues, Unit, VectorPairs)),
    maplist(decode_row_values(Unit), VectorPairs, Pairs).

decode_row_values(Unit, Name-Vectors, Name-Values) :-
    maplist(decode_row_value(Unit), Vectors, Values).

decode_row_value(Unit, Vector, Value) :-
    sum_sliced(Vector, 1, Integer),
    Value is Integer*Unit.

%!  row_columns(+Model, +Row:list(pair), -Columns:list) is det.
%   Columns has each of Model's attributes, for a batch whose only row, at index 0, is Row.
row_columns(Model, Row, Columns) :-
    model_schema(Model, Schema),
    schema_attributes(Schema, Attributes),
    foldl(create_row_column(Row), Attributes, Columns, 1, _).

create_row_column(Row, Attribute, column(Index, Known, codes(Code, []), Kind), Index, Next) :-
    Next is Index + 1,
    attribute_name(Attribute, Name),
    (   memberchk(Name-Value, Row) -> Known = all ; Known-Value = 0-0 ),
    (   attribute_values(Attribute, Values)
    ->  length(Values, ValueCount),
        (   nth0(Code, Values, Value) -> true ; Code = 0 ),
        Kind = nominal(ValueCount, many)
    ;   Code = 0,
        Kind = numeric(listed(values(Value)), 0, 0)
    ).
