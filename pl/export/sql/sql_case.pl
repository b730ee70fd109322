:- module(pydt_sql_case, [format_case/5, format_indicator/3]).
:- set_module(base(pydt_prelude)).
:- set_prolog_flag(optimise, true).
:- use_module('../../data/schema', [attribute_name/2, attribute_values/2]).
:- use_module('../../model/condition_text', [display_value/3]).
:- use_module('../code_text', [list_chunk/3]).
:- use_module(sql_dialect).
:- use_module(sql_layout).
:- use_module(sql_syntax).

/** <module> Rendering a tree or a rule list as one CASE over the converted inputs

The CASE gives a *result* of the leaf that a row reaches. An index is from 0.

| id                        | its id                                            |
| label(Target)             | its class                                         |
| class(Target)             | the number of its class, from 1                   |
| probability(ClassIndex)   | one of its probabilities                          |
| value                     | its number                                        |
| points(ScoreIndex)        | its points for one raw score of a sum             |
| array(Results)            | an array of several numeric results               |

A node first becomes an *expression*, in which the first arm whose conditions all hold decides:

    literal(Fragments, Comment)     Fragments are as in sql_layout.pl
    case(LeafCount, Arms, Else)     each arm is Conditions-Expression, and Else is a literal

The largest branch of a split continues its CASE, as an else-if does. Each nested CASE then has at
most half of the leaves, so the depth is logarithmic for any tree. Below the dialect's limit on that
depth, an arm has the conditions of several levels.
*/

% The elements of an array that stay on one line: a class number and seven probabilities.
max_line_elements(8).
% The query may enclose the expression in CASEs that decode a label and reject an invalid row.
enclosing_case_count(2).

%!  format_case(+Dialect, +Strategy, +Node, +Result, -Lines:list(text)) is det.
%   Lines are an expression for the Result of Node. If the missing-value Strategy is `fractional`,
%   it is NULL for a row that lacks a value on its path.
format_case(Dialect, Strategy, Node, Result, Lines) :-
    (   Strategy == fractional -> Known = [] ; Known = all ),
    create_expression(Node, Dialect-Result, Known, Expression),
    (   Expression = literal(Fragments, _)
    ->  wrap_fragments(Fragments, Lines)
    ;   dialect_property(Dialect, max_case_depth(MaxDepth)),
        enclosing_case_count(EnclosingCount),
        Levels is MaxDepth - EnclosingCount,
        functor(Result, Kind, _, _),
        phrase(format_arms(Expression, Dialect-Kind, Levels, 2, ""), Arms, ["END"]),
        format_opening(Result, Opening),
        Lines = [Opening|Arms]
    ).

format_opening(array(Results), Line) =>
    maplist(describe_result, Results, Descriptions),
    list_to_set(Descriptions, Distinct),
    atomic_list_concat(Distinct, ', ', List),
    format(string(Line), "CASE  -- The model. Each result is [~w].", [List]).
format_opening(_, Line) =>
    Line = "CASE".

describe_result(class(_), 'class number').
describe_result(probability(_), 'each class\'s probability').
describe_result(value, prediction).
describe_result(id, 'leaf id').

% Known has the names that the path shows to be known, or is `all` if missing values need no arm.
create_expression(split(Attribute, _, Branches), Context, Known0, Expression) =>
    attribute_name(Attribute, Name),
    (   ( Known0 == all ; memberchk(Name, Known0) )
    ->  Known = Known0,
        Arms = BranchArms
    ;   Known = [Name|Known0],
        Arms = [[Attribute-is_missing]-literal(["NULL"], "")|BranchArms]
    ),
    maplist(create_branch_arm(Attribute, Context, Known), Branches, BranchArms),
    (   Context = _-points(_), forall(member(_-Arm, Arms), Arm = literal(["0"], _))
    ->  Expression = literal(["0"], "")
    ;   create_case(Arms, Expression)
    ).
