// How the run was made.

import { code, details, faint, h, section, table, terms } from "assay/dom.js";
import { count, deciderName, inContext, modelName, money, NONE, orNone, percent, t, typeName } from "assay/words.js";

const MOST_LISTED = 8;

const line = (...children) => h("p", {}, children);
const verbatim = (text) => h("pre", { class: "text" }, text);
const listed = (texts) => texts.filter(Boolean).join(t("; "));
const time = (stamp) => `${stamp.slice(0, 16).replace("T", " ")} UTC`;
const labelled = (label, text) => `${label}${t(": ")}${text}`;

function counts(label, entries, name = orNone) {
  const text = entries.map((one) => `${name(one.name)} (${count(one.count)})`).join(t(", "));
  if (entries.length > MOST_LISTED) return details(labelled(label, count(entries.length)), text);
  return entries.length > 0 && line(labelled(label, text));
}

function items({ count: total, files, types, themes, digest }) {
  return [
    line(count(total), " · ", labelled(t("digest"), ""), code(digest)),
    counts(t("Files"), files),
    counts(t("Types"), types, typeName),
    counts(t("Themes"), themes),
  ];
}

function prompt({ name, text, items, custom }) {
  const origin = custom ? t("custom") : t("built in");
  const title = [name, origin, items > 0 && labelled(t("items"), count(items))].filter(Boolean).join(" · ");
  return text ? details(title, verbatim(text)) : line(title);
}

function sampling({ share, strategy, seed, precision, decision, baseline, margin }) {
  return listed([
    t("Sampled: at most {share} of the calls", { share: percent(share || 1) }),
    labelled(t("strategy"), strategy || "default"),
    labelled(t("seed"), seed),
    precision > 0 && labelled(t("precision"), precision),
    decision && labelled(t("decision"), decision),
    baseline && labelled(t("baseline"), baseline),
    margin != null && labelled(t("margin"), margin),
  ]);
}

function episodes({ limits, versions, user }) {
  return [
    t("episodes of at most {steps} steps", { steps: limits.steps }),
    ...Object.entries(versions).map((entry) => entry.join(" ")),
    ...(user ? [t("the user played by {model}", { model: user.name })] : []),
  ];
}

function settings({ asking, examples }) {
  const { repeats, shots, shuffle_seed: seed, budget } = asking;
  const shuffled = t("options shuffled with seed {seed}", { seed });
  const chosen = [
    labelled(t("Repeats"), repeats || 1),
    labelled(t("shots"), shots ? t("{shots}, from {examples} examples", { shots, examples }) : 0),
    seed == null ? t("options in their own order") : shuffled,
    ...(asking.native_tools ? [t("tools offered through the API")] : []),
    ...(asking.episodes ? episodes(asking.episodes) : []),
    budget == null ? t("no budget") : labelled(t("budget"), money(budget)),
  ];
  return [line(listed(chosen)), asking.sampling && line(sampling(asking.sampling))];
}

function modelTable(models, { served }) {
  const row = (one) => [
    modelName({ model: one.name, simulated: one.simulated }),
    one.imported ? t("imported replies") : [one.target?.name, one.provider, one.model].filter(Boolean).join(" · "),
    ...(served ? [one.served.join(", ") || NONE] : []),
    [
      one.imported ? NONE : h("code", { class: "text" }, one.settings_json || "{}"),
      one.target?.options_json && h("code", { class: "text" }, ` ${one.target.options_json}`),
      one.system_prompt && details(t("System prompt"), verbatim(one.system_prompt)),
    ],
  ];
  const names = [t("Model"), t("Requested"), ...(served ? [t("Served")] : [])];
  return table([...names, t("Request settings")], models.map(row));
}

function models(all) {
  const [imported, simulated] = ["imported", "simulated"].map((kind) => all.filter((one) => one[kind]).length);
  const summary = listed([
    labelled(t("In all"), count(all.length)),
    imported > 0 && labelled(t("with imported replies"), count(imported)),
    simulated > 0 && labelled(t("simulated"), count(simulated)),
  ]);
  if (imported === all.length) return line(summary);
  const each = modelTable(all, { served: true });
  return all.length > MOST_LISTED ? details(summary, each) : each;
}

function judge({ judge: own, deciders }, hidden) {
  const { plugin, semantic_model: semantic, semantic_threshold: threshold } = own;
  const chosen = [
    own.name,
    labelled(t("policy"), own.policy),
    own.rules_version && labelled(t("version of the built-in rules and prompts"), own.rules_version),
    own.skip_rules && t("rules skipped"),
    own.tolerance != null && labelled(t("tolerance"), own.tolerance),
    semantic && labelled(t("similarity filter"), threshold == null ? semantic : `${semantic} ≥ ${threshold}`),
    plugin && labelled(t("plugin"), `${plugin.name} ${plugin.version} ${plugin.options_json}`.trim()),
  ];
  const label = hidden ? t("Verdicts on all of the run's models") : t("Verdicts by");
  return [
    line(listed(chosen)),
    counts(label, deciders, deciderName),
    own.models.length > 0 && modelTable(own.models, { served: false }),
    own.prompts.map(prompt),
  ];
}

function dates({ created, submitted, judged }, written) {
  const stamps = [
    [t("Created"), created],
    [t("last submitted"), time(submitted) !== time(created) && submitted],
    [t("last verdict"), judged],
    [t("this file"), written],
  ];
  return listed(stamps.map(([label, stamp]) => stamp && labelled(label, time(stamp))));
}

function versions({ versions: made, reporting_version: reporting }) {
  return listed([
    made.length > 0 && labelled(t("Run with"), made.join(", ")),
    labelled(made.length ? t("reported with") : t("Reported with"), reporting),
  ]);
}

export function makingSection({ record, written, hidden_models: hidden }) {
  const imported = t("Unknown: the replies came with the items.");
  const withheld = t(
    "The run is another team's, so system prompts, the judge's own prompts and a plugin's options are not shown.",
  );
  const rows = [
    [inContext("record", "Items"), items(record.items)],
    [t("Prompts"), record.asking ? record.prompts.map(prompt) : imported],
    record.asking && [t("Settings"), settings(record)],
    [t("Models"), models(record.models)],
    [t("Judge"), judge(record, hidden)],
    [t("Dates"), dates(record, written)],
    ["Assay", versions(record)],
  ];
  return section(
    "making",
    t("How the run was made"),
    h("dl", {}, terms(rows.filter(Boolean))),
    record.withheld && faint(withheld),
  );
}
