:- module(pydt_compliance, [create_strata/3, measure_compliance/5]).
:- set_module(base(pydt_prelude)).
:- set_prolog_flag(optimise, true).
:- use_module('../data/table').
:- use_module('../model/model').
:- use_module('../model/predict').
:- use_module('../model/row_filter', [union_by_key/2]).
:- use_module('../policy/contradicting_rows').
:- use_module('../policy/guard_regions', [find_widening/4]).
:- use_module('../selection/score_table').
:- autoload('../model/costs', [misclassification_cost/4]).
:- autoload('../model/row_outputs', [predict_class_codes/4]).
:- autoload('../selection/error_metrics', [compute_error_metrics/2]).
:- autoload('../selection/predictions', [score_model/3]).

/** <module> What a policy costs on the training rows */

probability_steps(10).          % rows are compared if their probabilities agree to one decimal

%!  create_strata(+Table, +Tree, -Strata:list) is det.
%   Strata, as for weigh_contradicting_rows/5, has the rows of Table that this model predicts alike.
create_strata(Table, Tree, Strata) :-
    table_rows(Table, Rows),
    (   model_has(Tree, classes)
    ->  table_columns(Table, Columns),
        predict_batch_outputs(Tree, Columns, Rows, OutputGroups),
        maplist(create_prediction_key(Tree), OutputGroups, Pairs),
        union_by_key(Pairs, Groups),
        pairs_values(Groups, RowSets),
        table_sample(Table, Sample),
        maplist(subsample(Sample), RowSets, Strata)
    ;   score_model(Tree, Table, Entries),
        maplist(flag_positive_residual, Entries, Flags),
        flags_bits(Flags, Above),
        bits_xor(Rows, Above, Below),
        table_weights(Table, Weights),
        weighted_sample(Rows, [0-Below, 1-Above], Weights, Sample),
        Strata = [Sample]
    ).

create_prediction_key(Model, Output-Rows, (Label-Step)-Rows) :-
    decide_label(Model, Output, Label),
    max_list(Output, Probability),
    probability_steps(StepCount),
    Step is round(Probability*StepCount).

flag_positive_residual([Predicted]-(Actual-_), Flag) :-
    (   Actual > Predicted -> Flag = 1 ; Flag = 0 ).

%!  measure_compliance(+Table, +Constraints:dict, +Strata:list, +Models:pair, -Facts:list) is det.
%   Facts are those of compliance_record.pl. Of the two Models of all the rows of Table, the first
%   was learned under Constraints, and the second without them.
measure_compliance(Table, Constraints, Strata, Model-Unconstrained, Facts) :-
    maplist(describe_statement(Table, Constraints, Strata), Constraints.goals, StatementFacts),
    maplist(list_scores(Table), [Model, Unconstrained], [Scores, OtherScores]),
    maplist(create_score_fact, Scores, OtherScores, ScoreFacts),
    append(StatementFacts, ScoreFacts, Facts).

describe_statement(Table, Constraints, Strata, Number-Goal,
                   proved(Term, Contradicting, Total, Widening)) :-
    Goal = goal(Term, _, _),
    weigh_contradicting_rows(Table, Strata, Goal, Contradicting, Total),
    find_widening(Constraints.guards, Number, Goal, Widening).

create_score_fact(Name-Score, Name-OtherScore, policy_score(Name, Score, OtherScore)).

list_scores(Table, Model, [size-Size|Scores]) :-
    model_size(Model, Size),
    (   model_has(Model, classes)
    ->  score_labels(Table, Model, Scores)
    ;   score_model(Model, Table, Entries),
        compute_error_metrics(Entries, [RMSE, _, R2]),
        Scores = [rmse-RMSE, r2-R2]
    ).

score_labels(Table, Model, [accuracy-Accuracy|CostScores]) :-
    group_rows_by_label(Table, Model, Groups),
    model_classes(Model, Classes),
    create_score_table(Table, Groups, Entries),
    compute_mean_cost(Classes, [], Entries, ErrorRate),
    Accuracy is max(0.0, 1 - ErrorRate),
    (   model_costs(Model, Costs), Costs \== []
    ->  compute_mean_cost(Classes, Costs, Entries, Cost),
        CostScores = [cost-Cost]
    ;   CostScores = []
    ).

compute_mean_cost(Classes, Costs, Entries, Mean) :-
    aggregate_all(sum(Weight*Cost)-sum(Weight),
                  ( member(Label-Weights, Entries),
                    pairs_keys_values(Pairs, Classes, Weights),
                    member(Class-Weight, Pairs), Weight > 0,
                    misclassification_cost(Costs, Class, Label, Cost) ),
                  TotalCost-TotalWeight),
    Mean is TotalCost/float(TotalWeight).

% For an ensemble of two classes, this visits no row.
group_rows_by_label(Table, Model, Groups) :-
    table_columns(Table, Columns),
    table_rows(Table, Rows),
    (   model_has(Model, grouped_outputs)
    ->  predict_batch_labels(Model, Columns, Rows, IndexGroups)
    ;   predict_class_codes(Model, Columns, Rows, Codes),
        rows_by_code(Codes, Rows, IndexGroups)
    ),
    model_classes(Model, Classes),
    maplist(decode_group_label(Classes), IndexGroups, Groups).

decode_group_label(Classes, Index-Rows, Label-Rows) :-
    nth0(Index, Classes, Label).
