// Builds elements. Strings only ever become text nodes, so nothing from a run can be markup.

export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "style") Object.assign(element.style, value);
    else if (value === true) element.setAttribute(name, "");
    else if (value !== false && value != null) element.setAttribute(name, value);
  }
  return fill(element, children);
}

// Null and false are left out, so that a child can be conditional.
export function fill(element, ...children) {
  const kept = children.flat(Infinity).filter((child) => child != null && child !== false);
  element.replaceChildren(...kept.map((child) => (typeof child === "string" ? inOrder(child) : child)));
  return element;
}

// Writes out the two characters that override the direction of text, after which 12 would read as 21.
export const inOrder = (text) => text.replace(/[\u202d\u202e]/g, (sign) => `\\u${sign.charCodeAt(0).toString(16)}`);

export function section(id, title, ...children) {
  return h("section", { id }, h("h2", {}, title), children);
}

export const numeric = (text) => ({ text, number: true });

// A head is a text, or `numeric(text)` for a column of figures.
export function table(heads, rows) {
  const kind = (column) => (heads[column]?.number ? "number" : null);
  const head = heads.map((one, column) => h("th", { scope: "col", class: kind(column) }, one.number ? one.text : one));
  const body = rows.map((row) => h("tr", {}, row.map((cell, column) => h("td", { class: kind(column) }, cell))));
  return h("div", { class: "scrolls" }, h("table", {}, h("thead", {}, h("tr", {}, head)), h("tbody", {}, body)));
}

export function notice(...children) {
  return h("p", { class: "notice" }, children);
}

export function problem(error) {
  return h("p", { class: "notice problem", role: "alert" }, error.message);
}

// Choices are [value, text] pairs.
export function select(label, choices, chosen, onchange) {
  const options = choices.map(([value, text]) => h("option", { value, selected: value === chosen }, text));
  return h("label", {}, label, h("select", { onchange: (event) => onchange(event.target.value) }, options));
}
