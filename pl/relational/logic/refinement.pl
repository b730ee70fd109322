:- module(pydt_refinement, [generate_refinement/5]).
:- set_module(base(pydt_prelude)).
:- use_module(modes, [mode_variables/3]).

/** <module> The refinement operator: the conjunctions that the modes allow

    refinement(conjunction(Literals, NewVariables), Call, Constants, Aggregates)

A refinement is a test whose Constants and threshold are still unbound. Call proves the Literals and
binds the Constants. NewVariables has Variable-Type for the variables that it introduces; those
already in scope are '$VAR'(Name). Aggregates are what a threshold could apply to: value(X) or
count(Variables). mode_analysis.pl describes the language bias and its templates.
*/

%!  generate_refinement(+Bias, +MaxLength, +Visible:list(pair), +Required, -Refinement) is nondet.
%   Refinement has at most MaxLength literals, counting a threshold as one. Visible has
%   '$VAR'(Name)-Type for each variable in scope. Unless Required is `all`, Refinement has an input
%   variable whose name is in that list.
generate_refinement(bias(_, _, NumericTypes), _, Visible, Required,
                    refinement(conjunction([], []), true, [], [value(X)])) :-
    member(X-Type, Visible),
    memberchk(Type, NumericTypes),
    has_required_input(Required, [in(X, Type)]).
generate_refinement(bias(_, Templates, NumericTypes), MaxLength, Visible, Required, Refinement) :-
    instantiate_template(Templates, Visible, First),
    extend_chain(MaxLength, Templates, Visible, false, First, Chain),
    \+ \+ ( member(template(_, ModeArgs, _, _), Chain), has_required_input(Required, ModeArgs) ),
    foldl(add_literal, Chain, refinement(conjunction([], []), true, [], Aggregates), Refinement),
    Refinement = refinement(conjunction(_, NewVariables), _, _, _),
    (   length(Chain, MaxLength)
    ->  Aggregates = []
    ;   convlist(value_aggregate(NumericTypes), NewVariables, Values),
        count_aggregates(First, NumericTypes, Counts),
        append(Values, Counts, Aggregates)
    ).

has_required_input(Required, ModeArgs) :-
    (   Required == all
    ->  true
    ;   \+ \+ ( member(in(X, _), ModeArgs), nonvar(X), X = '$VAR'(Name), memberchk(Name, Required) )
    ).

% Chain is Current and then further instantiated Templates, up to MaxLength in all. Each takes a
% variable that the chain introduced, or it could be a test of its own. HasOutput is true
% if a literal before Current has an output.
extend_chain(_, _, _, _, Current, [Current]).
extend_chain(MaxLength, Templates, Visible0, HasOutput, Current, [Current|Chain]) :-
    MaxLength > 1,
    Current = template(_, ModeArgs, _, _),
    convlist(typed_output, ModeArgs, Outputs),
    \+ ( HasOutput == false, Outputs == [] ),
    append(Visible0, Outputs, Visible),
    instantiate_template(Templates, Visible, Next),
    has_new_input(Next),
    \+ is_repetition(Current, Next),
    \+ is_out_of_order(Current, Outputs, Next),
    Remaining is MaxLength - 1,
    extend_chain(Remaining, Templates, Visible, true, Next, Chain).

typed_output(out(X, Type), X-Type).

% An input of the literal is a variable that the refinement itself introduces.
has_new_input(template(_, ModeArgs, _, _)) :-
    \+ \+ ( member(in(X, _), ModeArgs), var(X) ).

% Goal would only repeat the solution of the Previous goal.
is_repetition(template(Previous, _, _, _), template(Goal, ModeArgs, _, _)) :-
    mode_variables(ModeArgs, in, Inputs),
    subsumes_term(Goal-Inputs, Previous-Inputs).

% Goal takes none of the Outputs of Previous and sorts before it: only one order is generated.
is_out_of_order(Previous, Outputs, template(Goal, ModeArgs, _, _)) :-
    has_new_input(Previous),
    \+ ( member(in(X, _), ModeArgs), member(Output-_, Outputs), X == Output ),
    Previous = template(PreviousGoal, _, _, _),
    functor(PreviousGoal, PreviousName, _),
    functor(Goal, Name, _),
    Name @< PreviousName.

% Instance is a copy of one of Templates whose inputs are distinct Visible variables of their types.
instantiate_template(Templates, Visible, Instance) :-
    member(Template, Templates),
    copy_term(Template, Instance),
    Instance = template(_, ModeArgs, _, _),
    foldl(bind_input(Visible), ModeArgs, [], _).

% Binds an input ModeArg to each Visible variable of its type that is not Used yet.
bind_input(Visible, ModeArg, Used, [X|Used]) :-
    (   ModeArg = in(X, Type)
    ->  member(X-Type, Visible),
        \+ ( member(Other, Used), Other == X )
    ;   true
    ).

add_literal(template(Goal, ModeArgs, _, Call),
            refinement(conjunction(Literals0, Variables0), Calls, Constants0, Aggregates),
            refinement(conjunction(Literals, Variables), (Calls, Call), Constants, Aggregates)) :-
    append(Literals0, [call(Goal)], Literals),
    mode_variables(ModeArgs, constant, NewConstants),
    append(Constants0, NewConstants, Constants),
    convlist(typed_output, ModeArgs, Outputs),
    append(Variables0, Outputs, Variables).

value_aggregate(NumericTypes, X-Type, value(X)) :-
    memberchk(Type, NumericTypes).

% Counts is [count(Variables)] for the outputs of a literal of recall `many`, or []. Numeric outputs
% are counted only if there is no other: a molecule's atoms, not its atoms with their charges.
count_aggregates(template(_, ModeArgs, Recall, _), NumericTypes, Counts) :-
    (   Recall == many,
        member(ExcludedTypes, [NumericTypes, []]),
        convlist(output_variable(ExcludedTypes), ModeArgs, Variables),
        Variables \== []
    ->  Counts = [count(Variables)]
    ;   Counts = []
    ).

output_variable(ExcludedTypes, out(X, Type), X) :-
    \+ memberchk(Type, ExcludedTypes).
