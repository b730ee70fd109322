:- module(pydt_trace_events, [event_part/2, event_depth/2, event_step/3]).
:- set_module(base(pydt_prelude)).
:- use_module('../data/table').
:- use_module('../criterion/criterion').
:- use_module('../tree/split_outcomes').
:- use_module('../tree/splitter').
:- use_module(trace_nodes).
:- use_module(trace_paths).

/** <module> Conversion of the learner's events to the dicts that docs/api.md describes

The events are those of grower.pl, best_first.pl, error_pruning.pl and cost_complexity.pl. A Context
is Table-Settings.
*/

%!  event_part(+Event, -Part:atom) is det.
%   Part is the key of a trace that lists the step for Event.
event_part(expanded(_, _, _), Part) => Part = expansions.
event_part(unexpanded(_, _), Part) => Part = expansions.
event_part(collapsed(_, _, _), Part) => Part = collapses.
event_part(pruned(_, _, _, _), Part) => Part = prunings.
event_part(complexity_pruned(_, _, _, _), Part) => Part = complexity_prunings.
event_part(_, Part) => Part = nodes.

%!  event_depth(+Event, -Depth:nonneg) is det.
event_depth(complexity_pruned(Path, _, _, _), Depth) =>
    length(Path, Depth).
event_depth(Event, Depth) =>
    arg(1, Event, Node),
    node_depth(Node, Depth).

%!  event_step(+Event, +Context, -Step:dict) is det.
event_step(expanded(Node, Number, Gain), Context, Step) =>
    describe_expansion(Context, Node, Number, Gain, Step).
event_step(unexpanded(Node, Gain), Context, Step) =>
    describe_expansion(Context, Node, none, Gain, Step).
event_step(collapsed(Node, AsLeaf, AsTree), Table-_, Step) =>
    format_node_path(Table, Node, Path),
    Step = collapse{path: Path, as_leaf: AsLeaf, as_tree: AsTree}.
event_step(pruned(Node, Test, estimates(AsLeaf, AsBranch, AsTree), Decision), Table-_, Step) =>
    format_node_path(Table, Node, Path),
    test_outcomes(Table, Test, Name, _),
    functor(Decision, Choice, _),
    (   Decision = raise(Key) -> format_branch(Table, Test, Key, Raised) ; Raised = none ),
    Step = pruning{path: Path, attribute: Name, as_leaf: AsLeaf, as_branch: AsBranch,
                   as_tree: AsTree, choice: Choice, raised: Raised}.
event_step(complexity_pruned(Conditions, Name, Costs, Choice), Table-Settings, Step) =>
    format_path(Table, Conditions, Path),
    (   Settings.ccp_alpha == none
    ->  gain_scale(entropy, 1, Scale)
    ;   compute_root_scale(Table-Settings, Scale)
    ),
    Costs = costs(LeafImpurity, TreeImpurity, SplitPenalty, LeafCount),
    maplist(divide_by(Scale), [LeafImpurity, TreeImpurity, SplitPenalty],
            [AsLeaf, AsTree, Penalty]),
    Step = complexity_pruning{path: Path, attribute: Name, as_leaf: AsLeaf, as_tree: AsTree,
                              penalty: Penalty, leaf_count: LeafCount, choice: Choice}.
event_step(Event, Context, Step) =>
    describe_node_event(Event, Context, Step).

describe_expansion(Table-Settings, Node, Number, Gain, Step) :-
    format_node_path(Table, Node, Path),
    node_sample(Node, Sample),
    sample_weight(Sample, Weight),
    gain_scale(Settings.criterion, Weight, NodeScale),
    compute_root_scale(Table-Settings, RootScale),
    maplist(divide_by(RootScale), [NodeScale, Gain], [Fraction, Decrease]),
    divide_by(NodeScale, Gain, NodeGain),
    Step = expansion{path: Path, step: Number, fraction: Fraction, gain: NodeGain,
                     decrease: Decrease}.

compute_root_scale(Table-Settings, Scale) :-
    table_sample(Table, Sample),
    sample_weight(Sample, Weight),
    gain_scale(Settings.criterion, Weight, Scale).

% Rounding may leave a tiny negative Value.
divide_by(Scale, Value, Scaled) :-
    Scaled is max(0.0, Value/Scale).
