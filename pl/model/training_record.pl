:- module(pydt_training_record,
          [ model_options/2, model_class_weights/2, model_training_statistics/2,
            model_training_cost/2, model_oob_score/2
          ]).
:- set_module(base(pydt_prelude)).
:- use_module(model).
:- autoload(costs, [misclassification_cost/4]).

/** <module> What a model records about its training */

%!  model_options(+Model, -Options:list) is det.
%   Options were given to the learner of Model.
model_options(Model, Options) :-
    model_metadata(Model, Metadata),
    findall(Option, member(option(Option), Metadata), Options).

%!  model_oob_score(+Model, -Score:number) is semidet.
%   Model is a forest with this out-of-bag accuracy, or R2 in regression.
model_oob_score(Model, Score) :-
    model_metadata(Model, Metadata),
    memberchk(out_of_bag(_, Score), Metadata),
    number(Score).

%!  model_class_weights(+Model, -Weights:list(number)) is det.
%   Weights is the training weight of each class.
model_class_weights(Model, Weights) :-
    must_support(Model, classes, "the weight of each class"),
    model_training_statistics(Model, Weights).

%!  model_training_statistics(+Model, -Statistics) is det.
%   Statistics has the class weights or the moments of all the training rows.
model_training_statistics(Model, Statistics) :-
    (   model_has(Model, ensemble)
    ->  model_metadata(Model, Metadata),
        memberchk(training(Statistics), Metadata)
    ;   model_has(Model, linear_leaves),        % a root that is a leaf has only its residuals
        model_metadata(Model, Metadata),
        Recorded = moments(Weight, Mean, SquaredError),
        memberchk(training(Recorded), Metadata),
        maplist(number, [Weight, Mean, SquaredError])
    ->  Statistics = Recorded
    ;   model_outline(Model, Outline),
        (   Outline = first_match(Rules)
        ->  model_classes(Model, Classes),
            zero_vector(Classes, Zeros),
            foldl(add_rule_weights, Rules, Zeros, Statistics)
        ;   node_weights(Outline, Statistics)
        )
    ).

add_rule_weights(_-Leaf, Sums0, Sums) :-
    node_weights(Leaf, Weights),
    add_scaled_vector(Weights, 1, Sums0, Sums).

%!  model_training_cost(+Model, -Cost:number) is det.
%   Cost is the total, under Model's costs, of the training weight that its leaves misclassify.
model_training_cost(Model, Cost) :-
    model_classes(Model, Classes),
    model_costs(Model, Costs),
    aggregate_all(sum(Weight*ErrorCost),
                  ( model_leaf(Model, leaf(Label, Weights, _, _)),
                    pairs_keys_values(Pairs, Classes, Weights),
                    member(Class-Weight, Pairs), Weight > 0,
                    misclassification_cost(Costs, Class, Label, ErrorCost) ),
                  Cost).
