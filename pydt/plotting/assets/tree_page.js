// A tree's page: the event handlers for the pointer and the keyboard, and the initial view.

const ZOOM_FACTOR = 1.25;
const MAX_CLICK_DISTANCE = 4; // in pixels; a longer movement is a drag

const getNeighbor = (node, step) => tree.visible[tree.visible.indexOf(node) + step];

function zoomDiagram(scale) {
  if (view === viewport) viewport.zoomAboutNode(scale, tree.selected);
}

// The keys of WAI-ARIA's tree pattern. A handler may return the node to select.
const TREE_KEYS = {
  ArrowDown: (node) => getNeighbor(node, 1),
  ArrowUp: (node) => getNeighbor(node, -1),
  ArrowRight: (node) => (node.isUnfolded ? getNeighbor(node, 1) : toggleFold(node)),
  ArrowLeft: (node) => (node.isUnfolded ? toggleFold(node) : node.parent),
  Home: () => tree.root,
  End: () => tree.visible.at(-1),
  Enter: toggleFold,
  " ": toggleFold,
};
// By the id of the button for each.
const COMMANDS = {
  "show-diagram": () => switchView(viewport),
  "show-outline": () => switchView(outline),
  fold: () => setAllUnfolded(false),
  unfold: () => setAllUnfolded(true),
  in: () => zoomDiagram(viewport.scale * ZOOM_FACTOR),
  out: () => zoomDiagram(viewport.scale / ZOOM_FACTOR),
  fit: () => zoomDiagram(viewport.getFitScale()),
  "actual-size": () => zoomDiagram(1),
};
const SHORTCUTS = {
  "+": COMMANDS.in,
  "=": COMMANDS.in,
  "-": COMMANDS.out,
  0: COMMANDS.fit,
  1: COMMANDS["actual-size"],
  v: () => switchView(view === outline ? viewport : outline),
  "/": () => getElement("search").select(),
};

for (const id in COMMANDS) getElement(id).addEventListener("click", COMMANDS[id]);
document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || target.matches("input, select")) return;
  if (target === container && key in TREE_KEYS) {
    const node = tree.selected ?? tree.root;
    selectNode(TREE_KEYS[key](node) ?? node);
  } else if (key in SHORTCUTS) SHORTCUTS[key]();
  else return;
  event.preventDefault();
});

container.addEventListener("focus", () => {
  if (container.matches(":focus-visible")) selectNode(tree.selected ?? tree.root);
});
container.addEventListener("click", ({ target }) => {
  const node = tree.nodes[target.closest(".node")?.dataset.index];
  if (!node || viewport.dragDistance > MAX_CLICK_DISTANCE) return;
  toggleFold(node);
  selectNode(node);
});

showView(viewport);
if (model) initializeForm(highlightPrediction);
else selectNode(tree.findMainTerminal());
switchView(viewport.getFitScale() >= MIN_LEGIBLE_SCALE ? viewport : outline);
