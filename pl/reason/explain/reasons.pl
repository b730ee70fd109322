:- module(pydt_reasons, [rank_reasons/5, compute_label_shap/5]).
:- set_module(base(pydt_prelude)).
:- use_module('../../data/bitset').
:- use_module('../../data/sliced').
:- use_module('../../data/sliced_functions').
:- use_module('../../model/model').
:- use_module('../../model/row_filter').
:- use_module('../../model/row_outputs').
:- use_module('../shap/shap').
:- use_module(opposing_values).
:- autoload('../../model/deciding_guards', [select_decided_rows/5]).

/** <module> Ranked reasons for the predictions of a set of rows

A *reason* is feature(Name), or policy(Conditions) for a guard that decides the row, which then has
no other kind of reason. A feature's *strength* is its SHAP value toward the row's prediction, and
only a feature of positive strength is a reason, unless opposing_values.pl lists its value. The
strength depends on the scale of get_shap_scale/2:

| probability | the value for the predicted class                                 |
| log_odds    | the value, negated if the first class is predicted                |
| raw_score   | the value for the predicted class, less the mean over all classes |
| value       | the value, negated if the prediction is below the base value      |

Strengths are sliced vectors (sliced.pl), and no row is visited.
*/

%!  rank_reasons(+Model, +Constraints:dict, +Batch:pair, +MaxCount, -Ranks:list(list(pair))) is det.
%   Batch is Columns-Rows, as for compute_batch_shap/4. Constraints is from
%   load_saved_constraints/2.
%   Ranks has a list of Reason-Subset for the strongest reason of each row, one for the second
%   strongest, and so on, until there are MaxCount lists or no row has another reason.
rank_reasons(Model, Constraints, Columns-Rows, MaxCount, Ranks) :-
    get_dict(guards, Constraints, Guards),
    compute_batch_shap(Model, Columns, Rows, shap(_, _, Pairs)),
    find_orientation(Model, Columns-Rows, Pairs, Orientation, OrientedRows),
    strength_tolerance(Orientation, Tolerance),
    (   Guards == []
    ->  RowSets = []
    ;   select_decided_rows(Model, Columns, Rows, Guards, RowSets)
    ),
    foldl(bits_or, RowSets, 0, DecidedRows),
    bits_subtract(OrientedRows, DecidedRows, FeatureRows),
    maplist(arg(1), Guards, Regions),
    pairs_keys_values(RegionPairs, Regions, RowSets),
    list_to_set(Regions, DistinctRegions),
    maplist(create_policy_candidate(Tolerance, RegionPairs), DistinctRegions, PolicyCandidates),
    list_opposing_values(Model, Constraints, Opposing),
    model_schema(Model, Schema),
    column_lookup(Schema, Columns, Lookup),
    convlist(select_opposing_rows(Lookup, Orientation, FeatureRows), Opposing, Excluded),
    maplist(create_feature_candidate(Orientation, FeatureRows, Excluded), Pairs, FeatureCandidates),
    append(PolicyCandidates, FeatureCandidates, Candidates),
    constant_sliced(Tolerance, Rows, Margin),
    select_ranks(MaxCount, Margin, Candidates, Ranks).

%!  compute_label_shap(+Model, +Row:list(pair), +Label, -Base:float, -Pairs:list(pair)) is det.
%   Base is the base value, and Pairs has Name-Value for each tested attribute, toward the class
%   Label. For a regression Model, they are not negated. A value that is rounding noise is 0.0.
compute_label_shap(Model, Row, Label, Base, Pairs) :-
    row_columns(Model, Row, Columns),
    compute_batch_shap(Model, Columns, 1, shap(BaseValues, Unit, VectorPairs)),
    (   model_has(Model, regression)
    ->  Orientation = negated(0)
    ;   model_classes(Model, Classes),
        once(nth0(Index, Classes, Label)),
        orient_to_classes(Model, [Index-1], Orientation)
    ),
    findall(Vector, ( member(Value, BaseValues), Integer is round(Value/Unit),
                      constant_sliced(Integer, 1, Vector) ),
            BaseVectors),
    maplist(decode_strength(Orientation, Unit), [base-BaseVectors|VectorPairs], [_-Base|Pairs]).

decode_strength(Orientation, Unit, Name-Vectors, Name-Value) :-
    compute_strength(Orientation, Vectors, Strength),
    sum_sliced(Strength, 1, Integer),
    orientation_scale(Orientation, Scale),
    strength_tolerance(Orientation, Tolerance),
    (   abs(Integer) =< Tolerance -> Value = 0.0 ; Value is Integer*Unit/Scale ).

% Orientation is negated(Subset), selected(Groups) or centered(ClassCount, Groups), with each
% ClassIndex-Subset. A number that equals the base value has no direction, so its row is not among
% the OrientedRows.
find_orientation(Model, Columns-Rows, Pairs, Orientation, OrientedRows) :-
    (   model_has(Model, regression)
    ->  pairs_values(Pairs, VectorLists),
        append(VectorLists, Vectors),
        foldl(add_sliced, Vectors, [0], Total),
        abs_sliced(Total, Distance, NegativeRows),
        length(Vectors, Count),
        shap_tolerance(Tolerance),
        Cutoff is Count*Tolerance + 1,
        select_rows_below(Distance, Cutoff, Rows, BaseRows),
        bits_xor(Rows, BaseRows, OrientedRows),
        Orientation = negated(NegativeRows)
    ;   predict_class_groups(Model, Columns, Rows, Groups),
        orient_to_classes(Model, Groups, Orientation),
        OrientedRows = Rows
    ).

