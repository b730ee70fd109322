:- module(pydt_branch_nesting, [nest_branches/3]).
:- set_module(base(pydt_prelude)).

/** <module> Turning a split with many branches into a tree of small splits */

:- meta_predicate nest_branches(2, +, -).

max_branch_count(8).

%!  nest_branches(:CreateGroup, +Branches:list, -Nested:list) is det.
%   Nested has at most max_branch_count/1 branches, so that a box with one category is tested
%   against few of them. call(CreateGroup, Group, Branch) makes one Branch of that many others.
nest_branches(CreateGroup, Branches, Nested) :-
    max_branch_count(MaxCount),
    (   length(Branches, Count), Count > MaxCount
    ->  merge_full_groups(CreateGroup, MaxCount, Branches, Groups),
        nest_branches(CreateGroup, Groups, Nested)
    ;   Nested = Branches
    ).

% Groups has one branch for each run of GroupSize Branches, and then the remainder unchanged.
merge_full_groups(CreateGroup, GroupSize, Branches, Groups) :-
    (   length(Group, GroupSize), append(Group, Others, Branches)
    ->  call(CreateGroup, Group, Branch),
        Groups = [Branch|Tail],
        merge_full_groups(CreateGroup, GroupSize, Others, Tail)
    ;   Groups = Branches
    ).
