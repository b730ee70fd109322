:- module(pydt_tree_parser, [parse_tree/3]).
:- set_module(base(pydt_prelude)).
:- use_module('../data/schema').
:- use_module('../data/value').
:- use_module('../model/condition').
:- use_module('../model/condition_text').

/** <module> Validation and encoding of a tree that a user wrote

A Location, for errors, is Schema-Path, with the conditions above a node, the nearest first.
*/

%!  parse_tree(+Schema, +Tree, -CountTree) is det.
%   CountTree (node.pl) has the splits and leaves of Tree, a term as for dt_model/3, in the same
%   order. Its weights are unbound, and it has no `other` branch.
%   @error domain_error(tree, InvalidTerm), with a message that names the node.
parse_tree(Schema, Tree, CountTree) :-
    (   acyclic_term(Tree)
    ->  parse_node(Tree, Schema-[], CountTree)
    ;   throw_error(data, type_error(acyclic_term, tree), "the tree is a cyclic term", [])
    ).

parse_node(leaf(Term), Schema-Path, Node) =>
    schema_target(Schema, Target),
    parse_value_groups(Target, Schema-Path, [[Term]], [[Label]]),
    Node = leaf(Label, _).
parse_node(policy(_, Leaf), Location, Node) =>
    parse_node(Leaf, Location, Node).
parse_node(tree(Name, threshold(Term), AtMost, Above), Location, Node) =>
    parse_split_attribute(Name, ordered, Location, Attribute),
    parse_threshold(Attribute, Location, Term, Outcomes),
    parse_branches(Name, Location, Outcomes, [AtMost, Above], Node).
parse_node(tree(Name, missing, Missing, Known), Location, Node) =>
    parse_split_attribute(Name, _, Location, _),
    parse_branches(Name, Location, [is_missing, not_missing], [Missing, Known], Node).
parse_node(tree(Name, Branches), Location, Node) =>
    parse_branch_pairs(Branches, Location, Terms, Subtrees),
    maplist(singleton_list, Terms, TermGroups),
    parse_nominal_split(Name, TermGroups, Subtrees, Location, Node).
parse_node(tree(Name, groups, Branches), Location, Node) =>
    parse_branch_pairs(Branches, Location, TermGroups, Subtrees),
    parse_nominal_split(Name, TermGroups, Subtrees, Location, Node).
