// A term's synonyms with their evidence, and what the last refresh changed.

import { go, link, note } from "../address.js";
import { get, Problem } from "../api.js";
import { figures, heading } from "../controls.js";
import { h } from "../dom.js";
import { count, moment, number } from "../format.js";
import { chips, empty, region } from "../region.js";
import { searchBox } from "../search-box.js";
import { evidenceOf, kindName } from "./synonyms-evidence.js";

const OPEN = 3;
const ENTERED = 14;
const linkTo = (q) => link("synonyms", { q });

export function synonymsView() {
  const box = searchBox("synonym-completions", (q) => go("synonyms", { q }));
  const [result, refresh] = [region(), region()];
  const element = h(
    "div",
    { class: "synonyms" },
    heading(
      "What else should a search find?",
      "Each pair has a probability: would someone who searches for one term want the other’s articles too?",
    ),
    h("div", { class: "toolbar" }, box.element),
    h("div", { class: "with-aside" }, result.element, h("aside", {}, refresh.element)),
  );

  function show({ q }, signal) {
    box.set(q ?? "");
    result.load(
      signal,
      async () => {
        const found = q ? await get("synonyms", { q }, signal) : await example(signal);
        return found ? pairsOf(found) : empty("Look up a term to see its synonyms.");
      },
      linkTo,
    );
    refresh.load(signal, async () => lastRefresh(await get("status", {}, signal)));
  }

  return { element, show, title: "Synonyms" };
}

/** Of the example terms, the one with most synonyms. */
async function example(signal) {
  const { terms } = await get("examples", {}, signal);
  const all = await Promise.all(terms.map((q) => get("synonyms", { q }, signal)));
  const [best] = all.toSorted((a, b) => b.synonyms.length - a.synonyms.length);
  if (best) note("synonyms", { q: best.term });
  return best;
}

function pairsOf({ term, synonyms, candidates }) {
  const group = (pairs, open) =>
    h(
      "div",
      { class: "card pairs" },
      pairs.map((pair, at) => pairOf(term, pair, at < open)),
    );
  return [
    h(
      "div",
      { class: "subject" },
      h("h2", {}, term),
      h(
        "p",
        {},
        `${synonyms.length ? count(synonyms.length, "synonym") : "No synonyms"}. `,
        h("a", { href: link("terms", { q: term }) }, "Its nearest terms"),
      ),
    ),
    synonyms.length > 0 && group(synonyms, OPEN),
    candidates.length > 0 &&
      h(
        "section",
        { class: "unpublished" },
        h("h3", {}, "Not published"),
        h(
          "p",
          { class: "quiet" },
          "These fell short of the cut, were refused by a label, or are of a kind that is turned off.",
        ),
        group(candidates, 0),
      ),
  ];
}

function pairOf(term, pair, open) {
  const other = pair.term1 === term ? pair.term2 : pair.term1;
  return h(
    "details",
    { class: "pair", open },
    h(
      "summary",
      {},
      h("strong", {}, other),
      h("span", { class: "tag" }, kindName(pair.kind)),
      h("span", { class: "meter", "--size": pair.probability }),
      h("span", { class: "probability" }, number(Math.floor(pair.probability * 100 + 1e-6) / 100, 2)),
    ),
    h(
      "div",
      { class: "evidence" },
      evidenceOf(pair),
      h(
        "p",
        { class: "onward" },
        h("a", { href: link("judge", { a: pair.term1, b: pair.term2 }) }, "Judge this pair"),
        h("a", { href: linkTo(other) }, `Synonyms of “${other}”`),
      ),
    ),
  );
}

function lastRefresh({ model, published }) {
  if (!model) throw new Problem({ code: "no_model", message: "There has been no refresh yet." });
  const rows = [
    ["Articles recounted", model.articles_recounted],
    ["Pairs added", model.synonyms_added],
    ["Pairs rescored", model.synonyms_rescored],
    ["Pairs withdrawn", model.synonyms_withdrawn],
    ["Pairs in all", model.synonyms],
    ["Terms that entered", model.terms_entered],
    ["Terms that left", model.terms_left],
  ].filter(([, value]) => value != null);
  const entered = model.commonest_entered?.slice(0, ENTERED) ?? [];
  return h(
    "section",
    { class: "card refresh" },
    h("h2", {}, "The last refresh"),
    h(
      "p",
      { class: "quiet" },
      `${moment(new Date(published))}. ${model.model === 1 ? "It made the first model, so all is new." : `It made model ${model.model}.`}`,
    ),
    figures(rows.map(([label, value]) => [label, number(value)])),
    entered.length > 0 && [h("h3", {}, "The commonest new terms"), chips(entered, linkTo)],
  );
}
