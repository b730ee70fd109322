:- module(pydt_options,
          [ learning_option/3, learning_settings/2, restricted_settings/4,
            algorithm_option/2, add_task_option/3, settings_estimation/3, apply_costs/3,
            is_pruned_by_impurity/1, select_policy_option/3
          ]).
:- set_module(base(pydt_prelude)).
:- use_module('../util/option_parser').
:- use_module('../data/schema').
:- use_module('../criterion/entropy', []).
:- use_module(error_pruning, []).
:- autoload('../criterion/gini', [load_gini/0]).
:- autoload('../model/costs', [resolve_costs/3]).
:- autoload(cost_loss, [create_cost_loss/3]).

/** <module> The learning options, and the settings that they give the grower */

%!  learning_option(?Name, ?Type, ?Default) is nondet.
%   The table of options. option_parser.pl defines the types. A Default of `none` means unset.
learning_option(task,         oneof([classification, regression]), none).
learning_option(algorithm,    oneof([c45, id3, dtlearn, cart, forest, boosting]), c45).
learning_option(criterion,    oneof([entropy, gini]),     entropy).
learning_option(missing,      oneof([fractional, branch]), fractional).
learning_option(smoothing,    nonneg_number,              10).
learning_option(cost,         list,                       none).
learning_option(metric,       oneof([accuracy, auc, log_loss, cost, rmse, mae]), none).
learning_option(positive,     class_name,                 none).
learning_option(confidence,   fraction,                   0.25).
learning_option(ccp_alpha,    squared_amount,             none).
learning_option(min_leaf,     positive_number,            2).
learning_option(min_split,    positive_number,            none).
learning_option(max_depth,    nonneg,                     none).
learning_option(max_leaves,   positive_integer,           none).
learning_option(prune,        boolean,                    true).
learning_option(collapse,     boolean,                    true).
learning_option(raising,      boolean,                    true).
learning_option(group_values, boolean,                    false).
learning_option(wide_gaps,    boolean,                    false).
learning_option(auto,         boolean,                    false).
learning_option(rules,        boolean,                    false).
learning_option(literals,     between(1, 5),              2).
learning_option(root,         column_name,                none).
learning_option(linear_leaves, boolean,                   false).
learning_option(trees,        between(1, 100_000),        none).
learning_option(learning_rate, positive_fraction,         none).
learning_option(seed,         between(0, 0xffffffff),     1).
learning_option(policy,       any,                        none).
learning_option(jobs,         between(1, 1024),           none).

% algorithm_settings(?Algorithm, -Defaults, -Settings): Defaults replace those of the table above.
%   score           what the best split maximises; see select_candidate/5
%   mdl_correction  whether a threshold's gain is penalised for the number of thresholds, and
%                   its branches must have C4.5's minimum weight
%   binary          whether a nominal column splits into two sets, and max_leaves limits growth
%   rounding        whether a threshold is a training value (`none`) or the `shortest` decimal
%   pruning         the method of prune(true) without ccp_alpha: `errors` or `information`
algorithm_settings(c45, [],
                   _{score: gain_ratio, mdl_correction: true, binary: false, rounding: none,
                     pruning: errors}).
algorithm_settings(id3, [collapse(false), min_leaf(1), prune(false), smoothing(0)],
                   _{score: gain, mdl_correction: false, binary: false, rounding: none,
                     pruning: errors}).
algorithm_settings(dtlearn, Defaults, Settings) :-
    algorithm_settings(id3, Defaults, Settings).
algorithm_settings(cart, [collapse(false), min_leaf(1), missing(branch), raising(false)],
                   _{score: exact_gain, mdl_correction: false, binary: true, rounding: shortest,
                     pruning: information}).
algorithm_settings(forest, [prune(false), min_leaf(1), trees(100)|Defaults], Settings) :-
    algorithm_settings(cart, Defaults, Settings).
algorithm_settings(boosting, [max_depth(4), min_leaf(2), prune(false)|Defaults], Settings) :-
    algorithm_settings(cart, Defaults, Settings).

