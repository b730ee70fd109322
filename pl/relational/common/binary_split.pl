:- module(pydt_binary_split,
          [ gain_tolerance/1, penalty_weight/2, create_scorer/3, score_coverage/4,
            find_aggregate_threshold/5, partition_by_coverage/5
          ]).
:- set_module(base(pydt_prelude)).
:- set_prolog_flag(optimise, true).
:- use_module('../../data/sample').
:- use_module('../../criterion/column_scan', [boundary_codes/5, count_thresholds/5]).
:- use_module('../../criterion/criterion').

/** <module> Scoring and applying a split into the rows that a query covers and the rest */

%!  gain_tolerance(-Tolerance:float) is det.
%   Gains that differ by less than Tolerance are equal.
gain_tolerance(1.0e-6).

%!  penalty_weight(+Settings:dict, -Weight:number) is det.
%   Among many tests some gain by chance, so a test's gain is reduced by Weight for each nat of its
%   description length, as a threshold's is in C4.5. Without mdl_correction that only breaks ties.
penalty_weight(Settings, Weight) :-
    (   get_dict(mdl_correction, Settings, true) -> Weight = 1 ; Weight = 1.0e-4 ).

%!  create_scorer(+Settings:dict, +Sample, -Scorer) is det.
%   Scorer scores the splits of Sample by the criterion and min_leaf of Settings.
create_scorer(Settings, Sample, scorer(Criterion, Sample, MinLeaf, Search)) :-
    _{criterion: Criterion, min_leaf: MinLeaf} :< Settings,
    sample_weight(Sample, Weight),
    gain_tolerance(Tolerance),
    create_threshold_search(Criterion, Sample, Weight, MinLeaf, Tolerance, Search).

%!  score_coverage(+Scorer, +Covered, -Gain:float, -SplitInfo:float) is semidet.
%   Scores the split into the Covered rows and the rest. Fails if either weighs less than min_leaf.
score_coverage(scorer(Criterion, Sample, MinLeaf, _), Covered, Gain, SplitInfo) :-
    score_binary_split(Criterion, Sample, Covered, MinLeaf, Gain, SplitInfo).

%!  find_aggregate_threshold(+Scorer, +Codes, -LowCode:integer, -Gain, -Penalty) is semidet.
%   The best threshold on Codes is just above LowCode. Penalty is one nat plus the log of the number
%   of thresholds. Fails if it separates only the code 0, which needs no threshold.
find_aggregate_threshold(scorer(_, Sample, MinLeaf, Search), Codes, LowCode, Gain, Penalty) :-
    find_threshold(Search, Codes, 0, none, threshold(Gain, _, Boundary), Min-Max),
    sample_rows(Sample, Rows),
    boundary_codes(Codes, Rows, Boundary, LowCode, _),
    LowCode > 0,
    (   Min =:= Max -> Count = Max ; count_thresholds(Codes, 0, Sample, MinLeaf, Count) ),
    Penalty is 1 + log(Count).

%!  partition_by_coverage(+Sample, +Covered, +YesState, +NoState, -Branches:list) is det.
%   Branches are `yes`, for the Covered rows of Sample, and `no`. An empty branch is omitted.
partition_by_coverage(Sample, Covered, YesState, NoState, Branches) :-
    sample_rows(Sample, Rows),
    bits_xor(Rows, Covered, Uncovered),
    convlist(create_nonempty_branch(Sample),
             [branch(yes, Covered, YesState), branch(no, Uncovered, NoState)], Branches).

create_nonempty_branch(Sample, branch(Key, Rows, State), branch(Key, Subsample, State)) :-
    Rows \== 0,
    subsample(Sample, Rows, Subsample).
