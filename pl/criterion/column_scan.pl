:- module(pydt_column_scan,
          [ admissible_range/4, boundary_codes/5, count_thresholds/5, class_weights_in_rows/4,
            list_value_weights/4, fold_value_groups/5
          ]).
:- set_module(base(pydt_inline)).
:- set_prolog_flag(optimise, true).
:- use_module('../data/column').
:- autoload('../data/numeric_sample', [targets_vector/4]).

/** <module> The thresholds and values of a column, for any criterion */

:- meta_predicate fold_value_groups(4, +, +, +, -).

%!  admissible_range(+Weight:number, +MinWeight:number, -MinLeft:number, -MaxLeft:number) is det.
%   A threshold leaves MinWeight of Weight on each side if the weight below it is strictly between
%   MinLeft and MaxLeft.
admissible_range(Weight, MinWeight, MinLeft, MaxLeft) :-
    MinLeft is max(MinWeight - weight_tolerance, MinWeight/2.0),
    MaxLeft is Weight - MinLeft.

%!  boundary_codes(+Codes, +Rows, +Boundary:nonneg, -Low:nonneg, -High:nonneg) is det.
%   Among the Codes of Rows, Low is the largest up to Boundary, and High the smallest above it.
boundary_codes(Codes, Rows, Boundary, Low, High) :-
    rows_with_code_at_most(Codes, Boundary, Rows, Below),
    bits_xor(Rows, Below, Above),
    max_code(Codes, Below, Low),
    min_code(Codes, Above, High).

%!  count_thresholds(+Codes, +UniqueRows, +Sample, +MinWeight:number, -Count:nonneg) is det.
%   Count thresholds on Codes leave at least MinWeight of Sample on each side. UniqueRows is any set
%   of rows whose code no other row has; they are counted without being visited.
count_thresholds(codes(_, Planes), UniqueRows, Sample, MinWeight, Count) :-
    Sample = sample(Rows, Weight, _),
    admissible_range(Weight, MinWeight, MinLeft, MaxLeft),
    Context = context(Sample, UniqueRows, MinLeft, MaxLeft),
    count_in_interval(Planes, Rows, 0-Weight, Context, 0, Count).

% Adds the admissible thresholds between Rows, which span the cumulative weights Start to End.
count_in_interval([], _, _, _, Count, Count).
count_in_interval([Plane|Planes], Rows, Start-End, Context, Count0, Count) :-
    Context = context(Sample, UniqueRows, MinLeft, MaxLeft),
    (   ( End < MinLeft ; Start > MaxLeft )
    ->  Count = Count0
    ;   Start > MinLeft, End < MaxLeft
    ->  bits_and(Rows, UniqueRows, Unique),
        bits_xor(Rows, Unique, Others),
        bits_count(Unique, UniqueCount),
        count_distinct_codes(codes(0, [Plane|Planes]), Others, OtherCount),
        Count is Count0 + UniqueCount + OtherCount - 1
    ;   bits_and(Rows, Plane, High),
        High \== 0, High \== Rows
    ->  bits_xor(Rows, High, Low),
        weight_in_rows(Sample, Low, LowWeight),
        Left is Start + LowWeight,
        (   Left > MinLeft, Left < MaxLeft -> Count1 is Count0 + 1 ; Count1 = Count0 ),
        count_in_interval(Planes, Low, Start-Left, Context, Count1, Count2),
        count_in_interval(Planes, High, Left-End, Context, Count2, Count)
    ;   count_in_interval(Planes, Rows, Start-End, Context, Count0, Count)
    ).

%!  class_weights_in_rows(+Sample, +Rows, -Weight:number, -ClassWeights:list(number)) is det.
%   ClassWeights has the weight in Rows of each class that is present in Sample, and sums to Weight.
%   For a numeric sample it is the targets_vector/4.
class_weights_in_rows(sample(_, _, Strata), Rows, Weight, ClassWeights) :-
    (   is_targets(Strata)
    ->  targets_vector(Strata, Rows, Weight, ClassWeights)
    ;   weigh_strata(Strata, Rows, ClassWeights, 0, Weight)
    ).

