:- module(pydt_relation,
          [ create_relation/3, restrict_relation/3, examples_sentinels/3, filter_rows/4,
            find_covered_sentinels/4, find_covered_examples/3, get_start_conditions/2
          ]).
:- set_module(base(pydt_prelude)).
:- set_prolog_flag(optimise, true).
:- use_module('../../data/bitset').
:- use_module('../../data/bit_planes').
:- use_module('../../data/compaction').
:- use_module('../../data/value_table').
:- use_module('../../model/row_filter').
:- use_module(segments).

/** <module> A related table, joined to its parents and segmented by example

A row has the columns of its parents too, so one query can test an item and its order. A condition
is column(Table, Name)-Outcome, and never holds for a missing value. A relation is a dict of:

  - path: the names of the related tables from the top down to this one;
  - attributes, columns and lookup: its columns, named column(Table, Name), and row_filter.pl's map;
  - examples and segments: the examples that have a segment, and those segments (see segments.pl);
  - example_plan and sentinel_plan: compactions of the examples and sentinels to segment indices;
  - conditions: unbound until get_start_conditions/2 computes them.
*/

min_compaction_width(4000).     % bits; compacting a narrower relation costs more than it saves
rare_value_ratio(2000).         % a search ignores a value that fewer than one row in so many has
threshold_grid(64, [0, 1, 4, 8, 12, 16, 21, 26, 32, 38, 43, 48, 52, 56, 60, 63]).   % of the ranks

%!  create_relation(+ExampleCount:nonneg, +Encoded, -Relation) is det.
%   Encoded is relation(Path, Sentinels, Fields). A field is field(Table, Attribute, Column), where
%   Column is column(_, KnownRows, Planes, Kind) and every row set is one integer.
create_relation(ExampleCount, relation(Path, Sentinels, Fields), Relation) :-
    foldl(decode_field, Fields, Attributes, Columns, 1, _),
    Examples is (1 << ExampleCount) - 1,
    build_relation(Path, Attributes, Columns, Examples, Sentinels, Relation).

decode_field(field(Table, attribute(Name, Type, Domain, _), column(_, Known, Planes, EncodedKind)),
             attribute(column(Table, Name), Type, Domain, []),
             column(Index, Known, codes(0, Planes), Kind), Index, NextIndex) :-
    NextIndex is Index + 1,
    (   EncodedKind = numeric(ValueTable, _, _)
    ->  Kind = numeric(ValueTable, 0, 0)
    ;   Domain = values(Values), length(Values, Count), Kind = nominal(Count, many)
    ).

build_relation(Path, Attributes, Columns, Examples, Sentinels, Relation) :-
    column_lookup(schema(Attributes, _), Columns, Lookup),
    create_segments(Sentinels, Segments),
    maplist(plan_compaction, [Examples, Sentinels], [ExamplePlan, SentinelPlan]),
    Relation = relation{path: Path, attributes: Attributes, columns: Columns, lookup: Lookup,
                        examples: Examples, segments: Segments, example_plan: ExamplePlan,
                        sentinel_plan: SentinelPlan, conditions: _}.

%!  restrict_relation(+Examples, +Relation0, -Relation) is det.
%   Relation has only the segments of Examples if Relation0 is wide and they are under half of its
%   segments. Otherwise it is Relation0.
restrict_relation(Examples, Relation0, Relation) :-
    _{ path: Path, attributes: Attributes, columns: Columns0, examples: Examples0,
       segments: segments(Sentinels0, _), example_plan: ExamplePlan,
       sentinel_plan: SentinelPlan } :< Relation0,
    bits_integer(Examples, Selected),
    min_compaction_width(MinWidth),
    (   msb(Sentinels0) > MinWidth, 2*popcount(Selected) < popcount(Examples0)
    ->  compact_bits(ExamplePlan, Selected, SegmentIndices),
        select_segments(SentinelPlan, SegmentIndices, Sentinels1, Bits),
        plan_compaction(Bits, Plan),
        compact_bits(Plan, Sentinels1, Sentinels),
        maplist(compact_joined_column(Plan), Columns0, Columns),
        build_relation(Path, Attributes, Columns, Selected, Sentinels, Relation)
    ;   Relation = Relation0
    ).

compact_joined_column(Plan, column(Index, Known0, codes(Prefix, Planes0), Kind),
                      column(Index, Known, codes(Prefix, Planes), Kind)) :-
    maplist(compact_bits(Plan), [Known0|Planes0], [Known|Planes]).

