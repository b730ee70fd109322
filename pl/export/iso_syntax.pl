:- module(pydt_iso_syntax,
          [ iso_text/2, write_iso_clause/2, write_encoding/1, variable_names/3, prefix_functor/3,
            must_be_predicate_name/2
          ]).
:- set_module(base(pydt_prelude)).
:- set_prolog_flag(optimise, true).
:- use_module(template).

/** <module> Writing terms and clauses that any ISO Prolog reads

writeq/1 is not portable: it leaves non-ASCII letters unquoted, and relies on this system's escapes
and operators. Here '$VAR'(Name) stands for the variable with that name.
*/

%!  iso_text(+Term, -Text:text) is det.
%   Text reads back as Term, in the position of a goal or an argument.
iso_text(Term, Text) :-
    format_term(Term, 999, Text).

% Text is Term, in parentheses if its priority as an operand exceeds Max.
format_term('$VAR'(Name), _, Text), atom(Name) =>
    Text = Name.
format_term(Term, _, Text), is_list(Term) =>
    maplist(iso_text, Term, Items),
    enclose_items("[", Items, "]", Text).
format_term(Atom, Max, Text), atom(Atom) =>
    format_atom(Atom, Inner),
    (   Max < 999, is_operator(Atom) -> parenthesize_text(Inner, Text) ; Text = Inner ).
