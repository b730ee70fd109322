:- module(pydt_condition_text,
          [ display_value/3, value_set_text/2, outcome_text/3, condition_text/3, conditions_text/3,
            join_conditions/3, format_conjuncts/3
          ]).
:- set_module(base(pydt_prelude)).
:- use_module('../util/text_format').
:- use_module('../data/schema').
:- use_module('../data/value').
:- use_module(condition).

/** <module> Formatting values and conditions for display

Besides the outcomes of condition.pl, these accept below(T), at_least(T) and except(Values).
*/

:- meta_predicate
    join_conditions(2, +, -),
    format_conjuncts(2, +, -).

%!  display_value(+Attribute, +Value, -Text:string) is det.
%   Text is the encoded Value in Attribute's notation, safe to print on one line. A value too large
%   to scale exactly prints as a plain number.
display_value(Attribute, Value, Text) :-
    (   is_duration(Attribute), abs(Value) < 1.0e15
    ->  duration_text(Value, Text)
    ;   is_percentage(Attribute), abs(Value) < 1.0e13
    ->  Percent is float(Value*100),
        format(string(Text), "~15g%", [Percent])
    ;   attribute_type(Attribute, Type),
        value_text(Type, Value, Unescaped),
        display_text(Unescaped, Text)
    ).

%!  value_set_text(+Texts:list, -Text:string) is det.
%   Text is such as "{red, green}". An element that has a comma or a brace is quoted.
value_set_text(Texts, Text) :-
    maplist(quote_set_element, Texts, Elements),
    atomic_list_concat(Elements, ', ', Joined),
    format(string(Text), "{~w}", [Joined]).

quote_set_element(Text, Element) :-
    (   ( split_string(Text, ",{}", "", [_]) ; sub_string(Text, 0, 1, _, "\"") )
    ->  Element = Text
    ;   format(string(Element), "\"~w\"", [Text])
    ).

%!  outcome_text(+Attribute, +Outcome, -Text:string) is det.
%   Text is such as "<= 3", "= red", "in {red, green} or missing" or "is missing".
outcome_text(_, is_missing, Text) =>
    Text = "is missing".
outcome_text(_, not_missing, Text) =>
    Text = "is not missing".
outcome_text(Attribute, or_missing(Known), Text) =>
    outcome_text(Attribute, Known, KnownText),
    string_concat(KnownText, " or missing", Text).
outcome_text(Attribute, Outcome0, Text) =>
    (   outcome_bound(Attribute, Outcome0, Bound)
    ->  shorten_bound(Attribute, Bound, Outcome)
    ;   Outcome = Outcome0
    ),
    (   functor(Outcome, other, _)
    ->  Text = "= anything else"
    ;   value_operator(Outcome, Operator, Value)
    ->  display_value(Attribute, Value, ValueText),
        string_concat(Operator, ValueText, Text)
    ;   set_operator(Outcome, Operator, Values),
        maplist(display_value(Attribute), Values, Texts),
        value_set_text(Texts, SetText),
        string_concat(Operator, SetText, Text)
    ).

value_operator(equal(Value), "= ", Value).
value_operator(among([Value]), "= ", Value).
value_operator(except([Value]), "is not ", Value).
value_operator(at_most(Value), "<= ", Value).
value_operator(above(Value), "> ", Value).
value_operator(below(Value), "< ", Value).
value_operator(at_least(Value), ">= ", Value).

set_operator(among(Values), "in ", Values).
set_operator(except(Values), "not in ", Values).

%!  condition_text(+Attribute, +Outcome, -Text:string) is det.
%   Text is such as "age <= 3". A derived feature has its own text for `yes` and for `no`.
condition_text(attribute(_, _, values([yes, no]), Annotations), equal(Value), Text) :-
    memberchk(notation(Value, Label), Annotations),
    !,
    display_text(Label, Text).
condition_text(Attribute, Outcome, Text) :-
    attribute_name(Attribute, Name),
    display_text(Name, NameText),
    outcome_text(Attribute, Outcome, Relation),
    atomics_to_string([NameText, " ", Relation], Text).

%!  conditions_text(+Schema, +Conditions:list(pair), -Text:string) is det.
%   As join_conditions/3, with condition_text/3 for each Name-Outcome.
conditions_text(Schema, Conditions, Text) :-
    join_conditions(named_condition_text(Schema), Conditions, Text).

%!  join_conditions(:FormatCondition, +Conditions:list(pair), -Text:string) is det.
%   Text joins with "and" the texts of format_conjuncts/3. It is "always" for no Conditions.
join_conditions(FormatCondition, Conditions, Text) :-
    (   Conditions == []
    ->  Text = "always"
    ;   format_conjuncts(FormatCondition, Conditions, Texts),
        atomic_list_concat(Texts, ' and ', Joined),
        atom_string(Joined, Text)
    ).

%!  format_conjuncts(:FormatCondition, +Conditions:list(pair), -Texts:list(string)) is det.
%   Texts are from call(FormatCondition, Condition, Text). Among several Conditions, one that has an
%   "or" is in parentheses.
format_conjuncts(FormatCondition, Conditions, Texts) :-
    (   Conditions = [_]
    ->  maplist(FormatCondition, Conditions, Texts)
    ;   maplist(conjunct_text(FormatCondition), Conditions, Texts)
    ).

conjunct_text(FormatCondition, Condition, Text) :-
    call(FormatCondition, Condition, Bare),
    (   Condition = _-or_missing(_) -> atomics_to_string(["(", Bare, ")"], Text) ; Text = Bare ).

named_condition_text(Schema, Name-Outcome, Text) :-
    schema_attribute(Schema, Name, Attribute),
    condition_text(Attribute, Outcome, Text).
