:- module(pydt_rule_order, [order_rule_outputs/4]).
:- set_module(base(pydt_prelude)).
:- use_module('../model/distribution').
:- use_module('../policy/monotone_outputs').
:- use_module('../reason/check/rule_pairs').

/** <module> Fitting the outputs of rules to the order that the monotone attributes put on them

An edge (leaf_order.pl) joins two rules, indexed from 1, if an input may move from one to the other
along a direction. A closed rule (monotone_rules.pl) is above all its later neighbours or below them
all, so it is on no cycle. From the first rule that is neither, all the rules are fitted as one
leaf. That happens only if the policy orders one probability, and not the labels.
*/

%!  order_rule_outputs(+Context:dict, +ConditionLists:list, +Leaves0:list, -Leaves:list) is det.
%   The rules with these ConditionLists and the fixed Leaves obey the directions of Context
%   (rule_policy.pl).
order_rule_outputs(Context, ConditionLists, Leaves0, Leaves) :-
    _{box: Box, directions: Directions, output_order: OutputOrder} :< Context,
    list_rule_edges(Box, Directions, ConditionLists, Edges),
    (   find_first_unclosed(Edges, Index)
    ->  enforce_order_with_tail(OutputOrder, Edges, Index, Leaves0, Leaves)
    ;   enforce_order(OutputOrder, Edges, Leaves0, Leaves)
    ).

list_rule_edges(Box, Directions, ConditionLists, Edges) :-
    findall(Conditions-Index, nth1(Index, ConditionLists, Conditions), Indexed),
    findall(edge(Lower, Higher, Number),
            ( member(direction(Name, Order, Number), Directions),
              find_adjacent_rules(Indexed, Name-Order, Box, Lower, Higher) ),
            Unsorted),
    sort(Unsorted, Edges).

find_first_unclosed(Edges, Index) :-
    setof(Lower, Higher^Number^(member(edge(Lower, Higher, Number), Edges), Lower < Higher), Below),
    setof(Higher, Lower^Number^(member(edge(Lower, Higher, Number), Edges), Higher < Lower), Above),
    intersection(Below, Above, [Index|_]).

% The leaves from TailIndex on share the probability that the policy orders, and keep the
% proportions of the others.
enforce_order_with_tail(OutputOrder, Edges0, TailIndex, Leaves0, Leaves) :-
    HeadCount is TailIndex - 1,
    length(Head0, HeadCount),
    append(Head0, Tail0, Leaves0),
    partition(is_tail_edge(TailIndex), Edges0, TailEdges, HeadEdges),
    maplist(redirect_edge(TailIndex), HeadEdges, Edges),
    merge_leaves(Tail0, TailEdges, Merged0),
    append(Head0, [Merged0], Unordered),
    enforce_order(OutputOrder, Edges, Unordered, Ordered),
    once(append(Head, [Merged], Ordered)),
    maplist(share_prediction(OutputOrder, Merged), Tail0, Tail),
    append(Head, Tail, Leaves).

is_tail_edge(TailIndex, edge(Lower, Higher, _)) :-
    min(Lower, Higher) >= TailIndex.

redirect_edge(TailIndex, edge(Lower0, Higher0, Number), edge(Lower, Higher, Number)) :-
    Lower is min(Lower0, TailIndex),
    Higher is min(Higher0, TailIndex).

% Merged has the weighted mean of the outputs of Leaves, and the statements of the Edges among them.
merge_leaves(Leaves, Edges, leaf(fixed(Output, Numbers), Weights)) :-
    Leaves = [leaf(_, FirstWeights)|_],
    zero_vector(FirstWeights, Zeros),
    foldl(add_leaf, Leaves, Zeros-Zeros, Sums-Weights),
    normalize_weights(Sums, Output),
    maplist(arg(3), Edges, Repeated),
    sort(Repeated, Numbers).

add_leaf(leaf(fixed(Output, _), Weights), Sums0-Totals0, Sums-Totals) :-
    sum_list(Weights, Weight),
    add_scaled_vector(Output, Weight, Sums0, Sums),
    add_scaled_vector(Weights, 1, Totals0, Totals).

share_prediction(OutputOrder, leaf(fixed(Shared, Numbers), _), leaf(fixed(Output0, _), Weights),
                 leaf(fixed(Output, Numbers), Weights)) :-
    copy_group_probabilities(OutputOrder, Shared, Output0, Output).
