:- module(pydt_contradicting_rows, [weigh_contradicting_rows/5]).
:- set_module(base(pydt_prelude)).
:- use_module('../data/row_lists', [list_row_codes/3]).
:- use_module('../data/table').
:- use_module('../model/row_filter').
:- use_module(directions).
:- use_module(guard_regions, [list_region_conditions/2]).

/** <module> The training rows that contradict a statement

A row contradicts never/2, always/2 or within/3 if it is in the region and has another outcome.

No single row can contradict ignores/1 or monotone/2,3, and two rows seldom differ in only one
attribute. So the rows are divided into *strata* that a tree predicts alike. In each stratum, the
best split on the attribute that the statement forbids gives some more rows their own class than the
stratum's majority class does. Those gains are added up.
*/

max_split_count(15).            % for one attribute; more would mostly fit noise

%!  weigh_contradicting_rows(+Table, +Strata:list, +Goal, -Contradicting, -Total) is det.
%   Of the Total weight of the rows that Goal (parse_policy/4) is about, this weight contradicts it.
%   Strata are samples that partition the rows of Table. For a numeric target, their classes 0 and 1
%   are the rows at most at the prediction and those above it.
weigh_contradicting_rows(Table, Strata, goal(Term, Constraint, Box), Contradicting, Total) :-
    table_schema(Table, Schema),
    table_columns(Table, Columns),
    column_lookup(Schema, Columns, Lookup),
    table_rows(Table, Rows),
    (   list_forbidden_outcomes(Constraint, Outcomes)
    ->  list_region_conditions(Box, Conditions),
        foldl(condition_rows(Lookup), Conditions, Rows, Region),
        maplist(select_target_rows(Table, Region), Outcomes, RowSets),
        foldl(bits_or, RowSets, 0, Forbidden),
        maplist(weigh_rows(Strata), [Forbidden, Region], [Contradicting, Total])
    ;   arg(1, Constraint, Name),
        find_forbidden_order(Schema, goal(Term, Constraint, Box), Order, Ranks),
        findall(Split, enumerate_split(Table, Lookup, Name, Order, Split), Splits),
        foldl(add_best_gain(Ranks, Splits), Strata, 0, Contradicting),
        weigh_rows(Strata, Rows, Total)
    ).

list_forbidden_outcomes(forbids(Classes, _), [among(Classes)]).
list_forbidden_outcomes(bounds(Low, High, _), Outcomes) :-
    findall(Outcome,
            (   current_prolog_flag(float_max, Max), Low > -Max,
                Below is nexttoward(Low, -Max), Outcome = at_most(Below)
            ;   High < 1.0Inf, Outcome = above(High)
            ),
            Outcomes).

select_target_rows(Table, Rows, Outcome, Matching) :-
    table_target(Table, Target, column(_, Known, Codes, Kind), _),
    column_lookup(schema([Target], Target), [column(1, Known, Codes, Kind)], Lookup),
    attribute_name(Target, Name),
    condition_rows(Lookup, Name-Outcome, Rows, Matching).

weigh_rows(Strata, Rows, Total) :-
    aggregate_all(sum(Weight), ( member(Stratum, Strata), weight_in_rows(Stratum, Rows, Weight) ),
                  Total).

% Along Order (directions.pl), the class may not fall in rank. Ranks has the rank of each class.
% Both are `none` for ignores/1, which forbids any change of class.
find_forbidden_order(_, goal(_, ignores(_), _), Order, Ranks) =>
    Order-Ranks = none-none.
find_forbidden_order(Schema, Goal, Order, Ranks) =>
    find_ranking(Schema, [Goal], Ranking),
    list_directions(Ranking, [1-Goal], [direction(_, Order, _)]),
    (   Ranking == none
    ->  Ranks = [0, 1]
    ;   schema_classes(Schema, Classes),
        list_class_ranks(Ranking, Classes, Ranks)
    ).

