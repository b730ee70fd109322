:- module(pydt_violations, [find_leaf_violation/4, find_violation/4]).
:- set_module(base(pydt_prelude)).
:- use_module('../../model/model').
:- use_module('../../model/predict').
:- use_module('../../model/regions').
:- use_module('../boxes/box').
:- use_module('../comparison').
:- use_module('../ensembles/ensemble_guards', [is_in_target/2, violating_target/2]).
:- use_module('../ensembles/ensemble_search').
:- use_module('../votes/input_search').
:- use_module(linear_bounds).
:- use_module(pair_search).
:- use_module('../votes/vote_tree').
:- use_module('../boxes/witness').

/** <module> Searching a box for inputs that violate a constraint of policy_parser.pl

A violation is a list of example(Witness, RelevantNames, Label): one, or two that differ in one
attribute. Witness also has the model's other tested attributes, which Context names:

    context(Model, TestedNames, IncludesMissing)

These searches may take exponential time, so the caller sets a step limit.
*/

%!  find_leaf_violation(+Constraint, +Context, +Box, -Examples:list) is nondet.
%   Examples are inputs of Box that violate Constraint without a vote. Failure proves that there
%   are none.
find_leaf_violation(Constraint, Context, Box0, Examples) :-
    Context = context(Model, TestedNames, _),
    (   constraint_comparison(Constraint, Model, Comparison)
    ->  restrict_to_order(Comparison, TestedNames, Box0, Box),
        find_leaf_pair(Model, Comparison, Box, Pair),
        create_example_pair(TestedNames, Comparison, Pair, Examples)
    ;   find_region_box(Constraint, Model, Box0, Box),
        create_example(TestedNames, Box, Example),
        Examples = [Example]
    ),
    (   model_has(Model, linear_leaves)         % whose boxes are only candidates
    ->  confirm_violation(Constraint, Model, Examples)
    ;   must_violate(Constraint, Model, Examples)
    ).

% Fails if the model never tests the attribute. A missing value is only part of the order `any`.
restrict_to_order(comparison(Name, Order, _), TestedNames, Box0, Box) :-
    memberchk(Name, TestedNames),
    (   Order == any -> Box = Box0 ; restrict_default(Name-seen, Box0, Box) ).

find_region_box(Constraint, Model, Box0, Box) :-
    (   model_has(Model, ensemble)
    ->  create_ensemble_search(Model, Box0, Search),
        findall(Target, violating_target(Constraint, Target), Targets),
        find_ensemble_box(Search, Targets, Box0, Box)
    ;   Constraint = forbids(Classes, _)
    ->  class_box(Model, Classes, restrict_box, Box0, _, Box)
    ;   Constraint = bounds(Low, High, _),
        model_tree(Model, "a proof", Root),
        reach_model_leaf(Root, Box0, leaf(_, _, Output, _), LeafBox),
        linear_range(Output, Min, Max),
        ( Max > High, Sign = 1 ; Min < Low, Sign = -1 ),
        find_extreme_box(Output, Sign, LeafBox, Box)
    ).

create_example(TestedNames, Box, example(Witness, RelevantNames, _Label)) :-
    restricted_names(Box, RelevantNames),
    union(RelevantNames, TestedNames, Names),
    create_witness(Box, Names, Witness).

create_example_pair(TestedNames, comparison(Name, _, _), pair(CommonBox, First, Second),
                    Examples) :-
    once(( member(Outcome, [known, missing]), restrict_box(Name-Outcome, CommonBox, Box) )),
    create_example(TestedNames, Box, example(Witness, RelevantNames, _)),
    exclude(subsumes_term(Name-_), Witness, Common),
    maplist(add_varied_value(Name, Common, RelevantNames), [First, Second], Examples).

add_varied_value(Name, Common, RelevantNames, Box, example(Witness, RelevantNames, _Label)) :-
    create_witness(Box, [Name], Varied),
    append(Varied, Common, Witness).

%!  find_violation(+Constraint, +Context, +Box, -Examples:list) is semidet.
%   Examples are inputs of Box that violate Constraint. Failure proves that there are none.
find_violation(Constraint, Context, Box, Examples) :-
    Context = context(Model, _, _),
    (   can_vote(Model)
    ->  once(find_vote_violation(Constraint, Context, Box, Examples0))
    ;   once(find_leaf_violation(Constraint, Context, Box, Examples0))
    ),
    Examples0 = [example(_, RelevantNames, _)|_],
    foldl(fill_missing_value(Constraint, Model, Box), RelevantNames, Examples0, Examples).

find_vote_violation(Constraint, context(Model, TestedNames, _), Box0, Examples) :-
    (   constraint_comparison(Constraint, Model, Comparison)
    ->  restrict_to_order(Comparison, TestedNames, Box0, Box),
        Confirm = confirm_example_pair(Constraint, Model, TestedNames, Comparison),
        find_vote_pair(Model, Comparison, Box, Confirm, Examples)
    ;   Constraint = forbids(Classes, _),
        find_vote_box(Model, Classes, Box0, _, Box),
        create_example(TestedNames, Box, Example),
        Examples = [Example],
        must_violate(Constraint, Model, Examples)
    ).

confirm_example_pair(Constraint, Model, TestedNames, Comparison, Pair, Examples) :-
    create_example_pair(TestedNames, Comparison, Pair, Examples),
    confirm_violation(Constraint, Model, Examples).

% The search does not minimise missing values, so each is filled in if the violation remains.
fill_missing_value(Constraint, Model, Box, Name, Examples0, Examples) :-
    (   \+ ( member(example(Witness, _, _), Examples0), memberchk(Name-_, Witness) ),
        box_admits(Box, Name-seen),
        find_typical_value(Box, Name, Pair),
        maplist(add_example_value(Pair), Examples0, Examples),
        confirm_violation(Constraint, Model, Examples)
    ->  true
    ;   Examples = Examples0
    ).

add_example_value(Pair, example(Witness, Names, _), example([Pair|Witness], Names, _Label)).

% Binds the label of each of the Examples by prediction. Fails unless they violate Constraint.
confirm_violation(Constraint, Model, Examples) :-
    maplist(predict_example(Model), Examples, Predictions),
    (   constraint_comparison(Constraint, Model, comparison(_, _, Quantity))
    ->  Predictions = [First, Second],
        is_decrease(Quantity, First, Second)
    ;   Predictions = [Label-_],
        once(( violating_target(Constraint, Target), is_in_target(Target, Label) ))
    ).

predict_example(Model, example(Witness, _, Label), Label-Output) :-
    drop_unseen_values(Witness, Row),
    predict_output(Model, Row, Output),
    decide_label(Model, Output, Label).

must_violate(Constraint, Model, Examples) :-
    (   confirm_violation(Constraint, Model, Examples)
    ->  true
    ;   throw_error(model, assertion_error(confirm_violation(Constraint, Examples)),
                    "internal error in pydt: ~q should violate ~q, and does not. Please report it",
                    [Examples, Constraint])
    ).
