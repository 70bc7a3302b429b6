// The correction box: its draft, what has changed in it, and looking up a word of the original.

import { difference } from "./difference.js";

export function startEditor(form, memory) {
  const [editor, output, changes, reset, unchanged] = [
    "correction", "translation", "changes", "start-over", "unchanged",
  ].map((id) => document.getElementById(id));

  function show() {
    const edited = editor.value !== output.textContent;
    changes.replaceChildren(...(edited ? difference(output.textContent, editor.value) : []));
    changes.hidden = reset.hidden = !edited;
    if (unchanged) unchanged.hidden = edited; // or one slip would throw the edits away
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
  const lookUp = document.getElementById("look-up");
  if (lookUp) offerWords(document.getElementById("source"), lookUp);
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
