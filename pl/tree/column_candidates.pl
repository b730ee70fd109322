:- module(pydt_column_candidates, [score_columns/5]).
:- set_module(base(pydt_inline)).
:- set_prolog_flag(optimise, true).
:- use_module('../data/column').
:- use_module('../criterion/criterion').
:- use_module(numeric_split).
:- use_module(partition, [separate_missing_rows/4]).
:- use_module(split_selection, [create_candidate/5, candidate_gain/2, net_gain/3]).
:- autoload(missing_branch, [score_missing_branch/5]).
:- autoload(subset_split, [score_subset_split/6]).

/** <module> The candidate splits on each column at a node

A column has at most one candidate on its values. With missing(branch), a column that has both known
and missing values at the node also has the candidate is_missing/1. A proposal is a test, or is
completed only if it wins: see numeric_split.pl and subset_split.pl for theirs. The proposal
complete(Sample, Test) is a multiway Test that has yet to be given a branch for missing values.

    shared(Sample, Settings, Strategy, Needed, NominalContext, NumericContext)

Strategy is the setting `missing`. Needed is `all` the candidates, or only the `best`.
*/

pydt_inline:macro(many_values_per_row, 0.3).    % C4.5's limit, relative to the root's weight

%!  score_columns(+Sample, +Settings:dict, +Columns0:list, -Candidates:list, -Columns:list) is det.
%   Implements the splitter's find_candidates/5 on one thread. A test that gains less than any
%   setting `gain_cutoff` may be omitted.
score_columns(Sample, Settings, Columns0, Candidates, Columns) :-
    get_dict(missing, Settings, Strategy),
    (   needs_only_best_candidate(Settings) -> Needed = best ; Needed = all ),
    Shared = shared(Sample, Settings, Strategy, Needed, _, _),
    (   get_dict(gain_cutoff, Settings, MinGain) -> true ; MinGain = 0 ),
    collect_candidates(Columns0, Shared, MinGain, Candidates, Columns).

needs_only_best_candidate(Settings) :-
    get_dict(score, Settings, exact_gain),
    get_dict(observer, Settings, none),
    \+ get_dict(split_filter, Settings, _).

% The context for each kind of column is created when the first such column needs it. Scoring may
% fail only if it would at every descendant, so that dropping the column changes no tree. If only
% the best candidate is needed, each search must beat MinGain, the best of the earlier columns.
collect_candidates([], _, _, [], []).
collect_candidates([Column0|Columns0], Shared, MinGain0, Candidates, Columns) :-
    Column0 = column(_, KnownRows, _, Kind),
    Shared = shared(Sample, Settings, Strategy, Needed, Nominal, Numeric),
    (   Kind = nominal(_, _)
    ->  (   var(Nominal) -> create_nominal_context(Sample, Settings, Nominal) ; true )
    ;   var(Numeric)
    ->  create_numeric_context(Sample, Sample, Settings, Numeric)
    ;   true
    ),
    (   Strategy == branch, KnownRows \== all,
        separate_missing_rows(Column0, Sample, Known, Missing), Known \== 0, Missing \== 0
    ->  (   score_incomplete_column(Kind, Column0, Missing, Shared, MinGain0, Candidate, Column)
        ->  true
        ;   Candidate-Column = none-Column0
        ),
        score_missing_test(Column0, Missing, Sample, Settings, MissingCandidate),
        exclude(==(none), [Candidate, MissingCandidate], Found),
        append(Found, Tail, Candidates),
        Columns = [Column|ColumnsTail]
    ;   score_column(Kind, Column0, Shared, MinGain0, Candidate, Column)
    ->  (   Candidate == none -> Candidates = Tail ; Candidates = [Candidate|Tail] ),
        Columns = [Column|ColumnsTail]
    ;   Candidates = Tail,
        Columns = ColumnsTail
    ),
    (   Needed == best -> raise_min_gain(Candidates, MinGain0, MinGain) ; MinGain = MinGain0 ),
    collect_candidates(Columns0, Shared, MinGain, Tail, ColumnsTail).

% MinGain is the maximum of MinGain0 and the net gains in the open-ended list Candidates.
raise_min_gain(Candidates, MinGain0, MinGain) :-
    (   var(Candidates)
    ->  MinGain = MinGain0
    ;   Candidates = [Candidate|Tail],
        net_gain(Candidate, Gain, _),
        MinGain1 is max(MinGain0, Gain),
        raise_min_gain(Tail, MinGain1, MinGain)
    ).

create_nominal_context(Sample, Settings, nominal(Criterion, Context, Mode)) :-
    get_dict(criterion, Settings, Criterion),
    sample_impurity(Criterion, Sample, Impurity),
    get_dict(min_leaf, Settings, MinLeaf),
    MinWeight is MinLeaf - weight_tolerance,
    Context = context(Sample, Impurity, MinWeight),
    (   get_dict(binary, Settings, true)
    ->  Mode = subsets
    ;   get_dict(group_values, Settings, true)
    ->  Mode = groups
    ;   get_dict(root_weight, Settings, RootWeight),
        ManyValues is many_values_per_row*RootWeight - weight_tolerance,
        Mode = values(ManyValues)
    ).

