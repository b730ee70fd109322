:- module(pydt_user_tree, [user_tree_model/4, prune_user_tree/4, prune_model/4]).
:- set_module(base(pydt_inline)).
:- use_module('../data/table').
:- use_module('../data/value').
:- use_module('../model/model').
:- use_module('../model/public_terms', [public_tree/2]).
:- use_module('../criterion/criterion', [leaf_label/4]).
:- use_module('../tree/column_splitter', [partition_sample/4, restrict_state/4]).
:- use_module('../tree/options').
:- use_module('../tree/training_node').
:- use_module('../tree/tree_learner').
:- use_module(learner).
:- use_module(tree_parser).

/** <module> Models from trees that a user wrote or edited, with rows routed as in growing */

%!  user_tree_model(+Table, +Tree, +Options:list, -Model) is det.
%   Model has the splits and labels of Tree (see parse_tree/3), and the weights of Table's rows.
%   Options are smoothing/1, cost/1 and positive/1.
user_tree_model(Table, Tree, Options, Model) :-
    restricted_settings(Options, [smoothing, cost, positive], "a tree that is given", Settings),
    must_name_classes(Table, Settings),
    parse_tree_with_weights(Table, Settings.criterion, Tree, CountTree),
    create_learned_model(Table, Options, tree(CountTree), [labels(given)], Model).

parse_tree_with_weights(Table, Criterion, Tree, CountTree) :-
    table_schema(Table, Schema),
    must_have_classes(Schema, "a tree that is given"),
    parse_tree(Schema, Tree, Parsed),
    (   sub_node(node(_, _, Branches), Parsed), has_missing_branch(Branches)
    ->  Strategy = branch
    ;   Strategy = fractional
    ),
    table_root(Table, Sample, Columns),
    schema_classes(Schema, Classes),
    fill_node_weights(Parsed, rows(Sample, Columns, 1), Table-Strategy-Criterion-Classes,
                      CountTree).

has_missing_branch(Branches) :-
    once(( member(Outcome-_, Branches), takes_missing(Outcome) )).

% The Rows that reach a node are rows(Sample, Columns, Fraction), a Fraction of Sample, or `none`.
fill_node_weights(leaf(Label, _), Rows, _-Classes, leaf(Label, Weights)) :-
    compute_class_weights(Rows, Classes, Weights).
fill_node_weights(node(Name, _, Branches0), Rows, Context, node(Name, Weights, Branches)) :-
    Context = Table-Strategy-Criterion-Classes,
    compute_class_weights(Rows, Classes, Weights),
    (   Strategy == branch, \+ has_missing_branch(Branches0)
    ->  add_missing_branch(Table, Rows, Name, Branches0, Routed)
    ;   Routed = Branches0
    ),
    encode_split(Table, Name, Routed, Test, KeyedBranches),
    pairs_keys(KeyedBranches, Keys),
    route_rows(Rows, Test, Keys, KeyedRows),
    foldl(fill_branch_weights(Context), KeyedBranches, Branches1, KeyedRows, _),
    leaf_label(Criterion, Classes, Weights, Label),
    partition(is_empty_value_branch(Label), Branches1, Empty, Others),
    (   \+ sub_term(threshold(_, _, _), Test), Empty = [_-Leaf|_], Others \== []
    ->  append(Others, [other-Leaf], Branches)          % as in a learned tree
    ;   Branches = Branches1
    ).

% Branches is Branches0 with missing values sent down the branch that most of the Rows take.
add_missing_branch(Table, Rows, Name, Branches0, Branches) :-
    encode_split(Table, Name, Branches0, Test, KeyedBranches),
    pairs_keys(KeyedBranches, Keys),
    route_rows(Rows, Test, Keys, KeyedRows),
    findall(Weight-Key,
            ( member(Key-rows(Sample, _, _), KeyedRows), sample_weight(Sample, Weight) ),
            Weighted),
    (   sort(1, @>=, Weighted, [_-Largest|_]) -> true ; Keys = [Largest|_] ),
    memberchk(Largest-(Outcome-_), KeyedBranches),
    selectchk(Outcome-Node, Branches0, or_missing(Outcome)-Node, Branches).

fill_branch_weights(Context, Key-(Outcome-Node0), Outcome-Node, KeyedRows0, KeyedRows) :-
    (   KeyedRows0 = [Key-Rows|KeyedRows] -> true ; Rows = none, KeyedRows = KeyedRows0 ),
    fill_node_weights(Node0, Rows, Context, Node).

% The branch lists values, and ends in a leaf that has this Label and no training rows.
is_empty_value_branch(Label, Outcome-leaf(Label, Weights)) :-
    outcome_values(Outcome, _),
    forall(member(Weight, Weights), Weight =:= 0).

