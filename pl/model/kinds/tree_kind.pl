:- module(pydt_tree_kind,
          [ has_capability/2, estimate_outputs/3, component_outline/2, component_structure/2,
            component_size/2, size_unit/2, component_fact/2, test_importance/4, map_conditions/3,
            map_splits/3, route_component/5, predict_rows/4, route_box/5, missing_strategy/2
          ]).
:- set_module(base(pydt_prelude)).
:- set_prolog_flag(optimise, true).
:- use_module('../condition').
:- use_module('../estimation').
:- use_module('../node').
:- autoload('../output_variance', [split_variances/2]).
:- autoload(tree_batch, [predict_tree_rows/4]).

/** <module> The component tree(Root), and the operations that a kind may define */

%!  has_capability(+Component, +Capability) is semidet.
%   kind.pl lists the capabilities.
has_capability(tree(_), Capability) :-
    memberchk(Capability, [tree, disjoint_conditions]).

%!  missing_strategy(+Component, -Strategy) is det.
%   As model_missing_strategy/2.
missing_strategy(tree(Root), Strategy) :-
    (   Root = split(_, _, _), node_condition(Root, _, Outcome), takes_missing(Outcome)
    ->  Strategy = branch
    ;   Strategy = fractional
    ).

%!  estimate_outputs(+Counts, +Estimator, -Component) is det.
%   Component is made from what a learner gives create_model/5, as estimation.pl describes.
estimate_outputs(tree(CountTree), Estimator, tree(Root)) :-
    create_root(CountTree, Estimator, Root).

%!  component_outline(+Component, -Outline) is det.
%   Outline is Component as the nodes of node.pl.
component_outline(tree(Root), Root).

%!  component_structure(+Component, -Structure) is det.
%   Structure has all of Component that can affect a label.
component_structure(tree(Root), Root).

%!  component_size(+Component, -Size:nonneg) is det.
component_size(tree(Root), Size) :-
    count_reached_leaves(Root, Size).

%!  size_unit(+Component, -Nouns:pair) is det.
size_unit(tree(_), leaf-leaves).

%!  component_fact(+Component, -Fact) is multi.
%   Fact is each line of Component in a saved model, in order.
component_fact(tree(Root), Fact) :-
    node_counts(Root, CountTree),
    sub_node(Node, CountTree),
    (   Node = node(Name, Weights, Branches)
    ->  pairs_keys(Branches, Outcomes),
        Fact = test(Name, Weights, Outcomes)
    ;   Fact = Node
    ).

%!  test_importance(+Component, +Impurity:callable, -Name, -Importance:number) is nondet.
%   As model_test_importance/4. For a split, Importance is its decrease in impurity. The Impurity
%   `variance` is that of the outputs.
test_importance(tree(Root), Impurity, Name, Gain) :-
    (   Impurity == variance
    ->  split_variances(Root, Pairs),
        member(Name-Gain, Pairs)
    ;   sub_node(split(Name, Weights, Branches), Root),
        call(Impurity, Weights, ParentImpurity),
        foldl(subtract_child_impurity(Impurity), Branches, ParentImpurity, Decrease),
        Gain is max(0, Decrease)
    ).

subtract_child_impurity(Impurity, branch(_, _, Child), Remainder0, Remainder) :-
    node_weights(Child, Weights),
    call(Impurity, Weights, ChildImpurity),
    Remainder is Remainder0 - ChildImpurity.

%!  map_conditions(+Component0, +Map:callable, -Component) is det.
%   As map_model_conditions/3.
map_conditions(Component0, Map, Component) :-
    map_splits(Component0, map_split_conditions(Map), Component).

map_split_conditions(Map, split(Name0, Weights, Branches0), split(Name, Weights, Branches)) :-
    maplist(map_branch_condition(Map, Name0, Name), Branches0, Branches).

map_branch_condition(Map, Name0, Name, branch(Outcome0, Fraction, Child),
                     branch(Outcome, Fraction, Child)) :-
    call(Map, Name0-Outcome0, Name-Outcome).

%!  map_splits(+Component0, +Map:callable, -Component) is det.
%   As map_model_splits/3.
map_splits(tree(Root0), Map, tree(Root)) :-
    map_node(Root0, Map, Root).

map_node(leaf(Label, Weights, Output, Origin), _, leaf(Label, Weights, Output, Origin)).
map_node(split(Name, Weights, Branches0), Map, Node) :-
    maplist(map_child(Map), Branches0, Branches),
    call(Map, split(Name, Weights, Branches), Node).

map_child(Map, branch(Outcome, Fraction, Child0), branch(Outcome, Fraction, Child)) :-
    map_node(Child0, Map, Child).

%!  route_component(+Component, +Row:list(pair), +Visit:callable, +State0, -Reached:list) is det.
%   As route_row/5.
route_component(tree(Root), Row, Visit, State, Reached) :-
    route_node(Root, Row, Visit, 1.0, State, Reached, []).

route_node(leaf(Label, Weights, Output, Origin), _, _, Fraction, State) -->
    [reached(Fraction, State, leaf(Label, Weights, Output, Origin))].
route_node(split(Name, _, Branches), Row, Visit, Fraction, State0) -->
    (   { memberchk(Name-Value, Row) }
    ->  { find_matching_branch(Branches, Value, branch(Outcome, _, Child)),
          call(Visit, met(Name-Outcome), State0, State) },
        route_node(Child, Row, Visit, Fraction, State)
    ;   foldl(route_fraction(Name, Row, Visit, Fraction, State0), Branches)
    ).
route_node(lazy(Fetch), Row, Visit, Fraction, State) -->
    { once(call(Fetch, Node)) },
    route_node(Node, Row, Visit, Fraction, State).

find_matching_branch([First|Others], Value, Branch) :-
    (   ( Others == [] ; First = branch(Outcome, _, _), outcome_holds(Outcome, Value) )
    ->  Branch = First
    ;   find_matching_branch(Others, Value, Branch)
    ).

route_fraction(Name, Row, Visit, Fraction0, State0, branch(Outcome, BranchFraction, Child)) -->
    (   { BranchFraction > 0 }
    ->  { Fraction is Fraction0*BranchFraction,
          (   takes_missing(Outcome) -> Step = met(Name-Outcome) ; Step = missing(Name-Outcome) ),
          call(Visit, Step, State0, State) },
        route_node(Child, Row, Visit, Fraction, State)
    ;   []
    ).

%!  predict_rows(+Component, +Lookup, +Rows, -Groups:list(pair)) is det.
%   As predict_batch_outputs/4, with the Lookup of column_lookup/3.
predict_rows(tree(Root), Lookup, Rows, Groups) :-
    predict_tree_rows(Root, Lookup, Rows, Groups).

%!  route_box(+Component, +Labels:list, +Restrict:callable, +Box0, -Match) is nondet.
%   As candidate_box/5.
route_box(tree(Root), Labels, Restrict, Box0, match(Label, Box, [])) :-
    descend_box(Root, Labels, Restrict, Box0, Label-Box).

descend_box(leaf(Label, _, _, _), Labels, _, Box, Label-Box) :-
    is_selected_label(Label, Labels).
descend_box(split(Name, _, Branches), Labels, Restrict, Box0, Match) :-
    member(branch(Outcome, _, Child), Branches),
    (   Child = leaf(Label, _, _, _) -> is_selected_label(Label, Labels) ; true ),
    call(Restrict, Name-Outcome, Box0, Box),
    descend_box(Child, Labels, Restrict, Box, Match).

is_selected_label(Label, Labels) :-
    (   Labels == all -> true ; memberchk(Label, Labels) ).
