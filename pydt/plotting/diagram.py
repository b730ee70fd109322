"""The contents of the diagram of a tree or a rule list: the nodes of pl/text/diagram.pl."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from operator import itemgetter
from typing import Literal, NamedTuple, override

from pydt.plotting.drawing import Drawing, format_percent, format_row_count, round_half_up
from pydt.plotting.palette import ColorScale, get_color

_MAX_LEGEND_CLASSES, _MAX_DETAIL_CLASSES = 40, 8
_WEAK_ACCURACY = 0.7

type Equation = tuple[tuple[str, str], ...]  # each term, and the bounds of its input or ""
type Segments = tuple[tuple[float, str], ...]  # the size and the color of each part of a bar


class Split(NamedTuple):
    attribute: str
    threshold: float | None
    end_index: int  # in preorder, after the last split of its subtree


class Histogram(NamedTuple):
    bins: tuple[tuple[int, ...], ...]  # each has a row count for each class, or for regression one
    colors: tuple[tuple[str, ...], ...]  # of each count in `bins`
    threshold_index: int  # of the first bin above the threshold
    min_text: str
    max_text: str


@dataclass(slots=True, eq=False)
class DiagramNode:
    """A split or a leaf, with the edge that leads to it. pl/text/diagram.pl defines the fields."""

    edge_label: str
    full_edge_label: str  # with no list of values abbreviated
    equation: Equation
    conditions: tuple[str, ...]
    depth: int
    layout: Literal["centered", "sequential"]
    title: str
    notes: tuple[str, ...]
    value: float  # a class index or a number; the diagram derives a split's from its leaves
    weight: float
    weights: tuple[float, ...]
    fraction: float
    policy_mark: str  # such as "policy 2", or empty
    leaf_ids: tuple[int, ...]
    size: int  # the diagram derives a split's from its leaves
    histogram: Histogram | None = None
    children: list[DiagramNode] = field(default_factory=list, repr=False)
    leaf_count: int = 1  # of the leaf nodes in its subtree, each of which may have several ids
    marked_count: int = 0  # of those leaves, the ones with a `policy_mark`
    labeled_weight: float = 0  # of its rows, those that reach a leaf of the class `value`


@dataclass(frozen=True, slots=True, kw_only=True)
class Diagram(Drawing, ABC):
    nodes: Sequence[DiagramNode]  # in preorder
    weighted_row_count: int  # the number of training rows if they had weights, and otherwise 0
    tree_number: int | None  # if it is one tree of an ensemble

    def __post_init__(self) -> None:
        """Set each node's `children` from the depths, and the totals of each subtree."""
        path: list[DiagramNode] = []
        for node in self.nodes:
            path[node.depth :] = [node]
            if node.depth:
                path[-2].children.append(node)
        for node in reversed(self.nodes):
            node.leaf_count = sum(child.leaf_count for child in node.children) or 1
            node.size += sum(child.size for child in node.children)
            marked_counts = (child.marked_count for child in node.children)
            node.marked_count = sum(marked_counts, int(bool(node.policy_mark)))
        self._set_split_values()

    @property
    def root(self) -> DiagramNode:
        return self.nodes[0]

    @property
    def splits(self) -> list[DiagramNode]:
        return [node for node in self.nodes if node.children]

    @property
    def has_sequential_layout(self) -> bool:
        return any(node.layout == "sequential" for node in self.nodes)

    def format_weight(self, weight: float) -> str:
        noun = "weighted row" if self.weighted_row_count and weight else "row"
        return format_row_count(weight, noun)

    def is_weak_leaf(self, node: DiagramNode) -> bool:
        return False

    def list_legend_classes(self) -> list[int]:
        return []

    def format_omitted_classes(self) -> str:
        """Return the text that follows an incomplete legend, or else ""."""
        return ""

    def get_legend_scale(self) -> ColorScale | None:
        return None

    @abstractmethod
    def get_color(self, node: DiagramNode) -> str: ...

    @abstractmethod
    def list_segments(self, node: DiagramNode) -> Segments:
        """Return the bar at the bottom of a leaf or a folded subtree."""

    @abstractmethod
    def list_details(self, node: DiagramNode) -> list[str]:
        """Return the texts of the tooltip of `node`."""

    @abstractmethod
    def list_subtree_notes(self, node: DiagramNode) -> list[str]:
        """Return the texts that say what the folded subtree at `node` predicts."""

    @abstractmethod
    def _set_split_values(self) -> None: ...


