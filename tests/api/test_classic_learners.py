"""ID3, dtlearn and the trace compared with naive implementations, on seeded random tables."""

import math
from collections import Counter
from itertools import pairwise

import pytest

import pydt
from pydt import Branches, Leaf, Threshold

from support.generators import make_discrete_rows

pytestmark = pytest.mark.filterwarnings("ignore::pydt.DataWarning")
SEEDS = range(25)


def compute_entropy(weights):
    total = sum(weights)
    return sum(weight / total * math.log2(total / weight) for weight in weights if weight)


def compute_conditional_entropy(parts):
    return compute_mean_entropy([Counter(row["y"] for row in part) for part in parts])


def compute_mean_entropy(class_counts):
    """Return the mean entropy of the dicts `class_counts`, weighted by their totals."""
    weights = [list(counts.values()) for counts in class_counts]
    return sum(sum(part) * compute_entropy(part) for part in weights) / sum(map(sum, weights))


def iter_candidate_splits(rows, table):
    """Yield each split of `rows`: the column name, its threshold or values, and the partition."""
    for name in list(table[0])[:-1]:
        values = sorted({row[name] for row in table})
        if isinstance(values[0], str):
            yield name, values, [[row for row in rows if row[name] == v] for v in values]
            continue
        for low, high in pairwise(sorted({row[name] for row in rows})):
            threshold = max(value for value in values if value <= (low + high) / 2)
            sides = [[row for row in rows if (row[name] > threshold) == above] for above in (0, 1)]
            yield name, threshold, sides


def learn_naive_id3(rows, table, fallback=None):
    if not rows:
        return Leaf(fallback)
    counts = Counter(row["y"] for row in rows)
    label = max(sorted(counts), key=counts.get)
    best_entropy, best = compute_entropy(counts.values()), None
    for split in iter_candidate_splits(rows, table):
        if (split_entropy := compute_conditional_entropy(split[2])) < best_entropy - 1e-6:
            best_entropy, best = split_entropy, split
    if best is None:
        return Leaf(label)
    name, outcomes, parts = best
    subtrees = [learn_naive_id3(part, table, label) for part in parts]
    if isinstance(outcomes, list):
        return Branches(name, dict(zip(outcomes, subtrees, strict=True)))
    return Threshold(name, outcomes, *subtrees)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("algorithm", ["id3", "dtlearn"])
def test_tree_matches_naive_id3(algorithm, seed):
    rows = make_discrete_rows(seed, binary=algorithm == "dtlearn")
    assert pydt.learn(rows, algorithm=algorithm).tree == learn_naive_id3(rows, rows)


def iter_splits(tree, path=()):
    """Yield the path conditions and the (attribute, threshold) of each split of `tree`."""
    match tree:
        case Threshold(name, threshold, at_most, above):
            yield path, (name, threshold)
            children = {f"{name} <= {threshold}": at_most, f"{name} > {threshold}": above}
        case Branches(name, branches):
            yield path, (name, None)
            children = {f"{name} = {value}": subtree for value, subtree in branches.items()}
        case _:
            children = {}
    for condition, subtree in children.items():
        yield from iter_splits(subtree, (*path, condition))


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("options", [{"algorithm": "id3"}, {"prune": False}, {"root": "c4"}])
def test_trace_winners_are_the_splits_of_the_tree(options, seed):
    rows, options = make_discrete_rows(seed, missing_rate=seed % 2 / 10), {"prune": False} | options
    trace = pydt.trace(rows, depth=99, **options)
    collapsed_paths = [collapse.path for collapse in trace.collapses]
    winners = {
        node.path: (node.winner.attribute, node.winner.threshold)
        for node in trace.nodes
        if node.winner and not any(node.path[: len(path)] == path for path in collapsed_paths)
    }
    model = pydt.learn(rows, **options)
    assert winners == dict(iter_splits(model.tree))
    assert trace.model == model


@pytest.mark.parametrize("seed", SEEDS)
def test_trace_scores_follow_from_counts(seed):
    rows = make_discrete_rows(seed, missing_rate=seed % 2 / 10)
    trace = pydt.trace(rows, group_values=seed % 3 == 0)
    for node in trace.nodes:
        total = sum(node.counts.values())
        assert node.entropy == pytest.approx(compute_entropy(node.counts.values()), abs=1e-9)
        for candidate in node.candidates:
            counts = [branch.counts for branch in candidate.branches]
            sizes = [sum(count.values()) for count in counts]
            known = [sum(count[label] for count in counts) for label in node.counts]
            conditional = compute_mean_entropy(counts)
            gain = (compute_entropy(known) - conditional) * sum(sizes) / total - candidate.penalty
            missing_weight = sum(candidate.unknown.values())
            split_info = compute_entropy([*sizes, missing_weight])
            assert sum(sizes) + missing_weight == pytest.approx(total)
            assert candidate.conditional_entropy == pytest.approx(conditional, abs=1e-9)
            assert candidate.gain == pytest.approx(gain, abs=1e-9)
            assert candidate.split_information == pytest.approx(split_info, abs=1e-9)
            assert candidate.ratio == pytest.approx(gain / split_info, abs=1e-9)
            assert has_correct_verdict(candidate, node), (node.path, candidate)
        if gains := [candidate.gain for candidate in node.candidates if candidate.averaged]:
            assert node.average_gain == pytest.approx(sum(gains) / len(gains), abs=1e-9)


def has_correct_verdict(candidate, node):
    """Return whether the verdict of `candidate` follows from the scores at its `node`."""
    if candidate.gain < 1e-6:
        has_raw_gain = candidate.gain + candidate.penalty >= 1e-6
        return candidate.verdict == ("penalty" if has_raw_gain else "no_gain")
    if candidate.gain < node.average_gain - 0.001:
        return candidate.verdict == "below_average"
    if candidate.ratio < node.winner.ratio - 1e-6:
        return candidate.verdict == "lower"
    index, winner_index = map(node.candidates.index, (candidate, node.winner))
    expected = "best" if index == winner_index else "tie"
    return candidate.verdict == expected and index >= winner_index


@pytest.mark.parametrize("seed", SEEDS)
def test_from_tree_then_prune_matches_learn(seed):
    rows = make_discrete_rows(seed, missing_rate=seed % 2 / 10)
    unpruned = pydt.learn(rows, prune=False)
    user_model = pydt.from_tree(unpruned.tree, rows)
    assert str(user_model) == str(unpruned)
    assert user_model.predict_proba(rows) == pytest.approx(unpruned.predict_proba(rows))
    options = {"confidence": [0.25, 0.05, 0.6][seed % 3], "raising": seed % 5 > 0}
    assert str(user_model.prune(rows, **options)) == str(pydt.learn(rows, **options))
