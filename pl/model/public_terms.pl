:- module(pydt_public_terms,
          [public_tree/2, public_rules/2, public_scorecard/2, public_condition/3]).
:- set_module(base(pydt_prelude)).
:- use_module('../data/schema').
:- use_module('../data/value').
:- use_module(model).
:- autoload(scorecard, [model_scorecard/2]).

/** <module> A model as the terms that dt_tree/2, dt_rules/2 and dt_scorecard/2 give users

    leaf(Class)
    leaf(Mean, Spread, Count)                       in a regression tree
    leaf(Mean, Spread, Count, Equation)             a linear leaf: see linear_output.pl
    tree(Attribute, [Value-Subtree, ...])           every declared value, in order
    tree(Attribute, groups, [Values-Subtree, ...])  values that share a branch
    tree(Attribute, threshold(T), AtMost, Above)
    tree(Attribute, missing, Missing, Known)

The subtree that missing values take, if they take only one, is or_missing(Subtree). A leaf or a
rule that the statements of a policy decided is policy(Numbers, Leaf) or policy(Numbers, Rule).
*/

%!  public_tree(+Model, -Tree) is det.
%   Tree is Model's tree, with decoded values and without class weights.
public_tree(Model, Tree) :-
    model_tree(Model, "reading the nodes", Root),
    model_schema(Model, Schema),
    attributes_by_name(Schema, Attributes),
    schema_target(Schema, Target),
    public_node(Root, Attributes-Target, Tree).

public_node(leaf(Label, Statistics, Output, Origin), Attributes-Target, Marked) :-
    (   statistics_spread(Statistics, Spread)
    ->  statistics_weight(Statistics, Count),
        (   Output = linear(Intercept, Terms0, Bounds)
        ->  maplist(public_term(Attributes), Terms0, Terms),
            Leaf = leaf(Label, Spread, Count, linear(Intercept, Terms, Bounds))
        ;   Leaf = leaf(Label, Spread, Count)
        )
    ;   decode_attribute_value(Target, Label, Class),
        Leaf = leaf(Class)
    ),
    add_policy_mark(leaf(Label, Statistics, Output, Origin), Leaf, Marked).
public_node(split(Name, _, Branches0), Attributes-Target, Tree) :-
    get_dict(Name, Attributes, Attribute),
    maplist(public_branch(Attribute, Attributes-Target), Branches0, Branches),
    (   Branches = [is_missing-Missing, _-Known]
    ->  Tree = tree(Name, missing, Missing, Known)
    ;   Branches = [Low-AtMost, _-Above],
        outcome_bound(Attribute, Low, at_most(Encoded))
    ->  decode_attribute_value(Attribute, Encoded, Threshold),
        Tree = tree(Name, threshold(Threshold), AtMost, Above)
    ;   has_value_group(Branches0)
    ->  maplist(group_branch(Attribute), Branches, Groups),
        Tree = tree(Name, groups, Groups)
    ;   foldl(add_value_subtrees, Branches, Pairs, []),
        list_to_assoc(Pairs, SubtreeOf),
        attribute_values(Attribute, Values),
        maplist(value_branch(Attribute, SubtreeOf), Values, Ordered),
        Tree = tree(Name, Ordered)
    ).

add_policy_mark(Leaf, Term, Marked) :-
    leaf_statements(Leaf, Numbers),
    (   Numbers == [] -> Marked = Term ; Marked = policy(Numbers, Term) ).

public_term(Attributes, Term0, Term) :-
    (   Term0 = indicator(Condition0, Coefficient)
    ->  public_condition(Attributes, Condition0, Condition),
        Term = indicator(Condition, Coefficient)
    ;   Term = Term0
    ).

% A branch has several values. Those of an `other` leaf are listed singly instead, unless the split
% has a branch for missing values: listing a subtree for each value could take exponential space.
has_value_group(Branches) :-
    member(branch(Outcome, _, _), Branches),
    known_outcome(Outcome, Known),
    (   Known = among(_)
    ;   Known = other(_),
        memberchk(branch(or_missing(_), _, _), Branches)
    ),
    !.

public_branch(Attribute, Context, branch(Outcome0, _, Child), Outcome-Tree) :-
    known_outcome(Outcome0, Known),
    list_outcome(Attribute, Known, Outcome),
    public_node(Child, Context, Subtree),
    (   Outcome0 = or_missing(_) -> Tree = or_missing(Subtree) ; Tree = Subtree ).

