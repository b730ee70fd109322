:- module(pydt_sql_usage, [list_input_usages/3]).
:- set_module(base(pydt_prelude)).
:- use_module('../../data/schema').
:- use_module('../../model/condition', [known_outcome/2, outcome_values/2, takes_missing/1]).
:- use_module('../../model/node', [node_condition/3]).
:- use_module('../program').

/** <module> How a program uses each input, and so how much of its conversion the SQL needs

A *usage* is a list of options:

| thresholds(Numbers) | the value is compared with Numbers                                        |
| redundant(Values)   | no condition distinguishes these categories from a missing value          |
| optimize(speed)     | the program is so large that a faster conversion is worth its extra lines |
*/

max_small_program_leaves(20).

%!  list_input_usages(+Program, +Derived:list(atom), -Inputs:list(pair)) is det.
%   Inputs has Attribute-Usage for each input of Program whose name is not among the Derived.
list_input_usages(Program, Derived, Inputs) :-
    findall(Name,
            ( program_linear_output(Program, linear(_, Terms, _)),
              member(slope(attribute(Name, _, _, _), _, _, _), Terms) ),
            Names),
    sort(Names, SlopeNames),
    index_outcomes(Program, Outcomes),
    select_optimization(Program, Goal),
    program_thresholds(Program, Pairs),
    findall(Attribute-[thresholds(Thresholds), redundant(Values), optimize(Goal)],
            ( member(Attribute-Tested, Pairs),
              attribute_name(Attribute, Name),
              \+ memberchk(Name, Derived),
              % A slope depends on every digit of a value, as a fractional threshold does.
              (   memberchk(Name, SlopeNames) -> Thresholds = [0.5|Tested] ; Thresholds = Tested ),
              list_redundant_values(Outcomes, Attribute, Values) ),
            Inputs).

select_optimization(Program, Goal) :-
    max_small_program_leaves(Max),
    (   offset(Max, program_node(Program, leaf(_, _, _, _))) -> Goal = speed ; Goal = size ).

% Index maps the name of each nominal input of a single tree or rule list to its outcomes. A vote
% treats no category as missing, and an ensemble rarely does in all of its trees.
index_outcomes(Program, Index) :-
    findall(Name-Outcome,
            ( program_aggregation(Program, single_leaf),
              find_deciding_condition(Program, attribute(Name, _, values(_), _), Outcome) ),
            Conditions),
    sort(Conditions, Sorted),
    group_pairs_by_key(Sorted, Groups),
    list_to_assoc(Groups, Index).

% A value at a split takes the branch of a missing value unless it meets another branch's Outcome.
% A split without such a branch is reached only by values that an earlier one has distinguished.
find_deciding_condition(Program, Attribute, Outcome) :-
    program_node(Program, Node),
    node_condition(Node, Attribute, Outcome),
    (   Node = split(_, _, Branches)
    ->  \+ takes_missing(Outcome),
        once(( member(branch(Sibling, _, _), Branches), takes_missing(Sibling) ))
    ;   true
    ).

list_redundant_values(Index, Attribute, Redundant) :-
    (   Attribute = attribute(Name, _, values(Values), _),
        get_assoc(Name, Index, Outcomes),
        sort(Values, Domain),
        foldl(keep_values_like_missing, Outcomes, Domain, Found),
        Found \== Domain
    ->  Redundant = Found
    ;   Redundant = []
    ).

% Values are those of Values0 for which Outcome holds if and only if it holds for a missing value.
keep_values_like_missing(Outcome, Values0, Values) :-
    known_outcome(Outcome, Known),
    (   Known = other(Listed) -> IsNegated = true
    ;   outcome_values(Known, Listed) -> IsNegated = false
    ),
    !,
    sort(Listed, Sorted),
    (   takes_missing(Outcome) -> TakesMissing = true ; TakesMissing = false ),
    (   IsNegated == TakesMissing
    ->  ord_subtract(Values0, Sorted, Values)
    ;   ord_intersection(Values0, Sorted, Values)
    ).
keep_values_like_missing(_, _, []).     % is_missing and not_missing
