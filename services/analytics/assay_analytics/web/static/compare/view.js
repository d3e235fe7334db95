// Two models, or two judges.

import { href } from "assay/address.js";
import { compareJudges } from "assay/compare/judges.js";
import { compareModels } from "assay/compare/models.js";
import { fill, h, tab } from "assay/dom.js";
import { t } from "assay/words.js";

export async function render(root, parameters, signal) {
  const about = { run: parameters.get("run"), grading: parameters.get("grading") };
  const ofJudges = parameters.has("against");
  const address = (against) => href("compare", { ...about, against });
  const tabs = [tab(t("Two models"), address(null), !ofJudges), tab(t("Two judges"), address(""), ofJudges)];
  fill(root, h("h1", {}, t("Compare")), h("nav", { class: "tabs" }, tabs));
  // Each part is added as it comes, so that the pickers stay if a later one fails.
  const add = (...parts) => root.append(h("div", {}, parts));
  await (ofJudges ? compareJudges : compareModels)(add, about, parameters, signal);
}
