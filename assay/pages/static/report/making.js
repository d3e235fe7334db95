// How the run was made.

import { h, section } from "assay/dom.js";
import { count, t } from "assay/words.js";

export function makingSection({ run }) {
  return section("making", t("How the run was made", "运行的由来"), h("p", {}, t("Items: ", "题目："), count(run.items)));
}
