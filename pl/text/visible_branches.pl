:- module(pydt_visible_branches, [visible_outline/2, visible_outline/3, name_complement/2]).
:- set_module(base(pydt_prelude)).
:- use_module('../data/schema').
:- use_module('../model/model').
:- use_module('../model/path').

/** <module> The branches that a printed or drawn model shows

Below a group of values, a second split on the same attribute has a branch for other values, most or
all of which the first split has excluded.

With the strategy `branch`, every split has a branch for missing values. It is marked "or missing"
only where that tells the reader something. The legend (legend.pl) gives the rule for the others.
*/

max_listed_values(3).
max_complement_values(8).       % a longer list is not repeated on the second branch of a split

%!  visible_outline(+Model, -Outline) is det.
%   As model_outline/2, but an other/1 branch lists its values if few can reach it, and is omitted
%   if neither a value nor a fraction of a missing one can. An or_missing/1 is dropped where no
%   missing value can reach the split, or where it is implied: training had no missing value of the
%   attribute, no policy tests for one, and the branch is the largest. Fractions are unchanged.
visible_outline(Model, Outline) :-
    model_outline(Model, Root),
    visible_outline(Model, Root, Outline).

%!  visible_outline(+Model, +Root, -Outline) is det.
%   As visible_outline/2, for the Root of any one of Model's components.
visible_outline(Model, Root, Outline) :-
    model_schema(Model, Schema),
    attributes_by_name(Schema, Attributes),
    findall(Name, shows_missing_branch(Model, Root, Name), Names),
    sort(Names, Incomplete),
    empty_path(Path),
    visible_node(Root, Attributes-Incomplete, Path-[], Outline).

%!  name_complement(+Branches0:list, -Branches:list) is det.
%   The second of two branches reads "not in {a, b}", since the first may be many lines above it.
name_complement(Branches0, Branches) :-
    (   Branches0 = [First, branch(Outcome0, Fraction, Child)],
        map_known_outcome(list_excluded_values, Outcome0, Outcome)
    ->  Branches = [First, branch(Outcome, Fraction, Child)]
    ;   Branches = Branches0
    ).

list_excluded_values(other(Values), except(Values)) :-
    length(Values, Count),
    max_complement_values(MaxCount),
    Count =< MaxCount.

shows_missing_branch(Model, _, Name) :-
    model_metadata(Model, Metadata),
    memberchk(incomplete(Names), Metadata),
    is_list(Names),                             % a file may be corrupt
    member(Name, Names).
shows_missing_branch(Model, Root, Name) :-      % a reader must see how a missing value gets there
    model_policy(Model, _),
    sub_node(split(Name, _, [branch(is_missing, _, _)|_]), Root).

% Known has the attributes whose value cannot be missing at the node.
visible_node(split(Name, Weights, Branches0), Context, Path-Known, Node) =>
    Context = Attributes-Incomplete,
    get_dict(Name, Attributes, Attribute),
    (   select(branch(or_missing(Outcome), Fraction, Child), Branches0,
               branch(Outcome, Fraction, Child), Unmarked),
        (   memberchk(Name, Known)
        ;   \+ memberchk(Name, Incomplete), is_largest_child(Child, Branches0)
        )
    ->  Branches1 = Unmarked
    ;   Branches1 = Branches0
    ),
    convlist(visible_branch(Attribute, Context, Path-Known), Branches1, Branches),
    Node = split(Name, Weights, Branches).
visible_node(Node0, _, _, Node) =>
    Node = Node0.

% No other child has as much weight as Child.
is_largest_child(Child, Branches) :-
    node_weight(Child, Weight),
    aggregate_all(count,
                  ( member(branch(_, _, Sibling), Branches),
                    node_weight(Sibling, SiblingWeight), SiblingWeight >= Weight ),
                  1).

visible_branch(Attribute, Context, Path0-Known0, branch(Outcome0, Fraction, Child0),
               branch(Outcome, Fraction, Child)) :-
    max_listed_values(MaxCount),
    list_reachable_outcome(Attribute, Path0, MaxCount, Outcome0, Listed),
    (   Listed == among([]) -> Fraction > 0, Outcome = Outcome0
    ;   Listed == or_missing(among([])) -> Outcome = is_missing
    ;   Outcome = Listed
    ),
    attribute_name(Attribute, Name),
    (   Child0 = split(_, _, _), attribute_values(Attribute, _)
    ->  extend_path(Name-Outcome, Path0, Path)
    ;   Path = Path0
    ),
    (   Fraction =:= 0, \+ memberchk(Name, Known0) -> Known = [Name|Known0] ; Known = Known0 ),
    visible_node(Child0, Context, Path-Known, Child).
