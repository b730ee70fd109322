:- module(pydt_deciding_guards, [select_decided_rows/5]).
:- set_module(base(pydt_prelude)).
:- use_module('../data/bitset').
:- use_module(guard, [finite_bound/3]).
:- use_module(guard_rows).
:- use_module(leaf_rows).
:- use_module(model).
:- use_module(predict).
:- use_module(row_filter).
:- use_module(row_outputs).

/** <module> The rows whose label a policy decides

A guard (guard.pl) *decides* a row in its region if it allows only one class, or if the policy
overrides the row's label. A guard that only changes the probabilities decides nothing.
*/

%!  select_decided_rows(+Model, +Columns:list, +Rows, +Guards:list, -RowSets:list) is det.
%   RowSets has the Rows that each of the Guards decides. They are an ensemble's own guards, or
%   those that were built into the leaves of a single component.
select_decided_rows(Model, Columns, Rows, Guards, RowSets) :-
    model_schema(Model, Schema),
    column_lookup(Schema, Columns, Lookup),
    (   model_has(Model, ensemble)
    ->  list_ensemble_overrides(Model, Columns, Rows, Overrides)
    ;   model_outline(Model, Outline),
        fold_leaf_rows(add_leaf_override(Model), Outline, Lookup, Rows, Overrides, [])
    ),
    maplist(select_guard_rows(Model, Lookup, Rows, Overrides), Guards, RowSets).

% Each Cause-Subset has rows whose label the policy changed: by statements(Numbers) at a leaf, by
% clamping it to bound(Number), or by `forbidden_classes`.
list_ensemble_overrides(Model, Columns, Rows, Overrides) :-
    (   model_has(Model, regression)
    ->  predict_batch_sums(Model, Columns, Rows, Sums),
        guard_batch_sums(Model, Columns, Rows, Sums, guarded(_, _, Constants)),
        findall(bound(Bound)-Subset, member([Bound]-Subset, Constants), Overrides)
    ;   Model = model(Schema, predictor(Components, Combiner, _, Rule), Metadata),
        Unguarded = model(Schema, predictor(Components, Combiner, [], Rule), Metadata),
        predict_class_groups(Model, Columns, Rows, Groups),
        predict_class_groups(Unguarded, Columns, Rows, UnguardedGroups),
        findall(forbidden_classes-Changed,
                ( member(Index-Subset, Groups),
                  ( memberchk(Index-Unchanged, UnguardedGroups) -> true ; Unchanged = 0 ),
                  bits_subtract(Subset, Unchanged, Changed) ),
                Overrides)
    ).

add_leaf_override(Model, Leaf, Rows, Overrides, Tail) :-
    (   leaf_statements(Leaf, Numbers), Numbers \== [], \+ has_learned_label(Model, Leaf)
    ->  Overrides = [statements(Numbers)-Rows|Tail]
    ;   Overrides = Tail
    ).

% The training rows of the leaf give it the same class, or it has kept their equation.
has_learned_label(Model, leaf(Label, Statistics, Output, _)) :-
    (   model_has(Model, regression)
    ->  Output = linear(_, _, _)
    ;   normalize_weights(Statistics, Frequencies),
        decide_label(Model, Frequencies, LearnedLabel),
        LearnedLabel == Label
    ).

select_guard_rows(Model, Lookup, Rows, Overrides, Guard, Decided) :-
    Guard = guard(Conditions, Effect, _),
    (   Effect = forbid(Forbidden), model_classes(Model, Classes), subtract(Classes, Forbidden, [_])
    ->  Candidates = Rows
    ;   foldl(add_overridden_rows(Guard), Overrides, 0, Candidates)
    ),
    foldl(condition_rows(Lookup), Conditions, Candidates, Decided).

add_overridden_rows(Guard, Cause-Subset, Rows0, Rows) :-
    (   has_cause(Cause, Guard) -> bits_or(Rows0, Subset, Rows) ; Rows = Rows0 ).

has_cause(forbidden_classes, _).
has_cause(bound(Bound), guard(_, Effect, _)) :-
    finite_bound(Effect, _, Bound).
has_cause(statements(Numbers), guard(_, _, Number)) :-
    memberchk(Number, Numbers).
