"""Seeded random regression trees and ensembles in the saved format, with a naive interpreter."""

import math
import random
from dataclasses import dataclass

KINDS = ["regression", "linear", "forest", "logistic", "softmax", "boosted-regression"]
GUARDED_KINDS = [
    "guarded-forest",
    "guarded-median",
    "guarded-logistic",
    "guarded-softmax",
    "guarded-boosted-regression",
]
COLOURS = ["red", "green", "blue", "grey"]
CLASSES = ["a", "b", "c"]
ATTRIBUTES = f"""\
attribute(x, real, range(-5.0, 5.0), []).
attribute(n, integer, range(0, 9), []).
attribute(colour, text, values([{", ".join(COLOURS)}]), []).
"""


@dataclass
class RandomModel:
    """`text` is the saved model, and `compute_output(row)` its output for a dict of values.

    `median_order` lists the classes if the label is their median.
    """

    text: str
    compute_output: object
    median_order: list[str] | None = None

    def compute_label(self, row):
        """Return the class of `row`. Of classes that tie, the first in the schema wins."""
        probabilities = dict(zip(CLASSES, self.compute_output(row), strict=False))
        losses = {label: -probability for label, probability in probabilities.items()}
        if order := self.median_order:
            losses = {
                label: sum(
                    probabilities[actual] * abs(rank - order.index(label))
                    for rank, actual in enumerate(order)
                )
                for label in CLASSES
            }
        return next(label for label in losses if losses[label] < min(losses.values()) + 1e-9)


def make_random_rows(seed, row_count):
    """Return rows with missing, unseen and infinite values, and values on thresholds."""
    rng = random.Random(seed)
    return [
        {
            "x": rng.choice([None, math.inf, rng.randint(-4, 4) / 2, *[rng.uniform(-9, 9)] * 4]),
            "n": rng.choice([None, *range(10)]),
            "colour": rng.choice([None, "mauve", *COLOURS]),
        }
        for _ in range(row_count)
    ]


def make_random_model(kind, seed):
    rng = random.Random(f"{kind} {seed}")
    if kind in ("regression", "linear"):
        lines, evaluate = _make_tree(
            rng, 4, "moments(10, 1.0, 4.0)", lambda: _make_number_leaf(rng, kind == "linear")
        )
        return RandomModel(_format_file("", None, lines), lambda row: [evaluate(row)])

    is_guarded, kind = kind in GUARDED_KINDS, kind.removeprefix("guarded-")
    order = None
    if kind == "median":
        kind, order = "forest", rng.sample(CLASSES, 3)
    classes = {"forest": CLASSES, "softmax": CLASSES, "logistic": CLASSES[:2]}.get(kind)
    score_count = 3 if classes == CLASSES else 1
    tree_count = rng.randint(1, 6)
    divisor = 64.0 * tree_count

    def make_leaf():
        if kind == "forest":
            low, high = sorted(rng.randint(0, 64) for _ in range(2))
            points = [low, high - low, 64 - high]
        else:
            points = [rng.randint(-500, 500) for _ in range(score_count)]
        return str(points), lambda row: points

    intercepts = [0] * 3 if kind == "forest" else make_leaf()[1](None)
    trees = [_make_tree(rng, 3, "weight(10)", make_leaf) for _ in range(tree_count)]
    link = kind if kind in ("logistic", "softmax") else "identity"
    guards = _make_guards(rng, classes, order) if is_guarded else []

    def compute_output(row):
        output = compute_unguarded_output(row)
        effects = [effect for _, holds, effect in guards if holds(row)]
        return _apply_effects(effects, output, classes, order) if effects else output

    def compute_unguarded_output(row):
        columns = zip(intercepts, *(evaluate(row) for _, evaluate in trees), strict=True)
        scores = [sum(column) / divisor for column in columns]
        if link == "identity":
            return scores
        weights = [math.exp(score) for score in ([0, *scores] if link == "logistic" else scores)]
        return [weight / sum(weights) for weight in weights]

    statistics = str([5] * len(classes)) if classes else "moments(10, 1.0, 4.0)"
    lines = [f"decision(median([{', '.join(order)}]))."] if order else []
    lines += [fact for fact, _, _ in guards]
    lines += [f"ensemble(sum({intercepts}, {divisor}, {link}), {tree_count})."]
    lines += [line for tree_lines, _ in trees for line in tree_lines]
    text = _format_file(f"about(training({statistics})).\n", classes, lines)
    return RandomModel(text, compute_output, order)


def _make_guards(rng, classes, order):
    """Return each guard's fact, a function that tests a row, and its bounds or forbidden classes.

    Guards that overlap allow a common output: one class, or the number 0.5.
    """
    allowed = rng.choice(classes or [None])
    guards = []
    for number in range(1, rng.randint(2, 5)):
        names = rng.sample(["x", "n", "colour"], rng.choices([0, 1, 2], [1, 10, 10])[0])
        conditions = [_make_condition(rng, name) for name in names]
        guards.append(_make_guard(number, conditions, _make_effect(rng, classes, order, allowed)))
    if classes and len(guards[0][2]) == len(classes) - 1 and rng.random() < 0.5:
        # A disjoint region, in which another class is the only one allowed.
        other = rng.choice([label for label in classes if label != allowed])
        effect = [label for label in classes if label != other]
        missing = ("n-is_missing", lambda row: row["n"] is None)
        known = ("n-not_missing", lambda row: row["n"] is not None)
        condition = _make_condition(rng, "x")
        guards = [
            _make_guard(1, [known, condition], guards[0][2]),
            _make_guard(2, [missing], effect),
        ]
    return guards


