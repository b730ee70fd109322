:- module(pydt_c45_clauses, [tree_clauses/4, write_tree_clauses/3]).
:- set_module(base(pydt_prelude)).
:- use_module('../data/schema').
:- use_module('../data/value').
:- use_module('../export/iso_syntax').
:- use_module('../model/path').
:- use_module('../train/tree_parser').

/** <module> Converting a tree to clauses that have an argument for each attribute

    hire(_, ok, _, yes).
    f(X, b) :- X =< 6, X > 3.

A nominal condition is a constant in the head, so the clauses also enumerate the inputs of a class.
*/

%!  tree_clauses(+Schema, +Tree, +Functor:atom, -Clauses:list) is det.
%   Clauses has a clause of Functor for each leaf of the plain Tree, left to right.
tree_clauses(Schema, Tree, Functor, Clauses) :-
    tree_rules(Schema, Tree, Functor, Rules),
    maplist(rule_clause, Rules, Clauses).

rule_clause(Head-Goals, Clause) :-
    (   Goals == [] -> Clause = Head ; comma_list(Body, Goals), Clause = (Head :- Body) ).

% Rules has Head-Goals for each leaf of the plain Tree.
tree_rules(Schema, Tree, Functor, Rules) :-
    parse_tree(Schema, Tree, ParsedTree),
    leaf_paths(Schema, ParsedTree, Paths),
    maplist(path_rule(Schema, Functor), Paths, Rules).

path_rule(schema(Attributes, Target), Functor, Conditions-leaf(Label, _), Head-Goals) :-
    foldl(attribute_goals(Conditions), Attributes, Values, Goals, []),
    decode_attribute_value(Target, Label, Class),
    append(Values, [Class], Arguments),
    Head =.. [Functor|Arguments].

% Binds the head argument Value if the Conditions fix Attribute, or else emits goals that test it.
attribute_goals(Conditions, Attribute, Value) -->
    { attribute_name(Attribute, Name) },
    (   { memberchk(Name-equal(Encoded), Conditions) }
    ->  { decode_attribute_value(Attribute, Encoded, Value) }
    ;   { memberchk(Name-among(Values), Conditions) }
    ->  { maplist(unification_goal(Attribute, Value), Values, Disjuncts),
          ( Disjuncts == [] -> Goal = fail ; semicolon_list(Goal, Disjuncts) ) },
        [Goal]
    ;   threshold_goal(at_most, Conditions, Attribute, Value),
        threshold_goal(above, Conditions, Attribute, Value)
    ).

unification_goal(Attribute, Value, Encoded, Value = Term) :-
    decode_attribute_value(Attribute, Encoded, Term).

% Emits the comparison of Value if the Conditions bound Attribute on Side, `at_most` or `above`.
threshold_goal(Side, Conditions, Attribute, Value) -->
    (   { attribute_name(Attribute, Name),
          Outcome =.. [Side, Encoded],
          memberchk(Name-Outcome, Conditions) }
    ->  { decode_attribute_value(Attribute, Encoded, Threshold),
          % The standard order of terms is chronological for dates and times.
          memberchk(Side-Arithmetic/Standard, [at_most-(=<)/(@=<), above-(>)/(@>)]),
          ( number(Threshold) -> Operator = Arithmetic ; Operator = Standard ),
          Goal =.. [Operator, Value, Threshold] },
        [Goal]
    ;   []
    ).

%!  write_tree_clauses(+Schema, +Tree, +Functor:atom) is det.
%   Writes a comment that names the arguments, then each of tree_clauses/4 on a line, in ISO syntax.
write_tree_clauses(Schema, Tree, Functor) :-
    Schema = schema(Attributes, Target),
    append(Attributes, [Target], Columns),
    maplist(attribute_name, Columns, Names),
    length(Names, Arity),
    must_be_predicate_name(Functor, Arity),
    tree_rules(Schema, Tree, Functor, Rules),
    variable_names(Names, [], Variables),
    write_encoding(Rules),
    atomic_list_concat(Variables, ', ', Arguments),
    format("% ~w(~w)~n", [Functor, Arguments]),
    maplist(write_rule(Variables), Rules).

% Writes one clause, naming each head variable by the corresponding one of Variables, or `_`.
write_rule(Variables, Head-Goals) :-
    term_singletons(Head-Goals, Singletons),
    maplist(=('$VAR'('_')), Singletons),
    Head =.. [_|Arguments],
    maplist(name_variable, Arguments, Variables),
    maplist(iso_text, [Head|Goals], [HeadText|GoalTexts]),
    (   Goals == []
    ->  format("~w.~n", [HeadText])
    ;   atomic_list_concat(GoalTexts, ', ', Body),
        format("~w :- ~w.~n", [HeadText, Body])
    ).

name_variable(Argument, Name) :-
    (   var(Argument) -> Argument = '$VAR'(Name) ; true ).