orient_to_classes(Model, Groups, Orientation) :-
    get_shap_scale(Model, Scale),
    (   Scale == probability
    ->  Orientation = selected(Groups)
    ;   Scale == log_odds
    ->  (   memberchk(0-FirstRows, Groups) -> true ; FirstRows = 0 ),
        Orientation = negated(FirstRows)
    ;   model_classes(Model, Classes),
        length(Classes, ClassCount),
        Orientation = centered(ClassCount, Groups)
    ).

% A strength is Scale times its definition, so that the mean needs no division.
orientation_scale(negated(_), 1).
orientation_scale(selected(_), 1).
orientation_scale(centered(ClassCount, _), ClassCount).

strength_tolerance(Orientation, Tolerance) :-
    orientation_scale(Orientation, Scale),
    shap_tolerance(ValueTolerance),
    Tolerance is 2*Scale*ValueTolerance.

compute_strength(negated(Rows), [Vector], Strength) :-
    negate_sliced(Vector, Rows, Strength).
compute_strength(selected(Groups), Vectors, Strength) :-
    foldl(select_class_value(Vectors), Groups, [0], Strength).
compute_strength(centered(ClassCount, Groups), Vectors, Strength) :-
    compute_strength(selected(Groups), Vectors, Predicted),
    pairs_values(Groups, RowSets),
    foldl(bits_or, RowSets, 0, Rows),
    constant_sliced(ClassCount, Rows, Factor),
    multiply_sliced(Predicted, Factor, Scaled),
    foldl(add_sliced, Vectors, [0], Total),
    subtract_sliced(Scaled, Total, Rows, Strength).

select_class_value(Vectors, Index-Subset, Selected0, Selected) :-
    nth0(Index, Vectors, Vector),
    select_sliced(Subset, Vector, Selected0, Selected).

% In candidate(Reason, Strength, Rows), the Rows may still get Reason. All guards have the same
% strength, so they are ranked in the order of their statements.
create_policy_candidate(Tolerance, RegionPairs, Conditions,
                        candidate(policy(Conditions), Strength, Rows)) :-
    findall(Subset, member(Conditions-Subset, RegionPairs), Subsets),
    foldl(bits_or, Subsets, 0, Rows),
    Integer is Tolerance + 1,
    constant_sliced(Integer, Rows, Strength).

select_opposing_rows(Lookup, Orientation, Rows, opposing(Name, Side, Outcomes), Name-Subset) :-
    select_side_rows(Orientation, Side, Rows, SideRows),
    findall(Name-Outcome, member(Outcome, [not_missing|Outcomes]), Conditions),
    foldl(condition_rows(Lookup), Conditions, SideRows, Subset).

% Fails if no row has the class at index Side.
select_side_rows(negated(FirstRows), Side, Rows, Subset) :-
    (   Side =:= 0 -> bits_and(Rows, FirstRows, Subset) ; bits_subtract(Rows, FirstRows, Subset) ).
select_side_rows(selected(Groups), Side, _, Subset) :-
    memberchk(Side-Subset, Groups).
select_side_rows(centered(_, Groups), Side, _, Subset) :-
    memberchk(Side-Subset, Groups).

create_feature_candidate(Orientation, Rows0, Excluded, Name-Vectors,
                         candidate(feature(Name), Strength, Rows)) :-
    compute_strength(Orientation, Vectors, Strength),
    last(Strength, NegativeRows),
    findall(Subset, member(Name-Subset, Excluded), Subsets),
    foldl(bits_or, Subsets, NegativeRows, ExcludedRows),
    bits_subtract(Rows0, ExcludedRows, Rows).

select_ranks(Count, Margin, Candidates0, Ranks) :-
    (   Count > 0,
        select_strongest(Candidates0, Margin, Margin, Candidates, Rank, _),
        Rank \== []
    ->  Ranks = [Rank|Tail],
        Remaining is Count - 1,
        select_ranks(Remaining, Margin, Candidates, Tail)
    ;   Ranks = []
    ).

% A candidate leads in the rows where its strength exceeds Cutoff0: the strength of the previous
% leader, or 0, plus the Margin for rounding. So the earlier attribute wins a tie. The last leader
% of a row is selected, and LeadRows has the rows that have one.
select_strongest([], _, _, [], [], 0).
select_strongest([candidate(Reason, Strength, Rows0)|Candidates0], Margin, Cutoff0,
                 [candidate(Reason, Strength, Rows)|Candidates], Rank, LeadRows) :-
    raise_cutoff(Strength, Rows0, Margin, Cutoff0, Leading, Cutoff),
    select_strongest(Candidates0, Margin, Cutoff, Candidates, Tail, LaterRows),
    bits_subtract(Leading, LaterRows, Selected),
    bits_xor(Rows0, Selected, Rows),
    bits_or(Leading, LaterRows, LeadRows),
    (   Selected == 0 -> Rank = Tail ; Rank = [Reason-Selected|Tail] ).

raise_cutoff(Strength, Rows, Margin, Cutoff0, Leading, Cutoff) :-
    select_greater_rows(Strength, Cutoff0, Rows, Leading),
    (   Leading == 0
    ->  Cutoff = Cutoff0
    ;   add_sliced(Strength, Margin, Raised),
        select_sliced(Leading, Raised, Cutoff0, Cutoff)
    ).

select_greater_rows(Vector1, Vector2, Rows, Greater) :-
    negate_sliced(Vector1, Rows, Negated),
    add_sliced(Vector2, Negated, Difference),
    last(Difference, NegativeRows),
    bits_and(Rows, NegativeRows, Greater).
