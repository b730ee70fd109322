:- module(pydt_diff_regions, [find_disagreement_regions/4, region_change/2]).
:- set_module(base(pydt_prelude)).
:- use_module(library(dicts), [dict_size/2]).
:- use_module(library(ordsets), [ord_disjoint/2, ord_symdiff/3, ord_union/2]).
:- use_module(library(solution_sequences), [limit/2]).
:- use_module('../../data/bitset').
:- use_module('../../model/model').
:- use_module('../../model/regions').
:- use_module('../../model/row_filter').
:- use_module('../boxes/box').
:- use_module('../votes/branch_nesting').
:- use_module('../boxes/category_masks').
:- use_module(diff_scores).
:- use_module(joint_schema).

/** <module> The boxes in which two joint models disagree without a vote

Each box of the old model is routed through the new one, and the subsets that get another label are
kept. Data rows are routed with it as a bit set, so counting them costs one AND for each condition.

    region([OldLabel, NewLabel], Sets, ResetNames, Tally)

Sets is as in box_parts/3, and Tally as in diff_scores.pl. ResetNames are the attributes that
merging removed from Sets, and for which the region is known to hold for each seen value, but not
yet for a missing or unseen one.
*/

max_region_count(500_000).
% A list of up to max_regions is short enough to be read, and so is merged with a wide window.
thorough_merge(max_regions(1000), window(40)).

