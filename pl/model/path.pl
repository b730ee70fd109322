:- module(pydt_path,
          [empty_path/1, extend_path/3, path_conditions/2, list_reachable_outcome/5, leaf_paths/3]).
:- set_module(base(pydt_prelude)).
:- use_module('../data/schema').
:- use_module(condition).

/** <module> The conjunction of the conditions from the root of a tree to a node

    path(Conditions, Domains)
    domain(Values, Count, Filters)

Domains has the categories that can reach the node, for each nominal attribute on the path: those
of Values, or of `all`, that pass the Filters, which exclude Count of them. Many nodes may be below
one long list of values, so each list is indexed once and later ones are looked up in it.
*/

%!  empty_path(-Path) is det.
empty_path(path([], domains{})).

%!  path_conditions(+Path, -Conditions:list(pair)) is det.
%   Conditions has only the tightest bounds, in the order in which Path first tests each.
path_conditions(path(Conditions, _), Conditions).

%!  extend_path(+Condition:pair, +Path0, -Path) is det.
extend_path(Name-Outcome, path(Conditions0, Domains0), path(Conditions, Domains)) :-
    known_outcome(Outcome, Known),
    (   outcome_values(Known, Listed)
    ->  attribute_domain(Domains0, Name, domain(_, _, Filters)),
        include(passes_filters(Filters), Listed, Values),
        values_outcome(Values, Tightest),
        (   takes_missing(Outcome) -> Added = or_missing(Tightest) ; Added = Tightest ),
        conjoin_condition(replace_conditions, Name-Added, Conditions0, Conditions),
        outcome_filter(Tightest, Filter),
        put_dict(Name, Domains0, domain(Values, 0, [Filter]), Domains)
    ;   Known = other(Excluded)
    ->  conjoin_condition(append_condition, Name-Outcome, Conditions0, Conditions),
        exclude_from_domain(Domains0, Name, Excluded, Domain),
        put_dict(Name, Domains0, Domain, Domains)
    ;   intersect_conditions(Name-Outcome, Conditions0, Conditions),
        Domains = Domains0
    ).

append_condition(Condition, Conditions0, Conditions) :-
    append(Conditions0, [Condition], Conditions).

attribute_domain(Domains, Name, Domain) :-
    (   get_dict(Name, Domains, Restricted) -> Domain = Restricted ; Domain = domain(all, 0, []) ).

exclude_from_domain(Domains, Name, Excluded, domain(Values, Count, [\+ Filter|Filters])) :-
    attribute_domain(Domains, Name, domain(Values, Count0, Filters)),
    length(Excluded, ExcludedCount),
    Count is Count0 + ExcludedCount,
    outcome_filter(among(Excluded), Filter).

passes_filters([], _).
passes_filters([Filter|Filters], Value) :-
    (   Filter = (\+ IsExcluded) -> \+ call(IsExcluded, Value) ; call(Filter, Value) ),
    passes_filters(Filters, Value).

%!  list_reachable_outcome(+Attribute, +Path, +MaxCount:number, +Outcome0, -Outcome) is det.
%   If Outcome0 is other/1 and at most MaxCount of its values can follow Path, Outcome lists those.
%   With more it is Outcome0, so that all paths together are no larger than the tree. A group of
%   unordered values loses those that cannot follow Path.
list_reachable_outcome(Attribute, path(_, Domains), MaxCount, Outcome0, Outcome) :-
    map_known_outcome(list_reachable_values(Attribute, Domains, MaxCount), Outcome0, Outcome).

list_reachable_values(Attribute, Domains, MaxCount, Outcome0, Outcome) :-
    (   Outcome0 = other(Excluded),
        attribute_name(Attribute, Name),
        exclude_from_domain(Domains, Name, Excluded, domain(Listed, ExcludedCount, Filters)),
        (   Listed == all -> attribute_values(Attribute, Values) ; Values = Listed ),
        length(Values, Count),
        Count - ExcludedCount =< MaxCount
    ->  include(passes_filters(Filters), Values, Reachable),
        values_outcome(Reachable, Outcome)
    ;   Outcome0 = among(Values), \+ is_ordinal(Attribute)
    ->  attribute_name(Attribute, Name),
        attribute_domain(Domains, Name, domain(_, _, Filters)),
        include(passes_filters(Filters), Values, Reachable),
        (   Reachable == Values -> Outcome = Outcome0 ; values_outcome(Reachable, Outcome) )
    ;   Outcome = Outcome0
    ).

%!  leaf_paths(+Schema, +CountTree, -Paths:list(pair)) is det.
%   Paths has Conditions-Leaf for each leaf, from left to right. Every condition lists its values.
leaf_paths(Schema, CountTree, Paths) :-
    attributes_by_name(Schema, Attributes),
    phrase(node_paths(CountTree, Attributes, []), Paths).

node_paths(leaf(Label, Weights), _, Conditions) -->
    [Conditions-leaf(Label, Weights)].
node_paths(node(Name, _, Branches), Attributes, Conditions) -->
    foldl(branch_paths(Name-Branches, Attributes, Conditions), Branches).

branch_paths(Name-Branches, Attributes, Conditions0, Outcome0-Child) -->
    { get_dict(Name, Attributes, Attribute),
      close_outcome(Branches, Outcome0, Closed),
      list_outcome(Attribute, Closed, Outcome),
      intersect_conditions(Name-Outcome, Conditions0, Conditions) },
    node_paths(Child, Attributes, Conditions).
