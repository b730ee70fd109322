:- module(pydt_holdout,
          [list_instances/3, list_target_values/4, evaluate_rows/5, evaluate_predictions/6]).
:- set_module(base(pydt_prelude)).
:- use_module('../util/option_parser').
:- use_module('../data/dataset').
:- use_module('../data/table').
:- use_module('../data/value').
:- use_module('../model/costs').
:- use_module('../model/model').
:- use_module('../model/predict').
:- use_module('../model/training_record').
:- use_module('../tree/options').
:- use_module('../model/positive_class').
:- use_module('../tree/recorded_options').
:- use_module(evaluation).
:- use_module(predictions).
:- use_module(score_metrics).
:- use_module(target_rates, [must_have_common_class/2]).
:- autoload(error_metrics, [compute_target_moments/4]).

/** <module> Evaluation of an existing model on a test table

The options are `cost` and `positive`, and default to the model's own. A given cost prices the
errors, but the labels are always those that the model predicts.
*/

%!  list_instances(+Model, +Table, -Instances:list) is det.
%   Instances has, for each row of Table, Name-Term for its known values that Model may read. They
%   are decoded, since Table may declare its values in another order than Model.
list_instances(Model, Table, Instances) :-
    table_schema(Table, Schema),
    list_input_attributes(Model, Schema, Attributes),
    findall(Instance,
            ( member_example(Table, _, Cells),
              convlist(decode_cell(Cells), Attributes, Instance) ),
            Instances).

% A derived feature can depend on any attribute of Schema that Model has.
list_input_attributes(Model, Schema, Inputs) :-
    (   model_has(Model, flat)
    ->  tested_attributes(Model, Tested),
        maplist(attribute_name, Tested, Names),
        maplist(schema_attribute(Schema), Names, Inputs)
    ;   model_schema(Model, ModelSchema),
        attributes_by_name(ModelSchema, ByName),
        schema_attributes(Schema, Attributes),
        include(is_named_in(ByName), Attributes, Inputs)
    ).

is_named_in(Dict, Attribute) :-
    attribute_name(Attribute, Name),
    get_dict(Name, Dict, _).

% Enumerates the Class and the known Cells of each row.
member_example(Table, Class, Cells) :-
    table_row_count(Table, RowCount),
    Last is RowCount - 1,
    between(0, Last, Index),
    table_example(Table, Index, Class, Cells).

decode_cell(Cells, Attribute, Name-Term) :-
    attribute_name(Attribute, Name),
    memberchk(Name-Value, Cells),
    decode_attribute_value(Attribute, Value, Term).

%!  evaluate_rows(+Model, +Table, +Rows:list, +Options:list, -Evaluation:dict) is det.
%   Evaluation scores the predictions of Model against the target of Table. Rows has each row of
%   Table as predict_output/3 takes it. Options may also have by(Name), for an attribute of Table.
evaluate_rows(Model, Table, Rows, Options0, Evaluation) :-
    select_auxiliary_columns([by], Table, Options0, Auxiliary, Options),
    tested_attributes(Model, Tested),
    (   member(Row, Rows), member(attribute(Name, _, _, _), Tested), \+ memberchk(Name-_, Row)
    ->  IsComplete = false
    ;   IsComplete = true
    ),
    maplist(predict_output(Model), Rows, RowOutputs),
    create_output_table(Model, Table, RowOutputs, Outputs, OutputTable),
    findall(Name-range(Min, Max),
            table_column(Table, _, attribute(Name, _, range(Min, Max), _), _, _),
            Ranges),
    evaluate_predictions(Model, OutputTable, outputs(Outputs, inputs(IsComplete, Ranges)),
                         Auxiliary, Options, Evaluation).

must_have_same_task(Model, Table) :-
    model_task(Model, Task),
    table_schema(Table, Schema),
    (   schema_task(Schema, Task)
    ->  true
    ;   schema_task(Schema, TableTask),
        throw_error(data, domain_error(task, TableTask),
                    "the model's task is ~w, but the data set's target is declared for ~w",
                    [Task, TableTask])
    ).

