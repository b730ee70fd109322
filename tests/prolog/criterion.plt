% The grower's extension points. A second criterion, constraints, a second pruner and a splitter are
% defined here, and the trees are compared with those of an exhaustive search over lists of rows.

:- use_module(library(plunit)).
:- use_module('../../pl/util/prelude').
:- use_module('../../pl/data/bit_planes').
:- use_module('../../pl/data/bitset').
:- use_module('../../pl/data/dataset').
:- use_module('../../pl/data/sample').
:- use_module('../../pl/criterion/criterion').
:- use_module('../../pl/criterion/column_scan').
:- use_module('../../pl/criterion/gini').
:- use_module('../../pl/tree/options').
:- use_module('../../pl/tree/splitter').
:- use_module('../../pl/tree/training_node').
:- use_module('../../pl/tree/tree_learner').

% Random tables. A row is Class-[X, Y, Colour]; classes and colours count from 0.

:- dynamic generated:example/3.

generated:attribute_values(x, continuous).
generated:attribute_values(y, continuous).
generated:attribute_values(colour, [0, 1, 2]).
generated:class(label).
generated:class_values([0, 1, 2]).

make_table(Seed, Rows, Table) :-
    set_random(seed(Seed)),
    random_member(RowCount, [20, 60, 150]),
    length(Rows, RowCount),
    maplist(make_row, Rows),
    retractall(generated:example(_, _, _)),
    forall(nth1(Id, Rows, Class-[X, Y, Colour]),
           assertz(generated:example(Id, Class, [x-X, y-Y, colour-Colour]))),
    dataset_table(generated, Table).

