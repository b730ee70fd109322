:- module(pydt_random, [hash_integer/2, derive_seed/3, random_integer/3, random_partition/5]).
:- set_module(base(pydt_prelude)).
:- set_prolog_flag(optimise, true).

/** <module> Random numbers as pure functions of a seed

A seed is an integer of 32 bits. Each task derives its own, so results do not depend on the order
of evaluation, on threads, or on the version of SWI-Prolog, and Prolog's random state is not used.
*/

% A safe prime of which 2 is a primitive root. Its leading digits are those of pi.
stream_modulus(0x3243f6a8885a308d313198a2e03707344a409382229a626b).

%!  hash_integer(+Integer:nonneg, -Hash:nonneg) is det.
%   A bijective xorshift-multiply hash of 32 bits, whose products fit a machine word.
hash_integer(Integer, Hash) :-
    Round1 is ((Integer xor (Integer >> 16))*0x45d9f3b) /\ 0xffffffff,
    Round2 is ((Round1 xor (Round1 >> 16))*0x45d9f3b) /\ 0xffffffff,
    Hash is Round2 xor (Round2 >> 16).

%!  derive_seed(+Seed:nonneg, +Key:integer, -Derived:nonneg) is det.
%   Derived is the seed of the subtask Key. Keys that differ in 32 bits give different seeds.
derive_seed(Seed, Key, Derived) :-
    hash_integer(Seed, Salt),
    Sum is (Salt + Key + 0x9e3779b9) /\ 0xffffffff,     % the constant avoids the fixed point 0
    hash_integer(Sum, Derived).

%!  random_integer(+Seed:nonneg, +BitCount:nonneg, -Integer:nonneg) is det.
%   Integer has BitCount random bits. They are the binary digits of a fraction State/Modulus, which
%   is a multiply-with-carry generator that GMP runs as one division.
random_integer(Seed, BitCount, Integer) :-
    stream_modulus(Modulus),
    State is powm(Modulus // 3 + Seed, 65537, Modulus),
    Integer is (State << BitCount) // Modulus.

%!  random_partition(+Seed:nonneg, +Count:nonneg, +List:list, -Chosen:list, -Others:list) is det.
%   Chosen is a uniform sample of Count elements of List, or all if it has fewer. Both outputs keep
%   the order of List. This is Knuth's selection sampling, with a linear congruential generator.
random_partition(Seed, Count, List, Chosen, Others) :-
    length(List, Length),
    hash_integer(Seed, State),
    select_elements(Count, Length, State, List, Chosen, Others).

select_elements(Count, Length, State0, List, Chosen, Others) :-
    (   Count =:= 0
    ->  Chosen = [],
        Others = List
    ;   Count >= Length
    ->  Chosen = List,
        Others = []
    ;   List = [Element|Tail],
        State is (State0*1664525 + 1013904223) /\ 0xffffffff,
        Remaining is Length - 1,
        (   (State*Length) >> 32 < Count
        ->  Chosen = [Element|ChosenTail],
            Needed is Count - 1,
            select_elements(Needed, Remaining, State, Tail, ChosenTail, Others)
        ;   Others = [Element|OthersTail],
            select_elements(Count, Remaining, State, Tail, Chosen, OthersTail)
        )
    ).
