:- module(pydt_tree_guards, [guard_tree/4]).
:- set_module(base(pydt_prelude)).
:- use_module('../../data/table').
:- use_module('../../model/node', [sub_node/2]).
:- use_module('../../reason/boxes/box').
:- use_module(constant_guards).
:- use_module('../fixed_outputs', [decide_output/3]).
:- use_module('../guarded_outputs').
:- use_module(redundant_splits).
:- use_module(tree_regions).
:- use_module(tree_statistics).
:- autoload('../../reason/check/linear_bounds', [compute_extreme_output/4]).

/** <module> Building the guards of a policy (guard_regions.pl) into a tree

Where a guard's output is constant, it becomes a leaf of its own (constant_guards.pl). Elsewhere, a
leaf is split only if it would violate the policy, and every leaf that is wholly inside a region
gets the guard's effect (guarded_outputs.pl). So a tree that obeys the policy gains no split.
*/

% The guards of independent statements multiply, and nobody reads a tree of this many more leaves.
max_added_leaves(20_000).

%!  guard_tree(+Table, +Settings:dict, +Tree0, -Tree) is det.
%   Tree obeys the guards of Table, and has the output of Tree0 outside their regions. It is
%   monotone if Tree0 is. Each leaf of both count trees has a fixed/2 prediction.
%   @error domain_error(supported_policy, Terms) if that takes too many leaves.
guard_tree(Table, Settings, Tree0, Tree) :-
    table_constraints(Table, Constraints),
    Guards = Constraints.guards,
    (   Guards == []
    ->  Tree = Tree0
    ;   create_guard_context(Table, Settings, Context),
        table_schema(Table, Schema),
        schema_box(Schema, Box),
        (   Settings.root == none -> Root = movable ; Root = forced ),
        (   Context.orders_probability == true -> Deferred = Guards ; Deferred = [] ),
        apply_required_guards(Context, Box-Root, Guards, Deferred, Tree0, Guarded),
        recount_tree(Table, Guarded, Tree)
    ).

% If the policy orders probabilities, a guard splits every leaf that overlaps its region. It is then
% among the Deferred ones, which are omitted, until a label violates it.
apply_required_guards(Context, Box-Root, Guards, Deferred0, Tree0, Tree) :-
    subtract(Guards, Deferred0, Required),
    apply_guards(Context, Box-Root, Required, Tree0, Guarded),
    exclude(has_forbidden_label(Context, Box, Guarded), Deferred0, Deferred),
    (   Deferred == Deferred0
    ->  Tree = Guarded
    ;   apply_required_guards(Context, Box-Root, Guards, Deferred, Tree0, Tree)
    ).

has_forbidden_label(Context, Box, Tree, guard(Conditions, forbid(Forbidden), _)) :-
    foldl(restrict_box, Conditions, Box, Region),
    once(( find_reachable_leaf(Tree, Region, _, leaf(fixed(Output, _), _)),
           decide_output(Context.estimator, Output, Label),
           memberchk(Label, Forbidden) )).

apply_guards(Context, Box-Root, Guards, Tree0, Tree) :-
    count_leaves(Tree0, LeafCount),
    max_added_leaves(MaxAdded),
    MaxLeafCount is LeafCount + MaxAdded,
    reverse(Guards, Reversed),          % of two equal choices, the later goes nearer the root
    (   foldl(insert_within_limit(Context, Box, Root, MaxLeafCount), Reversed, Tree0, Tree1),
        convlist(narrow_guard(Box, _), Guards, Overlapping),
        guard_subtree(Context, Overlapping, Box, Root, Tree1, Tree2, MaxLeafCount, _)
    ->  Tree = Tree2
    ;   throw_size_error(Context, MaxAdded)
    ).

insert_within_limit(Context, Box, Root, MaxLeafCount, Guard, Tree0, Tree) :-
    insert_constant_guard(Context, Guard, Box, Root, Tree0, Tree),
    count_leaves(Tree, LeafCount),
    LeafCount =< MaxLeafCount.

