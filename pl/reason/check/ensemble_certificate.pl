:- module(pydt_ensemble_certificate, [has_certificate/3, preserves_class_order/4]).
:- set_module(base(pydt_prelude)).
:- use_module('../../model/model').
:- use_module('../boxes/box').
:- use_module('../comparison').
:- use_module('../ensembles/ensemble_guards').
:- use_module('../ensembles/ensemble_requirements').
:- use_module(leaf_pairs).

/** <module> Proving a statement about an ensemble from its guards and from each tree alone

These conditions are sufficient, not necessary, and take about linear time. Every ensemble that is
learned under a policy meets them. They are verified from the model itself, never from its metadata.

A region's statement holds if guards exclude its violations. A monotone statement holds if:

  - in no tree, a *key* decreases between two leaves. Keys are weighted sums of a leaf's points.
    Under softmax they keep the likelihood ratios of the classes monotone, and in a forest the
    cumulative probabilities;
  - the decision rule preserves that order;
  - a guard starts to apply only if it is a lower bound, and ceases only if it is an upper bound.
*/

%!  has_certificate(+Model, +Constraint, +Box) is semidet.
%   Model is an ensemble, and no input of Box violates Constraint. Failure proves nothing.
has_certificate(Model, Constraint, Box) :-
    model_has(Model, ensemble),
    (   constraint_comparison(Constraint, Model, Comparison)
    ->  Comparison = comparison(Name, Order, Quantity),
        Order \== any,
        model_combiner(Model, sum(_, _, Link)),
        list_key_weights(Quantity, Link, Model, Keys),
        model_guards(Model, Guards),
        forall(member(Guard, Guards), is_monotone_guard(Model, Comparison, Box, Guard)),
        maplist(point_weights(Link), Keys, PointKeys),
        Query = query(Name, Order, pydt_ensemble_certificate:compute_keys(PointKeys), 0),
        model_outlines(Model, Roots),
        \+ ( member(Root, Roots), find_decreasing_leaves(Root, Query, Box, _) )
    ;   \+ ( violating_target(Constraint, Target),
             avoid_excluding_guards(Model, Target, restrict_box, Box, _) )
    ).

:- public compute_keys/4.
compute_keys(Keys, leaf(_, _, Points, _), Values, Values) :-
    maplist(dot_product(Points), Keys, Values).

% Each key has a weight for each class. Fails if no keys suffice under Model's decision rule.
list_key_weights(number(Sign), _, _, [[Sign]]).
list_key_weights(probability(Index), Link, Model, Keys) :-
    model_classes(Model, Classes),
    nth0(Index, Classes, Class, Others),
    (   Link == identity
    ->  list_cumulative_keys(Classes, [[Class]], Keys)
    ;   maplist(create_difference(Classes, Class), Others, Keys)
    ).
list_key_weights(rank(Order), Link, Model, Keys) :-
    model_classes(Model, Classes),
    model_decision_rule(Model, Rule),
    preserves_class_order(Link, Classes, Rule, Order),
    has_exact_ties(Model),
    (   Link == identity
    ->  findall(Higher, ( append([_|_], Higher, Order), Higher \== [] ), Suffixes),
        list_cumulative_keys(Classes, Suffixes, Keys)
    ;   findall(Key,
                ( nextto(Lower, Higher, Order), create_difference(Classes, Higher, Lower, Key) ),
                Keys)
    ).

% The sum over each of the Subsets of Classes must not decrease, and the total must not change.
list_cumulative_keys(Classes, Subsets, [NegatedTotal|Keys]) :-
    maplist(create_indicator(Classes), [Classes|Subsets], Keys),
    findall(-1, member(_, Classes), NegatedTotal).

%!  preserves_class_order(+Link, +Classes:list, +DecisionRule, +Order:list) is semidet.
%   The label never moves back in Order, a permutation of Classes, while the keys do not decrease.
%   Read in Order, the score of a higher class less that of a lower one has factors that do not
%   decrease or, under softmax, that change sign once.
preserves_class_order(Link, Classes, Rule, Order) :-
    forall(( append(_, [Lower|HigherClasses], Order), member(Higher, HigherClasses) ),
           ( list_score_gap_factors(Classes, Rule, Higher-Lower, Factors),
             maplist(class_weight(Classes, Factors), Order, Ordered),
             are_monotone_factors(Link, Ordered) )).

% Factors that should be equal are sums of costs, and may differ by rounding.
relative_factor_error(1.0e-12).

are_monotone_factors(identity, Factors) =>
    relative_factor_error(Error),
    forall(nextto(Factor, Next, Factors), Factor - Next =< Error*abs(Factor)).
are_monotone_factors(_, Factors) =>
    \+ ( append(_, [Positive|Later], Factors), Positive > 0, member(Factor, Later), Factor < 0 ).

is_monotone_guard(Model, comparison(Name, Order, Quantity), Box, guard(Conditions, Effect, _)) :-
    keeps_keys_sufficient(Quantity, Model, Effect),
    include(subsumes_term(Name-_), Conditions, Own),
    pairs_values(Own, Outcomes),
    list_value_blocks(Name, Order, Outcomes, Box, Blocks),
    maplist(classify_block(Box, Own), Blocks, Statuses),
    (   nextto(outside, inside, Statuses) -> is_bound(lower, Quantity, Model, Effect) ; true ),
    (   nextto(inside, outside, Statuses) -> is_bound(upper, Quantity, Model, Effect) ; true ).

classify_block(Box, Conditions, Block, Status) :-
    (   foldl(restrict_box, Block, Box, BlockBox), foldl(restrict_box, Conditions, BlockBox, _)
    ->  Status = inside
    ;   Status = outside
    ).

% Renormalising a forest's probabilities can reverse their order, unless it leaves no choice.
keeps_keys_sufficient(Quantity, Model, forbid(Forbidden)),
        model_combiner(Model, sum(_, _, identity)) =>
    model_classes(Model, Classes),
    (   Quantity = probability(Index)
    ->  nth0(Index, Classes, Class, Others),
        once(( memberchk(Class, Forbidden)
             ; subset(Others, Forbidden)
             ; orient_median_order(Model, Order), last(Order, Class), is_prefix(Forbidden, Order)
             ))
    ;   Quantity = rank(Order),
        once(( subtract(Classes, Forbidden, [_]) ; orient_median_order(Model, Order) ))
    ).
keeps_keys_sufficient(_, _, _) =>
    true.

orient_median_order(Model, Order) :-
    model_median_order(Model, Stored),
    ( Order = Stored ; reverse(Stored, Order) ).

% Applying the Effect never decreases the Quantity (`lower`), or never increases it (`upper`).
is_bound(Side, number(Sign), _, clamp(Low, High)) =>
    (   memberchk(Side-Sign, [lower-1, upper-(-1)]) -> High == 1.0Inf ; Low == -1.0Inf ).
is_bound(Side, probability(Index), Model, forbid(Forbidden)) =>
    model_classes(Model, Classes),
    nth0(Index, Classes, Class),
    (   memberchk(Class, Forbidden) -> Side == upper ; Side == lower ).
is_bound(Side, rank(Order), _, forbid(Forbidden)) =>
    (   Side == lower -> Oriented = Order ; reverse(Order, Oriented) ),
    is_prefix(Forbidden, Oriented).

% Classes are the first of Order, in any sequence.
is_prefix(Classes, Order) :-
    subtract(Order, Classes, Others),
    once(append(_, Others, Order)).
