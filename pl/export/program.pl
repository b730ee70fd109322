:- module(pydt_program,
          [ make_program/2, program_attributes/2, program_target/2, program_inputs/2,
            program_unused_columns/2, program_feature_source/2, program_derived_features/2,
            program_roots/2, program_combiner/2, program_is_additive/2, program_tie_tolerance/2,
            program_missing_values/2, program_costs/2, program_coefficients/2,
            program_description/2, program_thresholds/2, set_program_fields/3, program_root/2,
            program_task/2, program_aggregation/2, program_node/2, program_condition/3,
            program_linear_output/2, program_comment_section/2, rename_program_inputs/3,
            program_min_exponent/2, node_number/2, outcome_comparison/4, program_guards/2,
            program_median_order/2, program_adjustment/2, program_policy_marks/2
          ]).
:- set_module(base(pydt_prelude)).
:- set_prolog_flag(optimise, true).
:- use_module(library(record), [(record)/1]).
:- use_module('../data/schema').
:- use_module('../model/condition', [known_outcome/2, shorten_bound/3]).
:- use_module('../model/node', [node_condition/3, sub_node/2]).

/** <module> The program: the intermediate representation that every export renders

A backend sees only a program, never a model. It has the nodes of model/node.pl, with attributes in
place of their names. Below each root, splits, and leaves, are numbered from 1 in preorder.

    split(Attribute, Number-Statistics, Branches)     each branch(Outcome, Fraction, Child)
    first_match(Rules)                                each Conditions-Leaf, of Attribute-Outcome
    leaf(Label, Number-Statistics, Output, Comment)   Comment is as in leaf_comment.pl

With the combiner `identity` there is one root, and an Output is a list of probabilities, [Value],
or linear(Intercept, Terms, Low-High) as in model/linear_output.pl. With sum(Intercepts, Divisor,
Link), an Output is a list of integer points, and a row reaches one leaf below each root. Such a
program may have guards, as in model/guard.pl, with a Comment that quotes the policy's statement:

    guard(Conditions, Effect, Comment)

A root is never a leaf: that becomes a single rule. An outcome is other/1 only where a list of its
values would be much longer. To agree with model/predict.pl bit for bit, a backend multiplies
fractions from the root down, and adds the outputs of leaves, and the terms of a score or of a
linear output, from left to right.
*/

%!  make_program(+Fields:list, -Program) is det.
%!  program_attributes(+Program, -Attributes:list) is det.
%!  program_target(+Program, -Target) is det.
%!  program_inputs(+Program, -Attributes:list) is det.
%!  program_thresholds(+Program, -Pairs:list(pair)) is det.
%!  program_unused_columns(+Program, -Names:ordset) is det.
%!  program_feature_source(+Program, -Source) is det.
%!  program_derived_features(+Program, -Features:list(pair)) is det.
%!  program_roots(+Program, -Roots:list) is det.
%!  program_combiner(+Program, -Combiner) is det.
%!  program_guards(+Program, -Guards:list) is det.
%!  program_policy_marks(+Program, -Marks:dict) is det.
%!  program_median_order(+Program, -Classes:list) is det.
%!  program_is_additive(+Program, -IsAdditive:boolean) is det.
%!  program_min_exponent(+Program, -Exponent:float) is det.
%!  program_tie_tolerance(+Program, -Tolerance:float) is det.
%!  program_missing_values(+Program, -Strategy:oneof([fractional,branch,no_match])) is det.
%!  program_costs(+Program, -Costs:list(pair)) is det.
%!  program_coefficients(+Program, -Coefficients:list(list(pair))) is det.
%!  program_description(+Program, -Lines:list(string)) is det.
%!  set_program_fields(+Fields:list, +Program0, -Program) is det.
%   Get and set the fields of the record below.
:- record(program(
       attributes,              % all attributes of the schema, without the target
       target,
       inputs,                  % the attributes that are tested, in breadth-first order
       thresholds,              % Attribute-Thresholds for each input, as in model_thresholds/2
       unused_columns,          % the names of the training table's other columns, but the target
       feature_source = none,   % what derived features are computed from, such as related tables
       derived_features = [],   % Attribute-Query for each input that is computed, not read
       roots,                   % a node for each component
       combiner,                % makes one output of theirs, as in model_combiner/2
       guards,                  % override that output
       policy_marks,            % by leaf number, the statements that decided a leaf of one root
       median_order,            % the classes in order if the label is their median, or else []
       is_additive,             % true if each root tests a single input of its own
       min_exponent,            % softmax clamps its exponents at this
       tie_tolerance,           % to be the label, a class must exceed an earlier one by more
       missing_values,          % the strategy, as in model_missing_strategy/2
       costs,                   % as in model/costs.pl
       coefficients,            % as in decision_coefficients/2; [] if the scores are the output
       description)).           % lines for the header: the model's summary and decision rule

%!  program_root(+Program, -Root) is semidet.
%   Root alone gives the output of Program.
program_root(Program, Root) :-
    program_combiner(Program, identity),
    program_roots(Program, [Root]).

