:- module(pydt_contributions, [row_contributions/3, missing_attributes/3]).
:- set_module(base(pydt_prelude)).
:- use_module('../data/schema').
:- use_module(leaf_conditions).
:- use_module(model).
:- use_module(path).
:- use_module(predict).

/** <module> The leaves or the rule that give a row its output

    contribution(Fraction, Source, Conditions, Leaf)

Source is `leaf`, rule(Number) or `default`. Conditions lead to it, with the tightest bounds only,
and with or_missing/1 only where the row's value is missing.
Leaves share the conditions of their common path, so long lists of values are not copied.
*/

% A branch for more categories than this is given as except(Values), by those that it excludes.
max_listed_values(48).

%!  row_contributions(+Model, +Row:list(pair), -Contributions:list) is det.
%   The largest fraction comes first. There is only one unless Row has missing values.
row_contributions(Model, Row, Contributions) :-
    model_schema(Model, Schema),
    empty_path(Path),
    route_row(Model, Row, record_step(Schema, Row), path(Path), Reached),
    maplist(create_contribution, Reached, Unsorted),
    sort(1, @>=, Unsorted, Contributions).

% The visitor for route_row/5. Its state is path(Path) in a tree, or Rule-Conditions after a match.
record_step(_, _, rejected(_), State0, State) =>
    State = State0.
record_step(_, _, matched(Rule, Conditions), _, State) =>
    State = Rule-Conditions.
record_step(Schema, Row, Step, path(Path0), State), branch_condition(Step, Name-Outcome0) =>
    (   memberchk(Name-Value, Row)
    ->  known_outcome(Outcome0, Known),
        (   Known = other(_) -> Outcome = equal(Value) ; Outcome = Known )
    ;   schema_attribute(Schema, Name, Attribute),
        max_listed_values(MaxCount),
        list_reachable_outcome(Attribute, Path0, MaxCount, Outcome0, Outcome)
    ),
    extend_path(Name-Outcome, Path0, Path),
    State = path(Path).

branch_condition(met(Condition), Condition).
branch_condition(missing(Condition), Condition).

create_contribution(reached(Fraction, State, Leaf),
                    contribution(Fraction, Source, Conditions, Leaf)) :-
    (   State = path(Path)
    ->  Source = leaf,
        simplify_path(Path, Conditions)
    ;   State = Source-Conditions
    ).

%!  missing_attributes(+Model, +Row:list(pair), -Names:list) is det.
%   Names are the attributes that Model tests on Row's paths, and that Row has no value for.
missing_attributes(Model, Row, Names) :-
    route_row(Model, Row, record_missing(Row), [], Reached),
    findall(Name,
            ( member(reached(_, Reversed, _), Reached),
              reverse(Reversed, PathNames),
              member(Name, PathNames) ),
            Repeated),
    list_to_set(Repeated, Names).

% A rule counts only if it might have matched: all its conditions on known values hold.
record_missing(Row, Step, Names0, Names) :-
    (   branch_condition(Step, Name-_), \+ memberchk(Name-_, Row)
    ->  add_new_name(Name, Names0, Names)
    ;   Step = rejected(Conditions),
        exclude(condition_holds(Row), Conditions, Failed),
        pairs_keys(Failed, FailedNames),
        \+ ( member(Name, FailedNames), memberchk(Name-_, Row) )
    ->  foldl(add_new_name, FailedNames, Names0, Names)
    ;   Names = Names0
    ).

add_new_name(Name, Names0, Names) :-
    (   memberchk(Name, Names0) -> Names = Names0 ; Names = [Name|Names0] ).
