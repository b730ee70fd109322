:- module(pydt_forest, [learn_forest/4, grow_forest_trees/4, assemble_forest/5]).
:- set_module(base(pydt_prelude)).
:- use_module('../util/progress').
:- use_module('../util/random').
:- use_module('../data/random_rows').
:- use_module('../data/table').
:- use_module('../tree/column_sampling', [create_sampling_state/4]).
:- use_module('../tree/parallel_fits').
:- use_module('../tree/tree_learner').
:- use_module(forest_points).
:- use_module(monotone_trees).
:- use_module(ordered_decision).
:- autoload(forest_score, [score_out_of_bag/6]).
:- autoload(monotone_forest, [constrain_forest_tree/3]).

/** <module> Random forests

Each tree is grown without pruning on its *bag*, a random subset of the rows, and each of its nodes
searches a random subset of the columns. Both depend only on the seed and the tree's index, so any
thread or process may grow any tree.

A bag is drawn without replacement. It has about as many distinct rows as a bootstrap sample, and
its rows keep their weights, so a count is still one popcount.
*/

bag_fraction(0.625).
max_bag_rows(100_000).                  % more would add little to a tree with the default leaves
bag_rows_per_leaf(50).                  % so a larger max_leaves raises that limit
search_effort(effort(3, 2, 2, inf)).    % for a numeric target

% The default of max_leaves bounds the size of the model, in which a leaf has points for each class.
default_leaf_range(256, 2048).
max_points_per_tree(65_536).

%!  learn_forest(+Table, +Settings:dict, -Counts, -Metadata:list) is det.
%   Counts, as create_model/5 takes it, is learned from the selected rows of Table. Metadata has the
%   out-of-bag score, except in a fold of Table, which is scored on its held-out rows instead.
learn_forest(Table, Settings, Counts, [training(Statistics)|Scores]) :-
    must_support_costs(Table, Settings),
    numlist(1, Settings.trees, Indices),
    grow_forest_trees(Table, Settings, Indices, Trees),
    (   has_all_rows_selected(Table)
    ->  assemble_forest(Table, Settings, Trees-[], Counts, Scores)
    ;   create_forest_combiner(Table, Settings.trees, Combiner),
        Counts-Scores = ensemble(Combiner, Trees)-[]
    ),
    table_statistics(Table, Statistics).

%!  assemble_forest(+Table, +Settings:dict, +Trees:pair, -Counts, -Scores:list) is det.
%   Trees is Local-Remote: the first trees of a forest, which were grown on Table, and the others,
%   which were grown on other rows. Scores has any out-of-bag score on the rows of Table.
assemble_forest(Table, Settings, Local-Remote, ensemble(Combiner, Trees), Scores) :-
    create_forest_combiner(Table, Settings.trees, Combiner),
    append(Local, Remote, Trees),
    length(Local, LocalCount),
    GetBag = pydt_forest:find_local_bag(Settings, LocalCount),
    findall(Score, score_out_of_bag(Table, Settings, Combiner, Trees, GetBag, Score), Scores).

:- public find_local_bag/5.
find_local_bag(Settings, LocalCount, Rows, Index, Bag) :-
    (   Index =< LocalCount -> draw_bag(Settings, Rows, Index, Bag) ; Bag = 0 ).

draw_bag(Settings, Rows, Index, Bag) :-
    _{seed: Seed, max_leaves: MaxLeaves} :< Settings,
    bag_fraction(MaxFraction),
    max_bag_rows(MaxRows),
    bag_rows_per_leaf(RowsPerLeaf),
    (   MaxLeaves == none -> Limit = MaxRows ; Limit is max(MaxRows, RowsPerLeaf*MaxLeaves) ),
    bits_count(Rows, RowCount),
    Fraction is min(MaxFraction, Limit/RowCount),
    Key is -Index,                      % positive keys seed the column samples
    derive_seed(Seed, Key, BagSeed),
    random_rows(BagSeed, Fraction, Rows, Drawn),
    (   Drawn == 0 -> Bag = Rows ; Bag = Drawn ).

%!  grow_forest_trees(+Table, +Settings:dict, +Indices:list(positive_integer), -Trees:list) is det.
%   Trees has the count tree for each of the Indices, from 1, of a forest on Table.
grow_forest_trees(Table, Settings0, Indices, Trees) :-
    table_root(Table, Sample, Columns),
    table_schema(Table, Schema),
    count_sampled_columns(Schema, ColumnCount),
    create_point_scale(Table, Settings0.trees, Scale),
    search_effort(Effort),
    (   schema_task(Schema, regression)
    ->  add_column_signs(Table, Settings0, Settings1)
    ;   Settings1 = Settings0
    ),
    Settings = Settings1.put(_{splitter: pydt_column_sampling, search_effort: Effort, jobs: 1}),
    Context = context(Table, Sample, Columns, per_node(ColumnCount), Scale, Settings),
    find_monotonicity(Table, Monotonicity),
    map_batches(grow_batch(Context, Monotonicity), Settings0.jobs, Indices, Batches),
    append(Batches, Trees).

grow_batch(Context, Monotonicity, Indices, Trees) :-
    length(Indices, TreeCount),
    create_progress_counter(TreeCount, Counter),
    findall(Tree,
            ( member(Index, Indices),
              with_progress_step(Counter, grow_forest_tree(Context, Index, Grown)),
              (   Monotonicity == none
              ->  Tree = Grown
              ;   constrain_forest_tree(Monotonicity, Grown, Tree)
              ) ),
            Trees).

grow_forest_tree(context(Table, Sample, Columns, Method, Scale, Settings0), Index, Tree) :-
    get_dict(seed, Settings0, Seed),
    sample_rows(Sample, Rows),
    draw_bag(Settings0, Rows, Index, Bag),
    subsample(Sample, Bag, BagSample),
    derive_seed(Seed, Index, ColumnSeed),
    create_sampling_state(Method, ColumnSeed, Columns, State),
    limit_leaves(Table, Bag, Settings0, Settings),
    grow_sample(BagSample, State, Settings, Root),
    convert_forest_tree(Table, Scale, Root, Tree).

% The square root of the column count. A numeric target often depends on few columns, so needs half.
count_sampled_columns(Schema, Count) :-
    schema_attributes(Schema, Attributes),
    length(Attributes, Total),
    (   schema_task(Schema, regression) -> Min is ceiling(Total/2) ; Min = 1 ),
    Count is max(1, max(Min, round(sqrt(Total)))).

% A limit that Bag cannot reach is removed, since depth-first growth is faster than best-first.
limit_leaves(Table, Bag, Settings0, Settings) :-
    (   get_dict(max_leaves, Settings0, none)
    ->  table_schema(Table, Schema),
        count_scores(Schema, ScoreCount),
        default_leaf_range(Min, Max),
        max_points_per_tree(MaxPoints),
        Limit is max(Min, min(Max, MaxPoints // ScoreCount))
    ;   get_dict(max_leaves, Settings0, Limit)
    ),
    bits_count(Bag, RowCount),
    (   RowCount > Limit -> MaxLeaves = Limit ; MaxLeaves = none ),
    put_dict(max_leaves, Settings0, MaxLeaves, Settings).
