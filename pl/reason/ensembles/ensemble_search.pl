:- module(pydt_ensemble_search,
          [ create_ensemble_search/3, create_ensemble_search/5, search_ensemble/6,
            find_ensemble_box/4, find_ensemble_pair/4
          ]).
:- set_module(base(pydt_prelude)).
:- use_module('../../model/combiner').
:- use_module('../../model/guard').
:- use_module('../../model/model').
:- use_module('../../model/predict').
:- use_module('../boxes/box').
:- use_module('../comparison').
:- use_module(ensemble_guards).
:- use_module(ensemble_requirements).
:- use_module(leaf_index).
:- use_module(score_search).
:- use_module('../boxes/search_limits').

/** <module> Finding the inputs to which an ensemble gives a prediction, or a lower one

A box is divided by the guards, so that each part has one effect, and then by score_search.pl, so
that it reaches one leaf of each tree. The output of those leaves decides. The worst case is
exponential, so callers set the step limit for ensemble(Model).
*/

:- meta_predicate
    create_ensemble_search(+, +, 3, +, -),
    search_ensemble(+, +, +, 3, +, -).

%!  create_ensemble_search(+Model, +Box, -Search) is det.
%!  create_ensemble_search(+Model, +Box, :Restrict, +State0, -Search) is det.
%   Search serves any number of searches of the ensemble Model in subsets of Box. It omits each leaf
%   on whose path Restrict (pl/model/regions.pl) fails, and those subsets must reach no such leaf.
create_ensemble_search(Model, Box, Search) :-
    create_ensemble_search(Model, Box, keep_state, none, Search).

create_ensemble_search(Model, Box, Restrict, State0, search(Model, Index)) :-
    model_outlines(Model, Roots),
    create_leaf_index(Roots, Box, reach_allowed_leaf(Restrict, Box-State0), Index).

keep_state(_Condition, State, State).

reach_allowed_leaf(Restrict, Start, Root, Leaf, LeafBox) :-
    reach_model_leaf(Root, restrict_both(Restrict), Start, Leaf, LeafBox-_).

%!  search_ensemble(+Search, +Target, +Box, :Restrict, +State0, -State) is nondet.
%   Target is class(Class), classes(Classes) or range(Low, High), with inclusive bounds. State0
%   stands for Box, and Restrict is as in pl/model/regions.pl. All inputs of State get one output,
%   whose label is in Target. The solutions partition those inputs, and higher bounds come first.
search_ensemble(Search, Targets, Box0, Restrict, State0, State) :-
    (   Targets = classes(Classes) -> member(Class, Classes), Target = class(Class)
    ;   Target = Targets
    ),
    Search = search(Model, Index),
    model_guards(Model, Guards),
    avoid_excluding_guards(Model, Target, restrict_both(Restrict), Box0-State0, Unguarded),
    partition_by_guards(Guards, restrict_both(Restrict), Unguarded, Effect, Box-State1),
    target_requirements(Model, Target, first-Effect, Requirements),
    restrict_index(Index, Box, Domains, Leaves),
    search_scores(problem(Model, Index, Requirements, Restrict), node(Domains, Leaves-0, State1),
                  Reached-_, State),
    predict_leaves(Search, Effect, Reached, Label, _),
    is_in_target(Target, Label).

restrict_both(Restrict, Condition, Box0-State0, Box-State) :-
    restrict_box(Condition, Box0, Box),
    call(Restrict, Condition, State0, State).

predict_leaves(search(Model, Index), Effect, Leaves, Label, Output) :-
    list_leaf_points(Index, Leaves, PointLists),
    model_combiner(Model, Combiner),
    create_adjustment(Model, Effect, Adjustment),
    combine_outputs(Combiner, Adjustment, PointLists, Output),
    decide_label(Model, Output, Label).

%!  find_ensemble_box(+Search, +Targets:list, +Box0, -Box) is semidet.
%   All inputs of Box, a subset of Box0, get one label that is in one of the Targets.
find_ensemble_box(Search, Targets, Box0, Box) :-
    solve_any(Targets, Search, solve_target(Search, Box0), Box).

solve_target(Search, Box0, Target, Box) :-
    search_ensemble(Search, Target, Box0, restrict_box, Box0, Box).

%!  find_ensemble_pair(+Model, +Comparison, +Box, -Pair) is semidet.
%   Pair is pair(CommonBox, FirstBox, SecondBox): the inputs of CommonBox, a subset of Box, violate
%   Comparison (comparison.pl) with the values of its attribute in FirstBox and in SecondBox.
find_ensemble_pair(Model, Comparison, Box, Pair) :-
    Comparison = comparison(_, Order, Quantity),
    create_ensemble_search(Model, Box, Search),
    list_model_blocks(Model, Comparison, Box, Blocks),
    findall(task(First, Second, Decrease),
            ( nextto(Earlier, Later, Blocks),
              quantity_decrease(Order, Quantity, Direction-Decrease),
              orient_pair(Direction, Earlier-Later, First-Second) ),
            Tasks),
    solve_any(Tasks, Search, solve_pair_task(Search, Comparison, Box), Pair).

solve_pair_task(Search, comparison(Name, _, Quantity), Box0, task(First, Second, Decrease),
                pair(Box, FirstBox, SecondBox)) :-
    Search = search(Model, Index),
    foldl(restrict_box, First, Box0, FirstBox),
    foldl(restrict_box, Second, Box0, SecondBox),
    partition_by_side_guards(Model, Name-FirstBox, Box0, FirstEffect, Box1),
    partition_by_side_guards(Model, Name-SecondBox, Box1, SecondEffect, Box2),
    select_side_leaves(Index, First, Box2, _, FirstLeaves),
    select_side_leaves(Index, Second, Box2, AllDomains, SecondLeaves),
    FirstEffect-FirstLeaves \== SecondEffect-SecondLeaves,
    exclude(subsumes_term(Name-_), AllDomains, Domains),
    decrease_requirements(Model, Decrease, FirstEffect-SecondEffect, Requirements),
    search_scores(problem(Model, Index, Requirements, pydt_box:restrict_box),
                  node(Domains, FirstLeaves-SecondLeaves, Box2), FirstReached-SecondReached, Box),
    predict_leaves(Search, FirstEffect, FirstReached, FirstLabel, FirstOutput),
    predict_leaves(Search, SecondEffect, SecondReached, SecondLabel, SecondOutput),
    is_decrease(Quantity, FirstLabel-FirstOutput, SecondLabel-SecondOutput).

% As partition_by_guards/5, for the inputs whose value of Name is in SideBox.
partition_by_side_guards(Model, Name-SideBox, Box0, Effect, Box) :-
    model_guards(Model, AllGuards),
    convlist(specialize_guard(Name, SideBox), AllGuards, Guards),
    partition_by_guards(Guards, restrict_box, Box0, Effect, Box).

specialize_guard(Name, SideBox, guard(Conditions, Effect, Number), guard(Others, Effect, Number)) :-
    partition(subsumes_term(Name-_), Conditions, Own, Others),
    foldl(restrict_box, Own, SideBox, _).

select_side_leaves(Index, Conditions, CommonBox, Domains, Leaves) :-
    foldl(restrict_box, Conditions, CommonBox, Box),
    restrict_index(Index, Box, Domains, Leaves).
