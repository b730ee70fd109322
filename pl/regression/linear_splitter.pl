:- module(pydt_linear_splitter,
          [ create_linear_state/4, restrict_state/4, find_candidates/5, compute_exact_penalty/3,
            candidate_test/3, partition_sample/4
          ]).
:- set_module(base(pydt_inline)).
:- set_prolog_flag(optimise, true).
:- use_module('../data/column').
:- use_module('../data/exact_sample').
:- use_module('../data/row_lists').
:- use_module('../data/sliced').
:- use_module('../tree/column_splitter', []).
:- use_module('../tree/information_criterion', [compute_test_length/4]).
:- use_module('../tree/partition', [route_test_rows/4]).
:- use_module('../tree/split_selection').
:- use_module(linear_fit).
:- use_module(linear_gram).
:- use_module(linear_interactions).

/** <module> The splitter (splitter.pl) for a tree with linear leaves

    linear_state(Columns, Observations, Fit, WeakCount)
    linear_test(ColumnTest, Score, Gain, Fits)

Fitting two equations for every possible test would be too slow. So the search of an ordinary
regression tree proposes a few tests, each for a *working response*, and only those are fitted:

  - the target, which finds a change of level;
  - the residual, or its product with a feature, which finds a bend or a change of slope;
  - which side's equation fits a row better, which moves the best test to where those two meet.

Fits has Key-Fit (linear_fit.pl) for both branches, and Gain is their decrease in squared error.
Score is the sum of their scores, less a penalty for the choice of test. A split is *weak* unless
its Score is positive and its Gain exceeds the setting `min_error_gain`. WeakCount is the number of
consecutive weak splits above a node. The setting `penalties` is as for fit_child/5, and
`column_effects` has Index-DesignEffect for each column. That and `unit_weight` are from
effective_size.pl.
*/

pydt_inline:macro(max_lookahead, 3).        % weak splits in a row, which may lead to a strong one
pydt_inline:macro(max_alternation_count, 4).
pydt_inline:macro(min_proposal_gain, 10).   % in variances of the response; noise often gains this
pydt_inline:macro(split_penalty, 8).        % for a further intercept, and the choice of proposal
pydt_inline:macro(min_group_level_effect, 2).
pydt_inline:macro(max_threshold_count, 256).    % further thresholds hardly add to what noise gains

%!  create_linear_state(+Columns:list, +Observations:list, +Fit:dict, -State) is det.
%   State is for the root, which has the Observations of its rows in ascending order.
create_linear_state(Columns, Observations, Fit, linear_state(Columns, Observations, Fit, 0)).

%!  restrict_state(+Sample0, +State0, -Sample, -State) is det.
%   Compaction keeps the order of the rows, and so of the observations.
restrict_state(Sample0, linear_state(Columns0, Observations, Fit, WeakCount), Sample,
               linear_state(Columns, Observations, Fit, WeakCount)) :-
    pydt_column_splitter:restrict_state(Sample0, Columns0, Sample, Columns).

%!  find_candidates(+Sample, +Settings:dict, +State0, -Candidates:list, -State) is det.
%   There is at most one candidate.
find_candidates(Sample, Settings, State0, Candidates, State) :-
    State0 = linear_state(Columns0, Observations, Fit, WeakCount0),
    _{is_exact: IsExact, error: Error, scatter: Scatter} :< Fit,
    _{prune: IsPruned, min_error_gain: MinGain} :< Settings,
    (   IsExact == false,
        ( IsPruned == false ; WeakCount0 < max_lookahead, Error > MinGain ),
        search_columns(Sample, Settings, Columns0, _-LevelTest, Columns)
    ->  find_best_test(node(Sample, Settings, Columns, Observations, Fit), LevelTest, Test),
        Test = linear_test(_, _, Gain, _),
        (   is_weak_split(Test, Settings) -> WeakCount is WeakCount0 + 1 ; WeakCount = 0 ),
        sample_weight(Sample, Weight),
        NodeGain is max(0, Gain)*Weight/Scatter,    % the criterion's unit is the node's variance
        create_candidate(NodeGain, 0, none, Test, Candidate),
        Candidates = [Candidate],
        State = linear_state(Columns, Observations, Fit, WeakCount)
    ;   Candidates = [],
        State = State0
    ).

is_weak_split(linear_test(_, Score, Gain, _), Settings) :-
    get_dict(min_error_gain, Settings, MinGain),
    \+ ( Score > 0, Gain > MinGain ).

