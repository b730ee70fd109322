:- module(pydt_split_outcomes, [test_outcomes/4]).
:- set_module(base(pydt_prelude)).
:- use_module('../data/table').
:- autoload('../model/condition', [values_outcome/2]).
:- use_module('../model/condition').
:- autoload(short_threshold, [find_shortest_threshold/4]).

/** <module> Decoding of a test on a column into its attribute's name and values */

%!  test_outcomes(+Table, +Test, -Name, -Outcomes) is det.
%   Name is the attribute that Test, one of partition.pl's, is on. Outcomes has Key-Outcome for each
%   branch. For a branch per value it is values(ByCode, MissingKey), with the values as arguments
%   and the key of the branch for missing values, or `none`. key_outcome/3 reads both forms.
test_outcomes(Table, Test, Name, Outcomes) :-
    arg(1, Test, Index),
    table_column(Table, Index, Attribute, Column, Values),
    attribute_name(Attribute, Name),
    decode_test(Test, field(Table, Attribute, Column), Values, Outcomes).

decode_test(values(_), _, listed(ByCode), values(ByCode, none)).
decode_test(is_missing(_), _, _, [is_missing-is_missing, not_missing-not_missing]).
decode_test(missing_to(_, Test, Key), Field, Values, Outcomes) :-
    decode_test(Test, Field, Values, Known),
    (   Known = values(ByCode, _)
    ->  Outcomes = values(ByCode, Key)
    ;   selectchk(Key-Outcome, Known, Key-or_missing(Outcome), Outcomes)
    ->  true
    ;   append(Known, [other-or_missing(other)], Outcomes)      % the groups have every value
    ).
decode_test(groups(_, CodeLists), _, Values, Outcomes) :-
    findall(Key-Outcome, group_outcome(CodeLists, Values, Key, Outcome), Outcomes).
decode_test(threshold(_, Rank, Origin), field(Table, Attribute, Column), ValueTable,
            [at_most-AtMost, above-Above]) :-
    (   Origin = given(Threshold)
    ->  true
    ;   Origin = gap(LowRank, HighRank), \+ is_ordinal(Attribute)
    ->  maplist(value_at_rank(ValueTable), [LowRank, HighRank], [Low, High]),
        find_shortest_threshold(Attribute, Low, High, Threshold)
    ;   floor_training_rank(Table, Column, Rank, TrainingRank),
        value_at_rank(ValueTable, TrainingRank, Threshold)
    ),
    (   is_ordinal(Attribute)
    ->  ordinal_outcomes(Attribute, Threshold, AtMost, Above)
    ;   AtMost-Above = at_most(Threshold)-above(Threshold)
    ).

group_outcome(CodeLists, Values, Key, Outcome) :-
    nth0(Key, CodeLists, CodeList),
    maplist(value_at_rank(Values), CodeList, Group),
    values_outcome(Group, Outcome).
group_outcome(CodeLists, Values, other, other) :-
    append(CodeLists, GroupedCodes),
    length(GroupedCodes, GroupedCount),
    value_count(Values, ValueCount),
    GroupedCount < ValueCount.

% Lowers Rank to that of a selected row, so that no threshold is a value of a held-out row.
floor_training_rank(Table, Column, Rank, TrainingRank) :-
    (   has_all_rows_selected(Table)
    ->  TrainingRank = Rank
    ;   table_rows(Table, Rows),
        known_rows(Column, Rows, Known),
        Column = column(_, _, Codes, _),
        rows_with_code_at_most(Codes, Rank, Known, AtMost),
        max_code(Codes, AtMost, TrainingRank)
    ).
