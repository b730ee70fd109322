:- module(pydt_forced_root, [grow_forced_root/5]).
:- set_module(base(pydt_inline)).
:- use_module('../data/table').
:- use_module(column_splitter).
:- use_module(grower).
:- use_module(split_selection, [candidate_gain/2]).
:- use_module(splitter).
:- use_module(training_node).
:- autoload(best_first, [grow_best_first/3]).

/** <module> The option `root` */

%!  grow_forced_root(+Table, +Name, +Node, +Settings:dict, -Root) is det.
%   As grow_tree/3, except that a split on the attribute Name is forced, and is never pruned.
grow_forced_root(Table, Name, Node, Settings, Root) :-
    table_schema(Table, Schema),
    attribute_index(Schema, Name, Index),
    (   \+ get_dict(max_depth, Settings, 0), find_forced_test(Index, Node, Settings, Test)
    ->  node_sample(Node, Sample),
        create_training_leaf(Sample, Settings, Leaf),
        (   is_best_first(Settings)
        ->  must_allow_two_leaves(Settings),
            split_node(Test, Node, Settings, Children),
            grow_best_first(Children, Settings, Branches)
        ;   grow_split(Test, Node, Settings, _, Branches)
        ),
        create_training_split(Leaf, Test, Branches, Root)
    ;   throw_error(option, domain_error(root, Name),
                    "root=~q cannot be used: that column gives no split of the rows", [Name])
    ).

must_allow_two_leaves(Settings) :-
    (   get_dict(max_leaves, Settings, 1)
    ->  throw_error(option, domain_error(max_leaves, 1),
                    "max_leaves must be at least 2 for a tree with this root", [])
    ;   true
    ).

% Test is the best on the column at Index, however little it gains. min_leaf is ignored if it must
% be, except in a binary tree, where it holds for every leaf. Fails if there is no test. The
% observer receives forced(Node, Settings, Candidate).
find_forced_test(Index, Node, Settings0, Test) :-
    Node = node(Sample, Columns, _, _),
    find_column(Index, Columns, Column),
    Filter = pydt_splitter:is_allowed_split(Settings0, Node),
    Settings = Settings0.put(_{mdl_correction: false, split_filter: Filter}),
    AnyWeight is 10*weight_tolerance,
    (   MinLeaf = Settings.min_leaf ; get_dict(binary, Settings, false), MinLeaf = AnyWeight ),
    find_candidates(Sample, Settings.put(min_leaf, MinLeaf), [Column], Candidates, _),
    map_list_to_pairs(candidate_gain, Candidates, Keyed),
    sort(1, @>=, Keyed, Descending),
    member(_-Candidate, Descending),
    candidate_test(Columns, Candidate, Test),
    is_allowed_split(Settings0, Node, Test),
    !,
    notify_observer(Settings0, forced(Node, Settings0, Candidate)).
