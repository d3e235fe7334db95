// The filters in the address: as a request, and as chips that remove them.

import { changed } from "assay/address.js";
import { h } from "assay/dom.js";
import { deciderName, outcomeName, t, typeName } from "assay/words.js";

const FIELDS = {
  model: "models",
  item: "item_ids",
  theme: "themes",
  type: "types",
  outcome: "outcomes",
  decided_by: "decided_by",
  disputed: "disputed",
};
const NUMBERS = ["confidence_above", "confidence_up_to", "right"];
export const TAG = "tag.";

const COLUMN = "column.";

const namesIn = (parameters, prefix) => [...new Set(parameters.keys())].filter((name) => name.startsWith(prefix));

export function filterOf(parameters) {
  const valuesBy = (prefix) =>
    Object.fromEntries(
      namesIn(parameters, prefix).map((name) => [name.slice(prefix.length), { values: parameters.getAll(name) }]),
    );
  return {
    ...Object.fromEntries(Object.entries(FIELDS).map(([name, field]) => [field, parameters.getAll(name)])),
    // As text, so that the server refuses what is no number, where NaN would be sent as no filter at all.
    ...Object.fromEntries(NUMBERS.filter((name) => parameters.has(name)).map((name) => [name, parameters.get(name)])),
    tags: valuesBy(TAG),
    columns: valuesBy(COLUMN),
  };
}

export function filterName(name) {
  const names = new Map([
    ["model", t("Model")],
    ["item", t("Item")],
    ["theme", t("Theme")],
    ["type", t("Type")],
    ["outcome", t("Outcome")],
    ["decided_by", t("Decided by")],
    ["disputed", t("Published rule")],
    ["confidence", t("Confidence")],
    ["right", t("Models right")],
    ["tag.subtheme", t("Subtheme")],
    ["tag.domain", t("Domain")],
    ["tag.capability", t("Capability")],
    ["tag.source", t("Source")],
  ]);
  return names.get(name) ?? name.slice(name.indexOf(".") + 1);
}

export function valueName(name, value) {
  if (value === "") return name.startsWith(COLUMN) ? t("(blank)") : t("(none)");
  if (name === "disputed") {
    const names = { failed: t("Wrongly failed"), passed: t("Wrongly passed"), undecided: t("Undecided by Assay") };
    return Object.hasOwn(names, value) ? names[value] : value;
  }
  if (name === "type" || name === "tag.capability") return typeName(value);
  return name === "outcome" ? outcomeName(value) : name === "decided_by" ? deciderName(value) : value;
}

export function binName(above, upTo) {
  const [low, high] = [above ?? 0, upTo ?? 1].map((edge) => `${+(edge * 100).toFixed(6)}%`);
  if (low === "0%") return t("up to {high}", { high });
  return t("over {low}, up to {high}", { low, high });
}

export function chips(parameters) {
  const chip = (name, text, changes) => {
    const said = `${filterName(name)}${t(": ")}${text}`;
    const link = { class: "chip", href: changed({ ...changes, page: null }) };
    return h("a", { ...link, "aria-label": t("Remove the filter {said}", { said }) }, said, " ✕");
  };
  const names = [...Object.keys(FIELDS), ...namesIn(parameters, TAG), ...namesIn(parameters, COLUMN), "right"];
  const all = names.flatMap((name) => {
    const values = [...new Set(parameters.getAll(name))].slice(0, name === "right" ? 1 : undefined);
    const without = (value) => ({ [name]: values.filter((other) => other !== value) });
    return values.map((value) => chip(name, valueName(name, value), without(value)));
  });
  const edges = [parameters.get("confidence_above"), parameters.get("confidence_up_to")];
  if (edges.some((edge) => edge !== null)) {
    all.push(chip("confidence", binName(...edges), { confidence_above: null, confidence_up_to: null }));
  }
  const none = Object.fromEntries([...names, ...NUMBERS, "page"].map((name) => [name, null]));
  const clear = all.length > 1 && h("a", { href: changed(none) }, t("Remove all"));
  return h("div", { class: "chips" }, all, clear);
}
