:- module(pydt_score_search, [search_scores/4]).
:- set_module(base(pydt_prelude)).
:- set_prolog_flag(optimise, true).
:- use_module('../../model/model').
:- use_module(ensemble_requirements).
:- use_module(leaf_domains).
:- use_module(leaf_index).

/** <module> Branch and bound over boxes, for requirements on the scores of an ensemble

A sum of scores is bounded by the best leaf of each tree that the box reaches. The bound is loose
where no input reaches all those leaves, so the search divides the box where they conflict. It tries
a few such splits, and takes the one whose parts have the least slack (strong branching).

    node(Domains, FirstLeaves-SecondLeaves, State)

has the leaves that each input of a pair may reach; for one input, SecondLeaves is 0.
*/

max_probed_splits(3).
% A part with the Ratio of its parent's slack is estimated to cost Base + Ratio**Exponent of it.
search_cost(base(0.05), exponent(4)).

%!  search_scores(+Problem, +Node, -Reached:pair, -State) is nondet.
%   Problem is problem(Model, Index, Requirements, Restrict). Each solution is a part of Node's box
%   that reaches one leaf of each tree. They cover the inputs that meet the Requirements.
search_scores(problem(Model, Index, Requirements0, Restrict), Node, Reached, State) :-
    model_combiner(Model, Combiner),
    maplist(compile_requirement(Index, Combiner), Requirements0, Requirements),
    Combiner = sum(_, Divisor, _),
    Context = context(Index, Divisor, Requirements),
    Node = node(_, Leaves, _),
    evaluate_requirements(Requirements, Context, Leaves, Slacks),
    expand_node(Context, Restrict, Node, Slacks, Reached, State).

compile_requirement(Index, Combiner, requirement(Test, Bounds0), requirement(Test, Bounds)) :-
    maplist(compile_bound(Index, Combiner), Bounds0, Bounds).

compile_bound(Index, sum(Intercepts, _, Link), max(Side, ClassWeights), Bound) =>
    point_weights(Link, ClassWeights, Weights),
    get_weighted_sum(Index, Weights, Sum),
    dot_product(Weights, Intercepts, Intercept),
    Bound = max(Side, Sum, Intercept).
compile_bound(Index, sum(_, _, Link), decrease(ClassWeights), Bound) =>
    point_weights(Link, ClassWeights, Weights),
    findall(Negation, ( member(Weight, Weights), Negation is -Weight ), Negated),
    maplist(get_weighted_sum(Index), [Weights, Negated], [Sum, NegatedSum]),
    Bound = decrease(Sum, NegatedSum).

% Slacks has Slack-Best for each requirement, with the leaves that attain its bounds. Fails if one
% is refuted.
evaluate_requirements([], _, _, []).
evaluate_requirements([requirement(Test, Bounds)|Requirements], Context, Leaves,
                      [Slack-Best|Slacks]) :-
    evaluate_bounds(Bounds, Context, Leaves, Values, Best),
    compute_slack(Test, Values, Slack),
    Slack >= 0,
    evaluate_requirements(Requirements, Context, Leaves, Slacks).

evaluate_bounds([], _, _, [], 0).
evaluate_bounds([Bound|Bounds], Context, Leaves, [Value|Values], Best) :-
    Context = context(Index, Divisor, _),
    evaluate_bound(Bound, Index, Leaves, Points, OwnBest),
    Value is Points/Divisor,
    evaluate_bounds(Bounds, Context, Leaves, Values, OtherBest),
    Best is OwnBest \/ OtherBest.

evaluate_bound(max(Side, Sum, Intercept), Index, First-Second, Points, Best) :-
    (   Side == first -> Leaves = First ; Leaves = Second ),
    maximize_sum(Index, Sum, Leaves, Max, Best),
    Points is Intercept + Max.
