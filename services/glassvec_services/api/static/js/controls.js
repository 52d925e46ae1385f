// Controls that several views use.

import { h } from "./dom.js";

/** Radio buttons in a row. `options` is a list of value and label. */
export function choice(legend, options, onchange) {
  const inputs = options.map(([value]) =>
    h("input", { type: "radio", name: legend, value, class: "unseen", onchange: () => onchange(value) }),
  );
  const element = h(
    "fieldset",
    { class: "choice" },
    h("legend", { class: "unseen" }, legend),
    options.map(([, label], at) => h("label", {}, inputs[at], label)),
  );
  const set = (value) => ((inputs.find((input) => input.value === value) ?? inputs[0]).checked = true);
  return { element, set };
}

export const heading = (title, lead, ...tools) =>
  h(
    "div",
    { class: "heading" },
    h("div", {}, h("h1", { tabindex: -1 }, title), h("p", { class: "lead" }, lead)),
    tools.length > 0 && h("div", { class: "tools" }, tools),
  );

/** A listener for a form that the page handles itself. */
export const submitted = (act) => (event) => {
  event.preventDefault();
  act();
};

/** A list of label, value and perhaps a remark. */
export const figures = (rows) =>
  h(
    "dl",
    { class: "figures" },
    rows.map(([label, value, remark]) =>
      h(
        "div",
        {},
        h("dt", {}, label),
        h("dd", { class: "value" }, value),
        remark && h("dd", { class: "remark" }, remark),
      ),
    ),
  );
