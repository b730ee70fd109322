:- module(pydt_leaf_domains,
          [create_leaf_domains/3, restrict_domain/5, split_domain/3, create_planes/2]).
:- set_module(base(pydt_prelude)).
:- set_prolog_flag(optimise, true).
:- use_module(library(assoc), [get_assoc/3, list_to_assoc/2]).
:- use_module(library(ordsets), [ord_union/3]).
:- use_module('../../data/bit_planes', [list_codes/2]).
:- use_module('../../data/bitset', [bits_integer/2]).
:- use_module('../../data/transpose', []).     % a step limit must not interrupt its autoload
:- use_module('../../data/value_table', [is_at_most/2]).
:- use_module('../boxes/box').
:- use_module('../boxes/intervals', [sort_numbers/2]).

/** <module> The leaves of an ensemble that the values of one attribute reach

A *domain* is Name-Values, for the values of an attribute in a box. Sets of leaves are bit sets.

    categories(Groups)                      each Leaves-Mask: the categories that reach the Leaves
    numbers(Axis, Low-High, Known, Missing) the leaves that its numbers reach, and a missing value

Axis is axis(Thresholds, Planes). A bound of an interval is coded as its index in the ascending
Thresholds, from 1, or as 0 if there is none. Planes has LowPlane-HighPlane for each bit of the
codes of the leaves' intervals, most significant first, so a comparison covers all leaves at once.
*/

%!  create_leaf_domains(+LeafSets:list(dict), +Box, -Domains:list) is det.
%   LeafSets has the restricted sets of the box of each leaf, in the order of their bits. Domains
%   has one for each attribute in which those differ from Box, and must still be restricted.
create_leaf_domains(LeafSets, Box, Domains) :-
    foldl(add_restricted_names, LeafSets, [], Names),
    convlist(create_domain(LeafSets, Box), Names, Domains).

add_restricted_names(Sets, Names0, Names) :-
    dict_pairs(Sets, _, Pairs),
    pairs_keys(Pairs, Unsorted),
    sort(Unsorted, Added),
    ord_union(Names0, Added, Names).

create_domain(LeafSets, Box, Name, Name-Values) :-
    box_set(Box, Name, Default),
    list_leaf_sets(LeafSets, Name, Default, Sets),
    sort(Sets, Distinct),
    Distinct \== [Default],
    (   Default = mask(_)
    ->  group_categories(Sets, Groups),
        Values = categories(Groups)
    ;   create_axis(Sets, Distinct, Axis, Missing),
        Values = numbers(Axis, _, _, Missing)
    ).

list_leaf_sets([], _, _, []).
list_leaf_sets([Restricted|LeafSets], Name, Default, [Set|Sets]) :-
    (   get_dict(Name, Restricted, Found) -> Set = Found ; Set = Default ),
    list_leaf_sets(LeafSets, Name, Default, Sets).

group_categories(Sets, Groups) :-
    maplist(arg(1), Sets, Masks),
    create_planes(Masks, Planes),
    reverse(Planes, Ascending),
    findall(Leaves-Bit, ( nth0(Index, Ascending, Leaves), Bit is 1 << Index ), Pairs),
    keysort(Pairs, Sorted),
    group_pairs_by_key(Sorted, Grouped),
    findall(Leaves-Mask, ( member(Leaves-Bits, Grouped), sum_list(Bits, Mask) ), Groups).

create_axis(Sets, Distinct, axis(Thresholds, Planes), Missing) :-
    findall(Bound,
            ( member(Set, Distinct), set_bounds(Set, Low, High), member(Bound, [Low, High]),
              Bound \== none ),
            Repeated),
    sort_numbers(Repeated, Ascending),
    compound_name_arguments(Thresholds, thresholds, Ascending),
    length(Ascending, Count),
    findall(Bound-Code, nth0(Code, [none|Ascending], Bound), Pairs),
    list_to_assoc(Pairs, Codes),
    encode_sets(Sets, Codes-Count, Lows, Highs, MissingFlags),
    create_planes(MissingFlags, [Missing]),
    append(Lows, [Count], PaddedLows),          % so that both have as many planes
    maplist(create_planes, [PaddedLows, Highs], [LowPlanes, HighPlanes]),
    pairs_keys_values(Planes, LowPlanes, HighPlanes).

