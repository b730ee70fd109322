:- module(pydt_vote_search, [search_votes/4]).
:- set_module(base(pydt_prelude)).
:- set_prolog_flag(optimise, true).
:- use_module(library(heaps), [add_to_heap/4, empty_heap/1, get_from_heap/4]).

/** <module> Branch and bound over the subtrees that contribute to a vote

The search makes a choice at each contributing node of a bound tree (vote_bounds.pl), and assumes
the upper bounds of the nodes that are still pending. It backtracks when a bound is negative. The
bounds usually decide at the root. The worst case is exponential, so callers set a step limit.
*/

:- meta_predicate search_votes(+, 3, +, -).

%!  search_votes(+BoundTree, :Restrict, +Box0, -Box) is nondet.
%   All inputs of Box, a subset of Box0, get the same output. The solutions cover every input that
%   gets the classes that BoundTree was computed for. Near a tie they may include others, so callers
%   confirm by prediction. Restrict is as in pl/model/regions.pl.
search_votes(BoundTree, Restrict, Box0, Box) :-
    BoundTree = node(Bounds, _, _),
    min_list(Bounds, Min),
    Min >= 0,
    empty_heap(Empty),
    push_pending_node(1.0, 1.0-BoundTree, Empty, Pending),
    expand_pending_nodes(Pending, Bounds, Restrict, Box0, Box).

expand_pending_nodes(Pending0, Bounds0, Restrict, Box0, Box) :-
    (   get_from_heap(Pending0, _, Weight-node(Assumed, Sharing, Choices), Pending1)
    ->  Context = context(Bounds0, Assumed, Weight, Sharing),
        select_feasible_choices(Choices, Context, Restrict, Box0, Feasible),
        sort(1, @>=, Feasible, Ranked),
        member(feasible(_Slack, Bounds, Children, Box1), Ranked),
        foldl(push_pending_node(Weight), Children, Pending1, Pending),
        expand_pending_nodes(Pending, Bounds, Restrict, Box1, Box)
    ;   Box = Box0
    ).

% A choice is feasible if some input of Box0 meets its conditions, and it leaves no bound negative.
select_feasible_choices([], _, _, _, []).
select_feasible_choices([Choice|Choices], Context, Restrict, Box0, Feasible) :-
    Choice = choice(Conditions, Actual, Children),
    Context = context(Bounds0, Assumed, Weight, Sharing),
    (   foldl(Restrict, Conditions, Box0, Box),
        update_bounds(Bounds0, Assumed, Actual, Weight, Bounds)
    ->  compute_slack(Sharing, Bounds, Slack),
        Feasible = [feasible(Slack, Bounds, Children, Box)|Tail]
    ;   Feasible = Tail
    ),
    select_feasible_choices(Choices, Context, Restrict, Box0, Tail).

% Replaces a node's Assumed contribution to each bound by the Actual one. Fails if one is negative.
update_bounds([], [], [], _, []).
update_bounds([Bound0|Bounds0], [Assumed|Assumeds], [Actual|Actuals], Weight, [Bound|Bounds]) :-
    Bound is Bound0 + Weight*(Actual - Assumed),
    Bound >= 0,
    update_bounds(Bounds0, Assumeds, Actuals, Weight, Bounds).

% Slack is the least of the bounds that a node can change.
compute_slack(shared, [_Difference|Margins], Slack) :- min_list(Margins, Slack).
compute_slack(distinct, Bounds, Slack) :- min_list(Bounds, Slack).

% Distinct nodes go first, as only they change the difference; a Weight is at most 1, so an offset
% of 2 ensures it. Nodes of greater weight then prune more.
push_pending_node(ParentWeight, Fraction-Node, Pending0, Pending) :-
    (   Node = node(_, Sharing, [_|_])
    ->  Weight is Fraction*ParentWeight,
        (   Sharing == distinct -> Priority is -2 - Weight ; Priority is -Weight ),
        add_to_heap(Pending0, Priority, Weight-Node, Pending)
    ;   Pending = Pending0
    ).
