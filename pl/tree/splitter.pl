:- module(pydt_splitter,
          [ splitter_property/2, node_sample/2, node_state/2, node_depth/2, node_path/2,
            restrict_node/3, split_node/4, is_allowed_split/3
          ]).
:- set_module(base(pydt_prelude)).
:- set_prolog_flag(optimise, true).

/** <module> The splitter protocol, and the nodes that the grower passes to a splitter

A splitter is the module, named by Settings.splitter, that proposes a node's tests and applies them.
Its tests, branch keys and State are opaque to the grower. It defines these predicates:

  - restrict_state(+Sample0, +State0, -Sample, -State) is det.
    Specialises the state to the node's rows, which it may renumber in both terms.
  - find_candidates(+Sample, +Settings, +State0, -Candidates, -State) is det.
    Candidates are from create_candidate/5, and State is for the branches. The grower drops those
    that break the constraint, so a search among tests should skip any for which Settings has a
    `split_filter` and call(Filter, Test) fails.
  - compute_exact_penalty(+State, +Candidate0, -Candidate) is det.
    Replaces the bounds on the candidate's penalty with its exact value.
  - candidate_test(+State, +Candidate, -Test) is det.
  - partition_sample(+Test, +Sample, +State, -Branches) is det.
    Branches has branch(Key, Sample, State) for each branch that rows reach, in a fixed key order.
  - is_raisable(+Test, +Key, +TrainingNode) is semidet.
    The subtree on the branch Key keeps its meaning if Test is removed from above it.

A node is node(Sample, State, Depth, Path). Path has Test-Key for each ancestor, the nearest first.
*/

%!  splitter_property(?Splitter:atom, ?Property) is nondet.
%   A splitter adds facts here. With `thread_unsafe`, only the calling thread may run it.
:- multifile splitter_property/2.

%!  node_sample(+Node, -Sample) is det.
%!  node_state(+Node, -State) is det.
%!  node_depth(+Node, -Depth:nonneg) is det.
%!  node_path(+Node, -Path:list(pair)) is det.
node_sample(node(Sample, _, _, _), Sample).
node_state(node(_, State, _, _), State).
node_depth(node(_, _, Depth, _), Depth).
node_path(node(_, _, _, Path), Path).

%!  restrict_node(+Node0, +Settings:dict, -Node) is det.
%   Node is Node0 after the splitter's restrict_state/4, unless Settings has `compaction: false`.
restrict_node(node(Sample0, State0, Depth, Path), Settings, node(Sample, State, Depth, Path)) :-
    (   get_dict(compaction, Settings, false)
    ->  Sample-State = Sample0-State0
    ;   get_dict(splitter, Settings, Splitter),
        Splitter:restrict_state(Sample0, State0, Sample, State)
    ).

%!  split_node(+Test, +Node, +Settings:dict, -Children:list(pair)) is det.
%   Children has Key-Child for each branch of Test that the rows of Node reach.
split_node(Test, node(Sample, State, Depth0, Path), Settings, Children) :-
    get_dict(splitter, Settings, Splitter),
    Splitter:partition_sample(Test, Sample, State, Branches),
    Depth is Depth0 + 1,
    create_children(Branches, Test, Depth, Path, Children).

create_children([], _, _, _, []).
create_children([branch(Key, Sample, State)|Branches], Test, Depth, Path,
                [Key-node(Sample, State, Depth, [Test-Key|Path])|Children]) :-
    create_children(Branches, Test, Depth, Path, Children).

%!  is_allowed_split(+Settings:dict, +Node, +Test) is semidet.
%   Settings.constraint is `none`, or call(Constraint, Node, Test, Children) succeeds for the
%   Children of split_node/4. This holds for every split that is grown, or moved by pruning.
is_allowed_split(Settings, Node, Test) :-
    get_dict(constraint, Settings, Constraint),
    (   Constraint == none
    ->  true
    ;   \+ \+ ( split_node(Test, Node, Settings, Children), call(Constraint, Node, Test, Children) )
    ).
