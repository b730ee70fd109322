:- module(pydt_prolog_goals,
          [ create_goal_context/3, context_prefix/2, context_value_sets/2, add_path_condition/4,
            path_lines/2, condition_goal/4
          ]).
:- set_module(base(pydt_prelude)).
:- set_prolog_flag(optimise, true).
:- use_module('../../data/schema').
:- use_module('../../data/value').
:- use_module('../../model/condition').
:- use_module('../iso_syntax').
:- use_module('../program').

/** <module> Rendering conditions as ISO Prolog goals on the variable Row

A *context* has the prefix of every generated predicate, the name of the variable for each input,
and the numbered sets of values. A *path* is a conjunction of conditions, which starts as []. It has
step(Name, Restriction, Line) for each attribute, so that a Line of goals is formatted only once.
*/

% A longer list of values is written once, as a numbered set, and not in every rule below its split.
max_inline_values(12).

%!  create_goal_context(+Program, +Prefix:atom, -Context) is det.
create_goal_context(Program, Prefix, context(Prefix, VariableOf, Sets)) :-
    program_inputs(Program, Inputs),
    maplist(attribute_name, Inputs, Names),
    (   program_aggregation(Program, sum) -> Reserved = ['Row', 'Leaf', 'Points']
    ;   program_task(Program, regression) -> Reserved = ['Row', 'Prediction']
    ;   Reserved = ['Row']
    ),
    variable_names(Names, Reserved, Variables),
    pairs_keys_values(Pairs, Names, Variables),
    dict_pairs(VariableOf, variables, Pairs),
    number_value_sets(Program, Sets).

%!  context_prefix(+Context, -Prefix:atom) is det.
context_prefix(context(Prefix, _, _), Prefix).

%!  context_value_sets(+Context, -Pairs:list(pair)) is det.
%   Pairs has Number-(Type-Values) for each numbered set, in ascending order.
context_value_sets(context(_, _, Sets), Pairs) :-
    assoc_to_list(Sets, ByValues),
    transpose_pairs(ByValues, Pairs).

% Sets maps Type-Values to a number, for each long list of Values in a condition of Program.
number_value_sets(Program, Sets) :-
    findall(Type-Values,
            ( program_condition(Program, attribute(_, Type, _, _), Outcome),
              memberchk(Outcome, [among(Values), other(Values)]),
              length(Values, Count), max_inline_values(Max), Count > Max ),
            Lists),
    list_to_set(Lists, Distinct),
    value_codes(Distinct, Sets).

% Outcome is Outcome0 with its list of values replaced by that list's number in Sets, if it has one.
substitute_value_set(Sets, attribute(_, Type, _, _), Outcome0, Outcome) :-
    (   memberchk(Outcome0-Outcome,
                  [among(Values)-set_member(Set), other(Values)-set_nonmember(Set)]),
        get_assoc(Type-Values, Sets, Set)
    ->  true
    ;   Outcome = Outcome0
    ).

%!  path_lines(+Path:list, -Lines:list(text)) is det.
%   Lines has the goals on each attribute of Path.
path_lines(Path, Lines) :-
    maplist(arg(3), Path, Lines).

%!  add_path_condition(+Context, +Condition:pair, +Path0:list, -Path:list) is det.
%   Path is Path0 with Condition merged into its attribute's step, whose Line is formatted again.
add_path_condition(Context, Attribute-Outcome, Path0, Path) :-
    attribute_name(Attribute, Name),
    (   append(Before, [step(Name, Restriction0, _)|After], Path0)
    ->  true
    ;   Before-Restriction0-After = Path0-restriction(allowed, [])-[]
    ),
    restrict_values(Context, Attribute-Outcome, Restriction0, Restriction),
    format_restriction(Context, Attribute, Restriction, Line),
    append(Before, [step(Name, Restriction, Line)|After], Path).

% In restriction(Missing, Conditions), a missing value is `allowed` or `excluded`, and any other
% value must meet the Conditions, which are `none` if no such value is allowed.
restrict_values(context(_, _, Sets), Attribute-Outcome, restriction(Missing0, Conditions0),
                restriction(Missing, Conditions)) :-
    (   takes_missing(Outcome) -> Missing = Missing0 ; Missing = excluded ),
    (   ( Outcome == is_missing ; Conditions0 == none )
    ->  Conditions = none
    ;   Outcome == not_missing
    ->  Conditions = Conditions0
    ;   known_outcome(Outcome, Known),
        substitute_value_set(Sets, Attribute, Known, Test),
        attribute_name(Attribute, Name),
        merge_condition(Name-Test, Conditions0, Conditions)
    ).

merge_condition(Name-Outcome, Earlier, Conditions) :-
    (   select(_-Prior, Earlier, Name-Common, Merged), intersect_with_other(Prior, Outcome, Common)
    ->  Conditions = Merged
    ;   member(_-Test, [Name-Outcome|Earlier]), memberchk(Test, [set_member(_), set_nonmember(_)])
    ->  append(Earlier, [Name-Outcome], Conditions)
    ;   intersect_conditions(Name-Outcome, Earlier, Conditions)
    ).

