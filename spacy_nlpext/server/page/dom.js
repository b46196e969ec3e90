// What the page's parts share. Text is always set as text, never as markup.

export const $ = (id) => document.getElementById(id);

export function add(parent, tag, text = "", className = "") {
  return parent.appendChild(Object.assign(document.createElement(tag), { textContent: text, className }));
}

export function addButton(parent, title, action) {
  const button = add(parent, "button", title, "quiet");
  button.type = "button";
  button.addEventListener("click", action);
  return button;
}

export function onSubmit(id, action) {
  $(id).addEventListener("submit", (event) => {
    event.preventDefault();
    action();
  });
}

export function submitOnEnter(field) {
  field.addEventListener("keydown", (event) => {
    // While an input method composes, Enter picks a candidate. Safari says so only by the key's code.
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    if (event.keyCode !== 229) field.form.requestSubmit();
  });
}

export function showError(text) {
  $("error").textContent = text;
}

export function showNotice(text) {
  $("notice").textContent = text;
}
