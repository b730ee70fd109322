:- module(pydt_missing_routes, [route_missing_to_largest/3, route_missing_as_value/4]).
:- set_module(base(pydt_prelude)).
:- use_module('../../model/condition').
:- use_module('../../model/node').
:- use_module('../../reason/boxes/box').

/** <module> Where missing values go, for the attributes that have none in training

The learner sends them down the largest branch of each split. They can then link leaves that share
no known value, and a monotone tree would have to order those too. No such link arises if they go
where one known value goes, as if that were imputed. Names lists these attributes.
*/

%!  route_missing_to_largest(+Names:list, +CountTree0, -CountTree) is det.
route_missing_to_largest(Names, Tree0, Tree) :-
    route_missing(Tree0, Names, accept_any_branch, Tree).

accept_any_branch(_Condition).

%!  route_missing_as_value(+Names:list, +Box, +CountTree0, -CountTree) is det.
%   A missing value takes the branches of one value of Box, which has no missing value of the Names.
%   That value is chosen to take the largest branches that it can.
route_missing_as_value(Names, Box, Tree0, Tree) :-
    findall(Weight-Condition,
            ( sub_node(node(Name, _, Branches), Tree0),
              memberchk(Name, Names),
              weigh_condition(Name, Branches, Weight, Condition) ),
            Weighted),
    sort(1, @>=, Weighted, Descending),
    foldl(restrict_if_possible, Descending, Box, ValueBox),
    route_missing(Tree0, Names, box_admits(ValueBox), Tree).

weigh_condition(Name, Branches, Weight, Name-Outcome) :-
    member(Open-Child, Branches),
    close_outcome(Branches, Open, Outcome),
    node_weight(Child, Weight).

restrict_if_possible(_-Condition, Box0, Box) :-
    (   restrict_box(Condition, Box0, Restricted) -> Box = Restricted ; Box = Box0 ).

% Missing values take the first of the largest branches whose condition call(Accept) accepts.
route_missing(leaf(Prediction, Statistics), _, _, leaf(Prediction, Statistics)).
route_missing(node(Name, Statistics, Branches0), Names, Accept, node(Name, Statistics, Branches)) :-
    (   memberchk(Name, Names)
    ->  findall(Weight-Condition,
                ( weigh_condition(Name, Branches0, Weight, Condition), call(Accept, Condition) ),
                Weighted),
        sort(1, @>=, Weighted, [_-(_-Chosen)|_]),
        maplist(assign_missing(Branches0, Chosen), Branches0, Branches1)
    ;   Branches1 = Branches0
    ),
    maplist(route_branch(Names, Accept), Branches1, Branches).

assign_missing(Branches, Chosen, Outcome0-Child, Outcome-Child) :-
    known_outcome(Outcome0, Known),
    (   close_outcome(Branches, Outcome0, Chosen) -> Outcome = or_missing(Known)
    ;   Outcome = Known
    ).

route_branch(Names, Accept, Outcome-Child0, Outcome-Child) :-
    route_missing(Child0, Names, Accept, Child).
