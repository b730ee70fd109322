"""Random policies, and what they mean on a grid that has one input from each cell of a model.

Nothing here uses pydt's reasoning: a statement is evaluated on arrays of predictions.
"""

import itertools
import operator
from dataclasses import dataclass

import numpy as np
import pandas as pd

NUMBERS = [0, 1, 2, 3]
CATEGORIES = {"color": ["red", "green", "blue"], "size": ["low", "mid", "high"]}
ORDINAL = {"size": CATEGORIES["size"]}
NAMES = ["x", "y", *CATEGORIES]
UNSEEN = "other"
# A threshold is at a number, just below one, or halfway between two.
NUMBER_AXIS = [-1, -0.5, *(number + offset for number in NUMBERS for offset in (0, 0.25, 0.75))]
RELATIONS = {
    "<": operator.lt,
    "=<": operator.le,
    "=": operator.eq,
    ">=": operator.ge,
    ">": operator.gt,
}
PROBABILITY_TOLERANCE = 1e-12


class Grid:
    """Every input that the `assumptions`, pairs of a functor and a name, allow."""

    def __init__(self, assumptions):
        self.axes = {}
        for name in NAMES:
            values = [*CATEGORIES[name], UNSEEN] if name in CATEGORIES else NUMBER_AXIS
            if ("integer", name) in assumptions:
                values = [-1, *NUMBERS, 4]
            self.axes[name] = [*values] if ("known", name) in assumptions else [*values, None]
        self.shape = tuple(map(len, self.axes.values()))
        self.frame = pd.DataFrame(itertools.product(*self.axes.values()), columns=NAMES)

    def select_inputs(self, conditions):
        mask = np.ones(self.shape, bool)
        for name, _, predicate in conditions:
            selected = np.array([predicate(value) for value in self.axes[name]])
            mask &= selected.reshape([-1 if other == name else 1 for other in NAMES])
        return mask

    def list_steps(self, name, values):
        """Return the indices of the inputs at each two consecutive `values` of `name`."""
        prefix = (slice(None),) * NAMES.index(name)
        indices = [(*prefix, self.axes[name].index(v)) for v in values if v in self.axes[name]]
        return list(itertools.pairwise(indices))


@dataclass
class Guard:
    """`never`, `always` or `within`. `allowed` has the ranks of classes, or a range of numbers."""

    text: str
    conditions: list
    allowed: list | range

    def holds(self, grid, labels, probabilities):
        selected = labels[grid.select_inputs(self.conditions)]
        if isinstance(self.allowed, range):
            return ((self.allowed[0] <= selected) & (selected <= self.allowed[-1])).all()
        return np.isin(selected, self.allowed).all()


@dataclass
class Order:
    """The label, or the probability at `class_rank`, never falls along these `values`."""

    text: str
    name: str
    values: list
    class_rank: int | None = None

    def holds(self, grid, labels, probabilities):
        if self.class_rank is None:
            outputs, tolerance = labels, 0
        else:
            outputs, tolerance = probabilities[..., self.class_rank], PROBABILITY_TOLERANCE
        steps = grid.list_steps(self.name, self.values)
        return all((outputs[high] >= outputs[low] - tolerance).all() for low, high in steps)


def is_satisfiable(grid, statements, label_count):
    """Return whether some labelling of `grid` with ranks below `label_count` obeys `statements`.

    Labels start at 0 and rise only when they must. With over two classes, a probability does not
    constrain the label. No model tells an unseen category from a missing value.
    """
    allowed = np.ones((*grid.shape, label_count + 1), bool)
    steps = [step for name in CATEGORIES for step in grid.list_steps(name, [UNSEEN, None, UNSEEN])]
    for statement in statements:
        if isinstance(statement, Guard):
            forbidden = [rank not in statement.allowed for rank in range(label_count)] + [False]
            allowed &= ~(grid.select_inputs(statement.conditions)[..., None] & forbidden)
        elif statement.class_rank is None or label_count == 2:
            values = statement.values[:: -1 if statement.class_rank == 0 else 1]
            steps += grid.list_steps(statement.name, values)
    labels, previous = np.zeros(grid.shape, int), None
    while not np.array_equal(labels, previous):
        previous = labels.copy()
        labels = (allowed & (np.arange(label_count + 1) >= labels[..., None])).argmax(axis=-1)
        for low, high in steps:
            labels[high] = np.maximum(labels[high], labels[low])
    return labels.max() < label_count