group_branch(Attribute, Outcome-Tree, Terms-Tree) :-
    outcome_values(Outcome, Values),
    maplist(decode_attribute_value(Attribute), Values, Terms).

add_value_subtrees(Outcome-Tree, Pairs, Tail) :-
    outcome_values(Outcome, Values),
    foldl(add_value_subtree(Tree), Values, Pairs, Tail).

add_value_subtree(Tree, Value, [Value-Tree|Tail], Tail).

value_branch(Attribute, SubtreeOf, Value, Term-Tree) :-
    get_assoc(Value, SubtreeOf, Tree),
    decode_attribute_value(Attribute, Value, Term).

%!  public_rules(+Model, -Rules:list) is det.
%   Each is rule(Conditions, Class, Coverage, Confidence), with decoded values. Coverage is the
%   training weight that the rule decides, and Confidence the fraction of that which has Class.
public_rules(Model, PublicRules) :-
    must_support(Model, first_match, "reading the rules"),
    model_outline(Model, first_match(Rules)),
    model_schema(Model, Schema),
    attributes_by_name(Schema, Attributes),
    maplist(public_rule(Schema, Attributes), Rules, PublicRules).

public_rule(Schema, Attributes, Conditions0-Leaf, Rule) :-
    maplist(public_condition(Attributes), Conditions0, Conditions),
    Leaf = leaf(Label, Weights, Output, _),
    schema_target(Schema, Target),
    decode_attribute_value(Target, Label, Class),
    node_weight(Leaf, Coverage),
    schema_classes(Schema, Classes),
    (   normalize_weights(Weights, Frequencies) -> true ; Frequencies = Output ),
    class_weight(Classes, Frequencies, Label, Confidence),
    add_policy_mark(Leaf, rule(Conditions, Class, Coverage, Confidence), Rule).

%!  public_scorecard(+Model, -Scorecard) is det.
%   Scorecard is scorecard(Base, Tables), with a pair Name-Bins for each table of model_scorecard/2.
%   A bin is bin(Conditions, Count, Scores), with decoded values and its training weight. If Model
%   has guards (guard.pl), Scorecard is scorecard(Base, Tables, Guards), so that a program that
%   would ignore them fails.
public_scorecard(Model, Scorecard) :-
    model_scorecard(Model, scorecard(Base, Tables)),
    model_schema(Model, Schema),
    attributes_by_name(Schema, Attributes),
    maplist(public_table(Attributes), Tables, PublicTables),
    schema_target(Schema, Target),
    model_guards(Model, Guards),
    maplist(public_guard(Attributes, Target), Guards, PublicGuards),
    (   Guards == []
    ->  Scorecard = scorecard(Base, PublicTables)
    ;   Scorecard = scorecard(Base, PublicTables, PublicGuards)
    ).

public_guard(Attributes, Target, guard(Conditions0, Effect0, Number),
             guard(Conditions, Effect, Number)) :-
    maplist(public_condition(Attributes), Conditions0, Conditions),
    (   Effect0 = forbid(Encoded)
    ->  maplist(decode_attribute_value(Target), Encoded, Classes),
        Effect = forbid(Classes)
    ;   Effect = Effect0
    ).

public_table(Attributes, table(Attribute, Bins), Name-PublicBins) :-
    attribute_name(Attribute, Name),
    maplist(public_bin(Attributes), Bins, PublicBins).

public_bin(Attributes, bin(Conditions0, Statistics, Scores), bin(Conditions, Count, Scores)) :-
    maplist(public_condition(Attributes), Conditions0, Conditions),
    statistics_weight(Statistics, Count).

%!  public_condition(+Attributes:dict, +Condition:pair, -Public:pair) is det.
%   Public is Condition with decoded values. Attributes is from attributes_by_name/2.
public_condition(Attributes, Name-Outcome0, Name-Outcome) :-
    get_dict(Name, Attributes, Attribute),
    map_known_outcome(public_outcome(Attribute), Outcome0, Outcome).

public_outcome(Attribute, Outcome0, Outcome) :-
    (   Outcome0 =.. [Relation, Encoded], memberchk(Relation, [among, except])
    ->  maplist(decode_attribute_value(Attribute), Encoded, Values),
        Outcome =.. [Relation, Values]
    ;   shorten_bound(Attribute, Outcome0, Shortened),
        Shortened =.. [Relation|Encoded],
        maplist(decode_attribute_value(Attribute), Encoded, Values),
        Outcome =.. [Relation|Values]
    ).