% Guards are those that overlap Box, without the conditions that it implies. Fails if Tree would
% have more leaves than Budget0. An inserted test may be redundant even outside every region.
guard_subtree(Context, Guards, Box, Root, Tree0, Tree, Budget0, Budget) :-
    (   Guards == [], \+ sub_node(node(_, uncounted, _), Tree0)
    ->  Tree = Tree0,
        count_leaves(Tree, LeafCount),
        spend_budget(LeafCount, Budget0, Budget)
    ;   Tree0 = node(Name, _, Branches0)
    ->  foldl(guard_branch(Context, Guards, Box, Name-Branches0), Branches0, Branches,
              Budget0, Budget),
        (   Root == forced
        ->  Tree = node(Name, uncounted, Branches)
        ;   simplify_split(Box, node(Name, uncounted, Branches), Tree)
        )
    ;   Tree0 = leaf(Prediction0, _),
        exclude(has_equation_within_bounds(Box, Prediction0), Guards, Active),
        partition(subsumes_term(guard([], _, _)), Active, Covering, Partial),
        guard_prediction(Context, Covering, Prediction0, Prediction),
        (   select_condition(Context, Partial, Prediction, Condition)
        ->  split_by_conditions(Box, [Condition], Tree0, Tree0, Split),
            guard_subtree(Context, Active, Box, movable, Split, Tree, Budget0, Budget)
        ;   Tree = leaf(Prediction, uncounted),
            spend_budget(1, Budget0, Budget)
        )
    ).

% An equation may stay within the bounds in the guard's region, although its range is wider.
has_equation_within_bounds(Box0, fixed(Linear, _), guard(Conditions, clamp(Low, High), _)) :-
    Linear = linear(_, _, _),
    foldl(restrict_box, Conditions, Box0, Box),
    maplist(compute_extreme_output(Linear, Box), [-1, 1], [Min, Max]),
    Low =< Min,
    Max =< High.

spend_budget(LeafCount, Budget0, Budget) :-
    Budget is Budget0 - LeafCount,
    Budget >= 0.

guard_branch(Context, Guards0, Box0, Name-Branches, Outcome-Child0, Outcome-Child) -->
    (   { enter_branch(Name, Branches, Outcome, Box0, Box) }
    ->  { convlist(narrow_guard(Box, Name), Guards0, Guards) },
        guard_subtree(Context, Guards, Box, movable, Child0, Child)
    ;   { Child = Child0 }
    ).

% Guard is Guard0 without the conditions on Name, or on any attribute if that is unbound, that Box
% implies. Fails if Box is outside its region.
narrow_guard(Box, Name, guard(Conditions0, Effect, Number), guard(Conditions, Effect, Number)) :-
    include(subsumes_term(Name-_), Conditions0, Affected),
    \+ \+ foldl(restrict_box, Affected, Box, _),
    include(implies_condition(Box), Affected, Implied),
    subtract(Conditions0, Implied, Conditions).

% Among the Guards that Prediction would violate, Condition is one of the guard that has the fewest,
% and tests the attribute that the most of them test. Fails if it violates none.
select_condition(Context, Guards, Prediction, Condition) :-
    findall(Count-Conditions,
            ( member(Guard, Guards),
              requires_guard(Context, Guard, Prediction),
              Guard = guard(Conditions, _, _),
              length(Conditions, Count) ),
            Violated),
    keysort(Violated, [_-Shortest|_]),
    map_list_to_pairs(count_guards_on_attribute(Violated), Shortest, Counted),
    sort(1, @>=, Counted, [_-Condition|_]).

count_guards_on_attribute(Violated, Name-_, Count) :-
    aggregate_all(count, ( member(_-Conditions, Violated), memberchk(Name-_, Conditions) ), Count).

throw_size_error(Context, MaxAdded) :-
    get_dict(goals, Context, Goals),
    findall(Term, member(_-goal(Term, _, _), Goals), Terms),
    throw_error(data, domain_error(supported_policy, Terms),
                "cannot learn a tree under this policy: its never, always and within statements \c
                 would add more than ~D leaves; learn a rule list, a forest or a boosted model, \c
                 which need one test for each statement", [MaxAdded]).
