:- module(pydt_model_text, [print_model/1]).
:- set_module(base(pydt_prelude)).
:- use_module('../util/text_format').
:- use_module('../data/schema').
:- use_module('../model/condition_text').
:- use_module('../model/model').
:- use_module(leaf_text).
:- use_module(legend).
:- use_module(policy_marks).
:- reexport(summary_text).
:- use_module(visible_branches).
:- autoload(compliance_text, [print_compliance/1]).
:- autoload(ensemble_text, [print_ensemble/1]).
:- autoload(number_text, [model_number_style/2]).
:- autoload(regression_text, [list_linear_leaves/2, print_equations/1, regression_leaf_cells/4]).
:- autoload(scorecard_text, [print_scorecard/1]).

/** <module> Printing a model

    outlook = overcast      ->  yes  4 of 4  P(no) 14.9%
    outlook = rainy
    |   windy = false       ->  yes  3 of 3  P(no) 24.9%

Each leaf shows its label, how many of the training rows that reach it have that class, and a
probability (leaf_text.pl). A rule shows the same, for the rows that no earlier rule matches. The
leaves of a regression tree are in regression_text.pl. Lines are collected, and then aligned:

    split_line(Text)            does not affect the alignment
    condition_line(Text)        a line of a rule other than its last
    leaf_line(Cells, Mark)      the text of the branch, the cells of its leaf, and any policy mark
*/

max_aligned_width(72).          % a longer line is not aligned, or it would widen all the others
max_rule_line_width(64).

%!  print_model(+Model) is det.
%   Writes Model to the current output, with a legend and a summary below.
print_model(Model) :-
    (   model_has(Model, additive) -> print_scorecard(Model)
    ;   model_has(Model, ensemble) -> print_ensemble(Model), nl
    ;   print_outline(Model), nl
    ),
    model_legend(Model, Legend),
    maplist(writeln, Legend),
    model_summary(Model, Summary),
    writeln(Summary),
    (   model_policy(Model, _) -> nl, print_compliance(Model) ; true ).

% Style is a style of leaf_text.pl, or numbers(NumberStyle, LinearLeaves).
print_outline(Model) :-
    model_schema(Model, Schema),
    visible_outline(Model, Outline),
    attributes_by_name(Schema, Attributes),
    (   model_has(Model, regression)
    ->  model_number_style(Model, NumberStyle),
        list_linear_leaves(Model, LinearLeaves),
        Style-Widths0 = numbers(NumberStyle, LinearLeaves)-[0, 0, 0, 0]
    ;   probability_style(Model, Style),
        (   model_policy(Model, _)
        ->  Widths0 = [0, 0, 1, 2, 0]           % the counts are then as wide as "no rows"
        ;   Widths0 = [0, 0, 0, 0, 0]
        )
    ),
    phrase(outline_lines(Outline, Attributes-(Schema-Style)), Lines),
    foldl(update_column_widths, Lines, Widths0, Widths),
    maplist(print_line(Style, Widths), Lines),
    (   model_has(Model, linear_leaves) -> print_equations(Model) ; true ).

outline_lines(leaf(Label, Weights, Output, Origin), _-LeafContext) -->
    leaf_line(LeafContext, "always", leaf(Label, Weights, Output, Origin)).
outline_lines(split(Name, Weights, Branches), Context) -->
    split_lines(split(Name, Weights, Branches), "", Context).
outline_lines(first_match(Rules), Context) -->
    { Rules = [_|Numbered],
      length(Numbered, Count),
      atom_length(Count, NumberWidth) },
    numbered_rule_lines(Rules, 1, NumberWidth, Context).

split_lines(split(Name, _, Branches0), Indent, Context) -->
    { Context = Attributes-_,
      get_dict(Name, Attributes, Attribute),
      name_complement(Branches0, Branches) },
    foldl(branch_lines(Attribute, Indent, Context), Branches).

% The lines of one branch of a split on Attribute, and of the subtree below it.
branch_lines(Attribute, Indent, Context, branch(Outcome, _, Child)) -->
    { condition_text(Attribute, Outcome, Condition),
      string_concat(Indent, Condition, Text) },
    (   { Child = split(_, _, _) }
    ->  { string_concat(Indent, "|   ", ChildIndent) },
        [split_line(Text)],
        split_lines(Child, ChildIndent, Context)
    ;   { Context = _-LeafContext },
        leaf_line(LeafContext, Text, Child)
    ).

% A rule's last line has its leaf.
numbered_rule_lines([], _, _, _) --> [].
numbered_rule_lines([Conditions-Leaf|Rules], Number, NumberWidth, Attributes-LeafContext) -->
    { (   Rules == [] -> Marker = "" ; Marker = Number ),
      pad_text(right, NumberWidth, Marker, Prefix),
      format_rule_conditions(Attributes, Prefix, Conditions, Texts),
      once(append(LeadingTexts, [LastText], Texts)),
      Next is Number + 1 },
    foldl(condition_line, LeadingTexts),
    leaf_line(LeafContext, LastText, Leaf),
    numbered_rule_lines(Rules, Next, NumberWidth, Attributes-LeafContext).