% Common is the intersection of two outcomes. Fails unless one is other/1 and neither is a set.
intersect_with_other(First, Second, Common) :-
    once(select(other(Excluded), [First, Second], [Outcome])),
    (   Outcome = other(AlsoExcluded)
    ->  append(Excluded, AlsoExcluded, AllExcluded),
        Common = other(AllExcluded)
    ;   intersect_conditions(Name-other(Excluded), [Name-Outcome], [Name-Common])
    ).

% Line has the goals that succeed if the row's value of Attribute meets the restriction.
format_restriction(Context, Attribute, restriction(Missing, Conditions), Line) :-
    context_prefix(Context, Prefix),
    attribute_name(Attribute, Name),
    maplist(format_row_goal(Prefix), [missing(Name), known(Name)], [IsMissing, IsKnown]),
    (   Conditions == none
    ->  memberchk(Missing-Parts, [allowed-[IsMissing], excluded-[IsMissing, ", ", IsKnown]])
    ;   Conditions == []
    ->  Parts = [IsKnown]
    ;   format_value_goals(Context, Attribute, Conditions, Goals),
        memberchk(Missing-Parts, [allowed-["( ", IsMissing, " ; ", Goals, " )"], excluded-[Goals]])
    ),
    atomics_to_string(Parts, Line).

% Text is Goal0 with Prefix before its name, and the variable Row before its arguments.
format_row_goal(Prefix, Goal0, Text) :-
    Goal0 =.. [Suffix|Arguments],
    Goal1 =.. [Suffix, '$VAR'('Row')|Arguments],
    prefix_functor(Prefix, Goal1, Goal),
    iso_text(Goal, Text).

% Line has the goals that look up Attribute in the row and test the Conditions on it.
format_value_goals(context(Prefix, VariableOf, _), Attribute, Conditions, Line) :-
    attribute_name(Attribute, Name),
    (   Conditions = [_-equal(Encoded)]
    ->  decode_attribute_value(Attribute, Encoded, Value),
        Goals = []
    ;   get_dict(Name, VariableOf, Variable),
        Value = '$VAR'(Variable),
        sort(2, @=<, Conditions, LowerBoundFirst),
        foldl(add_condition_goals(Prefix, Attribute, Value), LowerBoundFirst, Goals, [])
    ),
    format_row_goal(Prefix, has(Name, Value), Lookup),
    maplist(iso_text, Goals, Texts),
    atomic_list_concat([Lookup|Texts], ', ', Line).

% A negated test is preceded by a goal that enumerates the values, so that the rule runs backwards.
add_condition_goals(Prefix, Attribute, Value, Name-Outcome) -->
    (   { memberchk(Outcome, [other(_), set_nonmember(_)]) }
    ->  { prefix_functor(Prefix, value(Name, Value), Generator) },
        [Generator]
    ;   []
    ),
    { outcome_goal(Outcome, Prefix, Attribute, Value, Goal) },
    [Goal].

%!  condition_goal(+Context, +Condition:pair, +Value, -Goal) is det.
%   In the generated file, Goal succeeds if the known Value meets Condition.
condition_goal(context(Prefix, _, Sets), Attribute-Outcome0, Value, Goal) :-
    substitute_value_set(Sets, Attribute, Outcome0, Outcome),
    outcome_goal(Outcome, Prefix, Attribute, Value, Goal).

outcome_goal(equal(Encoded), _, Attribute, Value, Goal) =>
    decode_attribute_value(Attribute, Encoded, Term),
    Goal = (Value = Term).
outcome_goal(set_member(Set), Prefix, _, Value, Goal) =>
    prefix_functor(Prefix, in_set(Value, Set), Goal).
outcome_goal(among(Encoded), Prefix, Attribute, Value, Goal) =>
    maplist(decode_attribute_value(Attribute), Encoded, Terms),
    prefix_functor(Prefix, among(Value, Terms), Goal).
outcome_goal(Outcome, Prefix, Attribute, Value, Goal),
        memberchk(Outcome-Complement, [set_nonmember(X)-set_member(X), other(X)-among(X)]) =>
    outcome_goal(Complement, Prefix, Attribute, Value, Negated),
    Goal = (\+ Negated).
outcome_goal(Outcome, _, Attribute, Value, Goal) =>
    outcome_comparison(Attribute, Outcome, Arithmetic, Encoded),
    decode_attribute_value(Attribute, Encoded, Term),
    normalize_bound(Term, Bound),
    (   number(Bound) -> Operator = Arithmetic ; atom_concat(@, Arithmetic, Operator) ),
    Goal =.. [Operator, Value, Bound].

% ISO orders every float before every integer, so seconds are always floats. An integral float
% becomes an integer, if GNU Prolog's integers can hold it.
normalize_bound(time(H, Min, S), Bound) =>
    Seconds is float(S),
    Bound = time(H, Min, Seconds).
normalize_bound(date_time(Y, M, D, H, Min, S), Bound) =>
    Seconds is float(S),
    Bound = date_time(Y, M, D, H, Min, Seconds).
normalize_bound(Float, Bound), float(Float), abs(Float) < 1.0e18, Float =:= truncate(Float) =>
    Bound is truncate(Float).
normalize_bound(Term, Bound) =>
    Bound = Term.
