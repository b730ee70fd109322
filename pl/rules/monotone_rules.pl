:- module(pydt_monotone_rules, [list_class_roles/2, list_preceding_classes/3, close_rule/4]).
:- set_module(base(pydt_prelude)).
:- use_module('../data/table').
:- use_module('../model/condition').

/** <module> Restricting candidate rules, so that a list of them is monotone

A region is *closed upward* if it has every input that follows one of its own along a direction
(pl/policy/directions.pl), and *closed downward* in the opposite case. A list is monotone if no rule
has a higher class than an earlier one that is closed upward, or a lower class than an earlier one
that is closed downward. So the ranking is cut at one boundary. Rules for the classes above it are
closed upward, those for the others downward, and the farthest from the boundary come first.

    role(Closure, Priority)

Closure is `upward`, `downward` or `none`. Rules of a higher Priority come first.
*/

%!  list_class_roles(+Table, -Roles:list) is det.
%   Roles has one for each class, in schema order.
list_class_roles(Table, Roles) :-
    table_schema(Table, Schema),
    schema_classes(Schema, Classes),
    (   table_constraints(Table, Constraints),
        _{directions: [_|_], ranking: Ranking} :< Constraints,
        list_ranked_roles(Ranking, Table, Pairs)
    ->  true
    ;   Pairs = []
    ),
    maplist(find_role(Pairs), Classes, Roles).

find_role(Pairs, Class, Role) :-
    (   memberchk(Class-Found, Pairs) -> Role = Found ; Role = role(none, 0) ).

% Pairs has Class-Role for the classes whose rules are closed. Classes that share a group have no
% order, and closing their rules would keep the list from telling them apart. Otherwise the boundary
% is the one that divides the training weight most evenly.
list_ranked_roles([[_, _|_], [Class]], _, Pairs) =>
    Pairs = [Class-role(upward, 1)].
list_ranked_roles(Ranking, Table, Pairs) =>
    append(Ranking, Ordered),
    findall(Imbalance-(Lower-Higher),
            ( append(Lower, Higher, Ordered), Lower \== [], Higher \== [],
              maplist(weigh_classes(Table), [Lower, Higher], [Below, Above]),
              Imbalance is abs(Above - Below) ),
            Boundaries),
    keysort(Boundaries, [_-(Lowest-Ascending)|_]),
    reverse(Lowest, Descending),
    findall(Class-role(Closure, Priority),
            ( member(Closure-Classes, [downward-Descending, upward-Ascending]),
              nth0(Priority, Classes, Class) ),
            Pairs).

weigh_classes(Table, Members, Weight) :-
    table_schema(Table, Schema),
    schema_classes(Schema, Classes),
    table_sample(Table, Sample),
    sample_counts(Sample, Counts),
    aggregate_all(sum(Count),
                  ( member(Index-Count, Counts), nth0(Index, Classes, Class),
                    memberchk(Class, Members) ),
                  Weight).

%!  list_preceding_classes(+Roles:list, +ClassIndex:nonneg, -Indices:list) is det.
%   A rule for ClassIndex need not exclude the rows of the classes at Indices, whose rules come
%   first. A closed rule must still exclude those on the other side of the boundary.
list_preceding_classes(Roles, ClassIndex, Indices) :-
    nth0(ClassIndex, Roles, role(Closure, Priority)),
    findall(Index,
            ( nth0(Index, Roles, role(OtherClosure, OtherPriority)),
              OtherPriority > Priority,
              memberchk(Closure, [none, OtherClosure]) ),
            Indices).

%!  close_rule(+Table, +Roles:list, +Rule0, -Rule) is semidet.
%   Rule is Rule0, from extract_leaf_rules/3, without the conditions that its class's role forbids.
%   Fails if that leaves none.
close_rule(Table, Roles, rule(Conditions0, ClassIndex, Weight),
           rule(Conditions, ClassIndex, Weight)) :-
    nth0(ClassIndex, Roles, role(Closure, _)),
    (   Closure == none
    ->  Conditions = Conditions0
    ;   table_constraints(Table, Constraints),
        include(is_closed(Constraints.directions, Closure), Conditions0, Conditions),
        Conditions \== []
    ).

is_closed(Directions, Closure, Name-Outcome) :-
    (   memberchk(direction(Name, Order, _), Directions)
    ->  is_closed_outcome(Order, Closure, Outcome)
    ;   true
    ).

is_closed_outcome(ascending, upward, above(_)).
is_closed_outcome(ascending, downward, at_most(_)).
is_closed_outcome(descending, upward, at_most(_)).
is_closed_outcome(descending, downward, above(_)).
is_closed_outcome([Lowest|Higher], Closure, Outcome) :-
    outcome_values(Outcome, Values),
    (   Closure == downward -> Order = [Lowest|Higher] ; reverse([Lowest|Higher], Order) ),
    same_length(Values, Prefix),
    append(Prefix, _, Order),
    msort(Values, Sorted),
    msort(Prefix, Sorted).
