// Keys, timing and covered words, for a step of a round or of the tutorial.

import { startEditor } from "./editor.js";
import { memoryOf } from "./memory.js";
import { startStopwatch } from "./stopwatch.js";

let current = null;

// Call it after any change to the page: it ends a step that has gone, and starts one that is new.
export function followSteps() {
  const form = document.querySelector("form.step");
  if (form === (current?.form ?? null)) return;
  current?.ending.abort();
  if (form?.dataset.key !== current?.form.dataset.key) current?.memory.forget();
  current = form && { form, ending: new AbortController(), memory: memoryOf(form.dataset.key) };
  if (current) start(form, current.memory, current.ending.signal);
}

function start(form, memory, signal) {
  const activeSeconds = startStopwatch(memory, signal);
  form.addEventListener("submit", () => {
    form.elements.active_seconds.value = activeSeconds();
  });
  if (form.elements.uncovered) watchCoveredWords(form, memory);
  else startEditor(form, memory);
  document.addEventListener("keydown", (event) => onKey(form, event), { signal });
}

function watchCoveredWords(form, memory) {
  const uncovered = () => memory.read().uncovered ?? [];
  form.querySelectorAll(".unknown").forEach((word, index) => {
    word.classList.toggle("uncovered", uncovered().includes(index));
    for (const type of ["pointerenter", "click"]) {
      word.addEventListener(type, () => {
        word.classList.add("uncovered");
        memory.write({ uncovered: [...new Set([...uncovered(), index])] });
      });
    }
  });
  form.addEventListener("submit", () => {
    form.elements.uncovered.value = uncovered().length;
  });
}

function onKey(form, event) {
  // A held key must not answer the next step too, nor an input method's Enter this one.
  if (event.repeat || event.isComposing || event.keyCode === 229) return;
  if (event.target.closest(".flag form")) return;
  const modified = event.ctrlKey || event.metaKey;
  if (!form.elements.uncovered) {
    if (modified && event.key === "Enter") {
      event.preventDefault();
      form.requestSubmit();
    }
    return;
  }
  const { keys } = form.dataset;
  const listens = keys === "page" || (keys === "focus" && form.contains(event.target));
  if (listens && !modified && !event.altKey && /^[1-5]$/.test(event.key)) {
    form.querySelector(`.scale [value="${event.key}"]`).click();
  }
}
