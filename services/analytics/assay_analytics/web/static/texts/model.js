// A model's name, with what a reader must know of its answer.

import { h } from "assay/dom.js";
import { t } from "assay/words.js";

export function modelLabel({ model, simulated, repeat }) {
  const remarks = [simulated && t("simulated"), repeat > 0 && t("repeat {repeat}", { repeat })];
  // A long name may break after its maker.
  const name = model.split(/(?<=\/)/).map((part, at) => [at > 0 && h("wbr"), part]);
  return [name, remarks.filter(Boolean).map((remark) => [" ", h("small", { class: "remark" }, remark)])];
}