% Candidate is the best split on Column0, or `none`. Column is what descendants need of Column0.
% With the strategy `branch`, the node's values are either all known or all missing.
score_column(nominal(_, _), Column0, shared(Sample, _, Strategy, _, Nominal, _), _, Candidate,
             Column) :-
    Nominal = nominal(Criterion, Context, Mode),
    (   Mode == subsets
    ->  score_subset_split(Criterion, Context, Column0, 0, Candidate, Column)
    ;   score_multiway_split(Mode, Criterion, Context, Column0, Candidate0, Column),
        (   Strategy == branch, Candidate0 = candidate(Gain, SplitInfo, Penalty, Cardinality, Test)
        ->  Candidate = candidate(Gain, SplitInfo, Penalty, Cardinality, complete(Sample, Test))
        ;   Candidate = Candidate0
        )
    ).
score_column(numeric(_, _, _), Column0, shared(Sample, Settings, Strategy, _, _, Numeric), MinGain,
             Candidate, Column) :-
    (   Column0 = column(_, KnownRows, _, _), KnownRows \== all,
        known_sample(Column0, Sample, Known), Known \== Sample
    ->  create_numeric_context(Known, Sample, Settings, Context)
    ;   Context = Numeric
    ),
    (   Strategy == branch -> Side = largest ; Side = fractional ),
    score_numeric_column(Column0, Context, Side, MinGain, Candidate, Column).

score_multiway_split(values(ManyValues), Criterion, Context, Column0, Candidate, Column) :-
    Column0 = column(Index, _, _, nominal(ValueCount, _)),
    score_value_split(Criterion, Context, Column0, Column, Gain, SplitInfo),
    (   ValueCount < ManyValues -> Cardinality = ordinary ; Cardinality = many_valued ),
    Candidate = candidate(Gain, SplitInfo, none, Cardinality, values(Index)).
score_multiway_split(groups, Criterion, Context, Column0, Candidate, Column) :-
    Column0 = column(Index, _, _, _),
    score_value_grouping(Criterion, Context, Column0, Column, Grouping),
    (   Grouping = grouping(Gain, SplitInfo, Penalty, CodeLists)
    ->  create_candidate(Gain, SplitInfo, Penalty, groups(Index, CodeLists), Candidate)
    ;   Candidate = none
    ).

% As score_column/6, where the rows in Missing have no value and must all take one branch.
score_incomplete_column(nominal(_, _), Column0, Missing, shared(_, _, _, _, Nominal, _), _,
                        Candidate, Column) :-
    Nominal = nominal(Criterion, Context, Mode),
    (   Mode == subsets
    ->  score_subset_split(Criterion, Context, Column0, Missing, Candidate, Column)
    ;   % A branch may reach min_leaf only with the missing rows, so that is checked afterwards.
        Context = context(Sample, Impurity, _),
        (   Mode == groups -> Relaxed = Context ; Relaxed = context(Sample, Impurity, 0) ),
        score_multiway_split(Mode, Criterion, Relaxed, Column0, KnownCandidate, Column),
        score_missing_branch(KnownCandidate, Criterion, Context, Column, Candidate)
    ).
score_incomplete_column(numeric(_, _, _), Column0, _, Shared, MinGain0, Candidate, Column) :-
    Shared = shared(sample(_, Weight, _), _, _, _, _, Context),
    score_numeric_column(Column0, Context, above, MinGain0, Above, Column),
    (   Above == none -> MinGain = MinGain0 ; candidate_gain(Above, MinGain) ),
    score_numeric_column(Column, Context, at_most, MinGain, AtMost, _),
    (   candidate_gain(AtMost, Gain),
        (   Above == none -> true ; Gain > MinGain + rounding_tolerance*Weight )
    ->  Candidate = AtMost
    ;   Candidate = Above
    ).

% Each column with missing values adds this test, so C4.5 would often split on a chance gain where
% no threshold covers its penalty. With `mdl_correction` it therefore costs one nat, as in AIC.
score_missing_test(column(Index, _, _, _), Missing, Sample, Settings, Candidate) :-
    _{criterion: Criterion, min_leaf: MinLeaf} :< Settings,
    (   score_binary_split(Criterion, Sample, Missing, MinLeaf, Gain, SplitInfo)
    ->  (   get_dict(mdl_correction, Settings, true)
        ->  gain_per_nat(Criterion, Sample, Penalty)
        ;   Penalty = none
        ),
        create_candidate(Gain, SplitInfo, Penalty, is_missing(Index), Candidate)
    ;   Candidate = none
    ).
