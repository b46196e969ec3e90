// The view that holds a conversation, and shows how each message was understood.

import { $, add, addButton, onSubmit, showError, submitOnEnter } from "./dom.js";
import { call, onChange, refresh } from "./server.js";

const randomId = () => crypto.getRandomValues(new Uint32Array(4)).join("-");
const written = (value) => (value == null ? "empty" : typeof value === "string" ? value : JSON.stringify(value));
const withConfidence = (name, confidence) => `${name} (${Math.round(100 * confidence)}%)`;
const newConversation = () => ({ secret: randomId(), turns: [], slots: {}, isWaiting: false, failed: null });
// Rasa keeps these for itself.
const BUILT_IN_SLOTS = ["requested_slot", "session_started_metadata"];

let conversation = newConversation();
let server = null;

// Shows a turn, and keeps it for a reload of the page. A turn with nothing `said` is a reminder's.
function record(said, turn) {
  conversation.turns.push([said, turn]);
  if (said != null) showMessage(said, turn);
  showReplies(turn);
  sessionStorage.setItem("chat", JSON.stringify({ secret: conversation.secret, turns: conversation.turns, server }));
}

function startAgain() {
  conversation = newConversation();
  sessionStorage.removeItem("chat");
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
    own.failed = null;
    if (!button && $("message").value === message) $("message").value = "";
    record(button?.textContent ?? message, turn);
    $("message").focus();
  } catch (error) {
    own.failed = { message, id };
    showError(`${error.message} Your message has had no answer.`);
  } finally {
    own.isWaiting = false;
    if (own === conversation) $("waiting").textContent = "";
  }
}

function showMessage(said, turn) {
  $("welcome").hidden = true;
  add($("turns"), "li", said, "user");
  const details = add($("turns"), "li", "", "details");
  // An FAQ's question is out of the NLU's scope, and is not a failure.
  if (turn.intent === "nlu_fallback" && turn.actions.includes("action_answer")) add(details, "div", "Intent: none, so the responder took it");
  else if (turn.intent) add(details, "div", `Intent: ${withConfidence(turn.intent, turn.confidence)}`);
  const guess = turn.ranking.find(({ name }) => name !== "nlu_fallback");
  if (guess && turn.intent === "nlu_fallback") add(details, "div", `Best guess: ${withConfidence(guess.name, guess.confidence)}`);
  const entities = turn.entities.map(({ entity, role, value }) => `${role ?? entity} = ${written(value)}`);
  if (entities.length) add(details, "div", `Entities: ${entities.join(", ")}`);
  for (const [name, last] of Object.entries(turn.slots)) {
    const during = turn.slot_events.filter((event) => event.name === name).map((event) => event.value);
    const values = [conversation.slots[name], ...during, last].map(written).filter((value, i, all) => value !== all[i - 1]);
    if (values.length > 1 && !BUILT_IN_SLOTS.includes(name)) add(details, "div", `Slot ${name}: ${values.join(" → ")}`, "change");
  }
  if (turn.actions.length) add(details, "div", `Actions: ${turn.actions.join(", ")}`);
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
  window.scrollTo(0, document.body.scrollHeight);
}

// Shows what reminders have said since the last turn.
export async function collectReplies() {
  const own = conversation;
  if (!own.turns.length || own.isWaiting) return;
  const found = await call("chat", { conversation: own.secret });
  if (own === conversation && found.replies.length) record(null, found);
}

onChange((now, before) => {
  const saved = JSON.parse(sessionStorage.getItem("chat"));
  const isKept = now.instance === saved?.server.instance || (now.keeps_conversations && saved?.server.keeps_conversations);
  server = now;
  if (saved && !isKept) {
    startAgain();
    $("notice").append(" The server has not kept your conversation, so that starts again.");
  } else if (saved && !before) {
    conversation.secret = saved.secret;
    for (const [said, turn] of saved.turns) record(said, turn);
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
