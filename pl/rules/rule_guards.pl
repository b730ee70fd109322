:- module(pydt_rule_guards, [guard_rules/4]).
:- set_module(base(pydt_prelude)).
:- use_module('../model/condition').
:- use_module('../policy/guarded_outputs').
:- use_module('../reason/boxes/box').
:- use_module(rule_redundancy).

/** <module> Building the guards of a policy (pl/policy/guard_regions.pl) into a rule list

A guard that allows one class becomes a leading rule. For another guard, each rule that would
violate it gets an *exception*: a rule just before it, with the conditions of both and the guard's
effect on its output (pl/policy/guarded_outputs.pl). An exception then drops conditions while that
changes no decision, and so often replaces the later ones.

Rules and Context are as in rule_redundancy.pl. In draft(Region, Learned, Rule), Rule has the
conditions Region of its guards, or `none` if it has no guard, and Learned of its learned rule.
*/

%!  guard_rules(+Context:dict, +Guards:list, +Rules0:list, -Rules:list) is det.
%   Rules obeys the Guards, and has the output of Rules0 outside their regions. It is monotone if
%   Rules0 is.
guard_rules(Context, Guards, Rules0, Rules) :-
    partition(is_constant_guard(Context), Guards, Constant, Others),
    maplist(create_leading_rule(Context), Constant, Leading),
    foldl(guard_learned_rule(Context, Others), Rules0, Drafts, []),
    widen_exceptions(Drafts, Context, Leading, Widened),
    append(Leading, Widened, Rules1),
    remove_redundant_rules(Context, Rules1, Rules).

is_constant_guard(Context, Guard) :-
    find_constant_output(Context, Guard, _).

create_leading_rule(Context, Guard, rule(Conditions, fixed(Output, [Number]), output)) :-
    Guard = guard(Conditions, _, Number),
    find_constant_output(Context, Guard, Output).

guard_learned_rule(Context, Guards, rule(Conditions, Prediction, _)) -->
    { foldl(restrict_box, Conditions, Context.box, Box) },
    guard_region(Context, Conditions-Prediction, Guards, [], Box).

% Lists the draft for the inputs Box, which meet the Learned conditions and those of the Applied0
% guards, after the drafts of its exceptions for the other Guards.
guard_region(Context, Learned-Prediction0, Guards, Applied0, Box) -->
    { partition(contains_box(Box), Guards, Covering, Partial),
      append(Applied0, Covering, Applied),
      guard_prediction(Context, Applied, Prediction0, Prediction),
      partition(requires_exception(Context, Box, Prediction), Partial, Violated, Obeyed) },
    add_exceptions(Violated, Obeyed, Context, Learned-Prediction0, Applied, Box),
    (   { Applied == [] }
    ->  [draft(none, Learned, rule(Learned, Prediction, output))]
    ;   { foldl(add_guard_conditions, Applied, [], Region),
          foldl(add_condition, Learned, Region, Conditions) },
        [draft(Region, Learned, rule(Conditions, Prediction, decision))]
    ).

contains_box(Box, guard(Conditions, _, _)) :-
    maplist(implies_condition(Box), Conditions).

requires_exception(Context, Box, Prediction, Guard) :-
    Guard = guard(Conditions, _, _),
    foldl(restrict_box, Conditions, Box, _),
    requires_guard(Context, Guard, Prediction).

% The inputs that reach an exception are outside the regions of the guards before it.
add_exceptions([], _, _, _, _, _) --> [].
add_exceptions([Guard|Violated], Obeyed, Context, Rule, Applied, Box0) -->
    { Guard = guard(Conditions, _, _),
      foldl(restrict_box, Conditions, Box0, Box),
      append(Violated, Obeyed, Guards) },
    guard_region(Context, Rule, Guards, [Guard|Applied], Box),
    add_exceptions(Violated, Obeyed, Context, Rule, Applied, Box0).

add_guard_conditions(guard(Added, _, _), Conditions0, Conditions) :-
    foldl(add_condition, Added, Conditions0, Conditions).

% Two lists of categories that both take a missing value may have nothing else in common.
add_condition(Name-Outcome, Conditions0, Conditions) :-
    intersect_conditions(Name-Outcome, Conditions0, Conditions1),
    (   memberchk(Name-or_missing(among([])), Conditions1)
    ->  replace_conditions(Name-is_missing, Conditions1, Conditions)
    ;   Conditions = Conditions1
    ).

% Rules has each draft's rule, after the Earlier ones. An exception loses each condition of its
% learned rule without which it would be a redundant rule to insert.
widen_exceptions([], _, _, []).
widen_exceptions([draft(Region, Learned, Rule0)|Drafts], Context, Earlier, [Rule|Rules]) :-
    (   Region == none
    ->  Rule = Rule0
    ;   maplist(arg(3), Drafts, Later),
        foldl(drop_if_redundant(Context, Earlier-Later, Region), Learned, Learned-Rule0, _-Rule)
    ),
    widen_exceptions(Drafts, Context, [Rule|Earlier], Rules).

drop_if_redundant(Context, Earlier-Later, Region, Condition, Kept0-Rule0, Kept-Rule) :-
    selectchk(Condition, Kept0, Others),
    foldl(add_condition, Others, Region, Conditions),
    Rule0 = rule(_, Prediction, Invariant),
    Widened = rule(Conditions, Prediction, Invariant),
    (   is_redundant_rule(Context, Earlier, Widened, [Rule0|Later])
    ->  Kept-Rule = Others-Widened
    ;   Kept-Rule = Kept0-Rule0
    ).
