:- module(pydt_value_table,
          [value_count/2, value_at_rank/3, floor_rank/3, midpoint_rank/4, is_at_most/2]).
:- set_module(base(pydt_prelude)).
:- set_prolog_flag(optimise, true).

/** <module> The sorted distinct values of a numeric column, indexed by rank from 0

The learner works on ranks, and needs a value only to set a threshold. A value table is one of:

  - listed(Values), with the values as the arguments of one term;
  - floats(Bytes) or integers(Bytes): big-endian float64 or int64 values as the characters of an
    atom, which is copied from Python once, is shared by all threads and adds no GC work.
*/

%!  value_count(+ValueTable, -Count:nonneg) is det.
value_count(listed(Values), Count) :-
    compound_name_arity(Values, _, Count).
value_count(integers(Bytes), Count) :-
    atom_length(Bytes, Length),
    Count is Length // 8.                        % bytes per value
value_count(floats(Bytes), Count) :-
    value_count(integers(Bytes), Count).

%!  value_at_rank(+ValueTable, +Rank:nonneg, -Value:number) is det.
value_at_rank(listed(Values), Rank, Value) :-
    Index is Rank + 1,
    arg(Index, Values, Value).
value_at_rank(integers(Bytes), Rank, Value) :-
    read_words(Bytes, Rank, High, Low),
    Value is (High - (High >> 31 << 32)) << 32 \/ Low.      % two's complement
value_at_rank(floats(Bytes), Rank, Value) :-                % IEEE 754 binary64
    read_words(Bytes, Rank, High, Low),
    Sign is 1.0 - 2*(High >> 31),
    Exponent is High >> 20 /\ 0x7ff,
    Mantissa is (High /\ 0xfffff) << 32 \/ Low,
    (   Exponent =:= 0x7ff
    ->  Value is copysign(inf, Sign)
    ;   Exponent =:= 0                                      % subnormal
    ->  Value is Sign * Mantissa * 2.0** -1074
    ;   Value is Sign * (1 + Mantissa/2.0**52) * 2.0**(Exponent - 1023)
    ).

% High and Low are the unsigned 32-bit halves of the 8-byte value at Rank.
read_words(Bytes, Rank, High, Low) :-
    Start is 8*Rank,
    sub_string(Bytes, Start, 8, _, ValueBytes),
    string_codes(ValueBytes, [A, B, C, D, E, F, G, H]),
    High is A << 24 \/ B << 16 \/ C << 8 \/ D,
    Low is E << 24 \/ F << 16 \/ G << 8 \/ H.

%!  floor_rank(+ValueTable, +Limit:number, -Rank:integer) is det.
%   Rank is the rank of the largest value =< Limit, or -1 if there is none.
floor_rank(ValueTable, Limit, Rank) :-
    value_count(ValueTable, Count),
    search_rank(-1, Count, ValueTable, Limit, Rank).

%!  midpoint_rank(+ValueTable, +Low:nonneg, +High:nonneg, -Rank:nonneg) is det.
%   Rank is C4.5's threshold between the ranks Low and High: the largest rank less than High whose
%   value is at most the midpoint of their values.
midpoint_rank(ValueTable, Low, High, Rank) :-
    (   High - Low =:= 1
    ->  Rank = Low
    ;   value_at_rank(ValueTable, Low, LowValue),
        value_at_rank(ValueTable, High, HighValue),
        compute_midpoint(LowValue, HighValue, Midpoint),
        search_rank(Low, High, ValueTable, Midpoint, Rank)
    ).

% Midpoint is raised by a relative tolerance of 1e-12, so that 0.2 is the midpoint of 0.1 and 0.3.
% From a magnitude of 1e15 it is a rational, which cannot overflow.
compute_midpoint(Low, High, Midpoint) :-
    (   float(Low), Low =:= -inf
    ->  Midpoint = Low
    ;   float(High), High =:= inf
    ->  Midpoint = High
    ;   abs(Low) < 10**15, abs(High) < 10**15
    ->  Midpoint is (Low + High)/2.0 + 1.0e-12*abs(Low + High)/2
    ;   Exact is (rational(Low) + rational(High)) rdiv 2,
        Midpoint is Exact + abs(Exact) rdiv 10**12
    ).

% Binary search for the largest Rank in [Low, High) whose value is =< Limit; Low if there is none.
search_rank(Low, High, ValueTable, Limit, Rank) :-
    (   High - Low =:= 1
    ->  Rank = Low
    ;   Middle is (Low + High) >> 1,
        value_at_rank(ValueTable, Middle, Value),
        (   is_at_most(Value, Limit)
        ->  search_rank(Middle, High, ValueTable, Limit, Rank)
        ;   search_rank(Low, Middle, ValueTable, Limit, Rank)
        )
    ).

%!  is_at_most(+X:number, +Y:number) is semidet.
%   X =< Y, exactly. The built-in comparison rounds a large integer to compare it with a float.
is_at_most(X, Y) :-
    (   float(X), \+ float(Y)
    ->  (   abs(X) =:= inf -> X < 0 ; rational(X) =< Y )
    ;   float(Y), \+ float(X)
    ->  (   abs(Y) =:= inf -> Y > 0 ; X =< rational(Y) )
    ;   X =< Y
    ).