weigh_strata([], _, [], Total, Total).
weigh_strata([Stratum|Strata], Rows, [Weight|Weights], Total0, Total) :-
    class_weight_in_rows(Stratum, Rows, Weight),
    Total1 is Total0 + Weight,
    weigh_strata(Strata, Rows, Weights, Total1, Total).

%!  list_value_weights(+Column0, +Sample, -Values:list, -Column) is det.
%   Values has value(Code, Weight, ClassWeights), as in class_weights_in_rows/4, for each value of
%   a nominal column in Sample, in code order. Column is Column0 without the other values.
list_value_weights(Column0, Sample, Values, column(Index, Known, Codes, nominal(Count, Groups))) :-
    Column0 = column(Index, Known, Codes, nominal(Count, Groups0)),
    Sample = sample(_, _, Strata),
    (   Groups0 == many
    ->  Groups = many,
        fold_value_groups(weigh_batch(Strata), Column0, Sample, Values, [])
    ;   weigh_groups(Groups0, Strata, Groups, Values, [])
    ).

weigh_batch(NodeStrata, sample(_, _, BatchStrata), Groups, Values, Tail) :-
    (   is_targets(NodeStrata)
    ->  Strata = BatchStrata
    ;   foldl(align_stratum, NodeStrata, Strata, BatchStrata, _)
    ),
    weigh_groups(Groups, Strata, _, Values, Tail).

% Stratum is the first of Strata0 if that has this Class, and is otherwise empty.
align_stratum(stratum(Class, _, _, _), Stratum, Strata0, Strata) :-
    Stratum = stratum(Class, _, _, _),
    (   Strata0 = [Stratum|Strata] -> true ; Stratum = stratum(Class, 0, 0, []), Strata = Strata0 ).

weigh_groups([], _, [], Tail, Tail).
weigh_groups([Group|Groups0], Strata, Groups, Values, Tail) :-
    Group = Code-Rows,
    (   is_targets(Strata)
    ->  targets_vector(Strata, Rows, Weight, ClassWeights)
    ;   weigh_strata(Strata, Rows, ClassWeights, 0, Weight)
    ),
    (   Weight > 0
    ->  Groups = [Group|GroupsTail],
        Values = [value(Code, Weight, ClassWeights)|ValuesTail],
        weigh_groups(Groups0, Strata, GroupsTail, ValuesTail, Tail)
    ;   weigh_groups(Groups0, Strata, Groups, Values, Tail)
    ).

%!  fold_value_groups(:Goal, +Column, +Sample, +State0, -State) is det.
%   Folds call(Goal, Subsample, Groups, State0, State) over the values of a nominal Column in code
%   order, a batch at a time. Groups has Code-Rows for the batch, in the numbering of Subsample
%   but perhaps with further rows. Many values are bisected, and their rows compacted, so that their
%   row sets never all exist at once.
fold_value_groups(Goal, Column, Sample, State0, State) :-
    known_sample(Column, Sample, Known),
    Known = sample(Rows, _, _),
    Column = column(_, _, Codes0, nominal(_, Groups)),
    (   Groups \== many
    ->  call(Goal, Known, Groups, State0, State)
    ;   factor_common_prefix(Codes0, Rows, Codes),
        (   split_on_top_bit(Codes, Rows, Low, High)
        ->  foldl(fold_compacted(Goal, Column, Known), [Low, High], State0, State)
        ;   rows_by_code(Codes, Rows, OnlyGroup),
            call(Goal, Known, OnlyGroup, State0, State)
        )
    ).

% As fold_value_groups/5 on the Rows of Sample, which are first compacted if they are sparse.
fold_compacted(Goal, Column0, Sample, Rows, State0, State) :-
    subsample(Sample, Rows, Subsample),
    bits_count(Rows, RowCount),
    compact_if_sparse(RowCount, Subsample, [Column0], Compacted, [Column1]),
    sample_rows(Compacted, CompactedRows),
    restrict_column(CompactedRows, Column1, Column),
    fold_value_groups(Goal, Column, Compacted, State0, State).
