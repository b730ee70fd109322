"""A tree as frozen objects that mirror the Prolog terms, for use with `match`."""

import operator
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from pydt.results.rules import Condition
from pydt.typing import Value

type Tree = Leaf | Branches | Groups | Threshold | IsMissing
type FlatNode = tuple[type[Any], tuple[Any, ...], int]
"""A node's class, its fields other than subtrees, and its number of subtrees. The last field of a
split is `missing`, unless that is None, and that of a leaf is `policy`, unless that is empty."""


class _Node:
    """Compares, prints and pickles as a preorder list, so that depth causes no recursion."""

    __slots__ = ()

    def _split_fields(self) -> tuple[tuple[Any, ...], tuple[Tree, ...]]:
        """Return the fields other than subtrees, and the subtrees."""
        raise NotImplementedError

    def _iter_preorder(self) -> Iterator[FlatNode]:
        stack = [self]
        while stack:
            node = stack.pop()
            fields, subtrees = node._split_fields()
            yield type(node), fields, len(subtrees)
            stack.extend(reversed(subtrees))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Node) and [*self._iter_preorder()] == [*other._iter_preorder()]

    def __hash__(self) -> int:
        return hash(tuple(self._iter_preorder()))

    def __reduce__(self) -> tuple[Any, ...]:
        return assemble_tree, (list(self._iter_preorder()),)

    def __repr__(self) -> str:
        return str(_fold_nodes(list(self._iter_preorder()), _format_constructor))


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Leaf(_Node):
    """`leaf(Class)`"""

    label: Value
    policy: tuple[int, ...] = field(default=(), kw_only=True)
    """The numbers of the policy's statements that decided the leaf."""

    def _split_fields(self) -> tuple[tuple[Any, ...], tuple[Tree, ...]]:
        return (self.label, *_omit_none(self.policy or None)), ()


@dataclass(frozen=True, slots=True)
class Slope:
    """`coefficient` times the value of `attribute` clamped to its bounds, or `fill` if missing."""

    attribute: str
    coefficient: float
    low: float
    high: float
    fill: float


@dataclass(frozen=True, slots=True)
class Indicator:
    """`coefficient` if `condition` holds, and otherwise 0."""

    condition: Condition
    coefficient: float


@dataclass(frozen=True, slots=True)
class Equation:
    """`intercept` plus the `terms`, clamped to between `low` and `high`."""

    intercept: float
    terms: tuple[Slope | Indicator, ...]
    low: float
    high: float


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class RegressionLeaf(Leaf):
    """`leaf(Mean, Spread, Count)`, or `leaf(Mean, Spread, Count, Equation)`.

    The leaf predicts its `equation` if it has one, and otherwise its `label`: the mean, unless
    a `policy` decided it.
    """

    label: float
    spread: float
    count: float
    equation: Equation | None = None

    def _split_fields(self) -> tuple[tuple[Any, ...], tuple[Tree, ...]]:
        optional = *_omit_none(self.equation), *_omit_none(self.policy or None)
        return (self.label, self.spread, self.count, *optional), ()


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Threshold(_Node):
    """`tree(Attribute, threshold(T), AtMost, Above)`"""

    attribute: str
    threshold: Value
    at_most: Tree
    above: Tree
    missing: Literal["at_most", "above"] | None = field(default=None, kw_only=True)
    """The branch that a missing value takes. With None, it takes a fraction of each."""

    def _split_fields(self) -> tuple[tuple[Any, ...], tuple[Tree, ...]]:
        fields = self.attribute, self.threshold, *_omit_none(self.missing)
        return fields, (self.at_most, self.above)


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class IsMissing(_Node):
    """`tree(Attribute, missing, Missing, Known)`"""

    attribute: str
    missing: Tree
    known: Tree

    def _split_fields(self) -> tuple[tuple[Any, ...], tuple[Tree, ...]]:
        return (self.attribute,), (self.missing, self.known)


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class _Multiway[Key](_Node):
    attribute: str
    branches: Mapping[Key, Tree]
    missing: Key | None = field(default=None, kw_only=True)
    """The key of the branch that a missing value takes. With None, it takes a fraction of each."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "branches", frozendict(self.branches))

    def _split_fields(self) -> tuple[tuple[Any, ...], tuple[Tree, ...]]:
        fields = self.attribute, *self.branches, *_omit_none(self.missing)
        return fields, tuple(self.branches.values())


class Branches(_Multiway[Value]):
    """`tree(Attribute, [Value-Subtree, ...])`: `branches` maps each value to its subtree."""

    __slots__ = ()


class Groups(_Multiway[tuple[Value, ...]]):
    """`tree(Attribute, groups, [Values-Subtree, ...])`: the keys are tuples of values."""

    __slots__ = ()


def _omit_none(value: object) -> tuple[object, ...]:
    return () if value is None else (value,)


def assemble_tree(nodes: list[FlatNode]) -> Tree:
    """Build a tree from its `nodes` in preorder. Pickles refer to this function."""
    tree: Tree = _fold_nodes(nodes, operator.call)
    return tree


def _fold_nodes[T](nodes: list[FlatNode], build: Callable[..., T]) -> T:
    """Call `build` with each node's class and constructor arguments, from the leaves up."""
    stack: list[T] = []
    for node_class, fields, subtree_count in reversed(nodes):
        subtrees = [stack.pop() for _ in range(subtree_count)]
        if issubclass(node_class, _Multiway):
            field_count = 1 + subtree_count
            arguments = [fields[0], dict(zip(fields[1:field_count], subtrees, strict=True))]
        else:
            leaf_field_count = len(fields) - (len(fields) > 1 and isinstance(fields[-1], tuple))
            field_count = {Threshold: 2, IsMissing: 1}.get(node_class, leaf_field_count)
            arguments = [*fields[:field_count], *subtrees]
        keyword = "policy" if issubclass(node_class, Leaf) else "missing"
        keywords = {keyword: fields[-1]} if len(fields) > field_count else {}
        stack.append(build(node_class, *arguments, **keywords))
    return stack[0]


class _SourceCode(str):
    """A string whose `repr` has no quotes."""

    __repr__ = str.__str__


def _format_constructor(node_class: type[Any], *arguments: Any, **keywords: Any) -> _SourceCode:
    texts = [*map(repr, arguments), *(f"{name}={value!r}" for name, value in keywords.items())]
    return _SourceCode(f"{node_class.__name__}({', '.join(texts)})")
