"""Policy verdicts on random regression trees and ensembles, compared with every input.

Random statements rarely hold, so the bounds of `within` are the true extremes, and some ensembles
get a staircase on `n` that may outweigh their other trees, which are not monotone one by one.
"""

import itertools
import math
import random
import re
from collections import Counter

import numpy as np

import pydt

from support.random_saved_models import COLOURS, GUARDED_KINDS, KINDS, make_random_model

MODEL_KINDS = [*KINDS, *GUARDED_KINDS]
PROBABILITY_TOLERANCE = 1e-12
# Each axis has both ends of every interval between thresholds or limits of a slope, and then the
# values that a model treats as missing.
AXES = {
    "x": [
        -9,
        *(x for half in range(-4, 5) for x in (half / 2, math.nextafter(half / 2, 9))),
        9,
        None,
    ],
    "n": [-9, *range(10), None],
    "colour": [*COLOURS, "mauve", None],
}
SEEN_COUNTS = {"x": len(AXES["x"]) - 1, "n": len(AXES["n"]) - 1, "colour": len(COLOURS)}
CONDITIONS = {
    "x": [
        ("x > 0.5", lambda x: x is not None and x > 0.5),
        ("x =< -1", lambda x: x is not None and x <= -1),
        ("(x > 1 ; missing(x))", lambda x: x is None or x > 1),
        ("unknown(x)", lambda x: x is None),
    ],
    "n": [
        ("n = 3", lambda n: n == 3),
        ("n >= 7", lambda n: n is not None and n >= 7),
        ("n < 2", lambda n: n is not None and n < 2),
    ],
    "colour": [
        ("colour = red", lambda colour: colour == "red"),
        ("colour \\= blue", lambda colour: colour not in ("blue", None)),
        ("missing(colour)", lambda colour: colour not in COLOURS),
    ],
}


def make_model_text(kind, seed, rng):
    text = make_random_model(kind, seed).text
    header = re.search(r"ensemble\(sum\((\[.*\]), .*, (\w+)\), (\d+)\)\.", text)
    if header is None:
        return text
    if "forest" not in kind and "median" not in kind:
        if rng.random() < 0.4:  # few distinct points give exact ties
            text = re.sub(r"(?<=leaf\()\[.*?\]", _round_points, text)
        if rng.random() < 0.6:
            text = _add_staircase(text, header, rng.choice([150, 400, 3000]))
    if "regression" not in kind and rng.random() < 0.4:
        costs = ["a-3", "b-2.5"] + ["(a:b)-4"] * ("guarded" not in kind)
        text = re.sub(r"(?m)^target.*\n", rf"\g<0>costs([{rng.choice(costs)}]).\n", text)
    return text


def _round_points(match):
    return re.sub(r"-?\d+", lambda points: str(round(int(points[0]) / 400) * 100), match[0])


def _add_staircase(text, header, step):
    """Add a tree in which each unit of `n` adds `step` points to each higher class."""
    score_count = header[1].count(",") + 1
    factors = range(score_count) if score_count > 1 else [1]
    lines = []
    for n in range(10):
        if n < 9:
            lines.append(f"test(n, weight(10), [or_missing(at_most({n})), above({n})]).")
        lines.append(f"leaf({[(n - 4) * step * factor for factor in factors]}, weight(10)).")
    counted = header[0].removesuffix(f"{header[3]}).") + f"{int(header[3]) + 1})."
    return text.replace(header[0], "\n".join([counted, *lines]))


class Enumeration:
    """The predictions of `model` for every input, with one axis for each attribute."""

    def __init__(self, model, is_regression):
        self.classes = () if is_regression else model.classes
        rows = itertools.product(*AXES.values())
        table = dict(zip(AXES, map(list, zip(*rows, strict=True)), strict=True))
        shape = [len(values) for values in AXES.values()]
        self.labels = np.asarray(model.predict(table)).reshape(shape)
        if self.classes:
            self.probabilities = np.asarray(model.predict_proba(table)).reshape(*shape, -1)

    def list_statements(self, rng):
        """Yield the text of each statement, and whether it holds."""
        for _ in range(3):
            yield from self._list_region_statements(rng)
        for axis, name in enumerate(AXES):
            first = np.take(self.labels, [0], axis)
            yield f"ignores({name})", bool((self.labels == first).all())
            indices, subject = list(range(SEEN_COUNTS[name])), name
            if name == "colour":
                rng.shuffle(indices)
                subject += f", [{', '.join(COLOURS[index] for index in indices)}]"
            for output, values, tolerance in self._list_quantities(rng):
                steps = np.diff(np.take(values, indices, axis), axis=axis)
                yield f"monotone({subject}, {output})", bool((steps >= -tolerance).all())

    def _list_region_statements(self, rng):
        chosen = {name: rng.choice(CONDITIONS[name]) for name in rng.sample(list(AXES), 2)}
        masks = [[name not in chosen or chosen[name][1](v) for v in AXES[name]] for name in AXES]
        labels = self.labels[np.ix_(*masks)]
        conditions = f"[{', '.join(text for text, _ in chosen.values())}]"
        for label in self.classes:
            yield f"never({label}, {conditions})", bool((labels != label).all())
        if self.classes:
            yield f"always({labels.flat[0]}, {conditions})", len(set(labels.flat)) == 1
        else:
            low, high = float(labels.min()), float(labels.max())
            yield f"within({low:.17e}, {high:.17e}, {conditions})", True
            yield f"within({math.nextafter(low, math.inf):.17e}, inf, {conditions})", False
            yield f"within(-inf, {math.nextafter(high, -math.inf):.17e}, {conditions})", False

    def _list_quantities(self, rng):
        """Yield the last argument of `monotone`, the values that it orders, and a tolerance."""
        if not self.classes:
            yield "increasing", self.labels, 0
            yield "decreasing", -self.labels, 0
        for index, label in enumerate(self.classes):
            yield f"probability({label})", self.probabilities[..., index], PROBABILITY_TOLERANCE
        if self.classes:
            for order in (self.classes, rng.sample(self.classes, len(self.classes))):
                yield f"[{', '.join(order)}]", np.vectorize(order.index)(self.labels), 0


def check_random_policy(kind, seed, directory):
    """Compare the verdicts on one random model with brute force, and count them."""
    rng = random.Random(f"policy {kind} {seed}")
    path = directory / "random.model"
    path.write_text(make_model_text(kind, seed, rng))
    model = pydt.load(path)
    enumeration = Enumeration(model, "regression" in kind or kind == "linear")
    statements = list(enumeration.list_statements(rng))
    result = model.check("integer(n).\n" + "".join(f"{text}.\n" for text, _ in statements))
    counts = Counter()
    for (text, holds), verdict in zip(statements, result.verdicts, strict=True):
        assert verdict.status == ("holds" if holds else "violated"), (kind, seed, text)
        for example in verdict.examples:
            assert model.predict(dict(example.row)) == example.label
        counts[text.partition("(")[0], verdict.status] += 1
    return counts
