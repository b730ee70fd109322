:- module(pydt_vote_bounds,
          [compute_class_bounds/2, compute_pair_bounds/4, compute_decrease_bounds/3]).
:- set_module(base(pydt_prelude)).
:- set_prolog_flag(optimise, true).
:- use_module('../../model/model').
:- use_module(branch_nesting).
:- use_module(vote_tree, [tie_limits/2]).

/** <module> Upper bounds on what each subtree can add to a vote

A class wins only if its *margins* are not negative: its score less that of each other class,
and less their mean. A margin is a weighted sum over the leaves that vote, so a subtree's largest
contribution bounds it. A *bound tree* is a vote tree (vote_tree.pl) with those bounds:

    node(Bounds, Sharing, Choices)          a leaf has no choices
    choice(Conditions, Bounds, Children)    a branch, or the vote of all; a child is Fraction-Node

Bounds is [Difference|Margins]. For one tree, Difference is 0. A bound tree can also serve a *pair*
of trees, of which the first is to give the class A and the second B. Then it has the margins of
both, and Difference is how much more the first tree prefers A to B than the second does. That must
be positive. A subtree that both trees share adds nothing to it, whatever the input, so Difference
decides most pairs without a search of those subtrees. Their Sharing is `shared`, as in a single
tree; the other nodes are `distinct`.

The tie rule of majority_class/3 is not transitive, so there is one more case, a *tie chain*. The
later of A and B may win although it leads the earlier by under tie_tolerance/1, because the earlier
did not displace a third class. Then the trees differ on a pair of still earlier classes, and
Difference is taken for that pair. Further margins confine the search to such near ties.
*/

:- meta_predicate compute_bounds(+, 2, +, -).

% A smaller fraction of a vote is a rounding error.
min_vote_fraction(1.0e-15).

%!  compute_class_bounds(+Target:pair, -BoundTree) is det.
%   Target is SearchModel-Class. search_votes/4 finds the inputs that get Class in BoundTree.
compute_class_bounds(Target, BoundTree) :-
    target_tree_and_class_index(Target, VoteTree, _, ClassIndex),
    Target = search_model(Model, _)-_,
    tie_limits([Model], Limits),
    compute_bounds(VoteTree, score_single_leaf(Limits, ClassIndex), shared, BoundTree).

target_tree_and_class_index(search_model(Model, VoteTree)-Class, VoteTree, Classes, ClassIndex) :-
    model_classes(Model, Classes),
    once(nth0(ClassIndex, Classes, Class)).

score_single_leaf(Limits, ClassIndex, Scores, [0.0|Margins]) :-
    compute_class_margins(Scores, ClassIndex, Limits, Margins).

% Margins has the lead of the class over each other class in Scores, after their mean if several.
compute_class_margins(Scores, ClassIndex, Limits, Margins) :-
    nth0(ClassIndex, Scores, Score),
    compute_pairwise_margins(Scores, ClassIndex, Score, Limits, Pairwise),
    (   Pairwise = [_]
    ->  Margins = Pairwise
    ;   sum_list(Pairwise, Sum),
        length(Pairwise, Count),
        Mean is Sum/max(1, Count),
        Margins = [Mean|Pairwise]
    ).

% As in majority_class/3, the class at Index must exceed each earlier one, and may tie a later one.
compute_pairwise_margins([], _, _, _, []).
compute_pairwise_margins([Other|Others], Index, Score, Limits, Margins) :-
    Limits = limits(Epsilon, MaxTieGap),
    (   Index > 0
    ->  Margin is Score - Other - Epsilon, Margins = [Margin|Tail]
    ;   Index < 0
    ->  Margin is Score - Other + MaxTieGap, Margins = [Margin|Tail]
    ;   Margins = Tail
    ),
    Next is Index - 1,
    compute_pairwise_margins(Others, Next, Score, Limits, Tail).

% Node is the bound tree of a vote tree whose leaves have call(Scorer, Scores, Bounds).
compute_bounds(leaf(Scores), Scorer, Sharing, node(Bounds, Sharing, [])) :-
    call(Scorer, Scores, Bounds).
