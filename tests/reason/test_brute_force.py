"""Every reasoning result is compared with the result of `predict` for every input."""

import random

import pytest
from reason.brute_force import (
    check_counterfactual,
    check_diff,
    check_pair_statements,
    check_random_model,
    check_region_statement,
    check_why,
    sample_conditions,
)
from reason.oracle import Oracle
from reason.random_models import Feature

import pydt

pytestmark = pytest.mark.filterwarnings("ignore::pydt.DataWarning")
VERDICTS = "holds", "violated", "violated by a non-integer", "violated by a missing or unseen value"
COVERING_SEEDS = (1, 3, 4, 10)


@pytest.mark.parametrize("seed", range(80))
def test_results_on_random_model_match_oracle(seed, tmp_path):
    """tests/benchmarks/proofs.py runs a thousand seeds."""
    assert list(check_random_model(seed, tmp_path))


def test_random_models_produce_every_kind_of_result(tmp_path):
    kinds = {kind for seed in COVERING_SEEDS for kind in check_random_model(seed, tmp_path)}
    assert {kind for kind in kinds if not kind.startswith("probability")} == {
        *("reason", "reason with a missing value", "no reason", "impossible", "unsatisfiable"),
        *("change", "change with missing values", "change to a non-integer"),
        *(
            f"{statement} {verdict}"
            for statement in ("region", "ignores", "monotone")
            for verdict in VERDICTS
        ),
        *("equivalent", "different", "different on a missing or unseen value"),
        "different in a region of missing values",
    }


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"group_values": True, "cost": {("unacc", "acc"): 4}},
        {"rules": True},
        {"algorithm": "cart", "missing": "branch", "cost": {"vgood": 5}},
    ],
    ids=str,
)
def test_results_on_car_match_oracle(shared, options):
    """The 1,728 rows of car.arff are all its inputs without missing or unseen values."""
    path = shared / "reference" / "data" / "car.arff"
    model, rng = pydt.learn(path, **options), random.Random(0)
    features = [Feature(a.name, "text", a.values) for a in model.attributes]
    strategy = None if "rules" in options else options.get("missing", "fractional")
    oracle = Oracle(model, features, strategy)
    assert oracle.seen_mask.sum() == 1728
    for missing_rate in [0] * 12 + [0.3] * 6:
        row = oracle.sample_row(rng, missing_rate)
        check_why(oracle, row)
        for label in model.classes:
            check_counterfactual(oracle, row, label, fixed=[rng.choice(features).name])
            conditions = sample_conditions(rng, features)
            check_region_statement(oracle, rng.choice(["never", "always"]), label, conditions)
    for feature in features:
        list(check_pair_statements(oracle, feature, ["unacc", "acc", "good", "vgood"]))
    other = Oracle(pydt.learn(path, min_leaf=10), features, "fractional")
    assert check_diff(oracle, other) == "different"
