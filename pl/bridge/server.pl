:- module(pydt_server, [serve/2, parse_hexadecimal/2, format_hexadecimal/2]).
:- use_module('../util/prelude').
:- set_module(base(pydt_prelude)).
:- use_module('../util/progress').
:- use_module('../util/worker_pool', [allow_big_integers/0]).

/** <module> The entry point for Python

pydt/runtime/ffi.py sends every request to serve/2. The predicates of each NAME_calls.pl take what
Python sends, and return a result in their last argument; pydt/engine/api has a typed function for
each. A result packed(Term) reaches Python as opaque bytes, which it can send back as Term.
*/

% A forked child would hang, waiting for a collector thread that it does not have.
:- initialization(set_prolog_gc_thread(false)).

% The worker threads of a job inherit its flags, but not its locale. Python defines the predicate.
:- if(current_predicate(set_utf8_locale/0)).
:- thread_initialization(( current_prolog_flag(pydt_job, true) -> set_utf8_locale ; true )).
:- endif.

:- dynamic loaded_file/1.
:- multifile prolog:open_source_hook/3.

% Records each file that a job loads or includes, and fails so that Prolog opens it as usual.
prolog:open_source_hook(File, _, _) :-
    current_prolog_flag(pydt_job, true),
    \+ loaded_file(File),
    assertz(loaded_file(File)),
    fail.

% server_setting(?Name, ?Value)
server_setting(min_free_cells, 400_000).        % after a garbage collection, so that these are rare
server_setting(atom_growth_bytes, 4_000_000).   % between atom collections

%!  serve(+Request, -Reply) is det.
%   Reply is ok(Result), error(Kind, Message) or exhausted(Resource). Nothing is thrown, since
%   Python cannot catch it.
serve(Request, Reply) :-
    allow_big_integers,
    (   catch(( run_request(Request, Result), Reply = ok(Result) ),
              Exception, exception_reply(Exception, Reply))
    ->  true
    ;   Reply = error(engine, "an internal goal failed")
    ).

run_request(call(Module, Goal), Result) :-
    call(Module:Goal, Result).
run_request(capture(Module, Goal), Output) :-
    with_output_to(string(Output), Module:Goal).
run_request(prepare(Key, StackLimit, CpuCount), true) :-
    set_prolog_flag(cpu_count, CpuCount),       % Prolog's own count ignores the CPU affinity
    set_prolog_flag(stack_limit, StackLimit),
    server_setting(min_free_cells, MinFree),
    set_prolog_stack(global, min_free(MinFree)),
    set_prolog_flag(encoding, utf8),
    create_prolog_flag(pydt_job, true, []),
    track_progress(Key).
run_request(list_loaded_files, Files) :-
    findall(File, loaded_file(File), Files).
run_request(progress(Key), Fraction) :-
    get_progress(Key, Fraction).
run_request(cancel(Thread), true) :-
    catch(thread_signal(Thread, throw(cancelled)), error(existence_error(_, _), _), true).
run_request(collect_atoms, true) :-     % a table's numbers arrive as a few very large atoms
    statistics(atom_space, Bytes),
    get_flag(pydt_atom_space, BytesAfterLastCollection),
    server_setting(atom_growth_bytes, MaxGrowth),
    (   Bytes > BytesAfterLastCollection + MaxGrowth
    ->  garbage_collect_atoms,
        statistics(atom_space, RemainingBytes),
        set_flag(pydt_atom_space, RemainingBytes)
    ;   true
    ).
run_request(load(File), true) :-        % fails if loading prints an error
    statistics(errors, ErrorCount),
    use_module(File, []),
    statistics(errors, ErrorCount).

exception_reply(error(_, pydt(Kind, Message)), Reply) =>
    Reply = error(Kind, Message).
exception_reply(error(resource_error(Resource), _), Reply) =>
    Reply = exhausted(Resource).
exception_reply(Exception, Reply) =>
    format(string(Message), "Prolog raised ~W", [Exception, [quoted(true), max_depth(8)]]),
    Reply = error(engine, Message).

%!  parse_hexadecimal(+Text:atom, -Integer:integer) is det.
%   Text is Integer in base 16, with an optional minus sign. For builds without GMP's C interface.
parse_hexadecimal(Text, Integer) :-
    allow_big_integers,
    atom_length(Text, Length),
    (   sub_atom(Text, 0, 1, DigitCount, -)
    ->  parse_digits(Text, 1, DigitCount, Magnitude),
        Integer is -Magnitude
    ;   parse_digits(Text, 0, Length, Integer)
    ).

% The number parser takes quadratic time, so over 60 digits are parsed in halves.
parse_digits(Text, Start, Length, Integer) :-
    (   Length =< 60
    ->  sub_string(Text, Start, Length, _, Digits),
        string_concat("0x", Digits, Literal),
        number_string(Integer, Literal)
    ;   LowLength is Length // 2,
        HighLength is Length - LowLength,
        LowStart is Start + HighLength,
        parse_digits(Text, Start, HighLength, High),
        parse_digits(Text, LowStart, LowLength, Low),
        Integer is High << (4*LowLength) + Low
    ).

%!  format_hexadecimal(+Integer:integer, -Text:string) is det.
%   The inverse of parse_hexadecimal/2.
format_hexadecimal(Integer, Text) :-
    format(string(Text), "~16r", [Integer]).