compute_class_weights(none, Classes, Weights) :-
    class_weights(Classes, [], Weights).
compute_class_weights(rows(Sample, _, Fraction), Classes, Weights) :-
    sample_counts(Sample, Counts),
    class_weights(Classes, Counts, Unscaled),
    findall(Weight, ( member(Weight0, Unscaled), Weight is Fraction*Weight0 ), Weights).

% KeyedRows has Key-Rows for each branch of Test that rows reach. If the tested value is missing in
% every row, each of the Keys gets an equal fraction.
route_rows(none, _, _, []).
route_rows(rows(Sample0, Columns0, Fraction0), Test, Keys, KeyedRows) :-
    restrict_state(Sample0, Columns0, Sample, Columns),
    partition_sample(Test, Sample, Columns, Branches),
    (   Branches == []
    ->  length(Keys, Count),
        Fraction is Fraction0/float(Count),
        maplist(pair_with_value(rows(Sample, Columns, Fraction)), Keys, KeyedRows)
    ;   maplist(branch_keyed_rows(Fraction0), Branches, KeyedRows)
    ).

pair_with_value(Value, Key, Key-Value).

branch_keyed_rows(Fraction, branch(Key, Sample, Columns), Key-rows(Sample, Columns, Fraction)).

% Test (partition.pl) is the split on attribute Name with these Branches. KeyedBranches has
% Key-Branch for each but `other`, in the order of the keys.
encode_split(Table, Name, Branches, Test, KeyedBranches) :-
    table_schema(Table, Schema),
    attribute_index(Schema, Name, Index),
    table_column(Table, Index, Attribute, column(_, _, _, Kind), _),
    (   Branches = [is_missing-_, not_missing-_]
    ->  KnownTest = is_missing(Index),
        pairs_keys_values(KeyedBranches, [is_missing, not_missing], Branches)
    ;   Kind = numeric(ValueTable, _, _)
    ->  encode_threshold_split(Index, ValueTable, Branches, KnownTest, KeyedBranches)
    ;   attribute_values(Attribute, Values),
        value_codes(Values, Codes),
        encode_nominal_split(Index, Codes, Branches, KnownTest, KeyedBranches)
    ),
    (   memberchk(Key-(or_missing(_)-_), KeyedBranches)
    ->  Test = missing_to(Index, KnownTest, Key)
    ;   Test = KnownTest
    ).

encode_threshold_split(Index, ValueTable, [AtMost, Above], threshold(Index, Rank, given(Threshold)),
                       [at_most-AtMost, above-Above]) :-
    AtMost = Given-_,
    known_outcome(Given, Outcome),
    (   outcome_values(Outcome, Lowest)         % an ordinal column holds the indices of its values
    ->  last(Lowest, Threshold),
        length(Lowest, Count),
        Encoded is Count - 1
    ;   Outcome = at_most(Threshold),
        Encoded = Threshold
    ),
    floor_rank(ValueTable, Encoded, Rank).

encode_nominal_split(Index, Codes, Branches, Test, KeyedBranches) :-
    include(\=(other-_), Branches, Listed),
    maplist(encode_branch_values(Codes), Listed, CodeLists),
    (   memberchk([_, _|_], CodeLists)
    ->  Test = groups(Index, CodeLists),
        findall(Key, nth0(Key, CodeLists, _), Keys)
    ;   Test = values(Index),
        findall(Code, member([Code], CodeLists), Keys)
    ),
    pairs_keys_values(Unsorted, Keys, Listed),
    keysort(Unsorted, KeyedBranches).

encode_branch_values(Codes, Outcome-_, CodeList) :-
    known_outcome(Outcome, Known),
    outcome_values(Known, Values),
    maplist(value_code(Codes), Values, CodeList).

