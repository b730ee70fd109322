:- module(pydt_mode_analysis, [analyse_modes/5, compile_mode/4, sample_values/2]).
:- set_module(base(pydt_prelude)).
:- use_module(library(solution_sequences), [limit/2]).
:- use_module(modes).
:- use_module(prover).

/** <module> Deriving the language bias by calling the modes on some examples

    bias(Module, Templates, NumericTypes)
    template(Goal, ModeArgs, Recall, Call)

There is a template for each mode that a test may use. Call solves its Goal and binds its constants.
NumericTypes are the types that get thresholds: numbers that no mode uses as identifiers.
*/

analysis_limit(min_examples, 10).
analysis_limit(saturation_depth, 4).
analysis_limit(saturation_solutions, 2000).
analysis_limit(constant_inputs, 500).           % input tuples from which constants are collected
analysis_limit(check_inputs, 20).               % input tuples on which a mode is checked
analysis_limit(sample_size, 32).

%!  analyse_modes(+Module, +Modes:list, +Seeds:list, -Bias, -UnsolvedModes:list) is det.
%   Seeds has a list of Type-Value for each example's head. UnsolvedModes never have a solution.
analyse_modes(Module, Modes, Seeds, bias(Module, Templates, NumericTypes), UnsolvedModes) :-
    maplist(create_mode_call(Module), Modes, ModeCalls),
    saturate_examples(Seeds, 0, ModeCalls, TypedValues),
    sort(TypedValues, Sorted),
    group_pairs_by_key(Sorted, Domains),
    findall(Mode, ( member(mode_call(Mode, _, Solved), ModeCalls), var(Solved) ), UnsolvedModes),
    partition(is_comparison_mode(Module, Domains), Modes, Comparisons, Others),
    maplist(create_template(Module, Domains), Others, Templates),
    findall(Type, numeric_type(Domains, Seeds, Comparisons, Others, Type), NumericTypes).

% The last argument is bound once Call has had a solution.
create_mode_call(Module, Mode, mode_call(Mode, Call, _Solved)) :-
    unbound_constants_call(Module, Mode, Call).

% TypedValues has each Type-Value that the modes reach from the first Seeds, and from further ones
% until every mode has had a solution.
saturate_examples(Seeds, Count, ModeCalls, TypedValues) :-
    (   Seeds = [Seed|OtherSeeds],
        analysis_limit(min_examples, MinCount),
        once(( Count < MinCount ; member(mode_call(_, _, Solved), ModeCalls), var(Solved) ))
    ->  sort(Seed, Start),
        analysis_limit(saturation_depth, Depth),
        saturate_values(Depth, ModeCalls, Start, Reached),
        append(Reached, Tail, TypedValues),
        NextCount is Count + 1,
        saturate_examples(OtherSeeds, NextCount, ModeCalls, Tail)
    ;   TypedValues = []
    ).

% Adds the modes' outputs to the ordered set TypedValues0, Depth times or until a fixed point.
saturate_values(Depth, ModeCalls, TypedValues0, TypedValues) :-
    group_pairs_by_key(TypedValues0, Domains),
    foldl(collect_outputs(Domains), ModeCalls, Outputs, TypedValues0),
    sort(Outputs, TypedValues1),
    (   ( Depth =:= 1 ; TypedValues1 == TypedValues0 )
    ->  TypedValues = TypedValues1
    ;   Remaining is Depth - 1,
        saturate_values(Remaining, ModeCalls, TypedValues1, TypedValues)
    ).

% Lists Type-Value for the outputs of a mode on inputs from Domains, and binds Solved on success.
collect_outputs(Domains, mode_call(mode(_, ModeArgs, _, _), Call, Solved), Outputs, Tail) :-
    (   nonvar(Solved), \+ memberchk(out(_, _), ModeArgs)
    ->  Solutions = []
    ;   analysis_limit(saturation_solutions, Limit),
        findall(ModeArgs, limit(Limit, ( limit(Limit, bind_inputs(ModeArgs, Domains)), Call )),
                Solutions)
    ),
    (   Solutions == [] -> true ; Solved = true ),
    findall(Type-X, ( member(Solution, Solutions), member(out(X, Type), Solution), ground(X) ),
            Outputs, Tail).

