:- module(pydt_background,
          [ with_background/3, read_example_file/3, parse_example/3, source_location_text/2,
            error_text/2
          ]).
:- set_module(base(pydt_prelude)).
:- use_module(library(modules), [in_temporary_module/3]).
:- use_module('../../util/files', [must_be_existing_file/2]).
:- use_module('../../util/nesting_limit').

/** <module> Loading background knowledge

    program(Module, File, Declarations)

The user's file is loaded into a temporary Module. Aleph's directives are not run but collected as
Declarations, a list of Directive-Location, where Location is File:Line.
*/

:- meta_predicate with_background(+, -, 0).

:- thread_local included_file/1, collected_declaration/1, load_error/1.

%!  with_background(+File, -Program, :Goal) is semidet.
%   Calls Goal once, while the Program in File is loaded.
%   @error syntax_error(File) for the first error that loading meets, with its file and line.
with_background(File, program(Module, File, Declarations), Goal) :-
    must_be_existing_file(data, File),
    in_temporary_module(
        Module, true,
        call_cleanup(( pydt_background:load_background(File, Module, Declarations), once(Goal) ),
                     unload_file(Module))).

% File is included, not consulted, because Prolog consults a file into one module only.
load_background(File, Module, Declarations) :-
    set_module(Module:base(system)),
    op(500, fy, Module:(#)),
    assertz(Module:(term_expansion(Term, Terms) :- pydt_background:expand_directive(Term, Terms))),
    absolute_file_name(File, Path),
    % A non-Latin-1 character makes the stream UTF-8, and an included file inherits the encoding.
    format(string(Source), ":- include(~q). % \u2026", [Path]),
    setup_call_cleanup(
        ( open_string(Source, Stream),
          assertz(included_file(Path)),
          asserta(( user:thread_message_hook(Message, Kind, _) :-
                        pydt_background:handle_message(Kind, Message) ), Hook) ),
        ( load_files(Module:Module, [stream(Stream), silent(true), optimise(false)]),
          retractall(Module:term_expansion(_, _)),
          findall(Declaration, collected_declaration(Declaration), Declarations),
          forall(load_error(Text), throw_error(data, syntax_error(File), "~w", [Text])) ),
        ( erase(Hook),
          close(Stream),
          maplist(retractall, [included_file(_), collected_declaration(_), load_error(_)]) )).

:- public expand_directive/2, handle_message/2.

% The background's term_expansion/2: collects declarations, and includes files that it consults.
expand_directive((Head :- _), []) :-     % Aleph's integrity constraints
    Head == false,
    source_location(File, Line),
    assertz(collected_declaration(set(constraints, true)-(File:Line))).
expand_directive((?- Directive), Terms) :-
    expand_directive((:- Directive), Terms).
expand_directive((:- Directive), Terms) :-
    nonvar(Directive),
    comma_list(Directive, Goals),
    (   forall(member(Goal, Goals), is_aleph_declaration(Goal))
    ->  source_location(File, Line),
        forall(member(Goal, Goals), assertz(collected_declaration(Goal-(File:Line)))),
        Terms = []
    ;   Directive = module(_, Exports)
    ->  findall((:- op(P, T, N)), member(op(P, T, N), Exports), Terms)
    ;   consulted_files(Directive, Files),
        convlist(load_directive, Files, Terms)
    ).

is_aleph_declaration(Goal) :-
    callable(Goal),
    functor(Goal, Name, Arity),
    memberchk(Name/Arity, [modeh/2, modeb/2, mode/2, determination/2, set/2, noset/1,
                           commutative/1, symmetric/1, lazy_evaluate/1, positive_only/1]).

consulted_files([File|Files], [File|Files]).
consulted_files(Directive, Files) :-
    memberchk(Directive, [consult(Spec), reconsult(Spec), ensure_loaded(Spec)]),
    (   is_list(Spec) -> Files = Spec ; Files = [Spec] ).

% Directive includes File, or loads it if it is a module. Fails if File is already included.
load_directive(File, (:- Directive)) :-
    (   absolute_file_name(File, Path, [file_type(prolog), access(read), file_errors(fail)]),
        \+ is_module_file(Path)
    ->  \+ included_file(Path),
        assertz(included_file(Path)),
        Directive = include(Path)
    ;   Directive = ensure_loaded(File)
    ).

is_module_file(Path) :-
    setup_call_cleanup(open(Path, read, Stream),
                       ( read_first_term(Stream, Term),
                         subsumes_term((:- module(_, _)), Term) ),
                       close(Stream)).

% Term is the first on Stream that is not an encoding directive.
read_first_term(Stream, Term) :-
    read_term(Stream, First, [syntax_errors(quiet)]),
    (   subsumes_term((:- encoding(_)), First) -> read_first_term(Stream, Term) ; Term = First ).

% Records load errors. Warnings are suppressed: discontiguous clauses and singletons are usual.
handle_message(warning, _).
handle_message(error, Message) :-
    (   Message = error(syntax_error(_), file(File, Line, _, _))
    ->  true
    ;   source_location(File, Line)
    ->  true
    ;   File-Line = background-0
    ),
    located_error_text(File:Line, Message, Text),
    assertz(load_error(Text)).

located_error_text(Location, Error, Text) :-
    source_location_text(Location, LocationText),
    error_text(Error, ErrorText),
    format(string(Text), "~w: ~w", [LocationText, ErrorText]).

%!  error_text(+Error, -Text:string) is det.
%   Text is the message for Error, without its context.
error_text(error(existence_error(procedure, _:Indicator), _), Text) =>
    format(string(Text), "~q is not defined", [Indicator]).
error_text(error(Formal, _), Text) =>
    message_to_string(error(Formal, _), Text).
error_text(Message, Text) =>
    message_to_string(Message, Text).

%!  source_location_text(+Location, -Text:string) is det.
%   Text is such as "trains.b, line 3". A file under the working directory has a relative path.
source_location_text(File:Line, Text) :-
    working_directory(Directory, Directory),
    (   atom_concat(Directory, Relative, File) -> true ; Relative = File ),
    format(string(Text), "~w, line ~d", [Relative, Line]).

%!  read_example_file(+Program, +File, -Examples:list(pair)) is det.
%   Examples has Fact-Location for each fact in File, which is read with Program's operators and
%   not loaded.
read_example_file(program(Module, _, _), File, Examples) :-
    must_be_existing_file(data, File),
    setup_call_cleanup(open(File, read, Stream, [encoding(utf8), bom(true)]),
                       read_examples(Stream, Module, File, Examples),
                       close(Stream)).

read_examples(Stream, Module, File, Examples) :-
    catch(read_term(Stream, Term, [module(Module), term_position(Position)]),
          error(syntax_error(Reason), Context),
          ( arg(2, Context, Line),
            located_error_text(File:Line, error(syntax_error(Reason), _), Text),
            throw_error(data, syntax_error(Reason), "~w", [Text]) )),
    (   Term == end_of_file
    ->  Examples = []
    ;   stream_position_data(line_count, Position, Line),
        Examples = [Term-(File:Line)|Tail],
        read_examples(Stream, Module, File, Tail)
    ).

%!  parse_example(+Program, +Text, -Example) is det.
%   Example is the term that Text parses to with Program's operators.
parse_example(program(Module, _, _), Text, Example) :-
    (   is_within_nesting_limit(Text),
        catch(term_string(Term, Text, [module(Module), quasi_quotations([])]), error(_, _), fail)
    ->  Example = Term
    ;   throw_error(data, syntax_error(Text), "the example ~q is not a Prolog term", [Text])
    ).
