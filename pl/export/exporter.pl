:- module(pydt_exporter, [export_model/4]).
:- set_module(base(pydt_prelude)).
:- use_module('../util/files').
:- use_module('../util/option_parser').
:- use_module('../model/model', [model_has/2, model_task/2]).
:- use_module(compiler).
:- use_module(sql/sql_dialect, [dialect_names/1]).
:- autoload(json_backend, [write_json/2]).
:- autoload('prolog/prolog_backend', [write_prolog/2]).
:- autoload('python/python_backend', [write_python/2]).
:- autoload('sql/sql_backend', [write_sql/2]).

/** <module> Exporting a model as source code

To add a language, write a predicate that renders a program (program.pl), and list it in backend/2
and its options in export_option/5.
*/

:- meta_predicate export_model(+, +, +, 5).

% backend(?Format, ?Writer): call(Writer, Program, Options) writes the export; Options is a dict.
backend(prolog, write_prolog).
backend(sql, write_sql).
backend(python, write_python).
backend(json, write_json).

% export_option(+Task, ?Format, ?Name, ?Type, ?Default). Prolog and Python always export any
% probabilities.
export_option(Task, prolog, name, atom, Name) :- default_function_name(Task, Name).
export_option(_, prolog, proba, boolean, true).
export_option(Task, python, name, atom, Name) :- default_function_name(Task, Name).
export_option(_, python, proba, boolean, true).
export_option(_, sql, name, atom, prediction).
export_option(_, sql, proba, boolean, false).
export_option(_, sql, leaf, boolean, false).
export_option(_, sql, table, atom, data).
export_option(_, sql, dialect, oneof(Names), portable) :- dialect_names(Names).

default_function_name(classification, classify).
default_function_name(regression, predict).

%!  export_model(+Model, +Format:atom, +Options:list, :AddFeatures) is det.
%   Writes Model in Format to the current output or, with the option file(File), replaces File.
%   An error writes nothing. For a model with derived features, call(AddFeatures, Model, Format,
%   Program0, Program, Writer) adds them to its program, and gives a Writer that can render them.
export_model(Model, Format, Options0, AddFeatures) :-
    must_be(list, Options0),
    (   select(file(File), Options0, Options)
    ->  write_file_atomically(File, export_model(Model, Format, Options, AddFeatures))
    ;   model_task(Model, Task),
        parse_export_options(Task, Format, Options0, Values),
        model_program(Model, Program0),
        (   model_has(Model, flat)
        ->  backend(Format, Writer),
            Program = Program0
        ;   call(AddFeatures, Model, Format, Program0, Program, Writer)
        ),
        with_output_to(string(Text), call(Writer, Program, Values)),
        write(Text)
    ).

parse_export_options(Task, Format, Options, Values) :-
    (   \+ ( atom(Format), backend(Format, _) )
    ->  findall(Known, backend(Known, _), Formats),
        abbreviate_list(Formats, Choices),
        throw_error(option, domain_error(export_format, Format),
                    "the format must be one of ~w, not ~q", [Choices, Format])
    ;   member(Option, Options), compound(Option), compound_name_arity(Option, Name, 1),
        export_option(Task, _, Name, _, _), \+ export_option(Task, Format, Name, _, _)
    ->  throw_error(option, domain_error(export_option, Option),
                    "~w cannot be given for a ~w export", [Name, Format])
    ;   Task == regression, member(Option, Options), Option == proba(true)
    ->  throw_error(option, domain_error(export_option, Option),
                    "proba cannot be given for a regression model, which predicts a number and \c
                     has no class probabilities", [])
    ;   parse_options(export_option(Task, Format), export_option, Options, Values)
    ).
