// The controls that add a filter, and choose the grading.

import { changed, go } from "assay/address.js";
import { binName, filterName, TAG, valueName } from "assay/answers/filters.js";
import { call } from "assay/api.js";
import { fill, h, showProblem } from "assay/dom.js";
import { gradingChoice } from "assay/runs/grading.js";
import { inContext, t } from "assay/words.js";

const VOCABULARY = new Map([
  ["outcome", "correct incorrect not_attempted truncated refused undecided generation_failed judge_failed"],
  ["decided_by", "rule symbolic lexical semantic llm label person none"],
]);
const FIELDS = ["outcome", "model", "theme", "type", "item", "decided_by", "confidence", "right"];
const GROUPINGS = ["tag.domain", "tag.capability", "tag.subtheme"];
// A longer list is searched by typing.
const LONGEST_MENU = 30;

const upTo = (end) => Array.from({ length: end }, (_, number) => number);

// [value, text] pairs, and whether there are `more`.
async function choicesOf(name, run, signal) {
  const listed = (values, more) => ({ more, choices: values.map((value) => [value, valueName(name, value)]) });
  if (VOCABULARY.has(name)) return listed(VOCABULARY.get(name).split(" "));
  if (name === "model") return listed(run.models);
  if (name === "item") return listed([], true);
  if (name === "right") return listed(upTo(run.models.length + 1).map(String));
  if (name === "confidence") return { choices: upTo(10).map((bin) => [bin, binName(bin / 10, (bin + 1) / 10)]) };
  const tag = name.startsWith(TAG) ? name.slice(TAG.length) : "";
  const { values, more } = await call("ListValues", { run: run.name, tag, types: name === "type" }, signal);
  return listed(values, more);
}

function valueControl({ choices, more }) {
  const options = choices.map(([value, text]) => h("option", { value }, text));
  // A value that stood there unasked would read as a filter in force.
  const none = h("option", { value: "", "data-none": true, hidden: true, selected: true }, t("Choose…"));
  if (!more && choices.length <= LONGEST_MENU) return h("select", { name: "value" }, none, options);
  const placeholder = choices.length ? t("Type to search") : null;
  const input = h("input", { name: "value", list: "values", required: true, autocomplete: "off", placeholder });
  return [input, h("datalist", { id: "values" }, options)];
}

function changesFor(name, value, parameters) {
  if (name === "confidence") return { confidence_above: value / 10, confidence_up_to: (+value + 1) / 10 };
  return { [name]: name === "right" ? value : [...new Set([...parameters.getAll(name), value])] };
}

export function picker(run, parameters, signal) {
  const option = (name) => h("option", { value: name }, filterName(name));
  const slot = h("div", { class: "slot" });
  const fail = showProblem(slot, signal);
  const choose = async () => {
    const name = field.value;
    fill(slot, "…");
    const choices = await choicesOf(name, run, signal);
    if (field.value === name) fill(slot, h("label", {}, inContext("filter", "Value"), valueControl(choices)));
  };
  // Naming the tags reads every item, so it waits until they may be wanted.
  let tags;
  const addTags = () => {
    tags ??= call("ListTags", { run: run.name }, signal).then(({ names }) => {
      field.append(...names.map((name) => TAG + name).filter((name) => !GROUPINGS.includes(name)).map(option));
    }, fail);
  };
  const events = { onchange: () => choose().catch(fail), onfocus: addTags, onpointerenter: addTags };
  const field = h("select", { name: "field", ...events }, [...FIELDS, ...GROUPINGS].map(option));
  const onsubmit = () => {
    const control = slot.querySelector("[name=value]");
    if (!control || control.querySelector("[data-none]:checked")) return;
    go(changed({ ...changesFor(field.value, control.value, parameters), page: null }));
  };
  choose().catch(fail);
  return h(
    "form",
    { class: "controls", onsubmit },
    h("label", {}, t("Add a filter"), field),
    slot,
    h("button", {}, t("Add")),
    gradingChoice(run, parameters.get("grading")),
  );
}
