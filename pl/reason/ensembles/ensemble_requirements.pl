:- module(pydt_ensemble_requirements,
          [ target_requirements/4, decrease_requirements/4, compute_slack/3, has_exact_ties/1,
            point_weights/3, create_indicator/3, create_difference/4, list_score_gap_factors/4
          ]).
:- set_module(base(pydt_prelude)).
:- set_prolog_flag(optimise, true).
:- use_module('../../model/guard').
:- use_module('../../model/model').
:- use_module('../boxes/intervals', [is_finite/1]).
:- use_module('../votes/vote_tree', [tie_limits/2]).

/** <module> What the scores of an ensemble must meet to give a prediction

    requirement(Test, Bounds)

is a necessary condition, so a search prunes by it and confirms its results by prediction. Each of
the Bounds is an upper bound over a box on a sum of scores, with a weight for each class:

| max(Side, Weights) | the sum at the input Side, which is `first`, or `second` in a pair |
| decrease(Weights)  | the sum at the first input, less that at the second                |

A box may meet the requirement if compute_slack/3 of its Test on those bounds is not negative. An
Effect is that of the guards on the whole box (pl/model/guard.pl).
*/

% Larger exponents only saturate a probability, and would overflow a product.
max_exponent(300.0).

%!  target_requirements(+Model, +Target, +Input:pair, -Requirements:list) is det.
%   Input is Side-Effect, and gets a prediction in Target, which its Effect does not exclude.
target_requirements(_, range(Low, High), Side-Effect, Requirements) =>
    effect_range(Effect, Min-Max),
    (   Low > Min -> Requirements = [requirement(at_least(Low), [max(Side, [1])])|Tail]
    ;   Requirements = Tail
    ),
    (   High < Max -> Negated is -High, Tail = [requirement(at_least(Negated), [max(Side, [-1])])]
    ;   Tail = []
    ).
target_requirements(Model, class(Class), Side-Effect, Requirements) =>
    list_allowed_classes(Model, Effect, Allowed),
    selectchk(Class, Allowed, Others),
    maplist(create_lead_requirement(Model, Side-Effect, Class), Others, Requirements).

effect_range(none, -1.0Inf-1.0Inf).
effect_range(clamp(Low, High), Low-High).

list_allowed_classes(Model, Effect, Allowed) :-
    model_classes(Model, Classes),
    (   Effect = forbid(Forbidden) -> subtract(Classes, Forbidden, Allowed) ; Allowed = Classes ).

% As in majority_class/3, the label exceeds each earlier class, and may tie a later one.
create_lead_requirement(Model, Side-Effect, Class, Other, requirement(Test, Bounds)) :-
    model_classes(Model, Classes),
    model_decision_rule(Model, Rule),
    tie_limits([Model], limits(Epsilon, MaxTieGap)),
    (   append(_, [Other|Later], Classes), memberchk(Class, Later)
    ->  Margin = Epsilon
    ;   Margin is -MaxTieGap
    ),
    list_score_gap_factors(Classes, Rule, Class-Other, Factors),
    (   list_linear_weights(Model, Effect, Factors, Weights)
    ->  Test-Bounds = at_least(Margin)-[max(Side, Weights)]
    ;   is_softmax(Model), list_diagonal_factors(Classes, Rule, Diagonal)
    ->  compute_min_log_ratio(Classes, Diagonal, Class-Other, Margin, MinLogRatio),
        create_difference(Classes, Class, Other, Weights),
        Test-Bounds = at_least(MinLogRatio)-[max(Side, Weights)]
    ;   list_allowed_classes(Model, Effect, Allowed),
        maplist(shift_factor(Allowed, Margin), Classes, Factors, Shifted),
        (   is_softmax(Model)
        ->  pairs_keys_values(Pairs, Shifted, Classes),
            convlist(create_exponential_term(Classes, Side, Class), Pairs, Terms),
            pairs_keys_values(Terms, TermFactors, Bounds),
            Test = positive_exponential_sum(TermFactors)
        ;   Test-Bounds = at_least(0.0)-[max(Side, Shifted)]
        )
    ).

