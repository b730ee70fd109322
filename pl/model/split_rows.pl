:- module(pydt_split_rows, [group_rows_by_split/5]).
:- set_module(base(pydt_prelude)).
:- use_module('../data/bitset').
:- use_module(model).
:- use_module(row_filter).

/** <module> The rows of a table that reach each split of a tree */

%!  group_rows_by_split(+Model, +Columns:list, +Rows, -Splits:list, -Groups:list(pair)) is det.
%   Splits has split(Name, Threshold, End) in preorder. Threshold is `none` for a split without one,
%   and End is the index after the last split of its subtree. Groups has Index-Subset with the Rows
%   that reach no later split: they go to a leaf, or have a missing value that no branch takes.
group_rows_by_split(Model, Columns, Rows, Splits, Groups) :-
    model_schema(Model, Schema),
    model_tree(Model, "a histogram", Root),
    column_lookup(Schema, Columns, Lookup),
    phrase(emit_subtree_splits(Root, Lookup, Rows, 0, _), Pairs),
    pairs_keys_values(Pairs, Splits, Groups).

% Emits each split in preorder, numbered from Index, with the Rows that reach no later split.
emit_subtree_splits(leaf(_, _, _, _), _, _, Index, Index) --> [].
emit_subtree_splits(split(Name, _, Branches), Lookup, Rows, Index, End) -->
    [split(Name, Threshold, End)-(Index-Stopped)],
    { Branches = [branch(First, _, _)|_],
      (   outcome_threshold(First, Limit) -> Threshold = Limit ; Threshold = none ),
      Next is Index + 1 },
    emit_branch_splits(Branches, Name-Lookup, Rows, Stopped, Next, End).

% Stopped holds the Rows that none of these branches leads to another split.
emit_branch_splits([], _, Rows, Rows, End, End) --> [].
emit_branch_splits([branch(Outcome, _, Child)|Branches], Name-Lookup, Rows, Stopped, Index, End) -->
    (   { Child = leaf(_, _, _, _) }
    ->  emit_branch_splits(Branches, Name-Lookup, Rows, Stopped, Index, End)
    ;   { condition_rows(Lookup, Name-Outcome, Rows, Matching),
          bits_subtract(Rows, Matching, Remaining) },
        emit_subtree_splits(Child, Lookup, Matching, Index, Next),
        emit_branch_splits(Branches, Name-Lookup, Remaining, Stopped, Next, End)
    ).
