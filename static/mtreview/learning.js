// Keeps the note about the translation system fresh while a job runs.

const EVERY_MS = 2000;
const note = document.querySelector("#learning");
let shown = "";

async function refresh() {
  const address = note.firstElementChild.dataset.refresh;
  if (!address) return;
  const response = document.hidden ? null : await fetch(address).catch(() => null);
  if (response?.ok) {
    const html = await response.text();
    if (html !== shown) note.innerHTML = shown = html; // a screen reader announces every change
  }
  setTimeout(refresh, EVERY_MS);
}

setTimeout(refresh, EVERY_MS);
