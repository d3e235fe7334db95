// The queue of suspected wrong keys.

import { href } from "assay/address.js";
import { call } from "assay/api.js";
import { fill, h, numeric, table } from "assay/dom.js";
import { note } from "assay/notes.js";
import { PAGE_SIZE, pendingRemark } from "assay/review/answer.js";
import { leavable } from "assay/review/keyboard.js";
import { question } from "assay/texts/question.js";
import { count, percent, t, typeName } from "assay/words.js";

function evidence({ reference, suspected_key: vote }) {
  const models = (some) => `${count(some)} / ${count(vote.voting_models)}`;
  const heads = [t("Models", "模型数"), t("Weighted vote", "加权得票")].map(numeric);
  return table(
    [t("Answer", "答案"), ...heads],
    [
      [t(`${reference} (the key)`, `${reference}（参考答案）`), models(vote.key_models), percent(vote.key_share)],
      [
        t(`${vote.favoured} (favoured)`, `${vote.favoured}（模型倾向）`),
        models(vote.favoured_models),
        percent(vote.favoured_share),
      ],
    ],
  );
}

// The others are about difficulty and discrimination, which this queue does not show.
const aboutKeys = (text) => /^(Keys|Simulated|No answer)/.test(text);

const caution = () =>
  t(
    "This is weak evidence. Stronger models weigh more in the vote, but they often share a mistake, and many " +
      "suspected keys are right. Work the item out before you change it.",
    "这只是弱证据。较强的模型在投票中权重更高，但它们常犯同样的错，许多可疑的参考答案其实是对的。请先自行求解再修改。",
  );

const remedy = () =>
  t(
    "Overrides mend only the answers that this grading has now. To mend the item, correct its key in the items' " +
      "file (by the option's text, if the run shuffles them) and repeat the command that made the run: the " +
      "replies are judged again, and no model is asked again.",
    "改判只影响此评判方案现有的回答。要修正题目本身，请在题目文件中改正参考答案（若打乱了选项，以选项内容为准），" +
      "再重新执行创建本次运行的命令：已有回答会重新评判，不会再次调用模型。",
  );

function effect(key, { to_correct, to_incorrect, confirmed, kept, unread }) {
  const [up, down, same] = [to_correct, to_incorrect, confirmed].map(count);
  return [
    h("b", {}, key ? t(`With the key ${key}: `, `参考答案改为 ${key}：`) : t("The key stands: ", "维持参考答案：")),
    t(
      `${up} become correct, ${down} become incorrect, ${same} unchanged.`,
      `${up} 条改为正确，${down} 条改为错误，${same} 条不变。`,
    ),
    kept > 0 && t(` Left as a person decided: ${count(kept)}.`, `${count(kept)} 条保留人工判定。`),
    unread > 0 && t(` Left, as no choice was read: ${count(unread)}.`, `${count(unread)} 条未读出选项，不作改动。`),
  ];
}

export function keysQueue({ run, grading, signal }) {
  const notes = h("ul", { class: "faint" });
  const request = (item, key) => ({ run, grading, item_id: item.item_id, key });
  let other;
  return {
    scope: [run, grading, "keys"],
    about: t(
      "Items on which the strong models agree on an answer other than the key.",
      "较强模型一致给出另一答案的题目。",
    ),
    empty: t("No suspected key is left.", "没有待处理的可疑参考答案。"),
    below: () => [h("p", { class: "faint" }, remedy()), notes],
    async page(page_token) {
      const wanted = { run, grading, unreviewed: true, page_size: PAGE_SIZE, page_token };
      const page = await call("ListItemHealth", wanted, signal);
      fill(
        notes,
        page.notes.filter(aboutKeys).map((text) => h("li", {}, note(text))),
      );
      return { entries: page.items.map((item) => ({ ...item, id: item.item_id })), token: page.next_page_token };
    },
    async card(item, chooseTyped) {
      const about = ` · ${typeName(item.type)} · ${item.theme} · ${item.item_id}`;
      const typed = item.value === item.suspected_key.favoured ? "" : item.value;
      other = leavable(
        h("input", { name: "key", size: 8, maxlength: 200, value: typed }),
        (event) => other.value.trim() && chooseTyped(event),
      );
      return [
        h(
          "section",
          {},
          h("h3", {}, t("Question", "题目"), h("span", { class: "faint" }, about)),
          await question(item, signal),
        ),
        h(
          "section",
          {},
          h("h3", {}, t("Evidence", "证据")),
          evidence(item),
          h("p", {}, caution()),
          h(
            "p",
            {},
            h(
              "a",
              { href: href("answers", { run, grading, item: item.item_id }) },
              t("Read the replies", "查看各模型的回答"),
            ),
          ),
          item.type === "choice" &&
            h(
              "div",
              { class: "controls" },
              h(
                "label",
                {},
                item.options?.length
                  ? t("Another key: letters, then Enter", "其他答案：输入字母后按 Enter")
                  : t("Another key: its text, then Enter", "其他答案：输入答案后按 Enter"),
                other,
              ),
            ),
        ),
      ];
    },
    choices: ({ type, reference, suspected_key: { favoured } }) => [
      { value: "", text: t(`${reference} is right`, `${reference} 无误`) },
      { value: favoured, text: t(`It should be ${favoured}`, `应为 ${favoured}`) },
      ...(type === "choice" ? [{ text: t("Another key", "其他答案"), act: () => other.focus() }] : []),
    ],
    preview: async (item, key) =>
      effect(key, await call("ReviewKey", { ...request(item, key), dry_run: true }, signal)),
    async store(item, key, grounds) {
      const remark = pendingRemark(await call("ReviewKey", { ...request(item, key), ...grounds }));
      return (
        remark ?? (key ? t(`Correct ${item.item_id} in the file too.`, `请同时在文件中改正 ${item.item_id}。`) : null)
      );
    },
  };
}
