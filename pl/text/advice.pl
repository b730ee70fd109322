:- module(pydt_advice, [model_advice/3, imbalance_advice/6, constant_model_advice/5]).
:- set_module(base(pydt_prelude)).
:- use_module('../util/text_format').
:- use_module('../data/schema').
:- use_module('../model/condition_text').
:- use_module('../model/model').
:- use_module('../model/training_record').
:- use_module('../tree/recorded_options').
:- use_module(leaf_text).
:- use_module(option_text).
:- autoload(compliance_text, [describe_total_widening/2]).
:- autoload('../model/costs', [misclassification_cost/4, resolve_class/4, resolve_costs/3]).

/** <module> Why a model is weak, and which option would help

A *note* is a list of lines: a finding, and then a remedy if there is one. A remedy never has an
option that is already in use, or one that the learner would reject. A list of Options also has
`relational` if the data is. Options are written in the Syntax of an interface: see option_text.pl.
*/

min_majority_rate(0.7).         % from this fraction of one class, the classes count as imbalanced
min_minority_weight(20).        % of the second class; fewer rows support no ranking or costs
min_error_reduction(0.2).       % removing fewer of the baseline's errors is barely beating it
min_error_rate(0.01).           % a model with fewer training errors has nothing to gain
min_cost_margin(5).             % costs that favour one label by this factor explain a single leaf

%!  model_advice(+Syntax, +Model, -Notes:list(string)) is det.
%   Notes are about Model's training, each with its lines joined by newlines.
model_advice(Syntax, Model, Notes) :-
    model_schema(Model, Schema),
    schema_target(Schema, Target),
    valid_model_options(Model, Given),
    (   \+ model_has(Model, flat) -> Options = [relational|Given]
    ;   model_policy(Model, Terms) -> Options = [policy(Terms)|Given]
    ;   Options = Given
    ),
    findall(Note,
            (   (   describe_weak_fit(Syntax, Model, Target, Options, Lines)
                ;   describe_informative_missing(Syntax, Model, Target, Options, Lines)
                ;   memberchk(policy(_), Options), describe_total_widening(Model, Lines)
                ),
                atomic_list_concat(Lines, '\n', Joined),
                atom_string(Joined, Note)
            ),
            Notes).

describe_weak_fit(_, Model, _, Options, [Finding, Remedy]) :-
    \+ ( model_has(Model, classes), model_has(Model, single_component) ),
    \+ model_condition(Model, _, _),
    \+ asks_for_one_leaf(Options),
    (   memberchk(policy(_), Options)
    ->  Cause = "no split that the policy allows",
        Remedy = "Compare its score without the policy, and check each direction."
    ;   Cause = "no split",
        Remedy = "The features may have no information about the target, or the rows may be too \c
                  few."
    ),
    format(string(Finding),
           "The model gives every row the same prediction: ~s helped enough to be kept.", [Cause]).
describe_weak_fit(Syntax, Model, Target, Options, Lines) :-
    model_has(Model, classes),
    model_has(Model, single_component),
    model_class_weights(Model, Weights),
    (   model_condition(Model, _, _)
    ->  find_imbalance(Target, Weights, Options, _),        % first, since it visits no leaf
        model_training_weights(Model, Correct, Total),
        Accuracy is Correct/Total,
        imbalance_advice(Syntax, Target, Weights, Accuracy, Options, Lines)
    ;   constant_model_advice(Syntax, Target, Weights, Options, Lines)
    ).

%!  imbalance_advice(+Syntax, +Target, +ClassWeights:list(number), +Accuracy:number,
%!                   +Options:list, -Lines:list(string)) is semidet.
%   The classes are imbalanced, and a model that was learned with Options barely beats the Accuracy
%   of predicting the majority class. Fails if the Options already optimise something else.
imbalance_advice(Syntax, Target, Weights, Accuracy, Options, [Finding, Remedy]) :-
    \+ has_other_objective(Options),
    find_imbalance(Target, Weights, Options, imbalance(Majority, Rate, Minority, Ratio)),
    min_error_reduction(MinReduction),
    Accuracy - Rate < MinReduction*(1 - Rate),
    \+ ( memberchk(policy(_), Options), Accuracy < Rate ),      % the policy may be the cause
    display_value(Target, Majority, Label),
    maplist(probability_text, [Rate, Accuracy], [RatePercent, Percent]),
    format(string(Finding),
           "The classes are imbalanced: always predicting ~s is ~s accurate, and this model ~s.",
           [Label, RatePercent, Percent]),
    format_imbalance_remedy(Syntax, Target, Minority-Ratio, Options, Remedy).

has_other_objective(Options) :-
    (   memberchk(cost([_|_]), Options)
    ->  true
    ;   memberchk(metric(Metric), Options), Metric \== accuracy
    ).

