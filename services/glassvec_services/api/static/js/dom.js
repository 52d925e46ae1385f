// Making elements. Data only ever becomes text nodes and attribute values, never markup.

/** `onclick` adds a listener, and `--name` sets a CSS variable. Null and false leave out an attribute or a child. */
export function h(tag, attributes = {}, ...children) {
  return fill(configure(document.createElement(tag), attributes), ...children);
}

export function svg(tag, attributes = {}) {
  return configure(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes);
}

export function fill(element, ...children) {
  element.replaceChildren();
  for (const child of children.flat(Infinity)) if (child != null && child !== false) element.append(child);
  return element;
}

function configure(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value == null || value === false) continue;
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name.startsWith("--")) element.style.setProperty(name, value);
    else element.setAttribute(name, value === true ? "" : value);
  }
  return element;
}
