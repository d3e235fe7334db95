// The leaderboard under the reader's own weights for the domains, and price limit.

import { current, remember } from "assay/address.js";
import { call } from "assay/api.js";
import { faint, fill, h, notice, problem } from "assay/dom.js";
import { amountIn, preferenceControls } from "assay/weights/controls.js";
import { ranking } from "assay/weights/ranking.js";
import { t } from "assay/words.js";

const PREFIX = "w.";
const PAUSE_MS = 120;

// A domain that the address does not name has the weight 1. What cannot be used is listed in `ignored`.
function preferencesIn(parameters, domains) {
  const preferences = { weights: new Map(domains.map((domain) => [domain, 1])), limit: null, ignored: [] };
  for (const [name, text] of parameters) {
    const [domain, amount] = [name.slice(PREFIX.length), amountIn(text)];
    const known = name.startsWith(PREFIX) && preferences.weights.has(domain);
    if (name === "max_price" && amount != null) preferences.limit = amount;
    else if (known && amount != null) preferences.weights.set(domain, amount);
    else if (name === "max_price" || name.startsWith(PREFIX)) preferences.ignored.push(`${name}=${text}`);
  }
  return preferences;
}

function rememberPreferences({ weights, limit }) {
  const old = [...current().parameters.keys()].filter((name) => name.startsWith(PREFIX)).map((name) => [name, null]);
  const set = [...weights].filter(([, weight]) => weight !== 1).map(([domain, weight]) => [PREFIX + domain, weight]);
  remember({ ...Object.fromEntries([...old, ...set]), max_price: limit });
}

const allZero = () =>
  notice(t("Every weight is 0, so there is nothing to rank by. Raise one."));

export async function render(root, parameters, signal) {
  const about = { run: parameters.get("run"), grading: parameters.get("grading") ?? "" };
  const unweighted = await call("GetPortfolio", about, signal);
  const equal = unweighted.portfolio;
  const domains = Object.keys(equal.weights).sort(new Intl.Collator("zh", { numeric: true }).compare);
  const preferences = preferencesIn(parameters, domains);
  const results = h("div", { class: "results" });
  const ignored =
    preferences.ignored.length > 0 &&
    notice(
      t("Ignored, as the run has no such domain or the number is not 0 or more: "),
      preferences.ignored.join(", "),
    );
  let asking = new AbortController();
  let timer;

  async function ranked(own) {
    if (domains.length && ![...preferences.weights.values()].some(Boolean)) return allZero();
    const request = { ...about, weights: Object.fromEntries(preferences.weights), max_price: preferences.limit };
    return ranking(await call("GetPortfolio", request, AbortSignal.any([signal, own])));
  }

  async function update() {
    const own = asking.signal;
    const content = await ranked(own).catch(problem);
    if (own.aborted || signal.aborted) return;
    fill(results, content).removeAttribute("aria-busy");
  }

  // What is under way is dropped at once, so that it can never be shown beside newer weights.
  function changed() {
    asking.abort();
    asking = new AbortController();
    results.setAttribute("aria-busy", "true");
    if (ignored) ignored.remove();
    clearTimeout(timer);
    timer = setTimeout(() => {
      if (signal.aborted) return;
      rememberPreferences(preferences);
      update();
    }, PAUSE_MS);
  }

  const priced = preferences.limit != null || equal.models.some((model) => model.price != null);
  fill(
    root,
    h("h1", {}, t("Rank by your own weights")),
    faint(
      t(
        "A score here is the weighted mean of the domains' scores, as graded by \"{grading}\". Under equal " +
          "weights a small domain counts as much as a large one, so scores can differ from the report's.",
        { grading: equal.grading },
      ),
    ),
    ignored,
    h("div", { class: "sides" }, preferenceControls(preferences, priced, changed), results),
  );
  if (preferences.limit == null && [...preferences.weights.values()].every((weight) => weight === 1)) {
    fill(results, ranking(unweighted));
  } else await update();
}
