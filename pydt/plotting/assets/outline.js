// The outline view: a line of wrapping text for each visible node, legible at any width. Of a large
// tree, only a window of consecutive lines is rendered, which moves as the user scrolls.

const MAX_RENDERED_LINES = 400;
const WINDOW_MARGIN = 300; // the window moves when its end is this many pixels from the view

class Outline {
  content = createElement("div", { id: "outline", role: "presentation" });
  rendered = [];
  maxLineCount = MAX_RENDERED_LINES;

  constructor(container, tree) {
    Object.assign(this, { container, tree });
    container.addEventListener("scroll", () => this.content.isConnected && this.moveWindow());
  }

  /** Render the lines around `anchor`, which keeps its screen position if it has one. */
  updateLayout(anchor = this.tree.root) {
    const { visible } = this.tree;
    const getTop = () => anchor.element.getBoundingClientRect().top;
    const oldTop = this.content.contains(anchor.element ?? null) ? getTop() : null;
    const centeredStart = visible.indexOf(anchor) - this.maxLineCount / 2;
    const start = Math.max(0, Math.min(centeredStart, visible.length - this.maxLineCount));
    this.rendered = visible.slice(start, start + this.maxLineCount);
    const lines = document.createDocumentFragment();
    for (const node of this.rendered) {
      this.tree.bindElement(node, lines.appendChild(renderLine(node)));
    }
    const maxDepth = visible.reduce((max, { depth }) => Math.max(max, depth), 1);
    this.content.style.setProperty("--max-depth", maxDepth);
    this.content.replaceChildren(lines);
    this.updateStyles();
    if (oldTop !== null) this.container.scrollBy(0, getTop() - oldTop);
  }

  moveWindow() {
    const { scrollTop, scrollHeight, clientHeight } = this.container;
    const index = scrollTop < WINDOW_MARGIN ? 0 : -1;
    const isNearEnd = !index || scrollHeight - scrollTop - clientHeight < WINDOW_MARGIN;
    const edge = this.rendered.at(index);
    if (isNearEnd && edge !== this.tree.visible.at(index)) this.updateLayout(edge);
  }

  updateStyles() {
    for (const node of this.rendered) this.tree.updateElement(node);
  }

  /** Scroll the container, never the page, by the minimum that shows `node`. */
  scrollToNode(node) {
    if (!this.rendered.includes(node)) this.updateLayout(node);
    const { top, bottom } = node.element.getBoundingClientRect();
    const { container } = this;
    const start = container.getBoundingClientRect().top;
    container.scrollBy(0, computeScrollDelta(top - start, bottom - start, container.clientHeight));
  }
}

function renderLine({ depth, condition, title, idText, notes, color, share, isSplit, isUnfolded }) {
  const label = createSpan("label", createElement("i"), createElement("b", {}, isolateText(title)));
  const result = isSplit ? [] : [createSpan("muted", idText), label];
  return createElement(
    "div",
    { style: `--depth: ${depth}; --color: ${color}; --percent: ${100 * share}%` },
    createSpan("condition", condition || "All rows"),
    isUnfolded ? "" : createSpan("result", ...result, createSpan("muted", notes)),
    createElement("span", { className: "share", title: "Share of the training rows" }),
    createSpan("fraction"),
  );
}
