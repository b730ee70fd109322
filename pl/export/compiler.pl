:- module(pydt_compiler, [model_program/2]).
:- set_module(base(pydt_prelude)).
:- set_prolog_flag(optimise, true).
:- use_module(library(ordsets), [ord_subtract/3]).
:- use_module('../data/schema').
:- use_module('../model/combiner', [min_exponent/1]).
:- use_module('../model/model').
:- use_module('../text/legend', [costs_text/2]).
:- use_module('../text/policy_marks', [has_policy_marks/1, list_marked_statements/2]).
:- use_module('../text/summary_text', [model_summary/2]).
:- use_module(leaf_comment).
:- use_module(program).
:- autoload('../text/guard_text', [guard_statement_text/3, median_sentence/2]).

/** <module> Compiling a model to a program (program.pl) */

% An other/1 outcome that stands for at most this many values always lists them.
max_listed_values(8).

%!  model_program(+Model, -Program) is det.
%   Program computes Model's output and label from its inputs. It has no derived features.
model_program(Model, Program) :-
    model_outlines(Model, Outlines),
    model_combiner(Model, Combiner),
    model_schema(Model, Schema),
    schema_attributes(Schema, Attributes),
    schema_target(Schema, Target),
    attributes_by_name(Schema, ByName),
    require_supported_strategy(Model, Outlines, Strategy),
    leaf_comment_style(Model, Style),
    maplist(compile_root(context(ByName, Style, [])), Outlines, Roots),
    (   model_has(Model, additive) -> IsAdditive = true ; IsAdditive = false ),
    model_guards(Model, NamedGuards),
    maplist(compile_guard(Model, context(ByName, Style, [])), NamedGuards, Guards),
    (   model_median_order(Model, Order) -> true ; Order = [] ),
    list_names_by_level(Outlines, TreeNames),
    findall(Name, ( member(guard(Conditions, _, _), NamedGuards), member(Name-_, Conditions) ),
            GuardNames),
    append(TreeNames, GuardNames, Repeated),
    list_to_set(Repeated, Names),
    maplist(lookup_name(ByName), Names, Inputs),
    model_thresholds(Model, NamedThresholds),
    dict_pairs(ThresholdsOf, thresholds, NamedThresholds),
    maplist(lookup_name(ThresholdsOf), Names, Lists),
    pairs_keys_values(Thresholds, Inputs, Lists),
    findall(Name, ( get_dict(Name, ByName, _) ; ignored_column(Model, Name) ), Columns),
    maplist(sort, [Columns, Names], [AllNames, InputNames]),
    ord_subtract(AllNames, InputNames, Unused),
    tie_tolerance(Tolerance),
    min_exponent(MinExponent),
    model_costs(Model, Costs),
    model_decision_rule(Model, DecisionRule),
    (   model_has(Model, classes), decision_coefficients(DecisionRule, Coefficients)
    ->  true
    ;   Coefficients = []
    ),
    index_policy_marks(Model, Marks),
    findall(Line, description_line(Model, Line), Description),
    make_program([ attributes(Attributes), target(Target), inputs(Inputs), unused_columns(Unused),
                   thresholds(Thresholds), roots(Roots), combiner(Combiner),
                   is_additive(IsAdditive), min_exponent(MinExponent), tie_tolerance(Tolerance),
                   missing_values(Strategy), costs(Costs), coefficients(Coefficients),
                   guards(Guards), policy_marks(Marks), median_order(Order),
                   description(Description) ], Program).

index_policy_marks(Model, Marks) :-
    findall(Numbers,
            ( has_policy_marks(Model), model_leaf(Model, Leaf), leaf_statements(Leaf, Numbers) ),
            Lists),
    findall(LeafNumber-[First|Others], nth1(LeafNumber, Lists, [First|Others]), Pairs),
    dict_pairs(Marks, marks, Pairs).

description_line(Model, Line) :-
    model_summary(Model, Summary),
    string_concat(Summary, ".", Line).
description_line(Model, Line) :-
    costs_text(Model, Line).
description_line(Model, Line) :-
    (   model_median_order(Model, _)
    ->  median_sentence(Model, Sentence),
        member(Line, [Sentence, "It is computed as the class of least expected cost in steps."])
    ;   model_costs(Model, [_|_]),
        Line = "The predicted class is that of least expected cost."
    ).
description_line(Model, Line) :-
    list_marked_statements(Model, Lines),
    member(Line, Lines).

% Backends render rules only with the Strategy `no_match`, and splits only with another.
require_supported_strategy(Model, Outlines, Strategy) :-
    (   exclude(subsumes_term(leaf(_, _, _, _)), Outlines, [Outline|_])
    ->  model_missing_strategy(Model, Strategy),
        functor(Outline, NodeType, _),
        (   memberchk(NodeType-Strategy, [split-fractional, split-branch, first_match-no_match])
        ->  true
        ;   throw_error(model, domain_error(exportable_model, NodeType-Strategy),
                        "cannot export a ~w node with the missing-value strategy ~w",
                        [NodeType, Strategy])
        )
    ;   model_has(Model, guards)
    ->  Strategy = branch
    ;   Strategy = no_match
    ).

