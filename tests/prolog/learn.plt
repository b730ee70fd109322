% The learning API, the option parser, the pruner's estimates, and the worker pool.

:- use_module(library(plunit)).
:- use_module('../../pl/pydt').
:- use_module('../../pl/tree/error_estimate').
:- use_module('../../pl/util/option_parser').
:- use_module('../../pl/util/progress').
:- use_module('../../pl/util/worker_pool').
:- use_module('../../examples/recruitment').

sailing:attribute_values(wind, continuous).
sailing:class(sail).
sailing:class_values([yes, no]).
sailing:example(Id, Class, [wind-Wind]) :-
    nth1(Id, [9-yes, 12-yes, 15-yes, 31-no, 40-no, _-no], Wind-Class).

deliveries:attribute_values(distance, continuous).
deliveries:class(arrival).
deliveries:class_values(continuous).
deliveries:example(Day, date(2026, 1, Day), [distance-Day]) :-
    between(1, 3, Day).

:- begin_tests(learning_api).

test(regression_rejects_a_date_target, error(domain_error(numeric_target, arrival))) :-
    dt_learn(deliveries, _).

test(threshold_is_a_training_value, Tree == tree(wind, threshold(15), leaf(yes), leaf(no))) :-
    dt_learn(sailing, Model),
    dt_tree(Model, Tree).

test(missing_value_gives_weighted_vote, [forall(member(Instance, [[], [wind-_]]))]) :-
    dt_learn(sailing, Model),
    dt_probabilities(Model, Instance, [yes-Yes, no-No]),
    assertion(abs(Yes - 0.5) + abs(No - 0.5) < 1.0e-9),
    dt_predict(Model, Instance, yes).

test(cart_threshold_is_short_and_missing_value_takes_one_branch,
     [ forall(member(Options, [[], [criterion(gini)], [max_leaves(2)], [root(wind)]])),
       Labels == [yes, no, no] ]) :-
    dt_learn(sailing, Model, [algorithm(cart)|Options]),
    maplist(dt_predict(Model), [[wind-20], [wind-20.5], []], Labels).

test(learning_is_deterministic_and_completes_progress,
     [ forall(member(Options, [ [missing(branch)], [missing(branch), group_values(true)],
                                [algorithm(cart)], [algorithm(cart), ccp_alpha(0.3)],
                                [algorithm(cart), max_leaves(3)],
                                [algorithm(cart), max_leaves(99)] ])),
       cleanup(nb_delete(pydt_progress)),
       true(abs(Completed - 1) < 1.0e-9) ]) :-
    track_progress(test_progress),
    dt_learn(recruitment, _, Options),
    get_flag(test_progress, Completed).

test(predict_fails_for_wrong_label, fail) :-
    dt_learn(sailing, Model),
    dt_predict(Model, [wind-50], yes).

test(predict_rejects_unknown_attribute, error(existence_error(attribute, rain))) :-
    dt_learn(sailing, Model),
    dt_predict(Model, [rain-1], _).

test(learn_rejects_unknown_option, error(domain_error(learning_option, leaves(3)))) :-
    dt_learn(sailing, _, [leaves(3)]).

test(learn_rejects_invalid_option_value, error(domain_error(confidence, 1))) :-
    dt_learn(sailing, _, [confidence(1)]).

test(learn_rejects_module_without_examples, error(existence_error(procedure, _))) :-
    dt_learn(lists, _).

test(print_rejects_non_model, error(type_error(model, leaf(yes)))) :-
    dt_print(leaf(yes)).

test(saved_model_round_trips, [setup(tmp_file(model, File)), cleanup(delete_file(File)),
                               Loaded-LoadedMetadata == Predictor-Metadata]) :-
    dt_learn(recruitment, Model, [algorithm(id3)]),
    Model = model(_, Predictor, Metadata),
    dt_save(Model, File),
    dt_load(File, model(_, Loaded, LoadedMetadata)).

