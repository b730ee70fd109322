:- module(pydt_tuning_record, [create_tuning_metadata/4, model_tuning/2, tuning_candidates/3]).
:- set_module(base(pydt_prelude)).
:- use_module('../model/model').
:- use_module('../tree/options', [learning_option/3]).

/** <module> The results of tuning in a model's metadata

The metadata has chosen(Options), and a tried(LeafCount, Score, Options) for each tree that was
scored, the smallest first. Score names its metric, as in auc(0.88); a bare number is an accuracy.
In memory, such a tree is candidate(LeafCount, Value, Options), where Value is the number alone.
*/

%!  create_tuning_metadata(+Metric:atom, +Chosen:list, +Candidates:list, -Metadata:list) is det.
%   Metadata records the Candidates, and that the one with the options Chosen was selected.
create_tuning_metadata(Metric, Chosen, Candidates, [chosen(Chosen)|Tried]) :-
    maplist(encode_candidate(Metric), Candidates, Tried).

encode_candidate(Metric, candidate(LeafCount, Value, Options), tried(LeafCount, Score, Options)) :-
    (   Metric == accuracy -> Score = Value ; Score =.. [Metric, Value] ).

%!  model_tuning(+Model, -Tuning) is semidet.
%   Tuning is tuning(ChosenOptions, Tried), where Tried has the tried/3 terms. Fails unless Model
%   was learned with auto(true).
model_tuning(Model, tuning(Chosen, Tried)) :-
    model_metadata(Model, Metadata),
    memberchk(chosen(Chosen), Metadata),
    memberchk(tried(_, ChosenScore, Chosen), Metadata),
    decode_score(ChosenScore, Metric, _),
    include(is_well_formed_candidate(Metric), Metadata, Tried),
    memberchk(tried(_, _, Chosen), Tried).

%!  tuning_candidates(+Tuning, -Metric:atom, -Candidates:list) is det.
%   Candidates has the candidate/3 term of each tree in Tuning, which optimised Metric.
tuning_candidates(tuning(_, Tried), Metric, Candidates) :-
    maplist(decode_candidate(Metric), Tried, Candidates).

decode_candidate(Metric, tried(LeafCount, Score, Options), candidate(LeafCount, Value, Options)) :-
    decode_score(Score, Metric, Value).

% Fails unless Value is in the range of Metric.
decode_score(Score, Metric, Value) :-
    (   compound(Score) -> Score =.. [Metric, Value] ; Metric = accuracy, Value = Score ),
    memberchk(Metric-Max, [ accuracy-1, auc-1, log_loss-1.0e100, cost-1.0e100, rmse-1.0e200,
                            mae-1.0e200 ]),
    float(Value), Value >= 0, Value =< Max.

% The metadata may come from a corrupt file. A float represents integers exactly below 2^53.
is_well_formed_candidate(Metric, tried(LeafCount, Score, Options)) :-
    integer(LeafCount), LeafCount > 0, LeafCount < 1 << 53,
    decode_score(Score, Metric, _),
    is_list(Options),
    maplist(is_well_formed_option, Options).

is_well_formed_option(Option) :-
    compound(Option), Option =.. [Name, Value], learning_option(Name, Type, _),
    (   ( Type == boolean ; Type = oneof(_) ) -> is_of_type(Type, Value) ; number(Value) ).
