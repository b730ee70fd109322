:- module(pydt_join_splitter, [create_join_search/4]).
:- public initial_state/3, describe_test/5, feature_source/3, query_coverage/4, restrict_state/4,
          find_candidates/5, compute_exact_penalty/3, candidate_test/3, partition_sample/4,
          is_raisable/3.
:- set_module(base(pydt_prelude)).
:- use_module('../../data/bit_planes').
:- use_module('../../data/sample').
:- use_module('../../data/schema').
:- use_module('../../model/condition', [intersect_conditions/3]).
:- use_module('../../criterion/criterion').
:- use_module('../../tree/column_splitter', []).
:- use_module('../../tree/split_selection', [candidate_proposal/2, create_candidate/5]).
:- use_module('../../tree/training_node', [training_node_test/2]).
:- use_module('../common/binary_split').
:- use_module(relation).
:- use_module(join_search).
:- use_module(join_text).

/** <module> The splitter that adds semijoins with related tables to the tests on columns

splitter.pl and relational_learner.pl describe the public predicates.

    context(RowCount, Links, Relations)
    state(RowCount, Columns, Relations, Scopes)
    semijoin(Scope, rows(Path, Conditions, MinCount))

Each related table has a link(Path, Key = ParentKey, Attributes) and a relation (see relation.pl). A
query, rows/3, covers the examples that have at least MinCount rows there that meet all Conditions.
On a yes branch such a row exists, and Scopes has Path-Conditions for each. A test's Scope is one of
these, if it adds conditions on that row or its child rows, or `none`. Examples are not renumbered
on the way down the tree, since only compacting the related tables saves much time.
*/

%!  create_join_search(+RowCount, +Links:list, +EncodedRelations:list, -Search) is det.
%   Search (see relational_learner.pl) is for EncodedRelations, as create_relation/3 takes them.
create_join_search(RowCount, Links, Encoded,
                   search(pydt_join_splitter, context(RowCount, Links, Relations))) :-
    maplist(create_relation(RowCount), Encoded, Relations).

query_coverage(context(RowCount, _, Relations), Query, Rows, Covered) :-
    find_covered_examples(Relations, Query, Integer),
    integer_bits(RowCount, Integer, Examples),
    bits_and(Rows, Examples, Covered).

initial_state(context(RowCount, _, Relations), Columns0, state(RowCount, Columns, Relations, [])) :-
    all_bits(RowCount, AllRows),
    maplist(add_value_groups(AllRows), Columns0, Columns).

% Without a row set for each value, a column of many values renumbers the examples as it splits.
add_value_groups(AllRows, column(Index, Known, Codes, Kind0), column(Index, Known, Codes, Kind)) :-
    (   Kind0 = nominal(Count, many)
    ->  (   Known == all -> Rows = AllRows ; Rows = Known ),
        rows_by_code(Codes, Rows, Groups),
        Kind = nominal(Count, Groups)
    ;   Kind = Kind0
    ).

describe_test(context(_, Links, _), _, semijoin(_, Query), Labels, Query) :-
    join_branch_labels(Links, Query, Labels).

feature_source(context(_, Links0, _), Queries, tables(Links)) :-
    maplist(redact_link(Queries), Links0, Links).

% A model records a related table's columns, but not the values of one that no query tests.
redact_link(Queries, link(Path, Keys, Attributes0), link(Path, Keys, Attributes)) :-
    last(Path, Table),
    findall(Name,
            ( member(rows(_, Conditions, _), Queries), member(column(Table, Name)-_, Conditions) ),
            TestedNames),
    redact_unused_values(TestedNames, Attributes0, Attributes).

% Compacts the related tables to the examples of Sample, which keep their indices.
restrict_state(Sample, state(RowCount, Columns, Relations0, Scopes),
               Sample, state(RowCount, Columns, Relations, Scopes)) :-
    sample_rows(Sample, Rows),
    maplist(restrict_relation(Rows), Relations0, Relations).

