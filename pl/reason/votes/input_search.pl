:- module(pydt_input_search,
          [ parse_scope_options/2, find_class_box/4, find_vote_box/5, competing_classes/3,
            find_constant_class/3, create_search_model/3, find_pair_box/5
          ]).
:- set_module(base(pydt_prelude)).
:- use_module('../../util/option_parser').
:- use_module('../../model/model').
:- use_module('../../model/regions').
:- use_module('../boxes/box').
:- use_module('../boxes/search_limits').
:- use_module(vote_bounds).
:- use_module(vote_search).
:- use_module(vote_tree).
:- use_module('../boxes/witness').

/** <module> Finding the inputs that get a class

pl/model/regions.pl finds those that get it from a single leaf. In a `fractional` model a missing or
unseen value causes a *vote*, a weighted mean of several leaves, which needs vote_search.pl.
*/

scope_option(blanks, boolean, true).

%!  parse_scope_options(+Options:list, -IncludesMissing:boolean) is det.
%   IncludesMissing is the option `blanks`: whether a proof covers missing and unseen values.
parse_scope_options(Options, IncludesMissing) :-
    parse_options(scope_option, proof_option, Options, Values),
    get_dict(blanks, Values, IncludesMissing).

%!  find_class_box(+Model, +Classes:list, +Box0, -Box) is nondet.
%   All inputs of Box, a subset of Box0, get the same one of the Classes. The solutions cover every
%   input of Box0 that gets one of them. Inputs that reach a single leaf come first.
find_class_box(Model, Classes, Box0, Box) :-
    (   class_box(Model, Classes, restrict_box, Box0, _, Box)
    ;   find_vote_box(Model, Classes, Box0, _, Box)
    ).

%!  find_vote_box(+Model, +Classes:list, +Box0, -Class, -Box) is nondet.
%   As find_class_box/4, but only inputs that reach several leaves are certain to be covered.
find_vote_box(Model, Classes, Box0, Class, Box) :-
    create_search_model(Box0, Model, SearchModel),
    possible_vote_class(SearchModel, Class),
    memberchk(Class, Classes),
    search_class(SearchModel-Class, Box0, Box),
    predict_box_class(Model, Box, Class).

%!  competing_classes(+Model, +Class, -Others:list) is det.
%   Others are the classes of Model other than Class.
competing_classes(Model, Class, Others) :-
    model_classes(Model, Classes),
    exclude(==(Class), Classes, Others).

%!  find_constant_class(+Model, +Box, ?Class) is semidet.
%   Model gives Class to every input of Box, whose default sets must be those of model_box/2.
%   @error resource_error(votes) if that cannot be decided within the step limit.
find_constant_class(Model, Box, Class) :-
    predict_box_class(Model, Box, Class),
    competing_classes(Model, Class, Others),
    \+ class_box(Model, Others, restrict_box, Box, _, _),
    \+ call_with_step_limit(votes, find_vote_box(Model, Others, Box, _, _)).

% Class is the prediction for one input of Box.
predict_box_class(Model, Box, Class) :-
    restricted_names(Box, Names),
    create_witness(Box, Names, Witness),
    predict_witness(Model, Witness, Class).

%!  create_search_model(+Box, +Model, -SearchModel) is det.
%   SearchModel is search_model(Model, VoteTree), with the tree of vote_tree.pl for the inputs of
%   Box, or with `none` if every input of Model reaches a single leaf.
create_search_model(Box, Model, search_model(Model, VoteTree)) :-
    (   can_vote(Model)
    ->  create_vote_tree(Model, Box, restrict_box, Box, VoteTree)
    ;   VoteTree = none
    ).

% The solutions cover the inputs of Box0 to which the search model gives Class.
search_class(search_model(Model, VoteTree)-Class, Box0, Box) :-
    (   VoteTree == none
    ->  class_box(Model, [Class], restrict_box, Box0, _, Box)
    ;   compute_class_bounds(search_model(Model, VoteTree)-Class, BoundTree),
        search_votes(BoundTree, restrict_box, Box0, Box)
    ).

%!  find_pair_box(+First:pair, +Second:pair, +SameClasses:boolean, +Box0, -Box) is nondet.
%   First and Second are SearchModel-Class. The solutions cover the inputs of Box0 to which each
%   model gives its Class; callers confirm each by prediction. For SameClasses, see vote_bounds.pl.
find_pair_box(First, Second, SameClasses, Box0, Box) :-
    First = FirstModel-FirstClass,
    Second = SecondModel-SecondClass,
    (   FirstModel = search_model(_, none)
    ->  (   SecondModel = search_model(_, none)
        ->  search_class(First, Box0, Box1),
            search_class(Second, Box1, Box)
        ;   find_pair_box(Second, First, SameClasses, Box0, Box)
        )
    ;   SecondModel = search_model(_, none)
    ->  compute_class_bounds(First, BoundTree),     % once for all the boxes of Second
        search_class(Second, Box0, Box1),
        search_votes(BoundTree, restrict_box, Box1, Box)
    ;   once(possible_vote_class(FirstModel, FirstClass)),
        once(possible_vote_class(SecondModel, SecondClass)),
        compute_pair_bounds(First, Second, SameClasses, BoundTree),
        search_votes(BoundTree, restrict_box, Box0, Box)
    ).
