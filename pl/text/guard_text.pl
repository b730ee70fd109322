:- module(pydt_guard_text,
          [ print_guards/1, print_guards/3, guard_sentence/3, guard_statement_text/3,
            median_sentence/2
          ]).
:- set_module(base(pydt_prelude)).
:- use_module('../util/text_format').
:- use_module('../data/schema').
:- use_module('../model/condition_text').
:- use_module('../model/model').
:- use_module(policy_marks, [find_statement_text/3]).

/** <module> An ensemble's guards and its median rule, in words

    Guards, by which the policy overrides the trees:
      If arrears = yes and income < 20000, credit is not approve.
        Statement 1: never(approve, [arrears = yes, income < 20000])
*/

%!  print_guards(+Model) is det.
%   Prints a paragraph with all the guards of Model, if it has any.
print_guards(Model) :-
    model_guards(Model, Guards),
    (   model_has(Model, additive) -> Noun = points ; Noun = trees ),
    format(string(Heading), "Guards, by which the policy overrides the ~w", [Noun]),
    print_guards(Model, Heading, Guards).

%!  print_guards(+Model, +Heading:text, +Guards:list) is det.
%   Prints an empty line, the Heading, and each statement below its Guards, unless there are none.
print_guards(Model, Heading, Guards) :-
    (   Guards == [] -> true ; format("~n~w:~n", [Heading]) ),
    forall(append(_, [Guard|Following], Guards), print_guard(Model, Guard, Following)).

print_guard(Model, Guard, Following) :-
    guard_sentence(Model, Guard, Sentence),
    format("  ~s~n", [Sentence]),
    (   Guard = guard(_, _, Number), Following = [guard(_, _, Number)|_]
    ->  true
    ;   guard_statement_text(Model, Guard, Statement),
        format("    ~s~n", [Statement])
    ).

%!  guard_statement_text(+Model, +Guard, -Text:string) is det.
%   Text is such as "Statement 2: always(no, [age < 18])", on one line.
guard_statement_text(Model, guard(_, _, Number), Text) :-
    (   find_statement_text(Model, Number, Statement)
    ->  format(string(Text), "Statement ~d: ~s", [Number, Statement])
    ;   format(string(Text), "Statement ~d", [Number])
    ).

%!  guard_sentence(+Model, +Guard, -Sentence:string) is det.
%   Sentence is such as "If age <= 18, price is at most 5.".
guard_sentence(Model, guard(Conditions, Effect, _), Sentence) :-
    model_schema(Model, Schema),
    schema_target(Schema, Target),
    attribute_name(Target, Name),
    display_text(Name, NameText),
    describe_effect(Effect, Target, EffectText),
    (   Conditions == []
    ->  format(string(Sentence), "For every row, ~s is ~s.", [NameText, EffectText])
    ;   conditions_text(Schema, Conditions, ConditionsText),
        format(string(Sentence), "If ~s, ~s is ~s.", [ConditionsText, NameText, EffectText])
    ).

describe_effect(forbid(Forbidden), Target, Text) :-
    attribute_values(Target, Classes),
    subtract(Classes, Forbidden, Allowed),
    maplist(length, [Allowed, Forbidden], [AllowedCount, ForbiddenCount]),
    (   AllowedCount =< ForbiddenCount -> Prefix-Listed = ""-Allowed
    ;   Prefix-Listed = "not "-Forbidden
    ),
    join_values(Target, Listed, ' or ', Joined),
    string_concat(Prefix, Joined, Text).
describe_effect(clamp(Low, High), Target, Text) :-
    (   Low =:= High -> Prefix-Bounds = ""-[Low]
    ;   High =:= inf -> Prefix-Bounds = "at least "-[Low]
    ;   Low =:= -inf -> Prefix-Bounds = "at most "-[High]
    ;   Prefix-Bounds = "between "-[Low, High]
    ),
    join_values(Target, Bounds, ' and ', Joined),
    string_concat(Prefix, Joined, Text).

join_values(Target, Values, Separator, Joined) :-
    maplist(display_value(Target), Values, Texts),
    atomic_list_concat(Texts, Separator, Joined).

%!  median_sentence(+Model, -Sentence:string) is semidet.
%   Sentence describes the median rule. Fails if Model has another.
median_sentence(Model, Sentence) :-
    model_median_order(Model, Order),
    model_schema(Model, Schema),
    schema_target(Schema, Target),
    join_values(Target, Order, ' < ', Joined),
    (   model_costs(Model, [])
    ->  format(string(Sentence),
               "The prediction is the median class of ~w, not the most probable.", [Joined])
    ;   format(string(Sentence), "The prediction is a cost-weighted median of ~w: an error costs \c
                                  the sum of its steps.", [Joined])
    ).
