// The report, live or in its own file.

import { dossier } from "assay/api.js";
import { fill, h } from "assay/dom.js";
import { exportButtons } from "assay/report/exports.js";
import { findingsSection } from "assay/report/findings.js";
import { makingSection } from "assay/report/making.js";

export async function render(root, parameters, signal) {
  const data = await dossier(parameters.get("run"), parameters.get("grading") ?? "", signal);
  fill(root, h("h1", {}, data.report.run), findingsSection(data), exportButtons(data, "leaderboard"), makingSection(data));
}
