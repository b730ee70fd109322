:- module(pydt,
          [ dt_learn/2,                 % +Dataset, -Model
            dt_learn/3,                 % +Dataset, -Model, +Options
            dt_trace/1,                 % +Dataset
            dt_trace/2,                 % +Dataset, +Options
            dt_trace/3,                 % +Dataset, -Trace, +Options
            dt_evaluate/2,              % +Dataset, -Evaluation
            dt_evaluate/3,              % +Dataset, -Evaluation, +Options
            dt_tuning/2,                % +Model, -Tuning
            dt_advice/2,                % +Model, -Notes
            dt_print/1,                 % +Result
            dt_tree/2,                  % +Model, -Tree
            dt_rules/2,                 % +Model, -Rules
            dt_scorecard/2,             % +Model, -Scorecard
            dt_tree_count/2,            % +Model, -Count
            dt_oob_score/2,             % +Model, -Score
            dt_model/3, dt_model/4,                 % +Tree, +Dataset, -Model
            dt_prune/3,                 % +Model0, +Dataset, -Model
            dt_prune/4,                 % +Model0, +Dataset, -Model, +Options
            dt_importances/2,           % +Model, -Pairs
            dt_size/2,                  % +Model, -Size
            dt_export/2,                % +Model, +Format
            dt_export/3,                % +Model, +Format, +Options
            dt_save/2,                  % +Model, +File
            dt_load/2                   % +File, -Model
          ]).
:- use_module(util/prelude).
:- set_module(base(pydt_prelude)).
:- use_module(api/c45, []).
:- reexport(api/dtlearn).
:- use_module(train/user_tree).
:- use_module(data/dataset).
:- use_module(data/dataset_facts, [is_aleph_file/1]).
:- use_module(selection/cross_validation).
:- use_module(train/learner).
:- use_module(model/model).
:- use_module(model/public_terms).
:- use_module(model/storage).
:- use_module(model/training_record).
:- reexport(api/dt_prediction).
:- reexport(api/dt_reasoning).
:- reexport(api/dt_segments).
:- use_module(selection/tuning_record).
:- use_module(text/tuning_report).
:- use_module(text/model_text).
:- use_module(text/evaluation_report).
:- autoload('criterion/importance', [feature_importances/2]).
:- autoload('text/document', [print_document/2]).
:- autoload('text/segment_report', [drift_blocks/2, segment_blocks/2]).
:- autoload('text/advice', [model_advice/3]).
:- autoload('text/trace_report', [print_trace/2]).
:- autoload('train/trace_recorder', [record_trace/3]).
:- autoload('export/exporter', [export_model/4]).
:- autoload('relational/export/relational_export', [add_derived_features/5]).
:- autoload('api/relational_api', [evaluate_relational/3, learn_relational/3]).

/** <module> Decision trees that you can read, run and prove things about

    $ swipl pl/pydt.pl examples/recruitment.pl
    ?- dt_learn(recruitment, Model), dt_print(Model).

A data set is a list of example(Id, Class, Instance), or a module that defines example/3. It may
also have attribute_values/2, class/1 and class_values/1, which are otherwise inferred. An instance
is a list of Attribute-Value; a value that is unbound, absent or never seen in training is missing.
*/

%!  dt_learn(+Dataset, -Model) is det.
%!  dt_learn(+Dataset, -Model, +Options:list) is det.
%   Model is learned from the Dataset: by default a pruned C4.5 tree, or a regression tree if its
%   target is continuous. Options have the names that the command line uses, such as
%   min_leaf(5) and algorithm(boosting). At the top level, it also prints the notes of dt_advice/2.
dt_learn(Dataset, Model) :-
    dt_learn(Dataset, Model, []).

dt_learn(Dataset, Model, Options) :-
    (   is_relational(Dataset, Options)
    ->  learn_relational(Dataset, Options, Learned)
    ;   dataset_table(Dataset, Options, Table),
        learn(Table, Options, Learned)
    ),
    (   current_prolog_flag(break_level, _)
    ->  dt_advice(Learned, Notes),
        forall(member(Note, Notes), print_message(help, format("Note: ~s", [Note])))
    ;   true
    ),
    Model = Learned.

