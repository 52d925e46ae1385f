// The judging tool of Yeganova et al.: who is judging, the pair in hand, what comes next, and the disagreements.

import { again, go, link, note } from "../address.js";
import { get, post } from "../api.js";
import { heading, submitted } from "../controls.js";
import { h } from "../dom.js";
import { count, number } from "../format.js";
import { empty, region } from "../region.js";
import { answersOf, caseOf } from "./judge-case.js";
import { kindName } from "./synonyms-evidence.js";

const UP_NEXT = 8;

export function judgeView() {
  const name = remembered(localStorage, "judge", { type: "text", required: true, maxlength: 60, autocomplete: "off" });
  const token = remembered(sessionStorage, "token", { type: "password", pattern: "[ -~]*", autocomplete: "off" });
  const tokenField = h("label", { hidden: true }, "API token", token);
  const form = h(
    "form",
    { class: "identity", onsubmit: submitted(() => {}) },
    h("label", {}, "Your name", name),
    tokenField,
  );
  const [work, overview] = [
    region("Looking for abstracts. The first look draws a sample, and takes longer…"),
    region(),
  ];
  const element = h(
    "div",
    { class: "judge" },
    heading(
      "Are they synonyms?",
      "Four yeses in ten pairs of abstracts make two terms synonyms. The next refresh uses your labels.",
      form,
    ),
    work.element,
    overview.element,
  );
  const judge = () => name.value.normalize("NFKC").toLowerCase().trim().replace(/\s+/g, " ");
  const queue = (signal, top) => get("judging/queue", { judge: judge(), top }, signal);
  const skipped = new Set();
  const key = ({ term1, term2 }) => [term1, term2].sort().join("|");
  let showOverview;
  name.addEventListener("change", () => showOverview());

  async function save(found, answer) {
    if (!form.reportValidity()) return null;
    const label = { term1: found.term1, term2: found.term2, judge: name.value, answer };
    const judged = await post("labels", label, undefined, token.value.trim());
    showOverview();
    return judged;
  }

  function show(params, signal) {
    work.load(signal, async () => {
      let { a, b } = params;
      if (!a || !b) {
        const { pairs } = await queue(signal, Math.min(skipped.size + 1, 300));
        const next = pairs.find((pair) => !skipped.has(key(pair)));
        if (!next)
          return empty(
            "No pair is waiting for you.",
            skipped.size > 0 &&
              h("button", { type: "button", onclick: () => (skipped.clear(), again()) }, "Bring back those I skipped"),
          );
        [a, b] = [next.term1, next.term2];
        note("judge", { a, b });
      }
      const found = await get("judging/pair", { a, b, swap: Boolean(params.swap) }, signal);
      return caseOf(
        found,
        {
          judge,
          save: (answer) => save(found, answer),
          next: () => go("judge"),
          skip: () => (skipped.add(key(found)), go("judge")),
          swapLink: link("judge", { a, b, swap: params.swap ? null : "1" }),
          onNewJudge: (act) => name.addEventListener("change", act, { signal }),
        },
        signal,
      );
    });
    showOverview = () =>
      overview.load(signal, async () => {
        const [status, labels, waiting] = await Promise.all([
          get("status", {}, signal),
          get("labels", {}, signal),
          queue(signal, UP_NEXT),
        ]);
        tokenField.hidden = !status.writes_need_token;
        return h("div", { class: "overview" }, upNext(waiting), disagreements(labels), totals(labels));
      });
    showOverview();
  }

  return { element, show, title: "Judge" };
}

function remembered(storage, key, attributes) {
  const name = `glassvec-${key}`;
  const input = h("input", { ...attributes, oninput: () => storage.setItem(name, input.value) });
  input.value = storage.getItem(name);
  return input;
}

const pairLink = ({ term1, term2 }) => h("a", { href: link("judge", { a: term1, b: term2 }) }, `${term1} · ${term2}`);

const panel = (title, remark, rows, ...rest) =>
  h(
    "section",
    { class: "card" },
    h("h2", {}, title),
    h("p", { class: "quiet" }, remark),
    h(
      "ul",
      {},
      rows.map((row) => h("li", {}, row)),
    ),
    rest,
  );

const upNext = ({ cut, pairs }) =>
  panel(
    "The queue",
    `Nearest the cut of ${cut} first, where a label matters most.`,
    pairs.map((pair) => [pairLink(pair), h("span", { class: "quiet" }, kindName(pair.kind))]),
  );

function disagreements({ disputes, disputed }) {
  const more = disputes > disputed.length ? ` These are the first ${disputed.length}.` : "";
  return panel(
    "Disagreements",
    disputes ? `On ${count(disputes, "pair")}. The majority decides, and a tie is a no.${more}` : "None so far.",
    disputed.map((judged) => [pairLink(judged), answersOf(judged)]),
  );
}

const totals = ({ pairs, by_judge }) =>
  panel(
    "Labels",
    pairs ? `For ${count(pairs, "pair")}. Each judge’s are kept apart.` : "None so far.",
    Object.entries(by_judge).map(([judge, labels]) => [judge || "the operator", h("span", {}, number(labels))]),
    pairs > 0 && h("a", { class: "button", href: "v1/labels.csv", download: true }, "Export as CSV"),
  );
