:- module(pydt_tuning_grid, [tuning_metric/2, list_configurations/3]).
:- set_module(base(pydt_prelude)).
:- use_module('../data/table').
:- use_module('../tree/options').

/** <module> The configurations that tuning compares, each a list of options that grow one tree */

% grid_configuration(?Goal, ?Algorithm, ?Options). With the size, these are all the options that
% tuning can choose. A tree for `labels` drops the splits that change no label, and one for
% `probabilities` is pruned by impurity, which keeps them. The others are for a numeric target.
grid_configuration(labels, c45,
                   [group_values(true), wide_gaps(true), min_leaf(1), confidence(0.25)]).
grid_configuration(labels, c45, [min_leaf(2), missing(branch)]).
grid_configuration(labels, cart, [algorithm(cart), criterion(gini), min_leaf(2), collapse(true)]).
grid_configuration(probabilities, c45, [group_values(true), min_leaf(5), ccp_alpha(0)]).
grid_configuration(probabilities, c45,
                   [group_values(true), min_leaf(5), missing(branch), ccp_alpha(0)]).
grid_configuration(probabilities, cart, [algorithm(cart), min_leaf(5)]).
grid_configuration(probabilities, cart, [algorithm(cart), min_leaf(15)]).
grid_configuration(means(Scale), cart, [min_leaf(Size)]) :-
    member(Factor, [2, 5, 15]),
    Size is Scale*Factor.
grid_configuration(equations(MaxLeafCount), cart, [max_leaves(LeafCount)]) :-
    member(Size, [1, 2, 4, 8, 32]),
    (   MaxLeafCount == none -> LeafCount = Size ; LeafCount is min(Size, MaxLeafCount) ).

rows_at_unit_scale(1000).       % from here, min_leaf for means grows as the root of the row count

metric_goal(accuracy, labels).
metric_goal(cost, labels).
metric_goal(auc, probabilities).
metric_goal(log_loss, probabilities).

%!  tuning_metric(+Settings:dict, -Metric:atom) is det.
%   Metric is the option `metric`. Its default is `rmse` for regression, `cost` if costs are given,
%   and otherwise `accuracy`.
tuning_metric(Settings, Metric) :-
    (   Settings.metric \== none -> Metric = Settings.metric
    ;   Settings.task == regression -> Metric = rmse
    ;   Settings.cost = [_|_] -> Metric = cost
    ;   Metric = accuracy
    ).

%!  list_configurations(+Table, +Options:list, -Configurations:list(list)) is det.
%   Configurations can be added to the user's Options, and can give different trees on Table.
%   @error domain_error(_, _) if no one algorithm accepts all the Options.
list_configurations(Table, Options, Configurations) :-
    learning_settings(Options, Settings),
    select_goal(Table, Settings, Goal),
    findall(Configuration, create_configuration(Table, Options, Goal, Configuration), Grid),
    (   Grid == []
    ->  learning_settings([algorithm(cart)|Options], _)         % throws, and names the option
    ;   list_to_set(Grid, Configurations)
    ).

select_goal(Table, Settings, Goal) :-
    (   Settings.task == classification
    ->  tuning_metric(Settings, Metric),
        metric_goal(Metric, Goal)
    ;   Settings.linear_leaves == true
    ->  Goal = equations(Settings.max_leaves)
    ;   table_rows(Table, Rows),
        bits_count(Rows, RowCount),
        rows_at_unit_scale(UnitRowCount),
        Scale is max(1, floor(sqrt(RowCount/UnitRowCount))),
        Goal = means(Scale)
    ).

create_configuration(Table, Options, Goal, Configuration) :-
    grid_configuration(Goal, GridAlgorithm, Full),
    (   memberchk(algorithm(Algorithm), Options)
    ->  (   Algorithm == cart -> GridAlgorithm = cart ; GridAlgorithm = c45 )
    ;   Algorithm = GridAlgorithm
    ),
    Fixed = [algorithm(Algorithm)|Options],
    are_consistent(Fixed),
    include(is_tunable(Table, Options, Fixed), Full, Configuration).

are_consistent(Options) :-
    catch(learning_settings(Options, _), error(domain_error(_, _), _), fail).

% The user's Options do not set Option, it agrees with those that are Fixed, and it has an effect.
% A given max_leaves is only an upper bound.
is_tunable(Table, Options, Fixed, Option) :-
    functor(Option, Name, 1),
    \+ ( Name \== max_leaves, functor(Given, Name, 1), memberchk(Given, Options) ),
    are_consistent([Option|Fixed]),
    has_effect(Name, Table, Options).

has_effect(group_values, Table, _) =>
    once(( table_column(Table, _, Attribute, _, _),
           attribute_values(Attribute, [_, _, _|_]),
           \+ is_ordinal(Attribute) )).
has_effect(wide_gaps, Table, _) =>
    once(( table_column(Table, _, Attribute, _, _),
           ( attribute_range(Attribute, _, _) ; is_ordinal(Attribute) ) )).
has_effect(missing, Table, _) =>
    \+ table_constraints(Table, _),             % a policy implies missing(branch)
    table_rows(Table, Rows),
    once(( table_column(Table, _, _, Column, _), \+ known_rows(Column, Rows, Rows) )).
has_effect(confidence, _, Options) =>        % the grid has its default without costs
    memberchk(cost([_|_]), Options),
    \+ memberchk(prune(false), Options).
has_effect(_OptionName, _, _) =>
    true.
