:- module(pydt_tree_learner,
          [ learn_tree/3, simplify_tree/4, grow_table/3, grow_with_splitter/5, prune_table_tree/4,
            table_root/3, table_root_columns/2, table_tree/4, needs_merging/1, grow_sample/4,
            grow_table/5
          ]).
:- set_module(base(pydt_prelude)).
:- use_module('../util/progress').
:- use_module('../util/worker_pool').
:- use_module('../data/table').
:- use_module(column_splitter, []).
:- use_module(grower).
:- use_module(options).
:- use_module(split_outcomes).
:- use_module(splitter).
:- use_module(training_node).
:- autoload('../criterion/squared_error', [load_squared_error/0]).
:- autoload(best_first, [grow_best_first/3]).
:- autoload(cost_complexity, [create_complexity_bound/3, prune_by_complexity/4]).
:- autoload(error_pruning, [prune_tree/4]).
:- autoload(forced_root, [grow_forced_root/5]).
:- autoload(information_criterion,
            [create_information_bound/2, enable_weak_split_count/3, prune_by_information/4]).
:- autoload(missing_branch, [update_largest_branches/3]).
:- autoload(leaf_merging, [merge_leaves/4]).
:- autoload(size_pruning, [prune_to_size/4]).

/** <module> From a table to a count tree, with Settings from learning_settings/2 */

min_threaded_weight(500).       % a smaller table is finished before a thread has started
backtrack_fraction(0.05).       % of the root's weight; see grow_child/4 in grower.pl

%!  learn_tree(+Table, +Settings:dict, -CountTree) is det.
%   CountTree is grown and pruned on the selected rows of Table.
learn_tree(Table, Settings, Tree) :-
    grow_table(Table, Settings, Root),
    table_tree(Table, Settings, Root, Grown0),
    (   get_dict(information_pruning, Settings, true)
    ->  prune_by_information(Table, Settings, Grown0, Grown)
    ;   Grown = Grown0
    ),
    table_schema(Table, Schema),
    simplify_tree(Schema, Settings, Grown, Tree).

%!  simplify_tree(+Schema, +Settings:dict, +CountTree0, -CountTree) is det.
%   Prunes by any `ccp_alpha`, merges sibling leaves that have one label, and then
%   prunes to any `max_leaves`.
simplify_tree(Schema, Settings, Grown, Tree) :-
    (   get_dict(ccp_alpha, Settings, none)
    ->  Pruned = Grown
    ;   prune_by_complexity(Schema, Settings, Grown, Pruned)
    ),
    (   needs_merging(Settings) -> merge_leaves(Schema, Settings, Pruned, Merged)
    ;   Merged = Pruned
    ),
    (   Settings.max_leaves == none
    ->  Tree = Merged
    ;   prune_to_size(Schema, Settings, Merged, Tree)
    ).

%!  needs_merging(+Settings:dict) is semidet.
%   simplify_tree/4 merges sibling leaves. That also completes `collapse` where the grower cannot:
%   in best-first order, ahead of pruning by impurity, or with costs, whose labels are smoothed.
needs_merging(Settings) :-
    (   is_pruned_by_impurity(Settings)
    ->  get_dict(collapse, Settings, true)
    ;   get_dict(group_values, Settings, true)
    ->  true
    ;   get_dict(collapse, Settings, true),
        once(( get_dict(cost, Settings, [_|_]) ; is_best_first(Settings) ))
    ).

%!  grow_table(+Table, +Settings:dict, -TrainingNode) is det.
%   TrainingNode is grown with tests on the columns of Table, and pruned by the pruner.
grow_table(Table, Settings, Root) :-
    (   Settings.algorithm == dtlearn -> must_be_two_valued(Table) ; true ),
    table_root(Table, Sample, Columns),
    grow_table(Table, Sample, Columns, Settings, Root).

%!  grow_table(+Table, +Sample, +Columns:list, +Settings:dict, -TrainingNode) is det.
%   As grow_table/3, given the table_root/3 of Table.
grow_table(Table, Sample, Columns, Settings0, Root) :-
    table_schema(Table, Schema),
    (   is_pruned_by_impurity(Settings0)
    ->  put_dict(collapse, Settings0, false, Settings1)
    ;   apply_costs(Schema, Settings0, Settings1)
    ),
    enable_shortcuts(Sample, Columns, Settings1, Settings2),
    limit_growth(Table, Sample, Settings2, Settings),
    (   get_dict(root, Settings, named(Name))
    ->  run_at_root(grow_forced_root(Table, Name), pydt_column_splitter, Sample-Columns, Settings,
                    Pruned)
    ;   grow_sample(Sample, Columns, Settings, Pruned)
    ),
    (   _{missing: branch, raising: true} :< Settings
    ->  update_largest_branches(Columns, Pruned, Root)
    ;   Root = Pruned
    ).

% Adds the settings that stop growth ahead of cost-complexity pruning. Even a subtree that is
% certain to be pruned is needed by an observer, and affects the others in best-first order.
limit_growth(Table, Sample, Settings0, Settings) :-
    (   get_dict(information_pruning, Settings0, true)
    ->  enable_weak_split_count(Table, Settings0, Settings1)
    ;   Settings1 = Settings0
    ),
    (   get_dict(observer, Settings1, none),
        \+ is_best_first(Settings1),
        (   get_dict(information_pruning, Settings1, true)
        ->  create_information_bound(Table, IsUnprofitable)
        ;   \+ get_dict(ccp_alpha, Settings1, none),
            create_complexity_bound(Settings1, Sample, IsUnprofitable)
        )
    ->  put_dict(is_unprofitable, Settings1, IsUnprofitable, Settings)
    ;   Settings = Settings1
    ).

