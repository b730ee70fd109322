:- module(pydt_summary_text,
          [ model_summary/2, model_fit_text/2, model_kind_text/2, size_text/2,
            training_rows_text/3
          ]).
:- set_module(base(pydt_prelude)).
:- use_module('../util/text_format').
:- use_module('../data/schema').
:- use_module('../model/model').
:- use_module('../model/training_record').
:- autoload(number_text, [model_error_text/3]).

/** <module> A model in one line */

%!  model_summary(+Model, -Text:string) is det.
%   Text is the name of the target, and then model_fit_text/2.
model_summary(Model, Text) :-
    model_schema(Model, Schema),
    schema_target(Schema, Target),
    attribute_name(Target, Name),
    display_text(Name, TargetText),
    model_fit_text(Model, FitText),
    format(string(Text), "~s: ~s", [TargetText, FitText]).

%!  model_fit_text(+Model, -Text:string) is det.
%   Text gives the size of Model and its training rows. For a tree or a rule list, it also has the
%   training accuracy and any cost, or the training error.
model_fit_text(Model, Text) :-
    size_text(Model, SizeText),
    model_training_statistics(Model, Statistics),
    statistics_weight(Statistics, Weight),
    (   model_has(Model, ensemble)
    ->  training_rows_text(Model, Weight, RowsText),
        model_kind_text(Model, Kind),
        format(string(Text), "~s of ~s, from ~s", [Kind, SizeText, RowsText])
    ;   model_has(Model, regression)
    ->  training_rows_text(Model, Weight, RowsText),
        training_error_text(Model, Statistics, ErrorText),
        format(string(Text), "~s, ~s on ~s", [SizeText, ErrorText, RowsText])
    ;   model_training_weights(Model, Correct, Total),
        weight_text(Correct, CorrectText),
        training_rows_text(Model, Total, RowsText),
        training_cost_text(Model, Total, CostText),
        format(string(Text), "~s, right on ~s of ~s~s", [SizeText, CorrectText, RowsText, CostText])
    ).

%!  model_kind_text(+Model, -Text:string) is det.
model_kind_text(Model, Text) :-
    model_options(Model, Options),
    (   model_has(Model, additive) -> Text = "a scorecard"
    ;   model_has(Model, averaging) -> Text = "a forest"
    ;   memberchk(algorithm(boosting), Options) -> Text = "a boosted model"
    ;   model_has(Model, ensemble) -> Text = "an ensemble"
    ;   model_has(Model, first_match) -> Text = "a rule list"
    ;   model_has(Model, linear_leaves) -> Text = "a linear model tree"
    ;   model_has(Model, regression) -> Text = "a regression tree"
    ;   Text = "a decision tree"
    ).

% Text is such as "RMSE 4.12 and R2 0.731".
training_error_text(Model, moments(Weight, Mean, TotalError), Text) :-
    aggregate_all(sum(Error + Rows*(LeafMean - Label)**2),      % a policy may have moved the Label
                  model_leaf(Model, leaf(Label, moments(Rows, LeafMean, Error), _, _)),
                  SquaredError),
    statistics_spread(moments(Weight, Mean, SquaredError), Rmse),
    model_error_text(Model, Rmse, RmseText),
    (   TotalError > 0, abs(TotalError - SquaredError) >= TotalError/2000    % never -0.000
    ->  R2 is 1 - SquaredError/TotalError
    ;   R2 = 0
    ),
    format(string(Text), "RMSE ~s and R2 ~3f", [RmseText, R2]).

% Text is such as ", cost 0.512 per row", or "" without costs.
training_cost_text(Model, Total, Text) :-
    (   model_costs(Model, Costs), Costs \== [], Total > 0
    ->  model_training_cost(Model, TotalCost),
        format(string(Text), ", cost ~4g per row", [TotalCost/Total])
    ;   Text = ""
    ).

%!  size_text(+Model, -Text:string) is det.
%   Text is such as "7 leaves", "1 rule", "100 trees with 1530 leaves" or "3 columns with 12 bins".
size_text(Model, Text) :-
    model_size(Model, Size),
    model_size_unit(Model, Nouns),
    (   model_has(Model, ensemble)
    ->  (   model_has(Model, additive)
        ->  ComponentNouns-LeafNouns = (column-columns)-(bin-bins)
        ;   ComponentNouns-LeafNouns = (tree-trees)-Nouns
        ),
        model_components(Model, Components),
        length(Components, Count),
        maplist(count_text, [Count, Size], [ComponentNouns, LeafNouns], Texts),
        format(string(Text), "~s with ~s", Texts)
    ;   count_text(Size, Nouns, Text)
    ).

%!  training_rows_text(+Model, +Total:number, -Text:string) is det.
%   Text is such as "14 training rows" or "2200 weighted (1000 training rows, frequency weights)".
training_rows_text(Model, Total, Text) :-
    Nouns = 'training row'-'training rows',
    (   model_weight_type(Model, Type, RowCount)
    ->  weight_text(Total, WeightText),
        count_text(RowCount, Nouns, RowsText),
        format(string(Text), "~s weighted (~s, ~w weights)", [WeightText, RowsText, Type])
    ;   count_text(Total, Nouns, Text)
    ).