% Test is the best on Columns0 for the target of Sample. Fails if there is none.
search_columns(Sample, Settings, Columns0, Gain-Test, Columns) :-
    pydt_column_splitter:find_candidates(Sample, Settings, Columns0, Candidates, Columns),
    sample_weight(Sample, Weight),
    select_candidate(exact_gain, Candidates, Weight, _, Best),
    net_gain(Best, Gain, _),
    pydt_column_splitter:candidate_test(Columns, Best, Test).

% Test is the best on Columns for the list Response. Fails unless its Gain exceeds Cutoff.
search_response(node(Sample, Settings, _, _, _), Columns, Cutoff, Response, Gain-Test) :-
    sample_rows(Sample, Rows),
    Response = [First|_],
    \+ maplist(==(First), Response),
    scatter_sliced(Response, Rows, Vector),
    replace_target(Sample, Vector, ResponseSample),
    search_columns(ResponseSample, Settings.put(gain_cutoff, Cutoff), Columns, Gain-Test, _),
    Gain > Cutoff.

% A *trial* is trial(LinearTest, Rows), with the rows of its first branch.
find_best_test(Node, LevelTest, Test) :-
    evaluate_test(Node, [], LevelTest, LevelTrial),
    Node = node(_, Settings, Columns, _, _),
    partition(is_group_level(Settings.column_effects), Columns, GroupLevel, RowLevel),
    foldl(try_residual_test(Node), [RowLevel, GroupLevel], LevelTrial, Trial),
    Count is max_alternation_count,
    refine_trial(Count, Node, Trial, trial(Test, _)).

% Such columns are searched apart, since their chance gains would hide the others' real ones.
is_group_level(Effects, column(Index, _, _, _)) :-
    memberchk(Index-Effect, Effects),
    Effect >= min_group_level_effect.

% Each response is scaled to unit variance by the criterion, so their gains are comparable.
try_residual_test(Node, Columns, Trial0, Trial) :-
    Node = node(_, Settings, _, Observations, Fit),
    (   Columns \== [],
        list_residuals(Fit, Observations, Residuals),
        list_interactions(Fit, Observations, Residuals, Interactions),
        Cutoff is min_proposal_gain*Settings.unit_weight,
        foldl(improve_proposal(Node, Columns, Residuals), Interactions, Cutoff-none, _-Test),
        Test \== none,
        improve_trial(Node, Test, Trial0, Improved)
    ->  Trial = Improved
    ;   Trial = Trial0
    ).

improve_proposal(Node, Columns, Residuals, Interaction, Gain0-Test0, Proposal) :-
    Node = node(_, _, _, Observations, _),
    list_response(Interaction, Observations, Residuals, Response),
    (   search_response(Node, Columns, Gain0, Response, Better)
    ->  Proposal = Better
    ;   Proposal = Gain0-Test0
    ).

% Alternates between the test and the equations, on the same column, while the score rises.
refine_trial(Count, Node, Trial0, Trial) :-
    Trial0 = trial(LinearTest, _),
    LinearTest = linear_test(Test0, _, _, [_-First, _-Second]),
    Node = node(_, Settings, Columns, Observations, _),
    (   Count > 0,
        \+ is_weak_split(LinearTest, Settings),
        list_residuals(First, Observations, FirstResiduals),
        list_residuals(Second, Observations, SecondResiduals),
        compare_residuals(FirstResiduals, SecondResiduals, Response),
        arg(1, Test0, Index),
        find_column(Index, Columns, Column),
        search_response(Node, [Column], 0, Response, _-Test),
        improve_trial(Node, Test, Trial0, Trial1)
    ->  Remaining is Count - 1,
        refine_trial(Remaining, Node, Trial1, Trial)
    ;   Trial = Trial0
    ).

compare_residuals([], [], []).
compare_residuals([First|Firsts], [Second|Seconds], [Flag|Flags]) :-
    (   abs(First) < abs(Second) -> Flag = 1 ; Flag = 0 ),
    compare_residuals(Firsts, Seconds, Flags).

% Trial is for Test. Fails unless it has a higher score than Trial0.
improve_trial(Node, Test, Trial0, Trial) :-
    Trial0 = trial(linear_test(Test0, Score0, _, [_-Fit0|_]), Rows0),
    Test \== Test0,
    get_dict(gram, Fit0, Gram0),
    evaluate_test(Node, [Rows0-Gram0], Test, Trial),
    Trial = trial(linear_test(_, Score, _, _), _),
    Score > Score0.

