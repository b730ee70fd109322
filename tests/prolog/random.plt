:- use_module('../../pl/util/prelude').
:- use_module('../../pl/util/random').
:- use_module('../../pl/data/bitset').
:- use_module('../../pl/data/random_rows').

:- begin_tests(random).

% Count successes in Total trials are within 5 standard deviations of Probability.
is_binomial(Count, Total, Probability) :-
    abs(Count - Total*Probability) < 5*sqrt(Total*Probability*(1 - Probability)).

% The expected values were computed with Python's integers, so every version must agree.
test(numbers_are_portable, Seed-Integer == 587123349-5951615379370944742) :-
    derive_seed(1, 2, Seed),
    random_integer(Seed, 64, Integer).

test(rows_are_drawn_with_the_probability, forall(member(Probability, [0.001, 0.5, 0.625, 0.75]))) :-
    all_bits(600_000, Rows),
    random_rows(7, Probability, Rows, Subset),
    bits_count(Subset, Count),
    assertion(is_binomial(Count, 600_000, Probability)).

test(seeds_and_blocks_are_independent) :-
    block_size(Size),
    RowCount is 2*Size,
    all_bits(RowCount, Rows),
    random_rows(1, Rows, [First, Second]),
    random_rows(2, Rows, [Other, _]),
    forall(member(Block, [Second, Other]),
           ( bits_and_count(First, Block, Count), assertion(is_binomial(Count, Size, 0.25)) )).

test(every_subset_is_equally_likely) :-
    findall(Chosen, ( between(1, 6000, Seed), random_partition(Seed, 2, [a, b, c, d], Chosen, _) ),
            Samples),
    msort(Samples, Sorted),
    clumped(Sorted, Counts),
    assertion(length(Counts, 6)),
    forall(member(_-Count, Counts), assertion(is_binomial(Count, 6000, 1/6))).

:- end_tests(random).
