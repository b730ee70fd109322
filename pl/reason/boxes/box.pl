:- module(pydt_box,
          [ must_support_proofs/1, model_box/2, schema_box/2, restrict_box/3, box_admits/2,
            reset_attribute/3, restrict_default/3, restrict_defaults/3, simplify_box/2,
            restrict_to_seen/2, box_set/3, box_attribute/4, box_parts/3, restricted_names/2,
            box_conditions/2, merge_boxes/4, implies_condition/2, reach_model_leaf/4,
            reach_model_leaf/5
          ]).
:- set_module(base(pydt_prelude)).
:- set_prolog_flag(optimise, true).
:- use_module('../../data/schema').
:- use_module('../../model/model').
:- use_module(intervals, [has_only_markers/2]).
:- use_module(value_sets).

/** <module> A box of inputs: the Cartesian product of a value set for each attribute

The inputs that reach a leaf make up a box, and every proof asks whether some boxes overlap.

    box(Defaults, Sets)

Both are dicts by attribute name. Sets has the attributes that a condition Name-Outcome has
restricted. Defaults has default(Index, Attribute, Encoding, Set) for all, as in value_sets.pl.
*/

:- meta_predicate
    reach_model_leaf(+, 3, +, ?, -),
    restrict_defaults(2, +, -).

%!  must_support_proofs(+Model) is det.
%   Throws unless Model tests only columns, and combines components and treats missing values in
%   ways that proofs handle.
must_support_proofs(Model) :-
    must_support(Model, flat, "a proof"),
    (   model_has(Model, ensemble) -> true ; must_support(Model, single_component, "a proof") ),
    model_missing_strategy(Model, _).

%!  model_box(+Model, -Box) is det.
%   Box has every input that Model accepts, including missing values and unseen categories.
model_box(Model, Box) :-
    must_support_proofs(Model),
    model_schema(Model, Schema),
    schema_box(Schema, Box).

%!  schema_box(+Schema, -Box) is det.
schema_box(Schema, box(Defaults, sets{})) :-
    schema_attributes(Schema, Attributes),
    foldl(create_default, Attributes, Pairs, 1, _),
    dict_pairs(Defaults, defaults, Pairs).

% Pairs the name of the attribute at Index with its entry in Defaults, whose set has every value.
create_default(Attribute, Name-default(Index, Attribute, Encoding, FullSet), Index, Next) :-
    attribute_name(Attribute, Name),
    attribute_full_set(Attribute, Encoding, FullSet),
    Next is Index + 1.

%!  restrict_box(+Condition:pair, +Box0, -Box) is semidet.
%   Box is the subset of Box0 that meets Condition. Fails if that is empty.
restrict_box(Name-Outcome, box(Defaults, Sets0), box(Defaults, Sets)) :-
    get_dict(Name, Defaults, Default),
    Default = default(_, Attribute, Encoding, DefaultSet),
    (   get_dict(Name, Sets0, Restricted) -> Set0 = Restricted ; Set0 = DefaultSet ),
    intersect_set(Set0, Encoding, Outcome, Set1),
    (   Set1 == Restricted              % unbound if Sets0 does not have Name
    ->  Sets = Sets0
    ;   has_missing_markers(Attribute)
    ->  drop_marker_interval(Set1, Attribute, Set),
        put_dict(Name, Sets0, Set, Sets)
    ;   put_dict(Name, Sets0, Set1, Sets)
    ).

% An interval that has only markers of a missing value has no known value, and counts as empty.
drop_marker_interval(or_missing(Interval), Attribute, Set), has_only_markers(Attribute, Interval) =>
    Set = missing.
drop_marker_interval(Set0, Attribute, Set) =>
    \+ has_only_markers(Attribute, Set0),
    Set = Set0.

%!  box_admits(+Box, +Condition:pair) is semidet.
%   Some input of Box meets Condition.
box_admits(Box, Condition) :-
    \+ \+ restrict_box(Condition, Box, _).

%!  implies_condition(+Box, +Condition:pair) is semidet.
%   Every input of Box meets Condition.
implies_condition(Box, Name-Outcome) :-
    \+ box_admits(Box, Name-not(Outcome)).

%!  reach_model_leaf(+Root, +Box0, ?Leaf, -Box) is nondet.
%!  reach_model_leaf(+Root, :Restrict, +State0, ?Leaf, -State) is nondet.
%   Box has the inputs of Box0 that reach Leaf, in the tree Root of a model, without a vote.
%   Restrict, as in pl/model/regions.pl, takes the place of restrict_box/3.
reach_model_leaf(Root, Box0, Leaf, Box) :-
    reach_model_leaf(Root, restrict_box, Box0, Leaf, Box).

reach_model_leaf(Node, Restrict, State0, Leaf, State) :-
    (   Node = split(Name, _, Branches)
    ->  member(branch(Outcome, _, Child), Branches),
        call(Restrict, Name-Outcome, State0, State1),
        reach_model_leaf(Child, Restrict, State1, Leaf, State)
    ;   Leaf-State = Node-State0
    ).

%!  reset_attribute(+Name, +Box0, -Box) is det.
%   Box is Box0 without the restrictions that restrict_box/3 has put on the attribute Name.
reset_attribute(Name, box(Defaults, Sets0), box(Defaults, Sets)) :-
    (   del_dict(Name, Sets0, _, Others) -> Sets = Others ; Sets = Sets0 ).

