:- module(pydt_score_table,
          [ create_score_table/3, sample_class_weights/3, merge_score_tables/2, round_score_table/2,
            round_output/2, sum_class_weights/2, sum_vectors/2
          ]).
:- set_module(base(pydt_prelude)).
:- set_prolog_flag(optimise, true).
:- use_module('../data/table').

/** <module> Score tables: predictions reduced to what a metric needs

A score table is a list of Output-ClassWeights. Each entry stands for rows that share the
probabilities in Output, and has their weight in each actual class, in schema order. A tree has few
distinct outputs, so a metric takes time in proportion to its leaves and not to the rows. An Output
may occur in several entries: appending the score tables of folds pools their predictions.

For a numeric target, each row has an entry [Prediction]-(Actual-Weight). The predicates of this
module are for classes.
*/

%!  create_score_table(+Table, +Groups:list(pair), -Scores:list(pair)) is det.
%   Scores has Output-ClassWeights for each Output-Rows of Groups. Rows must be selected in Table.
create_score_table(Table, Groups, Scores) :-
    table_schema(Table, Schema),
    schema_classes(Schema, Classes),
    table_sample(Table, Sample),
    findall(Weights,
            ( member(_-Rows, Groups),
              subsample(Sample, Rows, Subsample),
              sample_class_weights(Classes, Subsample, Weights) ),
            ClassWeights),
    pairs_keys(Groups, Outputs),
    pairs_keys_values(Scores, Outputs, ClassWeights).

%!  sample_class_weights(+Classes:list, +Sample, -Weights:list(number)) is det.
%   Weights has the weight in Sample of each of the Classes of its table.
sample_class_weights(Classes, Sample, Weights) :-
    sample_counts(Sample, Counts),
    expand_counts(Classes, 0, Counts, Weights).

% Weights has an element for each of the Classes, from Index on. Counts omits the zeros.
expand_counts([], _, _, []).
expand_counts([_|Classes], Index, Counts0, [Weight|Weights]) :-
    (   Counts0 = [Index-Weight|Counts] -> true ; Weight = 0, Counts = Counts0 ),
    Next is Index + 1,
    expand_counts(Classes, Next, Counts, Weights).

%!  merge_score_tables(+ScoreTables:list(list(pair)), -Scores:list(pair)) is det.
%   Scores pools the ScoreTables, with one entry for each distinct key, in the standard order.
merge_score_tables(ScoreTables, Scores) :-
    append(ScoreTables, Entries),
    keysort(Entries, Sorted),
    group_pairs_by_key(Sorted, Groups),
    maplist(sum_entries, Groups, Scores).

sum_entries(Key-Vectors, Key-Sums) :-
    sum_vectors(Vectors, Sums).

%!  round_score_table(+Scores:list(pair), -Rounded:list(pair)) is det.
%   Rounded is Scores with round_output/2 applied to each output.
round_score_table(Scores, Rounded) :-
    pairs_keys_values(Scores, Outputs, ClassWeights),
    maplist(round_output, Outputs, RoundedOutputs),
    pairs_keys_values(Rounded, RoundedOutputs, ClassWeights).

%!  round_output(+Output:list(float), -Rounded:list(float)) is det.
%   Rounded has the probabilities that an evaluation reports. They have 12 decimals, as in the CSV
%   of predictions, so that two which differ only by floating-point error are tied. A label must be
%   decided from Output, since costs can magnify the difference.
round_output([], []).
round_output([Probability|Output], [Rounded|RoundedOutput]) :-
    % Adding 2^52 rounds a float to an integer, half to even as in NumPy; round/1 does not.
    Rounded is (Probability*1.0e12 + 2.0**52 - 2.0**52)/1.0e12,
    round_output(Output, RoundedOutput).

%!  sum_class_weights(+Scores:list(pair), -ClassWeights:list(number)) is det.
%   ClassWeights has the total weight of each actual class in Scores, which must not be empty.
sum_class_weights(Scores, ClassWeights) :-
    pairs_values(Scores, Vectors),
    sum_vectors(Vectors, ClassWeights).

%!  sum_vectors(+Vectors:list(list(number)), -Sums:list(number)) is det.
%   Sums is the element-wise sum of one or more Vectors.
sum_vectors([First|Others], Sums) :-
    foldl(add_vectors, Others, First, Sums).

add_vectors([], [], []).
add_vectors([A|As], [B|Bs], [Sum|Sums]) :-
    Sum is A + B,
    add_vectors(As, Bs, Sums).