%!  algorithm_option(?Algorithm, ?Name) is nondet.
%   The option Name applies to Algorithm.
algorithm_option(Algorithm, Name) :-
    learning_option(algorithm, oneof(Algorithms), _),
    member(Algorithm, Algorithms),
    learning_option(Name, _, _),
    (   option_algorithms(Names, Listed), memberchk(Name, Names)
    ->  memberchk(Algorithm, Listed)
    ;   true
    ).

% option_algorithms(?Names, ?Algorithms): these options apply only to these Algorithms.
option_algorithms([confidence, raising, group_values, wide_gaps, rules], [c45, id3, dtlearn]).
option_algorithms([auto, ccp_alpha, collapse, prune, root, smoothing], [c45, id3, dtlearn, cart]).
option_algorithms([criterion], [cart, forest]).
option_algorithms([linear_leaves], [cart]).
option_algorithms([trees, seed], [forest, boosting]).
option_algorithms([learning_rate], [boosting]).

% task_option(?Task, ?Option): Option applies only to Task.
task_option(regression, Option) :-
    member(Option, [linear_leaves(true), metric(rmse), metric(mae)]).
task_option(classification, Option) :-
    member(Option, [ algorithm(c45), algorithm(id3), algorithm(dtlearn), rules(true), criterion(_),
                     missing(fractional), smoothing(_), cost(_), positive(_), collapse(true),
                     confidence(_), raising(true), group_values(true), wide_gaps(true),
                     metric(accuracy), metric(auc), metric(log_loss), metric(cost) ]).

% conflict(?Option, ?Other, -Reason): the two options cannot be used together.
conflict(auto(true),          rules(true),     "tuning selects among trees").
conflict(missing(branch),     rules(true),     "a rule has no branch for missing values").
conflict(missing(fractional), algorithm(cart), "cart sends a missing value down one branch").
conflict(missing(fractional), algorithm(forest), "a forest sends a missing value down one branch").
conflict(missing(fractional), algorithm(boosting), "boosting sends it down one branch").
conflict(missing(fractional), policy(_),       "every input must reach one leaf").
conflict(ccp_alpha(_),        linear_leaves(true), "linear leaves have their own pruning").
conflict(root(_),             linear_leaves(true), "a test is chosen together with its equations").
conflict(ccp_alpha(_),        rules(true),     "a rule list has its own pruning").
conflict(ccp_alpha(_),        prune(false),    "it sets the strength of pruning").
conflict(ccp_alpha(_),        confidence(_),   "it replaces error-based pruning").
conflict(ccp_alpha(_),        raising(true),   "it replaces error-based pruning").

%!  learning_settings(+Options:list, -Settings:dict) is det.
%   Settings has a key for each option and each setting of the algorithm, and neither a `constraint`
%   nor an `observer`. A given `root` or `positive` is named(Name), since a name can be `none`.
%   @error domain_error(_, _) for an unknown option, an invalid value, or an option that does not
%   apply to the algorithm or conflicts with another.
learning_settings(Options0, Settings) :-
    parse_options(learning_option, learning_option, Options0, Given0),
    must_fit_task(Options0, Given0),
    (   Given0.task == regression, \+ memberchk(algorithm(_), Options0)
    ->  Options = [algorithm(cart)|Options0],
        put_dict(algorithm, Given0, cart, Given)
    ;   Options-Given = Options0-Given0
    ),
    must_be_consistent(Options, Given),
    algorithm_settings(Given.algorithm, AlgorithmDefaults, AlgorithmSettings),
    findall(Default, implied_default(Given, Default), Defaults, AlgorithmDefaults),
    append(Options, Defaults, AllOptions),
    parse_options(learning_option, learning_option, AllOptions, Values),
    (   memberchk(root(Name), Options) -> Root = named(Name) ; Root = none ),
    (   memberchk(positive(Class), Options) -> Positive = named(Class) ; Positive = none ),
    (   get_dict(criterion, Values, gini) -> load_gini ; true ),
    (   Given.task == regression
    ->  (   memberchk(min_leaf(_), Options) -> IsGiven = true ; IsGiven = false ),
        TaskSettings = _{criterion: squared_error, pruning: cross_validation,
                         is_min_leaf_given: IsGiven}
    ;   TaskSettings = _{task: classification}
    ),
    Settings0 = Values.put(AlgorithmSettings).put(TaskSettings),
    put_dict(_{root: Root, positive: Positive, constraint: none, observer: none}, Settings0,
             Settings1),
    add_pruning_settings(Settings1, Settings).