class PolicyGenerator:
    """Draws statements about the ranked `classes`, or about a number below `label_count`."""

    def __init__(self, rng, grid, classes, label_count):
        self.rng, self.grid, self.classes, self.label_count = rng, grid, classes, label_count

    def draw_policy(self):
        rng = self.rng
        ordered_names = rng.sample(NAMES, rng.choice([0, 1, 1, 2, 3]))
        statements = [self._draw_monotone(name) for name in ordered_names]
        if self.label_count > 2 and self.classes and ordered_names:
            statements[0] = self._draw_monotone(ordered_names[0], is_about_class=True)
        statements += [self._draw_ignores(name) for name in NAMES if rng.random() < 0.1]
        guard_count = rng.randint(0 if statements else 1, 3)
        statements += [self._draw_guard(bool(ordered_names)) for _ in range(guard_count)]
        rng.shuffle(statements)
        return statements

    def _draw_ignores(self, name):
        values = self.grid.axes[name]
        return Order(f"ignores({name})", name, [*values, values[0]])

    def _draw_monotone(self, name, is_about_class=False):
        rng = self.rng
        values = CATEGORIES.get(name) or [v for v in self.grid.axes[name] if v is not None]
        arguments = name
        if name == "color":
            values = rng.sample(values, len(values))
            arguments += f", {_format_list(values)}"
        step = rng.choice([1, -1])
        if not self.classes:
            output = "increasing" if step == 1 else "decreasing"
        elif is_about_class or rng.random() < 0.6:
            output = _format_list(self.classes[::step])
        else:
            rank = rng.choice([0, len(self.classes) - 1])
            text = f"monotone({arguments}, probability({self.classes[rank]}))"
            return Order(text, name, values, rank)
        return Order(f"monotone({arguments}, {output})", name, values[::step])

    def _draw_guard(self, is_ordered):
        rng = self.rng
        while True:
            names = rng.choices(NAMES, k=rng.choice([1, 2, 2, 3]))
            conditions = [self._draw_condition(name) for name in names]
            if self.grid.select_inputs(conditions).any():
                break
        listed = _format_list(text for _, text, _ in conditions)
        low, high = sorted(rng.choices(range(self.label_count), k=2))
        if not self.classes:
            return Guard(f"within({low}, {high}, {listed})", conditions, range(low, high + 1))
        ranks = range(self.label_count)
        allowed = list(ranks[low : high + 1]) if is_ordered else rng.sample(ranks, high - low + 1)
        allowed = allowed[: self.label_count - 1]
        functor = rng.choice(["always", "never"])
        named = [self.classes[r] for r in ranks if (r in allowed) == (functor == "always")]
        classes = named[0] if len(named) == 1 else _format_list(named)
        return Guard(f"{functor}({classes}, {listed})", conditions, allowed)

    def _draw_condition(self, name):
        """Return `name`, the text of a condition on it, and the predicate that the text means."""
        rng = self.rng
        draw = rng.random()
        if draw < 0.08:
            return name, f"unknown({name})", lambda value: value is None
        if draw < 0.12:
            return name, f"missing({name})", lambda value: value in (None, UNSEEN)
        if draw < 0.16:
            return name, f"known({name})", lambda value: value is not None
        if draw < 0.26:
            text, holds = self._draw_comparison(name)
            return name, f"({text} ; missing({name}))", lambda v: v in (None, UNSEEN) or holds(v)
        text, holds = self._draw_comparison(name)
        return name, text, lambda value: value is not None and holds(value)

    def _draw_comparison(self, name):
        rng = self.rng
        values = CATEGORIES.get(name, NUMBERS)
        operand = rng.choice(values)
        if name == "color" or (name == "size" and rng.random() < 0.3):
            members = rng.sample(values, 2)
            return rng.choice(
                [
                    (f"{name} = {operand}", lambda value: value == operand),
                    (rf"{name} \= {operand}", lambda value: value != operand),
                    (f"member({name}, {_format_list(members)})", lambda value: value in members),
                ]
            )
        symbol, compare = rng.choice(list(RELATIONS.items()))
        text = f"{name} {symbol} {operand}"
        if name == "size":
            return text, lambda v: v in values and compare(values.index(v), values.index(operand))
        return text, lambda value: compare(value, operand)


def _format_list(items):
    return f"[{', '.join(items)}]"
