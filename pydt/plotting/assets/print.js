// Printing the whole tree: as a diagram if that is legible on one sheet, or else as an outline.

const [PRINT_WIDTH, PRINT_HEIGHT] = [700, 760]; // in pixels, of A4 or Letter less header and notes
const MIN_PRINT_SCALE = 0.65; // the smallest text is then over 5 points high
let screenState = null;

addEventListener("beforeprint", () => {
  const unfolded = new Set(tree.nodes.filter((node) => node.isUnfolded));
  const autoUnfolded = new Set(tree.autoUnfolded);
  screenState ??= { view, unfolded, autoUnfolded };
  outline.maxLineCount = tree.nodes.length;
  tree.setUnfolded(() => true);
  diagram.computeLayout();
  const scale = Math.min(1, PRINT_WIDTH / diagram.width, PRINT_HEIGHT / diagram.height);
  container.style.setProperty("--print-width", `${scale * diagram.width}px`);
  showView(scale >= MIN_PRINT_SCALE ? viewport : outline);
});

addEventListener("afterprint", () => {
  if (!screenState) return;
  tree.setUnfolded((split) => screenState.unfolded.has(split));
  tree.autoUnfolded = screenState.autoUnfolded;
  outline.maxLineCount = MAX_RENDERED_LINES;
  showView(screenState.view);
  view.scrollToNode(tree.selected ?? tree.root);
  screenState = null;
});
