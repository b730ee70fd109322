:- module(pydt_diagram_edges,
          [group_branches/4, edge_text/3, rule_edge_text/4, bin_edge_text/4]).
:- set_module(base(pydt_prelude)).
:- use_module('../util/text_format').
:- use_module('../data/schema').
:- use_module('../model/condition_text').
:- use_module('../model/model').

/** <module> The edges of a diagram: which branches share one, and its text */

max_listed_values(6).
max_separate_branches(6).

%!  group_branches(+Attribute, +Strategy, +Branches:list(pair), -Groups:list(list)) is det.
%   Groups partitions Branches, each Branch-Data, in the order of each group's first. In a split
%   with many branches, those to leaves of one label share a group. Strategy is the model's for
%   missing values. Leaves are numbered/3 terms (diagram.pl).
group_branches(Attribute, Strategy, Branches0, Groups) :-
    (   length(Branches0, Count), max_separate_branches(MaxCount), Count > MaxCount
    ->  maplist(mark_missing_branch(Strategy), Branches0, Branches),
        foldl(add_group_key(Attribute), Branches, Keyed, 0, _),
        keysort(Keyed, Sorted),
        group_pairs_by_key(Sorted, ByKey),
        pairs_values(ByKey, Unordered),
        msort(Unordered, Ordered),
        maplist(pairs_values, Ordered, Groups)
    ;   maplist(create_singleton, Branches0, Groups)
    ).

create_singleton(Element, [Element]).

% The largest branch may not be in the largest group, so "or missing" cannot be left implied.
mark_missing_branch(Strategy, branch(Outcome0, Fraction, Child)-Data,
                    branch(Outcome, Fraction, Child)-Data) :-
    (   Strategy == branch, Fraction > 0, \+ takes_missing(Outcome0)
    ->  Outcome = or_missing(Outcome0)
    ;   Outcome = Outcome0
    ).

% Branches from categories to leaves of the same class and policy mark get the same Key; any
% other's is unique.
add_group_key(Attribute, Branch, Key-(Index-Branch), Index, Next) :-
    Next is Index + 1,
    (   Branch = branch(Outcome, _, numbered(Leaf, _, _))-_,
        Leaf = leaf(Label, ClassWeights, _, _),
        atomic(Label), is_list(ClassWeights),
        lists_categories(Attribute, Outcome)
    ->  leaf_statements(Leaf, Numbers),
        Key = leaf(Label, Numbers)
    ;   Key = Index
    ).

lists_categories(Attribute, Outcome) :-
    known_outcome(Outcome, Known),
    \+ memberchk(Known, [is_missing, not_missing]),
    \+ outcome_bound(Attribute, Known, _).

%!  edge_text(+Attribute, +Outcomes:list, -Text) is det.
%   Text is for the Outcomes of one group. It is Brief-Full if a list of values is abbreviated.
edge_text(Attribute, Outcomes, Text) :-
    (   Outcomes = [Outcome], \+ lists_categories(Attribute, Outcome)
    ->  relation_text(Attribute, Outcome, Text)
    ;   maplist(list_value_texts(Attribute), Outcomes, TextLists),
        append(TextLists, Texts),
        (   memberchk(or_missing(_), Outcomes) -> Missing = ["missing"] ; Missing = [] ),
        join_alternatives(Texts, Missing, Full),
        (   abbreviate_values(Texts, Abbreviated)
        ->  join_alternatives(Abbreviated, Missing, Brief),
            Text = Brief-Full
        ;   Text = Full
        )
    ).

list_value_texts(Attribute, Outcome, Texts) :-
    (   known_outcome(Outcome, Known), outcome_values(Known, Values)
    ->  maplist(display_value(Attribute), Values, Texts)
    ;   Texts = ["anything else"]
    ).

join_alternatives(Texts, Missing, Text) :-
    append(Texts, Missing, Alternatives),
    alternatives_text(Alternatives, Text).

% Fails unless Texts exceeds max_listed_values/1.
abbreviate_values(Texts, [A, B, C, D, Remainder]) :-
    length(Texts, Count), max_listed_values(MaxCount), Count > MaxCount,
    Texts = [A, B, C, D|Hidden],
    length(Hidden, HiddenCount),
    format(string(Remainder), "~d more", [HiddenCount]).

% As outcome_text/3, with the Unicode signs for <= and >=.
relation_text(Attribute, Outcome, Text) :-
    outcome_text(Attribute, Outcome, Printed),
    (   relation_sign(Operator, Sign), string_concat(Operator, Threshold, Printed)
    ->  string_concat(Sign, Threshold, Text)
    ;   Text = Printed
    ).

relation_sign('<=', '\u2264').
relation_sign('>=', '\u2265').

%!  rule_edge_text(+Attributes:dict, +Number, +Conditions:list(pair), -Text:string) is det.
%   Text is for the rule that has this Number.
rule_edge_text(Attributes, Number, Conditions, Text) :-
    (   Conditions == []
    ->  Text = "otherwise"
    ;   join_conditions(rule_condition_text(Attributes), Conditions, Joined),
        format(string(Text), "~d. if ~w", [Number, Joined])
    ).

rule_condition_text(Attributes, Name-Outcome, Text) :-
    get_dict(Name, Attributes, Attribute),
    display_text(Name, NameText),
    relation_text(Attribute, Outcome, Relation),
    atomics_to_string([NameText, " ", Relation], Text).

%!  bin_edge_text(+Attribute, +Outcomes:list, +Printed:string, -Text) is det.
%   As edge_text/3, for the bin of a scorecard that meets all Outcomes and has the Printed label.
bin_edge_text(Attribute, Outcomes, Printed, Text) :-
    (   \+ attribute_values(Attribute, _)
    ->  findall(Operator-Sign, relation_sign(Operator, Sign), Signs),
        foldl(replace_operator, Signs, Printed, Text)
    ;   Outcomes = [Outcome], \+ known_outcome(Outcome, among([]))
    ->  edge_text(Attribute, Outcomes, Text)
    ;   Text = Printed
    ).

replace_operator(Operator-Sign, Text0, Text) :-
    atomic_list_concat(Parts, Operator, Text0),
    atomic_list_concat(Parts, Sign, Text).
