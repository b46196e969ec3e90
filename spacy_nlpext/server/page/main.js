// The header, signing in, and keeping up with the server.

import "./annotate.js";
import { collectReplies } from "./chat.js";
import { $, onSubmit, showError, showNotice } from "./dom.js";
import { onChange, refresh } from "./server.js";

const VIEWS = { annotate: "text", chat: "message" };
const POLL_MS = 5000;

function show(view) {
  for (const name of Object.keys(VIEWS)) {
    $(name).hidden = name !== view;
    $(`show-${name}`).setAttribute("aria-pressed", name === view);
  }
  $(VIEWS[view]).focus();
}

async function connect() {
  try {
    await refresh();
    showError("");
  } catch (error) {
    showError(error.message);
    if (!$("sign-in").hidden) $("token").select();
  }
}

// A failure here is not shown. The user's next request will say what is wrong.
async function poll() {
  if (!document.hidden && $("sign-in").hidden) await refresh().then(collectReplies).catch(() => {});
  setTimeout(poll, POLL_MS);
}

onChange((now, before) => {
  $("about").textContent = [now.languages.join(" and "), ...now.components].join(" · ");
  $("tabs").hidden = !now.assistant;
  const hasText = $("text").value !== "";
  if (now.assistant !== before?.assistant) show(now.assistant && !hasText ? "chat" : "annotate");
});
for (const view of Object.keys(VIEWS)) $(`show-${view}`).addEventListener("click", () => show(view));
onSubmit("sign-in", connect);
document.addEventListener("submit", () => showNotice(""), { capture: true });
connect();
setTimeout(poll, POLL_MS);
