:- module(pydt_bin_tree, [create_bin_tree/6]).
:- set_module(base(pydt_prelude)).
:- use_module('../data/sliced').
:- use_module('../data/table').
:- use_module('../model/condition').
:- use_module(binning, [is_unordered/1]).

/** <module> The tree of one column of a scorecard, whose leaves are its bins (binning.pl)

Missing values have a leaf of their own if a training row has one. Otherwise they take the largest
bin. An *entry* is Points-bin(Extent, Rows).
*/

%!  create_bin_tree(+Training:pair, +Attribute, +Bins, +Effects, -Means, -CountTree) is det.
%   CountTree gives each row its Effects, sliced vectors that are constant in each of the Bins, less
%   their integer Means. Bins with equal points are joined. Training is Schema-Sample.
create_bin_tree(Training, Attribute, Bins, Effects, Means, Tree) :-
    Training = _-Sample,
    sample_rows(Sample, Rows),
    foldl(remove_bin_rows, Bins, Rows, Missing),
    (   Missing == 0 -> AllBins = Bins ; AllBins = [bin(missing, Missing)|Bins] ),
    maplist(compute_mean_effect(Sample, AllBins), Effects, Means),
    map_list_to_pairs(get_bin_points(Effects, Means), Bins, Unordered),
    (   is_unordered(Attribute) -> keysort(Unordered, Ordered) ; Ordered = Unordered ),
    join_equal_entries(Ordered, Attribute, Entries),
    map_list_to_pairs(weigh_entry(Sample), Entries, Weighed),
    sort(1, @>=, Weighed, [_-Largest|_]),
    attribute_name(Attribute, Name),
    create_subtree(Entries, context(Training, Name, Largest), Known),
    (   Missing == 0
    ->  Tree = Known
    ;   get_bin_points(Effects, Means, bin(missing, Missing), Points),
        \+ Known = leaf(Points, _)
    ->  maplist(describe_rows(Training), [Rows, Missing], [Statistics, MissingStatistics]),
        Tree = node(Name, Statistics,
                    [is_missing-leaf(Points, MissingStatistics), not_missing-Known])
    ;   Tree = Known
    ).

remove_bin_rows(bin(_, BinRows), Rows0, Rows) :-
    bits_xor(Rows0, BinRows, Rows).

get_bin_points(Effects, Means, Bin, Points) :-
    maplist(get_centred_effect(Bin), Effects, Means, Points).

get_centred_effect(bin(_, Rows), Effect, Mean, Points) :-
    sum_sliced(Effect, Rows, Sum),
    bits_count(Rows, RowCount),
    Points is Sum // RowCount - Mean.

compute_mean_effect(Sample, Bins, Effect, Mean) :-
    foldl(add_weighted_effect(Sample, Effect), Bins, 0, Sum),
    sample_weight(Sample, Weight),
    Mean is round(Sum/Weight).

add_weighted_effect(Sample, Effect, Bin, Sum0, Sum) :-
    get_centred_effect(Bin, Effect, 0, Points),
    weigh_entry(Sample, Points-Bin, Weight),
    Sum is Sum0 + Weight*Points.

weigh_entry(Sample, _-bin(_, Rows), Weight) :-
    weight_in_rows(Sample, Rows, Weight).

join_equal_entries([Points-Bin|Others], Attribute, Entries) :-
    (   Others = [Points-Next|Tail]
    ->  join_bins(Attribute, Bin, Next, Joined),
        join_equal_entries([Points-Joined|Tail], Attribute, Entries)
    ;   Others == []
    ->  Entries = [Points-Bin]
    ;   Entries = [Points-Bin|Tail],
        join_equal_entries(Others, Attribute, Tail)
    ).

join_bins(Attribute, bin(Extent1, Rows1), bin(Extent2, Rows2), bin(Extent, Rows)) :-
    bits_or(Rows1, Rows2, Rows),
    (   Extent1-Extent2 = values(Values1)-values(Values2)
    ->  append(Values1, Values2, Unordered),
        outcome_filter(among(Unordered), IsListed),
        attribute_values(Attribute, AllValues),
        include(IsListed, AllValues, Values),
        Extent = values(Values)
    ;   Extent = Extent2
    ).

% Lists of values need one split. Intervals get a balanced tree of thresholds.
create_subtree(Entries, Context, Tree) :-
    Context = context(Training, Name, Largest),
    foldl(add_entry_rows, Entries, 0, Rows),
    describe_rows(Training, Rows, Statistics),
    (   Entries = [Points-_]
    ->  Tree = leaf(Points, Statistics)
    ;   divide_entries(Entries, Parts),
        (   member(_-Default, Parts), memberchk(Largest, Default) -> true ; Parts = [_-Default|_] ),
        maplist(create_branch(Context, Default), Parts, Branches),
        Tree = node(Name, Statistics, Branches)
    ).

add_entry_rows(_-bin(_, BinRows), Rows0, Rows) :-
    bits_or(Rows0, BinRows, Rows).

% Parts has Outcome-Entries for each branch.
divide_entries(Entries, Parts) :-
    (   maplist(create_values_part, Entries, Parts)
    ->  true
    ;   length(Entries, Count),
        LowCount is Count // 2,
        length(Low, LowCount),
        append(Low, High, Entries),
        last(Low, _-bin(upper(Threshold), _)),
        Parts = [at_most(Threshold)-Low, above(Threshold)-High]
    ).

create_values_part(Entry, Outcome-[Entry]) :-
    Entry = _-bin(values(Values), _),
    values_outcome(Values, Outcome).

create_branch(Context, Default, Known-Entries, Outcome-Tree) :-
    (   Entries == Default -> Outcome = or_missing(Known) ; Outcome = Known ),
    create_subtree(Entries, Context, Tree).

describe_rows(Schema-Sample, Rows, Statistics) :-
    subsample(Sample, Rows, Subsample),
    describe_sample(Schema, Subsample, Statistics).
