:- module(pydt_directions,
          [ find_ranking/3, list_class_ranks/3, list_ignored/2, list_directions/3,
            throw_unsupported/3
          ]).
:- set_module(base(pydt_prelude)).
:- use_module('../data/schema').
:- use_module('../reason/check/policy_parser', [statement_text/2]).

/** <module> The monotone statements of a policy, oriented so that one output rises with them all

A *ranking* partitions the classes into groups, from the lowest to the highest. It is `none` in
regression, and if no statement is monotone. An output is *higher* than another if it is a greater
number, or if it has at least the same probability above each boundary between two groups.

In direction(Name, Order, Number), the output must not fall along the Order of the attribute Name:
`ascending`, `descending`, or a list of all its values. A missing value is not part of the order.
Goals are from parse_policy/4, and NumberedGoals pairs each with its index.
*/

%!  find_ranking(+Schema, +Goals:list, -Ranking) is det.
%   Two classes are ranked in schema order. With more, a statement on one class's probability ranks
%   it above one group of all the others, unless another statement orders the classes.
find_ranking(Schema, Goals, Ranking) :-
    (   schema_task(Schema, classification),
        once(( member(Kind, [classes(_), probability(_)]),
               member(goal(_, Constraint, _), Goals),
               monotone_parts(Constraint, _, _, Kind) ))
    ->  schema_classes(Schema, Classes),
        (   Classes = [_, _] -> maplist(create_group, Classes, Ranking)
        ;   Kind = classes(Ordered) -> maplist(create_group, Ordered, Ranking)
        ;   Kind = probability(Class), subtract(Classes, [Class], Others),
            exclude(==([]), [Others, [Class]], Ranking)
        )
    ;   Ranking = none
    ).

create_group(Class, [Class]).

monotone_parts(monotone(Name, Order, Classes), Name, Order, classes(Classes)).
monotone_parts(monotone_output(Name, Order, Output), Name, Order, Output).

%!  list_class_ranks(+Ranking:list, +Classes:list, -Ranks:list(nonneg)) is det.
%   Ranks has the index, from 0, of the group of each of the Classes.
list_class_ranks(Ranking, Classes, Ranks) :-
    findall(Rank, ( member(Class, Classes), nth0(Rank, Ranking, Group), memberchk(Class, Group) ),
            Ranks).

%!  list_ignored(+NumberedGoals:list(pair), -Names:ordset) is det.
list_ignored(Goals, Names) :-
    findall(Name, member(_-goal(_, ignores(Name), _), Goals), Unsorted),
    sort(Unsorted, Names).

%!  list_directions(+Ranking, +NumberedGoals:list(pair), -Directions:list) is det.
%   Directions has one for each monotone attribute that is not ignored.
%   @error domain_error(supported_policy, Terms) unless all the statements share the Ranking, and
%   those on one attribute share its order.
list_directions(Ranking, Goals, Directions) :-
    list_ignored(Goals, Ignored),
    findall(direction(Name, Order, Number),
            ( member(Number-goal(Term, Constraint, _), Goals),
              monotone_parts(Constraint, Name, Stated, Quantity),
              \+ memberchk(Name, Ignored),
              find_orientation(Ranking, Goals, Term, Quantity, Orientation),
              orient_order(Orientation, Stated, Order) ),
            All),
    sort(1, @=<, All, Sorted),
    forall(nextto(First, Second, Sorted), must_share_order(Goals, First, Second)),
    sort(1, @<, Sorted, Directions).

find_orientation(Ranking, Goals, Term, Quantity, Orientation) :-
    (   quantity_orientation(Quantity, Ranking, Found)
    ->  Orientation = Found
    ;   once(( member(Kind, [classes(_), probability(_)]),
               member(_-goal(First, Constraint, _), Goals),
               monotone_parts(Constraint, _, _, Kind) )),
        throw_unsupported([First, Term],
                          "all monotone statements must be about one order of the classes: that \c
                           order, its reverse, or the probability of its first or last class", [])
    ).

quantity_orientation(increasing, _, increasing).
quantity_orientation(decreasing, _, decreasing).
quantity_orientation(probability(Class), Ranking, Orientation) :-
    (   last(Ranking, [Class]) -> Orientation = increasing
    ;   Ranking = [[Class]|_], Orientation = decreasing
    ).
quantity_orientation(classes(Classes), Ranking, Orientation) :-
    append(Ranking, Ranked),
    (   Classes == Ranked -> Orientation = increasing
    ;   reverse(Classes, Ranked), Orientation = decreasing
    ).

orient_order(increasing, numeric, Order) => Order = ascending.
orient_order(decreasing, numeric, Order) => Order = descending.
orient_order(increasing, Values, Order) => Order = Values.
orient_order(decreasing, Values, Order) => reverse(Values, Order).

must_share_order(Goals, direction(Name, Order, Number), direction(NextName, NextOrder, Next)) :-
    (   Name == NextName, Order \== NextOrder
    ->  memberchk(Number-goal(First, _, _), Goals),
        memberchk(Next-goal(Second, _, _), Goals),
        throw_unsupported([First, Second],
                          "they order ~q differently; remove one, or write ignores(~q)",
                          [Name, Name])
    ;   true
    ).

%!  throw_unsupported(+Terms:list, +Format, +Arguments:list) is det.
%   Throws the error for statements that a learner cannot enforce. Format gives the reason.
throw_unsupported(Terms, Format, Arguments) :-
    maplist(statement_text, Terms, Texts),
    atomic_list_concat(Texts, ' together with ', Text),
    throw_error(data, domain_error(supported_policy, Terms), "cannot learn under ~w: ~@",
                [Text, format(Format, Arguments)]).
