// Calls to the server, its token, and what it is serving.

import { $, showNotice } from "./dom.js";

const listeners = [];
let served = null;

// Returns the reply's JSON, or throws an error in plain words.
export async function call(path, body, signal) {
  const token = $("token").value || sessionStorage.getItem("token");
  const headers = { "Content-Type": "application/json" };
  // A header holds bytes.
  if (token) headers.Authorization = `Bearer ${String.fromCharCode(...new TextEncoder().encode(token))}`;
  let reply, value;
  try {
    reply = await fetch(path, { method: body ? "POST" : "GET", headers, body: JSON.stringify(body), signal });
    value = await reply.json();
  } catch {
    throw new Error("The server does not answer. Check that it is running, then try again.");
  }
  $("sign-in").hidden = reply.status !== 401;
  if (reply.status === 401) throw new Error(token ? "That token is wrong." : "This server needs its token.");
  if (!reply.ok) throw new Error(`The server refused: ${value.message}`);
  if (token) sessionStorage.setItem("token", token);
  return value;
}

// The listener gets the server's description and the one before it, at first and after each change.
export function onChange(listener) {
  listeners.push(listener);
}

// Asks what is being served, and tells the listeners if that has changed.
export async function refresh() {
  const now = await call("pipeline");
  const before = served;
  served = now;
  if (now.instance !== before?.instance || now.model_id !== before.model_id) {
    const change = now.model_id === before?.model_id ? "has restarted" : "now has another pipeline";
    if (before) showNotice(`The server ${change}.`);
    for (const listener of listeners) listener(now, before);
  }
}
