:- module(pydt_guarded_outputs,
          [ create_guard_context/3, guard_prediction/4, requires_guard/3, find_constant_output/3,
            find_constant_output/4
          ]).
:- set_module(base(pydt_prelude)).
:- use_module('../data/table').
:- use_module('../model/guard').
:- use_module('../model/linear_output', [clamp_value/3]).
:- use_module('../model/model').
:- use_module(directions, [throw_unsupported/3]).
:- use_module(fixed_outputs).

/** <module> The effect of guards (guard_regions.pl) on the output of one leaf or rule

A number, and the range of an equation, is clamped. A forbidden class gets probability 0. The label
is kept if it is allowed. Otherwise it becomes the nearest allowed class of the ranking or, without
one, the best allowed class under the decision rule. A monotone model stays monotone, since its
labels are clamped, and so are its cumulative probabilities if the policy orders them.
*/

%!  create_guard_context(+Table, +Settings:dict, -Context:dict) is det.
%   Context has what the other predicates need of the table_constraints/2 and the Settings.
create_guard_context(Table, Settings, Context) :-
    table_schema(Table, Schema),
    table_constraints(Table, Constraints),
    create_estimator(Schema, Settings, Estimator),
    (   Estimator = estimator(Classes, _, _, _) -> true ; Classes = [] ),
    (   Constraints.directions \== [], Constraints.ranking = [_, _, _|_]
    ->  append(Constraints.ranking, Order)
    ;   Order = none                    % renormalising keeps the order of two groups
    ),
    (   Constraints.directions == [] -> IsOrdered = false
    ;   IsOrdered = Constraints.orders_probability
    ),
    Context = context{estimator: Estimator, classes: Classes, order: Order,
                      orders_probability: IsOrdered, goals: Constraints.goals}.

%!  requires_guard(+Context, +Guard, +Prediction) is semidet.
%   The fixed/2 Prediction would violate the policy in the region of Guard. A forbidden class may
%   have some probability, unless the policy orders probabilities.
requires_guard(Context, Guard, fixed(Output, _)) :-
    (   Guard = guard(_, forbid(Forbidden), _), Context.orders_probability == false
    ->  decide_output(Context.estimator, Output, Label),
        memberchk(Label, Forbidden)
    ;   changes_output(Context, Output, Guard)
    ).

changes_output(Context, Output, Guard) :-
    apply_guards(Context, [Guard], Output, Guarded),
    Guarded \== Output.

%!  find_constant_output(+Context, +Guard, -Output:list(float)) is semidet.
%   Guard allows one class, and so gives every input of its region this Output.
find_constant_output(Context, Guard, Output) :-
    Guard = guard(_, forbid(Forbidden), _),
    subtract(Context.classes, Forbidden, [_]),
    zero_vector(Context.classes, Zeros),
    renormalize_allowed(Context.classes, Forbidden, Zeros, Certain),
    apply_guards(Context, [Guard], Certain, Output).

%!  find_constant_output(+Context, +Guard, +Prediction, -Output:list(float)) is semidet.
%   As find_constant_output/3, or else Guard clamps the fixed/2 Prediction to the number in Output.
find_constant_output(Context, Guard, fixed(Output0, _), Output) :-
    (   Guard = guard(_, clamp(_, _), _)
    ->  apply_guards(Context, [Guard], Output0, Clamped),
        Clamped = [_],
        Output = Clamped
    ;   find_constant_output(Context, Guard, Output)
    ).

%!  guard_prediction(+Context, +Guards:list, +Prediction0, -Prediction) is det.
%   Prediction is the fixed(Output, Numbers) of inputs that all the Guards apply to. Its Numbers
%   include those of the Guards that change the Output.
%   @error domain_error(supported_policy, Terms) if the costs give a label that is not allowed.
guard_prediction(Context, Guards, fixed(Output0, Numbers0), fixed(Output, Numbers)) :-
    include(changes_output(Context, Output0), Guards, Changing),
    (   Changing == []
    ->  Output-Numbers = Output0-Numbers0
    ;   apply_guards(Context, Guards, Output0, Output),
        maplist(arg(3), Changing, Added),
        append(Added, Numbers0, Unsorted),
        sort(Unsorted, Numbers)
    ).

apply_guards(Context, Guards, Output0, Output) :-
    merge_guard_effects(Guards, none, Effect),
    (   apply_effect(Effect, Context, Output0, Output1)
    ->  Output = Output1
    ;   throw_cost_error(Context, Guards)
    ).