ignored_column(Model, Name) :-
    model_metadata(Model, Metadata),
    memberchk(ignored(Names), Metadata),
    is_list(Names),
    member(Name, Names),
    atom(Name).

lookup_name(ByName, Name, Value) :-
    get_dict(Name, ByName, Value).

compile_root(Context, Outline, Root) :-
    (   Outline = leaf(_, _, _, _) -> Node = first_match([[]-Outline]) ; Node = Outline ),
    compile_node(Node, Context, Root, 1-1, _).

% Translates a model's node to a program's. The state is NextSplitNumber-NextLeafNumber. Context is
% context(ByName, CommentStyle, Known), where the path excludes missing values of the names Known.
compile_node(leaf(Label, Statistics, Output0, Origin), Context,
             leaf(Label, Number-Statistics, Output, Comment), Split-Number, Split-Next) :-
    (   Output0 = linear(Intercept, Terms0, Bounds)
    ->  maplist(compile_term(Context), Terms0, Terms),
        Output = linear(Intercept, Terms, Bounds)
    ;   Output = Output0
    ),
    Context = context(_, Style, _),
    format_leaf_comment(Style, leaf(Label, Statistics, Output0, Origin), Comment),
    Next is Number + 1.
compile_node(split(Name, Statistics, Branches0), Context,
             split(Attribute, Number-Statistics, Branches), Number-Leaf, State) :-
    lookup_attribute(Context, Name, Attribute),
    Next is Number + 1,
    foldl(compile_branch(Attribute, Context), Branches0, Branches, Next-Leaf, State).
compile_node(first_match(Rules0), Context, first_match(Rules), State0, State) :-
    foldl(compile_rule(Context), Rules0, Rules, State0, State).

lookup_attribute(context(ByName, _, _), Name, Attribute) :-
    lookup_name(ByName, Name, Attribute).

compile_rule(Context, Conditions0-Leaf0, Conditions-Leaf) -->
    { maplist(compile_condition(Context), Conditions0, Conditions) },
    compile_node(Leaf0, Context, Leaf).

compile_guard(Model, Context, Guard, guard(Conditions, Effect, Comment)) :-
    Guard = guard(NamedConditions, Effect, _),
    maplist(compile_condition(Context), NamedConditions, Conditions),
    guard_statement_text(Model, Guard, Comment).

compile_term(Context, slope(Name, Coefficient, Range, Fill), Term) =>
    lookup_attribute(Context, Name, Attribute),
    Term = slope(Attribute, Coefficient, Range, Fill).
compile_term(Context, indicator(Condition0, Coefficient), Term) =>
    compile_condition(Context, Condition0, Condition),
    Term = indicator(Condition, Coefficient).

compile_condition(Context, Name-Outcome, Attribute-Outcome) :-
    lookup_attribute(Context, Name, Attribute).

compile_branch(Attribute, Context0, branch(Outcome0, Fraction, Child0),
               branch(Outcome, Fraction, Child)) -->
    { list_other_values(Attribute, Outcome0, Listed),
      attribute_name(Attribute, Name),
      drop_unreachable_missing(Name, Listed, Outcome, Context0, Context) },
    compile_node(Child0, Context, Child).

% Lists the values of an other/1 outcome, unless they are many more than those it excludes.
list_other_values(Attribute, Outcome0, Outcome) :-
    (   known_outcome(Outcome0, other(Excluded)),
        attribute_values(Attribute, Values),
        maplist(length, [Excluded, Values], [ExcludedCount, Count]),
        max_listed_values(Max),
        Count - ExcludedCount > max(ExcludedCount, Max)
    ->  Outcome = Outcome0
    ;   list_outcome(Attribute, Outcome0, Outcome)
    ).

% Outcome has no or_missing/1 if an earlier branch has excluded a missing value of Name.
drop_unreachable_missing(Name, Outcome0, Outcome, context(ByName, Style, Known0),
                         context(ByName, Style, Known)) :-
    (   memberchk(Name, Known0)
    ->  known_outcome(Outcome0, Outcome),
        Known = Known0
    ;   Outcome = Outcome0,
        (   takes_missing(Outcome) -> Known = Known0 ; Known = [Name|Known0] )
    ).

% Names has the name of each condition of the Nodes, then of their children, and so on.
list_names_by_level([], []).
list_names_by_level([Node|Nodes], Names) :-
    foldl(add_names_and_children, [Node|Nodes], Names-Children, Tail-[]),
    list_names_by_level(Children, Tail).

% Adds the names that Node itself tests, and its children, to the two difference lists.
add_names_and_children(Node, Names-Children, NamesTail-ChildrenTail) :-
    findall(Name, node_condition(Node, Name, _), Names, NamesTail),
    (   Node = split(_, _, Branches) -> maplist(arg(3), Branches, Subtrees) ; Subtrees = [] ),
    append(Subtrees, ChildrenTail, Children).
