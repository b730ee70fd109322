:- module(pydt_policy_parser,
          [load_statements/2, parse_policy/4, statement_probability_class/3, statement_text/2]).
:- set_module(base(pydt_prelude)).
:- use_module('../../util/files', [must_be_existing_file/2]).
:- use_module('../../util/term_reader').
:- use_module('../../data/schema').
:- use_module('../boxes/box').
:- use_module('../boxes/condition_parser').

/** <module> Policies, read as data

    never(approve, [arrears = yes, income < 20000]).
    always(refuse, [age < 18]).
    ignores(marital_status).
    monotone(income, [refuse, review, approve]).
    monotone(grade, [low, medium, high], [refuse, review, approve]).
    monotone(debt, probability(refuse)).
    monotone(area, increasing).
    within(0, 500000, [rooms < 3]).
    integer(age).
    known(income).

Nothing in a policy is run. A typo must never be reported as proved, so any other term is an error.
*/

:- op(700, xfx, <=).                    % as in a printed tree

max_percentage_extrapolation(2).        % times the largest training value, for a plain number

%!  load_statements(+Policy, -Statements:list) is det.
%   Policy is a file, text(SourceName, Text), a statement or a list of them. Each of the Statements
%   is statement(Location, Term), where Location is for messages.
load_statements(Policy, Statements) :-
    (   is_list(Policy)
    ->  foldl(create_numbered_statement, Policy, Statements, 1, _)
    ;   ( atom(Policy) ; string(Policy) )
    ->  must_be_existing_file(data, Policy),
        setup_call_cleanup(open(Policy, read, Stream, [encoding(utf8), bom(true)]),
                           read_statements(Stream, Policy, Statements),
                           close(Stream))
    ;   Policy = text(SourceName, Text), is_of_type(text, Text)
    ->  setup_call_cleanup(open_string(Text, Stream),
                           read_statements(Stream, SourceName, Statements),
                           close(Stream))
    ;   Statements = [statement("the policy", Policy)]
    ).

create_numbered_statement(Term, statement(Location, Term), Number, Next) :-
    format(string(Location), "statement ~d", [Number]),
    Next is Number + 1.

read_statements(Stream, SourceName, Statements) :-
    read_terms(Stream, SourceName, [module(pydt_policy_parser), double_quotes(atom)], Terms),
    maplist(create_statement, Terms, Statements).

% A name that starts with a capital letter is an atom, not a variable.
create_statement(term(Location, Term, Bindings), statement(Location, Term)) :-
    maplist(bind_variable_to_name, Bindings).

bind_variable_to_name(Name = Name).

%!  parse_policy(+Schema, +Statements:list, -Assumptions:list(pair), -Goals:list) is det.
%   Assumptions has Term-Condition for each integer/1 and known/1. Goals has goal(Term, Constraint,
%   Box) for each other statement, where Box has the inputs that it is about. Constraint says what
%   would violate it:
%
%     - forbids(Classes, Conditions): an input that meets Conditions and gets one of the Classes;
%     - bounds(Low, High, Conditions): such an input that gets a number outside these floats;
%     - ignores(Name): two inputs that differ in Name alone, and in their class or number;
%     - monotone(Name, Order, Classes): two such inputs, where the later in Order has the earlier of
%       the Classes. Order is `numeric` or a list of values;
%     - monotone_output(Name, Order, Output): the same, where the later has the lower
%       probability(Class), or where the number is not `increasing` or not `decreasing`.
parse_policy(Schema, Statements, Assumptions, Goals) :-
    maplist(parse_located_statement(Schema), Statements, Parsed),
    findall(Term-Condition, member(parsed(_, Term, assumes(Condition)), Parsed), Assumptions),
    exclude(subsumes_term(parsed(_, _, assumes(_))), Parsed, Others),
    (   Others == []
    ->  throw_error(data, domain_error(policy, []), "the policy has no statements to prove", [])
    ;   pairs_values(Assumptions, Assumed),
        maplist(create_goal(Schema, Assumed), Others, Goals)
    ).

parse_located_statement(Schema, statement(Location, Term), parsed(Location, Term, Constraint)) :-
    catch(parse_statement(Schema, Term, Constraint),
          error(Formal, pydt(Kind, Message)),
          throw_error(Kind, Formal, "~w: ~w", [Location, Message])).

