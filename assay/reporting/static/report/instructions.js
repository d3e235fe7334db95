// How well the models follow instructions, and which they fail.

import { exportButtons } from "assay/report/exports.js";
import { chapter, panel, reportTable } from "assay/report/parts.js";
import { t } from "assay/words.js";

export function instructionsSection(scene) {
  const tables = scene.viewModel.page_tables;
  if (!("instructions" in tables)) return null;
  const failed = "failed-instructions";
  return chapter(
    scene,
    "instructions",
    t("Instructions followed"),
    t("A program checks each instruction. A prompt passes if all of its instructions do."),
    reportTable(scene, "instructions"),
    failed in tables && panel(t("Instructions failed"), exportButtons(scene, failed), reportTable(scene, failed)),
  );
}
