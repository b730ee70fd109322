:- module(pydt_json_backend, [write_json/2]).
:- set_module(base(pydt_prelude)).
:- set_prolog_flag(optimise, true).
:- use_module('../data/categories', [category_aliases/2]).
:- use_module('../data/schema').
:- use_module('../data/value').
:- use_module('../model/condition').
:- use_module(code_text).
:- use_module(program).
:- autoload('../model/guard', [finite_bound/3]).

/** <module> Rendering a program as JSON, in the format of docs/exports.md

A JSON value here is serialized text, or object(Key-Value pairs) or array(Values), which have one
member on each line. library(http/json) cannot keep a leaf on one line, nor write an infinity.
tree(Root, Context) stands for the object of a root, so that only one is in memory at a time.
*/

% An attribute with more values may have a subtree `otherwise`.
max_enumerated_values(100).
% Without a limit, the indentation of a deep tree would be larger than the tree.
max_indent_depth(40).

%!  write_json(+Program, +Options:dict) is det.
write_json(Program, _) :-
    program_target(Program, Target),
    name_literal(Target, NameJson),
    (   attribute_values(Target, Classes)
    ->  values_json(Target, Classes, ClassesJson),
        TaskMember = classes-ClassesJson
    ;   TaskMember = task-"\"regression\""
    ),
    program_inputs(Program, Inputs),
    maplist(attribute_json, Inputs, Attributes),
    program_combiner(Program, Combiner),
    program_roots(Program, Roots),
    program_policy_marks(Program, Marks),
    root_members(Combiner, Roots, Target, Marks, Members),
    findall(Member, prediction_member(Program, Member), PredictionMembers),
    append([ [target-NameJson, TaskMember, attributes-array(Attributes)],
             PredictionMembers, Members ], Pairs),
    write_json_value(object(Pairs), 0),
    nl.

% Members are the top-level Key-Value pairs that hold the Roots and their combiner.
root_members(identity, [Root], Target, Marks, Members) :-
    (   attribute_values(Target, _) -> OutputKey = probabilities ; OutputKey = value ),
    node_members(Root, context(Target, OutputKey, Marks), Members).
root_members(sum(Intercepts, Divisor, Link), Roots, Target, Marks,
             [intercepts-InterceptsJson, divisor-Divisor, link-LinkJson, trees-array(Trees)]) :-
    enclose_items("[", Intercepts, "]", InterceptsJson),
    json_string(Link, LinkJson),
    maplist(tree_json(context(Target, points, Marks)), Roots, Trees).

tree_json(Context, Root, tree(Root, Context)).

% Enumerates the top-level Key-Value pairs that say how leaves give a prediction.
prediction_member(Program, missing_strategy-Json) :-
    program_missing_values(Program, Strategy),
    Strategy \== no_match,
    json_string(Strategy, Json).
prediction_member(Program, costs-array(Objects)) :-
    program_costs(Program, Costs),
    Costs \== [],
    program_target(Program, Target),
    maplist(cost_json(Target), Costs, Objects).
prediction_member(Program, score_terms-array(Lists)) :-
    \+ program_aggregation(Program, single_leaf),
    program_coefficients(Program, Coefficients),
    Coefficients \== [],
    maplist(score_terms_json, Coefficients, Lists).
prediction_member(Program, median_order-Json) :-
    program_median_order(Program, Order),
    Order \== [],
    program_target(Program, Target),
    values_json(Target, Order, Json).
prediction_member(Program, guards-array(Objects)) :-
    program_guards(Program, Guards),
    Guards \== [],
    program_target(Program, Target),
    maplist(guard_json(Target), Guards, Objects).

guard_json(Target, guard(Conditions, Effect, Comment),
           object([comment-CommentJson, conditions-array(Objects)|Members])) :-
    json_string(Comment, CommentJson),
    maplist(condition_json, Conditions, Objects),
    (   Effect = forbid(Classes)
    ->  values_json(Target, Classes, ClassesJson),
        Members = [forbid-ClassesJson]
    ;   findall(Side-Bound, finite_bound(Effect, Side, Bound), Members)
    ).

cost_json(Target, Key-Cost, Json) :-
    (   Key = Actual:Predicted
    ->  maplist(value_json(Target), [Actual, Predicted], [ActualJson, PredictedJson]),
        format_inline_object([actual-ActualJson, predicted-PredictedJson, cost-Cost], Json)
    ;   value_json(Target, Key, ActualJson),
        format_inline_object([actual-ActualJson, cost-Cost], Json)
    ).

score_terms_json(Terms, Json) :-
    findall(Item, ( member(Index-Factor, Terms), enclose_items("[", [Index, Factor], "]", Item) ),
            Items),
    enclose_items("[", Items, "]", Json).

