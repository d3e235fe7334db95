// Asks for a token, in place of the view. The address stays, so a shared link opens afterwards.

import { send } from "assay/api.js";
import { code, fill, h, notice, problem } from "assay/dom.js";
import { signIn, unsaved } from "assay/signin/account.js";
import { session } from "assay/signin/session.js";
import { t } from "assay/words.js";

const refused = () =>
  t("This server does not know the token, or it has been revoked.");

export function signInForm(onSignedIn) {
  const [view, up, command] = ["assay view", "assay up", "assay token create"].map(code);
  const byLink = t(
    "If you started this server, open the link that {view} or {up} printed. It changes at each start.",
    { view, up },
  );
  // Without a name, the field could not enter an address even if the browser submitted the form.
  const token = h("input", { type: "password", required: true, autocomplete: "current-password" });
  const lasting = h("input", { type: "checkbox" });
  const outcome = h("div", {}, Boolean(session()?.secret && session().name) && notice(refused()));
  const count = unsaved.count();
  const atStake = t("Decisions not yet saved: {count}. They are kept only for the same token.", { count });

  async function submit() {
    const secret = token.value.trim();
    try {
      if (!/^[!-~]{1,200}$/.test(secret)) {
        throw new Error(t("That is not a token. A token begins with assay_."));
      }
      const { team, token: name } = await send("whoami", {}, secret);
      if (signIn({ secret, team, name }, lasting.checked)) onSignedIn();
    } catch (error) {
      fill(outcome, problem(error.token ? new Error(refused()) : error));
      token.select();
    }
  }

  return h(
    "form",
    { onsubmit: submit },
    h("h1", {}, t("Sign in")),
    h("p", {}, byLink),
    h("p", {}, t("Otherwise you need a token. Your team's admin makes one with {command}.", { command })),
    h("label", { class: "token" }, t("Token"), token),
    h("label", {}, lasting, t(" Stay signed in, in other tabs too")),
    h("button", {}, t("Sign in")),
    outcome,
    count > 0 && notice(atStake),
  );
}
