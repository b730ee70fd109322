% Folds, and evaluation from the REPL.
:- use_module(library(plunit)).
:- use_module('../../pl/pydt').
:- use_module('../../pl/data/bitset').
:- use_module('../../pl/data/dataset').
:- use_module('../../pl/data/table').
:- use_module('../../pl/selection/folds').

steps:attribute_values(step, continuous).
steps:attribute_values(colour, [red, green, blue]).
steps:class(kind).
steps:class_values([low, high, rare]).
steps:example(Id, Class, [step-Id, colour-Colour]) :-
    between(1, 103, Id),
    Index is Id mod 3,
    nth0(Index, [red, green, blue], Colour),
    (   Id mod 20 =:= 0 -> Class = rare ; Id > 60, Colour \== red -> Class = high ; Class = low ).

% The same kind of rows, declared in another order, with one class more and one less.
others:attribute_values(colour, [blue, red, pink]).
others:attribute_values(step, continuous).
others:class(kind).
others:class_values([new, high, low]).
others:example(1, high, [colour-blue, step-90]).
others:example(2, low, [colour-red, step-90]).
others:example(3, low, [colour-pink, step-2]).
others:example(4, new, [colour-red, step-2]).

amounts:attribute_values(step, continuous).
amounts:class(amount).
amounts:class_values(continuous).
amounts:example(Id, Amount, [step-Id]) :-
    nth1(Id, [1, 3, 11, 13], Amount).

compute_range(Counts, Range) :-
    max_list(Counts, Max),
    min_list(Counts, Min),
    Range is Max - Min.

:- begin_tests(scores).

test(folds_are_stratified, forall(member(Count, [2, 7, 10, 103]))) :-
    dataset_table(steps, Table),
    assign_folds(Table, Count, 4, Folds),
    assertion(length(Folds, Count)),
    findall(Row, ( member(Fold, Folds), bits_member(Row, Fold) ), Rows),
    numlist(0, 102, All),
    assertion(msort(Rows, All)),
    table_classes(Table, Classes),
    table_rows(Table, AllRows),
    forall(member(_-Members, [all-AllRows|Classes]),
           ( maplist(bits_and_count(Members), Folds, Counts),
             compute_range(Counts, Range),
             Range =< 1 )).
test(folds_partition_selected_rows, Union =:= Subset) :-
    dataset_table(steps, Table),
    Subset is (1 << 90) - (1 << 20),
    table_subset(Table, Subset, Subtable),
    assign_folds(Subtable, 3, 1, Folds),
    foldl(bits_xor, Folds, 0, Union).
test(cross_validation_beats_baseline_and_prints, Rows-Folds == 103-4) :-
    dt_evaluate(steps, Evaluation, [folds(4), group_values(true)]),
    _{rows: Rows, sizes: Sizes, accuracy: Accuracy, baseline: Baseline} :< Evaluation,
    length(Sizes, Folds),
    assertion(Accuracy > Baseline),
    with_output_to(string(Text), dt_print(Evaluation)),
    assertion(sub_string(Text, 0, _, _, "kind: 4-fold")).
test(model_on_other_examples_gives_test_score, Actual == test-[low, high, rare, new]-0.75) :-
    dt_learn(steps, Model),
    dt_evaluate(others, Evaluation, [model(Model)]),
    _{method: Method, classes: Classes, accuracy: Accuracy} :< Evaluation,
    Actual = Method-Classes-Accuracy.
test(model_on_training_examples_gives_training_score, Method == training) :-
    dt_learn(steps, Model),
    dt_evaluate(steps, Evaluation, [model(Model)]),
    get_dict(method, Evaluation, Method).
test(model_option_rejects_other_options, error(domain_error(evaluation_options, _))) :-
    dt_learn(steps, Model),
    dt_evaluate(steps, _, [model(Model), folds(3)]).
test(time_folds_predict_only_later_rows, Counts == 77-26-[1, 1, 1]) :-
    dt_evaluate(steps, Evaluation, [time(step), folds(3), max_depth(0)]),
    _{rows: Rows, training_only_rows: TrainingOnly, sizes: Sizes} :< Evaluation,
    Counts = Rows-TrainingOnly-Sizes.
test(nominal_time_is_rejected, error(domain_error(time, colour))) :-
    dt_evaluate(steps, _, [time(colour)]).
test(subgroups_follow_declared_order, Counts == [red-34, green-35, blue-34]) :-
    dt_evaluate(steps, Evaluation, [by(colour), folds(2)]),
    get_dict(subgroups, Evaluation, Subgroups),
    maplist([Subgroup, Value-Rows]>>(_{value: Value, rows: Rows} :< Subgroup), Subgroups, Counts).
test(unbound_fold_count_is_rejected, error(domain_error(folds, _))) :-
    dt_evaluate(steps, _, [folds(_)]).
test(chosen_options_reproduce_tuned_tree, RelearnedTree == Tree) :-
    dt_learn(steps, Model, [auto(true)]),
    dt_tuning(Model, tuning(Chosen, _)),
    dt_learn(steps, Relearned, Chosen),
    maplist(dt_tree, [Model, Relearned], [Tree, RelearnedTree]).
test(numeric_target_is_scored_beside_the_training_mean) :-
    dt_learn(amounts, Model, [max_depth(1), min_leaf(1), prune(false)]),
    dt_evaluate(amounts, Evaluation, [model(Model)]),
    _{method: Method, rmse: RMSE, r2: R2, baseline_mae: MAE, accuracy: Accuracy} :< Evaluation,
    assertion(Method-Accuracy == training-none),
    assertion(abs(RMSE - 1) + abs(R2 - 25/26) + abs(MAE - 5) < 1.0e-12).
test(leave_one_out_baseline_excludes_the_held_out_row) :-
    dt_evaluate(amounts, Evaluation, [folds(4), max_depth(0)]),
    get_dict(baseline_mae, Evaluation, MAE),
    assertion(abs(MAE - 20/3) < 1.0e-12),
    with_output_to(string(Text), dt_print(Evaluation)),
    assertion(sub_string(Text, _, _, _, "6.667")).
test(model_of_another_task_is_rejected, error(domain_error(task, regression))) :-
    dt_learn(steps, Model, [max_depth(0)]),
    dt_evaluate(amounts, _, [model(Model)]).

:- end_tests(scores).