apply_effect(clamp(Low, High), _, [Value0], Output) =>
    clamp_value(Low-High, Value0, Value),
    Output = [Value].
apply_effect(clamp(Low, High), _, linear(Intercept, Terms, Min0-Max0), Output) =>
    maplist(clamp_value(Low-High), [Min0, Max0], [Min, Max]),
    (   Min =:= Max, Min0-Max0 \== Min-Max
    ->  Output = [Min]
    ;   Output = linear(Intercept, Terms, Min-Max)
    ).
apply_effect(forbid(Forbidden), Context, Output0, Output) =>
    _{estimator: Estimator, classes: Classes, order: Order} :< Context,
    decide_output(Estimator, Output0, Label0),
    (   Order == none
    ->  renormalize_allowed(Classes, Forbidden, Output0, Masked),
        select_allowed_label(Estimator, Forbidden, Label0, Masked, Label),
        project_output(Estimator, Label, Masked, Output)
    ;   subtract(Order, Forbidden, Allowed),
        find_nearest_allowed(Order, Allowed, Label0, Label),
        (   Context.orders_probability == true
        ->  clamp_to_label(Context, Allowed, Label, Output0, Output)
        ;   transfer_to_allowed(Context, Allowed, Output0, Transferred),
            project_output(Estimator, Label, Transferred, Output)
        )
    ).

% The allowed classes get equal shares if they have no probability.
renormalize_allowed(Classes, Forbidden, Output0, Output) :-
    maplist(mask_weight(Forbidden), Classes, Output0, Masked),
    (   normalize_weights(Masked, Normalized)
    ->  (   Masked == Output0 -> Output = Output0 ; Output = Normalized )
    ;   findall(1.0, member(_, Classes), Ones),
        renormalize_allowed(Classes, Forbidden, Ones, Output)
    ).

mask_weight(Forbidden, Class, Weight0, Weight) :-
    (   memberchk(Class, Forbidden) -> Weight = 0.0 ; Weight = Weight0 ).

select_allowed_label(estimator(Classes, _, Rule, _), Forbidden, Label0, Output, Label) :-
    (   memberchk(Label0, Forbidden)
    ->  decision_scores(Rule, Output, Scores),
        pairs_keys_values(Pairs, Classes, Scores),
        findall(Class-Score, ( member(Class-Score, Pairs), \+ memberchk(Class, Forbidden) ), Kept),
        pairs_keys_values(Kept, Allowed, AllowedScores),
        majority_class(Allowed, AllowedScores, Label)
    ;   Label = Label0
    ).

% Each class gives its probability to the nearest of the Allowed ones.
transfer_to_allowed(Context, Allowed, Output0, Output) :-
    maplist(find_nearest_allowed(Context.order, Allowed), Context.classes, Targets),
    pairs_keys_values(Transfers, Targets, Output0),
    maplist(sum_transfers(Transfers), Context.classes, Output).

% The sum is exact if Class alone has probability, and never exceeds 1.
sum_transfers(Transfers, Class, Probability) :-
    (   forall(member(Target-Share, Transfers), ( Target == Class ; Share =:= 0 ))
    ->  Probability = 1.0
    ;   findall(Share, member(Class-Share, Transfers), Shares),
        sum_weights(Shares, 0.0, Sum),
        Probability is min(1.0, Sum)
    ).

% A projection would break the order of the probabilities. Instead, each bound that the guards put
% on the class moves to Label, which is itself monotone. If only two classes are allowed, then a
% label that their probabilities decide is monotone too.
clamp_to_label(Context, Allowed, Label, Output0, Output) :-
    _{estimator: Estimator, order: Order} :< Context,
    once(append(Lower0, [Label|Higher0], Allowed)),
    (   Order = [Lowest|_], memberchk(Lowest, Allowed) -> Lower = Lower0 ; Lower = [] ),
    (   last(Order, Highest), memberchk(Highest, Allowed) -> Higher = Higher0 ; Higher = [] ),
    append(Lower, [Label|Higher], Kept),
    transfer_to_allowed(Context, Kept, Output0, Output),
    decide_output(Estimator, Output, Decided),
    (   Allowed = [_, _] -> memberchk(Decided, Kept) ; Decided == Label ).

throw_cost_error(Context, Guards) :-
    get_dict(goals, Context, Goals),
    findall(Term,
            ( member(Number-goal(Term, _, _), Goals), memberchk(guard(_, _, Number), Guards) ),
            Terms),
    throw_unsupported(Terms, "with probability 0 for the forbidden classes, the costs select a \c
                              class that the policy does not allow; change or remove the costs",
                      []).
