:- module(pydt_prolog_trees, [write_tree_predicates/3]).
:- set_module(base(pydt_prelude)).
:- set_prolog_flag(optimise, true).
:- use_module('../code_text').
:- use_module(prolog_goals).

/** <module> Rendering a root of a sum as nested if-then-else, in ISO Prolog

A rule for each leaf would repeat every condition above it, and a row would try half of the rules
of each tree. Here each condition is written once, and a row tests only those on its path.
*/

% GNU Prolog compiles a whole predicate in a stack of fixed size.
max_nesting_depth(6).

%!  write_tree_predicates(+Context, +Block, -Name:atom) is det.
%   Defines Name(+Row, -Leaf, -Points) for a Block of blocks.pl, and a predicate for each subtree
%   that is nested too deep in it. Context is as in prolog_goals.pl.
write_tree_predicates(Context, block(Number, Title, Node), Name) :-
    context_prefix(Context, Prefix),
    atomic_list_concat([Prefix, tree, Number], '_', Name),
    format("~n% ~s~n", [Title]),
    write_predicate(Name-Context, Name-Node).

write_predicate(_, Name-leaf(_, Number-_, Points, Comment)) =>
    enclose_items("[", Points, "]", List),
    format("~w(_, ~d, ~s).  % ~s~n", [Name, Number, List, Comment]).
write_predicate(Tree, Name-Split) =>
    format("~w(Row, Leaf, Points) :-~n    ", [Name]),
    phrase(write_node(Split, Tree, 1), Deferred),
    format(".~n"),
    forall(member(Predicate, Deferred), ( nl, write_predicate(Tree, Predicate) )).

% Writes the goal for a node from the current column, with no final line break, and lists
% PredicateName-Split for each split that it defers. Tree is RootName-Context.
write_node(leaf(_, Number-_, Points, Comment), _, _) -->
    { enclose_items("[", Points, "]", List),
      format("Leaf = ~d, Points = ~s  % ~s", [Number, List, Comment]) }.
write_node(split(Attribute, Number-Statistics, Branches0), RootName-Context, Depth) -->
    (   { max_nesting_depth(MaxDepth), Depth > MaxDepth }
    ->  { atomic_list_concat([RootName, Number], '_', Name),
          format("~w(Row, Leaf, Points)", [Name]) },
        [Name-split(Attribute, Number-Statistics, Branches0)]
    ;   { order_branches(Branches0, Branches),
          write("(   ") },
        write_branches(Branches, Attribute, RootName-Context, Depth),
        { start_line(Depth, ")") }
    ).

% Of two branches, the one that also takes missing values is the else branch, which needs no test.
order_branches(Branches0, Branches) :-
    (   Branches0 = [First, Second], First = branch(or_missing(_), _, _)
    ->  Branches = [Second, First]
    ;   Branches = Branches0
    ).

write_branches([branch(Outcome, _, Child)|Branches], Attribute, Tree, Depth) -->
    { Inner is Depth + 1 },
    (   { Branches == [] }
    ->  write_node(Child, Tree, Inner)
    ;   { Tree = _-Context,
          add_path_condition(Context, Attribute-Outcome, [], Path),
          path_lines(Path, [Goals]),
          write(Goals),
          start_line(Depth, "->  ") },
        write_node(Child, Tree, Inner),
        { start_line(Depth, ";   ") },
        write_branches(Branches, Attribute, Tree, Depth)
    ).

start_line(Depth, Text) :-
    Indent is 4*Depth,
    format("~n~*c~s", [Indent, 0'\s, Text]).