%!  prune_model(+Table, +Model0, +Options:list, -Model) is det.
%   As prune_user_tree/4 for the tree of Model0, whose attributes must have the scales of Table's.
%   Model keeps the smoothing and the costs of Model0, unless Options has others.
prune_model(Table, Model0, Options, Model) :-
    must_support(Model0, classes, pruning),
    (   model_policy(Model0, _)
    ->  throw_error(model, domain_error(unconstrained_model, policy),
                    "pruning could break the policy that this model was learned under; learn it \c
                     again with a lower confidence or with max_leaves", [])
    ;   true
    ),
    public_tree(Model0, Tree),
    table_schema(Table, Schema),
    tested_attributes(Model0, Tested),
    forall(( member(Attribute, Tested), attribute_name(Attribute, Name) ),
           ( schema_attribute(Schema, Name, InTable), must_have_same_scale(Attribute, InTable) )),
    must_be(list, Options),
    findall(Option, inherited_option(Model0, Option), Inherited),
    append(Options, Inherited, AllOptions),
    prune_user_tree(Table, Tree, AllOptions, Model).

% Option differs from its default in Model, and determines how its leaves are estimated or printed.
inherited_option(Model, smoothing(Strength)) :-
    model_smoothing(Model, Strength),
    \+ learning_option(smoothing, _, Strength).
inherited_option(Model, cost(Entries)) :-
    model_costs(Model, [First|Others]),
    model_schema(Model, Schema),
    schema_target(Schema, Target),
    maplist(decode_cost(Target), [First|Others], Entries).
inherited_option(Model, positive(Class)) :-
    model_metadata(Model, Metadata),
    memberchk(option(positive(Class)), Metadata).

decode_cost(Target, Key-Cost, Term=Cost) :-
    (   Key = Actual:Predicted
    ->  maplist(decode_attribute_value(Target), [Actual, Predicted], [ActualTerm, PredictedTerm]),
        Term = ActualTerm:PredictedTerm
    ;   decode_attribute_value(Target, Key, Term)
    ).

%!  prune_user_tree(+Table, +Tree, +Options:list, -Model) is det.
%   Model is Tree after C4.5's pruning on the rows of Table. A split without two branches of
%   min_leaf rows is removed first. Without costs, a leaf that is not moved keeps its label.
prune_user_tree(Table, Tree, Options, Model) :-
    restricted_settings(Options, [confidence, min_leaf, raising, jobs, smoothing, cost, positive],
                        pruning, Settings),
    must_name_classes(Table, Settings),
    parse_tree_with_weights(Table, Settings.criterion, Tree, Original),
    convert_to_training_node(Table-Settings.min_leaf, Original, Root0),
    prune_table_tree(Table, Root0, Settings, Root),
    table_tree(Table, Settings, Root, Pruned),
    table_schema(Table, Schema),
    schema_classes(Schema, Classes),
    restore_user_leaves(Original, Pruned, leaf_label(Settings.criterion, Classes), CountTree),
    include(is_estimation_option, Options, Recorded),
    create_learned_model(Table, Recorded, tree(CountTree), [], Model).

is_estimation_option(Option) :-
    memberchk(Option, [smoothing(_), cost(_), positive(_)]).

% Node has only a shape, which is all that pruning needs. A split that fails MinLeaf becomes a leaf.
convert_to_training_node(Table-MinLeaf, CountTree, Node) :-
    (   CountTree = node(Name, _, Branches),
        pairs_values(Branches, Subtrees),
        include(has_min_weight(MinLeaf), Subtrees, [_, _|_])
    ->  encode_split(Table, Name, Branches, Test, KeyedBranches),
        maplist(convert_branch(Table-MinLeaf), KeyedBranches, Children),
        training_node_shape(Node, split(Test, Children))
    ;   training_node_shape(Node, leaf)
    ).

convert_branch(Context, Key-(_-CountTree), Key-Node) :-
    convert_to_training_node(Context, CountTree, Node).

has_min_weight(MinWeight, CountTree) :-
    node_weight(CountTree, Weight),
    MinWeight - Weight < weight_tolerance.

% Tree is Pruned with the leaves of Original wherever the splits above them are unchanged. The
% pruner labels each leaf by call(LabelLeaf, Weights, Label), which would undo the user's edits.
restore_user_leaves(Original, Pruned, LabelLeaf, Tree) :-
    (   Original = leaf(_, _)
    ->  Tree = Original
    ;   index_branches_if_same_split(Original, Pruned, PrunedByOutcome)
    ->  Original = node(Name, Weights, Branches0),
        call(LabelLeaf, Weights, Label),
        maplist(restore_branch_leaves(PrunedByOutcome, LabelLeaf-Label), Branches0, Branches),
        Tree = node(Name, Weights, Branches)
    ;   Tree = Pruned
    ).

% Both nodes have the same split. ByOutcome maps each outcome of the second to its child.
index_branches_if_same_split(node(Name, _, Branches0), node(Name, _, Branches), ByOutcome) :-
    list_to_assoc(Branches0, ByOutcome0),
    \+ ( member(Outcome-_, Branches), Outcome \== other, \+ get_assoc(Outcome, ByOutcome0, _) ),
    list_to_assoc(Branches, ByOutcome).

restore_branch_leaves(PrunedByOutcome, LabelLeaf-ParentLabel, Outcome-Original, Outcome-Tree) :-
    (   get_assoc(Outcome, PrunedByOutcome, Pruned)
    ->  true
    ;   node_weights(Original, Zeros),
        Pruned = leaf(ParentLabel, Zeros)
    ),
    restore_user_leaves(Original, Pruned, LabelLeaf, Tree).
