// A slider and a number for each domain, and the price limit. They write to `preferences`, then call `changed`.

import { controls, faint, h } from "assay/dom.js";
import { NONE, orNone, percent, t } from "assay/words.js";

const SLIDER_END = 5;

export function amountIn(text) {
  const amount = text.trim() ? Number(text) : NaN;
  return Number.isFinite(amount) && amount >= 0 ? amount : null;
}

// While a field holds no usable number, the last one stands. Leaving the field shows that one again.
function amountField(attributes, get, set, optional = false) {
  const field = h("input", { type: "number", min: 0, step: "any", inputmode: "decimal", ...attributes });
  const show = () => {
    field.value = get() ?? "";
    field.removeAttribute("aria-invalid");
  };
  field.addEventListener("input", () => {
    const amount = amountIn(field.value);
    const usable = amount != null || (optional && !field.value && !field.validity.badInput);
    field.setAttribute("aria-invalid", !usable);
    if (usable) set(amount);
  });
  field.addEventListener("blur", show);
  return { field, show };
}

function row(domain, weights, changed) {
  const name = orNone(domain);
  const set = (weight) => {
    weights.set(domain, weight);
    changed();
  };
  const number = amountField({ "aria-label": name }, () => weights.get(domain), set);
  const oninput = () => set(slider.valueAsNumber);
  const slider = h("input", { type: "range", min: 0, max: SLIDER_END, step: 0.1, "aria-label": name, oninput });
  const share = h("span", { class: "number faint" });
  const show = (total) => {
    slider.value = weights.get(domain);
    share.textContent = total ? percent(weights.get(domain) / total) : NONE;
    if (document.activeElement !== number.field) number.show();
  };
  return { element: h("div", { class: "domain" }, h("span", {}, name), slider, number.field, share), show };
}

export function preferenceControls(preferences, priced, changed) {
  const { weights } = preferences;
  const show = () => {
    const total = [...weights.values()].reduce((sum, weight) => sum + weight, 0);
    for (const one of rows) one.show(total);
  };
  const edited = () => {
    show();
    changed();
  };
  const setLimit = (amount) => {
    preferences.limit = amount;
    changed();
  };
  const setAll = (weight) => {
    for (const domain of weights.keys()) weights.set(domain, weight);
    edited();
  };
  const reset = () => {
    preferences.limit = null;
    limit.show();
    setAll(1);
  };
  const rows = [...weights.keys()].map((domain) => row(domain, weights, edited));
  const limit = amountField({ placeholder: t("none") }, () => preferences.limit, setLimit, true);
  const alone = t("The run has only one domain, so its weight changes nothing.");
  const unpriced = t("No model has a price, so no limit can be set.");
  show();
  limit.show();
  return h(
    "div",
    { class: "preferences", role: "group", "aria-label": t("Weights") },
    controls(
      h("button", { onclick: reset }, t("Reset")),
      rows.length > 1 && h("button", { onclick: () => setAll(0) }, t("Set all to 0")),
    ),
    h("div", { class: "domains" }, rows.map((one) => one.element)),
    rows.length === 1 && faint(alone),
    priced
      ? h("label", { class: "limit" }, t("Price limit, for 1,000 answers"), limit.field)
      : faint(unpriced),
  );
}
