// What the report's parts share: the data, the models that the charts show, and the way to the answers.

import { href, remember } from "assay/address.js";
import { offline } from "assay/api.js";
import { fill, h, select } from "assay/dom.js";
import { Charts } from "assay/report/plotly.js";
import { modelName, t } from "assay/words.js";

export const SHOWN_AT_FIRST = 12;

export const isSampled = ({ sampling }) => Boolean(sampling) && sampling.calls < sampling.full_calls;
export const own = (map, key) => (map && Object.hasOwn(map, key) ? map[key] : undefined);

// A chart has no room for the word, so the head of the report explains the dagger.
export const modelLabel = ({ model, simulated }) => (simulated ? `${model} †` : model);

export class Scene {
  #watchers = { shown: [], focus: [] };

  constructor(viewModel, parameters, signal) {
    this.viewModel = viewModel;
    this.report = viewModel.report;
    this.charts = new Charts(signal);
    this.shown = this.#named(parameters.getAll("show"));
    this.focus = this.report.models.find(({ model }) => model === parameters.get("focus")) ?? this.shown[0];
  }

  #named(names) {
    const models = this.report.models.filter(({ model }) => names.includes(model));
    return models.length ? models : this.report.models.slice(0, SHOWN_AT_FIRST);
  }

  // No names means the top models.
  show(names) {
    this.shown = this.#named(names);
    remember({ show: names });
    this.#changed("shown");
  }

  #changed(what) {
    for (const watcher of this.#watchers[what]) watcher();
    this.charts.sweep();
  }

  watch(what, watcher) {
    this.#watchers[what].push(watcher);
    watcher();
  }

  // An element that `draw` fills, and fills again when "shown" or "focus" changes.
  following(what, draw) {
    const element = h("div");
    this.watch(what, () => fill(element, draw(this[what])));
    return element;
  }

  // Chooses the model of the charts that show one at a time.
  focusSelector() {
    const { models } = this.report;
    const choose = (index) => {
      this.focus = models[index];
      remember({ focus: this.focus.model });
      this.#changed("focus");
    };
    const choices = models.map((one, index) => [index, modelName(one)]);
    const label = select(t("Model"), choices, null, choose);
    this.watch("focus", () => (label.querySelector("select").value = models.indexOf(this.focus)));
    return h("div", { class: "focus" }, label);
  }

  // The grading is named, so that a shared link still leads to these answers after the primary one changes.
  answers(filter) {
    return offline ? null : href("answers", { run: this.report.run, grading: this.report.grading, ...filter });
  }

  // The entries of the profile or the portfolio, which may cover more models than the report, for these models.
  entries(source, models = this.report.models) {
    const named = new Map(source.models.map((one) => [one.model, one]));
    return models.map(({ model }) => named.get(model)).filter(Boolean);
  }
}

// Rows or columns of a chart.
export const byModel = (models) => models.map((key) => ({ key, label: modelLabel(key), title: modelName(key) }));
export const byName = (names, write = String) => names.map((key) => ({ key, label: write(key), title: write(key) }));
