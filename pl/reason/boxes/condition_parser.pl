:- module(pydt_condition_parser,
          [ open_untested_attributes/3, create_open_box/3, parse_attribute/3, parse_value/3,
            parse_class/3, parse_conditions/3, parse_percentage/2, known_values_text/2,
            decode_condition/3, decode_witness/3, decode_witness_value/3, is_unordered/1,
            normalize_name/2
          ]).
:- set_module(base(pydt_prelude)).
:- use_module('../../data/categories').
:- use_module('../../data/letter_case', [fold_case/2]).
:- use_module('../../data/schema').
:- use_module('../../data/value').
:- use_module('../../model/instance').
:- use_module('../../model/model').
:- use_module(box).
:- use_module(witness).

/** <module> Conditions as users write them

    job = clerk      member(job, [clerk, cook])       age < 18      known(age)      integer(age)
    job \= clerk     \+ member(job, [clerk, cook])    age >= 18     unknown(age)
    missing(job)     (age < 18 ; missing(age))

unknown/1 holds only for a missing value. missing/1 also holds for an unseen category, as a model's
test "is missing" does.

A name that the schema does not have is an error. It is also found by its text, so that
marital-status needs no quotes, and in any letter case. A category is matched as in prediction.
*/

%!  open_untested_attributes(+Model, -TestedNames:list, -Schema) is det.
%   In Schema, each unordered attribute that Model never tests lists no values, and takes any Term
%   as raw(Term). A saved model does not keep those values, and saving must not change a proof.
open_untested_attributes(Model, TestedNames, schema(Attributes, Target)) :-
    must_support_proofs(Model),
    model_schema(Model, schema(Declared, Target)),
    tested_attributes(Model, Tested),
    maplist(attribute_name, Tested, TestedNames),
    redact_unused_values(TestedNames, Declared, Attributes).

%!  is_unordered(+Attribute) is semidet.
%   Attribute is nominal, and not ordinal.
is_unordered(Attribute) :-
    attribute_values(Attribute, _),
    \+ is_ordinal(Attribute).

%!  create_open_box(+Schema, +Conditions:list(pair), -Box) is det.
%   As schema_box/2, but an attribute that lists no values gets those that Conditions name.
create_open_box(schema(Attributes0, Target), Conditions, Box) :-
    maplist(list_named_values_if_open(Conditions), Attributes0, Attributes),
    schema_box(schema(Attributes, Target), Box).

list_named_values_if_open(Conditions, Attribute0, Attribute) :-
    (   Attribute0 = attribute(Name, Type, values([]), _)
    ->  findall(Term, ( member(Name-Outcome, Conditions), sub_term(raw(Term), Outcome) ), Named),
        list_to_set(Named, Terms),
        include(atom, Terms, Texts),
        find_unseen_text([attribute(Name, text, values(Texts), [])], Unseen),
        findall(raw(Term), member(Term, Terms), Values),
        Attribute = attribute(Name, Type, values(Values), [unseen(Unseen)])
    ;   Attribute = Attribute0
    ).

%!  parse_attribute(+Schema, +Term, -Attribute) is det.
%   Term is the name of Attribute: exactly or else, if that is unambiguous, by normalize_name/2.
%   @error existence_error(attribute, Name)
parse_attribute(Schema, Term, Attribute) :-
    (   ground(Term) -> format_term(Term, Text) ; Text = Term ),
    schema_attributes(Schema, Attributes),
    (   atom(Text),
        \+ memberchk(attribute(Text, _, _, _), Attributes),
        normalize_name(Text, Normalized),
        include(has_normalized_name(Normalized), Attributes, [First|Others])
    ->  (   Others == []
        ->  Attribute = First
        ;   maplist(attribute_name, [First|Others], Names),
            abbreviate_list(Names, NamesText),
            throw_error(data, domain_error(unambiguous_attribute, Text),
                        "~q matches several attributes; write one of them exactly: ~w",
                        [Text, NamesText])
        )
    ;   schema_attribute(Schema, Text, Attribute)
    ).

has_normalized_name(Normalized, attribute(Name, _, _, _)) :-
    normalize_name(Name, Normalized).

