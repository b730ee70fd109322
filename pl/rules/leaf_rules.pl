:- module(pydt_leaf_rules, [extract_leaf_rules/3, expand_condition/3]).
:- set_module(base(pydt_prelude)).
:- set_prolog_flag(optimise, true).
:- use_module('../data/schema').
:- use_module('../model/condition').

/** <module> The paths of a learned tree, as rules

A tree may test a many-valued attribute at hundreds of nodes, and listing the values of each `other`
branch would take time for every value at every such node. So that outcome is except(Values, Within)
here: the outcome Within, less the Values. Within is other([]) if no ancestor tests the attribute.
*/

%!  extract_leaf_rules(+Schema, +CountTree, -Rules:list) is det.
%   Rules has rule(Conditions, ClassIndex, Weight) for each leaf below the root that has a positive
%   training Weight, from left to right.
extract_leaf_rules(Schema, Tree, Rules) :-
    attributes_by_name(Schema, Attributes),
    schema_classes(Schema, Classes),
    phrase(subtree_rules(Tree, Attributes-Classes, []), Rules).

subtree_rules(leaf(Label, Weights), _-Classes, Conditions) -->
    (   { Conditions \== [], sum_list(Weights, Total), Total > 0, nth0(ClassIndex, Classes, Label) }
    ->  { Weight is float(Total) },
        [rule(Conditions, ClassIndex, Weight)]
    ;   []
    ).
subtree_rules(node(Name, _, Branches), Context, Conditions) -->
    foldl(branch_rules(Name-Branches, Context, Conditions), Branches).

branch_rules(Name-Branches, Attributes-Classes, Conditions0, Outcome0-Subtree) -->
    { get_dict(Name, Attributes, Attribute),
      close_outcome(Branches, Outcome0, Outcome),
      add_condition(Attribute, Outcome, Conditions0, Conditions) },
    subtree_rules(Subtree, Attributes-Classes, Conditions).

% Outcome replaces an earlier one of its kind, since a split divides the rows that reach it. Unlike
% in intersect_conditions/3, an ordinal range keeps two bounds, so that a rule can drop either.
add_condition(Attribute, Outcome, Conditions0, Conditions) :-
    attribute_name(Attribute, Name),
    (   select(Name-Earlier, Conditions0, Name-Restricted, Conditions),
        is_same_outcome_kind(Attribute, Outcome, Earlier)
    ->  true
    ;   Earlier = other([]),
        append(Conditions0, [Name-Restricted], Conditions)
    ),
    (   Outcome = other(Excluded)
    ->  (   Earlier = except(Values0, Within) -> true ; Values0-Within = []-Earlier ),
        append(Excluded, Values0, Values),
        Restricted = except(Values, Within)
    ;   Restricted = Outcome
    ).

% Both outcomes are upper bounds, both are lower bounds, or Outcome is a set of categories.
is_same_outcome_kind(Attribute, Outcome, Earlier) :-
    (   outcome_bound(Attribute, Outcome, Bound)
    ->  outcome_bound(Attribute, Earlier, EarlierBound),
        same_functor(Bound, EarlierBound)
    ;   true
    ).

%!  expand_condition(+Schema, +Condition0:pair, -Condition:pair) is det.
%   Condition is Condition0 with an except/2 outcome replaced by the values that it allows.
expand_condition(Schema, Name-Outcome0, Name-Outcome) :-
    (   Outcome0 = except(Excluded, Within)
    ->  schema_attribute(Schema, Name, Attribute),
        list_outcome(Attribute, Within, Listed),
        outcome_values(Listed, Values),
        subtract_values(Values, Excluded, Remaining),
        values_outcome(Remaining, Outcome)
    ;   Outcome = Outcome0
    ).
