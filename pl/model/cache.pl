:- module(pydt_cache, [cache_model/2, cached_model/2, uncache_model/1]).
:- set_module(base(pydt_prelude)).
:- use_module(model).

/** <module> Models in the clause database, for predicting one row at a time

Each split is a clause of its own, so that any thread can predict a row without copying more than
that row's path. Its parent has lazy(Goal) for it, where call(Goal, Split) fetches the split.
*/

:- dynamic cached_root/2, cached_split/3.

%!  cache_model(+Key:integer, +Model) is det.
cache_model(Key, Model0) :-
    model_schema(Model0, schema(_, Target)),
    model_with_schema(Model0, schema([], Target), Model1),
    model_with_metadata(Model1, [], Model2),
    map_model_splits(cache_split(Key), Model2, Model),
    assertz(cached_root(Key, Model)).

cache_split(Key, Split, lazy(pydt_cache:cached_split(Id, Key))) :-
    flag(pydt_cached_split, Id, Id + 1),
    assertz(cached_split(Id, Key, Split)).

%!  cached_model(+Key:integer, -Model) is semidet.
%   Model supports predict_output/3 and predict_label/3, and nothing else.
cached_model(Key, Model) :-
    once(cached_root(Key, Model)).

%!  uncache_model(+Key:integer) is det.
uncache_model(Key) :-
    retractall(cached_root(Key, _)),
    retractall(cached_split(_, Key, _)).
