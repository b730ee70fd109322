:- module(pydt_folds,
          [create_folds/5, takes_seed/1, assign_folds/4, table_group_count/2, exclude_rows/3]).
:- set_module(base(pydt_prelude)).
:- set_prolog_flag(optimise, true).
:- use_module(library(heaps), [add_to_heap/4, get_from_heap/4, heap_to_list/2, list_to_heap/2]).
:- use_module('../util/option_parser').
:- use_module('../util/random', [hash_integer/2]).
:- use_module('../data/table').
:- use_module('../tree/options', [algorithm_option/2]).
:- use_module(quantiles).

/** <module> Stratified folds, and folds in time order

A fold is a row set. A stratum is a class, or a range between quantiles of a numeric target. The
rows of each stratum are shuffled and assigned round-robin, unless the table has groups, which stay
together. The shuffle sorts by a hash of the seed and a row's rank among the selected rows, so it
does not depend on the machine, the unselected rows or Prolog's random state.
*/

default_fold_count(10).
max_fold_count(10_000).
max_numeric_strata(20).

% fold_option(+Range, ?Name, ?Type, ?Default): the data allow a fold count in Range, Min-Max.
fold_option(Min-Possible, folds, between(Min, Max), Default) :-
    max_fold_count(Limit),
    default_fold_count(Count),
    Max is min(Possible, Limit),
    Default is min(Possible, Count).
fold_option(_, seed, between(0, 0xffffffff), 1).

%!  create_folds(+Table, +Auxiliary:list, +Options:list, -Splits:list(pair),
%!               -LearnerOptions:list) is det.
%   Splits has the row sets Training-HeldOut for each fold, as folds(Count) and seed(Seed) in
%   Options specify. The folds are in time order if the Auxiliary columns (evaluation.pl) have
%   time(Field), and otherwise partition the selected rows of Table. LearnerOptions are the other
%   options, and the seed too if their learner takes one.
create_folds(Table, Auxiliary, Options, Splits, LearnerOptions) :-
    must_be(list, Options),
    partition(is_fold_option, Options, FoldOptions, Others),
    (   memberchk(seed(Seed), FoldOptions), takes_seed(Others)
    ->  LearnerOptions = [seed(Seed)|Others],
        exclude(subsumes_term(seed(_)), FoldOptions, TimeOptions)
    ;   LearnerOptions = Others,
        TimeOptions = FoldOptions
    ),
    (   memberchk(time(Field), Auxiliary)
    ->  create_time_splits(Table, Field, TimeOptions, Splits)
    ;   create_stratified_splits(Table, FoldOptions, Splits)
    ).

%!  takes_seed(+LearnerOptions:list) is semidet.
%   The option `seed` applies to the algorithm of LearnerOptions.
takes_seed(LearnerOptions) :-
    memberchk(algorithm(Algorithm), LearnerOptions),
    once(algorithm_option(Algorithm, seed)).

create_stratified_splits(Table, Options, Splits) :-
    table_rows(Table, Rows),
    (   table_group_count(Table, UnitCount)
    ->  Unit = groups
    ;   Unit = rows,
        bits_count(Rows, UnitCount)
    ),
    must_have_two(Unit, UnitCount),
    parse_options(fold_option(2-UnitCount), fold_option, Options, Values),
    assign_folds(Table, Values.folds, Values.seed, Folds),
    maplist(bits_xor(Rows), Folds, TrainingSets),
    pairs_keys_values(Splits, TrainingSets, Folds).

must_have_two(Unit, Count) :-
    (   Count < 2
    ->  throw_error(data, domain_error(Unit, Count), "cross-validation needs at least two ~w",
                    [Unit])
    ;   true
    ).

% An expanding window: the rows are cut into one period more than there are folds, and each period
% after the first is predicted from all the earlier ones.
create_time_splits(Table, field(Attribute, Column, _), Options, Splits) :-
    table_rows(Table, Rows),
    must_be_time_column(Attribute, Column, Rows),
    (   ( memberchk(seed(_), Options), Name = seed ; table_groups(Table, _), Name = group )
    ->  throw_error(option, domain_error(time, Name),
                    "~w cannot be given with time, which alone determines the folds", [Name])
    ;   true
    ),
    count_ranks(Column, Rows, TimeCount),
    must_have_two('distinct times', TimeCount),
    MaxFoldCount is TimeCount - 1,
    parse_options(fold_option(1-MaxFoldCount), fold_option, Options, Values),
    PeriodCount is Values.folds + 1,
    split_into_quantiles(Column, Rows, PeriodCount, [First|Periods]),
    foldl(extend_window, Periods, Splits, First, _).

extend_window(Period, Past-Period, Past, Extended) :-
    bits_or(Past, Period, Extended).

must_be_time_column(Attribute, Column, Rows) :-
    attribute_name(Attribute, Name),
    (   Column \= column(_, _, _, numeric(_, _, _))
    ->  throw_error(data, domain_error(time, Name),
                    "time must be a continuous or ordinal attribute, and ~q is nominal", [Name])
    ;   \+ known_rows(Column, Rows, Rows)
    ->  throw_error(data, domain_error(time, Name), "the time attribute ~q has missing values",
                    [Name])
    ;   true
    ).

is_fold_option(Option) :-
    once(( subsumes_term(folds(_), Option) ; subsumes_term(seed(_), Option) )).

