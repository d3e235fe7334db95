// The figures that came with a reply.

import { h, terms } from "assay/dom.js";
import { count, fixed, money, NONE, percent, t } from "assay/words.js";

// Pairs of a name and a value. Those without a value are left out.
export function facts(pairs) {
  const given = pairs.filter(([, value]) => value != null && value !== false && value !== "");
  return h("dl", { class: "facts" }, terms(given));
}

export function usage(answer, sampled) {
  const known = (value, write) => value != null && write(value);
  const [sent, received] = [answer.prompt_tokens, answer.completion_tokens].map(count);
  const tokens = t("{sent} in, {received} out", { sent, received });
  return [
    [t("Confidence"), known(answer.confidence, percent)],
    [t("Format"), known(answer.format_ok, (ok) => (ok ? t("as required") : t("broken")))],
    [t("Weight in the sample"), sampled && fixed(answer.weight)],
    [t("Tokens"), (sent !== NONE || received !== NONE) && tokens],
    [t("Cost"), known(answer.cost, money)],
    [t("Time"), known(answer.latency, (seconds) => `${fixed(seconds)} ${t("s")}`)],
    [t("Finish reason"), answer.finish_reason],
    [t("Served model"), answer.served_model !== answer.model && answer.served_model],
    [t("Reused from"), answer.reused_from],
  ];
}

export function marks({ marks }) {
  if (!marks) return [];
  const [process, final, combined] = [marks.process, marks.final, marks.combined].map((mark) => mark ?? NONE);
  return [
    [t("Marks out of 5"), t(
      "process {process}, final answer {final}, combined {combined}",
      { process, final, combined },
    )],
    [t("Feedback"), marks.feedback],
  ];
}
