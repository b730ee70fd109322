:- module(pydt_term_reader, [read_terms/4]).
:- set_module(base(pydt_prelude)).
:- use_module(nesting_limit).

/** <module> Reading Prolog text as data: no directive, expansion or quasi quotation is run */

%!  read_terms(+Stream, +Source, +Options:list, -Terms:list) is det.
%   Terms has term(Location, Term, Bindings) for each clause on Stream. Location is the Source and
%   line as text, and Bindings has Name=Variable. Options are those of read_term/2.
read_terms(Stream, Source, Options, Terms) :-
    skip_whitespace_and_comments(Stream),
    (   at_end_of_stream(Stream)
    ->  Terms = []
    ;   line_count(Stream, Line),
        format(string(Location), "~w, line ~d", [Source, Line]),
        catch(read_depth_limited_term(Stream, [variable_names(Bindings)|Options], Term),
              error(syntax_error(Error), _),
              throw_syntax_error(Location, Error)),
        (   Term == end_of_file, at_end_of_stream(Stream)
        ->  Terms = []
        ;   Terms = [term(Location, Term, Bindings)|Tail],
            read_terms(Stream, Source, Options, Tail)
        )
    ).

skip_whitespace_and_comments(Stream) :-
    peek_char(Stream, Char),
    (   Char == '%'
    ->  skip(Stream, '\n'),
        skip_whitespace_and_comments(Stream)
    ;   Char \== end_of_file, char_type(Char, space)
    ->  get_char(Stream, _),
        skip_whitespace_and_comments(Stream)
    ;   true
    ).

% Reads the raw text first, as the top level does, to check its bracket depth before parsing.
read_depth_limited_term(Stream, Options, Term) :-
    '$raw_read'(Stream, Text),
    (   is_within_nesting_limit(Text) -> true ; throw(error(syntax_error(too_many_brackets), _)) ),
    term_string(Term, Text, [quasi_quotations(_)|Options]).

throw_syntax_error(Location, Error) :-
    functor(Error, Name, _),
    atomic_list_concat(Words, '_', Name),
    atomic_list_concat(Words, ' ', Text),
    throw_error(data, syntax_error(Error),
                "~w: syntax error (~w). End each statement with a period, and put names that \c
                 contain spaces or symbols in 'quotes'", [Location, Text]).
