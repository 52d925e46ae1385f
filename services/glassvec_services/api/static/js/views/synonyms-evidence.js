// The evidence for a pair, in plain words.

import { h } from "../dom.js";
import { count, list, number } from "../format.js";

const KINDS = {
  "same-stem": "Same stem",
  inflection: "Inflection",
  spelling: "Spelling variant",
  compound: "One word or two",
  abbreviation: "Abbreviation",
  "same-root": "Same root",
  "different-stem": "Different stems",
  "multi-word": "Phrase variant",
  labelled: "Added by a label",
};

export const kindName = (kind) => KINDS[kind] ?? kind;

export function evidenceOf({ term1, term2, probability, evidence }) {
  if (!evidence) return h("p", {}, "This pair was not scored: it comes from a label or from MeSH.");
  const { terms, articles, measures } = evidence;
  const ways = [
    [articles.glossed, "as a gloss, one in brackets after the other"],
    [articles.alternatives, "as alternatives, with “or” or a slash"],
    [articles.listed, "in a list, as authors do with different things"],
  ]
    .filter(([times]) => times)
    .map(([times, way]) => `In ${number(times)} they stand ${way}.`);
  const alike = [
    ["cosine", "the subjects of their articles"],
    ["same neighbours", "the words beside them"],
  ]
    .filter(([name]) => measures[name] != null)
    .map(([name, what]) => `${number(measures[name], 2)} for ${what}`);
  const sentences = [
    probability === 1 && `A label accepted this pair. Its own probability is ${number(evidence.probability, 2)}.`,
    `“${term1}” is in ${count(terms.articles[0], "article")}, and “${term2}” in ${number(terms.articles[1])}.`,
    articles.together
      ? `They meet in ${count(articles.together, "article")}, in ${number(articles["in one sentence"])} of them within a sentence. ${ways.join(" ")}`
      : "No article has both.",
    alike.length && `Their likeness, out of 1, is ${list(alike)}.`,
  ];
  return [
    h(
      "ul",
      {},
      sentences.filter(Boolean).map((sentence) => h("li", {}, sentence)),
    ),
    h(
      "details",
      { class: "measures" },
      h("summary", {}, "Every measure"),
      h(
        "dl",
        {},
        Object.entries(measures).map(([name, value]) =>
          h("div", {}, h("dt", {}, name), h("dd", {}, value == null ? "none" : number(value, 2))),
        ),
      ),
    ),
  ];
}
