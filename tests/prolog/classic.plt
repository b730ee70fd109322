% The worked examples of the classic learners, through the Prolog API.
:- use_module(library(plunit)).
:- use_module('../../pl/pydt').
:- use_module('../../examples/recruitment').
:- ensure_loaded('../../examples/reads').
:- use_module('../../pl/tree/error_estimate').

% Asserts a data set in Module. Each of Rows is Copies*(Values-Class).
assert_dataset(Module, Declarations, Classes, Rows) :-
    pairs_keys(Declarations, Names),
    forall(member(Name-Values, Declarations), assertz(Module:attribute_values(Name, Values))),
    assertz(Module:class(class)),
    assertz(Module:class_values(Classes)),
    forall(( member(Copies*(Values-Class), Rows), between(1, Copies, _) ),
           ( pairs_keys_values(Instance, Names, Values),
             assertz(Module:example(row, Class, Instance)) )).

:- assert_dataset(steps, [x-continuous], [a, b],
                  [1*([1]-a), 1*([2]-a), 1*([3]-a), 1*([4]-b), 1*([5]-b), 1*([6]-b)]).
:- assert_dataset(codes, [x-[5, 6]], [a, b], [3*([5]-a), 3*([6]-b)]).
:- assert_dataset(conflicting, [x-continuous], [1, 2, 10], [2*([1]-1), 2*([1]-2), 3*([1]-10)]).
:- assert_dataset(low_gain, [a-[0, 1], b-[0, 1]], [y, n],
                  [2*([1, 1]-y), 2*([0, 1]-y), 1*([0, 0]-y), 4*([0, 0]-n), 1*([0, 1]-n)]).
:- assert_dataset(skewed, [v-[p, q, r]], [a, b], [6*([p]-a), 9*([q]-a), 1*([r]-b)]).
:- assert_dataset(xor, [p-[0, 1], q-[0, 1]], [a, b],
                  [25*([0, 0]-a), 25*([0, 1]-b), 25*([1, 0]-b), 25*([1, 1]-a)]).
:- assert_dataset(days, [day-continuous], [a, b],
                  [3*([date(2020, 1, 9)]-a), 3*([date(2020, 2, 1)]-b)]).
:- assert_dataset(all_missing, [v-[p, q], w-[r, s]], [a, b],
                  [4*([p, _]-a), 2*([q, r]-b), 2*([q, s]-a)]).
:- forall(member(Fact, [attribute_values(_, _), class(_), class_values(_)]),
          forall(recruitment:Fact, assertz(one_missing:Fact))),
   forall(recruitment:example(Id, Class, [Prog, Com, Pres]),
          (   Id == 1
          ->  assertz(one_missing:example(Id, Class, [Prog, com-_, Pres]))
          ;   assertz(one_missing:example(Id, Class, [Prog, Com, Pres]))
          )).

% Each of Numbers rounds to its Expected text, at that text's number of decimals.
assert_rounded(Expected, Numbers) :-
    maplist(assert_rounds_to, Expected, Numbers).

assert_rounds_to(Expected, Number) :-
    split_string(Expected, ".", "", [_, Decimals]),
    string_length(Decimals, DecimalCount),
    format(string(Text), "~*f", [DecimalCount, Number]),
    assertion(Text == Expected).

get_trace_node(Dataset, Options, Path, Node) :-
    dt_trace(Dataset, Trace, Options),
    get_dict(nodes, Trace, Nodes),
    once(( member(Node, Nodes), get_dict(path, Node, Path) )).

get_field_values(Dict, ListKey, Key, Values) :-
    get_dict(ListKey, Dict, List),
    maplist(get_dict(Key), List, Values).

get_candidate(Node, Name, Candidate) :-
    get_dict(candidates, Node, Candidates),
    once(( member(Candidate, Candidates), get_dict(attribute, Candidate, Name) )).

get_values(Dict, Keys, Values) :-
    maplist([Key, Value]>>get_dict(Key, Dict, Value), Keys, Values).

learn_tree(Dataset, Options, Tree) :-
    dt_learn(Dataset, Model, Options),
    dt_tree(Model, Tree).

textbook_tree(tree(com, [ boring-tree(prog, [average-leaf(no), good-leaf(yes), poor-leaf(no)]),
                          liar-leaf(no), ok-leaf(yes) ])).
