:- module(pydt_goal_splitter, [create_goal_search/4]).
:- public initial_state/3, describe_test/5, feature_source/3, query_coverage/4, restrict_state/4,
          find_candidates/5, compute_exact_penalty/3, candidate_test/3, partition_sample/4,
          is_raisable/3.
:- set_module(base(pydt_prelude)).
:- set_prolog_flag(optimise, true).
:- use_module('../../data/bit_planes').
:- use_module('../../data/value_table').
:- use_module('../../data/sample').
:- use_module('../../tree/split_selection', [candidate_proposal/2, create_candidate/5]).
:- use_module('../../tree/training_node', [training_node_test/2]).
:- use_module('../common/binary_split').
:- use_module(coverage).
:- use_module(prover).
:- use_module(scope).
:- use_module(refinement).
:- use_module(goal_text).

/** <module> The splitter whose tests are conjunctions of background goals, as in TILDE

splitter.pl and relational_learner.pl describe the public predicates, and scope.pl the tests.

    context(Bias, Head, HeadVariables, Examples)
    state(Context, Scope, Cache, StaleNames)

Examples has an argument for each row. Cache has Names-Coverages for the refinements whose input
variables have these Names. An entry is valid until a yes branch constrains one of those variables.
They are then in StaleNames, which is `all` at the root, and their refinements are proved again.
*/

% The user's program may have state that threads would not share.
:- multifile pydt_splitter:splitter_property/2.
pydt_splitter:splitter_property(pydt_goal_splitter, thread_unsafe).

%!  create_goal_search(+Bias, +Head:pair, +Facts:list, -Search) is det.
%   Search (see relational_learner.pl) is for the examples Facts. Head is Goal-TypedVariables.
create_goal_search(Bias, Head-Variables, Facts,
                   search(pydt_goal_splitter, context(Bias, Head, Variables, Examples))) :-
    Examples =.. [examples|Facts].

% Only the head's variables are in scope, and the cache is empty. Columns are never tested.
initial_state(Context, _, state(Context, scope(Variables, []), [], all)) :-
    Context = context(_, _, Variables, _).

feature_source(context(_, Head, _, _), _, goals(Head)).

describe_test(_, Tests, Test, Labels, Query) :-
    goal_branch_labels(Tests, Test, Labels),
    standalone_query(Test, Query).

query_coverage(context(bias(Module, _, _), Head, _, Examples), Query, Rows, Covered) :-
    compile_query(Module, Head-Query, Example-Goal),
    findall(Row, ( row_example(Examples, Rows, Row-Example), Goal ), RowList),
    compound_name_arity(Examples, _, RowCount),
    row_list_bits(RowCount, RowList, Covered).

% Enumerates each Row of the bit set Rows, with its Example.
row_example(Examples, Rows, Row-Example) :-
    bits_member(Row, Rows),
    succ(Row, Index),
    arg(Index, Examples, Example).

% Rows are never renumbered, so the cached coverages stay valid.
restrict_state(Sample, State, Sample, State).

compute_exact_penalty(_, Candidate, Candidate).

candidate_test(_, Candidate, Test) :-
    candidate_proposal(Candidate, Test).

% The only candidate is the test with the highest penalised gain. It is proved again before it is
% accepted, because a rule may have other solutions once its constants are bound.
find_candidates(Sample, Settings, State0, Candidates, state(Context, Scope, Cache, [])) :-
    State0 = state(Context, Scope, ValidEntries, _),
    prove_stale_refinements(State0, Sample, Settings, NewEntries),
    append(ValidEntries, NewEntries, Cache0),
    get_dict(min_leaf, Settings, MinLeaf),
    maplist(drop_small_coverages(Sample, MinLeaf), Cache0, Cache),
    create_scorer(Settings, Sample, Scorer),
    pairs_values(Cache, CoverageLists),
    foldl(foldl(score_conjunction(Scorer)), CoverageLists, Proposals, []),
    penalty_weight(Settings, PenaltyWeight),
    convlist(key_by_net_gain(PenaltyWeight), Proposals, Keyed),
    sort(1, @>=, Keyed, Ranked),
    (   member(_-Proposal, Ranked),
        create_test(Proposal, Sample, Scope, Test),
        test_coverage(Context, Test, Sample, Covered),
        score_coverage(Scorer, Covered, Gain, SplitInfo)
    ->  create_candidate(Gain, SplitInfo, none, Test, Candidate),
        Candidates = [Candidate]
    ;   Candidates = []
    ).

% Entries are the cache entries for the refinements that have a stale input variable.
prove_stale_refinements(state(_, _, _, []), _, _, Entries) =>
    Entries = [].
prove_stale_refinements(state(Context, Scope, _, StaleNames), Sample, Settings, Entries) =>
    _{literals: MaxLength, min_leaf: MinLeaf} :< Settings,
    Context = context(Bias, _, _, Examples),
    Scope = scope(Visible, _),
    findall(Names-Refinement,
            ( generate_refinement(Bias, MaxLength, Visible, StaleNames, Refinement),
              Refinement = refinement(Conjunction, _, _, Aggregates),
              variable_names(Conjunction-Aggregates, Unsorted),
              sort(Unsorted, Names) ),
            Pairs),
    keysort(Pairs, Sorted),
    group_pairs_by_key(Sorted, Groups),
    sample_rows(Sample, Rows),
    findall(Pair, row_example(Examples, Rows, Pair), RowExamples),
    maplist(prove_refinements(Context, Scope, RowExamples, MinLeaf), Groups, Entries).

