:- module(pydt_explanation, [explain_prediction/3]).
:- set_module(base(pydt_prelude)).
:- use_module(library(solution_sequences), [limit/2]).
:- use_module('../../data/schema').
:- use_module('../../data/value_table', [is_at_most/2]).
:- use_module('../../model/contributions').
:- use_module('../../model/model').
:- use_module('../../model/predict').
:- use_module('../../model/regions').
:- use_module('../boxes/box').
:- use_module('../votes/input_search').
:- use_module('../boxes/search_limits').
:- autoload('../../model/scorecard', [list_row_conditions/3]).
:- autoload(reasons, [compute_label_shap/5]).

/** <module> A minimal sufficient reason for a prediction

Some of a row's values *force* its class if no input that has them gets another class, whatever its
other values are, or whether they are missing. A path may test far more than that needs. Finding the
smallest such set is NP-hard, so this one is minimal: none of its attributes can be removed. They
are removed from the leaf up, which keeps those nearest the root. If a missing value takes a branch
of its own, that it is missing counts as one of the row's values, so there is always a reason.
*/

% Each batch of competing boxes excludes most other boxes, of which a rule list has very many.
competitor_batch_size(16).

%!  explain_prediction(+Model, +Row:list(pair), -Reason:dict) is det.
%   Reason has the predicted `class` and `output`; `contributions` and `missing_names`, as in
%   pl/model/contributions.pl; and `cause`: forced(Conditions), if the Conditions alone determine
%   the class, or `unforced`, if it depends on a missing value. In a regression tree the `class` is
%   a number, and its cause is the whole path, or `equation` at a linear leaf. In a scorecard, the
%   cause has the conditions of all the row's bins and guards, and there are no contributions. Nor
%   are there in any other ensemble, whose cause is shap(Base, Pairs), as from compute_label_shap/5
%   but in descending order of magnitude.
explain_prediction(Model, Row, Reason) :-
    must_support(Model, flat, "a proof"),
    model_missing_strategy(Model, _),
    predict_output(Model, Row, Output),
    decide_label(Model, Output, Class),
    (   model_has(Model, additive)
    ->  list_row_conditions(Model, Row, Conditions),
        findall(Name, ( member(Name-_, Conditions), \+ memberchk(Name-_, Row) ), Repeated),
        list_to_set(Repeated, MissingNames),
        Contributions-Cause = []-forced(Conditions)
    ;   model_has(Model, ensemble)
    ->  compute_label_shap(Model, Row, Class, Base, Pairs),
        findall(Name, ( member(Name-_, Pairs), \+ memberchk(Name-_, Row) ), MissingNames),
        map_list_to_pairs(get_magnitude, Pairs, Keyed),
        sort(1, @>=, Keyed, Sorted),
        pairs_values(Sorted, Ranked),
        Contributions-Cause = []-shap(Base, Ranked)
    ;   row_contributions(Model, Row, Contributions),
        missing_attributes(Model, Row, MissingNames),
        (   model_has(Model, regression)
        ->  Contributions = [contribution(_, _, Conditions, leaf(_, _, LeafOutput, _))],
            (   LeafOutput = linear(_, _, _) -> Cause = equation ; Cause = forced(Conditions) )
        ;   find_class_cause(Model, Row, Class, Contributions, Cause)
        )
    ),
    Reason = reason{class: Class, output: Output, contributions: Contributions,
                    missing_names: MissingNames, cause: Cause}.

get_magnitude(_-Value, Magnitude) :-
    Magnitude is abs(Value).

find_class_cause(Model, Row, Class, Contributions, Cause) :-
    model_box(Model, FullBox),
    competing_classes(Model, Class, Others),
    list_candidate_equalities(Model, Row, Contributions, Equalities),
    foldl(restrict_box, Equalities, FullBox, RowBox),
    pairs_keys(Equalities, Names),
    (   call_with_step_limit(expansion([Model]),
                             find_forcing_box(Model, Others, Row, Names, RowBox, Box))
    ->  box_conditions(Box, Conditions),
        Cause = forced(Conditions)
    ;   Cause = unforced
    ).

% Equalities fix the values of Row that a reason may need. One path of a tree needs only its own. A
% rule also needs the values that make earlier rules fail, and a vote those that its leaves test.
list_candidate_equalities(Model, Row, [contribution(_, _, Conditions, _)|Others], Equalities) :-
    (   Others == [], model_has(Model, disjoint_conditions)
    ->  Extra = []
    ;   findall(Name-Outcome, model_condition(Model, Name, Outcome), Tested),
        append(Row, Tested, Extra)
    ),
    append(Conditions, Extra, Pairs),
    pairs_keys(Pairs, Repeated),
    list_to_set(Repeated, Names),
    convlist(create_equality(Model, Row), Names, Equalities).

