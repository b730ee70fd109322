:- module(pydt_feature_validation,
          [validated_features/3, feature_requirements/2, feature_goal/2, must_define_features/2]).
:- set_module(base(pydt_prelude)).
:- use_module('../data/schema').
:- use_module('../model/model').
:- use_module(logic/derived_columns).
:- use_module(logic/modes).
:- use_module(logic/prover).
:- use_module(common/derived_feature).
:- use_module(tables/join_text).

/** <module> Validating a model's derived features, and listing what they require

A saved model is untrusted input, so its queries are validated before they are used.
*/

%!  validated_features(+Model, -Source, -Features:list(pair)) is det.
%   As model_derived_features/2, for a Model with this feature Source and well-formed queries.
validated_features(Model, Source, Features) :-
    model_feature_source(Model, Source),
    model_derived_features(Model, Features),
    model_schema(Model, Schema),
    tested_attributes(Model, Tested),
    (   is_feature_source(Source),
        forall(member(Feature, Features), is_valid_feature(Source, Schema, Feature)),
        (   Source = goals(_)
        ->  must_support(Model, tree, "a model of goals"),
            forall(member(Attribute, Tested), memberchk(Attribute-_, Features))
        ;   true
        )
    ->  true
    ;   throw_error(model, domain_error(saved_model, relational),
                    "the model is damaged: its derived features do not match its attributes", [])
    ).

is_feature_source(background).
is_feature_source(goals(Head)) :-
    callable(Head).
is_feature_source(tables(Links)) :-
    is_list(Links),
    maplist(is_valid_link(Links), Links).

is_valid_link(Links, link(Path, Key = ParentKey, Attributes)) :-
    is_list(Path),
    maplist(atom, [Key, ParentKey|Path]),
    once(append(ParentPath, [_], Path)),
    once(( ParentPath == [] ; memberchk(link(ParentPath, _, _), Links) )),
    is_list(Attributes),
    maplist(is_attribute, Attributes).

is_valid_feature(Source, Schema, Attribute-Query) :-
    is_valid_query(Source, Schema, Query),
    (   Query = value(_) -> true ; attribute_values(Attribute, [yes, no]) ).

is_valid_query(goals(_), _, Query) :-
    (   Query = some(Literals)
    ;   Query = more_than(Count, _, Literals), integer(Count)
    ),
    is_list(Literals),
    maplist(is_literal, Literals).
is_valid_query(background, schema(Attributes, _), Query) :-
    memberchk(Query, [holds(Goal), value(Goal)]),
    callable(Goal),
    variable_names(Goal, Names),
    forall(member(Name, Names), ( Name == 0 ; memberchk(attribute(Name, _, _, _), Attributes) )).
is_valid_query(tables(Links), _, rows(Path, Conditions, MinCount)) :-
    memberchk(link(Path, _, _), Links),
    integer(MinCount), MinCount > 0,
    is_list(Conditions),
    maplist(is_join_condition(Links, Path), Conditions).

is_literal(call(Goal)) :- callable(Goal), Goal \= '$VAR'(_).
is_literal(above('$VAR'(_), Threshold)) :- number(Threshold).
is_literal(at_most('$VAR'(_), Threshold)) :- number(Threshold).

is_join_condition(Links, Path, column(Table, Name)-Outcome) :-
    memberchk(Table, Path),
    link_attribute(Links, column(Table, Name), Attribute),
    (   attribute_values(Attribute, Values)
    ->  Outcome = equal(Value),
        memberchk(Value, Values)
    ;   memberchk(Outcome, [above(Threshold), at_most(Threshold)]),
        attribute_type(Attribute, Type),
        is_attribute(attribute(Name, Type, range(Threshold, Threshold), []))
    ).

%!  feature_requirements(+Model, -Requirements) is det.
%   Requirements is requirements(SourceName, FeatureNames, Links, Inputs). Inputs has the columns
%   that the derived features of Model read and, for related tables, each path(Path) that they join.
feature_requirements(Model, requirements(SourceName, FeatureNames, Links, Inputs)) :-
    validated_features(Model, Source, Features),
    functor(Source, SourceName, _),
    (   Source = tables(Links) -> true ; Links = [] ),
    findall(Name, member(attribute(Name, _, _, _)-_, Features), FeatureNames),
    findall(Input, ( member(_-Query, Features), required_input(Source, Query, Input) ), Repeated),
    list_to_set(Repeated, Inputs).

required_input(background, Query, Name) :-
    query_inputs(Query, Names),
    member(Name, Names).
required_input(tables(_), rows(Path, _, _), path(Path)).
required_input(tables(_), rows(_, Conditions, _), Column) :-
    member(Column-_, Conditions).

%!  feature_goal(+Features:list(pair), -Goal) is nondet.
%   Goal is each background goal that Features call, with unbound variables for '$VAR' terms.
feature_goal(Features, Goal) :-
    member(_-NamedQuery, Features),
    bind_named_vars(NamedQuery, Query, _),
    (   memberchk(Query, [some(Literals), more_than(_, _, Literals)])
    ->  member(call(Goal), Literals)
    ;   memberchk(Query, [holds(Goal), value(Goal)])
    ).

%!  must_define_features(+Program, +Features:list(pair)) is det.
%   Program defines, or has a mode for, every goal that Features call. So a model cannot call a
%   built-in predicate unless the caller's own file declares it.
must_define_features(Program, Features) :-
    forall(feature_goal(Features, Goal), must_define_goal(Program, Goal)).

must_define_goal(Program, Goal) :-
    Program = program(Module, File, _),
    functor(Goal, Name, Arity),
    (   Name \== (:),
        (   Goal = (_ = _)
        ;   is_local_predicate(Module, Goal)
        ;   declared_modes(Program, modeb, Modes),
            member(mode(Declared, _, _, _), Modes),
            subsumes_term(Declared, Goal)
        )
    ->  true
    ;   throw_error(data, existence_error(procedure, Name/Arity),
                    "the model calls ~q, which the background ~w does not define",
                    [Name/Arity, File])
    ).
