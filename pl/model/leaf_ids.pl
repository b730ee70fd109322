:- module(pydt_leaf_ids,
          [number_leaves/2, create_id_outline/2, predict_leaf_ids/3, predict_batch_leaves/4]).
:- set_module(base(pydt_prelude)).
:- use_module(model).
:- use_module(predict, [reach_leaves/3]).
:- autoload(leaf_rows, [fold_leaf_rows/6]).
:- autoload(row_filter, [column_lookup/3]).
:- autoload('../data/bit_planes', [groups_codes/2]).

/** <module> Leaf ids

The leaves of each component are numbered from 1, from left to right, including those that no
training row reaches. A rule's id is its number, and the default rule comes last.

Every row has one leaf in each component. Where a missing value is divided among the branches of a
split, the row's id follows the *default branch* alone: the first with the largest fraction.
*/

%!  number_leaves(+Outline, -Numbered) is det.
%   Numbered is Outline with each leaf's id in place of its label.
number_leaves(Outline, Numbered) :-
    number_node(Outline, keep_fractions, Numbered, 1, _).

%!  create_id_outline(+Outline, -IdOutline) is det.
%   As number_leaves/2, but each default branch takes a missing value whole. So a row reaches only
%   the leaf that has its id.
create_id_outline(Outline, IdOutline) :-
    number_node(Outline, use_default, IdOutline, 1, _).

number_node(leaf(_, Statistics, Output, Origin), _, leaf(Id, Statistics, Output, Origin), Id,
            NextId) :-
    NextId is Id + 1.
number_node(split(Name, Statistics, Branches0), Mode, split(Name, Statistics, Branches)) -->
    foldl(number_branch(Mode), Branches0, Numbered),
    { Mode == use_default -> send_missing_to_default(Numbered, Branches) ; Branches = Numbered }.
number_node(first_match(Rules0), Mode, first_match(Rules)) -->
    foldl(number_rule(Mode), Rules0, Rules).

number_branch(Mode, branch(Outcome, Fraction, Child0), branch(Outcome, Fraction, Child)) -->
    number_node(Child0, Mode, Child).

number_rule(Mode, Conditions-Leaf0, Conditions-Leaf) -->
    number_node(Leaf0, Mode, Leaf).

send_missing_to_default(Branches0, Branches) :-
    sort(2, @>=, Branches0, [branch(Default, _, _)|_]),
    (   takes_missing(Default)
    ->  Branches = Branches0
    ;   maplist(set_missing_fraction(Default), Branches0, Branches)
    ).

set_missing_fraction(Default, branch(Outcome, _, Child), Branch) :-
    (   Outcome == Default
    ->  Branch = branch(or_missing(Outcome), 1.0, Child)
    ;   Branch = branch(Outcome, 0.0, Child)
    ).

%!  predict_leaf_ids(+Model, +Row:list(pair), -Ids:list(positive_integer)) is det.
%   Ids has Row's leaf in each component of Model.
predict_leaf_ids(Model, Row, Ids) :-
    model_outlines(Model, Outlines),
    maplist(find_leaf_id(Row), Outlines, Ids).

find_leaf_id(Row, Outline, Id) :-
    create_id_outline(Outline, IdOutline),
    (   IdOutline = first_match(Rules) -> Component = rule_list(Rules)
    ;   Component = tree(IdOutline)
    ),
    reach_leaves(Component, Row, [reached(_, _, leaf(Id, _, _, _))]).

%!  predict_batch_leaves(+Model, +Columns:list, +Rows, -CodeLists:list) is det.
%   CodeLists has, for each component, the leaf ids of the Rows as bit planes. Columns is as for
%   predict_batch_outputs/4.
predict_batch_leaves(Model, Columns, Rows, CodeLists) :-
    model_schema(Model, Schema),
    column_lookup(Schema, Columns, Lookup),
    model_outlines(Model, Outlines),
    findall(Codes,
            ( member(Outline, Outlines),
              create_id_outline(Outline, IdOutline),
              fold_leaf_rows(add_labelled_rows, IdOutline, Lookup, Rows, Groups, []),
              groups_codes(Groups, Codes) ),
            CodeLists).

add_labelled_rows(leaf(Id, _, _, _), Rows, [Id-Rows|Groups], Groups).