% Enumerates the bindings of the inputs in ModeArgs from Domains, a list of Type-Values.
bind_inputs([], _).
bind_inputs([ModeArg|ModeArgs], Domains) :-
    (   ModeArg = in(X, Type) -> memberchk(Type-Values, Domains), member(X, Values) ; true ),
    bind_inputs(ModeArgs, Domains).

% Mode0 follows Aleph's idiom in which at_least(X, Bound) gives Bound = X. Thresholds replace it.
is_comparison_mode(Module, Domains, Mode0) :-
    copy_term(Mode0, Mode),
    Mode = mode(Goal, ModeArgs, _, _),
    memberchk(ModeArgs, [[in(X, Type), constant(Bound, _)], [constant(Bound, _), in(X, Type)]]),
    Goal \= (_ = _),
    has_only_numbers(Domains, Type),
    \+ is_defined_by_facts(Module, Goal),
    unbound_constants_call(Module, Mode, Call),
    analysis_limit(check_inputs, Limit),
    forall(limit(Limit, bind_inputs(ModeArgs, Domains)), findall(Bound, Call, [X])).

has_only_numbers(Domains, Type) :-
    memberchk(Type-Values, Domains),
    maplist(number, Values).

create_template(Module, Domains, Mode, template(Goal, ModeArgs, Recall, Call)) :-
    Mode = mode(Goal, ModeArgs, Recall, _),
    compile_mode(Module, Domains, Mode, Call).

%!  compile_mode(+Module, +Domains:list(pair), +Mode, -Call) is det.
%   Call solves the goal of Mode and binds its constants. If, on the Type-Values of Domains, a rule
%   accepts constants that it does not generate, Call binds them first, from a sample.
compile_mode(Module, Domains, Mode, Call) :-
    Mode = mode(Goal, ModeArgs, _, _),
    unbound_constants_call(Module, Mode, Generate),
    guarded_goal(Module, Goal, Guarded),
    mode_variables(ModeArgs, constant, Constants),
    (   Constants \== [],
        \+ is_defined_by_facts(Module, Goal),
        analysis_limit(constant_inputs, InputLimit),
        findall(Constants, ( limit(InputLimit, bind_inputs(ModeArgs, Domains)), Generate ), Found),
        sample_values(Found, Tuples),
        analysis_limit(check_inputs, CheckLimit),
        \+ \+ ( limit(CheckLimit, bind_inputs(ModeArgs, Domains)),
                findall(Constants, Generate, Generated),
                member(Constants, Tuples),
                \+ memberchk(Constants, Generated),
                Guarded )
    ->  Call = ( lists:member(Constants, Tuples), Guarded )
    ;   Call = Generate
    ).

%!  sample_values(+Values:list, -Sample:list) is det.
%   Sample has the distinct ground Values or, if they are many, 32 to 64 that are evenly spaced.
sample_values(Values, Sample) :-
    include(ground, Values, Ground),
    sort(Ground, Distinct),
    length(Distinct, Count),
    analysis_limit(sample_size, Size),
    Stride is max(1, Count // Size),
    findall(Value, ( nth1(Index, Distinct, Value), Index mod Stride =:= 0 ), Sample).

% Type has only numbers, and is either an input of Comparisons, or absent from the head and only
% compared with its own type by OtherModes.
numeric_type(Domains, [Seed|_], Comparisons, OtherModes, Type) :-
    member(Type-_, Domains),
    has_only_numbers(Domains, Type),
    (   mode_with_input(Comparisons, Type, _)
    ->  true
    ;   \+ memberchk(Type-_, Seed),
        forall(mode_with_input(OtherModes, Type, ModeArgs),
               memberchk(ModeArgs, [[in(_, Type), in(_, Type)], [in(_, Type), constant(_, Type)]]))
    ).

mode_with_input(Modes, Type, ModeArgs) :-
    member(mode(_, ModeArgs, _, _), Modes),
    memberchk(in(_, Type), ModeArgs).
