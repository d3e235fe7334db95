// The runs.

import { href } from "assay/address.js";
import { call } from "assay/api.js";
import { fill, h, table } from "assay/dom.js";
import { count, t } from "assay/words.js";

export async function render(root, parameters, signal) {
  const { runs } = await call("ListRuns", {}, signal);
  const row = (run) => [h("a", { href: href("report", { run: run.name }) }, run.name), count(run.items)];
  fill(root, h("h1", {}, t("Runs", "运行")), table([t("Run", "运行"), { text: t("Items", "题目"), number: true }], runs.map(row)));
}
