// The entries of a queue that this tab has been given, in order. Each is claimed as it is reached.

import { claimsIn } from "assay/review/claims.js";

const PAGE_SIZE = 20;
// A claim outlasts its decision by more than this, so a list this young offers nothing that was decided since.
const FRESH_MS = 15_000;

// By queue, so that a decision can still be changed or undone after a look at another view.
const earlier = new Map();

export const isDecided = (entry) => entry.value !== undefined;

// `page(paging)` calls the server, and `entriesIn(response)` gives the entries, each with an `id`. `memory` is from
// place.js.
export function entriesOf(queue, { run, memory }) {
  const claims = claimsIn(queue, run);
  const { current, skipped: skippedBefore } = memory.get();
  const skipped = new Set(skippedBefore);
  skipped.delete(current);
  // Other views show the verdicts, after which a blind label must stay as it is.
  const given = queue.blind ? [] : (earlier.get(memory.key) ?? []).filter(isDecided);
  earlier.set(memory.key, given);
  // If the server lists one of these, its decision was undone elsewhere, or has lapsed with its key.
  const done = new Set(given.filter(({ value, stored }) => value === stored).map(({ id }) => id));
  let [ahead, token, listed, line] = [[], null, -Infinity, Promise.resolve()];

  async function more() {
    const response = await queue.page({ page_size: PAGE_SIZE, page_token: token });
    for (const entry of queue.entriesIn(response)) {
      const isIt = ({ id }) => id === entry.id;
      if (done.delete(entry.id)) given.splice(given.findIndex(isIt), 1);
      if (!given.some(isIt) && !ahead.some(isIt)) (skipped.has(entry.id) ? given : ahead).push(entry);
    }
    token = response.next_page_token || null;
  }

  async function relist() {
    [ahead, token, listed] = [[], "", Date.now()];
    try {
      while (token !== null && ahead.length < PAGE_SIZE / 2) await more();
    } catch (error) {
      listed = -Infinity;
      throw error;
    }
  }

  // The next free `entry`, or else those that others hold.
  async function take(fresh = Date.now() - listed > FRESH_MS) {
    if (fresh) await relist();
    const held = [];
    for (;;) {
      ahead.sort((a, b) => (b.id === current) - (a.id === current));
      const entry = ahead.length > 0 && (await claims.first(ahead));
      if (entry) {
        ahead = ahead.slice(ahead.indexOf(entry) + 1);
        given.push(entry);
        return { entry };
      }
      if (!fresh) return take(true);
      held.push(...ahead.splice(0));
      if (token === null) return { held };
      await more();
    }
  }

  const inTurn = (act) => (line = line.then(act, act));
  // Whether the entry is still this tab's, or needs no claim.
  const renew = async (entry) => isDecided(entry) || Boolean(await claims.first([entry]));

  return {
    given,
    start: given.some(({ id }) => id === current) ? given.findIndex(({ id }) => id === current) : given.length,
    renew: (entry) => inTurn(() => renew(entry)),
    // Gives {entry, contested} or, past the last one, {held}.
    at: (place) =>
      inTurn(async () => {
        const found = given[place] ? { entry: given[place], contested: !(await renew(given[place])) } : await take();
        memory.set({ current: found.entry?.id, skipped: [...skipped] });
        return found;
      }),
    skip(entry) {
      if (isDecided(entry)) return;
      skipped.add(entry.id);
      inTurn(() => claims.release(entry));
    },
    decide({ id }) {
      skipped.delete(id);
      done.delete(id);
    },
  };
}
