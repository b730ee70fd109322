:- module(pydt_decision_path, [find_decision_path/4, print_decision_path/2]).
:- set_module(base(pydt_prelude)).
:- use_module('../util/text_format').
:- use_module('../data/schema').
:- use_module('../model/condition_text').
:- use_module('../model/model').
:- use_module('../model/predict').
:- use_module(feature_evaluator).
:- use_module(tables/nested_example, [cell_binding/3]).

/** <module> The decision path of one example through a relational model

    path(Row, Steps, End, Label)
    step(BranchText, Solutions)

Row has the example's columns and derived features. There is a step for each branch taken, and each
solution has Name-Text for the bindings that satisfied its test. End is reached(Correct, Total), the
training weights of the leaf, or missing(Name) if the path stops at a missing value.
*/

%!  find_decision_path(+Model, +Background, +Input, -Path) is det.
%   Background and Input are as evaluate_example/5 takes them.
find_decision_path(Model, Background, Input, path(Row, Steps, End, Label)) :-
    evaluate_example(Model, Background, Input, Row, Witnesses),
    predict_label(Model, Row, Label),
    route_row(Model, Row, push_step, [], [reached(_, Reversed, Leaf)|_]),
    reverse(Reversed, Route),
    (   append(Taken, [missing(Name-_)|_], Route)
    ->  End = missing(Name)
    ;   Taken = Route,
        model_classes(Model, Classes),
        leaf_correct_weight(Classes, Leaf, Correct),
        node_weight(Leaf, Total),
        End = reached(Correct, Total)
    ),
    findall(Condition, ( member(Step, Taken), met_condition(Step, Condition) ), Conditions),
    model_schema(Model, Schema),
    maplist(create_step(Schema, Row, Witnesses), Conditions, Steps).

push_step(Step, Steps, [Step|Steps]).

% Enumerates the conditions that the row meets in one step of route_row/5.
met_condition(met(Condition), Condition).
met_condition(matched(_, Conditions), Condition) :- member(Condition, Conditions).

% The Solutions of a boolean feature are its witness; any other attribute's begin with its value.
create_step(Schema, Row, Witnesses, Name-Outcome, step(BranchText, Solutions)) :-
    schema_attribute(Schema, Name, Attribute),
    condition_text(Attribute, Outcome, BranchText),
    cell_binding(Row, Attribute, Binding),
    (   memberchk(Name-Witness, Witnesses)
    ->  (   attribute_values(Attribute, [yes, no])
        ->  Solutions = Witness
        ;   Witness = [Inputs],
            Solutions = [[Binding|Inputs]]
        )
    ;   Solutions = [[Binding]]
    ).

%!  print_decision_path(+Model, +Path) is det.
print_decision_path(Model, path(_, Steps, End, Label)) :-
    model_schema(Model, Schema),
    schema_target(Schema, Target),
    condition_text(Target, equal(Label), Prediction),
    format("~s~n", [Prediction]),
    maplist(print_step, Steps),
    print_path_end(End).

print_step(step(BranchText, Solutions)) :-
    format("  ~s~n", [BranchText]),
    forall(( member(Bindings, Solutions), Bindings \== [] ),
           ( maplist(binding_text, Bindings, Texts),
             atomic_list_concat(Texts, ', ', Line),
             format("      ~w~n", [Line]) )).

binding_text(Name-ValueText, Text) :-
    display_text(Name, NameText),
    format(string(Text), "~s = ~s", [NameText, ValueText]).

print_path_end(missing(Name)) :-
    display_text(Name, NameText),
    format("  ~s is missing, so the branches below it vote~n", [NameText]).
print_path_end(reached(Correct, Total)) :-
    weight_text(Correct, CorrectText),
    count_text(Total, 'training row'-'training rows', TotalText),
    format("That was right for ~s of ~s.~n", [CorrectText, TotalText]).