% The bindings of the input variables Names are computed once, for all the Refinements.
prove_refinements(context(bias(Module, _, _), Head, _, Examples), Scope, RowExamples, MinLeaf,
                  Names-Refinements, Names-Coverages) :-
    connected_literals(Scope, Names, AncestorLiterals),
    maplist(named_variable, Names, Inputs),
    bind_named_vars(Head-AncestorLiterals-Inputs, Example-Literals-Values, _),
    compile_literals(Module, Literals, Goal),
    findall(Row-Values, ( member(Row-Example, RowExamples), Goal ), Unsorted),
    sort(Unsorted, Bindings),
    compound_name_arity(Examples, _, RowCount),
    maplist(compute_coverages(Inputs-Bindings, RowCount, MinLeaf), Refinements, Lists),
    append(Lists, Coverages).

% A conjunction that covers less than MinLeaf at this node does so at every descendant.
drop_small_coverages(Sample, MinLeaf, Names-Coverages0, Names-Coverages) :-
    include(has_min_weight(Sample, MinLeaf), Coverages0, Coverages).

has_min_weight(Sample, MinWeight, coverage(_, _, Rows, _)) :-
    weight_in_rows(Sample, Rows, Weight),
    Weight >= MinWeight.

% Emits proposal(Gain, Penalty, Conjunction, Threshold) for the conjunction alone, with Threshold
% `none`, and for the best threshold on each of its aggregate columns.
score_conjunction(Scorer, coverage(Conjunction, Penalty, Rows, Columns)) -->
    (   { Conjunction = conjunction([_|_], _), score_coverage(Scorer, Rows, Gain, _) }
    ->  [proposal(Gain, Penalty, Conjunction, none)]
    ;   []
    ),
    foldl(score_aggregate_column(Scorer, Conjunction, Penalty), Columns).

score_aggregate_column(Scorer, Conjunction, Penalty0, Column) -->
    (   { Column = aggregate_column(_, _, Codes),
          find_aggregate_threshold(Scorer, Codes, LowCode, Gain, ThresholdPenalty) }
    ->  { Penalty is Penalty0 + ThresholdPenalty },
        [proposal(Gain, Penalty, Conjunction, threshold(Column, LowCode))]
    ;   []
    ).

% Key is the penalised gain, if positive. It is rounded, so that the earlier mode wins a near tie.
key_by_net_gain(PenaltyWeight, proposal(Gain, Penalty, Conjunction, Threshold),
                Key-(Conjunction-Threshold)) :-
    gain_tolerance(Tolerance),
    Key is round((Gain - PenaltyWeight*Penalty)*(1/Tolerance)),
    Key > 0.

% Instantiates a Conjunction-Threshold: names its new variables, and sets its threshold's value.
create_test(Proposal, Sample, Scope, test(AncestorLiterals, Query, NewVariables)) :-
    copy_term(Proposal, conjunction(Literals, NewVariables)-Threshold),
    Scope = scope(Visible, _),
    name_new_variables(Visible, NewVariables),
    (   Threshold = threshold(aggregate_column(Function, ValueTable, Codes), LowCode)
    ->  sample_rows(Sample, Rows),
        rows_with_code_at_most(Codes, LowCode, Rows, Uncovered),
        bits_xor(Rows, Uncovered, Covered),
        min_code(Codes, Covered, HighCode),
        threshold_query(Function, ValueTable, LowCode-HighCode, Literals, Query)
    ;   Query = some(Literals)
    ),
    variable_names(Query, Names),
    connected_literals(Scope, Names, AncestorLiterals).

% Query adds to Literals a threshold on the aggregate, midway by rank between the codes Low-High.
threshold_query(count(Counted), ValueTable, Low-High, Literals, more_than(N, Counted, Literals)) :-
    middle_value(ValueTable, Low, High - 1, N).
threshold_query(max(X), ValueTable, Low-High, Literals, some(Extended)) :-
    middle_value(ValueTable, Low, High - 1, Threshold),
    append(Literals, [above(X, Threshold)], Extended).
threshold_query(min(X), ValueTable, Low-High, Literals, some(Extended)) :-
    middle_value(ValueTable, Low + 1, High, Threshold),
    append(Literals, [at_most(X, Threshold)], Extended).

middle_value(ValueTable, FirstRank, LastRank, Value) :-
    Rank is (FirstRank + LastRank) // 2,
    value_at_rank(ValueTable, Rank, Value).

% The yes branch extends the scope, and drops the cache entries for the variables it constrains.
partition_sample(Test, Sample, State, Branches) :-
    State = state(Context, Scope0, Cache0, _),
    test_coverage(Context, Test, Sample, Covered),
    extend_scope(Test, Scope0, Scope, Stale),
    exclude(has_any_variable(Stale), Cache0, Cache),
    partition_by_coverage(Sample, Covered, state(Context, Scope, Cache, Stale), State, Branches).

test_coverage(Context, Test, Sample, Covered) :-
    standalone_query(Test, Query),
    sample_rows(Sample, Rows),
    query_coverage(Context, Query, Rows, Covered).

% No test in Subtree is proved together with a literal of this test.
is_raisable(test(_, Query, _), Key, Subtree) :-
    \+ ( Key == yes,
         Query = some(Literals),
         training_node_test(Subtree, test(AncestorLiterals, _, _)),
         member(Literal, Literals),
         memberchk(Literal, AncestorLiterals) ).
