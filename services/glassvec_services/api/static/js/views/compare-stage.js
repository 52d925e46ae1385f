// The two articles with their shared dimensions between them. Choosing one marks the words that produced it.

import { link } from "../address.js";
import { articleCard } from "../article.js";
import { fill, h } from "../dom.js";
import { count, number, percent } from "../format.js";
import { threads } from "./compare-threads.js";

const SIDES = ["first", "second"];
const NAMED_SOURCES = 5;

export function stage(found, highlights, kind, wanted, onchoose, signal) {
  const dimensions = found[`${kind}_terms`].toSorted((a, b) => b.first * b.second - a.first * a.second);
  const sides = [found.a, found.b].map((article, at) =>
    side(
      { ...article, ...highlights[at] },
      SIDES[at],
      `${at ? "Second" : "First"} ${article.pmid ? "article" : "text"}`,
    ),
  );
  // Each side has its own scale, because a longer text has greater implicit weights.
  const tops = SIDES.map((name) => Math.max(...dimensions.map((dimension) => dimension[name])));
  const rows = dimensions.map((dimension) =>
    row(dimension, tops, () => {
      choose(dimension.term);
      onchoose(dimension.term);
    }),
  );
  const bars = h("div", { class: "bars", role: "radiogroup", "aria-label": "Shared dimensions" }, rows);
  const score = kind === "search" ? found.search : found.implicit_cosine;
  const element = h(
    "div",
    { class: "stage" },
    h(
      "section",
      { class: "between" },
      score != null &&
        h(
          "p",
          { class: "score" },
          h("strong", {}, number(score, 2)),
          `cosine, from ${count(dimensions.length, "shared dimension")}`,
        ),
      rows.length ? bars : h("p", { class: "notice" }, nothingShared(highlights)),
    ),
    sides.map(({ element }) => element),
  );
  const redraw = threads(element, bars, signal);

  function choose(term) {
    sides.forEach((one) => one.explain(term));
    redraw();
  }

  if (rows.length) {
    const at = Math.max(
      0,
      dimensions.findIndex(({ term }) => term === wanted),
    );
    rows[at].control.checked = true;
    choose(dimensions[at].term);
    const seen = new ResizeObserver(() => {
      // It has no size until it is in the page.
      bars.scrollTop = rows[at].offsetTop - bars.clientHeight / 2;
      seen.disconnect();
    });
    seen.observe(bars);
  }
  return element;
}

function nothingShared(highlights) {
  const unknown = SIDES.filter((_, at) => !Object.keys(highlights[at].dimensions).length);
  return unknown.length
    ? `The model knows no word of the ${unknown.join(" or the ")} text.`
    : "They share no dimension.";
}

function row({ term, first, second }, tops, onchange) {
  const weights = `${first.toPrecision(3)} in the first, ${second.toPrecision(3)} in the second`;
  const bar = (at, weight) => h("span", { class: `bar ${SIDES[at]}`, "--size": weight / tops[at] });
  return h(
    "label",
    { title: `${term}: ${weights}` },
    h("input", {
      type: "radio",
      name: "dimension",
      value: term,
      class: "unseen",
      "aria-label": `${term}: ${weights}`,
      onchange,
    }),
    bar(0, first),
    h("span", { class: "term" }, term),
    bar(1, second),
  );
}

function side(article, name, title) {
  const card = articleCard(article, name, title);
  const sources = h("footer", { "aria-live": "polite" });
  card.element.append(sources);

  function explain(term) {
    const shares = Object.hasOwn(article.dimensions, term) ? article.dimensions[term] : [];
    const marks = (field) =>
      shares.flatMap(([word, share]) =>
        article.words[word][field].map((span) => ({
          span,
          word,
          strength: share / shares[0][1],
          hint: `${percent(share)} of “${term}”`,
        })),
      );
    card.mark(marks("title"), marks("abstract"));
    const rest = shares.length - NAMED_SOURCES;
    const isPassedOver =
      article.words.some((word) => word.term === term) && !shares.some(([word]) => article.words[word].term === term);
    fill(
      sources,
      h(
        "p",
        {},
        h("a", { href: link("terms", { q: term }) }, term),
        isPassedOver ? " comes not from itself, but from" : " comes from",
      ),
      h(
        "ul",
        {},
        shares
          .slice(0, NAMED_SOURCES)
          .map(([word, share]) =>
            h("li", { "--strength": share / shares[0][1] }, article.words[word].term, " ", h("b", {}, percent(share))),
          ),
        rest > 0 && h("li", { class: "rest" }, `and ${rest} more`),
      ),
    );
  }

  return { element: card.element, explain };
}
