// Tells a visitor who may not change a run, before they try.

import { call } from "assay/api.js";
import { h } from "assay/dom.js";
import { t } from "assay/words.js";

// Null if the visitor may change it.
export function readOnlyNotice({ read_only: why, team }) {
  if (!why) return null;
  const text =
    why === "shared"
      ? t("The team {team} shared this run for reading. Only that team can change it.", { team })
      : t("Your token may only read. Changing this run needs one of the role submit.");
  return h("p", { class: "notice read-only" }, text);
}

export const readOnly = async (run, signal) => readOnlyNotice((await call("GetRun", { run }, signal)).run);