% Outputs are the distinct RowOutputs, and OutputTable is as evaluate_predictions/6 takes it.
create_output_table(Model, Table, RowOutputs, Outputs, OutputTable) :-
    sort(RowOutputs, Outputs),
    value_codes(Outputs, IndexOf),
    maplist(value_code(IndexOf), RowOutputs, Indices),
    list_target_values(Model, Table, Declaration, Actual),
    maplist(create_output_example, Actual, Indices, Examples),
    examples_table([output-continuous], Declaration, Examples, OutputTable).

%!  list_target_values(+Model, +Table, -Declaration:pair, -Terms:list) is det.
%   Terms has the decoded target of each row of Table. Declaration is Name-Values, as for
%   examples_table/4, in which any classes start with those of Model.
list_target_values(Model, Table, TargetName-Values, Terms) :-
    must_have_same_task(Model, Table),
    model_schema(Model, ModelSchema),
    table_schema(Table, Schema),
    schema_task(Schema, Task),
    declare_target_values(Task, ModelSchema, Schema, Values),
    maplist(schema_target, [ModelSchema, Schema], [ModelTarget, Target]),
    attribute_name(ModelTarget, TargetName),
    findall(Term, ( member_example(Table, Class, _), decode_attribute_value(Target, Class, Term) ),
            Terms).

declare_target_values(regression, _, _, continuous).
declare_target_values(classification, ModelSchema, Schema, Classes) :-
    maplist(decode_classes, [ModelSchema, Schema], [ModelClasses, TableClasses]),
    subtract(TableClasses, ModelClasses, UnseenClasses),
    append(ModelClasses, UnseenClasses, Classes).

create_output_example(Class, Index, example(_, Class, [output-Index])).

decode_classes(Schema, Terms) :-
    schema_target(Schema, Target),
    schema_classes(Schema, Classes),
    maplist(decode_attribute_value(Target), Classes, Terms).

%!  evaluate_predictions(+Model, +Table, +Predicted, +Auxiliary:list, +Options:list,
%!                       -Evaluation:dict) is det.
%   Predicted is outputs(Outputs, inputs(IsComplete, Ranges)). The only column of Table has, as each
%   row's code, the index in Outputs of Model's output, and any classes start with those of Model.
%   IsComplete is true if no row lacked a tested value. Ranges has Name-range(Min, Max) for the
%   rows' numeric features.
evaluate_predictions(Model, Table, outputs(ModelOutputs, Inputs), Auxiliary, Options,
                     Evaluation) :-
    maplist(must_be_test_option, Options),
    model_task(Model, Task),
    create_model_scoring(Task, Model, Table, Options, Scoring),
    maplist(pad_output(Scoring.classes), ModelOutputs, Outputs),
    table_columns(Table, [column(_, _, Codes, _)]),
    table_rows(Table, Rows),
    Predictions = predictions(Rows, Outputs, Codes),
    create_fold_result(flat, Model, Predictions, Result),
    create_evaluation(Table, Scoring, Auxiliary, [Result], Scored),
    (   (   has_training_statistics(Task, Model, Table, Predictions),
            has_training_inputs(Model, Inputs, Scored.accuracy)
        ;   is_unweighted_training_table(Model, Scored, Inputs)
        )
    ->  Method = training
    ;   Method = test
    ),
    valid_model_options(Model, Given),
    (   model_has(Model, flat) -> Learning = Given ; Learning = [relational|Given] ),
    model_costs(Model, ModelCosts),
    (   maplist(has_same_cost, ModelCosts, Scoring.costs)
    ->  ReplacedCosts = none
    ;   ReplacedCosts = ModelCosts
    ),
    put_dict(_{method: Method, options: Learning, replaced_costs: ReplacedCosts}, Scored,
             Evaluation).

has_same_cost(Key-Cost1, Key-Cost2) :-
    Cost1 =:= Cost2.

% A class that the model never saw has probability 0.
pad_output([], Output, Output).
pad_output([_|Classes], Output0, [Probability|Output]) :-
    (   Output0 = [Probability|Tail] -> true ; Probability = 0.0, Tail = [] ),
    pad_output(Classes, Tail, Output).

