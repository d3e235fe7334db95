// The plain sentences that open the report. assay/reporting/findings/ writes them, as parts.

import { href } from "assay/address.js";
import { offline } from "assay/api.js";
import { details, faint, h, link, section, terms, unfolding } from "assay/dom.js";
import { fullNote } from "assay/notes.js";
import { language, orNone, t, typeName } from "assay/words.js";

function content(part) {
  if ("note" in part) return fullNote(part.note);
  if ("text" in part) return part.text;
  const name = part.kind === "capability" ? typeName(part.name) : part.name;
  return h("bdi", {}, orNone(name));
}

export function findingsSection({ findings, report }) {
  const about = { run: report.run, grading: report.grading };
  const address = ({ view, parameters }) => !offline && href(view, { ...about, ...parameters });
  function linked(part) {
    if (!part.rest) return link(content(part), part.link && address(part.link));
    return unfolding(part.text.match(/^ */)[0], part.text.trim(), part.rest.map(linked));
  }
  const sentence = (phrase) => phrase[language()].map(linked);
  const line = (phrase) => {
    const [first, ...rest] = sentence(phrase);
    return h("p", {}, h("span", { class: "subject" }, first), rest);
  };
  const finding = ({ topic, title, lines, more }) => {
    const said = [lines.map(line), more.length > 0 && details(t("More"), more.map(line))];
    return h("div", { "data-topic": topic }, terms([[sentence(title), said]]));
  };
  const legend = t(
    "Brackets hold 95% intervals. Intervals and tests allow for the choice of items, not for the judge's " +
      "mistakes.",
  );
  return section("findings", t("Findings"), h("dl", { class: "findings" }, findings.map(finding)), faint(legend));
}