% The Majority class has this Rate in Weights, and Ratio times the weight of the Minority.
% Fails for the textbook algorithms, whose users want the textbook's tree.
find_imbalance(Target, Weights, Options, imbalance(Majority, Rate, Minority, Ratio)) :-
    \+ ( memberchk(algorithm(Algorithm), Options), memberchk(Algorithm, [id3, dtlearn]) ),
    select_classes(Target, Weights, Options, MajorityWeight-Majority, MinorityWeight-Minority),
    min_minority_weight(MinWeight),
    MinorityWeight >= MinWeight,
    sum_list(Weights, Total),
    Rate is MajorityWeight/Total,
    min_majority_rate(MinRate),
    Rate >= MinRate,
    Ratio is round(MajorityWeight/MinorityWeight).

% Each is Weight-Class. Minority is the `positive` class if that is not the Majority, and otherwise
% the second largest.
select_classes(Target, Weights, Options, Majority, Minority) :-
    attribute_values(Target, Classes),
    pairs_keys_values(Pairs, Weights, Classes),
    sort(1, @>=, Pairs, [Majority, Second|Others]),
    (   memberchk(positive(Term), Options),
        resolve_class(Target, positive, Term, Class),
        memberchk(Weight-Class, Others)
    ->  Minority = Weight-Class
    ;   Minority = Second
    ).

format_imbalance_remedy(Syntax, Target, Minority-Ratio, Options, Text) :-
    display_value(Target, Minority, Label),
    class_cost_text(Syntax, Target, Minority-Ratio, Option),
    format(string(CostRemedy), "~s to predict ~s more often", [Option, Label]),
    format_with_ranking_remedy(Syntax, [CostRemedy], Options, Text).

% Text offers the Remedies, and then tuning for AUC if the Options allow it. Fails without either.
format_with_ranking_remedy(Syntax, Remedies, Options, Text) :-
    findall(Remedy,
            (   member(Remedy, Remedies)
            ;   can_tune_for_ranking(Options),
                format_unused_options(Syntax, [auto(true), metric(auc)], Options, Option),
                string_concat(Option, " to rank the rows", Remedy)
            ),
            [First|Others]),
    atomic_list_concat([First|Others], ', or ', Joined),
    format(string(Text), "Use ~w.", [Joined]).

can_tune_for_ranking(Options) :-
    \+ memberchk(rules(true), Options),
    \+ ( memberchk(algorithm(Algorithm), Options), memberchk(Algorithm, [forest, boosting]) ),
    \+ memberchk(relational, Options),
    \+ has_probability_metric(Options).

% Text has those of the Suggested options that are not among the Options. Fails if all are.
format_unused_options(Syntax, Suggested, Options, Text) :-
    subtract(Suggested, Options, [First|Others]),
    options_text(Syntax, [First|Others], Text).

%!  constant_model_advice(+Syntax, +Target, +ClassWeights:list(number), +Options:list,
%!                        -Lines:list(string)) is semidet.
%   Lines say why learning with Options gave a model with no test. Fails if training had one class,
%   or if the Options ask for a single leaf.
constant_model_advice(Syntax, Target, Weights, Options, [Finding|Remedies]) :-
    include(<(0), Weights, [_, _|_]),
    \+ asks_for_one_leaf(Options),
    describe_constant_model_cause(Target, Weights, Options, Cause, CauseText),
    (   memberchk(rules(true), Options)
    ->  Subject = "The list has only its default rule"
    ;   Subject = "The tree is a single leaf"
    ),
    format(string(Finding), "~s: ~s.", [Subject, CauseText]),
    (   Cause \== limit,
        format_constant_model_remedy(Cause, Syntax, Target-Weights, Options, Lines)
    ->  Remedies = Lines
    ;   Remedies = []
    ).

asks_for_one_leaf(Options) :-
    once(( memberchk(max_depth(0), Options) ; memberchk(max_leaves(1), Options) )).

% Cause is `costs`, or one of constant_model_cause/5.
describe_constant_model_cause(Target, Weights, Options, Cause, Text) :-
    sum_list(Weights, Total),
    once(constant_model_cause(Options, Total, LearnerCause, Format, Arguments)),
    (   LearnerCause \== limit,
        \+ has_probability_metric(Options),
        find_label_forced_by_costs(Target, Weights, Options, Class)
    ->  Cause = costs,
        display_value(Target, Class, Label),
        format(string(Text), "at this cost ratio, predicting ~s for every row costs least", [Label])
    ;   Cause = LearnerCause,
        format(string(Text), Format, Arguments)
    ).

% Always predicting Class costs far less than always predicting any other class, and its margin is
% at least twice what the class Weights give without costs.
find_label_forced_by_costs(Target, Weights, Options, Class) :-
    memberchk(cost([Entry|Entries]), Options),
    resolve_costs(Target, [Entry|Entries], Costs),
    attribute_values(Target, Classes),
    map_list_to_pairs(compute_label_cost(Classes-Weights, Costs), Classes, Pairs),
    keysort(Pairs, [Cost-Class, NextCost-NextClass|_]),
    min_cost_margin(MinMargin),
    NextCost >= MinMargin*Cost,
    maplist(compute_label_cost(Classes-Weights, []), [Class, NextClass], [Errors, NextErrors]),
    NextCost*Errors >= 2*Cost*NextErrors.

