:- module(pydt_partition, [partition_sample/4, route_test_rows/4, separate_missing_rows/4]).
:- set_module(base(pydt_inline)).
:- set_prolog_flag(optimise, true).
:- use_module('../data/column').

/** <module> Partitioning a sample by a test on a column

| Test                           | Keys of its branches                                 |
|--------------------------------|------------------------------------------------------|
| values(Index)                  | the code of each value                               |
| groups(Index, CodeLists)       | the index of each list, from 0; `other` for the rest |
| threshold(Index, Rank, Origin) | at_most and above                                    |
| missing_to(Index, Test, Key)   | those of Test, one of the above                      |
| is_missing(Index)              | is_missing and not_missing                           |

Origin says which number stands for the Rank: `learned`, for a training value; given(Value), for one
that the user wrote; or gap(Low, High), for the shortest decimal between the values of two ranks.
*/

%!  partition_sample(+Test, +Sample, +Columns:list, -Branches:list) is det.
%   Branches has branch(Key, Subsample, Columns) for each branch that rows reach. A row with a
%   missing value takes the branch that missing_to/3 or is_missing/1 gives it. Under any other test
%   it is in each branch that a known value reaches, with that branch's fraction of its weight.
partition_sample(Test, Sample, Columns, Branches) :-
    arg(1, Test, Index),
    find_column(Index, Columns, Column),
    partition_by_test(Test, Column, Sample, Columns, Branches).

partition_by_test(is_missing(_), Column, Sample, Columns, Branches) =>
    separate_missing_rows(Column, Sample, Known, Missing),
    create_branches([is_missing-Missing, not_missing-Known], Sample, none, Columns, Branches, []).
partition_by_test(missing_to(_, Test, Key), Column, Sample, Columns, Branches) =>
    separate_missing_rows(Column, Sample, Known, Missing),
    (   Missing == 0
    ->  partition_by_test(Test, Column, Sample, Columns, Branches)
    ;   Test = values(_)        % which need not have a route for Key, or any routes at all
    ->  Column = column(_, _, Codes, _),
        (   Key == other -> Listed = 0 ; rows_with_codes(Codes, [Key], Known, Listed) ),
        bits_or(Listed, Missing, KeyRows),
        bits_xor(Known, Listed, OtherRows),
        subsample(Sample, OtherRows, Others),
        create_branches([Key-KeyRows], Sample, none, Columns, Unsorted, OtherBranches),
        (   OtherRows == 0
        ->  OtherBranches = []
        ;   partition_by_test(Test, Column, Others, Columns, OtherBranches)
        ),
        sort(1, @<, Unsorted, Branches)
    ;   route_with_missing(Test, Key, Column, Known-Missing, Routes),
        create_branches(Routes, Sample, none, Columns, Branches, [])
    ).
partition_by_test(Test, Column, Sample, Columns, Branches) =>
    Sample = sample(Rows, Weight, _),
    known_rows(Column, Rows, Known),
    (   Known == Rows -> KnownWeight = Weight ; weight_in_rows(Sample, Known, KnownWeight) ),
    partition_rows(Test, Column, Sample-KnownWeight, Columns, Branches, []).

%!  route_test_rows(+Test, +Columns:list, +Rows, -Routes:list(pair)) is det.
%   Routes has Key-Subset of Rows for each branch of Test, a binary one that routes missing values.
route_test_rows(Test, Columns, Rows, Routes) :-
    arg(1, Test, Index),
    find_column(Index, Columns, Column),
    known_rows(Column, Rows, Known),
    bits_xor(Rows, Known, Missing),
    (   Test = missing_to(_, KnownTest, Key)
    ->  route_with_missing(KnownTest, Key, Column, Known-Missing, Routes)
    ;   Routes = [is_missing-Missing, not_missing-Known]
    ).

route_with_missing(Test, Key, Column, Known-Missing, Routes) :-
    route_rows(Test, Column, Known, KnownRoutes),
    selectchk(Key-Listed, KnownRoutes, Key-KeyRows, Routes),
    bits_or(Listed, Missing, KeyRows).

