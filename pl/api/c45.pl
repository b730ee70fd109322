:- module(c45,
          [ learn/2,                    % +Dataset, -Tree
            predict/3,                  % +Tree, +Instance, -Class
            prune/3,                    % +Dataset, +Tree, -Pruned
            prune/5,                    % +Dataset, +Tree, +Confidence, +MinInstances, -Pruned
            classifier_to_clauses/4,    % +Dataset, +Tree, +Functor, -Clauses
            classifier_to_file/4,       % +Dataset, +Tree, +Functor, +File
            print_classifier/1          % +Tree
          ]).
:- set_module(base(pydt_prelude)).
:- use_module('../util/files').
:- use_module('../util/text_format').
:- use_module('../data/dataset').
:- use_module('../data/value').
:- use_module('../model/condition', [outcome_holds/2, outcome_values/2]).
:- use_module('../model/public_terms').
:- use_module('../train/learner', [learn/3]).
:- use_module('../train/user_tree').
:- autoload(c45_clauses, [tree_clauses/4, write_tree_clauses/3]).

/** <module> The interface of Logtalk's c45 library, with C4.5's results

A data set is a module or a list where Logtalk has an object. Trees are plain trees
(model/public_terms.pl). Predicting and printing have no schema, so they check only the shape of
each node that they visit.
*/

%!  learn(+Dataset, -Tree) is det.
%   Tree is the unpruned C4.5 tree of the examples in Dataset.
learn(Dataset, Tree) :-
    dataset_table(Dataset, [task(classification)], Table),
    learn(Table, [prune(false)], Model),
    public_tree(Model, Tree0),
    Tree = Tree0.

%!  predict(+Tree, +Instance:list(pair), -Class) is det.
%   Where a tested value is unbound, absent or unseen, each branch has one vote, and the first wins
%   a tie. A plain Tree has no weights; dt_predict/3 uses those of a model.
predict(Tree, Instance, Class) :-
    must_be(list(pair), Instance),
    predict_class(Instance, Tree, Class0),
    Class = Class0.

predict_class(_, leaf(Label), Class), ground(Label) =>
    Class = Label.
predict_class(Instance, Tree, Class) =>
    parse_split(Tree, Name, Branches),
    (   memberchk(Name-Value, Instance),
        ground(Value),
        member(Outcome-Subtree, Branches),
        satisfies_outcome(Outcome, Name, Value)
    ->  predict_class(Instance, Subtree, Class)
    ;   pairs_values(Branches, Subtrees),
        maplist(predict_class(Instance), Subtrees, Votes),
        find_first_most_frequent(Votes, Class)
    ).

% The unencoded Value of the attribute Name satisfies Outcome. Throws if they are not comparable.
satisfies_outcome(Outcome, Name, Value) :-
    (   outcome_values(Outcome, _)
    ->  outcome_holds(Outcome, Value)
    ;   Outcome =.. [Functor, Threshold],
        term_type(Threshold, Type),
        (   Type \== text, Type \== boolean,
            maplist(encode_value(Type), [Threshold, Value], [EncodedThreshold, EncodedValue])
        ->  EncodedOutcome =.. [Functor, EncodedThreshold],
            outcome_holds(EncodedOutcome, EncodedValue)
        ;   \+ ( float(Value), Value =\= Value ),       % NaN is a missing value
            throw_error(data, type_error(Type, Value), "~q is ~q, which cannot be compared with ~q",
                        [Name, Value, Threshold])
        )
    ).

find_first_most_frequent(Votes, Class) :-
    msort(Votes, Sorted),
    clumped(Sorted, ClassCounts),
    pairs_values(ClassCounts, Counts),
    max_member(MaxCount, Counts),
    once(( member(Class, Votes), memberchk(Class-MaxCount, ClassCounts) )).

% Branches has Outcome-Subtree for the split on Name at the root of a plain tree, values unencoded.
parse_split(tree(Name0, threshold(Threshold), AtMost, Above), Name, Branches),
        atom(Name0), ground(Threshold) =>
    Name-Branches = Name0-[at_most(Threshold)-AtMost, above(Threshold)-Above].
