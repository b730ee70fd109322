:- module(pydt_guard_rows, [group_rows_by_effect/4, select_overridden_rows/4, guard_batch_sums/5]).
:- set_module(base(pydt_prelude)).
:- use_module('../data/bitset').
:- use_module('../data/sliced').
:- use_module(combiner).
:- use_module(ensemble_batch).
:- use_module(fields).
:- use_module(guard).
:- use_module(row_filter).

/** <module> Applying guards to a bit set of rows */

%!  group_rows_by_effect(+Model, +Columns:list, +Rows, -Groups:list(pair)) is det.
%   Groups has Effect-Subset for each combined effect of Model's guards on some of the Rows, which
%   is `none` for those outside every guard.
group_rows_by_effect(Model, Columns, Rows, Groups) :-
    model_schema(Model, Schema),
    column_lookup(Schema, Columns, Lookup),
    model_guards(Model, Guards),
    foldl(refine_groups(Lookup, Rows), Guards, [none-Rows], Groups).

refine_groups(Lookup, Rows, Guard, Groups0, Groups) :-
    Guard = guard(Conditions, _, _),
    foldl(condition_rows(Lookup), Conditions, Rows, Matching),
    findall(Effect-Subset,
            ( member(Effect0-GroupRows, Groups0),
              (   bits_and(GroupRows, Matching, Subset), add_guard_effect(Guard, Effect0, Effect)
              ;   bits_subtract(GroupRows, Matching, Subset), Effect = Effect0
              ),
              Subset \== 0 ),
            Pairs),
    union_by_key(Pairs, Groups).

%!  select_overridden_rows(+Model, +Columns:list, +Rows, -Overridden) is det.
%   Overridden holds the Rows for which select_overriding_guards/4 gives a guard.
select_overridden_rows(Model, Columns, Rows, Overridden) :-
    group_rows_by_effect(Model, Columns, Rows, Groups),
    findall(Subset,
            ( member(Group, Groups), find_overridden_rows(Group, Model, Columns, Subset) ),
            Subsets),
    foldl(bits_or, Subsets, 0, Overridden).

find_overridden_rows(forbid(_)-Rows, _, _, Rows).
find_overridden_rows(clamp(Low, High)-Rows, Model, Columns, Subset) :-
    model_schema(Model, Schema),
    column_lookup(Schema, Columns, Lookup),
    model_outlines(Model, Roots),
    model_combiner(Model, Combiner),
    Combiner = sum(Intercepts, _, _),
    sum_tree_points(Roots, Intercepts, Lookup, Rows, Sums),
    find_constant_rows(clamp(Low, High)-Rows, Combiner, Sums, 0, _-Subset).

%!  guard_batch_sums(+Model, +Columns:list, +Rows, +Sums:list, -Guarded) is det.
%   As link_sums/4 under the identity link, for the Sums of predict_batch_sums/4, without visiting a
%   row. Guarded is guarded(Numerators, Totals, Constants). A row's output is its elements of the
%   sliced Numerators over its element of Totals, or over Model's divisor if that is not positive.
%   For each Output-Subset of Constants, the rows of Subset have Output instead.
guard_batch_sums(Model, Columns, Rows, Sums, guarded(Numerators, Totals, Constants)) :-
    group_rows_by_effect(Model, Columns, Rows, EffectGroups),
    pairs_keys_values(EffectGroups, Effects, Subsets),
    maplist(create_adjustment(Model), Effects, Adjustments),
    pairs_keys_values(Groups, Adjustments, Subsets),
    findall(Vector, ( nth1(Index, Sums, _), sum_source_vectors(Groups, Sums, Index, Vector) ),
            Numerators),
    foldl(add_masked_rows, Groups, 0, Masked),
    foldl(add_selected_rows(Masked), Numerators, [0], Totals),
    model_combiner(Model, Combiner),
    select_rows_below(Totals, 1, Masked, Zero),
    findall(Output-Subset,
            ( member(Group, Groups),
              find_constant_rows(Group, Combiner, Sums, Zero, Output-Subset),
              Subset \== 0 ),
            Pairs),
    union_by_key(Pairs, Constants).

% Vector has the points that the class at Index has under the adjustment of each row.
sum_source_vectors(Groups, Sums, Index, Vector) :-
    foldl(add_source_rows(Index), Groups, Pairs, []),
    union_by_key(Pairs, SourceGroups),
    foldl(add_source_vector(Sums), SourceGroups, [0], Vector).

add_source_rows(Index, Adjustment-Rows, Pairs, Tail) :-
    (   Adjustment = transfer(Lists) -> nth1(Index, Lists, Sources)
    ;   Adjustment = mask(Statuses), nth1(Index, Statuses, forbidden) -> Sources = []
    ;   Sources = [Index]
    ),
    foldl(add_pair(Rows), Sources, Pairs, Tail).

add_pair(Rows, Source, [Source-Rows|Pairs], Pairs).

add_source_vector(Sums, Source-Rows, Vector0, Vector) :-
    nth1(Source, Sums, Addend),
    add_selected_rows(Rows, Addend, Vector0, Vector).

add_selected_rows(Rows, Addend, Vector0, Vector) :-
    maplist(bits_and(Rows), Addend, Selected),
    add_sliced(Vector0, Selected, Vector).

add_masked_rows(Adjustment-Rows, Masked0, Masked) :-
    (   Adjustment = mask(_) -> bits_or(Masked0, Rows, Masked) ; Masked = Masked0 ).

% The allowed classes have no points in the rows Zero. A quotient that is within a bound stays so
% when it is rounded to a float.
find_constant_rows(mask(Statuses)-Rows, Combiner, _, Zero, Output-Subset) :-
    bits_and(Rows, Zero, Subset),
    findall(0, member(_, Statuses), Zeros),
    link_sums(Combiner, mask(Statuses), Zeros, Output).
find_constant_rows(clamp(Low, _)-Rows, sum(_, Divisor, _), [Sums], _, [Low]-Below) :-
    Low > -inf,
    Cutoff is ceiling(rational(Low)*rational(Divisor)),
    select_rows_below(Sums, Cutoff, Rows, Below).
find_constant_rows(clamp(_, High)-Rows, sum(_, Divisor, _), [Sums], _, [High]-Above) :-
    High < inf,
    Cutoff is floor(rational(High)*rational(Divisor)) + 1,
    select_rows_below(Sums, Cutoff, Rows, Within),
    bits_subtract(Rows, Within, Above).