compute_bounds(mixture(Subtrees), Scorer, Sharing, Node) :-
    maplist(compute_child_bounds(Scorer, Sharing), Subtrees, Children),
    create_mixture_node(Children, Sharing, Node).
compute_bounds(split(Name, Remainder, Branches0), Scorer, Sharing, Node) :-
    maplist(compute_branch_bounds(Scorer, Sharing), Branches0, Branches),
    convlist(voting_branch_child, Branches, Children),
    create_split_node(split(Name, Remainder, Branches), Children, Sharing, Node).

compute_child_bounds(Scorer, Sharing, Fraction-Tree, Fraction-Node) :-
    compute_bounds(Tree, Scorer, Sharing, Node).

compute_branch_bounds(Scorer, Sharing, branch(Outcome, Fraction, Tree),
                      branch(Outcome, Fraction, Node)) :-
    compute_bounds(Tree, Scorer, Sharing, Node).

voting_branch_child(branch(_, Fraction, Node), Fraction-Node) :-
    Fraction > 0.

% The node has a choice for each branch, and one for the vote of the Children if there can be one.
create_split_node(split(Name, Remainder, Branches), Children, Sharing,
                  node(Bounds, Sharing, Choices)) :-
    convlist(create_branch_choice(Name), Branches, Flat),
    nest_branches(create_group_choice(Name, Sharing), Flat, BranchChoices),
    (   Remainder == none
    ->  Choices = BranchChoices
    ;   create_vote_choice([Name-Remainder], Children, VoteChoice),
        append(BranchChoices, [VoteChoice], Choices)
    ),
    compute_max_bounds(Choices, Bounds).

create_mixture_node(Children, Sharing, node(Bounds, Sharing, [Choice])) :-
    create_vote_choice([], Children, Choice),
    Choice = choice(_, Bounds, _).

create_branch_choice(Name, branch(Outcome, _, Node), choice([Name-Outcome], Bounds, [1.0-Node])) :-
    Outcome \== none,
    Node = node(Bounds, _, _).

create_group_choice(Name, Sharing, Choices,
                    choice([Name-mask(Mask)], Bounds, [1.0-node(Bounds, Sharing, Choices)])) :-
    foldl(add_choice_mask, Choices, 0, Mask),
    compute_max_bounds(Choices, Bounds).

add_choice_mask(choice([_-mask(ChoiceMask)], _, _), Mask0, Mask) :-
    Mask is Mask0 \/ ChoiceMask.

create_vote_choice(Conditions, Children, choice(Conditions, Bounds, Children)) :-
    Children = [_-node(FirstBounds, _, _)|_],
    zero_vector(FirstBounds, Zeros),
    foldl(add_weighted_bounds, Children, Zeros, Bounds).

add_weighted_bounds(Fraction-node(ChildBounds, _, _), Bounds0, Bounds) :-
    add_scaled_vector(ChildBounds, Fraction, Bounds0, Bounds).

compute_max_bounds([choice(_, FirstBounds, _)|Choices], Bounds) :-
    foldl(update_max_bounds, Choices, FirstBounds, Bounds).

update_max_bounds(choice(_, ChoiceBounds, _), Bounds0, Bounds) :-
    elementwise_max(ChoiceBounds, Bounds0, Bounds).

elementwise_max([], [], []).
elementwise_max([A|As], [B|Bs], [Max|Maxima]) :-
    Max is max(A, B),
    elementwise_max(As, Bs, Maxima).

