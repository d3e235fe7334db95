// Heat maps of scores: by theme and type, and by domain and capability.

import { h, section } from "assay/dom.js";
import { exportButtons } from "assay/report/exports.js";
import { FEW_COLUMNS, heatMap, MOST_ROWS, scoreCell, THIN } from "assay/report/heat.js";
import { pair, panel, reading, undrawn } from "assay/report/parts.js";
import { byModel, byName, own } from "assay/report/scene.js";
import { modelName, scored, t, typeName } from "assay/words.js";

export const key = ({ report }) =>
  reading(
    t(
      "{figure} in percent; darker is higher. Parentheses mean fewer than {thin} answers, a range means under " +
        "95% settled, and a dot means no answers.",
      { figure: report.models.some(scored) ? t("Score") : t("Accuracy"), thin: THIN },
    ),
  );

// By the name of their table. `parameter` filters the answers by such a group.
const GROUPS = {
  themes: { of: "report", field: "by_theme", parameter: "theme" },
  types: { of: "report", field: "by_type", parameter: "type" },
  domains: { of: "profile", field: "by_domain", parameter: "tag.domain" },
  capabilities: { of: "profile", field: "by_capability", parameter: "tag.capability" },
};

function overview(scene, title, tableName, columns) {
  const { of, field, parameter } = GROUPS[tableName];
  const map = scene.detailed("shown", { of, fields: [field] }, (shown, { profile }) => {
    const cell = (one, name) => {
      const score = own(one[field], of === "profile" ? profile[tableName].indexOf(name) : name);
      return scoreCell(score, scene.answers({ model: one.model, [parameter]: name }));
    };
    return heatMap(scene, { title, rows: byModel(shown), columns, cell });
  });
  const exports = exportButtons(scene, tableName);
  return h("div", { class: columns.length > FEW_COLUMNS && "whole" }, panel(title, exports, map));
}

function detail(scene, title, rows, columns, request, draw) {
  const map = scene.detailed("focus", request, (one, parts) => draw(one, `${title} · ${modelName(scene.focus)}`, parts));
  const whole = columns.length > FEW_COLUMNS || rows.length > MOST_ROWS;
  return h("div", { class: whole && "whole" }, panel(title, scene.focusSelector(), map));
}

export function themesSection(scene) {
  const themes = byName(scene.report.themes);
  const types = byName(scene.report.types, typeName);
  const matrix = ({ model, by_theme_and_type: scores }, title) => {
    if (scene.report.omitted.includes("by_theme_and_type")) return undrawn(t("Left out for size"));
    const cell = (theme, type) =>
      scoreCell(own(own(scores, theme)?.by_type, type), scene.answers({ model, theme, type }));
    return heatMap(scene, { title, rows: themes, columns: types, cell });
  };
  const several = types.length > 1;
  return section(
    "themes",
    t("Themes and types"),
    key(scene),
    pair(
      overview(scene, t("By theme"), "themes", themes),
      several && overview(scene, t("By type"), "types", types),
      several && detail(scene, t("Theme × type"), themes, types, { fields: ["by_theme_and_type"] }, matrix),
    ),
    !several && undrawn(t("Every item is of one type: {title}", { title: types[0].title })),
  );
}

export function domainsSection(scene) {
  const { profile } = scene.viewModel;
  const title = t("Domains and capabilities");
  if (!profile.models.length)
    return section("domains", title, undrawn(t("There is no profile"), profile.notes));
  const [ownDomains, ownCapabilities] = [!profile.domains_are_themes, !profile.capabilities_are_types];
  if (!ownDomains && !ownCapabilities) return null;
  const domains = byName(profile.domains);
  const capabilities = byName(profile.capabilities, typeName);
  const matrix = (one, title, { profile }) => {
    const cells = one?.cells ?? [];
    if (!cells.length) return undrawn(t("The profile has no cells for this model"));
    const scores = new Map(cells.map(({ domain, capability, score }) => [`${domain} ${capability}`, score]));
    const cell = (domain, capability) =>
      scoreCell(
        scores.get(`${profile.domains.indexOf(domain)} ${profile.capabilities.indexOf(capability)}`),
        scene.answers({ model: one.model, "tag.domain": domain, "tag.capability": capability }),
      );
    return heatMap(scene, { title, rows: domains, columns: capabilities, cell });
  };
  return section(
    "domains",
    title,
    key(scene),
    pair(
      ownDomains && overview(scene, t("By domain"), "domains", domains),
      ownCapabilities && overview(scene, t("By capability"), "capabilities", capabilities),
      detail(scene, t("Domain × capability"), domains, capabilities, { of: "profile", fields: ["cells"] }, matrix),
    ),
  );
}