%!  separate_missing_rows(+Column, +Sample, -KnownRows, -MissingRows) is det.
%   KnownRows are the rows of Sample that have a value in Column, and MissingRows are the others.
separate_missing_rows(Column, sample(Rows, _, _), KnownRows, MissingRows) :-
    known_rows(Column, Rows, KnownRows),
    bits_xor(Rows, KnownRows, MissingRows).

% Sample may be a part of the node; KnownWeight is that of the whole node's rows with a value.
partition_rows(Test, Column, Sample-KnownWeight, Columns, Branches, Tail) :-
    separate_missing_rows(Column, Sample, Known, MissingRows),
    (   route_rows(Test, Column, Known, Routes)
    ->  (   MissingRows == 0
        ->  Missing = none
        ;   subsample(Sample, MissingRows, MissingSample),
            Missing = MissingSample-KnownWeight
        ),
        create_branches(Routes, Sample, Missing, Columns, Branches, Tail)
    ;   Column = column(_, _, Codes0, _),
        factor_common_prefix(Codes0, Known, Codes),
        (   split_on_top_bit(Codes, Known, Low, High) -> Halves = [Low, High] ; Halves = [Known] ),
        foldl(partition_half(Test, Sample-KnownWeight, MissingRows-Columns), Halves, Branches, Tail)
    ).

% A row set for each of many values would take memory of rows times values, and then a compaction
% each. Bisecting the values, and compacting on the way, avoids both.
partition_half(Test, Sample-KnownWeight, MissingRows-Columns0, Half, Branches, Tail) :-
    bits_or(Half, MissingRows, Rows0),
    subsample(Sample, Rows0, Subsample),
    bits_count(Half, RowCount),
    compact_if_sparse(RowCount, Subsample, Columns0, Compacted, Columns),
    Test = values(Index),
    find_column(Index, Columns, Column0),
    sample_rows(Compacted, Rows),
    restrict_column(Rows, Column0, Column),
    partition_rows(Test, Column, Compacted-KnownWeight, Columns, Branches, Tail).

% Routes has Key-Subset of Rows for each branch. Fails for a split by value on too many values.
route_rows(values(_), column(_, _, _, nominal(_, Groups)), Rows, Routes) :-
    Groups \== many,
    intersect_groups(Groups, Rows, Routes).
route_rows(groups(_, CodeLists), Column, Rows, Routes) :-
    findall(Key-CodeList, nth0(Key, CodeLists, CodeList), Keyed),
    route_code_lists(Keyed, Column, Rows, Routes).
route_rows(threshold(_, Rank, _), column(_, _, Codes, _), Rows, [at_most-AtMost, above-Above]) :-
    rows_with_code_at_most(Codes, Rank, Rows, AtMost),
    bits_xor(Rows, AtMost, Above).

intersect_groups([], _, []).
intersect_groups([Code-GroupRows|Groups], Rows, [Code-Subset|Routes]) :-
    bits_and(Rows, GroupRows, Subset),
    intersect_groups(Groups, Rows, Routes).

% Each Key-CodeList takes the Rows with one of its codes, and the key `other` takes those left.
route_code_lists([], _, Rows, [other-Rows]).
route_code_lists([Key-CodeList|Keyed], Column, Rows, [Key-Subset|Routes]) :-
    Column = column(_, _, Codes, nominal(_, Groups)),
    (   Groups == many
    ->  sort(CodeList, Ascending),
        rows_with_codes(Codes, Ascending, Rows, Subset)
    ;   foldl(add_code_rows(Groups), CodeList, 0, Union),
        bits_and(Rows, Union, Subset)
    ),
    bits_xor(Rows, Subset, Remaining),
    route_code_lists(Keyed, Column, Remaining, Routes).

% Creates a branch for each non-empty route. Missing is `none`, or MissingSample-KnownWeight.
create_branches([], _, _, _, Tail, Tail).
create_branches([Key-Rows|Routes], Sample, Missing, Columns, Branches0, Tail) :-
    (   Rows == 0
    ->  Branches0 = Branches
    ;   subsample(Sample, Rows, Known),
        (   Missing = MissingSample-KnownWeight
        ->  add_missing_fraction(MissingSample, KnownWeight, Known, Subsample)
        ;   Subsample = Known
        ),
        Branches0 = [branch(Key, Subsample, Columns)|Branches]
    ),
    create_branches(Routes, Sample, Missing, Columns, Branches, Tail).
