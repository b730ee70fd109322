:- module(pydt_ranked_reason_calls, [format_table_reasons/5]).
:- set_module(base(pydt_prelude)).
:- use_module('../text/reason_text').
:- use_module(table_codec).

/** <module> Ranked reasons for a table */

%!  format_table_reasons(+Model, +Facts:list, +Unseen:list(pair), +MaxCount, -Ranks:list) is det.
%   As format_reasons/5, with each list of texts as the lines of one string, which crosses the
%   bridge faster.
format_table_reasons(Model, Facts, Unseen, MaxCount, Ranks) :-
    decode_columns(Facts, Rows, Columns),
    format_reasons(Model, Columns-Rows, Unseen, MaxCount, TextRanks),
    maplist(maplist(join_texts), TextRanks, Ranks).

join_texts(Rows-Texts, Rows-Joined) :-
    atomic_list_concat(Texts, '\n', Joined).
