:- module(pydt_leaf_merging, [merge_leaves/4, group_branches_by_label/3]).
:- set_module(base(pydt_prelude)).
:- set_prolog_flag(optimise, true).
:- use_module('../data/schema').
:- use_module('../model/condition', [known_outcome/2, outcome_values/2, takes_missing/1]).
:- use_module('../model/distribution', [add_scaled_vector/4]).
:- use_module('../model/node', [has_weight/1]).
:- use_module(leaf_labelling).

/** <module> Merging of sibling leaves that have the same label

Pruning often leaves several branches of a split as leaves with one label. Merging them changes no
predicted label, even where the tested value is missing, since their votes have the same sum.
*/

%!  merge_leaves(+Schema, +Settings:dict, +CountTree0, -CountTree) is det.
%   CountTree has one branch for the non-empty leaves of each label at a split. A split that this
%   would leave with one branch becomes a leaf if `collapse` is set and it is not a forced root, and
%   is otherwise unchanged.
merge_leaves(Schema, Settings, Tree0, Tree) :-
    schema_attributes(Schema, Attributes),
    convlist(nominal_attribute_codes, Attributes, Pairs),
    dict_pairs(CodesByName, codes, Pairs),
    create_labeller(Schema, Settings, Labeller),
    _{collapse: Collapse, root: Root} :< Settings,
    (   Root == none -> CollapseRoot = Collapse ; CollapseRoot = false ),
    merge_subtree(Tree0, CollapseRoot, Labeller, CodesByName-Collapse, Tree).

nominal_attribute_codes(attribute(Name, _, values(Values), _), Name-Codes) :-
    value_codes(Values, Codes).

merge_subtree(leaf(Label, Weights), _, Labeller, _, Leaf) :-
    (   has_weight(leaf(Label, Weights))
    ->  label_leaf(Labeller, Weights, Leaf)
    ;   Leaf = leaf(Label, Weights)
    ).
merge_subtree(node(Name, Weights, Branches0), Collapse, Labeller, Context, Tree) :-
    extend_labeller(Labeller, Weights, ChildLabeller),
    maplist(merge_branch_subtree(ChildLabeller, Context), Branches0, Branches1),
    pairs_values(Branches1, Subtrees),
    (   has_single_label(Subtrees)
    ->  (   Collapse == true
        ->  label_leaf(Labeller, Weights, Tree)
        ;   Tree = node(Name, Weights, Branches1)
        )
    ;   Subtrees = [_, _, _|_]
    ->  Context = CodesByName-_,
        get_dict(Name, CodesByName, Codes),
        group_branches_by_label(Subtrees, Branches1, Groups),
        foldl(merge_branch_group(Codes), Groups, [], Indexed),
        keysort(Indexed, Sorted),
        pairs_values(Sorted, Branches),
        Tree = node(Name, Weights, Branches)
    ;   Tree = node(Name, Weights, Branches1)
    ).

merge_branch_subtree(Labeller, CodesByName-Collapse, Outcome-Tree0, Outcome-Tree) :-
    merge_subtree(Tree0, Collapse, Labeller, CodesByName-Collapse, Tree).

% Those of the Subtrees that have rows are all leaves, with one label.
has_single_label(Subtrees) :-
    include(has_weight, Subtrees, Reached),
    maplist(has_label(_), Reached).

has_label(Label, leaf(Label, _)).

%!  group_branches_by_label(+Subtrees:list, +Items:list, -Groups:list(pair)) is det.
%   Groups has label(Label)-Members for the sibling Subtrees that are non-empty leaves with Label,
%   and unmerged-Members for the rest. Members has Index-Item for the corresponding Items, in order.
group_branches_by_label(Subtrees, Items, Groups) :-
    foldl(key_by_label, Subtrees, Items, Keyed, 0, _),
    keysort(Keyed, Sorted),
    group_pairs_by_key(Sorted, Groups).

key_by_label(Subtree, Item, Key-(Index-Item), Index, NextIndex) :-
    NextIndex is Index + 1,
    (   Subtree = leaf(Label, _), has_weight(Subtree) -> Key = label(Label) ; Key = unmerged ).

% Adds Index-Branch for a group's merged leaf, or for each of its members if they stay apart. A leaf
% that includes the branch for `other` values stays last, and needs no list of values.
merge_branch_group(Codes, Key-Members, Indexed0, Indexed) :-
    (   Key = label(Label), pairs_values(Members, Branches), Branches = [_-leaf(_, First)|Others],
        Others \== []
    ->  foldl(add_leaf_weights, Others, First, Weights),
        pairs_keys(Branches, Outcomes),
        (   member(Index-(Last-_), Members), known_outcome(Last, other)
        ->  Known = other
        ;   Members = [Index-_|_],
            merge_outcomes(Codes, Outcomes, Known)
        ),
        (   include(takes_missing, Outcomes, []) -> Outcome = Known ; Outcome = or_missing(Known) ),
        Indexed = [Index-(Outcome-leaf(Label, Weights))|Indexed0]
    ;   append(Members, Indexed0, Indexed)
    ).

% Values are those of all the Outcomes, in the attribute's declared order.
merge_outcomes(Codes, Outcomes, among(Values)) :-
    maplist(known_outcome, Outcomes, Known),
    maplist(outcome_values, Known, Lists),
    append(Lists, Unsorted),
    map_list_to_pairs(value_code(Codes), Unsorted, Coded),
    keysort(Coded, Sorted),
    pairs_values(Sorted, Values).

add_leaf_weights(_-leaf(_, Added), Weights0, Weights) :-
    add_scaled_vector(Added, 1, Weights0, Weights).
