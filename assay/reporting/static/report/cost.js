// Price against score, with the frontier.

import { section } from "assay/dom.js";
import { labelled, LINE } from "assay/report/labels.js";
import { chapter, foldedTable, scoreLines, undrawn } from "assay/report/parts.js";
import { axis, COLOURS, lineTrace, pointTrace } from "assay/report/plotly.js";
import { modelLabel } from "assay/report/scene.js";
import { headline, modelName, money, t } from "assay/words.js";

const HEIGHT = 380;
const MARGIN = { l: 56, r: 12, t: 34, b: 42 };

const priceName = () => t("Cost of 1,000 answers");

function padded(values, least) {
  const [low, high] = [Math.min(...values), Math.max(...values)];
  const pad = high - low > 1e-9 ? (high - low) * 0.06 : least;
  return [low - pad, high + pad];
}

// Names as many points as there is room for, in the order given. Places are in pixels.
function annotations(named, everyPoint, frontier, width) {
  const taken = everyPoint.map(({ x, y }) => ({ left: x - 4, right: x + 4, y, reach: 9 }));
  frontier.slice(1).forEach((next, at) => {
    const { x, y } = frontier[at];
    const riser = { left: next.x, right: next.x, y: (y + next.y) / 2, reach: (next.y - y) / 2 };
    taken.push({ left: x, right: next.x, y, reach: 7 }, riser);
  });
  // A reach allows for a label of one line beside it.
  const gap = (box, other) => other.reach + box.extra;
  const free = (box) =>
    box.left >= 0 &&
    box.right <= width &&
    taken.every((other) => box.right < other.left || box.left > other.right || Math.abs(box.y - other.y) > gap(box, other));
  return named.flatMap(({ one, x, y }) => {
    const { ticks, width: length, height } = labelled([modelLabel(one)], Math.min(270, width * 0.45));
    const extra = (height - LINE) / 2;
    const places = [10, 0, -10].flatMap((rise) => [x - 8 - length, x + 8].map((left) => ({ left, y: y + rise })));
    const box = places.map((place) => ({ ...place, right: place.left + length, extra, reach: 14 + extra })).find(free);
    if (!box) return [];
    taken.push(box);
    const place = { xref: "paper", yref: "paper", x: 0, y: 0, xshift: box.left, yshift: box.y, borderpad: 0 };
    return [{ ...place, xanchor: "left", yanchor: "middle", text: ticks[0], showarrow: false }];
  });
}

function figure(scene, models, shown, width) {
  const { portfolio, hidden_models: hidden } = scene.viewModel;
  const frontier = portfolio.frontier.flatMap((name) => models.filter(({ model }) => model === name));
  const others = models.filter((one) => !frontier.includes(one));
  const prices = models.map(({ price }) => price);
  const logarithmic = Math.min(...prices) > 0 && Math.max(...prices) > 10 * Math.min(...prices);
  const along = logarithmic ? Math.log10 : Number;
  const height = ({ score }) => headline(score).range[0];
  const marked = models.filter((one) => frontier.includes(one) || shown.some(({ model }) => model === one.model));
  const xRange = padded(prices.map(along), prices[0] / 2 || 1);
  const yRange = padded([...models.map(height), ...marked.flatMap(({ score }) => headline(score).interval)], 0.05);
  const point = (one) => ({
    x: one.price,
    y: height(one),
    lines: [modelName(one), `${priceName()} ${money(one.price)}`, scoreLines(one.score)],
    href: scene.answers({ model: one.model }),
  });
  const trace = (name, some, marker) => {
    const symbol = some.map(({ score }) => (score.provisional ? "triangle-up-open" : marker.symbol));
    return pointTrace(some.map(point), { mode: "markers", name, marker: { ...marker, symbol } });
  };
  const bounds = lineTrace(marked.map(({ price, score }) => headline(score).interval.map((y) => [price, y])), "#d3dceb");
  const best = trace(t("On the frontier"), frontier, { symbol: "diamond", size: 10, color: COLOURS.accent });
  const rest = trace(t("Others"), others, { symbol: "circle-open", size: 7, color: COLOURS.faint });
  const [across, up] = [width - MARGIN.l - MARGIN.r, HEIGHT - MARGIN.t - MARGIN.b];
  const scaled = (value, [low, high], length) => ((value - low) / (high - low)) * length;
  const placed = (one) => ({ one, x: scaled(along(one.price), xRange, across), y: scaled(height(one), yRange, up) });
  const named = [...frontier.toReversed(), ...marked.filter((one) => !frontier.includes(one))];
  const scale = logarithmic
    ? { type: "log", dtick: xRange[1] - xRange[0] > 3 ? 1 : "D2", minorloglabels: "complete", tickformat: "~g" }
    : {};
  const layout = {
    height: HEIGHT,
    margin: MARGIN,
    showlegend: true,
    xaxis: axis({
      ...scale,
      range: xRange,
      title: priceName() + (logarithmic ? t(" (log scale)") : ""),
    }),
    yaxis: axis({ range: yRange, tickformat: ".1~%", title: t("Score") }),
    annotations: annotations(named.map(placed), models.map(placed), frontier.map(placed), across),
  };
  // Without the models that are left out, a line would show a frontier that is not the run's.
  const steps = {
    mode: hidden || frontier.length < portfolio.frontier.length ? "markers" : "lines+markers",
    line: { shape: "hv", color: COLOURS.accent, width: 1.5 },
  };
  return { data: [bounds, rest, { ...best, ...steps }], layout };
}

// Until the reader chooses, every model has its point, as the frontier may lie outside the top few.
export function costChart(scene, title, priced) {
  return scene.following("shown", (shown) => {
    const models = scene.chosen ? scene.entries({ models: priced }, shown) : priced;
    if (!models.length) return undrawn(t("None of the models shown has a price and a score"));
    return [
      scene.charts.add(title, HEIGHT, (width) => figure(scene, models, shown, width)),
      models.some((one) => one.simulated) && undrawn(t("† marks a simulated model, whose price is simulated too")),
    ];
  });
}

export function costSection(scene) {
  const { portfolio, report } = scene.viewModel;
  const title = t("Cost and score");
  const priced = scene.entries(portfolio).filter(({ price }) => price != null);
  const models = priced.filter((one) => one.score && headline(one.score).value != null);
  if (!priced.length) return null;
  if (!models.length)
    return section("cost", title, undrawn(t("No model with a price has settled answers in every domain")));
  const missing = report.models.length - models.length;
  const all = report.models.length + scene.viewModel.hidden_models;
  return chapter(
    scene,
    "cost",
    title,
    t(
      "A model is on the frontier if no other scores more for less. Here all domains weigh the same, so a score " +
        "can differ from the leaderboard's.",
    ),
    costChart(scene, title, models),
    foldedTable(scene, "cost"),
    models.some((one) => one.score.provisional) &&
      undrawn(t("A triangle is the low end of a score that is under 95% settled")),
    missing > 0 &&
      undrawn(
        t("Models left out for want of a price or a score: {missing}", { missing }),
      ),
    all > report.models.length &&
      undrawn(t("The frontier is that of all {all} models of the run", { all })),
  );
}
