:- module(pydt_forest_calls,
          [count_forest_trees/3, grow_shard_trees/5, summarize_shard/2, merge_shard_trees/7]).
:- set_module(base(pydt_prelude)).
:- use_module('../data/table').
:- use_module('../model/statistics').
:- use_module('../tree/options').
:- use_module('../ensemble/forest').
:- use_module('../ensemble/ordered_decision').
:- use_module('../train/learner').
:- use_module('../train/policy_learner').
:- use_module(table_codec).

/** <module> The steps of a forest whose table is in several processes

A *shard* is a random sample of the rows, and no two overlap. Every shard has the schema of the
whole table. So does its *outline*, a table of a few rows that also has the whole table's metadata,
and missing values in the same columns. Each table is given as the facts of table_codec.pl.

A policy depends only on the schema, so every step compiles it to the same constraints.
*/

%!  count_forest_trees(+Outline:list, +Options:list, -TreeCount:positive_integer) is det.
%   Also validates the Options.
count_forest_trees(Facts, Options, TreeCount) :-
    decode_problem(Facts, Options, _-Table, _, Settings),
    must_name_classes(Table, Settings),
    must_support_costs(Table, Settings),
    get_dict(trees, Settings, TreeCount).

%!  grow_shard_trees(+Shard:list, +Options:list, +First:integer, +Last:integer, -Packed) is det.
%   Packed has the trees of the forest with the indices First to Last, from 1.
grow_shard_trees(Facts, Options, First, Last, packed(Trees)) :-
    decode_problem(Facts, Options, _-Table, _, Settings),
    numlist(First, Last, Indices),
    grow_forest_trees(Table, Settings, Indices, Trees).

%!  summarize_shard(+Shard:list, -Packed) is det.
summarize_shard(Facts, packed(Statistics)) :-
    decode_table(Facts, Table),
    table_statistics(Table, Statistics).

%!  merge_shard_trees(+Outline:list, +FirstShard:list, +Options:list, +Batches:list(list),
%!                    +Statistics:list, +PartitionCount:integer, -Packed) is det.
%   Packed is the model. Batches has, for each shard in order, its results of grow_shard_trees/5,
%   and Statistics has its result of summarize_shard/2.
merge_shard_trees(OutlineFacts, ShardFacts, GivenOptions, Batches, [First|Statistics],
                  PartitionCount, packed(Model)) :-
    decode_problem(OutlineFacts, GivenOptions, Outline-Constrained, Options, Settings),
    decode_problem(ShardFacts, GivenOptions, _-Shard, _, _),
    maplist(append, Batches, [Local|Others]),
    append(Others, Remote),
    assemble_forest(Shard, Settings, Local-Remote, Counts, Scores),
    foldl(add_statistics, Statistics, First, Total),
    Metadata = [training(Total), partitions(PartitionCount)|Scores],
    create_learned_model(Constrained, Options, Counts, [training(Metadata)], Unproved),
    finish_policy_model(Outline, Constrained, Unproved, Model).

decode_problem(Facts, GivenOptions, Table-Constrained, Options, Settings) :-
    decode_table(Facts, Table),
    table_schema(Table, Schema),
    add_task_option(Schema, GivenOptions, Options),
    learning_settings(Options, Settings),
    prepare_policy_table(Table, Options, Constrained).
