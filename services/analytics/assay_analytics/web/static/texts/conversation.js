// A conversation: who said what, with tool calls and their results.

import { faintText, folded, h } from "assay/dom.js";
import { picture } from "assay/texts/pictures.js";
import { rich } from "assay/texts/rich.js";
import { t } from "assay/words.js";

const roleName = (role) =>
  ({ system: t("System"), user: t("User"), assistant: t("Assistant"), tool: t("Tool") })[role] ?? role;

// `messages` are ChatMessages.
export async function conversation(messages, signal) {
  const calls = messages.flatMap((message) => message.parts.map((part) => part.tool_call).filter(Boolean));
  const tools = new Map(calls.map(({ id, name }) => [id, name]));
  const turn = async ({ role, content, parts }) => {
    const pieces = [{ text: content }, ...parts].map((part) => piece(part, role, tools, signal));
    const said = h("div", {}, await Promise.all(pieces));
    return h("li", { "data-role": role }, h("b", {}, roleName(role)), said);
  };
  return h("ol", { class: "conversation" }, await Promise.all(messages.map(turn)));
}

// Takes what GetAnswer gives. A lone question is on the page already, so the prompt that asked it stays folded.
export async function sentTo(item, answer, signal) {
  const own = itemMessages(item);
  const messages = answer?.messages.length ? answer.messages : own;
  const isTalk = own.length > 1 || item.type === "episode" || messages.some(({ role }) => role === "tool");
  // Tools that go through the provider's API are in no message.
  const tools = toolsOffered(item.type === "tool_call" && item.tags.tools);
  if (isTalk) return [tools, await conversation(messages, signal)];
  return [tools, messages !== own && folded(t("What the model was sent"), () => conversation(messages, signal))];
}

export const toolsOffered = (tools) => (tools ? folded(t("Tools offered"), () => data("", tools)) : null);

// What an item holds before any model is asked.
function itemMessages({ system, messages, turns, question, after_question }) {
  const said = (role) => (content) => ({ role, content, parts: [] });
  const asked = [...turns, question].map(said("user"));
  return [...(system ? [said("system")(system)] : []), ...messages, ...asked, ...after_question];
}

function piece({ text, picture: shown, tool_call: call, tool_result: result }, role, tools, signal) {
  if (shown) return picture(shown, signal);
  if (call) return data(t("Calls {tool}", { tool: call.name }), call.arguments);
  if (result) return data(t("Result of {tool}", { tool: tools.get(result.call_id) ?? result.call_id }), result.text);
  return text ? rich(text, { markdown: role === "assistant", signal }) : null;
}

const data = (title, text) => h("div", { class: "data" }, faintText(title), h("pre", { tabindex: 0 }, text));