pruned_tree(tree(com, [boring-leaf(no), liar-leaf(no), ok-leaf(yes)])).
interval_tree(tree(x, threshold(6), tree(x, threshold(3), leaf(a), leaf(b)), leaf(a))).

get_error_message(Goal, Message) :-
    catch(( Goal, Message = none ), error(_, pydt(_, Message)), true).

:- begin_tests(recruitment).

test(root_entropies_match_textbook) :-
    get_trace_node(recruitment, [], [], Root),
    get_values(Root, [entropy], Entropy),
    assert_rounded(["0.9710"], Entropy),
    get_field_values(Root, candidates, conditional_entropy, Conditional),
    assert_rounded(["0.6000", "0.3245", "0.8265"], Conditional),
    get_field_values(Root, candidates, ratio, Ratios),
    assert_rounded(["0.2361", "0.4115", "0.1115"], Ratios),
    get_candidate(Root, prog, Prog),
    get_field_values(Prog, branches, entropy, [Average|_]),
    assert_rounded(["0.918"], [Average]).
test(second_split_matches_textbook) :-
    get_trace_node(recruitment, [algorithm(id3)], ["com = boring"], Node),
    get_field_values(Node, candidates, conditional_entropy, Conditional),
    assert_rounded(["0.0000", "0.6887"], Conditional).
test(id3_learns_textbook_tree, Tree == Textbook) :-
    textbook_tree(Textbook),
    learn_tree(recruitment, [algorithm(id3)], Tree).
test(prediction_depends_on_root, all(Root-Class == [prog-no, com-no, pres-yes])) :-
    member(Root, [prog, com, pres]),
    dt_learn(recruitment, Model, [algorithm(id3), root(Root)]),
    dt_predict(Model, [prog-poor, com-liar, pres-neat], Class).
test(c45_learns_smaller_tree, Trees == [PrunedTree, PrunedTree, PrunedTree]) :-
    pruned_tree(PrunedTree),
    maplist(learn_tree(recruitment), [[], [prune(false)], [min_leaf(1)]], Trees).
test(pruning_estimates_match_textbook, Choices == [leaf, keep]) :-
    dt_trace(recruitment, Trace, [min_leaf(1)]),
    get_dict(prunings, Trace, [Boring, Root]),
    get_values(Boring, [as_tree, as_leaf], Lower),
    assert_rounded(["2.50", "2.17"], Lower),
    get_values(Root, [as_leaf, as_branch, as_tree], Upper),
    assert_rounded(["5.56", "5.56", "4.39"], Upper),
    get_field_values(Trace, prunings, choice, Choices).
test(missing_value_is_split_fractionally) :-
    get_trace_node(one_missing, [], [], Root),
    get_candidate(Root, com, Com),
    get_values(Com, [gain, split_information], Numbers),
    assert_rounded(["0.502", "1.846"], Numbers),
    get_field_values(Com, branches, weight, Weights),
    assert_rounded(["4.44", "3.33", "2.22"], Weights).
test(unseen_value_takes_weighted_vote, Class == no) :-
    dt_learn(recruitment, Model),
    dt_predict(Model, [com-shy], Class),
    dt_probabilities(Model, [com-shy], [no-No, yes-Yes]),
    assert_rounded(["0.600", "0.400"], [No, Yes]).
test(markdown_trace_has_scores,
     true(sub_string(Text, _, _, _, "| 0.3245 | 0.6464 | 1.5710 | 0.4115 |"))) :-
    with_output_to(string(Text), dt_trace(recruitment, [to(markdown), depth(0)])).

:- end_tests(recruitment).
:- begin_tests(c45_numbers).

test(min_split_stops_growth, Trees == [tree(x, threshold(3), leaf(a), leaf(b)), leaf(a)]) :-
    maplist(learn_tree(steps), [[min_split(6)], [min_split(7)]], Trees).
test(threshold_gain_includes_penalty,
     forall(member(Options-Gain, [ [algorithm(id3), min_split(6)]-"1.000",
                                   []-"0.736", [min_leaf(1)]-"0.613" ]))) :-
    get_trace_node(steps, Options, [], Root),
    get_field_values(Root, candidates, threshold, [3]),
    get_field_values(Root, candidates, gain, Gains),
    assert_rounded([Gain], Gains).
