"""Random regression trees and ensembles, as the lines of saved models.

They have what learners rarely produce: unreachable leaves, constant trees, points near 2^53,
saturated probabilities and products that underflow.
"""

import math
from functools import partial

THRESHOLDS = {"count": [-3, 0, 1, 2**31, 2**53 + 1], "size": [-2.5, 0.0, 0.1, 1 / 3, 1e20]}
THRESHOLDS["size"] += [math.nextafter(bound, -math.inf) for bound in (0.0, 0.7, 20000.0)]  # for <
CATEGORIES = {"colour": ["blue", "green", "red"], "kind": [f"v{n}" for n in range(40)]}
NAMES = [*THRESHOLDS, *CATEGORIES]
ATTRIBUTES = [
    "attribute(count, integer, range(0, 1), [])",
    "attribute(size, real, range(0.0, 1.0), [])",
    *(f"attribute({name}, text, values({values}), [])" for name, values in CATEGORIES.items()),
]
MOMENTS = "moments(2, 0.5, 0.25)"


def make_rows(rng, row_count=40):
    """Return rows with missing, unseen, re-spelled and infinite values, and those on thresholds."""
    sizes = [math.nextafter(t, math.inf, steps=n) for t in THRESHOLDS["size"] for n in (0, 1)]
    cells = {
        "count": [None, *(t + step for t in THRESHOLDS["count"] for step in (-1, 0, 1))],
        "size": [None, -math.inf, math.inf, 1e-320, -0.7, 0.2, *sizes],
        "colour": [None, "unseen", " RED", "Green", *CATEGORIES["colour"]],
        "kind": [None, None, "unseen", *CATEGORIES["kind"][::3]],
    }
    return [{name: rng.choice(cells[name]) for name in NAMES} for _ in range(row_count)]


def format_float(number):
    return f"{number:.17e}"


def _make_outcomes(rng, name):
    if rng.random() < 0.15:
        return ["is_missing", "not_missing"]
    if name in THRESHOLDS:
        threshold = rng.choice(THRESHOLDS[name])
        literal = threshold if name == "count" else format_float(threshold)
        outcomes = [f"at_most({literal})", f"above({literal})"]
    else:
        values = rng.sample(CATEGORIES[name], rng.randrange(1, len(CATEGORIES[name])))
        outcomes = [f"equal({values[0]})" if len(values) == 1 else f"among({values})", "other"]
    missing_index = rng.randrange(2)
    outcomes[missing_index] = f"or_missing({outcomes[missing_index]})"
    return outcomes


def make_tree(rng, make_prediction, statistics, depth, names=NAMES):
    """Return the facts of a tree of at most `depth` levels of splits on `names`, in preorder."""
    if depth == 0:
        return [f"leaf({make_prediction()}, {statistics})"]
    name = rng.choice(names)
    facts = [f"test({name}, {statistics}, [{', '.join(_make_outcomes(rng, name))}])"]
    for child_depth in rng.sample([depth - 1, rng.randrange(min(depth, 3))], 2):
        facts += make_tree(rng, make_prediction, statistics, child_depth, names)
    return facts


def make_number(rng):
    return format_float(rng.choice([rng.uniform(-9, 9), round(rng.uniform(-1, 1), 2), 3.0, 1e-30]))


def make_equation(rng, term_count):
    """Return a linear/3 term whose result is often, but not always, within its bounds."""

    def make_term():
        coefficient = make_number(rng)
        low, high = map(format_float, rng.choice([(-1.0, 0.25), (0.0, 2.0), (0.15, 1e18)]))
        slope = f"slope({rng.choice(list(THRESHOLDS))}, {coefficient}, ({low})-({high}), 0.2)"
        conditions = ["colour-equal(red)", "kind-among([v0, v3, v6])", "size-is_missing"]
        return rng.choice([slope, slope, f"indicator({rng.choice(conditions)}, {coefficient})"])

    terms = ", ".join(make_term() for _ in range(term_count))
    return f"linear({make_number(rng)}, [{terms}], (-8.5)-{rng.choice(['6.1', '1.0e30'])})"


def make_points(rng, score_count, max_points):
    return [rng.choice([0, rng.randint(-max_points, max_points)]) for _ in range(score_count)]


def make_guards(rng, class_count, order=None):
    """Return the facts of guards that overlap, and that all allow one class, or the number 0.5.

    With an `order` of the class indices, the label is their median.
    """
    ranked = [f"c{index:03}" for index in order or range(class_count)]
    allowed_rank = rng.randrange(class_count or 1)
    facts = [f"decision(median({ranked}))"] if order else []
    for number in range(1, 5):
        conditions = [
            f"{name}-{rng.choice([o for o in _make_outcomes(rng, name) if 'other' not in o])}"
            for name in rng.choices(NAMES, k=1 + number % 2)
        ]
        if class_count:
            ends = [
                (low, high)
                for low in range(allowed_rank + 1)
                for high in range(allowed_rank + 1, class_count + 1)
                if high - low < class_count
            ]
            low, high = rng.choice(ends)
            effect = f"forbid({ranked[:low] + ranked[high:]})"
        else:
            low = rng.choice(["-1.0Inf", "0.5", format_float(rng.uniform(-2, 0.5))])
            high = rng.choice(["1.0Inf", "0.5", format_float(rng.uniform(0.5, 2))])
            effect = f"clamp({low}, {high})"
        facts.append(f"guard([{', '.join(conditions)}], {effect}, {number})")
    return facts


def make_shares(rng, class_count, mean, max_transfer):
    """Return a forest's points: equal shares, each of which gives the next up to `max_transfer`."""
    shares = [mean] * class_count
    for index in rng.sample(range(class_count), class_count):
        transfer = min(shares[index - 1], rng.randint(0, max_transfer))
        shares[index - 1] -= transfer
        shares[index] += transfer
    return str(shares)


def make_ensemble(rng, link, class_count, depths, max_points=3000, divisor=1000.0, costs="[]"):
    """Return the arguments of `load_model` for an ensemble with a tree for each of the `depths`.

    A `class_count` of 0 is regression. With `depths=None`, the ensemble is a scorecard.
    """
    statistics = str([1] * class_count) if class_count else MOMENTS
    score_count = 1 if link == "logistic" else max(class_count, 1)
    make_prediction = partial(make_points, rng, score_count, max_points)
    if class_count and link == "identity":
        mean = int(divisor) // (class_count * (len(depths) + 1))
        divisor = float(mean * class_count * (len(depths) + 1))
        make_prediction = partial(make_shares, rng, class_count, mean, max_points)
    if depths is None:
        trees = [make_tree(rng, make_prediction, statistics, 4, [name]) for name in NAMES]
    else:
        trees = [make_tree(rng, make_prediction, "weight(2)", depth) for depth in depths]
    combiner = f"sum({make_prediction()}, {format_float(divisor)}, {link})"
    return (
        [f"about(training({statistics}))", *ATTRIBUTES],
        [f"ensemble({combiner}, {len(trees)})", *(fact for tree in trees for fact in tree)],
        str([f"c{n:03}" for n in range(class_count)]) if class_count else None,
        [f"costs({costs})"],
    )
