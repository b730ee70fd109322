:- module(pydt_linear_features,
          [ describe_target/4, list_features/5, list_feature_values/3, list_feature_subsets/3,
            feature_name/2, feature_penalty/2, find_value_range/3
          ]).
:- set_module(base(pydt_inline)).
:- set_prolog_flag(optimise, true).
:- use_module('../data/row_lists').
:- use_module('../data/table').
:- use_module('../model/condition', [ordinal_outcomes/4]).
:- use_module('../model/linear_output', [clamp_value/3]).
:- use_module(linear_gram).
:- use_module(outlier_fences).

/** <module> The candidate terms of a linear leaf, as integer variables

    slope(Name, Scale, Penalty)
    indicator(Condition, Rows, Penalty)
    scale(Column, ValueTable, Min-Max, Median, Step)

A slope's variable is its value, clamped to Min..Max, less the Median, in units of Step. A missing
value is the Median. An indicator's variable is 1 in the Rows that meet Condition. Penalty is for
linear_fit.pl. Only the selected rows count, each by its weight.
*/

pydt_inline:macro(max_finite, 1.0e290).     % a larger value counts as infinite
pydt_inline:macro(max_exponent, 230).       % of ten, in the ratio of the target's Step to a slope's
pydt_inline:macro(min_step, 1.0e-300).
pydt_inline:macro(precision_bits, 40).      % for the range without outliers
pydt_inline:macro(max_bits, 200).           % for an outlier, so that fourth powers fit in a float
pydt_inline:macro(min_indicator_weight, 3).     % in independent observations
pydt_inline:macro(max_category_count, 1000).    % the inverse of a category's least frequency
pydt_inline:macro(min_penalty, 4).          % two standard errors

%!  describe_target(+Table, +Sample, -Target, -Fenced) is det.
%   Target is the slope of the target of Table, and Fenced the same with its outliers clamped.
describe_target(Table, Sample, slope(Name, Scale, none), slope(Name, Fenced, none)) :-
    table_target(Table, Attribute, Column, ValueTable),
    attribute_name(Attribute, Name),
    create_scales(Table, Sample, Column, ValueTable, Scale, Fenced).

%!  list_features(+Table, +Sample, +Target, +Weights, -Features:list) is det.
%   Features are in the order of the attributes. Weights is as for create_observations/4.
list_features(Table, Sample, Target, Weights, Features) :-
    table_columns(Table, Columns),
    length(Columns, ColumnCount),
    sample_rows(Sample, Rows),
    list_feature_values(Rows, Target, Targets),
    Context = context(Table, Sample, Target, Targets-Weights, ColumnCount),
    foldl(column_features(Context), Columns, Features, []).

column_features(Context, Column) -->
    { Context = context(Table, Sample, _, _-weights(_, UnitWeight), ColumnCount),
      MinWeight is min_indicator_weight*UnitWeight,
      Column = column(Index, _, _, _),
      table_column(Table, Index, Attribute, _, ValueTable),
      attribute_name(Attribute, Name),
      compute_penalty(ColumnCount, Penalty) },
    (   { attribute_values(Attribute, _) }
    ->  { list_category_outcomes(Sample-MinWeight, Attribute, Column, ValueTable, Outcomes),
          length(Outcomes, OutcomeCount),
          compute_penalty(ColumnCount*max(1, OutcomeCount), CategoryPenalty) },
        foldl(indicator(Sample-MinWeight, Name, CategoryPenalty), Outcomes)
    ;   { attribute_type(Attribute, Type),
          memberchk(Type, [integer, real]),
          choose_scale(Context, Column, ValueTable, Scale) }
    ->  [slope(Name, Scale, Penalty)]
    ;   []
    ),
    { sample_rows(Sample, Rows),
      known_rows(Column, Rows, Known),
      bits_xor(Rows, Known, Missing) },
    indicator(Sample-MinWeight, Name, Penalty, is_missing-Missing).

% About what the best of Count useless features gains by chance (the risk inflation criterion).
compute_penalty(Count, Penalty) :-
    Penalty is max(min_penalty, 2*log(Count/2.0)).