%!  assign_folds(+Table, +FoldCount:positive_integer, +Seed:nonneg, -Folds:list) is det.
%   Folds partition the selected rows of Table. There are fewer than FoldCount if rows are too few.
assign_folds(Table, FoldCount, Seed, Folds) :-
    hash_integer(Seed, Salt),
    (   find_row_groups(Table, Groups)
    ->  map_list_to_pairs(group_sort_key(Salt), Groups, Keyed),
        keysort(Keyed, Sorted),
        pairs_values(Sorted, Shuffled),
        assign_groups(Shuffled, FoldCount, Assignments)
    ;   list_strata(Table, Strata),
        foldl(assign_stratum_rows(Salt, FoldCount), Strata, 0-Assignments, _-[])
    ),
    table_row_count(Table, RowCount),
    sparse_codes(RowCount, Assignments, Codes),
    table_rows(Table, Rows),
    rows_by_code(Codes, Rows, IndexedFolds),
    pairs_values(IndexedFolds, Folds).

% Strata has Index-Rows for each stratum among the selected rows of Table.
list_strata(Table, Strata) :-
    table_schema(Table, Schema),
    (   schema_task(Schema, classification)
    ->  table_classes(Table, Strata)
    ;   table_target(Table, _, Column, _),
        table_rows(Table, Rows),
        max_numeric_strata(MaxCount),
        split_at_quantiles(Column, Rows, MaxCount, Ranges),
        foldl(pair_with_index, Ranges, Strata, 0, _)
    ).

% Large groups sort first, which balances the folds. Groups of similar size are shuffled.
group_sort_key(Salt, group(_, RowCount, Rows), Magnitude-Hash) :-
    Magnitude is -msb(RowCount),
    min_list(Rows, FirstRow),
    Salted is FirstRow xor Salt,
    hash_integer(Salted, Hash).

% Assignments has Row-FoldIndex for the Rows of one stratum. Rank0 rows were assigned before.
assign_stratum_rows(Salt, FoldCount, _-Rows, Rank0-Assignments, Rank-Tail) :-
    findall(Row, bits_member(Row, Rows), Indices),
    key_rows_by_hash(Indices, Salt, Rank0, Keyed),
    keysort(Keyed, Shuffled),
    assign_round_robin(Shuffled, FoldCount, Rank0, Rank, Assignments, Tail).

key_rows_by_hash([], _, _, []).
key_rows_by_hash([Row|Rows], Salt, Rank, [Hash-Row|Keyed]) :-
    Salted is Rank xor Salt,
    hash_integer(Salted, Hash),
    NextRank is Rank + 1,
    key_rows_by_hash(Rows, Salt, NextRank, Keyed).

assign_round_robin([], _, Rank, Rank, Tail, Tail).
assign_round_robin([_-Row|Rows], FoldCount, Rank0, Rank, [Row-FoldIndex|Assignments], Tail) :-
    FoldIndex is Rank0 mod FoldCount,
    Rank1 is Rank0 + 1,
    assign_round_robin(Rows, FoldCount, Rank1, Rank, Assignments, Tail).

% Groups has group(MajorityStratum, RowCount, RowIndices) terms. Fails if Table has no groups.
find_row_groups(Table, Groups) :-
    table_groups(Table, Codes),
    list_strata(Table, Strata),
    findall(Code-(Stratum-Row),
            ( member(Stratum-Rows, Strata), bits_member(Row, Rows), row_code(Codes, Row, Code) ),
            Keyed),
    keysort(Keyed, Sorted),
    group_pairs_by_key(Sorted, ByCode),
    maplist(create_group, ByCode, Groups).

%!  table_group_count(+Table, -Count:nonneg) is semidet.
%   Count is the number of groups among the selected rows. Fails if the Table has no groups.
table_group_count(Table, Count) :-
    find_row_groups(Table, Groups),
    length(Groups, Count).

create_group(_-Pairs, group(Stratum, RowCount, Rows)) :-
    pairs_keys_values(Pairs, Strata, Rows),
    length(Rows, RowCount),
    clumped(Strata, Counts),
    sort(2, @>=, Counts, [Stratum-_|_]).

% Assignments has Row-FoldIndex for each row. In each stratum, each of the Groups in order goes to
% the fold with the fewest rows from groups of that stratum, and then with the fewest rows in total.
assign_groups(Groups, FoldCount, Assignments) :-
    map_list_to_pairs(arg(1), Groups, Keyed),
    keysort(Keyed, Sorted),
    group_pairs_by_key(Sorted, ByStratum),
    pairs_values(ByStratum, Strata),
    Last is FoldCount - 1,
    findall(load(0, 0, Fold)-Fold, between(0, Last, Fold), Loads),
    foldl(assign_stratum, Strata, Lists, Loads, _),
    append(Lists, GroupAssignments),
    findall(Row-Fold, ( member(Fold-Rows, GroupAssignments), member(Row, Rows) ), Assignments).

% Assigns the Groups of one stratum. A load is load(RowsOfThisStratum, TotalRows, FoldIndex).
assign_stratum(Groups, GroupAssignments, Loads0, Loads) :-
    findall(load(0, Total, Fold)-Fold, member(load(_, Total, Fold)-_, Loads0), Reset),
    list_to_heap(Reset, Heap0),
    foldl(assign_to_smallest_fold, Groups, GroupAssignments, Heap0, Heap),
    heap_to_list(Heap, Loads).

assign_to_smallest_fold(group(_, RowCount, Rows), Fold-Rows, Heap0, Heap) :-
    get_from_heap(Heap0, load(InStratum0, Total0, _), Fold, Heap1),
    InStratum is InStratum0 + RowCount,
    Total is Total0 + RowCount,
    add_to_heap(Heap1, load(InStratum, Total, Fold), Fold, Heap).

%!  exclude_rows(+Table0, +Rows, -Table) is det.
%   Table is Table0 with Rows deselected, such as the training table for the fold Rows.
exclude_rows(Table0, Rows, Table) :-
    table_rows(Table0, Selected),
    bits_subtract(Selected, Rows, Remaining),
    table_subset(Table0, Remaining, Table).
