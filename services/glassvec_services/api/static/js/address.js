// What the page shows is in its address, as in #/terms?q=insulin. A browser sends that part to no server.

export function current() {
  const [, view, query] = location.hash.match(/^#\/(\w*)\??(.*)/s) ?? [];
  return { view, params: Object.fromEntries(new URLSearchParams(query)) };
}

export function link(view, params = {}) {
  const query = String(new URLSearchParams(Object.entries(params).filter(([, value]) => value)));
  return `#/${view}${query && "?"}${query}`;
}

/** Show it, as a step that the back button undoes. */
export function go(view, params) {
  const before = location.href;
  location.hash = link(view, params);
  if (location.href === before) again();
}

export const again = () => dispatchEvent(new Event("hashchange"));

/** Put in the address what is already shown. */
export const note = (view, params) => history.replaceState(null, "", link(view, params));
