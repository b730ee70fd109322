:- module(pydt_sql_guards,
          [ evaluate_guards//2, format_clamped_score/3, find_allowed_classes//2,
            redistribute_points//5
          ]).
:- set_module(base(pydt_prelude)).
:- use_module('../../data/schema').
:- use_module('../../model/guard', [finite_bound/3]).
:- use_module('../program').
:- use_module(sql_case).
:- use_module(sql_layout).
:- use_module(sql_steps).
:- use_module(sql_syntax).

/** <module> A program's guards, in SQL

The column pydt_guard_N is 1 if the guard N applies, and otherwise 0. For classes, *Allowed* is
`all` if there are no guards, or else has a column for each class that is 0 if it is forbidden.
*/

%!  evaluate_guards(+Dialect, +Program)// is det.
%   Lists the step for the columns pydt_guard_N, if Program has guards.
evaluate_guards(Dialect, Program) -->
    { program_guards(Program, Guards) },
    (   { Guards == [] }
    ->  []
    ;   { maplist(format_guard(Dialect), Guards, Expressions),
          create_numbered_columns(guard, integer, Expressions, _, Columns) },
        [ step(pydt_guards,
               ["The policy's guards, which override the scores. Each is 1 if it applies."],
               Columns) ]
    ).

format_guard(Dialect, guard(Conditions, _, Statement), [Comment|Lines]) :-
    format_comment(Dialect, Statement, Comment),
    format_indicator(Dialect, Conditions, Lines).

%!  format_clamped_score(+Program, +Score:atom, -Lines:list(text)) is det.
%   Lines are the column Score, within the bounds of the guards that apply.
format_clamped_score(Program, Score, Lines) :-
    maplist(list_bound_arms(Program, Score), [min, max], [Lower, Upper]),
    (   Lower-Upper == []-[]
    ->  Lines = [Score]
    ;   string_concat("  ELSE ", Score, Else),
        append([["CASE"], Lower, Upper, [Else, "END"]], Lines)
    ).

% The first arm that holds decides, so the tightest bounds come first.
list_bound_arms(Program, Score, Side, Arms) :-
    program_guards(Program, Guards),
    memberchk(Side-Operator-Order, [min-(<)-(@>=), max-(>)-(@=<)]),
    findall(Bound-Arm,
            ( nth1(Number, Guards, guard(_, Effect, _)),
              finite_bound(Effect, Side, Bound),
              sql_float(Bound, Literal),
              format(string(Arm), "  WHEN pydt_guard_~d = 1 AND ~w ~w ~s THEN ~s",
                     [Number, Score, Operator, Literal, Literal]) ),
            Pairs),
    sort(1, Order, Pairs, Sorted),
    pairs_values(Sorted, Arms).

%!  find_allowed_classes(+Program, -Allowed)// is det.
find_allowed_classes(Program, Allowed) -->
    { program_guards(Program, Guards) },
    (   { Guards == [] }
    ->  { Allowed = all }
    ;   { program_target(Program, Target),
          attribute_values(Target, Classes),
          maplist(format_allowed_test(Guards), Classes, Tests),
          create_numbered_columns(allowed, integer, Tests, Allowed, Columns) },
        [step(pydt_allowed, ["A class is 0 if a guard forbids it."], Columns)]
    ).

format_allowed_test(Guards, Class, Lines) :-
    findall(Column,
            ( nth1(Number, Guards, guard(_, forbid(Forbidden), _)),
              memberchk(Class, Forbidden),
              atom_concat(pydt_guard_, Number, Column) ),
            Columns),
    (   Columns == []
    ->  Lines = ["1"]
    ;   wrap_list("CASE WHEN 1 IN (", Columns, ") THEN 0 ELSE 1 END", Lines)
    ).

%!  redistribute_points(+Dialect, +Program, +Sums:pair, +Allowed, -Probabilities:list)// is det.
%   As compute_probabilities//4 of sql_link.pl, for a guarded Program with the identity link.
redistribute_points(Dialect, Program, Totals-Scores, Allowed, Probabilities) -->
    { sql_type(Dialect, float, Float),
      pairs_keys_values(Classes, Allowed, Totals) },
    (   { program_adjustment(Program, transfer) }
    ->  { rank_classes(Program, Classes, Ranked),
          program_combiner(Program, sum(_, Divisor, _)),
          maplist(format_transferred(Float, Ranked, Divisor), Classes, Expressions),
          Comments = ["A forbidden class gives its points to the nearest allowed class."] }
    ;   sum_allowed_classes(Classes),
        { length(Classes, ClassCount),
          maplist(format_renormalized(Float, ClassCount), Classes, Scores, Expressions),
          Comments = [] }
    ),
    { create_numbered_columns(probability, float, Expressions, Probabilities, Columns) },
    [step(pydt_probabilities, Comments, Columns)].

% Classes has IsAllowed-Total, the names of two columns, for each class.
sum_allowed_classes(Classes) -->
    { pairs_keys(Classes, Allowed),
      wrap_sum(Allowed, Count),
      findall(Product,
              ( member(IsAllowed-Total, Classes),
                atomics_to_string([IsAllowed, " * ", Total], Product) ),
              Products),
      wrap_sum(Products, Sum) },
    [ step(pydt_allowed_sums,
           ["The allowed classes share the probability by their points, or equally."],
           [ column(pydt_allowed_count, integer, Count),
             column(pydt_allowed_total, integer, Sum) ]) ].

format_renormalized(Float, ClassCount, IsAllowed-Total, Score, Lines) :-
    maplist(atomics_to_string,
            [ ["CASE WHEN pydt_allowed_count = ", ClassCount, " THEN ", Score],
              ["WHEN ", IsAllowed, " = 0 THEN 0e0"],
              ["WHEN pydt_allowed_total > 0 THEN CAST(", Total, " AS ", Float, ")"],
              ["/ pydt_allowed_total"],
              ["ELSE CAST(1 AS ", Float, ") / pydt_allowed_count END"] ],
            Fragments),
    wrap_fragments(Fragments, Lines).

% Ranked has the Classes in the order of the median rule.
rank_classes(Program, Classes, Ranked) :-
    program_target(Program, Target),
    attribute_values(Target, Labels),
    pairs_keys_values(Pairs, Labels, Classes),
    program_median_order(Program, Order),
    findall(Class, ( member(Label, Order), memberchk(Label-Class, Pairs) ), Ranked).

% A class takes the points of all the classes beyond a neighbour that is forbidden.
format_transferred(Float, Ranked, Divisor, IsAllowed-Total, Lines) :-
    once(append(Lower, [IsAllowed-Total|Higher], Ranked)),
    reverse(Lower, Descending),
    findall(Fragment,
            ( member(Side, [Descending, Higher]),
              Side = [IsNeighbourAllowed-_|_],
              pairs_values(Side, [Nearest|Farther]),
              maplist(string_concat("+ "), Farther, Addends),
              format(string(Opening), "+ (1 - ~w) * (", [IsNeighbourAllowed]),
              enclose_lines(Opening, [Nearest|Addends], ")", Transfer),
              member(Fragment, Transfer) ),
            Transfers),
    sql_float(Divisor, Literal),
    format(string(Prefix), "CAST(~w * (", [IsAllowed]),
    format(string(Suffix), ") AS ~w) / ~s", [Float, Literal]),
    enclose_lines(Prefix, [Total|Transfers], Suffix, Fragments),
    wrap_fragments(Fragments, Lines).
