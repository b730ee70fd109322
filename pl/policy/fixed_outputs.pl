:- module(pydt_fixed_outputs,
          [create_estimator/3, fix_outputs/3, decide_output/3, project_output/4]).
:- set_module(base(pydt_prelude)).
:- set_prolog_flag(optimise, true).
:- use_module('../data/schema').
:- use_module('../model/costs').
:- use_module('../model/distribution').
:- use_module('../model/estimation').
:- use_module('../model/node').
:- use_module('../tree/options').

/** <module> The outputs that a policy adjusts: estimating them, and changing their labels

A *fixed leaf* is leaf(fixed(Output, Numbers), Statistics), as in pl/model/node.pl. An Estimator is
as in pl/model/estimation.pl.
*/

label_margin(1.0e-4).           % by how much a projected label's score leads the others

%!  create_estimator(+Schema, +Settings:dict, -Estimator) is det.
%   Estimator has the smoothing and the decision rule of a model that is learned with Settings.
create_estimator(Schema, Settings, Estimator) :-
    (   schema_task(Schema, regression)
    ->  Estimator = given
    ;   settings_estimation(Schema, Settings, [smoothing(Smoothing), costs(Costs)]),
        schema_classes(Schema, Classes),
        create_decision_rule(Classes, Costs, Rule),
        Estimator = estimator(Classes, Smoothing, Rule, derived)
    ).

%!  fix_outputs(+Estimator, +CountTree, -FixedTree) is det.
%   Each leaf of FixedTree has the output that its training rows give it, or any equation of its
%   own. A leaf without rows has that of its nearest ancestor with rows.
fix_outputs(Estimator, Tree0, Tree) :-
    create_root_prior(Estimator, Prior),
    fix_subtree(Tree0, Estimator, Prior, Tree).

fix_subtree(leaf(Prediction, Statistics), Estimator, Prior, leaf(fixed(Output, []), Statistics)) :-
    (   Estimator = estimator(Classes, _, _, _)
    ->  estimate_output(Classes, Statistics, Prior, Output)
    ;   Prediction = linear(_, _, _)
    ->  Output = Prediction
    ;   statistics_mean(Statistics, Mean),
        Output = [Mean]
    ).
fix_subtree(node(Name, Statistics, Branches0), Estimator, Prior0,
            node(Name, Statistics, Branches)) :-
    (   Estimator \== given, statistics_weight(Statistics, Weight), Weight > 0
    ->  extend_prior(Statistics, Estimator, Prior0, Prior)
    ;   Prior = Prior0
    ),
    maplist(fix_branch(Estimator, Prior), Branches0, Branches).

fix_branch(Estimator, Prior, Outcome-Tree0, Outcome-Tree) :-
    fix_subtree(Tree0, Estimator, Prior, Tree).

%!  decide_output(+Estimator, +Output:list(float), -Label) is det.
%   Label is the class or the number that the model predicts for Output.
decide_output(given, [Value], Value).
decide_output(estimator(Classes, _, Rule, _), Output, Label) :-
    apply_decision_rule(Rule, Classes, Output, Label).

%!  project_output(+Estimator, +Label, +Output0:list(float), -Output:list(float)) is semidet.
%   Output is Output0 moved toward certainty of Label, just far enough to be decided as Label. Fails
%   if that is impossible, which takes a cost of 0.
project_output(Estimator, Label, Output0, Output) :-
    (   decide_output(Estimator, Output0, Label)
    ->  Output = Output0
    ;   Estimator = estimator(Classes, _, Rule, _),
        findall(Probability,
                ( member(Class, Classes),
                  ( Class == Label -> Probability = 1.0 ; Probability = 0.0 ) ),
                Certain),
        maplist(list_score_leads(Rule, Classes, Label), [Output0, Certain], [Leads, FinalLeads]),
        foldl(raise_fraction, Leads, FinalLeads, 0.0, Fraction),
        maplist(interpolate_number(Fraction), Output0, Certain, Output),
        decide_output(Estimator, Output, Label)
    ).

% Leads has the score of Label less that of each class.
list_score_leads(Rule, Classes, Label, Output, Leads) :-
    decision_scores(Rule, Output, Scores),
    class_weight(Classes, Scores, Label, Own),
    findall(Lead, ( member(Score, Scores), Lead is Own - Score ), Leads).

% Scores are linear, so a lead reaches the margin at a fraction of the way to its FinalLead.
raise_fraction(Lead, FinalLead, Fraction0, Fraction) :-
    (   FinalLead > Lead
    ->  label_margin(Margin),
        Fraction is min(1.0, max(Fraction0, (Margin - Lead)/(FinalLead - Lead)))
    ;   Fraction = Fraction0
    ).

interpolate_number(Fraction, Start, End, Number) :-
    Number is Start + Fraction*(End - Start).
