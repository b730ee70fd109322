:- module(pydt_tuning_calls, [describe_tuning/2]).
:- set_module(base(pydt_prelude)).
:- use_module('../selection/tuning_record').
:- use_module('../text/tuning_report').

/** <module> Calls on the tuning record of a model */

%!  describe_tuning(+Model, -Reply) is det.
%   Reply is tuning(Metric, ChosenIndex, Candidates, Text, HTML), with the Candidates of
%   tuning_candidates/3; or `none` if Model was learned without auto(true).
describe_tuning(Model, Reply) :-
    (   model_tuning(Model, Tuning)
    ->  Tuning = tuning(Chosen, _),
        tuning_candidates(Tuning, Metric, Candidates),
        once(nth0(ChosenIndex, Candidates, candidate(_, _, Chosen))),
        with_output_to(string(Text), print_tuning(text, Tuning)),
        with_output_to(string(HTML), print_tuning(html, Tuning)),
        Reply = tuning(Metric, ChosenIndex, Candidates, Text, HTML)
    ;   Reply = none
    ).