test(nominal_values_may_be_integers, Tree == tree(x, [5-leaf(a), 6-leaf(b)])) :-
    c45:learn(codes, Tree).
test(identical_rows_give_majority_leaf, Tree == leaf(10)) :-
    c45:learn(conflicting, Tree).
test(best_ratio_needs_average_gain, Verdicts == [below_average, best]) :-
    get_trace_node(low_gain, [], [], Root),
    get_field_values(Root, candidates, gain, Gains),
    get_field_values(Root, candidates, ratio, [Ratio, _]),
    assert_rounded(["0.328", "0.236", "0.278"], [Ratio|Gains]),
    get_field_values(Root, candidates, verdict, Verdicts),
    c45:learn(low_gain, tree(b, _)).
test(error_bound_matches_c45,
     forall(member(Errors/Rows-Rate, [0/6-"0.2063", 0/1-"0.7500", 1/16-"0.1547"]))) :-
    error_bound(0.25, Bound),
    estimated_errors(Bound, Rows, Errors, Estimate),
    Fraction is Estimate/Rows,
    assert_rounded([Rate], [Fraction]).
test(pure_leaves_are_pruned, Pruned == leaf(a)) :-
    dt_trace(skewed, Trace, []),
    get_dict(prunings, Trace, [Pruning]),
    get_values(Pruning, [as_tree, as_leaf], Numbers),
    assert_rounded(["3.27", "2.48"], Numbers),
    c45:learn(skewed, Tree),
    Tree = tree(v, _),
    c45:prune(skewed, Tree, Pruned).
test(xor_is_one_leaf, Tree == leaf(a)) :-
    c45:learn(xor, Tree).

:- end_tests(c45_numbers).
:- begin_tests(c45_interface).

test(learn_returns_plain_tree, Tree == PrunedTree) :-
    pruned_tree(PrunedTree),
    c45:learn(recruitment, Tree).
test(prune_applies_its_parameters, Pruned == [PrunedTree, Textbook, PrunedTree, leaf(no)]) :-
    pruned_tree(PrunedTree),
    textbook_tree(Textbook),
    maplist(c45:prune(recruitment, Textbook), [0.25, 0.9, 0.9, 0.9], [1, 1, 2, 4], Pruned).
test(prune_rejects_invalid_confidence,
     [forall(member(Invalid, [0, 1, high])), error(domain_error(confidence, Invalid))]) :-
    c45:prune(recruitment, leaf(no), Invalid, 2, _).
test(prune_rejects_zero_min_instances, error(type_error(positive_integer, 0))) :-
    c45:prune(recruitment, leaf(no), 0.25, 0, _).
test(predict_gives_each_branch_one_vote, all(Class == [yes, yes, yes, no])) :-
    member(Instance, [[com-_], [com-shy], [], [prog-good, com-boring]]),
    c45:predict(tree(com, [boring-leaf(no), liar-leaf(yes), ok-leaf(yes)]), Instance, Class).
test(predict_compares_thresholds, all(Class == [a, b, b, a, a, a])) :-
    interval_tree(Tree),
    NaN is nan,
    member(X, [3, 3.5, 6.0, 7, _, NaN]),
    c45:predict(Tree, [x-X], Class).
test(predict_is_steadfast, fail) :-
    pruned_tree(Tree),
    c45:predict(Tree, [com-ok], no).
test(predict_rejects_non_numeric_value, error(type_error(_, high))) :-
    interval_tree(Tree),
    c45:predict(Tree, [x-high], _).
test(predict_rejects_malformed_tree, error(type_error(tree, yes))) :-
    c45:predict(tree(com, [ok-yes]), [com-ok], _).
test(leaves_become_clauses,
     Clauses =@= [hire(_, boring, _, no), hire(_, liar, _, no), hire(_, ok, _, yes)]) :-
    pruned_tree(Tree),
    c45:classifier_to_clauses(recruitment, Tree, hire, Clauses).
test(thresholds_become_goals,
     Clauses =@= [(f(X, a) :- X =< 3), (f(Y, b) :- Y =< 6, Y > 3), (f(Z, a) :- Z > 6)]) :-
    interval_tree(Tree),
    c45:classifier_to_clauses(steps, Tree, f, Clauses).