is_softmax(Model) :-
    \+ model_combiner(Model, sum(_, _, identity)).

% The sum of a forest's probabilities with these Factors is that of its scores with the Weights.
% Fails if the probabilities are not linear in the scores.
list_linear_weights(Model, Effect, Factors, Weights) :-
    \+ is_softmax(Model),
    create_adjustment(Model, Effect, Adjustment),
    (   Adjustment = transfer(Sources)
    ->  pairs_keys_values(Pairs, Sources, Factors),
        findall(Factor,
                ( nth1(Index, Factors, _), member(Indices-Factor, Pairs),
                  memberchk(Index, Indices) ),
                Weights)
    ;   Adjustment == none,
        Weights = Factors
    ).

% The allowed probabilities sum to 1, so Margin can be taken from each of their factors.
shift_factor(Allowed, Margin, Class, Factor, Shifted) :-
    (   memberchk(Class, Allowed) -> Shifted is Factor - Margin ; Shifted = 0 ).

% The term is Factor times the odds of Class to Pivot. A negative one needs a lower bound on those.
create_exponential_term(Classes, Side, Pivot, Factor-Class, Factor-max(Side, Weights)) :-
    (   Factor > 0
    ->  create_difference(Classes, Class, Pivot, Weights)
    ;   Factor < 0,
        create_difference(Classes, Pivot, Class, Weights)
    ).

% Each class's score is its own probability times its element of Diagonal.
list_diagonal_factors(Classes, Rule, Diagonal) :-
    (   decision_coefficients(Rule, Coefficients)
    ->  foldl(get_diagonal_factor, Coefficients, Diagonal, 0, _)
    ;   findall(1, member(_, Classes), Diagonal)
    ).

get_diagonal_factor([Index-Factor], Factor, Index, Next) :-
    Factor > 0,
    Next is Index + 1.

% The label's probability is at least about 1/ClassCount, which bounds a tie as a ratio.
compute_min_log_ratio(Classes, Diagonal, Class-Other, Margin, MinLogRatio) :-
    maplist(class_weight(Classes, Diagonal), [Class, Other], [Factor, OtherFactor]),
    length(Classes, ClassCount),
    min_list(Diagonal, MinFactor),
    (   Margin > 0 -> Offset is Margin/Factor ; Offset is 2*ClassCount*Margin/MinFactor ),
    MinLogRatio is log(OtherFactor/Factor) + Offset.

%!  has_exact_ties(+Model) is semidet.
%   No label of the ensemble Model depends on the tie tolerance in a way that its scores do not
%   order. With three classes, a lead can shrink into a tie because the third class grows.
has_exact_ties(Model) :-
    model_classes(Model, Classes),
    length(Classes, ClassCount),
    model_combiner(Model, sum(_, Divisor, _)),
    tie_tolerance(Tolerance),
    (   ClassCount =< 2
    ->  true
    ;   model_decision_rule(Model, most_probable)
    ->  2*ClassCount*Tolerance*Divisor < 1      % so a lead of one point is not a tie
    ;   once(( is_softmax(Model) ; model_median_order(Model, _) ))   % whose factors are scaled up
    ).

%!  decrease_requirements(+Model, +Decrease, +Effects:pair, -Requirements:list) is nondet.
%   A pair of inputs with the Effects meets some solution if it has the Decrease, which is
%   classes(FirstClass, SecondClass), or a probability/1 or number/1 of comparison.pl.
decrease_requirements(Model, classes(First, Second), FirstEffect-SecondEffect, Requirements) :-
    target_requirements(Model, class(First), first-FirstEffect, FirstRequirements),
    target_requirements(Model, class(Second), second-SecondEffect, SecondRequirements),
    (   FirstEffect \== SecondEffect
    ->  Decreases = []
    ;   has_exact_ties(Model),
        list_preference_weights(Model, FirstEffect, First-Second, Weights)
    ->  create_decrease_requirement(Weights, Decrease),
        Decreases = [Decrease]
    ;   require_any_change(Model, Decreases)
    ),
    append([Decreases, FirstRequirements, SecondRequirements], Requirements).
