// DOM helpers. Text from the model is only ever set as text, never parsed as HTML.

const SCROLL_MARGIN = 24; // in pixels

const getElement = (id) => document.getElementById(id);

function createElement(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

const createSpan = (className, ...children) => createElement("span", { className }, ...children);

/** Isolate `text`, so that right-to-left letters in it cannot reorder the text around it. */
const isolateText = (text) => createElement("bdi", {}, text);

/** Return the least scrolling that shows `min` to `max`, or else `max`, in a view of `size`. */
function computeScrollDelta(min, max, size) {
  return Math.max(max + SCROLL_MARGIN - size, Math.min(0, min - SCROLL_MARGIN));
}

document.addEventListener("submit", (event) => event.preventDefault());
