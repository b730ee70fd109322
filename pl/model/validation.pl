:- module(pydt_validation, [find_model_error/5, find_sum_error/4]).
:- set_module(base(pydt_prelude)).
:- set_prolog_flag(optimise, true).
:- use_module('../data/schema').
:- use_module(condition).
:- use_module(node, [sub_node/2]).
:- autoload(costs, [are_valid_costs/2]).
:- autoload(guard_validation, [find_guard_error/5]).
:- autoload(model, [select_decision_rule/3]).

/** <module> Validating the facts of a saved model */

max_magnitude(1.0e300).         % keeps a sum finite
max_points(0x20000000000000).   % 2^53, below which floats hold every integer

%!  find_model_error(+Schema, +Estimation, +Metadata, +Facts, -Message:string) is semidet.
%   Message describes the first error in Schema, in the Estimation or Metadata of create_model/5, or
%   in Facts, the ground facts of a file's components. Fails if there is none.
find_model_error(Schema, Estimation, Metadata, Facts, Message) :-
    once((   invalid_schema(Schema, Problem, Term)
         ;   invalid_components(Facts, Schema, Metadata, Problem, Term)
         ;   invalid_policy(Metadata, Problem, Term)
         ;   member(Term, Estimation),
             invalid_estimation(Term, Schema, Problem)
         ;   invalid_override(Estimation, Schema, Facts, Problem, Term)
         )),
    format(string(Message), "~w: ~W", [Problem, Term, [quoted(true), max_depth(8)]]).

%!  find_sum_error(+Schema, +Combiner, +CountTrees:list, -Message:string) is semidet.
%   Message says why the points of this ensemble, whose facts are valid, cannot be added: a float
%   must hold every sum, and the scores of a forest of classes must be probabilities.
find_sum_error(Schema, sum(Intercepts, Divisor, Link), Trees0, Message) :-
    Trees = [leaf(Intercepts, weight(0))|Trees0],
    aggregate_all(sum(Max),
                  ( member(Tree, Trees),
                    aggregate_all(max(abs(Points)),
                                  ( sub_node(leaf(Vector, _), Tree), member(Points, Vector) ),
                                  Max) ),
                  Bound),
    max_points(MaxPoints),
    (   Bound >= MaxPoints
    ->  Message = "its points can add up to more than 2^53"
    ;   Link == identity,
        schema_task(Schema, classification),
        \+ ( maplist(has_constant_total, Trees, Totals), sum_list(Totals, Sum), Sum =:= Divisor ),
        Message = "its points can give a probability below 0, or a sum other than 1"
    ).

% The points of each leaf of Tree are not negative, and add up to Total.
has_constant_total(Tree, Total) :-
    once(sub_node(leaf(First, _), Tree)),
    sum_list(First, Total),
    forall(sub_node(leaf(Vector, _), Tree),
           ( sum_list(Vector, Total), min_list(Vector, Min), Min >= 0 )).

invalid_schema(schema(Attributes, Target), 'not an attribute', Attribute) :-
    member(Attribute, [Target|Attributes]),
    \+ is_attribute(Attribute).
invalid_schema(schema(_, Target), 'the target has no classes', Target) :-
    \+ attribute_values(Target, [_|_]),
    \+ ( Target = attribute(_, Type, range(_, _), _), memberchk(Type, [integer, real]) ).
invalid_schema(schema(Attributes, _), 'attributes share a name', Names) :-
    maplist(attribute_name, Attributes, Names),
    \+ is_set(Names).

% A model's *form* says what its leaves hold: classes(Classes), `numbers`, or points(Intercepts,
% Target), where Target is one of the first two.
invalid_components(Facts0, Schema, Metadata, Problem, Term) :-
    (   schema_task(Schema, regression)
    ->  Target = numbers
    ;   schema_classes(Schema, Classes),
        Target = classes(Classes)
    ),
    (   Facts0 = [ensemble(Combiner, _)|Facts]
    ->  (   \+ is_combiner(Combiner, Target)
        ->  Problem-Term = 'does not fit the target'-Combiner
        ;   \+ ( memberchk(training(Statistics), Metadata), is_statistics(Target, Statistics) )
        ->  Problem-Term = 'lacks the statistics of its training rows'-Combiner
        ;   Combiner = sum(Intercepts, _, _),
            invalid_fact(Facts, Schema, points(Intercepts, Target), Problem, Term)
        )
    ;   invalid_fact(Facts0, Schema, Target, Problem, Term)
    ).

is_combiner(sum(Intercepts, Divisor, Link), Target) :-
    is_list(Intercepts),
    maplist(integer, Intercepts),
    is_bounded_float(Divisor),
    max_points(MaxPoints),
    max_magnitude(MaxMagnitude),
    Divisor > MaxPoints/MaxMagnitude,
    has_link(Target, Link, Intercepts).