create_expression(first_match(Rules), Context, _, Expression) =>
    maplist(create_rule_arm(Context), Rules, Arms),
    (   Arms = [_-Only] -> Expression = Only ; create_case(Arms, Expression) ).
create_expression(Leaf, Dialect-Result, _, Expression) =>
    Expression = literal(Fragments, Comment),
    (   Result = array(Results)
    ->  maplist(format_leaf_literal(Dialect, Leaf), Results, Literals),
        dialect_property(Dialect, array_brackets(Open, Close)),
        list_fragments(Open, Literals, Close, Elements),
        group_array_elements(Elements, Fragments)
    ;   format_leaf_literal(Dialect, Leaf, Result, Literal),
        Fragments = [Literal]
    ),
    format_leaf_comment(Dialect, Result, Leaf, Fragments, Comment).

group_array_elements(Elements, Fragments) :-
    max_line_elements(Max),
    findall(Fragment,
            ( list_chunk(Elements, Max, Chunk), atomic_list_concat(Chunk, ' ', Fragment) ),
            Fragments).

create_branch_arm(Attribute, Context, Known, branch(Outcome, _, Child),
                  [Attribute-Outcome]-Expression) :-
    create_expression(Child, Context, Known, Expression).

create_rule_arm(Context, Conditions-Leaf, Conditions-Expression) :-
    create_expression(Leaf, Context, all, Expression).

% Every row meets one of the Arms, so the last of the largest needs no condition.
create_case(Arms0, case(LeafCount, Arms, Else)) :-
    maplist(count_arm_leaves, Arms0, Counts),
    sum_list(Counts, LeafCount),
    max_list(Counts, Largest),
    reverse(Arms0, Reversed),
    once(( select(Continued, Reversed, ReversedOthers), count_arm_leaves(Continued, Largest) )),
    reverse(ReversedOthers, Others),
    (   Continued = _-case(_, ContinuedArms, Else)
    ->  append(Others, ContinuedArms, Arms)
    ;   Continued = _-Else,
        Arms = Others
    ).

count_arm_leaves(_-Expression, Count) :-
    (   Expression = case(LeafCount, _, _) -> Count = LeafCount ; Count = 1 ).

format_leaf_literal(_, leaf(_, Id-_, _, _), id, Literal) =>
    number_string(Id, Literal).
format_leaf_literal(Dialect, leaf(Label, _, _, _), label(Target), Literal) =>
    sql_label(Dialect, Target, Label, Literal).
format_leaf_literal(_, leaf(Label, _, _, _), class(Target), Literal) =>
    attribute_values(Target, Classes),
    once(nth1(Number, Classes, Label)),
    number_string(Number, Literal).
format_leaf_literal(_, leaf(_, _, Output, _), probability(ClassIndex), Literal) =>
    nth0(ClassIndex, Output, Probability),
    sql_float(Probability, Literal).
format_leaf_literal(_, leaf(_, _, [Value], _), value, Literal) =>
    sql_float(Value, Literal).
format_leaf_literal(_, leaf(_, _, Output, _), points(ScoreIndex), Literal) =>
    nth0(ScoreIndex, Output, Points),
    number_string(Points, Literal).

% The comment names a class that the leaf's Fragments give only by its number.
format_leaf_comment(Dialect, Result, leaf(Label, _, _, Description), Fragments, Comment) :-
    (   ( Result = probability(_) ; Result-Fragments = points(_)-["0"] )
    ->  Comment = ""
    ;   (   memberchk(Result, [class(Target), array([class(Target)|_])])
        ->  display_value(Target, Label, Class),
            atomics_to_string([Class, "  ", Description], Text)
        ;   Text = Description
        ),
        format_comment(Dialect, Text, Unspaced),
        string_concat("  ", Unspaced, Comment)
    ).

