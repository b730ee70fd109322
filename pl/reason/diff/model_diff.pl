:- module(pydt_model_diff,
          [compute_diff/5, diff_change/3, diff_counterexample/2, diff_change_range/3]).
:- set_module(base(pydt_prelude)).
:- use_module(library(aggregate), [aggregate_all/3]).
:- use_module(library(solution_sequences), [limit/2, offset/2]).
:- use_module('../../data/schema').
:- use_module('../../model/model').
:- use_module('../../model/regions').
:- use_module('../boxes/box').
:- use_module(diff_regions).
:- use_module(diff_scores).
:- use_module('../votes/input_search').
:- use_module(joint_schema).
:- use_module('../boxes/search_limits').
:- use_module('../votes/vote_tree', [can_vote/1]).
:- use_module('../boxes/witness').

/** <module> Where two models disagree

The regions of diff_regions.pl cover every disagreement that needs no missing or unseen value or, if
a model has branches for those, every one that needs no vote. If there are none, the other inputs
are searched for a counterexample.
*/

%!  compute_diff(+Old, +New, +Data, +Options:list, -Diff:dict) is det.
%   Data is `none`, or rows(Rows, [OldColumns, NewColumns], Targets) with one table as each model
%   encodes it. Targets is [], or has for each model a table of only the target column, whose
%   classes start with that model's.
%   The option blanks(false) excludes missing values, and categories that neither model has seen.
%   Diff has these keys, and others for diff_change/3 and diff_counterexample/2:
%
%     - `models` and `schema`: the joint models and their attributes, as in joint_schema.pl.
%     - `status`: `equivalent`, `different` or `undecided`.
%     - `scope`: the inputs on which the models are proved to agree: `all`; `complete`, if Options
%       exclude the others; `shared` or `undecided`, for the values that both have seen, if the
%       others have a counterexample or exceed the step limit; or `none`.
%     - `coverage`: the inputs that the regions cover: `all`; `single_leaf`, for those that cause no
%       vote; or `seen`, for those without missing or unseen values.
%     - `region_count`, and `region_row_count`: the rows of Data that the regions have.
%     - `summary`: `none` without Data, or as in summarize_rows/4.
compute_diff(Old, New, Data, Options, Diff) :-
    parse_scope_options(Options, IncludesMissing),
    must_be_comparable([Old, New]),
    create_joint_models([Old, New], FullBox, Models),
    select_coverage(Old, New, IncludesMissing, Coverage),
    create_scorer([Old, New], Data, Scorer),
    find_disagreements(Models, FullBox, Data-Scorer, IncludesMissing-Coverage, Regions, Finding),
    (   Finding == agree -> must_have_same_markers(Old, New) ; true ),
    (   Data == none -> Summary = none ; summarize_rows([Old, New], Data, Scorer, Summary) ),
    finding_status(Finding, Summary, Status),
    finding_scope(Finding, IncludesMissing, Scope),
    Models = [JointOld, _],
    model_schema(JointOld, Schema),
    length(Regions, RegionCount),
    aggregate_all(sum(RowCount),
                  ( member(region(_, _, _, Tally), Regions), tally_row_count(Tally, RowCount) ),
                  RegionRowCount),
    Diff = diff{models: Models, schema: Schema, status: Status, scope: Scope, box: FullBox,
                region_count: RegionCount, region_row_count: RegionRowCount, summary: Summary,
                regions: Regions, coverage: Coverage, finding: Finding}.

select_coverage(Old, New, IncludesMissing, Coverage) :-
    (   IncludesMissing == true,
        ( tests_missing_values(Old) ; tests_missing_values(New) ),
        \+ find_marker_mismatch(Old, New, _)
    ->  ( ( can_vote(Old) ; can_vote(New) ) -> Coverage = single_leaf ; Coverage = all )
    ;   Coverage = seen
    ).