has_link(numbers, identity, [_]).
has_link(classes([_, _]), logistic, [_]).
has_link(classes(Classes), Link, Intercepts) :-
    memberchk(Link, [identity, softmax]),
    same_length(Classes, Intercepts).

invalid_fact(Facts, _, _, 'the last rule has conditions', rule(Conditions, Label, Weights)) :-
    last(Facts, rule(Conditions, Label, Weights)),
    Conditions \== [].
invalid_fact(Facts, Schema, Form, 'does not fit the attributes and classes', Fact) :-
    index_domains(Schema, Domains),
    member(Fact, Facts),
    \+ is_valid_fact(Fact, Domains, Form).
invalid_fact([Root|Facts], _, classes(_), 'treats missing values unlike the root', Fact) :-
    count_missing_branches(Root, Count),
    member(Fact, Facts),
    count_missing_branches(Fact, OtherCount),
    OtherCount \== Count.
invalid_fact(Facts, _, Form, 'has no branch for missing values', Fact) :-
    Form \= classes(_),
    member(Fact, Facts),
    count_missing_branches(Fact, 0).

count_missing_branches(test(_, _, Outcomes), Count) :-
    include(takes_missing, Outcomes, Taking),
    length(Taking, Count).

% The statements themselves are parsed when they are checked.
invalid_policy(Metadata, 'the policy is not a list of statements', Terms) :-
    member(policy(Terms), Metadata),
    \+ ( Terms \== [], is_of_type(list(compound), Terms) ).
invalid_policy(Metadata, 'there is a second policy', Terms) :-
    findall(Policy, member(policy(Policy), Metadata), [_, Terms|_]).

invalid_estimation(smoothing(Strength), _, 'not a number, 0 or more') :-
    \+ is_weight(Strength).
invalid_estimation(costs(Costs), Schema, 'does not fit the classes') :-
    Costs \== [],
    \+ ( Schema = schema(_, attribute(_, _, values(Classes), _)), are_valid_costs(Classes, Costs) ).
invalid_estimation(decision(Rule), schema(_, Target), 'does not fit the classes') :-
    Rule \== default,
    \+ ( Rule = median(Order), is_of_type(list, Order), Order = [_, _|_],
         attribute_values(Target, Classes), msort(Order, Sorted), msort(Classes, Sorted) ).

% The guards or the decision rule of Estimation do not fit the component that has these Facts.
invalid_override(Estimation, _, [ensemble(sum(_, _, Link), _)|_], 'needs the identity link',
                 decision(median(Order))) :-
    memberchk(decision(median(Order)), Estimation),
    Link \== identity.
invalid_override(Estimation, Schema, Facts, Problem, Guard) :-
    memberchk(guards(Guards), Estimation),
    Guards = [First|_],
    index_domains(Schema, Domains),
    (   Facts \= [ensemble(_, _)|_]
    ->  Problem-Guard = 'only an ensemble has guards'-First
    ;   member(Guard, Guards), \+ is_guard(Schema, Domains, Guard)
    ->  Problem = 'does not fit the attributes and the target'
    ;   select_decision_rule(Schema, Estimation, DecisionRule),
        find_guard_error(Schema, DecisionRule, Guards, Problem, Guard)
    ).

is_guard(schema(_, Target), Domains, guard(Conditions, Effect, Number)) :-
    is_list(Conditions),
    maplist(is_guard_condition(Domains), Conditions),
    is_of_type(positive_integer, Number),
    (   attribute_values(Target, Classes)
    ->  Effect = forbid(Forbidden),
        is_list(Forbidden), Forbidden \== [],
        subset(Forbidden, Classes)
    ;   Effect = clamp(Low, High),
        ( Low == -1.0Inf ; is_bounded_float(Low) ),
        ( High == 1.0Inf ; is_bounded_float(High) ),
        Low =< High
    ).

is_guard_condition(Domains, Name-Outcome) :-
    get_assoc(Name, Domains, Domain),
    (   memberchk(Outcome, [is_missing, not_missing])
    ->  true
    ;   known_outcome(Outcome, Known),
        is_outcome(Domain, Known)
    ).

index_domains(Schema, Domains) :-
    schema_attributes(Schema, Attributes),
    maplist(named_domain, Attributes, Pairs),
    list_to_assoc(Pairs, Domains).

named_domain(attribute(Name, Type, Range, _), Name-Domain) :-
    (   Range = values(Values)
    ->  length(Values, Count),
        value_codes(Values, Codes),
        Domain = nominal(Count, Codes)
    ;   Domain = ordered(Type)
    ).

is_valid_fact(leaf(Prediction, Statistics), Domains, Form) :-
    (   Prediction = fixed(Output, Numbers)
    ->  is_output(Form, Domains, Output),
        is_of_type(list(positive_integer), Numbers)
    ;   is_prediction(Form, Domains, Prediction)
    ),
    is_statistics(Form, Statistics).
