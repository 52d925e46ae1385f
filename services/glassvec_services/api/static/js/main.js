// Shows the view that the address names. A view has an `element`, a `title`, and `show(params, signal)`.

import { current } from "./address.js";
import { showCurrency } from "./currency.js";
import { compareView } from "./views/compare.js";
import { judgeView } from "./views/judge.js";
import { synonymsView } from "./views/synonyms.js";
import { termsView } from "./views/terms.js";

const VIEWS = { compare: compareView(), terms: termsView(), synonyms: synonymsView(), judge: judgeView() };
const main = document.querySelector("main");
let visit;

function show() {
  const { view: wanted, params } = current();
  const name = Object.hasOwn(VIEWS, wanted) ? wanted : "compare";
  const view = VIEWS[name];
  if (!view.element.isConnected) {
    main.replaceChildren(view.element);
    if (visit) main.querySelector("h1").focus();
  }
  for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = link.hash === `#/${name}` ? "page" : null;
  document.title = [params.q, view.title, "glassvec"].filter(Boolean).join(" · ");
  visit?.abort(); // Whatever the last address still waits for is stale.
  visit = new AbortController();
  view.show(params, visit.signal);
  showCurrency();
}

addEventListener("hashchange", show);
show();
