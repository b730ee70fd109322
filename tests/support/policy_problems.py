"""Random learning problems with a policy, checked on every input."""

import pickle
import random
import re
from collections import Counter

import numpy as np
import pandas as pd

import pydt

from support.policy_oracle import (
    CATEGORIES,
    NAMES,
    NUMBER_AXIS,
    NUMBERS,
    ORDINAL,
    Grid,
    PolicyGenerator,
    is_satisfiable,
)

MAX_TARGET = 12
CLASSIFIERS = {
    "c45": {},
    "cart": {"algorithm": "cart"},
    "unpruned": {"prune": False, "min_leaf": 1},
    "rules": {"rules": True},
    "forest": {"algorithm": "forest", "trees": 4},
    "boosting": {"algorithm": "boosting", "trees": 5, "learning_rate": 0.7},
    "scorecard": {"algorithm": "boosting", "max_depth": 1, "trees": 8},
}
REGRESSORS = {
    "regression tree": {},
    "linear leaves": {"linear_leaves": True},
    "regression forest": CLASSIFIERS["forest"],
    "regression boosting": CLASSIFIERS["boosting"],
}
LEARNERS = CLASSIFIERS | REGRESSORS


class Problem:
    """A table, options and two policies for the `learner`, all drawn from `seed`."""

    def __init__(self, learner, seed):
        self.learner = learner
        self.rng = rng = random.Random(f"{learner} {seed}")
        class_count = 0 if learner in REGRESSORS else rng.choice([2, 2, 3, 4])
        self.classes = rng.sample("abcd", class_count)
        self.label_count = class_count or MAX_TARGET + 1
        candidates = [("integer", "x"), ("known", "y"), ("known", "color")]
        self.assumptions = [pair for pair in candidates if rng.random() < 0.12]
        self.grid = Grid(self.assumptions)
        self.table = self._draw_table()
        self.options = self._draw_options()
        generator = PolicyGenerator(rng, self.grid, self.classes, self.label_count)
        self.statements, self.other_statements = generator.draw_policy(), generator.draw_policy()

    def _draw_table(self):
        rng = self.rng
        domains = {name: CATEGORIES.get(name, NUMBERS) for name in NAMES}
        effects = {(n, v): rng.gauss(0, 1) for n in NAMES for v in [*domains[n], None]}
        missing_rate, noise = rng.choice([0, 0.1, 0.25]), rng.choice([0.1, 0.5, 1.5])
        rows = [{name: domains[name][index % 3] for name in NAMES} for index in range(3)]
        for _ in range(rng.choice([20, 60, 150])):
            row = {name: rng.choice(domains[name]) for name in NAMES}
            rows.append({n: None if rng.random() < missing_rate else v for n, v in row.items()})
        scores = [sum(effects[cell] for cell in row.items()) + rng.gauss(0, noise) for row in rows]
        ranks = np.argsort(np.argsort(scores)) * self.label_count // len(rows)
        labels = [self.classes[rank] for rank in ranks] if self.classes else ranks + 0.5
        return pd.DataFrame(rows).assign(label=labels)

    def _draw_options(self):
        rng = self.rng
        task = "classification" if self.classes else "regression"
        options = LEARNERS[self.learner] | {"ordinal": ORDINAL, "numeric": ["x", "y"], "task": task}
        if self.classes and rng.random() < 0.25:
            actual, predicted = rng.sample(self.classes, 2)
            options["cost"] = {rng.choice([actual, (actual, predicted)]): rng.choice([2, 3, 10])}
        if rng.random() < 0.15:
            options["weight"] = [rng.choice([0.5, 1, 3]) for _ in range(len(self.table))]
        if self.learner in ("c45", "cart", "regression tree"):
            options |= rng.choice([{}, {}, {}, {"max_leaves": 12}, {"auto": True}])
        return options | {"jobs": 1}

    def format_policy(self, statements):
        assumptions = [f"{functor}({name})" for functor, name in self.assumptions]
        return "".join(f"{text}.\n" for text in assumptions + [each.text for each in statements])

    def evaluate_statements(self, model, statements):
        """Return whether each of the `statements` holds on every input of the grid."""
        frame, shape = self.grid.frame, self.grid.shape
        labels, probabilities = np.asarray(model.predict(frame)), None
        if self.classes:
            labels = pd.Series(labels).map(self.classes.index).to_numpy()
            columns = [model.classes.index(label) for label in self.classes]
            probabilities = np.asarray(model.predict_proba(frame))[:, columns].reshape(*shape, -1)
        return [each.holds(self.grid, labels.reshape(shape), probabilities) for each in statements]


def check_problem(learner, seed):
    """Check learning and proofs against brute force, and return how often each result occurred."""
    problem = Problem(learner, seed)
    baseline = pydt.learn(problem.table, **problem.options)
    results = _check_verdicts(problem, baseline, problem.statements)
    policy = problem.format_policy(problem.statements)
    is_consistent = is_satisfiable(problem.grid, problem.statements, problem.label_count)
    try:
        model = pydt.learn(problem.table, policy=policy, **problem.options)
    except pydt.PydtError as error:
        return results + Counter([_check_rejection(problem, str(error), is_consistent)])
    assert is_consistent, policy
    assert all(problem.evaluate_statements(model, problem.statements)), policy
    assert model.check().holds
    assert model.size <= problem.options.get("max_leaves", model.size)
    return (
        results + _check_verdicts(problem, model, problem.other_statements) + Counter(["learned"])
    )


def _check_rejection(problem, message, is_consistent):
    if "is contradictory" not in message:
        is_costed_ensemble = "cost" in problem.options and "trees" in problem.options
        assert (
            ("max_leaves" in message and "max_leaves" in problem.options)
            or ("cannot learn under" in message and problem.learner == "linear leaves")
            or ("cannot learn under" in message and problem.label_count > 2 and is_costed_ensemble)
            or ("probability 0" in message and problem.label_count > 2 and is_consistent)
        ), message
        return "unsupported"
    by_text = {statement.text: statement for statement in problem.statements}
    named = [by_text[line.strip()] for line in message.splitlines()[1:]]
    assert not is_satisfiable(problem.grid, named, problem.label_count), message
    for index in range(len(named)):
        others = named[:index] + named[index + 1 :]
        assert is_satisfiable(problem.grid, others, problem.label_count), message
    return "contradictory"


def _check_verdicts(problem, model, statements):
    """The grid has every cell of a piecewise constant model, but only samples a linear one."""
    _assert_grid_separates_thresholds(model)
    verdicts = model.check(problem.format_policy(statements)).verdicts
    for verdict, holds in zip(
        verdicts, problem.evaluate_statements(model, statements), strict=True
    ):
        if problem.learner == "linear leaves":
            assert holds or verdict.status != "holds", verdict
        else:
            assert verdict.status == ("holds" if holds else "violated"), verdict
    return Counter(verdict.status for verdict in verdicts)


def _assert_grid_separates_thresholds(model):
    saved_text = pickle.dumps(model)
    thresholds = {float(text) for text in re.findall(rb"at_most\((.*?)\)", saved_text)}
    cells = np.searchsorted(sorted(thresholds), NUMBER_AXIS)
    assert len(set(cells)) == len(thresholds) + 1, thresholds