parse_split(tree(Name0, Pairs), Name, Branches),
        atom(Name0), parse_branches(Pairs, equal, Branches0) =>
    Name-Branches = Name0-Branches0.
parse_split(tree(Name0, groups, Pairs), Name, Branches),
        atom(Name0), parse_branches(Pairs, among, Branches0) =>
    Name-Branches = Name0-Branches0.
parse_split(Term, _, _) =>
    throw_error(data, type_error(tree, Term), "~W is not a leaf or a split of a plain tree",
                [Term, [quoted(true), max_depth(6)]]).

parse_branches(Pairs, Functor, Branches) :-
    is_list(Pairs),
    Pairs \== [],
    maplist(parse_branch(Functor), Pairs, Branches).

parse_branch(Functor, Key-Subtree, Outcome-Subtree) :-
    ground(Key),
    Outcome =.. [Functor, Key],
    outcome_values(Outcome, Values),
    is_list(Values).

%!  prune(+Dataset, +Tree, -Pruned) is det.
%!  prune(+Dataset, +Tree, +Confidence:float, +MinInstances:positive_integer, -Pruned) is det.
%   A split with fewer than two branches of MinInstances (default 2) becomes a leaf, and the rest is
%   pruned on Dataset. Confidence (0.25) is strictly between 0 and 1; a lower value prunes more.
prune(Dataset, Tree, Pruned) :-
    prune_with_options(Dataset, Tree, [], Pruned).

prune(Dataset, Tree, Confidence, MinInstances, Pruned) :-
    must_be(positive_integer, MinInstances),
    prune_with_options(Dataset, Tree, [confidence(Confidence), min_leaf(MinInstances)], Pruned).

prune_with_options(Dataset, Tree, Options, Pruned) :-
    dataset_table(Dataset, [task(classification)], Table),
    prune_user_tree(Table, Tree, Options, Model),
    public_tree(Model, Pruned0),
    Pruned = Pruned0.

%!  classifier_to_clauses(+Dataset, +Tree, +Functor:atom, -Clauses:list) is det.
%   Clauses has a clause for each leaf, left to right. A head has every attribute, then the class.
classifier_to_clauses(Dataset, Tree, Functor, Clauses) :-
    must_be(atom, Functor),
    dataset_schema(Dataset, Schema),
    tree_clauses(Schema, Tree, Functor, Clauses0),
    Clauses = Clauses0.

%!  classifier_to_file(+Dataset, +Tree, +Functor:atom, +File) is det.
%   Writes a comment that names the arguments, then classifier_to_clauses/4's clauses, to File.
classifier_to_file(Dataset, Tree, Functor, File) :-
    dataset_schema(Dataset, Schema),
    write_file_atomically(File, write_tree_clauses(Schema, Tree, Functor)).

%!  print_classifier(+Tree) is det.
%   Prints a line for each branch and each leaf of the plain Tree, as Logtalk's c45 does.
print_classifier(Tree) :-
    print_subtree(Tree, 0).

print_subtree(leaf(Class), Indent), ground(Class) =>
    term_display_text(Class, Text),
    format("~*c=> ~s~n", [Indent, 0'\s, Text]).
print_subtree(Tree, Indent) =>
    parse_split(Tree, Name, Branches),
    maplist(print_branch(Name, Indent), Branches).

print_branch(Name, Indent, Outcome-Subtree) :-
    Outcome =.. [Functor, Value],
    memberchk(Functor-Operator, [equal-(=), among-in, at_most-(=<), above-(>)]),
    maplist(term_display_text, [Name, Value], [NameText, ValueText]),
    format("~*c~s ~w ~s:~n", [Indent, 0'\s, NameText, Operator, ValueText]),
    ChildIndent is Indent + 2,
    print_subtree(Subtree, ChildIndent).

term_display_text(Term, Text) :-
    format(string(Raw), "~W", [Term, [spacing(next_argument)]]),
    display_text(Raw, Text).
