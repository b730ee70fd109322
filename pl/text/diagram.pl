:- module(pydt_diagram, [diagram_root/3, diagram_nodes/5, list_branch_conditions/3]).
:- set_module(base(pydt_prelude)).
:- use_module('../util/text_format').
:- use_module('../data/schema').
:- use_module('../model/condition_text').
:- use_module('../model/model').
:- use_module(diagram_edges).
:- use_module(diagram_labels).
:- use_module(policy_marks).
:- use_module(visible_branches).

/** <module> A tree or a rule list as the nodes of a diagram

Each node is a dict, and they come in preorder. Its keys are:

| depth      | 0 for the root                                                                  |
| edge       | the text on the edge into it; Brief-Full if a list of values is abbreviated     |
| conditions | the printed model's text for each branch of that edge; [] for a rule            |
| layout     | `centered` if it and its siblings are centered on their parent; `sequential` if |
|            | they are read in order, so are listed downwards from it, with wide edge texts   |
| label      | what it shows (diagram_labels.pl)                                               |
| mark       | the policy_mark_text/2 of a leaf, or ""                                         |
| ids        | its leaf ids. Sibling leaves can share a node (diagram_edges.pl)                |
| size       | how many of those leaves count towards model_size/2                             |
| fraction   | the fraction of one given row that reaches it                                   |

A diagram omits and regroups branches, so each leaf is first wrapped with its id and size. As in
any node, the second argument has the training statistics:

    numbered(Leaf, Statistics, Id-Size)
*/

%!  diagram_root(+Model, +Part, -Root) is det.
%   Root is the outline of Part: `model`, or tree(Number), from 1, of an ensemble.
diagram_root(Model, model, Root) =>
    model_outline(Model, Root).
diagram_root(Model, tree(Number), Root) =>
    model_numbered_tree(Model, Number, Root).

%!  diagram_nodes(+Model, +Root, +Style, +Row, -Nodes:list(dict)) is det.
%   Style is from create_label_style/3. Row is a list of Name-Value; `none` reaches no node.
diagram_nodes(Model, Root, Style, Row0, Nodes) :-
    wrap_leaves(Root, Root, Numbered, 1, _),
    visible_outline(Model, Numbered, Outline),
    model_schema(Model, Schema),
    (   Row0 == none -> Row = [], Fraction = 0 ; Row = Row0, Fraction = 1.0 ),
    attributes_by_name(Schema, Attributes),
    model_missing_strategy(Model, Strategy),
    Context = context{attributes: Attributes, row: Row, strategy: Strategy, style: Style},
    Node = node{depth: 0, edge: "", conditions: [], layout: centered, fraction: Fraction},
    phrase(subtree_nodes(Outline, Node, Context), Nodes).

% The state is the next leaf id. If the node is a leaf, Stump is a tree of it and its branch alone.
wrap_leaves(leaf(Label, Statistics, Output, Origin), Stump,
            numbered(leaf(Label, Statistics, Output, Origin), Statistics, Id-Size), Id, Next) :-
    count_reached_leaves(Stump, Size),
    Next is Id + 1.
wrap_leaves(split(Name, Statistics, Branches0), _, split(Name, Statistics, Branches)) -->
    foldl(wrap_branch, Branches0, Branches).
wrap_leaves(first_match(Rules0), _, first_match(Rules)) -->
    foldl(wrap_rule, Rules0, Rules).

wrap_branch(Branch, branch(Outcome, Fraction, Numbered)) -->
    { Branch = branch(Outcome, Fraction, Child) },
    wrap_leaves(Child, split(_, _, [Branch]), Numbered).

wrap_rule(Conditions-Leaf, Conditions-numbered(Leaf, Statistics, Id-Size), Id, Next) :-
    node_weights(Leaf, Statistics),
    (   Conditions == [] -> Size = 0 ; Size = 1 ),
    Next is Id + 1.

% The nodes of an outline, in preorder. Node has those keys of its root that the parent determines.
subtree_nodes(numbered(Leaf, Statistics, Numbers), Node, Context) -->
    subtree_nodes(leaves([numbered(Leaf, Statistics, Numbers)]), Node, Context).
