:- module(pydt_tree_statistics, [recount_tree/3]).
:- set_module(base(pydt_inline)).
:- use_module('../../data/table').
:- use_module('../../model/condition').
:- use_module('../../model/row_filter').
:- use_module('../../model/statistics').
:- autoload('../../model/linear_error', [measure_linear_error/5]).

/** <module> The statistics of a count tree whose splits have changed */

%!  recount_tree(+Table, +Tree0, -Tree) is det.
%   Tree is the count tree Tree0 with the statistics of the selected rows of Table at every node.
%   Each split has an outcome for missing values. A node without rows has its parent's mean.
recount_tree(Table, Tree0, Tree) :-
    table_schema(Table, Schema),
    table_columns(Table, Columns),
    column_lookup(Schema, Columns, Lookup),
    table_sample(Table, Sample),
    recount_node(Table-Lookup, Sample, none, Tree0, Tree).

recount_node(Table-Lookup, Sample, ParentStatistics, Node0, Node) :-
    table_schema(Table, Schema),
    sample_rows(Sample, Rows),
    (   sample_weight(Sample, Weight), Weight =:= 0, statistics_mean(ParentStatistics, Mean)
    ->  Statistics = moments(0, Mean, 0.0)
    ;   describe_sample(Schema, Sample, Statistics)
    ),
    (   Node0 = node(Name, _, Branches0)
    ->  partition_rows(Branches0, Lookup, Name-Branches0, Rows, RowSets),
        maplist(recount_branch(Table-Lookup, Sample-Statistics), RowSets, Branches0, Branches),
        Node = node(Name, Statistics, Branches)
    ;   Node0 = leaf(Prediction, _),
        (   Rows \== 0, ( Prediction = fixed(Linear, _) -> true ; Linear = Prediction ),
            Linear = linear(_, _, _)
        ->  Statistics = moments(LeafWeight, LeafMean, _),
            measure_linear_error(Table, Lookup, Rows, Linear, Error),
            Node = leaf(Prediction, moments(LeafWeight, LeafMean, Error))
        ;   Node = leaf(Prediction, Statistics)
        )
    ).

% RowSets has the Rows that take each branch. The last branch takes those that no other does.
partition_rows([Outcome-_|Others], Lookup, Name-Branches, Rows, [Matching|RowSets]) :-
    (   ( Others == [] ; Rows == 0 )
    ->  Matching = Rows
    ;   close_outcome(Branches, Outcome, Closed),
        condition_rows(Lookup, Name-Closed, Rows, Matching)
    ),
    bits_xor(Rows, Matching, Remaining),
    partition_rows(Others, Lookup, Name-Branches, Remaining, RowSets).
partition_rows([], _, _, _, []).

recount_branch(Table-Lookup, Sample-Statistics, Rows, Outcome-Child0, Outcome-Child) :-
    subsample(Sample, Rows, Subsample),
    recount_node(Table-Lookup, Subsample, Statistics, Child0, Child).
