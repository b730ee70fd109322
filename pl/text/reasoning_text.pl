:- module(pydt_reasoning_text, [class_text/3, row_value_text/4, region_text/3]).
:- set_module(base(pydt_prelude)).
:- use_module('../util/text_format').
:- use_module('../data/schema').
:- use_module('../model/condition_text').
:- use_module('../model/model').
:- use_module('../reason/boxes/condition_parser', [is_unordered/1]).

/** <module> Formatting that the printed reasons, verdicts and diffs share */

% A longer list of categories prints as its complement, if that is under half as long.
max_uncomplemented_count(3).

%!  class_text(+Model, +Class, -Text:string) is det.
class_text(Model, Class, Text) :-
    model_schema(Model, schema(_, Target)),
    display_value(Target, Class, Text).

%!  row_value_text(+Schema, +Row:list(pair), +Name, -Text:string) is det.
%   Text is the value of Name in Row, which may be a witness, or "missing".
row_value_text(Schema, Row, Name, Text) :-
    (   memberchk(Name-Value, Row)
    ->  schema_attribute(Schema, Name, Attribute),
        witness_value_text(Attribute, Value, Text)
    ;   Text = "missing"
    ).

witness_value_text(_, raw(Term), Text) =>
    display_value(attribute(raw, text, values([]), []), Term, Text).
witness_value_text(Attribute, Value, Text) =>
    display_value(Attribute, Value, Text).

%!  region_text(+Schema, +Conditions:list(pair), -Text:string) is det.
%   As conditions_text/3, for Conditions from box_conditions/2.
region_text(Schema, Conditions, Text) :-
    join_conditions(box_condition_text(Schema), Conditions, Text).

box_condition_text(Schema, Name-Outcome, Text) :-
    schema_attribute(Schema, Name, Attribute),
    (   box_outcome_text(Outcome, Attribute, OutcomeText)
    ->  display_text(Name, NameText),
        atomics_to_string([NameText, " ", OutcomeText], Text)
    ;   condition_text(Attribute, Outcome, Text)
    ).

% Text is such as "is known". Fails for an Outcome that condition_text/3 can print.
box_outcome_text(known, _, "is known").
box_outcome_text(missing, _, "is missing").
box_outcome_text(or_missing(Outcome), Attribute, Text) :-
    box_outcome_text(Outcome, Attribute, KnownText),
    string_concat(KnownText, ", or missing", Text).
box_outcome_text(Outcome, Attribute, Text) :-
    attribute_values(Attribute, AllValues),
    (   Outcome = except(Values)
    ->  (   Values == AllValues
        ->  Text = "is an unseen category"
        ;   membership_text("is not "-"not in ", Attribute, Values, Text)
        )
    ;   outcome_values(Outcome, Values),
        (   is_unordered(Attribute), find_shorter_complement(AllValues, Values, Complement)
        ->  (   Complement == []
            ->  Text = "is any seen category"
            ;   membership_text("is a seen category other than "-"is a seen category not in ",
                                Attribute, Complement, Text)
            )
        ;   memberchk(raw(_), Values),
            membership_text("= "-"in ", Attribute, Values, Text)
        )
    ).

find_shorter_complement(AllValues, Values, Complement) :-
    length(Values, Count),
    max_uncomplemented_count(MaxCount),
    Count > MaxCount,
    subtract_values(AllValues, Values, Unlisted),
    exclude(subsumes_term(raw(_)), Unlisted, Complement),
    length(Complement, ComplementCount),
    Count > 2*ComplementCount.

% Text is ValuePrefix and the only one of the Values, or SetPrefix and the set of them.
membership_text(ValuePrefix-SetPrefix, Attribute, Values, Text) :-
    maplist(witness_value_text(Attribute), Values, Texts),
    (   Texts = [Only]
    ->  string_concat(ValuePrefix, Only, Text)
    ;   value_set_text(Texts, SetText),
        string_concat(SetPrefix, SetText, Text)
    ).
