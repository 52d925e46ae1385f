// A field for a term, with completion. It follows ARIA's combobox pattern.

import { get } from "./api.js";
import { submitted } from "./controls.js";
import { fill, h } from "./dom.js";
import { number } from "./format.js";

const PAUSE = 80;

export function searchBox(id, onsearch, settings = () => ({})) {
  const options = h("ul", { id, role: "listbox", "aria-label": "Completions", hidden: true });
  const input = h("input", {
    type: "text",
    role: "combobox",
    "aria-label": "Term",
    "aria-controls": id,
    "aria-autocomplete": "list",
    "aria-expanded": "false",
    placeholder: "A word or phrase",
    maxlength: 300,
    autocomplete: "off",
    autocapitalize: "off",
    spellcheck: "false",
    oninput: complete,
    onkeydown: move,
    onblur: close,
  });
  const element = h(
    "form",
    { class: "search-box", role: "search", onsubmit: submitted(() => search(terms[active]?.term)) },
    h("div", {}, input, options),
    h("button", { class: "primary" }, "Look up"),
  );
  let terms = [],
    active = -1,
    asking,
    timer;

  function search(term = input.value.trim()) {
    close();
    onsearch(term);
  }

  function complete() {
    cancel();
    offer(terms, -1);
    if (!input.value.trim()) return close();
    const { signal } = (asking = new AbortController());
    const ask = () => get("complete", { q: input.value, top: 8, ...settings() }, signal);
    timer = setTimeout(
      () =>
        ask().then(
          (found) => offer(found.terms, -1),
          () => signal.aborted || close(),
        ),
      PAUSE,
    );
  }

  function move(event) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.key === "Escape") close();
    if (!step) return;
    event.preventDefault();
    if (terms.length) offer(terms, (Math.max(active, -(step > 0)) + step + terms.length) % terms.length);
    else complete();
  }

  function offer(found, chosen) {
    [terms, active] = [found, chosen];
    fill(
      options,
      terms.map(({ term, articles }, at) =>
        h(
          "li",
          {
            id: `${id}-${at}`,
            role: "option",
            "aria-selected": String(at === active),
            onmousedown: submitted(() => search(term)),
          },
          term,
          h("span", {}, number(articles)),
        ),
      ),
    );
    options.hidden = !terms.length;
    input.ariaExpanded = String(terms.length > 0);
    input.setAttribute("aria-activedescendant", options.children[active]?.id ?? "");
  }

  function cancel() {
    clearTimeout(timer);
    asking?.abort();
  }

  function close() {
    cancel();
    offer([], -1);
  }

  return { element, set: (term) => (input.value = term) };
}