parse_node(Term, Location, _) =>
    throw_tree_error(Location, Term, "is not leaf(Class), tree(Attribute, Branches) or \c
                                      tree(Attribute, threshold(T), AtMost, Above)", []).

singleton_list(Term, [Term]).

parse_branches(Name, Location, Outcomes0, Subtrees0, node(Name, _, Branches)) :-
    maplist(unwrap_subtree, Outcomes0, Subtrees0, Outcomes, Subtrees),
    (   ( include(takes_missing, Outcomes, [_, _|_]) ; memberchk(or_missing(is_missing), Outcomes) )
    ->  throw_tree_error(Location, Name, "has two branches for a missing value", [])
    ;   maplist(parse_branch(Name, Location), Outcomes, Subtrees, Branches)
    ).

unwrap_subtree(Outcome0, Subtree0, Outcome, Subtree) :-
    (   subsumes_term(or_missing(_), Subtree0)
    ->  Subtree0-Outcome = or_missing(Subtree)-or_missing(Outcome0)
    ;   Subtree-Outcome = Subtree0-Outcome0
    ).

parse_branch(Name, Schema-Path, Outcome, Subtree, Outcome-Node) :-
    parse_node(Subtree, Schema-[Name-Outcome|Path], Node).

% Attribute has this Name. Throws unless it exists and is of this Kind: `ordered` or `nominal`.
parse_split_attribute(Name, Kind, Location, Attribute) :-
    Location = Schema-_,
    schema_attributes(Schema, Attributes),
    (   atom(Name), member(Attribute, Attributes), attribute_name(Attribute, Name)
    ->  (   attribute_values(Attribute, _), \+ is_ordinal(Attribute)
        ->  ActualKind-Hint = nominal-"give it a branch for each value"
        ;   ActualKind-Hint = ordered-"give it a threshold, or declare it nominal"
        ),
        (   ActualKind = Kind
        ->  true
        ;   throw_tree_error(Location, Name, "is ~w: ~s", [ActualKind, Hint])
        )
    ;   maplist(attribute_name, Attributes, Names),
        abbreviate_list(Names, NamesText),
        throw_tree_error(Location, Name, "is not an attribute; there are: ~w", [NamesText])
    ).

parse_threshold(Attribute, Location, Term, [AtMost, Above]) :-
    Attribute = attribute(Name, Type, Domain, _),
    (   Domain = values(Values)
    ->  (   encode_value(Type, Term, Value), ordinal_outcomes(Attribute, Value, AtMost, Above)
        ->  true
        ;   format_values(Attribute, Values, ValuesText),
            throw_tree_error(Location, Term, "cannot be a threshold for ~q, which needs one of \c
                                              its values other than the last: ~w",
                             [Name, ValuesText])
        )
    ;   encode_value(Type, Term, Value),
        is_attribute(attribute(Name, Type, range(Value, Value), []))
    ->  AtMost-Above = at_most(Value)-above(Value)
    ;   ( memberchk(Type, [integer, real]) -> Expected = number ; Expected = Type ),
        throw_tree_error(Location, Term, "cannot be a threshold for ~q, which needs a ~w",
                         [Name, Expected])
    ).

parse_branch_pairs(Branches, Location, Keys, Subtrees) :-
    (   is_list(Branches), \+ ( member(Branch, Branches), \+ subsumes_term(_-_, Branch) )
    ->  pairs_keys_values(Branches, Keys, Subtrees)
    ;   throw_tree_error(Location, Branches, "is not a list of Value-Subtree pairs", [])
    ).

parse_nominal_split(Name, TermGroups, Subtrees, Location, Node) :-
    parse_split_attribute(Name, nominal, Location, Attribute),
    parse_value_groups(Attribute, Location, TermGroups, Groups),
    append(Groups, Values),
    must_list_each_value_once(Attribute, Location, Values),
    maplist(values_outcome, Groups, Outcomes),
    parse_branches(Name, Location, Outcomes, Subtrees, Node).

% Groups has the encoded values of Attribute for each list of terms in TermGroups.
parse_value_groups(Attribute, Location, TermGroups, Groups) :-
    attribute_values(Attribute, Declared),
    outcome_filter(among(Declared), IsDeclared),
    maplist(parse_value_group(Attribute-IsDeclared, Location), TermGroups, Groups).

parse_value_group(Domain, Location, Terms, Values) :-
    (   is_list(Terms), Terms \== []
    ->  maplist(parse_value(Domain, Location), Terms, Values)
    ;   throw_tree_error(Location, Terms, "is not a list of values", [])
    ).

parse_value(Attribute-IsDeclared, Location, Term, Value) :-
    Attribute = attribute(Name, Type, values(Declared), _),
    (   encode_value(Type, Term, Value), call(IsDeclared, Value)
    ->  true
    ;   format_values(Attribute, Declared, Text),
        throw_tree_error(Location, Term, "is not a value of ~q; there are: ~w", [Name, Text])
    ).

must_list_each_value_once(Attribute, Location, Values) :-
    Attribute = attribute(Name, _, values(Declared), _),
    msort(Values, Sorted),
    (   nextto(Duplicate, Duplicate, Sorted)
    ->  display_value(Attribute, Duplicate, Text),
        throw_tree_error(Location, Name, "has two branches for ~s", [Text])
    ;   subtract_values(Declared, Values, Unlisted), Unlisted \== []
    ->  format_values(Attribute, Unlisted, Text),
        throw_tree_error(Location, Name, "has no branch for ~w", [Text])
    ;   Values == []
    ->  throw_tree_error(Location, Name, "has no values to test", [])
    ;   true
    ).

format_values(Attribute, Values, Text) :-
    maplist(display_value(Attribute), Values, Texts),
    abbreviate_list(Texts, Text).

% The message names the Location and the invalid Term, followed by Format with its Arguments.
throw_tree_error(Schema-Path, Term, Format, Arguments) :-
    (   Path == []
    ->  Where = "at the root of the tree"
    ;   reverse(Path, Conditions),
        conditions_text(Schema, Conditions, Text),
        string_concat("in the tree, under ", Text, Where)
    ),
    format(string(Problem), Format, Arguments),
    throw_error(data, domain_error(tree, Term), "~s: ~W ~s",
                [Where, Term, [quoted(true), max_depth(6), spacing(next_argument)], Problem]).
