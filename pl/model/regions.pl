:- module(pydt_regions, [leaf_box/6, class_box/6, candidate_box/5]).
:- set_module(base(pydt_prelude)).
:- use_module(kind).
:- use_module(model).
:- reexport(kinds/rule_regions, [avoid_rules/3, covers_box/3, holds_in_whole_box/3]).

/** <module> Routing a box of inputs through a model

The caller defines the box: call(Restrict, Condition, Box0, Box) gives the part of Box0 that meets
Condition, and fails if there is none. It may also track a cost or a set of rows, and reject a box
early. Condition may have the outcome not(Outcome).
*/

:- meta_predicate
    leaf_box(+, +, 3, +, -, -),
    class_box(+, +, 3, +, -, -),
    candidate_box(+, +, 3, +, -).

%!  leaf_box(+Model, +Labels:list, :Restrict, +Box0, -Label, -Box) is nondet.
%   Box is a part of Box0 that gets Label, one of the Labels, from a single leaf or rule. The
%   solutions are disjoint, and cover every input of Box0 that gets such a label from one leaf.
%   For a tree, Labels may be `all`.
leaf_box(Model, Labels, Restrict, Box0, Label, Box) :-
    candidate_box(Model, Labels, Restrict, Box0, match(Label, Box1, EarlierRules)),
    avoid_rules(EarlierRules, Box1, Box).

%!  class_box(+Model, +Labels:list, :Restrict, +Box0, -Label, -Box) is nondet.
%   As leaf_box/6, but boxes of the same Label may overlap, which gives a rule list far fewer.
class_box(Model, Labels, Restrict, Box0, Label, Box) :-
    candidate_box(Model, Labels, Restrict, Box0, match(Label, Box1, EarlierRules)),
    exclude(has_label(Label), EarlierRules, Competing),
    avoid_rules(Competing, Box1, Box).

has_label(Label, earlier(_, Label, _, _)).

%!  candidate_box(+Model, +Labels:list, :Restrict, +Box0, -Match) is nondet.
%   The first half of leaf_box/6, for callers that restrict the box further before avoid_rules/3.
%   Match is match(Label, Box, EarlierRules), with the rules that may take a part of Box first.
candidate_box(Model, Labels, Restrict, Box0, Match) :-
    model_component(Model, "a proof", Component),
    call_kind(route_box(Component, Labels, Restrict, Box0, Match)).
