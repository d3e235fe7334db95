// All of a view's state is in the address's fragment, as in #answers?run=demo&model=m, so a link can be shared.

export function parse(address) {
  const [, view, query] = address.match(/^#?([^?]*)\??(.*)$/s);
  return { view, parameters: new URLSearchParams(query) };
}

export const current = () => parse(location.hash);

// An array repeats its name. Null is left out. The language is kept.
export function href(view, parameters = {}) {
  const entries = parameters instanceof URLSearchParams ? parameters : Object.entries(parameters);
  const query = new URLSearchParams();
  for (const [name, values] of entries) {
    for (const value of [values].flat()) if (value != null) query.append(name, value);
  }
  const language = current().parameters.get("lang");
  if (language && !query.has("lang")) query.set("lang", language);
  return query.size ? `#${view}?${query}` : `#${view}`;
}

// The address, with these parameters in place of their namesakes.
export function changed(changes, address = location.hash) {
  const { view, parameters } = parse(address);
  const kept = [...new Set(parameters.keys())].map((name) => [name, parameters.getAll(name)]);
  return href(view, { ...Object.fromEntries(kept), ...changes });
}

export function go(address) {
  location.hash = address;
}

export function redraw() {
  dispatchEvent(new Event("hashchange"));
}

// Records a view's state without drawing it again.
export function remember(changes) {
  history.replaceState(history.state, "", changed(changes));
}

// `about` is {run, grading}. In a list, it also has the address of the list's page as `list`, and the place on it as `at`.
export const answerHref = (about, { model, item_id: item, repeat }) =>
  href("answer", { ...about, model, item, repeat: repeat || null });

// The `data-key` of an answer's row. An address's `row` leads to it.
export const answerKey = (run, { model, item_id, repeat }) => JSON.stringify([run, model, item_id, repeat]);
