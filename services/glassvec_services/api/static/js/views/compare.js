// Two articles, and the dimensions that they share.

import { go, note } from "../address.js";
import { get, post } from "../api.js";
import { choice, figures, heading, submitted } from "../controls.js";
import { h } from "../dom.js";
import { list, number } from "../format.js";
import { empty, region } from "../region.js";
import { stage } from "./compare-stage.js";

const KINDS = [
  ["implicit", "Implicit vector"],
  ["search", "Search vector"],
];

export function compareView() {
  const fields = ["first", "second"].map((side) =>
    h("textarea", {
      class: side,
      rows: 1,
      required: true,
      spellcheck: "false",
      "aria-label": `The ${side} article: a PMID or a text`,
      placeholder: "A PMID, or paste any text",
      onkeydown: submitOnEnter,
    }),
  );
  const kinds = choice("Vector", KINDS, (kind) => go("compare", { ...shown, kind, dimension: null }));
  const result = region("Comparing…");
  const compare = () => go("compare", { a: fields[0].value.trim(), b: fields[1].value.trim(), kind: shown.kind });
  const element = h(
    "div",
    { class: "compare" },
    heading(
      "What do two articles share?",
      "Every dimension is a term. Choose one to see the words that produced it.",
      kinds.element,
      h("button", { type: "button", onclick: anotherExample }, "Another example"),
    ),
    h(
      "form",
      { class: "pair-form", onsubmit: submitted(compare) },
      fields,
      h("button", { class: "primary" }, "Compare"),
    ),
    result.element,
  );
  let shown = {},
    example = 0;

  function anotherExample() {
    example += 1;
    go("compare", { kind: shown.kind });
  }

  function display(params) {
    shown = params;
    [fields[0].value, fields[1].value] = [params.a ?? "", params.b ?? ""];
    kinds.set(params.kind);
  }

  function show(params, signal) {
    display(params);
    result.load(signal, async () => {
      if (!params.a && !params.b) {
        const { pairs } = await get("examples", {}, signal);
        const [a, b] = pairs[example % pairs.length] ?? [];
        display({ ...params, a: a && String(a), b: b && String(b) });
        note("compare", shown);
      }
      const { a, b, dimension } = shown;
      if (!a || !b)
        return empty("Give two articles above: each as a PMID, or as a text whose first line is its title.");
      const kind = shown.kind === "search" ? "search" : "implicit";
      const [found, ...highlights] = await Promise.all([
        post("compare", { a, b, partial: true }, signal),
        ...[a, b].map((text) => post("highlight", { text, kind }, signal)),
      ]);
      const onchoose = (term) => note("compare", { ...shown, dimension: term });
      return [stage(found, highlights, kind, dimension, onchoose, signal), metrics(found)];
    });
  }

  return { element, show, title: "Compare" };
}

/** Enter in a PMID compares. In a text it starts a new line, and Ctrl+Enter compares. */
function submitOnEnter(event) {
  if (
    event.key === "Enter" &&
    (event.ctrlKey || event.metaKey || /^\s*(PMID:?\s*)?\d+\s*$/i.test(event.target.value))
  ) {
    event.preventDefault();
    event.target.form.requestSubmit();
  }
}

function metrics(found) {
  const some = (terms) => list(terms.length > 4 ? [...terms.slice(0, 3), `${terms.length - 3} more`] : terms);
  const string = found.common_string.trim();
  const rows = [
    ["Search score", found.search, 2, "From 0 to 1"],
    ["Implicit cosine", found.implicit_cosine, 2, "From 0 to 1"],
    ["Implicit, shared", found.implicit_shared, 0, "Dimensions in common"],
    ["Implicit, weighted", found.implicit_weighted, 0, "Phrases count more"],
    ["Paragraph vectors", found.pvtopic, 2, "Their cosine"],
    ["Title words", found.shared_title_words, 0, some(found.title_words)],
    ["Rare terms", found.shared_rare_terms, 0, some(found.rare_terms)],
    [
      "Longest match",
      found.longest_common_string,
      0,
      string && `“${string.slice(0, 60)}${string.length > 60 ? "…" : ""}”`,
    ],
  ].filter(([, value]) => value != null);
  return h(
    "section",
    { class: "metrics", "aria-label": "Every metric" },
    figures(rows.map(([label, value, digits, remark]) => [label, number(value, digits), remark || "None in common"])),
  );
}