% Summed has Rows-Gram for any subsets of the node whose Gram matrices are known.
evaluate_test(Node, Summed, Test, trial(linear_test(Test, Score, Gain, Fits), FirstRows)) :-
    Node = node(Sample, Settings, Columns, Observations, Fit),
    sample_rows(Sample, Rows),
    route_test_rows(Test, Columns, Rows, Routes),
    exclude(is_empty_route, Routes, [FirstKey-FirstRows, SecondKey-SecondRows]),
    get_dict(gram, Fit, Gram),
    clear_gram(Gram, Empty),
    sum_subset(Rows-Observations, [0-Empty, Rows-Gram|Summed], FirstRows, FirstGram),
    add_grams(Gram, -1, FirstGram, SecondGram),
    maplist(select_observations(Rows-Observations), [FirstRows, SecondRows], Sides),
    maplist(fit_child(Fit, Settings.penalties), [FirstGram, SecondGram], Sides, [First, Second]),
    Fits = [FirstKey-First, SecondKey-Second],
    measure_test_length(Sample, Columns, Test, Length),
    get_dict(column_effects, Settings, Effects),
    length(Effects, ColumnCount),
    arg(1, Test, Index),
    memberchk(Index-Effect, Effects),
    Penalty is (split_penalty + 2*(log(ColumnCount) + Length))*Effect,
    Score is First.score + Second.score - Penalty,
    Gain is Fit.error - First.error - Second.error.

is_empty_route(_-0).

% Gram is that of Subset. It starts from the Rows-Gram in Summed that differs in the fewest rows.
sum_subset(Rows-Observations, Summed, Subset, Gram) :-
    map_list_to_pairs(count_differing_rows(Subset), Summed, Keyed),
    keysort(Keyed, [_-(Nearest-NearestGram)|_]),
    bits_subtract(Subset, Nearest, Added),
    bits_subtract(Nearest, Subset, Removed),
    select_observations(Rows-Observations, Added, AddedObservations),
    select_observations(Rows-Observations, Removed, RemovedObservations),
    sum_observations(AddedObservations, NearestGram, UnionGram),
    clear_gram(NearestGram, Empty),
    sum_observations(RemovedObservations, Empty, RemovedGram),
    add_grams(UnionGram, -1, RemovedGram, Gram).

count_differing_rows(Subset, Rows-_, Count) :-
    bits_xor(Subset, Rows, Differing),
    bits_count(Differing, Count).

select_observations(Rows-Observations, Subset, Selected) :-
    (   Subset == 0
    ->  Selected = []
    ;   list_row_codes(codes(0, [Subset]), Rows, Flags),
        select_flagged(Flags, Observations, Selected)
    ).

select_flagged([], [], []).
select_flagged([Flag|Flags], [Element|Elements], Selected) :-
    (   Flag == 1 -> Selected = [Element|Tail] ; Selected = Tail ),
    select_flagged(Flags, Elements, Tail).

% Length is the log of the number of tests like Test on its column, at this node.
measure_test_length(Sample, Columns, Test, Length) :-
    Sample = sample(Rows, Weight, _),
    arg(1, Test, Index),
    find_column(Index, Columns, Column),
    Column = column(_, _, Codes, _),
    known_rows(Column, Rows, Known),
    (   Test = missing_to(_, groups(_, [Listed|_]), _)
    ->  count_distinct_codes(Codes, Known, Count),
        compute_test_length(subset(Listed), nominal(Count), Weight, Length)
    ;   Test = missing_to(_, _, _)
    ->  MaxCount is max_threshold_count,
        count_distinct_codes(Codes, Known, MaxCount, Count),
        compute_test_length(threshold, ordered(Count), Weight, Length)
    ;   Length = 0
    ).

%!  compute_exact_penalty(+State, +Candidate0, -Candidate) is det.
compute_exact_penalty(_, Candidate, Candidate).

%!  candidate_test(+State, +Candidate, -Test) is det.
candidate_test(_, Candidate, Test) :-
    candidate_proposal(Candidate, Test).

%!  partition_sample(+Test, +Sample, +State, -Branches:list) is det.
partition_sample(linear_test(Test, _, _, Fits), Sample,
                 linear_state(Columns, Observations, _, WeakCount), Branches) :-
    pydt_column_splitter:partition_sample(Test, Sample, Columns, ColumnBranches),
    sample_rows(Sample, Rows),
    maplist(create_branch(Rows-Observations, Fits, WeakCount), ColumnBranches, Branches).

create_branch(RowObservations, Fits, WeakCount, branch(Key, Sample, Columns),
              branch(Key, Sample, linear_state(Columns, Observations, Fit, WeakCount))) :-
    sample_rows(Sample, Rows),
    select_observations(RowObservations, Rows, Observations),
    memberchk(Key-Fit, Fits).
