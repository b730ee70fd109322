:- module(pydt_rule_regions, [match_rule_box/5, holds_in_whole_box/3, avoid_rules/3, covers_box/3]).
:- set_module(base(pydt_prelude)).
:- set_prolog_flag(optimise, true).

/** <module> Routing a box of inputs through a rule list

A rule decides the part of its box that no earlier rule matches. The list is expanded into a tree as
the box is restricted, so only the part that a query needs is built. An earlier rule that may match
some inputs of the box is kept with the Count conditions that can still fail:

    earlier(Count, Label, Conditions, Restrict)
*/

:- meta_predicate
    holds_in_whole_box(3, +, +),
    covers_box(+, 3, +).

%!  match_rule_box(+Rules:list, +Labels:list, +Restrict:callable, +State:pair, -Match) is nondet.
%   State is Box0-EarlierRules. Match is as in candidate_box/5.
match_rule_box([Conditions-leaf(Label, _, _, _)|Rules], Labels, Restrict, Box0-Earlier, Match) :-
    (   foldl(Restrict, Conditions, Box0, Box)
    ->  (   memberchk(Label, Labels),
            Match = match(Label, Box, Earlier)
        ;   create_earlier_rule(Label, Conditions, Restrict, Box0, Rule),
            match_rule_box(Rules, Labels, Restrict, Box0-[Rule|Earlier], Match)
        )
    ;   match_rule_box(Rules, Labels, Restrict, Box0-Earlier, Match)
    ).

% Fails if the rule matches every input of Box.
create_earlier_rule(Label, Conditions, Restrict, Box, earlier(Count, Label, Uncertain, Restrict)) :-
    exclude(holds_in_whole_box(Restrict, Box), Conditions, Uncertain),
    length(Uncertain, Count),
    Count > 0.

%!  holds_in_whole_box(:Restrict, +Box, +Condition:pair) is semidet.
holds_in_whole_box(Restrict, Box, Name-Outcome) :-
    \+ call(Restrict, Name-not(Outcome), Box, _).

%!  avoid_rules(+EarlierRules:list, +Box0, -Box) is nondet.
%   The solutions partition the inputs of Box0 that none of the EarlierRules matches. The rule with
%   the fewest conditions that can fail goes first, so that an empty box is found early.
avoid_rules(Rules, Box0, Box) :-
    foldl(add_overlapping_rule(Box0), Rules, Overlapping, []),
    (   sort(1, @=<, Overlapping, [earlier(_, _, Conditions, Restrict)|Others])
    ->  negate_conjunction(Conditions, Restrict, Box0, Box1),
        avoid_rules(Others, Box1, Box)
    ;   Box = Box0
    ).

%!  covers_box(+ConditionLists:list, :Restrict, +Box) is semidet.
%   Each input of Box meets one of the ConditionLists. Only unit propagation shows that, and no
%   search, so the test takes polynomial time but may fail although they cover Box.
covers_box(ConditionLists, Restrict, Box) :-
    \+ propagate_unit_rules(ConditionLists, Restrict, Box).

% Excludes from Box0 the inputs of each rule with one condition that can fail. Fails if none remain.
propagate_unit_rules(ConditionLists, Restrict, Box0) :-
    foldl(propagate_rule(Restrict), ConditionLists, Remaining-Box0, []-Box),
    (   Box == Box0 -> true ; propagate_unit_rules(Remaining, Restrict, Box) ).

% Two conditions that can fail show that the rule is no unit, so those after them are not tested.
propagate_rule(Restrict, Conditions0, Remaining-Box0, Tail-Box) :-
    drop_implied_prefix(Conditions0, Restrict, Box0, [Name-Outcome|Conditions1]),
    drop_implied_prefix(Conditions1, Restrict, Box0, Conditions),
    (   Conditions == []
    ->  Remaining = Tail,
        call(Restrict, Name-not(Outcome), Box0, Box)
    ;   Remaining = [[Name-Outcome|Conditions]|Tail],
        Box = Box0
    ).

drop_implied_prefix(Conditions0, Restrict, Box, Conditions) :-
    (   Conditions0 = [First|Others], holds_in_whole_box(Restrict, Box, First)
    ->  drop_implied_prefix(Others, Restrict, Box, Conditions)
    ;   Conditions = Conditions0
    ).

add_overlapping_rule(Box, earlier(_, Label, Conditions, Restrict), Rules, Tail) :-
    (   \+ foldl(Restrict, Conditions, Box, _)
    ->  Rules = Tail
    ;   create_earlier_rule(Label, Conditions, Restrict, Box, Rule),
        Rules = [Rule|Tail]
    ).

% Each solution is the part of Box0 in which one condition is the first that fails.
negate_conjunction([Name-Outcome|Conditions], Restrict, Box0, Box) :-
    (   call(Restrict, Name-not(Outcome), Box0, Box)
    ;   Conditions \== [],
        call(Restrict, Name-Outcome, Box0, Box1),
        negate_conjunction(Conditions, Restrict, Box1, Box)
    ).