%!  dt_advice(+Model, -Notes:list(string)) is det.
%   Each of the Notes gives a weakness of the learned Model, and the option that would help.
dt_advice(Model, Notes) :-
    must_be_model(Model),
    model_advice(prolog, Model, Notes).

% An Aleph file, NAME.b, may stand for the data set; or a data set may have a background(File).
is_relational(Dataset, Options) :-
    (   is_aleph_file(Dataset)
    ->  true
    ;   is_list(Options), \+ \+ memberchk(background(_), Options)
    ).

%!  dt_trace(+Dataset) is det.
%!  dt_trace(+Dataset, +Options:list) is det.
%   Prints the statistics behind each decision of dt_learn/3. Options are those of dt_learn/3,
%   depth(Depth), and to(Format) for markdown or html.
dt_trace(Dataset) :-
    dt_trace(Dataset, []).

dt_trace(Dataset, Options0) :-
    must_be(list, Options0),
    select_option(to(Format), Options0, Options, text),
    dt_trace(Dataset, Trace, Options),
    print_trace(Trace, Format).

%!  dt_trace(+Dataset, -Trace:dict, +Options:list) is det.
%   Trace has those statistics as data. docs/api.md lists its keys.
dt_trace(Dataset, Trace, Options) :-
    dataset_table(Dataset, Options, Table),
    record_trace(Table, Options, Recorded),
    Trace = Recorded.

%!  dt_evaluate(+Dataset, -Evaluation:dict) is det.
%!  dt_evaluate(+Dataset, -Evaluation:dict, +Options:list) is det.
%   Cross-validates dt_learn/3 with its Options, folds(Count), seed(Seed), and group(Attribute) or
%   time(Attribute); or, with model(Model), scores that Model on the Dataset. by(Attribute) adds the
%   metrics of each subgroup. docs/api.md lists the keys of Evaluation.
dt_evaluate(Dataset, Evaluation) :-
    dt_evaluate(Dataset, Evaluation, []).

dt_evaluate(Dataset, Evaluation, Options) :-
    (   is_relational(Dataset, Options)
    ->  evaluate_relational(Dataset, Options, Result)
    ;   evaluate_dataset(learn, Dataset, Options, Result)
    ),
    Evaluation = Result.

%!  dt_tuning(+Model, -Tuning) is semidet.
%   Tuning is tuning(Chosen, Tried): what auto(true) chose for the Model, and each
%   tried(Leaves, Accuracy, Options) that it compared.
dt_tuning(Model, Tuning) :-
    must_be_model(Model),
    model_tuning(Model, Tuning).

%!  dt_print(+Result) is det.
%   Result is a model, an evaluation, a tuning, a table of segments or a drift.
dt_print(Tuning), subsumes_term(tuning(_, _), Tuning) =>
    print_tuning(Tuning).
dt_print(Evaluation), is_dict(Evaluation, evaluation) =>
    print_evaluation(text, prolog, Evaluation).
dt_print(Table), is_dict(Table, segments) =>
    segment_blocks(Table, Blocks),
    print_document(text, Blocks).
dt_print(Drift), is_dict(Drift, drift) =>
    drift_blocks(Drift, Blocks),
    print_document(text, Blocks).
dt_print(Model) =>
    must_be_model(Model),
    print_model(Model).

%!  dt_tree(+Model, -Tree) is det.
%   Tree is made of the leaf and tree terms that model/public_terms.pl lists.
dt_tree(Model, Tree) :-
    must_be_model(Model),
    public_tree(Model, Public),
    Tree = Public.

%!  dt_rules(+Model, -Rules:list) is det.
%   Rules has rule(Conditions, Class, Coverage, Confidence) for each rule of a rule list, in order.
dt_rules(Model, Rules) :-
    must_be_model(Model),
    public_rules(Model, Public),
    Rules = Public.

