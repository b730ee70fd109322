"""A row-by-row C4.5 without bit sets or optimisations: the reference for the real learner.

A row is (cells, label, weight), with None for a missing cell. A column is (name, values), where
values is None for a numeric one. A subtree is None for a leaf, or (column index, threshold,
subtrees). The result is nested as in pydt's JSON export.
"""

import json
from dataclasses import dataclass
from itertools import pairwise
from math import log2, sqrt
from statistics import NormalDist

import pytest

TOLERANCE = 1e-6


def xlog2x(x):
    return x * log2(x) if x > 0 else 0


def compute_information(weights):
    return xlog2x(sum(weights)) - sum(map(xlog2x, weights))


def find_majority(weights):
    best = 0
    for index, weight in enumerate(weights):
        if weight - weights[best] > TOLERANCE:
            best = index
    return best


def count_errors(weights):
    return sum(weights) - max(weights)


@dataclass
class NaiveC45:
    columns: list
    classes: list
    rows: list
    min_leaf: float = 2
    confidence: float = 0.25
    prune: bool = True
    raising: bool = True

    def build_tree(self):
        return self.to_json(self.build_subtree(), self.rows, None)

    def build_subtree(self):
        self.class_count = len({label for _, label, _ in self.rows})
        subtree = self.collapse_subtree(self.grow_subtree(self.rows), self.rows)
        return self.prune_subtree(subtree, self.rows) if self.prune else subtree

    def count_classes(self, rows):
        weights = [0] * len(self.classes)
        for _, label, weight in rows:
            weights[label] += weight
        return weights

    def sum_weights(self, rows):
        return sum(self.count_classes(rows))

    def grow_subtree(self, rows):
        weights = self.count_classes(rows)
        total = sum(weights)
        if 2 * self.min_leaf - total > TOLERANCE or count_errors(weights) < TOLERANCE:
            return None
        indices = range(len(self.columns))
        candidates = [c for i in indices for c in self.iter_candidates(i, rows, total) if c]
        if not candidates:
            return None
        gains = [gain for gain, _, *test in candidates if not self.is_many_valued(*test)]
        gains = gains or [gain for gain, *_ in candidates]
        best_ratio, best = 0, None
        for gain, split_info, *test in candidates:
            ratio = gain / split_info
            if gain >= sum(gains) / len(gains) - 0.001 and ratio - best_ratio > TOLERANCE:
                best_ratio, best = ratio, test
        return best and (*best, list(map(self.grow_subtree, self.partition_rows(*best, rows))))

    def iter_candidates(self, index, rows, total):
        yield self.score_column(index, rows, total)

    def is_many_valued(self, index, threshold):
        values = threshold != "is_missing" and self.columns[index][1]
        return values and 0.3 * self.sum_weights(self.rows) - len(values) <= TOLERANCE

    def score_column(self, index, rows, total):
        """Return (gain, split information, index, threshold), or None if there is no split."""
        known = [row for row in rows if row[0][index] is not None]
        if self.columns[index][1]:
            threshold, penalty = None, 0
            counts = list(map(self.count_classes, self.partition_rows(index, None, known)))
            if sum(self.min_leaf - sum(weights) < TOLERANCE for weights in counts) < 2:
                return None
        elif found := self.find_threshold(index, known, total):
            threshold, counts, penalty = found
        else:
            return None
        before = compute_information(self.count_classes(known))
        gain = (before - sum(map(compute_information, counts)) - penalty) / total
        if threshold is not None and gain < TOLERANCE:
            return None
        sizes = list(map(sum, counts))
        split_info = compute_information([*sizes, total - sum(sizes)]) / total
        return gain * (gain >= TOLERANCE), split_info, index, threshold

    def find_threshold(self, index, known, total):
        """Return (threshold, class weights of both sides, penalty), or None if none gains."""
        known = sorted(known, key=lambda row: row[0][index])
        weights = self.count_classes(known)
        min_side = max(self.min_leaf, min(25, 0.1 * sum(weights) / self.class_count))
        before = compute_information(weights)
        left, best_gain, best, threshold_count = [0] * len(weights), 0, None, 0
        for (cells, label, weight), (following, _, _) in pairwise(known):
            left[label] += weight
            right = [both - below for both, below in zip(weights, left, strict=True)]
            low, high = cells[index], following[index]
            if low < high and min_side - min(sum(left), sum(right)) < TOLERANCE:
                threshold_count += 1
                gain = (before - compute_information(left) - compute_information(right)) / total
                if gain - best_gain > TOLERANCE:
                    best_gain, best = gain, (low, high, [list(left), right])
        if not best:
            return None
        low, high, counts = best
        middle = (low + high) / 2
        values = (cells[index] for cells, _, _ in self.rows if cells[index] is not None)
        limit = middle + 1e-12 * abs(middle)
        return max(v for v in values if v <= limit and v < high), counts, log2(threshold_count)

    def partition_rows(self, index, threshold, rows):
        values = self.columns[index][1]
        branches, missing = [[] for _ in range(len(values) if values else 2)], []
        for row in rows:
            if (cell := row[0][index]) is None:
                missing.append(row)
            else:
                branches[values.index(cell) if values else cell > threshold].append(row)
        sizes = list(map(self.sum_weights, branches))
        for branch, size in zip(branches, sizes, strict=True):
            if size:
                branch += [(cells, label, w * size / sum(sizes)) for cells, label, w in missing]
        return branches

    def iter_branches(self, subtree, rows):
        """Yield (child subtree, its rows) for each branch."""
        return zip(subtree[2], self.partition_rows(*subtree[:2], rows), strict=True)

    def sum_over_leaves(self, measure, subtree, rows):
        if not subtree or not rows:
            return measure(self.count_classes(rows))
        branches = self.iter_branches(subtree, rows)
        return sum(self.sum_over_leaves(measure, *branch) for branch in branches)

    def collapse_subtree(self, subtree, rows):
        leaf_errors = count_errors(self.count_classes(rows))
        if not subtree or self.sum_over_leaves(count_errors, subtree, rows) >= leaf_errors - 0.001:
            return None
        branches = self.iter_branches(subtree, rows)
        return (*subtree[:2], [self.collapse_subtree(*branch) for branch in branches])

    def estimate_errors(self, weights):
        errors = count_errors(weights)
        return errors + self.compute_margin(sum(weights), errors) if any(weights) else 0

    def compute_margin(self, n, errors):
        if errors < 1:
            base = n * (1 - self.confidence ** (1 / n))
            return base + errors * (self.compute_margin(n, 1) - base)
        if errors + 0.5 >= n:
            return max(n - errors, 0)
        z, rate = NormalDist().inv_cdf(1 - self.confidence), (errors + 0.5) / n
        root = sqrt(rate / n - rate * rate / n + z * z / (4 * n * n))
        return n * (rate + z * z / (2 * n) + z * root) / (1 + z * z / n) - errors

    def prune_subtree(self, subtree, rows):
        if not subtree or not rows:
            return None
        branches = self.iter_branches(subtree, rows)
        subtree = (*subtree[:2], [self.prune_subtree(*branch) for branch in branches])
        max_weight = 0
        for child, child_rows in self.iter_branches(subtree, rows):
            if max_weight - self.sum_weights(child_rows) < TOLERANCE:
                max_weight, largest = self.sum_weights(child_rows), child
        as_leaf, as_tree, as_branch = (
            self.sum_over_leaves(self.estimate_errors, option, rows)
            for option in (None, subtree, largest)
        )
        if not self.raising:
            as_branch = float("inf")
        if as_leaf - min(as_tree, as_branch) < 0.1 + TOLERANCE:
            return None
        if as_branch - as_tree < 0.1 + TOLERANCE:
            return self.prune_subtree(largest, rows)
        return subtree

    def to_json(self, subtree, rows, parent_label):
        weights = self.count_classes(rows)
        label = self.classes[find_majority(weights)] if rows else parent_label
        if not subtree:
            return {"class": label, "weights": weights}
        name, values = self.columns[subtree[0]]
        children = [self.to_json(*branch, label) for branch in self.iter_branches(subtree, rows)]
        if values:
            branches = {"branches": dict(zip(values, children, strict=True))}
        else:
            branches = {"threshold": subtree[1], "le": children[0], "gt": children[1]}
        return {"attribute": name, "weights": weights, **branches}


def iter_nodes(tree, path=()):
    """Yield (path, [attribute, threshold, class], weights) for each node of a JSON tree."""
    children = tree.get("branches") or {side: tree[side] for side in ("le", "gt") if side in tree}
    yield path, [tree.get(key) for key in ("attribute", "threshold", "class")], tree["weights"]
    for key, subtree in sorted(children.items()):
        yield from iter_nodes(subtree, (*path, key))


def assert_same_tree(model, expected_tree):
    actual_tree = json.loads(model.export("json"))
    pairs = zip(iter_nodes(actual_tree), iter_nodes(expected_tree), strict=True)
    for (*node, weights), (*expected_node, expected) in pairs:
        assert node == expected_node
        assert weights == expected or weights == pytest.approx(expected, abs=TOLERANCE), node
