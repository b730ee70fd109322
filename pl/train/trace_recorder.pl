:- module(pydt_trace_recorder, [record_trace/3]).
:- set_module(base(pydt_prelude)).
:- use_module('../util/option_parser').
:- use_module('../data/table').
:- use_module('../tree/options').
:- use_module(learner).
:- use_module(trace_events).

/** <module> Recording the grower's events as a trace */

% recorded_step(?Depth, ?Part, ?Step): asserted, since the grower backtracks over some steps.
:- thread_local recorded_step/3.

% Without depth(Depth), a trace keeps the complete levels that have at most this many nodes.
max_default_nodes(100).

%!  record_trace(+Table, +Options:list, -Trace:dict) is det.
%   Trace has the steps (trace_events.pl) of learning one tree, in a list for each trace_part/1;
%   their maximum `depth`, or `none`; the count of `omitted` deeper nodes; the `settings`; and the
%   `model`. Options are depth(Depth), and those that grow and prune one tree.
record_trace(Table, Options, Trace) :-
    must_be(list, Options),
    partition(subsumes_term(depth(_)), Options, DepthOptions, LearningOptions),
    create_trace_settings(Table, LearningOptions, Settings),
    (   DepthOptions = [depth(MaxDepth)|_]
    ->  must_be_option_value(depth, nonneg, MaxDepth),
        State = state{max_depth: MaxDepth, is_depth_fixed: true, node_count: 0}
    ;   State = state{max_depth: none, is_depth_fixed: false, node_count: 0}
    ),
    Observer = pydt_trace_recorder:record_event(Table-Settings, State),
    call_cleanup(( learn(Table, LearningOptions, Observer, Model),
                   findall(Part-Steps, ( trace_part(Part), list_steps(Part, Steps) ), Parts) ),
                 retractall(recorded_step(_, _, _))),
    memberchk(nodes-Nodes, Parts),
    length(Nodes, RecordedCount),
    Omitted is State.node_count - RecordedCount,
    put_dict(Parts, trace{depth: State.max_depth, omitted: Omitted, settings: Settings,
                          model: Model}, Trace).

trace_part(nodes).
trace_part(expansions).
trace_part(collapses).
trace_part(prunings).
trace_part(complexity_prunings).

% For cart, max_leaves limits growth. For the others it selects among prunings, which has no steps.
create_trace_settings(Table, Options, Settings) :-
    table_schema(Table, Schema),
    must_have_classes(Schema, "a trace"),
    restricted_settings(Options,
                        [ algorithm, criterion, missing, smoothing, cost, positive, confidence,
                          ccp_alpha, min_leaf, min_split, max_depth, prune, collapse, raising,
                          group_values, root, jobs, max_leaves ],
                        "a trace, which records the growing and pruning of one tree", Settings0),
    (   get_dict(algorithm, Settings0, Algorithm), memberchk(Algorithm, [forest, boosting])
    ->  throw_error(option, domain_error(algorithm, Algorithm),
                    "algorithm=~w cannot be used in a trace, which records one tree", [Algorithm])
    ;   ( get_dict(max_leaves, Settings0, none) ; get_dict(algorithm, Settings0, cart) )
    ->  true
    ;   throw_error(option, domain_error(learning_option, max_leaves),
                    "max_leaves cannot be used in a trace without algorithm=cart, whose growth it \c
                     limits", [])
    ),
    apply_costs(Schema, Settings0, Settings).

list_steps(Part, Steps) :-
    findall(Step, ( recorded_step(_, Part, Step0), mark_unexpanded(Step0, Step) ), Steps).

% Best-first growth selects a node's split before it knows whether the node's turn will come.
mark_unexpanded(Step0, Step) :-
    (   _{reason: split, path: Path} :< Step0,
        recorded_step(_, expansions, Expansion),
        _{step: none, path: Path} :< Expansion
    ->  put_dict(reason, Step0, max_leaves, Step)
    ;   Step = Step0
    ).

% Counts the node of Event in the mutable State, and asserts its step unless it is too deep.
record_event(Context, State, Event) :-
    event_depth(Event, Depth),
    event_part(Event, Part),
    _{max_depth: MaxDepth, node_count: Count0} :< State,
    (   Part == nodes -> Count is Count0 + 1, nb_set_dict(node_count, State, Count) ; true ),
    (   MaxDepth \== none, Depth > MaxDepth
    ->  true
    ;   event_step(Event, Context, Step),
        assertz(recorded_step(Depth, Part, Step)),
        enforce_node_limit(State)
    ).

% Drops the deepest level if the user gave no depth and too many nodes have been recorded.
enforce_node_limit(State) :-
    (   get_dict(is_depth_fixed, State, false),
        aggregate_all(count-max(Depth), recorded_step(Depth, nodes, _), Count-Deepest),
        max_default_nodes(MaxCount),
        Count > MaxCount
    ->  retractall(recorded_step(Deepest, _, _)),
        MaxDepth is Deepest - 1,
        nb_set_dict(max_depth, State, MaxDepth)
    ;   true
    ).