%!  dt_scorecard(+Model, -Scorecard) is det.
%   Scorecard is scorecard(Base, [Attribute-[bin(Conditions, Count, Scores), ...], ...]), for a
%   Model of boosting with max_depth(1). If a policy gave it guards, they are a third argument.
dt_scorecard(Model, Scorecard) :-
    must_be_model(Model),
    public_scorecard(Model, Public),
    Scorecard = Public.

%!  dt_tree_count(+Model, -Count:nonneg) is det.
dt_tree_count(Model, Count) :-
    must_be_model(Model),
    model_tree_count(Model, Count).

%!  dt_oob_score(+Model, -Score:float) is semidet.
%   Model is a forest with this out-of-bag accuracy, or R2 in regression.
dt_oob_score(Model, Score) :-
    must_be_model(Model),
    model_oob_score(Model, Score).

%!  dt_model(+Tree, +Dataset, -Model) is det.
%!  dt_model(+Tree, +Dataset, -Model, +Options:list) is det.
%   Model has the splits and labels of Tree, as from dt_tree/2, and the Dataset's weights. Options
%   are smoothing, cost and positive.
%   @error domain_error(tree, Node), with a message that names the node.
dt_model(Tree, Dataset, Model) :-
    dt_model(Tree, Dataset, Model, []).

dt_model(Tree, Dataset, Model, Options) :-
    dataset_table(Dataset, [task(classification)], Table),
    user_tree_model(Table, Tree, Options, Counted),
    (   sub_term(policy(_, _), Tree)
    ->  Message = "the new model keeps the tree's labels, but not its policy: the probabilities \c
                   are estimated again from the data set. Prove the policy with dt_check/2",
        print_message(warning, format(Message, []))
    ;   true
    ),
    Model = Counted.

%!  dt_prune(+Model0, +Dataset, -Model) is det.
%!  dt_prune(+Model0, +Dataset, -Model, +Options:list) is det.
%   Model is Model0 as C4.5 prunes it on the Dataset. Options are confidence, min_leaf, raising,
%   and those of dt_model/4, which default to the values of Model0.
dt_prune(Model0, Dataset, Model) :-
    dt_prune(Model0, Dataset, Model, []).

dt_prune(Model0, Dataset, Model, Options) :-
    must_be_model(Model0),
    dataset_table(Dataset, [task(classification)], Table),
    prune_model(Table, Model0, Options, Pruned),
    Model = Pruned.

%!  dt_importances(+Model, -Pairs:list(pair)) is det.
%   Pairs has Name-Importance for each tested attribute, in descending order. They sum to 1.
dt_importances(Model, Pairs) :-
    must_be_model(Model),
    feature_importances(Model, Importances),
    sort(2, @>=, Importances, Pairs).

%!  dt_size(+Model, -Size:nonneg) is det.
%   Size counts the leaves that training rows reach, or the rules.
dt_size(Model, Size) :-
    must_be_model(Model),
    model_size(Model, Size).

%!  dt_export(+Model, +Format:oneof([prolog,sql,python,json])) is det.
%!  dt_export(+Model, +Format:oneof([prolog,sql,python,json]), +Options:list) is det.
%   Writes the Model as code, to the current output or to file(File). The other Options are
%   name(Name), table(Table), dialect(Dialect) and proba(true), as on the command line.
dt_export(Model, Format) :-
    dt_export(Model, Format, []).

dt_export(Model, Format, Options) :-
    must_be_model(Model),
    export_model(Model, Format, Options, add_derived_features).

%!  dt_save(+Model, +File) is det.
%   File can also be opened by Python and the command line.
dt_save(Model, File) :-
    must_be_model(Model),
    save_model(Model, File).

%!  dt_load(+File, -Model) is det.
%   File is read as data; nothing in it is run.
dt_load(File, Model) :-
    load_model(File, Loaded),
    Model = Loaded.

% The top level prints a summary of a model, since the term is large.
:- multifile user:portray/1.

user:portray(Model) :-
    is_model(Model),
    ground(Model),
    model_summary(Model, Summary),
    format("<model of ~s>", [Summary]).
