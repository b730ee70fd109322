:- module(pydt_sql_class, [select_class//5]).
:- set_module(base(pydt_prelude)).
:- use_module('../code_text', [list_chunk/3, tolerance_text/2]).
:- use_module('../program').
:- use_module(sql_layout).
:- use_module(sql_steps).
:- use_module(sql_syntax).

/** <module> The decision rule, in SQL: from probabilities to a label

The classes are compared in order, and a later one takes the *lead* if its value exceeds the
leader's by the tie tolerance. That relation is not transitive, so it is no maximum. Databases limit
the number of steps, so step N compares the leader with a *group* of up to N classes:

| pydt_lead_I | the leading value after class I                                        |
| pydt_from_I | the leading value after I's group, assuming that I has taken the lead  |

The leader is replaced by pydt_from_I for the first class I of the group that exceeds it. Those
columns do not depend on the leader, so the earlier steps compute them, from the group's end back.
K classes then take about sqrt(2K) steps. The winner is the first class with the leading value.
*/

% Up to this step a group is one class, which is easier to read.
max_single_class_step(7).

%!  select_class(+Dialect, +Program, +Name:atom, +Probabilities:list(atom), -Result)// is det.
%   Lists the steps for the Result column Name, the label of the columns Probabilities.
select_class(Dialect, Program, Name, Probabilities, Result) -->
    { program_target(Program, Target),
      list_label_literals(Dialect, Target, Literals),
      Result = column(Name, labels(Literals), [pydt_class]),
      program_tie_tolerance(Program, Number),
      tolerance_text(Number, Tolerance) },
    apply_costs(Program, Probabilities, Values),
    compare_classes(Values, Tolerance).

% Values are the columns by which classes are compared.
apply_costs(Program, Probabilities, Values) -->
    { program_coefficients(Program, Coefficients) },
    (   { Coefficients == [] }
    ->  { Values = Probabilities }
    ;   { maplist(format_saving(Probabilities), Coefficients, Sums),
          create_numbered_columns(saving, float, Sums, Values, Columns) },
        [ step(pydt_savings, ["The class with the highest saving has the least expected cost."],
               Columns) ]
    ).

format_saving(Probabilities, Terms, Lines) :-
    findall(Product,
            ( member(Index-Factor, Terms),
              nth0(Index, Probabilities, Probability),
              sql_float(Factor, Literal),
              atomics_to_string([Literal, " * ", Probability], Product) ),
            Products),
    (   Products == [] -> Lines = ["0e0"] ; wrap_sum(Products, Lines) ).

compare_classes([_], _) -->
    !,
    [step(pydt_decision, [], [column(pydt_class, integer, ["1"])])].
compare_classes(Values, Tolerance) -->
    { findall(Number-Value, nth1(Number, Values, Value), Classes),
      once(append([1-First|Middle], [Last], Classes)),
      phrase(schedule_groups(Middle, Tolerance, 1, First, Lead), Scheduled),
      keysort(Scheduled, Sorted),
      group_pairs_by_key(Sorted, Rounds),
      format_winner([1-First|Middle], Last, Tolerance, Lead, Lines),
      list_comments(Rounds, Comments) },
    foldl(list_comparison_step, Rounds),
    [step(pydt_decision, Comments, [column(pydt_class, integer, Lines)])].

list_comments([], Comments) =>
    Comments = ["The second class wins if it exceeds the first by the tie tolerance."].
list_comments(_, Comments) =>
    Comments = ["The last class wins if it takes the lead, and otherwise the leader does."].

list_comparison_step(Number-Columns) -->
    { atom_concat(pydt_comparison_, Number, Name),
      findall(Comment, comparison_comment(Number, Columns, Comment), Comments) },
    [step(Name, Comments, Columns)].

comparison_comment(1, _, "A later class takes the lead if it exceeds it by the tie tolerance.").
comparison_comment(1, [_, _|_], "pydt_from_N is the lead after class N's group, if N took it.").

% Lists StepNumber-Column for the columns that compare Lead0 with the Number-Value Classes.
schedule_groups([], _, _, Lead, Lead) --> [].
schedule_groups([Class|Classes], Tolerance, StepNumber, Lead0, Lead) -->
    { max_single_class_step(MaxSingle),
      (   StepNumber =< MaxSingle -> Size = 1 ; Size = StepNumber ),
      once(list_chunk([Class|Classes], Size, Group)),
      append(Group, Remaining, [Class|Classes]),
      reverse(Group, [LastNumber-LastValue|Earlier]),
      atom_concat(pydt_lead_, LastNumber, Lead1),
      Next is StepNumber + 1 },
    schedule_lookahead(Earlier, Tolerance, StepNumber, [LastValue-LastValue], Challengers),
    { format_challenge(Challengers, Tolerance, Lead0, Lines) },
    [StepNumber-column(Lead1, float, Lines)],
    schedule_groups(Remaining, Tolerance, Next, Lead1, Lead).

% Lists the columns pydt_from_I of the Classes, in descending order, as late as possible before the
% step StepNumber. A challenger is Value-Outcome: the columns of a class, and of its pydt_from_I.
schedule_lookahead([], _, _, Challengers, Challengers) --> [].
schedule_lookahead([Number-Value|Classes], Tolerance, StepNumber, Challengers0, Challengers) -->
    { length(Classes, Count),
      Scheduled is StepNumber - Count - 1,
      atom_concat(pydt_from_, Number, Name),
      format_challenge(Challengers0, Tolerance, Value, Lines) },
    [Scheduled-column(Name, float, Lines)],
    schedule_lookahead(Classes, Tolerance, StepNumber, [Value-Name|Challengers0], Challengers).

format_challenge(Challengers, Tolerance, Lead, Lines) :-
    maplist(format_challenge_arm(Tolerance, Lead), Challengers, Arms),
    wrap_case(Arms, Lead, Lines).

format_challenge_arm(Tolerance, Lead, Value-Outcome, Arm) :-
    format(string(Arm), "WHEN ~w - ~w > ~w THEN ~w", [Value, Lead, Tolerance, Outcome]).

% Lines give the number of the winner, where Lead is the leading value of the Earlier classes.
format_winner(Earlier, LastNumber-LastValue, Tolerance, Lead, Lines) :-
    format_challenge_arm(Tolerance, Lead, LastValue-LastNumber, First),
    once(append(Tested, [ElseNumber-_], Earlier)),
    findall(Arm,
            ( member(Number-Value, Tested),
              format(string(Arm), "WHEN ~w = ~w THEN ~d", [Value, Lead, Number]) ),
            Arms),
    wrap_case([First|Arms], ElseNumber, Lines).
