:- module(pydt_column_sampling,
          [ create_sampling_state/4, restrict_state/4, find_candidates/5, compute_exact_penalty/3,
            candidate_test/3, partition_sample/4
          ]).
:- set_module(base(pydt_prelude)).
:- set_prolog_flag(optimise, true).
:- use_module('../util/random').
:- reexport(column_splitter, [is_raisable/3]).

/** <module> A splitter that samples the columns, to make trees differ

It delegates to column_splitter.pl; splitter.pl specifies the predicates of a splitter. Its state is
sampling(Method, Seed, Columns), where Method is one of:

  - per_node(Count): each node searches its own sample of Count of the columns that may still split
    it. If none of them has a candidate, it searches a further sample, and so on.
  - per_level: the nodes of a level share a sample of about a third of the columns. A node that
    they cannot split is a leaf, which keeps the paths short enough for rules.
*/

%!  create_sampling_state(+Method, +Seed:nonneg, +Columns:list, -State) is det.
%   State is for the root of a tree. The Seed of per_level must be positive.
create_sampling_state(Method, Seed0, Columns, sampling(Method, Seed, Columns)) :-
    derive_branch_seed(Method, Seed0, 0, Seed).

% per_level uses the Park-Miller generator.
derive_branch_seed(per_node(_), Seed0, BranchIndex, Seed) :-
    derive_seed(Seed0, BranchIndex, Seed).
derive_branch_seed(per_level, Seed0, _, Seed) :-
    Seed is Seed0*48271 mod 0x7fffffff.

%!  find_candidates(+Sample, +Settings:dict, +State0, -Candidates:list, -State) is det.
%   Candidates are on the columns that the seed selects. State keeps the other columns too.
find_candidates(Sample, Settings, sampling(Method, Seed, Columns0), Candidates,
                sampling(Method, Seed, Columns)) :-
    search_columns(Method, Seed, Sample-Settings, Columns0, Candidates, Columns).

search_columns(per_node(Count), Seed, Sample-Settings, Columns0, Candidates, Columns) :-
    random_partition(Seed, Count, Columns0, Sampled0, Skipped0),
    pydt_column_splitter:find_candidates(Sample, Settings, Sampled0, Found, Sampled),
    (   Found == [], Skipped0 \== []
    ->  derive_seed(Seed, -1, NextSeed),
        search_columns(per_node(Count), NextSeed, Sample-Settings, Skipped0, Candidates, Skipped)
    ;   Candidates = Found,
        Skipped = Skipped0
    ),
    append(Sampled, Skipped, Columns).
search_columns(per_level, Seed, Sample-Settings, Columns0, Candidates, Columns) :-
    partition(is_sampled_column(Seed), Columns0, Sampled0, Skipped),
    pydt_column_splitter:find_candidates(Sample, Settings, Sampled0, Candidates, Sampled),
    append(Sampled, Skipped, Unsorted),
    sort(1, @<, Unsorted, Columns).

% True for about a third of the columns, by a hash of Seed and the column's index.
is_sampled_column(Seed, column(Index, _, _, _)) :-
    powm(Seed + Index, 5, 0x7fffffff) mod 3 =:= 0.

%!  partition_sample(+Test, +Sample, +State, -Branches:list) is det.
%   The Branches get new seeds, so that they sample other columns.
partition_sample(Test, Sample, sampling(Method, Seed, Columns), Branches) :-
    pydt_column_splitter:partition_sample(Test, Sample, Columns, Branches0),
    seed_branches(Branches0, Method, Seed, 0, Branches).

seed_branches([], _, _, _, []).
seed_branches([branch(Key, Sample, Columns)|Branches0], Method, Seed0, Index,
              [branch(Key, Sample, sampling(Method, Seed, Columns))|Branches]) :-
    derive_branch_seed(Method, Seed0, Index, Seed),
    NextIndex is Index + 1,
    seed_branches(Branches0, Method, Seed0, NextIndex, Branches).

%!  restrict_state(+Sample0, +State0, -Sample, -State) is det.
restrict_state(Sample0, sampling(Method, Seed, Columns0), Sample,
               sampling(Method, Seed, Columns)) :-
    pydt_column_splitter:restrict_state(Sample0, Columns0, Sample, Columns).

%!  compute_exact_penalty(+State, +Candidate0, -Candidate) is det.
compute_exact_penalty(sampling(_, _, Columns), Candidate0, Candidate) :-
    pydt_column_splitter:compute_exact_penalty(Columns, Candidate0, Candidate).

%!  candidate_test(+State, +Candidate, -Test) is det.
candidate_test(sampling(_, _, Columns), Candidate, Test) :-
    pydt_column_splitter:candidate_test(Columns, Candidate, Test).
