:- module(pydt_goal_text, [goal_branch_labels/3, goal_text/2]).
:- set_module(base(pydt_prelude)).

/** <module> Goals and queries as the text of a printed tree */

%!  goal_branch_labels(+Tests:list, +Test, -Labels:pair) is det.
%   Labels is Yes-No, the text on the two branches of Test. Tests are all those of the tree.
goal_branch_labels(Tests, test(_, Query0, NewVariables), Yes-No) :-
    pairs_keys(NewVariables, Variables),
    mapsubterms(anonymise_singleton(Tests, Query0, Variables), Query0, Query),
    query_text(Query, Text),
    atom_string(Yes, Text),
    (   Query = some([call(_)])
    ->  atom_concat('not ', Yes, No)
    ;   atom_concat('at least ', CountText, Yes), Query = more_than(_, _, _)
    ->  atom_concat('fewer than ', CountText, No)
    ;   format(atom(No), "not (~w)", [Yes])
    ).

% Maps one of Variables to `_` if it occurs once in Query and in none of the Tests that extend it.
anonymise_singleton(Tests, Query, Variables, Variable, '$VAR'('_')) :-
    memberchk(Variable, Variables),
    occurrences_of_term(Variable, Query, 1),
    \+ ( Query = some([First|_]),
         member(test(AncestorLiterals, Descendant, _), Tests),
         memberchk(First, AncestorLiterals),
         \+ occurrences_of_term(Variable, Descendant, 0) ).

query_text(some(Literals), Text) =>
    maplist(literal_text, Literals, Texts),
    atomic_list_concat(Texts, ' and ', Text).
query_text(more_than(Count, Variables, Literals), Text) =>
    maplist(goal_text, Variables, Names),
    atomic_list_concat(Names, ', ', NameList),
    query_text(some(Literals), Conjunction),
    MinCount is Count + 1,
    format(string(Text), "at least ~d ~w with ~w", [MinCount, NameList, Conjunction]).

literal_text(call(Goal), Text) =>
    goal_text(Goal, Text).
literal_text(above('$VAR'(Name), Threshold), Text) =>
    format(string(Text), "~w > ~w", [Name, Threshold]).
literal_text(at_most('$VAR'(Name), Threshold), Text) =>
    format(string(Text), "~w <= ~w", [Name, Threshold]).

%!  goal_text(+Term, -Text:string) is det.
%   Text is Term in Prolog syntax, with each '$VAR'(Name) written as Name.
goal_text(Term, Text) :-
    format(string(Text), "~W",
           [ Term, [ quoted(true), spacing(next_argument), module(pydt_goal_text),
                     portray_goal(write_variable_name) ] ]).

:- public write_variable_name/2.

write_variable_name('$VAR'(Name), _) :-
    write(Name).
