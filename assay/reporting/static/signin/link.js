// The secret in the link that `assay view` or `assay up` prints, as in /?token=SECRET#report?run=demo.

import { send } from "assay/api.js";
import { adopt, keep } from "assay/signin/session.js";

export async function signInByLink() {
  const secret = new URLSearchParams(location.search).get("token");
  if (secret === null) return;
  // An address that is copied from here on gives nobody the owner's rights.
  history.replaceState(null, "", location.pathname + location.hash);
  const visitor = await send("whoami", {}, secret).catch(() => null);
  // A team's token does not count here, or anybody's link could move a visitor into their team.
  // The secret ends with its server, so it may last in the browser, where new tabs find it.
  if (!visitor || visitor.token) return;
  const owner = { secret, team: visitor.team, name: "" };
  keep(owner, true);
  adopt(owner);
}
