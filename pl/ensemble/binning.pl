:- module(pydt_binning, [find_bins/6, create_binned_table/3, is_unordered/1]).
:- set_module(base(pydt_inline)).
:- use_module('../data/sliced_functions').
:- use_module('../data/table').
:- use_module('../model/condition').
:- use_module('../tree/tree_learner').
:- use_module(monotone_trees, [find_attribute_sign/3]).
:- use_module(objective).
:- use_module(tree_structure).

/** <module> The few bins of a column that best approximate its effect on the scores

    bin(Extent, Rows)

Extent is values(List) for a nominal or ordinal column. For any other it is upper(Threshold), the
bin's inclusive bound, or `unbounded`. Rows are the training rows whose value is in the bin.
*/

pydt_inline:macro(max_bin_count, 8).
pydt_inline:macro(min_bin_fraction, 0.02).      % of the rows, up to the next constant
pydt_inline:macro(sufficient_bin_weight, 50).

search_effort(effort(6, 5, 1, inf)).

%!  find_bins(+Context, +Index, +Effects:list, +MinGain:number, +Rows, -Bins:list) is det.
%   Bins partition the values of the column at Index, in ascending order if it has one. They are the
%   leaves of a least-squares tree for Effects, the sliced vectors of the column's points, on Rows,
%   which have a value. Context is context(Table, Lookup, Objective, Settings).
find_bins(context(Table, Lookup, Objective, Settings0), Index, Effects, MinGain, Rows, Bins) :-
    maplist(weigh_vector(Objective), Effects, Numerators),
    create_weighted_sample(Objective, Numerators, Rows, Sample),
    sample_weight(Sample, Weight),
    MinLeaf is max(Settings0.min_leaf, min(sufficient_bin_weight, min_bin_fraction*Weight)),
    MaxLeaves is max_bin_count,
    search_effort(Effort),
    Settings = Settings0.put(_{criterion: squared_error, search_effort: Effort, min_gain: MinGain,
                               min_leaf: MinLeaf, max_leaves: MaxLeaves, max_depth: none,
                               min_split: none, penalise_values: false, jobs: 1}),
    table_column(Table, Index, Attribute, TableColumn, _),
    restrict_column(Rows, TableColumn, Column),
    grow_sample(Sample, [Column], Settings, Root),
    convert_to_template(Table, Root, Tree),
    (   attribute_values(Attribute, Values) -> Extent = values(Values) ; Extent = unbounded ),
    phrase(leaf_extents(Tree, Extent), Extents),
    route_leaf_rows(Tree, Lookup, Rows, Leaves),
    maplist(create_bin, Extents, Leaves, Bins).

create_bin(Extent, _-Rows, bin(Extent, Rows)).

leaf_extents(leaf(_, _), Extent) -->
    [Extent].
leaf_extents(node(_, _, [Outcome-First, _-Second]), Extent) -->
    { known_outcome(Outcome, Known),
      divide_extent(Extent, Known, FirstExtent, SecondExtent) },
    leaf_extents(First, FirstExtent),
    leaf_extents(Second, SecondExtent).

divide_extent(values(Values), Outcome, First, Second) =>
    outcome_filter(Outcome, Filter),
    partition(Filter, Values, Included, Excluded),
    First-Second = values(Included)-values(Excluded).
divide_extent(Extent, at_most(Threshold), First, Second) =>
    First-Second = upper(Threshold)-Extent.

%!  create_binned_table(+Table, +Binnings:list(pair), -Binned) is det.
%   Binned has the target, weights and selection of Table, and a column for each Attribute-Bins of
%   Binnings. Its values are the indices of the Bins, and are ordered if Attribute is. They have
%   the direction of a monotone Attribute.
create_binned_table(Table, Binnings, Binned) :-
    table_rows(Table, Rows),
    foldl(create_binned_column(Rows), Binnings, Attributes, Columns, 1, _),
    table_with_columns(Table, Attributes, Columns, Unselected),
    table_subset(Unselected, Rows, Unconstrained),
    (   table_constraints(Table, Constraints)
    ->  convlist(create_bin_direction(Table, Constraints.directions), Binnings, Directions),
        table_with_constraints(Unconstrained, Constraints.put(directions, Directions), Binned)
    ;   Binned = Unconstrained
    ).

create_bin_direction(Table, Directions, Attribute-_, direction(Name, Order, Number)) :-
    attribute_name(Attribute, Name),
    memberchk(direction(Name, _, Number), Directions),
    (   find_attribute_sign(Table, Attribute, 1) -> Order = ascending ; Order = descending ).

create_binned_column(Rows, Attribute-Bins, attribute(Name, integer, Domain, []), Column, Index,
                     NextIndex) :-
    attribute_name(Attribute, Name),
    findall(Code-BinRows, nth0(Code, Bins, bin(_, BinRows)), Groups),
    groups_codes(Groups, Codes),
    pairs_keys_values(Groups, Values, RowSets),
    foldl(bits_or, RowSets, 0, Known),
    (   is_unordered(Attribute)
    ->  Domain = values(Values),
        length(Values, Count),
        nominal_column(Index, Rows, Known-Codes, Count, Column)
    ;   last(Values, Max),
        Domain = range(0, Max),
        compound_name_arguments(ByRank, values, Values),
        numeric_column(Index, Known-Codes, listed(ByRank), 0-0, Column)
    ),
    NextIndex is Index + 1.

%!  is_unordered(+Attribute) is semidet.
%   Attribute is nominal and not ordinal, so any of its values may share a bin.
is_unordered(Attribute) :-
    attribute_values(Attribute, _),
    \+ is_ordinal(Attribute).
