:- module(pydt_reason_text, [format_reasons/5, format_row_reasons/5, feature_value_text/3]).
:- set_module(base(pydt_prelude)).
:- use_module('../util/text_format').
:- use_module('../data/bitset').
:- use_module('../data/column').
:- use_module('../data/row_lists').
:- use_module('../data/schema').
:- use_module('../data/value_table').
:- use_module('../model/condition_text').
:- use_module('../model/model').
:- use_module('../model/row_filter').
:- use_module('../policy/saved_constraints').
:- use_module('../reason/explain/reasons').
:- use_module('../reason/shap/shap', [row_columns/3]).

/** <module> The wording of ranked reasons (pl/reason/explain/reasons.pl)

    DELINQ = 3
    DEBTINC is missing
    JOB is an unseen category
    age < 18 and income <= 19000
*/

max_integral_float(1.0e15).     % a larger one prints with an exponent

%!  format_reasons(+Model, +Batch:pair, +Unseen:list(pair), +MaxCount, -Ranks:list) is det.
%   Ranks is as for rank_reasons/5, with each Subset-Texts: one line of text for each row of Subset,
%   in ascending order. The columns of Batch have exact numbers. Unseen has Name-Rows for the values
%   that are missing because they are unseen categories.
format_reasons(Model, Columns-Rows, Unseen, MaxCount, Ranks) :-
    load_saved_constraints(Model, Constraints),
    rank_reasons(Model, Constraints, Columns-Rows, MaxCount, ReasonRanks),
    model_schema(Model, Schema),
    column_lookup(Schema, Columns, Lookup),
    maplist(maplist(format_group(Schema, Lookup, Unseen)), ReasonRanks, Ranks).

%!  format_row_reasons(+Model, +Row:list(pair), +UnseenNames:list, +MaxCount, -Texts:list) is det.
%   As format_reasons/5, for one Row.
format_row_reasons(Model, Row, UnseenNames, MaxCount, Texts) :-
    row_columns(Model, Row, Columns),
    findall(Name-1, member(Name, UnseenNames), Unseen),
    format_reasons(Model, Columns-1, Unseen, MaxCount, Ranks),
    findall(Text, member([_-[Text]], Ranks), Texts).

format_group(Schema, _, _, policy(Conditions)-Rows, Group) =>
    conditions_text(Schema, Conditions, Text),
    bits_count(Rows, Count),
    length(Texts, Count),
    maplist(=(Text), Texts),
    Group = Rows-Texts.
format_group(Schema, Lookup, Unseen, feature(Name)-Rows, Group) =>
    schema_attribute(Schema, Name, Attribute),
    lookup_column(Lookup, Name, Column),
    Column = column(_, _, codes(Prefix, Planes), Kind),
    known_rows(Column, Rows, KnownRows),
    (   memberchk(Name-UnseenRows, Unseen) -> true ; UnseenRows = 0 ),
    append(Planes, [UnseenRows, KnownRows], FlaggedPlanes),
    list_row_codes(codes(Prefix, FlaggedPlanes), Rows, Codes),
    (   attribute_values(Attribute, Values)
    ->  compound_name_arguments(Array, values, Values),
        ValueTable = listed(Array)
    ;   Kind = numeric(ValueTable, _, _)
    ),
    sort(Codes, DistinctCodes),
    maplist(format_code(Attribute, ValueTable), DistinctCodes, Pairs),
    dict_pairs(TextsByCode, texts, Pairs),
    maplist(get_code_text(TextsByCode), Codes, Texts),
    Group = Rows-Texts.

% The lowest bit of Code is set for a known value, and the next for an unseen category.
format_code(Attribute, ValueTable, Code, Code-Text) :-
    (   Code /\ 1 =:= 1
    ->  Rank is Code >> 2,
        value_at_rank(ValueTable, Rank, Value),
        Cell = known(Value)
    ;   Code /\ 2 =:= 2
    ->  Cell = unseen
    ;   Cell = missing
    ),
    feature_value_text(Attribute, Cell, Text).

get_code_text(TextsByCode, Code, Text) :-
    get_dict(Code, TextsByCode, Text).

%!  feature_value_text(+Attribute, +Cell, -Text:string) is det.
%   Text states that Attribute is known(Value), `missing` or `unseen`. A whole number has no
%   decimal point, whether or not its source stored it as a float.
feature_value_text(Attribute, known(Value0), Text) =>
    (   float(Value0), max_integral_float(Max), abs(Value0) < Max, Value0 =:= truncate(Value0)
    ->  Value is truncate(Value0)
    ;   Value = Value0
    ),
    (   attribute_values(Attribute, [yes, no]), \+ is_ordinal(Attribute)
    ->  condition_text(Attribute, equal(Value), Text)   % a derived feature has its own texts
    ;   display_value(Attribute, Value, ValueText),
        prepend_name(Attribute, " = ", ValueText, Text)
    ).
feature_value_text(Attribute, missing, Text) =>
    condition_text(Attribute, is_missing, Text).
feature_value_text(Attribute, unseen, Text) =>
    prepend_name(Attribute, " is ", "an unseen category", Text).

prepend_name(Attribute, Relation, ValueText, Text) :-
    attribute_name(Attribute, Name),
    display_text(Name, NameText),
    atomics_to_string([NameText, Relation, ValueText], Text).
