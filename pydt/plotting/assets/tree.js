// The state of the tree that both views show: its folding, selection and highlighted row. Nodes are
// in preorder, so loops replace recursion and the depth is unlimited.

const { FULL_FRACTION, MIN_UNFOLDED_FRACTION } = data.constants;

/** Return the nodes from the root down to `node`. */
function getPath(node) {
  const path = [];
  for (let ancestor = node; ancestor; ancestor = ancestor.parent) path.push(ancestor);
  return path.reverse();
}

class Tree {
  selected = null;
  autoUnfolded = new Set(); // splits unfolded for the form's row, until it leaves them

  constructor(nodes) {
    Object.assign(this, { nodes, root: nodes[0] });
    const lastAtDepth = [];
    for (const [index, node] of nodes.entries()) {
      const parent = lastAtDepth[node.depth - 1];
      Object.assign(node, { index, parent, isSplit: !node.leafIds.length, children: [] });
      parent?.children.push(node);
      lastAtDepth[node.depth] = node;
    }
    this.updateVisible();
  }

  /** List the nodes that have no folded ancestor. A hidden selection moves up to one of them. */
  updateVisible() {
    for (const node of this.nodes) {
      node.isVisible = !node.parent || (node.parent.isVisible && node.parent.isUnfolded);
    }
    this.visible = this.nodes.filter((node) => node.isVisible);
    this.selected &&= getPath(this.selected).findLast((node) => node.isVisible);
  }

  /** Unfold exactly the splits that satisfy `isUnfolded`, and return whether any changed. */
  setUnfolded(isUnfolded) {
    const changed = this.nodes.filter((n) => n.isSplit && n.isUnfolded !== isUnfolded(n));
    for (const node of changed) {
      node.isUnfolded = !node.isUnfolded;
      this.autoUnfolded.delete(node);
    }
    if (changed.length) this.updateVisible();
    return changed.length > 0;
  }

  /** Highlight the row that reaches each leaf id of `fractions`; return whether folding changed. */
  highlightRow(fractions) {
    for (const node of this.nodes.toReversed()) {
      const parts = node.leafIds.map((id) => fractions.get(id) ?? 0);
      node.fraction = sumNumbers([...parts, ...node.children.map((child) => child.fraction)]);
    }
    const isOnPath = (node) => node.fraction >= MIN_UNFOLDED_FRACTION;
    const opened = this.nodes.filter((node) => node.isSplit && isOnPath(node) && !node.isUnfolded);
    const hasChanged = this.setUnfolded(
      (node) => isOnPath(node) || (node.isUnfolded && !this.autoUnfolded.has(node)),
    );
    for (const node of opened) this.autoUnfolded.add(node);
    return hasChanged;
  }

  /** Return the leaf or folded subtree that the largest fraction of the row reaches, if any. */
  findMainTerminal() {
    const reached = this.visible.filter((node) => node.fraction && !node.isUnfolded);
    return reached.sort((a, b) => b.fraction - a.fraction)[0];
  }

  getHighlightClass(node) {
    if (!this.root.fraction) return "";
    return node.fraction ? "highlighted" : "dimmed";
  }

  /** Make `element` the tree item of `node`, for clicks and screen readers. */
  bindElement(node, element) {
    const { index, depth, condition, title, idText, details, isSplit, isUnfolded } = node;
    const name = [condition, title].filter(Boolean).join(": ");
    node.element = Object.assign(element, {
      id: `node-${index}`,
      role: "treeitem",
      ariaLevel: depth + 1,
      ariaExpanded: isSplit ? isUnfolded : null,
      ariaLabel: [name, idText, details].filter(Boolean).join("; "),
    });
    element.dataset.index = index;
  }

  /** Mark the element of `node` as highlighted, matching or selected. */
  updateElement(node) {
    const states = [this.getHighlightClass(node), node.matchClass];
    if (node === this.selected) states.push("selected");
    node.element.setAttribute("class", ["node", ...states].filter(Boolean).join(" "));
    const fractionText = node.isUnfolded ? "" : formatPartialFraction(node.fraction);
    node.element.lastChild.textContent = fractionText;
  }
}

/** Format `fraction` as a percentage, or as "" if it is none or all of the row. */
function formatPartialFraction(fraction) {
  if (!fraction || fraction >= FULL_FRACTION) return "";
  if (fraction < 0.005) return "<1%";
  return fraction >= 0.995 ? ">99%" : `${Math.round(100 * fraction)}%`;
}
