// The panel that shows the prediction for the form's row.

const [MAX_LISTED_CLASSES, SIGNIFICANT_DIGITS] = [4, 6];
const NOTATIONS = { plain: [1, ""], percentage: [100, "%"], duration: [1, " s"] }; // factor, unit

const predictionPanel = getElement("prediction");

/** Show `prediction`, with a warning about the fields named in `outliers`. */
function showPrediction({ output, leafFractions, isGuarded }, hasValues, outliers) {
  const costRule = model.coefficients.length && "by least cost";
  const heading = [
    hasValues ? "Prediction" : "With every value missing",
    model.medianOrder.length ? "as the median class" : costRule,
    isGuarded && "under a guard",
  ];
  const [label, ...details] = data.classes.length ? renderClasses(output) : renderNumber(output);
  const names = outliers.flatMap((name) => [", ", isolateText(name)]).slice(1);
  const warning = ["Outside the training range: ", ...names];
  predictionPanel.style.minHeight = "";
  predictionPanel.replaceChildren(
    createElement("small", {}, heading.filter(Boolean).join(", ")),
    createElement("strong", {}, label),
    createElement("small", { id: "leaf" }, formatLeaves(leafFractions)),
    ...details,
    outliers.length ? createElement("small", { className: "warning" }, ...warning) : "",
  );
}

function formatLeaves([fractions, ...otherTrees]) {
  if (!fractions || otherTrees.length) return "";
  const [id] = fractions.keys();
  return fractions.size === 1 ? `Leaf #${id}` : `A vote of ${fractions.size} leaves`;
}

/** Replace the prediction with an error. The panel keeps its height, so the form does not move. */
function showInvalidField(name) {
  predictionPanel.style.minHeight = `${predictionPanel.offsetHeight}px`;
  predictionPanel.replaceChildren("The value of ", isolateText(name), " is not valid.");
}

function renderNumber([number]) {
  const [factor, unit] = NOTATIONS[model.notation];
  const rounded = Number((factor * number).toPrecision(SIGNIFICANT_DIGITS));
  const value = createElement("data", { value: number }, rounded + unit);
  return [value, rounded === number ? "" : createElement("small", {}, `Unrounded: ${number}`)];
}

/** Return the label and a bar for each class. Those after the most probable are collapsed. */
function renderClasses(output) {
  const classIndex = decideClass(output);
  const others = [...output.keys()].filter((index) => index !== classIndex);
  const bars = [classIndex, ...others.sort((a, b) => output[b] - output[a])].map((index) => {
    const { label, color } = data.classes[index];
    const style = `--color: ${color}; --percent: ${100 * output[index]}%`;
    const value = createElement("data", { value: output[index] }, formatProbability(output[index]));
    return createElement("span", { className: "probability", style }, isolateText(label), value);
  });
  if (bars.length > MAX_LISTED_CLASSES) {
    const collapsed = bars.splice(MAX_LISTED_CLASSES - 1);
    const summary = createElement("summary", {}, `and ${collapsed.length} more`);
    const open = predictionPanel.querySelector("details")?.open;
    bars.push(createElement("details", { open }, summary, ...collapsed));
  }
  return [isolateText(data.classes[classIndex].label), ...bars];
}

/** Format `probability` as probability_text/2 does for a leaf. */
function formatProbability(probability) {
  if (probability > 0 && probability < 0.001) return "<0.1%";
  const isAlmostFull = probability > 0.999 && probability < data.constants.FULL_FRACTION;
  return isAlmostFull ? ">99.9%" : `${(100 * probability).toFixed(1)}%`;
}
