:- module(pydt_vote_tree,
          [ can_vote/1, create_vote_tree/5, eliminate_attribute/4, possible_vote_class/2,
            tie_limits/2, create_probability_tree/3
          ]).
:- set_module(base(pydt_prelude)).
:- set_prolog_flag(optimise, true).
:- use_module('../../model/model').
:- use_module('../boxes/box').
:- use_module('../boxes/value_sets').

/** <module> The part of a tree that contributes to the outputs for a box of inputs

Where a tested value is missing or unseen, every branch votes. A *vote tree* says for which inputs,
and holds only what determines the class, so that equal subtrees are identical terms:

    leaf(Scores)
    split(Name, Remainder, Branches)   the inputs that meet the outcome Remainder cause a vote
    mixture(Children)                  every input causes a vote; each child is Fraction-Subtree

A branch is branch(Outcome, Fraction, Subtree). Outcome or Remainder is `none` if no input that
arrives can meet it. Fraction is the branch's weight in the vote, and 0.0 if there is no vote.

Scores are the decision rule's for the leaf's output: its probabilities, unless the model has costs.
The rule is linear, so the scores of a vote are the weighted mean of its leaves' scores, and the
class is their majority_class/3. They need not be positive, nor sum to 1.
*/

:- meta_predicate create_vote_tree(+, +, 3, +, -).

rounding_error(min(1.0e-12), per_unit_of_score(1.0e-14)).

%!  can_vote(+Model) is semidet.
%   Some input reaches several leaves of Model.
can_vote(Model) :-
    model_missing_strategy(Model, fractional),
    once(model_condition(Model, _, _)).

%!  create_vote_tree(+Model, +Box, :Restrict, +State, -VoteTree) is semidet.
%   VoteTree is Model's tree for the inputs of State, which Restrict restricts as in
%   pl/model/regions.pl. Box gives the attributes' encodings. Fails if Restrict rejects every input.
%   @error domain_error(Capability, _) unless Model is one tree, as every vote search assumes.
create_vote_tree(Model, Box, Restrict, State, VoteTree) :-
    model_tree(Model, "a proof about missing values", Root),
    model_decision_rule(Model, Rule),
    prune_node(Root, context(Rule, Box, Restrict), State, VoteTree).

%!  create_probability_tree(+Model, +Box, -VoteTree) is det.
%   As create_vote_tree/5 for Box, but the scores are the probabilities, under any decision rule.
create_probability_tree(Model, Box, VoteTree) :-
    model_tree(Model, "a proof about missing values", Root),
    prune_node(Root, context(most_probable, Box, restrict_box), Box, VoteTree).

prune_node(leaf(_, _, Output, _), context(Rule, _, _), _, leaf(Scores)) :-
    decision_scores(Rule, Output, Scores).
prune_node(split(Name, _, Branches0), Context, State, split(Name, Remainder, Branches)) :-
    Context = context(_, Box, Restrict),
    box_attribute(Box, Name, _, Encoding),
    maplist(arg(1), Branches0, Outcomes0),
    compile_outcomes(Encoding, Outcomes0, Outcomes, Unmatched),
    (   call(Restrict, Name-Unmatched, State, _) -> Remainder = Unmatched ; Remainder = none ),
    pairs_keys_values(Compiled, Outcomes, Branches0),
    convlist(prune_branch(Name-Remainder, Context, State), Compiled, Branches),
    Branches \== [].

% Fails for a branch that no input reaches, by its value or in a vote.
prune_branch(Name-Remainder, Context, State0, Outcome-branch(_, Fraction, Child), Branch) :-
    Context = context(_, _, Restrict),
    (   Remainder \== none, Fraction > 0
    ->  (   call(Restrict, Name-Outcome, State0, _) -> Feasible = Outcome ; Feasible = none ),
        call(Restrict, Name-either(Outcome, Remainder), State0, State),
        Branch = branch(Feasible, Fraction, Subtree)
    ;   call(Restrict, Name-Outcome, State0, State),
        Branch = branch(Outcome, 0.0, Subtree)
    ),
    prune_node(Child, Context, State, Subtree).

