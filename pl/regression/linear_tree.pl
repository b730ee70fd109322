:- module(pydt_linear_tree, [learn_linear_tree/4]).
:- set_module(base(pydt_inline)).
:- set_prolog_flag(optimise, true).
:- use_module('../data/numeric_sample').
:- use_module('../data/row_lists').
:- use_module('../data/table').
:- use_module('../model/linear_error').
:- use_module('../model/row_filter').
:- use_module('../tree/partition', [route_test_rows/4]).
:- use_module('../tree/split_outcomes').
:- use_module('../tree/tree_learner').
:- use_module(effective_size).
:- use_module(linear_equation).
:- use_module(linear_features).
:- use_module(linear_fit).
:- use_module(linear_gram).
:- use_module(linear_splitter, [create_linear_state/4]).
:- use_module(outlier_fences, [exempt_outliers/3]).
:- use_module(regression_tree).
:- autoload(linear_screening, [screen_features/5]).

/** <module> A regression tree with a sparse linear model in each leaf

The grower builds it with linear_splitter.pl. Pruning is bottom-up: a subtree stays if the scores of
its splits have a positive sum, and it decreases the squared error by enough to be worth reading.
*/

pydt_inline:macro(min_gain_fraction, 0.002).    % of the squared error of the root's equation

%!  learn_linear_tree(+Table, +Settings:dict, -Counts, -Metadata:list) is det.
%   Metadata has training(Moments), and term_importance(Name, SquaredError) for each attribute in an
%   equation.
learn_linear_tree(Table, Settings0, tree(Tree), [training(Moments)|Facts]) :-
    table_root(Table, Sample, Columns),
    sample_moments(Sample, Moments),
    sample_rows(Sample, Rows),
    table_weights(Table, WeightPlanes),
    list_row_weights(WeightPlanes, Rows, RowWeights),
    estimate_unit_weight(Table, UnitWeight),
    Weights = weights(RowWeights, UnitWeight),
    describe_target(Table, Sample, Target, Fenced),
    list_features(Table, Sample, Target, Weights, AllFeatures),
    screen_features(Sample, Weights, Fenced, AllFeatures, Features),
    Variables = [Target|Features],
    maplist(list_feature_values(Rows), Variables, Values),
    create_observations(Values, Weights, Observations, Gram),
    maplist(feature_penalty, Variables, Penalties),
    estimate_group_effects(Table, Weights, Values, Observations-Gram, Penalties, Effects,
                           ColumnEffects),
    maplist(inflate_penalty, Penalties, Effects, RootPenalties),
    fit_root(Gram, RootPenalties, Fit),
    compute_min_gain(Rows, Weights, Target-Fenced, Fit, MinGain),
    add_search_effort(Sample, Settings0, Settings1),
    adapt_min_leaf(Table, UnitWeight, Settings1, Settings2),
    pairs_keys_values(ChildPenalties, Penalties, Effects),
    put_dict(_{splitter: pydt_linear_splitter, penalties: ChildPenalties, min_error_gain: MinGain,
               column_effects: ColumnEffects, unit_weight: UnitWeight},
             Settings2, Settings),
    create_linear_state(Columns, Observations, Fit, State),
    grow_sample(Sample, State, Settings, Grown),
    (   get_dict(prune, Settings, true) -> prune_subtree(MinGain, Grown, Root, _) ; Root = Grown ),
    table_schema(Table, Schema),
    column_lookup(Schema, Columns, Lookup),
    phrase(convert_subtree(Root, Fit, Rows, context(Table, Columns, Lookup, Variables), Tree),
           Importances),
    sum_importances(Importances, Facts).

% Effects has the design effect of each variable, and ColumnEffects has Index-Effect for the codes
% of each column. Without groups, all are 1.
estimate_group_effects(Table, Weights, Values, Observations-Gram, Penalties, Effects,
                       ColumnEffects) :-
    table_columns(Table, Columns),
    (   table_groups(Table, GroupCodes)
    ->  table_rows(Table, Rows),
        list_row_codes(GroupCodes, Rows, Groups),
        fit_root(Gram, Penalties, Fit),
        list_rounded_residuals(Fit, Observations, Residuals),
        findall(List,
                ( member(column(_, _, Codes, _), Columns), list_row_codes(Codes, Rows, List) ),
                CodeLists),
        Values = [Targets|_],
        maplist(list_design_effects(Groups, Weights, [Targets, Residuals]), [Values, CodeLists],
                [Effects, CodeEffects])
    ;   findall(1, member(_, Values), Effects),
        findall(1, member(_, Columns), CodeEffects)
    ),
    maplist(arg(1), Columns, Indices),
    pairs_keys_values(ColumnEffects, Indices, CodeEffects).