% Box has the inputs that meet the Assumed conditions and the statement's own conditions.
create_goal(Schema, Assumed, parsed(Location, Term, Constraint), goal(Term, Constraint, Box)) :-
    (   memberchk(Constraint, [forbids(_, Conditions), bounds(_, _, Conditions)]) -> true
    ;   Conditions = []
    ),
    create_open_box(Schema, Conditions, FullBox),
    (   foldl(restrict_default, Assumed, FullBox, Box0),
        foldl(restrict_box, Conditions, Box0, Box)
    ->  true
    ;   (   member(Name-_, Conditions), schema_attribute(Schema, Name, Attribute),
            has_missing_markers(Attribute)
        ->  Hint = ". A number that marks a missing value meets only unknown/1 and missing/1"
        ;   Hint = ""
        ),
        throw_error(data, domain_error(satisfiable_conditions, Conditions),
                    "~w: no input can meet these conditions, so they would prove nothing~s",
                    [Location, Hint])
    ).

parse_statement(Schema, Term, Constraint) :-
    schema_task(Schema, Task),
    (   ground(Term), \+ needs_other_task(Task, Term), statement_constraint(Term, Schema, Parsed)
    ->  Constraint = Parsed
    ;   task_statements(Task, Forms),
        throw_error(data, domain_error(policy_statement, Term),
                    "~W is not ~s, integer(Attribute) or known(Attribute)",
                    [Term, [quoted(true), max_depth(8)], Forms])
    ).

needs_other_task(classification, within(_, _, _)).
needs_other_task(regression, never(_, _)).
needs_other_task(regression, always(_, _)).

