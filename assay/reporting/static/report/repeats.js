// pass@k, all k pass and the majority vote.

import { details } from "assay/dom.js";
import { chapter, reportTable } from "assay/report/parts.js";
import { t } from "assay/words.js";

const MOST_UNFOLDED = 40;

export function repeatsSection(scene) {
  const rows = scene.viewModel.page_tables.repeats?.en.rows.length;
  if (!rows) return null;
  const table = reportTable(scene, "repeats");
  return chapter(
    scene,
    "repeats",
    t("Repeats"),
    t("How often one of k replies to an item is correct, and how often all are."),
    rows > MOST_UNFOLDED ? details(t("As a table"), table) : table,
  );
}