% Enumerates the splits on the attribute Name as two row sets, the Earlier in Order and the Later.
% There is none for a column that is not a feature.
enumerate_split(Table, Lookup, Name, Order, Earlier-Later) :-
    once(table_column(Table, _, attribute(Name, Type, Domain, Notes), Column, ValueTable)),
    table_rows(Table, Rows),
    known_rows(Column, Rows, Known),
    (   Order == none,
        bits_xor(Rows, Known, Earlier),
        Later = Known
    ;   list_split_outcomes(attribute(Name, Type, Domain, Notes), Column-ValueTable, Known, Order,
                            Outcomes),
        member(Outcome, Outcomes),
        condition_rows(Lookup, Name-Outcome, Known, Matching),
        bits_xor(Known, Matching, Others),
        (   Order == descending -> Earlier-Later = Others-Matching
        ;   Earlier-Later = Matching-Others
        )
    ).

% Outcomes are thresholds at equal steps among the ordered values, or the most frequent categories.
list_split_outcomes(Attribute, column(_, _, Codes, _)-ValueTable, Rows, Order, Outcomes) :-
    (   (   is_list(Order) -> Values = Order
        ;   is_ordinal(Attribute), attribute_values(Attribute, Values)
        )
    ->  length(Values, Count),
        list_split_sizes(Count, Sizes),
        findall(among(Prefix),
                ( member(Size, Sizes), length(Prefix, Size), append(Prefix, _, Values) ),
                Outcomes)
    ;   attribute_values(Attribute, _)
    ->  list_frequent_codes(Codes, Rows, Frequent),
        findall(equal(Value), ( member(Code, Frequent), value_at_rank(ValueTable, Code, Value) ),
                Outcomes)
    ;   value_count(ValueTable, Count),
        list_split_sizes(Count, Sizes),
        findall(at_most(Value),
                ( member(Size, Sizes), Rank is Size - 1, value_at_rank(ValueTable, Rank, Value) ),
                Outcomes)
    ).

% Each of the Sizes is the number of values, out of ValueCount, on the first side of a split.
list_split_sizes(ValueCount, Sizes) :-
    max_split_count(MaxCount),
    findall(Size,
            ( between(1, MaxCount, Step), Size is Step*ValueCount // (MaxCount + 1), Size > 0 ),
            Unsorted),
    sort(Unsorted, Sizes).

list_frequent_codes(Codes, Rows, Frequent) :-
    max_split_count(MaxCount),
    (   count_distinct_codes(Codes, Rows, MaxCount, Count), Count < MaxCount
    ->  rows_by_code(Codes, Rows, Groups),
        pairs_keys(Groups, Frequent)
    ;   list_row_codes(Codes, Rows, CodeList),
        msort(CodeList, Sorted),
        clumped(Sorted, Counts),
        sort(2, @>=, Counts, Descending),
        pairs_keys(Descending, All),
        length(Frequent, MaxCount),
        append(Frequent, _, All)
    ).

add_best_gain(Ranks, Splits, Stratum, Sum0, Sum) :-
    findall(Gain, ( member(Split, Splits), compute_gain(Ranks, Stratum, Split, Gain) ), Gains),
    max_list([0|Gains], Best),
    Sum is Sum0 + Best.

% Fails unless the majority class changes from Earlier to Later in a way that Ranks forbids.
compute_gain(Ranks, Stratum, Earlier-Later, Gain) :-
    bits_or(Earlier, Later, Both),
    maplist(find_majority(Stratum), [Earlier, Later, Both],
            [EarlierClass-EarlierWeight, LaterClass-LaterWeight, _-Weight]),
    (   Ranks == none
    ->  EarlierClass \== LaterClass
    ;   nth0(EarlierClass, Ranks, EarlierRank),
        nth0(LaterClass, Ranks, LaterRank),
        EarlierRank > LaterRank
    ),
    Gain is EarlierWeight + LaterWeight - Weight.

% Majority is ClassIndex-Weight. Fails if Stratum has none of the Rows.
find_majority(Stratum, Rows, Majority) :-
    sample_rows(Stratum, StratumRows),
    bits_and(StratumRows, Rows, Common),
    subsample(Stratum, Common, Subsample),
    sample_counts(Subsample, Counts),
    sort(2, @>=, Counts, [Majority|_]).
