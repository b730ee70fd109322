:- module(pydt_row_classes, [solve_shallow_leaves/4]).
:- set_module(base(pydt_inline)).
:- set_prolog_flag(optimise, true).
:- use_module('../../data/sliced').
:- use_module(routes).
:- use_module(shapley).

/** <module> Solving the shallow leaves of a game once for each equivalence class of rows

Shapley values are linear in the leaves' values, so the leaves of each test make a game of their
own, a *path game*, in which every other leaf has 0. Rows that take the same branches at the tests
on that path are equivalent, and a path of four binary tests has at most 16 classes. The path game
is solved for one row of each class. A bit plane of the result is then a union of classes.
*/

max_class_count(128).
min_mean_class_size(256).       % rows; with fewer, solving a path game costs more than it saves
pydt_inline:macro(union_table_width, 4).    % classes, whose every union is computed in advance

%!  solve_shallow_leaves(+Game, -Remainder, +Vectors0:assoc, -Vectors:assoc) is det.
%   Adds to the sliced vector of each attribute's name its Shapley values in the path games of Game
%   (game_compiler.pl) that have few classes. Remainder is Game's tree with 0 at their leaves.
solve_shallow_leaves(routed(Rows, Root, Gain), Remainder, Vectors0, Vectors) :-
    max_class_count(Max),
    min_mean_class_size(MinSize),
    MaxCount is min(Max, popcount(Rows) // MinSize),
    (   Root = value(_)
    ->  Remainder-Vectors = Root-Vectors0
    ;   solve_node(Root, MaxCount-Gain, [], [Rows], Remainder, Vectors0, Vectors)
    ).

% Path has test(Name, Active, PathCover, Edge) for each edge above, innermost first.
solve_node(Test, Context, Path, Classes0, Remainder, Vectors0, Vectors) :-
    Test = test(Name, Active, PathCover, Edges0),
    Context = MaxCount-Gain,
    (   refine_classes(MaxCount, Active, Classes0, Classes)
    ->  (   include(has_positive_value, Edges0, [Edge|Others]),
            foldl(refine_by_edge(MaxCount), [Edge|Others], Classes, LeafClasses)
        ->  maplist(clear_subtree, Edges0, LeafEdges),
            foldl(prepend_test, Path, test(Name, Active, PathCover, LeafEdges), Root),
            solve_path_game(Root, Gain, LeafClasses, Vectors0, Vectors1),
            maplist(clear_leaf, Edges0, Edges1)
        ;   Edges1-Vectors1 = Edges0-Vectors0
        ),
        foldl(solve_edge(Test, Context, Path, Classes), Edges1, Edges, Vectors1, Vectors),
        (   maplist(subsumes_term(edge(_, _, value(0.0))), Edges)
        ->  Remainder = value(0.0)
        ;   Remainder = test(Name, Active, PathCover, Edges)
        )
    ;   Remainder-Vectors = Test-Vectors0
    ).

solve_edge(test(Name, Active, PathCover, _), Context, Path, Classes0, Edge,
           edge(Rows, Cover, Remainder), Vectors0, Vectors) :-
    Edge = edge(Rows, Cover, Child),
    Context = MaxCount-_,
    (   \+ is_leaf_edge(Edge), refine_classes(MaxCount, Rows, Classes0, Classes)
    ->  solve_node(Child, Context, [test(Name, Active, PathCover, Edge)|Path], Classes, Remainder,
                   Vectors0, Vectors)
    ;   Remainder-Vectors = Child-Vectors0
    ).

has_positive_value(edge(_, _, value(Value))) :-
    Value > 0.

clear_subtree(edge(Rows, Cover, Child), edge(Rows, Cover, Leaf)) :-
    (   Child = value(_) -> Leaf = Child ; Leaf = value(0.0) ).

clear_leaf(edge(Rows, Cover, Child0), edge(Rows, Cover, Child)) :-
    (   Child0 = value(_) -> Child = value(0.0) ; Child = Child0 ).

% The other branches of a test above become one leaf.
prepend_test(test(Name, Active, PathCover, edge(Rows, Cover, _)), Child,
             test(Name, Active, PathCover, [edge(Rows, Cover, Child), Others])) :-
    OtherRows is Active xor Rows,
    OtherCover is 1 - Cover,
    Others = edge(OtherRows, OtherCover, value(0.0)).

refine_by_edge(MaxCount, edge(Rows, _, _), Classes0, Classes) :-
    refine_classes(MaxCount, Rows, Classes0, Classes).

% Splits each class into its members in Rows and the others. Fails if there are then over MaxCount.
refine_classes(MaxCount, Rows, Classes0, Classes) :-
    foldl(split_class(Rows), Classes0, Classes, []),
    length(Classes, Count),
    Count =< MaxCount.

split_class(Rows, Class, Classes, Tail) :-
    Inside is Class /\ Rows,
    (   ( Inside == 0 ; Inside == Class )
    ->  Classes = [Class|Tail]
    ;   Outside is Class xor Inside,
        Classes = [Inside, Outside|Tail]
    ).

solve_path_game(Root, Gain, Classes, Vectors0, Vectors) :-
    foldl(prepend_first_row, Classes, [], Representatives),
    sample_node(Representatives, Root, Sampled),
    length(Classes, Count),
    Rows is (1 << Count) - 1,
    create_solver(single_thread, Count, Solver0),
    add_game(routed(Rows, Sampled, Gain), Solver0, Solver),
    list_solver_vectors(Solver, Pairs),
    list_union_tables(Classes, Tables),
    foldl(add_class_vector(Tables), Pairs, Vectors0, Vectors).

prepend_first_row(Class, Rows, [Row|Rows]) :-
    Row is lsb(Class).

% Replaces each set of rows by a set of classes, given a row of each class, the last class first.
sample_node(Representatives, Node, Sampled) :-
    (   Node = test(Name, Rows, PathCover, Edges0)
    ->  sample_rows(Representatives, Rows, 0, Classes),
        maplist(sample_edge(Representatives), Edges0, Edges),
        Sampled = test(Name, Classes, PathCover, Edges)
    ;   Sampled = Node
    ).

sample_edge(Representatives, edge(Rows, Cover, Child), edge(Classes, Cover, Sampled)) :-
    sample_rows(Representatives, Rows, 0, Classes),
    sample_node(Representatives, Child, Sampled).

sample_rows([], _, Classes, Classes).
sample_rows([Row|Representatives], Rows, Classes0, Classes) :-
    Classes1 is Classes0 << 1 \/ getbit(Rows, Row),
    sample_rows(Representatives, Rows, Classes1, Classes).

% Each table has the union of every subset of a few consecutive classes, indexed by that subset.
list_union_tables(Classes, [Table|Tables]) :-
    Width is union_table_width,
    length(First, Width),
    (   append(First, [Next|Others], Classes)
    ->  create_union_table(First, Table),
        list_union_tables([Next|Others], Tables)
    ;   create_union_table(Classes, Table),
        Tables = []
    ).

create_union_table(Classes, Table) :-
    foldl(extend_unions, Classes, [0], Unions),
    compound_name_arguments(Table, unions, Unions).

extend_unions(Class, Unions0, Unions) :-
    maplist(unite_rows(Class), Unions0, Extended),
    append(Unions0, Extended, Unions).

unite_rows(A, B, Union) :-
    Union is A \/ B.

add_class_vector(Tables, Name-ClassPlanes, Vectors0, Vectors) :-
    expand_planes(ClassPlanes, Tables, none, Planes),
    add_named_vector(Name-Planes, Vectors0, Vectors).

% Previous is the last plane and its expansion. The high planes all repeat the sign.
expand_planes([], _, _, []).
expand_planes([Classes|ClassPlanes], Tables, Previous, [Rows|Planes]) :-
    (   Previous = Classes-Rows -> true ; unite_classes(Tables, Classes, Rows) ),
    expand_planes(ClassPlanes, Tables, Classes-Rows, Planes).

% A single expression for four tables copies no intermediate set.
unite_classes([A, B, C, D|Tables], Classes, Rows) :-
    !,
    get_union(A, Classes, RowsA, Classes1),
    get_union(B, Classes1, RowsB, Classes2),
    get_union(C, Classes2, RowsC, Classes3),
    get_union(D, Classes3, RowsD, Classes4),
    (   Tables == []
    ->  Rows is RowsA \/ RowsB \/ RowsC \/ RowsD
    ;   unite_classes(Tables, Classes4, Others),
        Rows is RowsA \/ RowsB \/ RowsC \/ RowsD \/ Others
    ).
unite_classes([Table|Tables], Classes, Rows) :-
    get_union(Table, Classes, First, Remaining),
    (   Tables == []
    ->  Rows = First
    ;   unite_classes(Tables, Remaining, Others),
        Rows is First \/ Others
    ).

get_union(Table, Classes, Rows, Remaining) :-
    Index is 1 + (Classes /\ ((1 << union_table_width) - 1)),
    arg(Index, Table, Rows),
    Remaining is Classes >> union_table_width.
