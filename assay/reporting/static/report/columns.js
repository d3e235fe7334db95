// Scores by one of the user's own columns. A file has those that it was written with.

import { remember } from "assay/address.js";
import { call, offline } from "assay/api.js";
import { controls, fill, h, problem, section, select } from "assay/dom.js";
import { key } from "assay/report/breakdown.js";
import { exportButtons } from "assay/report/exports.js";
import { heatMap, scoreCell } from "assay/report/heat.js";
import { panel, undrawn } from "assay/report/parts.js";
import { byModel, byName, own } from "assay/report/scene.js";
import { t, typeName } from "assay/words.js";

function panels(scene, viewModel) {
  const draw = ({ name, field, values }) => {
    const title = t("By {column}", { column: name });
    const columns = byName(values, (value) => (!value ? t("(blank)") : field === "type" ? typeName(value) : value));
    const rows = byModel(scene.entries(viewModel.report, scene.shown));
    const cell = ({ model, by }, value) =>
      scoreCell(own(own(by, name), value), scene.answers({ model, [`column.${name}`]: value }));
    const map = rows.length ? heatMap(scene, { title, rows, columns, cell }) : undrawn(t("No model is chosen"));
    return panel(title, exportButtons(viewModel, `by-${name}`), map);
  };
  return viewModel.report.columns.length > 0 && [key(scene), viewModel.report.columns.map(draw)];
}

export async function columnsSection(scene, parameters, signal) {
  const { run, grading, columns } = scene.report;
  const asked = (!offline && parameters.get("by")) || "";
  const tags = offline ? [] : (await call("ListTags", { run }, signal)).names;
  if (!columns.length && !tags.length && !asked) return null;
  const body = h("div");
  let [content, latest] = [() => panels(scene, scene.viewModel), asked];

  // A column that the server refuses must not cost the rest of the report.
  async function load(name) {
    const loaded = await call("view_model", { run, grading, by: [name] }, signal).then(
      (viewModel) => () => panels(scene, viewModel),
      (error) => () => problem(error),
    );
    if (name === latest) content = loaded;
  }
  async function choose(name) {
    latest = name;
    remember({ by: name || null });
    if (name) await load(name);
    else content = () => null;
    if (signal.aborted || name !== latest) return;
    fill(body, content());
    scene.charts.sweep();
  }

  if (asked) await load(asked);
  scene.watch("shown", () => fill(body, content()));
  const choices = [...new Set(["", ...tags, asked])].map((name) => [name, name || t("Choose a column")]);
  const choice = !offline && controls(select(t("Column"), choices, asked, choose));
  return section("columns", t("Your columns"), choice, body);
}