condition_line(Text) --> [condition_line(Text)].

% Lines has the Conditions of one rule, wrapped. The first starts with Prefix, the rule's number.
format_rule_conditions(Attributes, Prefix, Conditions, Lines) :-
    (   format_conjuncts(shortest_condition_text(Attributes), Conditions, [First|Others])
    ->  atomics_to_string([Prefix, "  if ", First], Line),
        text_width(Prefix, PrefixWidth),
        pad_text(right, PrefixWidth, "", Margin),
        wrap_conditions(Others, Line, Margin, Lines)
    ;   string_concat(Prefix, "  otherwise", Line),
        Lines = [Line]
    ).

% A list of categories is given by its complement, if that is less than half as long.
shortest_condition_text(Attributes, Name-Outcome, Text) :-
    get_dict(Name, Attributes, Attribute),
    (   Outcome = among(Values),
        \+ is_ordinal(Attribute),
        attribute_values(Attribute, AllValues),
        subtract_values(AllValues, Values, Complement),
        maplist(length, [Values, Complement], [Count, ComplementCount]),
        ComplementCount > 0,
        2*ComplementCount < Count
    ->  condition_text(Attribute, except(Complement), Text)
    ;   condition_text(Attribute, Outcome, Text)
    ).

wrap_conditions([], Line, _, [Line]).
wrap_conditions([Text|Texts], Line, Margin, Lines) :-
    atomics_to_string([Line, " and ", Text], Extended),
    (   text_width(Extended, Width), max_rule_line_width(MaxWidth), Width =< MaxWidth
    ->  wrap_conditions(Texts, Extended, Margin, Lines)
    ;   Lines = [Line|Tail],
        atomics_to_string([Margin, "     and ", Text], Continuation),
        wrap_conditions(Texts, Continuation, Margin, Tail)
    ).

leaf_line(_-numbers(NumberStyle, LinearLeaves), Text, Leaf) -->
    !,
    { regression_leaf_cells(LinearLeaves, NumberStyle, Leaf, Cells),
      append_policy_mark(Leaf, "", Mark) },
    [leaf_line([Text|Cells], Mark)].
leaf_line(Schema-Style, Text, Leaf) -->
    { leaf_label(Leaf, Label),
      schema_target(Schema, Target),
      display_value(Target, Label, LabelText),
      schema_classes(Schema, Classes),
      leaf_correct_weight(Classes, Leaf, Correct),
      node_weight(Leaf, Weight),
      (   Weight =:= 0, ( Style == none ; Leaf = leaf(_, _, _, fixed(_)) )
      ->  CorrectText-WeightText = ""-""
      ;   maplist(weight_text, [Correct, Weight], [CorrectText, WeightText])
      ),
      (   leaf_probability(Style, Leaf, Probability)
      ->  probability_text(Probability, Percent)
      ;   Percent = ""
      ),
      append_policy_mark(Leaf, "", Mark) },
    [leaf_line([Text, LabelText, CorrectText, WeightText, Percent], Mark)].

update_column_widths(split_line(_), Widths, Widths).
update_column_widths(condition_line(Text), [Width0|Widths], [Width|Widths]) :-
    update_max_width(Text, Width0, Width).
update_column_widths(leaf_line(Cells, _), Widths0, Widths) :-
    maplist(update_max_width, Cells, Widths0, Widths).

update_max_width(Text, Width0, Width) :-
    text_width(Text, TextWidth),
    max_aligned_width(MaxWidth),
    (   TextWidth =< MaxWidth -> Width is max(Width0, TextWidth) ; Width = Width0 ).

print_line(numbers(_, _), Widths, leaf_line(Cells, Mark)) =>
    maplist(pad_text, [left, right, right, right], Widths, Cells, Padded),
    (   last(Cells, "1") -> Noun = row ; Noun = rows ),
    format("~s  ->  ~s  sd ~s  ~s ", Padded),
    format("~w~s~n", [Noun, Mark]).
print_line(Style, Widths, leaf_line(Cells, Mark)) =>
    maplist(pad_text, [left, left, right, left, right], Widths, Cells,
            [Text, Label, Correct, PaddedWeight, Percent]),
    Cells = [_, _, _, Weight, _],
    format("~s  ->  ~s  ", [Text, Label]),
    atomics_to_string([Correct, " of ", PaddedWeight], Counts),
    (   Weight == "" -> text_width(Counts, Width), pad_text(left, Width, "no rows", Support)
    ;   Support = Counts
    ),
    (   Style == none
    ->  (   Weight == "" -> format("no rows") ; format("~s of ~s", [Correct, Weight]) )
    ;   Style = class(_, Title)
    ->  format("~s  ~s ~s", [Support, Title, Percent])
    ;   format("~s  ~s", [Support, Percent])
    ),
    format("~s~n", [Mark]).
print_line(_, _, Line) =>
    arg(1, Line, Text),
    format("~s~n", [Text]).