def _make_effect(rng, classes, order, allowed):
    if not classes:
        low, high = round(rng.uniform(-3, 0.5), 2), round(rng.uniform(0.5, 3), 2)
        return rng.choice([(low, high), (low, math.inf), (-math.inf, high), (0.5, 0.5)])
    others = [label for label in classes if label != allowed]
    ends = [label for label in others if not order or label != order[1]]
    return others if rng.random() < 0.25 else [rng.choice(ends)]


def _make_guard(number, conditions, effect):
    if isinstance(effect, tuple):
        effect_text = f"clamp{effect}".replace("inf", "1.0Inf")
    else:
        effect_text = f"forbid([{', '.join(effect)}])"
    fact = f"guard([{', '.join(text for text, _ in conditions)}], {effect_text}, {number})."
    return fact, lambda row: all(holds(row) for _, holds in conditions), effect


def _make_condition(rng, name):
    """Return the text of a condition on `name`, and a function that tests a row."""
    threshold = rng.randint(-4, 4) / 2 if name == "x" else rng.randrange(9)
    listed = rng.sample(COLOURS, 2)
    if name == "colour":
        tests = {
            f"equal({listed[0]})": lambda value: value == listed[0],
            f"among([{', '.join(listed)}])": lambda value: value in listed,
        }
    else:
        tests = {
            f"at_most({threshold})": lambda value: value <= threshold,
            f"above({threshold})": lambda value: value > threshold,
        }
    outcome, test = rng.choice(list(tests.items()))
    outcome, test, takes_missing = rng.choices(
        [
            (outcome, test, False),
            (f"or_missing({outcome})", test, True),
            ("is_missing", lambda value: False, True),
            ("not_missing", lambda value: True, False),
        ],
        [4, 2, 1, 1],
    )[0]

    def holds(row):
        value = _get_known_value(row, name)
        return takes_missing if value is None else test(value)

    return f"{name}-{outcome}", holds


def _apply_effects(effects, output, classes, order):
    if not classes:
        lows, highs = zip(*effects, strict=True)
        return [min(max(*output, *lows), *highs)]
    allowed = [label for label in classes if not any(label in effect for effect in effects)]
    weights = dict.fromkeys(allowed, 0.0)
    for label, probability in zip(classes, output, strict=True):
        if order:
            distances = {other: abs(order.index(other) - order.index(label)) for other in allowed}
            weights[min(allowed, key=distances.get)] += probability
        elif label in allowed:
            weights[label] = probability
    if not any(weights.values()):
        weights = dict.fromkeys(allowed, 1.0)
    return [weights.get(label, 0.0) / sum(weights.values()) for label in classes]


def _format_file(metadata, classes, lines):
    domain = f"text, values([{', '.join(classes)}])" if classes else "real, range(-9.0, 9.0)"
    header = f"pydt_model(2).\n{metadata}{ATTRIBUTES}target(attribute(y, {domain}, [])).\n"
    return header + "\n".join([*lines, "end_of_model.\n"])


def _get_known_value(row, name):
    return None if name == "colour" and row[name] not in COLOURS else row[name]


def _make_tree(rng, depth, statistics, make_leaf):
    """Return the facts of a tree, and a function from a row to the value of its leaf."""
    if depth == 0 or rng.random() < 0.15:
        prediction, evaluate = make_leaf()
        return [f"leaf({prediction}, {statistics})."], evaluate
    name, missing_index = rng.choice(["x", "n", "colour"]), rng.randrange(2)
    threshold = rng.randint(-4, 4) / 2 if name == "x" else rng.randrange(9)
    listed = rng.sample(COLOURS, 2)
    is_missing_test = rng.random() < 0.15
    if is_missing_test:
        outcomes, missing_index = ["is_missing", "not_missing"], 0
    else:
        outcomes = [f"at_most({threshold})", f"above({threshold})"]
        if name == "colour":
            outcomes = [f"among([{', '.join(listed)}])", "other"]
        outcomes[missing_index] = f"or_missing({outcomes[missing_index]})"
    subtrees = [_make_tree(rng, depth - 1, statistics, make_leaf) for _ in outcomes]

    def evaluate(row):
        value = _get_known_value(row, name)
        if value is None:
            index = missing_index
        else:
            index = is_missing_test or not (
                value in listed if name == "colour" else value <= threshold
            )
        return subtrees[index][1](row)

    fact = f"test({name}, {statistics}, [{', '.join(outcomes)}])."
    return [fact, *subtrees[0][0], *subtrees[1][0]], evaluate


def _make_number_leaf(rng, is_linear):
    intercept, slope, step, offset = (round(rng.uniform(-3, 3), 3) for _ in range(4))
    if not is_linear or rng.random() < 0.2:
        return str(intercept), lambda row: intercept
    name, colour = rng.choice(["x", "n"]), rng.choice(COLOURS)

    def evaluate(row):
        value = 0.25 if row[name] is None else min(max(row[name], -2.0), 6.0)
        total = intercept + slope * value
        total += step if row["colour"] == colour else 0
        total += offset if _get_known_value(row, "colour") is None else 0
        return min(max(total, -7.0), 7.0)

    terms = (
        f"slope({name}, {slope}, -2.0-6.0, 0.25), indicator(colour-equal({colour}), {step}), "
        f"indicator(colour-is_missing, {offset})"
    )
    return f"linear({intercept}, [{terms}], -7.0-7.0)", evaluate