create_model_scoring(regression, _, Table, Options, Scoring) :-
    (   Options = [Option|_]
    ->  functor(Option, Name, _),
        throw_error(option, domain_error(Name, regression),
                    "~w does not apply to a regression model, which has no classes", [Name])
    ;   create_scoring(Table, [], [], Scoring)
    ).
create_model_scoring(classification, Model, Table, Options, Scoring) :-
    must_have_common_class(Model, Table),
    table_schema(Table, Schema),
    schema_target(Schema, Target),
    (   memberchk(cost(Entries), Options)
    ->  resolve_costs(Target, Entries, Costs)
    ;   model_costs(Model, Costs)
    ),
    valid_model_options(Model, LearningOptions),
    append(Options, LearningOptions, AllOptions),
    (   memberchk(positive(Term), AllOptions) -> Positive = [Term] ; Positive = [] ),
    model_training_statistics(Model, TrainingWeights),
    find_positive_index(Target, TrainingWeights, Positive, Index),
    schema_classes(Schema, Classes),
    model_classes(Model, Labels),
    model_decision_rule(Model, Rule),
    Scoring = scoring{classes: Classes, labels: Labels, costs: Costs, rule: Rule, positive: Index}.

must_be_test_option(Option) :-
    (   compound(Option), Option =.. [Name, Value], memberchk(Name, [cost, positive])
    ->  learning_option(Name, Type, _),
        must_be_option_value(Name, Type, Value)
    ;   throw_error(option, domain_error(evaluation_options, Option),
                    "~q cannot be given with a model, which is not retrained; valid options: by, \c
                     cost, positive", [Option])
    ).

% A model stores only statistics of its training rows, so recognising them is a heuristic.
has_training_statistics(classification, Model, Table, _) :-
    model_training_statistics(Model, Totals),
    findall(Index-Total, ( nth0(Index, Totals, Total), Total > 0 ), TrainingCounts),
    table_sample(Table, Sample),
    sample_counts(Sample, Counts),
    pairs_keys_values(TrainingCounts, Classes, TrainingWeights),
    pairs_keys_values(Counts, Classes, Weights),
    maplist(is_close, TrainingWeights, Weights).
has_training_statistics(regression, Model, Table, Predictions) :-
    model_training_statistics(Model, moments(TrainingWeight, TrainingMean, _)),
    score_predictions(Table, [Predictions], Scores),
    compute_target_moments(Scores, Weight, Mean, Spread),
    is_close(TrainingWeight, Weight),
    Magnitude is abs(Mean) + Spread,            % the mean itself may be 0
    is_close(Magnitude, Magnitude + abs(Mean - TrainingMean)).

% The leaves of a single classifier give its training accuracy, unless missing values split rows
% among them. For other models, each tested numeric feature must have its training range.
has_training_inputs(Model, inputs(IsComplete, Ranges), Accuracy) :-
    (   IsComplete == true, model_has(Model, classes), model_has(Model, single_component)
    ->  model_training_weights(Model, Correct, Total),
        is_close(Correct, Accuracy*Total)
    ;   has_training_ranges(Model, Ranges)
    ).

has_training_ranges(Model, Ranges) :-
    tested_attributes(Model, Tested),
    forall(( member(attribute(Name, _, range(TrainingMin, TrainingMax), _), Tested),
             memberchk(Name-range(Min, Max), Ranges) ),
           ( Min =:= TrainingMin, Max =:= TrainingMax )).

% Without the weights of training, only the row count and the numeric ranges can be compared.
is_unweighted_training_table(Model, Evaluation, inputs(_, Ranges)) :-
    _{weight_type: none, rows: RowCount} :< Evaluation,
    model_weight_type(Model, _, RowCount),
    tested_attributes(Model, Tested),
    memberchk(attribute(_, _, range(_, _), _), Tested),
    has_training_ranges(Model, Ranges).

is_close(A, B) :-
    RelativeTolerance = 1.0e-9,
    abs(A - B) =< RelativeTolerance*max(A, B).
