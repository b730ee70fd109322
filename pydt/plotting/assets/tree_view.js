// The actions on the tree, which keep the current view and the path below it up to date.

const MIN_LEGIBLE_SCALE = 0.75; // the smallest text of a diagram is then 8 pixels high

const container = getElement("viewport");
const tree = new Tree(data.nodes);
const diagram = new Diagram(tree, container.querySelector("svg"));
const [viewport, outline] = [new Viewport(container, diagram), new Outline(container, tree)];
const pathHint = getElement("details").textContent;
let view;

/** Show `newView`: the diagram's viewport or the outline. */
function showView(newView) {
  view = newView;
  const name = view === outline ? "outline" : "diagram";
  document.body.dataset.view = name;
  for (const button of getElement("views").children) button.ariaPressed = button.value === name;
  container.replaceChildren(view.content);
  view.updateLayout();
}

/** Show `newView` at a legible size, scrolled to the selected node or else to the root. */
function switchView(newView) {
  showView(newView);
  const { root, selected } = tree;
  if (view === viewport) viewport.showRoot(Math.max(MIN_LEGIBLE_SCALE, viewport.getFitScale()));
  view.scrollToNode(selected ?? root);
}

/** Select `node`, unfold its ancestors, show its path and scroll to it. Null selects nothing. */
function selectNode(node) {
  if (node && !node.isVisible) {
    const ancestors = new Set(getPath(node.parent));
    const anchor = [...ancestors].findLast((ancestor) => ancestor.isVisible);
    tree.setUnfolded((split) => split.isUnfolded || ancestors.has(split));
    view.updateLayout(anchor);
  }
  tree.selected = node;
  view.updateStyles();
  showPath(node); // before scrolling, since its height sets that of the view
  if (!node) return container.removeAttribute("aria-activedescendant");
  view.scrollToNode(node);
  container.setAttribute("aria-activedescendant", `node-${node.index}`);
}

function showPath(node) {
  const panel = getElement("details");
  if (!node) return panel.replaceChildren(pathHint);
  const steps = getPath(node).slice(1).map(({ condition }) => `${condition} \u203a `);
  const end = createElement("b", {}, node.idText && `${node.idText} `, isolateText(node.title));
  const fraction = formatPartialFraction(node.fraction);
  const vote = fraction && `. It takes ${fraction} of the row, since a value is missing.`;
  panel.replaceChildren(steps.join(""), end, ` (${node.details || "no rows"})${vote}`);
  panel.scrollTop = panel.scrollHeight;
}

function toggleFold(node) {
  if (!tree.setUnfolded((split) => split.isUnfolded !== (split === node))) return;
  view.updateLayout(node);
  if (node.isUnfolded) view.scrollToNode(node.children[0]);
}

function setAllUnfolded(isUnfolded) {
  tree.setUnfolded((split) => isUnfolded || split === tree.root);
  tree.autoUnfolded.clear();
  view.updateLayout(tree.root);
  tree.selected ? selectNode(tree.selected) : view.scrollToNode(tree.root);
}

/** Highlight and unfold the paths of `prediction`, and select its leaf. Null clears them. */
function highlightPrediction(prediction) {
  const fractions = prediction?.leafFractions[(data.treeNumber ?? 1) - 1] ?? new Map();
  if (tree.highlightRow(fractions)) view.updateLayout(tree.root);
  selectNode(tree.findMainTerminal());
}
