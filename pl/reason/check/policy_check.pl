:- module(pydt_policy_check, [check_policy/4, example_quantity/4]).
:- set_module(base(pydt_prelude)).
:- use_module('../../data/schema').
:- use_module('../../model/model').
:- use_module('../../model/predict').
:- use_module('../boxes/box').
:- use_module('../boxes/condition_parser').
:- use_module(ensemble_certificate).
:- use_module(excluded_columns).
:- use_module('../votes/input_search', [parse_scope_options/2]).
:- use_module('../boxes/intervals', [is_finite/1]).
:- use_module(policy_parser).
:- use_module('../boxes/search_limits').
:- use_module(violations).
:- use_module('../boxes/witness', [drop_unseen_values/2]).

/** <module> Proving that a model satisfies a policy, or finding inputs that violate it

In verdict(Term, Finding, Notes), Term is the statement, and Finding is one of:

  - `holds`;
  - violated(Examples), as in violations.pl;
  - undecided(votes): it holds without missing or unseen values, but the step limit ended the search
    of the other inputs; or, if it ended a search before that, undecided(expansion) for a rule
    list, undecided(ensemble) or undecided(linear_leaves).

Notes qualify it:

  - `class_only`: the statement is about the class, and not about the probabilities;
  - `complete_inputs`: missing and unseen values were excluded;
  - assumed(Terms): these statements of the policy restricted the inputs;
  - non_integers(Names): integers do not violate it, and the examples have other numbers for Names.
*/

%!  check_policy(+Model, +Statements:list, +Options:list, -Verdicts:list) is det.
%   Verdicts has one for each of the Statements, from load_statements/2, but integer/1 and known/1.
%   With blanks(false), a value is missing or unseen only where a statement's conditions require it.
check_policy(Model, Statements, Options, Verdicts) :-
    open_untested_attributes(Model, TestedNames, ModelSchema),
    model_metadata(Model, Metadata),
    add_excluded_attributes(Metadata, Statements, ModelSchema, Schema),
    parse_scope_options(Options, IncludesMissing),
    parse_policy(Schema, Statements, Assumptions, Goals),
    Context = context(Model, TestedNames, IncludesMissing),
    maplist(decide_statement(Context, Assumptions), Goals, Verdicts).

%!  example_quantity(+Model, +Term, +Example, -Value) is det.
%   Value is what the statement Term is about, for an Example that violates it: the probability of
%   a class, or else the label.
example_quantity(Model, Term, example(Witness, _, Label), Value) :-
    model_schema(Model, Schema),
    (   statement_probability_class(Schema, Term, Class)
    ->  drop_unseen_values(Witness, Row),
        predict_output(Model, Row, Output),
        model_classes(Model, Classes),
        class_weight(Classes, Output, Class, Value)
    ;   Value = Label
    ).

decide_statement(Context, Assumptions, goal(Term, Constraint, Box),
                 verdict(Term, Finding, Notes)) :-
    check_constraint(Context, Constraint, Box, Finding0),
    (   Finding0 = violated(Examples0)
    ->  prefer_integer_examples(Context, Constraint, Box, Examples0, Examples, Notes),
        Finding = violated(Examples)
    ;   Finding = Finding0,
        findall(Note, scope_note(Context, Assumptions, Constraint, Note), Notes)
    ).

% Inputs without missing or unseen values are searched first: that is faster, and gives simpler
% examples.
check_constraint(Context, Constraint, Box, Finding) :-
    Context = context(Model, TestedNames, IncludesMissing),
    restrict_to_seen(Box, SeenBox),
    simplify_box(SeenBox, CompleteBox),
    (   IncludesMissing == true -> ScopeBox = Box ; ScopeBox = CompleteBox ),
    select_search(Model, Search),
    (   has_certificate(Model, Constraint, ScopeBox)
    ->  Finding = holds
    ;   call_with_step_limit(Search,
                             find_leaf_violation(Constraint, Context, CompleteBox, Examples),
                             Finished)
    ->  functor(Search, Cause, _),
        ( Finished == true -> Finding = violated(Examples) ; Finding = undecided(Cause) )
    ;   once(( member(Name, TestedNames), box_admits(ScopeBox, Name-not(seen)) )),
        call_with_step_limit(missing_values(Model),
                             find_violation(Constraint, Context, ScopeBox, Examples), Finished)
    ->  ( Finished == true -> Finding = violated(Examples) ; Finding = undecided(votes) )
    ;   Finding = holds
    ).

% If Examples0 have a non-integer in a column of integers, the search is repeated with only integers
% there. Its examples are preferred unless they need a missing value and Examples0 do not.
prefer_integer_examples(Context, Constraint, Box, Examples0, Examples, Notes) :-
    (   setof(Name, integer_column_with_non_integer(Box, Examples0, Name), Names)
    ->  Context = context(Model, TestedNames, _),
        model_schema(Model, schema(Attributes, _)),
        findall(Name-either(integer, missing),
                member(attribute(Name, integer, range(_, _), _), Attributes),
                Conditions),
        (   foldl(restrict_default, Conditions, Box, IntegerBox)
        ->  check_constraint(Context, Constraint, IntegerBox, Finding)
        ;   Finding = holds
        ),
        (   Finding = violated(Examples),
            ( are_all_seen(TestedNames, Examples) ; \+ are_all_seen(TestedNames, Examples0) )
        ->  true
        ;   Examples = Examples0
        ),
        (   Finding == holds -> Notes = [non_integers(Names)] ; Notes = [] )
    ;   Examples = Examples0,
        Notes = []
    ).

integer_column_with_non_integer(Box, Examples, Name) :-
    member(example(Row, _, _), Examples),
    member(Name-Value, Row),
    box_attribute(Box, Name, attribute(_, integer, range(_, _), _), _),
    float(Value),
    \+ ( is_finite(Value), Value =:= truncate(Value) ).

% Each of the Examples has a value for each of the Names, and none of those is an unseen category.
are_all_seen(Names, Examples) :-
    forall(( member(example(Row, _, _), Examples), member(Name, Names) ),
           ( memberchk(Name-Value, Row), Value \= raw(_) )).

% Note is each limitation of a proof of Constraint.
scope_note(_, _, monotone(_, _, _), class_only).
scope_note(context(_, TestedNames, IncludesMissing), Assumptions, Constraint, Note) :-
    (   memberchk(Constraint, [forbids(_, _), bounds(_, _, _)])
    ->  true
    ;   arg(1, Constraint, VariedName),     % if it is not tested, the proof needs no assumption
        memberchk(VariedName, TestedNames)
    ),
    (   findall(Term,
                ( member(Term-(Name-_), Assumptions),
                  memberchk(Name, TestedNames) ),
                [First|Others]),
        Note = assumed([First|Others])
    ;   IncludesMissing == false,
        Note = complete_inputs
    ).
