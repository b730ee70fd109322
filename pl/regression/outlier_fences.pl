:- module(pydt_outlier_fences,
          [find_inlier_rows/2, exempt_outliers/3, find_fences/5, select_value_range/5]).
:- set_module(base(pydt_inline)).
:- set_prolog_flag(optimise, true).
:- use_module('../data/numeric_sample').
:- use_module('../data/row_lists').
:- use_module('../data/table').

/** <module> Limits beyond which a value is an extreme outlier

The *core* of a column is its range without the tails. A tail has at most a twentieth of the weight
and of the distinct values, or else one row, so a column that is mostly zero keeps a wide core. The
fences are three times the width of the core beyond it: 11 standard deviations, for a normal column.
*/

pydt_inline:macro(tail_divisor, 20).
pydt_inline:macro(fence_distance, 3).

%!  find_inlier_rows(+Table, -Inliers) is semidet.
%   Inliers are the selected rows whose target is within the fences. Fails if all of them are.
find_inlier_rows(Table, Inliers) :-
    find_target_fences(Table, Fences),
    table_rows(Table, Rows),
    table_target(Table, _, Column, ValueTable),
    select_value_range(Column, ValueTable, Fences, Rows, Inliers),
    Inliers \== Rows.

%!  exempt_outliers(+Table, +Settings0:dict, -Settings:dict) is det.
%   Settings lets the grower ignore `min_leaf` at a node whose mean is beyond the target's fences,
%   since an outlier would otherwise decide the prediction for the other rows of its leaf.
exempt_outliers(Table, Settings0, Settings) :-
    (   find_target_fences(Table, Fences)
    ->  put_dict(is_min_leaf_exempt, Settings0, pydt_outlier_fences:is_mean_outside(Fences),
                 Settings)
    ;   Settings = Settings0
    ).

is_mean_outside(Low-High, Sample) :-
    sample_moments(Sample, moments(_, Mean, _)),
    \+ ( Low < Mean, Mean =< High ).

find_target_fences(Table, Fences) :-
    table_rows(Table, Rows),
    table_target(Table, _, Column, ValueTable),
    table_weights(Table, Weights),
    find_fences(Column, ValueTable, Weights, Rows, Fences).

%!  find_fences(+Column, +ValueTable, +Weights, +Rows, -Fences:pair(rational)) is semidet.
%   Fences is Low-High for the Rows, whose values must be finite. Fails if the core is one value.
find_fences(column(_, _, Codes, _), ValueTable, Weights, Rows, Low-High) :-
    findall(Ranks, find_core_ranks(Codes, Weights, Rows, Ranks), [Ranks]),
    maplist(get_exact_value(ValueTable), Ranks, [CoreMin, CoreMax]),
    CoreMin < CoreMax,
    Low is CoreMin - fence_distance*(CoreMax - CoreMin),
    High is CoreMax + fence_distance*(CoreMax - CoreMin).

%!  select_value_range(+Column, +ValueTable, +Range:pair(number), +Rows, -Subset) is det.
%   Range is Low-High, and Subset has the Rows whose values are above Low and at most High.
select_value_range(column(_, _, Codes, _), ValueTable, Low-High, Rows, Subset) :-
    maplist(find_rows_at_most(Codes, ValueTable, Rows), [Low, High], [Below, NotAbove]),
    bits_xor(NotAbove, Below, Subset).

find_rows_at_most(Codes, ValueTable, Rows, Limit, AtMost) :-
    floor_rank(ValueTable, Limit, Rank),
    rows_with_code_at_most(Codes, Rank, Rows, AtMost).

get_exact_value(ValueTable, Rank, Rational) :-
    value_at_rank(ValueTable, Rank, Value),
    Rational is rational(Value).

find_core_ranks(Codes, Weights, Rows, [CoreMin, CoreMax]) :-
    list_row_codes(Codes, Rows, Ranks),
    list_row_weights(Weights, Rows, RowWeights),
    pairs_keys_values(Pairs, Ranks, RowWeights),
    msort(Pairs, Sorted),
    group_pairs_by_key(Sorted, Ascending),
    reverse(Ascending, Descending),
    length(Ascending, ValueCount),
    pairs_values(Sorted, SortedWeights),            % so that rounding is the same in any row order
    sum_list(SortedWeights, Total),
    MaxCount is max(1, ValueCount // tail_divisor),
    MaxWeight is max(1, Total/tail_divisor),
    skip_tail(Ascending, MaxCount, MaxWeight, CoreMin),
    skip_tail(Descending, MaxCount, MaxWeight, CoreMax).

skip_tail([First-Weights|Others], MaxCount, MaxWeight, Rank) :-
    sum_list(Weights, Weight),
    (   MaxCount > 0, Weight =< MaxWeight, Others \== []
    ->  RemainingCount is MaxCount - 1,
        RemainingWeight is MaxWeight - Weight,
        skip_tail(Others, RemainingCount, RemainingWeight, Rank)
    ;   Rank = First
    ).
