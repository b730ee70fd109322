:- module(pydt_random_rows, [random_rows/3, random_rows/4]).
:- set_module(base(pydt_prelude)).
:- set_prolog_flag(optimise, true).
:- use_module('../util/random').
:- use_module(bitset).

/** <module> Random subsets of a bit set, as pure functions of a seed (random.pl) */

probability_bits(8).

%!  random_rows(+Seed:nonneg, +Rows, -Subset) is det.
%   Each of the Rows is in Subset with probability 1/2, independently.
random_rows(Seed, Rows, Subset) :-
    (   integer(Rows)
    ->  Width is msb(Rows \/ 1) + 1,
        random_integer(Seed, Width, Mask),
        Subset is Rows /\ Mask
    ;   foldl(sample_block(Seed), Rows, Blocks, 0, _),
        blocks_bits(Blocks, Subset)
    ).

sample_block(Seed, Block, Subset, Index, NextIndex) :-
    derive_seed(Seed, Index, BlockSeed),
    random_rows(BlockSeed, Block, Subset),
    NextIndex is Index + 1.

%!  random_rows(+Seed:nonneg, +Probability:between(0.0,1.0), +Rows, -Subset) is det.
%   As random_rows/3 with this Probability, rounded to 8 significant bits. It takes a draw for each
%   binary digit, so 5/8 takes three.
random_rows(Seed, Probability, Rows, Subset) :-
    (   Probability >= 1
    ->  Subset = Rows
    ;   Probability =< 0
    ->  Subset = 0
    ;   probability_bits(BitCount),
        Scale is 1 << (BitCount + msb(truncate(1/float(Probability)))),
        Rounded is round(Probability*Scale)/float(Scale),
        compare_digits(Rounded, Seed, Rows, Subset)
    ).

% Each row draws a uniform number, digit by digit, until that is known to be below Fraction or not.
compare_digits(Fraction, Seed, Undecided, Below) :-
    (   ( Fraction =:= 0 ; Undecided == 0 )
    ->  Below = 0
    ;   Fraction =:= 1
    ->  Below = Undecided
    ;   derive_seed(Seed, -1, NextSeed),
        random_rows(Seed, Undecided, Zeros),
        Remainder is float_fractional_part(2*Fraction),
        (   Fraction >= 0.5
        ->  bits_xor(Undecided, Zeros, Ones),
            compare_digits(Remainder, NextSeed, Ones, Later),
            bits_or(Zeros, Later, Below)
        ;   compare_digits(Remainder, NextSeed, Zeros, Below)
        )
    ).
