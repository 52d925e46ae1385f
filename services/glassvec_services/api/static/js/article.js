// An article, with some of its words marked.

import { fill, h } from "./dom.js";

/** `side` is "first" or "second", and gives the colour. */
export function articleCard({ pmid, year, retracted, title, abstract }, side, name) {
  const [head, body] = [h("h2"), h("p")];
  // Text with no line break is all title to the model, but a long one should not be set as a headline.
  head.classList.toggle("plain", !abstract && !pmid);
  const address = `https://pubmed.ncbi.nlm.nih.gov/${pmid}/`;
  const element = h(
    "article",
    { class: `article ${side}` },
    h(
      "header",
      {},
      h("span", { class: "name" }, name),
      pmid && h("a", { href: address, target: "_blank", rel: "noreferrer" }, `PMID ${pmid}`),
      year && h("span", {}, year),
      retracted && h("strong", { class: "tag no" }, "Retracted"),
    ),
    head,
    body,
  );

  /** Each mark has `span`, `strength` from 0 to 1, and perhaps `word` and `hint`. */
  function mark(inTitle, inAbstract) {
    fill(head, marked(title, inTitle));
    fill(body, marked(abstract, inAbstract));
  }

  mark([], []);
  return { element, mark };
}

function marked(text, marks) {
  const points = [...text]; // The API counts code points, and a string counts UTF-16 units.
  const piece = (start, end) => points.slice(start, end).join("");
  const nodes = [];
  let at = 0;
  for (const {
    span: [start, end],
    strength,
    word,
    hint,
  } of marks.toSorted((a, b) => a.span[0] - b.span[0])) {
    if (end <= at) continue;
    const from = Math.max(start, at); // Two phrases can share a word.
    nodes.push(
      piece(at, from),
      h("mark", { "--strength": strength, "data-word": word, title: hint }, piece(from, end)),
    );
    at = end;
  }
  return [nodes, piece(at)];
}
