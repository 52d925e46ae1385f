// A part of the page that waits for the API: its loading, empty and error states.

import { again } from "./address.js";
import { fill, h } from "./dom.js";

const PASSING = ["unavailable", "internal_error"];
const PAUSE = 2000;

export function region(waiting = "Loading…") {
  const content = h("div", { class: "content" });
  const progress = h("p", { class: "progress", role: "status" });
  const element = h("div", { class: "region" }, progress, content);
  let latest;

  /** Show what `make` gives, unless a later load or another address has overtaken it. */
  async function load(signal, make, suggestionLink) {
    const turn = (latest = Symbol());
    content.ariaBusy = "true";
    progress.textContent = waiting;
    const isStale = () => signal.aborted || turn !== latest;
    const failed = async (error) => {
      if (error.code !== "no_model" || isStale()) return problem(error, suggestionLink);
      progress.textContent = `${error.message} Waiting…`;
      await new Promise((resume) => setTimeout(resume, PAUSE));
      return isStale() || make().catch(failed);
    };
    const made = await make().catch(failed);
    if (isStale()) return;
    const hadFocus = content.contains(document.activeElement);
    fill(content, made);
    content.ariaBusy = null;
    progress.textContent = "";
    const wanted = content.querySelector("[data-focus]") ?? element.closest("main")?.querySelector("h1");
    if (hadFocus) wanted?.focus();
  }

  return { element, load };
}

export const empty = (...children) => h("div", { class: "notice" }, children);

export const chips = (terms, linkOf) =>
  h(
    "ul",
    { class: "chips" },
    terms.map((term) => h("li", {}, h("a", { href: linkOf(term) }, term))),
  );

function problem(error, suggestionLink) {
  const suggestions = (suggestionLink && error.suggestions) || [];
  return h(
    "div",
    { class: "notice problem", role: "alert" },
    h("p", {}, suggestions.length ? error.message.replace(/Did you mean .*$/s, "Did you mean:") : error.message),
    suggestions.length > 0 && chips(suggestions, suggestionLink),
    PASSING.includes(error.code) && h("button", { type: "button", onclick: again }, "Try again"),
  );
}