:- end_tests(learning_api).

example_option(folds, between(2, 2000), none).
example_option(format, oneof([text, html]), text).

:- begin_tests(option_parser).

test(first_option_wins_and_defaults_are_unchecked, Pairs == [folds-none, format-html]) :-
    parse_options(example_option, example, [format(html), format(text)], Values),
    dict_pairs(Values, _, Pairs).

test(rejects_malformed_option,
     [ forall(member(Option, [seed(1), folds, folds(), folds(2, 3), folds=2, _])),
       error(domain_error(example, _)) ]) :-
    parse_options(example_option, example, [Option], _).

test(rejects_non_list, error(type_error(list, folds(2)))) :-
    parse_options(example_option, example, folds(2), _).

test(message_names_option_type_and_value,
     [ forall(member(Option-Expected,
                     [ folds(2.5)-"folds must be an integer from 2 to 2,000, not 2.5",
                       format(pdf)-"format must be one of text, html, not pdf",
                       seed(1)-"seed(1) is not an option; valid options: folds, format" ])),
       Message == Expected ]) :-
    catch(parse_options(example_option, example, [Option], _), error(_, pydt(option, Message)),
          true).

:- end_tests(option_parser).

:- begin_tests(error_estimate).

% Enumerates the ways to put RowCount rows, one of a minority class, into up to three leaves of
% which two have at least MinLeaf rows.
enumerate_split_estimate(Bound, MinLeaf, RowCount, Estimate) :-
    between(1, RowCount, WithMinority),
    Remaining is RowCount - WithMinority,
    between(0, Remaining, Second),
    Third is Remaining - Second,
    include(=<(MinLeaf), [WithMinority, Second, Third], [_, _|_]),
    (   WithMinority =:= 1 -> Errors = 0 ; Errors = 1 ),
    maplist(estimated_errors(Bound), [WithMinority, Second, Third], [Errors, 0, 0], Estimates),
    sum_list(Estimates, Estimate).

test(min_split_estimate_is_a_lower_bound,
     [ forall(( member(Confidence, [0.001, 0.1, 0.25, 0.6]), member(MinLeaf, [1, 2, 3]),
                member(RowCount, [6, 9, 30]), member(Errors, [one, any]) )),
       true(Min >= LowerBound - 1.0e-9) ]) :-
    error_bound(Confidence, Bound),
    aggregate_all(min(Estimate), enumerate_split_estimate(Bound, MinLeaf, RowCount, Estimate), Min),
    min_split_estimate(Bound, MinLeaf, RowCount, Errors, LowerBound).

test(bound_has_the_normal_quantile, true(abs(Z - 0.6744897501960817) < 1.0e-12)) :-
    error_bound(0.25, bound(_, Z)).

:- end_tests(error_estimate).

% Sums 1000 // N for N from Low to High, forking at each bisection.
sum_quotients(Pool, Low, High, Sum) :-
    (   Low =:= High
    ->  Sum is 1000 // Low
    ;   Middle is (Low + High) >> 1,
        Next is Middle + 1,
        fork_join(Pool, sum_quotients(Pool, Low, Middle, A), sum_quotients(Pool, Next, High, B), B),
        Sum is A + B
    ).

count_threads(Count) :-
    aggregate_all(count, ( thread_property(Id, status(_)), Id \== gc ), Count).

:- begin_tests(worker_pool).

test(forked_sum_equals_sequential_sum, Sum == Expected) :-
    aggregate_all(sum(1000 // N), between(1, 500, N), Expected),
    with_worker_pool(3, Pool, sum_quotients(Pool, 1, 500, Sum)).

test(error_stops_all_workers, Error-After == evaluation_error(zero_divisor)-Before) :-
    count_threads(Before),
    catch(with_worker_pool(3, Pool, sum_quotients(Pool, -40, 20, _)), error(Error, _), true),
    count_threads(After).

:- end_tests(worker_pool).
