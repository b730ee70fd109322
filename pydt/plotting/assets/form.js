// The form: an input for each tested attribute, which predicts their values on every edit.

const EMPTY_FIELD_NOTE = "Leave a field empty for a missing value or an unlisted category.";
const MARKER_RESULT = { value: null, message: "Read as missing." };

/** The label, control and message of one of the model's fields. */
class FormField {
  constructor(field, index) {
    Object.assign(this, field, { index });
    const isClock = field.type === "time" || field.type === "timestamp";
    const unit = isClock && field.notation.zone !== "none" ? "UTC" : field.notation.unit;
    this.control = field.type === "nominal" ? createSelect(field) : createTextInput(field);
    this.control.setAttribute("aria-describedby", `message-${index}`);
    this.message = createElement("small", { id: `message-${index}` });
    const caption = createElement("span", {}, isolateText(field.name), unit ? ` (${unit})` : "");
    const label = createElement("label", {}, caption, this.control);
    this.element = createElement("div", { className: "field" }, label, this.message);
  }

  /** Set `value` and `status` from the control, and show any message about them. */
  readValue() {
    const { value = null, status = "", message = "" } = this.parseControl();
    Object.assign(this, { value, status });
    Object.assign(this.message, { textContent: message, className: status });
    this.control.ariaInvalid = status === "error";
  }

  parseControl() {
    const text = this.control.value;
    if (this.type === "nominal") return { value: text ? Number(text) : null };
    if (this.markerTexts.includes(text.trim())) return MARKER_RESULT;
    try {
      const { value, reading } = parseFieldText(this, text);
      const range = this.texts.join(" to ");
      if (value === null) return { message: this.type in TEMPORAL_FORMATS ? range : "" };
      if (this.markers.some((marker) => marker == value)) return MARKER_RESULT;
      const message = reading ? `Read as ${reading}. ` : "";
      if (value >= this.range[0] && value <= this.range[1]) return { value, message };
      return { value, status: "warning", message: `${message}The training range is ${range}.` };
    } catch (error) {
      if (error instanceof FieldError) return { status: "error", message: error.message };
      throw error;
    }
  }
}

function createSelect({ texts, initial }) {
  const select = createElement("select", {}, new Option("", ""));
  for (const [code, text] of texts.entries()) select.add(new Option(text, code));
  return Object.assign(select, { value: initial });
}

function createTextInput({ type, texts, initial, range, notation }) {
  const format = TEMPORAL_FORMATS[type];
  if (format) {
    const [suffix, offset] = notation.zone === "required" ? ["Z", "+hh:mm"] : ["", ""];
    const value = initial && initial + suffix;
    return createElement("input", { value, placeholder: format + offset });
  }
  return createElement("input", {
    value: initial.replace(".", notation.decimal ?? "."),
    placeholder: texts.join(" to "),
    // A phone's decimal keypad may have no minus sign, and has no percent sign or colon.
    inputMode: range[0] >= 0 && !/[%: ]/.test(texts.join("")) ? "decimal" : "text",
  });
}

/** Fill the form. On each edit, show the prediction and call `onChange` with it or with null. */
function initializeForm(onChange) {
  const form = getElement("row");
  const fields = model.fields.map((field, index) => new FormField(field, index));
  form.append(createElement("p", {}, `${EMPTY_FIELD_NOTE} ${model.missingNote}`));
  for (const index of sortFields()) form.append(fields[index].element);
  form.hidden = false;

  function updatePrediction(hasInitialRow = false) {
    for (const field of fields) field.readValue();
    const listNames = (status) => fields.filter((f) => f.status === status).map((f) => f.name);
    const [invalidName] = listNames("error");
    const row = fields.map(({ value }) => value);
    const hasValues = row.some((value) => value !== null);
    const prediction = invalidName ? null : predictRow(row);
    if (prediction) showPrediction(prediction, hasValues, listNames("warning"));
    else showInvalidField(invalidName);
    const rowPrediction = hasValues || hasInitialRow ? prediction : null;
    for (const { element, index } of fields) {
      element.classList.toggle("tested", rowPrediction?.testedFields.has(index) ?? false);
    }
    document.body.classList.toggle("has-row", Boolean(rowPrediction));
    onChange(rowPrediction);
  }

  form.addEventListener("input", () => updatePrediction());
  form.addEventListener("reset", (event) => {
    event.preventDefault();
    for (const { control } of fields) control.value = "";
    updatePrediction();
  });
  updatePrediction(data.hasInitialRow);
}

/** Return the field indices in the order of any panels, and else by the depth of their tests. */
function sortFields() {
  const indices = new Map(model.fields.map(({ name }, index) => [name, index]));
  const ranked = (data.rankedNames ?? []).flatMap((name) => indices.get(name) ?? []);
  const nodes = model.trees.flat().sort((a, b) => a.depth - b.depth);
  const tested = nodes.flatMap(({ conditions }) => conditions.map(([field]) => field));
  return new Set([...ranked, ...tested, ...model.fields.keys()]);
}
