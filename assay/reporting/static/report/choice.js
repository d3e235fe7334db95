// Chooses the models that the charts show.

import { controls, fill, h } from "assay/dom.js";
import { SHOWN_AT_FIRST } from "assay/report/scene.js";
import { modelName, t } from "assay/words.js";

export function modelChoice(scene) {
  const { models } = scene.report;
  if (models.length < 2) return null;
  const many = models.length > SHOWN_AT_FIRST;
  const show = (chosen) => scene.show(!many && chosen?.length === models.length ? null : chosen);
  const onchange = () => show(models.filter((_, at) => boxes[at].checked));
  const boxes = models.map(() => h("input", { type: "checkbox", onchange }));
  const labels = models.map((one, at) => h("label", {}, boxes[at], modelName(one)));
  const matches = () => models.filter((_, at) => !labels[at].hidden);
  const only = h("button", { onclick: () => show(matches()) }, t("All"));
  const none = h("button", { onclick: () => show([]) }, t("None"));
  const oninput = ({ target }) => {
    const sought = target.value.trim().toLowerCase();
    models.forEach(({ model }, at) => (labels[at].hidden = !model.toLowerCase().includes(sought)));
    only.textContent = sought ? t("All listed below") : t("All");
    only.disabled = !matches().length;
  };
  const summary = h("summary");
  scene.watch("shown", () => {
    const { shown } = scene;
    boxes.forEach((box, at) => (box.checked = shown.includes(models[at])));
    const [some, all] = [shown.length, models.length];
    const top = !scene.chosen && shown.every((one, at) => one === models[at]);
    const said = top
      ? t("The charts show the top {some} of {all} models.", { some, all })
      : t("The charts show {some} of {all} models.", { some, all });
    fill(summary, some === all ? t("The charts show all {all} models.", { all }) : said);
    summary.append(h("span", { class: "change" }, t("Choose models")));
  });
  const search = h("label", {}, t("Search"), h("input", { type: "search", oninput }));
  const reset = h("button", { onclick: () => show(null) }, t("Top {shown_at_first}", { shown_at_first: SHOWN_AT_FIRST }));
  const list = h("div", { class: "models" }, labels);
  return h("details", { class: "choice" }, summary, controls(many && search, only, none, many && reset), list);
}
