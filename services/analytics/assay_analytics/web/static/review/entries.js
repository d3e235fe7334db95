// A queue's entries, fetched a page at a time as they are reached.

// `page(token)` gives {entries, token}, and each entry has an `id`.
export function entriesOf(page) {
  const entries = [];
  const seen = new Set();
  let token = "";
  let ended = false;

  async function more() {
    let next;
    try {
      next = await page(token);
    } catch (error) {
      // The server no longer has the list that the token is of.
      if (!token || error.code !== "FAILED_PRECONDITION") throw error;
      next = await page("");
    }
    for (const entry of next.entries.filter(({ id }) => !seen.has(id))) {
      seen.add(entry.id);
      entries.push(entry);
    }
    token = next.token;
    ended = !token;
  }

  return {
    loaded: entries,
    async at(place) {
      while (place >= entries.length && !ended) await more();
      return entries[place];
    },
  };
}