% Candidates has those on the columns, and then the best on each related table.
find_candidates(Sample, Settings, state(RowCount, Columns0, Relations, Scopes), Candidates,
                state(RowCount, Columns, Relations, Scopes)) :-
    pydt_column_splitter:find_candidates(Sample, Settings, Columns0, ColumnCandidates, Columns),
    % Before the search, which may fail or backtrack, so that they stay cached.
    maplist(get_start_conditions, Relations, _),
    convlist(find_join_candidate(Sample, Settings, Scopes), Relations, JoinCandidates),
    append(ColumnCandidates, JoinCandidates, Candidates).

% Candidate is the best semijoin with Relation in any applicable scope. Fails if none has a gain.
find_join_candidate(Sample0, Settings, Scopes, Relation, Candidate) :-
    get_dict(path, Relation, Path),
    map_sample_rows(examples_sentinels(Relation), Sample0, Sample),
    findall(NetGain-(Penalty-semijoin(Scope, rows(Path, Conditions, MinCount))),
            ( applicable_scope(Scopes, Path, Scope, ScopeConditions),
              find_best_query(Relation, Sample, Settings, ScopeConditions,
                              scored(NetGain, Penalty, NewConditions, MinCount)),
              foldl(intersect_conditions, NewConditions, ScopeConditions, Conditions) ),
            Tests),
    sort(1, @>=, Tests, [_-(Penalty-Test)|_]),
    Test = semijoin(_, rows(_, Conditions, MinCount)),
    find_covered_sentinels(Relation, Conditions, MinCount, Covered),
    score_binary_split(Settings.criterion, Sample, Covered, 0, Gain, SplitInfo),
    create_candidate(Gain, SplitInfo, Penalty, Test, Candidate).

% Enumerates `none`, and each of Scopes that has Conditions on the table Path or on an ancestor.
applicable_scope(_, _, none, []).
applicable_scope(Scopes, Path, ScopePath-Conditions, Conditions) :-
    member(ScopePath-Conditions, Scopes),
    Conditions \== [],
    prefix(ScopePath, Path).

compute_exact_penalty(state(_, Columns, _, _), Candidate0, Candidate) :-
    (   candidate_proposal(Candidate0, semijoin(_, _))
    ->  Candidate = Candidate0
    ;   pydt_column_splitter:compute_exact_penalty(Columns, Candidate0, Candidate)
    ).

candidate_test(state(_, Columns, _, _), Candidate, Test) :-
    (   candidate_proposal(Candidate, semijoin(Scope, Query))
    ->  Test = semijoin(Scope, Query)
    ;   pydt_column_splitter:candidate_test(Columns, Candidate, Test)
    ).

% The yes branch of a semijoin with MinCount 1 opens a scope, which replaces the one it refines.
partition_sample(Test, Sample, State, Branches) :-
    State = state(RowCount, Columns, Relations, Scopes0),
    (   Test = semijoin(Scope, Query)
    ->  sample_rows(Sample, Rows),
        query_coverage(context(RowCount, _, Relations), Query, Rows, Covered),
        (   Query = rows(Path, Conditions, 1)
        ->  subtract(Scopes0, [Scope], Others),
            Scopes = [Path-Conditions|Others]
        ;   Scopes = Scopes0
        ),
        YesState = state(RowCount, Columns, Relations, Scopes),
        partition_by_coverage(Sample, Covered, YesState, State, Branches)
    ;   pydt_column_splitter:partition_sample(Test, Sample, Columns, ColumnBranches),
        maplist(wrap_column_state(State), ColumnBranches, Branches)
    ).

wrap_column_state(state(RowCount, _, Relations, Scopes), branch(Key, Sample, Columns),
                  branch(Key, Sample, state(RowCount, Columns, Relations, Scopes))).

% No test in Subtree is in the scope that Test opens.
is_raisable(Test, Key, Subtree) :-
    \+ ( Key == yes,
         Test = semijoin(_, rows(Path, Conditions, 1)),
         training_node_test(Subtree, semijoin(Path-Conditions, _)) ).
