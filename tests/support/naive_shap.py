"""Shapley values by enumerating coalitions, on the saved text of a model."""

import ast
import itertools
import math
import re

import numpy as np


def parse_term(node):
    """Return a compound as a tuple (name, *arguments), and `A-B` as (A, B)."""
    match node:
        case ast.Call(ast.Name(name), arguments):
            return (name, *map(parse_term, arguments))
        case ast.List(elements):
            return list(map(parse_term, elements))
        case ast.BinOp(left, ast.Sub(), right):
            return parse_term(left), parse_term(right)
        case ast.Name(name):
            return name
    return ast.literal_eval(node)


def parse_facts(text, *names):
    lines = re.findall(rf"^((?:{'|'.join(names)})\(.*)\.$", text, re.MULTILINE)
    return [parse_term(ast.parse(line, mode="eval").body) for line in lines]


def compute_shapley_values(players, compute_payoff):
    """Return the value of each player. `compute_payoff` takes a frozenset of players."""
    count = len(players)
    subsets = (itertools.combinations(players, size) for size in range(count + 1))
    payoffs = {s: compute_payoff(s) for s in map(frozenset, itertools.chain(*subsets))}
    return {
        player: sum(
            (payoffs[subset | {player}] - payoff) / (count * math.comb(count - 1, len(subset)))
            for subset, payoff in payoffs.items()
            if player not in subset
        )
        for player in players
    }


def meets_outcome(outcome, value):
    match outcome:
        case ("or_missing", known):
            return value is None or meets_outcome(known, value)
        case "is_missing":
            return value is None
        case _ if value is None:
            return False
        case ("at_most", threshold):
            return value <= threshold
        case ("above", threshold):
            return value > threshold
        case ("equal", category):
            return value == category
        case ("among", categories):
            return value in categories
    return True  # `other` and `not_missing`


def get_weight(statistics):
    return sum(statistics) if isinstance(statistics, list) else statistics[1]


def normalize_weights(weights):
    weights = np.array(weights, float) if any(weights) else np.ones(len(weights))
    return weights / weights.sum()


class NaiveExplainer:
    """Explains a model whose probabilities, if it is a single classifier, are not smoothed."""

    def __init__(self, text):
        self.domains = {fact[1]: fact[3] for fact in parse_facts(text, "attribute")}
        self.rules = parse_facts(text, "rule")
        facts = iter(parse_facts(text, "test", "leaf"))
        self.trees = [self._read_node(fact, facts, None) for fact in facts]
        self.intercepts, self.divisor = 0, 1
        for _, (_, intercepts, self.divisor, _), _ in parse_facts(text, "ensemble"):
            self.intercepts = np.array(intercepts)

    def _read_node(self, fact, facts, parent_weights):
        """Return (weight, output), or (weight, name, outcomes, children) for a split."""
        kind, content, statistics, *outcomes = fact
        weight = get_weight(statistics)
        if kind == "test":
            children = [self._read_node(next(facts), facts, statistics) for _ in outcomes[0]]
            return weight, content, outcomes[0], children
        match content:
            case ("fixed", output, _):
                return weight, output
            case str():
                return weight, normalize_weights(statistics if weight else parent_weights)
        return weight, content

    def explain_row(self, row):
        """Return the base values, and an array of shape (features, scores)."""
        row = {name: self._get_known_value(name, row[name]) for name in self.domains}
        base, values = self._explain_rules(row) if self.rules else self._explain_trees(row)
        return base, np.array([values.get(name, 0) + 0 * base for name in self.domains])

    def _get_known_value(self, name, value):
        kind, categories, *_ = self.domains[name]
        return None if value != value or (kind == "values" and value not in categories) else value

    def _explain_trees(self, row):
        def compute_payoff(known):
            outputs = (compute_tree_payoff(tree, row, known) for tree in self.trees)
            return (self.intercepts + sum(outputs)) / self.divisor

        values = compute_shapley_values(list(self.domains), compute_payoff)
        node = self.trees[0]
        while len(node) == 4:
            node = select_child(node, row) or (0, None)
        if isinstance(node[1], tuple):
            for name, value in split_equation(node[1], row):
                values[name] += value
        return compute_payoff(frozenset()), values

    def _explain_rules(self, row):
        """The players are the conditions, and those of a rule join after those of earlier rules."""
        weights = [sum(rule[3]) for rule in self.rules]

        def compute_payoff(known, index=0):
            _, conditions, label, counts = self.rules[index]
            output = np.array(label[1]) if isinstance(label, tuple) else normalize_weights(counts)
            if not conditions:
                return output
            frequency = normalize_weights([weights[index], sum(weights[index + 1 :])])[0]
            probability = math.prod(
                meets_outcome(outcome, row[name])
                if (index, name) in known
                else frequency ** (1 / len(conditions))
                for name, outcome in conditions
            )
            later = compute_payoff(known, index + 1)
            return later + probability * (output - later)

        values, earlier = {}, frozenset()
        for index, rule in enumerate(self.rules):
            players = {(index, name) for name, _ in rule[1]}
            shares = compute_shapley_values(players, lambda s, e=earlier: compute_payoff(e | s))
            for (_, name), share in shares.items():
                values[name] = values.get(name, 0) + share
            earlier |= players
        return compute_payoff(frozenset()), values


def select_child(node, row):
    """Return None if the row's value is missing and no branch takes it."""
    _, name, outcomes, children = node
    pairs = zip(outcomes, children, strict=True)
    return next((child for outcome, child in pairs if meets_outcome(outcome, row[name])), None)


def compute_tree_payoff(node, row, known):
    match node:
        case (_, ("linear", intercept, terms, bounds)):
            fills = (term[2] * term[4] for term in terms if term[0] == "slope")
            return np.clip([intercept + sum(fills)], *bounds)
        case (_, output):
            return np.atleast_1d(output)
    if node[1] in known and (child := select_child(node, row)):
        return compute_tree_payoff(child, row, known)
    covers = normalize_weights([child[0] for child in node[3]])
    return covers @ [compute_tree_payoff(child, row, known) for child in node[3]]


def split_equation(equation, row):
    """Return each term's feature and its deviation, scaled to add up to the clamped change."""
    _, reference, terms, bounds = equation
    deviations = []
    for term in terms:
        match term:
            case ("slope", name, slope, limits, fill):
                value = fill if row[name] is None else np.clip(row[name], *limits)
                deviations.append((name, slope * (value - fill)))
                reference += slope * fill
            case ("indicator", (name, outcome), step):
                deviations.append((name, step * meets_outcome(outcome, row[name])))
    total = sum(value for _, value in deviations)
    change = np.clip(reference + total, *bounds) - np.clip(reference, *bounds)
    return [(name, value * (change / total if total else 1)) for name, value in deviations]
