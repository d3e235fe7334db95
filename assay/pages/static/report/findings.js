// The plain sentences that open the report.

import { h, section } from "assay/dom.js";
import { t } from "assay/words.js";

export function findingsSection(dossier) {
  return section("findings", t("Findings", "主要发现"), h("dl", {}, dossier.findings.map((one) => h("dt", {}, t(one.en, one.zh)))));
}
