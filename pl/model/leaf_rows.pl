:- module(pydt_leaf_rows, [fold_leaf_rows/6, group_rows_by_leaf/4]).
:- set_module(base(pydt_inline)).
:- set_prolog_flag(optimise, true).
:- use_module('../data/column').
:- use_module(row_filter).

/** <module> The rows at each leaf of a rule list, or of a tree that divides no row */

:- meta_predicate fold_leaf_rows(4, +, +, +, +, -).

%!  fold_leaf_rows(:Goal, +Outline, +Lookup, +Rows, +State0, -State) is det.
%   Folds call(Goal, Leaf, Subset, State0, State) over the leaves that some of the Rows reach, from
%   left to right. Every split has a branch for missing values. Lookup is from column_lookup/3.
fold_leaf_rows(Goal, Node, Lookup, Rows, State0, State) :-
    (   Rows == 0
    ->  State = State0
    ;   Node = split(Name, _, Branches)
    ->  fold_branches(Branches, Name, Goal, Lookup, Rows, State0, State)
    ;   Node = first_match([Conditions-Leaf|Rules])
    ->  foldl(condition_rows(Lookup), Conditions, Rows, Matching),
        bits_xor(Rows, Matching, Remaining),
        fold_leaf_rows(Goal, Leaf, Lookup, Matching, State0, State1),
        fold_leaf_rows(Goal, first_match(Rules), Lookup, Remaining, State1, State)
    ;   call(Goal, Node, Rows, State0, State)
    ).

%!  group_rows_by_leaf(+Outline, +Lookup, +Rows, -Groups:list(pair)) is det.
%   Groups has Output-Subset for each leaf that some of the Rows reach.
group_rows_by_leaf(Outline, Lookup, Rows, Groups) :-
    fold_leaf_rows(add_output_group, Outline, Lookup, Rows, Groups, []).

add_output_group(leaf(_, _, Output, _), Rows, [Output-Rows|Groups], Groups).

% The last branch takes the rows that no other does.
fold_branches([branch(Outcome, _, Child)|Branches], Name, Goal, Lookup, Rows, State0, State) :-
    (   ( Branches == [] ; Rows == 0 )
    ->  fold_leaf_rows(Goal, Child, Lookup, Rows, State0, State)
    ;   condition_rows(Lookup, Name-Outcome, Rows, Matching),
        bits_xor(Rows, Matching, Remaining),
        fold_leaf_rows(Goal, Child, Lookup, Matching, State0, State1),
        fold_branches(Branches, Name, Goal, Lookup, Remaining, State1, State)
    ).
