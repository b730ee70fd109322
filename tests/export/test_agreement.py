"""Every export gives `predict`'s label, and bit-identical probabilities."""

import random

import pytest
from export.export_cases import (
    REFERENCE_SETS,
    corrupt_rows,
    load_acceptance_cases,
    make_random_case,
    make_reference_case,
    read_reference_rows,
)

import pydt

from support.export_runners import ExportCase
from support.paths import HOUSES

pytestmark = pytest.mark.filterwarnings("ignore::pydt.DataWarning", "ignore::pydt.AdviceWarning")


@pytest.fixture(scope="module")
def acceptance_cases():
    return list(load_acceptance_cases())


@pytest.fixture(scope="module")
def random_cases():
    option_sets = [
        {"algorithm": "cart", "prune": False},
        {"algorithm": "cart", "prune": False, "has_costs": True},
        {"missing": "branch", "prune": False},
        {"missing": "branch", "group_values": True},
        {"has_costs": True},
    ]
    return [make_random_case(seed) for seed in range(16)] + [
        make_random_case(seed, **options) for seed, options in enumerate(option_sets, 16)
    ]


@pytest.fixture(scope="module")
def regression_and_ensemble_cases():
    forest, boosting = ({"algorithm": name, "trees": 4} for name in ("forest", "boosting"))
    option_sets = [
        {"task": "regression", "prune": False, "max_depth": 5},
        {"task": "regression", "linear_leaves": True, "prune": False, "max_depth": 2},
        forest | {"task": "regression", "max_depth": 4},
        forest | {"has_costs": True, "max_depth": 4},
        boosting | {"task": "regression"},
        boosting | {"has_costs": True},
        boosting | {"max_depth": 1, "trees": 20},
    ]
    houses = read_reference_rows(HOUSES)[::20]
    houses += corrupt_rows(houses, random.Random(1))
    return [
        *(make_random_case(seed, **options) for seed, options in enumerate(option_sets, 30)),
        ExportCase("linear houses", pydt.learn(HOUSES, linear_leaves=True), houses),
    ]


@pytest.fixture(scope="module")
def reference_cases(shared):
    """A sample of each data set; tests/benchmarks/exports.py --every-row runs every row."""
    path = shared / "reference" / "data"
    cases = [make_reference_case(path / f"{name}.arff", 40) for name in REFERENCE_SETS]
    cases.append(make_reference_case(path / "soybean.arff", 40, algorithm="cart"))
    option_sets = [{"group_values": True}, {"rules": True}, {"cost": {"bad": 5}}]
    return cases + [
        make_reference_case(path / "credit-g.arff", 40, **options) for options in option_sets
    ]


def test_export_matches_predict_on_acceptance_cases(find_mismatches, acceptance_cases):
    assert find_mismatches(acceptance_cases) == []


def test_export_matches_predict_on_random_tables(find_mismatches, random_cases):
    assert find_mismatches(random_cases) == []


def test_export_matches_predict_on_learned_regression_and_ensembles(
    find_mismatches, regression_and_ensemble_cases
):
    assert find_mismatches(regression_and_ensemble_cases) == []


def test_export_matches_predict_on_reference_sets(find_mismatches, reference_cases):
    assert find_mismatches(reference_cases) == []
