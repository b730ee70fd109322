:- module(pydt_row_outputs,
          [ predict_row_outputs/4, predict_class_codes/4, predict_batch_sums/4, list_row_sums/3,
            link_row_sums/5, predict_class_groups/4
          ]).
:- set_module(base(pydt_prelude)).
:- set_prolog_flag(optimise, true).
:- use_module('../data/bit_planes').
:- use_module('../data/bitset').
:- use_module('../data/row_lists').
:- use_module('../data/schema').
:- use_module('../data/sliced').
:- use_module(combiner).
:- use_module(ensemble_batch).
:- use_module(leaf_rows).
:- use_module(linear_output).
:- use_module(model).
:- use_module(predict).
:- use_module(row_filter).
:- autoload(guard, [create_adjustment/3]).
:- autoload(guard_rows, [group_rows_by_effect/4]).

/** <module> Prediction for a set of rows that may each have an output of their own

A bit set for each output, as predict_batch_outputs/4 gives, would then take quadratic memory.
*/

%!  predict_row_outputs(+Model, +Columns:list, +Rows, -Outputs:list(list(float))) is det.
%   Outputs has Model's output for each of the Rows, in ascending order. Columns is as for
%   predict_batch_outputs/4.
predict_row_outputs(Model, Columns, Rows, Outputs) :-
    (   model_has(Model, ensemble)
    ->  predict_batch_sums(Model, Columns, Rows, Vectors),
        list_row_sums(Vectors, Rows, RowSums),
        link_row_sums(Model, Columns, Rows, RowSums, Outputs)
    ;   model_schema(Model, Schema),
        column_lookup(Schema, Columns, Lookup),
        (   model_has(Model, grouped_outputs)
        ->  predict_batch_outputs(Model, Columns, Rows, Groups)
        ;   model_outline(Model, Root),
            group_rows_by_leaf(Root, Lookup, Rows, Groups)
        ),
        merge_group_outputs(Groups, Lookup, Rows, Outputs)
    ).

%!  link_row_sums(+Model, +Columns:list, +Rows, +RowSums:list, -Outputs:list) is det.
%   Outputs are those of the ensemble Model, under its guards, for the RowSums of list_row_sums/3.
link_row_sums(Model, Columns, Rows, RowSums, Outputs) :-
    model_combiner(Model, Combiner),
    (   model_has(Model, guards)
    ->  group_rows_by_effect(Model, Columns, Rows, Groups),
        pairs_keys(Groups, Effects),
        maplist(create_adjustment(Model), Effects, List),
        compound_name_arguments(Adjustments, adjustments, List),
        list_group_indices(Groups, Rows, Indices),
        maplist(link_adjusted_sums(Combiner, Adjustments), Indices, RowSums, Outputs)
    ;   maplist(link_sums(Combiner), RowSums, Outputs)
    ).

link_adjusted_sums(Combiner, Adjustments, Index, Sums, Output) :-
    arg(Index, Adjustments, Adjustment),
    link_sums(Combiner, Adjustment, Sums, Output).

%!  predict_class_groups(+Model, +Columns:list, +AllRows, -Groups:list(pair)) is det.
%   As predict_batch_labels/4, for any classifier.
predict_class_groups(Model, Columns, Rows, Groups) :-
    (   model_has(Model, grouped_outputs)
    ->  predict_batch_labels(Model, Columns, Rows, Groups)
    ;   predict_class_codes(Model, Columns, Rows, Codes),
        rows_by_code(Codes, Rows, Groups)
    ).

