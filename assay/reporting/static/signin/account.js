// Signing out, or in as somebody else, and what becomes of the decisions that are not saved by then.

import { href } from "assay/address.js";
import { h, notice } from "assay/dom.js";
import { forgetPlaces } from "assay/place.js";
import { adopt, end, keep, session } from "assay/signin/session.js";
import { withStorage } from "assay/storage.js";
import { t } from "assay/words.js";

const DROPPED = "assay.dropped";

// The views that take decisions fill this in.
export const unsaved = { count: () => 0, drop() {} };

let dropped = withStorage(() => sessionStorage.getItem(DROPPED));
withStorage(() => sessionStorage.removeItem(DROPPED));
addEventListener("hashchange", () => (dropped = null));

export const droppedNotice = () =>
  dropped && notice(t("The sign-in changed, so unsaved decisions were dropped: {dropped}.", { dropped }));

export function startAfresh() {
  if (unsaved.count()) withStorage(() => sessionStorage.setItem(DROPPED, unsaved.count()));
  unsaved.drop();
  forgetPlaces();
  document.body.replaceChildren();
  location.reload();
}

// Says whether this page goes on. Otherwise it is being loaded again.
export function signIn(signedIn, lasting) {
  const before = session()?.secret;
  const goesOn = before ? before === signedIn.secret : !unsaved.count();
  keep(signedIn, lasting);
  if (goesOn) adopt(signedIn);
  else startAfresh();
  return goesOn;
}

function signOut() {
  const count = unsaved.count();
  if (count && !confirm(t("Decisions not yet saved: {count}. Sign out and drop them?", { count }))) return;
  unsaved.drop();
  end();
  // The address names one of the team's runs.
  history.replaceState(null, "", href("runs"));
  startAfresh();
}

export function account() {
  const { secret, team, name } = session() ?? {};
  if (!secret || !name) return null;
  const who = h("span", { title: `${team} · ${name}` }, team);
  return h("div", { class: "account" }, who, h("button", { onclick: signOut }, t("Sign out")));
}
