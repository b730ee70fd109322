:- module(pydt_contradiction, [must_be_satisfiable/3]).
:- set_module(base(pydt_prelude)).
:- use_module('../data/schema').
:- use_module('../model/guard_validation', [find_guard_conflict/5]).
:- use_module('../reason/boxes/box').
:- use_module('../reason/boxes/condition_parser', [decode_witness/3]).
:- use_module('../reason/check/policy_parser', [statement_text/2]).
:- use_module('../reason/boxes/witness', [create_witness/3]).
:- use_module(directions, [throw_unsupported/3]).
:- use_module(guard_regions).

/** <module> Rejecting a policy that no model obeys

A policy is contradictory if and only if its guards leave some input no class, or no number.
Otherwise, the model that predicts the lowest output that they allow obeys it.
*/

%!  must_be_satisfiable(+Schema, +Ranking, +NumberedGoals:list(pair)) is det.
%   @error domain_error(consistent_policy, Terms), where the statements Terms contradict each other
%   and no fewer of them do. The message has an input on which they conflict.
%   @error domain_error(supported_policy, Terms) if they conflict only because a guard gives a class
%   probability 0: of three classes, one can win or lose while its probability stays the same.
must_be_satisfiable(Schema, Ranking, Goals) :-
    exclude(is_about_multiclass_probability(Schema), Goals, LabelGoals),
    (   find_minimal_conflict(Schema, Ranking, LabelGoals, Terms, Input)
    ->  maplist(statement_text, Terms, Texts),
        atomic_list_concat(Texts, '\n  ', Listed),
        (   schema_task(Schema, regression) -> Output = number ; Output = class ),
        throw_error(data, domain_error(consistent_policy, Terms),
                    "the policy is contradictory: it allows no ~w for ~w, because of~n  ~w",
                    [Output, Input, Listed])
    ;   LabelGoals \== Goals, find_minimal_conflict(Schema, Ranking, Goals, Terms, Input)
    ->  throw_unsupported(Terms, "a forbidden class gets probability 0, which leaves no class \c
                                  for ~w", [Input])
    ;   true
    ).

is_about_multiclass_probability(Schema, _-goal(_, monotone_output(_, _, probability(_)), _)) :-
    schema_classes(Schema, [_, _, _|_]).

find_minimal_conflict(Schema, Ranking, Goals, Terms, InputText) :-
    find_conflict(Schema, Ranking, Goals, _),
    foldl(drop_if_unneeded(Schema, Ranking), Goals, Goals, Conflicting),
    find_conflict(Schema, Ranking, Conflicting, Box),
    findall(Term, member(_-goal(Term, _, _), Conflicting), Terms),
    describe_input(Schema, Box, InputText).

drop_if_unneeded(Schema, Ranking, Goal, Goals0, Goals) :-
    selectchk(Goal, Goals0, Others),
    (   find_conflict(Schema, Ranking, Others, _) -> Goals = Others ; Goals = Goals0 ).

% No input of Box has an output that the Goals allow.
find_conflict(Schema, Ranking, Goals, Box) :-
    create_guards(Ranking, Goals, Guards),
    schema_box(Schema, FullBox),
    find_guard_conflict(Schema, Guards, restrict_box, FullBox, Box).

describe_input(Schema, Box, Text) :-
    restricted_names(Box, Names),
    create_witness(Box, Names, Witness),
    decode_witness(Schema, Witness, Instance),
    maplist(describe_value(Schema, Instance), Names, Parts),
    (   Parts == []
    ->  Text = 'any input'
    ;   atomic_list_concat(Parts, ', ', Values),
        atom_concat('an input with ', Values, Text)
    ).

describe_value(Schema, Instance, Name, Text) :-
    schema_attribute(Schema, Name, Attribute),
    (   memberchk(Name-Value, Instance) -> statement_text(Name = Value, Text)
    ;   attribute_values(Attribute, _) -> format(string(Text), "~q missing or unseen", [Name])
    ;   format(string(Text), "~q missing", [Name])
    ).