%!  normalize_name(+Name:atom, ?Normalized:atom) is semidet.
%   Normalized is Name without padding, letter case, or the comment sign before a header. Options
%   match columns by the same rule, in pydt/data/names.py.
normalize_name(Name, Normalized) :-
    trim_padding(Name, Trimmed),
    fold_case(Trimmed, Folded),
    (   atom_concat('# ', Uncommented, Folded) -> Normalized = Uncommented ; Normalized = Folded ).

% Text is Term without quotes, so that marital-status reads as 'marital-status'.
format_term(Term, Text) :-
    format(atom(Text), "~W", [Term, [module(pydt_condition_parser), max_depth(50)]]).

%!  parse_value(+Attribute, +Term, -Value) is det.
%   Value is the user's Term in the encoding of Attribute. Raises an error if it is not a value.
parse_value(Attribute, Term, Value) :-
    Attribute = attribute(Name, Type, Domain, _),
    (   ground(Term), encode_term(Domain, Attribute, Term, Encoded)
    ->  Value = Encoded
    ;   Domain = values([_|_])
    ->  known_values_text(Attribute, Known),
        throw_error(data, existence_error(value, Term), "~q has no value ~W; it has: ~w",
                    [Name, Term, [quoted(true), max_depth(8)], Known])
    ;   Domain = values([])
    ->  throw_error(data, type_error(category, Term), "~q must be compared with a category, not ~W",
                    [Name, Term, [quoted(true), max_depth(8)]])
    ;   throw_value_error(Name, Type, Term)
    ).

encode_term(range(_, _), attribute(_, Type, _, _), Term, Value) :-
    (   Type == real, parse_percentage(Term, Fraction)
    ->  Value = Fraction
    ;   encode_value(Type, Term, Value)
    ).
encode_term(values(Values), Attribute, Term, Value) :-
    \+ is_list(Term),
    (   term_type(Term, Type), encode_value(Type, Term, _) -> Key = Term ; format_term(Term, Key) ),
    (   Values == [] -> Value = raw(Key) ; match_category(Attribute, Key, Value) ).

%!  parse_percentage(+Term, -Fraction:float) is semidet.
%   Term is text such as '15%'. Fraction is the float nearest to 0.15, as for a cell of a table.
parse_percentage(Term, Fraction) :-
    ( atom(Term) ; string(Term) ),
    string_concat(Digits, "%", Term),
    catch(number_string(Percent, Digits), error(syntax_error(_), _), fail),
    catch(Fraction is float(rationalize(Percent) rdiv 100), error(_, _), fail),
    !.

%!  parse_class(+Schema, +Term, -Class) is det.
%   As parse_value/3, for the target of Schema.
parse_class(Schema, Term, Class) :-
    schema_target(Schema, Target),
    parse_value(Target, Term, Class).

%!  known_values_text(+Attribute, -Text:atom) is det.
%   Text lists the first few values of a nominal Attribute, for a message.
known_values_text(attribute(_, Type, values(Values), _), Text) :-
    maplist(value_text(Type), Values, Texts),
    abbreviate_list(Texts, Text).

%!  parse_conditions(+Schema, +Terms:list, -Conditions:list(pair)) is det.
%   Conditions has a Name-Outcome, as in value_sets.pl, for each of the Terms, such as `age < 18`.
parse_conditions(Schema, Terms, Conditions) :-
    (   is_list(Terms)
    ->  maplist(parse_condition(Schema), Terms, Conditions)
    ;   throw_error(data, type_error(list, Terms),
                    "conditions go in a list, such as [age < 18], not ~W",
                    [Terms, [quoted(true), max_depth(8)]])
    ).

