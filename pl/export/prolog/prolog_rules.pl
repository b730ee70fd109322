:- module(pydt_prolog_rules, [write_rules/3]).
:- set_module(base(pydt_prelude)).
:- set_prolog_flag(optimise, true).
:- use_module('../../data/schema').
:- use_module('../../data/value').
:- use_module('../../model/condition', [outcome_values/2]).
:- use_module('../code_text').
:- use_module('../iso_syntax').
:- use_module(prolog_goals).

/** <module> Rendering a root as a rule for each leaf, in ISO Prolog */

%!  write_rules(+Root, +Target, +Context) is det.
%   Context is as in prolog_goals.pl.
write_rules(Root, Target, Context) :-
    write_rules(Root, [], Target, Context).

write_rules(first_match(Rules), Path0, Target, Context) :-
    forall(member(Conditions-Leaf, Rules),
           ( foldl(add_path_condition(Context), Conditions, Path0, Path),
             write_rules(Leaf, Path, Target, Context) )).
write_rules(split(Attribute, _, Branches), Path0, Target, Context) :-
    forall(member(branch(Outcome, _, Child), Branches),
           ( add_path_condition(Context, Attribute-Outcome, Path0, Path),
             write_rules(Child, Path, Target, Context) )).
write_rules(leaf(Label, Number-_, Output, Comment), Path, Target, Context) :-
    context_prefix(Context, Prefix),
    (   Output = linear(_, _, _)
    ->  Result = '$VAR'('Prediction'),
        format_equation(Prefix, Output, Equation),
        Goals0 = [Equation]
    ;   (   attribute_values(Target, _)
        ->  decode_attribute_value(Target, Label, Result)
        ;   Result = Label
        ),
        Goals0 = []
    ),
    path_lines(Path, Tests),
    append(Tests, Goals0, Goals),
    (   Goals == [] -> Row = '_', Neck = "." ; Row = 'Row', Neck = " :-" ),
    prefix_functor(Prefix, rule(Number, '$VAR'(Row), Result), Head),
    iso_text(Head, Text),
    format("~n~w~s~t~58|  % ~s~n", [Text, Neck, Comment]),
    atomic_list_concat(Goals, ',\n    ', Body),
    (   Goals == [] -> true ; format("    ~w.~n", [Body]) ).

% Goal binds the variable Prediction to the value of a linear output, which has a term on each line.
format_equation(Prefix, linear(Intercept, Terms, Low-High), Goal) :-
    maplist(format_linear_term(iso_text, format_factor), Terms, Lines),
    atomic_list_concat([Intercept|Lines], '\n        ', Sum),
    format(string(Goal), "~w_linear(Row,~n        ~w,~n        range(~w, ~w), Prediction)",
           [Prefix, Sum, Low, High]).

format_factor(Term, Text) :-
    factor_term(Term, Factor),
    iso_text(Factor, Text).

factor_term(slope(Attribute, _, Min-Max, Fill), value(Name, range(Min, Max), if_missing(Fill))) :-
    attribute_name(Attribute, Name).
factor_term(indicator(Attribute-Outcome, _), Factor) :-
    attribute_name(Attribute, Name),
    (   outcome_values(Outcome, Encoded)
    ->  maplist(decode_attribute_value(Attribute), Encoded, Values),
        Factor = among(Name, Values)
    ;   Factor = missing(Name)
    ).