% A tree adds nothing to the difference if both inputs reach the same leaves of it.
evaluate_bound(decrease(Sum, NegatedSum), Index, FirstLeaves-SecondLeaves, Points, Best) :-
    select_differing_trees(Index, FirstLeaves, SecondLeaves, Fields),
    FirstDiffering is FirstLeaves /\ Fields,
    SecondDiffering is SecondLeaves /\ Fields,
    maximize_sum(Index, Sum, FirstDiffering, FirstMax, FirstBest),
    maximize_sum(Index, NegatedSum, SecondDiffering, SecondMax, SecondBest),
    Points is FirstMax + SecondMax,
    Best is FirstBest \/ SecondBest.

expand_node(Context, Restrict, node(Domains0, Leaves0, State0), Slacks0, Reached, State) :-
    (   list_splits(Slacks0, Leaves0, Domains0, Splits)
    ->  select_best_split(Splits, Context, Leaves0-Slacks0, Name-Children),
        member(_-child(part(Outcome, _, Values), Leaves, Slacks), Children),
        call(Restrict, Name-Outcome, State0, State1),
        selectchk(Name-_, Domains0, Name-Values, Domains),
        expand_node(Context, Restrict, node(Domains, Leaves, State1), Slacks, Reached, State)
    ;   Reached-State = Leaves0-State0
    ).

% Splits separate the best leaves of the tightest requirement, or else any leaves. Fails if the box
% reaches one leaf of each tree.
list_splits(Slacks, First-Second, Domains, Splits) :-
    keysort(Slacks, Ranked),
    (   member(_-Selected, Ranked)
    ;   Selected is First \/ Second
    ),
    Selected \== 0,
    rate_splits(Domains, Selected, Rated),
    Rated \== [],
    !,
    keysort(Rated, Sorted),
    max_probed_splits(MaxCount),
    (   length(Splits, MaxCount), append(Splits, _, Sorted) -> true ; Splits = Sorted ).

% The key of a split is low if each of its parts loses many of the Selected leaves.
rate_splits([], _, []).
rate_splits([Name-Values|Domains], Selected, Rated) :-
    (   split_domain(Values, Selected, Parts)
    ->  Count is popcount(Selected),
        sum_part_costs(Parts, Selected, Count, 0.0, Key),
        Rated = [Key-(Name-Parts)|Tail]
    ;   Rated = Tail
    ),
    rate_splits(Domains, Selected, Tail).

sum_part_costs([], _, _, Sum, Sum).
sum_part_costs([part(_, Leaves, _)|Parts], Selected, Count, Sum0, Sum) :-
    Sum1 is Sum0 + 1.0/(1 + Count - popcount(Leaves /\ Selected)),
    sum_part_costs(Parts, Selected, Count, Sum1, Sum).

select_best_split(Splits, Context, Parent, Best) :-
    maplist(probe_split(Context, Parent), Splits, Probed),
    keysort(Probed, [_-Best|_]).

% Children are the parts that no requirement refutes, the most promising first.
probe_split(Context, Parent, _-(Name-Parts), Cost-(Name-Children)) :-
    convlist(probe_part(Context, Parent), Parts, Unsorted),
    sort(1, @>=, Unsorted, Children),
    pairs_keys(Children, Costs),
    sum_weights(Costs, 0.0, Cost).

% Cost estimates the size of the child's search, relative to its parent's.
probe_part(Context, (First0-Second0)-Slacks0, Part, Cost-child(Part, First-Second, Slacks)) :-
    Part = part(_, Leaves, _),
    First is First0 /\ Leaves,
    Second is Second0 /\ Leaves,
    Context = context(_, _, Requirements),
    evaluate_requirements(Requirements, Context, First-Second, Slacks),
    multiply_slack_ratios(Slacks0, Slacks, 1.0, Ratio),
    search_cost(base(Base), exponent(Exponent)),
    Cost is Base + Ratio**Exponent.

multiply_slack_ratios([], [], Ratio, Ratio).
multiply_slack_ratios([Before-_|Slacks0], [After-_|Slacks], Ratio0, Ratio) :-
    (   After < Before -> Ratio1 is Ratio0*After/Before ; Ratio1 = Ratio0 ),
    multiply_slack_ratios(Slacks0, Slacks, Ratio1, Ratio).
