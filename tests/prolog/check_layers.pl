% Warns of each violation of the architecture, in the source directory named on the command line.

:- use_module(library(filesex)).
:- use_module(library(prolog_xref)).

% A file may use its own layer and those after it. A subdirectory that is not listed belongs to the
% layer of its parent, and '.' is the entry point, pydt.pl.
layers([ '.', bridge, api, 'relational/export', relational, 'relational/logic', 'relational/tables',
         'relational/common', export, text, train, ensemble, regression, selection, rules,
         'policy/trees', policy, 'reason/explain', 'reason/diff', 'reason/check',
         'reason/ensembles', reason, 'reason/votes', 'reason/boxes', tree, criterion, model, data, util
       ]).

% private_term(?Term, ?Layers): only these Layers may build or match Term.
private_term(model(_, _, _), [model]).
private_term(predictor(_, _, _, _), [model]).
private_term(rule_list(_), [model, rules]).

main :-
    current_prolog_flag(argv, [Directory]),
    absolute_file_name(Directory, Root, [file_type(directory)]),
    findall(File, directory_member(Root, File, [recursive(true), extensions([pl])]), Files),
    Files = [_|_],
    forall(member(File, Files), xref_source(File, [silent(true)])),
    forall(( member(File, Files), violation(Root, Files, File, Message) ),
           print_message(warning, format("~w: ~w", [File, Message]))).

violation(Root, _, File, 'is in no layer') :-
    \+ file_layer(Root, File, _).
violation(Root, Files, File, uses_higher_layer(Used)) :-
    file_layer(Root, File, Layer),
    distinct(Used, uses_file(Files, File, Used)),
    file_layer(Root, Used, UsedLayer),
    layers(Layers),
    append(_, [UsedLayer|Lower], Layers),
    memberchk(Layer, Lower).
violation(_, _, File, 'is in an import cycle') :-
    depends_on(File, File).
violation(Root, _, File, uses_private_term(Name/Arity)) :-
    file_layer(Root, File, Layer),
    private_term(Pattern, Layers),
    \+ memberchk(Layer, Layers),
    read_clauses(File, Clauses),
    once(( sub_term(Term, Clauses), subsumes_term(Pattern, Term) )),
    functor(Pattern, Name, Arity).
violation(_, Files, File, redefines_macro(Name, Other)) :-
    list_macros(File, Names),
    member(Other, Files),
    Other @< File,
    list_macros(Other, OtherNames),
    intersection(Names, OtherNames, [Name|_]).

% Macros share one namespace, in which the first definition to be loaded wins.
:- table list_macros/2.

list_macros(File, Names) :-
    read_clauses(File, Clauses),
    findall(Name, ( member(pydt_inline:macro(Term, _), Clauses), functor(Term, Name, _) ), Names).

read_clauses(File, Clauses) :-
    forall(xref_op(File, Operator), call(Operator)),
    read_file_to_terms(File, Clauses, []).

file_layer(Root, File, Layer) :-
    directory_file_path(Root, Relative, File),
    file_directory_name(Relative, Directory),
    layers(Layers),
    (   memberchk(Directory, Layers)
    ->  Layer = Directory
    ;   file_directory_name(Directory, Layer),
        Layer \== '.',
        memberchk(Layer, Layers)
    ).

% File imports or autoloads Used, or calls its module by name.
uses_file(Files, File, Used) :-
    (   xref_uses_file(File, _, Used)
    ;   xref_called(File, Module:_, _), atom(Module), xref_module(Used, Module)
    ),
    memberchk(Used, Files).

:- table depends_on/2.

depends_on(File, Used) :-
    xref_uses_file(File, Spec, Direct),
    Spec \= library(_),
    (   Used = Direct
    ;   depends_on(Direct, Used)
    ).
