:- module(pydt_python_syntax, [value_literal/3, set_literal/3, format_condition/3]).
:- set_module(base(pydt_prelude)).
:- set_prolog_flag(optimise, true).
:- use_module('../../data/value').
:- use_module('../../model/condition', [known_outcome/2, shorten_bound/3, takes_missing/1]).
:- use_module('../code_text').

/** <module> Literals and conditions in Python */

%!  value_literal(+Attribute, +Encoded, -Literal:atomic) is det.
value_literal(attribute(_, Type, _, _), Encoded, Literal) :-
    decode_value(Type, Encoded, Term),
    (   Type == boolean -> memberchk(Encoded-Literal, [true-"True", false-"False"])
    ;   compound(Term) -> temporal_literal(Term, Literal)
    ;   \+ number(Term) -> json_string(Term, Literal)
    ;   float(Term), abs(Term) =:= inf
    ->  value_text(real, Term, Text),
        format(string(Literal), "float(\"~s\")", [Text])
    ;   Literal = Term
    ).

temporal_literal(Term, Literal) :-
    Term =.. [Functor|Fields0],
    memberchk(Functor-Open, [date-"_dt.date(", time-"_dt.time(", date_time-"_dt.datetime("]),
    (   append(Leading, [Seconds], Fields0), float(Seconds)
    ->  Total is round(Seconds*1_000_000),
        divmod(Total, 1_000_000, Second, Microsecond),
        append(Leading, [Second, Microsecond], Fields)
    ;   Fields = Fields0
    ),
    enclose_items(Open, Fields, ")", Literal).

%!  set_literal(+Attribute, +Values:list, -Literal:string) is det.
set_literal(Attribute, Values, Literal) :-
    maplist(value_literal(Attribute), Values, Items),
    enclose_items("{", Items, "}", Literal).

%!  format_condition(+Strategy, +Condition:pair, -Text:string) is det.
%   Text tests the dict `row`. A missing value raises KeyError only if Strategy is `fractional`.
format_condition(Strategy, Attribute-Outcome, Text) :-
    name_literal(Attribute, Key),
    (   Outcome == is_missing
    ->  Parts = [Key, " not in row"]
    ;   Outcome == not_missing
    ->  Parts = [Key, " in row"]
    ;   known_outcome(Outcome, Known),
        format_comparison(Attribute, Known, Comparison),
        (   Strategy == fractional -> Guard = []
        ;   takes_missing(Outcome) -> Guard = [Key, " not in row or "]
        ;   Guard = [Key, " in row and "]
        ),
        append(Guard, ["row[", Key, "]", Comparison], Parts)
    ),
    atomics_to_string(Parts, Text).

% Text is an operator and its right operand.
format_comparison(Attribute, Outcome, Text) :-
    (   Outcome = among(Values)
    ->  Operator = " in ",
        set_literal(Attribute, Values, Operand)
    ;   shorten_bound(Attribute, Outcome, Shortened),
        memberchk(Shortened-Operator, [ equal(X)-" == ", at_most(X)-" <= ", above(X)-" > ",
                                        below(X)-" < ", at_least(X)-" >= " ]),
        value_literal(Attribute, X, Operand)
    ),
    string_concat(Operator, Operand, Text).
