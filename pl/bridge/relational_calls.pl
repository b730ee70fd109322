:- module(pydt_relational_calls,
          [ read_labels/2, learn_with_context/4, run_folds/5, compute_goal_features/4,
            describe_path/4
          ]).
:- set_module(base(pydt_prelude)).
:- use_module('../relational/decision_path').
:- use_module('../relational/feature_evaluator').
:- use_module('../relational/feature_validation').
:- use_module('../relational/logic/aleph').
:- use_module('../relational/relational_learner').
:- use_module(table_codec).

/** <module> Relational calls

Context is the Input of with_problem/5. feature_evaluator.pl describes Background and the examples.
Python calls an imported predicate, such as feature_requirements/2, directly.
*/

%!  read_labels(+File, -Reply:pair) is det.
%   Reply is Target-Labels, for the examples of an Aleph file.
read_labels(File, Target-Labels) :-
    read_aleph_labels(File, Target, Labels).

%!  learn_with_context(+Facts:list, +Context, +Options:list, -Reply:pair) is det.
%   Reply is Warnings-Model.
learn_with_context(Facts, Context, Options, Warnings-packed(Model)) :-
    with_problem(Context, decode_table(Facts), Problem, Warnings,
                 learn_problem(Problem, Options, Model)).

%!  run_folds(+Facts:list, +Context, +Options:list, +Splits:list, -Reply:pair) is det.
%   Reply is Warnings-Results, for score_folds/5 of evaluation_calls.pl.
run_folds(Facts, Context, Options, Encoded, Warnings-packed(Results)) :-
    with_problem(Context, decode_table(Facts), Problem, Warnings,
                 ( problem_table(Problem, Table),
                   maplist(decode_split(Table), Encoded, Splits),
                   evaluate_problem_folds(Problem, Options, Splits, Results) )).

%!  compute_goal_features(+Model, +Background, +Examples, -Reply:pair) is det.
%   Reply is Texts-BitSets, from evaluate_goal_features/5.
compute_goal_features(Model, Background, Examples, Texts-BitSets) :-
    evaluate_goal_features(Model, Background, Examples, Texts, BitSets).

%!  describe_path(+Model, +Background, +Example, -Reply:pair) is det.
%   Reply is Text-Path: the decision path of Example, as it is printed and as a term.
describe_path(Model, Background, Example, Text-Path) :-
    find_decision_path(Model, Background, Example, Path),
    with_output_to(string(Text), print_decision_path(Model, Path)).