% Finding is about the inputs that Regions do not cover: counterexample(Region), `agree` or
% `undecided`, or `not_searched` if there are Regions.
find_disagreements(Models, FullBox, Scoring, IncludesMissing-Coverage, Regions, Finding) :-
    restrict_to_seen(FullBox, SeenBox),
    (   Coverage == seen -> RegionBox = SeenBox ; RegionBox = FullBox ),
    (   are_structurally_equal(Models)
    ->  Regions = [],
        Finding = agree
    ;   call_with_step_limit(expansion(Models),
                             find_disagreement_regions(Models, RegionBox, Scoring, Regions)),
        (   Regions \== []
        ->  Finding = not_searched
        ;   Coverage == all
        ->  Finding = agree
        ;   (   IncludesMissing == true -> Tail = [FullBox] ; Tail = [] ),
            (   can_vote_on_seen_values(Models) -> Boxes = [SeenBox|Tail] ; Boxes = Tail ),
            search_nested_boxes(Boxes, Models, Finding)
        )
    ).

% A row of the data that changes label makes the models different, whatever the options.
finding_status(_, Summary, Status), is_dict(Summary), get_dict(changed_count, Summary, Count),
        Count > 0 =>
    Status = different.
finding_status(agree, _, Status) => Status = equivalent.
finding_status(undecided, _, Status) => Status = undecided.
finding_status(_, _, Status) => Status = different.

finding_scope(not_searched, _, none).
finding_scope(undecided, _, undecided).
finding_scope(counterexample(_), _, shared).
finding_scope(agree, IncludesMissing, Scope) :-
    (   IncludesMissing == true -> Scope = all ; Scope = complete ).