%!  predict_class_codes(+Model, +Columns:list, +AllRows, -Codes) is det.
%   Codes has the index of each row's label, as bit planes. With a single score, the rows of the
%   second class are those whose sum reaches a cutoff, so no row is visited.
predict_class_codes(Model, Columns, Rows, Codes) :-
    (   model_has(Model, log_odds)
    ->  predict_batch_sums(Model, Columns, Rows, [Sums]),
        length(Sums, BitCount),
        High is 1 << BitCount,
        Low is -High,
        find_cutoff(Model, Low, High, Cutoff),
        select_rows_below(Sums, Cutoff, Rows, Below),
        bits_subtract(Rows, Below, Unguarded),
        (   model_has(Model, guards)
        ->  group_rows_by_effect(Model, Columns, Rows, Groups),
            model_classes(Model, [First, _]),
            foldl(apply_binary_effect(First), Groups, Unguarded, Second)
        ;   Second = Unguarded
        ),
        Codes = codes(0, [Second])
    ;   predict_row_outputs(Model, Columns, Rows, Outputs),
        decide_class_indices(Model, Outputs, Indices),
        list_codes(Indices, Codes)
    ).

% Second holds the rows of the second class, after a guard's Effect on its Rows.
apply_binary_effect(FirstClass, Effect-Rows, Second0, Second) :-
    (   Effect == none -> Second = Second0
    ;   Effect == forbid([FirstClass]) -> bits_or(Second0, Rows, Second)
    ;   bits_subtract(Second0, Rows, Second)
    ).

% Cutoff is the least sum above Low that gives the second class, or High if none below it does.
find_cutoff(Model, Low, High, Cutoff) :-
    (   High - Low =:= 1
    ->  Cutoff = High
    ;   Middle is (Low + High) >> 1,
        model_combiner(Model, Combiner),
        link_sums(Combiner, [Middle], Output),
        (   decide_class_indices(Model, [Output], [1])
        ->  find_cutoff(Model, Low, Middle, Cutoff)
        ;   find_cutoff(Model, Middle, High, Cutoff)
        )
    ).

%!  predict_batch_sums(+Model, +Columns:list, +Rows, -Vectors:list) is det.
%   Vectors has the sliced sums of an ensemble's intercepts and points, one for each score.
predict_batch_sums(Model, Columns, Rows, Vectors) :-
    model_schema(Model, Schema),
    column_lookup(Schema, Columns, Lookup),
    model_outlines(Model, Roots),
    model_combiner(Model, sum(Intercepts, _, _)),
    sum_tree_points(Roots, Intercepts, Lookup, Rows, Vectors).

%!  list_row_sums(+Vectors:list, +Rows, -RowSums:list(list(integer))) is det.
%   RowSums has, for each of the Rows in ascending order, its element of each sliced vector.
list_row_sums(Vectors, Rows, RowSums) :-
    maplist(list_sums(Rows), Vectors, Lists),
    transpose_lists(Lists, RowSums).

list_sums(Rows, Vector, Sums) :-
    sliced_list(Vector, Rows, Sums).

transpose_lists(Lists0, Transposed) :-
    (   take_heads(Lists0, Heads, Lists)
    ->  Transposed = [Heads|Tail],
        transpose_lists(Lists, Tail)
    ;   Transposed = []
    ).

take_heads([], [], []).
take_heads([[Head|Tail]|Lists], [Head|Heads], [Tail|Tails]) :-
    take_heads(Lists, Heads, Tails).

% Each row takes the output of its group, or the next value of its group's equation.
merge_group_outputs(Groups, Lookup, Rows, Outputs) :-
    maplist(create_source(Lookup), Groups, SourceList),
    compound_name_arguments(Sources, sources, SourceList),
    list_group_indices(Groups, Rows, Indices),
    maplist(take_output(Sources), Indices, Outputs).

% Indices has, for each of the Rows in ascending order, the index from 1 of its Key-Subset.
list_group_indices(Groups, Rows, Indices) :-
    pairs_values(Groups, Subsets),
    foldl(pair_with_index, Subsets, Indexed, 1, _),
    groups_codes(Indexed, Codes),
    list_row_codes(Codes, Rows, Indices).

create_source(Lookup, Output-Rows, Source) :-
    (   Output = linear(_, _, _)
    ->  evaluate_linear_rows(Output, Lookup, Rows, Values),
        Source = queue(Values)
    ;   Source = Output
    ).

take_output(Sources, Index, Output) :-
    arg(Index, Sources, Source),
    (   Source = queue([Value|Values])
    ->  Output = [Value],
        setarg(Index, Sources, queue(Values))
    ;   Output = Source
    ).
