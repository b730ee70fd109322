"""Value grouping, against a reference implementation and on tables with known groups."""

import math
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy.special import xlogy

import pydt

from support.generators import make_mixed_table
from support.printed_models import get_body_lines

STUMP = {"group_values": True, "max_depth": 1, "prune": False}


def compute_information(weights):
    return xlogy(sum(weights), sum(weights)) - xlogy(weights, weights).sum()


def find_reference_grouping(counts, missing_weight):
    """Return the documented partition of the values, recomputing every score at each merge."""
    groups, scored = {(value,): row for value, row in counts.items()}, []
    while len(groups) > 1:
        gain = compute_information(sum(groups.values())) - sum(
            map(compute_information, groups.values())
        )
        penalty = (len(counts) - len(groups)) * math.log(len(groups))
        split = compute_information(np.array([missing_weight, *map(sum, groups.values())]))
        scored.append(((gain - penalty) / split, dict(groups)))
        a, b = min(
            combinations(groups, 2),
            key=lambda pair: (
                compute_information(groups[pair[0]] + groups[pair[1]])
                - sum(compute_information(groups[key]) for key in pair)
            ),
        )
        groups[a + b] = groups.pop(a) + groups.pop(b)
    return max(scored, key=lambda entry: entry[0])[1]


@pytest.mark.parametrize("seed", range(25))
def test_groups_match_reference_implementation(seed):
    rng = np.random.default_rng(seed)
    rates = rng.dirichlet([0.4] * 6, 4)[rng.integers(4, size=rng.integers(3, 14))]
    values = rng.integers(len(rates), size=400)
    table = pd.DataFrame(
        {
            "value": pd.Series([f"v{value}" for value in values]).mask(rng.random(400) < 0.1),
            "weight": rng.random(400) + 0.5,
            "kind": [rng.choice(6, p=rates[value]) for value in values],
        }
    )
    counts = table.pivot_table("weight", "value", "kind", "sum", fill_value=0)
    by_value = dict(zip(counts.index, counts.to_numpy(), strict=True))
    groups = find_reference_grouping(by_value, table.weight[table.value.isna()].sum())
    missing_weights = table[table.value.isna()].groupby("kind").weight.sum()
    missing_weights = (
        missing_weights.reindex(counts.columns, fill_value=0).to_numpy() / counts.to_numpy().sum()
    )
    expected = {
        value: counts.columns[np.argmax(row + missing_weights * row.sum())]
        for group, row in groups.items()
        for value in group
    }
    model = pydt.learn(table, weight="weight", **STUMP)
    assert model.predict({"value": list(expected)}).tolist() == list(expected.values())
    assert model.size == len(set(expected.values()))


@pytest.mark.parametrize("count", [6, 60, 300])
def test_true_groups_are_found_among_any_number_of_values(count):
    rng = np.random.default_rng(count)
    values = np.arange(40 * count) % count
    kind = np.where(rng.random(len(values)) < 0.05, rng.integers(3, size=len(values)), values % 3)
    table = {"value": [f"v{value}" for value in values], "kind": kind}
    model = pydt.learn(table, group_values=True)
    assert model.size == 3
    assert model.predict(table).tolist() == (values % 3).tolist()


def test_many_valued_noise_loses_to_informative_column():
    rng = np.random.default_rng(0)
    signal = rng.integers(2, size=600)
    table = {
        "noise": [f"v{value}" for value in rng.integers(150, size=600)],
        "signal": signal,
        "kind": np.where(rng.random(600) < 0.25, 1 - signal, signal),
    }
    assert pydt.learn(table, nominal=["noise"], **STUMP).tree.attribute == "signal"


def test_group_reaches_min_leaf_where_no_single_value_does():
    table = {"value": list("abcdefgh") * 5, "kind": [0, 1] * 20}
    assert pydt.learn(table, min_leaf=15).size == 1
    assert pydt.learn(table, min_leaf=15, group_values=True).size == 2


def test_long_group_prints_as_a_complement():
    values = [f"v{index % 30}" for index in range(600)]
    model = pydt.learn({"value": values, "kind": [v in ("v1", "v2") for v in values]}, **STUMP)
    assert [line.partition("->")[0].strip() for line in get_body_lines(model)[:2]] == [
        "value in {v1, v2}",
        "value not in {v1, v2}",
    ]


def test_unreachable_values_are_not_printed():
    table = pd.DataFrame(
        [
            (colour, size, colour in "ab" and (colour == "a") == (size == 0))
            for colour in "abcdef"
            for size in [0, 0, 1, 1] * 10
        ]
        + [("a", 0, True)] * 5
    )
    model = pydt.learn(table, group_values=True)
    assert "|   0 = a" in str(model), "the colour is tested again below a group"
    assert "no rows" not in str(model) and "no rows" not in model.plot().svg


def test_grouped_tree_round_trips_and_ignores_row_order(tmp_path):
    table = make_mixed_table(3, row_count=600, missing_rate=0)
    model = pydt.learn(table, group_values=True, jobs=1)
    model.save(tmp_path / "model.pl")
    assert " in {" in str(model)
    assert pydt.load(tmp_path / "model.pl") == model
    assert pydt.learn(table[::-1], group_values=True, jobs=2) == model


def test_column_without_valid_grouping_is_retried_in_descendants():
    # At the root b merges with a, which leaves c below min_leaf. On the left b merges with c.
    counts = {
        ("left", "a", "yes"): 12,
        ("left", "b", "no"): 6,
        ("left", "c", "no"): 6,
        ("right", "a", "no"): 20,
        ("right", "b", "yes"): 3,
    }
    rows = [
        {"side": side, "kind": kind, "label": label}
        for (side, kind, label), count in counts.items()
        for _ in range(count)
    ]
    model = pydt.learn(rows, group_values=True, min_leaf=10, prune=False)
    predictions = [model.predict({"side": "left", "kind": kind}) for kind in "abc"]
    assert predictions == ["yes", "no", "no"]
