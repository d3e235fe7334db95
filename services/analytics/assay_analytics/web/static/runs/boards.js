// The boards and suites, above the runs.

import { href } from "assay/address.js";
import { faintText, h } from "assay/dom.js";
import { plural, t } from "assay/words.js";

function listing(title, entries) {
  const entry = ([name, about]) => h("li", {}, h("a", { href: href("board", { board: name }) }, name), about);
  return entries.length > 0 && h("section", {}, h("h1", {}, title), h("ul", {}, entries.map(entry)));
}

export function boardLists({ boards, suites }) {
  const size = ({ groups }) =>
    plural("{count:,} suite", "{count:,} suites", groups.flatMap((one) => one.suites).length);
  return [
    listing(t("Boards"), boards.map((board) => [board.name, [" ", faintText(size(board))]])),
    listing(t("Suites"), suites.map((name) => [name])),
  ];
}