parse_condition(Schema, Term, Name-Outcome) :-
    (   subsumes_term((_ ; _), Term)
    ->  parse_disjunction(Schema, Term, Name-Outcome)
    ;   condition_syntax(Pattern, NameTerm, OutcomeTerm), subsumes_term(Pattern, Term)
    ->  Pattern = Term,
        parse_attribute(Schema, NameTerm, Attribute),
        attribute_name(Attribute, Name),
        (   type_mismatch_message(OutcomeTerm, Attribute, Format)
        ->  throw_error(data, domain_error(condition, Term), Format, [Name])
        ;   map_outcome_values(parse_value(Attribute), OutcomeTerm, Outcome)
        )
    ;   throw_error(data, domain_error(condition, Term),
                    "~W is not a condition; compare an attribute with a value by =, \\=, <, =<, > \c
                     or >=", [Term, [quoted(true), max_depth(8)]])
    ).

parse_disjunction(Schema, (First ; Second), Name-or_missing(Outcome)) :-
    (   parse_conditions(Schema, [First, Second], Conditions),
        select(Name-is_missing, Conditions, [Name-Parsed])
    ->  Outcome = Parsed
    ;   throw_error(data, domain_error(condition, (First ; Second)),
                    "~W is not a condition; a disjunction joins a condition and missing/1 of the \c
                     same attribute, as in (age < 18 ; missing(age))",
                    [(First ; Second), [quoted(true), max_depth(8)]])
    ).

condition_syntax(Name = Value, Name, equal(Value)).
condition_syntax(Name \= Value, Name, except([Value])).
condition_syntax(member(Name, Values), Name, among(Values)).
condition_syntax(\+ member(Name, Values), Name, except(Values)).
condition_syntax(Name =< Value, Name, at_most(Value)).
condition_syntax(<=(Name, Value), Name, at_most(Value)).
condition_syntax(Name > Value, Name, above(Value)).
condition_syntax(Name < Value, Name, below(Value)).
condition_syntax(Name >= Value, Name, at_least(Value)).
condition_syntax(known(Name), Name, known).
condition_syntax(unknown(Name), Name, missing).
condition_syntax(missing(Name), Name, is_missing).
condition_syntax(integer(Name), Name, integer).

% Format, which takes the attribute's name, says why Outcome does not apply to Attribute.
type_mismatch_message(Outcome, Attribute, Format) :-
    (   ( Outcome = among(Values) ; Outcome = except(Values) )
    ->  (   attribute_values(Attribute, _)
        ->  \+ is_list(Values),
            Format = "member(~q, ...) needs a list of values"
        ;   Format = "~q is ordered, so compare it by =, <, =<, > or >="
        )
    ;   Outcome == integer
    ->  \+ ( Attribute = attribute(_, Type, range(_, _), _), memberchk(Type, [integer, real]) ),
        Format = "integer/1 needs a numeric attribute, and ~q is not one"
    ;   compound(Outcome), Outcome \= equal(_),
        is_unordered(Attribute),
        Format = "the values of ~q have no order, so test it by =, \\= or member/2"
    ).

:- meta_predicate map_outcome_values(2, +, -).

% Outcome is Outcome0 with each value that it mentions mapped by call(Convert, Value0, Value).
map_outcome_values(Convert, Outcome0, Outcome) :-
    Outcome0 =.. [Relation|Arguments0],
    (   memberchk(Relation, [among, except])
    ->  maplist(maplist(Convert), Arguments0, Arguments)
    ;   maplist(Convert, Arguments0, Arguments)
    ),
    Outcome =.. [Relation|Arguments].

%!  decode_condition(+Schema, +Condition:pair, -Term) is det.
%   Term is Condition as users write it: the inverse of parse_conditions/3, for one element.
decode_condition(Schema, Name-or_missing(Outcome), Term) =>
    decode_condition(Schema, Name-Outcome, KnownTerm),
    Term = (KnownTerm ; missing(Name)).
decode_condition(Schema, Name-Outcome, Term) =>
    schema_attribute(Schema, Name, Attribute),
    map_outcome_values(decode_witness_value(Attribute), Outcome, OutcomeTerm),
    once(condition_syntax(Term, Name, OutcomeTerm)).

%!  decode_witness(+Schema, +Witness:list(pair), -Instance:list(pair)) is det.
%   Instance has the Name-Value pairs of Witness, with the values as users write them.
decode_witness(Schema, Witness, Instance) :-
    maplist(decode_named_value(Schema), Witness, Instance).

decode_named_value(Schema, Name-Value, Name-Term) :-
    schema_attribute(Schema, Name, Attribute),
    decode_witness_value(Attribute, Value, Term).

%!  decode_witness_value(+Attribute, +Value, -Term) is det.
%   As decode_attribute_value/3, for a Value that may be raw(Term).
decode_witness_value(Attribute, Value, Term) :-
    (   Value = raw(Raw) -> Term = Raw ; decode_attribute_value(Attribute, Value, Term) ).
