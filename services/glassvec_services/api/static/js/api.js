// Asking the API. Addresses are relative, so that the page also works under a proxy's prefix.

export class Problem extends Error {
  constructor({ code, message, suggestions = [] }) {
    super(message);
    Object.assign(this, { code, suggestions });
  }
}

export const get = (path, query, signal) => ask(`v1/${path}?${new URLSearchParams(query)}`, { signal });

export function post(path, body, signal, token) {
  const headers = { "Content-Type": "application/json", ...(token && { Authorization: `Bearer ${token}` }) };
  return ask(`v1/${path}`, { method: "POST", headers, body: JSON.stringify(body), signal });
}

async function ask(address, options) {
  const response = await fetch(address, options).catch(() => null);
  const body = await response?.json().catch(() => null);
  options.signal?.throwIfAborted();
  if (response?.ok && body) return body;
  const message = response ? `The server answered with status ${response.status}.` : "The server cannot be reached.";
  throw new Problem(body?.error ?? { code: "unavailable", message });
}
