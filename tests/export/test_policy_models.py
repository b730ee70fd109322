"""Exports of trees and rule lists that were learned under a policy.

They have leaves without rows, outputs that the rows do not give, and splits for guards.
"""

import contextlib

import pytest

import pydt

from support.export_runners import ExportCase
from support.policy_problems import Problem

pytestmark = pytest.mark.filterwarnings("ignore::pydt.DataWarning", "ignore::pydt.AdviceWarning")

LEARNERS = ["c45", "rules", "regression tree"]
SEED_COUNT, ROW_COUNT = 3, 40


def iter_cases(learners, seeds):
    """Yield a case for each random problem whose policy is consistent and supported."""
    for learner in learners:
        for seed in seeds:
            problem = Problem(learner, seed)
            policy = problem.format_policy(problem.statements)
            with contextlib.suppress(pydt.DataError):
                model = pydt.learn(problem.table, policy=policy, **problem.options)
                inputs = problem.grid.frame.sample(ROW_COUNT, random_state=seed).astype(object)
                rows = inputs.where(inputs.notna(), None).to_dict("records")
                yield ExportCase(f"{learner} {seed}", model, rows)


@pytest.fixture(scope="module")
def policy_cases():
    cases = list(iter_cases(LEARNERS, range(SEED_COUNT)))
    assert {case.name.rpartition(" ")[0] for case in cases} == set(LEARNERS)
    return cases


def test_export_matches_predict_under_a_policy(find_mismatches, policy_cases):
    assert find_mismatches(policy_cases) == []
