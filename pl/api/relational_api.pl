:- module(pydt_relational_api,
          [ learn_relational/3, evaluate_relational/3, derive_relational_row/4,
            find_relational_path/4
          ]).
:- set_module(base(pydt_prelude)).
:- use_module('../data/dataset', [dataset_table/3, examples_table/4]).
:- use_module('../data/dataset_facts', [is_aleph_file/1]).
:- use_module('../model/model').
:- use_module('../relational/decision_path').
:- use_module('../relational/feature_evaluator').
:- use_module('../relational/logic/aleph', [read_aleph_examples/3]).
:- use_module('../relational/logic/background', [with_background/3]).
:- use_module('../relational/relational_learner').
:- use_module('../selection/evaluation', [select_given_option/3]).
:- use_module('../selection/holdout').

/** <module> Relational learning and prediction at the REPL

Data is the name of an Aleph file, NAME.b, or a data set with the option background(File). In
prediction the one option is background(File), or background(module(Module)) if it is loaded.
*/

:- meta_predicate call_on_problem(3, +, +, -).

%!  learn_relational(+Data, +Options:list, -Model) is det.
%!  evaluate_relational(+Data, +Options:list, -Evaluation:dict) is det.
%   As dt_learn/3 and dt_evaluate/3.
learn_relational(Data, Options, Model) :-
    call_on_problem(learn_problem, Data, Options, Model).

evaluate_relational(Data, Options, Evaluation) :-
    (   select_given_option(model(Model), Options, Others)
    ->  evaluate_relational_model(Model, Data, Others, Evaluation)
    ;   call_on_problem(cross_validate_problem, Data, Options, Evaluation)
    ).

% An Aleph file is its own background, unless the Options give another.
evaluate_relational_model(Model, Data, Options0, Evaluation) :-
    select_option(background(File), Options0, Options, Data),
    parse_background_option(Model, [background(File)], Background),
    (   is_aleph_file(Data)
    ->  with_background(Data, Program, read_aleph_examples(Program, Data, Labelled)),
        findall(instance(Fact), member(_-(Fact-_), Labelled), Inputs),
        findall(example(_, Label, []), member(Label-_, Labelled), Examples),
        examples_table([], class-[neg, pos], Examples, Table)
    ;   model_task(Model, Task),
        dataset_table(Data, [task(Task)], Table),
        list_instances(Model, Table, Instances),
        findall(instance(Instance), member(Instance, Instances), Inputs)
    ),
    evaluate_examples(Model, Background, Inputs, Rows),
    evaluate_rows(Model, Table, Rows, Options, Evaluation).

% Loads the problem of Data, prints its warnings, and calls Goal(Problem, Options, Result).
call_on_problem(Goal, Data, Options0, Result) :-
    must_be(list, Options0),
    (   \+ is_aleph_file(Data), select_option(background(File), Options0, Options)
    ->  Input = background(File)
    ;   Input = aleph(Data), Options = Options0
    ),
    with_problem(Input, dataset_table(Data, Options), Problem, Warnings,
                 ( forall(member(Text, Warnings), print_message(warning, format("~s", [Text]))),
                   call(Goal, Problem, Options, Result) )).

%!  derive_relational_row(+Model, +Instance, +Options:list, -Row:list(pair)) is det.
%   Row has the values of Instance and of the derived features of Model.
derive_relational_row(Model, Instance, Options, Row) :-
    parse_background_option(Model, Options, Background),
    evaluate_example(Model, Background, instance(Instance), Row, _).

%!  find_relational_path(+Model, +Instance, +Options:list, -Path) is det.
%   Path is the decision path of Instance, as decision_path.pl describes it.
find_relational_path(Model, Instance, Options, Path) :-
    parse_background_option(Model, Options, Background),
    find_decision_path(Model, Background, instance(Instance), Path).

% Background, for feature_evaluator.pl, is from the Options. Throws unless Model is relational.
parse_background_option(Model, Options, Background) :-
    must_be_model(Model),
    must_be(list(ground), Options),
    (   model_has(Model, flat)
    ->  throw_error(model, domain_error(relational_model, flat),
                    "this model tests only columns: it has no background, and dt_why/2 explains it",
                    [])
    ;   Options == [] -> Background = none
    ;   Options = [background(module(Module))] -> Background = module(Module)
    ;   Options = [background(File)] -> Background = file(File)
    ;   throw_error(option, domain_error(prediction_options, Options),
                    "the only option is background(File), not ~q", [Options])
    ).
