:- module(pydt_content_folds,
          [create_content_splits/3, compute_frequent_weight/2, list_distinct_row_weights/2]).
:- set_module(base(pydt_inline)).
:- set_prolog_flag(optimise, true).
:- use_module('../util/random').
:- use_module('../data/numeric_sample', [sum_row_weights/3]).
:- use_module('../data/row_lists').
:- use_module('../data/sliced_functions').
:- use_module('../data/table').

/** <module> Folds that depend on the content of the rows, and not on their indices

Rows are sorted by their target and then by their columns, and equal rows form a *unit*, as does a
group of the table. Each run of consecutive units is spread over the folds, which stratifies them.
So neither the order of the rows nor the unselected ones matter, and a weight equals repeated rows.

    unit(Weight, Codes)

Codes has a variable for each row of the unit, to be bound to 2*Fold + IsRetained. A *retained* unit
is a row so frequent that new data would repeat it, as in a lookup table. It is tested in its fold,
but also stays in that fold's training rows.
*/

pydt_inline:macro(min_unit_count, 1000).    % no unit is split further once it is this small a part

%!  compute_frequent_weight(+Total:number, -Weight:number) is det.
%   New data would repeat a row that has at least this Weight in a table of Total weight.
compute_frequent_weight(Total, Weight) :-
    Weight is max(2, max(sqrt(Total)/2, Total/200)).

%!  create_content_splits(+Table, +FoldCount:positive_integer, -Splits:list(pair)) is det.
%   Splits has the row sets Training-HeldOut, neither of them empty, for at most FoldCount folds.
create_content_splits(Table, FoldCount, Splits) :-
    table_rows(Table, Rows),
    findall(Vector, assign_fold_codes(Table, Rows, FoldCount, Vector), [Vector]),
    Vector = [Retained|Higher],
    (   Higher == [] -> Folds = [0-Rows] ; sliced_groups(Higher, Rows, Folds) ),
    convlist(create_split(Rows, Retained), Folds, Splits).

%!  list_distinct_row_weights(+Table, -Totals:list(number)) is det.
%   Totals has the weight of each set of equal rows of Table.
list_distinct_row_weights(Table, Totals) :-
    table_rows(Table, Rows),
    table_target(Table, _, column(_, _, TargetCodes, _), _),
    list_row_codes(TargetCodes, Rows, Keys0),
    table_columns(Table, Columns),
    foldl(append_column(Rows), Columns, Keys0, Keys),
    table_weights(Table, Weights),
    list_row_weights(Weights, Rows, RowWeights),
    pairs_keys(Items, RowWeights),
    collect_units(Keys, Items, Units),
    maplist(arg(1), Units, Totals).

create_split(Rows, Retained, _-HeldOut, Training-HeldOut) :-
    bits_subtract(HeldOut, Retained, Removed),
    bits_xor(Rows, Removed, Training),
    Training \== 0.

assign_fold_codes(Table, Rows, FoldCount, Vector) :-
    table_weights(Table, Weights),
    sum_row_weights(Weights, Rows, Total),
    list_row_weights(Weights, Rows, RowWeights),
    pairs_keys_values(Items, RowWeights, Codes),
    table_target(Table, _, column(_, _, TargetCodes, _), _),
    list_row_codes(TargetCodes, Rows, Keys0),
    table_columns(Table, Columns),
    MaxWeight is Total/min_unit_count,
    refine_units(Columns, Rows, MaxWeight, Items, Keys0, Keys, RowUnits),
    (   table_groups(Table, GroupCodes),
        list_row_codes(GroupCodes, Rows, Groups),
        create_group_units(Groups, Keys, Items, Units),
        Units = [_, _|_]
    ->  MinRetained = inf
    ;   Units = RowUnits,
        (   maplist(is_whole_number, RowWeights)
        ->  compute_frequent_weight(Total, MinRetained)
        ;   MinRetained = inf
        )
    ),
    assign_units(Units, 0, FoldCount, MinRetained),
    scatter_sliced(Codes, Rows, Vector).

is_whole_number(Number) :-
    Number =:= truncate(Number).

% Appends one column after another to the rows' sort keys, until no unit is heavier than MaxWeight.
refine_units(Columns, Rows, MaxWeight, Items, Keys0, Keys, Units) :-
    collect_units(Keys0, Items, Units0),
    (   Columns = [Column|Others],
        member(unit(Weight, _), Units0),
        Weight > MaxWeight
    ->  append_column(Rows, Column, Keys0, Keys1),
        refine_units(Others, Rows, MaxWeight, Items, Keys1, Keys, Units)
    ;   Keys-Units = Keys0-Units0
    ).

append_column(Rows, column(_, Known, codes(_, Planes0), _), Keys0, Keys) :-
    (   Known == all -> Planes = Planes0 ; Planes = [Known|Planes0] ),
    list_row_codes(codes(0, Planes), Rows, Codes),
    length(Planes, BitCount),
    append_codes(Keys0, Codes, BitCount, Keys).

append_codes([], [], _, []).
append_codes([Key0|Keys0], [Code|Codes], BitCount, [Key|Keys]) :-
    Key is Key0 << BitCount \/ Code,
    append_codes(Keys0, Codes, BitCount, Keys).

% Units has the Weight-Code Items of each distinct one of the Keys, in ascending order.
collect_units(Keys, Items, Units) :-
    pairs_keys_values(Pairs, Keys, Items),
    keysort(Pairs, Sorted),
    group_pairs_by_key(Sorted, Groups),
    maplist(create_unit, Groups, Units).

create_unit(_-Items, unit(Weight, Codes)) :-
    pairs_keys_values(Items, Weights, Codes),
    sum_list(Weights, Weight).

% The groups are in the order of their rows' distinct keys, so their names do not matter.
create_group_units(Groups, Keys, Items, Units) :-
    pairs_keys_values(KeyedItems, Keys, Items),
    pairs_keys_values(Pairs, Groups, KeyedItems),
    keysort(Pairs, Sorted),
    group_pairs_by_key(Sorted, ByGroup),
    maplist(create_group_unit, ByGroup, Keyed),
    keysort(Keyed, Ordered),
    pairs_values(Ordered, Units).

create_group_unit(Group-KeyedItems, DistinctKeys-Unit) :-
    pairs_keys_values(KeyedItems, Keys, Items),
    sort(Keys, DistinctKeys),
    create_unit(Group-Items, Unit).

% Each run of FoldCount units starts at a random fold, so that no periodic column decides it.
assign_units([], _, _, _).
assign_units([unit(Weight, Codes)|Units], Index, FoldCount, MinRetained) :-
    Run is Index // FoldCount,
    hash_integer(Run, Rotation),
    Fold is (Index + Rotation) mod FoldCount,
    (   Weight >= MinRetained -> Code is 2*Fold + 1 ; Code is 2*Fold ),
    maplist(=(Code), Codes),
    Next is Index + 1,
    assign_units(Units, Next, FoldCount, MinRetained).