%!  compute_pair_bounds(+First:pair, +Second:pair, +SameClasses:boolean, -BoundTree) is multi.
%   First and Second are SearchModel-Class. BoundTree bounds each subtree's part in both models'
%   class margins, and the BoundTrees together cover every input to which each model gives its
%   Class. SameClasses says that both have the same classes in order, and so break ties alike.
compute_pair_bounds(FirstTarget, SecondTarget, SameClasses, BoundTree) :-
    target_tree_and_class_index(FirstTarget, FirstTree, FirstClasses, FirstIndex),
    target_tree_and_class_index(SecondTarget, SecondTree, SecondClasses, SecondIndex),
    FirstTarget = search_model(FirstModel, _)-_,
    SecondTarget = search_model(SecondModel, _)-_,
    tie_limits([FirstModel, SecondModel], Limits),
    pair_requirements(SameClasses, Limits, FirstIndex-SecondIndex, First, Second),
    create_zero_margins(FirstClasses, Limits, First, FirstZeros),
    create_zero_margins(SecondClasses, Limits, Second, SecondZeros),
    Scorers = scorers(score_requirement(Limits, First, []-SecondZeros),
                    score_requirement(Limits, Second, FirstZeros-[])),
    compute_joint_bounds(FirstTree, SecondTree, Scorers, BoundTree).

%!  compute_decrease_bounds(+VoteTrees:pair, +Index:nonneg, -BoundTree) is det.
%   search_votes/4 finds in BoundTree the inputs for which the score at Index is lower in the second
%   of the VoteTrees. That is their Difference, and their only margin is 0.
compute_decrease_bounds(First-Second, Index, BoundTree) :-
    tie_limits([], limits(Epsilon, _)),
    Scorers = scorers(score_element(Index, 1, Epsilon), score_element(Index, -1, Epsilon)),
    compute_joint_bounds(First, Second, Scorers, BoundTree).

score_element(Index, Sign, Epsilon, Scores, [Difference, 0.0]) :-
    nth0(Index, Scores, Score),
    Difference is Sign*Score - Epsilon/2.

% Each solution is one case in which the trees give the class indexes A and B. A tree must meet
% requirement(Winner, Preference, Leads). Preference is Higher-Lower, the tree's term of Difference,
% and lead(Higher, Lower, Max) requires a lead above 0 and at most Max.
pair_requirements(false, _, A-B, requirement(A, none, []), requirement(B, none, [])).
pair_requirements(true, _, A-B, requirement(A, A-B, []), requirement(B, B-A, [])).
pair_requirements(true, Limits, A-B, First, Second) :-
    (   A > B
    ->  tie_chain_requirements(Limits, A-B, First, Second)
    ;   tie_chain_requirements(Limits, B-A, Second, First)
    ).

% The trees differ on the classes U and V. Each link of a tie chain goes back by at least one class,
% and down by at most twice the tie tolerance.
tie_chain_requirements(limits(Epsilon, MaxTieGap), Later-Earlier,
                       requirement(Later, U-V, [Lead, lead(Earlier, U, MaxChainLead)]),
                       requirement(Earlier, V-U, [Lead])) :-
    Lead = lead(Later, Earlier, MaxTieGap),
    MaxChainLead is (2*MaxTieGap - Epsilon)*Earlier,
    between(0, Earlier, U),
    U < Earlier,
    between(0, Earlier, V),
    U =\= V.

create_zero_margins(Classes, Limits, Requirement, Zeros) :-
    zero_vector(Classes, Scores),
    score_requirement(Limits, Requirement, []-[], Scores, [_|Margins]),
    zero_vector(Margins, Zeros).

% The bounds of a leaf in one tree of a pair. Before and After are zeros for the other tree's
% margins. Epsilon makes inequalities strict; each tree subtracts half of it from Difference.
score_requirement(Limits, requirement(Winner, Preference, Leads), Before-After, Scores,
                  [Difference|Margins]) :-
    Limits = limits(Epsilon, _),
    (   Preference = Higher-Lower
    ->  score_gap(Scores, Higher, Lower, Gap),
        Difference is Gap - Epsilon/2
    ;   Difference = 0.0
    ),
    compute_class_margins(Scores, Winner, Limits, WinnerMargins),
    foldl(add_lead_margins(Scores, Epsilon), Leads, Tail, After),
    append(WinnerMargins, Tail, TreeMargins),
    append(Before, TreeMargins, Margins).