%!  find_disagreement_regions(+JointModels:list, +Box, +Scoring:pair, -Regions:list) is det.
%   Regions are the disjoint subsets of Box on which the JointModels differ without a vote, most
%   important first. Scoring is Data-Scorer, as in compute_diff/5 and diff_scores.pl.
find_disagreement_regions(Models, Box, Data-Scorer, Regions) :-
    (   Data = rows(Rows, ColumnLists, _)
    ->  create_row_tables(Models, ColumnLists, Box-Rows, Tables),
        list_incomplete_names(Tables, IncompleteNames)
    ;   Rows = 0,
        Tables = [none, none],
        IncompleteNames = []
    ),
    maplist(create_filtering_model(Box), Models, Tables, Filtering),
    max_region_count(MaxCount),
    Limit is MaxCount + 1,
    findall(Region, limit(Limit, find_region(Filtering, Tables, Scorer, Box-Rows, Region)),
            Unmerged),
    (   length(Unmerged, Limit)
    ->  throw_error(model, resource_error(regions),
                    "the models disagree in over ~D regions, too many to list; compare their \c
                     predictions instead", [MaxCount])
    ;   keysort(Unmerged, Sorted),
        group_pairs_by_key(Sorted, Groups),
        maplist(merge_adjacent_regions(Box-IncompleteNames), Groups, Lists),
        append(Lists, Merged),
        Models = [Old, _],
        model_task(Old, Task),
        map_list_to_pairs(region_sort_key(Task), Merged, Keyed),
        keysort(Keyed, Ranked),
        pairs_values(Ranked, Regions)
    ).

% Regions rank by the total change in their rows' predictions, then by the change for one input, and
% then by the fewest attributes. Every change of class has size 1.
region_sort_key(Task, Region, key(NegatedTotal, NegatedSize, AttributeCount)) :-
    Region = region(_, Sets, _, Tally),
    (   Task == regression
    ->  region_change(Region, Change),
        NegatedSize is -abs(Change)
    ;   NegatedSize = -1
    ),
    tally_row_count(Tally, RowCount),
    NegatedTotal is RowCount*NegatedSize,
    dict_size(Sets, AttributeCount).

%!  region_change(+Region, -Change:float) is det.
%   Change is the new number minus the old one, in a Region of regression trees.
region_change(region([Old, New], _, _, _), Change) :-
    Change is New - Old.

% Each of the Tables is table(Rows, Lookup, InBox), for one of the JointModels. InBox maps the name
% of an attribute to the Rows whose value of it is in Box.
create_row_tables(JointModels, ColumnLists, Box-Rows, Tables) :-
    maplist(joint_model_source, JointModels, Models),
    maplist(model_schema, Models, Schemas),
    maplist(column_lookup, Schemas, ColumnLists, Lookups),
    pairs_keys_values(ModelLookups, Models, Lookups),
    findall(Pair, ( member(Entry, ModelLookups), rows_in_box(Entry, Box-Rows, Pair) ), Pairs),
    union_by_key(Pairs, Unions),
    dict_pairs(InBox, rows, Unions),
    Lookups = [OldLookup, NewLookup],
    Tables = [table(Rows, OldLookup, InBox), table(Rows, NewLookup, InBox)].

rows_in_box(Model-Lookup, Box-Rows, Name-Subset) :-
    tested_attributes(Model, Attributes),
    member(attribute(Name, _, _, _), Attributes),
    (   has_missing_value(Box, Name)
    ->  Subset = Rows
    ;   condition_rows(Lookup, Name-not_missing, Rows, Subset)
    ).

% Names is the ordered set of the attributes in which some row has a value outside the box.
list_incomplete_names([table(Rows, _, InBox)|_], Names) :-
    findall(Name, ( get_dict(Name, InBox, Subset), bits_xor(Rows, Subset, Others), Others \== 0 ),
            Unsorted),
    sort(Unsorted, Names).

% In Model each outcome is group(Mask), above nested branches, or test(JointOutcome, Filter). Filter
% selects the rows of Table that meet it: it is the source's own outcome, rows(Bits) where that
% would be slow to repeat, or in_box(Filter) if it could select a missing value that Box excludes.
create_filtering_model(Box, JointModel, Table, Model) :-
    joint_model_source(JointModel, Source),
    map_model_conditions(add_row_filter(JointModel, Table), Source, Filtered),
    map_model_splits(nest_split_branches(Box), Filtered, Model).

add_row_filter(JointModel, Table, Name-Outcome, Name-test(JointOutcome, Filter)) :-
    translate_condition(JointModel, Name-Outcome, _-JointOutcome),
    known_outcome(Outcome, Known),
    (   Table = table(Rows, Lookup, _), ( Known = among(_) ; Known = other(_) )
    ->  condition_rows(Lookup, Name-Outcome, Rows, Matching),
        ModelFilter = rows(Matching)
    ;   ModelFilter = Outcome
    ),
    (   takes_missing(Outcome) -> Filter = in_box(ModelFilter) ; Filter = ModelFilter ).

nest_split_branches(Box, split(Name, Weights, Branches), split(Name, Weights, Nested)) :-
    nest_branches(create_group_branch(Name, Box), Branches, Nested).

create_group_branch(Name, Box, Group, branch(group(Mask), 0, split(Name, [], Group))) :-
    box_attribute(Box, Name, _, Encoding),
    foldl(add_branch_mask(Encoding), Group, 0, Mask).

add_branch_mask(_, branch(group(GroupMask), _, _), Mask0, Mask) =>
    Mask is Mask0 \/ GroupMask.
add_branch_mask(Encoding, branch(test(Outcome, _), _, _), Mask0, Mask) =>
    outcome_mask(either(Outcome, mask(Mask0)), Encoding, Mask).

% Each solution is a subset of Start, a Box-Rows, to which the two models give different Labels.
find_region(Models, Tables, Scorer, Start, Labels-region(Labels, Sets, [], Tally)) :-
    route_models(Models, Tables, Start, Labels, Box-Rows),
    box_parts(Box, _, Sets),
    tally_rows(Scorer, Labels, Rows, Tally).

route_models([Old, New], [OldTable, NewTable], Start, [OldLabel, NewLabel], State) :-
    (   model_has(Old, regression)
    ->  leaf_box(Old, all, restrict_box_rows(OldTable), Start, OldLabel, InOld),
        leaf_box(New, all, restrict_box_rows(NewTable), InOld, NewLabel, State),
        OldLabel =\= NewLabel
    ;   model_classes(Old, OldClasses),
        member(OldLabel, OldClasses),
        differing_classes(Old, OldLabel, New, Others),
        candidate_box(Old, [OldLabel], restrict_box_rows(OldTable), Start,
                      match(_, InOld, OldRules)),
        candidate_box(New, Others, restrict_box_rows(NewTable), InOld,
                      match(NewLabel, Intersection, NewRules)),
        append(OldRules, NewRules, Rules),
        avoid_rules(Rules, Intersection, State)
    ).

% As restrict_box/3, for an outcome of create_filtering_model/4, with the data rows in the box. A
% group leaves the restriction to its branches, so that the box and the rows always change together.
restrict_box_rows(_, Name-group(Mask), Box-Rows, State) =>
    box_admits(Box, Name-mask(Mask)),
    State = Box-Rows.
restrict_box_rows(Table, Name-not(test(Outcome, Filter)), State0, State) =>
    restrict_box_rows(Table, Name-test(not(Outcome), in_box(not(Filter))), State0, State).
restrict_box_rows(Table, Name-test(Outcome, Filter), Box0-Rows0, State) =>
    restrict_box(Name-Outcome, Box0, Box),
    (   ( Rows0 == 0 ; Box == Box0 )
    ->  Rows = Rows0
    ;   apply_row_filter(Filter, Name, Table, Rows0, Rows)
    ),
    State = Box-Rows.

apply_row_filter(rows(Matching), _, _, Rows0, Rows) =>
    bits_and(Rows0, Matching, Rows).
apply_row_filter(not(Filter), Name, Table, Rows0, Rows) =>
    apply_row_filter(Filter, Name, Table, Rows0, Matching),
    bits_xor(Rows0, Matching, Rows).
apply_row_filter(in_box(Filter), Name, Table, Rows0, Rows) =>
    Table = table(_, _, InBox),
    get_dict(Name, InBox, Allowed),
    bits_and(Rows0, Allowed, Rows1),
    apply_row_filter(Filter, Name, Table, Rows1, Rows).
apply_row_filter(Outcome, Name, table(_, Lookup, _), Rows0, Rows) =>
    condition_rows(Lookup, Name-Outcome, Rows0, Rows).

% Adjacent regions are found at about the same time, so each is compared with the latest few.
merge_adjacent_regions(Context, _Labels-Unmerged, Regions) :-
    length(Unmerged, Count),
    thorough_merge(max_regions(MaxCount), window(WideWindow)),
    (   Count =< MaxCount -> Window = WideWindow ; Window = 1 ),
    foldl(push_region(Context, Window), Unmerged, [], Stack),
    reverse(Stack, Regions).

% Pushes Region, after merging it repeatedly with any adjacent one among the top Window of Stack0.
% If only one of two regions has counted the rows that lack a value, their union has no exact count.
push_region(Context, Window, Region, Stack0, Stack) :-
    Context = DefaultBox-IncompleteNames,
    Region = region(Labels, Sets, ResetNames, Tally),
    box_parts(Box, DefaultBox, Sets),
    (   limit(Window, select(region(_, OtherSets, OtherNames, OtherTally), Stack0, Stack1)),
        box_parts(OtherBox, DefaultBox, OtherSets),
        merge_boxes(OtherBox, Box, Union, RemovedNames),
        ord_symdiff(ResetNames, OtherNames, UnsharedNames),
        ord_disjoint(UnsharedNames, IncompleteNames)
    ->  box_parts(Union, _, UnionSets),
        exclude(has_missing_value(DefaultBox), RemovedNames, NewNames),
        ord_union([ResetNames, OtherNames, NewNames], AllNames),
        add_tallies(OtherTally, Tally, Total),
        push_region(Context, Window, region(Labels, UnionSets, AllNames, Total), Stack1, Stack)
    ;   Stack = [Region|Stack0]
    ).

has_missing_value(Box, Name) :-
    box_admits(Box, Name-missing).
