// Chooses which of a run's gradings a view shows.

import { changed, go } from "assay/address.js";
import { select } from "assay/dom.js";
import { t } from "assay/words.js";

export function gradingChoice({ gradings }, chosen) {
  if (gradings.length < 2) return null;
  const choices = gradings.map(({ name, primary }) => [name, primary ? t("{name} (primary)", { name }) : name]);
  const shown = chosen || gradings.find((grading) => grading.primary).name;
  const control = select(t("Grading"), choices, shown, (grading) => go(changed({ grading, page: null })));
  control.className = "grading";
  return control;
}