make_row(Class-[X, Y, Colour]) :-
    maplist(random_between(0), [99, 9, 2], [X, Y, Colour]),
    (   maybe(0.2) -> random_between(0, 2, Class) ; Class is (X//30 + Y//6 + Colour//2) mod 3 ).

% Impurity, loss and label from a list of class weights, for both the criterion and the reference.
% Costs has the cost of misclassifying each class.

compute_impurity(gini(_), Weights, Impurity) =>
    sum_list(Weights, Total),
    aggregate_all(sum(Weight - Weight**2/Total), ( member(Weight, Weights), Weight > 0 ), Impurity).
compute_impurity(entropy, Weights, Impurity) =>
    sum_list(Weights, Total),
    aggregate_all(sum(Weight*log(Total/Weight)), ( member(Weight, Weights), Weight > 0 ), Impurity).

find_cheapest_label(Costs, Counts, Label, Loss) :-
    findall(Cost-Class, ( nth0(Class, Costs, _), compute_cost(Costs, Counts, Class, Cost) ), Pairs),
    min_member(Loss-Label, Pairs).

compute_cost(Costs, Counts, Label, Total) :-
    aggregate_all(sum(Cost*Weight),
                  ( member(Class-Weight, Counts), Class \== Label, nth0(Class, Costs, Cost) ),
                  Total).

% The criterion gini(Costs). It serves the score `gain`, so it leaves SplitInfo at 0.

pydt_criterion:gain_scale(gini(_), Weight, Scale) =>
    Scale = Weight.

pydt_criterion:sample_impurity(gini(Costs), Sample, Impurity) =>
    sample_rows(Sample, Rows),
    weigh_classes(Sample, Rows, Weights),
    compute_impurity(gini(Costs), Weights, Impurity).

pydt_criterion:leaf_loss(gini(Costs), _, Counts, Loss) =>
    find_cheapest_label(Costs, Counts, _, Loss).

pydt_criterion:leaf_label(gini(Costs), Classes, Weights, Label) =>
    findall(Class-Weight, nth0(Class, Weights, Weight), Counts),
    find_cheapest_label(Costs, Counts, Index, _),
    nth0(Index, Classes, Label).

pydt_criterion:score_value_split(gini(Costs), context(Sample, Impurity, MinWeight), Column0, Column,
                                 Gain, SplitInfo) =>
    fold_value_groups(add_branch_weights, Column0, Sample, [], Branches),
    include([Weights]>>( sum_list(Weights, Weight), Weight > MinWeight ), Branches, [_, _|_]),
    compute_gain(gini(Costs), Impurity, Branches, Gain),
    Column-SplitInfo = Column0-0.

pydt_criterion:create_threshold_search(gini(Costs), Sample, _, MinWeight, Tolerance, Search) =>
    Search = gini_search(gini(Costs), Sample, MinWeight, Tolerance).

pydt_criterion:find_threshold(gini_search(Criterion, Sample, MinWeight, Tolerance), Codes, _,
                              Filter, Threshold, CountBounds) =>
    sample_rows(Sample, Rows),
    sample_impurity(Criterion, Sample, Impurity),
    rows_by_code(Codes, Rows, Groups),
    findall(Gain-Code,
            ( append(Low, _, Groups), last(Low, Code-_),
              pairs_values(Low, RowSets), foldl(bits_or, RowSets, 0, Below),
              bits_xor(Rows, Below, Above),
              maplist(weigh_classes(Sample), [Below, Above], Branches),
              forall(member(Weights, Branches), ( sum_list(Weights, Sum), Sum >= MinWeight )),
              (   Filter == none -> true ; call(Filter, Code) ),
              compute_gain(Criterion, Impurity, Branches, Gain) ),
            Scored),
    select_first_best(Scored, Tolerance, BestGain-Boundary),
    Threshold = threshold(BestGain, 0, Boundary),
    count_thresholds(Codes, 0, Sample, MinWeight, Count),
    CountBounds = Count-Count.

weigh_classes(Sample, Rows, Weights) :-
    sample_rows(Sample, SampleRows),
    bits_and(SampleRows, Rows, Subset),
    subsample(Sample, Subset, Subsample),
    sample_counts(Subsample, Counts),
    pairs_values(Counts, Weights).

add_branch_weights(Sample, Groups, Branches0, Branches) :-
    pairs_values(Groups, RowSets),
    maplist(weigh_classes(Sample), RowSets, Added),
    append(Branches0, Added, Branches).

compute_gain(Criterion, Impurity, Branches, Gain) :-
    maplist(compute_impurity(Criterion), Branches, Impurities),
    sum_list(Impurities, Remaining),
    Gain is Impurity - Remaining.

% Best is the first Gain-Item that no later one exceeds by Tolerance. Fails without a positive gain.
select_first_best(Scored, Tolerance, Best) :-
    foldl(keep_better(Tolerance), Scored, 0-none, Best),
    Best \== 0-none.

keep_better(Tolerance, Gain-Item, BestGain-BestItem, Best) :-
    (   Gain > BestGain + Tolerance -> Best = Gain-Item ; Best = BestGain-BestItem ).

% satisfies(+Constraint, +AncestorColumns, +Column, +BranchWeights)

satisfies(none, _, _, _).
satisfies(monotone, _, Column, Branches) :-         % the mean class does not decrease with x
    (   Column == 1 -> maplist(compute_mean_class, Branches, [Low, High]), Low =< High ; true ).
satisfies(multiple_of_three, _, _, [First|_]) :-    % rejects most thresholds, in no pattern
    sum_list(First, Weight),
    Weight mod 3 =:= 0.
satisfies(y_below_x, Ancestors, Column, _) :-
    (   Column == 2 -> Ancestors = [1|_] ; true ).

compute_mean_class([Weight0, Weight1, Weight2], Mean) :-
    Mean is (Weight1 + 2*Weight2) rdiv (Weight0 + Weight1 + Weight2).

% Adapts satisfies/4 to the grower's constraint hook.
check_split(Constraint, Node, Test, Children) :-
    node_path(Node, Path),
    findall(Column, ( member(Ancestor-_, Path), arg(1, Ancestor, Column) ), Ancestors),
    arg(1, Test, TestColumn),
    findall(Weights,
            ( member(_-Child, Children), node_sample(Child, Sample), sample_counts(Sample, Counts),
              class_weights([0, 1, 2], Counts, Weights) ),
            Branches),
    satisfies(Constraint, Ancestors, TestColumn, Branches).

% The pruner cost_complexity: each leaf costs 1.5 more than its training loss.

cost_complexity:estimate_loss(_, _, Loss, Estimate) :-
    Estimate is Loss + 1.5.
cost_complexity:prune_split(Split, Leaf, _, _, _, Subtree) :-
    (   cost_complexity:is_leaf_preferred(Leaf, Split) -> Subtree = Leaf ; Subtree = Split ).
cost_complexity:is_leaf_preferred(training_node(_, _, AsLeaf, _), training_node(_, _, AsTree, _)) :-
    AsLeaf =< AsTree.
cost_complexity:is_always_pruned(training_node(_, Loss, _, _), _) :-
    Loss =< 1.5.

% The reference: grow_reference(+Criterion, +Constraint, +AncestorColumns, +Rows, -Tree), with at
% least two rows in a leaf. A tree is leaf(Label, Weights) or split(Column, Weights, Subtrees).

grow_reference(Criterion, Constraint, Ancestors, Rows, Tree) :-
    count_classes(Rows, Weights),
    create_reference_leaf(Criterion, Weights, Leaf, Loss),
    compute_impurity(Criterion, Weights, Impurity),
    findall(Gain-(Column-Parts),
            ( enumerate_split(Rows, Column, Parts),
              maplist(count_classes, Parts, Branches),
              satisfies(Constraint, Ancestors, Column, Branches),
              compute_gain(Criterion, Impurity, Branches, Gain) ),
            Scored),
    length(Rows, RowCount),
    gain_scale(Criterion, RowCount, Scale),
    (   Loss > 0, select_first_best(Scored, 1.0e-6*Scale, _-(BestColumn-BestParts))
    ->  maplist(grow_reference(Criterion, Constraint, [BestColumn|Ancestors]), BestParts, Subtrees),
        Tree = split(BestColumn, Weights, Subtrees)
    ;   Tree = Leaf
    ).

create_reference_leaf(Criterion, Weights, leaf(Label, Weights), Loss) :-
    (   Criterion = gini(Costs) -> true ; Costs = [1, 1, 1] ),
    pairs_keys_values(Counts, [0, 1, 2], Weights),
    find_cheapest_label(Costs, Counts, Label, Loss).

enumerate_split(Rows, Column, Parts) :-
    between(1, 3, Column),
    findall(Value-Row, ( member(Row, Rows), Row = _-Cells, nth1(Column, Cells, Value) ), Keyed),
    keysort(Keyed, Sorted),
    group_pairs_by_key(Sorted, ByValue),
    pairs_values(ByValue, Groups),
    (   Column == 3
    ->  Parts = Groups
    ;   append(Low, High, Groups),
        maplist(append, [Low, High], Parts)
    ),
    include(subsumes_term([_, _|_]), Parts, [_, _|_]).

count_classes(Rows, Weights) :-
    findall(Count, ( between(0, 2, Class), aggregate_all(count, member(Class-_, Rows), Count) ),
            Weights).

prune_reference(leaf(Label, Weights), leaf(Label, Weights), Cost) :-
    create_reference_leaf(entropy, Weights, _, Loss),
    Cost is Loss + 1.5.
prune_reference(split(Column, Weights, Subtrees0), Tree, Cost) :-
    maplist(prune_reference, Subtrees0, Subtrees, Costs),
    sum_list(Costs, AsTree),
    create_reference_leaf(entropy, Weights, Leaf, Loss),
    (   Loss + 1.5 =< AsTree
    ->  prune_reference(Leaf, Tree, Cost)
    ;   Tree-Cost = split(Column, Weights, Subtrees)-AsTree
    ).

% Tree is the grower's, in the form of the reference. Overrides replace settings.
learn_with(Table, Options, Overrides, Tree) :-
    learning_settings(Options, Settings0),
    put_dict(Overrides, Settings0, Settings),
    learn_tree(Table, Settings, CountTree),
    convert_tree(CountTree, Tree).

convert_tree(leaf(Label, Weights), leaf(Label, Weights)).
convert_tree(node(Name, Weights, Branches), split(Column, Weights, Subtrees)) :-
    once(nth1(Column, [x, y, colour], Name)),
    findall(Subtree,
            ( member(_-Child, Branches), Child \= leaf(_, [0, 0, 0]),
              convert_tree(Child, Subtree) ),
            Subtrees).

breaks_constraint(Constraint, Ancestors, split(Column, _, Subtrees)) :-
    (   maplist(arg(2), Subtrees, Branches),
        \+ satisfies(Constraint, Ancestors, Column, Branches)
    ;   member(Subtree, Subtrees),
        breaks_constraint(Constraint, [Column|Ancestors], Subtree)
    ).

find_rounded_gain(Sample, Codes, Criterion, Rounded) :-
    sample_weight(Sample, Weight),
    create_threshold_search(Criterion, Sample, Weight, 5, 1.0e-9, Search),
    find_threshold(Search, Codes, 0, none, threshold(Gain, _, _), _),
    Rounded is round(Gain*1.0e6).

unpruned_options([algorithm(id3), min_leaf(2)]).

:- begin_tests(criterion).

test(tree_equals_exhaustive_search,
     [ forall(( member(Criterion, [entropy, gini([1, 1, 1]), gini([5, 1, 0])]),
                member(Constraint, [none, monotone, multiple_of_three, y_below_x]),
                between(1, 6, Seed) )),
       Tree == Expected ]) :-
    make_table(Seed, Rows, Table),
    unpruned_options(Options),
    learn_with(Table, Options, _{criterion: Criterion, constraint: user:check_split(Constraint)},
               Tree),
    grow_reference(Criterion, Constraint, [], Rows, Expected).

test(each_criterion_and_constraint_gives_a_different_tree, DistinctCount == 6) :-
    make_table(1, _, Table),
    unpruned_options(Options),
    findall(Tree,
            ( (   member(Criterion, [entropy, gini([1, 1, 1]), gini([5, 1, 0])]),
                  Overrides = _{criterion: Criterion}
              ;   member(Constraint, [monotone, multiple_of_three, y_below_x]),
                  Overrides = _{constraint: user:check_split(Constraint)}
              ),
              learn_with(Table, Options, Overrides, Tree) ),
            Trees),
    sort(Trees, Distinct),
    length(Distinct, DistinctCount).

% Many classes reach the lower bound that two classes do not need.
test(gini_search_equals_exhaustive_search, [forall(between(1, 40, Seed)), Gain == Expected]) :-
    set_random(seed(Seed)),
    random_member(ClassCount, [2, 3, 8]),
    findall(Code-Class,
            ( between(1, 150, _), random_between(0, 99, Code), random(Noise),
              Class is truncate(Code/40 + 3*Noise**3) mod ClassCount ),
            Rows),
    pairs_keys_values(Rows, CodeList, ClassList),
    maplist(list_codes, [CodeList, ClassList], [Codes, ClassCodes]),
    all_bits(150, All),
    rows_by_code(ClassCodes, All, Classes),
    weighted_sample(All, Classes, unit, Sample),
    maplist(find_rounded_gain(Sample, Codes), [gini, gini([])], [Gain, Expected]).

test(unimplemented_operation_raises, error(existence_error(matching_rule, _))) :-
    make_table(1, _, Table),
    learn_with(Table, [algorithm(id3), group_values(true)], _{criterion: gini([1, 1, 1])}, _).

test(pruning_and_raising_keep_the_constraint,
     [ forall(( member(Constraint, [monotone, multiple_of_three, y_below_x]),
                between(1, 20, Seed) )) ]) :-
    make_table(Seed, _, Table),
    learn_with(Table, [], _{constraint: user:check_split(Constraint)}, Tree),
    assertion(\+ breaks_constraint(Constraint, [], Tree)).

test(forced_root_must_satisfy_the_constraint, error(domain_error(root, y))) :-
    make_table(1, _, Table),
    learn_with(Table, [root(y)], _{constraint: user:check_split(y_below_x)}, _).

test(second_pruner_equals_bottom_up_reference, [forall(between(1, 10, Seed)), Tree == Expected]) :-
    make_table(Seed, Rows, Table),
    unpruned_options(Options),
    learn_with(Table, Options, _{pruner: cost_complexity}, Tree),
    grow_reference(entropy, none, [], Rows, Grown),
    prune_reference(Grown, Expected, _).

:- end_tests(criterion).

% Two splitters that propose no test, and record how many threads exist while they run.

pydt_splitter:splitter_property(unsafe_splitter, thread_unsafe).

:- forall(member(Splitter, [safe_splitter, unsafe_splitter]),
          ( assertz(Splitter:restrict_state(Sample, State, Sample, State)),
            assertz(( Splitter:find_candidates(_, _, Cell, [], Cell) :-
                          user:store_thread_count(Cell) )) )).

store_thread_count(Cell) :-
    aggregate_all(count, ( thread_property(Id, status(running)), Id \== gc ), Count),
    nb_setarg(1, Cell, Count).

:- begin_tests(splitter).

test(thread_unsafe_splitter_gets_one_thread,
     [ forall(member(Splitter-Expected, [safe_splitter-3, unsafe_splitter-1])),
       Count == Expected ]) :-
    weighted_sample(0b11, [0-0b01, 1-0b10], [1000-0b11], Sample),
    learning_settings([jobs(3)], Settings),
    Cell = thread_count(0),
    grow_with_splitter(Splitter, Sample, Cell, Settings, _),
    arg(1, Cell, Count).

:- end_tests(splitter).
