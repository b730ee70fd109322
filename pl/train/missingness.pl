:- module(pydt_missingness, [find_informative_missing/2]).
:- set_module(base(pydt_prelude)).
:- use_module('../data/table').

/** <module> Finding a column whose missingness predicts the target

Suppose that cells are missing at random, and a class has the rate P in the table. The chance that
its rate is Q or further from P in N given rows is at most exp(-N*KL(Q, P)), where KL is the
Kullback-Leibler divergence. This Chernoff-Hoeffding bound holds for any N, where a chi-squared test
needs large counts. It is applied to rows, whatever their weights.
*/

significance_level(0.001).      % for a whole table: it is divided among the columns and classes
min_explained_entropy(0.015).   % a weaker effect is significant in a large table, but of no use

%!  find_informative_missing(+Table, -Fact) is semidet.
%   Fact is informative_missing(Name, Class, MissingRate, KnownRate) for the column whose
%   missingness explains most of the entropy of the target. Class has MissingRate of the weight of
%   the rows where it is missing, and the lower KnownRate of the others.
find_informative_missing(Table, informative_missing(Name, Class, MissingRate, KnownRate)) :-
    table_rows(Table, Rows),
    findall(Name0-Known,
            ( table_column(Table, _, Attribute, Column, _),
              known_rows(Column, Rows, Known), Known \== Rows, Known \== 0,
              attribute_name(Attribute, Name0) ),
            Columns),
    Columns \== [],
    table_classes(Table, ClassRows),
    maplist(length, [Columns, ClassRows], [ColumnCount, ClassCount]),
    significance_level(Level),
    MinEvidence is log(2*ColumnCount*ClassCount/Level),
    table_sample(Table, Weighted),
    weighted_sample(Rows, ClassRows, unit, Unweighted),
    aggregate_all(max(Explained, Name0-Effect),
                  ( member(Name0-Known, Columns),
                    measure_effect(Weighted, Known, Explained, Effect),
                    min_explained_entropy(MinExplained), Explained >= MinExplained,
                    Effect = effect(Index0, _, _),
                    measure_evidence(Unweighted, Known, Index0, Evidence), Evidence > MinEvidence ),
                  max(_, Name-effect(Index, MissingRate, KnownRate))),
    table_schema(Table, Schema),
    schema_classes(Schema, Classes),
    nth0(Index, Classes, Class).

% Explained is the information gain of "is missing" over the entropy of Sample. The Effect is on the
% class whose rate is raised most.
measure_effect(Sample, Known, Explained, effect(Index, MissingRate, KnownRate)) :-
    compute_class_rates(Sample, Known, MissingWeight-KnownWeight, Rates),
    Rates = [_, _|_],
    aggregate_all(sum(-P*log(P)), member(_-rates(P, _, _), Rates), Entropy),
    foldl(add_information(MissingWeight-KnownWeight), Rates, 0, Information),
    Explained is Information/(MissingWeight + KnownWeight)/Entropy,
    aggregate_all(max(Rise, Class-(Q-R)), ( member(Class-rates(_, Q, R), Rates), Rise is Q - R ),
                  max(_, Index-(MissingRate-KnownRate))).

add_information(MissingWeight-KnownWeight, _-rates(Rate, MissingRate, KnownRate), Sum0, Sum) :-
    maplist(compute_divergence_term(Rate), [MissingRate, KnownRate], [MissingTerm, KnownTerm]),
    Sum is Sum0 + MissingWeight*MissingTerm + KnownWeight*KnownTerm.

% exp(-Evidence) is the bound for the class at Index, on the missing rows or on the others.
measure_evidence(Sample, Known, Index, Evidence) :-
    compute_class_rates(Sample, Known, MissingCount-KnownCount, Rates),
    memberchk(Index-rates(Rate, MissingRate, KnownRate), Rates),
    maplist(compute_divergence(Rate), [MissingRate, KnownRate], [MissingTerm, KnownTerm]),
    Evidence is max(MissingCount*MissingTerm, KnownCount*KnownTerm).

% Rates has ClassIndex-rates(Rate, MissingRate, KnownRate): in Sample, outside Known and inside it.
compute_class_rates(Sample, Known, MissingWeight-KnownWeight, Rates) :-
    sample_rows(Sample, Rows),
    bits_xor(Rows, Known, Missing),
    maplist(subsample(Sample), [Missing, Known], [MissingSample, KnownSample]),
    maplist(sample_weight, [MissingSample, KnownSample], [MissingWeight, KnownWeight]),
    sample_counts(Sample, Counts),
    findall(Index-rates(Rate, MissingRate, KnownRate),
            ( member(Index-_, Counts),
              maplist(compute_class_rate(Index), [Sample, MissingSample, KnownSample],
                      [Rate, MissingRate, KnownRate]) ),
            Rates).

compute_class_rate(Index, Sample, Rate) :-
    sample_counts(Sample, Counts),
    sample_weight(Sample, Total),
    (   memberchk(Index-Weight, Counts) -> Rate is Weight/float(Total) ; Rate = 0.0 ).

% Divergence is KL(Q, P) for two outcomes, in nats.
compute_divergence(P, Q, Divergence) :-
    compute_divergence_term(P, Q, Term),
    compute_divergence_term(1 - P, 1 - Q, ComplementTerm),
    Divergence is Term + ComplementTerm.

compute_divergence_term(P, Q, Term) :-
    (   Q > 0 -> Term is Q*log(Q/P) ; Term = 0 ).
