:- module(pydt_sql_link, [compute_probabilities//4]).
:- set_module(base(pydt_prelude)).
:- use_module('../code_text', [list_chunk/3]).
:- use_module('../program').
:- use_module(sql_guards).
:- use_module(sql_layout).
:- use_module(sql_steps).
:- use_module(sql_syntax).

/** <module> From the raw scores of a sum to probabilities, in SQL */

% A forbidden class has this score, which is below any other, and whose differences are finite.
forbidden_score('-1e305').
% The databases share no function for a maximum, so a CASE compares up to this many columns.
max_compared_columns(4).

%!  compute_probabilities(+Dialect, +Program, +Sums:pair, -Probabilities:list(atom))// is det.
%   Lists the steps for the columns Probabilities. Sums is Totals-Scores: the columns of the raw
%   scores before and after the division. The steps of evaluate_guards//2 must precede these.
compute_probabilities(Dialect, Program, Totals-Scores, Probabilities) -->
    { program_combiner(Program, sum(_, _, Link)) },
    find_allowed_classes(Program, Allowed),
    (   { Link-Allowed == identity-all }
    ->  { Probabilities = Scores }
    ;   { Link == identity }
    ->  redistribute_points(Dialect, Program, Totals-Scores, Allowed, Probabilities)
    ;   { link_scores(Link, Scores, ClassScores, Comments) },
        (   { Allowed == all }
        ->  { Masked = ClassScores }
        ;   mask_scores(Dialect, Allowed, ClassScores, Masked)
        ),
        apply_softmax(Program, Comments, Masked-Allowed, Probabilities)
    ).

link_scores(softmax, Scores, Scores, []).
link_scores(logistic, [Score], ['0', Score],
            ["The raw score is the log odds of the second class, and the first class's is 0."]).

mask_scores(Dialect, Allowed, Scores, Masked) -->
    { sql_type(Dialect, float, Float),
      maplist(format_masked_score(Float), Allowed, Scores, Expressions),
      create_numbered_columns(masked, float, Expressions, Masked, Columns) },
    [ step(pydt_masked, ["A forbidden class is never the highest, and has the weight 0."],
           Columns) ].

format_masked_score(Float, IsAllowed, Score, [Line]) :-
    forbidden_score(Lowest),
    format(string(Line), "CAST(CASE WHEN ~w = 1 THEN ~w ELSE ~w END AS ~w)",
           [IsAllowed, Score, Lowest, Float]).

apply_softmax(Program, Comments, Scores-Allowed, Probabilities) -->
    { append(Comments,
             ["Softmax: a probability is proportional to exp(raw score - highest raw score)."],
             Introduction) },
    find_maximum(Scores, 1, Introduction, Highest),
    { program_min_exponent(Program, MinExponent),
      maplist(format_exponential(MinExponent, Highest), Scores, Exponentials),
      (   Allowed == all
      ->  Products = Exponentials
      ;   maplist(format_product, Allowed, Exponentials, Products)
      ),
      create_numbered_columns(weight, float, Products, Weights, WeightColumns),
      wrap_sum(Weights, Sum),
      findall([Quotient],
              ( member(Weight, Weights), atom_concat(Weight, ' / pydt_norm', Quotient) ),
              Quotients),
      create_numbered_columns(probability, float, Quotients, Probabilities, Columns) },
    [ step(pydt_weights, [], WeightColumns),
      step(pydt_normalizer, [], [column(pydt_norm, float, Sum)]),
      step(pydt_probabilities, [], Columns) ].

% The clamp also prevents an underflow, for which PostgreSQL raises an error.
format_exponential(MinExponent, Highest, Score, Lines) :-
    sql_number(MinExponent, Min),
    format(string(Clamp), "exp(CASE WHEN ~w - ~w < ~s THEN ~s", [Score, Highest, Min, Min]),
    format(string(Else), "ELSE ~w - ~w END)", [Score, Highest]),
    wrap_fragments([Clamp, Else], Lines).

format_product(IsAllowed, Exponential, Lines) :-
    atom_concat(IsAllowed, ' * ', Prefix),
    enclose_lines(Prefix, Exponential, "", Lines).

% Lists a step for each round of a tournament among the Columns.
find_maximum(Columns, Round, Comments, Maximum) -->
    { max_compared_columns(Size),
      findall(Lines, ( list_chunk(Columns, Size, Group), format_maximum(Group, Lines) ), Maxima),
      atom_concat(max_, Round, Stem),
      create_numbered_columns(Stem, float, Maxima, Winners, WinnerColumns),
      atom_concat(pydt_maxima_, Round, Name),
      Next is Round + 1 },
    [step(Name, Comments, WinnerColumns)],
    (   { Winners = [Maximum] } -> [] ; find_maximum(Winners, Next, [], Maximum) ).

format_maximum([Only], Lines) =>
    Lines = [Only].
format_maximum(Columns, Lines) =>
    findall(Arm,
            ( append(_, [Column, Next|Others], Columns),
              findall(Test,
                      ( member(Later, [Next|Others]),
                        atomics_to_string([Column, " >= ", Later], Test) ),
                      Tests),
              atomic_list_concat(Tests, ' AND ', Condition),
              atomics_to_string(["WHEN ", Condition, " THEN ", Column], Arm) ),
            Arms),
    last(Columns, Last),
    wrap_case(Arms, Last, Lines).
