// The report, live or in its own file.

import { offline, viewModel } from "assay/api.js";
import { fill, h, section } from "assay/dom.js";
import { note, notesList } from "assay/notes.js";
import { abilitiesSection } from "assay/report/abilities.js";
import { domainsSection, themesSection } from "assay/report/breakdown.js";
import { calibrationSection } from "assay/report/calibration.js";
import { modelChoice } from "assay/report/choice.js";
import { columnsSection } from "assay/report/columns.js";
import { costSection } from "assay/report/cost.js";
import { difficultySection } from "assay/report/difficulty.js";
import { findingsSection } from "assay/report/findings.js";
import { head } from "assay/report/head.js";
import { instructionsSection } from "assay/report/instructions.js";
import { leaderboardSection } from "assay/report/leaderboard.js";
import { makingSection } from "assay/report/making.js";
import { marksSection } from "assay/report/marks.js";
import { repeatsSection } from "assay/report/repeats.js";
import { contents, undrawn, unfoldInPrint } from "assay/report/parts.js";
import { Scene } from "assay/report/scene.js";
import { stabilitySection } from "assay/report/stability.js";
import { t } from "assay/words.js";

const CHARTED = [
  leaderboardSection,
  themesSection,
  domainsSection,
  columnsSection,
  abilitiesSection,
  calibrationSection,
  marksSection,
  instructionsSection,
  repeatsSection,
  difficultySection,
  stabilitySection,
  costSection,
];

function notesSection({ report, profile, hidden_models: hidden }) {
  // The profile's notes are about the whole run, and may name models that this report leaves out.
  const notes = [...new Set([...report.notes, ...(hidden ? [] : profile.notes)])].filter(note);
  return notes.length > 0 && section("notes", t("Notes"), notesList(notes, null));
}

export async function render(root, parameters, signal) {
  const about = { run: parameters.get("run"), grading: parameters.get("grading") };
  const data = await viewModel("view_model", about, signal);
  if (signal.aborted) return;
  const scene = new Scene(data, parameters, signal);
  unfoldInPrint(root, signal);
  const settled = data.report.models.some((one) => one.settled);
  const charted = settled ? await Promise.all(CHARTED.map((part) => part(scene, parameters, signal))) : [];
  if (signal.aborted) return;
  const sections = [...charted, notesSection(data), makingSection(data)].filter(Boolean);
  const hint = t("Every cell, bar and point leads to its answers.");
  fill(
    root,
    head(data, signal),
    findingsSection(data),
    settled
      ? [contents(sections, signal), modelChoice(scene)]
      : undrawn(t("No answer is settled, so there is nothing to chart")),
    settled && !offline && h("p", { class: "hint" }, hint),
    sections,
  );
  if (settled) await Promise.all([scene.charts.start(), scene.deferred.restore()]);
}
