:- module(pydt_files, [must_be_existing_file/2, write_file_atomically/2, write_fact/1]).
:- set_module(base(pydt_prelude)).

/** <module> Checking for a file, replacing one atomically, and writing facts portably */

:- meta_predicate write_file_atomically(+, 0).

%!  must_be_existing_file(+Kind, +File) is det.
%   @error existence_error(source_sink, File), of this Kind (errors.pl), unless File exists.
must_be_existing_file(Kind, File) :-
    (   exists_file(File)
    ->  true
    ;   throw_error(Kind, existence_error(source_sink, File), "~w: there is no such file", [File])
    ).

%!  write_file_atomically(+File, :Goal) is det.
%   Atomically replaces File with the output of Goal, in UTF-8, keeping its mode. If Goal or the
%   write fails, File is unchanged. A device, pipe or descriptor such as /dev/stdout is appended to.
write_file_atomically(File, Goal) :-
    with_output_to(string(Text), Goal),
    (   is_special_file(File)
    ->  setup_call_cleanup(open(File, append, Stream, [encoding(utf8)]),
                           write(Stream, Text),
                           close(Stream))
    ;   read_link(File, _, Target)
    ->  replace_file(Target, Text)
    ;   replace_file(File, Text)
    ).

% File is a file descriptor's path, or exists and is not a regular file.
is_special_file(File) :-
    (   wildcard_match('{/dev/stdout,/dev/stderr,/dev/fd/*,/proc/*/fd/*}', File)
    ->  true
    ;   access_file(File, exist),
        \+ exists_file(File)
    ).

replace_file(Target, Text) :-
    current_prolog_flag(pid, ProcessId),
    flag(pydt_file, Serial, Serial + 1),
    format(atom(TempFile), '~w.~d-~d.tmp', [Target, ProcessId, Serial]),
    call_cleanup(
        ( setup_call_cleanup(open(TempFile, write, Stream, [encoding(utf8)]),
                             ( copy_file_mode(Target, TempFile), write(Stream, Text) ),
                             close(Stream)),
          rename_file(TempFile, Target) ),
        (   exists_file(TempFile) -> delete_file(TempFile) ; true )).

% library(filesex) belongs to an optional package. It exports no predicate that reads a mode, so
% this calls the one that its chmod/2 uses.
:- if(exists_source(library(filesex))).
:- autoload(library(filesex), [chmod/2]).

copy_file_mode(Source, Destination) :-
    (   exists_file(Source)
    ->  use_module(library(filesex), []),
        predicate_property(chmod(_, _), implementation_module(Module)),
        Module:file_mode_(Source, Mode),
        Permissions is Mode /\ 0o7777,
        chmod(Destination, Permissions)
    ;   true
    ).
:- else.
copy_file_mode(_, _).
:- endif.

%!  write_fact(+Fact) is det.
%   Writes a ground Fact on one line, in a syntax that is independent of user-defined operators.
write_fact(Fact) :-
    write_term(Fact, [ quoted(true), spacing(next_argument), module(pydt_files),
                       fullstop(true), nl(true) ]).
