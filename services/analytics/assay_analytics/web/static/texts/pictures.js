// The pictures of the run in the address. An <img> cannot send a token, so their bytes come through the API.

import { current } from "assay/address.js";
import { call } from "assay/api.js";
import { h, problem } from "assay/dom.js";
import { rich } from "assay/texts/rich.js";
import { t } from "assay/words.js";

const MARK = /<image ([1-9]\d{0,2})>/;

// `part` is a PicturePart. The element comes at once, and is filled later.
export function picture({ digest, media_type, width, height }, signal, number = null) {
  const alt = number ? t("Picture {number}", { number }) : t("Picture");
  const image = h("img", { alt, width, height });
  const onclick = () => figure.classList.toggle("whole");
  const figure = h("button", { type: "button", class: "picture", title: alt, onclick }, image);
  load(current().parameters.get("run"), digest, signal).then(
    (pieces) => (image.src = `data:${media_type};base64,${pieces.join("")}`),
    (error) => signal?.aborted || figure.replaceWith(problem(error)),
  );
  return figure;
}

// Every page but the last has a multiple of three bytes, so their Base64 can be joined.
async function load(run, digest, signal) {
  const pieces = [];
  let offset = 0;
  do {
    const page = await call("GetPicture", { run, digest, offset }, signal);
    pieces.push(page.data);
    offset = page.next_offset;
  } while (offset);
  return pieces;
}

// Like `rich`, with the first of `pictures` in place of <image 1>, and so on.
export async function pictured(text, pictures, signal) {
  if (!pictures.length) return rich(text, { signal });
  const piece = (one, place) => {
    if (place % 2 === 0) return one.trim() ? rich(one.trim(), { signal }) : null;
    return pictures[one - 1] ? picture(pictures[one - 1], signal, one) : `<image ${one}>`;
  };
  return h("div", { class: "rich" }, await Promise.all(text.split(MARK).map(piece)));
}

// Those that none of the texts places.
export const unplaced = (pictures, texts, signal) =>
  pictures.map((one, place) => {
    const placed = texts.some((text) => text.includes(`<image ${place + 1}>`));
    return placed ? null : picture(one, signal, place + 1);
  });
