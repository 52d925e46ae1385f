// Numbers and times in words.

export const number = (value, digits = 0) =>
  value.toLocaleString("en", { minimumFractionDigits: digits, maximumFractionDigits: digits });

export const count = (value, one, many = `${one}s`) => `${number(value)} ${value === 1 ? one : many}`;

export const percent = (share) => (share < 0.005 ? "<1%" : `${number(100 * share)}%`);

export const list = (items) => new Intl.ListFormat("en-GB").format(items);

export const moment = (date) => date.toLocaleString("en-GB", { dateStyle: "long", timeStyle: "short" });

const UNITS = [
  ["year", 31557600],
  ["month", 2629800],
  ["day", 86400],
  ["hour", 3600],
  ["minute", 60],
];

export function ago(date) {
  const seconds = (Date.now() - date) / 1000;
  const unit = UNITS.find(([, size]) => seconds >= size);
  return unit ? `${count(Math.floor(seconds / unit[1]), unit[0])} ago` : "just now";
}