task_statements(classification,
                "never(Class, Conditions), always(Class, Conditions), ignores(Attribute), \c
                 monotone(Attribute, Classes), monotone(Attribute, probability(Class))").
task_statements(regression,
                "a statement for regression: within(Low, High, Conditions), ignores(Attribute), \c
                 monotone(Attribute, increasing), monotone(Attribute, decreasing)").

statement_constraint(never(ClassTerm, Terms), Schema, forbids(Classes, Conditions)) :-
    (   is_list(ClassTerm), ClassTerm \== [] -> ClassTerms = ClassTerm ; ClassTerms = [ClassTerm] ),
    maplist(parse_class(Schema), ClassTerms, Classes),
    parse_region(Schema, Terms, Conditions).
statement_constraint(always(ClassTerm, Terms), Schema, forbids(Others, Conditions)) :-
    statement_constraint(never(ClassTerm, Terms), Schema, forbids(Classes, Conditions)),
    schema_classes(Schema, AllClasses),
    subtract(AllClasses, Classes, Others).
statement_constraint(within(LowTerm, HighTerm, Terms), Schema, bounds(Low, High, Conditions)) :-
    (   maplist(parse_bound, [to_positive, to_negative], [LowTerm, HighTerm], [Low, High]),
        Low =< High, Low < inf, High > -inf
    ->  schema_target(Schema, Target),
        maplist(must_have_plausible_scale(Target), [LowTerm, HighTerm]),
        parse_region(Schema, Terms, Conditions)
    ;   throw_error(data, domain_error(bounds, LowTerm-HighTerm),
                    "within/3 needs a lower and an upper bound, each a number, -inf or inf, not \c
                     ~q and ~q", [LowTerm, HighTerm])
    ).
statement_constraint(ignores(Term), Schema, ignores(Name)) :-
    parse_attribute(Schema, Term, Attribute),
    attribute_name(Attribute, Name).
statement_constraint(monotone(Term, OutputTerm), Schema, Constraint) :-
    parse_attribute(Schema, Term, Attribute),
    attribute_name(Attribute, Name),
    (   is_unordered(Attribute)
    ->  throw_error(data, domain_error(ordered_attribute, Name),
                    "the values of ~q have no order; give one, as in monotone(~q, \c
                     [Lowest, ..., Highest], ~W)",
                    [Name, Name, OutputTerm, [quoted(true), spacing(next_argument)]])
    ;   attribute_values(Attribute, Values)
    ->  Order = Values
    ;   Order = numeric
    ),
    parse_monotone(Schema, Name-Order, OutputTerm, Constraint).
statement_constraint(monotone(Term, Terms, OutputTerm), Schema, Constraint) :-
    parse_attribute(Schema, Term, Attribute),
    attribute_name(Attribute, Name),
    (   attribute_values(Attribute, _)
    ->  parse_ranking(Attribute, Terms, Order),
        parse_monotone(Schema, Name-Order, OutputTerm, Constraint)
    ;   throw_error(data, domain_error(nominal_attribute, Name),
                    "~q has an order already; write monotone(~q, ~W)",
                    [Name, Name, OutputTerm, [quoted(true), spacing(next_argument)]])
    ).
statement_constraint(integer(Term), Schema, assumes(Name-either(integer, missing))) :-
    parse_conditions(Schema, [integer(Term)], [Name-_]).
statement_constraint(known(Term), Schema, assumes(Condition)) :-
    parse_conditions(Schema, [known(Term)], [Condition]).

parse_region(Schema, Terms, Conditions) :-
    parse_conditions(Schema, Terms, Conditions),
    pairs_keys_values(Pairs, Terms, Conditions),
    forall(( member(Term-(Name-_), Pairs), sub_term(Comparison, Term), compound(Comparison),
             arg(2, Comparison, Value) ),
           ( schema_attribute(Schema, Name, Attribute),
             must_have_plausible_scale(Attribute, Value) )).

% If 60 is meant as 60%, then a statement about 6000% would be proved, and constrain nothing.
must_have_plausible_scale(Attribute, Term) :-
    (   number(Term), is_percentage(Attribute), attribute_range(Attribute, Min, Max),
        max_percentage_extrapolation(Factor),
        abs(Term) > max(1, Factor*max(abs(Min), abs(Max))),
        abs(Term) < 1.0e300                         % not a substitute for infinity
    ->  attribute_name(Attribute, Name),
        Percent is 100*Term,
        throw_error(data, domain_error(fraction, Term),
                    "~q has percentages, so ~w would mean ~15g%; write '~w%' or '~15g%', with the \c
                     quotes", [Name, Term, Percent, Term, Percent])
    ;   true
    ).

% An integer that no float equals is rounded into the range, which then has the same floats.
parse_bound(_, inf, Bound) => Bound = 1.0Inf.
parse_bound(_, -(inf), Bound) => Bound = -1.0Inf.
parse_bound(_, Term, Bound), float(Term) => Bound = Term.
parse_bound(_, Term, Bound), parse_percentage(Term, Fraction) => Bound = Fraction.
parse_bound(Rounding, Term, Bound) =>
    rational(Term),
    catch(Bound is roundtoward(float(Term), Rounding), error(evaluation_error(_), _), fail).

% Fails if Term is not a direction, in regression.
parse_monotone(Schema, Name-Order, Term, Constraint) :-
    (   schema_task(Schema, regression)
    ->  memberchk(Term, [increasing, decreasing]),
        Constraint = monotone_output(Name, Order, Term)
    ;   Term = probability(ClassTerm)
    ->  parse_class(Schema, ClassTerm, Class),
        Constraint = monotone_output(Name, Order, probability(Class))
    ;   schema_target(Schema, Target),
        parse_ranking(Target, Term, Classes),
        Constraint = monotone(Name, Order, Classes)
    ).

% Terms must list each value of Attribute once, since an omitted value would not be checked.
parse_ranking(Attribute, Terms, Values) :-
    Attribute = attribute(Name, _, values(AllValues), _),
    (   is_list(Terms), Terms \== [],
        maplist(parse_value(Attribute), Terms, Values),
        msort(Values, Sorted),
        ( AllValues == [] -> sort(Values, Sorted) ; msort(AllValues, Sorted) )
    ->  true
    ;   (   AllValues == []
        ->  Hint = ""
        ;   known_values_text(Attribute, Known),
            format(string(Hint), ". The order is yours to choose; unranked, they are: ~w", [Known])
        ),
        throw_error(data, domain_error(ranking, Terms),
                    "list each value of ~q once, as [Lowest, ..., Highest], in place of ~W~s",
                    [Name, Terms, [quoted(true), max_depth(8)], Hint])
    ).

%!  statement_probability_class(+Schema, +Term, -Class) is semidet.
%   The valid statement Term is about the probability of Class.
statement_probability_class(Schema, Term, Class) :-
    ( Term = monotone(_, Output) ; Term = monotone(_, _, Output) ),
    Output = probability(ClassTerm),
    !,
    parse_class(Schema, ClassTerm, Class).

%!  statement_text(+Term, -Text:string) is det.
%   Text is the policy statement Term, quoted, with spaces around its infix operators.
statement_text(Term, Text) :-
    format(string(Text), "~W",
           [Term, [ quoted(true), spacing(next_argument), module(pydt_policy_parser),
                    portray_goal(write_infix) ]]).

write_infix((First ; Second), Options) =>
    format("(~W ; ~W)", [First, Options, Second, Options]).
write_infix(Term, Options) =>
    compound(Term),
    Term =.. [Operator, Left, Right],
    memberchk(Operator, [=, \=, <, =<, <=, >, >=]),
    format("~W ~w ~W", [Left, Options, Operator, Right, Options]).