%!  restrict_default(+Condition:pair, +Box0, -Box) is semidet.
%   As restrict_box/3, but reset_attribute/3 does not undo it, and restricted_names/2 ignores it.
restrict_default(Name-Outcome, box(Defaults0, Sets), Box) :-
    get_dict(Name, Defaults0, Default0),
    intersect_default(Outcome, Default0, Default),
    put_dict(Name, Defaults0, Default, Defaults),
    Box1 = box(Defaults, Sets),
    (   get_dict(Name, Sets, _) -> restrict_box(Name-Outcome, Box1, Box) ; Box = Box1 ).

intersect_default(Outcome, default(Index, Attribute, Encoding, Set0),
                  default(Index, Attribute, Encoding, Set)) :-
    intersect_set(Set0, Encoding, Outcome, Set).

%!  restrict_defaults(:GetOutcome, +Box0, -Box) is det.
%   Intersects each attribute's default set with the Outcome of call(GetOutcome, Name, Outcome),
%   unless that would leave it empty. The sets that restrict_box/3 has restricted do not change.
restrict_defaults(GetOutcome, box(Defaults0, Sets), box(Defaults, Sets)) :-
    dict_pairs(Defaults0, Tag, Pairs0),
    maplist(intersect_unless_empty(GetOutcome), Pairs0, Pairs),
    dict_pairs(Defaults, Tag, Pairs).

intersect_unless_empty(GetOutcome, Name-Default0, Name-Default) :-
    call(GetOutcome, Name, Outcome),
    (   intersect_default(Outcome, Default0, Default) -> true ; Default = Default0 ).

%!  restrict_to_seen(+Box0, -Box) is det.
%   Box has no missing value or unseen category in the default set of any attribute, unless that set
%   has nothing else. simplify_box/2 does the same for the restricted sets.
restrict_to_seen(Box0, Box) :-
    restrict_defaults(constant_outcome(seen), Box0, Box).

constant_outcome(Outcome, _Name, Outcome).

%!  simplify_box(+Box0, -Box) is det.
%   In Box, each restricted attribute has only its seen values or, if it has none, its missing value
%   or, failing that, its unseen categories.
simplify_box(Box0, Box) :-
    restricted_names(Box0, Names),
    foldl(simplify_attribute_set, Names, Box0, Box).

simplify_attribute_set(Name, Box0, Box) :-
    once(( member(Outcome, [seen, missing, known]), restrict_box(Name-Outcome, Box0, Box) )).

%!  box_set(+Box, +Name, -Set) is det.
%   Set has the values of the attribute Name in Box.
box_set(box(Defaults, Sets), Name, Set) :-
    (   get_dict(Name, Sets, Restricted)
    ->  Set = Restricted
    ;   get_dict(Name, Defaults, default(_, _, _, Set))
    ).

%!  box_attribute(+Box, +Name, -Attribute, -Encoding) is det.
box_attribute(box(Defaults, _), Name, Attribute, Encoding) :-
    get_dict(Name, Defaults, default(_, Attribute, Encoding, _)).

%!  box_parts(?Box, ?DefaultBox, ?Sets:dict) is det.
%   Box is DefaultBox with the restricted Sets. Keeping only Sets saves findall/3 from copying the
%   schema with each box.
box_parts(box(Defaults, Sets), box(Defaults, sets{}), Sets).

%!  restricted_names(+Box, -Names:list) is det.
%   Names are the attributes that restrict_box/3 has restricted, in schema order.
restricted_names(box(Defaults, Sets), Names) :-
    findall(Index-Name,
            ( get_dict(Name, Sets, _), get_dict(Name, Defaults, default(Index, _, _, _)) ),
            Pairs),
    keysort(Pairs, Sorted),
    pairs_values(Sorted, Names).

%!  box_conditions(+Box, -Conditions:list(pair)) is det.
%   Conditions describes the restricted sets of Box, in schema order.
box_conditions(Box, Conditions) :-
    restricted_names(Box, Names),
    foldl(add_attribute_conditions(Box), Names, Conditions, []).

add_attribute_conditions(Box, Name, Conditions, Tail) :-
    box_set(Box, Name, Set),
    box_attribute(Box, Name, Attribute, Encoding),
    set_outcomes(Set, Encoding, Attribute, Outcomes),
    findall(Name-Outcome, member(Outcome, Outcomes), Conditions, Tail).

%!  merge_boxes(+First, +Second, -Union, -ResetNames:list) is semidet.
%   Union is that of two adjacent boxes that differ in one attribute. If it has that attribute's
%   whole default set, it no longer restricts the attribute, and ResetNames has the name.
merge_boxes(box(Defaults, First), box(_, Second), box(Defaults, Sets), ResetNames) :-
    once(( get_dict(Name, First, FirstSet), get_dict(Name, Second, SecondSet),
           FirstSet \== SecondSet )),
    del_dict(Name, First, _, Others),
    del_dict(Name, Second, _, Others),
    merge_sets(FirstSet, SecondSet, Set),
    (   get_dict(Name, Defaults, default(_, _, _, Set))
    ->  Sets = Others, ResetNames = [Name]
    ;   put_dict(Name, Others, Set, Sets), ResetNames = []
    ).
