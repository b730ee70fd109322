:- module(pydt_counterfactual, [find_counterfactual/5]).
:- set_module(base(pydt_prelude)).
:- use_module('../../util/option_parser').
:- use_module('../../data/schema').
:- use_module('../../model/model').
:- use_module('../../model/predict').
:- use_module('../../model/regions').
:- use_module('../boxes/box').
:- use_module(change_cost).
:- use_module('../boxes/condition_parser').
:- use_module(counterfactual_target).
:- use_module('../boxes/search_limits').
:- use_module('../votes/vote_bounds').
:- use_module('../votes/vote_search').
:- use_module('../votes/vote_tree').
:- autoload(ensemble_counterfactual, [minimize_ensemble_cost/3]).

/** <module> The least change that gives a row another prediction

change_cost.pl defines the cost of a change, and the terms of a search. No value is changed to a
missing or unseen one. This module searches a single tree or rule list itself.
*/

%!  find_counterfactual(+Model, +Row:list(pair), +Target, +Options:list, -Result) is det.
%   Result is `impossible`, or changes(Changes, IsLeast) with the new Name-Value pairs that give Row
%   the Target of parse_target/3. IsLeast is false if the step limit ended the search for a smaller
%   change. Options are fixed(Names), only_up(Names) and only_down(Names); each may be repeated.
find_counterfactual(Model, Row, Target, Options, Result) :-
    must_have_constant_leaves(Model),
    dict_pairs(Values, row, Row),
    create_allowed_box(Model, Values, Options, Box),
    (   predict_label(Model, Row, Label), meets_target(Target, Label)
    ->  Result = changes([], true)
    ;   create_problem(Model, Target, Values, Problem),
        create_start_state(Box, Start),
        (   model_has(Model, ensemble)
        ->  minimize_ensemble_cost(Problem, Start, Finished)
        ;   minimize_component_cost(Problem, Start, Finished)
        ),
        get_result_or_throw(Problem, Finished, Result)
    ).

must_have_constant_leaves(Model) :-
    (   model_has(Model, linear_leaves)
    ->  throw_error(model, domain_error(constant_leaves, linear_leaves),
                    "a counterfactual needs constant leaves, and this model is a regression tree \c
                     with linear leaves; learn it without them, or read the row's equation in its \c
                     explanation", [])
    ;   true
    ).

get_result_or_throw(Problem, Finished, Result), best_solution(Problem, _, Found) =>
    Problem = problem(Model, _, _, _),
    order_changes(Model, Found, Changes),
    Result = changes(Changes, Finished).
get_result_or_throw(_, true, Result) =>
    Result = impossible.
get_result_or_throw(problem(Model, _, _, _), false, _), model_has(Model, ensemble) =>
    throw_error(model, resource_error(ensemble),
                "no change was found, and the search of the ensemble reached the step limit \c
                 before proving that there is none; fix more features, or raise PYDT_STEP_LIMIT",
                []).
get_result_or_throw(_, false, _) =>
    throw_error(data, resource_error(votes),
                "no change was found, but the row's missing values allow too many votes to prove \c
                 that there is none; supply some of them, or raise PYDT_STEP_LIMIT", []).

% An ensemble has no path to order the changes, so they follow the schema.
order_changes(Model, Changes0, Changes) :-
    (   model_has(Model, ensemble)
    ->  model_schema(Model, schema(Attributes, _)),
        findall(Name-Value,
                ( member(attribute(Name, _, _, _), Attributes), memberchk(Name-Value, Changes0) ),
                Changes)
    ;   Changes = Changes0
    ).

% The option Key allows the new values that stand in Relation to the current one.
option_relation(fixed, equal).
option_relation(only_up, at_least).
option_relation(only_down, at_most).

counterfactual_option(Key, list, []) :- option_relation(Key, _).

% Box has the rows that Options allow a change of Values to produce.
create_allowed_box(Model, Values, Options, Box) :-
    model_box(Model, FullBox),
    model_schema(Model, Schema),
    parse_options(counterfactual_option, counterfactual_option, Options, _),
    must_be(ground, Options),
    findall(Condition,
            ( member(Option, Options), option_condition(Schema, Values, Option, Condition) ),
            Conditions),
    restrict_defaults(allowed_value_outcome(Values), FullBox, Box0),
    foldl(restrict_default, Conditions, Box0, Box).

allowed_value_outcome(Values, Name, Outcome) :-
    (   get_dict(Name, Values, _) -> Outcome = seen ; Outcome = either(seen, missing) ).

% Name-Outcome is the condition that Option puts on each attribute that it lists.
option_condition(Schema, Values, Option, Name-Outcome) :-
    Option =.. [Key, Terms],
    member(Term, Terms),
    parse_attribute(Schema, Term, Attribute),
    attribute_name(Attribute, Name),
    option_relation(Key, Relation),
    (   Relation \== equal, is_unordered(Attribute)
    ->  throw_error(option, domain_error(ordered_attribute, Name),
                    "~w cannot take ~q, whose values have no order; list it in fixed, or omit it",
                    [Key, Name])
    ;   get_dict(Name, Values, Value)
    ->  Outcome =.. [Relation, Value]
    ;   Outcome = missing
    ).

minimize_component_cost(Problem, Start, Finished) :-
    Problem = problem(Model, _, Values, _),
    call_with_step_limit(expansion([Model]), minimize_cost(leaves, Problem, Start)),
    (   can_cause_vote(Model, Values)
    ->  call_with_step_limit(votes, ignore(minimize_vote_cost(Problem, Start)), Finished)
    ;   Finished = true
    ).

% A value that stays missing lets several leaves vote, which may take fewer changes than any leaf.
can_cause_vote(Model, Values) :-
    model_missing_strategy(Model, fractional),
    model_condition(Model, Name, _),
    \+ get_dict(Name, Values, _).

minimize_vote_cost(Problem, Start) :-
    Problem = problem(Model, class(Class), _, _),
    Start = state(Box, _, _),
    create_vote_tree(Model, Box, restrict_state(Problem, any), Start, VoteTree),
    compute_class_bounds(search_model(Model, VoteTree)-Class, BoundTree),
    minimize_cost(votes(BoundTree), Problem, Start).

% Updates the best solution of Problem by a Search of `leaves` or of votes(BoundTree). Any solution
% bounds the number of changes. Iterative deepening up to that number keeps every search small.
minimize_cost(Search, Problem, Start) :-
    (   ( best_solution(Problem, _, _) ; find_improvement(Search, Problem, Start, any) )
    ->  once(( between(1, inf, Level),
               forall(find_improvement(Search, Problem, Start, Level), true),
               best_solution(Problem, cost(ChangeCount, _, _), _),
               ChangeCount =< Level ))
    ;   true
    ).

% Each solution replaces the best one of Problem by a cheaper one. Level is as in restrict_state/5.
find_improvement(Search, Problem, Start, Level) :-
    Problem = problem(Model, Target, _, _),
    Restrict = restrict_state(Problem, Level),
    (   Search = votes(BoundTree)
    ->  search_votes(BoundTree, Restrict, Start, State)
    ;   Target = class(Class)
    ->  class_box(Model, [Class], Restrict, Start, _, State)
    ;   leaf_box(Model, all, Restrict, Start, Number, State),
        meets_target(Target, Number)
    ),
    improve_solution(Problem, State).
