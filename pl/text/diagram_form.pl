:- module(pydt_diagram_form, [diagram_form/3]).
:- set_module(base(pydt_prelude)).
:- use_module('../util/text_format').
:- use_module('../data/schema').
:- use_module('../data/value').
:- use_module('../model/condition_text').
:- use_module('../model/model').
:- use_module(diagram, [list_branch_conditions/3]).
:- autoload('../model/guard', [finite_bound/3]).
:- autoload('../model/linear_output', [term_condition/2]).
:- autoload(number_text, [model_number_style/2]).

/** <module> The data for the input form of a picture's HTML page */

max_form_leaves(100000).         % of an ensemble, whose page takes about 100 bytes for each

%!  diagram_form(+Model, +Row, -Form:list) is det.
%   Form is nested lists, which the page reads as JSON: [Fields, Trees, Combiner, Guards,
%   DecisionRule, MissingValueNote, Notation]. It is [] if Model is too large for a page.
%
%     - A field is [Name, Type, Values, Initial, Ordered]. Values has the texts of a nominal
%       attribute's values, or of an ordered one's range. Initial is the content of its input for
%       Row, which may be `none`, or "". Ordered is [] or [Range, Markers, Notation, MarkerTexts]:
%       the entries of the range and of the markers of a missing value, [Key, Text] for each
%       notation/2, and the markers as text.
%     - A tree, or a rule list, has [Depth, FieldIndex, Conditions, Fraction, Output] for each node
%       in preorder. A row goes to the first child whose Conditions hold or, if the parent tests the
%       field at FieldIndex and its value is missing, to each by its Fraction. FieldIndex is -1 for
%       a root or a rule. Output is [] unless the node is a leaf.
%     - A condition is [FieldIndex, Relation, Entries, HoldsIfMissing], where the last is 0 or 1.
%     - A linear leaf's output is [linear, Intercept, Terms, [Low, High]]. A term is [Coefficient,
%       Condition], followed for a slope by [Min, Max] and Fill.
%     - Combiner is [Intercepts, Divisor, Link], as in combiner.pl.
%     - A guard is [Conditions, Effect], where Effect has the forbidden classes' indices, or else
%       [Side, Bound] for each finite bound, with the Side `min` or `max`.
%     - DecisionRule is [Coefficients, TieTolerance, MedianOrder]. Coefficients has [Index, Factor]
%       for each term of decision_coefficients/2, and MedianOrder class indices. Either may be [].
%     - Notation is that of a numeric target (number_text.pl), or `none`.
%
%   An entry is a nominal value's index, or the text of an encoded number, which JSON could round.
diagram_form(Model, _, Form),
        model_has(Model, ensemble), model_size(Model, Size), max_form_leaves(Max), Size > Max =>
    Form = [].
diagram_form(Model, Row, Form) =>
    Form = [Fields, Trees, Combiner, Guards, DecisionRule, Note, Notation],
    encode_combiner(Model, Combiner),
    encode_decision_rule(Model, DecisionRule),
    model_missing_strategy(Model, Strategy),
    missing_value_note(Strategy, Note),
    (   model_has(Model, regression)
    ->  model_number_style(Model, style(Notation, _))
    ;   Notation = none
    ),
    tested_attributes(Model, Tested),
    foldl(create_input, Tested, Pairs, 0, _),
    dict_pairs(Inputs, inputs, Pairs),
    maplist(encode_field(Row), Pairs, Fields),
    model_guards(Model, ModelGuards),
    maplist(encode_guard(Model, Inputs), ModelGuards, Guards),
    model_outlines(Model, Roots),
    maplist(encode_tree(Inputs), Roots, Trees).

encode_combiner(Model, [Intercepts, Divisor, Link]) :-
    (   model_combiner(Model, sum(Intercepts, Divisor, Link))
    ->  true
    ;   Divisor-Link = 1-identity,
        (   model_has(Model, classes)
        ->  model_classes(Model, Classes),
            zero_vector(Classes, Intercepts)
        ;   Intercepts = [0]
        )
    ).

encode_decision_rule(Model, [Coefficients, TieTolerance, MedianOrder]) :-
    model_decision_rule(Model, DecisionRule),
    (   model_has(Model, classes), decision_coefficients(DecisionRule, Terms)
    ->  maplist(maplist(encode_pair), Terms, Coefficients)
    ;   Coefficients = []
    ),
    tie_tolerance(TieTolerance),
    (   model_median_order(Model, Order) -> true ; Order = [] ),
    maplist(encode_class(Model), Order, MedianOrder).

encode_class(Model, Class, Index) :-
    model_classes(Model, Classes),
    once(nth0(Index, Classes, Class)).

