"""Learning under a policy, contradictions and proofs, against brute force on random problems."""

from collections import Counter

import pytest

from support.policy_problems import LEARNERS, check_problem

SEED_COUNT = 6


@pytest.mark.filterwarnings("ignore::pydt.DataWarning")
@pytest.mark.parametrize("learner", LEARNERS)
def test_learner_and_prover_agree_with_brute_force(learner):
    results = sum((check_problem(learner, seed) for seed in range(SEED_COUNT)), Counter())
    assert results.keys() >= {"learned", "holds", "violated"}
