// Loads the chart library, and draws each chart when it nears the viewport or the page is printed.

import { go } from "assay/address.js";
import { fill, h } from "assay/dom.js";
import { FONT, hover } from "assay/report/labels.js";
import { t } from "assay/words.js";

export const COLOURS = { ink: "#1c2330", faint: "#566072", grid: "#e8ebf0", accent: "#1f5aa6", second: "#c26a12" };

// The pixels that a chart may take of A4 or Letter, within the margins that base.css sets.
export const PAPER = { width: 700, height: 860 };

const CONFIG = { displayModeBar: false, showTips: false, doubleClick: false, typesetMath: false };
export const LAYOUT = {
  font: { ...FONT, color: COLOURS.ink },
  hoverlabel: { bgcolor: "white", bordercolor: "#9aa3b2", align: "left", font: { ...FONT, color: COLOURS.ink } },
  hovermode: "closest",
  dragmode: false,
  showlegend: false,
  legend: { orientation: "h", x: 0, y: 1, yanchor: "bottom", itemclick: false, itemdoubleclick: false },
};

// Always of numbers. On an axis of categories, names that look like numbers or like each other would be misplaced.
export function axis(settings) {
  const tickfont = { color: settings.ticktext ? COLOURS.ink : COLOURS.faint };
  const title = { text: settings.title, standoff: 6, font: { size: FONT.size, color: COLOURS.faint } };
  return { type: "linear", fixedrange: true, zeroline: false, gridcolor: COLOURS.grid, tickfont, ...settings, title };
}

export function namedAxis(ticktext, settings) {
  const tickvals = ticktext.map((_, index) => index);
  return axis({ tickvals, ticktext, showgrid: false, ticks: "", ticklabelstandoff: 5, ...settings });
}

// Lines that only guide the eye. Each path is a list of [x, y].
export function lineTrace(paths, color, style = {}) {
  const [x, y] = [0, 1].map((side) => paths.flatMap((path) => [...path.map((point) => point[side]), null]));
  return { mode: "lines", x, y, line: { color, width: 1.5, ...style }, hoverinfo: "skip", showlegend: false };
}

// Points are {x, y, lines, href}. Hovering over one shows its `lines`, and a click leads to its `href`.
export function pointTrace(points, settings) {
  const [x, y, customdata] = ["x", "y", "href"].map((field) => points.map((point) => point[field]));
  return { x, y, customdata, hoverinfo: "text", hovertext: points.map(({ lines }) => hover(...lines)), ...settings };
}

let loading;

function loadPlotly() {
  if (window.Plotly) return Promise.resolve();
  return (loading ??= new Promise((onload, reject) => {
    const onerror = () => {
      loading = undefined;
      reject(new Error(t("The chart library did not load. Reload the page.")));
    };
    document.head.append(h("script", { src: "plotly.js", onload, onerror }));
  }));
}

function drawPlot(plot, { data, layout }, width) {
  // The margins are measured already, and a legend would otherwise squeeze the chart.
  const full = { ...structuredClone(LAYOUT), width, ...layout, margin: { ...layout.margin, autoexpand: false } };
  Object.assign(plot.style, { width: `${full.width}px`, height: `${full.height}px` });
  window.Plotly.newPlot(plot, data, full, CONFIG);
  // Lets smaller paper scale the chart.
  for (const svg of plot.querySelectorAll(".main-svg")) svg.setAttribute("viewBox", `0 0 ${full.width} ${full.height}`);
  plot.on("plotly_click", ({ points }) => points[0].customdata && go(points[0].customdata));
  plot.on("plotly_hover", ({ points }) => plot.classList.toggle("leads", Boolean(points[0].customdata)));
  plot.on("plotly_unhover", () => plot.classList.remove("leads"));
}

export class Charts {
  #charts = new Map();
  #printing = false;
  #nearing = new IntersectionObserver((entries) => this.#approach(entries), { rootMargin: "400px 0px" });
  #resizing = new ResizeObserver(() => requestAnimationFrame(() => this.#refresh()));

  constructor(signal) {
    const print = (printing) => () => {
      this.#printing = printing;
      this.#charts.forEach(({ near }, box) => (printing || near) && this.#draw(box));
    };
    addEventListener("beforeprint", print(true), { signal });
    addEventListener("afterprint", print(false), { signal });
    signal.addEventListener("abort", () => this.#charts.forEach((_, box) => this.#drop(box)));
  }

  // `figure(width, onPaper)` gives Plotly's data and layout, or a list of them to draw one below another.
  // A point's `customdata` is the address that it leads to. `height` only holds the chart's place until it is drawn.
  add(label, height, figure, paperWidth = PAPER.width) {
    const plot = h("div", { class: "plot", style: { height: `${height}px` } });
    const box = h("div", { class: "chart", role: "img", "aria-label": label }, plot);
    this.#charts.set(box, { figure, paperWidth, drawnFor: null, near: false });
    this.#nearing.observe(box);
    this.#resizing.observe(box);
    return box;
  }

  // Releases the charts that have left the page.
  sweep() {
    this.#charts.forEach((_, box) => box.isConnected || this.#drop(box));
  }

  async start() {
    await loadPlotly();
    this.#refresh();
  }

  #approach(entries) {
    for (const { target, isIntersecting } of entries) {
      if (this.#charts.has(target)) this.#charts.get(target).near = isIntersecting;
    }
    this.#refresh();
  }

  #refresh() {
    if (!this.#printing) this.#charts.forEach(({ near }, box) => near && this.#draw(box));
  }

  // The page still has the screen's layout when printing begins, so paper's width cannot be measured.
  #draw(box) {
    const chart = this.#charts.get(box);
    const width = this.#printing ? chart.paperWidth : box.clientWidth;
    const medium = this.#printing ? "paper" : width;
    if (!window.Plotly || !width || medium === chart.drawnFor) return;
    chart.drawnFor = medium;
    const figures = [chart.figure(width, this.#printing)].flat();
    const plots = figures.map((_, at) => box.children[at] ?? h("div", { class: "plot" }));
    [...box.children].slice(plots.length).forEach((plot) => window.Plotly.purge(plot));
    fill(box, plots);
    figures.forEach((figure, at) => drawPlot(plots[at], figure, width));
  }

  #drop(box) {
    this.#nearing.unobserve(box);
    this.#resizing.unobserve(box);
    for (const plot of box.children) window.Plotly?.purge(plot);
    this.#charts.delete(box);
  }
}
