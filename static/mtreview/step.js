// Keys, timing and drafts for a step of a round. The page works without any of them.

import { memoryOf } from "./memory.js";
import { startStopwatch } from "./stopwatch.js";

const form = document.querySelector("#answer-form");
const editor = form.querySelector("textarea");
const memory = memoryOf(form.dataset.key);
const activeSeconds = startStopwatch(memory);

form.addEventListener("submit", () => {
  form.elements.active_seconds.value = activeSeconds();
});

if (editor) {
  editor.value = memory.read().draft ?? editor.value;
  editor.addEventListener("input", () => memory.write({ draft: editor.value }));
}

document.addEventListener("keydown", (event) => {
  // A held key must not answer the next step too, nor an input method's Enter this one.
  if (event.repeat || event.isComposing || event.target.closest(".flag form")) return;
  const modified = event.ctrlKey || event.metaKey;
  if (editor && modified && event.key === "Enter") {
    form.requestSubmit();
  } else if (!modified && !event.altKey && /^[1-5]$/.test(event.key)) {
    form.querySelector(`.scale [value="${event.key}"]`)?.click();
  }
});

document.documentElement.classList.add("keys-work");
