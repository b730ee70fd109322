"""Learning under random policies, with every input enumerated: tests/policy, on many more seeds.

python tests/benchmarks/random_policies.py [SEEDS [FIRST_SEED]]   for each learner; by default, 140
"""

import sys
import warnings
from collections import Counter

from harness import print_table

from support.policy_problems import LEARNERS, check_problem

RESULTS = ["learned", "contradictory", "unsupported", "holds", "violated", "undecided"]


def main(seed_count=140, first_seed=0):
    warnings.simplefilter("ignore")
    seeds = range(first_seed, first_seed + seed_count)
    counts = {
        learner: sum((check_problem(learner, seed) for seed in seeds), Counter())
        for learner in LEARNERS
    }
    counts["all"] = sum(counts.values(), Counter())
    rows = [[name, *(results[result] for result in RESULTS)] for name, results in counts.items()]
    print_table(["learner", *RESULTS], rows)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
