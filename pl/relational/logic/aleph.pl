:- module(pydt_aleph, [aleph_problem/3, read_aleph_examples/3, read_aleph_labels/3]).
:- set_module(base(pydt_prelude)).
:- use_module('../../util/files', [must_be_existing_file/2]).
:- use_module('../../data/dataset', [examples_table/4]).
:- use_module(goal_splitter).
:- use_module(modes).
:- use_module(background).
:- use_module(scope).
:- use_module(mode_analysis).
:- use_module(goal_text).

/** <module> A learning problem in Aleph's three files

NAME.b has the modes and the background, NAME.f the positive examples and NAME.n the negative ones.
*/

%!  aleph_problem(+Program, -Problem, -Warnings:list(string)) is det.
%   Problem (see relational_learner.pl) is that of Program, a loaded NAME.b, and its example files.
aleph_problem(Program, problem(Table, Search), Warnings) :-
    Program = program(Module, File, _),
    read_aleph_examples(Program, File, Labelled),
    pairs_keys_values(Labelled, Labels, Examples),
    require_head_mode(Program, Examples, HeadMode),
    maplist(example_seed(HeadMode), Examples, Seeds),
    build_body_modes(Program, HeadMode, Modes, UnusedWarnings),
    maplist(must_be_defined(Program), Modes),
    analyse_modes(Module, Modes, Seeds, Bias, UnsolvedModes),
    name_head_variables(HeadMode, Head, Variables),
    pairs_keys(Examples, Facts),
    create_goal_search(Bias, Head-Variables, Facts, Search),
    create_label_table(Head, Labels, Table),
    maplist(no_solution_warning, UnsolvedModes, UnsolvedWarnings),
    ignored_setting_warnings(Program, SettingWarnings),
    append([SettingWarnings, UnusedWarnings, UnsolvedWarnings], Warnings).

%!  read_aleph_examples(+Program, +File, -Examples:list(pair)) is det.
%   Examples has Label-(Fact-Location) for the facts in the .f and then the .n file beside File.
read_aleph_examples(Program, File, Examples) :-
    file_name_extension(Stem, _, File),
    findall(Label-Example,
            ( member(Label-Extension, [pos-'.f', neg-'.n']),
              atom_concat(Stem, Extension, ExampleFile),
              read_example_file(Program, ExampleFile, FileExamples),
              member(Example, FileExamples) ),
            Examples),
    (   Examples == []
    ->  throw_error(data, domain_error(non_empty_list, []), "~w.f and ~w.n have no examples",
                    [Stem, Stem])
    ;   true
    ).

%!  read_aleph_labels(+File, -Target:atom, -Labels:list) is det.
%   Target is the predicate of the examples of File, and Labels has pos or neg for each. File itself
%   is loaded only if the examples need its operators.
read_aleph_labels(File, Target, Labels) :-
    must_be_existing_file(data, File),
    catch(read_aleph_examples(program(pydt_modes, File, []), File, Examples),
          error(syntax_error(_), _),
          with_background(File, Program, read_aleph_examples(Program, File, Examples))),
    pairs_keys_values(Examples, Labels, [First-_|_]),
    (   callable(First) -> functor(First, Target, _) ; Target = class ).

% Table has a row for each of Labels, a target that is named after Head, and no other column.
create_label_table(Head, Labels, Table) :-
    goal_text(Head, Text),
    atom_string(Target, Text),
    findall(example(_, Label, []), member(Label, Labels), Rows),
    examples_table([], Target-[neg, pos], Rows, Table).

% Mode is the first head mode that matches the first example.
require_head_mode(Program, [Fact-Location|_], Mode) :-
    declared_modes(Program, modeh, Modes),
    (   member(Mode, Modes), Mode = mode(Head, _, _, _), subsumes_term(Head, Fact)
    ->  true
    ;   source_location_text(Location, Text),
        Program = program(_, File, _),
        throw_error(data, existence_error(mode, Fact),
                    "~w: ~q matches no head mode in ~w; declare one, such as \c
                     :- modeh(1, eastbound(+train)).", [Text, Fact, File])
    ).

% Seed has Type-Value for each argument of the example Fact, by the head Mode.
example_seed(Mode, Fact-Location, Seed) :-
    (   ground(Fact), copy_term(Mode, mode(Fact, ModeArgs, _, _))
    ->  maplist(mode_argument_parts, ModeArgs, Values, Types),
        pairs_keys_values(Seed, Types, Values)
    ;   source_location_text(Location, Text),
        throw_mode_error(Mode, "does not match the example ~q, at ~w; an example must be ground",
                         [Fact, Text])
    ).

mode_argument_parts(ModeArg, Value, Type) :-
    ModeArg =.. [_, Value, Type].

% Head is the goal of Mode with named variables, and TypedVariables has '$VAR'(Name)-Type for each.
name_head_variables(Mode, Head, TypedVariables) :-
    copy_term(Mode, mode(Head, ModeArgs, _, _)),
    maplist(mode_argument_parts, ModeArgs, Variables, Types),
    pairs_keys_values(TypedVariables, Variables, Types),
    name_new_variables([], TypedVariables).

% Modes are an equality for each #constant of the head, and the non-recursive body modes. As in
% Aleph, any determinations of the head restrict those. Warnings name the modes that are dropped.
build_body_modes(Program, mode(Head, HeadArgs, _, Declaration), Modes, Warnings) :-
    Program = program(_, File, Declarations),
    declared_modes(Program, modeb, Declared),
    functor(Head, Name, Arity),
    findall(Body, member(determination(Name/Arity, Body)-_, Declarations), Determined),
    partition(is_mode_for([Name/Arity]), Declared, Recursive, Others),
    (   Determined == []
    ->  Selected = Others, Undetermined = []
    ;   partition(is_mode_for(Determined), Others, Selected, Undetermined)
    ),
    (   Selected == []
    ->  throw_error(data, existence_error(mode, File),
                    "~w has no usable body mode; declare one, such as \c
                     :- modeb(*, has_car(+train, -car)).", [File])
    ;   true
    ),
    convlist(equality_mode(Declaration), HeadArgs, Equalities),
    append(Equalities, Selected, Modes),
    maplist(mode_warning("is ignored: a tree cannot be recursive"), Recursive, Warnings1),
    maplist(mode_warning("is ignored: no determination names it"), Undetermined, Warnings2),
    append(Warnings1, Warnings2, Warnings).

is_mode_for(Indicators, mode(Goal, _, _, _)) :-
    functor(Goal, Name, Arity),
    memberchk(Name/Arity, Indicators).

% Aleph puts a head's #constant in the head of each clause. A tree tests it with X = Constant.
equality_mode(Declaration, constant(_, Type),
              mode(X = Y, [in(X, Type), constant(Y, Type)], 1, Declaration)).

ignored_setting_warnings(program(_, File, Declarations), Warnings) :-
    convlist(declared_setting_name, Declarations, Repeated),
    list_to_set(Repeated, Names),
    (   Names == []
    ->  Warnings = []
    ;   abbreviate_list(Names, NameList),
        format(string(Warning), "~w: these Aleph settings do not apply to a tree, and are \c
                                 ignored: ~w", [File, NameList]),
        Warnings = [Warning]
    ).

% Name is the key of set/2, or the name of a unary directive such as symmetric/1.
declared_setting_name(Declaration-_, Name) :-
    (   Declaration = set(Key, _) -> term_to_atom(Key, Name) ; functor(Declaration, Name, 1) ).
