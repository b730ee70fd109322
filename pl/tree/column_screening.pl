:- module(pydt_column_screening, [screen_columns/6]).
:- set_module(base(pydt_prelude)).
:- use_module('../data/sample').
:- use_module('../criterion/squared_error').

/** <module> The candidates at a node of a numeric sample: screen all columns, then refine the best

The setting `search_effort` is an effort as squared_error_threshold.pl defines it, or
by_size(MinRowCount, Large, Small), with one for nodes of at least that size and one for the rest.
*/

:- meta_predicate screen_columns(5, +, +, +, -, -).

%!  screen_columns(:Score, +Sample, +Settings:dict, +Columns0, -Candidates:list, -Columns) is det.
%   As the splitter's find_candidates/5, which Score implements for any one criterion.
screen_columns(Score, Sample, Settings0, Columns0, Candidates, Columns) :-
    get_dict(search_effort, Settings0, Efforts),
    select_effort(Efforts, Sample, Effort),
    (   get_dict(penalise_values, Settings0, IsPenalised) -> true ; IsPenalised = true ),
    create_node_criterion(Sample, Effort, IsPenalised, Searched, Screening, Criterion),
    put_dict(criterion, Settings0, Criterion, Settings),
    (   Effort = effort(_, _, ColumnCount, _), length(Columns0, Count), Count > ColumnCount
    ->  put_dict(criterion, Settings0, Screening, ScreeningSettings),
        call(Score, Searched, ScreeningSettings, Columns0, Screened, Columns),
        separate_thresholds(Screened, Keyed, Others),
        sort(1, @>=, Keyed, Descending),
        take_columns(ColumnCount, Descending, Unsorted),
        (   Unsorted == []
        ->  Candidates = Screened
        ;   sort(1, @<, Unsorted, Best),
            call(Score, Searched, Settings, Best, Refined, _),
            append(Refined, Others, Candidates)
        )
    ;   call(Score, Searched, Settings, Columns0, Candidates, Columns)
    ).

select_effort(Efforts, sample(Rows, _, _), Effort) :-
    (   Efforts = by_size(MinRowCount, Large, Small)
    ->  bits_count(Rows, RowCount),
        (   RowCount >= MinRowCount -> Effort = Large ; Effort = Small )
    ;   Effort = Efforts
    ).

% Keyed has Gain-Column for each threshold among the candidates.
separate_thresholds([], [], []).
separate_thresholds([Candidate|Candidates], Keyed, Others) :-
    (   Candidate = candidate(Gain, _, _, _, boundary(Column, _, _, _))
    ->  Keyed = [Gain-Column|KeyedTail],
        separate_thresholds(Candidates, KeyedTail, Others)
    ;   Others = [Candidate|OthersTail],
        separate_thresholds(Candidates, Keyed, OthersTail)
    ).

take_columns(Count, Keyed, Columns) :-
    (   Count > 0, Keyed = [_-Column|Tail]
    ->  Columns = [Column|ColumnsTail],
        Remaining is Count - 1,
        take_columns(Remaining, Tail, ColumnsTail)
    ;   Columns = []
    ).
