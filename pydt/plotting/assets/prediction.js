// The prediction for one row, as pl/model/predict.pl computes it. pl/text/diagram_form.pl supplies
// every branch fraction and leaf output, so only comparisons, products and sums remain.

const model = data.form && decodeModel(data.form);

function decodeModel([fieldLists, nodeLists, combiner, guards, decisionRule, ...texts]) {
  const fields = fieldLists.map(([name, type, texts, initial, ordered]) => {
    const [range, markers] = ordered.slice(0, 2).map((entries) => entries.map(decodeNumber));
    const notation = Object.fromEntries(ordered[2] ?? []);
    return { name, type, texts, initial, range, markers, notation, markerTexts: ordered[3] };
  });
  const [missingNote, notation] = texts;
  const [coefficients, tieTolerance, medianOrder] = decisionRule;
  const rule = { coefficients, tieTolerance, medianOrder };
  const trees = nodeLists.map(decodeTree);
  return { fields, trees, combiner, guards, ...rule, missingNote, notation };
}

function decodeTree(nodeList) {
  let leafCount = 0;
  return nodeList.map(([depth, field, conditions, missingFraction, output]) => {
    const leafId = output.length ? ++leafCount : 0;
    return { depth, field, conditions, missingFraction, output, leafId };
  });
}

/** Yield each leaf of `nodes` that `row` reaches, with its fraction. Adds to `testedFields`. */
function* routeRow(nodes, row, testedFields) {
  const path = [{ fraction: 1 }]; // the state of a node's parent is at the node's depth
  for (const node of nodes) {
    const parent = path[node.depth];
    let fraction = 0;
    if (parent.fraction && !parent.isRouted) {
      for (const [field] of node.conditions) testedFields.add(field);
      if (row[node.field] === null) fraction = parent.fraction * node.missingFraction;
      else if (node.conditions.every((condition) => isSatisfied(row, condition))) {
        [fraction, parent.isRouted] = [parent.fraction, true];
      }
    }
    path[node.depth + 1] = { fraction };
    if (fraction && node.leafId) yield [node, fraction];
  }
}

/** Return the output for `row`, and for each tree a map from leaf ids to the row's fractions. */
function predictRow(row) {
  const { trees, guards, combiner: [intercepts] } = model;
  const [sums, testedFields] = [[...intercepts], new Set()];
  const leafFractions = trees.map((nodes) => {
    const fractions = new Map();
    for (const [{ leafId, output }, fraction] of routeRow(nodes, row, testedFields)) {
      const isLinear = output[0] === "linear";
      if (isLinear) for (const [, [field]] of output[2]) testedFields.add(field);
      const values = isLinear ? [evaluateLinear(row, output)] : output;
      values.forEach((value, index) => (sums[index] += fraction * value));
      fractions.set(leafId, fraction);
    }
    return fractions;
  });
  const applying = guards.filter(([conditions]) => conditions.every((c) => isSatisfied(row, c)));
  for (const [field] of applying.flatMap(([conditions]) => conditions)) testedFields.add(field);
  const effects = applying.flatMap(([, effect]) => effect);
  const output = effects.length ? linkGuardedSums(sums, effects) : linkSums(sums);
  return { output, leafFractions, testedFields, isGuarded: effects.length > 0 };
}

function linkSums(sums) {
  const [, divisor, link] = model.combiner;
  return LINKS[link](sums.map((sum) => sum / divisor));
}

/** As link_sums/4, under the guards' `effects`: bounds, or the indices of forbidden classes. */
function linkGuardedSums(sums, effects) {
  const { medianOrder, combiner: [, , link] } = model;
  const clamp = (number, [side, bound]) => (side === "min" ? Math.max : Math.min)(number, bound);
  if (!data.classes.length) return [effects.reduce(clamp, linkSums(sums)[0])];
  const isAllowed = (index) => !effects.includes(index);
  if (link === "logistic") return [0, 1].map((index) => Number(isAllowed(index)));
  if (link === "softmax") return linkSums(sums.map((sum, i) => (isAllowed(i) ? sum : -Infinity)));
  if (medianOrder.length) {
    const transferred = sums.map(() => 0);
    medianOrder.forEach((index, rank) => {
      const nearest = medianOrder.slice(rank).find(isAllowed) ?? medianOrder.findLast(isAllowed);
      transferred[nearest] += sums[index];
    });
    return linkSums(transferred);
  }
  const masked = sums.map((sum, index) => (isAllowed(index) ? sum : 0));
  return normalize(sumNumbers(masked) > 0 ? masked : sums.map((_, i) => Number(isAllowed(i))));
}

const sumNumbers = (numbers) => numbers.reduce((sum, number) => sum + number);

function normalize(weights) {
  const total = sumNumbers(weights);
  return weights.map((weight) => weight / total);
}

function isSatisfied(row, [field, relation, operands, holdsIfMissing]) {
  if (row[field] === null) return Boolean(holdsIfMissing);
  if (relation === "is_missing" || relation === "not_missing") return relation === "not_missing";
  if (relation === "among") return operands.includes(row[field]);
  const isAtMost = row[field] <= decodeNumber(operands[0]);
  return isAtMost === (relation === "at_most");
}

/** Return the value of a linear leaf, as evaluate_linear/3 does. */
function evaluateLinear(row, [, intercept, terms, range]) {
  const clamp = (number, [min, max]) => Math.min(Math.max(Number(number), min), max);
  const addTerm = (sum, [coefficient, condition, limits, fill]) => {
    if (!limits) return isSatisfied(row, condition) ? sum + coefficient : sum;
    const value = row[condition[0]];
    return sum + coefficient * (value === null ? fill : clamp(value, limits));
  };
  return clamp(terms.reduce(addTerm, intercept), range);
}

// The links of pl/model/combiner.pl.
const LINKS = {
  identity: (scores) => scores,
  logistic: ([score]) => LINKS.softmax([0, score]),
  softmax(scores) {
    const max = Math.max(...scores);
    return normalize(scores.map((score) => Math.exp(score - max)));
  },
};

/** Return the index of the class with the highest score, as apply_decision_rule/4 does. */
function decideClass(output) {
  const { coefficients, tieTolerance } = model;
  const sumTerms = (terms) => terms.reduce((sum, [i, factor]) => sum + factor * output[i], 0);
  const scores = coefficients.length ? coefficients.map(sumTerms) : output;
  return scores.reduce((best, score, i) => (score - scores[best] > tieTolerance ? i : best), 0);
}
