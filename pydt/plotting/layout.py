"""The coordinates, in pixels, of a diagram's nodes, edge labels and edges."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from itertools import accumulate

from pydt.plotting.diagram import Diagram, DiagramNode
from pydt.plotting.drawing import FULL_FRACTION
from pydt.plotting.markup import to_markup
from pydt.plotting.shapes import Shape, compute_edge_width, draw_edge_label, draw_node

PAGE_WIDTH = 1040
BEND_LENGTH, STUB_LENGTH, CORNER_RADIUS = 40, 10, 12  # of an edge, which ends in a straight stub
MIN_BEND_OFFSET = 5  # an edge whose ends are offset by less is straight
TURN_DISTANCE, _EDGE_OVERLAP = 17, 4  # from a split to its edges' turns; of an edge under a node
NODE_GAP, _SUBTREE_GAP = 9, 22  # between siblings, and between their descendants
MAX_CENTERED_HEIGHT = 2000  # a taller subtree's root is level with its first child, not isolated
FRACTION_WIDTH, FRACTION_HEIGHT = 44, 18  # reserved for a percentage beside or below a node
_MAX_PORT_SPAN = 19  # the total width of the edges where they leave a split
_MAX_VERTICAL_NODES = 400

type _Contour = list[tuple[float, float]]  # a subtree's left and right extent at each depth


@dataclass(slots=True, eq=False)
class PositionedNode:
    """A visible node. `x` and `y` are the top left corner of `shape`."""

    node: DiagramNode
    shape: Shape
    label: Shape
    children: list[PositionedNode] = field(default_factory=list)
    offset: float = 0  # of its center from its parent's, along the axis of its siblings
    x: float = 0
    y: float = 0
    label_x: float = 0
    label_y: float = 0
    edge_path: str = ""  # SVG path data, from the parent

    @property
    def shows_fraction(self) -> bool:
        return not self.children and 0 < self.node.fraction < FULL_FRACTION


def compute_layout(diagram: Diagram, unfolded: Collection[DiagramNode]) -> list[PositionedNode]:
    """Position the visible nodes, in preorder: top-down if that fits, otherwise left to right."""
    _position_horizontally(diagram, horizontal := _list_visible_nodes(diagram, unfolded))
    if diagram.has_sequential_layout or len(horizontal) > _MAX_VERTICAL_NODES:
        return horizontal
    _position_vertically(diagram, vertical := _list_visible_nodes(diagram, unfolded))
    fits = measure_extent(vertical)[0] <= max(PAGE_WIDTH, measure_extent(horizontal)[0])
    return vertical if fits else horizontal


def measure_extent(items: Sequence[PositionedNode]) -> tuple[float, float]:
    """Return the width and height of the bounding box of `items`."""
    return (
        max(max(item.x + item.shape.width, item.label_x + item.label.width) for item in items),
        max(max(item.y + item.shape.height, item.label_y + item.label.height) for item in items),
    )


def compute_ports(diagram: Diagram, parent: DiagramNode) -> dict[DiagramNode, float]:
    """Map each child to the offset from the center of `parent` at which its edge starts."""
    widths = [compute_edge_width(diagram, child) for child in parent.children]
    total = sum(widths)
    return {
        child: (end - (width + total) / 2) * min(1, _MAX_PORT_SPAN / total)
        for child, width, end in zip(parent.children, widths, accumulate(widths), strict=True)
    }


def compute_indent(diagram: Diagram, parent: DiagramNode) -> float:
    """Return the x offset of the children of `parent` in the horizontal layout."""
    label_width = max(draw_edge_label(child).width for child in parent.children)
    return draw_node(diagram, parent).width + BEND_LENGTH + label_width + STUB_LENGTH


def _list_visible_nodes(
    diagram: Diagram, unfolded: Collection[DiagramNode]
) -> list[PositionedNode]:
    items: list[PositionedNode] = []
    stack: list[tuple[DiagramNode, list[PositionedNode]]] = [(diagram.root, [])]
    while stack:
        node, siblings = stack.pop()
        shape = draw_node(diagram, node, is_folded=node not in unfolded)
        items.append(item := PositionedNode(node, shape, draw_edge_label(node)))
        siblings.append(item)
        if node in unfolded:
            stack += [(child, item.children) for child in reversed(node.children)]
    return items


def _position_vertically(diagram: Diagram, items: list[PositionedNode]) -> None:
    """Put each depth in a row, with sibling subtrees as close as their contours allow."""
    contours: dict[PositionedNode, _Contour] = {}
    for item in reversed(items):
        subtrees = [contours.pop(child) for child in item.children]
        # The mean of packing leftwards and rightwards centers a small subtree between large ones.
        mirrored = [[(-right, -left) for left, right in subtree] for subtree in reversed(subtrees)]
        left_offsets, right_offsets = _pack_subtrees(subtrees), _pack_subtrees(mirrored)[::-1]
        descendants: _Contour = []
        for index, child in enumerate(item.children):
            child.offset = (left_offsets[index] - right_offsets[index]) / 2
            _extend_contour(descendants, subtrees[index], child.offset)
        half_width = max(item.shape.width, item.label.width) / 2
        contours[item] = [(-half_width, half_width), *descendants]

    level, top = {items[0]: -min(left for left, _ in contours[items[0]])}, 0.0  # to each center
    while level:
        bend_y = top + max(i.shape.height + FRACTION_HEIGHT * i.shows_fraction for i in level)
        label_height = max((child.label.height for i in level for child in i.children), default=0)
        next_level, next_top = {}, bend_y + BEND_LENGTH + label_height + STUB_LENGTH
        for item, x in level.items():
            item.x, item.y = x - item.shape.width / 2, top
            item.label_x = x - item.label.width / 2
            item.label_y = max(0, top - STUB_LENGTH - item.label.height)
            ports, middle_y = compute_ports(diagram, item.node), bend_y + BEND_LENGTH / 2
            for child in item.children:
                start, end = x + ports[child.node], x + child.offset
                child.edge_path = to_markup(
                    t"M{start} {top + item.shape.height / 2}V{bend_y}C{start} {middle_y} "
                    t"{end} {middle_y} {end} {bend_y + BEND_LENGTH}V{next_top + _EDGE_OVERLAP}"
                )
                next_level[child] = end
        level, top = next_level, next_top


def _pack_subtrees(subtrees: Sequence[_Contour]) -> list[float]:
    """Return the offset of each subtree from their parent, with each as far left as possible."""
    contour: _Contour = []
    centers = []
    for subtree in subtrees:
        levels = enumerate(zip(contour, subtree, strict=False))
        limits = (a[1] + (_SUBTREE_GAP if depth else NODE_GAP) - b[0] for depth, (a, b) in levels)
        centers.append(max(limits, default=0.0))
        _extend_contour(contour, subtree, centers[-1])
    return [center - centers[-1] / 2 for center in centers]


def _extend_contour(contour: _Contour, subtree: _Contour, offset: float) -> None:
    """Extend `contour` to the right, in place, by `subtree` shifted by `offset`."""
    for depth, (left, right) in enumerate(subtree):
        leftmost = contour[depth][0] if depth < len(contour) else offset + left
        contour[depth : depth + 1] = [(leftmost, offset + right)]


def _position_horizontally(diagram: Diagram, items: list[PositionedNode]) -> None:
    """Give each subtree its own horizontal band. assets/tree.js repeats this after each fold."""
    bands: dict[PositionedNode, tuple[float, float]] = {}  # the extent above and below its center
    for item in reversed(items):
        center = height = 0.0
        for child in item.children:
            above, below = bands[child]
            child.offset = height + above
            height += above + below
        if item.children:
            first, last = item.children[0], item.children[-1]
            is_centered = first.node.layout == "centered" and height <= MAX_CENTERED_HEIGHT
            center = (first.offset + last.offset) / 2 if is_centered else first.offset
        for child in item.children:
            child.offset -= center
        half_height = (max(item.shape.height, item.label.height) + NODE_GAP) / 2
        bands[item] = max(half_height, center), max(half_height, height - center)

    items[0].y = bands[items[0]][0] - (items[0].shape.height + NODE_GAP) / 2
    for item in filter(lambda item: item.children, items):
        x, y = item.x + item.shape.width, item.y + item.shape.height / 2
        ports, indent = compute_ports(diagram, item.node), compute_indent(diagram, item.node)
        for child in item.children:
            center = y + child.offset
            child.x, child.y = item.x + indent, center - child.shape.height / 2
            child.label_x, child.label_y = x + BEND_LENGTH, center - child.label.height / 2
            child.edge_path = _format_elbow_path(x, y, ports[child.node], child.x, center)


def _format_elbow_path(x: float, y: float, port: float, end_x: float, end_y: float) -> str:
    """Return an orthogonal edge's SVG path data. Outer edges turn first, so that none cross."""
    y += port
    end_y = y if abs(end_y - y) < MIN_BEND_OFFSET else end_y
    sign = 1 if end_y > y else -1
    turn_x, radius = x + TURN_DISTANCE - sign * port, min(CORNER_RADIUS, abs(end_y - y) / 2)
    return to_markup(
        t"M{x - CORNER_RADIUS} {y}H{turn_x - radius}Q{turn_x} {y} {turn_x} {y + sign * radius}V"
        t"{end_y - sign * radius}Q{turn_x} {end_y} {turn_x + radius} {end_y}H{end_x + STUB_LENGTH}"
    )
