// Everything on the page is built here from nodes, never from markup, so users' text stays text.

export const $ = (selector, within = document) => within.querySelector(selector);

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name === "style") Object.assign(element.style, value);
    else if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value != null) element.setAttribute(name, value);
  }
  return put(element, ...children);
}

export const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

// Replace an element's children, leaving out null and false.
export function put(element, ...children) {
  element.replaceChildren(...children.flat(2).filter((child) => child != null && child !== false));
  return element;
}

export function say(element, text) {
  element.textContent = text || "";
  element.hidden = !text;
}

export const number = (value) => value.toLocaleString("en");
export const percent = (share) => `${Math.round(100 * share)}%`;
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
