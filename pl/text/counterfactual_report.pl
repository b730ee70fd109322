:- module(pydt_counterfactual_report, [print_counterfactual/5]).
:- set_module(base(pydt_prelude)).
:- use_module('../util/text_format').
:- use_module('../model/model').
:- use_module('../model/predict').
:- use_module('../reason/explain/change_cost', [apply_changes/3]).
:- use_module('../reason/explain/counterfactual_target', [target_conditions/4]).
:- use_module(decision_text).
:- use_module(reasoning_text).
:- autoload('../model/guard', [select_overriding_guards/4]).
:- autoload(guard_text, [guard_sentence/3]).

/** <module> Printing counterfactuals */

%!  print_counterfactual(+Model, +Row:list(pair), +Target, +Options:list, +Result) is det.
%   Prints the Result of find_counterfactual/5 for the same arguments.
print_counterfactual(Model, Row, Target, Options, Result) :-
    model_schema(Model, Schema),
    target_text(Model, Target, TargetText),
    findall(Text, ( member(Option, Options), restriction_text(Option, Text) ), Texts),
    atomic_list_concat(Texts, Restrictions),
    (   Result == impossible
    ->  format("No change gives ~s~w. That is proved for all values, except a change to a missing \c
                or unseen one.~n", [TargetText, Restrictions])
    ;   Result = changes([], _)
    ->  format("The row gets ~s as it is.~n", [TargetText])
    ;   Result = changes(Changes, IsLeast),
        format("To get ~s~w, change:~n", [TargetText, Restrictions]),
        forall(( member(Name-_, Changes), display_text(Name, NameText),
                 row_value_text(Schema, Row, Name, From),
                 row_value_text(Schema, Changes, Name, To) ),
               format("  ~s from ~s to ~s~n", [NameText, From, To])),
        apply_changes(Row, Changes, Changed),
        print_prediction_change(Model, Row, Changed),
        print_decision(Model, Changed),
        print_overriding_guards(Model, Changed),
        print_minimality(Model, IsLeast)
    ).

print_prediction_change(Model, Row, Changed) :-
    (   ( model_has(Model, regression) ; model_has(Model, ensemble) )
    ->  maplist(predict_label(Model), [Row, Changed], Labels),
        maplist(prediction_text(Model), Labels, Texts),
        format("    The prediction goes from ~s to ~s.~n", Texts)
    ;   true
    ).

print_overriding_guards(Model, Row) :-
    predict_unguarded_output(Model, Row, Unguarded),
    select_overriding_guards(Model, Row, Unguarded, Guards),
    forall(( member(Guard, Guards), guard_sentence(Model, Guard, Sentence) ),
           format("    By the policy: ~s~n", [Sentence])).

target_text(Model, class(Class), Text) =>
    class_text(Model, Class, Text).
target_text(Model, Interval, Text) =>
    target_conditions(Model, Interval, Schema, Conditions),
    region_text(Schema, Conditions, Text).

% The search of a single tree or rule list is exhaustive unless it says otherwise.
print_minimality(Model, true), model_has(Model, ensemble) =>
    format("That is proved to be the least change.~n").
print_minimality(Model, false), model_has(Model, ensemble) =>
    format("A smaller change may exist: the search reached its step limit. To search further, fix \c
            more features or raise PYDT_STEP_LIMIT.~n").
print_minimality(_, true) =>
    true.
print_minimality(_, false) =>
    format("A smaller change may exist: the row's missing values allow too many votes to \c
            search.~n").

restriction_text(Option, Text) :-
    Option =.. [Key, [Name|Names]],
    memberchk(Key-Suffix, [fixed-fixed, only_up-'only going up', only_down-'only going down']),
    join_names([Name|Names], NamesText),
    format(string(Text), ", with ~s ~w", [NamesText, Suffix]).
