// The answers that match the address's filters, a page at a time.

import { changed, href } from "assay/address.js";
import { chips, filterName, filterOf } from "assay/answers/filters.js";
import { picker } from "assay/answers/picker.js";
import { call } from "assay/api.js";
import { fill, h, notice } from "assay/dom.js";
import { modelLabel } from "assay/texts/model.js";
import { decidedBy, outcomeBadge } from "assay/texts/outcome.js";
import { rich } from "assay/texts/rich.js";
import { NONE, count, fixed, percent, t } from "assay/words.js";

const PAGE_SIZE = 50;

export async function render(root, parameters, signal) {
  const about = { run: parameters.get("run"), grading: parameters.get("grading") };
  const number = /^[1-9]\d{0,11}$/.test(parameters.get("page")) ? +parameters.get("page") : 1;
  const { run } = await call("GetRun", { run: about.run }, signal);
  // These come first, so that a filter that the server refuses can be removed.
  fill(root, h("h1", {}, t("Answers", "回答")), picker(run, parameters, signal), chips(parameters));
  const place = { page_size: PAGE_SIZE, skip: (number - 1) * PAGE_SIZE, brief: true };
  const page = await call("ListAnswers", { ...about, ...place, filter: filterOf(parameters) }, signal);
  const rows = await Promise.all(page.answers.map((answer) => row(answer, about, page.sampled, signal)));
  const pages = Math.ceil(page.total / PAGE_SIZE);
  const paged = () => (pages > 1 || number > 1) && pager(number, pages);
  const list = rows.length ? listing(rows, page.sampled) : h("p", { class: "faint" }, nothing(page));
  const top = h("div", { class: "summary" }, summary(page), paged());
  root.append(h("div", {}, top, weights(page), list, rows.length > 10 && paged()));
}

function nothing({ total }) {
  if (total) return t("This page has no answers.", "此页没有回答。");
  return t("No answer with a verdict matches.", "没有符合条件且已有判定的回答。");
}

function summary({ total, items, pending, outside_sample: outside }) {
  const plural = (number, noun) => `${noun}${number === 1 ? "" : "s"}`;
  const counted = total - outside;
  return h(
    "p",
    {},
    h("b", { class: "total" }, count(counted)),
    t(` ${plural(counted, "answer")}`, " 条回答"),
    outside > 0 && t(`, and ${count(outside)} outside the sample,`, `，另有 ${count(outside)} 条在样本之外`),
    t(" to ", "，涉及 "),
    h("b", { class: "items" }, count(items)),
    t(` ${plural(items, "item")}.`, " 道题。"),
    pending > 0 &&
      t(
        ` Not listed, as they have no verdict yet: ${count(pending)} of these models and items.`,
        `所选模型和题目另有 ${count(pending)} 条回答尚无判定，未列出。`,
      ),
  );
}

function weights({ sampled }) {
  const english = "This run is sampled. Each answer stands for as many as its weight, so counting rows gives no score.";
  return sampled && notice(t(english, "本次运行为抽样运行。每条回答按其权重代表若干条回答，直接数行数不能得出得分。"));
}

function pager(number, pages) {
  const step = (to, text, rel) =>
    to >= 1 && to <= pages && to !== number
      ? h("a", { href: changed({ page: to === 1 ? null : to }), rel }, text)
      : h("span", { class: "faint" }, text);
  return h(
    "nav",
    { class: "pager", "aria-label": t("Pages", "分页") },
    step(1, t("First", "首页")),
    step(Math.min(number - 1, pages), t("‹ Previous", "‹ 上一页"), "prev"),
    h("span", {}, `${count(number)} / ${count(pages)}`),
    step(number + 1, t("Next ›", "下一页 ›"), "next"),
    step(pages, t("Last", "末页")),
  );
}

const heads = (sampled) => ({
  model: filterName("model"),
  question: filterName("item"),
  extracted: t("Extracted", "提取的答案"),
  reference: t("Reference", "参考答案"),
  verdict: filterName("outcome"),
  ...(sampled && { weight: t("Weight", "权重") }),
});

function listing(rows, sampled) {
  const head = ([name, text]) => h("th", { scope: "col", class: `of-${name}` }, text);
  return h("table", {}, h("thead", {}, h("tr", {}, Object.entries(heads(sampled)).map(head))), h("tbody", {}, rows));
}

async function row(answer, about, sampled, signal) {
  const texts = [answer.question.replace(/\s+/g, " "), answer.extracted ?? NONE, answer.reference];
  const [question, extracted, reference] = await Promise.all(texts.map((text) => rich(text, { signal })));
  const { model, item_id: item, repeat } = answer;
  const address = href("answer", { ...about, model, item, repeat: repeat || null });
  const stated = answer.confidence != null && `${filterName("confidence")} ${percent(answer.confidence)}`;
  const decider = answer.decided_by && decidedBy(answer);
  const cells = {
    model: modelLabel(answer),
    question: h("a", { href: address }, h("span", { class: "id" }, answer.item_id), question),
    extracted: [extracted, stated && h("small", { class: "faint" }, stated)],
    reference,
    verdict: [outcomeBadge(answer.outcome, answer.cut_by_provider), decider && h("small", { class: "faint" }, decider)],
    weight: fixed(answer.weight),
  };
  const cell = ([name, text]) => h("td", { class: `of-${name}`, "data-label": text }, cells[name]);
  return h("tr", {}, Object.entries(heads(sampled)).map(cell));
}
