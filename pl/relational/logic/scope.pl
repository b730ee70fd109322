:- module(pydt_scope,
          [ connected_literals/3, has_any_variable/2, extend_scope/4, standalone_query/2,
            name_new_variables/2
          ]).
:- set_module(base(pydt_prelude)).
:- use_module(prover).

/** <module> The variables that are in scope at a node

    scope(Visible, Components)
    test(AncestorLiterals, Query, NewVariables)

Visible has '$VAR'(Name)-Type for the variables of the head and of each ancestor whose yes branch
was taken. Components has Names-Literals for each set of those ancestors' literals that is
connected by variables other than the head's. A test's Query has only its own literals. They are
proved together with its AncestorLiterals, as some short car and some closed car may be two cars.
*/

%!  connected_literals(+Scope, +Names:list, -Literals:list) is det.
%   Literals are the ancestors' literals that are connected to the variables with these Names.
connected_literals(scope(_, Components), Names, Literals) :-
    include(has_any_variable(Names), Components, Connected),
    pairs_values(Connected, Lists),
    append(Lists, Literals).

%!  has_any_variable(+Names:list, +Entry:pair) is semidet.
%   The key of Entry is a list of variable names, one of which is in Names.
has_any_variable(Names, EntryNames-_) :-
    once(( member(Name, Names), memberchk(Name, EntryNames) )).

%!  extend_scope(+Test, +Scope0, -Scope, -ChangedNames:list) is det.
%   Scope is that of Test's yes branch, which further constrains the variables ChangedNames.
extend_scope(Test, scope(Visible0, Components0), Scope, ChangedNames) :-
    (   Test = test(AncestorLiterals, some(TestLiterals), NewVariables)
    ->  variable_names(TestLiterals, Names),
        partition(has_any_variable(Names), Components0, Connected, Others),
        pairs_keys(Connected, Lists),
        variable_names(NewVariables, NewNames),
        append([NewNames|Lists], ChangedNames),
        append(AncestorLiterals, TestLiterals, Literals),
        append(Visible0, NewVariables, Visible),
        Scope = scope(Visible, [ChangedNames-Literals|Others])
    ;   Scope = scope(Visible0, Components0),
        ChangedNames = []
    ).

%!  standalone_query(+Test, -Query) is det.
%   Query is that of Test, with the ancestors' literals that it depends on.
standalone_query(test(AncestorLiterals, some(Literals), _), Query) =>
    append(AncestorLiterals, Literals, AllLiterals),
    Query = some(AllLiterals).
standalone_query(test(AncestorLiterals, more_than(Count, Variables, Literals), _), Query) =>
    append(AncestorLiterals, Literals, AllLiterals),
    Query = more_than(Count, Variables, AllLiterals).

%!  name_new_variables(+Visible:list(pair), +NewVariables:list(pair)) is det.
%   Binds each Variable-Type of NewVariables to a name that Visible lacks: Car, then Car2.
name_new_variables(Visible, NewVariables) :-
    foldl(name_variable, NewVariables, Visible, _).

name_variable('$VAR'(Name)-Type, Used, ['$VAR'(Name)-Type|Used]) :-
    type_variable_name(Type, Stem),
    once(( between(1, inf, Number),
           (   Number =:= 1 -> Name = Stem ; atom_concat(Stem, Number, Name) ),
           \+ memberchk('$VAR'(Name)-_, Used) )).

% Name is Type capitalised, or 'X' if that would not be a valid ASCII variable name.
type_variable_name(Type, Name) :-
    (   atom(Type),
        atom_codes(Type, [First|Codes]),
        between(0'a, 0'z, First),
        forall(member(Code, Codes), ( code_type(Code, ascii), code_type(Code, csym) ))
    ->  Capital is First - 0'a + 0'A,
        atom_codes(Name, [Capital|Codes])
    ;   Name = 'X'
    ).
