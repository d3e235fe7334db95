// The plain sentences that open the report. assay/pages/findings/ writes them, as parts.

import { href } from "assay/address.js";
import { offline } from "assay/api.js";
import { h, section } from "assay/dom.js";
import { note } from "assay/notes.js";
import { language, orNone, t, typeName } from "assay/words.js";

function content(part) {
  if ("note" in part) return note(part.note);
  // Only our own text is read for `commands`, never a name.
  if ("text" in part) return part.text.split("`").map((piece, at) => (at % 2 ? h("code", {}, piece) : piece));
  const name = part.kind === "capability" ? typeName(part.name) : part.name;
  return h("bdi", {}, orNone(name));
}

export function findingsSection({ findings, report }) {
  const about = { run: report.run, grading: report.grading };
  const linked = (part) =>
    part.link && !offline
      ? h("a", { href: href(part.link.view, { ...about, ...part.link.parameters }) }, content(part))
      : content(part);
  const sentence = (phrase) => phrase[language()].map(linked);
  const line = (phrase) => {
    const [first, ...rest] = sentence(phrase);
    return h("p", {}, h("span", { class: "subject" }, first), rest);
  };
  const finding = ({ topic, title, lines, more }) =>
    h(
      "div",
      { "data-topic": topic },
      h("dt", {}, sentence(title)),
      h(
        "dd",
        {},
        lines.map(line),
        more.length > 0 && h("details", {}, h("summary", {}, t("More")), more.map(line)),
      ),
    );
  const legend = t(
    "Brackets hold 95% intervals. Intervals and tests allow for the choice of items, not for the judge's " +
      "mistakes.",
  );
  return section(
    "findings",
    t("Findings"),
    h("dl", { class: "findings" }, findings.map(finding)),
    h("p", { class: "faint" }, legend),
  );
}
