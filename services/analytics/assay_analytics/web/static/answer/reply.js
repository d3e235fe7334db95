// A reply, with its reasoning folded, and the figures that came with it.

import { fill, h, problem } from "assay/dom.js";
import { rich } from "assay/texts/rich.js";
import { NONE, count, fixed, money, percent, t } from "assay/words.js";

const THOUGHT_END = "</think>";

// `content` is called when it is first opened.
export function folded(summary, content, signal, open = false) {
  const body = h("div", {}, "…");
  let filled;
  const load = () => {
    filled ??= content().then(
      (element) => fill(body, element),
      (error) => {
        filled = null;
        if (!signal.aborted) fill(body, problem(error));
      },
    );
  };
  return h("details", { open, ontoggle: load }, h("summary", {}, summary), body);
}

export async function reply(answer, signal) {
  const end = answer.reply.lastIndexOf(THOUGHT_END);
  const cut = end >= 0 && answer.reply.slice(end + THOUGHT_END.length).trim() ? end + THOUGHT_END.length : 0;
  const reasoning = [answer.reasoning, answer.reply.slice(0, cut)].filter(Boolean).join("\n\n");
  const said = answer.reply.slice(cut).trim();
  const length = count(reasoning.length);
  const title = t(`Reasoning (${length} characters)`, `思考过程（${length} 个字符）`);
  return h(
    "div",
    { class: "reply" },
    reasoning ? folded(title, () => rich(reasoning, { signal }), signal) : null,
    said
      ? await rich(said, { extracted: answer.extracted, type: answer.type, signal })
      : h("p", { class: "faint" }, t("The reply has no text.", "回复没有正文。")),
  );
}

// Pairs of a name and a value. Those without a value are left out.
export function facts(pairs) {
  const given = pairs.filter(([, value]) => value != null && value !== false && value !== "");
  return h("dl", { class: "facts" }, given.map(([name, value]) => [h("dt", {}, name), h("dd", {}, value)]));
}

export function usage(answer, sampled) {
  const known = (value, write) => value != null && write(value);
  const [sent, received] = [answer.prompt_tokens, answer.completion_tokens].map(count);
  const tokens = t(`${sent} in, ${received} out`, `输入 ${sent}，输出 ${received}`);
  return [
    [t("Confidence", "置信度"), known(answer.confidence, percent)],
    [t("Format", "格式"), known(answer.format_ok, (ok) => (ok ? t("as required", "符合要求") : t("broken", "不符合要求")))],
    [t("Weight in the sample", "抽样权重"), sampled && fixed(answer.weight)],
    [t("Tokens", "Token 数"), (sent !== NONE || received !== NONE) && tokens],
    [t("Cost", "成本"), known(answer.cost, money)],
    [t("Time", "耗时"), known(answer.latency, (seconds) => `${fixed(seconds)} ${t("s", "秒")}`)],
    [t("Finish reason", "结束原因"), answer.finish_reason],
    [t("Served model", "实际模型"), answer.served_model !== answer.model && answer.served_model],
    [t("Reused from", "复用自"), answer.reused_from],
  ];
}

export function marks({ marks }) {
  if (!marks) return [];
  const [process, final, combined] = [marks.process, marks.final, marks.combined].map((mark) => mark ?? NONE);
  const english = `process ${process}, final answer ${final}, combined ${combined}`;
  return [
    [t("Marks out of 5", "评分（满分 5）"), t(english, `过程 ${process}，结果 ${final}，综合 ${combined}`)],
    [t("Feedback", "评语"), marks.feedback],
  ];
}
