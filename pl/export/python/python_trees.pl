:- module(pydt_python_trees, [write_tree_functions/4, write_conjunction/2]).
:- set_module(base(pydt_prelude)).
:- set_prolog_flag(optimise, true).
:- use_module('../../model/condition', [known_outcome/2]).
:- use_module('../../model/condition_text', [format_conjuncts/3]).
:- use_module('../code_text').
:- use_module(python_syntax).

/** <module> Rendering splits and rules as nested `if`s over a dict of the known values */

% Python allows 100 levels of indentation, and its compiler recurses at each `elif`.
max_nesting_depth(12).
max_elif_chain(100).

%!  write_tree_functions(+Name:atom, +Root, +Result, +Strategy) is det.
%   Writes the function Name for Root, and then one for each subtree that is nested too deep in it.
%   It returns the number of the leaf that a row reaches, and its Result: for label(Target), its
%   label or value; for `points`, its points. Strategy is that for missing values.
write_tree_functions(Name, Root, Result, Strategy) :-
    write_function(context(Name, Result, Strategy), Name-Root).

write_function(Context, Name-Node) :-
    format("def ~w(row):~n", [Name]),
    phrase(write_node(Node, Context, 1), Deferred),
    forall(member(Function, Deferred), ( format("~n~n"), write_function(Context, Function) )).

% Writes the statements for a node, and lists FunctionName-Split for each split that it defers.
write_node(first_match(Rules), Context, _) -->
    foldl(write_rule(Context), Rules).
write_node(leaf(Label, Number-_, Output, Comment), context(_, Result, _), Depth) -->
    { write_return(Result, leaf(Label, Number, Output, Comment), Depth) }.
write_node(split(Attribute, Number-Statistics, Branches), Context, Depth) -->
    (   { max_nesting_depth(MaxDepth), Depth > MaxDepth }
    ->  { Context = context(Name, _, _),
          atomic_list_concat([Name, Number], '_', Function),
          write_statement(Depth, ["return ", Function, "(row)"]) },
        [Function-split(Attribute, Number-Statistics, Branches)]
    ;   { length(Branches, Count),
          (   max_elif_chain(MaxCount), Count =< MaxCount -> Next = elif ; Next = if ) },
        write_branches(Branches, if-Next, Attribute, Context, Depth)
    ).

% The first branch starts with Keyword, and the others with Next.
write_branches([], _, _, _, _) --> [].
write_branches([branch(Outcome, _, Child)|Branches], Keyword-Next, Attribute, Context, Depth) -->
    {   Context = context(_, _, Strategy),
        format_branch_header(Strategy, Keyword, Attribute-Outcome, Branches, Parts),
        write_statement(Depth, Parts),
        Inner is Depth + 1
    },
    write_node(Child, Context, Inner),
    write_branches(Branches, Next-Next, Attribute, Context, Depth).

% Parts are the line that opens a branch, which the Remaining branches follow. A split with a single
% branch still tests it, so that a missing value raises KeyError.
format_branch_header(Strategy, Keyword, Attribute-Outcome, Remaining, Parts) :-
    (   known_outcome(Outcome, Known), memberchk(Known, [above(_), other(_), not_missing])
    ->  Parts = ["else:"]
    ;   format_condition(Strategy, Attribute-Outcome, Condition),
        (   Remaining == [], Keyword == elif
        ->  Parts = ["else:  # ", Condition]
        ;   Parts = [Keyword, " ", Condition, ":"]
        )
    ).

write_rule(Context, Conditions-Leaf) -->
    { write_conjunction(Conditions, Depth) },
    write_node(Leaf, Context, Depth).

%!  write_conjunction(+Conditions:list(pair), -Depth:positive_integer) is det.
%   Writes an `if` for any Conditions at the top level of a function. Its body is at Depth.
write_conjunction(Conditions, Depth) :-
    format_conjuncts(format_condition(no_match), Conditions, Texts),
    atomic_list_concat(Texts, '\n        and ', Lines),
    (   Texts == [] -> Depth = 1
    ;   Texts = [_] -> Depth = 2, format("    if ~w:~n", [Lines])
    ;   Depth = 2, format("    if (~n        ~w~n    ):~n", [Lines])
    ).

write_return(points, leaf(_, Number, Points, Comment), Depth) =>
    enclose_items("[", Points, "]", List),
    write_statement(Depth, ["return ", Number, ", ", List, "  # ", Comment]).
write_return(label(_), leaf(_, Number, linear(Intercept, Terms, Low-High), Comment), Depth) =>
    write_statement(Depth, ["return ", Number, ", _clamp(  # ", Comment]),
    Inner is Depth + 1,
    maplist(format_linear_term(=, format_factor), Terms, Lines),
    once(append(Leading, [Last], [Intercept|Lines])),
    forall(member(Line, Leading), write_statement(Inner, [Line])),
    write_statement(Inner, [Last, ","]),
    write_statement(Inner, ["low=", Low, ", high=", High, ","]),
    write_statement(Depth, [")"]).
write_return(label(Target), leaf(Label, Number, _, Comment), Depth) =>
    (   Target = attribute(_, _, values(_), _)
    ->  value_literal(Target, Label, Literal)
    ;   Literal = Label
    ),
    write_statement(Depth, ["return ", Number, ", ", Literal, "  # ", Comment]).

format_factor(slope(Attribute, _, Min-Max, Fill), Text) :-
    name_literal(Attribute, Key),
    format(string(Text), "_get_number(row, ~s, low=~w, high=~w, missing=~w)",
           [Key, Min, Max, Fill]).
format_factor(indicator(Condition, _), Text) :-
    format_condition(no_match, Condition, Test),
    atomics_to_string(["(", Test, ")"], Text).

write_statement(Depth, Parts) :-
    Indent is 4*Depth,
    write_line(Indent, Parts).
