// Builds elements. Text only ever becomes a text node, so nothing that a user or a file says is markup.

let lastId = 0;

export function newId() {
  return `id-${++lastId}`;
}

/** An attribute or child that is false or missing is left out; `onclick` and the like are listeners. */
export function element(tag, attributes = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") made.addEventListener(name.slice(2), value);
    else if (isGiven(value)) made.setAttribute(name, value === true ? "" : value);
  }
  return refill(made, children);
}

export function refill(parent, ...children) {
  parent.replaceChildren(...children.flat(Infinity).filter(isGiven));
  return parent;
}

function isGiven(value) {
  return value !== false && value !== undefined && value !== null;
}

export function disclosure(summary, ...children) {
  return element("details", {}, element("summary", {}, summary), children);
}

export function hint(...children) {
  return element("p", { class: "hint" }, children);
}

export function bullets(texts) {
  return element(
    "ul",
    {},
    texts.map((text) => element("li", {}, text)),
  );
}

/** Pairs of a term and what is said of it. */
export function facts(pairs) {
  const rows = pairs.map(([term, said]) => [element("dt", {}, term), element("dd", {}, said)]);
  return element("dl", { class: "facts" }, rows);
}

export function save(blob, name) {
  const address = URL.createObjectURL(blob);
  element("a", { href: address, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(address), 60_000);
}
