// The diagram view, with zooming and panning. The browser scrolls, so touch, wheels and scroll bars
// work natively. Only the part of a large tree near the viewport is rendered.

const MAX_FULLY_RENDERED_NODES = 400;
const [OVERVIEW_SCALE, MAX_FIT_SCALE, MAX_SCALE] = [0.2, 1.25, 3]; // no text is legible at 0.2
const [MIN_OVERSCAN, EXTRA_OVERSCAN] = [300, 400]; // rendered beyond the viewport, in pixels
const [MAX_WHEEL_DELTA, WHEEL_ZOOM_DIVISOR, FIT_MARGIN] = [30, 150, 4];

class Viewport {
  scale = 1;
  renderedArea = null; // in tree coordinates

  constructor(element, diagram) {
    Object.assign(this, { element, diagram, content: diagram.svg });
    element.addEventListener("wheel", (event) => this.handleWheel(event), { passive: false });
    element.addEventListener("pointerdown", () => (this.dragDistance = 0));
    element.addEventListener("pointermove", (event) => this.handleDrag(event));
    element.addEventListener("scroll", () => this.renderIfStale());
    new ResizeObserver(() => this.renderIfStale()).observe(element);
  }

  handleWheel(event) {
    if (!this.content.isConnected || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    const delta = Math.max(-MAX_WHEEL_DELTA, Math.min(MAX_WHEEL_DELTA, event.deltaY));
    this.zoomTo(this.scale * Math.exp(-delta / WHEEL_ZOOM_DIVISOR), event);
  }

  handleDrag({ pointerType, buttons, movementX, movementY }) {
    if (!this.content.isConnected || pointerType !== "mouse" || buttons !== 1) return;
    this.dragDistance += Math.abs(movementX) + Math.abs(movementY);
    this.element.scrollBy(-movementX, -movementY);
  }

  /** Apply a change of folding. The node `anchor` keeps its screen position if scrolling allows. */
  updateLayout(anchor) {
    const screenPoint = anchor?.isVisible && this.toScreenPoint(anchor);
    this.diagram.computeLayout();
    this.renderedArea = null;
    this.resizeAndAlign(anchor, screenPoint);
  }

  updateStyles() {
    this.diagram.updateStyles();
  }

  /** Render the tree again if the viewport has left `renderedArea`. */
  renderIfStale() {
    if (!this.content.isConnected) return;
    const { left, top, width, height } = this.element.getBoundingClientRect();
    const [{ x, y }, { scale, renderedArea: area }] = [this.toTreePoint({ x: left, y: top }), this];
    const expandBy = (margin) =>
      new DOMRect(x - margin, y - margin, width / scale + 2 * margin, height / scale + 2 * margin);
    const required = expandBy(MIN_OVERSCAN);
    const isLarge = this.diagram.tree.visible.length > MAX_FULLY_RENDERED_NODES;
    const isOverview = isLarge && scale < OVERVIEW_SCALE;
    const isCovered =
      area?.left <= required.left && area.right >= required.right &&
      area.top <= required.top && area.bottom >= required.bottom;
    if (isCovered && isOverview === this.isOverview) return;
    this.isOverview = isOverview;
    this.renderedArea = expandBy(isLarge ? MIN_OVERSCAN + EXTRA_OVERSCAN / scale : 1e9);
    this.diagram.renderArea(this.renderedArea, isOverview);
  }

  /** Set the scale, with the root at the middle of the left side. */
  showRoot(scale) {
    this.zoomAboutNode(scale);
    this.element.scrollTo(0, this.diagram.tree.root.y * scale - this.element.clientHeight / 2);
  }

  /** Set the scale and keep `node` in view. If it is not in view, the center stays fixed. */
  zoomAboutNode(scale, node) {
    const { left, top, right, bottom } = this.element.getBoundingClientRect();
    const center = node && { x: node.x + node.shape.width / 2, y: node.y };
    const { x, y } = center ? this.toScreenPoint(center) : {};
    const isInView = x >= left && x <= right && y >= top && y <= bottom;
    this.zoomTo(scale, isInView ? { x, y } : { x: (left + right) / 2, y: (top + bottom) / 2 });
    if (isInView) this.scrollToNode(node);
  }

  /** Set the scale about `screenPoint`. */
  zoomTo(scale, screenPoint) {
    const minScale = Math.min(OVERVIEW_SCALE, this.getFitScale());
    this.scale = Math.max(minScale, Math.min(MAX_SCALE, scale));
    this.resizeAndAlign(this.toTreePoint(screenPoint), screenPoint);
  }

  /** Return the scale at which the whole tree is in the viewport. */
  getFitScale() {
    const widthRatio = (this.element.offsetWidth - FIT_MARGIN) / this.diagram.width;
    const heightRatio = (this.element.offsetHeight - FIT_MARGIN) / this.diagram.height;
    return Math.min(MAX_FIT_SCALE, widthRatio, heightRatio);
  }

  /** Scroll the viewport, never the page, by the minimum that shows `node` and its edge label. */
  scrollToNode(node) {
    const { x, y, shape: { width, height } } = node;
    const start = this.toScreenPoint({ x: getLabelX(node), y: y - height / 2 });
    const end = this.toScreenPoint({ x: x + width + FRACTION_WIDTH / 2, y: y + height / 2 });
    const { left, top } = this.element.getBoundingClientRect();
    this.element.scrollBy(
      computeScrollDelta(start.x - left, end.x - left, this.element.clientWidth),
      computeScrollDelta(start.y - top, end.y - top, this.element.clientHeight),
    );
    this.renderIfStale();
  }

  /** Size the SVG element for `scale`, and scroll `treePoint` to `screenPoint` if that is given. */
  resizeAndAlign(treePoint, screenPoint) {
    this.content.style.width = `${this.diagram.width * this.scale}px`;
    this.content.style.height = `${this.diagram.height * this.scale}px`;
    if (screenPoint) {
      const { x, y } = this.toScreenPoint(treePoint);
      this.element.scrollBy(x - screenPoint.x, y - screenPoint.y);
    }
    this.renderIfStale();
  }

  toScreenPoint({ x, y }) {
    return new DOMPoint(x, y).matrixTransform(this.content.getScreenCTM());
  }

  toTreePoint({ x, y }) {
    return new DOMPoint(x, y).matrixTransform(this.content.getScreenCTM().inverse());
  }
}