test(exported_file_enumerates_inputs, Hired =@= [good-boring-_, _-ok-_]) :-
    textbook_tree(Tree),
    export_and_load(recruitment, Tree, hiring, Lines),
    Lines = ["% rule_of(Prog, Com, Pres, Decision)", "rule_of(average, boring, _, no)."|_],
    findall(Prog-Com-Pres, call(hiring:rule_of, Prog, Com, Pres, yes), Hired).
test(exported_file_compares_dates, Classes == [a, b]) :-
    c45:learn(days, Tree),
    export_and_load(days, Tree, dating, _),
    findall(Class,
            ( member(Day, [date(2020, 1, 9), date(2020, 1, 10)]),
              call(dating:rule_of, Day, Class),
              c45:predict(Tree, [day-Day], Class) ),
            Classes).
test(exported_file_tests_value_groups, Classes == [boring-no, liar-no, ok-yes]) :-
    Tree = tree(com, groups, [[boring, liar]-leaf(no), [ok]-leaf(yes)]),
    export_and_load(recruitment, Tree, sets, _),
    findall(Com-Class, call(sets:rule_of, _, Com, _, Class), Classes).
test(print_classifier_indents_branches,
     Text == "com = ok:\n  x =< 3:\n    => yes\n  x > 3:\n    => no\n") :-
    Tree = tree(com, [ok-tree(x, threshold(3), leaf(yes), leaf(no))]),
    with_output_to(string(Text), c45:print_classifier(Tree)).

export_and_load(Dataset, Tree, Module, Lines) :-
    tmp_file(rules, File),
    c45:classifier_to_file(Dataset, Tree, rule_of, File),
    read_file_to_string(File, Text, []),
    string_lines(Text, Lines),
    load_files(Module:File, []).

:- end_tests(c45_interface).
:- begin_tests(user_tree).

test(weights_come_from_data, Pairs == [no-0.75, yes-0.25]) :-
    pruned_tree(Tree),
    dt_model(Tree, recruitment, Model, [smoothing(0)]),
    dt_probabilities(Model, [com-boring], Pairs).
test(edits_survive_pruning, [UserTree, Pruned] == [Tree, Tree]) :-
    Tree = tree(com, [boring-leaf(yes), liar-leaf(no), ok-leaf(yes)]),
    dt_model(Tree, recruitment, Model),
    dt_tree(Model, UserTree),
    dt_prune(Model, recruitment, PrunedModel),
    dt_tree(PrunedModel, Pruned).
test(all_missing_rows_are_split_across_branches, Text == "class: 3 leaves, right on 4 of 8") :-
    dt_model(tree(v, [p-tree(w, [r-leaf(a), s-leaf(b)]), q-leaf(a)]), all_missing, Model),
    with_output_to(string(Printed), dt_print(Model)),
    once(sub_string(Printed, Start, _, _, "class: ")),
    sub_string(Printed, Start, 32, _, Text).
test(cyclic_tree_is_rejected, error(type_error(acyclic_term, _))) :-
    Tree = tree(com, [boring-Tree, liar-Tree, ok-Tree]),
    dt_model(Tree, recruitment, _).
test(invalid_node_is_named_in_error, forall(invalid_tree(Tree, Expected))) :-
    get_error_message(dt_model(Tree, recruitment, _), Message),
    assertion(sub_string(Message, 0, _, _, Expected)).

invalid_tree(_, "at the root of the tree: _").
invalid_tree(leaf(maybe),
             "at the root of the tree: maybe is not a value of decision; there are: no, yes").
invalid_tree(tree(com, [ok-leaf(yes)]),
             "at the root of the tree: com has no branch for boring, liar").
invalid_tree(tree(com, [ok]), "at the root of the tree: [ok] is not a list of Value-Subtree").
invalid_tree(tree(com, groups, [ok-leaf(no)]),
             "at the root of the tree: ok is not a list of values").
invalid_tree(tree(com, threshold(1), leaf(no), leaf(no)),
             "at the root of the tree: com is nominal").
invalid_tree(tree(com, [boring-Subtree, liar-leaf(no), ok-leaf(yes)]), Message) :-
    member(Subtree-Reason, [ no-"no is not leaf(Class)", tree(age, [])-"age is not an attribute",
                             tree(pres, [neat-no, neat-no])-"pres has two branches for neat" ]),
    string_concat("in the tree, under com = boring: ", Reason, Message).

:- end_tests(user_tree).
