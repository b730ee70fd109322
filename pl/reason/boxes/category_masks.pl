:- module(pydt_category_masks,
          [ create_category_table/2, full_mask/2, outcome_mask/3, first_category/3,
            nearest_category/5, mask_outcome/3
          ]).
:- set_module(base(pydt_prelude)).
:- set_prolog_flag(optimise, true).
:- use_module('../../data/bitset', [bits_member/2]).
:- use_module('../../data/schema').
:- use_module('../../model/model').

/** <module> Sets of categories as bit masks, which intersect fast even with thousands of values

| 0b001         | a missing value                                                |
| 0b010         | every unseen category, which the attribute does not list       |
| 0b100 << Code | the attribute's value with this Code, from 0 in declared order |

A complement is a negative integer.
*/

%!  create_category_table(+Values:list, -Table) is det.
%   Table maps each of the Values to its code, and back.
create_category_table(Values, categories(Codes, ValueArray)) :-
    value_codes(Values, Codes),
    compound_name_arguments(ValueArray, values, Values).

%!  full_mask(+Table, -Mask:integer) is det.
%   Mask has every category of Table, the unseen categories and the missing value.
full_mask(categories(_, ValueArray), Mask) :-
    compound_name_arity(ValueArray, _, Count),
    Mask is (0b100 << Count) - 1.

%!  outcome_mask(+Outcome, +Table, -Mask:integer) is det.
%   Mask has the values that meet Outcome, as value_sets.pl defines it.
outcome_mask(mask(Mask), _, Mask).
outcome_mask(equal(Value), Table, Mask) :-
    set_category_bit(Table, Value, 0, Mask).
outcome_mask(among(Values), Table, Mask) :-
    foldl(set_category_bit(Table), Values, 0, Mask).
outcome_mask(except(Values), Table, Mask) :-
    outcome_mask(not(either(among(Values), missing)), Table, Mask).
outcome_mask(other(Values), Table, Mask) :-
    outcome_mask(among(Values), Table, Excluded),
    Mask is \ (Excluded \/ 0b011).
outcome_mask(at_most(Value), Table, Mask) :-
    set_category_bit(Table, Value, 0, Bit),
    Mask is 2*Bit - 0b100.
outcome_mask(below(Value), Table, Mask) :-
    set_category_bit(Table, Value, 0, Bit),
    Mask is Bit - 0b100.
outcome_mask(above(Value), Table, Mask) :-
    set_category_bit(Table, Value, 0, Bit),
    Mask is -2*Bit.
outcome_mask(at_least(Value), Table, Mask) :-
    set_category_bit(Table, Value, 0, Bit),
    Mask is -Bit.
outcome_mask(missing, _, 0b001).
outcome_mask(known, _, Mask) :- Mask is \ 0b001.
outcome_mask(seen, _, Mask) :- Mask is \ 0b011.
outcome_mask(is_missing, _, 0b011).
outcome_mask(not_missing, Table, Mask) :-
    outcome_mask(seen, Table, Mask).
outcome_mask(or_missing(Outcome), Table, Mask) :-
    outcome_mask(either(Outcome, is_missing), Table, Mask).
outcome_mask(not(Outcome), Table, Mask) :-
    outcome_mask(Outcome, Table, Complement),
    Mask is \ Complement.
outcome_mask(either(First, Second), Table, Mask) :-
    outcome_mask(First, Table, FirstMask),
    outcome_mask(Second, Table, SecondMask),
    Mask is FirstMask \/ SecondMask.

set_category_bit(categories(Codes, _), Value, Mask0, Mask) :-
    get_assoc(Value, Codes, Code),
    Mask is Mask0 \/ (0b100 << Code).

%!  first_category(+Mask:nonneg, +Table, -Value) is semidet.
%   Value is the first category of Table that is in Mask.
first_category(Mask, categories(_, ValueArray), Value) :-
    Mask >= 0b100,
    Index is lsb(Mask >> 2) + 1,
    arg(Index, ValueArray, Value).

%!  nearest_category(+Mask, +Table, +From, -Value, -Distance:float) is det.
%   Value is the category in Mask whose code is nearest to that of From, which is not in Mask.
%   Distance is a fraction of the range of the codes in Table.
nearest_category(Mask, categories(Codes, ValueArray), From, Value, Distance) :-
    get_assoc(From, Codes, Code),
    Lower is (Mask >> 2) /\ ((1 << Code) - 1),
    Upper is Mask >> (Code + 2),
    (   Lower > 0, ( Upper =:= 0 ; Code - msb(Lower) =< lsb(Upper) )
    ->  Offset is msb(Lower) - Code
    ;   Offset is lsb(Upper)
    ),
    Index is Code + Offset + 1,
    arg(Index, ValueArray, Value),
    compound_name_arity(ValueArray, _, Count),
    Distance is abs(Offset)/float(Count - 1).

%!  mask_outcome(+Mask:nonneg, +Table, -Outcome) is semidet.
%   Outcome describes Mask exactly. Fails if Mask has a missing value and seen categories without
%   the unseen ones, a set that no model or policy defines.
mask_outcome(Mask, Table, Outcome) :-
    Table = categories(_, ValueArray),
    (   Mask =:= 0b001
    ->  Outcome = missing
    ;   Mask =:= 0b011
    ->  Outcome = is_missing
    ;   Mask /\ 0b001 =\= 0
    ->  Mask /\ 0b010 =\= 0,
        SeenMask is Mask xor 0b011,
        mask_outcome(SeenMask, Table, SeenOutcome),
        Outcome = or_missing(SeenOutcome)
    ;   Mask /\ 0b010 =\= 0
    ->  full_mask(Table, FullMask),
        Bits is (FullMask xor Mask) >> 2,
        list_categories(Bits, ValueArray, Excluded),
        (   Excluded == [] -> Outcome = known ; Outcome = except(Excluded) )
    ;   Bits is Mask >> 2,
        list_categories(Bits, ValueArray, Values),
        values_outcome(Values, Outcome)
    ).

% Values has the category of each code that is in the bit set Bits.
list_categories(Bits, ValueArray, Values) :-
    findall(Value, ( bits_member(Code, Bits), succ(Code, Index), arg(Index, ValueArray, Value) ),
            Values).
