// Asks for a token, in place of the view. The address stays, so a shared link opens afterwards.

import { send } from "assay/api.js";
import { fill, h, notice, problem } from "assay/dom.js";
import { begin } from "assay/signin/session.js";
import { t } from "assay/words.js";

const refused = () =>
  t("This server does not know the token, or it has been revoked.", "服务器不认识此令牌，或该令牌已被吊销。");

export function signInForm(wasSignedIn, onSignedIn) {
  // Without a name, the field could not enter an address even if the browser submitted the form.
  const token = h("input", { type: "password", required: true, autocomplete: "current-password" });
  const lasting = h("input", { type: "checkbox" });
  const outcome = h("div", {}, wasSignedIn && notice(refused()));

  async function submit(event) {
    event.preventDefault();
    const secret = token.value.trim();
    try {
      if (!/^[!-~]{1,200}$/.test(secret)) {
        throw new Error(t("That is not a token. A token begins with assay_.", "这不是令牌。令牌以 assay_ 开头。"));
      }
      const { team, token: name } = await send("whoami", {}, secret);
      begin({ secret, team, name }, lasting.checked);
      onSignedIn();
    } catch (error) {
      fill(outcome, problem(error.token ? new Error(refused()) : error));
      token.select();
    }
  }

  return h(
    "form",
    { onsubmit: submit },
    h("h1", {}, t("Sign in", "登录")),
    h(
      "p",
      {},
      t("If you started this server, open the link that ", "如果此服务器由你启动，请打开 "),
      h("code", {}, "assay view"),
      t(" or ", " 或 "),
      h("code", {}, "assay up"),
      t(" printed. It changes at each start.", " 输出的链接。每次启动后链接都会改变。"),
    ),
    h(
      "p",
      {},
      t("Otherwise you need a token. Your team's admin makes one with ", "否则需要令牌，团队管理员可用 "),
      h("code", {}, "assay token create"),
      t(".", " 创建。"),
    ),
    h("label", { class: "token" }, t("Token", "令牌"), token),
    h("label", {}, lasting, t(" Stay signed in, in other tabs too", " 保持登录（包括其他标签页）")),
    h("button", {}, t("Sign in", "登录")),
    outcome,
  );
}