@dataclass(frozen=True, slots=True, kw_only=True)
class ClassDiagram(Diagram):
    """A diagram whose leaves predict classes. In a tree of an ensemble, no node has `weights`."""

    training_cost: float | None  # the total over the training rows; None without costs

    @override
    def format_summary(self) -> str:
        """Format the model's size and its accuracy on the training rows."""
        if not (weight := sum(self.root.weights)):
            return self.summary_text
        leaves = (node for node in self.nodes if not node.children)
        accuracy = sum(leaf.weights[int(leaf.value)] for leaf in leaves) / weight
        rows_text = format_row_count(self.weighted_row_count or weight, "training row")
        summary = f"{self.size_text}, right on {format_percent(accuracy)} of {rows_text}"
        if self.training_cost is not None:
            summary += f", cost {self.training_cost / weight:.4g} per row"
        return f"{summary}; all counts are weighted" if self.weighted_row_count else summary

    @override
    def is_weak_leaf(self, node: DiagramNode) -> bool:
        """Return whether `node` is a leaf whose Laplace accuracy is below `_WEAK_ACCURACY`.

        With costs none is, since a leaf of a costly class is meant to have a low accuracy. Nor is a
        leaf that a policy decided.
        """
        if node.children or node.policy_mark or not node.weights or self.training_cost is not None:
            return False
        correct_count = round_half_up(node.weights[int(node.value)])
        return (correct_count + 1) / (round_half_up(node.weight) + 2) < _WEAK_ACCURACY

    @override
    def list_legend_classes(self) -> list[int]:
        """Return the indices of the classes that occur, limited to the most frequent."""
        return sorted(self._rank_classes()[:_MAX_LEGEND_CLASSES])

    @override
    def format_omitted_classes(self) -> str:
        return _format_omitted_count(len(self._rank_classes()) - _MAX_LEGEND_CLASSES)

    def _rank_classes(self) -> list[int]:
        weights = dict.fromkeys(sorted({int(node.value) for node in self.nodes}), 0.0)
        weights |= {index: weight for index, weight in enumerate(self.root.weights) if weight}
        return sorted(weights, key=lambda index: (-weights[index], index))

    @override
    def get_color(self, node: DiagramNode) -> str:
        return get_color(int(node.value))

    @override
    def list_segments(self, node: DiagramNode) -> Segments:
        return tuple((weight, get_color(i)) for i, weight in enumerate(node.weights) if weight)

    @override
    def list_details(self, node: DiagramNode) -> list[str]:
        """Return a text such as "yes: 3 rows" for the most frequent classes, then the notes."""
        if not node.weights:
            return [*node.notes] or [self.format_weight(node.weight)]
        pairs = sorted(zip(self.classes, node.weights, strict=True), key=lambda pair: -pair[1])
        counts = [f"{label}: {self.format_weight(weight)}" for label, weight in pairs if weight]
        counts[_MAX_DETAIL_CLASSES:] = [_format_omitted_count(len(counts) - _MAX_DETAIL_CLASSES)]
        return [*filter(None, [*counts, *node.notes[1:], node.policy_mark])]

    @override
    def list_subtree_notes(self, node: DiagramNode) -> list[str]:
        if not node.weight:
            return []
        percent = format_percent(node.labeled_weight / node.weight)
        return [f"predicts {self.classes[int(node.value)]} for {percent}"]

    @override
    def _set_split_values(self) -> None:
        """Give each split the label that most of its rows get."""
        label_weights: dict[DiagramNode, defaultdict[float, float]] = {}
        for node in reversed(self.nodes):
            weights = label_weights[node] = defaultdict(float)
            if not node.children:
                weights[node.value] = node.weight
            for child in node.children:
                for class_index, weight in label_weights.pop(child).items():
                    weights[class_index] += weight
            node.value, node.labeled_weight = max(weights.items(), key=itemgetter(1))


@dataclass(frozen=True, slots=True, kw_only=True)
class NumberDiagram(Diagram):
    """A diagram whose leaves have numbers: those of a regression tree, or a tree's points."""

    scale: ColorScale

    @override
    def get_legend_scale(self) -> ColorScale | None:
        return self.scale if self.scale.low < self.scale.high else None

    @override
    def get_color(self, node: DiagramNode) -> str:
        return self.scale.get_color(node.value)

    @override
    def list_segments(self, node: DiagramNode) -> Segments:
        return ((1, self.get_color(node)),)

    @override
    def list_details(self, node: DiagramNode) -> list[str]:
        if node.children:
            return [*node.notes, self.format_weight(node.weight)]
        equation = " ".join(term for term, _ in node.equation)
        return [*filter(None, [equation, *node.notes, node.policy_mark])]

    @override
    def list_subtree_notes(self, node: DiagramNode) -> list[str]:
        return [*node.notes]

    @override
    def _set_split_values(self) -> None:
        """Give each split the weighted mean of its children, or without rows their mean."""
        for node in reversed(self.splits):
            weights = [child.weight if node.weight else 1 for child in node.children]
            total = sum(weights) or 1
            pairs = zip(weights, node.children, strict=True)
            node.value = sum(weight / total * child.value for weight, child in pairs)


def _format_omitted_count(class_count: int) -> str:
    return f"and {class_count:,} more" if class_count > 0 else ""
