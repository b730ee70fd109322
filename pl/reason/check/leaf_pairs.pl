:- module(pydt_leaf_pairs, [find_decreasing_leaves/4]).
:- set_module(base(pydt_prelude)).
:- set_prolog_flag(optimise, true).
:- use_module('../../model/condition').
:- use_module('../boxes/box').

/** <module> Pairs of leaves of one tree between which a key decreases along an attribute

The paths of two inputs that differ in one attribute diverge at a split on it. So the search walks
two branches of each such split together, and only while their bounds allow a decrease:

    bounded(Mins, Maxes, Node)

Mins and Maxes bound each key over the leaves. Node is a leaf, or split(Name, IsSuspect, Branches)
with each Outcome-Bounded. A subtree is *suspect* if a key may decrease between two of its leaves.
*/

%!  find_decreasing_leaves(+Root, +Query, +Box, -Pair) is nondet.
%   Query is query(Name, Order, GetKeys, Tolerance), with Name and Order as in comparison.pl, where
%   call(GetKeys, Leaf, Mins, Maxes) bounds the keys of a leaf. Pair is pair(CommonBox,
%   FirstBox-FirstLeaf, SecondBox-SecondLeaf): inputs of CommonBox, a subset of Box, reach these
%   leaves with the values of Name in FirstBox and in SecondBox, and a key may decrease by more than
%   Tolerance. Without a solution, no key decreases between any two leaves along Order.
find_decreasing_leaves(Root, Query, Box, Pair) :-
    bound_keys(Root, Query, Tree),
    search_suspect_splits(Tree, Query, Box, Pair).

bound_keys(leaf(Label, Statistics, Output, Origin), query(_, _, GetKeys, _),
           bounded(Mins, Maxes, Leaf)) :-
    Leaf = leaf(Label, Statistics, Output, Origin),
    call(GetKeys, Leaf, Mins, Maxes).
bound_keys(split(Name, _, Branches0), Query, bounded(Mins, Maxes, Split)) :-
    Split = split(Name, IsSuspect, Branches),
    bound_branches(Branches0, Query, Branches),
    Branches = [_-bounded(FirstMins, FirstMaxes, _)|Others],
    merge_bounds(Others, FirstMins, FirstMaxes, Mins, Maxes),
    (   (   memberchk(_-bounded(_, _, split(_, true, _)), Branches)
        ;   Query = query(Name, Order, _, Tolerance),
            (   Order == numeric
            ->  Branches = [_-Lower, _-Higher],
                can_decrease(Lower, Higher, Tolerance)
            ;   has_decrease(Maxes, Mins, Tolerance)
            )
        )
    ->  IsSuspect = true
    ;   IsSuspect = false
    ).

bound_branches([], _, []).
bound_branches([branch(Outcome, _, Child)|Branches0], Query, [Outcome-Tree|Branches]) :-
    bound_keys(Child, Query, Tree),
    bound_branches(Branches0, Query, Branches).

merge_bounds([], Mins, Maxes, Mins, Maxes).
merge_bounds([_-bounded(OtherMins, OtherMaxes, _)|Branches], Mins0, Maxes0, Mins, Maxes) :-
    widen_bounds(OtherMins, OtherMaxes, Mins0, Maxes0, Mins1, Maxes1),
    merge_bounds(Branches, Mins1, Maxes1, Mins, Maxes).

widen_bounds([], [], [], [], [], []).
widen_bounds([A|As], [B|Bs], [Min0|Mins0], [Max0|Maxes0], [Min|Mins], [Max|Maxes]) :-
    Min is min(A, Min0),
    Max is max(B, Max0),
    widen_bounds(As, Bs, Mins0, Maxes0, Mins, Maxes).

can_decrease(bounded(_, Maxes, _), bounded(Mins, _, _), Tolerance) :-
    has_decrease(Maxes, Mins, Tolerance).

has_decrease([First|Firsts], [Second|Seconds], Tolerance) :-
    (   First - Second > Tolerance -> true ; has_decrease(Firsts, Seconds, Tolerance) ).

search_suspect_splits(bounded(_, _, split(Name, true, Branches)), Query, Box, Pair) :-
    (   Query = query(Name, Order, _, Tolerance),
        select_branch_pair(Order, Name, Branches, FirstCondition-First, SecondCondition-Second),
        can_decrease(First, Second, Tolerance),
        restrict_box(FirstCondition, Box, FirstBox),
        restrict_box(SecondCondition, Box, SecondBox),
        descend_pair(Query, Box, FirstBox-First, SecondBox-Second, Pair)
    ;   member(Outcome-Child, Branches),
        Child = bounded(_, _, split(_, true, _)),
        restrict_box(Name-Outcome, Box, ChildBox),
        search_suspect_splits(Child, Query, ChildBox, Pair)
    ).

% The values that meet the first condition take the branch to First, and precede those for Second.
select_branch_pair(any, Name, Branches, (Name-FirstOutcome)-First, (Name-SecondOutcome)-Second) :-
    select(FirstOutcome-First, Branches, Others),
    member(SecondOutcome-Second, Others).
select_branch_pair(numeric, Name, [Outcome-First, _-Second], (Name-at_most(Threshold))-First,
                   (Name-above(Threshold))-Second) :-
    outcome_threshold(Outcome, Threshold).
select_branch_pair([Lowest|Values], Name, Branches, (Name-equal(Value))-First,
                   (Name-equal(Next))-Second) :-
    maplist(pair_with_branch(Branches), [Lowest|Values], Pairs),
    nextto(Value-(FirstOutcome-First), Next-(SecondOutcome-Second), Pairs),
    FirstOutcome \== SecondOutcome.

pair_with_branch(Branches, Value, Value-(Outcome-Child)) :-
    once(( member(Outcome-Child, Branches), outcome_holds(Outcome, Value) )).

descend_pair(Query, Box0, First0, Second0, Pair) :-
    (   First0 = _-bounded(_, _, split(_, _, _))
    ->  descend_side(Query, highest, Box0, Box, First0, First),
        continue_descent(Query, Box, First, Second0, Pair)
    ;   Second0 = _-bounded(_, _, split(_, _, _))
    ->  descend_side(Query, lowest, Box0, Box, Second0, Second),
        continue_descent(Query, Box, First0, Second, Pair)
    ;   First0 = FirstBox-bounded(_, _, FirstLeaf),
        Second0 = SecondBox-bounded(_, _, SecondLeaf),
        Pair = pair(Box0, FirstBox-FirstLeaf, SecondBox-SecondLeaf)
    ).

continue_descent(Query, Box, FirstBox-First, SecondBox-Second, Pair) :-
    Query = query(_, _, _, Tolerance),
    can_decrease(First, Second, Tolerance),
    descend_pair(Query, Box, FirstBox-First, SecondBox-Second, Pair).

% Along numbers, only the Extreme values of each side matter: those next to the threshold.
descend_side(query(Varied, Order, _, _), Extreme, Box0, Box,
             SideBox0-bounded(_, _, split(Name, _, Branches)), SideBox-Child) :-
    (   Name \== Varied
    ->  SideBox = SideBox0,
        take_branch(Name, Branches, Box0, Box, Child)
    ;   Box = Box0,
        (   Order == numeric
        ->  ( Extreme == highest -> reverse(Branches, Ranked) ; Ranked = Branches ),
            once(take_branch(Name, Ranked, SideBox0, SideBox, Child))
        ;   take_branch(Name, Branches, SideBox0, SideBox, Child)
        )
    ).

take_branch(Name, Branches, Box0, Box, Child) :-
    member(Outcome-Child, Branches),
    restrict_box(Name-Outcome, Box0, Box).
