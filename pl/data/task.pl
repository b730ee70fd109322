:- module(pydt_task, [max_unambiguous_classes/1, select_numeric_task/3, describe_spacing/2]).
:- set_module(base(pydt_prelude)).

/** <module> Whether a numeric target that nothing declares is classes or quantities

The rule takes a summary of the distinct values, which Python computes for its own columns. Their
*spacing* is `fractional`, or for whole numbers `consecutive` or `sparse`.
*/

%!  max_unambiguous_classes(-Count:positive_integer) is det.
%   A target with at most Count distinct numbers is classes, whatever their spacing.
max_unambiguous_classes(20).

max_sparse_classes(100).

%!  select_numeric_task(+Count:nonneg, +Spacing:atom, -Task:atom) is det.
%   Task is `classification` or `regression` for a target with Count distinct numbers, or
%   `ambiguous` if they are classes but the user should be told of regression.
select_numeric_task(Count, Spacing, Task) :-
    (   max_unambiguous_classes(Max), Count =< Max -> Task = classification
    ;   Spacing == fractional -> Task = regression
    ;   Spacing == sparse, max_sparse_classes(Max), Count > Max -> Task = regression
    ;   Task = ambiguous
    ).

%!  describe_spacing(+Numbers:list(number), -Spacing:atom) is det.
%   Numbers are distinct and ascending. Infinities are ignored.
describe_spacing(Numbers, Spacing) :-
    findall(Number, ( member(Number, Numbers), abs(Number) < inf ), Finite),
    (   member(Number, Finite), Number =\= truncate(Number)
    ->  Spacing = fractional
    ;   nextto(Low, High, Finite), High - Low > 1
    ->  Spacing = sparse
    ;   Spacing = consecutive
    ).
