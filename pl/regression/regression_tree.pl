:- module(pydt_regression_tree, [learn_regression_tree/4, add_search_effort/3]).
:- set_module(base(pydt_inline)).
:- use_module('../util/progress').
:- use_module('../data/numeric_sample').
:- use_module('../data/table').
:- use_module('../criterion/squared_error', []).
:- use_module('../tree/training_tree').
:- use_module('../tree/tree_learner').
:- autoload('../tree/cost_complexity', [prune_by_complexity/4]).
:- autoload(content_folds, [create_content_splits/3]).
:- autoload(outlier_fences, [find_inlier_rows/2, exempt_outliers/3]).
:- autoload(validated_pruning, [score_pruning_path/4, select_alpha/4]).

/** <module> From a table with a numeric target to a regression tree

By default, cross-validation selects a `ccp_alpha`. It leaves out extreme outliers, since one row
would otherwise decide, and would usually prune the whole tree. But if the other rows need no split,
the outliers are all that there is to learn, and it is repeated with them.
*/

max_exact_row_count(10_000).
approximate_effort(by_size(1000, effort(4, 4, 3, inf), effort(4, 3, 3, inf))).   % few are large
pydt_inline:macro(max_ten_fold_weight, 1000).       % more folds matter most where they cost least
pydt_inline:macro(enough_held_out_rows, 4000).

% Five rows keep a leaf's mean from fitting noise. A small table could then hardly be split, and a
% large one would spend its time on more leaves than anyone reads.
pydt_inline:macro(default_min_leaf(Weight),
                  max(1, max(min(5, floor(Weight/10)), floor(Weight/5000)))).

%!  learn_regression_tree(+Table, +Settings:dict, -Counts, -Metadata:list) is det.
%   Counts is a tree with moments at every node, learned from the selected rows of Table. If it was
%   pruned by cross-validation, Metadata has cross_validated(Metric, Error), where Metric is `rmse`,
%   or `trimmed_rmse` if outliers were left out.
learn_regression_tree(Table, Settings0, tree(Tree), Metadata) :-
    table_root(Table, Sample, Columns),
    add_search_effort(Sample, Settings0, Settings),
    Problem = problem(Table, Sample, Columns),
    (   _{prune: true, ccp_alpha: none} :< Settings
    ->  learn_validated_tree(Problem, Settings, Tree, Metadata)
    ;   learn_unvalidated_tree(Problem, Settings, Tree),
        Metadata = []
    ).

%!  add_search_effort(+Sample, +Settings0:dict, -Settings:dict) is det.
%   Settings has what the search for tests needs, to suit the size of the root Sample.
add_search_effort(Sample, Settings0, Settings) :-
    sample_rows(Sample, Rows),
    bits_count(Rows, RowCount),
    (   get_dict(search_effort, Settings0, Effort) -> true
    ;   max_exact_row_count(MaxRowCount), RowCount =< MaxRowCount -> Effort = exact
    ;   approximate_effort(Effort)
    ),
    put_dict(_{search_effort: Effort, penalise_values: Settings0.prune}, Settings0, Settings).

learn_unvalidated_tree(problem(Table, Sample, Columns), Settings, Tree) :-
    grow_table(Table, Sample, Columns, Settings, Root),
    convert_training_tree(Table, describe_node, Root, Grown),
    (   get_dict(ccp_alpha, Settings, none)
    ->  Tree = Grown
    ;   table_schema(Table, Schema),
        prune_by_complexity(Schema, Settings, Grown, Tree)
    ).

describe_node(training_node(statistics(_, Weight, Sums), _, _, _), Moments, Mean) :-
    sums_moments(Weight, Sums, Moments),
    Moments = moments(_, Mean, _).

learn_validated_tree(Problem, Settings0, Tree, Metadata) :-
    Problem = problem(Table, Sample, _),
    sample_weight(Sample, Weight),
    (   get_dict(is_min_leaf_given, Settings0, false)
    ->  MinLeaf is default_min_leaf(Weight),
        exempt_outliers(Table, Settings0.put(min_leaf, MinLeaf), Settings1)
    ;   Settings1 = Settings0
    ),
    (   validate_alpha(Problem, Settings1, Counter, Alpha, Fact)
    ->  put_dict(ccp_alpha, Settings1, Alpha, Settings),
        with_progress_step(Counter, learn_unvalidated_tree(Problem, Settings, Tree)),
        Metadata = [Fact]
    ;   learn_unvalidated_tree(Problem, Settings1, Tree),
        Metadata = []
    ).

% The progress Counter has one step left. Fails if the rows are too few to hold any out.
validate_alpha(problem(Table, Sample, Columns), Settings, Counter, Alpha, Fact) :-
    sample_weight(Sample, Weight),
    (   Weight =< max_ten_fold_weight -> FoldCount = 10 ; FoldCount = 5 ),
    create_content_splits(Table, FoldCount, AllSplits),
    take_enough_splits(AllSplits, 0, Splits),
    length([all_rows|Splits], FitCount),
    create_progress_counter(FitCount, Counter),
    Folds = folds(Splits, Columns, Counter, Settings),
    (   find_inlier_rows(Table, Inliers),
        subsample(Sample, Inliers, Trimmed),
        cross_validate(Trimmed, Folds, Variance, Alpha, Rmse),
        Alpha < Variance
    ->  Fact = cross_validated(trimmed_rmse, Rmse)
    ;   cross_validate(Sample, Folds, _, Alpha, Rmse),
        Fact = cross_validated(rmse, Rmse)
    ).

cross_validate(Sample, folds(Splits, Columns, Counter, Settings), Variance, Alpha, Rmse) :-
    sample_moments(Sample, moments(Weight, _, SquaredError)),
    Variance is SquaredError/Weight,
    Variance > 0,
    findall(Path,
            ( member(Split, Splits), score_split(Sample, Columns, Counter, Settings, Split, Path) ),
            Paths),
    Paths \== [],
    select_alpha(Paths, Variance, Alpha, Rmse).

take_enough_splits(Splits0, RowCount0, Splits) :-
    (   RowCount0 < enough_held_out_rows, Splits0 = [Training-HeldOut|Others]
    ->  bits_count(HeldOut, Count),
        RowCount is RowCount0 + Count,
        Splits = [Training-HeldOut|Tail],
        take_enough_splits(Others, RowCount, Tail)
    ;   Splits = []
    ).

% The folds ignore any forced `root`, which may give no split of their rows.
score_split(Sample, Columns, Counter, Settings, TrainingRows-HeldOutRows, Path) :-
    maplist(intersect_sample(Sample), [TrainingRows, HeldOutRows], [Training, HeldOut]),
    with_progress_step(Counter, grow_sample(Training, Columns, Settings, Root)),
    score_pruning_path(Root, HeldOut, Columns, Path).

% Fails if Sample has none of the rows.
intersect_sample(Sample, Rows0, Subsample) :-
    sample_rows(Sample, SampleRows),
    bits_and(SampleRows, Rows0, Rows),
    Rows \== 0,
    subsample(Sample, Rows, Subsample).
