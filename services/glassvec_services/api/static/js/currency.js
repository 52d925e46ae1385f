// Which model answers, and how current its data is.

import { get } from "./api.js";
import { ago, count, moment } from "./format.js";

let timer;

/** Now, and from time to time. */
export async function showCurrency() {
  const status = await get("status").catch(() => null);
  clearTimeout(timer);
  timer = setTimeout(showCurrency, status?.model ? 60_000 : 5000);
  if (!status) return;
  const [short, long] = status.model ? described(status) : ["No model yet", "There is no model yet."];
  document.getElementById("edition").textContent = short;
  document.getElementById("currency").textContent = long;
}

function described({ model, published, stream }) {
  const [date, articles] = [new Date(published), count(model.articles, "article")];
  const sentences = [
    `Model ${model.model}, of ${articles}, dates from ${moment(date)}.`,
    stream?.changes_since_model && `The next refresh will count ${count(stream.changes_since_model, "change")}.`,
    stream?.refreshing && "A refresh is running.",
    "It may not reflect NLM’s most current data.",
  ];
  return [`${articles} · built ${ago(date)}`, sentences.filter(Boolean).join(" ")];
}