format_term(String, _, Text), string(String) =>
    quote_text(0'", hexadecimal_escape, String, Text).
format_term(Number, Max, Text), number(Number) =>
    number_string(Number, Inner),
    (   Max < 500, Number < 0 -> parenthesize_text(Inner, Text) ; Text = Inner ).
format_term(Term, Max, Text), operator_layout(Term, Priority, Parts) =>
    maplist(format_layout_part, Parts, Texts),
    atomics_to_string(Texts, Inner),
    (   Priority > Max -> parenthesize_text(Inner, Text) ; Text = Inner ).
format_term(Term, _, Text) =>
    compound_name_arguments(Term, Name, Arguments),
    format_atom(Name, Functor),
    maplist(iso_text, Arguments, Items),
    atomic_list_concat(Items, ', ', Joined),
    atomics_to_string([Functor, "(", Joined, ")"], Text).

% operator_layout(+Term, -Priority, -Parts): each part is literal text, or Operand/MaxPriority.
operator_layout((A, B), 1000, [A/999, ", ", B/1000]).
operator_layout((A ; B), 1100, [A/1099, " ; ", B/1100]).
operator_layout((A -> B), 1050, [A/1049, " -> ", B/1050]).
operator_layout(\+ A, 900, ["\\+ ", A/900]).
operator_layout(A-B, 500, [A/500, "-", B/499]).
operator_layout(Term, 700, [A/699, " ", Operator, " ", B/699]) :-
    compound_name_arguments(Term, Operator, [A, B]),
    memberchk(Operator, [=, \=, ==, \==, <, =<, >, >=, =:=, =\=, @<, @=<, @>, @>=, is]).

format_layout_part(Part, Text) :-
    (   Part = Operand/Max -> format_term(Operand, Max, Text) ; Text = Part ).

% GNU Prolog's additional operators, such as #=, all start with #.
is_operator(Atom) :-
    once(( current_op(_, _, pydt_iso_syntax:Atom) ; sub_atom(Atom, 0, 1, _, #) )).

parenthesize_text(Inner, Text) :-
    atomics_to_string(["(", Inner, ")"], Text).

format_atom(Atom, Text) :-
    (   ( is_identifier(Atom) ; Atom == ! )
    ->  Text = Atom
    ;   quote_text(0'\', hexadecimal_escape, Atom, Text)
    ).

% GNU Prolog reads bytes, so an escape means the same there and here only within ASCII.
hexadecimal_escape(Code, Codes, Tail) :-
    (   Code =< 0x7f -> format(codes(Codes, Tail), "\\x~16r\\", [Code]) ; Codes = [Code|Tail] ).

%!  write_iso_clause(+Clause, +Bindings:list) is det.
%   Writes a fact, or a rule with one goal on each line. Each Name=Variable of Bindings names that
%   variable, as variable_names/3 does. Singletons are anonymous, and other variables are numbered.
write_iso_clause(Clause0, Bindings0) :-
    copy_term(Clause0-Bindings0, Clause-Bindings),
    term_singletons(Clause, Singletons),
    maplist(=('$VAR'('_')), Singletons),
    maplist(arg(1), Bindings, Names),
    variable_names(Names, [], VariableNames),
    maplist(name_variable, Bindings, VariableNames),
    term_variables(Clause, Unnamed),
    foldl(number_variable, Unnamed, 1, _),
    (   Clause = (Head :- Body)
    ->  write_term_line(0, Head, " :-"),
        write_body(Body)
    ;   write_term_line(0, Clause, ".")
    ).

name_variable(_=Variable, Name) :-
    ignore(Variable = '$VAR'(Name)).

number_variable('$VAR'(Name), Number, Next) :-
    atom_concat('V', Number, Name),
    Next is Number + 1.

write_body((Goal, Goals)) => write_term_line(4, Goal, ","), write_body(Goals).
write_body(Goal) => write_term_line(4, Goal, ".").

write_term_line(Indent, Term, Suffix) :-
    iso_text(Term, Text),
    write_line(Indent, [Text, Suffix]).

%!  write_encoding(+Contents) is det.
%   Writes an encoding directive if the term Contents has non-ASCII text, for any locale to load it.
write_encoding(Contents) :-
    format(codes(Codes), "~w", [Contents]),
    (   member(Code, Codes), Code > 0x7f -> write_section(prolog, encoding, []) ; true ).

%!  variable_names(+Names:list(atom), +Reserved:list(atom), -Variables:list(atom)) is det.
%   Variables are distinct names for variables, none Reserved: 'petal width' gives 'PetalWidth'.
variable_names(Names, Reserved, Variables) :-
    empty_assoc(Empty),
    foldl(make_name_unique, Reserved, _, Empty, Counts),
    maplist(camel_case_name, Names, CamelNames),
    foldl(make_name_unique, CamelNames, Variables, Counts, _).

% No name from camel_case_name/2 has an underscore, so one with a numeric suffix is unused.
make_name_unique(Name, Unique, Counts0, Counts) :-
    (   get_assoc(Name, Counts0, Count0)
    ->  Count is Count0 + 1,
        atomic_list_concat([Name, Count], '_', Unique)
    ;   Count = 1,
        Unique = Name
    ),
    put_assoc(Name, Counts0, Count, Counts).

camel_case_name(Name, Variable) :-
    atom_codes(Name, Codes),
    foldl(add_camel_case_code, Codes, word_start-Camel, _-[]),
    (   Camel = [First|_], First >= 0'A
    ->  atom_codes(Variable, Camel)
    ;   format(atom(Variable), 'Value~s', [Camel])
    ).

% Keeps only ASCII letters and digits, and capitalizes the first of each word.
add_camel_case_code(Code, State0-Codes, State-Tail) :-
    (   Code < 0x7f, code_type(Code, alnum), Code \== 0'_
    ->  (   State0 == word_start, Code >= 0'a -> Cased is Code - 0'a + 0'A ; Cased = Code ),
        Codes = [Cased|Tail],
        State = in_word
    ;   Codes = Tail,
        State = word_start
    ).

%!  prefix_functor(+Prefix:atom, +Goal0:callable, -Goal:callable) is det.
%   Goal is Goal0 with Prefix and an underscore before its name.
prefix_functor(Prefix, Goal0, Goal) :-
    Goal0 =.. [Suffix|Arguments],
    atomic_list_concat([Prefix, Suffix], '_', Name),
    Goal =.. [Name|Arguments].

%!  must_be_predicate_name(+Name, +Arity:nonneg) is det.
%   @error domain_error(predicate_name, Name) unless a file may define Name/Arity, unquoted.
must_be_predicate_name(Name, Arity) :-
    must_be_identifier(Name),
    (   is_built_in(Name, Arity)
    ->  throw_error(option, domain_error(predicate_name, Name),
                    "name cannot be ~w: ~w/~d is a built-in Prolog predicate", [Name, Name, Arity])
    ;   true
    ).

is_built_in(Name, Arity) :-
    current_predicate(system:Name/Arity).
is_built_in(Name, 2) :-                 % in GNU Prolog
    member(Name, [member, last, reverse, permutation, prefix, suffix, sublist, flatten]).
