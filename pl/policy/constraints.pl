:- module(pydt_constraints, [compile_policy/3]).
:- set_module(base(pydt_prelude)).
:- use_module('../reason/check/policy_parser').
:- use_module(contradiction).
:- use_module(directions).
:- use_module(guard_regions).

/** <module> A policy as the constraints that the learners enforce

The constraints are a dict with these keys. A Number is the index of a statement, from 1, among
those that are not assumptions.

| statements         | as from load_statements/2                                             |
| goals              | Number-Goal for each goal of parse_policy/4                           |
| ignored            | the names of the attributes that the model must not test              |
| ranking            | the order of the classes: see directions.pl                           |
| directions         | direction(Name, Order, Number) for each monotone attribute, as there  |
| orders_probability | whether a direction is about a probability, and not only about labels |
| guards             | guard(Conditions, Effect, Number) for each region: guard_regions.pl   |

A model obeys the policy if it tests no ignored attribute, is monotone in each of the directions,
and then has the effect of each guard applied to it. The guards keep it monotone.
*/

%!  compile_policy(+Schema, +Statements:list, -Constraints:dict) is det.
%   @error domain_error(consistent_policy, Terms) if no model can obey the statements Terms.
%   @error domain_error(supported_policy, Terms) if no learner can enforce them together.
compile_policy(Schema, Statements, Constraints) :-
    parse_policy(Schema, Statements, _, Goals),
    maplist(must_name_training_categories, Goals),
    findall(Number-Goal, nth1(Number, Goals, Goal), Numbered),
    find_ranking(Schema, Goals, Ranking),
    must_be_satisfiable(Schema, Ranking, Numbered),
    list_ignored(Numbered, Ignored),
    list_directions(Ranking, Numbered, Directions),
    create_guards(Ranking, Numbered, Guards),
    (   memberchk(goal(_, monotone_output(_, _, probability(_)), _), Goals)
    ->  OrdersProbability = true
    ;   OrdersProbability = false
    ),
    Constraints = constraints{statements: Statements, goals: Numbered, ignored: Ignored,
                              ranking: Ranking, directions: Directions,
                              orders_probability: OrdersProbability, guards: Guards}.

% The parser accepts any category of an attribute that lists none, as raw/1, which no model tests.
must_name_training_categories(goal(Term, Constraint, _)) :-
    (   sub_term(raw(Category), Constraint)
    ->  throw_unsupported([Term], "its column has only missing values in the training data, so ~q \c
                                   is not one of its categories", [Category])
    ;   true
    ).
