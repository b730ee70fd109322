% Warns of each export without a PlDoc header, in the files named on the command line.

:- use_module(library(prolog_xref)).

main :-
    current_prolog_flag(argv, Files),
    Files = [_|_],
    forall(( member(File, Files), undocumented(File, Head) ),
           print_message(warning, format("~w: ~q has no PlDoc header", [File, Head]))).

undocumented(File, Head) :-
    absolute_file_name(File, Source),
    xref_source(Source),
    xref_exported(Source, Head),
    \+ xref_defined(Source, Head, imported(_)),
    \+ xref_mode(Source, Head, _).
