:- module(pydt_value,
          [ decode_attribute_value/3, decode_value/3, encode_value/3, term_type/2, value_text/3,
            duration_text/2
          ]).
:- set_module(base(pydt_prelude)).

/** <module> Converting between encoded values, Prolog terms and text

Text is encoded as an atom, a boolean as `true` or `false`, and a number as itself. Dates and times
are encoded as integers, so that they compare as numbers, and converted only on input and output:

| Type      | Encoded value                     | Term                          |
|-----------|-----------------------------------|-------------------------------|
| date      | days since 1970-01-01             | date(Y, M, D)                 |
| timestamp | microseconds since then, in UTC   | date_time(Y, M, D, H, Min, S) |
| time      | microseconds since midnight       | time(H, Min, S)               |

S is a float only if it has a fractional part.
*/

%!  decode_attribute_value(+Attribute, +Encoded, -Term) is det.
decode_attribute_value(attribute(_, Type, _, _), Encoded, Term) :-
    decode_value(Type, Encoded, Term).

%!  decode_value(+Type, +Encoded, -Term) is det.
decode_value(Type, Encoded, Term) :-
    (   Type == date
    ->  Stamp is Encoded*86_400,                            % seconds per day
        stamp_date_time(Stamp, date(Y, M, D, _, _, _, _, _, _), 0),
        Term = date(Y, M, D)
    ;   Type == time
    ->  H is Encoded // 3_600_000_000,                      % microseconds per hour
        Min is Encoded // 60_000_000 mod 60,                % microseconds per minute
        Micros is Encoded mod 60_000_000,
        (   Micros mod 1_000_000 =:= 0 -> S is Micros // 1_000_000 ; S is Micros / 1.0e6 ),
        Term = time(H, Min, S)
    ;   Type == timestamp
    ->  divmod(Encoded, 86_400_000_000, Days, Micros),      % microseconds per day
        decode_value(date, Days, date(Y, M, D)),
        decode_value(time, Micros, time(H, Min, S)),
        Term = date_time(Y, M, D, H, Min, S)
    ;   Term = Encoded
    ).

%!  encode_value(+Type, +Term, -Encoded) is semidet.
%   Fails if Term is not a value of Type. As a timestamp, a date is the start of its day.
encode_value(text, Term, Term) :-
    atomic(Term).
encode_value(boolean, Term, Term) :-
    atom(Term).
encode_value(integer, Term, Term) :-
    encode_value(real, Term, Term).
encode_value(real, Term, Term) :-
    number(Term),
    Term =:= Term.
encode_value(date, date(Y, M, D), Days) :-
    integer(Y), integer(M), integer(D),
    abs(Y) < 100_000, between(1, 12, M), between(1, 31, D),
    date_time_stamp(date(Y, M, D, 0, 0, 0, 0, -, -), Stamp),
    Days is integer(Stamp) div 86_400,                      % seconds per day
    decode_value(date, Days, date(Y, M, D)).
encode_value(time, time(H, Min, S), Micros) :-
    integer(H), integer(Min), number(S),
    between(0, 23, H), between(0, 59, Min), S >= 0, S < 60,
    Micros is (60*H + Min)*60_000_000 + round(S*1_000_000).
encode_value(timestamp, Term, Micros) :-
    (   Term = date_time(Y, M, D, H, Min, S)
    ->  encode_value(time, time(H, Min, S), Time)
    ;   Term = date(Y, M, D),
        Time = 0
    ),
    encode_value(date, date(Y, M, D), Days),
    Micros is Days*86_400_000_000 + Time.                   % microseconds per day

%!  term_type(+Term, -Type) is det.
%   Type is the most specific attribute type of which Term can be a value.
term_type(Term, Type) :-
    (   integer(Term) -> Type = integer
    ;   number(Term) -> Type = real
    ;   memberchk(Term, [false, true]) -> Type = boolean
    ;   Term = date(_, _, _) -> Type = date
    ;   Term = time(_, _, _) -> Type = time
    ;   Term = date_time(_, _, _, _, _, _) -> Type = timestamp
    ;   Type = text
    ).

%!  value_text(+Type, +Encoded, -Text:string) is det.
%   Text is the Encoded value for display: dates in ISO 8601, and numbers that read back exactly.
value_text(Type, Encoded, Text) :-
    decode_value(Type, Encoded, Term),
    format_term(Term, Text).

%!  duration_text(+Seconds:number, -Text:string) is det.
%   Text is such as "19 days", "01:30:00" or "1 day 12:00:00".
duration_text(Seconds, Text) :-
    Total is round(abs(rational(Seconds))*1_000_000),
    divmod(Total, 86_400_000_000, Days, Micros),            % microseconds per day
    value_text(time, Micros, TimeText),
    (   Seconds < 0 -> Sign = "-" ; Sign = "" ),
    (   Days =:= 1 -> Unit = day ; Unit = days ),
    (   Days =:= 0 -> string_concat(Sign, TimeText, Text)
    ;   Micros =:= 0 -> format(string(Text), "~s~d ~w", [Sign, Days, Unit])
    ;   format(string(Text), "~s~d ~w ~s~s", [Sign, Days, Unit, Sign, TimeText])
    ).

format_term(date(Y, M, D), Text) =>
    format(string(Text), "~|~`0t~d~4+-~|~`0t~d~2+-~|~`0t~d~2+", [Y, M, D]).
format_term(time(H, Min, S), Text) =>
    (   integer(S)
    ->  format(string(Text), "~|~`0t~d~2+:~|~`0t~d~2+:~|~`0t~d~2+", [H, Min, S])
    ;   format(string(Text), "~|~`0t~d~2+:~|~`0t~d~2+:~|~`0t~6f~9+", [H, Min, S])
    ).
format_term(date_time(Y, M, D, H, Min, S), Text) =>
    format_term(date(Y, M, D), Date),
    format_term(time(H, Min, S), Time),
    format(string(Text), "~s ~s", [Date, Time]).
format_term(Number, Text), float(Number), abs(Number) =:= inf =>
    (   Number > 0 -> Text = "inf" ; Text = "-inf" ).
format_term(Number, Text), float(Number), abs(Number) < 1.0e15, Number =:= truncate(Number) =>
    Integer is truncate(Number),
    number_string(Integer, Text).
format_term(Constant, Text) =>
    atom_string(Constant, Text).
