:- module(pydt_importance, [feature_importances/2]).
:- set_module(base(pydt_prelude)).
:- use_module('../model/model').
:- use_module(criterion).
:- use_module(entropy, []).

/** <module> Feature importance */

%!  feature_importances(+Model, -Importances:list(pair)) is det.
%   Importances has Name-Fraction for each tested attribute: its fraction of the information gain
%   of a tree's splits, or of the training weight that a rule list's conditions cover.
feature_importances(Model, Importances) :-
    findall(Name-Gain, model_test_importance(Model, weighted_impurity(entropy), Name, Gain), Pairs),
    keysort(Pairs, Sorted),
    group_pairs_by_key(Sorted, Groups),
    pairs_keys_values(Groups, Names, Lists),
    maplist(sum_list, Lists, Sums),
    (   normalize_weights(Sums, Fractions) -> true ; zero_vector(Sums, Fractions) ),
    pairs_keys_values(Importances, Names, Fractions).
