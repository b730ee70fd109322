:- module(pydt_score_metrics,
          [ create_scoring/4, compute_metric/4, compute_reported_metrics/4,
            metric_direction/2, decide_class_index/3, rank_by_class/3, compute_auc/2,
            compute_mean_auc/2
          ]).
:- set_module(base(pydt_prelude)).
:- set_prolog_flag(optimise, true).
:- use_module('../data/table').
:- use_module('../model/costs').
:- use_module('../model/distribution').
:- use_module('../model/positive_class').
:- use_module(score_table).
:- autoload(error_metrics, [compute_error_metric/3]).

/** <module> The metrics of a score table, defined as in scikit-learn

A *scoring* is a dict of what a metric needs besides the predictions: the encoded `classes`; the
`costs`; the decision `rule` and the `labels` that it chooses from, which are the first classes; and
the index from 0 of the `positive` class, or `none`. A numeric target has no classes.
*/

% The machine epsilon. As in scikit-learn, log loss clips probabilities to this distance of 0 and 1.
min_probability(2.220446049250313e-16).

%!  create_scoring(+Table, +Costs:list, +Positive:list, -Scoring:dict) is det.
%   Scoring is for the selected rows of Table, the Costs of resolve_costs/3, and Positive as in
%   find_positive_index/4.
create_scoring(Table, Costs, Positive,
               scoring{classes: Classes, labels: Classes, costs: Costs, rule: Rule,
                       positive: Index}) :-
    table_schema(Table, Schema),
    (   schema_task(Schema, regression)
    ->  Classes = [], Rule = value, Index = none
    ;   schema_classes(Schema, Classes),
        create_decision_rule(Classes, Costs, Rule),
        schema_target(Schema, Target),
        table_rows(Table, Rows),
        create_score_table(Table, [all-Rows], [_-ClassWeights]),
        find_positive_index(Target, ClassWeights, Positive, Index)
    ).

%!  metric_direction(?Metric:atom, ?Direction:oneof([maximize,minimize])) is nondet.
metric_direction(accuracy, maximize).
metric_direction(auc, maximize).
metric_direction(log_loss, minimize).
metric_direction(brier, minimize).
metric_direction(cost, minimize).
metric_direction(rmse, minimize).
metric_direction(mae, minimize).

%!  compute_metric(+Metric:atom, +Scoring:dict, +Scores:list(pair), -Value) is det.
%   Value is a float, or `none` if Metric is undefined on Scores. `auc` is that of the positive
%   class against the rest or, if there is none, the mean over the classes that have one. The
%   others are weighted means over the rows.
compute_metric(auc, Scoring, Scores, Value) =>
    (   Scoring.positive == none -> true ; Index = Scoring.positive ),
    findall(AUC, ( rank_by_class(Scores, Index, Ranking), compute_auc(Ranking, AUC) ), AUCs),
    compute_mean_auc(AUCs, Value).
compute_metric(Metric, _, Scores, Value), memberchk(Metric, [rmse, mae]) =>
    compute_error_metric(Metric, Scores, Value).
compute_metric(Metric, Scoring, Scores, Value) =>
    foldl(add_entry_losses(Metric, Scoring), Scores, 0.0-0.0, Sum-Weight),
    (   Weight > 0 -> Value is Sum/Weight ; Value = none ).

%!  compute_reported_metrics(+Metrics:list(atom), +Scoring:dict, +Scores:list(pair),
%!                           -Values:list) is det.
%   As compute_metric/4 for each of the Metrics, but with the probabilities of round_output/2.
%   Accuracy and cost are computed from the unrounded outputs, which decide the labels.
compute_reported_metrics(Metrics, Scoring, Scores, Values) :-
    findall(Value,                      % backtracking frees the rounded copy
            ( round_score_table(Scores, Rounded),
              member(Metric, Metrics),
              compute_reported_metric(Scoring, Scores, Rounded, Metric, Value) ),
            Values).

compute_reported_metric(Scoring, Scores, Rounded, Metric, Value) :-
    (   memberchk(Metric, [accuracy, cost])
    ->  compute_metric(Metric, Scoring, Scores, Value)
    ;   compute_metric(Metric, Scoring, Rounded, Value)
    ).

% The accumulator is the weighted sum of the losses, and the total weight.
add_entry_losses(Metric, Scoring, Output-Weights, Sums0, Sums) :-
    create_loss_function(Metric, Scoring, Output, Function),
    add_class_losses(Weights, Scoring.classes, Output, Function, Sums0, Sums).

add_class_losses([], [], [], _, Sums, Sums).
add_class_losses([Weight|Weights], [Class|Classes], [Probability|Output], Function, Sum0-Total0,
                 Sums) :-
    (   Weight > 0
    ->  compute_loss(Function, Class, Probability, Loss),
        Sum is Sum0 + Loss*Weight
    ;   Sum = Sum0
    ),
    Total is Total0 + Weight,
    add_class_losses(Weights, Classes, Output, Function, Sum-Total, Sums).

