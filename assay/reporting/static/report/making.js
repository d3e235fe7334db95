// How the run was made.

import { h, section, table } from "assay/dom.js";
import { NONE, count, deciderName, modelName, money, orNone, percent, t, typeName } from "assay/words.js";

const MOST_LISTED = 8;

const line = (...children) => h("p", {}, children);
const folded = (summary, ...children) => h("details", {}, h("summary", {}, summary), children);
const verbatim = (text) => h("pre", { class: "text" }, text);
const listed = (texts) => texts.filter(Boolean).join(t("; ", "；"));
const time = (stamp) => `${stamp.slice(0, 16).replace("T", " ")} UTC`;
const labelled = (label, text) => `${label}${t(": ", "：")}${text}`;

function counts(label, entries, name = orNone) {
  const text = entries.map((one) => `${name(one.name)} (${count(one.count)})`).join(t(", ", "、"));
  if (entries.length > MOST_LISTED) return folded(labelled(label, count(entries.length)), text);
  return entries.length > 0 && line(labelled(label, text));
}

function items({ count: total, files, types, themes, digest }) {
  return [
    line(count(total), " · ", labelled(t("digest", "内容摘要"), ""), h("code", {}, digest)),
    counts(t("Files", "文件"), files),
    counts(t("Types", "题型"), types, typeName),
    counts(t("Themes", "主题"), themes),
  ];
}

function prompt({ name, text, items, custom }) {
  const origin = custom ? t("custom", "自定义") : t("built in", "内置");
  const title = [name, origin, items > 0 && labelled(t("items", "题目"), count(items))].filter(Boolean).join(" · ");
  return text ? folded(title, verbatim(text)) : line(title);
}

function sampling({ share, strategy, seed, precision, decision, baseline, margin }) {
  return listed([
    t(`Sampled: at most ${percent(share || 1)} of the calls`, `抽样：至多 ${percent(share || 1)} 的调用`),
    labelled(t("strategy", "策略"), strategy || "default"),
    labelled(t("seed", "种子"), seed),
    precision > 0 && labelled(t("precision", "精度"), precision),
    decision && labelled(t("decision", "决策"), decision),
    baseline && labelled(t("baseline", "基线"), baseline),
    margin != null && labelled(t("margin", "容差"), margin),
  ]);
}

function settings({ asking, examples }) {
  const { repeats, shots, shuffle_seed: seed, budget } = asking;
  const shuffled = t(`options shuffled with seed ${seed}`, `选项按种子 ${seed} 打乱`);
  const chosen = [
    labelled(t("Repeats", "重复次数"), repeats || 1),
    labelled(t("shots", "示例数"), shots ? t(`${shots}, from ${examples} examples`, `${shots}（共 ${examples} 个）`) : 0),
    seed == null ? t("options in their own order", "选项保持原顺序") : shuffled,
    budget == null ? t("no budget", "未设预算") : labelled(t("budget", "预算"), money(budget)),
  ];
  return [line(listed(chosen)), asking.sampling && line(sampling(asking.sampling))];
}

function modelTable(models, { served }) {
  const row = (one) => [
    modelName({ model: one.name, simulated: one.simulated }),
    one.imported ? t("imported replies", "导入的回复") : [one.target?.name, one.provider, one.model].filter(Boolean).join(" · "),
    ...(served ? [one.served.join(", ") || NONE] : []),
    [
      one.imported ? NONE : h("code", { class: "text" }, one.settings_json || "{}"),
      one.target?.options_json && h("code", { class: "text" }, ` ${one.target.options_json}`),
      one.system_prompt && folded(t("System prompt", "系统提示词"), verbatim(one.system_prompt)),
    ],
  ];
  const names = [t("Model", "模型"), t("Requested", "请求的模型"), ...(served ? [t("Served", "实际提供的模型")] : [])];
  return table([...names, t("Request settings", "请求参数")], models.map(row));
}

function models(all) {
  const [imported, simulated] = ["imported", "simulated"].map((kind) => all.filter((one) => one[kind]).length);
  const summary = listed([
    labelled(t("In all", "总数"), count(all.length)),
    imported > 0 && labelled(t("with imported replies", "回复为导入"), count(imported)),
    simulated > 0 && labelled(t("simulated", "模拟"), count(simulated)),
  ]);
  if (imported === all.length) return line(summary);
  const each = modelTable(all, { served: true });
  return all.length > MOST_LISTED ? folded(summary, each) : each;
}

function judge({ judge: own, deciders }, hidden) {
  const { plugin, semantic_model: semantic, semantic_threshold: threshold } = own;
  const chosen = [
    own.name,
    labelled(t("policy", "策略"), own.policy),
    own.rules_version && labelled(t("version of the built-in rules and prompts", "内置规则与提示词版本"), own.rules_version),
    own.skip_rules && t("rules skipped", "跳过规则"),
    own.tolerance != null && labelled(t("tolerance", "数值容差"), own.tolerance),
    semantic && labelled(t("similarity filter", "语义过滤"), threshold == null ? semantic : `${semantic} ≥ ${threshold}`),
    plugin && labelled(t("plugin", "插件"), `${plugin.name} ${plugin.version} ${plugin.options_json}`.trim()),
  ];
  const label = hidden ? t("Verdicts on all of the run's models", "全部模型的判定方式") : t("Verdicts by", "判定方式");
  return [
    line(listed(chosen)),
    counts(label, deciders, deciderName),
    own.models.length > 0 && modelTable(own.models, { served: false }),
    own.prompts.map(prompt),
  ];
}

function dates({ created, submitted, judged }, written) {
  const stamps = [
    [t("Created", "创建"), created],
    [t("last submitted", "最近提交"), time(submitted) !== time(created) && submitted],
    [t("last verdict", "最近判定"), judged],
    [t("this file", "本文件生成"), written],
  ];
  return listed(stamps.map(([label, stamp]) => stamp && labelled(label, time(stamp))));
}

function versions({ versions: made, reporting_version: reporting }) {
  return listed([
    made.length > 0 && labelled(t("Run with", "运行所用版本"), made.join(", ")),
    labelled(made.length ? t("reported with", "报告所用版本") : t("Reported with", "报告所用版本"), reporting),
  ]);
}

export function makingSection({ record, written, hidden_models: hidden }) {
  const imported = t("Unknown: the replies came with the items.", "未知：回复随题目一同导入。");
  const withheld = t(
    "The run is another team's, so system prompts, the judge's own prompts and a plugin's options are not shown.",
    "本次运行属于其他团队，因此不显示系统提示词、评判器的自定义提示词和插件选项。",
  );
  const rows = [
    [t("Items", "题目"), items(record.items)],
    [t("Prompts", "提示词"), record.asking ? record.prompts.map(prompt) : imported],
    record.asking && [t("Settings", "设置"), settings(record)],
    [t("Models", "模型"), models(record.models)],
    [t("Judge", "评判器"), judge(record, hidden)],
    [t("Dates", "时间"), dates(record, written)],
    ["Assay", versions(record)],
  ];
  return section(
    "making",
    t("How the run was made", "运行记录"),
    h("dl", {}, rows.map((row) => row && [h("dt", {}, row[0]), h("dd", {}, row[1])])),
    record.withheld && h("p", { class: "faint" }, withheld),
  );
}