subtree_nodes(leaves(Numbered), Node0, Context) -->
    { maplist(arg(1), Numbered, Leaves),
      maplist(arg(3), Numbered, Pairs),
      pairs_keys_values(Pairs, Ids, Sizes),
      sum_list(Sizes, Size),
      get_dict(style, Context, Style),
      leaves_label(Style, Leaves, Label),
      Leaves = [First|_],
      (   policy_mark_text(First, Mark) -> true ; Mark = "" ),
      put_dict(_{label: Label, mark: Mark, ids: Ids, size: Size}, Node0, Node) },
    [Node].
subtree_nodes(split(Name, Statistics, Branches), Node, Context) -->
    { _{attributes: Attributes, row: Row, strategy: Strategy} :< Context,
      get_dict(Name, Attributes, Attribute),
      display_text(Name, Title),
      % A row that does not reach this node may have a value whose branch is not shown.
      (   get_dict(fraction, Node, Fraction), Fraction > 0, memberchk(Name-_, Row)
      ->  maplist(list_branch_conditions(Name), Branches, ConditionLists),
          flag_first_match(ConditionLists, Row, Fractions)
      ;   maplist(arg(2), Branches, Fractions)
      ),
      name_complement(Branches, Printed),
      maplist(format_branch_condition(Attribute), Printed, Texts),
      pairs_keys_values(Details, Texts, Fractions),
      pairs_keys_values(Pairs, Branches, Details),
      group_branches(Attribute, Strategy, Pairs, Groups),
      maplist(create_branch_child(Attribute), Groups, Children) },
    inner_node(Node, Context, Title, [split(Name, Statistics, Branches)]),
    foldl(child_nodes(Node, centered, Context), Children).
subtree_nodes(first_match(Rules), Node, Context) -->
    { _{attributes: Attributes, row: Row} :< Context,
      pairs_keys_values(Rules, ConditionLists, Leaves),
      flag_first_match(ConditionLists, Row, Fractions),
      maplist(create_rule_child(Attributes), Rules, Fractions, Children) },
    inner_node(Node, Context, "first rule that holds", Leaves),
    foldl(child_nodes(Node, sequential, Context), Children).

inner_node(Node0, Context, Title, Sources) -->
    { get_dict(style, Context, Style),
      inner_label(Style, Title, Sources, Label),
      put_dict(_{label: Label, mark: "", ids: [], size: 0}, Node0, Node) },
    [Node].

child_nodes(Parent, Layout, Context, child(Text, Conditions, EdgeFraction, Subtree)) -->
    { _{depth: ParentDepth, fraction: ParentFraction} :< Parent,
      Depth is ParentDepth + 1,
      Fraction is ParentFraction*EdgeFraction,
      Node = node{depth: Depth, edge: Text, conditions: Conditions, layout: Layout,
                  fraction: Fraction} },
    subtree_nodes(Subtree, Node, Context).

%!  list_branch_conditions(+Name, +Branch, -Conditions:list(pair)) is det.
%   A known value of Name takes the first Branch whose Conditions it meets.
list_branch_conditions(Name, branch(Outcome, _, _), Conditions) :-
    known_outcome(Outcome, Known),
    (   Known = other(_) -> Conditions = [] ; Conditions = [Name-Known] ).

format_branch_condition(Attribute, branch(Outcome, _, _), Text) :-
    condition_text(Attribute, Outcome, Text).

% The list of fractions has 1 for the first Conditions that Row meets, and 0 for each other.
flag_first_match([Conditions|ConditionLists], Row, [Fraction|Fractions]) :-
    (   maplist(condition_holds(Row), Conditions)
    ->  Fraction = 1,
        zero_vector(ConditionLists, Fractions)
    ;   Fraction = 0,
        flag_first_match(ConditionLists, Row, Fractions)
    ).

% Makes one child of a Group of Branch-(ConditionText-Fraction).
create_branch_child(Attribute, Group, child(Text, Conditions, Fraction, Subtree)) :-
    pairs_keys_values(Group, Branches, Details),
    pairs_keys_values(Details, Conditions, Fractions),
    sum_list(Fractions, Fraction),
    maplist(arg(1), Branches, Outcomes),
    edge_text(Attribute, Outcomes, Text),
    maplist(arg(3), Branches, Subtrees),
    (   Subtrees = [Only] -> Subtree = Only ; Subtree = leaves(Subtrees) ).

create_rule_child(Attributes, Conditions-Leaf, Fraction, child(Text, [], Fraction, Leaf)) :-
    Leaf = numbered(_, _, Id-_),
    rule_edge_text(Attributes, Id, Conditions, Text).
