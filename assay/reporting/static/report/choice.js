// Chooses the models that the charts show.

import { controls, fill, h } from "assay/dom.js";
import { SHOWN_AT_FIRST } from "assay/report/scene.js";
import { modelName, t } from "assay/words.js";

export function modelChoice(scene) {
  const { models } = scene.report;
  if (models.length <= SHOWN_AT_FIRST && scene.shown.length === models.length) return null;
  const show = (chosen) => scene.show(chosen.map(({ model }) => model));
  const onchange = () => show(models.filter((_, at) => boxes[at].checked));
  const boxes = models.map(() => h("input", { type: "checkbox", onchange }));
  const labels = models.map((one, at) => h("label", {}, boxes[at], modelName(one)));
  const matches = () => models.filter((_, at) => !labels[at].hidden);
  const only = h("button", { onclick: () => show(matches()) }, t("All listed below"));
  const oninput = ({ target }) => {
    const sought = target.value.trim().toLowerCase();
    models.forEach(({ model }, at) => (labels[at].hidden = !model.toLowerCase().includes(sought)));
    only.disabled = !matches().length;
  };
  const summary = h("summary");
  scene.watch("shown", () => {
    const { shown } = scene;
    boxes.forEach((box, at) => (box.checked = shown.includes(models[at])));
    const [some, all] = [shown.length, models.length];
    const top = shown.every((one, at) => one === models[at]);
    const said = top
      ? t("The charts show the top {some} of {all} models.", { some, all })
      : t("The charts show {some} chosen models of {all}.", { some, all });
    fill(summary, some === all ? t("The charts show all {all} models.", { all }) : said);
    summary.append(h("span", { class: "change" }, t("Choose models")));
  });
  const search = h("label", {}, t("Search"), h("input", { type: "search", oninput }));
  const reset = h("button", { onclick: () => show([]) }, t("Top {shown_at_first}", { shown_at_first: SHOWN_AT_FIRST }));
  const list = h("div", { class: "models" }, labels);
  return h("details", { class: "choice" }, summary, controls(search, only, reset), list);
}
