// Two models, or two judges.

import { href } from "assay/address.js";
import { call } from "assay/api.js";
import { disagreementsPage } from "assay/compare/disagreements.js";
import { flipsPage } from "assay/compare/flips.js";
import { compareJudges } from "assay/compare/judges.js";
import { compareModels } from "assay/compare/models.js";
import { fill, h, tab } from "assay/dom.js";
import { t } from "assay/words.js";

export const listPage = (parameters, signal) =>
  (parameters.has("against") ? disagreementsPage : flipsPage)(parameters, signal);

export async function render(root, parameters, signal) {
  const run = parameters.get("run");
  const ofJudges = parameters.has("against");
  const address = (against) => href("compare", { run, against });
  const tabs = [tab(t("Two models"), address(null), !ofJudges), tab(t("Two judges"), address(""), ofJudges)];
  fill(root, h("h1", {}, t("Compare")), h("nav", { class: "tabs" }, tabs));
  // Each part is added as it comes, so that the pickers stay if a later one fails.
  const add = (...parts) => root.append(h("div", {}, parts));
  const described = await call("GetRun", { run }, signal);
  await (ofJudges ? compareJudges : compareModels)(add, described, parameters, signal);
}