%!  add_task_option(+Schema, +Options0:list, -Options:list) is det.
%   Options has task(regression) if the target of Schema is a number.
%   @error domain_error(task, Task) if Options0 has another Task than the target's.
add_task_option(Schema, Options0, Options) :-
    schema_task(Schema, Task),
    parse_options(learning_option, learning_option, Options0, Given),
    get_dict(task, Given, GivenTask),
    (   GivenTask-Task == none-regression
    ->  Options = [task(Task)|Options0]
    ;   memberchk(GivenTask, [none, Task])
    ->  Options = Options0
    ;   schema_target(Schema, Target),
        attribute_name(Target, Name),
        (   Task == regression -> Declared = "continuous" ; Declared = "a list of classes" ),
        throw_error(option, domain_error(task, GivenTask),
                    "task cannot be ~w, since the target ~q is declared as ~s",
                    [GivenTask, Name, Declared])
    ).

%!  select_policy_option(-Policy, +Options:list, -OtherOptions:list) is semidet.
%   The valid Options set this Policy, and OtherOptions are the same without any.
%   @error domain_error(policy, Other) if they also set another, which would not be enforced.
select_policy_option(Policy, Options, OtherOptions) :-
    partition(subsumes_term(policy(_)), Options, [policy(Policy)|Repeated], OtherOptions),
    (   member(policy(Other), Repeated), Other \== Policy
    ->  throw_error(option, domain_error(policy, Other),
                    "policy cannot be given twice; put all the statements in one", [])
    ;   true
    ),
    Policy \== none.

must_fit_task(Options, Given) :-
    (   get_dict(task, Given, regression)
    ->  Task-Other = regression-classification
    ;   Task-Other = classification-regression
    ),
    (   task_option(Other, Option),
        is_given(Options, Given, Option)
    ->  format_option(Option, Text),
        functor(Option, Name, _),
        throw_error(option, domain_error(Name, Task),
                    "~w does not apply to ~w; remove it, or set task=~w", [Text, Task, Other])
    ;   true
    ).

% The Given options change the default of another. Under costs, the errors of one class dominate a
% leaf's estimate, and those few rows need a wider confidence interval.
implied_default(Given, missing(branch)) :-
    \+ get_dict(policy, Given, none),
    get_dict(rules, Given, false).
implied_default(Given, Default) :-
    (   \+ get_dict(ccp_alpha, Given, none)
    ->  member(Default, [collapse(false), prune(true)])
    ;   get_dict(linear_leaves, Given, true)
    ->  Default = min_leaf(10)
    ;   _{algorithm: forest, task: regression} :< Given
    ->  Default = min_split(5)
    ;   get_dict(cost, Given, [_|_]),
        (   _{algorithm: cart, prune: true} :< Given
        ->  Default = collapse(true)
        ;   Default = confidence(0.1)
        )
    ).

% `pruner` is the module that prunes during growth (grower.pl), or `none`. `information_pruning` is
% whether the grown tree is pruned by an information criterion (information_criterion.pl).
add_pruning_settings(Settings0, Settings) :-
    (   _{prune: true, ccp_alpha: none, pruning: Method} :< Settings0 -> true ; Method = none ),
    (   Method == information -> IsByInformation = true ; IsByInformation = false ),
    (   Method == errors -> Pruner = pydt_error_pruning ; Pruner = none ),
    put_dict(_{pruner: Pruner, information_pruning: IsByInformation}, Settings0, Settings1),
    (   Pruner == none -> Settings = Settings1 ; Pruner:prepare_pruner(Settings1, Settings) ).

