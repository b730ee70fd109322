:- module(pydt_subtree_raising, [can_raise_branch/4, estimate_raised_loss/6]).
:- set_module(base(pydt_inline)).
:- set_prolog_flag(optimise, true).
:- use_module('../data/sample').
:- use_module(splitter).
:- use_module(training_node).

/** <module> Evaluation of a subtree as a replacement for its parent

Rows are routed through the subtree, and each leaf that they reach changes the estimate. In general
these are `all` of the parent's rows, because the fractions of rows with missing values change too.
With the setting `unit_weights`, only the `new` rows are routed. They can only increase the
estimate, so the traversal stops once it reaches a limit.
*/

%!  can_raise_branch(+Test, +Branch:pair, +Node, +Settings:dict) is semidet.
%   The options, the splitter and the constraint allow the Key-Subtree Branch to replace Test.
can_raise_branch(Test, Key-Subtree, Node, Settings) :-
    get_dict(raising, Settings, true),
    get_dict(splitter, Settings, Splitter),
    Splitter:is_raisable(Test, Key, Subtree),
    get_dict(constraint, Settings, Constraint),
    (   Constraint == none -> true ; \+ breaks_constraint(Subtree, Node, Settings) ).

% Some split of the subtree is not allowed once the subtree has the rows and the path of Node.
breaks_constraint(training_node(_, _, _, split(Test, Branches)), Node, Settings) :-
    (   \+ is_allowed_split(Settings, Node, Test)
    ;   split_node(Test, Node, Settings, Children),
        member(Key-Child, Children),
        memberchk(Key-Subtree, Branches),
        breaks_constraint(Subtree, Child, Settings)
    ).

%!  estimate_raised_loss(+Subtree, +Child, +Node, +Limit, +Settings:dict, -Estimate) is semidet.
%   Estimate is for Subtree, which was grown at Child, with all rows of its parent Node. May fail
%   if it is not below Limit.
estimate_raised_loss(Subtree, Child, node(Sample, State, _, _), Limit, Settings, Estimate) :-
    Child = node(sample(ChildRows, _, _), ChildState, _, _),
    (   get_dict(unit_weights, Settings, true),
        same_term(ChildState, State)            % so both number their rows alike
    ->  sample_rows(Sample, Rows),
        bits_xor(Rows, ChildRows, NewRows),
        subsample(Sample, NewRows, Routed),
        Mode = new(Limit)
    ;   Routed = Sample,
        Mode = all
    ),
    Subtree = training_node(_, _, Estimate0, _),
    route_sample(Subtree, Routed, State, Mode-Settings, Estimate0, Estimate).

% Adds to Total0 the change in the estimate of each leaf of the subtree that Sample reaches.
route_sample(training_node(Statistics, _, LeafEstimate, Shape), Sample, State, Context,
             Total0, Total) :-
    Context = Mode-Settings,
    (   Mode == all, sample_statistics(Sample, Statistics)
    ->  Total = Total0
    ;   Shape = split(Test, Subtrees)
    ->  get_dict(splitter, Settings, Splitter),
        Splitter:partition_sample(Test, Sample, State, Branches),
        route_branches(Branches, Subtrees, Context, Total0, Total)
    ;   Sample = sample(_, RoutedWeight, _),
        sample_counts(Sample, RoutedCounts),
        (   Mode == all
        ->  evaluate_leaf(Settings, RoutedWeight, RoutedCounts, _, NewEstimate)
        ;   Statistics = statistics(_, LeafWeight, LeafCounts),
            Weight is LeafWeight + RoutedWeight,
            add_counts(RoutedCounts, LeafCounts, Counts),
            evaluate_leaf(Settings, Weight, Counts, _, NewEstimate)
        ),
        Total is Total0 + NewEstimate - LeafEstimate,
        (   Mode = new(Limit) -> Total < Limit ; true )
    ).

route_branches([], _, _, Total, Total).
route_branches([branch(Key, Sample, State)|Branches], Subtrees0, Context, Total0, Total) :-
    select_branch(Key, Subtrees0, Subtree, Subtrees),
    route_sample(Subtree, Sample, State, Context, Total0, Total1),
    route_branches(Branches, Subtrees, Context, Total1, Total).

% Merges two lists of Class-Weight that are in class order.
add_counts([], Counts, Counts).
add_counts([Class-Added|AddedTail], Counts0, [Count|Counts]) :-
    (   Counts0 = [Count|Tail], Count = EarlierClass-_, EarlierClass < Class
    ->  add_counts([Class-Added|AddedTail], Tail, Counts)
    ;   (   Counts0 = [Class-Weight0|Tail] -> true ; Weight0 = 0, Tail = Counts0 ),
        Weight is Weight0 + Added,
        Count = Class-Weight,
        add_counts(AddedTail, Tail, Counts)
    ).