%!  program_task(+Program, ?Task:oneof([classification,regression])) is semidet.
program_task(Program, Task) :-
    program_target(Program, Target),
    (   attribute_values(Target, _) -> Task = classification ; Task = regression ).

%!  program_aggregation(+Program, ?Aggregation:oneof([sum,vote,single_leaf])) is semidet.
%   Aggregation is `sum` if the points of one leaf of each root are added, and `vote` if a row may
%   reach several leaves of one root, whose outputs are added and scored. Otherwise every row
%   reaches one leaf, which has its label and its output.
program_aggregation(Program, Aggregation) :-
    (   program_combiner(Program, sum(_, _, _)) -> Aggregation = sum
    ;   program_missing_values(Program, fractional) -> Aggregation = vote
    ;   Aggregation = single_leaf
    ).

%!  program_adjustment(+Program, ?Adjustment:oneof([none,clamp,mask,transfer])) is semidet.
%   Adjustment is how Program's guards change the output of a sum, as in model/combiner.pl.
program_adjustment(Program, Adjustment) :-
    (   program_guards(Program, []) -> Adjustment = none
    ;   program_task(Program, regression) -> Adjustment = clamp
    ;   program_median_order(Program, []) -> Adjustment = mask
    ;   Adjustment = transfer
    ).

%!  program_comment_section(+Program, -Section) is multi.
%   Section is each section of a language's template that explains Program's nodes, in order.
program_comment_section(Program, Variant/comment) :-
    (   program_combiner(Program, sum(_, _, _))
    ->  Variant = sum
    ;   program_task(Program, regression)
    ->  ( Variant = regression ; once(program_linear_output(Program, _)), Variant = linear )
    ;   program_missing_values(Program, Variant)
    ).

%!  program_node(+Program, ?Node) is nondet.
%   Node is each node of each root of Program in preorder, which is the order of their numbers.
program_node(Program, Node) :-
    program_roots(Program, Roots),
    member(Root, Roots),
    sub_node(Node, Root).

%!  program_linear_output(+Program, -Output) is nondet.
%   Output is the linear/3 term of each leaf of Program that has one.
program_linear_output(Program, Output) :-
    Output = linear(_, _, _),
    program_root(Program, Root),
    sub_node(leaf(_, _, Output, _), Root).

%!  program_condition(+Program, ?Attribute, ?Outcome) is nondet.
%   Attribute-Outcome is a condition of a branch, rule or guard of Program, without or_missing/1.
program_condition(Program, Attribute, Outcome) :-
    (   program_node(Program, Node),
        node_condition(Node, Attribute, Tested)
    ;   program_guards(Program, Guards),
        member(guard(Conditions, _, _), Guards),
        member(Attribute-Tested, Conditions)
    ),
    known_outcome(Tested, Outcome).

%!  rename_program_inputs(+Renamings:list(pair), +Program0, -Program) is det.
%   Program reads the input New in place of Old, for each Old-New of Renamings.
rename_program_inputs(Renamings, Program0, Program) :-
    program_inputs(Program0, Inputs),
    program_roots(Program0, Roots),
    program_thresholds(Program0, Pairs),
    program_guards(Program0, Guards),
    mapsubterms(rename_attribute(Renamings),
                [inputs(Inputs), thresholds(Pairs), roots(Roots), guards(Guards)], New),
    set_program_fields(New, Program0, Program).

rename_attribute(Renamings, attribute(Old, Type, Domain, Annotations),
                 attribute(New, Type, Domain, Annotations)) :-
    memberchk(Old-New, Renamings).

%!  node_number(+Node, -Number:positive_integer) is det.
node_number(Node, Number) :-
    arg(2, Node, Number-_).

%!  outcome_comparison(+Attribute, +Outcome, -Operator:oneof([<,=<,>,>=]), -Bound) is semidet.
%   The threshold Outcome holds if `Value Operator Bound` does. Bound is a finite encoded value,
%   for languages that have no literal for an infinity. A policy's `< 5` is written as that.
outcome_comparison(Attribute, Outcome, Operator, Bound) :-
    threshold_operators(Outcome, Threshold, FiniteOperator, InfiniteOperator),
    (   Threshold =:= -inf
    ->  Operator = InfiniteOperator,
        Bound = -1.7976931348623157e308
    ;   Threshold =:= inf
    ->  attribute_name(Attribute, Name),
        throw_error(model, domain_error(finite_threshold, Threshold),
                    "cannot export the split on ~q: its threshold must be finite, not inf", [Name])
    ;   shorten_bound(Attribute, Outcome, Shortened),
        memberchk(Shortened-Found, [below(Bound)-(<), at_least(Bound)-(>=)])
    ->  Operator = Found
    ;   Operator = FiniteOperator,
        Bound = Threshold
    ).

% The second operator compares with the lowest finite float, in place of a Threshold of -inf.
threshold_operators(at_most(Threshold), Threshold, =<, <).
threshold_operators(above(Threshold), Threshold, >, >=).
