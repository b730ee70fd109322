:- module(pydt_regression_text,
          [regression_leaf_cells/4, list_linear_leaves/2, print_equations/1, print_equation/3]).
:- set_module(base(pydt_prelude)).
:- use_module('../util/text_format').
:- use_module('../data/value').
:- use_module('../model/model').
:- use_module(equation_text).
:- use_module(number_text).

/** <module> The leaves of a printed regression tree, and their equations */

%!  regression_leaf_cells(+LinearLeaves:list, +Style, +Leaf, -Cells:list(string)) is det.
%   Cells has Leaf's number or the name of its equation, any spread, and its training weight.
regression_leaf_cells(LinearLeaves, Style, leaf(Mean, Statistics, Output, _),
                      [Prediction, SpreadText, WeightText]) :-
    (   Output = linear(_, _, _)
    ->  once(nth1(Number, LinearLeaves, Output-_)),
        format(string(Prediction), "equation ~d", [Number])
    ;   number_text(Style, Mean, Prediction)
    ),
    statistics_weight(Statistics, Weight),
    (   Weight > 0
    ->  statistics_spread(Statistics, Spread),
        number_text(Style, Spread, SpreadText)
    ;   SpreadText = "-"
    ),
    weight_text(Weight, WeightText).

%!  print_equations(+Model) is det.
%   Prints the equation of each linear leaf, after an empty line.
print_equations(Model) :-
    list_linear_leaves(Model, Groups),
    model_number_style(Model, Style),
    forall(nth1(Number, Groups, Linear-Leaves),
           ( describe_leaves(Style, Leaves, Description),
             format(string(Heading), "equation ~d (~s)", [Number, Description]),
             nl,
             print_equation(Model, Heading, Linear) )).

describe_leaves(Style, Leaves, Text) :-
    (   Leaves = [Leaf], has_weight(Leaf)
    ->  leaf_label(Leaf, Mean),
        number_text(Style, Mean, MeanText),
        string_concat("mean ", MeanText, Text)
    ;   length(Leaves, Count),
        count_text(Count, leaf-leaves, Text)
    ).

%!  list_linear_leaves(+Model, -Groups:list(pair)) is det.
%   Groups has Linear-Leaves for each equation, in the order of their numbers. The leaves that a
%   policy has split from one share its equation.
list_linear_leaves(Model, Groups) :-
    Linear = linear(_, _, _),
    Leaf = leaf(_, _, Linear, _),
    findall(Linear-Leaf, model_leaf(Model, Leaf), Pairs),
    pairs_keys(Pairs, Repeated),
    list_to_set(Repeated, Equations),
    keysort(Pairs, Sorted),
    group_pairs_by_key(Sorted, Unordered),
    ord_list_to_assoc(Unordered, LeavesOf),
    findall(Equation-Leaves, ( member(Equation, Equations), get_assoc(Equation, LeavesOf, Leaves) ),
            Groups).

%!  print_equation(+Model, +Heading:string, +Linear) is det.
%   Prints a line for each term, with the bounds of its input.
print_equation(Model, Heading, Linear) :-
    Linear = linear(_, Terms, Low-High),
    maplist(value_text(real), [Low, High], [LowText, HighText]),
    format("~s, limited to ~s to ~s:~n", [Heading, LowText, HighText]),
    model_schema(Model, Schema),
    equation_parts(Schema, Linear, [Intercept|Parts]),
    maplist(format_term_row, Parts, Terms, Rows),
    string_concat("      ", Intercept, First),
    print_grid([left, left], [[First, ""]|Rows]).

format_term_row(Part, Term, [Text, Bounds]) :-
    string_concat("    ", Part, Text),
    term_bounds_text(Term, BoundsText),
    (   BoundsText == "" -> Bounds = "" ; atomics_to_string(["[", BoundsText, "]"], Bounds) ).