decrease_requirements(Model, probability(Index), FirstEffect-SecondEffect, Requirements) :-
    model_classes(Model, Classes),
    nth0(Index, Classes, Class),
    maplist(list_allowed_classes(Model), [FirstEffect, SecondEffect], [First, Second]),
    memberchk(Class, First),
    Second \== [Class],
    create_indicator(Classes, [Class], Indicator),
    (   is_softmax(Model), selectchk(Class, Second, Others), subset(Second, First)
    ->  create_odds_requirement(Classes, Class, Others, Requirement),
        Requirements = [Requirement]
    ;   FirstEffect \== SecondEffect
    ->  Requirements = []
    ;   list_linear_weights(Model, FirstEffect, Indicator, Weights)
    ->  create_decrease_requirement(Weights, Requirement),
        Requirements = [Requirement]
    ;   require_any_change(Model, Requirements)
    ).
decrease_requirements(_, number(Sign), FirstEffect-SecondEffect, Requirements) :-
    maplist(effect_range, [FirstEffect, SecondEffect], Ranges),
    maplist(orient_range(Sign), Ranges, [FirstLow-FirstHigh, SecondLow-SecondHigh]),
    Negated is -Sign,
    (   FirstHigh > SecondLow,
        create_decrease_requirement([Sign], Decrease),
        Requirements = [Decrease|Limits],
        Conditions = [above(first, SecondLow), below(second, FirstHigh)]
    ;   Requirements = Limits,
        (   FirstLow > SecondHigh
        ->  Conditions = []
        ;   FirstLow > SecondLow, Conditions = [below(second, FirstLow)]
        ;   FirstHigh > SecondHigh, Conditions = [above(first, SecondHigh)]
        )
    ),
    convlist(create_limit_requirement(Sign-Negated), Conditions, Limits).

orient_range(1, Range, Range).
orient_range(-1, Low-High, NegatedHigh-NegatedLow) :-
    NegatedHigh is -High,
    NegatedLow is -Low.

create_limit_requirement(Sign-_, above(Side, Limit),
                         requirement(above(Limit), [max(Side, [Sign])])) :-
    is_finite(Limit).
create_limit_requirement(_-Sign, below(Side, Limit),
                         requirement(above(Negated), [max(Side, [Sign])])) :-
    is_finite(Limit),
    Negated is -Limit.

create_decrease_requirement(Weights, requirement(above(0.0), [decrease(Weights)])).

% Only the sum of the scores with these Weights decides between the two classes.
list_preference_weights(Model, Effect, First-Second, Weights) :-
    model_classes(Model, Classes),
    model_decision_rule(Model, Rule),
    (   is_softmax(Model)
    ->  once(( Classes = [_, _] ; list_diagonal_factors(Classes, Rule, _) )),
        create_difference(Classes, First, Second, Weights)
    ;   list_score_gap_factors(Classes, Rule, First-Second, Factors),
        list_linear_weights(Model, Effect, Factors, Weights)
    ).

% Each solution requires one score to move in one direction.
require_any_change(Model, [Requirement]) :-
    model_classes(Model, Classes),
    member(Class, Classes),
    member(Higher-Lower, [[Class]-[], []-[Class]]),
    subtract_indicators(Classes, Higher, Lower, Weights),
    create_decrease_requirement(Weights, Requirement).

% Under softmax, the probability of Class decreases if the sum of the odds of the Others increases.
create_odds_requirement(Classes, Class, Others, Requirement) :-
    (   Others = [Only]
    ->  create_difference(Classes, Class, Only, Weights),
        create_decrease_requirement(Weights, Requirement)
    ;   foldl(add_odds_bounds(Classes, Class), Others, Bounds, []),
        Requirement = requirement(odds_increase, Bounds)
    ).

add_odds_bounds(Classes, Class, Other) -->
    { create_difference(Classes, Class, Other, Lead),
      create_difference(Classes, Other, Class, LogOdds) },
    [decrease(Lead), max(first, LogOdds), max(first, Lead)].

