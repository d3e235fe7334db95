// pass@k, all k pass and the majority vote.

import { details } from "assay/dom.js";
import { chapter, reportTable } from "assay/report/parts.js";
import { t } from "assay/words.js";

const MOST_UNFOLDED = 40;

export function repeatsSection(scene) {
  const sent = scene.viewModel.page_tables.repeats;
  if (sent === undefined) return null;
  const table = reportTable(scene, "repeats");
  return chapter(
    scene,
    "repeats",
    t("Repeats"),
    t("How often one of k replies to an item is correct, and how often all are."),
    !sent || sent.en.rows.length > MOST_UNFOLDED ? details(t("As a table"), table) : table,
  );
}