indicator(Sample-MinWeight, Name, Penalty, Outcome-Rows) -->
    (   { sample_weight(Sample, Total),
          weight_in_rows(Sample, Rows, Weight),
          min(Weight, Total - Weight) >= MinWeight }
    ->  [indicator(Name-Outcome, Rows, Penalty)]
    ;   []
    ).

% Outcomes has Outcome-Rows for each frequent category or, if they are ordered, for those above it.
list_category_outcomes(Sample-MinWeight0, Attribute, Column, ValueTable, Outcomes) :-
    Sample = sample(Rows, Weight, _),
    Column = column(_, _, Codes, _),
    known_rows(Column, Rows, Known),
    MinWeight is max(MinWeight0, Weight/max_category_count),
    findall(Group, enumerate_frequent_code(Codes, Known, Sample-MinWeight, Group), Groups),
    (   is_ordinal(Attribute)
    ->  convlist(describe_higher_values(Attribute, Codes-Known, ValueTable), Groups, Outcomes)
    ;   Groups = [_-First, _-Second], bits_or(First, Second, Rows)     % one implies the other
    ->  Groups = [_, Group],
        maplist(describe_category(ValueTable), [Group], Outcomes)
    ;   maplist(describe_category(ValueTable), Groups, Outcomes)
    ).

% Enumerates Code-Subset, without making a bit set for each of the rare codes.
enumerate_frequent_code(codes(Prefix, Planes), Rows, Sample-MinWeight, Group) :-
    weight_in_rows(Sample, Rows, Weight),
    Weight >= MinWeight,
    (   split_on_top_bit(codes(Prefix, Planes), Rows, Low, High)
    ->  Planes = [_|Lower],
        member(Bit-Subset, [0-Low, 1-High]),
        Extended is 2*Prefix + Bit,
        enumerate_frequent_code(codes(Extended, Lower), Subset, Sample-MinWeight, Group)
    ;   Group = Prefix-Rows
    ).

describe_category(ValueTable, Code-Rows, equal(Value)-Rows) :-
    value_at_rank(ValueTable, Code, Value).

describe_higher_values(Attribute, Codes-Known, ValueTable, Code-_, Outcome-Higher) :-
    value_at_rank(ValueTable, Code, Value),
    ordinal_outcomes(Attribute, Value, _, Outcome),
    rows_with_code_at_most(Codes, Code, Known, AtMost),
    bits_xor(Known, AtMost, Higher).

% Outliers are clamped unless the target follows them, as it may in a heavy tail. Fails if the
% column is constant, or if its coefficient could overflow.
choose_scale(context(Table, Sample, Target, Observed, _), Column, ValueTable, Scale) :-
    create_scales(Table, Sample, Column, ValueTable, Full, Fenced),
    sample_rows(Sample, Rows),
    (   Full \== Fenced,
        measure_correlation(Rows, Observed, Full, FullCorrelation),
        measure_correlation(Rows, Observed, Fenced, FencedCorrelation),
        FullCorrelation > FencedCorrelation
    ->  Scale = Full
    ;   Scale = Fenced
    ),
    Scale = scale(_, _, Min-Max, _, Step),
    Min < Max,
    Target = slope(_, scale(_, _, _, _, TargetStep), _),
    abs(log10(TargetStep) - log10(Step)) < max_exponent.

% Correlation is in proportion to the squared correlation of the variable with the Targets.
measure_correlation(Rows, Targets-Weights, Scale, Correlation) :-
    list_feature_values(Rows, slope(_, Scale, _), Values),
    create_observations([Targets, Values], Weights, _, Gram),
    scatter_row(Gram, 2, [Product, Scatter]),
    Correlation is Product/max(1, Scatter)*Product.

% Full spans the finite values, and Fenced those that are not outliers. Fails if none is finite.
create_scales(Table, Sample, Column, ValueTable, Full, Fenced) :-
    sample_rows(Sample, Rows),
    known_rows(Column, Rows, Known),
    High is max_finite,
    Low is -High,
    select_value_range(Column, ValueTable, Low-High, Known, Finite),
    Finite \== 0,
    find_quantile(Sample, Column, Finite, 0.5, Rank),
    value_at_rank(ValueTable, Rank, Number),
    Median is float(Number),
    table_weights(Table, Weights),
    (   find_fences(Column, ValueTable, Weights, Finite, Fences)
    ->  select_value_range(Column, ValueTable, Fences, Finite, Inliers)
    ;   Inliers = Finite
    ),
    maplist(find_value_range(scale(Column, ValueTable, Low-High, _, _)), [Finite, Inliers], Ranges),
    Ranges = [_, Min-Max],
    maplist(create_scale(Column, ValueTable, Median, Max - Min), Ranges, [Full, Fenced]).

