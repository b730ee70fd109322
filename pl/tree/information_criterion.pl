:- module(pydt_information_criterion,
          [ enable_weak_split_count/3, count_weak_splits/5, create_information_bound/2,
            prune_by_information/4, compute_test_length/4
          ]).
:- set_module(base(pydt_inline)).
:- set_prolog_flag(optimise, true).
:- use_module('../data/table').
:- use_module('../model/condition', [known_outcome/2, outcome_values/2]).
:- use_module('../criterion/criterion').
:- use_module(cost_complexity).

/** <module> The default penalty for a binary split, which needs no cross-validation

A tree's entropy in nats is its negative log-likelihood. The penalty of a split bounds what the best
of many tests gains from noise, so a subtree is kept only if it gains more than chance would:

    (classes at the node - 1)/2 + log(attributes) + log(tests of its kind on the attribute)

The first term is the expected gain of one random test, and the others are the description length
of the choice of test. A split is *weak* if it gains no more than its own penalty. It may still lead
to strong ones, as in an XOR, so the grower stops only below several weak splits in a row.
*/

% Further thresholds are so close to these that they hardly add to what noise can gain.
max_threshold_count(4096).

%!  enable_weak_split_count(+Table, +Settings0:dict, -Settings:dict) is det.
%   Settings has the `weak_split_count` of the root, and what count_weak_splits/5 needs of Table.
enable_weak_split_count(Table, Settings0, Settings) :-
    list_domains(Table, Pairs),
    pairs_values(Pairs, DomainList),
    compound_name_arguments(Domains, domains, DomainList),
    put_dict(_{weak_split_count: 0, domains: Domains}, Settings0, Settings).

% Pairs has Name-ordered(ValueCount) or Name-nominal(ValueCount) for each attribute. Only the values
% of the selected rows count, so that held-out rows have no influence.
list_domains(Table, Pairs) :-
    table_rows(Table, Rows),
    findall(Name-Domain,
            ( table_column(Table, _, Attribute, Column, _),
              attribute_name(Attribute, Name),
              measure_domain(Rows, Column, Domain) ),
            Pairs).

measure_domain(Rows, Column, Domain) :-
    Column = column(_, _, Codes, Kind),
    known_rows(Column, Rows, Known),
    (   Kind = nominal(_, _)
    ->  count_distinct_codes(Codes, Known, Count),
        Domain = nominal(Count)
    ;   Kind = numeric(ValueTable, FirstOccurrences, _),
        max_threshold_count(MaxCount),
        bits_and_count(FirstOccurrences, Known, MinCount),      % a bound that visits no value
        (   ( MinCount >= MaxCount ; value_count(ValueTable, MinCount) )
        ->  Count is min(MinCount, MaxCount)
        ;   count_distinct_codes(Codes, Known, MaxCount, Count)
        ),
        Domain = ordered(Count)
    ).

%!  count_weak_splits(+Sample, +Test, +Gain:number, +Settings0:dict, -Settings:dict) is det.
%   Settings has the number of consecutive weak splits that end with Test, which has this Gain.
count_weak_splits(Sample, Test, Gain, Settings0, Settings) :-
    _{domains: Domains, criterion: Criterion, weak_split_count: Count0} :< Settings0,
    arg(1, Test, Index),
    arg(Index, Domains, Domain),
    functor(Domains, _, AttributeCount),
    (   Test = is_missing(_) -> Form = is_missing
    ;   Test = missing_to(_, groups(_, [Codes|_]), _) -> Form = subset(Codes)
    ;   Form = threshold
    ),
    sample_counts(Sample, Counts),
    pairs_values(Counts, Weights),
    compute_penalty(AttributeCount, Domain, Form, Weights, Penalty),
    gain_per_nat(Criterion, Sample, Unit),
    (   Gain > Penalty*Unit -> Count = 0 ; Count is Count0 + 1 ),
    put_dict(weak_split_count, Settings0, Count, Settings).

%!  create_information_bound(+Table, -IsUnprofitable:callable) is det.
%   If call(IsUnprofitable, Sample) succeeds, prune_by_information/4 keeps no split of Sample.
create_information_bound(Table, pydt_information_criterion:IsUnprofitable) :-
    table_columns(Table, Columns),
    length(Columns, AttributeCount),
    table_rows(Table, Rows),
    foldl(lower_value_count(Rows), Columns, inf, MinValueCount),
    IsUnprofitable = has_entropy_below_penalty(AttributeCount, ordered(MinValueCount)).

% No test on the columns so far has a lower penalty than a threshold among Count values.
lower_value_count(Rows, Column, Count0, Count) :-
    (   Column = column(_, all, _, numeric(_, _, _))
    ->  measure_domain(Rows, Column, ordered(ValueCount)),
        Count is min(Count0, ValueCount)
    ;   Count = 2
    ).

has_entropy_below_penalty(AttributeCount, Domain, Sample) :-
    AttributeCount > 0,
    sample_counts(Sample, Counts),
    pairs_values(Counts, Weights),
    compute_penalty(AttributeCount, Domain, threshold, Weights, Penalty),
    sample_impurity(entropy, Sample, Entropy),
    Entropy < Penalty.

%!  prune_by_information(+Table, +Settings:dict, +CountTree0, -CountTree) is det.
%   CountTree is the pruning of CountTree0 with the least sum of entropy and penalties. That is so
%   for any criterion, since the penalties are in nats.
prune_by_information(Table, Settings, Tree0, Tree) :-
    list_domains(Table, Pairs),
    length(Pairs, AttributeCount),
    list_to_assoc(Pairs, Domains),
    table_schema(Table, Schema),
    prune_by_penalty(Schema, Settings.put(criterion, entropy),
                     compute_node_penalty(AttributeCount, Domains), Tree0, Tree).

compute_node_penalty(AttributeCount, Domains, node(Name, Weights, [Outcome-_|_]), Penalty) :-
    get_assoc(Name, Domains, Domain),
    known_outcome(Outcome, Known),
    (   Known == is_missing -> Form = is_missing
    ;   Domain = nominal(_) -> outcome_values(Known, Values), Form = subset(Values)
    ;   Form = threshold
    ),
    compute_penalty(AttributeCount, Domain, Form, Weights, Penalty).

% Penalty is for a test of this Form on an attribute with this Domain, at a node of class Weights.
compute_penalty(AttributeCount, Domain, Form, Weights, Penalty) :-
    include(<(0), Weights, Present),
    length(Present, ClassCount),
    sum_list(Present, Weight),
    compute_test_length(Form, Domain, Weight, Length),
    Penalty is (ClassCount - 1)/2.0 + log(AttributeCount) + Length.

%!  compute_test_length(+Form, +Domain, +Weight:number, -Length:number) is det.
%   Length is the log of the number of tests like Form: of thresholds, or of subsets of that size.
compute_test_length(is_missing, _, _, 0).
compute_test_length(threshold, ordered(ValueCount), Weight, Length) :-
    Length is log(max(1, min(ValueCount, Weight) - 1)).
compute_test_length(subset(Listed), nominal(ValueCount), _, Length) :-
    length(Listed, Count),
    OtherCount is ValueCount - Count,
    LogSubsets is lgamma(ValueCount + 1) - lgamma(Count + 1) - lgamma(OtherCount + 1),
    (   Count =:= OtherCount    % a subset and its complement are one test
    ->  Length is LogSubsets - log(2)
    ;   Length = LogSubsets
    ).
