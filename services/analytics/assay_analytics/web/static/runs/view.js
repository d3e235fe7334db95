// The runs, newest first, kept up to date.

import { href } from "assay/address.js";
import { call } from "assay/api.js";
import { code, fill, h, showProblem, terms } from "assay/dom.js";
import { boardLists } from "assay/runs/boards.js";
import { runEntry } from "assay/runs/entry.js";
import { BUSY_MS, IDLE_MS, poll } from "assay/runs/polling.js";
import { isActive } from "assay/runs/progress.js";
import { t } from "assay/words.js";

const PAGE_SIZE = 25;

function firstSteps() {
  const steps = terms([
    [code("assay demo"), t("Evaluates simulated models, with no key.")],
    [code("assay run items.xlsx --model MODEL"), t("Asks a model your own items.")],
    [code("assay judge replies.jsonl"), t("Grades replies that you already have.")],
  ]);
  return [h("p", {}, t("No runs yet. Start one in a terminal, and it appears here.")), h("dl", {}, steps)];
}

export async function render(root, parameters, signal) {
  const page = parameters.get("page") ?? "";
  const [trouble, list, empty] = [h("div", {}), h("ul", {}), h("div", { hidden: true })];
  const older = h("a", { hidden: true }, t("Older runs →"));
  const newest = page ? h("a", { href: href("runs") }, t("← Newest runs")) : null;
  fill(empty, page ? h("p", {}, t("There are no older runs.")) : firstSteps());
  const boards = h("div", { class: "boards" });
  fill(root, boards, h("h1", {}, t("Runs")), trouble, empty, list, h("p", { class: "pages" }, newest, older));

  let [entries, listed] = [new Map(), ""];
  // A fault in the boards' configuration must not hide the runs.
  async function showBoards(runs) {
    const suites = JSON.stringify([...new Set(runs.map((run) => run.suite))]);
    if (page || suites === listed) return;
    try {
      fill(boards, boardLists(await call("ListBoards", {}, signal)));
      listed = suites;
    } catch (error) {
      showProblem(boards, signal)(error);
    }
  }
  async function step() {
    const { runs, next_page_token: next } = await call("ListRuns", { page_size: PAGE_SIZE, page_token: page }, signal);
    await showBoards(runs);
    entries = new Map(runs.map(({ name }) => [name, entries.get(name) ?? runEntry(name, signal)]));
    for (const run of runs) entries.get(run.name).show(run);
    // An element that is moved loses the focus, so those that stay are left in place.
    const wanted = [...entries.values()].map((entry) => entry.element);
    for (const element of [...list.children]) if (!wanted.includes(element)) element.remove();
    for (const [place, element] of wanted.entries()) {
      if (list.children[place] !== element) list.insertBefore(element, list.children[place] ?? null);
    }
    empty.hidden = runs.length > 0;
    older.hidden = !next;
    older.href = href("runs", { page: next });
    return runs.some((run) => isActive(run.progress)) ? BUSY_MS : IDLE_MS;
  }
  await poll(step, trouble, signal);
}
