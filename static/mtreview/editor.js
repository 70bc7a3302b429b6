// The correction box: its draft, what has changed in it, and looking up a word of the original.

import { difference } from "./difference.js";

export function startEditor(form, memory) {
  const [editor, output, changes, reset, unchanged] = [
    "correction", "translation", "changes", "start-over", "unchanged",
  ].map((id) => document.getElementById(id));

  const isEdited = () => editor.value !== output.textContent;

  function show() {
    const edited = isEdited();
    changes.replaceChildren(...(edited ? difference(output.textContent, editor.value) : []));
    changes.hidden = reset.hidden = !edited || !output.textContent; // a fresh one has no output
    if (unchanged) unchanged.hidden = edited; // or one slip would throw the edits away
    if (form.elements.asked) showChecks(form, editor.value.trim() === editor.defaultValue.trim());
  }

  function keep() {
    memory.write({ draft: editor.value });
    show();
  }

  editor.value = memory.read().draft ?? editor.value;
  editor.addEventListener("input", keep);
  reset.addEventListener("click", (event) => {
    event.preventDefault();
    editor.focus();
    editor.select();
    // The only way to change a box's text so that Ctrl+Z can bring it back.
    if (!document.execCommand("insertText", false, output.textContent)) {
      editor.value = output.textContent;
    }
    keep();
  });
  show();
  const exits = document.querySelector(".exits");
  exits?.addEventListener("submit", (event) => {
    if (isEdited() && !confirm(exits.dataset.question)) event.preventDefault();
  });
  const lookUp = document.getElementById("look-up");
  if (lookUp) offerWords(document.getElementById("source"), lookUp);
}

// A failed check is about one wording. Another is checked afresh when it is saved.
function showChecks(form, questioned) {
  for (const each of form.querySelectorAll("[data-questioned]")) {
    each.hidden = each.dataset.questioned !== String(questioned);
  }
  form.elements.asked.disabled = !questioned;
  form.elements.answer.setAttribute("aria-describedby", questioned ? "advice" : "rule");
}

// For a pointer only. The keyboard has the look-up box, and is spared a stop at every word.
function offerWords(source, lookUp) {
  if (!Intl.Segmenter) return;
  const segments = new Intl.Segmenter(undefined, { granularity: "word" }).segment(source.textContent);
  const nodes = [...segments].map(({ segment, isWordLike }) => {
    if (!isWordLike) return segment;
    const word = Object.assign(document.createElement("span"), { textContent: segment });
    word.className = "word";
    word.addEventListener("click", () => {
      if (!getSelection().isCollapsed && source.contains(getSelection().anchorNode)) return;
      lookUp.elements.word.value = segment;
      lookUp.requestSubmit();
    });
    return word;
  });
  source.replaceChildren(...nodes);
}