set_bounds(interval(_, Low, High), Low, High).
set_bounds(or_missing(interval(_, Low, High)), Low, High).

encode_sets([], _, [], [], []).
encode_sets([Set|Sets], Codes-Count, [LowCode|Lows], [HighCode|Highs], [Flag|Flags]) :-
    (   set_bounds(Set, Low, High)
    ->  get_assoc(Low, Codes, LowCode),
        get_assoc(High, Codes, HighCode)
    ;   LowCode-HighCode = Count-0
    ),
    (   Set = interval(_, _, _) -> Flag = 0 ; Flag = 1 ),
    encode_sets(Sets, Codes-Count, Lows, Highs, Flags).

%!  create_planes(+Codes:list(nonneg), -Planes:list(nonneg)) is det.
%   Planes has an integer for each bit of the Codes, most significant first.
create_planes(Codes, Planes) :-
    list_codes(Codes, codes(_, BitSets)),
    maplist(bits_integer, BitSets, Planes).

%!  restrict_domain(+Box, +Domain0, -Domain, +Leaves0:nonneg, -Leaves:nonneg) is det.
%   Domain has the values of Box, and Leaves are those of Leaves0 that they reach.
restrict_domain(Box, Name-Values0, Name-Values, Leaves0, Leaves) :-
    box_set(Box, Name, Set),
    restrict_values(Values0, Set, Values),
    compute_reached_leaves(Values, Reached),
    Leaves is Leaves0 /\ Reached.

restrict_values(categories(Groups0), mask(Mask), categories(Groups)) :-
    include(overlaps_mask(Mask), Groups0, Groups).
restrict_values(numbers(Axis, _, _, AllMissing), Set, numbers(Axis, Range, Known, Missing)) :-
    (   Set = interval(_, _, _) -> Missing = 0 ; Missing = AllMissing ),
    (   set_bounds(Set, Low, High)
    ->  Axis = axis(Thresholds, Planes),
        compound_name_arity(Thresholds, _, Count),
        (   Low == none -> LowCode = 0
        ;   count_thresholds(at_most(Low), Thresholds, 0, Count, LowCode)
        ),
        count_thresholds(below(High), Thresholds, 0, Count, BelowCount),
        HighCode is BelowCount + 1,
        Range = LowCode-HighCode,
        select_codes_above(Planes, 1, BelowCount, _, StartsLater),
        select_codes_above(Planes, 2, LowCode, _, EndsLater),
        Known is EndsLater /\ \ StartsLater
    ;   Range-Known = (0-0)-0
    ).

overlaps_mask(Mask, _-GroupMask) :-
    Mask /\ GroupMask =\= 0.

% Count, which is from Min to Max, of the Thresholds meet the Outcome.
count_thresholds(Outcome, Thresholds, Min, Max, Count) :-
    (   Min =:= Max
    ->  Count = Min
    ;   Middle is (Min + Max + 1) >> 1,
        arg(Middle, Thresholds, Threshold),
        (   (   Outcome = at_most(Limit) -> is_at_most(Threshold, Limit)
            ;   Outcome = below(Limit), \+ is_at_most(Limit, Threshold)
            )
        ->  count_thresholds(Outcome, Thresholds, Middle, Max, Count)
        ;   Lower is Middle - 1,
            count_thresholds(Outcome, Thresholds, Min, Lower, Count)
        )
    ).

% Leaves have a code above Code for their low (ArgIndex 1) or high (2) bound, of BitCount bits.
select_codes_above([], _, _, 0, 0).
select_codes_above([Pair|Planes], ArgIndex, Code, BitCount, Leaves) :-
    select_codes_above(Planes, ArgIndex, Code, BitIndex, Leaves0),
    arg(ArgIndex, Pair, Plane),
    (   Code >> BitIndex /\ 1 =:= 1 -> Leaves is Plane /\ Leaves0 ; Leaves is Plane \/ Leaves0 ),
    BitCount is BitIndex + 1.

compute_reached_leaves(numbers(_, _, Known, Missing), Leaves) :-
    Leaves is Known \/ Missing.
compute_reached_leaves(categories(Groups), Leaves) :-
    unite_groups(Groups, 0, Leaves, 0, _).

