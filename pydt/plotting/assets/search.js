// Searching the conditions, the predictions and the leaf ids of the tree.

const LEAF_ID_QUERY = /^#(\d+)$/;
let matches = [];

/** Remove the differences of case, spacing and operators between the page and the command line. */
function normalizeSearchText(text) {
  const compact = text.normalize("NFKC").toLowerCase().replace(/[\s\p{Cf}|]/gu, "");
  return compact.replace(/<=|=</g, "\u2264").replaceAll(">=", "\u2265").replaceAll("==", "=");
}

/** Return the CSS class of the part of `node` that matches `query`, or "". */
function matchNode(node, query) {
  const [, leafId] = LEAF_ID_QUERY.exec(query) ?? [];
  if (leafId) return node.leafIds.includes(Number(leafId)) ? "match-leaf" : "";
  node.searchTexts ??= [node.title, node.condition, ...(node.aliases ?? [])].map(
    normalizeSearchText,
  );
  const [title, ...conditions] = node.searchTexts;
  if (conditions.some((condition) => condition.includes(query))) return "match-condition";
  return !node.isSplit && title.includes(query) ? "match-leaf" : "";
}

function searchNodes(text) {
  const query = normalizeSearchText(text);
  for (const node of tree.nodes) node.matchClass = query && matchNode(node, query);
  matches = tree.nodes.filter((node) => node.matchClass);
  getElement("match-count").value = query && "no match";
  view.updateStyles();
  selectMatch(Math.max(0, matches.findIndex((node) => node.isVisible)));
}

function selectMatch(index) {
  if (!matches.length) return;
  selectNode(matches.at(index % matches.length));
  getElement("match-count").value = `${matches.indexOf(tree.selected) + 1} of ${matches.length}`;
}

getElement("search").addEventListener("input", ({ target }) => searchNodes(target.value));
getElement("search").addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.isComposing) return;
  selectMatch(matches.indexOf(tree.selected) + (event.shiftKey ? -1 : 1));
});