attribute_json(Attribute, Json) :-
    Attribute = attribute(Name, Type, Domain, _),
    maplist(json_string, [Name, Type], [NameJson, TypeJson]),
    (   Domain = values(Values)
    ->  values_json(Attribute, Values, ValuesJson),
        category_aliases(Attribute, Aliases),
        maplist(alias_member(Attribute), Aliases, Pairs),
        format_inline_object(Pairs, AliasesJson),
        (   is_ordinal(Attribute) -> Order = [ordinal-true] ; Order = [] ),
        DomainMembers = [values-ValuesJson, spellings-AliasesJson|Order]
    ;   is_duration(Attribute)
    ->  DomainMembers = [unit-"\"seconds\""]
    ;   DomainMembers = []
    ),
    findall(na_values-Markers, missing_markers_json(Attribute, Markers), MarkerMembers),
    append([[name-NameJson, type-TypeJson], DomainMembers, MarkerMembers], Members),
    format_inline_object(Members, Json).

alias_member(Attribute, Alias-Value, Alias-Json) :-
    value_json(Attribute, Value, Json).

% Fails if Attribute has no declared markers of a missing value.
missing_markers_json(Attribute, Json) :-
    has_missing_markers(Attribute),
    attribute_markers(Attribute, Texts, Numbers),
    findall(Item,
            (   member(Text, Texts), json_string(Text, Item)
            ;   member(Number, Numbers), abs(Number) < inf, value_json(Attribute, Number, Item)
            ),
            Items),
    list_to_set(Items, Distinct),
    enclose_items("[", Distinct, "]", Json).

% Members are the Key-Value pairs of the JSON object for a node.
node_members(first_match([[]-Leaf]), Context, Members) =>
    node_members(Leaf, Context, Members).
node_members(first_match(Rules), Context, Members) =>
    maplist(rule_json(Context), Rules, Objects),
    Members = [rules-array(Objects)].
node_members(leaf(Label, Number-Statistics, Output, _), Context, Members) =>
    Context = context(Target, OutputKey, Marks),
    statistics_members(Statistics, StatisticsMembers),
    output_member(Output, OutputKey, OutputMember),
    findall(policy-Json,
            ( get_dict(Number, Marks, Numbers), enclose_items("[", Numbers, "]", Json) ),
            PolicyMembers),
    append(StatisticsMembers, [OutputMember|PolicyMembers], Tail),
    (   OutputKey == probabilities
    ->  value_json(Target, Label, LabelJson),
        Members = [id-Number, class-LabelJson|Tail]
    ;   Members = [id-Number|Tail]
    ).
node_members(split(Attribute, _-Statistics, Branches), Context, Members) =>
    name_literal(Attribute, NameJson),
    statistics_members(Statistics, StatisticsMembers),
    branch_members(Branches, Attribute, Context, BranchMembers),
    append([attribute-NameJson|StatisticsMembers], BranchMembers, Members).

statistics_members(weight(Weight), Members) =>
    Members = [weight-Weight].
statistics_members(moments(Weight, Mean, SquaredError), Members) =>
    (   Weight > 0 -> Spread is sqrt(SquaredError/Weight) ; Spread = 0 ),
    Members = [weight-Weight, mean-Mean, spread-Spread].
statistics_members(Weights, Members) =>
    enclose_items("[", Weights, "]", Json),
    Members = [weights-Json].

% A leaf's output has the key OutputKey, unless it is linear.
output_member(linear(Intercept, Terms, Low-High), _, Member) =>
    maplist(term_json, Terms, Objects),
    Member = linear-object([intercept-Intercept, terms-array(Objects), min-Low, max-High]).
output_member([Value], value, Member) =>
    Member = value-Value.
output_member(Numbers, OutputKey, Member) =>
    enclose_items("[", Numbers, "]", Json),
    Member = OutputKey-Json.

term_json(slope(Attribute, Coefficient, Min-Max, Fill), Json) :-
    name_literal(Attribute, NameJson),
    format_inline_object([attribute-NameJson, coefficient-Coefficient, min-Min, max-Max, fill-Fill],
                         Json).
term_json(indicator(Attribute-Outcome, Coefficient), Json) :-
    condition_members(Attribute-Outcome, [NameMember, TestMember]),
    format_inline_object([NameMember, coefficient-Coefficient, TestMember], Json).

% Members are the Key-Value pairs that hold the Branches of a split on Attribute.
branch_members(Branches, Attribute, Context, Members) :-
    (   Branches = [branch(First, _, _), _],
        known_outcome(First, at_most(Threshold))
    ->  value_json(Attribute, Threshold, ThresholdJson),
        maplist(child_json(Context), Branches, [LowJson, HighJson]),
        Members = [threshold-ThresholdJson, le-LowJson, gt-HighJson]
    ;   Branches = [branch(is_missing, _, _), _]
    ->  maplist(child_json(Context), Branches, [MissingJson, KnownJson]),
        Members = [is_missing-MissingJson, not_missing-KnownJson]
    ;   append(Explicit, [Last], Branches),
        Last = branch(Outcome, _, _), known_outcome(Outcome, other(_)),
        attribute_values(Attribute, Values), length(Values, Count),
        max_enumerated_values(Max), Count > Max
    ->  branch_members(Explicit, Attribute, Context, [Member]),
        child_json(Context, Last, ChildJson),
        Members = [Member, otherwise-ChildJson]
    ;   maplist(serialize_branch(Attribute, Context), Branches, Pairs),
        (   member(Branch, Branches), is_value_group(Branch)
        ->  maplist(group_json(Attribute), Pairs, Groups),
            Members = [groups-array(Groups)]
        ;   foldl(add_value_members(Attribute), Pairs, ValueMembers, []),
            Members = [branches-object(ValueMembers)]
        )
    ).

