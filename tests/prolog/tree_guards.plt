% Guards in random trees, compared on every input with applying them to each prediction.

:- use_module(library(plunit)).
:- use_module(library(random)).
:- use_module('../../pl/util/prelude').
:- use_module('../../pl/data/dataset').
:- use_module('../../pl/data/table').
:- use_module('../../pl/model/model').
:- use_module('../../pl/model/validation').
:- use_module('../../pl/policy/fixed_outputs').
:- use_module('../../pl/policy/guarded_outputs').
:- use_module('../../pl/policy/trees/tree_guards').
:- use_module('../../pl/policy/trees/tree_regions').
:- use_module('../../pl/tree/options').
:- use_module('../../pl/train/learner').

attribute_domain(x, [0, 1, 2, 3]).
attribute_domain(y, [0, 1, 2]).
attribute_domain(color, [red, green, blue, white]).
attribute_domain(grade, [g1, g2, g3, g4]).

list_inputs(Rows) :-
    findall(Name, attribute_domain(Name, _), Names),
    findall(Row, foldl(add_optional_value, Names, Row, []), Rows).

add_optional_value(_) --> [].
add_optional_value(Name) -->
    { attribute_domain(Name, Values), member(Value, Values) },
    [Name-Value].

create_random_table(Classes, Examples, Table) :-
    list_inputs(Inputs),
    findall(example(Id, Class, Row),
            ( between(1, 25, Id), random_member(Row, Inputs), random_member(Class, Classes) ),
            Examples),
    maplist(attribute_domain, [color, grade], [Colors, Grades]),
    examples_table([x-continuous, y-continuous, color-Colors, grade-Grades], label-Classes,
                   Examples, Unordered),
    table_with_order(Unordered, grade, Grades, Table).

draw_condition(Name-Outcome) :-
    random_member(Name, [x, y, color, grade]),
    attribute_domain(Name, Values),
    (   Values = [0|Positive]
    ->  random_member(Value, Positive),
        Threshold is Value - 1,
        random_member(Known, [at_most(Threshold), above(Threshold)])
    ;   random_between(1, 3, Count),
        draw_sublist(Count, Values, Subset),
        values_outcome(Subset, Known)
    ),
    random_member(Outcome, [Known, Known, Known, or_missing(Known), is_missing, not_missing]).

draw_sublist(Count, List, Sublist) :-
    random_permutation(List, Shuffled),
    length(Chosen, Count),
    append(Chosen, _, Shuffled),
    intersection(List, Chosen, Sublist).

% No guard forbids the first class, so the guards never contradict each other.
draw_guard([_|Classes], Number, guard(Conditions, forbid(Forbidden), Number)) :-
    random_between(1, 3, ConditionCount),
    length(Conditions, ConditionCount),
    maplist(draw_condition, Conditions),
    length(Classes, MaxCount),
    random_between(1, MaxCount, Count),
    draw_sublist(Count, Classes, Forbidden).

draw_output(Classes, Output) :-
    findall(Weight, ( member(_, Classes), random_between(1, 1000, Weight) ), Weights),
    normalize_weights(Weights, Output).

draw_predictions(Classes, leaf(_, Weights), leaf(fixed(Output, []), Weights)) :-
    draw_output(Classes, Output).
draw_predictions(Classes, node(Name, Weights, Branches0), node(Name, Weights, Branches)) :-
    pairs_keys_values(Branches0, Outcomes, Children0),
    maplist([Child0, Child]>>once(draw_predictions(Classes, Child0, Child)), Children0, Children),
    pairs_keys_values(Branches, Outcomes, Children).

create_constrained_table(Table0, Guards, Ranking-OrdersProbability, Table) :-
    (   Ranking == none -> Directions = [] ; Directions = [direction(x, ascending, 1)] ),
    table_with_constraints(Table0,
                           constraints{goals: [], guards: Guards, ranking: Ranking,
                                       directions: Directions,
                                       orders_probability: OrdersProbability},
                           Table).

