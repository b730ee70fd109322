"""Choosing the splits of a large diagram that are initially unfolded."""

import heapq

from pydt.plotting.diagram import Diagram, DiagramNode
from pydt.plotting.layout import PAGE_WIDTH, compute_layout, measure_extent

MIN_UNFOLDED_FRACTION = 0.05  # a split with this fraction of the highlighted row is unfolded
_MAX_UNFOLDED_LEAVES = 24  # a tree with no more leaves is never folded
_MAX_TERMINALS = 22  # leaves plus folded subtrees, in a larger tree
_MAX_EXTRA_WIDTH = 1 / 2  # of a page; a subtree may add its own fraction of the training weight
_MIN_WEIGHT_RATIO = 1 / 4  # of an unfolded split to the heaviest one that did not fit


def select_unfolded_splits(diagram: Diagram) -> set[DiagramNode]:
    """Return the splits on the highlighted row's paths, then the heaviest that fit the page.

    Once a split does not fit, much lighter ones stay folded too, so that no small subtree is drawn
    in more detail than a large one.
    """
    if diagram.root.leaf_count <= _MAX_UNFOLDED_LEAVES:
        return set(diagram.splits)
    indices = {node: index for index, node in enumerate(diagram.nodes)}
    unfolded: set[DiagramNode] = set()
    terminal_count, min_weight, queue = 1, 0.0, [(0.0, 0.0, 0)]
    while queue:
        node = diagram.nodes[heapq.heappop(queue)[-1]]
        new_count = terminal_count + len(node.children) - 1
        if node.depth and node.fraction < MIN_UNFOLDED_FRACTION:
            if node.weight < min_weight or (diagram.prediction_text and not node.fraction):
                continue
            if new_count > _MAX_TERMINALS or not _fits_page(diagram, unfolded, node):
                min_weight = max(min_weight, _MIN_WEIGHT_RATIO * node.weight)
                continue
        unfolded.add(node)
        terminal_count = new_count
        for child in node.children:
            if child.children:
                heapq.heappush(queue, (-child.fraction, -child.weight, indices[child]))
    return unfolded


def _fits_page(diagram: Diagram, unfolded: set[DiagramNode], split: DiagramNode) -> bool:
    """Return whether unfolding `split` too keeps the diagram within a page or its present width."""
    old_width, new_width = (
        measure_extent(compute_layout(diagram, splits))[0]
        for splits in (unfolded, unfolded | {split})
    )
    extra_width = min(_MAX_EXTRA_WIDTH, split.weight / (diagram.root.weight or 1))
    return new_width <= max(old_width, (1 + extra_width) * PAGE_WIDTH)
