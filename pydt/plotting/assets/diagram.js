// The diagram's layout and rendering, as in the horizontal layout of layout.py.

const { BEND_LENGTH, STUB_LENGTH, CORNER_RADIUS, MIN_BEND_OFFSET, NODE_GAP } = data.constants;
const { TURN_DISTANCE, MAX_CENTERED_HEIGHT, FRACTION_WIDTH } = data.constants;
const [MARGIN, RING_MARGIN, SPLIT_RADIUS, LEAF_RADIUS] = [24, 4, 13, 5];
const [MIN_PATH_WIDTH, PATH_WIDTH_RANGE] = [2, 4]; // of a highlighted edge

const getLabelX = ({ parent }) => (parent ? parent.x + parent.shape.width + BEND_LENGTH : 0);

class Diagram {
  constructor(tree, svg) {
    Object.assign(this, { tree, svg });
    const shapes = data.shapes.map(([markup, width, height]) => ({ markup, width, height }));
    for (const node of tree.nodes) {
      for (const key of ["label", "unfoldedShape", "foldedShape"]) node[key] = shapes[node[key]];
      const { parent } = node;
      [node.x, node.port] = parent ? [parent.x + parent.indent, parent.ports.shift()] : [0, 0];
    }
  }

  /** Position the visible nodes. A node's `y` is its center. */
  computeLayout() {
    const { visible } = this.tree;
    for (const node of visible.toReversed()) {
      node.shape = node.isSplit && !node.isUnfolded ? node.foldedShape : node.unfoldedShape;
      const children = node.isUnfolded ? node.children : [];
      let height = 0;
      for (const child of children) {
        child.offset = height + child.above;
        height = child.offset + child.below;
      }
      const isCentered = node.childLayout === "centered" && height <= MAX_CENTERED_HEIGHT;
      const last = children.at(isCentered ? -1 : 0);
      const center = last ? (children[0].offset + last.offset) / 2 : 0;
      for (const child of children) child.offset -= center;
      const halfHeight = (Math.max(node.shape.height, node.label.height) + NODE_GAP) / 2;
      node.above = Math.max(halfHeight, center);
      node.below = Math.max(halfHeight, height - center);
    }
    const [root, ...descendants] = visible;
    root.y = root.above;
    for (const node of descendants) node.y = node.parent.y + node.offset;
    const right = visible.reduce((max, node) => Math.max(max, node.x + node.shape.width), 0);
    this.width = right + FRACTION_WIDTH + 2 * MARGIN;
    this.height = root.above + root.below + 2 * MARGIN;
    this.svg.setAttribute("viewBox", `${-MARGIN} ${-MARGIN} ${this.width} ${this.height}`);
  }

  /** Render the visible nodes in `area`; if `isOverview`, as plain colored rectangles. */
  renderArea(area, isOverview) {
    const { visible, selected } = this.tree;
    const isInArea = (node, start) =>
      node.x + node.shape.width >= area.left &&
      (node.parent?.x ?? 0) <= area.right &&
      Math.max(node.y, start.y) >= area.top &&
      Math.min(node.y, start.y) <= area.bottom;
    this.renderedEdges = visible.filter((node) => node.parent && isInArea(node, node.parent));
    this.rendered = visible.filter((node) => node === selected || isInArea(node, node));
    this.svg.classList.toggle("overview", isOverview);
    this.svg.innerHTML =
      `<g aria-hidden="true">${this.renderedEdges.map(renderEdge).join("")}</g>` +
      `<g>${this.rendered.map((node) => renderNode(node, isOverview)).join("")}</g>`;
    const [edges, groups] = [...this.svg.children].map((group) => [...group.children]);
    for (const [index, node] of this.renderedEdges.entries()) node.edgeElement = edges[index];
    for (const [index, node] of this.rendered.entries()) this.tree.bindElement(node, groups[index]);
    this.updateStyles();
  }

  /** Mark the highlighted, matching and selected nodes, without changing the layout. */
  updateStyles() {
    for (const node of this.rendered) this.tree.updateElement(node);
    for (const node of this.renderedEdges) {
      const pathWidth = MIN_PATH_WIDTH + PATH_WIDTH_RANGE * node.fraction;
      node.edgeElement.setAttribute("class", `edge ${this.tree.getHighlightClass(node)}`);
      node.edgeElement.setAttribute("stroke-width", node.fraction ? pathWidth : node.edgeWidth);
    }
  }
}

/** Return the markup of the edge into `node`, as _format_elbow_path in layout.py does. */
function renderEdge(node) {
  const [x, y] = [node.parent.x + node.parent.shape.width, node.parent.y + node.port];
  const endY = Math.abs(node.y - y) < MIN_BEND_OFFSET ? y : node.y;
  const sign = endY > y ? 1 : -1;
  const turnX = x + TURN_DISTANCE - sign * node.port;
  const radius = Math.min(CORNER_RADIUS, Math.abs(endY - y) / 2);
  const path =
    `M${x - CORNER_RADIUS} ${y}H${turnX - radius}Q${turnX} ${y} ${turnX} ${y + sign * radius}` +
    `V${endY - sign * radius}Q${turnX} ${endY} ${turnX + radius} ${endY}H${node.x + STUB_LENGTH}`;
  return `<path d="${path}" stroke="${node.color}"/>`;
}

function renderNode(node, isOverview) {
  const { depth, color, isSplit, label, shape, x, y } = node;
  const translateTo = ({ markup, height }, left) =>
    `<g transform="translate(${left} ${y - height / 2})">${markup}</g>`;
  const formatBounds = (margin) =>
    `x="${x - margin}" y="${y - shape.height / 2 - margin}" width="${shape.width + 2 * margin}" ` +
    `height="${shape.height + 2 * margin}" rx="${(isSplit ? SPLIT_RADIUS : LEAF_RADIUS) + margin}"`;
  const content = isOverview
    ? `<rect ${formatBounds(0)} fill="${color}"/>`
    : (depth ? translateTo(label, getLabelX(node)) : "") + translateTo(shape, x);
  return (
    `<g><rect class="ring" ${formatBounds(RING_MARGIN)}/>${content}` +
    `<text class="bold" font-size="12" x="${x + shape.width + NODE_GAP}" y="${y + 4}"></text></g>`
  );
}
