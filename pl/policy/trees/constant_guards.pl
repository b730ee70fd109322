:- module(pydt_constant_guards, [insert_constant_guard/6]).
:- set_module(base(pydt_prelude)).
:- set_prolog_flag(optimise, true).
:- use_module('../../reason/boxes/box').
:- use_module('../guarded_outputs').
:- use_module(tree_regions).

/** <module> Inserting a guard where its output is constant, at the depths with the fewest leaves

A guard's output is constant in a subtree if it allows one class, or clamps every leaf to one bound.
Testing its conditions above the subtree then takes one leaf for the whole region. But each
condition that fails leads to a copy of the part of the subtree that remains reachable. The number
of copies of a leaf depends only on its box, so one bottom-up pass finds the best depths.

    cost(Size, CopyCounts, Inside)

Size is the number of leaves of a subtree after its plan. CopyCounts has, for each order of the
conditions, the number of leaves outside the region if they were tested above the subtree. Inside is
constant(Output) or `varying` for the outputs in the region, or `none` if the subtree is outside it.
*/

%!  insert_constant_guard(+Context, +Guard, +Box, +Root:oneof([movable,forced]), +Tree0, -Tree)
%!      is det.
%   Tree is Tree0, made to obey Guard in the leaves that have a find_constant_output/4. No test is
%   inserted above a `forced` Root.
insert_constant_guard(Context, Guard, Box, Root, Tree0, Tree) :-
    Guard = guard(Conditions, _, Number),
    list_condition_orders(Conditions, Orders),
    plan_subtree(problem(Context, Guard, Orders), Box, Root, Tree0, Plan, _),
    apply_plan(Plan, Number, Tree0, Tree).

% Each of the Orders has another of the Conditions first, where it affects the copies most.
list_condition_orders(Conditions, Orders) :-
    (   Conditions == []
    ->  Orders = [[]]
    ;   findall([First|Others], select(First, Conditions, Others), Orders)
    ).

% Plan is `keep`, insert(Box, Conditions, Output) or children(Plans).
plan_subtree(Problem, Box, Root, Tree, Plan, cost(Size, CopyCounts, Inside)) :-
    Problem = problem(Context, Guard, Orders),
    (   Tree = node(Name, _, Branches)
    ->  findall(0, member(_, Orders), Zeros),
        foldl(plan_branch(Problem, Box, Name-Branches), Branches, Plans, cost(0, Zeros, none),
              cost(ChildrenSize, CopyCounts, Inside)),
        (   maplist(==(keep), Plans)
        ->  Plan-Size = keep-ChildrenSize
        ;   Root == movable,
            plan_insertion(Box, Orders, CopyCounts, Inside, Insertion, InsertionSize),
            InsertionSize =< ChildrenSize
        ->  Plan-Size = Insertion-InsertionSize
        ;   Plan-Size = children(Plans)-ChildrenSize
        )
    ;   Tree = leaf(Prediction, _),
        maplist(count_copies(Box), Orders, CopyCounts),
        Guard = guard(Conditions, _, _),
        (   \+ foldl(restrict_box, Conditions, Box, _) -> Inside = none
        ;   find_constant_output(Context, Guard, Prediction, Output) -> Inside = constant(Output)
        ;   Inside = varying
        ),
        (   plan_insertion(Box, Orders, CopyCounts, Inside, Insertion, InsertionSize),
            requires_guard(Context, Guard, Prediction)
        ->  Plan-Size = Insertion-InsertionSize
        ;   Plan-Size = keep-1
        )
    ).

plan_branch(Problem, Box0, Name-Branches, Outcome-Child, Plan, Cost0, Cost) :-
    (   enter_branch(Name, Branches, Outcome, Box0, Box)
    ->  plan_subtree(Problem, Box, movable, Child, Plan, ChildCost),
        add_costs(Cost0, ChildCost, Cost)
    ;   Plan-Cost = keep-Cost0
    ).

add_costs(cost(Size1, Counts1, Inside1), cost(Size2, Counts2, Inside2),
          cost(Size, Counts, Inside)) :-
    Size is Size1 + Size2,
    maplist(plus, Counts1, Counts2, Counts),
    (   Inside1 == none -> Inside = Inside2
    ;   memberchk(Inside2, [none, Inside1]) -> Inside = Inside1
    ;   Inside = varying
    ).

plan_insertion(Box, Orders, CopyCounts, constant(Output), insert(Box, Conditions, Output), Size) :-
    pairs_keys_values(Pairs, CopyCounts, Orders),
    keysort(Pairs, [CopyCount-Conditions|_]),
    Size is CopyCount + 1.

% For Count of the Conditions, some input of Box meets the earlier ones but not that one.
count_copies(Box0, Conditions, Count) :-
    (   Conditions = [Condition|Others]
    ->  (   restrict_box(Condition, Box0, Box) -> count_copies(Box, Others, Count0) ; Count0 = 0 ),
        (   implies_condition(Box0, Condition) -> Count = Count0 ; Count is Count0 + 1 )
    ;   Count = 0
    ).

apply_plan(keep, _, Tree, Tree).
apply_plan(insert(Box, Conditions, Output), Number, Tree0, Tree) :-
    split_by_conditions(Box, Conditions, leaf(fixed(Output, [Number]), uncounted), Tree0, Tree).
apply_plan(children(Plans), Number, node(Name, Statistics, Branches0),
           node(Name, Statistics, Branches)) :-
    maplist(apply_branch_plan(Number), Plans, Branches0, Branches).

apply_branch_plan(Number, Plan, Outcome-Child0, Outcome-Child) :-
    apply_plan(Plan, Number, Child0, Child).