%!  examples_sentinels(+Relation, +Examples, -Sentinels:nonneg) is det.
%   Sentinels has the sentinel bit of each example in the bit set Examples.
examples_sentinels(Relation, Examples, Sentinels) :-
    bits_integer(Examples, Integer),
    compact_bits(Relation.example_plan, Integer, SegmentIndices),
    expand_bits(Relation.sentinel_plan, SegmentIndices, Sentinels).

%!  filter_rows(+Relation, +Conditions:list, +Rows0, -Rows:nonneg) is det.
%   Rows are those of Rows0, a bit set or `all`, that meet all the Conditions.
filter_rows(Relation, Conditions, Rows0, Rows) :-
    _{lookup: Lookup, segments: segments(_, AllRows)} :< Relation,
    (   Rows0 == all -> Rows1 = AllRows ; Rows1 = Rows0 ),
    foldl(condition_rows(Lookup), Conditions, Rows1, Rows).

%!  find_covered_sentinels(+Relation, +Conditions:list, +MinCount, -Covered:nonneg) is det.
%   Covered has the sentinel bit of each example with at least MinCount rows that meet Conditions.
find_covered_sentinels(Relation, Conditions, MinCount, Covered) :-
    filter_rows(Relation, Conditions, all, Rows),
    semijoin_rows(Relation.segments, Rows, MinCount, Covered).

%!  find_covered_examples(+Relations:list, +Query, -Examples:nonneg) is det.
%   Examples has a bit for each example that Query, a rows/3 on one of the Relations, covers.
find_covered_examples(Relations, rows(Path, Conditions, MinCount), Examples) :-
    once(( member(Relation, Relations), get_dict(path, Relation, Path) )),
    find_covered_sentinels(Relation, Conditions, MinCount, Sentinels),
    _{sentinel_plan: SentinelPlan, example_plan: ExamplePlan} :< Relation,
    compact_bits(SentinelPlan, Sentinels, SegmentIndices),
    expand_bits(ExamplePlan, SegmentIndices, Examples).

%!  get_start_conditions(+Relation, -Conditions:list(pair)) is det.
%   Conditions has Condition-Rows for each value that is not rare, and for a grid of thresholds.
%   They are cached in Relation, until backtracking.
get_start_conditions(Relation, Conditions) :-
    _{attributes: Attributes, columns: Columns, conditions: Conditions} :< Relation,
    (   var(Conditions)
    ->  foldl(generate_column_conditions, Attributes, Columns, Conditions, [])
    ;   true
    ).

generate_column_conditions(attribute(Name, _, Domain, _), column(_, Known, Codes, Kind)) -->
    (   { Kind = numeric(ValueTable, _, _) }
    ->  { findall(Rank, grid_rank(ValueTable, Rank), AllRanks),
          sort(AllRanks, Ranks) },
        foldl(generate_comparisons(Name, Known, Codes, ValueTable), Ranks)
    ;   { rare_value_ratio(Ratio),
          MinCount is max(1, popcount(Known) // Ratio),
          Domain = values(Values),
          ByCode =.. [values|Values] },
        generate_equalities(Codes, Known, MinCount, Name-listed(ByCode))
    ).

% Emits an equality for each code that MinCount of Rows have, by splitting Rows on each bit plane.
generate_equalities(codes(Prefix, Planes0), Rows, MinCount, Name-ValueTable) -->
    (   { popcount(Rows) < MinCount }
    ->  []
    ;   { Planes0 = [Plane|Planes] }
    ->  { High is Rows /\ Plane, Low is Rows xor High, Even is 2*Prefix, Odd is Even + 1 },
        generate_equalities(codes(Even, Planes), Low, MinCount, Name-ValueTable),
        generate_equalities(codes(Odd, Planes), High, MinCount, Name-ValueTable)
    ;   { value_at_rank(ValueTable, Prefix, Value) },
        [(Name-equal(Value))-Rows]
    ).

grid_rank(ValueTable, Rank) :-
    value_count(ValueTable, Count),
    threshold_grid(Denominator, Numerators),
    member(Numerator, Numerators),
    Rank is Numerator*(Count - 1) // Denominator,
    Rank < Count - 1.

% Emits the conditions on both sides of the threshold that has this Rank.
generate_comparisons(Name, Known, Codes, ValueTable, Rank) -->
    { value_at_rank(ValueTable, Rank, Threshold),
      rows_with_code_at_most(Codes, Rank, Known, AtMost),
      Above is Known xor AtMost },
    [(Name-above(Threshold))-Above, (Name-at_most(Threshold))-AtMost].