create_scale(Column, ValueTable, Median, Spread, Min-Max,
             scale(Column, ValueTable, Min-Max, Median, Step)) :-
    Step is max(min_step, max(Spread/2.0**precision_bits, (Max - Min)/2.0**max_bits)).

% Rank is the least at or below which the Rows have this Fraction of their weight.
find_quantile(Sample, column(_, _, codes(Prefix, Planes), _), Rows, Fraction, Rank) :-
    weight_in_rows(Sample, Rows, Total),
    Needed is Fraction*Total,
    foldl(narrow_to_quantile(Sample), Planes, quantile(Prefix, Rows, Needed), quantile(Rank, _, _)).

narrow_to_quantile(Sample, Plane, quantile(Prefix0, Rows0, Needed0),
                   quantile(Prefix, Rows, Needed)) :-
    bits_and(Rows0, Plane, High),
    bits_xor(Rows0, High, Low),
    weight_in_rows(Sample, Low, Weight),
    (   Low \== 0, ( Weight >= Needed0 ; High == 0 )
    ->  Prefix is 2*Prefix0,
        Rows-Needed = Low-Needed0
    ;   Prefix is 2*Prefix0 + 1,
        Rows = High,
        Needed is Needed0 - Weight
    ).

%!  find_value_range(+Scale, +Rows, -Range:pair(float)) is semidet.
%   Range is Min-Max of the clamped values of the Rows. Fails if all are missing.
find_value_range(scale(Column, ValueTable, Limits, _, _), Rows, Min-Max) :-
    known_rows(Column, Rows, Known),
    Known \== 0,
    Column = column(_, _, Codes, _),
    min_code(Codes, Known, MinRank),
    max_code(Codes, Known, MaxRank),
    maplist(value_at_rank(ValueTable), [MinRank, MaxRank], Extremes),
    maplist(clamp_value(Limits), Extremes, [Min, Max]).

%!  feature_name(+Feature, -Name:atom) is det.
%   Name is that of the attribute.
feature_name(slope(Name, _, _), Name).
feature_name(indicator(Name-_, _, _), Name).

%!  feature_penalty(+Feature, -Penalty) is det.
feature_penalty(Feature, Penalty) :-
    arg(3, Feature, Penalty).

%!  list_feature_values(+Rows, +Feature, -Integers:list(integer)) is det.
%   Integers has the variable of Feature for each of the Rows.
list_feature_values(Rows, slope(_, scale(Column, ValueTable, Range, Median, Step), _), Integers) =>
    list_row_values(Column, ValueTable, Rows, Values),
    scale_values(Values, Range, Median, Step, Integers).
list_feature_values(Rows, indicator(_, Members, _), Integers) =>
    list_row_codes(codes(0, [Members]), Rows, Integers).

scale_values([], _, _, _, []).
scale_values([Value|Values], Range, Median, Step, [Integer|Integers]) :-
    (   Value == missing
    ->  Integer = 0
    ;   clamp_value(Range, Value, Clamped),
        Integer is round((Clamped - Median)/Step)
    ),
    scale_values(Values, Range, Median, Step, Integers).

%!  list_feature_subsets(+Sample, +Feature, -Subsets:list) is det.
%   Subsets are a few bit sets that stand for Feature in screening: for a slope, the rows up to each
%   of some quantiles.
list_feature_subsets(_, indicator(_, Rows, _), Subsets) =>
    Subsets = [Rows].
list_feature_subsets(Sample, slope(_, scale(Column, _, _, _, _), _), Subsets) =>
    sample_rows(Sample, Rows),
    known_rows(Column, Rows, Known),
    Column = column(_, _, Codes, _),
    findall(AtMost,
            ( member(Fraction, [0.1, 0.3, 0.5, 0.7, 0.9]),
              find_quantile(Sample, Column, Known, Fraction, Rank),
              rows_with_code_at_most(Codes, Rank, Known, AtMost) ),
            Subsets).
