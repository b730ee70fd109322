:- module(pydt_monotone_trees,
          [ find_monotonicity/2, add_column_signs/3, order_tree_leaves/3, get_ranked_indices/2,
            fit_single_score/4, merge_equal_leaves/2, find_attribute_sign/3
          ]).
:- set_module(base(pydt_prelude)).
:- use_module('../data/table').
:- autoload('../policy/isotonic', [create_partial_order/3, fit_isotonic/4]).
:- autoload('../policy/trees/leaf_order', [list_leaf_edges/4, list_leaves/2]).
:- autoload('../reason/boxes/box', [schema_box/2]).

/** <module> What forests and boosting share under the monotone statements of a policy

A sum of monotone trees is monotone, so each tree's points are made so on their own, by isotonic
regression over the order of its leaves. The points are integers, so a proof needs no tolerance.

    monotonicity(Box, Directions, Ranking)

Directions and Ranking are as in directions.pl, but Ranking has the index of each class, from 1.
*/

%!  find_monotonicity(+Table, -Monotonicity) is det.
%   Monotonicity is `none` unless the policy of Table has a direction.
find_monotonicity(Table, Monotonicity) :-
    (   table_constraints(Table, Constraints),
        _{directions: Directions, ranking: Ranking} :< Constraints,
        Directions \== []
    ->  table_schema(Table, Schema),
        schema_box(Schema, Box),
        (   Ranking == none
        ->  Indices = none
        ;   schema_classes(Schema, Classes),
            maplist(maplist(find_class_index(Classes)), Ranking, Indices)
        ),
        Monotonicity = monotonicity(Box, Directions, Indices)
    ;   Monotonicity = none
    ).

find_class_index(Classes, Class, Index) :-
    once(nth1(Index, Classes, Class)).

%!  get_ranked_indices(+Monotonicity, -Groups:list(list(positive_integer))) is semidet.
%   Groups has the indices of the classes, from the lowest group to the highest.
get_ranked_indices(monotonicity(_, _, Groups), Groups) :-
    Groups \== none.

%!  add_column_signs(+Table, +Settings0:dict, -Settings:dict) is det.
%   Settings has any `column_signs` (numeric_split.pl), for a numeric sample that must rise along
%   the directions of Table. Isotonic regression would pool the sides of a split against them.
add_column_signs(Table, Settings0, Settings) :-
    findall(Index-Sign,
            ( table_column(Table, Index, Attribute, _, _),
              find_attribute_sign(Table, Attribute, Sign) ),
            Signs),
    (   Signs == [] -> Settings = Settings0 ; put_dict(column_signs, Settings0, Signs, Settings) ).

%!  find_attribute_sign(+Table, +Attribute, -Sign:integer) is semidet.
%   Sign is 1 if the output must rise with the ranks of the monotone Attribute, and otherwise -1.
find_attribute_sign(Table, Attribute, Sign) :-
    table_constraints(Table, Constraints),
    attribute_name(Attribute, Name),
    memberchk(direction(Name, Order, _), Constraints.directions),
    (   ( Order == ascending ; attribute_values(Attribute, Order) ) -> Sign = 1 ; Sign = -1 ).

%!  order_tree_leaves(+Monotonicity, +CountTree, -Order) is semidet.
%   Order, for fit_isotonic/4, is on the leaves in preorder. Fails if it would order none of them.
order_tree_leaves(monotonicity(Box, Directions, _), Tree, Order) :-
    list_leaf_edges(Box, Directions, Tree, Edges),
    Edges \== [],
    list_leaves(Tree, Leaves),
    length(Leaves, LeafCount),
    create_partial_order(LeafCount, Edges, Order).

%!  fit_single_score(+Order, +Weights:list(number), +Points0:list, -Points:list) is det.
%   As fit_isotonic/4, where the points of each leaf are a list of one integer.
fit_single_score(Order, Weights, Points0, Points) :-
    append(Points0, Values),
    fit_isotonic(Order, Weights, Values, Fitted),
    maplist(round_score, Fitted, Points).

round_score(Value, [Points]) :-
    Points is round(Value).

%!  merge_equal_leaves(+CountTree0, -CountTree) is det.
%   CountTree has a leaf in place of each binary subtree whose leaves all have the same points.
merge_equal_leaves(leaf(Points, Statistics), leaf(Points, Statistics)).
merge_equal_leaves(node(Name, Statistics, [FirstOutcome-First0, SecondOutcome-Second0]), Tree) :-
    merge_equal_leaves(First0, First),
    merge_equal_leaves(Second0, Second),
    (   First = leaf(Points, _), Second = leaf(Points, _)
    ->  Tree = leaf(Points, Statistics)
    ;   Tree = node(Name, Statistics, [FirstOutcome-First, SecondOutcome-Second])
    ).
