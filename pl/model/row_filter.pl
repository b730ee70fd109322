:- module(pydt_row_filter,
          [ column_lookup/3, lookup_column/3, condition_rows/4, compile_filter/4, apply_filter/3,
            union_by_key/2
          ]).
:- set_module(base(pydt_inline)).
:- set_prolog_flag(optimise, true).
:- use_module('../data/column').
:- use_module('../data/schema').
:- use_module('../data/value_table').
:- use_module(condition, [takes_missing/1]).

/** <module> Selecting the rows of a bit set that meet a condition

A filter is an outcome in terms of a column's codes: rows(Members), codes(Codes, List),
up_to(Codes, Rank), `all` or not(Filter). It applies to the rows that have a value.
*/

%!  column_lookup(+Schema, +Columns:list, -Lookup) is det.
%   Lookup maps attribute names to these Columns, for the other predicates here.
column_lookup(Schema, Columns, Lookup) :-
    schema_attributes(Schema, Attributes),
    ByIndex =.. [attributes|Attributes],
    maplist(lookup_entry(ByIndex), Columns, Pairs),
    list_to_assoc(Pairs, Lookup).

lookup_entry(ByIndex, Column, Name-(Column-CodeOf)) :-
    Column = column(Index, _, _, _),
    arg(Index, ByIndex, Attribute),
    attribute_name(Attribute, Name),
    (   attribute_values(Attribute, Values) -> value_codes(Values, CodeOf) ; CodeOf = none ).

%!  lookup_column(+Lookup, +Name, -Column) is det.
lookup_column(Lookup, Name, Column) :-
    get_assoc(Name, Lookup, Column-_).

%!  condition_rows(+Lookup, +Condition:pair, +Rows, -Matching) is det.
%   Matching holds the Rows that meet Condition.
condition_rows(Lookup, Name-Outcome, Rows, Matching) :-
    get_assoc(Name, Lookup, Column-CodeOf),
    column_filter(Outcome, Column-CodeOf, Filter),
    known_rows(Column, Rows, Known),
    apply_filter(Filter, Known, Passed),
    (   takes_missing(Outcome)
    ->  bits_xor(Rows, Known, Missing),
        bits_or(Passed, Missing, Matching)
    ;   Matching = Passed
    ).

%!  compile_filter(+Lookup, +Name, +Outcome, -Filter) is det.
%   Filter selects the rows that meet the condition Name-Outcome.
compile_filter(Lookup, Name, Outcome, Filter) :-
    get_assoc(Name, Lookup, Entry),
    column_filter(Outcome, Entry, Filter).

column_filter(equal(Value), Entry, Filter) :-
    column_filter(among([Value]), Entry, Filter).
column_filter(among(Values), column(_, _, Codes, Kind)-CodeOf, Filter) :-
    maplist(value_code(CodeOf), Values, Unsorted),
    sort(Unsorted, Indices),
    (   Kind = numeric(ValueTable, _, _)    % an ordinal column, as it is learned from
    ->  convlist(index_rank(ValueTable), Indices, Ranks),
        Filter = codes(Codes, Ranks)
    ;   Kind = nominal(_, many)
    ->  Filter = codes(Codes, Indices)
    ;   Kind = nominal(_, Groups),
        foldl(add_code_rows(Groups), Indices, 0, Rows),
        Filter = rows(Rows)
    ).
column_filter(other(Values), Entry, not(Filter)) :-
    column_filter(among(Values), Entry, Filter).
column_filter(at_most(Threshold), column(_, _, Codes, numeric(ValueTable, _, _))-_,
              up_to(Codes, Rank)) :-
    floor_rank(ValueTable, Threshold, Rank).
column_filter(above(Threshold), Entry, not(Filter)) :-
    column_filter(at_most(Threshold), Entry, Filter).
column_filter(or_missing(Outcome), Entry, Filter) :-
    column_filter(Outcome, Entry, Filter).
column_filter(not_missing, _, all).
column_filter(is_missing, _, not(all)).

% Fails for an ordinal value, given by its Index, that does not occur in the column.
index_rank(ValueTable, Index, Rank) :-
    floor_rank(ValueTable, Index, Rank),
    Rank >= 0,
    value_at_rank(ValueTable, Rank, Index).

%!  apply_filter(+Filter, +Rows, -Matching) is det.
%   Matching holds the Rows, none of which may have a missing value, that pass Filter.
apply_filter(all, Rows, Rows).
apply_filter(rows(Members), Rows, Matching) :-
    bits_and(Rows, Members, Matching).
apply_filter(codes(Codes, List), Rows, Matching) :-
    rows_with_codes(Codes, List, Rows, Matching).
apply_filter(up_to(Codes, Rank), Rows, Matching) :-
    rows_with_code_at_most(Codes, Rank, Rows, Matching).
apply_filter(not(Filter), Rows, Matching) :-
    apply_filter(Filter, Rows, Others),
    bits_xor(Rows, Others, Matching).

%!  union_by_key(+Pairs:list(pair), -Unions:list(pair)) is det.
%   Unions has one Key-Rows for each key of Pairs, in order, with the union of its bit sets.
union_by_key(Pairs, Unions) :-
    keysort(Pairs, Sorted),
    group_pairs_by_key(Sorted, Groups),
    maplist(union_group, Groups, Unions).

union_group(Key-Sets, Key-Rows) :-
    foldl(bits_or, Sets, 0, Rows).
