// Builds elements. A string child always becomes a text node, so nothing in a log can be markup.

const SVG = "http://www.w3.org/2000/svg";

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value != null && value !== false) element.setAttribute(name, value);
  }
  element.append(...nodes(children));
  return element;
}

/** Leaves out what a condition turned off, and the marks that reorder the text around them. */
function nodes(children) {
  const shown = children.flat(Infinity).filter((child) => child != null && child !== false && child !== "");
  const inert = (text) => String(text).replace(/[\u202a-\u202e\u2066-\u2069]/g, "");
  return shown.map((child) => (child instanceof Node ? child : inert(child)));
}

function build(create, selector, rest) {
  const [tag, ...classes] = selector.split(".");
  const attributes = rest[0]?.constructor === Object ? rest.shift() : {};
  const all = [...classes, attributes.class].filter(Boolean).join(" ");
  return fill(create(tag), { ...attributes, class: all || null }, rest);
}

/** `html("p.faint", { title }, ...children)`. An attribute that is a function is a listener. */
export function html(selector, ...rest) {
  return build((tag) => document.createElement(tag), selector, rest);
}

export function svg(selector, ...rest) {
  return build((tag) => document.createElementNS(SVG, tag), selector, rest);
}

export function replace(element, ...children) {
  element.replaceChildren(...nodes(children));
}

export function find(selector) {
  return document.querySelector(selector);
}

/** A titled part of the page, or nothing when it would be empty. */
export function section(title, ...children) {
  const body = nodes(children);
  return body.length > 0 && html("section", html("h3", title), body);
}

let toastTimer;

export function toast(message, tone = "plain") {
  const box = find("#toast");
  replace(box, message);
  box.className = `shown ${tone}`;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => box.classList.remove("shown"), tone === "bad" ? 8000 : 2500);
}