% The search gives both models the same values, so it cannot prove anything of a number that only
% one of them reads as missing.
must_have_same_markers(Old, New) :-
    (   find_marker_mismatch(Old, New, Name)
    ->  throw_error(model, domain_error(comparable_models, Name),
                    "the models agree on equal values, but have different markers of a missing \c
                     value for ~q; learn both with the same na_values", [Name])
    ;   true
    ).

find_marker_mismatch(Old, New, Name) :-
    maplist(tested_attributes, [Old, New], [OldTested, NewTested]),
    member(OldAttribute, OldTested),
    attribute_name(OldAttribute, Name),
    NewAttribute = attribute(Name, _, _, _),
    memberchk(NewAttribute, NewTested),
    maplist(attribute_markers, [OldAttribute, NewAttribute], _, [OldMarkers, NewMarkers]),
    OldMarkers \== NewMarkers.

are_structurally_equal(Models) :-
    Models = [Old, _],
    (   model_has(Old, regression) -> true ; have_same_classes(Models) ),
    maplist(model_structure, Models, [OldStructure, NewStructure]),
    OldStructure == NewStructure.

have_same_classes(Models) :-
    maplist(model_class_keys, Models, [OldKeys, NewKeys]),
    OldKeys == NewKeys.

model_class_keys(Model, Keys) :-
    model_classes(Model, Classes),
    maplist(class_key(Model), Classes, Keys).

% A tree also votes on a category that only the other model has seen.
can_vote_on_seen_values(Models) :-
    member(Model, Models),
    can_vote(Model),
    unseen_values(Model, _, _).

% Each of the boxes contains the one before, so only the last can leave the Finding `undecided`.
search_nested_boxes([], _, agree).
search_nested_boxes([Box|Boxes], Models, Finding) :-
    (   call_with_step_limit(votes, find_counterexample(Models, Box, Region), Finished),
        ( Finished == true ; Boxes == [] )
    ->  ( Finished == true -> Finding = counterexample(Region) ; Finding = undecided )
    ;   search_nested_boxes(Boxes, Models, Finding)
    ).

% Region is a subset of Box on which the Models disagree. Failure proves that there is none.
find_counterexample(Models, Box, Region), Models = [Old, _], model_has(Old, regression) =>
    find_disagreement_regions(Models, Box, none-none, [Region|_]).
find_counterexample(Models, Box, Region) =>
    maplist(create_search_model(Box), Models, SearchModels),
    SearchModels = [search_model(Old, OldTree), search_model(New, NewTree)],
    (   have_same_classes(Models) -> SameClasses = true ; SameClasses = false ),
    (   ( OldTree == none ; NewTree == none )
    ->  Input = SearchModels
    ;   OldTree-SameClasses \== NewTree-true,
        Input = OldTree-NewTree
    ),
    model_classes(Old, Classes),
    findall([OldClass, NewClass],
            ( member(OldClass, Classes),
              differing_classes(Old, OldClass, New, Others),
              member(NewClass, Others) ),
            ClassPairs),
    solve_any(ClassPairs, Input, find_class_pair_region(SearchModels, SameClasses, Box), Region).

% Enumerates the subsets of Box0 to which two search models give Classes, confirmed by prediction.
find_class_pair_region([First, Second], SameClasses, Box0, Classes,
                       region(Classes, Sets, [], Tally)) :-
    Classes = [OldClass, NewClass],
    find_pair_box(First-OldClass, Second-NewClass, SameClasses, Box0, Box1),
    simplify_box(Box1, Box),
    First = search_model(Old, _),
    Second = search_model(New, _),
    create_full_witness(Old, Box, Witness),
    predict_witness(Old, Witness, OldClass),
    predict_witness(New, Witness, NewClass),
    box_parts(Box, _, Sets),
    tally_rows(none, Classes, 0, Tally).

create_full_witness(Model, Box, Witness) :-
    model_schema(Model, schema(Attributes, _)),
    maplist(attribute_name, Attributes, Names),
    create_witness(Box, Names, Witness).

%!  diff_change(+Diff:dict, +Range:pair, -Change:dict) is nondet.
%   Change describes each region of Diff in the Range of ranks From-To, which counts from 0 and
%   excludes To. Every input that meets its `conditions` gets its `labels`, [Old, New], as do
%   `row_count` rows of the data, which have the `scores` of tally_scores/3. Both models have
%   confirmed the labels for its `witness`.
diff_change(Diff, From-To, Change) :-
    Count is max(0, To - From),
    limit(Count, offset(From, member(Region, Diff.regions))),
    describe_region(Diff.models, Diff.box, Region, Change).

%!  diff_counterexample(+Diff:dict, -Change:dict) is semidet.
%   Change is a disagreement on missing or unseen values, of models that have no other.
diff_counterexample(Diff, Change) :-
    counterexample(Region) = Diff.finding,
    describe_region(Diff.models, Diff.box, Region, Change).

%!  diff_change_range(+Diff:dict, -Min:float, -Max:float) is semidet.
%   The regions of Diff change the predicted number by Min to Max. Fails for a diff of classifiers.
diff_change_range(Diff, Min, Max) :-
    [Old, _] = Diff.models,
    model_has(Old, regression),
    maplist(region_change, Diff.regions, Changes),
    min_list(Changes, Min),
    max_list(Changes, Max).

describe_region([Old, New], FullBox, region(Labels, Sets, ResetNames, Tally), Change) :-
    Labels = [OldLabel, NewLabel],
    box_parts(Box0, FullBox, Sets),
    findall(Name-seen, member(Name, ResetNames), SeenConditions),
    foldl(restrict_box, SeenConditions, Box0, Box1),
    foldl(reset_if_redundant([Old-OldLabel, New-NewLabel]), ResetNames, Box1, Box),
    box_conditions(Box, AllConditions),
    maplist(omit_aliases([Old, New]), AllConditions, Conditions),
    create_full_witness(Old, Box, Witness),
    must_have_class(Old, Witness, OldLabel),
    must_have_class(New, Witness, NewLabel),
    tally_row_count(Tally, RowCount),
    tally_scores(Old, Tally, Scores),
    Change = change{conditions: Conditions, labels: Labels, row_count: RowCount, scores: Scores,
                    witness: Witness}.

% Box drops the condition on Name if each Model-Label provably holds for its missing and unseen
% values too.
reset_if_redundant(ModelLabels, Name, Box0, Box) :-
    reset_attribute(Name, Box0, Wider),
    (   call_with_step_limit(votes,
                             \+ ( member(Model-Label, ModelLabels),
                                  gives_other_label(Model, Label, Wider) ),
                             Finished),
        Finished == true
    ->  Box = Wider
    ;   Box = Box0
    ).

gives_other_label(Model, Label, Box) :-
    (   model_has(Model, regression)
    ->  leaf_box(Model, all, restrict_box, Box, Other, _),
        Other =\= Label
    ;   competing_classes(Model, Label, Others),
        find_class_box(Model, Others, Box, _)
    ).
