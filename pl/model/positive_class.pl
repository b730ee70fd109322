:- module(pydt_positive_class, [find_positive_index/4]).
:- set_module(base(pydt_prelude)).
:- use_module('../data/schema').
:- autoload(costs, [resolve_class/4]).

/** <module> The class that ranking metrics and printed probabilities are about */

%!  find_positive_index(+Target, +ClassWeights:list(number), +Positive:list, -Index) is det.
%   Index, from 0, is that of the positive class. Positive is [Term] for the option positive(Term),
%   or [] for the default: the rarer of two classes, or the second if they tie. Any other number of
%   classes has no default, and Index is `none`.
find_positive_index(Target, ClassWeights, Positive, Index) :-
    (   Positive = [Term]
    ->  resolve_class(Target, positive, Term, Class),
        attribute_values(Target, Classes),
        once(nth0(Index, Classes, Class))
    ;   ClassWeights = [First, Second]
    ->  (   First < Second -> Index = 0 ; Index = 1 )
    ;   Index = none
    ).