% Function has the terms of Metric that are the same for every actual class, given Output.
create_loss_function(accuracy, Scoring, Output, accuracy(Label)) :-
    decide_class(Scoring, Output, Label).
create_loss_function(cost, Scoring, Output, cost(Scoring.costs, Label)) :-
    decide_class(Scoring, Output, Label).
create_loss_function(log_loss, _, _, log_loss).
create_loss_function(brier, _, Output, brier(Scale, SumOfSquares)) :-
    (   Output = [_, _] -> Scale = 0.5 ; Scale = 1.0 ),     % (p - y)^2 for two classes
    foldl(add_square, Output, 0.0, SumOfSquares).

add_square(Number, Sum0, Sum) :-
    Sum is Sum0 + Number*Number.

% Loss is for a row of the actual Class, to which the model gives this Probability. For
% accuracy it is 1 if the label is correct.
compute_loss(accuracy(Label), Class, _, Loss) :-
    (   Label == Class -> Loss = 1 ; Loss = 0 ).
compute_loss(cost(Costs, Label), Class, _, Loss) :-
    misclassification_cost(Costs, Class, Label, Loss).
compute_loss(log_loss, _, Probability, Loss) :-
    min_probability(Min),
    Loss is -log(max(Min, min(1 - Min, Probability))).
compute_loss(brier(Scale, SumOfSquares), _, Probability, Loss) :-
    Loss is Scale*max(0.0, SumOfSquares - 2*Probability + 1).

%!  decide_class_index(+Scoring:dict, +Output:list(float), -Index:nonneg) is det.
%   Index is that of the label for Output, which has a probability for each class of Scoring.
decide_class_index(Scoring, Output, Index) :-
    decide_class(Scoring, Output, Class),
    once(nth0(Index, Scoring.classes, Class)).

decide_class(Scoring, Output, Class) :-
    _{rule: Rule, labels: Labels} :< Scoring,
    same_length(Labels, Probabilities),
    append(Probabilities, _, Output),
    apply_decision_rule(Rule, Labels, Probabilities, Class).

%!  rank_by_class(+Scores:list(pair), ?ClassIndex:nonneg, -Ranking:list(pair)) is nondet.
%   Ranking has Probability-[Positive, Negative] for each distinct probability of the class at
%   ClassIndex, highest first, with the weight of the rows in that class and in the others. It is
%   deterministic if ClassIndex is bound, and fails if Scores is empty.
rank_by_class(Scores, ClassIndex, Ranking) :-
    Scores = [Output-_|_],
    maplist(index_entry, Scores, Entries),
    nth0(ClassIndex, Output, _),
    Argument is ClassIndex + 1,
    binarize_entries(Entries, Argument, Pairs),
    merge_score_tables([Pairs], Ascending),
    reverse(Ascending, Ranking).

% An entry with constant-time access to each class, and its Total weight.
index_entry(Output-Weights, entry(Probabilities, ClassWeights, Total)) :-
    compound_name_arguments(Probabilities, probabilities, Output),
    compound_name_arguments(ClassWeights, weights, Weights),
    sum_weights(Weights, 0, Total).

binarize_entries([], _, []).
binarize_entries([entry(Probabilities, ClassWeights, Total)|Entries], Argument,
                 [Probability-[Positive, Negative]|Pairs]) :-
    arg(Argument, Probabilities, Probability),
    arg(Argument, ClassWeights, Positive),
    Negative is Total - Positive,
    binarize_entries(Entries, Argument, Pairs).

%!  compute_auc(+Ranking:list(pair), -AUC) is det.
%   AUC is the probability that a positive row ranks above a negative one, where a tie counts half;
%   or `none` unless Ranking, from rank_by_class/3, has both.
compute_auc(Ranking, AUC) :-
    foldl(add_trapezoid, Ranking, area(0.0, 0, 0), area(Area, Positive, Negative)),
    (   Positive > 0, Negative > 0 -> AUC is min(1.0, Area/Positive/Negative) ; AUC = none ).

add_trapezoid(_-[Positive, Negative], area(Area0, Positive0, Negative0),
              area(Area, Positive1, Negative1)) :-
    Area is Area0 + Negative*(Positive0 + 0.5*Positive),
    Positive1 is Positive0 + Positive,
    Negative1 is Negative0 + Negative.

%!  compute_mean_auc(+AUCs:list, -Mean) is det.
%   Mean is that of the AUCs other than `none`, or `none` if there are no others.
compute_mean_auc(AUCs, Mean) :-
    exclude(==(none), AUCs, Defined),
    length(Defined, Count),
    (   Count > 0 -> sum_list(Defined, Sum), Mean is Sum/Count ; Mean = none ).
