// A queue's entries, fetched a page at a time as they are reached.

const PAGE_SIZE = 20;

// `page(paging)` calls the server, and `entriesIn(response)` gives the entries, each with an `id`.
export function entriesOf({ page, entriesIn }) {
  const fetchPage = (page_token) => page({ page_size: PAGE_SIZE, page_token });
  const [entries, seen] = [[], new Set()];
  let token = "";

  async function more() {
    const response = await fetchPage(token).catch((error) => {
      // The server no longer has the list that the token is of.
      if (token && error.code === "FAILED_PRECONDITION") return fetchPage("");
      throw error;
    });
    for (const entry of entriesIn(response).filter(({ id }) => !seen.has(id))) {
      seen.add(entry.id);
      entries.push(entry);
    }
    token = response.next_page_token || null;
  }

  return {
    loaded: entries,
    async at(place) {
      while (place >= entries.length && token !== null) await more();
      return entries[place];
    },
  };
}