add_lead_margins(Scores, Epsilon, lead(Higher, Lower, Max), [AboveZero, BelowMax|Tail], Tail) :-
    score_gap(Scores, Higher, Lower, Gap),
    AboveZero is Gap - Epsilon,
    BelowMax is Max - Gap.

score_gap(Scores, HigherIndex, LowerIndex, Gap) :-
    nth0(HigherIndex, Scores, Higher),
    nth0(LowerIndex, Scores, Lower),
    Gap is Higher - Lower.

score_shared_leaf(scorers(FirstScorer, SecondScorer), Scores, Bounds) :-
    call(FirstScorer, Scores, First),
    call(SecondScorer, Scores, Second),
    add_scaled_vector(First, 1.0, Second, Bounds).

% Node is the bound tree of two vote trees, traversed together while they have the same splits.
compute_joint_bounds(First, Second, Scorers, Node) :-
    (   First == Second
    ->  compute_bounds(First, score_shared_leaf(Scorers), shared, Node)
    ;   First = split(Name, Remainder, FirstBranches),
        Second = split(Name, Remainder, SecondBranches),
        maplist(has_same_outcome, FirstBranches, SecondBranches)
    ->  maplist(compute_joint_branch_bounds(Scorers), FirstBranches, SecondBranches, Branches),
        convlist(voting_branch_child, Branches, Common),
        maplist(subtract_common_fraction, FirstBranches, Branches, FirstExcess),
        maplist(subtract_common_fraction, SecondBranches, Branches, SecondExcess),
        pair_weighted_subtrees(FirstExcess, SecondExcess, Scorers, Excess),
        append(Common, Excess, Children),
        create_split_node(split(Name, Remainder, Branches), Children, distinct, Node)
    ;   ( First = mixture(_) ; Second = mixture(_) )
    ->  maplist(weighted_subtrees, [First, Second], [FirstSubtrees, SecondSubtrees]),
        pair_weighted_subtrees(FirstSubtrees, SecondSubtrees, Scorers, Children),
        create_mixture_node(Children, distinct, Node)
    ;   Scorers = scorers(FirstScorer, SecondScorer),
        compute_bounds(First, FirstScorer, distinct, FirstNode),
        compute_bounds(Second, SecondScorer, distinct, SecondNode),
        create_mixture_node([1.0-FirstNode, 1.0-SecondNode], distinct, Node)
    ).

has_same_outcome(branch(Outcome, _, _), branch(Outcome, _, _)).

compute_joint_branch_bounds(Scorers, branch(Outcome, FirstFraction, First),
                            branch(_, SecondFraction, Second), branch(Outcome, Common, Node)) :-
    Common is min(FirstFraction, SecondFraction),
    compute_joint_bounds(First, Second, Scorers, Node).

subtract_common_fraction(branch(_, Fraction, Tree), branch(_, Common, _), Excess-Tree) :-
    Excess is Fraction - Common.

weighted_subtrees(Tree, Subtrees) :-
    (   Tree = mixture(Children) -> Subtrees = Children ; Subtrees = [1.0-Tree] ).

% Two lists of Fraction-Tree have the same total, up to rounding. Each unit of it pairs one tree
% from each list, and Children has the joint bound tree of each such pair.
pair_weighted_subtrees(Firsts, Seconds, Scorers, Children) :-
    (   Firsts = [FirstFraction-First|FirstTail],
        Seconds = [SecondFraction-Second|SecondTail]
    ->  Fraction is min(FirstFraction, SecondFraction),
        (   min_vote_fraction(MinFraction), Fraction > MinFraction
        ->  compute_joint_bounds(First, Second, Scorers, Node),
            Children = [Fraction-Node|Tail]
        ;   Children = Tail
        ),
        Excess is abs(FirstFraction - SecondFraction),
        (   FirstFraction > SecondFraction
        ->  pair_weighted_subtrees([Excess-First|FirstTail], SecondTail, Scorers, Tail)
        ;   pair_weighted_subtrees(FirstTail, [Excess-Second|SecondTail], Scorers, Tail)
        )
    ;   Children = []
    ).
