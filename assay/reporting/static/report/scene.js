// What the report's parts share: the data, the models that the charts show, and the way to the answers.

import { href, remember } from "assay/address.js";
import { offline } from "assay/api.js";
import { fill, h, select } from "assay/dom.js";
import { Deferred } from "assay/report/deferred.js";
import { undrawn } from "assay/report/parts.js";
import { Charts } from "assay/report/plotly.js";
import { modelName, t } from "assay/words.js";

export const SHOWN_AT_FIRST = 12;

export const isSampled = ({ sampling }) => Boolean(sampling) && sampling.calls < sampling.full_calls;
export const own = (map, key) => (map && Object.hasOwn(map, key) ? map[key] : undefined);

// A chart has no room for the word, so the head of the report explains the dagger.
export const modelLabel = ({ model, simulated }) => (simulated ? `${model} †` : model);

export class Scene {
  #watchers = { shown: [], focus: [] };
  #focused;

  constructor(viewModel, parameters, signal) {
    this.viewModel = viewModel;
    this.report = viewModel.report;
    this.deferred = new Deferred(this.report, signal);
    this.charts = new Charts(signal);
    this.#focused = parameters.get("focus");
    this.#choose(parameters.getAll("show"));
  }

  // No names, or only unknown ones, mean the top models and the one in focus. The empty name means none.
  #choose(names) {
    const { models } = this.report;
    const named = models.filter(({ model }) => names.includes(model));
    this.chosen = named.length > 0 || names.includes("");
    this.shown = this.chosen ? named : models.filter(({ model }, at) => at < SHOWN_AT_FIRST || model === this.#focused);
  }

  // The model of the charts that show one at a time.
  get focus() {
    return this.shown.find(({ model }) => model === this.#focused) ?? this.shown[0];
  }

  // Null means the top models.
  show(models) {
    const kept = models ?? this.report.models.slice(0, SHOWN_AT_FIRST);
    if (!kept.some(({ model }) => model === this.#focused)) this.#focused = null;
    const names = models?.length === 0 ? [""] : (models ?? []).map(({ model }) => model);
    this.#choose(names);
    remember({ show: names, focus: this.#focused });
    this.#changed("shown");
    this.#changed("focus");
  }

  #changed(what) {
    for (const watcher of this.#watchers[what]) watcher();
    this.sweep();
  }

  sweep() {
    this.deferred.sweep();
    this.charts.sweep();
  }

  watch(what, watcher) {
    this.#watchers[what].push(watcher);
    watcher();
  }

  // An element that `draw` fills, and fills again when "shown" or "focus" changes.
  following(what, draw) {
    const element = h("div");
    this.watch(what, () => fill(element, this.shown.length ? draw(this[what]) : undrawn(t("No model is chosen"))));
    return element;
  }

  // Like `following`, for figures that an outline lacks. `draw` gets the models with only the `fields` that `request`
  // names, and then the parts that they came in.
  detailed(what, request, draw) {
    let place;
    return this.following(what, (followed) => {
      const models = [followed].flat();
      const drawn = (parts) => {
        const own = this.entries(parts[request.of ?? "report"], models);
        return draw(what === "focus" ? own[0] : own, parts);
      };
      if (!this.viewModel.outline) return drawn(this.viewModel);
      const { fields, table } = request;
      return (place = this.deferred.add({ fields, table, models: models.map(({ model }) => model) }, drawn, place));
    });
  }

  // Chooses the model in focus, among those shown.
  focusSelector() {
    const choose = (model) => {
      this.#focused = model;
      remember({ focus: model });
      this.#changed("focus");
    };
    const element = h("div", { class: "focus" });
    const choices = () => this.shown.map((one) => [one.model, modelName(one)]);
    this.watch("shown", () => fill(element, this.focus && select(t("Model"), choices(), this.focus.model, choose)));
    this.watch("focus", () => this.focus && (element.querySelector("select").value = this.focus.model));
    return element;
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