inflate_penalty(Penalty0, Effect, Penalty) :-
    (   Penalty0 == none -> Penalty = none ; Penalty is Penalty0*Effect ).

% The default `min_leaf` counts independent observations.
adapt_min_leaf(Table, UnitWeight, Settings0, Settings) :-
    (   get_dict(is_min_leaf_given, Settings0, false)
    ->  MinLeaf is Settings0.min_leaf*UnitWeight,
        exempt_outliers(Table, Settings0.put(min_leaf, MinLeaf), Settings)
    ;   Settings = Settings0
    ).

% An outlier inflates the root's error, so that is bounded by the scatter of the Fenced target.
compute_min_gain(Rows, Weights, Target-Fenced, Fit, MinGain) :-
    (   Target == Fenced
    ->  MinGain is min_gain_fraction*Fit.error
    ;   list_feature_values(Rows, Fenced, Values),
        create_observations([Values], Weights, _, Gram),
        scatter_diagonal(Gram, [Scatter]),
        Target = slope(_, scale(_, _, _, _, Step), _),
        Fenced = slope(_, scale(_, _, _, _, FencedStep), _),
        MinGain is min_gain_fraction*min(Fit.error, Scatter*(FencedStep/Step)**2)
    ).

% Totals is Score-Gain, summed over the splits that remain.
prune_subtree(MinGain, training_node(Statistics, Loss, Estimate, Shape0),
              training_node(Statistics, Loss, Estimate, Shape), Totals) :-
    (   Shape0 = split(Test, Branches0),
        Test = linear_test(_, SplitScore, SplitGain, _),
        foldl(prune_branch(MinGain), Branches0, Branches, SplitScore-SplitGain, Score-Gain),
        Score > 0,
        Gain > MinGain
    ->  Shape = split(Test, Branches),
        Totals = Score-Gain
    ;   Shape = leaf,
        Totals = 0-0
    ).

prune_branch(MinGain, Key-Subtree0, Key-Subtree, Score0-Gain0, Score-Gain) :-
    prune_subtree(MinGain, Subtree0, Subtree, AddedScore-AddedGain),
    Score is Score0 + AddedScore,
    Gain is Gain0 + AddedGain.

% Tree is the count tree of a training node with this Fit and Rows. Emits Name-Importance for terms.
convert_subtree(training_node(statistics(_, Weight, Sums), _, _, Shape), Fit, Rows, Context,
                Tree) -->
    { sums_moments(Weight, Sums, Moments),
      Context = context(Table, Columns, Lookup, Variables) },
    (   { Shape = split(linear_test(Test, _, _, Fits), Subtrees) }
    ->  { test_outcomes(Table, Test, Name, Outcomes),
          route_test_rows(Test, Columns, Rows, Routes),
          Tree = node(Name, Moments, Branches) },
        foldl(convert_branch(split(Subtrees, Fits, Routes), Context), Outcomes, Branches)
    ;   { create_equation(Variables, Rows, Fit, Linear, Shares),
          measure_linear_error(Table, Lookup, Rows, Linear, Error),
          Moments = moments(_, Mean, MeanError),
          Error < MeanError }
    ->  { Tree = leaf(Linear, moments(Weight, Mean, Error)),
          pairs_values(Shares, Scatters),
          sum_list(Scatters, Total) },
        foldl(share_importance(MeanError - Error, Total), Shares)
    ;   { Moments = moments(_, Mean, _),
          Tree = leaf(Mean, Moments) }
    ).

convert_branch(split(Subtrees, Fits, Routes), Context, Key-Outcome, Outcome-Tree) -->
    { memberchk(Key-Subtree, Subtrees),
      memberchk(Key-Fit, Fits),
      memberchk(Key-Rows, Routes) },
    convert_subtree(Subtree, Fit, Rows, Context, Tree).

share_importance(Decrease, Total, Name-Scatter) -->
    { Importance is Decrease*(Scatter/Total) },
    [Name-Importance].

sum_importances(Pairs, Facts) :-
    keysort(Pairs, Sorted),
    group_pairs_by_key(Sorted, Groups),
    findall(term_importance(Name, Sum), ( member(Name-Values, Groups), sum_list(Values, Sum) ),
            Facts).
