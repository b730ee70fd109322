:- module(pydt_dataset_facts,
          [must_be_dataset/1, is_aleph_file/1, dataset_fact/2, read_dataset_facts/3]).
:- set_module(base(pydt_prelude)).
:- autoload('../util/term_reader', [read_terms/4]).

/** <module> The facts of a data set, which is a module that defines them or a list of them */

dataset_predicate(example(_, _, _)).
dataset_predicate(attribute_values(_, _)).
dataset_predicate(class(_)).
dataset_predicate(class_values(_)).

is_dataset_fact(Term) :-
    nonvar(Term),
    \+ \+ dataset_predicate(Term).

%!  must_be_dataset(@Dataset) is det.
must_be_dataset(Dataset) :-
    (   is_list(Dataset)
    ->  forall(nth1(Index, Dataset, Element), must_be_fact(Index, Element))
    ;   atom(Dataset), defines_predicate(Dataset, example(_, _, _))
    ->  true
    ;   ( atom(Dataset) ; string(Dataset) ), exists_file(Dataset)
    ->  throw_error(data, domain_error(dataset, Dataset),
                    "~q is a file, not a data set. Load a Prolog file and give its module, or \c
                     `user` if it has none; convert a table with `pydt facts`", [Dataset])
    ;   atom(Dataset)
    ->  throw_error(data, existence_error(procedure, Dataset:example/3),
                    "~q is not a data set: it is not a loaded module that defines example/3",
                    [Dataset])
    ;   (   is_of_type(list_or_partial_list, Dataset)
        ->  Formal = instantiation_error
        ;   Formal = type_error(dataset, Dataset)
        ),
        throw_error(data, Formal,
                    "a data set is a list of example(Id, Class, Instance), or the name of a \c
                     loaded module that defines example/3, not ~W",
                    [Dataset, [quoted(true), max_depth(8)]])
    ).

must_be_fact(Index, Element) :-
    (   is_dataset_fact(Element)
    ->  true
    ;   (   var(Element) -> Formal = instantiation_error ; Formal = type_error(example, Element) ),
        throw_error(data, Formal,
                    "element ~d of the data set is ~W, not example(Id, Class, Instance), \c
                     attribute_values/2, class/1 or class_values/1",
                    [Index, Element, [quoted(true), max_depth(8)]])
    ).

% Every module inherits the predicates of `user`, which may be those of another data set. With an
% unbound head, current_predicate/2 lists only those that Module defines or imports.
defines_predicate(Module, Head) :-
    current_module(Module),
    once(( current_predicate(_, Module:Own), same_functor(Own, Head) )).

%!  is_aleph_file(@Dataset) is semidet.
%   Dataset is the name NAME.b, which relational learning takes in place of a data set.
is_aleph_file(Dataset) :-
    once(( atom(Dataset) ; string(Dataset) )),
    file_name_extension(_, b, Dataset).

%!  dataset_fact(+Dataset, +Fact) is nondet.
dataset_fact(Dataset, Fact) :-
    (   atom(Dataset)
    ->  defines_predicate(Dataset, Fact),
        call(Dataset:Fact)
    ;   member(Fact, Dataset)
    ).

%!  read_dataset_facts(+Stream, +Source, -Dataset:list) is det.
%   Dataset has the facts of a data set in the source text on Stream. Nothing is executed.
read_dataset_facts(Stream, Source, Dataset) :-
    read_terms(Stream, Source, [module(pydt_dataset_facts)], Terms),
    convlist(select_fact, Terms, Dataset),
    (   \+ \+ memberchk(example(_, _, _), Dataset)
    ->  true
    ;   throw_error(data, existence_error(procedure, example/3),
                    "~w is not a data set: it has no facts example(Id, Class, Instance)", [Source])
    ).

% Throws for a rule that defines a predicate of a data set, and fails for any other clause.
select_fact(term(Location, Term, _), Term) :-
    (   subsumes_term((_ :- _), Term), Term = (Head :- _), is_dataset_fact(Head)
    ->  throw_error(data, domain_error(fact, Head),
                    "~w: a data file must hold facts, and this is a rule, which pydt does not \c
                     run. Load the file in `pydt repl` and call dt_learn/2", [Location])
    ;   is_dataset_fact(Term)
    ).