create_equality(Model, Row, Name, Name-Outcome) :-
    (   memberchk(Name-Value, Row)
    ->  Outcome = equal(Value)
    ;   tests_missing_values(Model),
        Outcome = is_missing
    ).

% Box is a maximal superset of RowBox in which no input gets one of the Classes. A vote can add a
% class only through a leaf that no complete input reaches, as in a user's tree. So votes are
% searched once at the end, and at each step only if that finds one.
find_forcing_box(Model, Classes, Row, Names, RowBox, Box) :-
    generalize_box(find_class_box_without_vote(Model, Classes), Row, Names, RowBox, Candidate),
    (   call_with_step_limit(votes, find_vote_box(Model, Classes, Candidate, _, _))
    ->  FindCompetitor = find_class_box(Model, Classes),
        call_with_step_limit(votes, generalize_box(FindCompetitor, Row, Names, RowBox, Box))
    ;   Box = Candidate
    ).

find_class_box_without_vote(Model, Classes, Box0, Box) :-
    class_box(Model, Classes, restrict_box, Box0, _, Box).

% Enlarges RowBox along each of the Names for as long as call(FindCompetitor, Box, Subset), which
% gives the subsets of Box that get another class, has no solution.
generalize_box(FindCompetitor, Row, Names, RowBox, Box) :-
    \+ call(FindCompetitor, RowBox, _),
    reverse(Names, Reversed),
    foldl(reset_if_redundant(FindCompetitor), Reversed, RowBox-RequiredNames, Minimal-[]),
    foldl(widen_ordered_attribute(FindCompetitor, Row), RequiredNames, Minimal, Box).

% Box drops the restriction on Name if that admits no competitor. If not, Name is listed.
reset_if_redundant(FindCompetitor, Name, Box0-RequiredNames, Box-Tail) :-
    reset_attribute(Name, Box0, Wider),
    (   \+ call(FindCompetitor, Wider, _)
    ->  Box = Wider, RequiredNames = Tail
    ;   Box = Box0, RequiredNames = [Name|Tail]
    ).

% In Box, an ordered attribute has the widest range around its value in Row that has no competitor.
widen_ordered_attribute(FindCompetitor, Row, Name, Box0, Box) :-
    reset_attribute(Name, Box0, Wider),
    box_attribute(Box0, Name, Attribute, _),
    (   memberchk(Name-Value, Row), box_set(Box0, Name, interval(_, _, _))
    ->  restrict_box(Name-known, Wider, Known),
        exclude_competing_intervals(FindCompetitor, Name-Value, Known, Box)
    ;   memberchk(Name-Value, Row), is_ordinal(Attribute)
    ->  attribute_values(Attribute, Values),
        once(append(Lower, [Value|Higher], Values)),
        reverse(Lower, Descending),
        foldl(take_while_same_class(FindCompetitor, Name, Wider), [Descending, Higher], Others, []),
        restrict_box(Name-among([Value|Others]), Wider, Box)
    ;   Box = Box0
    ).

% Prefix has the Values up to the first for which Box0, with Name = Value, has a competitor.
take_while_same_class(FindCompetitor, Name, Box0, Values, Prefix, Tail) :-
    (   Values = [Value|Others],
        restrict_box(Name-equal(Value), Box0, Box),
        \+ call(FindCompetitor, Box, _)
    ->  Prefix = [Value|Prefix1],
        take_while_same_class(FindCompetitor, Name, Box0, Others, Prefix1, Tail)
    ;   Prefix = Tail
    ).

exclude_competing_intervals(FindCompetitor, Name-Value, Box0, Box) :-
    competitor_batch_size(BatchSize),
    findall(Name-Limit,
            ( limit(BatchSize, call(FindCompetitor, Box0, Competitor)),
              box_set(Competitor, Name, interval(_, Low, High)),
              ( is_at_most(Value, High) -> Limit = at_most(Low) ; Limit = above(High) ) ),
            Limits),
    (   Limits == []
    ->  Box = Box0
    ;   foldl(restrict_box, Limits, Box0, Box1),
        exclude_competing_intervals(FindCompetitor, Name-Value, Box1, Box)
    ).