% Given has the value of each of the Options. With `auto` and no algorithm, an option restricts the
% search to the algorithms that it applies to. A flag that is false asks for nothing.
must_be_consistent(Options, Given) :-
    _{algorithm: Algorithm, auto: Auto} :< Given,
    (   Auto == false, \+ get_dict(metric, Given, none)
    ->  throw_error(option, domain_error(metric, auto),
                    "metric sets the score that tuning optimises, so it needs auto=true", [])
    ;   conflict(Option, Other, Reason),
        is_given(Options, Given, Option),
        is_given(Options, Given, Other)
    ->  format_option(Option, Text),
        functor(Option, Name, _),
        Other =.. [OtherName, OtherValue],
        (   OtherName == policy
        ->  OtherText = "a policy"
        ;   format(string(OtherText), "~w=~w", [OtherName, OtherValue])
        ),
        throw_error(option, domain_error(Name, OtherName), "~w cannot be used with ~s: ~s",
                    [Text, OtherText, Reason])
    ;   ( Auto == false ; memberchk(algorithm(_), Options) ),
        member(Option, Options),
        Option =.. [Name, _],
        \+ get_dict(Name, Given, false),
        \+ algorithm_option(Algorithm, Name)
    ->  findall(Valid,
                ( algorithm_option(Valid, Name),
                  \+ ( get_dict(task, Given, regression),
                       task_option(classification, algorithm(Valid)) ) ),
                Algorithms),
        atomic_list_concat(Algorithms, ', ', AlgorithmsText),
        throw_error(option, domain_error(learning_option, Name),
                    "~w does not apply to algorithm=~w; remove it, or set the algorithm to: ~w",
                    [Name, Algorithm, AlgorithmsText])
    ;   true
    ).

% The first of the Options with its name matches Option.
is_given(Options, Given, Option) :-
    Option =.. [Name, Value],
    get_dict(Name, Given, Value),
    memberchk(Option, Options).

format_option(Option, Text) :-
    Option =.. [Name, Value],
    (   ( Value == true ; is_list(Value) ) -> Text = Name
    ;   format(string(Text), "~w=~w", [Name, Value])
    ).

%!  settings_estimation(+Schema, +Settings:dict, -Estimation:list) is det.
%   Estimation has the smoothing and the costs of Settings, as create_model/5 takes them.
%   @error domain_error(cost, _) if the option `cost` does not fit the classes of Schema.
settings_estimation(Schema, Settings, [smoothing(Smoothing), costs(Costs)]) :-
    _{smoothing: Smoothing, cost: Entries} :< Settings,
    (   Entries == none
    ->  Costs = []
    ;   schema_target(Schema, Target),
        resolve_costs(Target, Entries, Costs)
    ).

%!  apply_costs(+Schema, +Settings0:dict, -Settings:dict) is det.
%   Settings also has the `cost_loss` (cost_loss.pl) of any costs, on the classes of Schema.
apply_costs(Schema, Settings0, Settings) :-
    settings_estimation(Schema, Settings0, Estimation),
    (   memberchk(costs(Costs), Estimation), Costs \== []
    ->  schema_classes(Schema, Classes),
        create_cost_loss(Classes, Costs, CostLoss),
        put_dict(cost_loss, Settings0, CostLoss, Settings)
    ;   Settings = Settings0
    ).

%!  is_pruned_by_impurity(+Settings:dict) is semidet.
%   The tree is pruned for its probabilities, and not for its labels.
is_pruned_by_impurity(Settings) :-
    \+ _{ccp_alpha: none, information_pruning: false} :< Settings.

%!  restricted_settings(+Options:list, +Names:list(atom), +Purpose:text, -Settings:dict) is det.
%   As learning_settings/2, for a Purpose that supports only the options with these Names.
%   @error domain_error(learning_option, Name) if another option is given a value that is not its
%   default.
restricted_settings(Options, Names, Purpose, Settings) :-
    learning_settings(Options, Settings),
    (   member(Option, Options),
        Option =.. [Name, _],
        \+ memberchk(Name, Names),
        learning_option(Name, _, Default),
        \+ get_dict(Name, Settings, Default)
    ->  throw_error(option, domain_error(learning_option, Name), "~w cannot be used in ~w",
                    [Name, Purpose])
    ;   true
    ).