%!  grow_sample(+Sample, +State, +Settings:dict, -TrainingNode) is det.
%   TrainingNode is grown on Sample, best-first if there is a `max_leaves`. State is for the setting
%   `splitter`, which by default takes a list of columns. Settings may have a `worker_pool` to use,
%   and for a numeric sample must have a `search_effort` (squared_error_threshold.pl).
grow_sample(Sample, State, Settings, Root) :-
    (   get_dict(splitter, Settings, Splitter) -> true ; Splitter = pydt_column_splitter ),
    (   is_best_first(Settings) -> Grow = grow_root_best_first ; Grow = grow_tree ),
    run_at_root(Grow, Splitter, Sample-State, Settings, Root).

grow_root_best_first(Node, Settings, Root) :-
    grow_best_first([root-Node], Settings, [root-Root]).

% Poole's learner accepts at most two values, of any type, in the target and in each attribute.
must_be_two_valued(Table) :-
    (   attribute_value_count(Table, Attribute, Count), Count > 2
    ->  attribute_name(Attribute, Name),
        throw_error(data, domain_error(two_valued, Name),
                    "dtlearn needs two-valued columns, and ~q has ~D values; \c
                     the algorithm id3 takes any column", [Name, Count])
    ;   true
    ).

attribute_value_count(Table, Target, Count) :-
    table_schema(Table, Schema),
    schema_target(Schema, Target),
    schema_classes(Schema, Classes),
    length(Classes, Count).
attribute_value_count(Table, Attribute, Count) :-
    table_column(Table, _, Attribute, _, Values),
    value_count(Values, Count).

% These change no tree, but skip steps that an observer needs. With `unit_weights`, every row has
% weight 1 at every node. Their bounds hold for errors, and not for costs.
enable_shortcuts(Sample, Columns, Settings0, Settings) :-
    (   Settings0.pruner \== none, Settings0.observer == none, \+ get_dict(cost_loss, Settings0, _)
    ->  (   has_unit_weights(Sample),
            (   get_dict(missing, Settings0, branch)
            ;   maplist(subsumes_term(column(_, all, _, _)), Columns)
            )
        ->  UnitWeights = true
        ;   UnitWeights = false
        ),
        Settings = Settings0.put(_{early_pruning: true, unit_weights: UnitWeights})
    ;   Settings = Settings0
    ).

%!  grow_with_splitter(+Splitter:atom, +Sample, +State, +Settings:dict, -TrainingNode) is det.
%   TrainingNode is grown on Sample with the tests of Splitter, whose initial state is State.
%   For costs to count, Settings must be from apply_costs/3.
grow_with_splitter(Splitter, Sample, State, Settings, Root) :-
    run_at_root(grow_tree, Splitter, Sample-State, Settings, Root).

%!  prune_table_tree(+Table, +TrainingNode0, +Settings:dict, -TrainingNode) is det.
%   TrainingNode has the tests of TrainingNode0 that C4.5's pruning keeps on the rows of Table.
prune_table_tree(Table, Root0, Settings0, Root) :-
    table_schema(Table, Schema),
    apply_costs(Schema, Settings0.put(jobs, 1), Settings),
    table_root(Table, Sample, Columns),
    run_at_root(prune_tree(Root0), pydt_column_splitter, Sample-Columns, Settings, Root).

% Calls Goal with the root node, the settings that depend on it or on the run, and Root.
run_at_root(Goal, Splitter, Sample-State, Settings0, Root) :-
    Sample = sample(_, Weight, Strata),
    (   is_numeric_sample(Sample)
    ->  load_squared_error,
        ClassCount = 1
    ;   length(Strata, ClassCount)
    ),
    create_progress_counter(Weight, Counter),
    backtrack_fraction(Fraction),
    Limit is Fraction*Weight,
    Settings = Settings0.put(_{splitter: Splitter, root_weight: Weight, class_count: ClassCount,
                               backtrack_weight_limit: Limit, progress_counter: Counter,
                               worker_pool: Pool}),
    Grow = call(Goal, node(Sample, State, 0, []), Settings, Root),
    (   get_dict(worker_pool, Settings0, Pool)
    ->  once(Grow)
    ;   choose_thread_count(Settings, ThreadCount),
        with_worker_pool(ThreadCount, Pool, Grow)
    ).

choose_thread_count(Settings, Count) :-
    _{splitter: Splitter, observer: Observer, root_weight: Weight, jobs: Jobs} :< Settings,
    (   (   Observer \== none           % it must receive the events in order
        ;   splitter_property(Splitter, thread_unsafe)
        ;   min_threaded_weight(MinWeight), Weight < MinWeight
        )
    ->  Count = 1
    ;   get_thread_count(Jobs, Count)
    ).

%!  table_root(+Table, -Sample, -Columns:list) is det.
%   Sample has the selected rows of Table, and Columns is the state of column_splitter.pl for them.
table_root(Table, Sample, Columns) :-
    table_sample(Table, Sample),
    table_root_columns(Table, Columns).

%!  table_root_columns(+Table, -Columns:list) is det.
%   Columns are those of table_root/3, and serve any subset of the selected rows.
table_root_columns(Table, Columns) :-
    table_rows(Table, Rows),
    table_columns(Table, AllColumns),
    maplist(restrict_column(Rows), AllColumns, Columns).

%!  table_tree(+Table, +Settings:dict, +TrainingNode, -CountTree) is det.
%   CountTree is TrainingNode, with the attribute names, values and classes of Table.
table_tree(Table, Settings, Root, Tree) :-
    table_schema(Table, Schema),
    schema_classes(Schema, Classes),
    training_node_tree(Root, Settings.criterion, Classes, test_outcomes(Table), Tree).
