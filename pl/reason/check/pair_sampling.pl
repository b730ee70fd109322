:- module(pydt_pair_sampling, [sample_violating_pair/4]).
:- set_module(base(pydt_prelude)).
:- use_module('../../model/model').
:- use_module('../../model/predict').
:- use_module('../boxes/box').
:- use_module('../boxes/witness').
:- use_module('../comparison').

/** <module> Sampling pairs of inputs, before the exact search of a large ensemble

The bounds on deep trees are too loose to lead branch and bound to a decision boundary, although
violations there are common. A sample has one block (comparison.pl) of each tested attribute, so all
its inputs get one prediction. Blocks are selected by a hash, which makes the result reproducible.
*/

% A smaller ensemble is not sampled. The samples take a few times the steps of indexing.
sampling(min_leaves(5000), leaves_per_sample(40)).

%!  sample_violating_pair(+Model, +Comparison, +Box, -Pair) is semidet.
%   The inputs of Pair, as in pair_search.pl, violate Comparison. Failure proves nothing.
sample_violating_pair(Model, comparison(Name, Order, Quantity), Box0,
                      pair(Box, FirstBox, SecondBox)) :-
    model_size(Model, LeafCount),
    sampling(min_leaves(MinLeafCount), leaves_per_sample(LeavesPerSample)),
    LeafCount >= MinLeafCount,
    SampleCount is LeafCount // LeavesPerSample,
    model_thresholds(Model, AllThresholds),
    selectchk(Name-Thresholds, AllThresholds, OtherThresholds),
    create_block_table(Box0, Order, Name-Thresholds, VariedBlocks),
    maplist(create_block_table(Box0, any), OtherThresholds, CommonBlocks),
    pairs_keys(OtherThresholds, CommonNames),
    once(( between(1, SampleCount, Seed),
           select_block_pair(Seed, Order, VariedBlocks, First-Second),
           foldl(restrict_to_block(Seed), CommonNames, CommonBlocks, Box0, Box),
           create_witness(Box, CommonNames, Common),
           maplist(predict_block(Model, Name, Box0, Common), [First, Second],
                   [FirstBox, SecondBox], [FirstPrediction, SecondPrediction]),
           is_decrease(Quantity, FirstPrediction, SecondPrediction) )).

create_block_table(Box, Order, Name-Thresholds, Table) :-
    findall(at_most(Threshold), member(Threshold, Thresholds), Outcomes),
    list_value_blocks(Name, Order, Outcomes, Box, Blocks),
    compound_name_arguments(Table, blocks, Blocks).

% Second is later than First in Order. Fails if Seed selects one block twice.
select_block_pair(Seed, Order, Table, Pair) :-
    maplist(select_block(Table), [first-Seed, second-Seed], Selected),
    sort(Selected, [_-Earlier, _-Later]),
    order_direction(Order, Direction),
    orient_pair(Direction, Earlier-Later, Pair).

select_block(Table, Key, Index-Block) :-
    compound_name_arity(Table, _, Count),
    Count > 0,
    term_hash(Key, Hash),
    Index is Hash mod Count + 1,
    arg(Index, Table, Block).

restrict_to_block(Seed, Name, Table, Box0, Box) :-
    select_block(Table, Seed-Name, _-Block),
    foldl(restrict_box, Block, Box0, Box).

predict_block(Model, Name, Box0, Common, Block, Box, Label-Output) :-
    foldl(restrict_box, Block, Box0, Box),
    create_witness(Box, [Name], Varied),
    append(Varied, Common, Witness),
    drop_unseen_values(Witness, Row),
    predict_output(Model, Row, Output),
    decide_label(Model, Output, Label).
