:- module(pydt_sql_vote, [compute_vote//4]).
:- set_module(base(pydt_prelude)).
:- set_prolog_flag(optimise, true).
:- use_module('../../model/node', [sub_node/2]).
:- use_module('../program').
:- use_module(sql_dialect).
:- use_module(sql_layout).
:- use_module(sql_steps).
:- use_module(sql_syntax).

/** <module> The weighted vote of a fractional tree's leaves, as steps (sql_steps.pl)

A branch has the *factor* 1 if the row meets its condition, its fraction if the tested value is
missing, and otherwise 0. A node's *weight* is the product of the factors from the root down. A
class's probability is the sum, from left to right, of each leaf's weight times its probability.
Multiplying by 1 and adding 0 are exact, so this rounds as model/predict.pl does.

Databases limit the columns of a SELECT and the depth of an expression. So the branches, in
preorder, are divided into *batches*, each of which continues the sums of the one before.

    edge(Ancestors, Depth, Attribute, Branch)   Ancestors are split numbers, the nearest first

| pydt_bN | the factor of the branch to split N                       |
| pydt_nN | the weight of split N, if a later batch has a branch of it |
| pydt_wN | the weight of leaf N                                      |
*/

% Each term of a sum is a level of an expression, of which SQLite and DuckDB allow 1,000.
max_batch_leaves(250).
% Bounds the factors in a product, so that the size of the query is linear in a tree's depth.
max_batch_height(40).
% DuckDB's search for common subexpressions is quadratic in the length of a sum, but skips a CASE.
max_bare_sum_terms(20).

%!  compute_vote(+Dialect, +Condition:text, +Root, -Probabilities:list(atom))// is det.
%   Lists steps whose last has the columns Probabilities, one for each class, for the split Root.
%   They may be NULL for a row that does not meet Condition.
compute_vote(Dialect, Condition, Root, Probabilities) -->
    { phrase(list_edges(Root, [], 0), Edges),
      divide_edges(Edges, Batches),
      findall(Parent, find_earlier_parent(Batches, Parent), Parents),
      sort(Parents, Shared),
      once(sub_node(leaf(_, _, Output, _), Root)),
      findall([], member(_, Output), NoTerms) },
    compute_batches(Batches, Dialect-Condition-Shared, 1, NoTerms, Probabilities).

list_edges(leaf(_, _, _, _), _, _) --> [].
list_edges(split(Attribute, Number-_, Branches), Ancestors, Depth0) -->
    { Depth is Depth0 + 1 },
    foldl(list_branch_edges([Number|Ancestors], Depth, Attribute), Branches).

list_branch_edges(Ancestors, Depth, Attribute, Branch) -->
    [edge(Ancestors, Depth, Attribute, Branch)],
    { Branch = branch(_, _, Child) },
    list_edges(Child, Ancestors, Depth).

% Each batch is batch(FirstSplit, Edges). Its Edges lead to no split with a lower number.
divide_edges([], []).
divide_edges([First|Others], [batch(FirstSplit, Edges)|Batches]) :-
    First = edge(_, Depth, _, _),
    take_batch_edges([First|Others], 0, Depth, Edges, Remaining),
    (   memberchk(edge(_, _, _, branch(_, _, split(_, Number-_, _))), Edges)
    ->  FirstSplit = Number
    ;   FirstSplit is inf
    ),
    divide_edges(Remaining, Batches).

take_batch_edges(Edges, LeafCount0, MinDepth0, Taken, Remaining) :-
    (   Edges = [Edge|Others],
        Edge = edge(_, Depth, _, branch(_, _, Child)),
        max_batch_leaves(MaxLeaves), LeafCount0 < MaxLeaves,
        max_batch_height(MaxHeight), Depth - MinDepth0 < MaxHeight
    ->  (   Child = leaf(_, _, _, _) -> LeafCount is LeafCount0 + 1 ; LeafCount = LeafCount0 ),
        MinDepth is min(MinDepth0, Depth),
        Taken = [Edge|Tail],
        take_batch_edges(Others, LeafCount, MinDepth, Tail, Remaining)
    ;   Taken = [],
        Remaining = Edges
    ).

% Parent is a split that has a branch in a later batch than the branch to it.
find_earlier_parent(Batches, Parent) :-
    member(batch(FirstSplit, Edges), Batches),
    member(edge([Parent|_], _, _, _), Edges),
    Parent < FirstSplit.

% Carried has, for each class, a list of the column with its sum so far, or [] in the first batch.
compute_batches([batch(FirstSplit, Edges)|Batches], Dialect-Condition-Shared, Number, Carried,
                Probabilities) -->
    { convlist(create_factor_column(Dialect), Edges, Factors),
      convlist(create_weight_column(Dialect, FirstSplit, Shared), Edges, Weights),
      convlist(list_leaf_terms, Edges, LeafTerms),
      foldl(prepend_terms, LeafTerms, Carried, Reversed),
      maplist(format_sum(Dialect, Condition), Reversed, Expressions),
      (   Batches == [] -> Stem = p ; atom_concat(sum, Number, Stem) ),
      create_numbered_columns(Stem, float, Expressions, Sums, SumColumns) },
    foldl(list_batch_step(Number), [branches-Factors, weights-Weights, votes-SumColumns]),
    (   { Batches == [] }
    ->  { Probabilities = Sums }
    ;   { findall([Sum], member(Sum, Sums), Terms),
          Next is Number + 1 },
        compute_batches(Batches, Dialect-Condition-Shared, Next, Terms, Probabilities)
    ).

list_batch_step(_, _-[]) --> !.
list_batch_step(Number, Stem-Columns) -->
    { atomic_list_concat([pydt, Stem, Number], '_', Name),
      findall(Comment, ( Number =:= 1, step_comment(Stem, Comment) ), Comments) },
    [step(Name, Comments, Columns)].

step_comment(branches, "A branch takes its fraction of a row whose tested value is missing.").
step_comment(weights, "A leaf's weight is the part of the row that reaches it.").
step_comment(votes, "A class's probability is the weighted sum of the leaves' probabilities.").

create_factor_column(Dialect, Edge, column(Name, float, Lines)) :-
    Edge = edge(_, _, _, branch(_, _, split(_, Number-_, _))),
    atom_concat(pydt_b, Number, Name),
    format_factor(Dialect, Edge, Fragments),
    wrap_fragments(Fragments, Lines).

format_factor(Dialect, edge(_, _, Attribute, branch(Outcome, Fraction, _)), Fragments) :-
    short_list_fragments(Dialect, Attribute, Outcome, Condition),
    enclose_lines("CASE WHEN ", Condition, " THEN 1", Opening),
    input_condition(Dialect, Attribute, is_missing, IsMissing),
    format_typed_float(Dialect, Fraction, Literal),
    atomics_to_string(["WHEN ", IsMissing, " THEN ", Literal, " ELSE 0 END"], Closing),
    append(Opening, [Closing], Fragments).

format_typed_float(Dialect, Number, Text) :-
    sql_float(Number, Literal),
    fill_dialect_pattern(Dialect, typed_float, Literal, Text).

% Fails for a split that is not among the Shared ones.
create_weight_column(Dialect, FirstSplit, Shared, Edge, column(Name, float, Lines)) :-
    Edge = edge(Ancestors, _, _, branch(_, _, Child)),
    node_number(Child, Number),
    (   Child = leaf(_, _, _, _)
    ->  atom_concat(pydt_w, Number, Name),
        format_factor(Dialect, Edge, Last)
    ;   memberchk(Number, Shared),
        atom_concat(pydt_n, Number, Name),
        atom_concat(pydt_b, Number, Factor),
        Last = [Factor]
    ),
    prepend_ancestor_factors(Ancestors, FirstSplit, Last, Fragments),
    wrap_fragments(Fragments, Lines).

prepend_ancestor_factors([Number|Ancestors], FirstSplit, Factors0, Factors) :-
    (   Ancestors == []
    ->  Factors = Factors0
    ;   Number < FirstSplit
    ->  atomics_to_string([pydt_n, Number, " *"], Weight),
        Factors = [Weight|Factors0]
    ;   atomics_to_string([pydt_b, Number, " *"], Factor),
        prepend_ancestor_factors(Ancestors, FirstSplit, [Factor|Factors0], Factors)
    ).

list_leaf_terms(edge(_, _, _, branch(_, _, leaf(_, Number-_, Output, _))), Number-Output).

prepend_terms(Number-Output, TermLists0, TermLists) :-
    maplist(prepend_term(Number), Output, TermLists0, TermLists).

prepend_term(Number, Probability, Terms0, Terms) :-
    (   Probability =:= 0
    ->  Terms = Terms0
    ;   sql_float(Probability, Literal),
        atomics_to_string([pydt_w, Number, " * ", Literal], Term),
        Terms = [Term|Terms0]
    ).

format_sum(Dialect, Condition, Reversed, Lines) :-
    (   Reversed == []
    ->  format_typed_float(Dialect, 0.0, Zero),
        Lines = [Zero]
    ;   reverse(Reversed, Terms),
        wrap_sum(Terms, Sum),
        (   length(Terms, Count), max_bare_sum_terms(Max), Count > Max
        ->  atomics_to_string(["CASE WHEN ", Condition, " THEN"], Opening),
            indent_lines(Sum, Indented),
            enclose_lines("", [Opening|Indented], " END", Lines)
        ;   Lines = Sum
        )
    ).