create_problem(Seed, problem(Table, Examples, Guards, Tree0, Tree)) :-
    set_random(seed(Seed)),
    random_member(Classes, [[a, b], [a, b, c], [a, b, c, d]]),
    create_random_table(Classes, Examples, Table0),
    random_between(1, 4, GuardCount),
    findall(Guard, ( between(1, GuardCount, Number), draw_guard(Classes, Number, Guard) ), Guards),
    create_constrained_table(Table0, Guards, none-false, Table),
    learning_settings([missing(branch), prune(false), min_leaf(1), jobs(1)], Settings),
    learn_count_tree(Table0, Settings, Learned),
    once(draw_predictions(Classes, Learned, Tree0)),
    guard_tree(Table, Settings, Tree0, Tree).

% Path has the index of each branch from the root to a Node that Row reaches.
reach_node(Node, _, [], Node).
reach_node(node(Name, _, Branches), Row, [Index|Path], Node) :-
    nth1(Index, Branches, Open-Child),
    close_outcome(Branches, Open, Outcome),
    condition_holds(Row, Name-Outcome),
    reach_node(Child, Row, Path, Node).

find_prediction(Tree, Row, Prediction) :-
    findall(Found, reach_node(Tree, Row, _, leaf(Found, _)), [Prediction]).

find_best_allowed(Classes, Forbidden, Output, Best) :-
    pairs_keys_values(Pairs, Classes, Output),
    aggregate_all(max(Probability, Class),
                  ( member(Class-Probability, Pairs), \+ memberchk(Class, Forbidden) ),
                  max(_, Best)).

has_expected_prediction(problem(Table, _, Guards, Tree0, Tree), Row) :-
    table_schema(Table, Schema),
    schema_classes(Schema, Classes),
    find_prediction(Tree0, Row, fixed(Output0, [])),
    find_prediction(Tree, Row, fixed(Output, Numbers)),
    findall(Class,
            ( member(guard(Conditions, forbid(Listed), _), Guards),
              maplist(condition_holds(Row), Conditions), member(Class, Listed) ),
            Forbidden),
    (   Forbidden == [] -> Output == Output0 ; true ),
    (   Numbers == [] -> Output == Output0 ; Output \== Output0 ),
    find_best_allowed(Classes, Forbidden, Output0, Label),
    majority_class(Classes, Output, Label).

has_true_weights(problem(Table, Examples, _, _, Tree)) :-
    table_schema(Table, Schema),
    schema_classes(Schema, Classes),
    findall(Path-Class,
            ( member(example(_, Class, Row), Examples), reach_node(Tree, Row, Path, _) ),
            Visits),
    forall(enumerate_node(Tree, Path, Node),
           ( node_weights(Node, Weights),
             findall(Count, ( member(Class, Classes),
                              aggregate_all(count, member(Path-Class, Visits), Count) ),
                     Weights) )).

enumerate_node(Node, [], Node).
enumerate_node(node(_, _, Branches), [Index|Path], Node) :-
    nth1(Index, Branches, _-Child),
    enumerate_node(Child, Path, Node).

count_unreachable_leaves(Inputs, Tree, Count) :-
    setof(Path, Row^P^W^( member(Row, Inputs), reach_node(Tree, Row, Path, leaf(P, W)) ), Paths),
    length(Paths, ReachedCount),
    count_leaves(Tree, LeafCount),
    Count is LeafCount - ReachedCount.

has_valid_splits(problem(Table, _, _, _, Tree)) :-
    table_schema(Table, Schema),
    findall(test(Name, Weights, Outcomes),
            ( sub_node(node(Name, Weights, Branches), Tree), pairs_keys(Branches, Outcomes) ),
            Facts),
    \+ find_model_error(Schema, [], [], Facts, _),
    \+ ( sub_node(node(_, _, Branches), Tree),
         select(_-leaf(fixed(Output, _), _), Branches, Others),
         memberchk(_-leaf(fixed(Output, _), _), Others) ).

