// One pair: its sets of abstracts, and the rule that makes a label of the answers.

import { articleCard } from "../article.js";
import { fill, h } from "../dom.js";
import { count, number } from "../format.js";
import { empty } from "../region.js";

const FULL = 10;
const VERDICTS = { yes: "synonyms", no: "not synonyms", antonyms: "antonyms" };

export const answersOf = ({ answers }) =>
  h(
    "span",
    { class: "answers" },
    Object.entries(answers).map(([judge, answer]) =>
      h("span", { class: `tag ${answer === "yes" ? "yes" : "no"}` }, `${judge || "the operator"}: ${answer}`),
    ),
  );

export function caseOf({ term1, term2, sets, needed, sample, judged }, actions, signal) {
  const answers = sets.map(() => null);
  const button = (label, onclick, attributes) => h("button", { type: "button", onclick, ...attributes }, label);
  const keyed = (label, key, answer) =>
    button([label, h("kbd", { "aria-hidden": "true" }, key)], () => answerSet(answer), {
      class: answer,
      "aria-keyshortcuts": key,
    });
  const steps = sets.map((_, step) =>
    h(
      "label",
      {},
      h("input", { type: "radio", name: "set", class: "unseen", onchange: () => turnTo(step) }),
      String(step + 1),
    ),
  );
  const tally = h("p", { class: "tally", role: "status" });
  const outcome = h("div", { class: "outcome", role: "status" });
  const abstracts = h("div", { class: "abstracts" });
  const question = h(
    "h2",
    { tabindex: -1, "data-focus": true },
    "Could ",
    h("mark", { class: "first" }, term1),
    " replace ",
    h("mark", { class: "second" }, term2),
    sets.length ? " in the second abstract?" : " in a search?",
  );
  const element = h(
    "section",
    { class: "case" },
    h(
      "div",
      { class: "card desk" },
      h(
        "div",
        { class: "line" },
        question,
        h(
          "div",
          { class: "tools" },
          h("a", { href: actions.swapLink }, "Swap the terms"),
          button("Skip", actions.skip),
        ),
      ),
      h(
        "div",
        { class: "line" },
        sets.length > 0 &&
          h(
            "div",
            { class: "tools" },
            keyed("Yes", "Y", "yes"),
            keyed("No", "N", "no"),
            h("fieldset", { class: "steps" }, h("legend", { class: "unseen" }, "Sets of abstracts"), steps),
          ),
        h(
          "div",
          { class: "tools" },
          button("Yes for all", () => answerAll("yes")),
          button("No for all", () => answerAll("no")),
          button("Antonyms", () => answerAll("antonyms")),
        ),
      ),
      tally,
      outcome,
    ),
    abstracts,
  );
  let at = 0,
    saving = false,
    hasSaved = false;

  function shortcut({ key, target, repeat, ctrlKey, metaKey, altKey }) {
    if (repeat || ctrlKey || metaKey || altKey || target.matches("input:not([type=radio])")) return;
    const answer = { y: "yes", n: "no" }[key?.toLowerCase()];
    if (answer && sets.length) answerSet(answer);
  }

  function turnTo(step) {
    at = step;
    steps[at].control.checked = true;
    const hadFocus = abstracts.contains(document.activeElement);
    fill(
      abstracts,
      [
        ["first", `The nearest abstract with “${term1}”`],
        ["second", `An abstract with only “${term2}”`],
      ].map(([side, name]) => {
        const card = articleCard(sets[at][side], side, name);
        const marks = (spans) => spans.map((span) => ({ span, strength: 1 }));
        card.mark(marks(sets[at][side].in_title), marks(sets[at][side].in_abstract));
        return card.element;
      }),
    );
    if (hadFocus) question.focus();
    if (element.getBoundingClientRect().top < 0) element.scrollIntoView();
  }

  const given = (answer) => answers.filter((one) => one === answer).length;

  function showAnswers() {
    steps.forEach((step, place) => {
      step.className = answers[place] ?? "";
      step.control.ariaLabel = `Set ${place + 1}: ${answers[place] ?? "not answered"}`;
    });
    const few =
      sets.length < FULL
        ? ` The sample of ${count(sample, "article")} gives only ${count(sets.length, "set")}, so the evidence is weaker.`
        : "";
    if (sets.length)
      tally.textContent = `${given("yes")} yes, ${given("no")} no. It takes ${count(needed, "yes", "yeses")} of ${number(sets.length)}.${few}`;
  }

  function answerSet(answer) {
    if (saving) return;
    answers[at] = answer;
    showAnswers();
    if (given("yes") >= needed) save("yes");
    else if (given("no") > sets.length - needed) save("no");
    else turnTo(answers.includes(null, at) ? answers.indexOf(null, at) : answers.indexOf(null));
  }

  function answerAll(answer) {
    if (saving) return;
    answers.fill(answer === "antonyms" ? "no" : answer);
    showAnswers();
    save(answer);
  }

  async function save(answer) {
    const failed = (message) =>
      fill(
        outcome,
        h("p", { class: "failure", role: "alert" }, `Not saved. ${message}`),
        button("Save again", () => saving || save(answer), { class: "primary" }),
      );
    saving = true;
    try {
      const now = await actions.save(answer);
      if (!now) return failed("Fill in the fields above first.");
      [judged, hasSaved] = [now, true];
      if (answer) return showLabel(`Saved as ${VERDICTS[answer]}.`).focus();
      begin();
      fill(outcome, h("p", {}, "Your label is taken back."));
      question.focus();
    } catch (error) {
      failed(error.message);
    } finally {
      saving = false;
    }
  }

  /** The others' answers show only after one's own, so that they do not sway it. Returns the button that goes on. */
  function showLabel(news) {
    const next = button("Next pair", actions.next, { class: "primary" });
    const others = Object.keys(judged.answers).length > 1;
    fill(
      outcome,
      h(
        "p",
        {},
        h("strong", {}, news),
        others && [answersOf(judged), `Together: ${VERDICTS[judged.synonyms ? "yes" : "no"]}.`],
      ),
      h(
        "div",
        { class: "tools" },
        button("Take it back", () => saving || save(null)),
        next,
      ),
    );
    return next;
  }

  function begin() {
    hasSaved = false;
    answers.fill(null);
    showAnswers();
    if (sets.length) turnTo(0);
    const judge = actions.judge();
    if (judge && Object.hasOwn(judged.answers, judge)) showLabel(`You judged them ${VERDICTS[judged.answers[judge]]}.`);
    else fill(outcome);
  }

  if (!sets.length) {
    fill(
      abstracts,
      empty(
        sample
          ? `The sample of ${count(sample, "article")} has no abstracts to show for this pair. Answer from the terms alone, or skip it.`
          : "This server has a model but no articles. Start it with --articles to see abstracts, or answer from the terms alone.",
      ),
    );
  }
  begin();
  addEventListener("keydown", shortcut, { signal });
  // The next judge starts afresh. One who only now gives a name keeps the answers that wait for it.
  actions.onNewJudge(() => (hasSaved || !answers.some(Boolean)) && !outcome.querySelector(".failure") && begin());
  return element;
}
