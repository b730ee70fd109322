:- module(pydt_trace_steps,
          [step_blocks//1, format_path_title/2, abbreviate_condition/2, format_score/2]).
:- set_module(base(pydt_prelude)).
:- use_module('../util/text_format').

/** <module> The sections of a trace that follow its nodes: the order of growth, and pruning */

max_condition_length(48).       % in characters; a longer set of categories is abbreviated
min_set_prefix_length(16).

%!  step_blocks(+Trace:dict)// is det.
%   The blocks (document.pl) of a section for each kind of step that Trace has.
step_blocks(Trace) -->
    { _{settings: Settings, expansions: Expansions, collapses: Collapses, prunings: Prunings,
        complexity_prunings: ComplexityPrunings} :< Trace },
    expansion_blocks(Expansions),
    collapse_blocks(Collapses, Settings),
    pruning_blocks(Prunings, Settings),
    complexity_blocks(ComplexityPrunings, Settings).

%!  format_path_title(+Conditions:list(string), -Title:text) is det.
format_path_title(FullConditions, Title) :-
    maplist(abbreviate_condition, FullConditions, Conditions),
    (   Conditions == []
    ->  Title = "all rows"
    ;   Conditions = [Only]
    ->  Title = Only
    ;   maplist(parenthesize_disjunction, Conditions, Conjuncts),
        atomic_list_concat(Conjuncts, ' and ', Title)
    ).

parenthesize_disjunction(Condition, Text) :-
    (   sub_string(Condition, _, _, 0, " or missing")
    ->  atomics_to_string(["(", Condition, ")"], Text)
    ;   Text = Condition
    ).

%!  abbreviate_condition(+Condition:string, -Text:string) is det.
%   Text is Condition, or such as "zip in {a, b, ...} or missing" if its set would widen a table.
abbreviate_condition(Condition, Text) :-
    (   string_length(Condition, Length), max_condition_length(MaxLength), Length > MaxLength,
        member(Suffix, ["}", "} or missing"]),
        string_concat(Body, Suffix, Condition),
        once(sub_string(Body, SetStart, _, _, "in {")),
        min_set_prefix_length(MinLength),
        sub_string(Body, PrefixLength, _, _, ", "),
        PrefixLength >= SetStart + MinLength
    ->  sub_string(Body, 0, PrefixLength, _, Prefix),
        atomics_to_string([Prefix, ", ...", Suffix], Text)
    ;   Text = Condition
    ).

%!  format_score(+Score:number, -Text:string) is det.
format_score(Score, Text) :-
    format(string(Text), "~4f", [Score]).

expansion_blocks([]) --> [].
expansion_blocks([First|Others]) -->
    { maplist(format_expansion_row, [First|Others], Rows) },
    [ section("Best-first order"),
      lines([ "Each step splits the leaf that most decreases the tree's impurity.",
              "That decrease is the leaf's fraction of the rows times its best gain." ]),
      grid([left, right, right, right, left],
           [["node", "fraction", "gain", "decrease", "step"]|Rows]) ].

format_expansion_row(Expansion, [Title, Fraction, Gain, Decrease, Step]) :-
    format_path_title(Expansion.path, Title),
    maplist(format_score, [Expansion.fraction, Expansion.gain, Expansion.decrease],
            [Fraction, Gain, Decrease]),
    (   Expansion.step == none -> Step = "not split" ; number_string(Expansion.step, Step) ).

collapse_blocks([], _) --> [].
collapse_blocks([First|Others], Settings) -->
    { maplist(format_collapse_row, [First|Others], Rows),
      (   get_dict(cost_loss, Settings, _)
      ->  Caption = "These subtrees have no lower training cost than a leaf, and so become one."
      ;   Caption = "These subtrees make no fewer training errors than a leaf, and so become one."
      ) },
    [ section("Collapsing"),
      lines([Caption]),
      grid([left, right, right], [["node", "as a leaf", "as a subtree"]|Rows]) ].

format_collapse_row(Collapse, [Title|Errors]) :-
    format_path_title(Collapse.path, Title),
    maplist(format_error_count, [Collapse.as_leaf, Collapse.as_tree], Errors).

pruning_blocks([], _) --> [].
pruning_blocks([First|Others], Settings) -->
    { maplist(format_pruning_row, [First|Others], Rows),
      get_dict(confidence, Settings, Confidence),
      (   get_dict(cost_loss, Settings, _)
      ->  Losses-Unit = "costs"-"in cost"
      ;   Losses-Unit = "errors"-"errors"
      ),
      format(string(Caption), "Estimated ~s at confidence ~w, from the bottom of the tree up.",
             [Losses, Confidence]),
      format(string(Rule), "The simplest choice wins unless a later one saves more than 0.1 ~s.",
             [Unit]) },
    [ section("Pruning"),
      lines([Caption, Rule]),
      grid([left, left, right, right, right, left],
           [["node", "test", "as a leaf", "as its largest branch", "as it is", "choice"]|Rows]) ].

format_pruning_row(Pruning, [Title, Test, AsLeaf, AsBranch, AsTree, Choice]) :-
    format_path_title(Pruning.path, Title),
    display_text(Pruning.attribute, Test),
    maplist(format_error_count, [Pruning.as_leaf, Pruning.as_branch, Pruning.as_tree],
            [AsLeaf, AsBranch, AsTree]),
    format_pruning_choice(Pruning.choice, Pruning.raised, Choice).

format_error_count(Errors, Text) :-
    (   Errors == none -> Text = "-" ; format(string(Text), "~2f", [Errors]) ).

format_pruning_choice(leaf, _, "a leaf").
format_pruning_choice(keep, _, "keep").
format_pruning_choice(raise, Condition, Text) :-
    abbreviate_condition(Condition, Abbreviated),
    string_concat("raise ", Abbreviated, Text).

complexity_blocks([], _) --> [].
complexity_blocks([First|Others], Settings) -->
    { get_dict(ccp_alpha, Settings, Alpha),
      maplist(format_complexity_row(Alpha), [First|Others], Rows),
      describe_complexity_costs(Alpha, Lines) },
    [ section("Cost-complexity pruning"),
      lines([ "From the bottom up, a subtree is kept if it saves more impurity than its penalty."
            | Lines ]),
      grid([left, left, right, right, right, right, right, left],
           [ ["node", "test", "leaves", "as a leaf", "as it is", "saving", "penalty", "choice"]
           | Rows ]) ].

describe_complexity_costs(Alpha, Lines) :-
    (   Alpha == none
    ->  Lines = [ "A leaf's impurity is in bits: its rows times its entropy.",
                  "A split costs (classes at the node - 1)/(2 ln 2) + log2(features x tests).",
                  "For a threshold, tests is min(values in the column, rows at the node) - 1;",
                  "for categories, the splits with sets of those sizes; for \"is missing\", 1." ]
    ;   format(string(Penalty), "The penalty is ~w for each leaf after the first.", [Alpha]),
        Lines = ["A leaf's impurity is weighted by its fraction of the rows.", Penalty]
    ).

format_complexity_row(Alpha, Pruning, Row) :-
    _{path: Path, attribute: Name, leaf_count: LeafCount, as_leaf: AsLeaf, as_tree: AsTree,
      penalty: Penalty, choice: Choice} :< Pruning,
    format_path_title(Path, Title),
    display_text(Name, Test),
    Saving is max(0.0, AsLeaf - AsTree),
    (   Alpha == none -> Format = format_error_count ; Format = format_score ),
    maplist(Format, [AsLeaf, AsTree, Saving, Penalty], Scores),
    format_pruning_choice(Choice, none, ChoiceText),
    number_string(LeafCount, Leaves),
    append([Title, Test, Leaves|Scores], [ChoiceText], Row).
