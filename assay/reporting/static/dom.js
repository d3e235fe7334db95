// Builds elements. Strings only ever become text nodes, so nothing from a run can be markup.

export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "style") Object.assign(element.style, value);
    else if (value === true) element.setAttribute(name, "");
    else if (value !== false && value != null) element.setAttribute(name, value);
  }
  // The page's policy lets no form be sent.
  if (tag === "form") element.addEventListener("submit", (event) => event.preventDefault());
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

export const section = (id, title, ...children) => h("section", { id }, h("h2", {}, title), children);
export const notice = (...children) => h("p", { class: "notice" }, children);
export const problem = (error) => h("p", { class: "notice problem", role: "alert" }, error.message);
export const faint = (...children) => h("p", { class: "faint" }, children);
export const faintText = (...children) => h("span", { class: "faint" }, children);
export const controls = (...children) => h("div", { class: "controls" }, children);
export const code = (text) => h("code", {}, text);
export const link = (text, href) => (href ? h("a", { href }, text) : text);
export const tab = (text, href, isCurrent) => h("a", { href, "aria-current": isCurrent && "page" }, text);
export const details = (summary, ...children) => h("details", {}, h("summary", {}, summary), children);
export const terms = (pairs) => pairs.map(([term, meaning]) => [h("dt", {}, term), h("dd", {}, meaning)]);

// A handler for a failed call. A view that was left aborts its calls, which is no failure.
export const showProblem = (element, signal) => (error) => signal.aborted || fill(element, problem(error));

// Like `details`, but `content` is called when it is first opened, and again after a failure.
export function folded(summary, content, attributes = {}) {
  const body = h("div", {}, "…");
  let asked = false;
  async function ontoggle() {
    if (asked) return;
    asked = true;
    try {
      fill(body, await content());
    } catch (error) {
      asked = false;
      fill(body, problem(error));
    }
  }
  return h("details", { ...attributes, ontoggle }, h("summary", {}, summary), body);
}

// Within a sentence: `lead` and a button, until that is pressed or the page is printed, and then `whole`.
export function unfolding(lead, label, whole) {
  const rest = h("span", { class: "rest", tabindex: -1 }, whole);
  const onclick = () => {
    element.classList.add("open");
    rest.focus();
  };
  const element = h("span", { class: "unfolding" }, h("span", {}, lead, h("button", { onclick }, label)), rest);
  return element;
}

export const numeric = (text) => ({ text, number: true });

// A head is a text, or `numeric(text)` for a column of figures.
export function table(heads, rows) {
  const kind = (column) => (heads[column]?.number ? "number" : null);
  const head = heads.map((one, column) => h("th", { scope: "col", class: kind(column) }, one.number ? one.text : one));
  const body = rows.map((row) => h("tr", {}, row.map((cell, column) => h("td", { class: kind(column) }, cell))));
  return h("div", { class: "scrolls" }, h("table", {}, h("thead", {}, h("tr", {}, head)), h("tbody", {}, body)));
}

// Choices are [value, text] pairs.
export function select(label, choices, chosen, onchange) {
  const options = choices.map(([value, text]) => h("option", { value, selected: value === chosen }, text));
  return h("label", {}, label, h("select", { onchange: (event) => onchange(event.target.value) }, options));
}
