// A term's nearest terms, by each metric side by side.

import { go, link, note } from "../address.js";
import { get } from "../api.js";
import { choice, heading } from "../controls.js";
import { h } from "../dom.js";
import { count, list, number } from "../format.js";
import { empty, region } from "../region.js";
import { searchBox } from "../search-box.js";

const METRICS = {
  direct: ["Direct", "Odds ratio of co-occurring", 1],
  shared: ["Shared", "Dimensions in common", 0],
  weighted: ["Weighted", "The same, by their strength", 0],
  cosine: ["Cosine", "Of the two term vectors", 3],
  network: ["Network", "Of their wider surroundings", 3],
};
const LENGTHS = ["20", "100", "300"];

export function termsView() {
  const change = (changed) => go("terms", { ...shown, ...changed });
  const box = searchBox(
    "term-completions",
    (q) => change({ q }),
    () => ({ basic: shown.model === "basic" }),
  );
  const models = choice(
    "Model",
    [
      ["full", "With phrases"],
      ["basic", "Words only"],
    ],
    (model) => change({ model }),
  );
  const lengths = choice(
    "Length",
    LENGTHS.map((top) => [top, top]),
    (top) => change({ top }),
  );
  const result = region();
  const element = h(
    "div",
    { class: "terms" },
    heading(
      "What is near a term?",
      "Direct finds what is written beside it. The others find what keeps the same company.",
    ),
    h("div", { class: "toolbar" }, box.element, h("div", { class: "tools" }, models.element, lengths.element)),
    result.element,
  );
  const linkTo = (q) => link("terms", { ...shown, q });
  let shown = {};

  function show(params, signal) {
    shown = params;
    box.set(params.q ?? "");
    models.set(params.model);
    lengths.set(params.top);
    result.load(
      signal,
      async () => {
        if (!params.q) {
          const {
            terms: [q],
          } = await get("examples", {}, signal);
          if (!q) return empty("This model has no terms yet.");
          note("terms", (shown = { ...params, q }));
        }
        const top = LENGTHS.includes(shown.top) ? shown.top : LENGTHS[0];
        const asked = { q: shown.q, top, basic: shown.model === "basic" };
        const { terms, left_out: leftOut, related } = await get("related", asked, signal);
        const metrics = [...new Set([...Object.keys(METRICS), ...Object.keys(related)])].filter(
          (name) => related[name],
        );
        const columns = h(
          "div",
          { class: "neighbours", onmouseover: twin, onmouseleave: twin, onfocusin: twin },
          metrics.map((name) => column(METRICS[name] ?? [name, "", 3], related[name], linkTo)),
        );
        return [about(terms, leftOut), columns];
      },
      linkTo,
    );
  }

  return { element, show, title: "Terms" };
}

function about(terms, leftOut) {
  const [{ term, kind, articles }] = terms;
  const without = leftOut.length > 0 ? `No term holds the ${list(leftOut)}, so that is left out. ` : "";
  if (terms.length > 1) {
    return h(
      "div",
      { class: "subject" },
      h("h2", {}, terms.map((part) => part.term).join(" + ")),
      h("p", {}, `${without}No single term, so this is the mean of ${list(terms.map((part) => `“${part.term}”`))}.`),
    );
  }
  return h(
    "div",
    { class: "subject" },
    h("h2", {}, term),
    h(
      "p",
      {},
      `${without}${kind === "abbreviation" ? "An" : "A"} ${kind} in ${count(articles, "article")}. `,
      h("a", { href: link("synonyms", { q: term }) }, "Its synonyms"),
    ),
  );
}

function column([title, meaning, digits], neighbours, linkTo) {
  const rows = neighbours.map(({ term, score, percentile }) =>
    h(
      "tr",
      { "data-term": term },
      h("th", { scope: "row", "--size": score / neighbours[0].score }, h("a", { href: linkTo(term) }, term)),
      h("td", {}, number(score, digits)),
      h("td", { class: "quiet" }, number(Math.floor(percentile * 100) / 100, 2)),
    ),
  );
  return h(
    "section",
    { class: "card" },
    h("h3", {}, title),
    h("p", { class: "quiet" }, meaning),
    rows.length === 0
      ? h("p", {}, "No term scores above 0.")
      : h(
          "table",
          { "aria-label": title },
          h(
            "thead",
            {},
            h(
              "tr",
              {},
              ["Term", "Score", "Pctl"].map((name) =>
                h(
                  "th",
                  { scope: "col", title: name === "Pctl" && "Percentile: the share of terms that score lower" },
                  name,
                ),
              ),
            ),
          ),
          h("tbody", {}, rows),
        ),
  );
}

/** Show where the term under the pointer or the focus stands in the other columns. */
function twin({ target, currentTarget }) {
  const term = target.closest("tr")?.dataset.term;
  for (const row of currentTarget.querySelectorAll("tbody tr")) row.classList.toggle("twin", row.dataset.term === term);
}
