// The view that holds a conversation, and shows how each message was understood.

import { $, add, addButton, onSubmit, showError, submitOnEnter } from "./dom.js";
import { call, onChange, refresh } from "./server.js";

const randomId = () => crypto.getRandomValues(new Uint32Array(4)).join("-");
const written = (value) => (value == null ? "empty" : typeof value === "string" ? value : JSON.stringify(value));
const newConversation = () => ({ secret: randomId(), slots: {}, hasBegun: false, isWaiting: false, failed: null });

let conversation = newConversation();

function startAgain() {
  conversation = newConversation();
  $("turns").replaceChildren();
  $("waiting").textContent = "";
  $("welcome").hidden = false;
  $("state").hidden = true;
}

// `button` is the one that was pressed. Without one, the message was typed.
async function say(message, button) {
  const own = conversation;
  if (own.isWaiting) return;
  own.isWaiting = true;
  // The turn may have been played although its reply was lost. With the same id it is not played twice.
  const id = own.failed?.message === message ? own.failed.id : randomId();
  showError("");
  $("waiting").textContent = "Waiting for the assistant…";
  try {
    await refresh();
    if (own !== conversation) return;
    const turn = await call("chat", { conversation: own.secret, message, message_id: id });
    if (own !== conversation) return;
    Object.assign(own, { hasBegun: true, failed: null });
    if (!button && $("message").value === message) $("message").value = "";
    showTurn(button?.textContent ?? message, turn);
  } catch (error) {
    own.failed = { message, id };
    showError(`${error.message} Your message has had no answer.`);
  } finally {
    own.isWaiting = false;
    if (own === conversation) $("waiting").textContent = "";
  }
}

function showTurn(said, turn) {
  $("welcome").hidden = true;
  add($("turns"), "li", said, "user");
  const details = add($("turns"), "li", "", "details");
  if (turn.intent) add(details, "div", `Intent: ${turn.intent} (${Math.round(100 * turn.confidence)}%)`);
  const entities = turn.entities.map(({ entity, role, value }) => `${role ?? entity} = ${written(value)}`);
  if (entities.length) add(details, "div", `Entities: ${entities.join(", ")}`);
  for (const [name, value] of Object.entries(turn.slots)) {
    const [before, now] = [conversation.slots[name], value].map(written);
    if (before !== now) add(details, "div", `Slot ${name}: ${before} → ${now}`, "change");
  }
  if (turn.actions.length) add(details, "div", `Actions: ${turn.actions.join(", ")}`);
  showReplies(turn);
  $("message").focus();
}

function showReplies({ replies, slots }) {
  for (const old of $("turns").querySelectorAll("button")) old.disabled = true;
  for (const reply of replies) {
    // An image is shown as its address: the page loads nothing from elsewhere.
    const item = add($("turns"), "li", reply.text ?? reply.image ?? written(reply.custom ?? reply.attachment), "bot");
    for (const { title, payload } of reply.buttons ?? []) {
      // The second click of a double click may land on the button that has taken this one's place.
      const button = addButton(item, title, (event) => event.detail < 2 && say(payload ?? title, button));
    }
  }
  conversation.slots = slots;
  $("slots").replaceChildren();
  for (const [name, value] of Object.entries(slots)) {
    if (value != null) add($("slots"), "li", `${name} = ${written(value)}`);
  }
  $("state").hidden = !$("slots").hasChildNodes();
  $("chat-form").scrollIntoView({ block: "nearest" });
}

// Shows what reminders have said since the last turn.
export async function collectReplies() {
  const own = conversation;
  if (!own.hasBegun || own.isWaiting) return;
  const found = await call("chat", { conversation: own.secret });
  if (own === conversation && found.replies.length) showReplies(found);
}

onChange((now, before) => {
  const isKept = now.assistant && (now.keeps_conversations ? before?.keeps_conversations : now.instance === before?.instance);
  if (conversation.hasBegun && !isKept) {
    startAgain();
    $("notice").append(" It has not kept your conversation, so that starts again.");
  }
  $("intents").replaceChildren();
  for (const intent of now.intents) add($("intents"), "li", intent.replaceAll("_", " "));
  $("side-questions").hidden = !now.components.includes("nlpext_responder");
});
onSubmit("chat-form", () => say($("message").value));
submitOnEnter($("message"));
$("start-again").addEventListener("click", () => {
  startAgain();
  showError("");
  $("message").focus();
});
