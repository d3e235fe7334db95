// Scores by one of the user's own columns. A file has those that it was written with.

import { remember } from "assay/address.js";
import { call, offline } from "assay/api.js";
import { controls, fill, h, section, select } from "assay/dom.js";
import { key } from "assay/report/breakdown.js";
import { exportButtons } from "assay/report/exports.js";
import { heatMap, scoreCell } from "assay/report/heat.js";
import { panel, undrawn } from "assay/report/parts.js";
import { byModel, byName, own } from "assay/report/scene.js";
import { t, typeName } from "assay/words.js";

function panels(scene, { report }) {
  const draw = ({ name, field, values }) => {
    const title = t("By {column}", { column: name });
    const columns = byName(values, (value) => (!value ? t("(blank)") : field === "type" ? typeName(value) : value));
    const rows = byModel(scene.entries(report, scene.shown));
    const cell = ({ model, by }, value) =>
      scoreCell(own(own(by, name), value), scene.answers({ model, [`column.${name}`]: value }));
    const exports = exportButtons(scene, `by-${name}`, offline ? undefined : [name]);
    return panel(title, exports, heatMap(scene, { title, rows, columns, cell }));
  };
  return [key(scene), report.columns.map(draw)];
}

export async function columnsSection(scene, parameters, signal) {
  const { run, columns } = scene.report;
  let chosen = (!offline && parameters.get("by")) || "";
  const tags = offline ? [] : (await call("ListTags", { run }, signal)).names;
  if (!columns.length && !tags.length && !chosen) return null;
  const body = h("div");

  function content() {
    if (!offline && !chosen) return null;
    if (!scene.shown.length) return undrawn(t("No model is chosen"));
    if (offline) return panels(scene, scene.viewModel);
    const request = { by: [chosen], fields: ["by"], models: scene.shown.map(({ model }) => model) };
    return scene.deferred.add(request, (parts) => panels(scene, parts), body);
  }
  function choose(name) {
    chosen = name;
    remember({ by: name || null });
    fill(body, content());
    scene.sweep();
  }

  scene.watch("shown", () => fill(body, content()));
  const choices = [...new Set(["", ...tags, chosen])].map((name) => [name, name || t("Choose a column")]);
  const choice = !offline && controls(select(t("Column"), choices, chosen, choose));
  return section("columns", t("Your columns"), choice, body);
}
