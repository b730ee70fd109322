// The page of an ensemble. A scorecard's rows are the leaves of its trees, so they are highlighted.

function highlightRows(prediction) {
  for (const row of document.querySelectorAll(".row")) {
    const fractions = prediction?.leafFractions[row.dataset.tree - 1];
    row.classList.toggle("highlighted", fractions?.has(Number(row.dataset.leaf)) ?? false);
  }
}

if (model) initializeForm(highlightRows);
