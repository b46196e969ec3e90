// The view that draws a text's layers.

import { $, add, addButton, onSubmit, showError, submitOnEnter } from "./dom.js";
import { call, onChange, refresh } from "./server.js";

const EXAMPLES = {
  en: [
    "Northwind Foods bought a bakery in Leeds for $4 million on Monday. It plans to hire fifty people.",
    "The room was spotless, but the breakfast was awful.",
  ],
  zh: ["国家博物馆周五在北京展出了一百多件新发现的文物。", "南京市长江大桥的研究生在研究生命的起源。"],
};
// The width of a picture that wraps, with its margins.
const WIDE = 752;

// Whether the user has opened or folded a layer, by the first word of its title.
const choices = new Map();
let running = null;

async function annotate() {
  running?.abort();
  const own = (running = new AbortController());
  const body = { text: $("text").value, narrow: $("annotate").clientWidth < WIDE };
  showError("");
  $("layers").replaceChildren();
  $("progress").textContent = "Working…";
  try {
    await refresh();
    const layers = await call("pictures", body, own.signal);
    if (own.signal.aborted) return;
    $("examples").hidden = true;
    layers.forEach(addLayer);
  } catch (error) {
    if (own.signal.aborted) return;
    showError(error.message);
  }
  $("progress").textContent = "";
}

function addLayer({ title, html, folded }) {
  const layer = add($("layers"), "details", "", "layer");
  const summary = add(layer, "summary");
  const kind = title.match(/\w+/)[0];
  add(summary, "h2", title);
  layer.open = choices.get(kind) ?? !folded;
  summary.addEventListener("click", () => choices.set(kind, !layer.open));
  // The server has escaped every text in this markup.
  add(layer, "div").innerHTML = html;
  for (const figure of layer.querySelectorAll("figure")) addZoom(figure);
}

// A picture is shrunk to fit. At its full size it scrolls, by keyboard too, from its middle.
function addZoom(figure) {
  const button = addButton(figure.parentNode, "Enlarge", () => {
    const isLarge = figure.classList.toggle("large");
    button.textContent = isLarge ? "Fit" : "Enlarge";
    figure.tabIndex = isLarge ? 0 : -1;
    figure.scrollLeft = (figure.scrollWidth - figure.clientWidth) / 2;
  });
  figure.before(button);
  const width = figure.firstChild.width.baseVal.value;
  new ResizeObserver(() => (button.hidden = width <= figure.clientWidth)).observe(figure);
}

function offerExamples({ languages, assistant }) {
  const texts = assistant ? [] : languages.flatMap((lang) => EXAMPLES[lang] ?? []);
  $("example-list").replaceChildren();
  for (const text of texts) {
    addButton($("example-list"), text, () => {
      $("text").value = text;
      $("text").focus();
      annotate();
    });
  }
  $("examples").hidden = !texts.length;
}

onChange((now, before) => {
  if (now.model_id === before?.model_id) return;
  $("layers").replaceChildren();
  offerExamples(now);
});
onSubmit("annotate-form", annotate);
submitOnEnter($("text"));