compute_label_cost(Classes-Weights, Costs, Label, Cost) :-
    pairs_keys_values(Pairs, Classes, Weights),
    aggregate_all(sum(Weight*ErrorCost),
                  ( member(Class-Weight, Pairs),
                    misclassification_cost(Costs, Class, Label, ErrorCost) ),
                  Cost).

% Enumerates the possible causes, the most certain first: a `limit` that the data or the user set,
% `selection` among models, or pruning(OptionsThatDisableIt). Total is the training weight.
constant_model_cause(Options, Total, limit, "its ~s rows are too few for a ~w of ~w",
                     [Rows, Name, Limit]) :-
    (   memberchk(min_leaf(Limit), Options), 2*Limit > Total, Name = "minimum leaf size"
    ;   memberchk(min_split(Limit), Options), Limit > Total, Name = "minimum split size"
    ),
    weight_text(Total, Rows).
constant_model_cause(Options, _, limit, "no test that the policy allows was worth keeping", []) :-
    memberchk(policy(_), Options).
constant_model_cause(Options, _, selection, "no rule reduced the errors enough", []) :-
    memberchk(rules(true), Options).
constant_model_cause(Options, _, selection, "no larger tree did better in cross-validation", []) :-
    memberchk(auto(true), Options).
constant_model_cause(Options, _, limit,
                     "no subtree reduced the impurity by more than ~w for each added leaf",
                     [Alpha]) :-
    memberchk(ccp_alpha(Alpha), Options), Alpha > 0.
constant_model_cause(Options, _, pruning([prune(false)]),
                     "no split gained enough information to be kept", []) :-
    memberchk(algorithm(cart), Options),
    \+ memberchk(prune(false), Options),
    \+ memberchk(ccp_alpha(_), Options).
constant_model_cause(Options, _, pruning([prune(false), collapse(false)]),
                     "no split reduced the ~w enough to be kept", [Loss]) :-
    \+ ( memberchk(algorithm(Algorithm), Options), Algorithm \== c45 ),
    \+ subset([prune(false), collapse(false)], Options),
    \+ memberchk(ccp_alpha(_), Options),
    (   memberchk(cost([_|_]), Options) -> Loss = cost ; Loss = errors ).
constant_model_cause(_, _, limit, "no allowed split separates the classes", []).

format_constant_model_remedy(costs, Syntax, _, Options, Lines) =>
    format_with_ranking_remedy(Syntax, ["a lower cost ratio"], Options, Remedy),
    Lines = [Remedy].
format_constant_model_remedy(_, Syntax, Target-Weights, Options, Lines),
        \+ has_other_objective(Options),
        find_imbalance(Target, Weights, Options, imbalance(Majority, Rate, Minority, Ratio)) =>
    display_value(Target, Majority, Label),
    probability_text(Rate, Percent),
    format(string(Finding), "The classes are imbalanced: ~s of the rows are ~s.", [Percent, Label]),
    format_imbalance_remedy(Syntax, Target, Minority-Ratio, Options, Remedy),
    Lines = [Finding, Remedy].
format_constant_model_remedy(pruning(Suggested), Syntax, _, Options, Lines) =>
    format_unused_options(Syntax, Suggested, Options, Text),
    format(string(Remedy), "Use ~s to keep every split that gains information.", [Text]),
    Lines = [Remedy].
format_constant_model_remedy(selection, Syntax, Target-Weights, Options, Lines) =>
    select_classes(Target, Weights, Options, _, Weight-Class),
    (   min_minority_weight(MinWeight), Weight < MinWeight
    ->  count_text(Weight, row-rows, Rows),
        display_value(Target, Class, Label),
        format(string(Line), "The class ~s has only ~s, so more data may help.", [Label, Rows])
    ;   format_with_ranking_remedy(Syntax, [], Options, Remedy)
    ->  Line = Remedy
    ;   Line = "The features may have no information about the target."
    ),
    Lines = [Line].

% The fact is from missingness.pl. It is checked, since it may have been read from a file.
describe_informative_missing(Syntax, Model, Target, Options, [Finding, Remedy]) :-
    model_metadata(Model, Metadata),
    memberchk(informative_missing(Name, Class, MissingRate, KnownRate), Metadata),
    model_has(Model, classes),
    model_has(Model, single_component),
    model_training_weights(Model, Correct, Total),
    min_error_rate(MinErrorRate),
    Total - Correct > MinErrorRate*Total,
    atomic(Name),
    attribute_values(Target, Classes), memberchk(Class, Classes),
    maplist(is_of_type(between(0.0, 1.0)), [MissingRate, KnownRate]),
    attribute_name(Target, TargetName),
    maplist(display_text, [TargetName, Name], [TargetText, NameText]),
    display_value(Target, Class, Label),
    maplist(probability_text, [MissingRate, KnownRate], [MissingPercent, KnownPercent]),
    format(string(Finding), "~s is ~s in ~s of the rows where ~s is missing, and ~s of the others.",
           [TargetText, Label, MissingPercent, NameText, KnownPercent]),
    format_unused_options(Syntax, [missing(branch)], Options, Text),
    format(string(Remedy), "Use ~s to learn from that.", [Text]).