% The probability of the highest classes of Higher is at least that of Lower.
dominates_output(Higher, Lower) :-
    foldl([High, Low, Sum0, Sum]>>(Sum is Sum0 + Low - High, Sum > -1.0e-12), Higher, Lower, 0, _).

create_context(Classes, Options, OrdersProbability, Context) :-
    create_random_table(Classes, _, Table0),
    findall([Class], member(Class, Classes), Ranking),
    create_constrained_table(Table0, [], Ranking-OrdersProbability, Table),
    learning_settings(Options, Settings),
    create_guard_context(Table, Settings, Context).

% Low and High are the indices of the lowest and the highest class that the guard allows.
bound_output(Context, Low-High, Output0, Output) :-
    findall(Class, ( nth1(Index, Context.classes, Class), \+ between(Low, High, Index) ),
            Forbidden),
    guard_prediction(Context, [guard([], forbid(Forbidden), 1)], fixed(Output0, []),
                     fixed(Output, _)),
    forall(( nth1(Index, Output, Probability), \+ between(Low, High, Index) ), Probability =:= 0).

decide_label(Context, Output, Label) :-
    decide_output(Context.estimator, Output, Label).

:- begin_tests(tree_guards).

test(guarded_tree_matches_naive_guards, forall(between(1, 25, Seed))) :-
    create_problem(Seed, Problem),
    list_inputs(Inputs),
    assertion(maplist(has_expected_prediction(Problem), Inputs)),
    assertion(has_true_weights(Problem)),
    assertion(has_valid_splits(Problem)),
    Problem = problem(_, _, _, Tree0, Tree),
    (   count_unreachable_leaves(Inputs, Tree0, 0)
    ->  assertion(count_unreachable_leaves(Inputs, Tree, 0))
    ;   true
    ).

test(bounds_keep_the_order_of_labels_and_probabilities,
     forall(( member(Classes-Options, [ [a, b, c]-[], [a, b, c, d]-[], [a, b, c]-[cost([a=5])],
                                        [a, b, c]-[cost([a:c=5, b:c=2])] ]),
              member(OrdersProbability, [false, true]) ))) :-
    set_random(seed(1)),
    create_context(Classes, Options, OrdersProbability, Context),
    length(Classes, Count),
    forall(( between(1, 1000, _),
             maplist(draw_output(Classes), [Lower0, Higher0]),
             dominates_output(Higher0, Lower0),
             maplist(decide_label(Context), [Lower0, Higher0], [LowerLabel0, HigherLabel0]),
             LowerLabel0 @=< HigherLabel0,
             length(Draws, 4), maplist(random_between(1, Count), Draws), msort(Draws, [A, B, C, D]),
             member(LowerBounds-HigherBounds, [(A-B)-(C-D), (A-C)-(B-D)]) ),
           ( bound_output(Context, LowerBounds, Lower0, Lower),
             bound_output(Context, HigherBounds, Higher0, Higher),
             maplist(decide_label(Context), [Lower, Higher], [LowerLabel, HigherLabel]),
             assertion(LowerLabel @=< HigherLabel),
             assertion(( OrdersProbability == false ; dominates_output(Higher, Lower) )) )).

test(forbidden_class_of_least_expected_cost_is_not_the_label, Label == a) :-
    create_random_table([a, b, c], _, Table0),
    create_constrained_table(Table0, [], none-false, Table),
    learning_settings([cost([a:b=9, b:a=9])], Settings),
    create_guard_context(Table, Settings, Context),
    guard_prediction(Context, [guard([], forbid([c]), 1)], fixed([0.3, 0.2, 0.5], []),
                     fixed(Output, [1])),
    decide_label(Context, Output, Label).

:- end_tests(tree_guards).