% The branch has several values, and is written once for them all. A leaf that neither training rows
% nor missing values reach is instead repeated for each of its values, since the sums are the same.
is_value_group(branch(Outcome, Fraction, Child)) :-
    \+ known_outcome(Outcome, equal(_)),
    \+ ( Fraction =:= 0, Child = leaf(_, _-Weights, _, _), is_list(Weights), sum_list(Weights, Sum),
         Sum =:= 0 ).

serialize_branch(Attribute, Context, Branch, Values-ChildJson) :-
    Branch = branch(Outcome, _, _),
    known_outcome(Outcome, Known),
    list_outcome(Attribute, Known, Listed),
    outcome_values(Listed, Values),
    child_json(Context, Branch, ChildJson).

group_json(Attribute, Values-ChildJson, object([values-ValuesJson, tree-ChildJson])) :-
    values_json(Attribute, Values, ValuesJson).

add_value_members(attribute(_, Type, _, _), Values-ChildJson) -->
    foldl(add_value_member(Type, ChildJson), Values).

add_value_member(Type, ChildJson, Value, [Key-ChildJson|Tail], Tail) :-
    value_text(Type, Value, Key).

child_json(Context, branch(Outcome, _, Child), Json) :-
    node_members(Child, Context, Members0),
    (   takes_missing(Outcome) -> Members = [takes_missing-true|Members0] ; Members = Members0 ),
    (   Child = leaf(_, _, [_|_], _)
    ->  format_inline_object(Members, Json)
    ;   Json = object(Members)
    ).

rule_json(Context, Conditions-Leaf, object([conditions-array(Objects)|Members])) :-
    maplist(condition_json, Conditions, Objects),
    node_members(Leaf, Context, Members).

condition_json(Condition, Json) :-
    condition_members(Condition, Members),
    format_inline_object(Members, Json).

condition_members(Attribute-Tested, [attribute-NameJson, Key-Operand|Tail]) :-
    name_literal(Attribute, NameJson),
    (   Tested = or_missing(Outcome) -> Tail = [or_missing-true] ; Outcome-Tail = Tested-[] ),
    (   outcome_values(Outcome, Values)
    ->  Key = values,
        values_json(Attribute, Values, Operand)
    ;   memberchk(Outcome, [is_missing, not_missing])
    ->  Key-Operand = Outcome-true
    ;   memberchk(Outcome-Key, [at_most(Threshold)-le, above(Threshold)-gt]),
        value_json(Attribute, Threshold, Operand)
    ).

values_json(Attribute, Values, Json) :-
    maplist(value_json(Attribute), Values, Items),
    enclose_items("[", Items, "]", Json).

% JSON has no infinity, but a number too large for a float is read as one.
value_json(attribute(_, Type, _, _), Encoded, Json) :-
    (   Type == boolean -> Json = Encoded
    ;   decode_value(Type, Encoded, Term), \+ number(Term)
    ->  value_text(Type, Encoded, Text),
        json_string(Text, Json)
    ;   Encoded =:= inf -> Json = "1e999"
    ;   Encoded =:= -inf -> Json = "-1e999"
    ;   Json = Encoded
    ).

format_inline_object(Pairs, Json) :-
    maplist(format_member, Pairs, Items),
    enclose_items("{", Items, "}", Json).

format_member(Key-Value, Text) :-
    json_string(Key, Literal),
    atomics_to_string([Literal, ": ", Value], Text).

write_json_value(array([]), _) => write([]).
write_json_value(array(Items), Depth) => write_members("[", Items, "]", Depth).
write_json_value(object(Pairs), Depth) => write_members("{", Pairs, "}", Depth).
write_json_value(tree(Root, Context), Depth) =>
    forall(node_members(Root, Context, Members), write_json_value(object(Members), Depth)).
write_json_value(Key-Value, Depth) =>
    json_string(Key, Literal),
    format("~s: ", [Literal]),
    write_json_value(Value, Depth).
write_json_value(Text, _) => write(Text).

write_members(Open, Members, Close, Depth) :-
    Inner is Depth + 1,
    foldl(write_member(Inner), Members, Open, _),
    start_indented_line(Depth),
    write(Close).

write_member(Depth, Member, Separator, ",") :-
    write(Separator),
    start_indented_line(Depth),
    write_json_value(Member, Depth).

start_indented_line(Depth) :-
    max_indent_depth(Max),
    Indent is 2*min(Depth, Max),
    format("~n~*c", [Indent, 0'\s]).
