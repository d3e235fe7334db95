// Loads the chart library, and draws each chart when it nears the viewport or the page is printed.

import { go } from "assay/address.js";
import { h } from "assay/dom.js";
import { FONT, hover } from "assay/report/labels.js";
import { t } from "assay/words.js";

export const COLOURS = { ink: "#1c2330", faint: "#566072", grid: "#e8ebf0", accent: "#1f5aa6", second: "#c26a12" };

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

export class Charts {
  #charts = new Map();
  #nearing = new IntersectionObserver((entries) => this.#approach(entries), { rootMargin: "400px 0px" });
  #resizing = new ResizeObserver(() => requestAnimationFrame(() => this.#refresh()));

  constructor(signal) {
    addEventListener("beforeprint", () => this.#charts.forEach((_, box) => this.#draw(box)), { signal });
    signal.addEventListener("abort", () => this.#charts.forEach((_, box) => this.#drop(box)));
  }

  // `figure(width)` gives Plotly's data and layout. A point's `customdata` is the address that it leads to.
  // `height` only holds the chart's place until it is drawn.
  add(label, height, figure) {
    const plot = h("div", { class: "plot", style: { height: `${height}px` } });
    const box = h("div", { class: "chart", role: "img", "aria-label": label }, plot);
    this.#charts.set(box, { plot, figure, width: 0, near: false });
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
    if (!matchMedia("print").matches) this.#charts.forEach(({ near }, box) => near && this.#draw(box));
  }

  #draw(box) {
    const chart = this.#charts.get(box);
    const { plot } = chart;
    const width = box.clientWidth;
    if (!window.Plotly || !width || width === chart.width) return;
    chart.width = width;
    const { data, layout } = chart.figure(width);
    // The margins are measured already, and a legend would otherwise squeeze the chart.
    const full = { ...structuredClone(LAYOUT), width, ...layout, margin: { ...layout.margin, autoexpand: false } };
    Object.assign(plot.style, { width: `${full.width}px`, height: `${full.height}px` });
    window.Plotly.newPlot(plot, data, full, CONFIG);
    // Lets a printed page scale the chart to the paper.
    for (const svg of plot.querySelectorAll(".main-svg"))
      svg.setAttribute("viewBox", `0 0 ${full.width} ${full.height}`);
    plot.on("plotly_click", ({ points }) => points[0].customdata && go(points[0].customdata));
    plot.on("plotly_hover", ({ points }) => plot.classList.toggle("leads", Boolean(points[0].customdata)));
    plot.on("plotly_unhover", () => plot.classList.remove("leads"));
  }

  #drop(box) {
    this.#nearing.unobserve(box);
    this.#resizing.unobserve(box);
    window.Plotly?.purge(this.#charts.get(box).plot);
    this.#charts.delete(box);
  }
}
