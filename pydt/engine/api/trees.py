"""Converts `Tree` objects to and from the terms of pl/model/public_terms.pl, without recursion."""

from typing import Any

from pydt.data.parsing.prolog_terms import encode_value
from pydt.engine.handle import ModelHandle
from pydt.errors import DataError, warn
from pydt.results.tree import (
    Branches,
    Equation,
    FlatNode,
    Groups,
    Indicator,
    IsMissing,
    Leaf,
    RegressionLeaf,
    Slope,
    Threshold,
    Tree,
    assemble_tree,
)
from pydt.runtime.calls import call_cancellable
from pydt.runtime.terms import Term, make_pair

_THRESHOLD_KEYS = ("at_most", "above")
_POLICY_WARNING = (
    "the new model keeps the tree's labels, but not its policy: the probabilities are estimated "
    "again from the table. Prove the policy with model.check(policy)"
)


def fetch_tree(model: ModelHandle) -> Tree:
    nodes: list[FlatNode] = []
    stack = [call_cancellable("model", "public_tree", model.term)]
    decode_value = model.decoder.decode_value
    while stack:
        node_class: type[Tree]
        fields: list[Any]
        subtrees: list[Term]
        term, policy = unwrap_policy_mark(stack.pop())
        match term.args:
            case [label]:
                node_class, fields, subtrees = Leaf, [model.decode_label(label)], []
            case [float() as mean, spread, count, *equations]:
                node_class, fields, subtrees = RegressionLeaf, [mean, spread, count], []
                fields += [_decode_equation(model, equation) for equation in equations]
            case [name, "missing", *subtrees]:
                node_class, fields = IsMissing, [name]
            case [name, Term("threshold", [threshold]), *subtrees]:
                node_class, fields = Threshold, [name, decode_value(name, threshold)]
                fields += _unwrap_missing_branch(_THRESHOLD_KEYS, subtrees)
            case [name, *groups_tag, pairs]:
                keys = [decode_value(name, pair.args[0]) for pair in pairs]
                subtrees = [pair.args[1] for pair in pairs]
                node_class = Groups if groups_tag else Branches
                fields = [name, *keys, *_unwrap_missing_branch(keys, subtrees)]
        if policy:
            fields.append(policy)
        nodes.append((node_class, tuple(fields), len(subtrees)))
        stack.extend(reversed(subtrees))
    return assemble_tree(nodes)


def unwrap_policy_mark(term: Term) -> tuple[Term, tuple[int, ...]]:
    """Return the node or the rule in `term`, and the numbers of the statements that decided it."""
    return (term.args[1], tuple(term.args[0])) if term.name == "policy" else (term, ())


def _decode_equation(model: ModelHandle, equation: Term) -> Equation:
    intercept, terms, bounds = equation.args
    return Equation(intercept, tuple(_decode_term(model, term) for term in terms), *bounds.args)


def _decode_term(model: ModelHandle, term: Term) -> Slope | Indicator:
    if term.name == "slope":
        name, coefficient, bounds, fill = term.args
        return Slope(name, coefficient, bounds.args[0], bounds.args[1], fill)
    condition, coefficient = term.args
    return Indicator(model.decoder.decode_conditions([condition])[0], coefficient)


def _unwrap_missing_branch(keys: Any, subtrees: list[Term]) -> list[Any]:
    """Remove any `or_missing` from `subtrees`, in place. Return a list of that branch's key."""
    for index, subtree in enumerate(subtrees):
        if subtree.name == "or_missing":
            subtrees[index] = subtree.args[0]
            return [keys[index]]
    return []


def encode_tree(tree: object) -> Any:
    """A non-tree is sent as text, so that Prolog reports its location."""
    root = Term("root", tree)
    stack = [(root, 0)]  # the arguments that still hold a Python tree
    has_policy_mark = False
    while stack:
        parent, index = stack.pop()
        term: Any
        match node := parent.args[index]:
            case Leaf(label):
                term = Term("leaf", encode_value(label))
                has_policy_mark |= bool(node.policy)
            case IsMissing(name, missing, known):
                term = Term("tree", encode_value(name), "missing", missing, known)
                stack += [(term, 2), (term, 3)]
            case Threshold(name, threshold, at_most, above):
                test = Term("threshold", encode_value(threshold))
                term = Term("tree", encode_value(name), test, at_most, above)
                slots = zip(_THRESHOLD_KEYS, [(term, 2), (term, 3)], strict=True)
                stack += _wrap_missing_branch(node, dict(slots))
            case Branches(name, branches) | Groups(name, branches):
                pairs = {key: make_pair(encode_value(key), tree) for key, tree in branches.items()}
                groups_tag = ["groups"] if isinstance(node, Groups) else []
                term = Term("tree", encode_value(name), *groups_tag, list(pairs.values()))
                stack += _wrap_missing_branch(node, {key: (pair, 1) for key, pair in pairs.items()})
            case _:
                term = node if isinstance(node, str) else repr(node)
        parent.args[index] = term
    if has_policy_mark:
        warn([_POLICY_WARNING])
    return root.args[0]


def _wrap_missing_branch(
    node: Threshold | Branches | Groups, slots: dict[Any, tuple[Term, int]]
) -> list[tuple[Term, int]]:
    """Put `or_missing` around the subtree of `node.missing`. Return the subtrees' new `slots`."""
    if node.missing is not None:
        if node.missing not in list(slots):
            raise DataError(
                f"in the split on {node.attribute}, missing is {node.missing!r}, which is not one "
                f"of its branches: {', '.join(map(repr, slots))}"
            )
        parent, index = slots[node.missing]
        parent.args[index] = wrapper = Term("or_missing", parent.args[index])
        slots[node.missing] = wrapper, 0
    return list(slots.values())