% Lists the lines of a case/3 term that may nest Levels deep. Closing follows its last literal.
format_arms(case(_, Arms, literal(Literal, Comment)), Context, Levels, Indent, Closing) -->
    foldl(format_arm(Context, Levels, Indent), Arms),
    { enclose_lines("ELSE ", Literal, Closing, Fragments) },
    format_commented_lines(Indent, Fragments, Comment).

format_arm(Context, Levels, Indent, Conditions-Expression) -->
    (   { Expression = literal(Literal, Comment) }
    ->  format_when(Context, Indent, Conditions, Literal, Comment)
    ;   { Levels > 1 }
    ->  format_when(Context, Indent, Conditions, ["CASE"], ""),
        { Remaining is Levels - 1,
          Inner is Indent + 2 },
        format_arms(Expression, Context, Remaining, Inner, " END")
    ;   { Expression = case(_, Arms, Else),
          maplist(prepend_conditions(Conditions), Arms, Flattened) },
        foldl(format_arm(Context, Levels, Indent), Flattened),
        format_arm(Context, Levels, Indent, Conditions-Else)
    ).

prepend_conditions(Outer, Inner-Expression, Conditions-Expression) :-
    append(Outer, Inner, Conditions).

% An array that needs a line of its own leaves the Comment to its conditions.
format_when(Dialect-Kind, Indent, Conditions, Value, Comment) -->
    { list_conjunction_fragments(Dialect-Kind, Conditions, Test),
      enclose_lines("WHEN ", Test, "", When),
      enclose_lines("THEN ", Value, "", Then),
      append(When, Then, Fragments) },
    (   { Kind == array,
          maplist(wrap_fragments(Indent), [When, Fragments], [WhenLines, Lines]),
          \+ same_length(WhenLines, Lines) }
    ->  { Inner is Indent + 2 },
        format_commented_lines(Indent, When, Comment),
        format_commented_lines(Inner, Then, "")
    ;   format_commented_lines(Indent, Fragments, Comment)
    ).

format_commented_lines(Indent, Fragments, Comment, Lines, Tail) :-
    wrap_fragments(Indent, Fragments, Wrapped),
    enclose_lines("", Wrapped, Comment, Commented),
    append(Commented, Tail, Lines).

%!  format_indicator(+Dialect, +Conditions:list(pair), -Lines:list(text)) is det.
%   Lines are an expression that is 1 if all the Attribute-Outcome Conditions hold, and otherwise 0.
format_indicator(Dialect, Conditions, Lines) :-
    list_conjunction_fragments(Dialect-indicator, Conditions, Test),
    enclose_lines("CASE WHEN ", Test, " THEN 1 ELSE 0 END", Fragments),
    wrap_fragments(Fragments, Lines).

list_conjunction_fragments(_, [], Fragments) =>
    Fragments = ["1 = 1"].
list_conjunction_fragments(Context, [Condition], Fragments) =>
    list_condition_fragments(Context, Condition, Fragments).
list_conjunction_fragments(Context, [First|Others], Fragments) =>
    format_conjunct(Context, "", First, Block),
    maplist(format_conjunct(Context, "AND "), Others, Blocks),
    append([Block|Blocks], Fragments).

% Kind is the name of the result. Only `points` come from so many trees that long lists are slow.
list_condition_fragments(Dialect-Kind, Attribute-Outcome, Fragments) :-
    (   Kind == points
    ->  short_list_fragments(Dialect, Attribute, Outcome, Fragments)
    ;   input_condition_fragments(Dialect, Attribute, Outcome, Fragments)
    ).

format_conjunct(Context, Keyword, Condition, Fragments) :-
    list_condition_fragments(Context, Condition, Bare),
    (   member(Fragment, Bare), sub_string(Fragment, 0, _, _, "OR ")
    ->  enclose_lines("(", Bare, ")", Enclosed)
    ;   Enclosed = Bare
    ),
    enclose_lines(Keyword, Enclosed, "", Fragments).
