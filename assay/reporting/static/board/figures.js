// How a board's scores are written, and where they lead.

import { href } from "assay/address.js";
import { offline } from "assay/api.js";
import { span } from "assay/report/parts.js";
import { interval, language, NONE, percent, points, t } from "assay/words.js";

export const reportHref = (run) => (offline ? null : href("report", { run }));

// Making a formatter for each of a large board's cells would take most of its time.
const clock = (locale) => new Intl.DateTimeFormat(locale, { dateStyle: "medium", timeStyle: "short" });
const CLOCKS = { en: clock("en"), zh: clock("zh") };
export const when = (time) => CLOCKS[language()].format(new Date(time));

// Of a row, a cell or a point. As in a report, a provisional score is only its range, and ranks by the low end of that.
const isRange = (one) => one.provisional && one.score_range.length > 0;
export const standing = (one) => (one && isRange(one) ? one.score_range[0] : (one?.score ?? null));
export const scoreText = (one) => (isRange(one) ? spanText(one) : percent(one.score));
const spanText = ({ score_range: [low, high] }) => `${points(low)}–${percent(high)}`;
export const boundsText = (one) => (isRange(one) || !one.interval.length ? "" : interval(one.interval));
export const unsettledText = (one) =>
  !isRange(one) && one.score_range[0] < one.score_range[1] ? `(${spanText(one)})` : "";
export const fullText = (one) => [scoreText(one), unsettledText(one), boundsText(one)].filter(Boolean).join(" ");

export const marksOf = (one) => [one.provisional && t("provisional"), one.sampled && t("sampled")].filter(Boolean);

export const rankText = (board, { rank }) => (rank ? `${rank}${board.ranks_provisional ? "?" : ""}` : NONE);
export const rankRange = ({ rank_range: range }) => (range.length ? `[${span(...range)}]` : "");