encode_guard(Model, Inputs, guard(Conditions0, Effect0, _), [Conditions, Effect]) :-
    maplist(encode_condition(Inputs), Conditions0, Conditions),
    (   Effect0 = forbid(Classes)
    ->  maplist(encode_class(Model), Classes, Effect)
    ;   findall([Side, Bound], finite_bound(Effect0, Side, Bound), Effect)
    ).

encode_tree(Inputs, Root, Nodes) :-
    phrase(encode_subtree(Root, edge(0, -1, [], 1), Inputs), Nodes).

encode_subtree(leaf(_, _, Output0, _), Edge, Inputs) -->
    { encode_output(Inputs, Output0, Output) },
    encode_node(Edge, Output, Inputs).
encode_subtree(split(Name, _, Branches), Edge, Inputs) -->
    encode_node(Edge, [], Inputs),
    { arg(1, Edge, Depth), ChildDepth is Depth + 1 },
    foldl(encode_branch(Name, ChildDepth, Inputs), Branches).
encode_subtree(first_match(Rules), Edge, Inputs) -->
    encode_node(Edge, [], Inputs),
    foldl(encode_rule(Inputs), Rules).

encode_branch(Name, Depth, Inputs, Branch) -->
    { Branch = branch(_, Fraction, Child),
      get_dict(Name, Inputs, input(Index, _, _)),
      list_branch_conditions(Name, Branch, Conditions) },
    encode_subtree(Child, edge(Depth, Index, Conditions, Fraction), Inputs).

encode_rule(Inputs, Conditions-Leaf) -->
    encode_subtree(Leaf, edge(1, -1, Conditions, 0), Inputs).

encode_node(edge(Depth, Index, Conditions0, Fraction), Output, Inputs) -->
    { maplist(encode_condition(Inputs), Conditions0, Conditions) },
    [[Depth, Index, Conditions, Fraction, Output]].

missing_value_note(fractional, "If a value is missing, the row is divided among the branches.").
missing_value_note(branch, "If a value is missing, the row takes one branch.").
missing_value_note(no_match,
                   "If a value is missing, no rule that tests it holds, unless the rule says so.").

encode_pair(Key-Value, [Key, Value]).

create_input(Attribute, Name-input(Index, Attribute, Codes), Index, Next) :-
    attribute_name(Attribute, Name),
    (   attribute_values(Attribute, Values) -> value_codes(Values, Codes) ; Codes = ordered ),
    Next is Index + 1.

encode_field(Row, Name-Input, [NameText, Type, Texts, Initial, Ordered]) :-
    Input = input(_, Attribute, _),
    display_text(Name, NameText),
    (   attribute_range(Attribute, Min, Max)
    ->  attribute_type(Attribute, Type),
        Values = [Min, Max],
        attribute_markers(Attribute, MarkerTexts, Numbers),
        maplist(maplist(encode_entry(Input)), [Values, Numbers], [Range, Markers]),
        findall([Key, Text], ( input_notation(Key), attribute_notation(Attribute, Key, Text) ),
                Notation),
        Ordered = [Range, Markers, Notation, MarkerTexts]
    ;   Type-Ordered = nominal-[],
        attribute_values(Attribute, Values)
    ),
    maplist(display_value(Attribute), Values, Texts),
    (   Row \== none, memberchk(Name-Value, Row)
    ->  (   Type == nominal -> encode_entry(Input, Value, Initial)
        ;   value_text(Type, Value, Initial)
        )
    ;   Initial = ""
    ).

% The keys of the notations that decide how an input's text is parsed.
input_notation(Key) :-
    member(Key, [decimal, unit, duration, date_order, zone]).

encode_entry(input(_, _, Codes), Value, Entry) :-
    (   Codes == ordered -> value_text(real, Value, Entry) ; value_code(Codes, Value, Entry) ).

encode_output(Inputs, Output0, Output) :-
    (   Output0 = linear(Intercept, Terms0, Low-High)
    ->  maplist(encode_term(Inputs), Terms0, Terms),
        Output = [linear, Intercept, Terms, [Low, High]]
    ;   Output = Output0
    ).

encode_term(Inputs, Term, [Coefficient, Encoded|Limits]) :-
    arg(2, Term, Coefficient),
    term_condition(Term, Condition),
    encode_condition(Inputs, Condition, Encoded),
    (   Term = slope(_, _, Min-Max, Fill) -> Limits = [[Min, Max], Fill] ; Limits = [] ).

encode_condition(Inputs, Name-Tested, [Index, Relation, Entries, HoldsIfMissing]) :-
    (   takes_missing(Tested) -> HoldsIfMissing = 1 ; HoldsIfMissing = 0 ),
    known_outcome(Tested, Outcome),
    get_dict(Name, Inputs, Input),
    arg(1, Input, Index),
    (   outcome_values(Outcome, Values) -> Relation = among ; Outcome =.. [Relation|Values] ),
    maplist(encode_entry(Input), Values, Entries).
