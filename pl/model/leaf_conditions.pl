:- module(pydt_leaf_conditions, [list_leaf_conditions/3, simplify_path/2]).
:- set_module(base(pydt_prelude)).
:- use_module('../data/schema').
:- use_module(condition).
:- use_module(path).

/** <module> The conditions of a leaf, as users read them */

% A branch for more categories than this is given as except(Values), by those that it excludes.
max_listed_values(8).

%!  list_leaf_conditions(+Schema, +Outline, -Pairs:list(pair)) is det.
%   Pairs has Conditions-Leaf for each leaf of Outline, from left to right. Those of a rule are its
%   own, so they do not exclude the rows of earlier rules.
list_leaf_conditions(Schema, Outline, Pairs) :-
    (   Outline = first_match(Rules)
    ->  Pairs = Rules
    ;   attributes_by_name(Schema, Attributes),
        empty_path(Path),
        phrase(node_conditions(Outline, Attributes, Path), Pairs)
    ).

node_conditions(leaf(Label, Statistics, Output, Origin), _, Path) -->
    { simplify_path(Path, Ungrouped),
      group_by_attribute(Ungrouped, Conditions) },
    [Conditions-leaf(Label, Statistics, Output, Origin)].
node_conditions(split(Name, _, Branches), Attributes, Path) -->
    foldl(branch_conditions(Name, Attributes, Path), Branches).

branch_conditions(Name, Attributes, Path0, branch(Outcome0, _, Child)) -->
    { get_dict(Name, Attributes, Attribute),
      max_listed_values(MaxCount),
      list_reachable_outcome(Attribute, Path0, MaxCount, Outcome0, Outcome),
      extend_path(Name-Outcome, Path0, Path) },
    node_conditions(Child, Attributes, Path).

% The conditions on one attribute become adjacent, with a lower bound before an upper one.
group_by_attribute(Conditions, Grouped) :-
    pairs_keys(Conditions, Repeated),
    list_to_set(Repeated, Names),
    msort(Conditions, Sorted),
    findall(Name-Outcome, ( member(Name, Names), member(Name-Outcome, Sorted) ), Grouped).

%!  simplify_path(+Path, -Conditions:list(pair)) is det.
%   Conditions are those of Path (path.pl), with except/1 in place of other/1.
simplify_path(Path, Conditions) :-
    path_conditions(Path, PathConditions),
    maplist(simplify_condition, PathConditions, Conditions).

simplify_condition(Name-Outcome0, Name-Outcome) :-
    (   Outcome0 == or_missing(among([]))
    ->  Outcome = is_missing
    ;   map_known_outcome(other_as_except, Outcome0, Outcome)
    ).

other_as_except(Outcome0, Outcome) :-
    (   Outcome0 = other(Values) -> Outcome = except(Values) ; Outcome = Outcome0 ).
