"""Row-by-row references for trees that send a missing value down one branch.

Columns and rows are as in naive_c45.py.
"""

from dataclasses import dataclass
from itertools import combinations, pairwise
from math import e, log2

from pydt import Branches, IsMissing, Leaf, Threshold

from support.naive_c45 import TOLERANCE, NaiveC45, compute_information, find_majority


def route_rows(tree, rows):
    """Return (subtree, its rows) for each branch of the root of pydt's `tree`."""
    index = int(tree.attribute.removeprefix("x"))
    match tree:
        case IsMissing():
            subtrees, get_key = {True: tree.missing, False: tree.known}, lambda cell: cell is None
        case Threshold():
            subtrees = {"at_most": tree.at_most, "above": tree.above}

            def get_key(cell):
                if cell is None:
                    return tree.missing
                return "at_most" if cell <= tree.threshold else "above"
        case _:
            subtrees = tree.branches
            keys = {None: tree.missing}
            for key in subtrees:
                keys |= dict.fromkeys([key] if isinstance(tree, Branches) else key, key)
            get_key = keys.__getitem__
    parts = {key: [] for key in subtrees}
    for row in rows:
        parts[get_key(row[0][index])].append(row)
    return [(subtrees[key], part) for key, part in parts.items()]


def iter_node_rows(tree, rows):
    """Yield (subtree, its rows) for each node of pydt's `tree` that rows reach, in preorder."""
    if rows:
        yield tree, rows
        if not isinstance(tree, Leaf):
            for branch in route_rows(tree, rows):
                yield from iter_node_rows(*branch)


def sum_weights(rows):
    return sum(weight for _, _, weight in rows)


def compute_impurity(criterion, rows):
    """Return the weight of `rows` times their Gini impurity, or their entropy in bits."""
    weights = {}
    for _, label, weight in rows:
        weights[label] = weights.get(label, 0) + weight
    if criterion == "entropy":
        return compute_information(list(weights.values()))
    total = sum(weights.values())
    return total - sum(weight**2 for weight in weights.values()) / total


def iter_binary_splits(columns, rows):
    """Yield both sides of every split of `rows` by a threshold or a set, or by missingness."""
    for index, (_, categories) in enumerate(columns):
        values = sorted({cells[index] for cells, _, _ in rows} - {None})
        if categories:
            sides = [set(c) for size in range(len(values)) for c in combinations(values, size)]
        else:
            sides = [set(values[:size]) for size in range(len(values))]
        for side in sides + [side | {None} for side in sides]:
            inside = [row for row in rows if row[0][index] in side]
            outside = [row for row in rows if row[0][index] not in side]
            if inside and outside:
                yield inside, outside


@dataclass
class NaiveBranchC45(NaiveC45):
    """C4.5 with `missing="branch"`.

    In place of a threshold, a test has "is_missing" or (threshold, index of the branch for missing
    values), where the threshold of a nominal column is None.
    """

    def list_leaves(self):
        """Return (label, rows) for each leaf that rows reach."""
        return list(self.iter_leaves(self.build_subtree(), self.rows))

    def iter_leaves(self, subtree, rows):
        if subtree and rows:
            for branch in self.iter_branches(subtree, rows):
                yield from self.iter_leaves(*branch)
        elif rows:
            yield self.classes[find_majority(self.count_classes(rows))], rows

    def iter_candidates(self, index, rows, total):
        self.node_information = compute_information(self.count_classes(rows))
        values = sorted({cells[index] for cells, _, _ in rows} - {None})
        has_missing = any(cells[index] is None for cells, _, _ in rows)
        if self.columns[index][1]:
            yield self.score_categories(index, rows, values, has_missing)
        elif has_missing:
            yield self.score_thresholds(index, rows, values)
        elif candidate := self.score_column(index, rows, total):
            *scores, threshold = candidate
            low, high = map(self.sum_weights, self.partition_rows(index, threshold, rows))
            yield *scores, (threshold, int(high - low > TOLERANCE))
        if has_missing and (candidate := self.score_test(index, "is_missing", rows, self.min_leaf)):
            gain, *others = candidate
            if (net_gain := gain - log2(e) / total) >= TOLERANCE:
                yield net_gain, *others

    def score_test(self, index, test, rows, min_weight):
        """As `score_column`, for one test. Two of its branches must have `min_weight`."""
        counts = list(map(self.count_classes, self.partition_rows(index, test, rows)))
        sizes = list(map(sum, counts))
        if sum(min_weight - size < TOLERANCE for size in sizes) < 2:
            return None
        gain = (self.node_information - sum(map(compute_information, counts))) / sum(sizes)
        return gain * (gain > 1e-12), compute_information(sizes) / sum(sizes), index, test

    def score_categories(self, index, rows, values, has_missing):
        known = [row for row in rows if row[0][index] is not None]
        sizes = list(map(self.sum_weights, self.partition_rows(index, None, known)))
        keys = sorted(map(self.columns[index][1].index, values), key=lambda key: -sizes[key])
        tests = [(None, key) for key in (keys if has_missing else keys[:1])]
        scored = [self.score_test(index, test, rows, self.min_leaf) for test in tests]
        return max(filter(None, scored), key=lambda score: round(score[0], 9), default=None)

    def score_thresholds(self, index, rows, values):
        total = self.sum_weights(rows)
        min_side = max(self.min_leaf, min(25, 0.1 * total / self.class_count))
        table_values = {cells[index] for cells, _, _ in self.rows} - {None}
        thresholds = [
            max(v for v in table_values if v <= (low + high) / 2 * (1 + 1e-12) and v < high)
            for low, high in pairwise(values)
        ]
        best = None
        for tests in (
            [*((threshold, 1) for threshold in thresholds), "is_missing"],
            ["is_missing", *((threshold, 0) for threshold in thresholds)],
        ):
            scored = [s for test in tests if (s := self.score_test(index, test, rows, min_side))]
            if scored:
                max_gain = max(gain for gain, *_ in scored)
                gain, *others = next(s for s in scored if s[0] > max_gain - TOLERANCE)
                net_gain = gain - log2(len(scored)) / total
                if others[-1] != "is_missing" and not (best and gain < best[0] + 1e-9):
                    best = gain, (net_gain, *others)
        return best[1] if best and best[1][0] >= TOLERANCE else None

    def partition_rows(self, index, threshold, rows):
        known = [row for row in rows if row[0][index] is not None]
        missing = [row for row in rows if row[0][index] is None]
        if threshold == "is_missing":
            return [missing, known]
        if not isinstance(threshold, tuple):
            return super().partition_rows(index, threshold, known)
        branches = super().partition_rows(index, threshold[0], known)
        branches[threshold[1]] += missing
        return branches
