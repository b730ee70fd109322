:- module(pydt_instance,
          [instance_row/3, must_be_seen/2, find_unseen_value/3, throw_value_error/3]).
:- set_module(base(pydt_prelude)).
:- use_module('../data/categories').
:- use_module('../data/schema').
:- use_module('../data/value').

/** <module> Converting a user's instance, a list of Name-Term, to a row of encoded values */

%!  instance_row(+Schema, +Instance:list(pair), -Row:list(pair)) is det.
%   Row has Name-Value for each value of Instance, encoded. An unbound, absent or unseen value, or a
%   declared marker, is missing and is omitted.
%   @error existence_error(attribute, Name) for a name that the Schema lacks.
instance_row(Schema, Instance, Row) :-
    must_be(list(pair), Instance),
    foldl(add_encoded_pair(Schema), Instance, Pairs, []),
    sort(Pairs, Row),
    (   nextto(Name-_, Name-_, Row)
    ->  throw_error(data, domain_error(instance, Instance), "~q has two values", [Name])
    ;   true
    ).

add_encoded_pair(Schema, Name-Term, Row, Tail) :-
    schema_attribute(Schema, Name, Attribute),
    (   nonvar(Term), \+ is_missing_marker(Attribute, Term), encode_input(Attribute, Term, Value)
    ->  Row = [Name-Value|Tail]
    ;   Row = Tail
    ).

% Fails for an unseen category or NaN, which are missing, and throws for a Term of another type.
encode_input(Attribute, Term, Value) :-
    Attribute = attribute(Name, Type, Domain, _),
    (   Domain = values(_)
    ->  match_category(Attribute, Term, Value)
    ;   encode_value(Type, Term, Encoded)
    ->  Value = Encoded
    ;   \+ float(Term),
        throw_value_error(Name, Type, Term)
    ).

%!  must_be_seen(+Attributes:list, +Instance:list(pair)) is det.
%   @error existence_error(value, Term) if the Instance gives one of the Attributes a category that
%   training never saw.
must_be_seen(Attributes, Instance) :-
    (   find_unseen_value(Attributes, Instance, Name-Term)
    ->  throw_error(data, existence_error(value, Term), "~q is ~W, a value that training never saw",
                    [Name, Term, [quoted(true), max_depth(8)]])
    ;   true
    ).

%!  find_unseen_value(+Attributes:list, +Instance:list(pair), -Pair:pair) is nondet.
%   Pair is each Name-Term of Instance that gives one of the Attributes an unseen category.
find_unseen_value(Attributes, Instance, Name-Term) :-
    member(Name-Term, Instance),
    nonvar(Term),
    Attribute = attribute(Name, _, values(_), _),
    memberchk(Attribute, Attributes),
    \+ is_missing_marker(Attribute, Term),
    \+ match_category(Attribute, Term, _).

%!  throw_value_error(+Name, +Type, +Term) is det.
%   @error type_error(Type, Term), since Term is not a value of the ordered attribute Name.
throw_value_error(Name, Type, Term) :-
    type_description(Type, Expected),
    throw_error(data, type_error(Type, Term), "~q must be ~w, not ~W",
                [Name, Expected, Term, [quoted(true), max_depth(8)]]).

type_description(integer, 'a number').
type_description(real, 'a number').
type_description(date, 'a date(Y, M, D)').
type_description(time, 'a time(H, Min, S)').
type_description(timestamp, 'a date_time(Y, M, D, H, Min, S)').