%!  compute_slack(+Test, +Values:list(float), -Slack:float) is det.
%   Values are those of the Bounds of a requirement. Slack is negative if they refute its Test.
compute_slack(at_least(Limit), [Value], Slack) :-
    (   Value >= Limit -> Slack is Value - Limit ; Slack = -1.0 ).
compute_slack(above(Limit), [Value], Slack) :-
    (   Value > Limit -> Slack is Value - Limit ; Slack = -1.0 ).
compute_slack(positive_exponential_sum(Factors), Values, Slack) :-
    maplist(compute_exponent, Factors, Values, Exponents),
    max_list([0.0|Exponents], Max),
    foldl(add_exponential_term(Max), Factors, Exponents, 0.0, Slack).
compute_slack(odds_increase, Values, Slack) :-
    tie_limits([], limits(Epsilon, _)),
    sum_odds_increases(Values, 0.0, Increase),
    Slack is Increase - Epsilon/2.

compute_exponent(Factor, Value, Exponent) :-
    Exponent is sign(Factor)*Value.

add_exponential_term(Max, Factor, Exponent, Sum0, Sum) :-
    compute_exponential(Exponent - Max, Odds),
    Sum is Sum0 + Factor*Odds.

sum_odds_increases([], Sum, Sum).
sum_odds_increases([Change, MaxLogOdds, MaxLead|Values], Sum0, Sum) :-
    (   Change > 0 -> LogOdds = MaxLogOdds ; LogOdds is -MaxLead ),
    compute_exponential(LogOdds, Odds),
    compute_exponential(Change, Ratio),
    Sum1 is Sum0 + Odds*(Ratio - 1),
    sum_odds_increases(Values, Sum1, Sum).

compute_exponential(Exponent, Power) :-
    max_exponent(Max),
    Power is exp(max(-Max, min(Max, Exponent))).

%!  list_score_gap_factors(+Classes:list, +DecisionRule, +Pair:pair, -Factors:list) is det.
%   Pair is Class-Other. The score of Class less that of Other has these Factors of the
%   probabilities of the Classes.
list_score_gap_factors(Classes, Rule, Class-Other, Factors) :-
    (   decision_coefficients(Rule, Coefficients)
    ->  maplist(class_weight(Classes, Coefficients), [Class, Other], [Terms, OtherTerms]),
        findall(Factor,
                ( nth0(Index, Classes, _),
                  maplist(get_factor(Index), [Terms, OtherTerms], [Own, Subtracted]),
                  Factor is Own - Subtracted ),
                Factors)
    ;   create_difference(Classes, Class, Other, Factors)
    ).

get_factor(Index, Terms, Factor) :-
    (   memberchk(Index-Found, Terms) -> Factor = Found ; Factor = 0 ).

%!  create_indicator(+Classes:list, +Subset:list, -Weights:list(integer)) is det.
%   Weights has 1 for each of the Classes that is in Subset, and 0 for the others.
create_indicator(Classes, Subset, Weights) :-
    subtract_indicators(Classes, Subset, [], Weights).

%!  create_difference(+Classes:list, +Added, +Subtracted, -Weights:list(integer)) is det.
%   Weights give the score of the class Added less that of the class Subtracted.
create_difference(Classes, Added, Subtracted, Weights) :-
    subtract_indicators(Classes, [Added], [Subtracted], Weights).

subtract_indicators(Classes, Added, Subtracted, Weights) :-
    findall(Weight,
            ( member(Class, Classes),
              ( memberchk(Class, Added) -> Positive = 1 ; Positive = 0 ),
              ( memberchk(Class, Subtracted) -> Weight is Positive - 1 ; Weight = Positive ) ),
            Weights).

%!  point_weights(+Link, +Weights:list, -PointWeights:list) is det.
%   PointWeights are the Weights of the scores that leaves store: not the first, if that is 0.
point_weights(logistic, [_|Tail], PointWeights) => PointWeights = Tail.
point_weights(_, Weights, PointWeights) => PointWeights = Weights.
