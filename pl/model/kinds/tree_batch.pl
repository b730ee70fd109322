:- module(pydt_tree_batch, [predict_tree_rows/4]).
:- set_module(base(pydt_inline)).
:- set_prolog_flag(optimise, true).
:- use_module('../../data/column').
:- use_module('../distribution').
:- use_module('../node').
:- use_module('../row_filter').

/** <module> Routing a bit set of rows through a tree

A set of rows has a stack of Fraction-Subtree still to visit, and the sum of the outputs so far. A
split partitions the set. The rows whose value is missing join the set of a branch that takes them
whole, or else push every branch. So rows stay in one set while they take the same branches.

A subtree is pending(Node, Lookup, Compiled), and is compiled to filters when rows first reach it.
*/

% With more branches, one pass that groups the rows by code is faster than a filter for each.
max_filtered_branches(16).

%!  predict_tree_rows(+Root, +Lookup, +Rows, -Groups:list(pair)) is det.
%   Groups is a list of Output-Subset that partitions Rows. Lookup is from column_lookup/3.
predict_tree_rows(Root, Lookup, Rows, Groups) :-
    once(sub_node(leaf(_, _, Output, _), Root)),
    zero_vector(Output, Zeros),
    (   Rows == 0
    ->  Groups = []
    ;   sum_stack_outputs([1.0-pending(Root, Lookup, _)], Zeros, Rows, Groups, [])
    ).

sum_stack_outputs([], Sums, Rows) -->
    [Sums-Rows].
sum_stack_outputs([Fraction-pending(Node, Lookup, Compiled)|Stack], Sums, Rows) -->
    { nonvar(Compiled) -> true ; compile_node(Node, Lookup, Compiled) },
    sum_node_outputs(Compiled, Fraction, Stack, Sums, Rows).

sum_node_outputs(output(Output), Fraction, Stack, Sums0, Rows) -->
    { add_scaled_vector(Output, Fraction, Sums0, Sums) },
    sum_stack_outputs(Stack, Sums, Rows).
sum_node_outputs(split(Column, Branches, Dispatch), Fraction, Stack0, Sums, Rows) -->
    { known_rows(Column, Rows, Known) },
    (   { Known == Rows }
    ->  dispatch_rows(Dispatch, Fraction, Stack0, Sums, Rows)
    ;   { Dispatch = sequential(_), selectchk(branch(_, 1.0, Subtree), Branches, Others),
          \+ ( member(branch(_, Other, _), Others), Other > 0 ) }
    ->  { foldl(take_branch_rows(Known), Others, Subsets, Rows, Remaining) },
        foldl(sum_subset_outputs(Fraction, Stack0, Sums), [Subtree-Remaining|Subsets])
    ;   dispatch_rows(Dispatch, Fraction, Stack0, Sums, Known),
        { bits_xor(Rows, Known, Missing),
          foldl(push_branch(Fraction), Branches, Stack, Stack0) },
        sum_stack_outputs(Stack, Sums, Missing)
    ).

% Removes from Rows0 the Known rows that take this branch.
take_branch_rows(Known, branch(Filter, _, Subtree), Subtree-Matching, Rows0, Rows) :-
    apply_filter(Filter, Known, Matching),
    bits_xor(Rows0, Matching, Rows).

sum_subset_outputs(Fraction, Stack, Sums, Subtree-Rows) -->
    (   { Rows == 0 } -> [] ; sum_stack_outputs([Fraction-Subtree|Stack], Sums, Rows) ).

push_branch(Fraction0, branch(_, BranchFraction, Subtree), Stack, Tail) :-
    (   BranchFraction > 0
    ->  Fraction is Fraction0*BranchFraction,
        Stack = [Fraction-Subtree|Tail]
    ;   Stack = Tail
    ).

compile_node(leaf(_, _, Output, _), _, output(Output)).
compile_node(split(Name, _, Branches0), Lookup, split(Column, Branches, Dispatch)) :-
    lookup_column(Lookup, Name, Column),
    maplist(compile_branch(Lookup, Name), Branches0, Branches),
    compile_dispatch(Branches, Dispatch).

compile_branch(Lookup, Name, branch(Outcome, Fraction, Child),
               branch(Filter, Fraction, pending(Child, Lookup, _))) :-
    compile_filter(Lookup, Name, Outcome, Filter).

compile_dispatch(Branches, Dispatch) :-
    (   Branches = [branch(codes(Codes, _), _, _)|_],
        length(Branches, Count), max_filtered_branches(Max), Count > Max
    ->  findall(Code-Index,
                ( nth1(Index, Branches, branch(codes(_, List), _, _)), member(Code, List) ),
                Pairs),
        list_to_assoc(Pairs, IndexOf),
        ByIndex =.. [branches|Branches],
        Dispatch = indexed(Codes, IndexOf, ByIndex)
    ;   Dispatch = sequential(Branches)
    ).

dispatch_rows(sequential(Branches), Fraction, Stack, Sums, Rows) -->
    filter_branches(Branches, Fraction, Stack, Sums, Rows).
dispatch_rows(indexed(Codes, IndexOf, ByIndex), Fraction, Stack, Sums, Rows) -->
    { rows_by_code(Codes, Rows, ByCode),
      functor(ByIndex, _, LastIndex),
      maplist(code_branch_index(IndexOf, LastIndex), ByCode, Indexed),
      union_by_key(Indexed, Subsets) },
    foldl(sum_branch_outputs(ByIndex, Fraction, Stack, Sums), Subsets).

code_branch_index(IndexOf, LastIndex, Code-Rows, Index-Rows) :-
    (   get_assoc(Code, IndexOf, Index) -> true ; Index = LastIndex ).

sum_branch_outputs(ByIndex, Fraction, Stack, Sums, Index-Rows) -->
    { arg(Index, ByIndex, branch(_, _, Subtree)) },
    sum_stack_outputs([Fraction-Subtree|Stack], Sums, Rows).

% The last branch takes the rows that no other does.
filter_branches([], _, _, _, _) --> [].
filter_branches([branch(Filter, _, Subtree)|Branches], Fraction, Stack, Sums, Rows) -->
    { Branches == [] -> Matching = Rows ; apply_filter(Filter, Rows, Matching) },
    (   { Matching == 0 }
    ->  filter_branches(Branches, Fraction, Stack, Sums, Rows)
    ;   { Matching == Rows }
    ->  sum_stack_outputs([Fraction-Subtree|Stack], Sums, Rows)
    ;   sum_stack_outputs([Fraction-Subtree|Stack], Sums, Matching),
        { bits_xor(Rows, Matching, Remaining) },
        filter_branches(Branches, Fraction, Stack, Sums, Remaining)
    ).
