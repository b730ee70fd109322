:- use_module('../../pl/pydt').
:- use_module('../../pl/data/bit_planes', [row_code/3]).
:- use_module('../../pl/data/compaction').
:- use_module('../../pl/tree/training_node', [training_node_shape/2]).
:- use_module('../../pl/relational/logic/goal_splitter', []).
:- use_module('../../pl/relational/tables/join_splitter', []).
:- use_module('../../pl/relational/tables/segments').

:- prolog_load_context(directory, Directory), assertz(test_directory(Directory)).

example_file(Name, Path) :-
    test_directory(Directory),
    atomic_list_concat([Directory, '/../../examples/relational/', Name], Path).

% Counts has Sentinel-Count for 30 segments of under 40 rows, of which Count are in the random Rows.
make_random_segments(Sentinels, Rows, Counts) :-
    length(Counts, 30),
    foldl(add_random_segment, Counts, 0-0-0, _-Sentinels-Rows).

add_random_segment(Sentinel-Count, Start-Sentinels0-Rows0, Next-Sentinels-Rows) :-
    Size is max(0, random(50) - 10),
    SegmentRows is random(1 << Size) \/ random(1 << Size),
    Count is popcount(SegmentRows),
    Sentinel is Start + Size,
    Next is Sentinel + 1,
    Sentinels is Sentinels0 \/ 1 << Sentinel,
    Rows is Rows0 \/ SegmentRows << Start.

create_subtree(Test, Subtree) :-
    training_node_shape(Subtree, split(Test, [])).

pets:attribute_values(kind, [cat, dog, cod, eel]).
pets:class(wet).
pets:class_values([no, yes]).
pets:example(Number, Wet, [kind-Kind]) :-
    between(1, 3, Number),
    member(Kind-Wet, [cat-no, dog-no, cod-yes, eel-yes]).

:- begin_tests(relational).

test(segment_counts_and_semijoins_match_popcount, forall(between(1, 50, Seed))) :-
    set_random(seed(Seed)),
    make_random_segments(Sentinels, Rows, Counts),
    create_segments(Sentinels, Segments),
    count_segment_rows(Segments, Rows, Codes),
    forall(member(Sentinel-Count, Counts), row_code(Codes, Sentinel, Count)),
    forall(( member(MinCount, [1, 2, 17]), semijoin_rows(Segments, Rows, MinCount, Covered),
             member(Sentinel-Count, Counts) ),
           (   Count >= MinCount
           ->  getbit(Covered, Sentinel) =:= 1
           ;   getbit(Covered, Sentinel) =:= 0
           )).

test(expand_bits_inverts_compact_bits, [forall(between(1, 50, Seed)), Expanded == Bits]) :-
    set_random(seed(Seed)),
    Rows is random(1 << 300) /\ random(1 << 300),
    Bits is Rows /\ random(1 << 300),
    plan_compaction(Rows, Plan),
    compact_bits(Plan, Bits, Compacted),
    expand_bits(Plan, Compacted, Expanded).

test(subtree_using_goal_variable_is_not_raisable) :-
    Car = call(has_car('$VAR'('Train'), '$VAR'('Car'))),
    Test = test([], some([Car]), ['$VAR'('Car')-car]),
    create_subtree(test([Car], some([call(short('$VAR'('Car')))]), []), Dependent),
    create_subtree(test([], some([call(late('$VAR'('Train')))]), []), Independent),
    \+ pydt_goal_splitter:is_raisable(Test, yes, Dependent),
    pydt_goal_splitter:is_raisable(Test, yes, Independent).

test(subtree_in_semijoin_scope_is_not_raisable) :-
    Large = column(orders, amount)-above(5),
    Test = semijoin(none, rows([orders], [Large], 1)),
    create_subtree(semijoin([orders]-[Large], rows([orders, items], [Large], 1)), Dependent),
    create_subtree(semijoin(none, rows([orders, items], [], 1)), Independent),
    \+ pydt_join_splitter:is_raisable(Test, yes, Dependent),
    pydt_join_splitter:is_raisable(Test, yes, Independent).

test(aleph_files_support_learn_predict_path_and_evaluate) :-
    example_file('wiring.b', File),
    dt_learn(File, Model),
    dt_predict(Model, unsafe(h1), pos, [background(File)]),
    dt_path(Model, unsafe(h1), [_, step(_, [['Circuit'-"c1", 'Amps'-"40"]])], [background(File)]),
    dt_evaluate(File, Evaluation, [folds(4)]),
    get_dict(accuracy, Evaluation, Accuracy),
    Accuracy > 0.9.

test(predict_accepts_loaded_background_module, Class == pos) :-
    example_file('wiring.b', File),
    dt_learn(File, Model),
    forall(member(Fact, [circuit(mine, c), cable(c, thin), fuse(c, 32)]), assertz(house:Fact)),
    dt_predict(Model, unsafe(mine), Class, [background(module(house))]).

test(dataset_accepts_background_option, [Size, Class] == [2, yes]) :-
    tmp_file_stream(text, File, Stream),
    format(Stream, ":- modeb(1, fish(+kind)).~nfish(cod). fish(eel). fish(ray).~n", []),
    close(Stream),
    dt_learn(pets, Model, [background(File)]),
    dt_size(Model, Size),
    dt_predict(Model, [kind-ray], Class, [background(File)]).

test(predict_requires_background, error(existence_error(option, background))) :-
    example_file('wiring.b', File),
    dt_learn(File, Model),
    dt_predict(Model, unsafe(h1), _).

:- end_tests(relational).