unite_groups([], Leaves, Leaves, Mask, Mask).
unite_groups([GroupLeaves-GroupMask|Groups], Leaves0, Leaves, Mask0, Mask) :-
    Leaves1 is Leaves0 \/ GroupLeaves,
    Mask1 is Mask0 \/ GroupMask,
    unite_groups(Groups, Leaves1, Leaves, Mask1, Mask).

%!  split_domain(+Values, +Selected:nonneg, -Parts:list) is semidet.
%   Parts partition the Values of a domain so that each loses many of the Selected leaves. Each is
%   part(Outcome, Leaves, PartValues). Fails if every value reaches all the Selected leaves.
split_domain(categories(Groups), Selected, Parts) :-
    Groups = [_, _|_],
    count_reached_leaves(Groups, Selected, Counted),
    sort(1, @>=, Counted, Ranked),
    last(Ranked, MinCount-_),
    Count is popcount(Selected),
    MinCount < Count,
    Ranked = [MaxCount-_|_],
    (   MaxCount =:= MinCount
    ->  Ranked = [First|Worse], Better = [First]
    ;   MaxCount =:= Count
    ->  partition(has_count_above(Count - 1), Ranked, Better, Worse)
    ;   partition(has_count_above((MinCount + MaxCount)/2), Ranked, Better, Worse)
    ),
    maplist(create_category_part, [Better, Worse], Parts).
split_domain(numbers(Axis, Low-High, Known, Missing), Selected, Parts) :-
    Known \== 0,
    (   Missing == 0 -> Tail = []
    ;   Tail = [part(missing, Missing, numbers(Axis, 0-0, 0, Missing))]
    ),
    Axis = axis(Thresholds, Planes),
    SelectedKnown is Selected /\ Known,
    (   find_split_code(Planes, SelectedKnown, Low-High, Code)
    ->  arg(Code, Thresholds, Threshold),
        Previous is Code - 1,
        select_codes_above(Planes, 1, Previous, _, StartsLater),
        select_codes_above(Planes, 2, Code, _, EndsLater),
        AtMost is Known /\ \ StartsLater,
        Above is Known /\ EndsLater,
        Parts = [ part(at_most(Threshold), AtMost, numbers(Axis, Low-Code, AtMost, 0)),
                  part(above(Threshold), Above, numbers(Axis, Code-High, Above, 0))
                | Tail ]
    ;   Missing \== 0,
        SelectedKnown /\ Missing =\= Selected,
        Parts = [part(known, Known, numbers(Axis, Low-High, Known, 0))|Tail]
    ).

count_reached_leaves([], _, []).
count_reached_leaves([Group|Groups], Selected, [Count-Group|Counted]) :-
    Group = Leaves-_,
    Count is popcount(Leaves /\ Selected),
    count_reached_leaves(Groups, Selected, Counted).

has_count_above(Limit, Count-_) :-
    Count > Limit.

create_category_part(Counted, part(mask(Mask), Leaves, categories(Groups))) :-
    pairs_values(Counted, Groups),
    unite_groups(Groups, 0, Leaves, 0, Mask).

% As many of the Leaves lie below the median of all their bounds as above it.
find_split_code(Planes, Leaves, Low-High, Code) :-
    Count is popcount(Leaves),
    Count > 0,
    find_bound_by_rank(Planes, Count, Leaves, Leaves, 0, Median),
    (   Median > Low
    ->  Code = Median
    ;   find_bound_by_rank(Planes, 1, 0, Leaves, 0, Code),
        Code < High
    ).

% Code has this Rank, from 1, among the low bounds of Lows and the high bounds of Highs.
find_bound_by_rank([], _, _, _, Code, Code).
find_bound_by_rank([LowPlane-HighPlane|Planes], Rank0, Lows0, Highs0, Prefix0, Code) :-
    LowOnes is Lows0 /\ LowPlane,
    HighOnes is Highs0 /\ HighPlane,
    Remaining is Rank0 - popcount(Lows0 xor LowOnes) - popcount(Highs0 xor HighOnes),
    (   Remaining > 0
    ->  Prefix is 2*Prefix0 + 1,
        find_bound_by_rank(Planes, Remaining, LowOnes, HighOnes, Prefix, Code)
    ;   Prefix is 2*Prefix0,
        Lows is Lows0 xor LowOnes,
        Highs is Highs0 xor HighOnes,
        find_bound_by_rank(Planes, Rank0, Lows, Highs, Prefix, Code)
    ).
