// Asks the server to find a text's formulas and Markdown. Texts that are asked for together share a call.

import { call } from "assay/api.js";

// Within the server's limits, which count code points.
const [MAX_TEXTS, MAX_CHARACTERS] = [200, 100_000];

const batches = new Map();

export function typeset(request, signal) {
  const size = request.text.length;
  let batch = batches.get(signal);
  if (!batch || batch.texts.length === MAX_TEXTS || batch.size + size > MAX_CHARACTERS) batch = begin(signal);
  batch.size += size;
  const place = batch.texts.push(request) - 1;
  return batch.response.then(({ texts }) => texts[place]);
}

function begin(signal) {
  const batch = { texts: [], size: 0 };
  batch.response = Promise.resolve().then(() => {
    batches.delete(signal);
    return call("typeset", { texts: batch.texts }, signal);
  });
  batches.set(signal, batch);
  return batch;
}
