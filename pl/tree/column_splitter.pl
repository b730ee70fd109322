:- module(pydt_column_splitter,
          [ restrict_state/4, find_candidates/5, compute_exact_penalty/3, candidate_test/3,
            is_raisable/3
          ]).
:- set_module(base(pydt_inline)).
:- set_prolog_flag(optimise, true).
:- use_module('../util/worker_pool').
:- use_module('../data/column').
:- use_module(column_candidates).
:- use_module(numeric_split).
:- reexport(partition, [partition_sample/4]).
:- autoload(column_screening, [screen_columns/6]).
:- autoload(missing_branch, [route_missing_to_largest/4]).
:- autoload(subset_split, [subset_test/2]).

/** <module> The splitter for tests on the columns of a table

splitter.pl describes the exports, and partition.pl the tests. The state is the list of columns that
can still split the rows, which gets shorter and more compact on the way down.
*/

pydt_inline:macro(min_column_fork_weight, 500).
pydt_inline:macro(min_column_fork_count, 4).
pydt_inline:macro(numeric_rows_per_use, 30).    % in place of the minority weight

%!  restrict_state(+Sample0, +Columns0, -Sample, -Columns) is det.
%   Compacts the rows if the subtree, whose size grows with its minority weight, repays that.
restrict_state(Sample0, Columns0, Sample, Columns) :-
    Sample0 = sample(_, Weight, _),
    (   is_numeric_sample(Sample0)
    ->  UseCount is Weight/numeric_rows_per_use
    ;   sample_counts(Sample0, Counts),
        minority_weight(Weight, Counts, UseCount)
    ),
    compact_if_sparse(UseCount, Sample0, Columns0, Sample, Columns).

%!  is_raisable(+Test, +Key, +Subtree) is det.
%   A test on a column has the same meaning anywhere in a tree.
is_raisable(_, _, _).

%!  find_candidates(+Sample, +Settings:dict, +Columns0, -Candidates:list, -Columns) is det.
find_candidates(Sample, Settings, Columns0, Candidates, Columns) :-
    (   is_numeric_sample(Sample)
    ->  screen_columns(pydt_column_splitter:share_columns, Sample, Settings, Columns0, Candidates,
                       Columns)
    ;   share_columns(Sample, Settings, Columns0, Candidates, Columns)
    ).

% Near the root there are no subtrees yet for other threads to grow, so they score columns. Those
% columns are passed down unchanged, since reduced ones would return as copies and fill the stack.
share_columns(Sample, Settings, Columns0, Candidates, Columns) :-
    Sample = sample(_, Weight, _),
    (   Weight > min_column_fork_weight,
        get_dict(worker_pool, Settings, Pool),
        has_idle_worker(Pool),
        length(Columns0, ColumnCount),
        ColumnCount >= min_column_fork_count
    ->  LocalCount is ColumnCount // 2,
        length(Local0, LocalCount),
        append(Local0, Forked, Columns0),
        fork_join(Pool,
                  share_columns(Sample, Settings, Local0, LocalCandidates, Local),
                  share_columns(Sample, Settings, Forked, ForkedCandidates, _),
                  ForkedCandidates),
        append(LocalCandidates, ForkedCandidates, Candidates),
        append(Local, Forked, Columns)
    ;   score_columns(Sample, Settings, Columns0, Candidates, Columns)
    ).

%!  compute_exact_penalty(+Columns, +Candidate0, -Candidate) is det.
compute_exact_penalty(_, Candidate0, Candidate) :-
    compute_threshold_penalty(Candidate0, Candidate).

%!  candidate_test(+Columns, +Candidate, -Test) is det.
candidate_test(Columns, candidate(_, _, _, _, Proposal), Test) :-
    proposal_test(Proposal, Columns, Test).

proposal_test(Proposal, _, Test), Proposal = boundary(_, _, _, _) => threshold_test(Proposal, Test).
proposal_test(Proposal, _, Test), Proposal = subset(_, _, _) => subset_test(Proposal, Test).
proposal_test(complete(Sample, Multiway), Columns, Test) =>
    route_missing_to_largest(Multiway, Sample, Columns, Test).
proposal_test(Proposal, _, Test) => Test = Proposal.
