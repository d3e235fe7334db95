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

// `scoreOf(model, name)` is the model's score on the answers whose `parameter` has that name.
function overview(scene, title, tableName, columns, parameter, scoreOf) {
  const cell = (one, name) => scoreCell(scoreOf(one, name), scene.answers({ model: one.model, [parameter]: name }));
  const map = scene.following("shown", (shown) => heatMap(scene, { title, rows: byModel(shown), columns, cell }));
  const exports = exportButtons(scene.viewModel, tableName);
  return h("div", { class: columns.length > FEW_COLUMNS && "whole" }, panel(title, exports, map));
}

function detail(scene, title, rows, columns, draw) {
  const map = scene.following("focus", (one) => draw(one, `${title} · ${modelName(one)}`));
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
      overview(scene, t("By theme"), "themes", themes, "theme", (one, name) => own(one.by_theme, name)),
      several && overview(scene, t("By type"), "types", types, "type", (one, name) => own(one.by_type, name)),
      several && detail(scene, t("Theme × type"), themes, types, matrix),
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
  const profileOf = (one) => scene.entries(profile, [one])[0];
  const inDomain = (one, name) => profileOf(one)?.by_domain[profile.domains.indexOf(name)];
  const inCapability = (one, name) => profileOf(one)?.by_capability[profile.capabilities.indexOf(name)];
  const matrix = (one, title) => {
    const cells = profileOf(one)?.cells ?? [];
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
      ownDomains && overview(scene, t("By domain"), "domains", domains, "tag.domain", inDomain),
      ownCapabilities &&
        overview(scene, t("By capability"), "capabilities", capabilities, "tag.capability", inCapability),
      detail(scene, t("Domain × capability"), domains, capabilities, matrix),
    ),
  );
}