%!  eliminate_attribute(+Name, +Box, +VoteTree0, -VoteTree) is det.
%   VoteTree is VoteTree0 without its splits on Name, each of which must treat all of Box alike.
eliminate_attribute(Name, Box, Tree0, Tree) :-
    (   Tree0 = split(Name, _, Branches)
    ->  (   member(branch(Outcome, _, Subtree), Branches),
            Outcome \== none,
            box_admits(Box, Name-Outcome)
        ->  eliminate_attribute(Name, Box, Subtree, Tree)
        ;   convlist(eliminate_in_voting_branch(Name, Box), Branches, Children),
            Tree = mixture(Children)
        )
    ;   Tree0 = split(Other, Remainder, Branches0)
    ->  maplist(eliminate_in_branch(Name, Box), Branches0, Branches),
        Tree = split(Other, Remainder, Branches)
    ;   Tree = Tree0
    ).

eliminate_in_voting_branch(Name, Box, branch(_, Fraction, Tree0), Fraction-Tree) :-
    Fraction > 0,
    eliminate_attribute(Name, Box, Tree0, Tree).

eliminate_in_branch(Name, Box, branch(Outcome, Fraction, Tree0), branch(Outcome, Fraction, Tree)) :-
    eliminate_attribute(Name, Box, Tree0, Tree).

%!  tie_limits(+Models:list, -Limits) is det.
%   Limits is limits(Epsilon, MaxTieGap). Epsilon exceeds the rounding error of a vote of any of the
%   Models. Computed scores that differ by more than MaxTieGap are not tied.
tie_limits(Models, limits(Epsilon, MaxTieGap)) :-
    rounding_error(min(MinError), per_unit_of_score(RelativeError)),
    findall(Error,
            ( member(Model, Models), score_factor(Model, Factor),
              Error is RelativeError*abs(Factor) ),
            Errors),
    max_list([MinError|Errors], Epsilon),
    tie_tolerance(Tolerance),
    MaxTieGap is Tolerance + Epsilon.

% No score exceeds the largest Factor in size, since the probabilities sum to 1.
score_factor(Model, Factor) :-
    model_decision_rule(Model, Rule),
    decision_coefficients(Rule, Coefficients),
    member(Terms, Coefficients),
    member(_-Factor, Terms).

%!  possible_vote_class(+SearchModel, ?Class) is nondet.
%   The vote tree of SearchModel, if it has one, may give Class. Leaves that all have one clear
%   winner cannot vote for another class, but (.6, 0, .4) and (0, .6, .4) average to the third.
possible_vote_class(search_model(Model, VoteTree), Class) :-
    model_classes(Model, Classes),
    tie_limits([Model], limits(_, MaxTieGap)),
    Context = Classes-MaxTieGap,
    once(leaf_winning_class(VoteTree, Context, First)),
    (   leaf_winning_class(VoteTree, Context, Other), Other \== First
    ->  member(Class, Classes)
    ;   Class = First
    ).

% Class is the label of a leaf of the tree, or an earlier class within MaxTieGap of that label.
leaf_winning_class(leaf(Scores), Classes-MaxTieGap, Class) :-
    majority_class(Classes, Scores, Label),
    once(nth0(LabelIndex, Classes, Label)),
    nth0(LabelIndex, Scores, LabelScore),
    nth0(Index, Scores, Score),
    Index =< LabelIndex,
    LabelScore - Score =< MaxTieGap,
    nth0(Index, Classes, Class).
leaf_winning_class(split(_, _, Branches), Context, Class) :-
    member(branch(_, _, Subtree), Branches),
    leaf_winning_class(Subtree, Context, Class).
leaf_winning_class(mixture(Children), Context, Class) :-
    member(_-Subtree, Children),
    leaf_winning_class(Subtree, Context, Class).