is_valid_fact(test(Name, Statistics, Outcomes), Domains, Form) :-
    is_statistics(Form, Statistics),
    get_assoc(Name, Domains, Domain),
    (   Outcomes == [is_missing, not_missing]
    ->  true
    ;   selectchk(or_missing(Known), Outcomes, Known, KnownOutcomes)
    ->  is_partition(Domain, KnownOutcomes)
    ;   is_partition(Domain, Outcomes)
    ).
is_valid_fact(rule(Conditions, Label, Weights), Domains, classes(Classes)) :-
    is_valid_fact(leaf(Label, Weights), Domains, classes(Classes)),
    is_list(Conditions),
    maplist(is_condition(Domains), Conditions).

is_output(classes(Classes), _, Probabilities) :-
    same_length(Classes, Probabilities),
    is_of_type(list(between(0.0, 1.0)), Probabilities),
    maplist(float, Probabilities),
    sum_list(Probabilities, Sum),
    abs(Sum - 1) < 1.0e-9.
is_output(numbers, Domains, Output) :-
    (   Output = [Value] -> is_bounded_float(Value)
    ;   Output = linear(_, _, _), is_prediction(numbers, Domains, Output)
    ).

is_prediction(classes(Classes), _, Label) :-
    memberchk(Label, Classes).
is_prediction(numbers, Domains, Prediction) :-
    (   Prediction = linear(Intercept, Terms, Range)
    ->  is_bounded_float(Intercept),
        is_range(Range),
        is_list(Terms),
        maplist(is_linear_term(Domains), Terms)
    ;   is_bounded_float(Prediction)
    ).
is_prediction(points(Intercepts, _), _, Points) :-
    same_length(Intercepts, Points),
    maplist(integer, Points).

is_linear_term(Domains, slope(Name, Coefficient, Min-Max, Fill)) :-
    get_assoc(Name, Domains, ordered(Type)),
    memberchk(Type, [integer, real]),
    is_range(Min-Max),
    maplist(is_bounded_float, [Coefficient, Fill]),
    max_magnitude(MaxMagnitude),
    abs(Coefficient) < MaxMagnitude/max(max(1, abs(Fill)), max(abs(Min), abs(Max))).
is_linear_term(Domains, indicator(Name-Outcome, Coefficient)) :-
    is_bounded_float(Coefficient),
    get_assoc(Name, Domains, Domain),
    (   Outcome == is_missing -> true ; Domain = nominal(_, _), is_outcome(Domain, Outcome) ).

is_range(Min-Max) :-
    maplist(is_bounded_float, [Min, Max]),
    Min =< Max.

is_statistics(classes(Classes), Weights) :-
    same_length(Classes, Weights),
    maplist(is_weight, Weights).
is_statistics(numbers, moments(Weight, Mean, SquaredError)) :-
    maplist(is_weight, [Weight, SquaredError]),
    is_bounded_float(Mean).
is_statistics(points(_, Target), Statistics) :-
    (   Statistics = weight(Weight) -> is_weight(Weight) ; is_statistics(Target, Statistics) ).

is_weight(Weight) :-
    once(( integer(Weight) ; float(Weight) )),
    Weight >= 0,
    max_magnitude(Max),
    Weight < Max.

is_bounded_float(Number) :-
    float(Number),
    max_magnitude(Max),
    abs(Number) < Max.

is_condition(Domains, Name-Outcome) :-
    get_assoc(Name, Domains, Domain),
    (   memberchk(Outcome, [is_missing, not_missing])
    ->  true
    ;   known_outcome(Outcome, Known),
        is_outcome(Domain, Known)
    ).

is_outcome(ordered(Type), Outcome) :-
    memberchk(Outcome, [at_most(Threshold), above(Threshold)]),
    is_attribute(attribute(any, Type, range(Threshold, Threshold), [])).
is_outcome(nominal(_, Codes), Outcome) :-
    outcome_values(Outcome, Values),
    is_list(Values),
    Values \== [],
    maplist(has_code(Codes), Values).

% Every value of the domain meets exactly one of the outcomes.
is_partition(ordered(Type), [at_most(Threshold), above(Threshold)]) :-
    is_outcome(ordered(Type), at_most(Threshold)).
is_partition(nominal(Count, Codes), Outcomes) :-
    (   append(Listed, [other], Outcomes) -> Order = (<) ; Listed = Outcomes, Order = (=) ),
    Listed \== [],
    maplist(is_outcome(nominal(Count, Codes)), Listed),
    maplist(outcome_values, Listed, Lists),
    append(Lists, Values),
    is_set(Values),
    length(Values, ListedCount),
    compare(Order, ListedCount, Count).
